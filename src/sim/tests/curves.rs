//! Motion and rates that change over time, and births that follow a mask.

use glam::Vec3;

use super::playing;
use crate::effect::sprite::Image;
use crate::format::native;
use crate::workers::{Config, Simulation};

#[test]
fn each_curve_multiplies_its_own_key() {
    let after = |keys: &str, steps| {
        playing(&format!("burst = 1\nlife = 2\ndirection = 0\n{keys}"))
            .after(steps)
            .each(|p| (p.place(), Vec3::from(p.velocity())))[0]
    };
    // The integrals of a line from 0 to 2, over the first half of the life.
    let (place, velocity) = after("speed = 100\nspeed_curve = [0, 2]", 60);
    assert!((place.x - 50.0).abs() < 0.01 && (velocity.x - 100.0).abs() < 1.0, "{place} {velocity}");
    assert!((after("gravity = [0, -100]\ngravity_curve = [0, 2]", 60).1.y + 50.0).abs() < 0.01);
    assert!((after("speed = 100\ndrag = 2\ndrag_curve = [0, 2]", 60).1.x - 100.0 / std::f32::consts::E).abs() < 0.01);
    // A pause loses no speed.
    assert_eq!(after("speed = 100\nspeed_curve = [1, 0, 0, 1, 1]", 110).1, after("speed = 100", 110).1);
}

#[test]
fn a_rate_follows_its_curve_over_the_duration() {
    let mut simulation = playing("rate = 1000\nrate_curve = [0, 1]\nduration = 2\nlife = 9");
    let born = [60, 60, 60].map(|steps| simulation.after(steps).counts().born);
    assert!(born[0].abs_diff(250) <= 1 && born[1].abs_diff(1000) <= 1 && born[2] == born[1], "{born:?}");
}

#[test]
fn a_pull_moves_the_centre_of_an_orbit() {
    let pull = "burst = 1\nlife = 9\nattractors = [{ at = [30, 200] }]\ndrag = 0.5";
    let (mut centre, mut circling) = (playing(pull), playing(&format!("{pull}\norbit = {{ radius = 50 }}")));
    for _ in 0..6 {
        let (centre, place) = (centre.after(10).places()[0], circling.after(10).places()[0]);
        assert!(centre.y > 1.0 && (centre.distance(place) - 50.0).abs() < 0.02, "{centre} {place}");
    }
}

#[test]
fn births_follow_a_masks_alpha_and_take_its_colours() {
    // Quarters: opaque red, a third as much green, clear, and clear.
    for side in [2, 64, 1500] {
        let quarter = |at: u32| {
            [[255, 0, 0, 255], [0, 255, 0, 85], [0, 0, 255, 0], [0; 4]]
                [(at % side * 2 / side + at / side * 2 / side * 2) as usize]
        };
        let mask = Image::new(side, side, (0..side * side).map(quarter).collect());
        let keys = "[[emitter]]\nburst = 16000\nshape = 'image'\nextent = [200, 0]\nmask = 'a.png'\nmask_color = true";
        let effect = native::read(keys, &mut |_| Ok(mask.clone().into())).unwrap();
        let born = Simulation::playing(&effect, Config::small())
            .after(1)
            .each(|particle| (particle.place(), particle.color()));
        for (place, color) in &born {
            assert!((0.0..=100.0).contains(&place.y) && place.x.abs() <= 100.0, "{place}");
            assert_eq!(*color, if place.x < 0.0 { [1.0, 0.0, 0.0, 1.0] } else { [0.0, 1.0, 0.0, 1.0] });
        }
        let share = |test: fn(Vec3) -> bool| born.iter().filter(|born| test(born.0)).count() as f32 / 16000.0;
        assert!(
            (share(|at| at.x < 0.0) - 0.75).abs() < 0.015
                && (share(|at| at.x < -50.0 && at.y > 50.0) - 0.1875).abs() < 0.015
        );
    }
}
