//! Takes each key and click to the part of the sandbox that it is for. A choice of effect is returned, not made.

use super::{Choice, Sandbox, loading};
use crate::commands::error::Error;
use crate::format::{Source, presets};
use crate::sandbox::hud_state::Question;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::world::document::{Items, WorldDocument};
use crate::sandbox::world::editing::{Stepped, WorldEditing};
use crate::sandbox::world::tools::Tool;

const REPLAYING: &str = "The particles are the recording's until it ends";

#[must_use]
pub(crate) fn act(action: Action, sandbox: &mut Sandbox) -> Option<Choice> {
    if sandbox.player.sweep().is_some() && action != Action::Sweep {
        return None;
    }
    let changes_particles =
        matches!(action, Action::Clear | Action::ClearWorld | Action::OpenWorld(_) | Action::Undo | Action::Redo);
    if changes_particles && sandbox.player.is_replaying() {
        sandbox.hud.notice.tell(REPLAYING);
        return None;
    }
    let index = match action {
        Action::Select(index) => index,
        Action::Cycle(by) => sandbox.library.beside_selected(by),
        _ => {
            let outcome = carry_out(action, sandbox);
            sandbox.hud.notice.report(outcome);
            return None;
        }
    };
    sandbox.hand.tools.take_one_that_starts_effects();
    Some(Choice(index))
}

fn carry_out(action: Action, sandbox: &mut Sandbox) -> Result<(), Error> {
    let Sandbox { world, player, hand, view, hud, files, .. } = sandbox;
    match action {
        Action::Sweep => toggle_sweep(sandbox)?,
        Action::Workers(change) => player.add_workers(change)?,
        Action::Pause => player.toggle_pause()?,
        Action::SingleStep => player.playback.single_step(&mut player.simulation)?,
        Action::SlowMotion => player.playback.next_speed(&mut player.simulation)?,
        Action::Clear => {
            if !player.is_previewing() {
                world.document.remove_places();
            }
            world.sender.clear(&mut player.simulation)?;
        }
        Action::Tool(tool) => {
            hand.tools.choose(tool);
            hud.shows_hint &= tool == Tool::Spawn;
        }
        Action::Variant(index) => hand.tools.choose_variant(index),
        Action::OpenWorld(index) => {
            let preset = &presets::WORLDS[index];
            loading::open_world(&Source::Preset(preset), preset.world().into(), sandbox)?;
        }
        Action::ClearWorld => loading::replace_world(WorldDocument::untitled(Items::empty()), sandbox)?,
        Action::SaveWorld => loading::save_world(sandbox),
        Action::SaveWorldAs => files.ask_where_to_save(world.document.own_path()),
        Action::Undo => step_history(WorldEditing::undo, sandbox)?,
        Action::Redo => step_history(WorldEditing::redo, sandbox)?,
        Action::Turn(by) => view.camera.orbit(by),
        Action::ResetView => {
            view.fit_world(world.document.bounds());
            view.reset_view();
        }
        Action::Glow => hud.notice.tell(view.toggle_glow()),
        Action::NextView => hud.notice.tell(view.next_view()),
        Action::Help => hud.shows_help ^= true,
        Action::Picker => hud.picker.is_open ^= true,
        Action::Open => files.ask_what_to_open(),
        Action::Discard => discard(sandbox),
        // These are returned as a choice.
        Action::Select(_) | Action::Cycle(_) => {}
        // These are the window's.
        Action::Editor | Action::Screenshot | Action::Confirm | Action::Back | Action::Quit => {}
    }
    Ok(())
}

fn toggle_sweep(sandbox: &mut Sandbox) -> Result<(), Error> {
    sandbox.release();
    if sandbox.end_sweep() {
        return Ok(());
    }
    sandbox.player.start_sweep(&sandbox.library.current().effect, sandbox.view.painters)
}

fn step_history(step: fn(&mut WorldEditing) -> Stepped, sandbox: &mut Sandbox) -> Result<(), Error> {
    sandbox.release();
    match step(&mut sandbox.world) {
        Stepped::Nowhere => sandbox.hud.notice.tell("There is nothing more to undo or redo"),
        Stepped::WithinWorld => sandbox.view.fixed_look = sandbox.world.document.look().or(sandbox.view.fixed_look),
        Stepped::ToOtherWorld => sandbox.show_other_world()?,
    }
    Ok(())
}

/// Gives up the work that the HUD asks about.
fn discard(sandbox: &mut Sandbox) {
    match sandbox.question() {
        Some(Question::Quitting) => sandbox.world.document.discard(),
        Some(Question::Offer(_)) => sandbox.files.discard_offer(),
        Some(Question::Conflict(_)) | None => {}
    }
}

/// A button goes down, on the HUD or in the view.
#[must_use]
pub(crate) fn press(kind: DragKind, sandbox: &mut Sandbox) -> Option<Choice> {
    sandbox.release();
    let pointer = sandbox.pointer();
    if sandbox.hud.picker.is_open {
        let action = sandbox.hud.pick(pointer, &sandbox.library)?;
        return act(action, sandbox);
    }
    if let Some(action) = sandbox.hud.action_at(pointer) {
        return act(action, sandbox);
    }
    begin_drag(kind, sandbox);
    None
}

fn begin_drag(kind: DragKind, sandbox: &mut Sandbox) {
    let Sandbox { library, world, player, hand, view, hud, .. } = sandbox;
    let moves_camera = matches!(kind, DragKind::Pan | DragKind::Orbit);
    if player.sweep().is_some() {
        return;
    }
    if player.is_replaying() && !moves_camera {
        hud.notice.tell(REPLAYING);
    } else if kind == DragKind::Paint && hand.tools.chosen != Tool::Spawn {
        hud.notice.report(hand.begin_tool(view, library, &mut world.document));
    } else {
        hud.shows_hint &= kind != DragKind::Paint;
        let step = player.shown.step;
        let (hand, mut reach, notice) = sandbox.lend_to_hand();
        let outcome = hand.begin_gesture(kind, step, &mut reach, notice);
        notice.report(outcome);
    }
}
