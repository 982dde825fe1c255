//! Trails and beams, as they are drawn.

use glam::Vec2;

use super::{Studio, textured};
use crate::effect::sprite::Image;
use crate::effect::{BlendSpace, Effect};
use crate::testing::effect;
use crate::workers::{Config, Simulation};

/// Blending display values, two layers of a grey are plainly twice one.
fn studios() -> impl Iterator<Item = Studio> {
    Studio::both().map(|mut studio| {
        studio.picture.look.space = BlendSpace::Display;
        studio
    })
}

const GREY: &str = "burst = 1\nlife = 9\nsize = 0\ncolor = '#646464'";

#[test]
fn a_wide_fast_arc_is_round_with_no_gap_and_no_doubled_patch() {
    for mut studio in studios() {
        // Five steps of 60°, whose chords would cut 4 px inside the circle.
        let picture = studio.still(
            &effect(&format!("{GREY}\norbit = {{ radius = 30, angle = 0, speed = 3600 }}\ntrail = {{ width = 24 }}")),
            5,
        );
        for (x, y) in (-46..46).flat_map(|x| (-46..46).map(move |y| (x, y))) {
            let at = Vec2::new(x as f32, y as f32 + 0.5);
            let (off, degrees) = ((at.length() - 30.0).abs(), at.to_angle().to_degrees().rem_euclid(360.0));
            if off < 11.0 && (3.0..297.0).contains(&degrees) {
                picture.expect(x, y, [100.0; 3]);
            } else if off > 13.0 || (303.0..357.0).contains(&degrees) {
                picture.expect(x, y, [0.0; 3]);
            }
        }
    }
}

#[test]
fn both_ends_of_a_trail_move_evenly_between_steps() {
    for mut studio in studios() {
        let keys =
            format!("{GREY}\noffset = [-100, 0]\nspeed = 1200\ndirection = 0\ntrail = {{ life = 0.05, width = 4 }}");
        let mut simulation = Simulation::playing(&effect(&keys), Config::small());
        simulation.after(5);
        for (steps, lead, head) in [(0, 0.0, 0), (0, 0.25, 5), (0, 0.9, 18), (1, 0.0, 20), (0, 0.5, 30)] {
            studio.picture.lead = lead;
            let picture = studio.render(simulation.after(steps));
            let lit: Vec<_> = (-63..63).filter(|&x| picture.at(x, 0)[0] == 100).collect();
            assert!(lit.len().abs_diff(60) <= 1 && (lit[lit.len() - 1] - head).abs() <= 1, "{lead}: {lit:?}");
        }
    }
}

#[test]
fn a_texture_stretches_or_tiles_and_the_curves_run_from_the_head() {
    for mut studio in studios() {
        let halves = Image::new(
            16,
            16,
            (0..256).map(|at| if at % 16 < 8 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }).collect(),
        );
        let mut still = |trail: &str| {
            let keys = format!(
                "burst = 1\nlife = 9\nsize = 0\noffset = [-60, 0]\nspeed = 600\ndirection = 0\ntrail = {{ life = 0.2, width = 20, {trail} }}"
            );
            studio.still(&textured(&keys, &halves), 12)
        };
        let ([red, blue], stretched, tiled) =
            ([[255.0, 0.0, 0.0], [0.0, 0.0, 255.0]], still("texture = 'a.png'"), still("texture = 'a.png', tile = 48"));
        [(-50, red), (-10, red), (10, blue), (50, blue)]
            .into_iter()
            .for_each(|(x, color)| stretched.expect(x, 0, color));
        [(-48, red), (-24, blue), (0, red), (24, blue), (48, red)]
            .into_iter()
            .for_each(|(x, color)| tiled.expect(x, 0, color));

        let shaped = still("width_curve = [1, 0], color = ['#00ff00', '#00ff00'], opacity = [1, 0]");
        shaped.expect(0, 3, [0.0, 127.5, 0.0]);
        shaped.expect(30, 6, [0.0, 191.0, 0.0]);
        shaped.expect(0, 6, [0.0; 3]);
    }
}

#[test]
fn a_bolt_is_drawn_size_wide_at_any_thread_count_and_its_particle_is_not() {
    for mut studio in studios() {
        let bolt = |jitter| {
            let keys = format!(
                "burst = 1\noffset = [-50, 0]\nsprite = 'square'\nsize = 10\ncolor = '#646464'\nbeam = {{ jitter = {jitter}, segments = 8 }}"
            );
            Effect::from_toml(&format!("target = [50, 0]\n[[emitter]]\n{keys}")).unwrap()
        };
        let straight = studio.still(&bolt(0), 3);
        assert!((straight.total() * 2.55 - 1000.0).abs() < 12.0, "{}", straight.total());
        let [one, five] = [1, 5]
            .map(|threads| studio.render(Simulation::playing(&bolt(20), Config::small().threads(threads)).after(3)));
        assert!(one == five && one != straight && one.pixels.iter().all(|pixel| pixel[0] <= 101));
        one.matches_reference("beam");
    }
}

#[test]
fn replaying_to_a_moment_draws_the_trails_that_playing_through_it_did() {
    for mut studio in studios() {
        let missile = Effect::preset("missile").unwrap();
        studio.picture.camera.zoom = 0.2;
        let mut played = Simulation::playing(&missile, Config::small());
        let pictures: Vec<_> = (0..6).map(|_| studio.render(played.after(10))).collect();
        for moment in [5, 1, 3] {
            played.send(crate::sim::command::Command::Restart).unwrap();
            played.spawn(crate::sim::EffectId::numbered(0), [0.0; 3]).unwrap();
            assert!(studio.render(played.after(10 * (moment + 1))) == pictures[moment as usize]);
        }
        assert!(pictures[5] != pictures[3]);
        pictures[4].matches_reference("trail");
    }
}
