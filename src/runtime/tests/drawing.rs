//! The mesh and the atlas.

use std::time::Duration;

use glam::UVec2;

use super::{DOT, FRAME, ORIGIN, assert_near, stock_shader, with};
use crate::commands::headless::ImageRenderer;
use crate::draw::Picture;
use crate::draw::camera::Viewport;
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::effect::{BlendSpace, Effect, Look};
use crate::format::png_writer::encode_png;
use crate::format::presets;
use crate::gpu::DrawnBy;
use crate::runtime::{Play, Runtime, View};
use crate::workers::{Config, Simulation};

const SIZE: UVec2 = UVec2::new(640, 480);
const CAPACITY: usize = 50_000;

fn in_a_game(effect: &Effect, steps: u64, hue: f32) -> Image {
    let mut runtime = Runtime::new(CAPACITY).unwrap();
    let id = runtime.add(effect).unwrap();
    runtime.play(id, ORIGIN.seed(0).hue(hue)).unwrap();
    runtime.update(steps as f64 * FRAME);
    let vertices = runtime.vertices(View::default().screen(SIZE.as_vec2().into()).perspective(1400.0));
    assert!(vertices.iter().flat_map(|vertex| vertex.uv).all(|place| (0.0..=1.0).contains(&place)));
    stock_shader::paint(&vertices, runtime.atlas(), SIZE)
}

/// Without what a stock shader cannot do.
fn in_the_sandbox(effect: &Effect, steps: u64, hue: f32) -> Image {
    let look = Look { background: Rgba::BLACK, space: BlendSpace::Display, ..Look::default() }.with_glow(false);
    let picture = Picture { hue, ..Picture::new(Viewport { size: SIZE, scale: 1.0 }, look) };
    let mut simulation = Simulation::playing(effect, Config::default().threads(1).capacity(CAPACITY));
    let mut image_renderer = ImageRenderer::new(DrawnBy::Workers, SIZE, CAPACITY, Duration::MAX).unwrap();
    image_renderer.render(simulation.after(steps), &picture).unwrap().unwrap()
}

/// The light that differs, in blocks of 4 by 4 pixels, as a share of the sandbox's.
fn error_of(name: &str, steps: u64, hue: f32) -> f32 {
    let effect = Effect::preset(name).unwrap();
    let pictures = [in_the_sandbox(&effect, steps, hue), in_a_game(&effect, steps, hue)];
    if let Some(folder) = std::env::var_os("SPARKBOX_PICTURES") {
        for (picture, sort) in pictures.iter().zip(["own", "game"]) {
            let path = std::path::Path::new(&folder).join(format!("{name}-{hue}-{sort}.png"));
            std::fs::write(path, encode_png(picture).unwrap()).unwrap();
        }
    }
    let [own, game] = pictures.map(|picture| {
        let mut blocks = vec![[0.0; 3]; picture.pixels.len() / 16];
        for (index, pixel) in (0..).zip(&picture.pixels) {
            let block = &mut blocks[(index / SIZE.x / 4 * (SIZE.x / 4) + index % SIZE.x / 4) as usize];
            (0..3).for_each(|channel| block[channel] += f32::from(pixel[channel]));
        }
        blocks.into_flattened()
    });
    own.iter().zip(&game).map(|(own, game)| (own - game).abs()).sum::<f32>() / own.iter().sum::<f32>()
}

#[test]
fn a_stock_shader_draws_every_preset_as_the_sandbox_does() {
    let mut far_off = Vec::new();
    for preset in presets::ALL {
        let steps = match preset.name {
            "muzzle" | "lightning" => 3,
            "slash" | "hit" | "explosion" | "toon" | "splash" | "shockwave" | "sparks" | "dust" => 12,
            _ => 55,
        };
        // Discs only suggest a liquid's surface.
        let most = if preset.effect().has_matter() { 0.4 } else { 0.15 };
        let error = error_of(preset.name, steps, 0.0);
        println!("{} {error:.3}", preset.name);
        if error.is_nan() || error > most {
            far_off.push((preset.name, error));
        }
    }
    assert_eq!(far_off, []);
}

#[test]
fn team_colours_are_the_exports_turn_of_hue_for_images_and_ramps_too() {
    for (name, steps) in [("fire", 55), ("coins", 40), ("toon", 12), ("missile", 40)] {
        let error = error_of(name, steps, 150.0);
        assert!(error < 0.12, "{name}: {error}");
    }
    let (mut runtime, dot) = with(&format!("{DOT}color = '#e03020'"));
    for hue in [0.0, 120.0, -120.0] {
        runtime.play(dot, ORIGIN.hue(hue)).unwrap();
    }
    runtime.update(FRAME);
    let vertices = runtime.vertices(View::default());
    let strongest = vertices.chunks(4).map(|quad| (0..3).max_by_key(|&channel| quad[0].color[channel]).unwrap());
    assert_eq!(strongest.collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn each_view_of_a_split_screen_has_its_own_layers_and_camera() {
    let (mut runtime, dot) = with(DOT);
    for (at, layer) in [([10.0, 20.0, 0.0], 0), ([1000.0, 0.0, 0.0], 31), ([30.0, 0.0, 500.0], 5)] {
        runtime.play(dot, Play::at(at).layer(layer)).unwrap();
    }
    runtime.update(FRAME);
    let view = View::default();
    assert_near(&runtime.centres(), &[[10.0, 20.0], [1000.0, 0.0], [30.0, 0.0]]);
    assert_near(&runtime.centres_in(view.layers(1 << 31 | 1).y_down()), &[[10.0, -20.0], [1000.0, 0.0]]);
    assert_near(&runtime.centres_in(view.layers(1 << 5).perspective(1000.0)), &[[60.0, 0.0]]);
    let half = view.screen([400.0, 600.0]).zoom(2.0);
    assert_near(&runtime.centres_in(half.layers(!(1 << 5)).pixel_size(0.25)), &[[220.0, 260.0]]);
    assert_near(&runtime.centres_in(half.look_at([990.0, 10.0])), &[[220.0, 320.0]]);
    for bad in
        [view.zoom(0.0), view.zoom(f32::NAN), view.pixel_size(-1.0), view.screen([-1.0, 9.0]), view.perspective(0.0)]
    {
        assert_near(&runtime.centres_in(bad), &[]);
    }
}

#[test]
fn added_light_has_no_alpha_and_more_quads_carry_what_is_over_one() {
    let (mut runtime, dot) = with("burst = 1\nlife = 9\nsize = 10\nblend = 'add'\ncolor = '#fff'\nbrightness = 4");
    runtime.play(dot, ORIGIN).unwrap();
    runtime.update(FRAME);
    let vertices = runtime.vertices(View::default());
    let light: f32 = vertices.chunks(4).map(|quad| f32::from(quad[0].color[0]) / 255.0).sum();
    assert!(light > 1.8 && vertices.iter().all(|vertex| vertex.color[3] == 0), "{vertices:?}");
}
