//! The world that is open: its document, and how much of that its file, the workers and the recovery folder have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::document::WorldDocument;
use super::file::WorldFile;
use super::sender::WorldSender;
use crate::format::guard::{Existing, Guard};
use crate::format::{Source, worlds};
use crate::sandbox::files::library::Library;
use crate::sandbox::files::recovery::Recovery;
use crate::sandbox::files::reload::Reloader;
use crate::sim::EffectId;
use crate::workers::{SimError, Simulation};
use crate::world::World;
use crate::world::playable::Playable;

pub(crate) struct WorldEditing {
    pub document: WorldDocument,
    pub file: WorldFile,
    pub sender: WorldSender,
    /// The revision that the recovery folder has, if it has one.
    kept: Option<u64>,
}

impl WorldEditing {
    pub fn start(document: WorldDocument) -> std::io::Result<Self> {
        let mut file = WorldFile::default();
        file.saved = Some(document.revision);
        Ok(Self { document, file, sender: WorldSender::start()?, kept: None })
    }

    pub fn is_sent(&self) -> bool {
        self.sender.is_done(&self.document)
    }

    pub fn is_unsaved(&self) -> bool {
        self.file.is_unsaved(&self.document)
    }

    /// Gives unsaved work to the recovery folder, and takes saved work out. Returns whether the folder has any.
    pub fn keep(&mut self, recovery: &Recovery, library: &Library) -> bool {
        let revision = Some(self.document.revision);
        // Asking the file may look at every item, so an answer that still holds is used again.
        let is_still_unsaved = self.kept == revision && self.file.saved != revision;
        if is_still_unsaved {
            return true;
        }
        if self.is_unsaved() {
            recovery.keep_world(Some((self.file.edited(&self.document, library), self.file.path.clone())));
            self.kept = revision;
        } else if self.kept.take().is_some() {
            recovery.keep_world(None);
        }
        self.kept.is_some()
    }

    /// Begins a step of undo.
    pub fn clear(&mut self) {
        self.document.begin_gesture();
        self.document.remove_all(|_| true);
        // What is built next is another world, which must not be saved over this one's file unasked.
        self.forget_file();
    }

    /// Undoes or redoes, and returns whether there was a step to take.
    pub fn step_history(&mut self, step: fn(&mut WorldDocument) -> bool) -> bool {
        let has_stepped = step(&mut self.document);
        if has_stepped && self.document.depth() < self.file.opened_at {
            self.forget_file();
        }
        has_stepped
    }

    fn forget_file(&mut self) {
        self.file.path = None;
        self.file.opened_at = 0;
    }

    /// Notes that the document has just become the world at `path`.
    pub fn mark_opened(&mut self, path: Option<PathBuf>) {
        self.file.path = path;
        self.file.opened_at = self.document.depth();
    }

    /// Notes that the document has just become unsaved work, which was made from this path when it held this text.
    pub fn mark_restored(&mut self, origin: Option<(PathBuf, String)>, reloader: &Reloader) {
        self.mark_opened(None);
        self.file.saved = None;
        // If its file has changed since, saving must ask where.
        if let Some((path, text)) = origin
            && let Ok(on_disk) = Source::File(path.clone()).load_any(None)
            && on_disk.world().is_some_and(|world| world.text.as_deref() == Some(&text))
        {
            self.file.path = Some(path.clone());
            reloader.watch(path, on_disk);
        }
    }

    /// The error is a sentence for the person.
    pub fn save(&mut self, path: &Path, existing: Existing, library: &Library) -> Result<(), String> {
        if worlds::holds_other_work(path) {
            return Err(format!("{} is not a world, so it was left alone", path.display()));
        }
        let guard = Guard { inputs: library.files(), existing };
        let edited = self.file.edited(&self.document, library);
        edited.save(path, &guard).map_err(|error| format!("The world is not saved: {error}"))?;
        self.file.path = Some(path.into());
        self.file.saved = Some(self.document.revision);
        Ok(())
    }
}

/// Adds to the library those effects of the world at `path` that it lacks. Returns the id of each of the world's.
pub(crate) fn add_effects<'a>(
    world: &'a World,
    path: Option<&Path>,
    library: &mut Library,
    reloader: &Reloader,
    simulation: &mut Simulation,
) -> Result<BTreeMap<&'a String, EffectId>, SimError> {
    let mut ids = BTreeMap::new();
    for (name, effect) in &world.effects {
        let source = worlds::source_of(name, path);
        let index = match library.find(&source) {
            Some(index) => index,
            None => {
                reloader.watch_source(&source, Playable::Effect(effect.clone()));
                library.put(source, effect.clone(), simulation)?
            }
        };
        ids.insert(name, EffectId(index as u8));
    }
    Ok(ids)
}
