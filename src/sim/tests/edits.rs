//! Effects that change while their particles are alive.

use std::sync::Arc;

use super::{everything, playing};
use crate::effect::baked::BakedEffect;
use crate::sim::EffectId;
use crate::sim::command::Command;
use crate::testing::{Ledger, effect};
use crate::workers::{Config, SimError, Simulation};

fn edit(simulation: &mut Simulation, keys: &str) {
    simulation.load(EffectId::numbered(0), BakedEffect::bake(Arc::new(effect(keys)))).unwrap();
}

#[test]
fn an_edit_keeps_the_particles_and_moves_them_by_the_new_rules() {
    let mut simulation = playing("name = 'a'\nburst = 9\nlife = 9\nspeed = 60");
    let before = simulation.after(30).places();
    edit(
        &mut simulation,
        "burst = 1\n[[emitter]]\nname = 'a'\nburst = 9\nradial = 5\nmax_particles = 2\ngravity = [3600, 0]",
    );
    assert_eq!(simulation.after(0).places(), before);
    assert!(simulation.after(1).places().iter().all(|place| place.distance(glam::Vec3::new(1.0, 31.0, 0.0)) < 1e-3));
    assert_eq!(simulation.counts().live, 9);
}

#[test]
fn a_removed_emitter_stops_and_drains() {
    let mut simulation = playing("name = 'old'\nrate = 600\nlife = 0.5");
    simulation.after(60);
    edit(&mut simulation, "name = 'new'\nburst = 1");
    assert!(simulation.after(10).counts().live > 100);
    assert_eq!(simulation.after(30).counts().born, 600);
    assert!(simulation.frame().unwrap().report.idle);
}

#[test]
fn showing_an_edit_while_paused_does_not_change_the_run() {
    let versions = ["orbit = {}", "radial = 90\nmax_particles = 50", "", "orbit = { radius = 9 }", "tangential = 5"];
    let [shown, unshown] = [true, false].map(|show| {
        let mut simulation = playing("rate = 300\nspeed = 50\nspread = 90");
        for (index, version) in versions.iter().cycle().take(20).enumerate() {
            edit(&mut simulation, &format!("rate = 300\nspeed = 50\nspread = 90\n{version}"));
            if index % 3 == 2 {
                simulation.after(5);
            } else if show {
                simulation.after(0);
            }
        }
        simulation.after(5).hash()
    });
    assert_eq!(shown, unshown);
}

#[test]
fn thousands_of_reloads_use_up_neither_the_table_nor_memory() {
    let ledger = Ledger::open();
    let mut simulation = playing("burst = 1");
    let mut held = Vec::with_capacity(2);
    for reload in 1..=4400 {
        // Each leaves a long-lived particle of a kind that the next removes.
        edit(&mut simulation, &format!("name = 'v{reload:04}'\nburst = 1\nlife = 1000"));
        simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
        assert_eq!(
            simulation.after(1).each(|particle| particle.emitter().to_owned()).iter().max().unwrap(),
            &format!("v{reload:04}")
        );
        if reload % 2200 == 0 {
            held.push(ledger.bytes());
        }
    }
    assert!(held[1] - held[0] < 100_000, "{held:?}");
}

#[test]
fn a_restart_replays_the_same_run() {
    let straight = Simulation::playing(&everything(), Config::small()).after(120).hash();
    let mut simulation = Simulation::playing(&everything(), Config::small());
    let hashes = [120, 30, 120].map(|steps| {
        simulation.after(7).send(Command::Restart).unwrap();
        simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
        simulation.after(steps).hash()
    });
    assert!(hashes[0] == straight && hashes[1] != straight && hashes[2] == straight);
}

#[test]
fn clearing_shows_at_once_even_while_paused() {
    let mut simulation = Simulation::playing(&everything(), Config::small());
    simulation.after(40).clear().unwrap();
    let counts = simulation.after(0).counts();
    assert!(counts.live == 0 && counts.died > 0);
    assert_eq!(simulation.after(30).counts(), counts);
}

#[test]
fn too_many_emitters_are_refused_and_the_rest_go_on() {
    let large = effect(&("burst = 1\n[[emitter]]\n".repeat(255) + "burst = 1"));
    let mut simulation = Simulation::playing(&large, Config::small());
    let added: Vec<_> = (0..4).map(|_| simulation.add(&large)).collect();
    assert!(matches!(added[..], [Ok(_), Ok(_), Ok(_), Err(SimError::TooManyEffects)]));
    assert_eq!(simulation.after(1).counts().live, 256);
}
