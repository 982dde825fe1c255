//! Compares thread counts on the same work. `docs/performance.md` explains the figures.
//!
//! Give [`run`] a [`Comparison`] and an [`Output`]. `measure` times each run, `summary` makes a row of each thread
//! count, and `report` gives the rows as `tables`, JSON, CSV or a `chart`, with a `verdict` and any `baseline`.

mod baseline;
mod chart;
mod frames;
mod machine;
mod measure;
mod report;
mod screen;
mod summary;
mod tables;
#[cfg(test)]
mod tests;
mod verdict;
mod workload;

use std::time::Duration;

pub(crate) use self::baseline::Baseline;
use self::frames::Sample;
use self::machine::Machine;
pub(crate) use self::measure::{Comparison, default_threads};
use self::measure::{Runner, TimedRun};
pub(crate) use self::report::ComparisonReport;
pub(crate) use self::screen::{BenchMode, Output, Screen};
use self::workload::ROUND_STEPS;
pub(crate) use self::workload::{own_workload, steady_workload};
use crate::commands::error::Error;
use crate::platform::host::OtherLoad;
use crate::platform::interrupt::Interrupt;

/// The quickest of a few, to tell whether there is work enough to compare.
pub(crate) fn frame_on_one_thread(
    comparison: &Comparison,
    output: Output,
    interrupt: &Interrupt,
) -> Result<Duration, Error> {
    let trial = Runner::new(comparison, output, interrupt)?.run(1, ROUND_STEPS[0])?;
    let threads_time = |sample: &Sample| sample.report.last_step.simulating + sample.report.last_step.drawing;
    Ok(trial.samples.iter().map(threads_time).min().unwrap_or_default())
}

/// Runs a comparison, drawing to `output`. `progress` hears of each finished run.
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
        None => {
            let trial = bench.run(comparison.threads[0], ROUND_STEPS[0])?;
            let seconds = comparison.seconds / comparison.repeats as f64
                - trial.setup.as_secs_f64() * comparison.threads.len() as f64;
            // More workers finish sooner, up to the number of cores.
            let speed = |threads: usize| threads.min(machine.cores) as f64;
            let runs: f64 =
                comparison.threads.iter().map(|&threads| speed(comparison.threads[0]) / speed(threads)).sum();
            let affordable = (seconds / runs * trial.fps()) as u64;
            let round = ROUND_STEPS.into_iter().rfind(|&steps| steps <= affordable).unwrap_or(ROUND_STEPS[0]);
            if affordable >= comparison.most_steps { comparison.most_steps } else { round.min(comparison.most_steps) }
        }
    };

    // Thread counts take turns, so that a slow spell of the machine falls on all of them.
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
