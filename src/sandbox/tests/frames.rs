//! What a frame costs.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};

use super::sandbox;
use crate::commands::headless::{CpuPictures, FrameReceiver};
use crate::draw::Picture;
use crate::draw::camera::Viewport;
use crate::gpu::canvas::Canvas;
use crate::gpu::offscreen::{FORMAT, Offscreen};
use crate::gpu::{DrawnBy, Painters, Renderer};
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sandbox::player::RoundUpdate;
use crate::testing::{Ledger, gpu};
use crate::workers::Config;

const VIEWPORT: Viewport = Viewport { size: UVec2::new(96, 64), scale: 0.1 };

#[test]
fn our_part_of_a_frame_allocates_nothing_with_every_preset_alive() {
    let ledger = Ledger::open();
    let mut sandbox = sandbox(Config::small().threads(3).capacity(400_000).counted_by(ledger));
    let mut canvas = Canvas::new(1.0);
    let mut pictures = CpuPictures::new(VIEWPORT.size, Duration::MAX).unwrap();
    sandbox.act(Action::Pause);
    sandbox.settle();
    // The first pour brings the basin and the solver's memory.
    sandbox.act(Action::Select(12));
    sandbox.click(400.0, 300.0);
    sandbox.player.simulation.after(1);
    sandbox.settle();
    let effects = sandbox.library.entries().len();
    let picture = |sandbox: &Sandbox| Picture { viewport: VIEWPORT, ..sandbox.picture(Instant::now()) };

    let mut before = 0;
    let mut alive = [false; 512];
    let mut painted = 0;
    for frame in 0..2000 {
        // By now the painter has its memory and the presets' images.
        if frame == 100 {
            before = ledger.calls();
        }
        if frame % 500 < effects {
            sandbox.act(Action::Select(frame % 500));
            sandbox.point_at(Vec2::new(400.0, 300.0));
            sandbox.press(DragKind::Paint);
        }
        sandbox.point_at(Vec2::new(400.0 + (frame % 50) as f32, 300.0));
        match frame % 500 {
            60 => sandbox.press(DragKind::Attract),
            70 => sandbox.release(),
            80 => [Action::Menu, Action::NextView, Action::Glow].into_iter().for_each(|action| sandbox.act(action)),
            150 => sandbox.act(Action::Clear),
            _ => {}
        }
        let picture = picture(&sandbox);
        pictures.prepare(&mut sandbox.player.simulation, &picture).unwrap();
        sandbox.player.simulation.after(1);
        let now = Instant::now();
        let take = |frame: &mut crate::workers::Frame<'_>| {
            painted += u32::from(pictures.take(frame));
            frame.runs().for_each(|run| alive[run.effect.index()] = true);
            true
        };
        assert!(sandbox.update(now, take).unwrap() == RoundUpdate::Step && sandbox.files.reloader.poll().is_none());
        sandbox.hud.meter.count_frame(now);
        canvas.begin(1.0);
        sandbox.paint(&mut canvas, Vec2::new(1280.0, 720.0), now);
    }
    assert_eq!(ledger.calls() - before, 0);
    assert!(painted > 1900, "{painted}");
    assert!(alive[..effects].iter().all(|&alive| alive) && canvas.transcript.contains("FPS"));
}

#[test]
fn the_renderer_allocates_nothing_and_wgpus_part_of_a_frame_does_not_grow() {
    for painter in [DrawnBy::Gpu, DrawnBy::Workers] {
        expect_steady_allocations(Painters::new(painter, painter));
    }
}

fn expect_steady_allocations(painters: Painters) {
    let Some(gpu) = gpu() else { return };
    let viewport = Viewport { size: UVec2::new(96, 64), scale: 1.0 };
    let target = Offscreen::new(&gpu, viewport.size, FORMAT).unwrap();
    let mut renderer = Renderer::new(&gpu, 20_000, FORMAT, painters).unwrap();
    let (mut sandbox, mut canvas) = (sandbox(Config::small()), Canvas::new(1.0));
    sandbox.view.resize(viewport);
    sandbox.act(Action::Pause);
    let ledger = Ledger::open();
    let mut play = |frames: u64| {
        sandbox.act(Action::Clear);
        sandbox.player.simulation.spawn(crate::sim::EffectId::numbered(0), [0.0; 3]).unwrap();
        for _ in 0..frames {
            let now = Instant::now();
            let picture = sandbox.picture(now);
            renderer.prepare(&mut sandbox.player.simulation, &picture).unwrap();
            sandbox.player.simulation.after(1);
            sandbox.update(now, |frame| renderer.take(frame)).unwrap();
            canvas.begin(1.0);
            sandbox.paint(&mut canvas, viewport.logical_size(), now);
            renderer.draw(&target.view, &sandbox.picture(now), Some(&canvas));
            gpu.wait(None).unwrap();
        }
    };
    let spells = [(); 4].map(|()| {
        let before = ledger.calls();
        play(80);
        ((ledger.calls() - before) / 80, ledger.bytes())
    });
    println!("calls to the allocator in a frame, and bytes held: {spells:?}");
    assert!(spells[3].0 <= spells[1].0 + 2 && spells[3].1 <= spells[1].1 + 1024, "{spells:?}");
    assert_eq!(ledger.own_allocators_during(|| play(4)), [].into());
}
