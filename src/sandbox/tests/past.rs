//! Rewinding.

use glam::Vec2;
use tempfile::TempDir;

use super::sandbox;
use crate::commands::export::Form;
use crate::commands::export::clip::{self, Clip};
use crate::commands::scene::Workload;
use crate::effect::matter::Matter;
use crate::format::guard::Guard;
use crate::format::{Source, recording};
use crate::sandbox::WindowOptions;
use crate::sandbox::files::recorder::Recorder;
use crate::sandbox::hud::panel::Control;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sandbox::world::tools::Tool;
use crate::sim::EffectId;
use crate::testing::{Ledger, eventually, soak};
use crate::workers::{Config, REWIND_STEPS, Simulation};

impl Sandbox {
    /// Drags the bar so many steps back, and does not let go.
    fn drag_back(&mut self, steps: u64) {
        let bar = self.hud.panel.place_of(Control::Bar).unwrap();
        if self.player.rewind().is_none() {
            self.point_at(bar.corner + bar.size * 0.99);
            self.press(DragKind::Paint);
        }
        self.point_at(bar.corner + bar.size * Vec2::new(1.0 - steps as f32 / REWIND_STEPS as f32, 0.5));
    }

    fn wait_for_step(&mut self, step: u64) {
        eventually(|| {
            self.read_hud();
            self.player.shown.step == step && self.player.is_settled()
        });
    }
}

#[test]
fn any_step_of_the_last_ten_seconds_comes_back_and_the_recording_follows() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("r.jsonl");
    let config = Config::small();
    let mut sandbox = sandbox(config.clone());
    let recorder = Recorder::start(&path, &Guard::ONLY_NEW, &config, &mut sandbox.player.simulation);
    sandbox.files.recorder = Some(recorder.unwrap());
    sandbox.act(Action::Pause);
    sandbox.act(Action::Select(4));
    let mut moments = Vec::new();
    for step in 0..800 {
        match step {
            100 => sandbox.drag(Tool::Wall, [[-100.0, 0.0], [0.0, -100.0], [100.0, 0.0]]),
            150 | 450 => sandbox.brush(Some(Matter::Sand), [[0.0, 0.0], [5.0, 0.0]]),
            300 => sandbox.drag(Tool::Field, [[0.0, 0.0], [0.0, 90.0]]),
            500 => sandbox.drag(Tool::Erase, [[0.0, -110.0], [0.0, -90.0]]),
            620 => sandbox.act(Action::Clear),
            _ if step % 70 == 0 => sandbox.drag(Tool::Spawn, [[200.0, 50.0]]),
            _ => {}
        }
        moments.push((sandbox.hash(), sandbox.items()));
        sandbox.play(1);
    }
    for back in [600, 1, 351, 350, 420] {
        sandbox.drag_back(back);
        sandbox.wait_for_step(800 - back);
        assert_eq!(sandbox.player.simulation.hash(), moments[800 - back as usize].0, "{back} steps back");
    }
    assert!(sandbox.read_hud().contains("7.0 s ago"));
    sandbox.release();
    assert_eq!((sandbox.hash(), sandbox.items()), moments[380]);
    sandbox.play(30);
    assert_eq!(sandbox.hash(), moments[410].0);

    sandbox.drag(Tool::Spawn, [[0.0, 90.0]]);
    sandbox.play(40);
    sandbox.drag_back(20);
    sandbox.release();
    sandbox.play(10);
    let last = sandbox.hash();
    // Closing would leave the unsaved world in the current folder.
    sandbox.world.document.discard();
    assert!(sandbox.close().unwrap().contains("at step 440"));
    let recorded = recording::load(&path).unwrap();
    let mut replay = Simulation::new(Workload::of_recording("", &recorded).config(config.threads(3))).unwrap();
    let hashes = replay.after(recorded.steps).frame().unwrap().hashes();
    assert_eq!((hashes.state.0, recorded.ending.unwrap().difference(hashes)), (last, None));
}

#[test]
fn a_held_key_goes_back_and_the_run_plays_on_when_it_is_let_go() {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Rewind);
    assert!(sandbox.read_hud().contains("Nothing has happened yet"));
    sandbox.act(Action::Select(2));
    sandbox.click(600.0, 300.0);
    eventually(|| !sandbox.read_hud().is_empty() && sandbox.player.shown.step > 30);
    sandbox.act(Action::Rewind);
    sandbox.wait_for_step(0);
    sandbox.release_rewind();
    eventually(|| !sandbox.read_hud().is_empty() && sandbox.player.shown.counts.live > 0 && sandbox.items().len() == 1);
}

#[test]
fn a_clip_has_the_last_ten_seconds_and_ends_on_the_present() {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Pause);
    sandbox.act(Action::Select(4));
    sandbox.view.resize(crate::draw::camera::Viewport { size: [96, 64].into(), scale: 0.2 });
    sandbox.play(690);
    sandbox.drag(Tool::Spawn, [[60.0, -30.0]]);
    sandbox.play(10);
    let past = sandbox.player.history.past(&sandbox.player.simulation).unwrap();
    let mut picture = sandbox.picture(std::time::Instant::now());
    picture.viewport.scale = 1.0;
    picture.camera.zoom = 0.2;
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("clip.apng");
    clip::write(&Clip { past, last_step: 700, picture, form: Form::Apng }, &path, |_, _| {}).unwrap();

    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    assert_eq!(reader.info().animation_control.unwrap().num_frames, 300);
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let mut is_lit = || reader.next_frame(&mut pixels).is_ok() && pixels.chunks(4).any(|pixel| pixel[0] > 100);
    let lit: Vec<_> = (0..300).filter(|_| is_lit()).collect();
    assert_eq!(lit, [295, 296, 297, 298, 299]);
}

#[test]
fn a_rewind_into_a_stroke_is_a_step_that_undo_takes_back() {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Pause);
    for x in [-200.0, 200.0] {
        sandbox.brush(Some(Matter::Sand), [[x, 0.0], [x, 9.0]]);
        sandbox.play(10);
    }
    let whole = sandbox.hash();
    sandbox.drag_back(15);
    sandbox.release();
    assert_ne!(sandbox.hash(), whole);
    sandbox.act(Action::Undo);
    assert_eq!(sandbox.hash(), whole);
}

#[test]
fn a_world_with_everything_keeps_to_its_memory_through_rewinds_and_thread_changes() {
    let ledger = Ledger::open();
    // It has walls, a motor, a free body, lava, water and a material of its own.
    let world = Source::File(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-2-heat.toml").into());
    let config = Config::small().threads(3).counted_by(ledger);
    let mut sandbox = Sandbox::new(&WindowOptions::new(vec![world], config)).unwrap();
    sandbox.act(Action::Pause);
    sandbox.settle();
    sandbox.drag(Tool::Field, [[0.0, 0.0], [0.0, 90.0]]);
    let effects = ["missile", "lightning", "explosion"].map(|name| Source::named(name.as_ref()));
    let effects = effects.map(|source| sandbox.library.find(&source).unwrap());

    let mut play_spells = |spells: u64| {
        for threads in [1, 2, 3].into_iter().cycle().take(spells as usize) {
            sandbox.player.simulation.set_threads(threads).unwrap();
            for effect in effects {
                sandbox.player.simulation.spawn(EffectId::numbered(effect as u16), [0.0, 50.0, 0.0]).unwrap();
            }
            let counts = sandbox.player.simulation.after(10).counts();
            assert!(counts.matter > 100 && counts.segments > 0 && counts.live > counts.matter, "{counts:?}");
            // The past is kept by frames.
            for _ in 0..12 {
                sandbox.player.simulation.after(20);
                sandbox.settle();
            }
            let step = sandbox.player.shown.step;
            sandbox.drag_back(60);
            sandbox.wait_for_step(step - 60);
            sandbox.release();
            sandbox.settle();
        }
        (ledger.bytes(), ledger.mappings())
    };
    // By the end of these, the ten seconds of the past have been filled and overwritten.
    let before = play_spells(6);
    let after = play_spells(soak(6));
    assert!(after.0 <= before.0 + 1024 && after.1 == before.1, "{before:?} grew to {after:?}");
}
