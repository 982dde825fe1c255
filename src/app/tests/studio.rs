//! The editor's effect on the sandbox.

use super::sandbox;
use crate::app::controls::Action;
use crate::app::sandbox::Sandbox;
use crate::app::studio::Studio;
use crate::editor::{Departure, Request};
use crate::effect::Effect;
use crate::effect::values::Span;
use crate::sim::{Config, Simulation};
use crate::testing::{Ledger, eventually};

fn editing(preset: usize) -> (Sandbox, Studio) {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Select(preset));
    let mut studio = Studio::new(&sandbox);
    studio.set_open(true, &mut sandbox);
    (sandbox, studio)
}

fn settle(sandbox: &mut Sandbox, studio: &mut Studio) {
    for _ in 0..2 {
        studio.update(sandbox);
        sandbox.settle();
    }
}

#[test]
fn seeking_gives_straight_playback_and_an_edit_redraws_the_moment() {
    let (mut sandbox, mut studio) = editing(1);
    let straight = |effect: &Effect, steps| Simulation::playing(effect, Config::small()).after(steps).hash();
    for step in [120, 30, 120] {
        studio.grant(Request::Seek(step), &mut sandbox).unwrap();
        settle(&mut sandbox, &mut studio);
        assert_eq!(
            (sandbox.shown.age, sandbox.simulation.hash()),
            (step, straight(&studio.editor.document.effect, step))
        );
    }
    let before = sandbox.simulation.hash();
    studio.editor.document.effect.emitters[0].speed = Span::fixed(99.0);
    settle(&mut sandbox, &mut studio);
    assert_eq!(sandbox.simulation.hash(), straight(&studio.editor.document.effect, 120));
    assert_ne!(sandbox.simulation.hash(), before);
}

#[test]
fn the_preview_loops_and_an_edit_keeps_its_particles() {
    let (mut sandbox, mut studio) = editing(0);
    let effect = &mut studio.editor.document.effect;
    (effect.emitters[0].life, effect.emitters[0].on_death) = (Span::fixed(0.1), None);
    effect.emitters.truncate(1);
    let mut restarts = 0;
    eventually(|| {
        let age = sandbox.shown.age;
        studio.update(&mut sandbox);
        sandbox.read_hud();
        restarts += u32::from(sandbox.shown.age < age);
        restarts == 2
    });

    for (life, live) in [(900.0, 64), (800.0, 128)] {
        studio.editor.document.effect.emitters[0].life = Span::fixed(life);
        eventually(|| {
            studio.update(&mut sandbox);
            sandbox.read_hud();
            sandbox.shown.counts.live == live && sandbox.shown.age > 10
        });
    }
}

#[test]
fn switching_and_quitting_ask_first_even_with_the_panel_closed() {
    let (mut sandbox, mut studio) = editing(0);
    studio.editor.document.effect.emitters[0].size = Span::fixed(77.0);
    settle(&mut sandbox, &mut studio);
    studio.set_open(false, &mut sandbox);
    let ledger = Ledger::open();
    (0..100).for_each(|_| studio.update(&mut sandbox));
    assert_eq!(ledger.calls(), 0, "a closed editor allocates nothing");

    sandbox.act(Action::Select(2));
    settle(&mut sandbox, &mut studio);
    assert!(sandbox.library.selected() == 0 && studio.is_open && studio.editor.is_asking());
    studio.depart(Departure::Quit, &mut sandbox);
    settle(&mut sandbox, &mut studio);
    assert!(!studio.may_quit);

    studio.editor.document.discard();
    studio.depart(Departure::Select(sandbox.library.entries()[2].source.clone()), &mut sandbox);
    settle(&mut sandbox, &mut studio);
    assert_eq!(studio.editor.document.effect.name(), "Fire");
    assert_eq!(*sandbox.library.entries()[0].effect, Effect::preset("classic").unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn a_lost_device_keeps_unsaved_edits() {
    let lose = |app: &mut crate::app::window::App, redraw| {
        app.panel.studio.set_open(true, &mut app.sandbox);
        app.panel.studio.editor.document.effect.emitters[0].size = Span::fixed(77.0);
        if redraw == 5 {
            app.stage.as_ref().unwrap().display.gpu.device.destroy();
        }
    };
    let Some(ended) = super::faults::in_a_window(Config::small(), 100, lose) else { return };
    assert!(ended.is_err());
    assert_eq!(Effect::load("classic-unsaved-1.toml").unwrap().emitters[0].size, Span::fixed(77.0));
}
