//! A finished comparison, as a table, JSON or CSV.

use std::fmt;

use serde::Serialize;

use super::machine::Machine;
use super::measure::{Comparison, TimedRun};
use super::screen::BenchMode;
use super::summary::{Row, millis};
use super::verdict::{self, Verdict};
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
    /// The same, if points are drawn.
    points_on: Option<DrawnBy>,
    size: [u32; 2],
    seed: u64,
    warm_up: u64,
    steps: u64,
    repeats: usize,
    pub machine: Machine,
    pub rows: Vec<Row>,
    pub verdict: Verdict,
    pub warnings: Vec<String>,
    /// It replayed a recording, and did not end as that did.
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
        if let Some(asked) =
            comparison.particles.filter(|&asked| (alive / asked as f64 - 1.0).abs() > POPULATION_TOLERANCE)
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
            verdict: Verdict::new(&rows, mode, &machine),
            machine,
            rows,
            warnings,
            runs,
        }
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
        let who = if self.drawn_by == Some(DrawnBy::Workers) { " by the workers" } else { "" };
        format!("{}, {:.0} particles, {how}{who}", self.scene, self.rows[0].particles)
    }

    /// A line for every frame.
    pub fn csv(&self) -> String {
        let mut csv = String::from(
            "threads,repeat,step,frame_ms,simulate_ms,wait_ms,upload_ms,gpu_ms,present_ms,\
             serial_ms,mean_worker_ms,slowest_worker_ms,alive,visited,draw_ms\n",
        );
        for (row, runs) in self.rows.iter().zip(&self.runs) {
            for (repeat, sample) in
                (1..).zip(runs).flat_map(|(repeat, run)| run.samples.iter().map(move |s| (repeat, s)))
            {
                let report = &sample.report;
                let step = &report.last_step;
                let frame = [sample.frame, step.simulating, sample.wait, sample.upload, sample.gpu, sample.present];
                let times = frame.into_iter().chain([step.serial, step.mean_worker, step.slowest_worker]);
                let times: String = times.map(|time| format!("{:.6},", millis(time))).collect();
                csv += &format!(
                    "{},{repeat},{},{times}{},{},{:.6}\n",
                    row.threads,
                    report.step,
                    report.counts.live,
                    report.visited,
                    millis(step.drawing)
                );
            }
        }
        csv
    }
}

fn with_error(value: f64, error: Option<f64>, digits: usize) -> String {
    error.map_or_else(|| format!("{value:.digits$}"), |error| format!("{value:.digits$} ±{error:.digits$}"))
}

type TableColumn = (&'static str, fn(&Row) -> String);

const RATES: &[TableColumn] = &[
    ("threads", |row| row.threads.to_string()),
    ("FPS", |row| with_error(row.fps, row.fps_spread, 1)),
    ("speed-up", |row| with_error(row.speedup, row.speedup_error, 2)),
    ("efficiency", |row| format!("{:.0}%", row.efficiency * 100.0)),
    ("p50 ms", |row| format!("{:.2}", row.p50_ms)),
    ("p99 ms", |row| format!("{:.2}", row.p99_ms)),
    ("1% low", |row| format!("{:.1}", row.low_fps)),
    ("state hash", |row| row.state_hash.to_string()),
];

const STEPS: &[TableColumn] = &[
    ("threads", |row| row.threads.to_string()),
    ("step ms", |row| format!("{:.3}", row.step_ms)),
    ("speed-up", |row| format!("{:.2}", row.step_speedup)),
    ("balance", |row| format!("{:.0}%", row.balance * 100.0)),
    ("serial ms", |row| format!("{:.3}", row.serial_ms)),
    ("ns/particle", |row| format!("{:.2}", row.ns_per_particle)),
    ("copy ns", |row| format!("{:.2}", row.copy_ns_per_particle)),
    ("visited", |row| format!("{:.0}", row.visited)),
    ("alive", |row| format!("{:.0}", row.particles)),
];

const LIMITS: &[TableColumn] = &[
    ("threads", |row| row.threads.to_string()),
    ("used", |row| row.threads_used.to_string()),
    ("work ms", |row| format!("{:.3}", row.work_ms)),
    ("span ms", |row| format!("{:.3}", row.span_ms)),
    ("work/span", |row| format!("{:.1}", row.work_ms / row.span_ms)),
    ("barriers", |row| format!("{:.1}", row.barriers)),
    ("waiting ms", |row| format!("{:.3}", row.waiting_ms)),
];

const SPLITS: &[TableColumn] = &[
    ("threads", |row| row.threads.to_string()),
    ("simulate", |row| format!("{:.3}", row.split_ms.simulate)),
    ("workers draw", |row| format!("{:.3}", row.split_ms.draw)),
    ("wait", |row| format!("{:.3}", row.split_ms.wait)),
    ("upload", |row| format!("{:.3}", row.split_ms.upload)),
    ("GPU", |row| format!("{:.3}", row.split_ms.gpu)),
    ("present", |row| format!("{:.3}", row.split_ms.present)),
    ("GPU's own", |row| row.gpu_timestamp_ms.map_or("-".into(), |time| format!("{time:.3}"))),
];

fn table(f: &mut fmt::Formatter<'_>, caption: &str, columns: &[TableColumn], rows: &[Row]) -> fmt::Result {
    let mut lines = vec![String::new(); rows.len() + 1];
    for (heading, cell) in columns {
        let cells: Vec<_> = [heading.to_string()].into_iter().chain(rows.iter().map(cell)).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0) + 2;
        lines.iter_mut().zip(cells).for_each(|(line, cell)| *line += &format!("{cell:>width$}"));
    }
    writeln!(f, "\n{caption}\n{}", lines.join("\n"))
}

impl fmt::Display for ComparisonReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}; {} runs of {} steps for each row\n{}", self.title(), self.repeats, self.steps, self.machine)?;
        table(f, "Frames, each showing one new step", RATES, &self.rows)?;
        table(f, "The simulation's own step", STEPS, &self.rows)?;
        table(
            f,
            "What more cores could give: no number of them does a frame's work in less than its span",
            LIMITS,
            &self.rows,
        )?;
        if self.mode != BenchMode::Sim {
            table(
                f,
                "A frame in ms: the main thread's four parts, from wait on, add up to it; the others overlap them",
                SPLITS,
                &self.rows,
            )?;
        }
        write!(f, "\n{}", self.verdict.text)
    }
}
