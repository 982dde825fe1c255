//! Carries files between the disk and the parts of the sandbox: those that are chosen, dropped, changed on disk or left
//! unsaved, and the world when it is saved.

use std::path::Path;
use std::sync::Arc;

use super::{Choice, Sandbox};
use crate::commands::error::Error;
use crate::effect::Effect;
use crate::format::guard::Existing;
use crate::format::{Source, files};
use crate::platform::file_dialog::{self, Answer};
use crate::sandbox::files::background::Purpose;
use crate::sandbox::files::recovery::Recovery;
use crate::sandbox::files::reload::Loaded;
use crate::sandbox::world::editing::add_effects;
use crate::world::World;
use crate::world::playable::Playable;

/// Acts on a file dialog that has closed, and returns the next file that was opened or has changed.
pub(crate) fn next_loaded(sandbox: &mut Sandbox) -> Option<Loaded> {
    if let Some(fault) = sandbox.files.recovery.as_ref().and_then(Recovery::poll_fault) {
        sandbox.hud.notice.warn(format_args!("a crash would lose your unsaved edits: {fault}"));
    }
    match sandbox.files.take_answer() {
        Some((Purpose::SaveWorld, answer)) => save_world_as(answer, sandbox),
        Some((Purpose::Open, Answer::Chosen(path))) => sandbox.files.reloader.open(path),
        Some((Purpose::Open, Answer::NoDialog)) => sandbox.hud.notice.warn(format_args!(
            "{} Drop a file on the window, or name it on the command line.",
            file_dialog::NO_DIALOG
        )),
        Some((Purpose::Open, Answer::Cancelled)) | None => {}
    }
    if sandbox.player.is_occupied() { None } else { sandbox.files.reloader.poll() }
}

/// Says how reading a file went.
pub(crate) fn announce(loaded: &Loaded, sandbox: &mut Sandbox) {
    sandbox.files.track_fault(loaded, &mut sandbox.hud.notice);
    if let Ok(Playable::Effect(effect)) = &loaded.read {
        sandbox.hud.introduce(&Source::File(loaded.path.clone()), effect);
    }
}

/// Takes in a file that was opened or has changed. An effect that was opened, or is new, is returned as a choice.
#[must_use]
pub(crate) fn accept(loaded: Loaded, sandbox: &mut Sandbox) -> Option<Choice> {
    announce(&loaded, sandbox);
    let source = Source::File(loaded.path);
    let outcome = match loaded.read.ok()? {
        Playable::Effect(effect) => return accept_effect(source, effect, loaded.opened, sandbox),
        Playable::World(world) if loaded.opened => open_world(&source, world, sandbox),
        Playable::World(world) => reread_world(&source, world, sandbox),
    };
    sandbox.hud.notice.report(outcome);
    None
}

fn accept_effect(source: Source, effect: Arc<Effect>, was_opened: bool, sandbox: &mut Sandbox) -> Option<Choice> {
    let is_new = sandbox.library.find(&source).is_none();
    match sandbox.library.put(source.clone(), effect, &mut sandbox.player.simulation) {
        Ok(index) if was_opened || is_new => return Some(Choice(index)),
        Ok(_) => {}
        Err(error) => sandbox.hud.notice.warn(format_args!("{source}: {error}")),
    }
    None
}

/// Begins a step of undo.
pub(super) fn clear_world(sandbox: &mut Sandbox) -> Result<(), Error> {
    sandbox.release();
    sandbox.player.simulation.clear()?;
    sandbox.hand.pour.allow_another_basin();
    sandbox.world.clear();
    sandbox.view.fixed_look = None;
    Ok(())
}

/// Has the document hold a world that was read from `path`.
fn read_world(path: Option<&Path>, world: &Arc<World>, sandbox: &mut Sandbox) -> Result<(), Error> {
    let Sandbox { library, files, player, .. } = sandbox;
    let effects = add_effects(world, path, library, &files.reloader, &mut player.simulation)?;
    sandbox.release();
    sandbox.world.file.read(world.clone(), &effects, &mut sandbox.world.document);
    sandbox.view.fixed_look = Some(world.about.look);
    sandbox.hud.shows_hint = false;
    Ok(())
}

/// Takes the place of the world that was there, as one step of undo.
pub(super) fn open_world(source: &Source, world: Arc<World>, sandbox: &mut Sandbox) -> Result<(), Error> {
    clear_world(sandbox)?;
    read_world(source.path(), &world, sandbox)?;
    sandbox.world.mark_opened(source.path().map(Into::into));
    log::info!("loaded {source}");
    sandbox.hud.notice.tell(format_args!("{}\n{}", world.about.name, world.about.description));
    sandbox.files.reloader.watch_source(source, Playable::World(world));
    Ok(())
}

fn reread_world(source: &Source, world: Arc<World>, sandbox: &mut Sandbox) -> Result<(), Error> {
    let is_open = sandbox.world.file.path.as_deref() == source.path();
    if !is_open {
        return Ok(());
    }
    let revision = sandbox.world.document.revision;
    let remark = if sandbox.world.is_unsaved() { "; Ctrl+Z brings your edits back" } else { "" };
    sandbox.world.document.begin_gesture();
    read_world(source.path(), &world, sandbox)?;
    if sandbox.world.document.revision != revision {
        log::info!("loaded {source}");
        sandbox.hud.notice.tell(format_args!("Loaded {source}{remark}"));
    }
    Ok(())
}

/// Opens the work on offer if that is a world, and returns whether it is.
pub(crate) fn restore_world(sandbox: &mut Sandbox) -> bool {
    let Some((index, folder)) = sandbox.files.recovery.as_ref().and_then(Recovery::offer) else { return false };
    if !index.is_world() {
        return false;
    }
    let outcome = index.world(folder).map_err(Error::from).and_then(|(world, origin)| {
        clear_world(sandbox)?;
        read_world(None, &Arc::new(world), sandbox)?;
        sandbox.world.mark_restored(origin, &sandbox.files.reloader);
        sandbox.files.adopt_offer();
        Ok(())
    });
    sandbox.hud.notice.report(outcome);
    true
}

pub(super) fn save_world(sandbox: &mut Sandbox) {
    match sandbox.world.file.path.clone() {
        Some(path) if sandbox.files.may_replace(&path) => write_world(&path, Existing::Replace, "", sandbox),
        path => sandbox.files.ask_where_to_save(path.as_deref()),
    }
}

fn save_world_as(answer: Answer, sandbox: &mut Sandbox) {
    match answer {
        // The dialog has asked about replacing the name that it was given, but not about any other.
        Answer::Chosen(path) if files::has_extension(&path, &["toml"]) => {
            write_world(&path, Existing::Replace, "", sandbox)
        }
        Answer::Chosen(path) => write_world(&path.with_added_extension("toml"), Existing::Keep, "", sandbox),
        Answer::Cancelled => {}
        Answer::NoDialog => {
            let path = files::first_unused(|number| format!("world-{number}.toml").into());
            write_world(&path, Existing::Keep, file_dialog::NO_DIALOG, sandbox);
        }
    }
}

fn write_world(path: &Path, existing: Existing, remark: &str, sandbox: &mut Sandbox) {
    if let Err(message) = sandbox.world.save(path, existing, &sandbox.library) {
        return sandbox.hud.notice.warn(message);
    }
    log::info!("Saved {}", path.display());
    let whole_path = std::path::absolute(path).unwrap_or_default();
    sandbox.hud.notice.tell(format_args!("Saved {}\n{remark}", whole_path.display()));
    // Reading it back takes up any effects that were copied beside it.
    sandbox.files.reloader.watch(path.into(), Playable::World(Arc::default()));
}
