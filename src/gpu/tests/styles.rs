//! Sprites that are aimed, eroded, rings or sharp.

use std::collections::BTreeSet;
use std::f32::consts::PI;

use super::{Studio, textured};
use crate::draw::Drawing;
use crate::effect::BlendSpace;
use crate::effect::aim::Aim;
use crate::effect::sprite::Image;
use crate::testing::effect;
use crate::workers::{Config, Simulation};

#[test]
fn an_aim_turns_and_scales_sprites_and_brightens_points() {
    for mut studio in Studio::both() {
        let aimed = |keys: &str, aim| {
            let mut simulation = Simulation::new(Config::small()).unwrap();
            let id = simulation.add(&effect(&format!("burst = 1\nsprite = 'square'\n{keys}"))).unwrap();
            simulation.spawn_aimed(id, [0.0; 3], aim).unwrap();
            simulation.advance(1).unwrap();
            simulation
        };
        let bar = studio.render(&mut aimed("size = 30\naspect = 0.1", Aim::default().angle(90.0).scale(2.0)));
        [(2, 28, 255.0), (0, 32, 0.0), (5, 0, 0.0)].into_iter().for_each(|(x, y, shade)| bar.expect(x, y, [shade; 3]));
        studio.picture.drawing = Drawing::Points;
        let scaled = studio.render(&mut aimed("size = 0.2\nspeed = 9\ntrail = {}", Aim::default().scale(3.0)));
        assert!(
            (scaled.total() - studio.render(&mut aimed("size = 0.6", Aim::default())).total()).abs() < 0.01
                && scaled.total() > 0.5
        );
    }
}

#[test]
fn erosion_takes_the_thinnest_parts_first_and_all_at_one() {
    for mut studio in Studio::both() {
        studio.picture.look.space = BlendSpace::Display;
        let wedge = Image::new(64, 64, (0..4096).map(|at| [255, 255, 255, (at % 64 * 4 + 3) as u8]).collect());
        let mut still = |keys: &str| {
            studio.still(&textured(&format!("burst = 1\nsize = 64\nsprite = 'a.png'\n{keys}"), &wedge), 30)
        };
        let (whole, half, solid) = (still(""), still("erode = [0, 1]"), still("erode = [0, 1]\ncutout = true"));
        assert_eq!([-20, -3, 3, 20].map(|x| half.at(x, 0)[0]), [0, 0, whole.at(3, 0)[0], whole.at(20, 0)[0]]);
        assert_eq!([-20, -3, 3, 20].map(|x| solid.at(x, 0)[0]), [0, 0, 255, 255]);
        assert_eq!([still("erode = 1").total(), still("erode = 1\ncutout = true").total()], [0.0; 2]);
    }
}

#[test]
fn a_rings_width_and_radius_follow_their_own_curves() {
    for mut studio in Studio::both() {
        studio.picture.look.space = BlendSpace::Display;
        let ring = effect("burst = 1\nsize = 100\nsize_curve = [0, 1]\nring = { width = 12, width_curve = [1, 0] }");
        for (steps, radius, width) in [(30, 25.0, 6.0), (45, 37.5, 3.0)] {
            let (picture, area) = (studio.still(&ring, steps), PI * width * (2.0 * radius - width));
            assert!((picture.total() / area - 1.0).abs() < 0.02, "{} for {area}", picture.total());
            picture.expect((radius - width / 2.0) as i32, 0, [255.0; 3]);
        }
    }
}

#[test]
fn a_slow_sharp_sprite_steps_by_whole_pixels_and_keeps_its_shape() {
    for mut studio in Studio::both() {
        let art = Image::new(5, 3, (0..15).map(|at| if at % 2 == 0 { [255; 4] } else { [255, 0, 0, 255] }).collect());
        for zoom in [1.0, 1.37] {
            studio.picture.camera.zoom = zoom;
            let keys = "burst = 1\nlife = 9\nspeed = 7\ndirection = 30\nsize = 15\npixel = 3\nsprite = 'a.png'\nblend = 'alpha'";
            let mut simulation = Simulation::playing(&textured(keys, &art), Config::small());
            let (mut shapes, mut corners) = (BTreeSet::new(), BTreeSet::new());
            for _ in 0..24 {
                let picture = studio.render(simulation.after(4));
                let lit: Vec<_> = picture.pixels.iter().copied().enumerate().filter(|pixel| pixel.1[0] > 0).collect();
                assert!(lit.iter().all(|pixel| art.pixels.contains(&pixel.1)));
                corners.insert(lit[0].0 % picture.width as usize);
                shapes.insert(lit.iter().map(|&(at, color)| (at - lit[0].0, color)).collect::<Vec<_>>());
            }
            assert_eq!((shapes.len(), corners.len()), (1, 4), "{corners:?}");
            if zoom == 1.0 {
                assert_eq!(shapes.first().unwrap().iter().filter(|pixel| pixel.1 == [255; 4]).count(), 8 * 9);
                assert!(corners.iter().all(|x| x % 3 == corners.first().unwrap() % 3));
            }
        }
    }
}
