//! `sparkbox`, with no command.

use std::path::PathBuf;

use clap::CommandFactory;

use super::{arguments, output};
use crate::commands::error::Error;
use crate::document::recovery;
use crate::draw::Drawing;
use crate::format::Source;
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;
use crate::sandbox::{self, Show, WindowOptions};

pub(super) fn run(arguments: arguments::SandboxFlags, interrupt: &Interrupt) -> Result<(), Error> {
    check_for_mistyped_command(&arguments.effects)?;
    let mut config = arguments.pool.config();
    let mut show = Show::Nothing;
    if let Some(scene) = arguments.scene {
        let scales_with_cores = arguments.particles.is_none() && arguments.draw != Some(Drawing::Sprites);
        let for_cores = if scales_with_cores { scene.population_for(usable_cores()) } else { None };
        if let Some(population) = for_cores {
            output::note_population(scene, population);
        }
        let workload = scene.workload(arguments.particles.or(for_cores));
        if let Some(asked) = arguments.pool.max_particles.filter(|&asked| asked < workload.capacity) {
            log::warn!(
                "the scene needs room for {} particles, so it gets that and not {asked}; --particles scales it",
                workload.capacity
            );
        }
        config = workload.config(config).capacity(workload.capacity.max(arguments.pool.max_particles.unwrap_or(0)));
        show = Show::Scene(workload);
    }
    if let Some(path) = &arguments.replay {
        let (recording, workload) = output::load_recording(path)?;
        config = workload.config(config).seed(recording.seed);
        show = Show::Replay(workload, recording.ending);
    }
    let wants_points = matches!(&show, Show::Scene(workload) if !workload.has_matter());
    let painters = arguments.painters.chosen();
    let options = WindowOptions {
        effects: arguments.effects.iter().map(|argument| Source::named(argument)).collect(),
        y_axis: arguments.import.y_axis,
        config,
        show,
        size: arguments.size.unwrap_or(WindowOptions::USUAL_SIZE),
        fits_monitor: arguments.size.is_none(),
        vsync: !arguments.no_vsync && arguments.scene.is_none(),
        hud: !arguments.no_hud,
        drawing: arguments.draw.unwrap_or(if wants_points { Drawing::Points } else { Drawing::Sprites }),
        painters: if arguments.scene.is_some() { painters.for_a_scene() } else { painters },
        glow: arguments.quality == arguments::Quality::Full,
        frames: arguments.frames,
        record: arguments.record.map(|path| (path, arguments.force.existing())),
        state_folder: recovery::platform_folder(),
    };
    // A line that cannot be printed should not close the window.
    let summary = sandbox::run(options, interrupt, |line| {
        let _ = output::print(line);
    })?;
    output::print(summary)
}

/// Refuses a first argument that is no file, and is at most one typing error away from a command's name.
fn check_for_mistyped_command(effects: &[PathBuf]) -> Result<(), Error> {
    if let Some(first) = effects.first()
        && !first.exists()
        && let Some(word) = first.to_str()
    {
        let program = arguments::Arguments::command();
        let mut commands = program.get_subcommands().map(clap::Command::get_name);
        if let Some(command) = commands.find(|command| strsim::damerau_levenshtein(command, word) <= 1) {
            return Err(Error::Usage(format!(
                "`{word}` is no file or preset; did you mean `sparkbox {command}`, with the command first?"
            )));
        }
    }
    Ok(())
}
