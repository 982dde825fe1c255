//! The editor's effect on the sandbox.

use super::sandbox;
use crate::editor::{Departure, Request};
use crate::effect::Effect;
use crate::effect::values::Span;
use crate::format::Source;
use crate::sandbox::editing::session::Session;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::testing::{Ledger, eventually};
use crate::workers::{Config, Simulation};

fn editing(preset: usize) -> (Sandbox, Session) {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Select(preset));
    let mut session = Session::new(&sandbox);
    session.set_open(true, &mut sandbox);
    (sandbox, session)
}

fn settle(sandbox: &mut Sandbox, session: &mut Session) {
    for _ in 0..2 {
        session.update(sandbox);
        sandbox.settle();
    }
}

#[test]
fn seeking_gives_straight_playback_and_an_edit_redraws_the_moment() {
    let (mut sandbox, mut session) = editing(1);
    let straight = |effect: &Effect, steps| Simulation::playing(effect, Config::small()).after(steps).hash();
    for step in [120, 30, 120] {
        session.grant(Request::Seek(step), &mut sandbox).unwrap();
        settle(&mut sandbox, &mut session);
        assert_eq!(
            (sandbox.player.shown.age, sandbox.player.simulation.hash()),
            (step, straight(session.editor.document.effect(), step))
        );
    }
    let before = sandbox.player.simulation.hash();
    session.editor.document.edit(|effect| effect.emitters[0].speed = Span::fixed(99.0));
    settle(&mut sandbox, &mut session);
    assert_eq!(sandbox.player.simulation.hash(), straight(session.editor.document.effect(), 120));
    assert_ne!(sandbox.player.simulation.hash(), before);
}

#[test]
fn the_preview_loops_and_an_edit_keeps_its_particles() {
    let (mut sandbox, mut session) = editing(0);
    session.editor.document.edit(|effect| {
        (effect.emitters[0].life, effect.emitters[0].on_death) = (Some(Span::fixed(0.1)), None);
        effect.emitters.truncate(1);
    });
    let mut restarts = 0;
    eventually(|| {
        let age = sandbox.player.shown.age;
        session.update(&mut sandbox);
        sandbox.read_hud();
        restarts += u32::from(sandbox.player.shown.age < age);
        restarts == 2
    });

    for (life, live) in [(900.0, 64), (800.0, 128)] {
        session.editor.document.edit(|effect| effect.emitters[0].life = Some(Span::fixed(life)));
        eventually(|| {
            session.update(&mut sandbox);
            sandbox.read_hud();
            sandbox.player.shown.counts.live == live && sandbox.player.shown.age > 10
        });
    }
}

#[test]
fn trails_scrub_true_and_the_sandbox_is_as_it_was_left() {
    let mut sandbox = sandbox(Config::small());
    let missile = sandbox.library.find(&Source::named("missile".as_ref())).unwrap();
    [Action::Select(missile), Action::Pause].into_iter().for_each(|action| sandbox.act(action));
    sandbox.click(600.0, 300.0);
    (0..20).for_each(|_| sandbox.act(Action::SingleStep));
    sandbox.settle();
    let (left, mut session) = (sandbox.player.simulation.hash(), Session::new(&sandbox));
    assert!(sandbox.player.shown.counts.live > 0);

    session.set_open(true, &mut sandbox);
    for step in [50, 12, 50] {
        session.grant(Request::Seek(step), &mut sandbox).unwrap();
        settle(&mut sandbox, &mut session);
        let straight = Simulation::playing(session.editor.document.effect(), Config::small()).after(step).hash();
        assert!(sandbox.player.simulation.frame().unwrap().segments() > 0);
        assert_eq!(sandbox.player.simulation.hash(), straight);
    }
    session.set_open(false, &mut sandbox);
    settle(&mut sandbox, &mut session);
    assert_eq!((sandbox.player.simulation.hash(), sandbox.player.playback.is_paused()), (left, true));
}

#[test]
fn the_preview_goes_round_a_loop_range() {
    let (mut sandbox, mut session) = editing(2);
    session.editor.timeline.lanes.range = Some([600, 606]);
    let mut laps = 0;
    eventually(|| {
        let age = sandbox.player.shown.age;
        session.update(&mut sandbox);
        sandbox.read_hud();
        laps += u32::from(sandbox.player.shown.age < age);
        assert!(laps == 0 || sandbox.player.shown.age >= 600);
        laps == 2
    });
}

#[test]
fn switching_and_quitting_ask_first_even_with_the_panel_closed() {
    let (mut sandbox, mut session) = editing(0);
    session.editor.document.edit(|effect| effect.emitters[0].size = Span::fixed(77.0));
    settle(&mut sandbox, &mut session);
    session.set_open(false, &mut sandbox);
    let ledger = Ledger::open();
    (0..100).for_each(|_| session.update(&mut sandbox));
    assert_eq!(ledger.calls(), 0, "a closed editor allocates nothing");

    session.act(Action::Select(2), &mut sandbox);
    settle(&mut sandbox, &mut session);
    assert!(sandbox.library.selected() == 0 && session.is_open && session.editor.is_asking());
    session.depart(Departure::Quit, &mut sandbox);
    settle(&mut sandbox, &mut session);
    assert!(!session.may_quit);

    session.editor.document.discard();
    session.depart(Departure::Select(sandbox.library.entries()[2].source.clone()), &mut sandbox);
    settle(&mut sandbox, &mut session);
    assert_eq!(session.editor.document.effect().name(), "Fire");
    assert_eq!(*sandbox.library.entries()[0].effect, Effect::preset("classic").unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn a_lost_device_keeps_unsaved_edits() {
    let lose = |app: &mut crate::sandbox::window::App, redraw| {
        app.panel.session.set_open(true, &mut app.sandbox);
        app.panel.session.editor.document.edit(|effect| effect.emitters[0].size = Span::fixed(77.0));
        if redraw == 5 {
            app.presenter.as_ref().unwrap().display.gpu.device.destroy();
        }
    };
    let Some(ended) = super::faults::in_a_window(Config::small(), 100, lose) else { return };
    assert!(ended.is_err());
    assert_eq!(Effect::load("classic-unsaved-1.toml").unwrap().emitters[0].size, Span::fixed(77.0));
}

#[test]
fn opening_the_editor_closes_the_picker() {
    let mut sandbox = sandbox(Config::small());
    sandbox.act(Action::Picker);
    Session::new(&sandbox).set_open(true, &mut sandbox);
    assert!(!sandbox.hud.picker.is_open);
}
