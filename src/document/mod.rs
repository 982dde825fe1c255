//! Work that is being edited: its history, how it differs from its file, and its copy in the `recovery` folder.
//!
//! Effects and worlds are each a [`Content`] of the one [`Document`], so they follow the same rules:
//!
//! - A version has its own text. Undo restores the text too, with its comments, and a save changes the text as little
//!   as it can.
//! - A change on disk is a step that can be undone. If there are unsaved edits, it is a conflict for the user to
//!   resolve.
//! - Unsaved work leaves the recovery folder only when it is saved, undone or given up.

// Each module uses only those in the groups above its own.
mod history;
pub(crate) mod recovery;

use std::path::{Path, PathBuf};

use self::history::History;
use self::recovery::Backup;
use crate::effect::Origin;
use crate::format::guard::{Existing, WriteError};
use crate::format::{Source, files};

/// What a document holds.
pub(crate) trait Content: Clone {
    type Change;

    /// Makes a change, and returns the change that undoes it.
    fn apply(&mut self, change: Self::Change) -> Self::Change;
    /// Whether a change would make no difference.
    fn is_unchanged_by(&self, change: &Self::Change) -> bool;
    /// Whether two changes are to the same part.
    fn overlap(first: &Self::Change, second: &Self::Change) -> bool;
    fn changes_to(&self, other: &Self) -> Vec<Self::Change>;
    /// The change that keeps all edits, but takes over the text of the version `on_disk` for later saves.
    fn change_of_text(&self, on_disk: &Self) -> Self::Change;
    /// Whether the two differ only in their texts.
    fn is_same(&self, other: &Self) -> bool;
    /// What its file held when it was read or written.
    fn origin(&self) -> &Origin;
    fn set_origin(&mut self, origin: Origin);
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    #[error("{} is {}, and is never overwritten", .0.display(), .1)]
    OtherWork(PathBuf, &'static str),
    #[error("{} has changed on disk since it was read", .0.display())]
    Changed(PathBuf),
    #[error("{} is read-only", .0.display())]
    ReadOnly(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Changes whenever a document does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

pub(crate) struct Document<C: Content> {
    pub source: Source,
    content: C,
    revision: Revision,
    history: History<C>,
    /// As last read or written.
    saved: C,
    /// A version that appeared on disk while there were unsaved edits.
    pub conflict: Option<C>,
    backup: Backup,
}

impl<C: Content> Document<C> {
    pub fn new(source: Source, content: C) -> Self {
        let saved = content.clone();
        let history = History::new();
        Self {
            source,
            content,
            revision: Revision::default(),
            history,
            saved,
            conflict: None,
            backup: Backup::default(),
        }
    }

    pub fn content(&self) -> &C {
        &self.content
    }

    pub fn saved(&self) -> &C {
        &self.saved
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn is_dirty(&self) -> bool {
        !self.content.is_same(&self.saved)
    }

    /// The file that Save writes. A preset and an import have none.
    pub fn own_path(&self) -> Option<&Path> {
        if *self.saved.origin() == Origin::Import { None } else { self.source.path() }
    }

    pub fn folder(&self) -> &Path {
        self.source.path().map_or(Path::new("."), files::folder_of)
    }

    /// Every edit goes through this method, so that it can be undone.
    pub fn change(&mut self, change: C::Change) {
        self.history.record(self.content.apply(change));
        self.bump_revision();
    }

    pub fn change_without_undo(&mut self, change: impl FnOnce(&mut C)) {
        change(&mut self.content);
        self.bump_revision();
    }

    /// Whether anything has changed since the last gesture ended.
    pub fn is_in_gesture(&self) -> bool {
        self.history.is_in_gesture()
    }

    /// Ends a gesture: all that has changed since the last gesture becomes one step of undo.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture(&self.content);
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> bool {
        self.bump_revision();
        self.history.undo(&mut self.content)
    }

    pub fn redo(&mut self) -> bool {
        self.bump_revision();
        self.history.redo(&mut self.content)
    }

    fn bump_revision(&mut self) {
        self.revision.0 += 1;
    }

    fn change_in_one_step(&mut self, changes: Vec<C::Change>) {
        self.end_gesture();
        for change in changes {
            self.change(change);
        }
        self.end_gesture();
        self.bump_revision();
    }

    /// Takes in a version that has just been read from the file.
    pub fn reread(&mut self, on_disk: C) {
        self.conflict = None;
        let has_new_values = !on_disk.is_same(&self.saved);
        let would_lose_edits = has_new_values && self.is_dirty() && !on_disk.is_same(&self.content);
        if would_lose_edits {
            self.conflict = Some(on_disk);
            self.bump_revision();
        } else if has_new_values {
            self.adopt(on_disk);
        } else if on_disk.origin() != self.saved.origin() {
            self.change_in_one_step(vec![self.content.change_of_text(&on_disk)]);
            self.saved = on_disk;
        }
    }

    /// Goes back to the version on disk, as a step that can be undone.
    pub fn discard(&mut self) {
        let on_disk = self.conflict.take().unwrap_or_else(|| self.saved.clone());
        self.adopt(on_disk);
    }

    fn adopt(&mut self, on_disk: C) {
        self.change_in_one_step(self.content.changes_to(&on_disk));
        self.saved = on_disk;
    }

    /// Keeps the edits, and agrees that saving will replace the version on disk.
    pub fn keep_own_edits(&mut self) {
        if let Some(on_disk) = self.conflict.take() {
            self.saved = on_disk;
        }
        self.bump_revision();
    }

    /// Takes up the `work` that an earlier run left, as a step that can be undone. Its file held `base` then.
    pub fn restore(&mut self, work: &C, base: Origin) {
        if self.own_path().is_some() && *self.saved.origin() != base {
            self.conflict = Some(self.saved.clone());
            self.saved.set_origin(base);
        }
        self.change_in_one_step(self.content.changes_to(work));
    }

    /// Has `write` put the content at `path`, and return it as the file then holds it. With [`Existing::Keep`] it
    /// replaces only the version that was read.
    pub fn save_with(
        &mut self,
        path: &Path,
        mut existing: Existing,
        write: impl FnOnce(&Self, Existing) -> Result<C, WriteError>,
    ) -> Result<(), SaveError> {
        if path.metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly()) {
            return Err(SaveError::ReadOnly(path.into()));
        }
        if existing == Existing::Keep && self.own_path() == Some(path) {
            let is_as_read = matches!(self.saved.origin(), Origin::Native(text) if files::holds_text(path, text));
            if path.is_file() && !is_as_read {
                return Err(SaveError::Changed(path.into()));
            }
            existing = Existing::Replace;
        }
        self.end_gesture();
        self.saved = write(self, existing)?;
        for change in self.content.changes_to(&self.saved) {
            self.content.apply(change);
        }
        self.source = Source::File(path.into());
        self.conflict = None;
        self.bump_revision();
        Ok(())
    }

    /// Saves the work when the program must end without asking and the recovery folder lacks it. `write` gets a new
    /// path with this `stem`, in the document's folder or, if that fails, in the temporary folder.
    pub fn rescue_with(
        &self,
        stem: &str,
        write: impl Fn(&Path) -> Result<(), WriteError>,
    ) -> Result<PathBuf, WriteError> {
        let save_in = |folder: &Path| -> Result<PathBuf, WriteError> {
            let path = files::first_unused(|number| folder.join(format!("{stem}-unsaved-{number}.toml")));
            write(&path)?;
            Ok(path)
        };
        save_in(self.folder()).or_else(|_| save_in(&std::env::temp_dir()))
    }
}

#[cfg(feature = "editor")]
impl<C: Content> Document<C> {
    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }
}

#[cfg(feature = "editor")]
impl<C: Content<Change = C>> Document<C> {
    /// Makes the same change to every version, so that undo does not take it back.
    pub fn change_all_versions(&mut self, change: impl Fn(&mut C)) {
        for version in self.history.changes_mut() {
            change(version);
        }
        change(&mut self.content);
        change(&mut self.saved);
        self.bump_revision();
    }
}
