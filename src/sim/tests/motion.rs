//! Each force against a closed form, or against the manual's formula worked in `f64`.

use glam::{DVec3, Vec3};

use super::playing;
use crate::effect::parts::Attractor;
use crate::math::lanes::Scalar;
use crate::math::noise::CurlNoise;
use crate::math::triple::Triple;
use crate::sim::EffectId;
use crate::sim::command::Command;
use crate::workers::Simulation;

const LAUNCH: &str = "burst = 1\nlife = 99\nspeed = 100\ndirection = 0\noffset = [10, 20, 5]";
const BIRTHPLACE: DVec3 = DVec3::new(300.0, -200.0, 0.0);

/// Compares a second of the second particle's flight with an integration of `pull`.
fn follows(mut simulation: Simulation, pull: impl Fn(DVec3, u64) -> DVec3) {
    simulation.spawn(EffectId::numbered(0), BIRTHPLACE.as_vec3().into()).unwrap();
    let (mut place, mut velocity) = (DVec3::new(10.0, 20.0, 5.0), DVec3::X * 100.0);
    for step in 1..=60 {
        velocity += pull(place, step) / 60.0;
        place += velocity / 60.0;
    }
    assert!(place.distance(DVec3::new(110.0, 20.0, 5.0)) > 10.0, "the force hardly matters");
    let found = simulation.after(60).places()[1].as_dvec3() - BIRTHPLACE;
    assert!(found.distance(place) < 0.02, "{found} should be {place}");
}

fn softened(offset: DVec3, radius: f64) -> DVec3 {
    offset / (offset.length_squared() + 1.0).sqrt() / (1.0 + offset.length_squared() / (radius * radius))
}

#[test]
fn gravity_updates_velocity_before_position() {
    let place = playing("burst = 1\nlife = 9\ngravity = [30, -200, 7]").after(90).places()[0];
    assert!(place.distance(Vec3::new(30.0, -200.0, 7.0) * (90.0 * 91.0 / 2.0 / 3600.0)) < 1e-3, "{place}");
}

#[test]
fn drag_is_exponential() {
    for (drag, seconds) in [(0.05, 60), (1.5, 4), (9.0, 1)] {
        let speed =
            playing(&format!("{LAUNCH}\ndrag = {drag}")).after(60 * seconds).each(|particle| particle.velocity()[0])[0];
        assert!((f64::from(speed) / (100.0 * f64::exp(-drag * seconds as f64)) - 1.0).abs() < 1e-3, "{drag}");
    }
    let drags = playing("burst = 2000\nlife = 9\nspeed = 1\ndrag = [1, 3]").after(60).each(|p| -p.velocity()[1].ln());
    assert!(
        drags.iter().all(|drag| (0.999..3.001).contains(drag))
            && (drags.iter().sum::<f32>() / 2000.0 - 2.0).abs() < 0.05
    );
}

#[test]
fn radial_and_tangential_pulls_are_about_the_birthplace() {
    follows(playing(&format!("{LAUNCH}\nradial = -150\ntangential = 80")), |place, _| {
        let out = place.normalize();
        out * -150.0 + DVec3::new(-out.y, out.x, 0.0) * 80.0
    });
}

#[test]
fn attractors_add_up() {
    let keys = "attractors = [{ at = [50, 90, 9], strength = 300, radius = 80 }, { at = [0, -40], strength = -99 }]";
    follows(playing(&format!("{LAUNCH}\n{keys}")), |place, _| {
        softened(DVec3::new(50.0, 90.0, 9.0) - place, 80.0) * 300.0 - softened(DVec3::Y * -40.0 - place, 200.0) * 99.0
    });
}

#[test]
fn a_vortex_whirls_about_its_axis() {
    let keys = "vortex = { at = [-20, 0, 0], axis = [0, 3, 4], strength = 200, pull = 70, radius = 90 }";
    follows(playing(&format!("{LAUNCH}\n{keys}")), |place, _| {
        let axis = DVec3::new(0.0, 0.6, 0.8);
        let out = softened((place + DVec3::X * 20.0).reject_from(axis), 90.0);
        axis.cross(out) * 200.0 - out * 70.0
    });
}

#[test]
fn noise_is_a_field_in_the_world() {
    let noise = CurlNoise::new(300.0, 150.0, 0.2, None);
    follows(playing(&format!("{LAUNCH}\nnoise = {{ strength = 300, scale = 150, speed = 0.2 }}")), |place, step| {
        let push = noise.sample(Scalar, &noise.phases(step), Triple::splat(Scalar, (place + BIRTHPLACE).as_vec3()));
        Vec3::new(push.x, push.y, push.z).as_dvec3()
    });
}

#[test]
fn the_cursor_pulls_in_the_world() {
    let mut simulation = playing(LAUNCH);
    simulation.send(Command::Force(Some(Attractor { at: Vec3::X * 350.0, strength: 400.0, radius: 150.0 }))).unwrap();
    follows(simulation, |place, _| softened(DVec3::X * 350.0 - place - BIRTHPLACE, 150.0) * 400.0);
}

#[test]
fn an_orbit_follows_its_closed_form_around_a_moving_centre() {
    let orbit = "orbit = { radius = 100, end_radius = 20, angle = 30, speed = 200, twist = 15, tilt = 60 }";
    let mut simulation = playing(&format!("burst = 1\nlife = 4\nspeed = 10\n{orbit}"));
    let mut last = Vec3::ZERO;
    for step in 1..240 {
        let time = step as f32 / 60.0;
        let (sin, cos) = (45.0 + 200.0 * time).to_radians().sin_cos();
        let expected = Vec3::new(cos, sin * 0.5, -sin * 0.75f32.sqrt()) * (100.0 - 20.0 * time) + Vec3::Y * 10.0 * time;
        let (place, velocity) =
            simulation.after(1).each(|particle| (particle.place(), Vec3::from(particle.velocity())))[0];
        assert!(place.distance(expected) < 0.01, "step {step}: {place} should be {expected}");
        assert!(step == 1 || velocity.distance((place - last) * 60.0) < 0.01, "the velocity is the motion");
        last = place;
    }
}

#[test]
fn a_bounce_gives_back_its_share_and_friction_takes_its_own() {
    let keys = "burst = 1\nspeed = 1414.2136\ndirection = -45\nfloor = { y = -10, bounce = 0.4, friction = 0.25 }";
    let velocity = Vec3::from(playing(keys).after(1).each(|particle| particle.velocity())[0]);
    assert!(velocity.distance(Vec3::new(750.0, 400.0, 0.0)) < 0.01, "{velocity}");
}

#[test]
fn nothing_passes_the_floor_and_what_rests_is_still() {
    let keys = "burst = 300\nlife = 99\nspeed = 20000\ndirection = -90\nspread = 170\ngravity = [0, -9000]";
    let mut simulation = playing(&format!("{keys}\nfloor = {{ y = -50, bounce = [0, 0.6], friction = 0.5 }}"));
    for _ in 0..900 {
        assert!(simulation.after(1).places().iter().all(|place| place.y >= -50.0));
    }
    let at_rest = simulation.places();
    assert!(at_rest.iter().all(|place| place.y == -50.0));
    assert_eq!(simulation.after(7).places(), at_rest);
}
