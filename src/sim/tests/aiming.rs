//! Angles, scales and targets, and what seeks them.

use glam::{Quat, Vec3};

use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::sim::EffectId;
use crate::sim::command::{Command, ItemId, Placement};
use crate::testing::effect;
use crate::workers::{Config, SimError, Simulation};

pub(super) fn aimed(effect: &Effect, at: Vec3, aim: Aim) -> Simulation {
    let mut simulation = Simulation::new(Config::small()).unwrap();
    let id = simulation.add(effect).unwrap();
    simulation.spawn_aimed(id, at.into(), aim).unwrap();
    simulation
}

fn at_target(keys: &str, target: [f32; 3]) -> Simulation {
    aimed(&effect(keys), Vec3::ZERO, Aim::default().target(target))
}

#[track_caller]
fn assert_near(found: &[Vec3], wanted: impl IntoIterator<Item = Vec3>, within: f32) {
    let wanted: Vec<_> = wanted.into_iter().collect();
    assert!(found.len() == wanted.len() && !found.is_empty(), "{} are alive, not {}", found.len(), wanted.len());
    for (found, wanted) in found.iter().zip(wanted) {
        assert!(found.distance(wanted) <= within, "{found} is not {wanted}");
    }
}

const OWN_FORCES: &str = "burst = 40\nlife = 9\nshape = 'box'\nextent = [60, 10, 4]\noffset = [20, 5]\nspeed = [20, 90]\nspread = 80\n\
    radial = 30\ntangential = 40\nattractors = [{ at = [80, 40] }]\nvortex = { at = [-30, 0], strength = 90 }\n\
    orbit = { radius = 15, tilt = 30 }\non_path = { emit = 'b', chance = 0.05 }\nsize = 3\n";
const CHILD: &str =
    "[[emitter]]\nname = 'b'\nburst = 1\nlife = 9\noffset = [9, 0]\nspeed = 40\ninherit_velocity = 0.5\nsize = 3";

#[test]
fn an_angle_turns_all_that_is_the_effects_own_and_its_children_too() {
    let (effect, start) = (effect(&format!("{OWN_FORCES}{CHILD}")), Vec3::new(100.0, -50.0, 0.0));
    let plain = aimed(&effect, Vec3::ZERO, Aim::default()).after(40).places();
    assert!(plain.len() > 60);
    for degrees in [35.0f32, -90.0, 540.0] {
        let turn = Quat::from_rotation_z(degrees.to_radians());
        let turned = aimed(&effect, start, Aim::default().angle(degrees)).after(40).places();
        assert_near(&turned, plain.iter().map(|&place| start + turn * place), 0.05);
    }
}

#[test]
fn gravity_and_floors_stay_the_worlds() {
    let effect =
        effect("burst = 1\nlife = 9\nspeed = 60\ndirection = 0\ngravity = [0, -900]\nfloor = { y = -40, bounce = 0 }");
    let mut simulation = aimed(&effect, Vec3::ZERO, Aim::default().angle(180.0).scale(2.0));
    let fallen = -1800.0 * 21.0 / 3600.0;
    assert_near(&simulation.after(6).places(), [Vec3::new(-12.0, fallen, 0.0)], 0.01);
    assert_eq!(simulation.after(60).places()[0].y, -40.0);
}

#[test]
fn a_scale_multiplies_every_length_speed_and_force() {
    let effect =
        effect(&format!("{OWN_FORCES}gravity = [5, -80]\nnoise = {{}}\nseek = {{ speed = 50, turn = 20 }}\n{CHILD}"));
    let played = |scale: f32| aimed(&effect, Vec3::ZERO, Aim::default().scale(scale).target([300.0 * scale, 0.0, 0.0]));
    let (plain, mut large) = (played(1.0).after(40).places(), played(2.5));
    assert_near(&large.after(40).places(), plain.iter().map(|&place| place * 2.5), 0.1);
    assert!(large.each(|particle| particle.size()).iter().all(|&size| size == 7.5));
}

#[test]
fn an_aimed_start_leaves_the_particles_of_a_plain_one_as_they_were() {
    let effect = effect(&format!("{OWN_FORCES}gravity = [5, -80]\nnoise = {{}}\n{CHILD}"));
    let firsts = |aim| {
        let mut simulation = aimed(&effect, Vec3::ZERO, Aim::default());
        simulation.after(5).spawn_aimed(EffectId::numbered(0), [0.0; 3], aim).unwrap();
        simulation.after(20).places()[..40].to_vec()
    };
    assert_eq!(firsts(Aim::default().angle(77.0).scale(3.0)), firsts(Aim::default()));
}

#[test]
fn a_bad_aim_or_a_missing_target_is_refused() {
    let mut simulation = Simulation::new(Config::small()).unwrap();
    let id = simulation.add(&effect("burst = 1\nseek = {}")).unwrap();
    assert!(matches!(simulation.spawn(id, [0.0; 3]), Err(SimError::NoTarget)));
    let good = Aim::default().target([1.0; 3]);
    for aim in
        [good.angle(f32::NAN), good.scale(0.0), good.scale(-1.0), good.scale(1e9), good.target([f32::INFINITY; 3])]
    {
        assert!(matches!(simulation.spawn_aimed(id, [0.0; 3], aim), Err(SimError::Aim)), "{aim:?}");
    }
    assert_eq!(simulation.after(1).counts().born, 0);
}

#[test]
fn seeking_keeps_its_speed_and_turns_no_faster_than_it_may() {
    let keys = "burst = 1\nlife = 9\nspeed = 10\ndirection = 180\nseek = { speed = 240, turn = 120 }";
    let mut simulation = at_target(keys, [5000.0, 0.0, 0.0]);
    for step in 1..=80 {
        let velocity = Vec3::from(simulation.after(1).each(|particle| particle.velocity())[0]);
        let turned = velocity.angle_between(Vec3::NEG_X).to_degrees();
        assert!(
            (velocity.length() - 240.0).abs() < 0.01 && (turned - 2.0 * step as f32).abs() < 0.1,
            "{step}: {velocity}"
        );
    }
}

const HIT: &str = "on_arrive = { emit = 'hit' }\n[[emitter]]\nname = 'hit'\nburst = 1\nlife = 99";

#[test]
fn what_seeks_arrives_at_any_speed_and_not_before_its_curve_lets_it() {
    for speed in [300, 20_000, 1_000_000] {
        let keys = format!(
            "burst = 9\nlife = 9\nspeed = 50\nspread = 360\nseek = {{ speed = {speed}, turn = 1e6, radius = 1 }}\n{HIT}"
        );
        assert_near(
            &at_target(&keys, [170.0, -90.0, 30.0]).after(60).places(),
            [Vec3::new(170.0, -90.0, 30.0); 9],
            1.02,
        );
    }
    let mut late =
        at_target(&format!("burst = 1\nlife = 2\nseek = {{ curve = [[0.5, 0], [0.5, 1]] }}\n{HIT}"), [3.0, 0.0, 0.0]);
    assert_eq!((late.after(58).counts().born, late.places()), (1, vec![Vec3::ZERO]));
    assert_eq!(late.after(8).each(|particle| particle.emitter() == "hit"), [true]);
    // Running out of life is no arrival.
    assert_eq!(at_target(&format!("burst = 1\nseek = {{}}\n{HIT}"), [9000.0, 0.0, 0.0]).after(90).counts().born, 1);
}

#[test]
fn a_target_is_one_point_for_every_emitter_and_trigger() {
    let seeks = format!("life = 9\nseek = {{ turn = 1e6, radius = 0.5 }}\n{HIT}");
    let text = format!(
        "target = [100, 0]\n[[emitter]]\nburst = 3\nlife = 0.2\nspeed = 400\nspread = 360\non_death = {{ emit = 'b' }}\n\
         [[emitter]]\nname = 'b'\nburst = 2\nlife = 0.1\noffset = [0, 70]\non_death = {{ emit = 'c' }}\n\
         [[emitter]]\nname = 'c'\nburst = 1\n{seeks}"
    );
    let (effect, start) = (Effect::from_toml(&text).unwrap(), Vec3::new(-200.0, 40.0, 0.0));
    let turned = Aim::default().angle(90.0).scale(2.0);
    assert_near(&aimed(&effect, start, turned).after(200).places(), [Vec3::new(-200.0, 240.0, 0.0); 6], 1.02);
    let given = turned.target([7.0, 8.0, 0.0]);
    assert_near(&aimed(&effect, start, given).after(200).places(), [Vec3::new(7.0, 8.0, 0.0); 6], 1.02);
}

#[test]
fn turning_or_moving_a_placed_effect_changes_only_later_births() {
    let keys =
        "rate = 60\nlife = 9\nspeed = 60\ndirection = 0\nattractors = [{ at = [400, 0] }]\nseek = { speed = 60 }";
    let played = |then: Placement| {
        let mut simulation = Simulation::new(Config::small()).unwrap();
        let first = Placement::new(simulation.add(&effect(keys)).unwrap(), Vec3::ZERO);
        for placement in [first, then] {
            simulation.send(Command::Place(ItemId(0), Some(placement))).unwrap();
            simulation.after(30);
        }
        simulation.places()
    };
    let still = Placement::new(EffectId::numbered(0), Vec3::ZERO);
    let (before, after) =
        (played(still), played(Placement { at: Vec3::X * -50.0, aim: Aim::default().angle(90.0), ..still }));
    assert_eq!(before[..30], after[..30]);
    assert_near(&after[30..], before[30..].iter().map(|place| Vec3::new(-50.0, place.x, 0.0)), 0.01);
}

#[test]
fn matter_can_be_aimed_and_keeps_its_size() {
    let effect = effect("matter = 'sand'\nburst = 1\noffset = [50, 0]\ngravity = [0, 0]");
    let mut simulation = aimed(&effect, Vec3::ZERO, Aim::default().angle(90.0).scale(2.0));
    assert_near(&simulation.after(3).places(), [Vec3::Y * 100.0], 4.0);
    assert!(simulation.each(|particle| particle.size())[0] < 7.0);
}
