//! Pictures that earlier releases had wrong.

use glam::{UVec2, Vec2};

use super::{Image, Studio, textured};
use crate::effect::BlendSpace;
use crate::gpu::DrawnBy;
use crate::sim::tests::worlds::{start, world_of};
use crate::testing::{effect, gpu};
use crate::workers::Config;

const SIZE: UVec2 = UVec2::new(256, 200);

fn studios() -> impl Iterator<Item = Studio> {
    Studio::both().map(|mut studio| {
        studio.resize(SIZE);
        studio.picture.look.space = BlendSpace::Display;
        studio
    })
}

/// The middle of each pixel with much of this `channel`, in the world.
fn lit(picture: &Image, channel: usize) -> Vec<Vec2> {
    let half = SIZE.as_ivec2() / 2;
    let pixels = (-half.y..half.y).flat_map(|y| (-half.x..half.x).map(move |x| (x, y)));
    let is_lit = |&(x, y): &(i32, i32)| {
        let pixel = picture.at(x, y);
        pixel[channel] > 60 && pixel[1] < pixel[channel]
    };
    pixels.filter(is_lit).map(|(x, y)| Vec2::new(x as f32, y as f32) + 0.5).collect()
}

#[test]
fn a_stretched_sprite_keeps_its_heading_when_it_stops() {
    let red = Image::new(1, 1, vec![[255, 0, 0, 255]]);
    let arrow =
        "burst = 1\nlife = 9\nsprite = 'a.png'\nsize = 40\naspect = 0.1\nstretch = 0.001\ndirection = 225\nspeed = 200";
    for mut studio in studios() {
        for stop in
            ["drag = 12", "speed_curve = [[0, 1], [0.01, 0], [1, 0]]", "floor = { y = -20, bounce = 0, friction = 1 }"]
        {
            let pixels = lit(&studio.still(&textured(&format!("{arrow}\n{stop}"), &red), 200), 0);
            let centre = pixels.iter().sum::<Vec2>() / pixels.len() as f32;
            let aside =
                pixels.iter().map(|at| (*at - centre).perp_dot(Vec2::ONE.normalize()).abs()).fold(0.0, f32::max);
            assert!(pixels.len() > 120 && aside < 3.0, "{stop}: {aside} px aside");
        }
    }
}

#[test]
fn a_trail_turns_sharply_at_an_impact() {
    let wall = "[[wall]]\npoints = [[-200, -64], [200, -64]]\nbounce = 1\nfriction = 0";
    let shot = "burst = 1\nlife = 3\noffset = [-100, 55]\ndirection = -45\nsize = 0\ncolor = '#f00'\nblend = 'alpha'";
    let corner = Vec2::new(15.0, -60.0);
    for mut studio in studios() {
        for (tables, keys, steps, reach) in [
            (wall, "speed = 2400\ntrail = { life = 2, width = 2 }", 9, 1.8),
            (wall, "speed = 2400\ntrail = { life = 2, width = 2 }\ncollide = 'die'", 9, 1.8),
            (
                "",
                "speed = 200\ntrail = { life = 5, width = 30 }\nfloor = { y = -60, bounce = 1, friction = 0 }",
                80,
                18.0,
            ),
        ] {
            let picture =
                studio.render(start(world_of(tables, &format!("{shot}\n{keys}")), Config::small()).after(steps));
            let pixels = lit(&picture, 0);
            let off_the_v = |at: &Vec2| ((at.x - corner.x).abs() - (at.y - corner.y)).abs() * 0.5f32.sqrt();
            let farthest = pixels.iter().map(off_the_v).fold(0.0, f32::max);
            assert!(pixels.len() > 100 && farthest < reach, "{keys}: {farthest} px off");
        }
    }
}

#[test]
fn matter_is_not_drawn_beyond_the_wall_that_holds_it() {
    for mut studio in studios() {
        for (matter, channel) in [("water", 2), ("sand", 0)] {
            let cup = "[[wall]]\npoints = [[-50, 60], [-50, -50], [50, -50], [50, 60]]\nthickness = 1";
            let keys = format!("matter = '{matter}'\nburst = 400\nshape = 'box'\nextent = [90, 70]");
            let full = studio.render(start(world_of(cup, &keys), Config::small()).after(300));
            let empty = studio.render(start(world_of(cup, "burst = 0"), Config::small()).after(1));
            for along in -52..0 {
                for (x, y) in [(-53, along), (52, along), (along, -53), (-52, along), (51, along), (along, -52)] {
                    assert!(full.at(x, y)[channel].abs_diff(empty.at(x, y)[channel]) < 12, "{matter} at ({x}, {y})");
                }
            }
            let filled = (-45..0).filter(|&y| full.at(-48, y)[channel] > 100).count();
            assert!(filled > 35, "{matter} reaches the wall at only {filled} pixels");
        }
    }
}

#[test]
fn the_workers_add_up_thousands_of_faint_layers() {
    let Some(gpu) = gpu() else { return };
    let layers = effect("burst = 4096\nsprite = 'square'\nsize = 20\nbrightness = 0.0001220703");
    Studio::on(&gpu, DrawnBy::Workers).still(&layers, 2).expect(0, 0, [188.0; 3]);
}
