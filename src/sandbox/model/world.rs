//! The sandbox's world: using tools on it, opening it, saving it, and keeping it while it is unsaved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::state::{Purpose, Sandbox, WorldEditing};
use crate::commands::error::Error;
use crate::format::guard::{Existing, Guard};
use crate::format::{Source, files, worlds};
use crate::gpu::camera::Pointer;
use crate::platform::file_dialog::{self, Answer, FileDialog, FileFilter, Question};
use crate::sandbox::files::recovery::Recovery;
use crate::sandbox::world::document::WorldDocument;
use crate::sandbox::world::tools::ToolUse;
use crate::sim::EffectId;
use crate::world::World;
use crate::world::playable::Playable;

impl Sandbox {
    pub fn pointing(&self) -> Pointer {
        Pointer { pixel: self.pointer, camera: self.view.camera, viewport: self.view.viewport }
    }

    pub(super) fn begin_tool(&mut self) {
        let targets = |placement: &_| self.library.target_of(placement);
        let begun = ToolUse::begin(self.world.tools, self.pointing(), &mut self.world.document, &targets);
        let outcome = begun.map(|in_use| self.world.in_use = in_use);
        self.report(outcome);
        self.follow_tool();
    }

    pub fn follow_tool(&mut self) {
        let (pointer, world) = (self.pointing(), &mut self.world);
        let outcome =
            world.in_use.as_mut().map_or(Ok(()), |tool| tool.follow(pointer, world.is_shift_held, &mut world.document));
        self.report(outcome);
    }

    pub(super) fn update_world(&mut self) {
        if !self.is_occupied() {
            self.world.sender.send(&mut self.world.document, &mut self.simulation, self.waiting.is_none());
        }
        if self.world.in_use.is_none() && self.gesture.is_none() {
            self.keep_world();
        }
    }

    /// Returns whether there is anything unsaved.
    pub fn keep_world(&mut self) -> bool {
        let WorldEditing { document, file, kept, .. } = &mut self.world;
        let unsaved = (*kept == Some(document.revision) && file.saved != *kept || file.is_unsaved(document))
            .then_some(document.revision);
        if let Some(recovery) = self.files.recovery.as_ref().filter(|_| *kept != unsaved) {
            recovery.keep_world(unsaved.map(|_| (file.edited(document, &self.library), file.path.clone())));
            *kept = unsaved;
        }
        kept.is_some()
    }

    /// Adds to the strip those of a world's effects that it lacks, and has the document hold the world.
    fn read_world(&mut self, path: Option<&Path>, world: Arc<World>) -> Result<(), Error> {
        let mut effects = BTreeMap::new();
        for (name, effect) in &world.effects {
            let source = worlds::source_of(name, path);
            let index = match self.library.find(&source) {
                Some(index) => index,
                None => {
                    source
                        .path()
                        .inspect(|&path| self.files.reloader.watch(path.into(), Playable::Effect(effect.clone())));
                    self.library.put(source, effect.clone(), &mut self.simulation)?
                }
            };
            effects.insert(name, EffectId(index as u8));
        }
        self.release();
        self.world.file.read(world.clone(), &effects, &mut self.world.document);
        (self.view.fixed_look, self.hud.shows_hint) = (Some(world.about.look), false);
        Ok(())
    }

    /// Takes the place of the world that was there, as one step of undo.
    pub(super) fn open_world(&mut self, source: &Source, world: Arc<World>) -> Result<(), Error> {
        self.clear_world()?;
        self.read_world(source.path(), world.clone())?;
        (self.world.file.path, self.world.file.opened_at) =
            (source.path().map(Into::into), self.world.document.depth());
        log::info!("loaded {source}");
        self.hud.notice.tell(format_args!("{}\n{}", world.about.name, world.about.description));
        source.path().inspect(|&path| self.files.reloader.watch(path.into(), Playable::World(world)));
        Ok(())
    }

    pub(super) fn reread_world(&mut self, source: &Source, world: Arc<World>) -> Result<(), Error> {
        let (before, was_unsaved) = (self.world.document.revision, self.world.file.is_unsaved(&self.world.document));
        if self.world.file.path.as_deref() == source.path() {
            self.world.document.begin_gesture();
            self.read_world(source.path(), world)?;
        }
        if self.world.document.revision != before {
            log::info!("loaded {source}");
            self.hud.notice.tell(format_args!(
                "Loaded {source}{}",
                if was_unsaved { "; Ctrl+Z brings your edits back" } else { "" }
            ));
        }
        Ok(())
    }

    pub(super) fn step_history(&mut self, step: fn(&mut WorldDocument) -> bool) {
        self.release();
        let WorldEditing { document, file, .. } = &mut self.world;
        if !step(document) {
            self.hud.notice.tell("There is nothing more to undo or redo");
        } else if document.depth() < file.opened_at {
            (file.path, file.opened_at) = (None, 0);
        }
    }

    /// Begins a step of undo.
    pub(super) fn clear_world(&mut self) -> Result<(), Error> {
        self.release();
        self.simulation.clear()?;
        self.pour.has_had_basin = false;
        self.world.document.begin_gesture();
        self.world.document.remove_all(|_| true);
        // What is built next is another world, which must not be saved over this one's file unasked.
        (self.view.fixed_look, self.world.file.path, self.world.file.opened_at) = (None, None, 0);
        Ok(())
    }

    /// Opens the work on offer if that is a world, and returns whether it is.
    pub fn restore_world(&mut self) -> bool {
        let offer = self.files.recovery.as_ref().and_then(Recovery::offer).filter(|offer| offer.0.is_world());
        let Some(read) = offer.map(|(index, folder)| index.world(folder)) else { return false };
        let outcome = read.map_err(Error::from).and_then(|(world, origin)| {
            self.clear_world()?;
            self.read_world(None, Arc::new(world))?;
            // If its file has changed since, saving must ask where.
            let on_disk = origin.and_then(|(path, text)| {
                let playable = Source::File(path.clone()).load_any(None).ok()?;
                (playable.world()?.text.as_deref() == Some(&text)).then_some((path, playable))
            });
            (self.world.file.path, self.world.file.saved) = (on_disk.as_ref().map(|known| known.0.clone()), None);
            self.world.file.opened_at = self.world.document.depth();
            on_disk.into_iter().for_each(|(path, playable)| self.files.reloader.watch(path, playable));
            self.files.recovery.iter_mut().for_each(Recovery::adopt_offer);
            Ok(())
        });
        self.report(outcome);
        true
    }

    /// A file that is read-only, or that someone is in the middle of editing, is left alone.
    pub(super) fn save_world(&mut self) {
        let is_free = |path: &PathBuf| {
            self.files.broken.as_ref() != Some(path) && !path.metadata().is_ok_and(|file| file.permissions().readonly())
        };
        match self.world.file.path.clone().filter(is_free) {
            Some(path) => self.write_world(&path, Existing::Replace, ""),
            None => self.ask_where_to_save(),
        }
    }

    pub(super) fn ask_where_to_save(&mut self) {
        let path = self.world.file.path.as_deref().unwrap_or(Path::new("world.toml"));
        let (name, kind) = (
            path.file_name().unwrap_or_default().to_string_lossy(),
            FileFilter { name: "Worlds", extensions: &["toml"] },
        );
        let question = Question { folder: files::folder_of(path), kind, new_name: Some(&name) };
        self.files.dialog.get_or_insert_with(|| (FileDialog::open(&question), Purpose::SaveWorld));
    }

    pub(super) fn save_world_as(&mut self, answer: Answer) {
        match answer {
            // The dialog has asked about replacing the name that it was given, but not about any other.
            Answer::Chosen(path) if files::has_extension(&path, &["toml"]) => {
                self.write_world(&path, Existing::Replace, "")
            }
            Answer::Chosen(path) => self.write_world(&path.with_added_extension("toml"), Existing::Keep, ""),
            Answer::Cancelled => {}
            Answer::NoDialog => {
                let path = files::first_unused(|number| format!("world-{number}.toml").into());
                self.write_world(&path, Existing::Keep, file_dialog::NO_DIALOG);
            }
        }
    }

    fn write_world(&mut self, path: &Path, existing: Existing, remark: &str) {
        let WorldEditing { document, file, .. } = &mut self.world;
        if worlds::holds_other_work(path) {
            return self.hud.notice.warn(format_args!("{} is not a world, so it was left alone", path.display()));
        }
        match file.edited(document, &self.library).save(path, &Guard { inputs: self.library.files(), existing }) {
            Ok(()) => {
                log::info!("Saved {}", path.display());
                self.hud
                    .notice
                    .tell(format_args!("Saved {}\n{remark}", std::path::absolute(path).unwrap_or_default().display()));
                // Reading it back takes up any effects that were copied beside it.
                self.files.reloader.watch(path.into(), Playable::World(Arc::default()));
                (file.path, file.saved) = (Some(path.into()), Some(document.revision));
            }
            Err(error) => self.hud.notice.warn(format_args!("The world is not saved: {error}")),
        }
    }
}
