//! How a frame is put together: batches, the camera, the atlas and the other ways of drawing.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use super::{SIZE, Studio, textured};
use crate::draw::camera::Camera;
use crate::draw::{Drawing, View};
use crate::effect::BlendSpace;
use crate::effect::baked::BakedEffect;
use crate::effect::sprite::Image;
use crate::gpu::device::{Gpu, GpuError};
use crate::gpu::offscreen::FORMAT;
use crate::gpu::{DrawnBy, Painters, Renderer};
use crate::sim::EffectId;
use crate::sim::tests::everything;
use crate::testing::{effect, gpu, or_skip};
use crate::workers::{Config, Simulation};

#[test]
fn a_frame_is_one_batch_a_worker_and_the_same_picture_at_any_count() {
    for mut studio in Studio::both() {
        // It has a band of rows for each of 64 workers.
        studio.resize(UVec2::new(127, 512));
        let crowd = effect(
            "burst = 15000\nlife = [0.1, 2]\nspeed = [0, 90]\nspread = 360\nblend = 'alpha'\nstart_color = [[0, 1], [0, 1], [0, 1]]",
        );
        for (drawing, effect) in
            [(Drawing::Sprites, &crowd), (Drawing::Sprites, &everything()), (Drawing::Points, &everything())]
        {
            studio.picture.drawing = drawing;
            let pictures = [1, 8, 64].map(|threads| {
                let picture = studio.render(Simulation::playing(effect, Config::small().threads(threads)).after(40));
                assert_eq!(studio.renderer.draw(&studio.target.view, &studio.picture, None).batches, threads);
                picture
            });
            assert!(pictures[0].total() > 20.0 && pictures[0] == pictures[1] && pictures[0] == pictures[2]);
        }
        assert_eq!(studio.still(&crowd, 200).total(), 0.0, "nothing is left of particles that have all died");
    }
}

#[test]
fn the_youngest_stays_on_top_while_others_die() {
    for mut studio in Studio::both() {
        let pile = effect(
            "burst = 300\nlife = [0.05, 1]\nsprite = 'square'\nblend = 'alpha'\nstart_color = [[0, 1], [0, 1], [0, 1]]",
        );
        let mut simulation = Simulation::playing(&pile, Config::small().threads(8));
        let born = simulation.after(1).each(|particle| particle.color());
        for _ in 0..10 {
            let alive = simulation.after(5).each(|particle| particle.color());
            assert!(born.iter().filter(|color| alive.contains(color)).eq(&alive));
            let [r, g, b, _] = alive[alive.len() - 1].map(|channel| channel * 255.0);
            studio.render(&mut simulation).expect(0, 0, [r, g, b]);
        }
    }
}

#[test]
fn between_steps_particles_move_on_but_never_through_the_floor() {
    for mut studio in Studio::both() {
        let falling = effect(
            "burst = 1\nsprite = 'square'\nspeed = 20000\ndirection = -90\noffset = [0, 373]\nfloor = { y = -20 }",
        );
        for (lead, height) in [(0.0, 40), (0.1, 6), (0.9, -20)] {
            studio.picture.lead = lead;
            let picture = studio.still(&falling, 1);
            picture.expect(0, height, [255.0; 3]);
            assert!((-48..-22).all(|y| picture.at(0, y)[0] == 0));
        }
    }
}

#[test]
fn the_camera_draws_a_point_where_it_says() {
    for mut studio in Studio::both() {
        let (viewport, mut camera) = (studio.picture.viewport, Camera::default());
        let held = camera.to_world(Vec2::new(30.0, 20.0), viewport);
        camera.zoom_at(Vec2::new(30.0, 20.0), 0.1, viewport);
        camera.pan(Vec2::new(30.0, 20.0), Vec2::new(35.0, 28.0), viewport);
        assert!(camera.to_pixel(held, viewport).unwrap().distance(Vec2::new(35.0, 28.0)) < 0.01);
        (camera.target, camera.zoom) = (Vec3::new(5.0, 3.0, 0.0), 1.2);
        camera.orbit(Vec2::new(90.0, 70.0));
        for camera in [Camera::framing(Vec2::new(20.0, 9.0), Vec2::splat(150.0), viewport), camera] {
            studio.picture.camera = camera;
            let pixel = camera.to_pixel(Vec3::new(20.0, -10.0, 25.0), viewport).unwrap().as_uvec2();
            let picture = studio.still(&effect("burst = 1\nsprite = 'square'\noffset = [20, -10, 25]"), 1);
            assert_eq!(picture.pixels[(pixel.y * SIZE.x + pixel.x) as usize], [255; 4]);
        }
        let edge = |keys| format!("burst = 300\nshape = 'line'\nsize = 2\n{keys}");
        let edges = [
            "extent = [70, 0]\ncolor = '#f00'",
            "extent = [0, 70]\ncolor = '#0f0'",
            "extent = [0, 0, 90]\ncolor = '#48f'",
        ];
        studio.still(&effect(&edges.map(edge).join("\n[[emitter]]\n")), 1).matches_reference("camera");

        studio.picture.camera = Camera::default();
        let area = |studio: &mut Studio, z| {
            studio.still(&effect(&format!("burst = 1\nsprite = 'square'\nsize = 40\noffset = [0, 0, {z}]")), 1).total()
        };
        assert!(
            (area(&mut studio, -1400) / area(&mut studio, 0) - 0.25).abs() < 0.02 && area(&mut studio, 1500) == 0.0
        );
    }
}

#[test]
fn points_give_the_light_that_sprites_do() {
    for mut studio in Studio::both() {
        studio.picture.look.space = BlendSpace::Display;
        let dust = effect("burst = 9000\nshape = 'box'\nextent = [100, 80]\nsize = 2\ncolor = '#ffffff60'");
        let sprites = studio.still(&dust, 1).total();
        studio.picture.drawing = Drawing::Points;
        let points = studio.still(&dust, 1).total();
        assert!((points / sprites - 1.0).abs() < 0.2, "{points} against {sprites}");
    }
}

#[test]
fn points_on_too_many_pixels_for_the_gpu_to_sum_are_drawn_as_sprites() {
    let Some(mut studio) = Studio::of_the_gpu() else { return };
    studio.picture.drawing = Drawing::Points;
    assert_eq!(studio.renderer.way_to_draw(&studio.picture), (Drawing::Points, DrawnBy::Gpu));
    studio.picture.viewport.size *= 2000;
    assert_eq!(studio.renderer.way_to_draw(&studio.picture), (Drawing::Sprites, DrawnBy::Gpu));
}

#[test]
fn without_compute_points_are_drawn_as_sprites() {
    let Some(mut gpu) = gpu() else { return };
    let square = effect("burst = 1\nsprite = 'square'\nsize = 40");
    let sprites = Studio::on(&gpu, DrawnBy::Gpu).still(&square, 1);
    let as_points = |gpu: &Gpu| {
        let mut studio = Studio::on(gpu, DrawnBy::Gpu);
        studio.picture.drawing = Drawing::Points;
        studio.still(&square, 1)
    };
    assert!(!as_points(&gpu).resembles(&sprites));
    gpu.abilities.remove(wgpu::DownlevelFlags::COMPUTE_SHADERS);
    assert!(as_points(&gpu).resembles(&sprites));
}

#[test]
fn the_artists_views_show_luminance_and_layers() {
    for mut studio in Studio::both() {
        let layers = effect(
            "burst = 1\nsprite = 'square'\nsize = 60\ncolor = '#0f0'\n[[emitter]]\nburst = 15\nsize = 9\nopacity = 0",
        );
        studio.picture.view = View::Luminance;
        studio.still(&layers, 1).expect(20, 0, [220.0; 3]);
        studio.picture.view = View::Overdraw;
        let heat = studio.still(&layers, 1);
        heat.expect(0, 0, [242.0, 217.0, 26.0]);
        heat.expect(20, 0, [26.0, 38.0, 178.0]);
        heat.expect(50, 0, [0.0; 3]);
    }
}

#[test]
fn hundreds_of_reloaded_textures_do_not_use_up_the_atlas() {
    for mut studio in Studio::both() {
        let flat = |side: u32, shade| Image::new(side, side, vec![[shade, 0, 0, 255]; (side * side) as usize]);
        let keys = "burst = 1\nlife = 99\nsprite = 'a.png'\nsize = 20";
        let mut simulation = Simulation::playing(&textured(keys, &flat(1, 0)), Config::small());
        for shade in 0..=255 {
            simulation
                .load(EffectId::numbered(0), BakedEffect::bake(Arc::new(textured(keys, &flat(256, shade)))))
                .unwrap();
            studio.render(simulation.after(1)).expect(0, 0, [shade.into(), 0.0, 0.0]);
        }
        // More than the largest atlas holds at full size, all in use at once.
        let all: Vec<_> =
            (0..17).map(|n| format!("burst = 1\nsprite = '{n}.png'\nsize = 5\noffset = [{}, 0]", 7 * n - 56)).collect();
        let picture = studio.still(&textured(&all.join("\n[[emitter]]\n"), &flat(1024, 200)), 1);
        (0..17).for_each(|n| picture.expect(7 * n - 56, 0, [200.0, 0.0, 0.0]));
    }
}

#[test]
fn gl_draws_what_the_default_backend_does() {
    let Some(mut usual) = Studio::of_the_gpu() else { return };
    let only_gl = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::GL,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let Some(gl) = or_skip(Gpu::open(&wgpu::Instance::new(only_gl), None).ok(), "a GL driver") else { return };
    let mut gl = Studio::on(&gl, DrawnBy::Gpu);
    for drawing in [Drawing::Sprites, Drawing::Points] {
        let [usual, gl] = [&mut usual, &mut gl].map(|studio| {
            (studio.picture.look, studio.picture.drawing) = (Default::default(), drawing);
            studio.render(Simulation::playing(&everything(), Config::small().threads(3)).after(50))
        });
        assert!(usual.resembles(&gl) && gl.total() > 20.0, "{drawing:?}");
    }
}

#[test]
fn a_capacity_beyond_the_adapter_is_refused() {
    let Some(gpu) = crate::testing::gpu() else { return };
    let refused = Renderer::new(&gpu, 1 << 40, FORMAT, Painters::new(DrawnBy::Gpu, DrawnBy::Gpu)).err().unwrap();
    assert!(matches!(refused, GpuError::TooManyParticles { .. }) && refused.to_string().ends_with("ask for fewer"));
}
