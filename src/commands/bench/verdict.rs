//! What the figures mean, in plain words. `bench` and the window's comparison both say this.

use serde::Serialize;

use super::machine::Machine;
use super::screen::BenchMode;
use super::summary::Row;

/// A row this close to the best is as good as the best.
const CLOSE: f64 = 0.05;
/// Runs that spread more than this are noisy.
const NOISY: f64 = 0.1;
/// The verdict mentions other programs once they keep this share of the usable cores busy.
const BUSY_MACHINE: f64 = 0.12;
/// A part of the work that gains less than this share of what its threads could give is held back by something else.
const POOR_SCALING: f64 = 0.6;
/// A smaller state may stay in the caches.
const LEAST_BYTES_IN_MEMORY: f64 = 16e6;
/// A step that takes less than this many times a plain copy of its particles may be limited by memory.
const NEAR_A_COPY: f64 = 1.5;
/// A main thread that waits for less than this share of its own working time is itself the limit.
const NEGLIGIBLE_WAIT: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Limit {
    Simulation,
    Memory,
    #[serde(rename = "workers_drawing")]
    WorkersDrawing,
    Upload,
    Drawing,
    Presenting,
    Vsync,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verdict {
    /// What holds the fastest row back.
    pub limit: Limit,
    /// The fewest threads within 5% of the best or within the noise, if the rows clearly differ.
    pub threads: Option<usize>,
    pub text: String,
}

/// What the rows were measured under.
#[derive(Clone, Copy)]
pub(super) struct Conditions<'a> {
    pub mode: BenchMode,
    pub machine: &'a Machine,
    /// The threads write a draw list for a real GPU, which may be across a bus.
    pub writes_to_gpu: bool,
    pub display_fps: Option<f64>,
}

fn threads(count: usize) -> String {
    if count == 1 { "1 thread".into() } else { format!("{count} threads") }
}

impl Verdict {
    pub(super) fn new(rows: &[Row], conditions: Conditions<'_>) -> Self {
        let by_fps = |a: &&Row, b: &&Row| a.fps.total_cmp(&b.fps);
        let best = rows.iter().max_by(by_fps).expect("a comparison has a row");
        let worst = rows.iter().min_by(by_fps).expect("a comparison has a row");
        let fewest = rows.iter().min_by_key(|row| row.threads).expect("a comparison has a row");
        let enough = if is_clearly_faster(best, worst) {
            rows.iter().filter(|row| !is_clearly_faster(best, row)).min_by_key(|row| row.threads)
        } else {
            None
        };
        let limit = limit_of(best, fewest, conditions);
        let sentences = [
            gain_sentence(rows, enough.unwrap_or(best), fewest),
            Some(limit_sentence(limit, best, conditions)),
            display_sentence(rows, conditions),
        ];
        let sentences: Vec<_> = sentences.into_iter().flatten().chain(caveats(rows, conditions.machine)).collect();
        Self { limit, threads: enough.map(|row| row.threads), text: sentences.join(" ") }
    }
}

fn is_clearly_faster(row: &Row, other: &Row) -> bool {
    row.fps / other.fps > 1.0 + CLOSE.max(row.margin_against(other).unwrap_or(0.0))
}

/// Compares the `chosen` row, or else the best of the others, with the one of `fewest` threads.
fn gain_sentence(rows: &[Row], chosen: &Row, fewest: &Row) -> Option<String> {
    let others = rows.iter().filter(|row| row.threads != fewest.threads);
    let row = if chosen.threads == fewest.threads { others.max_by(|a, b| a.fps.total_cmp(&b.fps))? } else { chosen };
    let margin = row.margin_against(fewest).map(|margin| format!(" ±{margin:.2}")).unwrap_or_default();
    let gain = format!(
        "{} give {:.2}{margin} times the FPS of {}",
        threads(row.threads),
        row.fps / fewest.fps,
        fewest.threads
    );
    Some(if !is_clearly_faster(row, fewest) {
        format!("{gain}, which is no clear gain.")
    } else if rows.iter().any(|other| other.threads > row.threads) {
        format!("{gain}, and more add nothing clear.")
    } else {
        format!("{gain}.")
    })
}

/// Whether a `part` of the frame clearly gains much less, from the row of `fewest` threads to this `row`, than the
/// added threads should give.
fn scales_poorly(part: fn(&Row) -> f64, row: &Row, fewest: &Row, machine: &Machine) -> bool {
    let at_work = |row: &Row| row.threads_used.min(machine.cores) as f64;
    let ideal = at_work(row) / at_work(fewest);
    let is_steady = row.margin_against(fewest).is_some_and(|margin| margin < NOISY * row.fps / fewest.fps);
    let is_reliable = is_steady && !is_busy(machine);
    let speedup = part(fewest) / part(row);
    ideal > 1.0 && is_reliable && speedup < POOR_SCALING * ideal
}

fn is_busy(machine: &Machine) -> bool {
    machine.cores_taken.is_some_and(|taken| taken > BUSY_MACHINE * machine.cores as f64)
}

fn limit_of(row: &Row, fewest: &Row, Conditions { machine, writes_to_gpu, .. }: Conditions<'_>) -> Limit {
    let split = row.split_ms;
    let presenting = if machine.vsync { Limit::Vsync } else { Limit::Presenting };
    let main_thread_parts = [(Limit::Upload, split.upload), (Limit::Drawing, split.gpu), (presenting, split.present)];
    let is_like_a_copy =
        fewest.ns_per_particle * (fewest.threads_used as f64) < NEAR_A_COPY * fewest.copy_ns_per_particle;
    let is_in_memory = row.particles * row.bytes_per_particle > LEAST_BYTES_IN_MEMORY;
    let is_main_thread_the_limit = split.wait < NEGLIGIBLE_WAIT * (split.upload + split.gpu + split.present);
    if is_main_thread_the_limit {
        let longest = main_thread_parts.into_iter().max_by(|(_, a), (_, b)| a.total_cmp(b));
        longest.map_or(Limit::Drawing, |(limit, _)| limit)
    } else if split.draw > split.simulate {
        let waits_for_bus = writes_to_gpu && scales_poorly(|row| row.split_ms.draw, row, fewest, machine);
        if waits_for_bus { Limit::Upload } else { Limit::WorkersDrawing }
    } else if is_like_a_copy && is_in_memory && scales_poorly(|row| row.step_ms, row, fewest, machine) {
        Limit::Memory
    } else {
        Limit::Simulation
    }
}

fn limit_sentence(limit: Limit, best: &Row, conditions: Conditions<'_>) -> String {
    let split = best.split_ms;
    let times =
        format!("the threads spend {:.1} ms of a frame simulating and {:.1} ms drawing", split.simulate, split.draw);
    match limit {
        Limit::Simulation if conditions.mode == BenchMode::Sim => {
            format!("At best a step takes {:.2} ms.", best.step_ms)
        }
        Limit::Simulation => format!("Simulating is the limit: at best {times}."),
        Limit::WorkersDrawing => format!("Drawing is the limit: at best {times}."),
        Limit::Memory => {
            "Memory is the limit: a step takes little longer than copying its particles, and gains little from threads."
                .into()
        }
        Limit::Upload => format!(
            "The bus to the GPU is the limit: sending a frame takes {:.1} ms, and threads do not shorten that.",
            split.upload.max(if conditions.writes_to_gpu { split.draw } else { 0.0 })
        ),
        Limit::Drawing => format!("The GPU is the limit, at {:.1} ms a frame, while {times}.", split.gpu),
        Limit::Presenting => format!("Showing frames is the limit, at {:.1} ms each, while {times}.", split.present),
        Limit::Vsync => format!("The display is the limit, while {times}."),
    }
}

fn display_sentence(rows: &[Row], conditions: Conditions<'_>) -> Option<String> {
    let display = conditions.display_fps?;
    let enough = rows.iter().filter(|row| row.fps >= display).map(|row| row.threads).min()?;
    Some(format!("In the window the display is the limit from {} on, at {display:.0} FPS.", threads(enough)))
}

fn caveats(rows: &[Row], machine: &Machine) -> Vec<String> {
    let mut caveats = Vec::new();
    if let Some(row) = rows.iter().filter(|row| row.threads_used < row.threads).max_by_key(|row| row.threads_used) {
        caveats.push(format!("A step has work for only {} of {} threads.", row.threads_used, row.threads));
    }
    if let Some(count) = rows.iter().map(|row| row.threads).filter(|&count| count > machine.cores).min() {
        caveats.push(format!(
            "From {count} on there are more threads than cores, of which this machine has {}.",
            machine.cores
        ));
    }
    if is_busy(machine)
        && let Some(taken) = machine.cores_taken
    {
        caveats.push(format!("Other programs took {taken:.1} of the cores meanwhile, so the gains may be too low."));
    }
    caveats
}

pub(super) fn warnings(rows: &[Row], machine: &Machine) -> Vec<String> {
    let spread = rows.iter().filter_map(|row| Some(row.fps_spread? / row.fps)).fold(0.0, f64::max);
    let mut warnings = Vec::new();
    if machine.debug_build {
        warnings.push("this is a debug build; use --release for figures that mean anything".into());
    }
    if machine.vsync {
        warnings.push("the surface offers only vsync, which limited the frame rate; use --mode offscreen".into());
    }
    if machine.software_adapter {
        warnings.push("this is a software adapter: what it does takes time from the cores that the threads use".into());
    }
    if spread > NOISY {
        warnings.push(format!("the runs are noisy, spreading up to {:.0}%; raise --repeats", spread * 100.0));
    }
    if rows[0].runs.len() == 1 {
        warnings.push("one repeat cannot show the noise; raise --repeats".into());
    }
    warnings
}
