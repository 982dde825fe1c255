//! The hand-off on real threads. `tests/loom.rs` explores its interleavings, up to a few preemptions each.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::sim::EffectId;
use crate::sim::command::Command;
use crate::sim::tests::everything;
use crate::testing::{Ledger, effect, eventually};
use crate::workers::{Config, Pace, SimError, Simulation};

#[test]
fn no_frame_is_torn_or_mixed() {
    for threads in [1, 2, 8, 64] {
        // Every particle's height is the step's number, and a steady trickle dies to move the cuts.
        let keys = "burst = 6000\nlife = [1, 60]\nspeed = 60";
        let mut simulation = Simulation::playing(&effect(keys), Config::small().threads(threads));
        simulation.set_pace(Pace::Steps(1500)).unwrap();
        let (mut last, mut seen) = (0, 0);
        while last < 1500 {
            let frame = simulation.frame().unwrap();
            assert!(frame.step() >= last);
            seen += u64::from(frame.step() > last);
            last = frame.step();
            // The second pass finds whatever a worker wrote during the first.
            for batch in frame.batches().chain(frame.batches()) {
                assert!(
                    batch.positions()[1].iter().all(|height| (height - last as f32).abs() < 0.4),
                    "{threads} threads"
                );
            }
            assert_eq!(frame.batches().map(|batch| batch.len()).sum::<usize>(), frame.live());
            std::thread::yield_now();
        }
        assert!(seen > 1, "the reader never met the workers");
    }
}

#[test]
fn the_frame_rate_does_not_change_the_run() {
    let expected = Simulation::playing(&everything(), Config::small()).after(20).hash();
    for frame_micros in [[33_333; 2], [16_667; 2], [6_944; 2], [1_000, 45_000]] {
        let script = crate::workers::Script { pause_at: Some(20), ..Default::default() };
        let mut simulation = Simulation::playing(&everything(), Config { script, ..Config::small() });
        simulation.play().unwrap();
        for micros in frame_micros.into_iter().cycle() {
            if simulation.frame().unwrap().step() == 20 {
                break;
            }
            std::thread::sleep(Duration::from_micros(micros));
        }
        assert_eq!(simulation.hash(), expected);
    }
}

#[test]
fn lockstep_shows_every_step_once() {
    let mut simulation = Simulation::playing(&everything(), Config::small().threads(3));
    simulation.after(0).set_pace(Pace::Lockstep(300)).unwrap();
    let mut last = 0;
    while last < 300 {
        simulation.wait();
        let step = simulation.frame().unwrap().step();
        assert!(step == last || step == last + 1, "{step} after {last}");
        last = step;
    }
}

#[test]
fn workers_sleep_while_nothing_is_alive() {
    let rounds = Arc::new(AtomicU64::new(0));
    let counter = rounds.clone();
    let config = Config::small().probed(move |_, _| _ = counter.fetch_add(1, SeqCst));
    // All of it dies in one step.
    let mut simulation = Simulation::playing(&effect("burst = 20000\nlife = 0.05"), config);
    simulation.play().unwrap();
    for clicks in 1..=2 {
        eventually(|| simulation.counts().died == clicks * 20_000);
        let asleep = rounds.load(SeqCst);
        for _ in 0..20 {
            std::thread::sleep(Duration::from_millis(5));
            assert!(simulation.frame().unwrap().report.idle);
        }
        assert_eq!(rounds.load(SeqCst), asleep);
        simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
    }
}

#[test]
fn frames_and_commands_go_on_while_a_worker_is_stalled() {
    let gate = Arc::new(Mutex::new(()));
    let (closed, waiting) = (gate.lock().unwrap(), gate.clone());
    let config = Config::small().probed(move |worker, step| {
        if (worker, step) == (1, 5) {
            drop(waiting.lock());
        }
    });
    let mut simulation = Simulation::playing(&effect("burst = 10\nlife = 99"), config);
    simulation.play().unwrap();
    eventually(|| simulation.frame().unwrap().step() == 4);
    for _ in 0..100 {
        simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
        assert_eq!(simulation.frame().unwrap().step(), 4);
    }
    drop(closed);
    eventually(|| simulation.counts().live == 1010);
}

#[test]
fn a_panicking_worker_is_an_error_and_its_step_is_never_shown() {
    for threads in [1, 2, 8] {
        let config =
            Config::small().threads(threads).probed(move |worker, step| assert!((worker, step) != (threads - 1, 3)));
        let mut simulation = Simulation::playing(&everything(), config);
        simulation.play().unwrap();
        eventually(|| simulation.frame().inspect(|frame| assert!(frame.step() < 3)).is_err());
        assert!(matches!(simulation.advance(1), Err(SimError::WorkerFailed)));
    }
}

#[test]
fn steps_clicks_and_frames_allocate_nothing() {
    let ledger = Ledger::open();
    let config = Config::small().threads(4).capacity(6000).counted_by(ledger);
    let mut simulation = Simulation::playing(&everything(), config);
    simulation.after(2);
    let (clicks, before) = (crate::testing::soak(2500) as usize, ledger.calls());
    for click in 0..clicks {
        simulation.spawn(EffectId::numbered(0), [(click % 50) as f32, 0.0, 0.0]).unwrap();
        simulation.send(Command::Drag { to: glam::Vec3::ONE, steps: 2 }).unwrap();
        simulation.set_threads(1 + click % 4).unwrap();
        if click % 100 == 50 {
            simulation.clear().unwrap();
        }
        simulation.after(4);
    }
    assert_eq!(ledger.calls() - before, 0);
    let counts = simulation.counts();
    assert!(counts.born > 100_000 && counts.refused > 0 && before > 0, "{counts:?}");
}

#[test]
fn settings_out_of_range_are_errors() {
    let made = |config| Simulation::new(config).err();
    assert!(matches!(made(Config::small().threads(0)), Some(SimError::Threads)));
    assert!(matches!(made(Config::small().threads(257)), Some(SimError::Threads)));
    assert!(matches!(made(Config::small().capacity(0)), Some(SimError::Capacity)));
    assert!(matches!(
        Simulation::new(Config::small()).unwrap().spawn(EffectId::numbered(0), [f32::NAN; 3]),
        Err(SimError::Position)
    ));
}

#[test]
fn a_frame_that_is_never_dropped_does_not_hang_the_end() {
    let mut simulation = Simulation::playing(&everything(), Config::small());
    simulation.set_pace(Pace::Steps(u64::MAX)).unwrap();
    std::mem::forget(simulation.frame().unwrap());
    let ended = std::thread::spawn(move || drop(simulation));
    eventually(|| ended.is_finished());
}
