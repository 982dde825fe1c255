//! Takes each key and click to the part of the sandbox that it is for. A choice of effect is returned, not made.

use std::time::Instant;

use super::matter::{self, CopyPurpose};
use super::{Choice, Sandbox, loading, past};
use crate::commands::error::Error;
use crate::commands::export::Form;
use crate::format::{Source, presets};
use crate::sandbox::controls::prompt::Question;
use crate::sandbox::hud::panel::Control;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::playback::rewind::RewindBy;
use crate::sandbox::playback::sweep::SweepSettings;
use crate::sandbox::world::document::{Items, WorldDocument};
use crate::sandbox::world::editing::{UndoOutcome, WorldEditing};
use crate::sandbox::world::moving::ToolContext;
use crate::sandbox::world::tools::Tool;
use crate::sim::EffectId;

const REPLAYING: &str = "The particles are the recording's until it ends";

#[must_use]
pub(crate) fn act(action: Action, sandbox: &mut Sandbox) -> Option<Choice> {
    if sandbox.player.sweep().is_some() && action != Action::Sweep {
        if let Action::Select(index) = action {
            let outcome = sandbox.player.accept_sweeps_offer(index);
            sandbox.hud.notice.report(outcome);
        }
        return None;
    }
    let changes_particles = matches!(
        action,
        Action::Clear | Action::ClearWorld | Action::OpenWorld(_) | Action::Undo | Action::Redo | Action::Rewind
    );
    if changes_particles && sandbox.player.rewind().is_some() {
        return None;
    }
    let saves = matches!(action, Action::SaveWorld | Action::SaveWorldAs);
    if (changes_particles || saves) && sandbox.player.is_replaying() {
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
    let effect = EffectId::numbered(index as u16);
    sandbox.hand.tools.choose_tool_for(effect, sandbox.library.has_matter(effect));
    Some(Choice(index))
}

fn carry_out(action: Action, sandbox: &mut Sandbox) -> Result<(), Error> {
    let Sandbox { world, player, hand, view, hud, files, .. } = sandbox;
    match action {
        Action::Sweep => toggle_sweep(sandbox)?,
        Action::Threads(change) => player.add_threads(change)?,
        Action::ToolSize(change) => hand.tools.resize(change),
        Action::Rewind => past::begin_rewind(RewindBy::Key(Instant::now()), sandbox)?,
        Action::Clip(form) => past::start_clip(form, sandbox)?,
        Action::Details => hud.panel.shows_details = !hud.panel.shows_details,
        Action::Pause => player.toggle_pause()?,
        Action::SingleStep => player.playback.single_step(&mut player.simulation)?,
        Action::SlowMotion => player.playback.next_speed(&mut player.simulation)?,
        Action::Clear => clear(sandbox)?,
        Action::Tool(tool) => {
            hand.tools.choose(tool, world.sender.materials_of(&world.document).list.len());
            if tool != Tool::Spawn {
                hud.shows_welcome = false;
            }
        }
        Action::Variant(index) => hand.tools.choose_variant(index),
        Action::Paint(paint) => {
            hand.tools.choose_paint(paint);
            hud.shows_welcome = false;
        }
        Action::Toy(toy) => {
            hand.tools.choose_toy(toy);
            hud.shows_welcome = false;
        }
        Action::Motion(motion) => hand.tools.motion = motion,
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
        Action::Menu => hud.menu.is_open = !hud.menu.is_open,
        Action::Picker => hud.picker.is_open = !hud.picker.is_open,
        Action::Open => files.ask_what_to_open(),
        Action::Discard => discard(sandbox),
        // These are returned as a choice.
        Action::Select(_) | Action::Cycle(_) => {}
        // The window handles these itself.
        Action::Editor | Action::Screenshot | Action::Confirm | Action::Back | Action::Quit => {}
    }
    Ok(())
}

fn toggle_sweep(sandbox: &mut Sandbox) -> Result<(), Error> {
    sandbox.release();
    if sandbox.end_sweep() {
        return Ok(());
    }
    let Sandbox { library, player, view, .. } = &*sandbox;
    let settings = SweepSettings {
        picture: sandbox.picture(Instant::now()),
        drawn_by: view.drawn_by,
        display_fps: view.display_fps,
        threads: player.simulation.threads(),
        has_matter: player.shown.counts.matter > 0 || library.current().effect.has_matter(),
    };
    Ok(sandbox.player.start_sweep(settings)?)
}

fn clear(sandbox: &mut Sandbox) -> Result<(), Error> {
    if sandbox.player.is_previewing() {
        return Ok(sandbox.player.simulation.clear()?);
    }
    matter::remember(CopyPurpose::Undo, sandbox);
    sandbox.world.document.clear();
    Ok(sandbox.world.sender.clear(&mut sandbox.player.simulation)?)
}

fn step_history(step: fn(&mut WorldEditing) -> UndoOutcome, sandbox: &mut Sandbox) -> Result<(), Error> {
    // An undo or a redo may lead to another world.
    sandbox.set_world_aside();
    sandbox.hand.pour.stop(&mut sandbox.player.simulation);
    match step(&mut sandbox.world) {
        UndoOutcome::Nowhere => sandbox.hud.notice.tell("There is nothing more to undo or redo"),
        UndoOutcome::WithinWorld => sandbox.view.fixed_look = sandbox.world.document.look().or(sandbox.view.fixed_look),
        UndoOutcome::ToOtherWorld => sandbox.show_other_world()?,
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

/// A mouse button goes down. On one of the HUD's buttons, it returns that button's action. In the view, it begins a drag.
#[must_use]
pub(crate) fn press(kind: DragKind, sandbox: &mut Sandbox) -> Option<Action> {
    sandbox.release();
    let pointer = sandbox.pointer();
    if sandbox.player.sweep().is_some() {
        // A click beside the buttons closes a comparison that has ended, but does not throw a running one away.
        let beside_buttons = if sandbox.player.is_sweeping() { None } else { Some(Action::Sweep) };
        return sandbox.hud.sweep.buttons.at(pointer).or(beside_buttons);
    }
    if std::mem::take(&mut sandbox.hud.menu.is_open) {
        return sandbox.hud.menu.buttons.at(pointer);
    }
    if sandbox.hud.picker.is_open {
        return sandbox.hud.pick(pointer, &sandbox.library);
    }
    if let Some(control) = sandbox.hud.panel.control_at(pointer) {
        return use_control(control, sandbox);
    }
    let action = sandbox.hud.action_at(pointer);
    if action.is_none() {
        begin_drag(kind, sandbox);
    }
    action
}

fn use_control(control: Control, sandbox: &mut Sandbox) -> Option<Action> {
    let action = match control {
        Control::Threads(change) => Action::Threads(change),
        Control::Compare => Action::Sweep,
        Control::Details => Action::Details,
        Control::Rewind => Action::Rewind,
        Control::Clip => Action::Clip(if sandbox.hand.is_shift_held { Form::Apng } else { Form::Gif }),
        Control::Bar => {
            let outcome = past::begin_rewind(RewindBy::Bar(sandbox.hud.panel.share_of_bar(sandbox.pointer())), sandbox);
            sandbox.hud.notice.report(outcome);
            return None;
        }
    };
    Some(action)
}

fn begin_drag(kind: DragKind, sandbox: &mut Sandbox) {
    let moves_camera = matches!(kind, DragKind::Pan | DragKind::Orbit);
    if sandbox.player.rewind().is_some() && !moves_camera {
        return;
    }
    // A click that only spawns makes no step to undo. A copy of the matter for it would only push older copies out.
    let effect = &sandbox.library.current().effect;
    let only_spawns = sandbox.hand.tools.chosen == Tool::Spawn && !effect.is_endless() && !effect.has_matter();
    if kind == DragKind::Paint && !only_spawns {
        matter::remember(CopyPurpose::Undo, sandbox);
    }
    let Sandbox { library, world, player, hand, view, hud, .. } = sandbox;
    if player.is_replaying() && !moves_camera {
        hud.notice.tell(REPLAYING);
    } else if kind == DragKind::Paint && hand.tools.chosen == Tool::Brush {
        let is_paused = player.playback.is_paused();
        let step = player.shown.step;
        let (hand, mut context, notice) = sandbox.lend_to_hand();
        hand.begin_stroke(is_paused, step, &mut context, notice);
    } else if kind == DragKind::Paint && hand.tools.chosen != Tool::Spawn {
        let has_load = player.shown.counts.matter > 0 || !player.bodies.is_empty();
        let context = ToolContext { library, bodies: &player.bodies, is_running: player.is_running(), has_load };
        hud.notice.report(hand.begin_tool(view, &context, &mut world.document));
    } else {
        if kind == DragKind::Paint {
            hud.shows_welcome = false;
        }
        let step = player.shown.step;
        let (hand, mut context, notice) = sandbox.lend_to_hand();
        let outcome = hand.begin_gesture(kind, step, &mut context, notice);
        notice.report(outcome);
    }
}
