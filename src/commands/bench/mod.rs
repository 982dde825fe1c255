//! Compares thread counts on the same work. `docs/performance.md` explains the figures.
//!
//! Give [`run`] a [`Comparison`] and an [`Output`]. `measure` times each run, `summary` makes a row of each thread
//! count, and `report` gives the rows as a table, JSON, CSV or a `chart`, with a `verdict`.

mod chart;
mod frames;
mod machine;
mod measure;
mod report;
mod screen;
mod summary;
#[cfg(test)]
mod tests;
mod verdict;
mod workload;

use self::machine::Machine;
pub(crate) use self::measure::Comparison;
use self::measure::{Runner, TimedRun};
pub(crate) use self::report::ComparisonReport;
pub(crate) use self::screen::{BenchMode, Output, Screen};
pub(crate) use self::summary::Row;
use self::workload::ROUND_STEPS;
pub(crate) use self::workload::steady_workload;
use crate::commands::error::Error;
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;

/// The powers of two up to the number of cores, and that number; on a small machine, one beyond.
pub(crate) fn default_threads() -> Vec<usize> {
    let most = usable_cores().clamp(4, crate::workers::MAX_WORKERS);
    let mut counts: Vec<_> = (0..=most.ilog2()).map(|power| 1 << power).chain([most]).collect();
    counts.dedup();
    counts
}

/// Runs a comparison, drawing to `output`. `progress` hears of each finished run.
pub(crate) fn run(
    comparison: &Comparison,
    output: Output,
    interrupt: &Interrupt,
    mut progress: impl FnMut(),
) -> Result<ComparisonReport, Error> {
    let machine = Machine::describe(comparison.config.simd, output.screen());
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
            ROUND_STEPS.into_iter().rfind(|&steps| steps <= affordable).unwrap_or(ROUND_STEPS[0])
        }
    };

    // Thread counts take turns, so that a slow spell of the machine falls on all of them.
    let mut runs: Vec<Vec<TimedRun>> = comparison.threads.iter().map(|_| Vec::new()).collect();
    for _ in 0..comparison.repeats {
        for (&threads, runs) in comparison.threads.iter().zip(&mut runs) {
            runs.push(bench.run(threads, steps)?);
            progress();
        }
    }
    Ok(ComparisonReport::new(comparison, mode, bench.way_to_draw(), steps, machine, runs))
}
