//! A finished comparison, and its JSON and CSV.

use serde::Serialize;

use super::baseline::Baseline;
use super::frames::Sample;
use super::machine::Machine;
use super::measure::{Comparison, TimedRun};
use super::screen::BenchMode;
use super::summary::{Row, millis};
use super::verdict::{self, Conditions, Verdict};
use crate::draw::Drawing;
use crate::gpu::DrawnBy;

/// A population further than this share from the one asked for gets a warning.
const POPULATION_TOLERANCE: f64 = 0.1;

#[derive(Debug, Serialize)]
pub(crate) struct ComparisonReport {
    format: u32,
    pub scene: String,
    pub mode: BenchMode,
    pub draw: Option<Drawing>,
    pub drawn_by: Option<DrawnBy>,
    /// The same as `drawn_by`, if points are drawn.
    points_on: Option<DrawnBy>,
    size: [u32; 2],
    seed: u64,
    warm_up: u64,
    pub(super) steps: u64,
    pub(super) repeats: usize,
    pub machine: Machine,
    pub rows: Vec<Row>,
    pub verdict: Verdict,
    pub warnings: Vec<String>,
    pub(super) baseline: Option<Baseline>,
    /// Whether a replay ended in another state than its recording did.
    #[serde(skip)]
    pub is_other_run: bool,
    #[serde(skip)]
    runs: Vec<Vec<TimedRun>>,
}

impl ComparisonReport {
    pub(super) fn new(
        comparison: &Comparison,
        mode: BenchMode,
        way_to_draw: Option<(Drawing, DrawnBy)>,
        steps: u64,
        machine: Machine,
        runs: Vec<Vec<TimedRun>>,
    ) -> Self {
        let (draw, drawn_by) = way_to_draw.unzip();
        let mut rows: Vec<Row> = Vec::new();
        for (&threads, runs) in comparison.threads.iter().zip(&runs) {
            rows.push(Row::new(threads, runs, rows.first()));
        }
        let mut warnings = verdict::warnings(&rows, &machine);
        if draw.is_some_and(|draw| draw != comparison.drawing) {
            warnings.push("this adapter cannot draw points at this size, so sprites were drawn".into());
        }
        let alive = rows[0].particles;
        if let Some(asked) = comparison.particles
            && populations_differ(alive, asked as f64)
        {
            warnings.push(format!(
                "{asked} particles were asked for, but {alive:.0} is as near as copies of this effect come"
            ));
        }
        let ended = runs[0][0].hashes;
        let difference = comparison.ending.and_then(|ending| ending.difference(ended));
        let is_other_run = difference.is_some();
        if let Some(difference) = difference {
            warnings.push(format!("the replay ended on state hash {}, {difference}", ended.state));
        }
        let writes_to_gpu = drawn_by == Some(DrawnBy::Gpu) && !machine.software_adapter;
        let conditions = Conditions { mode, machine: &machine, writes_to_gpu, display_fps: comparison.display_fps };
        Self {
            format: 1,
            is_other_run,
            scene: comparison.workload.name.clone(),
            mode,
            draw,
            drawn_by,
            points_on: if draw == Some(Drawing::Points) { drawn_by } else { None },
            size: comparison.size.into(),
            seed: comparison.config.seed,
            warm_up: comparison.workload.warm_up,
            steps,
            repeats: comparison.repeats,
            verdict: Verdict::new(&rows, conditions),
            baseline: None,
            machine,
            rows,
            warnings,
            runs,
        }
    }

    /// Warns if the two runs cannot be compared.
    pub fn set_beside(&mut self, baseline: Baseline) {
        let is_other = |own: &dyn std::fmt::Debug, earlier: &str| !format!("{own:?}").eq_ignore_ascii_case(earlier);
        let draws_otherwise = match (self.draw, &baseline.draw) {
            (Some(own), Some(earlier)) => is_other(&own, earlier) || self.size != baseline.size,
            _ => false,
        };
        let differences = [
            ("scene", self.scene != baseline.scene),
            ("population", populations_differ(self.rows[0].particles, baseline.rows[0].particles)),
            ("mode", is_other(&self.mode, &baseline.mode)),
            ("picture", draws_otherwise),
        ];
        let differences: Vec<_> =
            differences.into_iter().filter(|(_, differs)| *differs).map(|(what, _)| what).collect();
        if !differences.is_empty() {
            self.warnings.push(format!("the baseline has another {}, so it did other work", differences.join(" and ")));
        }
        if self.rows.iter().all(|row| baseline.row(row.threads).is_none()) {
            self.warnings.push("the baseline has none of these thread counts".into());
        }
        self.baseline = Some(baseline);
    }

    /// Whether every run went the same way and ended in the same state.
    pub fn hashes_agree(&self) -> bool {
        self.runs.iter().flatten().all(|run| run.hashes == self.runs[0][0].hashes)
    }

    /// What was run, in a few words.
    pub fn title(&self) -> String {
        let how = match self.draw {
            None => "simulation only".into(),
            Some(draw) => format!("{:?}, {draw:?} at {}x{}", self.mode, self.size[0], self.size[1]).to_lowercase(),
        };
        let who = if self.drawn_by == Some(DrawnBy::Workers) { " by the threads" } else { "" };
        format!("{}, {:.0} particles, {how}{who}", self.scene, self.rows[0].particles)
    }

    /// A line for every frame.
    pub fn csv(&self) -> String {
        let mut csv = String::from(
            "threads,repeat,step,frame_ms,simulate_ms,wait_ms,upload_ms,gpu_ms,present_ms,\
             serial_ms,mean_worker_ms,slowest_worker_ms,alive,visited,draw_ms\n",
        );
        for (row, runs) in self.rows.iter().zip(&self.runs) {
            for (repeat, run) in (1..).zip(runs) {
                for sample in &run.samples {
                    csv += &csv_line(row.threads, repeat, sample);
                }
            }
        }
        csv
    }
}

fn populations_differ(population: f64, expected: f64) -> bool {
    (population / expected - 1.0).abs() > POPULATION_TOLERANCE
}

fn csv_line(threads: usize, repeat: usize, sample: &Sample) -> String {
    let report = &sample.report;
    let step = &report.last_step;
    let frame = [sample.frame, step.simulating, sample.wait, sample.upload, sample.gpu, sample.present];
    let times = frame.into_iter().chain([step.serial, step.mean_worker, step.slowest_worker]);
    let times: String = times.map(|time| format!("{:.6},", millis(time))).collect();
    format!(
        "{threads},{repeat},{},{times}{},{},{:.6}\n",
        report.step,
        report.counts.live,
        report.visited,
        millis(step.drawing)
    )
}
