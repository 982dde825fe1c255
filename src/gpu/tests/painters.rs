//! The workers' pictures against the GPU's.

use std::time::Duration;

use glam::{UVec2, Vec2};

use super::{PAINTERS, Studio};
use crate::commands::scene::{STAGE, Workload};
use crate::draw::camera::Camera;
use crate::draw::{Backdrop, Drawing};
use crate::effect::baked::BakeOptions;
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::format::presets;
use crate::gpu::canvas::{Canvas, Rect};
use crate::gpu::{DrawnBy, Painters};
use crate::testing::{as_discrete, effect, gpu};
use crate::workers::{Config, Simulation};

/// The mean error of all bytes, and the greatest mean of any square of four pixels a side, which is what an eye would find.
fn errors(first: &Image, second: &Image) -> (f32, f32) {
    let pairs = first.pixels.as_flattened().iter().zip(second.pixels.as_flattened());
    let total: u32 = pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    let width = first.width as usize;
    let mut squares = vec![[0; 3]; first.pixels.len()];
    for (index, (a, b)) in first.pixels.iter().zip(&second.pixels).enumerate() {
        let square = &mut squares[index / width / 4 * width + index % width / 4];
        (0..3).for_each(|channel| square[channel] += i32::from(a[channel]) - i32::from(b[channel]));
    }
    let worst = squares.as_flattened().iter().map(|sum| sum.abs()).max().unwrap();
    (total as f32 / (3 * first.pixels.len()) as f32, worst as f32 / 16.0)
}

#[test]
fn every_preset_and_world_looks_the_same_under_both_painters() {
    let Some(gpu) = gpu() else { return };
    let mut studios = PAINTERS.map(|painter| Studio::on(&gpu, painter));
    let mut unlike = Vec::new();
    for (index, (name, playable)) in presets::playables().enumerate() {
        let workload = Workload::of_playable(name, &playable, BakeOptions::default(), Config::small().capacity, [0]);
        let mut simulation = Simulation::new(workload.config(Config::small())).unwrap();
        let mut brightest = 0;
        for steps in [4, 20, 80] {
            simulation.after(steps);
            let [on_gpu, on_workers] = studios.each_mut().map(|studio| {
                studio.resize(UVec2::new(480, 270));
                let picture = &mut studio.picture;
                picture.look = workload.effect.about.look;
                picture.lead = 0.4;
                // Every other one is seen from an angle, on a screen of twice the density.
                picture.viewport.scale = 1.0 + (index % 2) as f32;
                let extent = if index < presets::ALL.len() { STAGE / 2.0 } else { STAGE };
                picture.camera = Camera::framing(Vec2::new(0.0, 60.0), extent, picture.viewport);
                picture.camera.yaw = 0.3 * (index % 2) as f32;
                studio.render(&mut simulation)
            });
            let (mean, worst) = errors(&on_gpu, &on_workers);
            println!("{name} after {steps} more steps: mean {mean:.3}, worst {worst:.1}");
            if mean > 1.5 || worst > 12.0 {
                unlike.push((name, steps));
            }
            brightest = brightest.max(*on_workers.pixels.iter().flat_map(|pixel| &pixel[..3]).max().unwrap());
        }
        assert!(brightest > 60, "{name} never shows");
    }
    assert_eq!(unlike, []);
}

#[test]
fn both_painters_lay_a_transparent_picture_over_each_backdrop_alike() {
    let Some(gpu) = gpu() else { return };
    let smoke = effect("burst = 20\nspeed = [0, 60]\nspread = 360\nsize = 30\nblend = 'alpha'\ncolor = '#f80'");
    let mut studios = PAINTERS.map(|painter| Studio::on(&gpu, painter));
    for backdrop in [Backdrop::Color(Rgba([10, 90, 200, 255])), Backdrop::Checkerboard] {
        let [on_gpu, on_workers] = studios.each_mut().map(|studio| {
            studio.renderer.backdrop = Some(backdrop.clone());
            studio.picture.is_transparent = true;
            studio.picture.fades_bloom = true;
            studio.picture.look.bloom = 1.0;
            studio.still(&smoke, 30)
        });
        assert!(on_workers.resembles(&on_gpu) && on_gpu.at(-62, 45)[2] > 90, "{backdrop:?}");
    }
}

#[test]
fn the_hud_is_the_same_from_the_cpu_as_from_the_shader_and_leaves_the_picture_as_it_was() {
    let Some(gpu) = gpu() else { return };
    let mut canvas = Canvas::new(1.5);
    canvas.fill(Rect::new(4.0, 4.0, 70.0, 40.0), 6.0, Rgba([20, 30, 60, 200]));
    canvas.text(Vec2::new(8.0, 8.0), Rgba([255, 220, 120, 255]), "60 FPS é");
    canvas.thumbnail(Rect::new(40.0, 25.0, 60.0, 45.0), 4.0, 2);
    #[cfg(feature = "editor")]
    canvas.line([Vec2::new(-5.0, 60.0), Vec2::new(50.0, 35.0)], 2.0, Rgba::WHITE);
    let [on_gpu, on_workers] = PAINTERS.map(|painter| {
        let mut studio = Studio::on(&gpu, painter);
        let bare = studio.still(&effect("burst = 1\nsize = 120\ncolor = '#48f'"), 1);
        let [with_hud, after] = [Some(&canvas), None].map(|canvas| {
            studio.renderer.draw(&studio.target.view, &studio.picture, canvas);
            studio.target.read(&gpu).unwrap()
        });
        assert!(after == bare && !with_hud.resembles(&bare));
        with_hud
    });
    assert!(on_workers.resembles(&on_gpu), "{:?}", errors(&on_gpu, &on_workers));
}

#[test]
fn a_screen_full_of_smoke_is_too_heavy_for_either_painter() {
    for mut studio in Studio::both() {
        studio.renderer.longest_frame = Duration::from_millis(1);
        for (burst, is_too_heavy) in [(1, false), (15_000, true), (1, false)] {
            let smoke = effect(&format!("burst = {burst}\nsize = 200\nblend = 'alpha'"));
            studio.still(&smoke, 1);
            assert_eq!(studio.renderer.is_too_heavy(&studio.picture), is_too_heavy);
        }
    }
}

#[test]
fn the_workers_draw_on_a_software_adapter_and_a_scenes_points_on_any() {
    use DrawnBy::{Auto, Gpu, Workers};
    let Some(mut software) = gpu() else { return };
    software.device_type = wgpu::DeviceType::Cpu;
    let card = as_discrete(software.clone());
    for (painters, gpu, expected) in [
        (Painters::new(Auto, Auto), &software, [Workers, Workers]),
        (Painters::new(Auto, Auto), &card, [Gpu, Gpu]),
        (Painters::new(Auto, Auto).for_a_scene(), &card, [Gpu, Workers]),
        (Painters::new(Gpu, Auto).for_a_scene(), &software, [Gpu, Gpu]),
        (Painters::new(Workers, Gpu).for_a_scene(), &card, [Workers, Gpu]),
    ] {
        assert_eq!([Drawing::Sprites, Drawing::Points].map(|drawing| painters.on(gpu).of(drawing)), expected);
    }
}
