//! `sparkbox export` and `sparkbox convert`.

use std::path::{Path, PathBuf};

use super::{arguments, output};
use crate::commands::error::Error;
use crate::commands::export::{self, ExportRequest, Form, Options, tables};
use crate::commands::flags::SimulationFlags;
use crate::format::files::has_extension;
use crate::format::guard::{Existing, Guard};
use crate::format::worlds::Edited;
use crate::format::{Source, playable, save};
use crate::gpu::DrawnBy;
use crate::platform::interrupt::Interrupt;
use crate::world::playable::Playable;

pub(super) fn run(arguments: &arguments::ExportFlags, interrupt: &Interrupt) -> Result<(), Error> {
    let options = &arguments.options;
    if options.output.as_os_str().is_empty() {
        return run_tables(arguments, interrupt);
    }
    let [effect] = &arguments.effects[..] else {
        return Err(Error::Usage("-o names one output, so name only one effect, or leave -o out".into()));
    };
    options.checked_form()?;
    let source = Source::named(effect);
    let request = if let Some(path) = source.path()
        && playable::is_recording(&source)
    {
        let (recording, _) = output::load_recording(path)?;
        ExportRequest::of_recording(recording, options.clone(), path)?
    } else {
        let playable = output::load(&source, &arguments.import)?;
        playable::check_target(&source, &playable, options.aiming.aim())?;
        let inputs = playable::all_files(&source, &playable);
        ExportRequest::new(playable, options.clone(), inputs)?
    };
    write(&request, interrupt)
}

/// All tables are checked before any is run, and none replaces a file that any of the effects reads.
fn run_tables(arguments: &arguments::ExportFlags, interrupt: &Interrupt) -> Result<(), Error> {
    let Options { pool: SimulationFlags { threads, .. }, drawn_by, force, .. } = arguments.options.clone();
    let allowed = Options {
        pool: SimulationFlags { threads, ..SimulationFlags::default() },
        drawn_by,
        force,
        ..Options::default()
    };
    if arguments.options != allowed {
        let message = "say where to write with -o (--output). Without it, each file's [[export]] tables are run, and \
                       only -t, --drawn-by and --force apply";
        return Err(Error::Usage(message.into()));
    }
    let mut requests = Vec::new();
    let mut inputs = Vec::new();
    let mut without_tables = Vec::new();
    for source in arguments.effects.iter().map(|effect| Source::named(effect)) {
        let playable = output::load(&source, &arguments.import)?;
        inputs.extend(playable::all_files(&source, &playable));
        let tables =
            if let Playable::Effect(effect) = &playable { tables::of_effect(effect, &source)? } else { Vec::new() };
        if tables.is_empty() {
            without_tables.push(source.to_string());
        }
        for mut options in tables {
            options.pool.threads = threads.or(options.pool.threads);
            if drawn_by != DrawnBy::Auto {
                options.drawn_by = drawn_by;
            }
            playable::check_target(&source, &playable, options.aiming.aim())?;
            inputs.extend(options.palette.iter().map(PathBuf::from));
            requests.push(ExportRequest::new(playable.clone(), options, Vec::new())?);
        }
    }
    if requests.is_empty() {
        return Err(Error::Usage(format!(
            "{} has no [[export]] table, so say where to write with -o (--output)",
            without_tables[0]
        )));
    }
    for name in without_tables {
        log::warn!("{name} has no [[export]] table");
    }

    // Only `--force` on the command line may replace a file that sparkbox did not write. A table's `force` may not.
    let existing = if allowed.force.force { Existing::Replace } else { Existing::ReplaceExports };
    let guard = Guard { inputs, existing };
    guard.check(requests.iter().flat_map(ExportRequest::first_outputs))?;
    for mut request in requests {
        request.make_folder()?;
        request.guard = guard.clone();
        write(&request, interrupt)?;
    }
    Ok(())
}

fn write(request: &ExportRequest, interrupt: &Interrupt) -> Result<(), Error> {
    let path = &request.options.output;
    match request.form {
        Form::Frames => {}
        Form::Gif => warn_of_name(path, &["gif"]),
        Form::Apng => warn_of_name(path, &["png", "apng"]),
        Form::Still | Form::Sheet => warn_of_name(path, &["png", "json"]),
    }
    let bar = output::progress("frames", 1);
    let exported = export::run(request, interrupt, |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })?;
    drop(bar);
    for warning in &exported.warnings {
        log::warn!("{warning}");
    }
    output::print(exported.summary)
}

pub(super) fn convert(arguments: &arguments::ConvertFlags) -> Result<(), Error> {
    let source = Source::named(&arguments.effect);
    let playable = output::load(&source, &arguments.import)?;
    warn_of_name(&arguments.output, &["toml"]);
    let guard = arguments.force.guard(playable::all_files(&source, &playable));
    let mut textures = String::new();
    match playable {
        Playable::Effect(effect) => {
            let saved = save::save(&effect, source.path(), &arguments.output, &guard)?;
            textures.extend(saved.images.keys().map(|name| format!(", with {name}")));
        }
        Playable::World(world) => {
            Edited::unchanged(world, source.path()).save(&arguments.output, &guard)?;
        }
    }
    output::print(format_args!("wrote {}{textures}", arguments.output.display()))
}

fn warn_of_name(path: &Path, fitting: &[&str]) {
    if path.extension().is_some() && !has_extension(path, fitting) {
        log::warn!("{} will be a {} file, whatever its name", path.display(), fitting[0].to_uppercase());
    }
}
