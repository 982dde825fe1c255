//! Compares thread counts on the same work. `docs/performance.md` explains the figures.
//!
//! Give [`run`] a [`Comparison`] and an [`Output`]. `measure` times each run, `summary` makes a row of each thread
//! count, and `report` gives the rows as `tables`, JSON, CSV or a `chart`, with a `verdict` and any `baseline`.

// Each module uses only those in the groups above its own.
mod baseline;
mod screen;
mod workload;

mod frames;
mod machine;

mod measure;

mod summary;

mod verdict;

mod report;

mod chart;
mod tables;

#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use self::baseline::Baseline;
pub(crate) use self::chart::as_svg;
use self::frames::Sample;
use self::machine::Machine;
pub(crate) use self::measure::{Comparison, default_threads};
use self::measure::{Runner, TimedRun};
pub(crate) use self::report::ComparisonReport;
pub(crate) use self::screen::{BenchMode, Output, Screen};
pub(crate) use self::tables::as_tables;
use self::workload::ROUND_STEPS;
pub(crate) use self::workload::{own_workload, steady_workload};
use crate::commands::error::Error;
use crate::platform::host::OtherLoad;
use crate::platform::interrupt::Interrupt;

/// The workers' time for the quickest of a few frames on one thread. It tells whether there is enough work to compare.
pub(crate) fn frame_on_one_thread(
    comparison: &Comparison,
    output: Output,
    interrupt: &Interrupt,
) -> Result<Duration, Error> {
    let trial = Runner::new(comparison, output, interrupt)?.run(1, ROUND_STEPS[0])?;
    let threads_time = |sample: &Sample| sample.report.last_step.simulating + sample.report.last_step.drawing;
    Ok(trial.samples.iter().map(threads_time).min().unwrap_or_default())
}

/// Runs a comparison, drawing to `output`. `progress` is called after each run.
pub(crate) fn run(
    comparison: &Comparison,
    output: Output,
    interrupt: &Interrupt,
    mut progress: impl FnMut(),
) -> Result<ComparisonReport, Error> {
    let mut machine = Machine::describe(comparison.config.simd, output.screen());
    let mode = output.mode();
    let mut bench = Runner::new(comparison, output, interrupt)?;
    let steps = match comparison.steps {
        Some(steps) => steps,
        None => steps_that_fit(comparison, &bench.run(comparison.threads[0], ROUND_STEPS[0])?, machine.cores),
    };

    // Thread counts take turns, so that a time in which the machine is slow affects all of them.
    let mut runs: Vec<Vec<TimedRun>> = comparison.threads.iter().map(|_| Vec::new()).collect();
    let load = OtherLoad::start();
    for _ in 0..comparison.repeats {
        for (&threads, runs) in comparison.threads.iter().zip(&mut runs) {
            runs.push(bench.run(threads, steps)?);
            progress();
        }
    }
    machine.cores_taken = load.and_then(OtherLoad::cores_taken);
    Ok(ComparisonReport::new(comparison, mode, bench.way_to_draw(), steps, machine, runs))
}

/// The steps for each run that fill the comparison's time, judged by a `trial` of the first thread count.
fn steps_that_fit(comparison: &Comparison, trial: &TimedRun, cores: usize) -> u64 {
    let Comparison { threads, repeats, seconds, most_steps, .. } = comparison;
    let timed_seconds_per_repeat = seconds / *repeats as f64 - trial.setup.as_secs_f64() * threads.len() as f64;
    // More workers finish sooner, up to the number of cores. So a repeat takes as long as this many of the first run.
    let speed = |count: usize| count.min(cores) as f64;
    let runs_per_repeat: f64 = threads.iter().map(|&count| speed(threads[0]) / speed(count)).sum();
    let affordable = (timed_seconds_per_repeat / runs_per_repeat * trial.fps()) as u64;
    if affordable >= *most_steps {
        return *most_steps;
    }
    let rounded = ROUND_STEPS.into_iter().rfind(|&steps| steps <= affordable).unwrap_or(ROUND_STEPS[0]);
    rounded.min(*most_steps)
}
