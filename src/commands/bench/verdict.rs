//! What the figures mean, in plain words.

use serde::Serialize;

use super::machine::Machine;
use super::screen::BenchMode;
use super::summary::{Row, Split};

/// A row this close to the best is as good as the best.
const CLOSE: f64 = 0.05;
/// Runs that spread more than this are noisy.
const NOISY: f64 = 0.1;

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
    /// The fewest threads within 5% of the best, if the rows clearly differ.
    pub threads: Option<usize>,
    pub text: String,
}

impl Verdict {
    pub(super) fn new(rows: &[Row], mode: BenchMode, machine: &Machine) -> Self {
        let by_fps = |a: &&Row, b: &&Row| a.fps.total_cmp(&b.fps);
        let best = rows.iter().max_by(by_fps).expect("a comparison has a row");
        let worst = rows.iter().min_by(by_fps).expect("a comparison has a row");
        let margin = CLOSE.max(2.0 * best.relative_error_against(worst).unwrap_or(0.0));
        let enough = rows.iter().filter(|row| row.fps >= best.fps * (1.0 - CLOSE)).map(|row| row.threads).min();
        let threads = enough.filter(|_| worst.fps < best.fps * (1.0 - margin));

        let limit = limit_of(best, machine);
        let mut text = match limit {
            Limit::Simulation => "The simulation limits this machine.",
            Limit::Memory => "Memory speed limits this machine: a step takes little longer than copying the particles.",
            Limit::WorkersDrawing => "The workers' drawing limits this machine.",
            Limit::Upload => "Taking frames from the workers limits this machine.",
            Limit::Drawing => "Drawing limits this machine.",
            Limit::Presenting => "Presenting frames limits this machine.",
            Limit::Vsync => "Vsync limited the frame rate.",
        }
        .to_owned();
        if mode != BenchMode::Sim {
            let Split { simulate, draw, .. } = best.split_ms;
            text +=
                &format!(" At best the workers spend {simulate:.1} ms of a frame simulating and {draw:.1} ms drawing.");
        }
        match threads {
            Some(1) => text += " 1 thread is within 5% of the best.",
            Some(threads) => text += &format!(" {threads} threads are the fewest within 5% of the best."),
            None if rows.len() > 1 => text += " The thread counts show no clear difference in FPS.",
            None => {}
        }
        if let Some(row) = rows.iter().filter(|row| row.threads_used < row.threads).max_by_key(|row| row.threads_used) {
            text += &format!(" A step has work for only {} of {} threads.", row.threads_used, row.threads);
        }
        if mode != BenchMode::Sim && !matches!(limit, Limit::Simulation | Limit::Memory | Limit::WorkersDrawing) {
            text += " To compare the workers alone, run sparkbox bench --mode sim.";
        }
        Self { limit, threads, text }
    }
}

fn limit_of(row: &Row, machine: &Machine) -> Limit {
    let split = row.split_ms;
    let presenting = if machine.vsync { Limit::Vsync } else { Limit::Presenting };
    let own = [(Limit::Upload, split.upload), (Limit::Drawing, split.gpu), (presenting, split.present)];
    // A main thread that waits at all has nothing else holding it back.
    if split.wait < 0.1 * (split.upload + split.gpu + split.present) {
        own.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Limit::Drawing, |part| part.0)
    } else if split.draw > split.simulate {
        Limit::WorkersDrawing
    } else if row.ns_per_particle * (row.threads_used.min(machine.cores) as f64) < 1.5 * row.copy_ns_per_particle {
        Limit::Memory
    } else {
        Limit::Simulation
    }
}

pub(super) fn warnings(rows: &[Row], machine: &Machine) -> Vec<String> {
    let spread = rows.iter().filter_map(|row| Some(row.fps_spread? / row.fps)).fold(0.0, f64::max);
    let crowded = rows.iter().any(|row| row.threads > machine.cores);
    let warnings = [
        (machine.debug_build, "this is a debug build; use --release for figures that mean anything".into()),
        (machine.vsync, "the surface offers only vsync, which limited the frame rate; use --mode offscreen".into()),
        (
            machine.software_adapter,
            "this is a software adapter: what it does takes time from the cores that the workers use".into(),
        ),
        (
            spread > NOISY,
            format!(
                "the runs are noisy, spreading up to {:.0}%; close other programs or raise --repeats",
                spread * 100.0
            ),
        ),
        (rows[0].runs.len() == 1, "one repeat cannot show the noise; raise --repeats".into()),
        (crowded, format!("some rows have more workers than the {} usable cores", machine.cores)),
    ];
    warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect()
}
