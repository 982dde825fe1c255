use std::time::Duration;

use super::frames::Sample;
use super::machine::Machine;
use super::measure::TimedRun;
use super::summary::Row;
use super::verdict::{Conditions, Limit, Verdict, warnings};
use super::{Baseline, BenchMode, Comparison, ComparisonReport};
use crate::sim::{Digest, Hashes};
use crate::workers::Report;

fn run(millis: impl IntoIterator<Item = f64>) -> TimedRun {
    let sample = |millis: f64| {
        let time = Duration::from_secs_f64(millis / 1e3);
        let mut report = Report::new();
        report.last_step.simulating = time;
        Sample::undrawn(report, time)
    };
    let samples = millis.into_iter().map(sample).collect();
    TimedRun {
        samples,
        hashes: Hashes { state: Digest(1), run: Digest(1) },
        bytes_per_particle: 32.0,
        copy_ns_per_particle: 1.0,
        setup: Duration::ZERO,
    }
}

/// A row for each thread count, from each of its runs' frame time.
fn rows(times: &[(usize, &[f64])]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (threads, times) in times {
        let row = Row::new(*threads, &times.iter().map(|&time| run([time])).collect::<Vec<_>>(), rows.first());
        rows.push(Row { threads_used: *threads, ..row });
    }
    rows
}

fn verdict(rows: &[Row], mode: BenchMode, machine: &Machine) -> Verdict {
    Verdict::new(rows, Conditions { mode, machine, writes_to_gpu: false, display_fps: None })
}

fn machine() -> Machine {
    Machine { cores: 8, ..Machine::default() }
}

#[test]
fn fps_is_frames_over_time_and_the_low_is_the_slowest_hundredth() {
    assert!((Row::new(1, &[run([1.0, 4.0])], None).fps - 400.0).abs() < 1e-9);
    let row = Row::new(1, &[run([10.0; 99].into_iter().chain([100.0]))], None);
    assert!((row.fps - 91.74).abs() < 0.005 && (row.low_fps - 10.0).abs() < 1e-9);
    assert_eq!((row.p50_ms, row.p99_ms, row.fps_spread), (10.0, 10.0, None));
}

#[test]
fn speed_up_carries_its_error() {
    let rows = rows(&[(2, &[10.0, 10.0]), (8, &[4.0, 6.0])]);
    assert!((rows[1].speedup - 2.0).abs() < 1e-9 && (rows[1].efficiency - 0.5).abs() < 1e-9);
    // 250 and 166.7 FPS: a standard error of 41.7, on a mean of 200.
    assert!((rows[1].speedup_error.unwrap() - 2.0 * 41.667 / 200.0).abs() < 1e-3);
}

#[test]
fn the_verdict_names_the_fewest_threads_or_no_difference() {
    let threads = |times| verdict(&rows(times), BenchMode::Sim, &machine()).threads;
    assert_eq!(threads(&[(1, &[10.0, 10.1]), (2, &[5.2, 5.2]), (4, &[5.0, 5.0])]), Some(2));
    assert_eq!(threads(&[(1, &[10.0, 10.0]), (2, &[9.8, 9.8])]), None);
    assert_eq!(threads(&[(1, &[6.0, 14.0]), (2, &[5.0, 11.0])]), None, "the difference is within the noise");
}

#[test]
fn the_verdict_names_what_the_main_thread_waits_for() {
    let limit = |[wait, upload, gpu, present]: [f64; 4], vsync| {
        let mut rows = rows(&[(1, &[10.0])]);
        rows[0].split_ms = super::summary::Split { simulate: 1.0, draw: 0.5, wait, upload, gpu, present };
        verdict(&rows, BenchMode::Window, &Machine { vsync, ..machine() }).limit
    };
    assert_eq!(limit([5.0, 1.0, 3.0, 1.0], false), Limit::Simulation);
    assert_eq!(limit([0.1, 6.0, 3.0, 1.0], false), Limit::Upload);
    assert_eq!(limit([0.1, 1.0, 8.0, 1.0], false), Limit::Drawing);
    assert_eq!(limit([0.1, 1.0, 1.0, 8.0], true), Limit::Vsync);
}

#[test]
fn the_verdict_names_the_workers_drawing_apart_from_their_simulating() {
    let mut rows = rows(&[(1, &[10.0])]);
    rows[0].split_ms =
        super::summary::Split { simulate: 3.0, draw: 7.0, wait: 9.0, upload: 0.1, gpu: 0.9, present: 0.0 };
    let verdict = verdict(&rows, BenchMode::Offscreen, &machine());
    assert_eq!(verdict.limit, Limit::WorkersDrawing);
    assert!(verdict.text.contains("3.0 ms of a frame simulating and 7.0 ms drawing"), "{}", verdict.text);
}

#[test]
fn whatever_spoils_the_figures_is_warned_of() {
    assert!(warnings(&rows(&[(8, &[5.0, 5.1])]), &machine()).is_empty());
    let spoilt = Machine { debug_build: true, vsync: true, software_adapter: true, ..machine() };
    let warned = warnings(&rows(&[(9, &[5.0, 9.0])]), &spoilt).join("\n");
    assert!(["debug", "vsync", "software", "noisy"].iter().all(|word| warned.contains(word)), "{warned}");
}

#[test]
fn one_differing_hash_fails_the_sweep() {
    let comparison =
        Comparison { threads: vec![1, 2], ..Comparison::of(crate::commands::scene::DEFAULT.workload(None)) };
    let agree = |state, run_hash| {
        let runs = vec![
            vec![run([1.0]), run([1.0])],
            vec![run([1.0]), TimedRun { hashes: Hashes { state: Digest(state), run: Digest(run_hash) }, ..run([1.0]) }],
        ];
        ComparisonReport::new(&comparison, BenchMode::Sim, None, 1, machine(), runs).hashes_agree()
    };
    assert!(agree(1, 1) && !agree(2, 1) && !agree(1, 2));
}

#[test]
fn the_verdict_says_when_the_work_pays_for_fewer_threads() {
    let mut rows = rows(&[(1, &[10.0]), (8, &[5.0])]);
    assert!(!verdict(&rows, BenchMode::Sim, &machine()).text.contains("work for only"));
    rows[1].threads_used = 3;
    assert!(verdict(&rows, BenchMode::Sim, &machine()).text.contains("work for only 3 of 8 threads"));
}

#[test]
fn the_verdict_gives_its_margin_and_says_what_else_was_in_the_way() {
    let rows = rows(&[(1, &[10.0, 10.0, 10.0]), (2, &[5.0, 5.1, 4.9]), (9, &[5.0; 3])]);
    let quiet = verdict(&rows[..2], BenchMode::Sim, &machine()).text;
    assert_eq!(quiet, "2 threads give 2.00 ±0.10 times the FPS of 1. At best a step takes 5.00 ms.");
    let busy = Machine { cores_taken: Some(3.0), ..machine() };
    let conditions =
        Conditions { mode: BenchMode::Sim, machine: &busy, writes_to_gpu: false, display_fps: Some(144.0) };
    let text = Verdict::new(&rows, conditions).text;
    let expected = ["more threads than cores", "Other programs took 3.0", "display is the limit from 2 threads on"];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn memory_and_the_bus_are_blamed_only_where_the_figures_show_them() {
    let limit = |times: &[f64], particles, drawing_share: f64| {
        let mut rows = rows(&[(1, &[10.0; 3]), (4, times)]);
        for row in &mut rows {
            row.particles = particles;
            row.ns_per_particle = 1.2;
            row.split_ms.draw = row.step_ms * drawing_share;
        }
        Verdict::new(
            &rows,
            Conditions { mode: BenchMode::Offscreen, machine: &machine(), writes_to_gpu: true, display_fps: None },
        )
        .limit
    };
    assert_eq!(limit(&[7.0; 3], 1e6, 0.0), Limit::Memory);
    assert_eq!(limit(&[2.6; 3], 1e6, 0.0), Limit::Simulation, "it scales");
    assert_eq!(limit(&[5.0, 7.0, 9.0], 1e6, 0.0), Limit::Simulation, "it is noise");
    assert_eq!(limit(&[7.0; 3], 1e4, 0.0), Limit::Simulation, "it fits the caches");
    assert_eq!((limit(&[7.0; 3], 1e6, 2.0), limit(&[2.6; 3], 1e6, 2.0)), (Limit::Upload, Limit::WorkersDrawing));
}

#[test]
fn a_mangled_baseline_is_refused_by_name_or_has_rows() {
    let clean = br#"{"format":1,"scene":"a","mode":"sim","draw":null,"size":[1,2],"rows":[{"threads":1,"fps":9.5,"particles":3}]}"#;
    let in_utf16: Vec<_> = "\u{feff}".encode_utf16().chain(clean.map(u16::from)).flat_map(u16::to_le_bytes).collect();
    assert_eq!(Baseline::read(&in_utf16).unwrap().rows[0].fps, 9.5);
    let rng = &mut fastrand::Rng::with_seed(24);
    for _ in 0..crate::testing::soak(1000) {
        match Baseline::read(&crate::format::tests::mangle(clean, rng)) {
            Ok(baseline) => assert!(baseline.rows[0].fps > 0.0),
            Err(problem) => assert!(problem.message.contains("bench --json"), "{problem:?}"),
        }
    }
}
