//! Takes files into the sandbox when they are chosen, dropped, changed on disk or recovered, and saves the world.

use std::path::Path;
use std::sync::Arc;

use super::matter::{self, CopyPurpose};
use super::{Choice, Sandbox};
use crate::commands::error::Error;
use crate::document::recovery::Recovery;
use crate::document::{Content, SaveError};
use crate::effect::{Effect, Origin};
use crate::format::guard::Existing;
use crate::format::unsaved::UnsavedWorld;
use crate::format::{Source, files, playable};
use crate::platform::file_dialog::{self, DialogResult};
use crate::sandbox::files::background::{PendingSave, Purpose};
use crate::sandbox::files::reload::Loaded;
use crate::sandbox::world::document::{Items, WorldDocument};
use crate::sandbox::world::editing::add_effects;
use crate::sandbox::world::file::{read_items, save_to};
use crate::sandbox::world::matter::HeldMatter;
use crate::sim::EffectId;
use crate::sim::command::ItemId;
use crate::world::World;
use crate::world::playable::Playable;

/// Acts on a file dialog that has closed, and returns the next file that was opened or has changed.
pub(crate) fn next_loaded(sandbox: &mut Sandbox) -> Option<Loaded> {
    if let Some(fault) = sandbox.files.recovery.as_ref().and_then(Recovery::poll_fault) {
        sandbox.hud.notice.warn(format_args!("a crash would lose your unsaved edits: {fault}"));
    }
    sandbox.files.poll_clip(&mut sandbox.hud.notice);
    match sandbox.files.take_answer() {
        Some((Purpose::SaveWorld, answer)) => save_world_as(answer, sandbox),
        Some((Purpose::Open, DialogResult::Chosen(path))) => sandbox.files.reloader.open(path),
        Some((Purpose::Open, DialogResult::NoDialog)) => sandbox.hud.notice.warn(format_args!(
            "{} Drop a file on the window, or name it on the command line.",
            file_dialog::NO_DIALOG
        )),
        Some((Purpose::Open, DialogResult::Cancelled)) | None => {}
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

/// Undo can still go back to the world that is replaced.
pub(super) fn replace_world(document: WorldDocument, sandbox: &mut Sandbox) -> Result<(), Error> {
    sandbox.set_world_aside();
    sandbox.world.open(document, sandbox.files.recovery.as_ref());
    Ok(sandbox.show_other_world()?)
}

/// The document of a world that was read from `source`.
fn document_of(source: &Source, world: Arc<World>, sandbox: &mut Sandbox) -> Result<WorldDocument, Error> {
    let Sandbox { library, files, player, .. } = sandbox;
    let effects = add_effects(&world, source.path(), library, &files.reloader, &mut player.simulation)?;
    files.reloader.watch_source(source, Playable::World(world.clone()));
    Ok(WorldDocument::new(source.clone(), read_items(world, &effects, &Items::empty(), ItemId(0))))
}

pub(super) fn open_world(source: &Source, world: Arc<World>, sandbox: &mut Sandbox) -> Result<(), Error> {
    let remark = if sandbox.world.document.is_unsaved() { "Ctrl+Z brings your unsaved world back" } else { "" };
    replace_world(document_of(source, world.clone(), sandbox)?, sandbox)?;
    log::info!("loaded {source}");
    sandbox.hud.shows_welcome = false;
    sandbox.hud.notice.tell(format_args!("{}\n{}\n{remark}", world.about.name, world.about.description));
    warn_of_matter(source, &world, sandbox);
    Ok(())
}

fn warn_of_matter(source: &Source, world: &World, sandbox: &mut Sandbox) {
    let damaged =
        world.damaged.iter().map(|block| format!("line {}: {}. The world opens without it", block.line, block.message));
    let faults: Vec<_> =
        damaged.chain(world.warnings.iter().cloned()).map(|fault| format!("{source}, {fault}")).collect();
    if !faults.is_empty() {
        sandbox.hud.notice.warn(faults.join("\n"));
    }
}

/// Updates every open document of that file, whether or not it is on show.
fn reread_world(source: &Source, world: Arc<World>, sandbox: &mut Sandbox) -> Result<(), Error> {
    let is_of_file = |document: &WorldDocument| document.source == *source;
    if !sandbox.world.documents().any(|document| is_of_file(document)) {
        return Ok(());
    }
    let Sandbox { library, files, player, .. } = sandbox;
    let effects = add_effects(&world, source.path(), library, &files.reloader, &mut player.simulation)?;
    let text = world.text.clone().map(Origin::Native);
    let is_outdated =
        |document: &WorldDocument| is_of_file(document) && Some(document.saved().origin()) != text.as_ref();
    let is_shown = is_outdated(&sandbox.world.document);
    if is_shown {
        sandbox.release();
        matter::remember(CopyPurpose::Undo, sandbox);
    }
    for document in sandbox.world.documents().filter(|document| is_of_file(document)) {
        if is_outdated(document) {
            document.reread(read_items(world.clone(), &effects, document.saved(), document.next_id()));
        } else {
            document.conflict = None;
        }
    }
    if is_shown && sandbox.world.document.conflict.is_none() {
        log::info!("loaded {source}");
        sandbox.view.fixed_look = sandbox.world.document.look();
        sandbox.hud.notice.tell(format_args!("Loaded {source}"));
        warn_of_matter(source, &world, sandbox);
    }
    Ok(())
}

/// Gives up the world's edits for the version on disk.
pub(crate) fn take_world_on_disk(sandbox: &mut Sandbox) {
    sandbox.release();
    matter::remember(CopyPurpose::Undo, sandbox);
    sandbox.world.document.discard();
    sandbox.view.fixed_look = sandbox.world.document.look();
}

/// Opens the work on offer if that is a world, and returns whether it is.
pub(crate) fn restore_world(sandbox: &mut Sandbox) -> bool {
    let Some((index, folder)) = sandbox.files.recovery.as_ref().and_then(Recovery::offer) else { return false };
    if !index.is_world() {
        return false;
    }
    let outcome = index.world(folder).map_err(Error::from).and_then(|work| restore(work, sandbox));
    sandbox.hud.notice.report(outcome);
    true
}

fn restore(UnsavedWorld { world, file, base, missing }: UnsavedWorld, sandbox: &mut Sandbox) -> Result<(), Error> {
    let on_disk = file.map(Source::File).and_then(|source| Some((playable::load(&source, None).ok()?, source)));
    let mut document = match on_disk {
        Some((Playable::World(world), source)) => document_of(&source, world, sandbox)?,
        _ => WorldDocument::untitled(Items::empty()),
    };
    let mut found = world.clone();
    found.effects.retain(|name, _| !missing.contains_key(name));
    let Sandbox { library, files, player, .. } = sandbox;
    let mut effects = add_effects(&found, None, library, &files.reloader, &mut player.simulation)?;
    // No effect has this id, and the places that get it are removed at once.
    effects.extend(missing.keys().map(|name| (name.clone(), EffectId::LAST)));
    let mut items = read_items(Arc::new(world), &effects, document.saved(), document.next_id());
    for name in missing.keys() {
        items.remove_places_of(name);
    }
    document.restore(&items, base);
    sandbox.files.adopt_offer(&mut document);
    replace_world(document, sandbox)?;
    sandbox.hud.shows_welcome = false;
    if !missing.is_empty() {
        let reasons: Vec<_> = missing.into_values().collect();
        sandbox.hud.notice.warn(format_args!("The world is restored without some effects: {}", reasons.join("; ")));
    }
    Ok(())
}

/// Saves the world to its own file. If it has none, or that file must not be replaced, a dialog asks for another.
pub(super) fn save_world(sandbox: &mut Sandbox) {
    let Some(path) = sandbox.world.document.own_path().map(Path::to_owned) else {
        return sandbox.files.ask_where_to_save(None);
    };
    write_world(&path, Existing::Keep, "", sandbox);
}

fn save_world_as(answer: DialogResult, sandbox: &mut Sandbox) {
    match answer {
        // The dialog has confirmed replacing the chosen path, but not a path with an added extension.
        DialogResult::Chosen(path) if files::has_extension(&path, &["toml"]) => {
            write_world(&path, Existing::Replace, "", sandbox)
        }
        DialogResult::Chosen(path) => write_world(&path.with_added_extension("toml"), Existing::Keep, "", sandbox),
        DialogResult::Cancelled => {}
        DialogResult::NoDialog => {
            let path = files::first_unused(|number| format!("world-{number}.toml").into());
            write_world(&path, Existing::Keep, file_dialog::NO_DIALOG, sandbox);
        }
    }
}

fn write_world(path: &Path, existing: Existing, remark: &'static str, sandbox: &mut Sandbox) {
    sandbox.files.pending_save = Some(PendingSave { path: path.into(), existing, remark, has_asked: false });
    save_if_ready(sandbox);
}

/// A world with matter is written only once the workers have made a copy of the matter.
pub(super) fn save_if_ready(sandbox: &mut Sandbox) {
    let Some(mut save) = sandbox.files.pending_save.take() else { return };
    // A click since the request has replaced the copy with one that serves only for undo, so a new copy is needed.
    if matches!(sandbox.world.document.held_matter(), HeldMatter::MatterCopyId(_)) {
        save.has_asked = false;
    }
    if !save.has_asked {
        save.has_asked = matter::remember(CopyPurpose::Saving, sandbox);
    }
    if !save.has_asked || !sandbox.world.document.held_matter().is_ready() {
        sandbox.files.pending_save = Some(save);
        return;
    }
    let PendingSave { path, existing, remark, .. } = save;
    let is_own_file = existing == Existing::Keep && sandbox.world.document.own_path() == Some(&path);
    match save_to(&mut sandbox.world.document, &path, existing, &sandbox.library) {
        Err(reason @ (SaveError::Changed(_) | SaveError::ReadOnly(_))) if is_own_file => {
            sandbox.hud.notice.tell(reason);
            sandbox.files.ask_where_to_save(Some(&path));
        }
        outcome => report_save(outcome, &path, remark, sandbox),
    }
}

fn report_save(outcome: Result<(), SaveError>, path: &Path, remark: &str, sandbox: &mut Sandbox) {
    if let Err(error) = outcome {
        return sandbox.hud.notice.warn(format_args!("The world is not saved: {error}"));
    }
    log::info!("Saved {}", path.display());
    let whole_path = std::path::absolute(path).unwrap_or_default();
    sandbox.hud.notice.tell(format_args!("Saved {}\n{remark}", whole_path.display()));
    // The watcher reads the file back, so that any other open document of that file is updated.
    sandbox.files.reloader.watch(path.into(), Playable::World(Arc::default()));
}
