//! One result, whatever computes it.

use super::everything;
use crate::commands::scene::SCENES;
use crate::effect::Effect;
use crate::effect::baked::RulesVersion;
use crate::format::presets;
use crate::format::tests::random_effect;
use crate::sim::{Counts, EffectId, SimdLevel};
use crate::testing::effect;
use crate::workers::{Config, Simulation};

/// Two clicks, with the thread count changed by `meddle` on the way.
fn outcome(effect: &Effect, config: Config, steps: u64, meddle: &[usize]) -> (u64, Counts) {
    let mut simulation = Simulation::playing(effect, config);
    simulation.after(steps / 2).spawn(EffectId::numbered(0), [30.0, 25.0, -4.0]).unwrap();
    for &threads in meddle {
        simulation.set_threads(threads).unwrap();
        simulation.after(1);
    }
    simulation.after(steps / 2 - meddle.len() as u64);
    (simulation.hash(), simulation.counts())
}

fn one_outcome(effect: &Effect, capacity: usize, steps: u64) -> Counts {
    let config = Config::default().capacity(capacity).threads(1);
    let reference = outcome(effect, Config { simd: SimdLevel::Scalar, ..config.clone() }, steps, &[]);
    for threads in [1, 2, 3, 8, 64] {
        assert_eq!(outcome(effect, config.clone().threads(threads), steps, &[]), reference, "{threads} threads");
    }
    for (name, simd) in SimdLevel::available() {
        assert_eq!(outcome(effect, Config { simd, ..config.clone().threads(3) }, steps, &[]), reference, "{name}");
    }
    assert_eq!(outcome(effect, config, steps, &[5, 2, 17, 1, 4]), reference, "changing threads");
    reference.1
}

#[test]
fn every_feature_has_one_result() {
    let counts = one_outcome(&everything(), 50_000, 120);
    assert!(counts.live > 2000 && counts.refused == 0, "{counts:?}");
}

#[test]
fn a_saturated_pool_has_one_result() {
    assert!(one_outcome(&everything(), 777, 120).refused > 10_000);
}

#[test]
fn more_events_than_the_queue_holds_have_one_result() {
    let keys = "burst = 100000\nlife = 0.02\nspeed = 9\nspread = 360\non_death = { emit = 'b' }\n[[emitter]]\nname = 'b'\nburst = 1";
    let counts = one_outcome(&effect(keys), 300_000, 20);
    assert_eq!((counts.live, counts.refused), (2 * 65_536, 2 * (100_000 - 65_536)));
}

#[test]
fn every_preset_has_one_result() {
    for preset in presets::ALL {
        assert!(one_outcome(&preset.effect(), 30_000, 160).born > 0, "{}", preset.name);
    }
}

#[test]
fn random_effects_have_one_finite_result() {
    let mut born = 0;
    for seed in 0..crate::testing::soak(120) {
        let effect = random_effect(seed);
        let scalar = Config { simd: SimdLevel::Scalar, ..Config::default().capacity(3000).threads(1) };
        let wide = Config::default().capacity(3000).threads(2 + seed as usize % 6);
        let reference = outcome(&effect, scalar, 60, &[]);
        assert_eq!(outcome(&effect, wide.clone(), 60, &[]), reference, "seed {seed}");
        let states =
            Simulation::playing(&effect, wide).after(90).each(|particle| [particle.position(), particle.velocity()]);
        assert!(states.as_flattened().as_flattened().iter().all(|number| number.is_finite()), "seed {seed}");
        born += u64::from(reference.1.born > 0);
    }
    assert!(born > 60, "only {born} of the effects made anything");
}

/// If this changes, saved effects and recordings no longer play as they did.
#[test]
fn the_result_is_the_released_one() {
    // It has a floor's trigger, which has been corrected.
    for (edition, hash) in
        [(RulesVersion::Second, 13_608_489_140_651_266_354), (RulesVersion::Current, 16_637_019_532_737_647_362)]
    {
        let mut simulation = Simulation::playing_by(edition, &everything(), Config::small());
        simulation.after(60).spawn(EffectId::numbered(0), [30.0, 25.0, -4.0]).unwrap();
        assert_eq!(simulation.after(60).hash(), hash, "{edition:?}");
    }
}

#[test]
fn a_preset_that_no_correction_touches_keeps_its_hash() {
    for preset in crate::format::presets::ALL {
        let effect = preset.effect();
        let is_touched = effect.emitters.iter().any(|emitter| {
            let has_trigger_on_floor = emitter.floor.is_some() && emitter.triggers().iter().any(Option::is_some);
            has_trigger_on_floor || emitter.matter.is_some() || (emitter.orbit.is_some() && emitter.seek.is_some())
        });
        let [old, new] = [RulesVersion::Second, RulesVersion::Current].map(|edition| {
            Simulation::playing_by(edition, &effect, Config::small()).after(50).frame().unwrap().hashes()
        });
        assert!(is_touched || old == new, "{}", preset.name);
    }
}

#[test]
fn a_run_goes_on_from_a_snapshot_as_if_it_had_never_stopped() {
    let config =
        crate::commands::scene::Workload::of_effect("", everything(), 20_000, [0, 30, 70]).config(Config::small());
    let mut straight = Simulation::new(config.clone()).unwrap();
    let mut warmed = Simulation::new(config.clone()).unwrap();
    warmed.after(50);
    let snapshot = warmed.snapshot(None).unwrap();
    let expected = [50, 70].map(|steps| (straight.after(steps).hash(), straight.counts()));
    for threads in [1, 5] {
        let mut resumed = Simulation::new(Config::small().threads(threads).seed(99)).unwrap();
        resumed.restore(&snapshot).unwrap();
        assert_eq!([0, 70].map(|steps| (resumed.after(steps).hash(), resumed.counts())), expected);
    }
}

#[test]
fn seeds_differ_and_so_do_clicks() {
    let classic = Effect::preset("classic").unwrap();
    let hash = |seed| outcome(&classic, Config::small().seed(seed), 30, &[]).0;
    assert_eq!(hash(7), hash(7));
    assert!(hash(7) != hash(8) && hash(7) != hash(7 + (1 << 32)));

    let mut simulation = Simulation::playing(&classic, Config::small());
    simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
    let places = simulation.after(10).places();
    assert!(places[..64].iter().all(|place| !places[64..].contains(place)));
}

#[test]
fn scenes_hold_their_population_with_births_and_deaths_on_every_step() {
    for scene in SCENES.iter().filter(|scene| !scene.has_matter()) {
        let workload = scene.workload(Some(60_000));
        let mut simulation = Simulation::new(workload.config(Config::small())).unwrap();
        let mut before = simulation.after(workload.warm_up).counts();
        for _ in 0..200 {
            let now = simulation.after(1).counts();
            assert!((50_000..=61_800).contains(&now.live) && now.refused == 0, "{}: {now:?}", scene.name);
            assert!(now.born > before.born && now.died > before.died, "{}", scene.name);
            before = now;
        }
    }
}
