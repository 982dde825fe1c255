//! A comparison for a terminal: one table and its verdict or, if asked, all that was measured.

use super::report::ComparisonReport;
use super::screen::BenchMode;
use super::summary::Row;

/// With fewer frames, a median says no more than the mean.
const FRAMES_FOR_MEDIAN: usize = 20;
/// With fewer frames, the slowest hundredth is less than one frame.
const FRAMES_FOR_HUNDREDTH: usize = 100;

fn with_error(value: f64, error: Option<f64>, digits: usize) -> String {
    match error {
        Some(error) if error > 0.0 => format!("{value:.digits$} ±{error:.digits$}"),
        _ => format!("{value:.digits$}"),
    }
}

fn with_prefix(count: f64) -> String {
    let prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, prefix) = prefixes.into_iter().find(|(unit, _)| count >= *unit).unwrap_or((1.0, ""));
    format!("{:.1}{prefix}", count / unit)
}

type TableColumn = (&'static str, fn(&Row) -> String);

const RATES: &[TableColumn] = &[
    ("threads", |row| row.threads.to_string()),
    ("FPS", |row| format!("{:.1}", row.fps)),
    ("speed-up", |row| with_error(row.speedup, row.speedup_margin, 2)),
    ("particles/s", |row| with_prefix(row.particles_per_second)),
    ("step ms", |row| format!("{:.3}", row.step_ms)),
];
const MEDIAN: &[TableColumn] = &[("p50 ms", |row| format!("{:.2}", row.p50_ms))];
const SLOWEST: &[TableColumn] =
    &[("p99 ms", |row| format!("{:.2}", row.p99_ms)), ("1% low", |row| format!("{:.1}", row.low_fps))];
const HASH: &[TableColumn] = &[("state hash", |row| row.state_hash.to_string())];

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
    ("efficiency", |row| format!("{:.0}%", row.efficiency * 100.0)),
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
    ("draw", |row| format!("{:.3}", row.split_ms.draw)),
    ("wait", |row| format!("{:.3}", row.split_ms.wait)),
    ("upload", |row| format!("{:.3}", row.split_ms.upload)),
    ("GPU", |row| format!("{:.3}", row.split_ms.gpu)),
    ("present", |row| format!("{:.3}", row.split_ms.present)),
    ("GPU's own", |row| row.gpu_timestamp_ms.map_or("-".into(), |time| format!("{time:.3}"))),
];

/// Lines of right-aligned cells.
struct Table(Vec<String>);

impl Table {
    fn of(columns: &[TableColumn], rows: &[Row]) -> Self {
        let mut table = Self(vec![String::new(); rows.len() + 1]);
        table.add(columns, rows);
        table
    }

    fn add(&mut self, columns: &[TableColumn], rows: &[Row]) {
        for (heading, cell) in columns {
            self.add_column(heading, rows.iter().map(cell));
        }
    }

    fn add_column(&mut self, heading: &str, cells: impl Iterator<Item = String>) {
        let cells: Vec<_> = [heading.to_owned()].into_iter().chain(cells).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0) + 2;
        for (line, cell) in self.0.iter_mut().zip(cells) {
            *line += &format!("{cell:>width$}");
        }
    }

    fn text(&self) -> String {
        self.0.join("\n")
    }
}

fn main_table(report: &ComparisonReport) -> Table {
    let rows = &report.rows;
    let mut table = Table::of(RATES, rows);
    if let Some(baseline) = &report.baseline {
        let cells = |cell: fn(&Row, f64) -> String| {
            rows.iter().map(move |row| baseline.row(row.threads).map_or("-".into(), |earlier| cell(row, earlier.fps)))
        };
        table.add_column("baseline FPS", cells(|_, earlier| format!("{earlier:.1}")));
        table.add_column("change", cells(|row, earlier| format!("{:+.1}%", (row.fps / earlier - 1.0) * 100.0)));
    }
    if rows[0].frames >= FRAMES_FOR_MEDIAN {
        table.add(MEDIAN, rows);
    }
    if rows[0].frames >= FRAMES_FOR_HUNDREDTH {
        table.add(SLOWEST, rows);
    }
    table.add(HASH, rows);
    table
}

pub(crate) fn as_tables(report: &ComparisonReport, is_verbose: bool) -> String {
    let heading = format!(
        "{}; {} runs of {} steps for each row\n{}",
        report.title(),
        report.repeats,
        report.steps,
        report.machine
    );
    let mut parts = vec![heading, main_table(report).text()];
    let mut add =
        |caption: &str, columns| parts.push(format!("{caption}\n{}", Table::of(columns, &report.rows).text()));
    if is_verbose {
        add("The simulation's own step", STEPS);
        add("What more cores could give: no number of them does a frame's work in less than its span", LIMITS);
    }
    if is_verbose && report.mode != BenchMode::Sim {
        add("A frame in ms: the main thread's four parts, from wait on, add up to it; the others overlap them", SPLITS);
    }
    parts.push(report.verdict.text.clone());
    parts.join("\n\n")
}
