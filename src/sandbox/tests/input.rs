use std::sync::{Arc, Mutex};

use glam::Vec2;

use super::sandbox;
use crate::sandbox::controls::menu;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::testing::eventually;
use crate::workers::Config;

#[test]
fn the_hint_stays_until_the_first_click_and_the_hud_counts() {
    let mut sandbox = sandbox(Config::small().capacity(100));
    let hud = sandbox.read_hud();
    assert!(hud.contains("Click anywhere") && hud.contains("B Compare") && hud.contains("asleep"), "{hud}");
    sandbox.act(Action::Pause);
    sandbox.click(600.0, 300.0);
    sandbox.click(700.0, 300.0);
    sandbox.act(Action::SingleStep);
    sandbox.act(Action::Details);
    sandbox.wait_for_hud("100 particles full");
    assert!(sandbox.read_hud().contains("refused 28"));
    assert!(!sandbox.read_hud().contains("Click anywhere"));

    let before = sandbox.player.simulation.hash();
    for change in [1, 1, 1, -1] {
        sandbox.act(Action::Threads(change));
    }
    sandbox.settle();
    assert_eq!(sandbox.player.simulation.frame().unwrap().batches().len(), 4);
    assert_eq!(sandbox.player.simulation.hash(), before);
    sandbox.act(Action::Clear);
    sandbox.wait_for_hud(" 0 particles");
}

#[test]
fn the_hud_says_when_a_worker_has_stalled_and_input_goes_on() {
    for stalled_step in [1, 5] {
        let gate = Arc::new(Mutex::new(()));
        let (closed, waiting) = (gate.lock().unwrap(), gate.clone());
        let mut sandbox = sandbox(Config::small().probed(move |worker, step| {
            if (worker, step) == (1, stalled_step) {
                drop(waiting.lock());
            }
        }));
        sandbox.click(600.0, 300.0);
        eventually(|| {
            sandbox.read_hud().contains("The simulation is behind") && sandbox.player.shown.step == stalled_step - 1
        });
        sandbox.click(700.0, 300.0);
        sandbox.act(Action::Menu);
        assert!(sandbox.read_hud().contains("reset the view"));
        drop(closed);
        eventually(|| !sandbox.read_hud().contains("behind") && sandbox.player.shown.counts.born >= 128);
    }
}

#[test]
fn single_steps_add_up_while_the_workers_are_busy() {
    let gate = Arc::new(Mutex::new(()));
    let (closed, waiting) = (gate.lock().unwrap(), gate.clone());
    let mut sandbox = sandbox(Config::small().probed(move |_, _| drop(waiting.lock())));
    sandbox.act(Action::Pause);
    for _ in 0..5 {
        sandbox.act(Action::SingleStep);
    }
    drop(closed);
    sandbox.settle();
    eventually(|| sandbox.read_hud().contains("paused") && sandbox.player.shown.paused);
    assert_eq!(sandbox.player.shown.step, 5);
}

#[test]
fn a_click_on_the_strip_chooses_and_spawns_nothing() {
    let mut sandbox = sandbox(Config::small());
    sandbox.read_hud();
    let last = crate::format::presets::IN_STRIP - 1;
    let over_last = |x: &f32| {
        sandbox.point_at(Vec2::new(*x, 696.0));
        sandbox.hud.action_at(sandbox.pointer()) == Some(Action::Select(last))
    };
    let x = (0..1280).map(|x| x as f32).find(over_last).unwrap();
    let sent = sandbox.player.simulation.commands_sent();
    sandbox.click(x + 5.0, 696.0);
    assert_eq!((sandbox.library.selected(), sandbox.player.simulation.commands_sent()), (last, sent));
    sandbox.act(Action::Cycle((sandbox.library.entries().len() - last) as isize));
    assert_eq!(sandbox.library.selected(), 0);
}

#[test]
fn a_drag_stamps_bursts_and_the_right_button_pulls_until_let_go() {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Pause);
    sandbox.point_at(Vec2::new(400.0, 360.0));
    sandbox.press(DragKind::Paint);
    sandbox.point_at(Vec2::new(400.0 + 4.5 * 48.0, 360.0));
    sandbox.release();
    assert_eq!(sandbox.player.simulation.after(1).counts().live, 5 * 64);

    let mut drift = |kind| {
        let mean = |speeds: Vec<f32>| speeds.iter().sum::<f32>() / speeds.len() as f32;
        sandbox.point_at(Vec2::new(800.0, 360.0));
        let before = mean(sandbox.player.simulation.each(|particle| particle.velocity()[0]));
        sandbox.press(kind);
        sandbox.player.simulation.after(5);
        sandbox.release();
        mean(sandbox.player.simulation.each(|particle| particle.velocity()[0])) - before
    };
    assert!(drift(DragKind::Attract) > 40.0 && drift(DragKind::Repel) < -40.0 && drift(DragKind::Pan).abs() < 10.0);
}

#[test]
fn the_manual_lists_every_control() {
    let manual = include_str!("../../../docs/sandbox.md");
    for entry in menu::COLUMNS.into_iter().flatten().flat_map(|section| section.entries) {
        assert!(manual.contains(&format!("| {} | {}", entry.keys, entry.meaning)), "{}", entry.keys);
    }
}
