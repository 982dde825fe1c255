//! Runs two sides in turn, and sums their ratio up.

use std::process::Command;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_sparkbox");

pub fn compare(turns: usize, unit: &str, mut first: impl FnMut() -> f64, mut second: impl FnMut() -> f64) -> String {
    let pairs: Vec<_> = (0..turns).map(|_| (first(), second())).collect();
    let sorted = |part: fn(&(f64, f64)) -> f64| {
        let mut values: Vec<_> = pairs.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (ratios, first, second) = (sorted(|pair| pair.0 / pair.1), sorted(|pair| pair.0), sorted(|pair| pair.1));
    let [low, middle, high] = [turns / 4, turns / 2, turns * 3 / 4];
    format!(
        "{:.2} (quartiles {:.2} and {:.2}; {:.2} against {:.2} {unit})",
        ratios[middle], ratios[low], ratios[high], first[middle], second[middle]
    )
}

pub fn program(arguments: &str) -> String {
    let output = Command::new(PROGRAM).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn report(flags: &str) -> serde_json::Value {
    serde_json::from_str(&program(format!("bench --json - {flags}").trim_end())).unwrap()
}

/// The FPS of a comparison's second row over its first's. Its runs take turns.
pub fn two_over_one(turns: usize, flags: &str) -> String {
    let reports: Vec<_> = (0..turns).map(|_| report(flags)).collect();
    let [mut one, mut two] =
        [0, 1].map(|row| reports.iter().map(move |report| report["rows"][row]["fps"].as_f64().unwrap()));
    let ratio = compare(turns, "FPS", || two.next().unwrap(), || one.next().unwrap());
    format!("{ratio}, {} steps a run", reports[0]["steps"])
}

/// One figure of a comparison over another. Each is named by its row and its key.
pub fn figure_over_figure(flags: &str, figures: [(usize, &str); 2]) -> String {
    let reports: Vec<_> = (0..7).map(|_| report(&format!("{flags} --repeats 1"))).collect();
    let [mut over, mut under] =
        figures.map(|(row, key)| reports.iter().map(move |report| report["rows"][row][key].as_f64().unwrap()));
    let ratio = compare(reports.len(), "ms", || over.next().unwrap(), || under.next().unwrap());
    let row = &reports[0]["rows"][figures[0].0];
    format!("{ratio}, on {} threads with {} barriers", row["threads_used"], row["barriers"])
}

/// On 64 workers the blocks really are the shortest, but sharing few cores makes some of them slow.
pub fn work_over_span(flags: &str) -> String {
    let on = |threads| figure_over_figure(&format!("{flags} -t {threads}"), [(0, "work_ms"), (0, "span_ms")]);
    format!("{}; {}", on(2), on(64))
}

/// A number from a file of a process's under `/proc`.
pub fn process_figure(program: &std::process::Child, file: &str, find: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    find(&std::fs::read_to_string(format!("/proc/{}/{file}", program.id())).ok()?)
}

pub fn has_display() -> bool {
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some())
}

/// The earlier build to compare with.
pub fn before() -> Option<String> {
    std::env::var("SPARKBOX_BEFORE").ok()
}
