//! What the workers' pictures promise, with no adapter. `gpu/tests` checks what they show.

use std::time::Duration;

use glam::{UVec2, Vec2};

use crate::commands::headless::ImageRenderer;
use crate::commands::scene::{STAGE, Workload};
use crate::draw::camera::{Camera, Viewport};
use crate::draw::{Drawing, Picture, View};
use crate::effect::baked::BakeOptions;
use crate::effect::sprite::Image;
use crate::effect::{BlendSpace, Look};
use crate::format::presets;
use crate::gpu::DrawnBy;
use crate::sim::SimdLevel;
use crate::sim::tests::everything;
use crate::testing::{effect, soak};
use crate::workers::{Config, Simulation};

/// The last tile of each row and of each column is short.
const SIZE: UVec2 = UVec2::new(331, 203);

fn render(simulation: &mut Simulation, picture: &Picture) -> Image {
    let mut image_renderer = ImageRenderer::new(DrawnBy::Workers, picture.viewport.size, 0, Duration::MAX).unwrap();
    image_renderer.render(simulation, picture).unwrap().unwrap()
}

/// The scalar reference on one thread comes first.
fn configs() -> impl Iterator<Item = Config> {
    let levels = SimdLevel::available().into_iter().map(|(_, simd)| Config { simd, ..Config::small().threads(1) });
    levels.chain([3, 64].map(|threads| Config::small().threads(threads)))
}

#[test]
fn every_preset_and_world_has_the_same_bytes_at_any_thread_count_and_simd_level() {
    for (name, playable) in presets::playables() {
        let workload = Workload::of_playable(name, &playable, BakeOptions::default(), Config::small().capacity, [0]);
        let mut picture = Picture::new(Viewport { size: SIZE, scale: 1.0 }, workload.effect.about.look);
        picture.camera = Camera::framing(Vec2::ZERO, STAGE / 2.0, picture.viewport);
        picture.lead = 0.3;
        picture.dither = true;
        let mut pictures = configs().map(|config| {
            let mut simulation = Simulation::new(workload.config(config)).unwrap();
            [5, 25].map(|steps| render(simulation.after(steps), &picture))
        });
        let reference = pictures.next().unwrap();
        assert!(reference[0] != reference[1], "{name} does not show");
        assert!(pictures.all(|pictures| pictures == reference), "{name}");
    }
}

#[test]
fn so_has_any_size_camera_look_and_view() {
    let mut simulations: Vec<_> = configs().map(|config| Simulation::playing(&everything(), config)).collect();
    for seed in 0..soak(24) {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = UVec2::new(random.u32(1..400), random.u32(1..200));
        let space = if random.bool() { BlendSpace::Linear } else { BlendSpace::Display };
        let look = Look { space, ..Look::default() }.with_glow(random.bool());
        let mut picture = Picture::new(Viewport { size, scale: 1.0 + random.f32() }, look);
        picture.camera.zoom = 0.1 * 100f32.powf(random.f32());
        picture.camera.orbit(Vec2::new(random.f32(), random.f32()) * 300.0);
        picture.drawing = if seed % 3 == 0 { Drawing::Points } else { Drawing::Sprites };
        picture.view = [View::Color, View::Color, View::Luminance, View::Overdraw][random.usize(..4)];
        picture.is_transparent = random.bool();
        picture.fades_bloom = random.bool();
        picture.is_pixel_art = seed % 5 == 0;
        let steps = if seed < 24 { 3 } else { 0 };
        let mut pictures = simulations.iter_mut().map(|simulation| render(simulation.after(steps), &picture));
        let reference = pictures.next().unwrap();
        assert!(pictures.all(|picture| picture == reference), "seed {seed}");
    }
}

#[test]
fn sprites_of_any_size_keep_their_order_where_they_cross_tiles() {
    // Large sprites and small ones are binned apart, and take turns here.
    let square =
        |size, color| format!("burst = 1\nsprite = 'square'\nblend = 'alpha'\nsize = {size}\ncolor = '{color}'");
    let pile = [square(20, "#fff"), square(900, "#f00"), square(60, "#0f0"), square(2000, "#0000"), square(10, "#00f")];
    let picture = Picture::new(Viewport { size: UVec2::new(256, 128), scale: 1.0 }, Look::default().with_glow(false));
    let image = render(Simulation::playing(&effect(&pile.join("\n[[emitter]]\n")), Config::small()).after(1), &picture);
    for (offset, color) in [(3, [0, 0, 255, 255]), (8, [0, 255, 0, 255]), (50, [255, 0, 0, 255])] {
        for (x, y) in [(128 - offset, 64 - offset), (128 + offset, 64 + offset)] {
            assert_eq!(image.pixels[y * 256 + x], color, "{x}, {y}");
        }
    }
}
