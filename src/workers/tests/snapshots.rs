//! Copying a run, and going back to the copy.

use std::sync::Arc;

use crate::commands::scene::Workload;
use crate::effect::baked::{BakeOptions, BakedEffect};
use crate::format::presets;
use crate::sim::tests::everything;
use crate::sim::{Counts, EffectId, Hashes};
use crate::testing::{Ledger, effect, eventually};
use crate::workers::{Config, Pace, SimError, Simulation};
use crate::world::playable::Playable;

fn outcome(simulation: &mut Simulation) -> (u64, Hashes, Counts) {
    let frame = simulation.frame().unwrap();
    (frame.step(), frame.hashes(), frame.report.counts)
}

#[test]
fn both_futures_of_every_preset_and_world_are_the_same() {
    let effects = presets::ALL.iter().map(|preset| (preset.name, Playable::from(preset.effect())));
    let worlds = presets::WORLDS.iter().map(|preset| (preset.name, Playable::World(preset.world().into())));
    let mut spare = None;
    for (name, playable) in effects.chain(worlds).chain([("everything", everything().into())]) {
        let workload = Workload::of_playable(name, &playable, BakeOptions::default(), 20_000, [0, 35, 60]);
        let mut simulation = Simulation::new(workload.config(Config::small())).unwrap();
        let saved = outcome(simulation.after(40));
        // What the last preset left in the spare must not show.
        let snapshot = simulation.snapshot(spare.take()).unwrap();
        let future = outcome(simulation.after(40));

        simulation.restore(&snapshot).unwrap();
        assert_eq!(outcome(simulation.after(0)), saved, "{name}");
        assert_eq!(outcome(simulation.after(40)), future, "{name}");
        simulation.set_threads(5).unwrap();
        simulation.restore(&snapshot).unwrap();
        assert_eq!(outcome(simulation.after(40)), future, "{name}");
        spare = Some(snapshot);
    }
}

#[test]
fn a_copy_is_taken_while_the_run_goes_on() {
    let workload = Workload::of_effect("", everything(), 20_000, (0..100_000).step_by(50));
    let mut running = Simulation::new(workload.config(Config::small())).unwrap();
    running.after(10).set_pace(Pace::Lockstep(u64::MAX)).unwrap();
    let ticket = running.save(None).unwrap();
    let mut snapshot = None;
    eventually(|| {
        assert!(!running.frame().unwrap().report.paused || snapshot.is_none());
        snapshot = snapshot.take().or_else(|| running.take_saved(ticket));
        snapshot.as_ref().is_some_and(|saved| running.frame().unwrap().step() > saved.timeline.step + 20)
    });
    let end = outcome(running.after(0));

    let snapshot = snapshot.unwrap();
    let mut other = Simulation::new(Config::small().threads(3)).unwrap();
    other.restore(&snapshot).unwrap();
    assert_eq!(outcome(other.after(end.0 - snapshot.timeline.step)), end);
}

#[test]
fn a_restore_brings_back_the_effects_and_can_be_saved_again_at_once() {
    let mut simulation = Simulation::playing(&effect("rate = 600\nspeed = 50"), Config::small());
    let first = simulation.after(10).snapshot(None).unwrap();
    simulation.spawn(EffectId::numbered(0), [9.0, 0.0, 0.0]).unwrap();
    let future = outcome(simulation.after(10));

    simulation.load(EffectId::numbered(0), BakedEffect::bake(Arc::new(effect("burst = 3")))).unwrap();
    assert_eq!(simulation.add(&effect("burst = 5")).unwrap(), EffectId::numbered(1));
    simulation.after(3).restore(&first).unwrap();
    let second = simulation.snapshot(None).unwrap();
    simulation.after(7).restore(&second).unwrap();
    simulation.spawn(EffectId::numbered(0), [9.0, 0.0, 0.0]).unwrap();
    assert_eq!(outcome(simulation.after(10)), future);
    assert_eq!(simulation.add(&effect("burst = 5")).unwrap(), EffectId::numbered(1));

    let mut smaller = Simulation::new(Config::small().capacity(100)).unwrap();
    assert!(matches!(smaller.restore(&first), Err(SimError::Capacity)));
}

#[test]
fn saving_and_restoring_allocate_nothing_once_warm() {
    let ledger = Ledger::open();
    let mut simulation = Simulation::playing(&everything(), Config::small().counted_by(ledger));
    let mut snapshot = simulation.after(1).snapshot(None).unwrap();
    let before = ledger.calls();
    for _ in 0..30 {
        simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
        snapshot = simulation.after(5).snapshot(Some(snapshot)).unwrap();
        simulation.after(3).restore(&snapshot).unwrap();
        simulation.after(0);
    }
    assert_eq!(ledger.calls(), before);
    assert!(simulation.counts().live > 5000);
}
