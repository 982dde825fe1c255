//! `sparkbox bench`.

use super::arguments::{self, Simd};
use super::output::{self, Sink};
use crate::commands::bench::{self, BenchMode, Comparison, Output};
use crate::commands::error::Error;
use crate::commands::flags::parse::MOST_STEPS;
use crate::commands::scene;
use crate::draw::Drawing;
use crate::format::Source;
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;
use crate::sandbox::BenchWindow;
use crate::sim::SimdLevel;
use crate::workers::Config;

/// What all the runs together may take when `--steps` is left out.
const SECONDS: f64 = 30.0;

pub(super) fn run(arguments: arguments::BenchFlags, interrupt: &Interrupt) -> Result<(), Error> {
    let inputs = [&arguments.effect, &arguments.replay].into_iter().flatten().cloned().collect();
    let [json, csv, plot] = Sink::open([&arguments.json, &arguments.csv, &arguments.plot], inputs)?;
    let on_stdout = [&json, &csv, &plot].into_iter().filter(|sink| sink.is_stdout()).count();
    if on_stdout > 1 {
        return Err(Error::Usage("only one of --json, --csv and --plot can be -".into()));
    }

    let comparison = comparison(&arguments, interrupt)?;
    let frames_go = match arguments.mode {
        Some(BenchMode::Sim) => Output::Nowhere,
        Some(BenchMode::Window) => {
            Output::Screen(Box::new(BenchWindow::open(arguments.size, comparison.painters, interrupt)?))
        }
        Some(BenchMode::Offscreen) | None => Output::offscreen(arguments.size, comparison.painters.of(arguments.draw))?,
    };
    let bar = output::progress("runs", (comparison.threads.len() * comparison.repeats) as u64);
    let report = bench::run(&comparison, frames_go, interrupt, || bar.inc(1))?;
    drop(bar);

    if on_stdout == 0 {
        output::print(&report)?;
    }
    report.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    json.write(|| output::json(&report))?;
    csv.write(|| report.csv())?;
    plot.write(|| report.svg())?;
    if !report.hashes_agree() {
        Err(Error::HashesDiffer)
    } else if report.is_other_run {
        Err(Error::OtherRun)
    } else {
        Ok(())
    }
}

fn comparison(arguments: &arguments::BenchFlags, interrupt: &Interrupt) -> Result<Comparison, Error> {
    let simd = if arguments.simd == Simd::Scalar { SimdLevel::Scalar } else { SimdLevel::best() };
    let (mut steps, mut seed) = (arguments.steps, arguments.seed.unwrap_or(0));
    let mut ending = None;
    let workload = match (&arguments.effect, &arguments.replay) {
        (_, Some(path)) => {
            let (recording, workload) = output::load_recording(path)?;
            (steps, seed) = (Some(recording.steps.min(steps.unwrap_or(u64::MAX))), recording.seed);
            if steps.is_some_and(|steps| !(1..=MOST_STEPS).contains(&steps)) {
                return Err(Error::Impossible(format!(
                    "{} has {} steps, and a run takes 1 to {MOST_STEPS}",
                    path.display(),
                    recording.steps
                )));
            }
            ending = recording.ending.filter(|_| steps == Some(recording.steps));
            workload
        }
        (Some(argument), None) => {
            let source = Source::named(argument);
            let playable = output::load(&source, &arguments.import)?;
            source.check_target(&playable, Default::default())?;
            bench::steady_workload(&source.to_string(), &playable, arguments.particles, arguments.steps, interrupt)?
        }
        (None, None) if leaves_the_work_open(arguments) => {
            // The run on one worker must still fit the time.
            let population = scene::DEFAULT.population_for(usable_cores().min(4)).unwrap_or(scene::DEFAULT.population);
            output::remark(format_args!(
                "{} at {population} particles, to give every core enough to do; --particles chooses another",
                scene::DEFAULT.name
            ));
            scene::DEFAULT.workload(Some(population))
        }
        (None, None) => arguments.scene.unwrap_or(scene::DEFAULT).workload(arguments.particles),
    };
    Ok(Comparison {
        workload,
        particles: arguments.particles,
        ending,
        threads: arguments.threads.clone().map_or_else(bench::default_threads, |list| list.0),
        repeats: arguments.repeats,
        steps,
        seconds: SECONDS,
        size: arguments.size,
        drawing: arguments.draw,
        painters: arguments.painters.chosen().for_a_scene(),
        config: Config { simd, seed, ..Config::default() },
    })
}

/// Sprites and the scalar reference are slow enough at the scene's own population.
fn leaves_the_work_open(arguments: &arguments::BenchFlags) -> bool {
    let is_slow = arguments.draw == Drawing::Sprites || arguments.simd == Simd::Scalar;
    arguments.scene.is_none() && arguments.particles.is_none() && arguments.steps.is_none() && !is_slow
}
