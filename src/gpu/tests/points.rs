//! The workers' points, and how their pictures reach the target.

use glam::{UVec2, Vec2};

use super::{SIZE, Studio};
use crate::draw::{Drawing, View};
use crate::effect::color::Rgba;
use crate::effect::{BlendSpace, Effect, Look};
use crate::gpu::offscreen::Offscreen;
use crate::gpu::{DrawnBy, Painters, Renderer};
use crate::testing::{effect, eventually, gpu};
use crate::workers::{Config, Pace, Simulation};

/// Every key that changes a point's light, in depth and with an inherited colour.
fn colorful() -> Effect {
    effect(
        "burst = 2500\nlife = [0.2, 3]\nshape = 'box'\nextent = [260, 200, 300]\nspeed = 30\nspread = 360\nsize = [1, 4]\n\
         end_size = 2\nsize_curve = [0.6, 1.4]\ncolor = ['#fff', '#f80', '#40f']\nopacity = [1, 0.5]\nflicker = 0.7\n\
         palette = ['#fcc', '#8f8', '#ccf']\nbrightness = 9\non_death = { emit = 'b', inherit_color = true }\n\
         [[emitter]]\nname = 'b'\nburst = 5\nspeed = 40\nspread = 360\nsprite = 'square'\nsize = 1\naspect = 2\n\
         start_color = [[0.5, 1], [0.6, 2], 1]\nend_color = [1, [0.5, 1], [0.5, 1], [0.7, 1]]",
    )
}

#[test]
fn the_picture_is_close_to_the_gpus_in_every_look_and_view() {
    let Some(gpu) = gpu() else { return };
    let plain = Look { background: Rgba([20, 30, 50, 255]), ..Look::default() }.with_glow(false);
    let glowing = Look { bloom: 1.0, tone_map: true, ..plain };
    let as_display = |look| Look { space: BlendSpace::Display, ..look };
    for drawing in [Drawing::Points, Drawing::Sprites] {
        let mut studios = [DrawnBy::Gpu, DrawnBy::Workers].map(|on| Studio::of_points(&gpu, on, UVec2::new(320, 256)));
        let looks = [plain, glowing, as_display(plain), as_display(glowing), Look { bloom: 0.0, ..glowing }];
        let cases = looks
            .map(|look| (look, View::Color))
            .into_iter()
            .chain([View::Luminance, View::Overdraw].map(|view| (glowing, view)));
        let mut earlier = Vec::new();
        for (look, view) in cases {
            let [on_gpu, on_workers] = studios.each_mut().map(|studio| {
                (studio.picture.look, studio.picture.view, studio.picture.camera.zoom) = (look, view, 1.2);
                (studio.picture.camera.yaw, studio.picture.camera.pitch) = (0.5, -0.3);
                studio.picture.drawing = drawing;
                if drawing == Drawing::Sprites {
                    studio.picture.camera.zoom = 2.0;
                }
                studio.still(&colorful(), 50)
            });
            assert!(on_workers.resembles(&on_gpu), "{drawing:?} {view:?} {look:?}");
            assert!(
                earlier.iter().all(|other| !on_workers.resembles(other)),
                "the cases must differ: {drawing:?} {look:?}"
            );
            earlier.push(on_gpu);
        }
    }
}

#[test]
fn a_paused_picture_follows_the_camera_and_leaves_the_state_alone() {
    let Some(gpu) = gpu() else { return };
    let mut studio = Studio::of_points(&gpu, DrawnBy::Workers, SIZE);
    let mut simulation =
        Simulation::playing(&effect("burst = 1\nsprite = 'square'\noffset = [10, 5.5]"), Config::small());
    let hash = simulation.after(1).hash();
    studio.render(&mut simulation).expect(10, 5, [255.0; 3]);
    studio.picture.camera.pan(Vec2::ZERO, Vec2::new(20.0, 10.0), studio.picture.viewport);
    let moved = studio.render(&mut simulation);
    moved.expect(30, -5, [255.0; 3]);
    assert_eq!((moved.total(), simulation.hash()), (1.0, hash));
}

#[test]
fn in_slow_motion_points_move_on_between_steps_as_far_as_their_floor() {
    let Some(gpu) = gpu() else { return };
    let mut studio = Studio::of_points(&gpu, DrawnBy::Workers, SIZE);
    let falling = effect(
        "burst = 1\nsprite = 'square'\nspeed = 1e6\ndirection = -90\noffset = [0, 16707]\nfloor = { y = -19.5 }",
    );
    let mut simulation = Simulation::playing(&falling, Config::small());
    // The first step is due at once, and the second in three minutes.
    simulation.set_pace(Pace::Clock(1e-4)).unwrap();
    studio.picture.is_live = true;
    eventually(|| studio.render(&mut simulation).at(0, -20)[0] == 255);
    assert!(simulation.places()[0].y > 40.0);
}

#[test]
fn a_crowded_pixel_saturates() {
    let Some(gpu) = gpu() else { return };
    let mut studio = Studio::of_points(&gpu, DrawnBy::Workers, SIZE);
    // Each has one whole light, so that a sum which wrapped would come to nothing.
    let picture = studio.still(&effect("burst = 16384\nsprite = 'square'\nsize = 1\noffset = [0, 0.5]"), 1);
    picture.expect(0, 0, [255.0; 3]);
}

#[test]
fn a_target_may_be_bgra_and_need_not_take_copies() {
    let Some(gpu) = gpu() else { return };
    let mut studio = Studio::of_points(&gpu, DrawnBy::Workers, SIZE);
    let expected = studio.still(&colorful(), 30);
    let format = wgpu::TextureFormat::Bgra8Unorm;
    studio.renderer = Renderer::new(&gpu, 20_000, format, Painters::new(DrawnBy::Workers, DrawnBy::Auto)).unwrap();
    studio.target = Offscreen::new(&gpu, SIZE, format).unwrap();
    assert!(studio.still(&colorful(), 30) == expected);

    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    studio.target.view = crate::gpu::pipeline::texture(&gpu.device, "as on GL", SIZE, 1, format, usage);
    assert!(studio.still(&colorful(), 30) == expected);
}
