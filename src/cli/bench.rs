//! `sparkbox bench`.

use std::path::Path;

use super::arguments::{self, Simd};
use super::output::{self, Sink};
use crate::commands::bench::{self, Baseline, BenchMode, Comparison, Output};
use crate::commands::error::Error;
use crate::commands::flags::parse::MOST_STEPS;
use crate::commands::scene;
use crate::draw::Drawing;
use crate::format::{Source, playable};
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;
use crate::sandbox::BenchWindow;
use crate::sim::SimdLevel;
use crate::workers::Config;

/// The default population grows with the cores only up to this many, so that the run on one thread still fits the time.
const MOST_CORES_FOR_POPULATION: usize = 4;

pub(super) fn run(arguments: arguments::BenchFlags, interrupt: &Interrupt) -> Result<(), Error> {
    let inputs = [&arguments.file, &arguments.effect, &arguments.replay, &arguments.baseline]
        .into_iter()
        .flatten()
        .cloned()
        .collect();
    let [json, csv, plot] = Sink::open([&arguments.json, &arguments.csv, &arguments.plot], inputs)?;
    let on_stdout = [&json, &csv, &plot].into_iter().filter(|sink| sink.is_stdout()).count();
    if on_stdout > 1 {
        return Err(Error::Usage("only one of --json, --csv and --plot can be -".into()));
    }

    let baseline = arguments.baseline.as_deref().map(Baseline::load).transpose()?;
    let comparison = comparison(&arguments, interrupt)?;
    let frame_output = match arguments.mode {
        Some(BenchMode::Sim) => Output::Nowhere,
        Some(BenchMode::Window) => {
            Output::Screen(Box::new(BenchWindow::open(arguments.size, comparison.painters, interrupt)?))
        }
        Some(BenchMode::Offscreen) | None => {
            Output::offscreen(arguments.size, comparison.painters.of(comparison.drawing))?
        }
    };
    let bar = output::progress("runs", (comparison.threads.len() * comparison.repeats) as u64);
    let mut report = bench::run(&comparison, frame_output, interrupt, || bar.inc(1))?;
    drop(bar);
    if let Some(baseline) = baseline {
        report.set_beside(baseline);
    }

    if on_stdout == 0 {
        output::print(bench::as_tables(&report, arguments.verbose))?;
    }
    for warning in &report.warnings {
        log::warn!("{warning}");
    }
    json.write(|| output::json(&report))?;
    csv.write(|| report.csv())?;
    plot.write(|| bench::as_svg(&report))?;
    if !report.hashes_agree() {
        Err(Error::HashesDiffer)
    } else if report.is_other_run {
        Err(Error::OtherRun)
    } else {
        Ok(())
    }
}

fn comparison(arguments: &arguments::BenchFlags, interrupt: &Interrupt) -> Result<Comparison, Error> {
    let mut comparison = work(arguments, interrupt)?;
    comparison.particles = arguments.particles;
    comparison.repeats = arguments.repeats;
    comparison.steps = comparison.steps.or(arguments.steps);
    comparison.size = arguments.size;
    comparison.config.seed = arguments.seed.unwrap_or(comparison.config.seed);
    if let Some(list) = &arguments.threads {
        comparison.threads.clone_from(&list.0);
    }
    if arguments.simd == Simd::Scalar {
        comparison.config.simd = SimdLevel::Scalar;
    }
    let is_as_in_window = arguments.file.is_some();
    let painters = arguments.painters.chosen();
    comparison.painters = if is_as_in_window { painters } else { painters.for_a_scene() };
    comparison.drawing = arguments.draw.unwrap_or(if is_as_in_window { Drawing::Sprites } else { Drawing::Points });
    Ok(comparison)
}

/// A comparison of the work that the arguments name.
fn work(arguments: &arguments::BenchFlags, interrupt: &Interrupt) -> Result<Comparison, Error> {
    let file = arguments.file.as_deref().map(Source::named);
    let recording = file.as_ref().filter(|file| playable::is_recording(file)).and_then(Source::path);
    if let Some(path) = recording.or(arguments.replay.as_deref()) {
        return of_recording(path, arguments);
    }
    let load = |source: &Source| {
        let playable = output::load(source, &arguments.import)?;
        playable::check_target(source, &playable, Default::default())?;
        Ok::<_, Error>(playable)
    };
    if let Some(source) = file {
        let (workload, most_steps) =
            bench::own_workload(&source.to_string(), &load(&source)?, arguments.size, interrupt)?;
        return Ok(Comparison { most_steps, ..Comparison::of(workload) });
    }
    let workload = if let Some(source) = arguments.effect.as_deref().map(Source::named) {
        bench::steady_workload(&source.to_string(), &load(&source)?, arguments.particles, arguments.steps, interrupt)?
    } else if scales_with_cores(arguments) {
        let cores = usable_cores().min(MOST_CORES_FOR_POPULATION);
        let population = scene::DEFAULT.population_for(cores).unwrap_or(scene::DEFAULT.population);
        output::note_population(scene::DEFAULT, population);
        scene::DEFAULT.workload(Some(population))
    } else {
        arguments.scene.unwrap_or(scene::DEFAULT).workload(arguments.particles)
    };
    Ok(Comparison::of(workload))
}

fn of_recording(path: &Path, arguments: &arguments::BenchFlags) -> Result<Comparison, Error> {
    if arguments.seed.is_some() {
        return Err(Error::Usage("a recording has its own seed, so leave --seed out".into()));
    }
    let (recording, workload) = output::load_recording(path)?;
    let steps = recording.steps.min(arguments.steps.unwrap_or(u64::MAX));
    if !(1..=MOST_STEPS).contains(&steps) {
        let message = format!("{} has {} steps, and a run takes 1 to {MOST_STEPS}", path.display(), recording.steps);
        return Err(Error::Impossible(message));
    }
    Ok(Comparison {
        steps: Some(steps),
        ending: if steps == recording.steps { recording.ending } else { None },
        config: Config::default().seed(recording.seed),
        ..Comparison::of(workload)
    })
}

/// Whether to choose a population that suits the cores. Sprites and the scalar reference need no larger one, because
/// they are slow enough at the scene's own population.
fn scales_with_cores(arguments: &arguments::BenchFlags) -> bool {
    let is_slow = arguments.draw == Some(Drawing::Sprites) || arguments.simd == Simd::Scalar;
    let is_work_given = arguments.scene.is_some() || arguments.particles.is_some() || arguments.steps.is_some();
    !is_work_given && !is_slow
}
