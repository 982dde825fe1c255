//! Flat runs skip z. Nothing but the time may show it.

use glam::Vec3;

use super::playing;
use crate::effect::parts::Attractor;
use crate::format::tests::random_effect;
use crate::sim::EffectId;
use crate::sim::command::Command;
use crate::testing::{effect, soak};
use crate::workers::{Config, Simulation};

fn pull_at(z: f32, strength: f32) -> Command {
    Command::Force(Some(Attractor { at: Vec3::Z * z, strength, radius: 100.0 }))
}

#[test]
fn a_flat_run_has_the_bits_that_it_would_have_with_depth() {
    let mut flat_ones = 0;
    for seed in 0..soak(150) {
        let mut effect = random_effect(seed);
        for emitter in effect.emitters.iter_mut().filter(|_| seed % 4 != 0) {
            // All but one of the ways out of the plane are closed, so that each is tried alone.
            let mut zs =
                vec![&mut emitter.offset.z, &mut emitter.gravity.get_or_insert_default().z, &mut emitter.extent.z];
            zs.extend(emitter.attractors.iter_mut().map(|attractor| &mut attractor.at.z));
            zs.extend(emitter.vortex.iter_mut().flat_map(|vortex| [&mut vortex.at.z]));
            zs.extend(emitter.orbit.iter_mut().map(|orbit| &mut orbit.tilt));
            zs.into_iter().zip(0..).filter(|z| z.1 != seed % 11).for_each(|(z, _)| *z = 0.0);
        }
        // A pull of no strength from off the plane changes nothing, but gives every run its depth.
        let [(flat, was_flat), (deep, _)] = [0.0, 5.0].map(|z| {
            let mut simulation = Simulation::playing(&effect, Config::small().capacity(3000));
            simulation.send(pull_at(z, 0.0)).unwrap();
            let was_flat = simulation
                .after(40)
                .frame()
                .unwrap()
                .runs()
                .any(|run| !run.extras.depth && run.kind.emitter.matter.is_none());
            assert!(z == 0.0 || !was_flat);
            (simulation.hash(), was_flat)
        });
        assert_eq!(flat, deep, "seed {seed}");
        flat_ones += u32::from(was_flat);
    }
    assert!(flat_ones > 15, "only {flat_ones} of the effects had a flat run");
}

#[test]
fn a_start_or_a_force_off_the_plane_gives_a_run_its_depth() {
    let mut simulation = playing("burst = 1\nlife = 9");
    assert_eq!(simulation.after(1).frame().unwrap().bytes_per_particle(), 24.0);
    simulation.spawn(EffectId::numbered(0), [0.0, 0.0, 7.0]).unwrap();
    assert_eq!(simulation.after(2).places(), [Vec3::ZERO, Vec3::Z * 7.0]);

    let mut simulation = playing("burst = 1\nlife = 9");
    simulation.after(1).send(pull_at(50.0, 900.0)).unwrap();
    assert!(simulation.after(10).places()[0].z > 5.0);
}

#[test]
fn rows_that_had_depth_read_as_zero_for_flat_runs() {
    let deep = "burst = 5000\nlife = [0.02, 0.3]\nshape = 'sphere'\nradius = 9\nspeed = 9\noutward = true";
    for threads in [1, 3] {
        let growing = effect(&format!("{deep}\n[[emitter]]\nname = 'flat'\nrate = 9000\nlife = 9"));
        let mut simulation = Simulation::playing(&growing, Config::small().threads(threads));
        for _ in 0..60 {
            let depths = simulation.after(1).each(|p| (p.emitter() == "flat", [p.position()[2], p.velocity()[2]]));
            assert!(depths.iter().all(|&(is_flat, depth)| !is_flat || depth == [0.0; 2]));
        }
    }
}
