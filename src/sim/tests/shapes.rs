//! Seeds, even spacing, paths, births by distance, pieces, and warming up.

use glam::{Vec2, Vec3};

use super::playing;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::sim::command::Command;
use crate::sim::{EffectId, SimdLevel};
use crate::testing::{Ledger, effect};
use crate::workers::{Config, Simulation};

#[track_caller]
fn assert_near(found: &[Vec3], expected: &[[f32; 2]]) {
    let is_near = |(found, expected): (&Vec3, &[f32; 2])| found.truncate().distance(Vec2::from(*expected)) < 0.02;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}

#[test]
fn a_seed_makes_an_emitter_the_same_in_any_place_and_its_copy_too() {
    let spray = |seed: &str| format!("burst = 9\nspeed = [0, 99]\nspread = 360\n{seed}\n[[emitter]]\n");
    let places = |seeds: [&str; 2]| playing(&(seeds.map(spray).concat() + "burst = 0")).after(9).places();
    let [first, second, both, unlike] =
        [["seed = 7", ""], ["", "seed = 7"], ["seed = 7"; 2], ["seed = 7", "seed = 8"]].map(places);
    assert!(first[..9] == second[9..] && both[..9] == both[9..] && both[..9] == first[..9]);
    assert!(first[..9] != first[9..] && unlike[..9] != unlike[9..]);
}

#[test]
fn an_even_burst_spans_an_open_shape_and_does_not_repeat_round_a_closed_one() {
    let even = |keys: &str| playing(&format!("distribute = 'even'\n{keys}")).after(1).places();
    assert_near(&even("burst = 3\nshape = 'line'"), &[[-50.0, 0.0], [0.0, 0.0], [50.0, 0.0]]);
    assert_near(&even("burst = 1\nshape = 'line'"), &[[0.0, 0.0]]);
    assert_near(&even("burst = 4\nshape = 'ring'\nradius = 5"), &[[5.0, 0.0], [0.0, 5.0], [-5.0, 0.0], [0.0, -5.0]]);
    assert_near(&even("burst = 4\nspeed = 60\nspread = 360"), &[[0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 0.0]]);
    assert_near(&even("burst = 3\nspeed = 60\nspread = 180"), &[[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]]);
    assert_near(
        &even("burst = 4\nshape = 'box'\nextent = [4, 4]"),
        &[[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]],
    );
    let disc = even("burst = 200\nshape = 'circle'\nradius = 100");
    assert!(disc.iter().all(|a| a.length() < 100.0 && disc.iter().filter(|b| a.distance(**b) < 10.0).count() == 1));
}

const CORNER: &str = "path = { points = [[0, 0], [100, 0], [100, 80]]";

#[test]
fn births_lie_along_a_path_by_its_length_and_a_follower_is_where_its_curve_says() {
    let along = playing(&format!("burst = 4\ndistribute = 'even'\nshape = 'path'\n{CORNER} }}")).after(1).places();
    assert_near(&along, &[[0.0, 0.0], [60.0, 0.0], [100.0, 20.0], [100.0, 80.0]]);
    let mut follower = playing(&format!("burst = 1\noffset = [0, 5]\n{CORNER}, follow = [0, 1] }}"));
    assert_near(&follower.after(30).places(), &[[90.0, 5.0]]);
    assert_near(&follower.after(20).places(), &[[100.0, 55.0]]);
    assert_near(&follower.each(|particle| particle.velocity().into()), &[[0.0, 180.0]]);
    let smooth = playing(&format!("burst = 999\nshape = 'path'\n{CORNER}, smooth = true }}")).after(1).places();
    assert!(smooth.iter().any(|at| at.distance(Vec3::X * 100.0) < 1.0) && smooth.iter().any(|at| at.y < -4.0));
}

#[test]
fn a_tilt_leans_the_top_of_a_shape_away() {
    let top = playing("burst = 4\ndistribute = 'even'\nshape = 'ring'\nradius = 100\ntilt = 60").after(1).places()[1];
    assert!(top.distance(Vec3::new(0.0, 50.0, -86.6)) < 0.02, "{top}");
}

#[test]
fn an_emitter_can_lie_at_the_target_and_needs_one() {
    let effect = effect("burst = 1\norigin = 'target'\noffset = [1, 0]");
    let mut simulation = Simulation::new(Config::small()).unwrap();
    let id = simulation.add(&effect).unwrap();
    assert!(simulation.spawn(id, [0.0; 3]).is_err());
    simulation.spawn_aimed(id, [9.0; 3], Aim::default().target([30.0, 40.0, 0.0])).unwrap();
    assert_near(&simulation.after(1).places(), &[[31.0, 40.0]]);
}

#[test]
fn births_by_distance_are_evenly_spaced_at_any_speed_and_none_come_at_rest() {
    for steps in [1, 7, 40] {
        let mut simulation = playing("spacing = 25\nlife = 9");
        simulation.after(9).send(Command::Drag { to: Vec3::X * 110.0, steps }).unwrap();
        assert_near(&simulation.after(60).places(), &[25.0, 50.0, 75.0, 100.0].map(|x| [x, 0.0]));
    }
    let mut trail = playing("burst = 40\nspeed = 100\non_path = { emit = 'b' }\n[[emitter]]\nname = 'b'\nspacing = 5");
    assert!((760..840).contains(&(trail.after(70).counts().born - 40)));
    assert!(trail.after(70).frame().unwrap().report.idle);
}

const BUSY: &str = "[[emitter]]\nrate = 90\nspeed = 50\nspread = 360\nnoise = {}\ntrail = {}\nmax_particles = 70\n\
    on_death = { emit = 'b' }\n[[emitter]]\nname = 'b'\nrate = 20\nduration = 0.3\nspeed = 9\nshape = 'cone'";

#[test]
fn a_warmed_up_effect_is_exactly_one_that_has_run_that_long() {
    let [warm, cold] = [&format!("warm_up = 2\n{BUSY}"), BUSY].map(|text| Effect::from_toml(text).unwrap());
    let mut cold = Simulation::playing(&cold, Config::small());
    let expected = [cold.after(121).hash(), cold.after(50).hash()];
    for (threads, (_, simd)) in (1..).zip(SimdLevel::available()) {
        let mut warm = Simulation::playing(&warm, Config { simd, ..Config::small().threads(threads) });
        assert_eq!([warm.after(1).hash(), warm.after(50).hash()], expected);
        assert_eq!(warm.counts(), cold.counts());
    }
}

#[test]
fn a_warm_up_leaves_what_is_alive_alone_keeps_to_the_capacity_and_allocates_only_once() {
    let ledger = Ledger::open();
    let effect = Effect::from_toml("warm_up = 1\n[[emitter]]\nrate = 60\nlife = 9\nspeed = 60").unwrap();
    let mut simulation = Simulation::playing(&effect, Config::small().capacity(200).counted_by(ledger));
    let heights = |simulation: &mut Simulation, x: f32| -> Vec<_> {
        simulation.places().into_iter().filter(|at| (at.x - x).abs() < 1.0).map(|at| at.y).collect()
    };
    let before = heights(simulation.after(10), 0.0);
    let calls = ledger.calls();
    simulation.spawn(EffectId::numbered(0), [50.0, 0.0, 0.0]).unwrap();
    simulation.after(1);
    assert_eq!(ledger.calls(), calls);
    let [first, second] = [0.0, 50.0].map(|x| heights(&mut simulation, x));
    assert!(before.iter().zip(&first).all(|(then, now)| (now - then - 1.0).abs() < 1e-3));
    assert_eq!([before.len(), first.len(), second.len()], [70, 71, 61]);
    simulation.spawn(EffectId::numbered(0), [99.0, 0.0, 0.0]).unwrap();
    simulation.spawn(EffectId::numbered(0), [99.0, 0.0, 0.0]).unwrap();
    assert_eq!(simulation.after(1).counts().live, 200);
}

#[test]
fn a_smooth_curve_passes_through_its_stops_without_a_kink_or_an_overshoot() {
    let curve = effect("burst = 1\nsize_curve = { smooth = [[0, 0], [0.2, 1], [0.7, 4], [1, 4]] }")
        .emitters
        .remove(0)
        .size_curve;
    assert_eq!([0.0, 0.2, 0.7, 0.85].map(|time| curve.at(time)), [0.0, 1.0, 4.0, 4.0]);
    let slope = |time: f32| (curve.at(time + 0.001) - curve.at(time)) * 1000.0;
    assert!((slope(0.199) - slope(0.2)).abs() < 0.2 && slope(0.699) < 0.2);
    assert!((0..100).map(|step| curve.at(step as f32 / 99.0)).is_sorted());
}
