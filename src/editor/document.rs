//! The effect being edited: its history, and how it stands with the file on disk.

use std::path::{Path, PathBuf};

use crate::effect::{Effect, Origin};
use crate::format::files::{self, Existing, WriteError};
use crate::format::{self, Source, save};

const MOST_UNDO_STEPS: usize = 500;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    #[error("{} is another program's file, and is never overwritten", .0.display())]
    Import(PathBuf),
    #[error("{} has changed on disk since it was read", .0.display())]
    Changed(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub(crate) struct Document {
    pub source: Source,
    /// As edited. It may break a rule, in which case it is not played.
    pub effect: Effect,
    /// As last read or written.
    saved: Effect,
    /// As it was after the last finished gesture.
    settled: Effect,
    undo: Vec<Effect>,
    redo: Vec<Effect>,
    /// A version that appeared on disk while there were unsaved edits.
    pub conflict: Option<Effect>,
}

fn same(a: &Effect, b: &Effect) -> bool {
    a.about == b.about && a.emitters == b.emitters
}

impl Document {
    pub fn new(source: Source, effect: Effect) -> Self {
        Self {
            source,
            saved: effect.clone(),
            settled: effect.clone(),
            effect,
            undo: Vec::new(),
            redo: Vec::new(),
            conflict: None,
        }
    }

    pub fn saved(&self) -> &Effect {
        &self.saved
    }

    pub fn is_dirty(&self) -> bool {
        !same(&self.effect, &self.saved)
    }

    /// Ends a gesture: all that has changed since the last becomes one step of undo.
    pub fn settle(&mut self) {
        if !same(&self.effect, &self.settled) {
            self.undo.push(std::mem::replace(&mut self.settled, self.effect.clone()));
            self.undo.drain(..self.undo.len().saturating_sub(MOST_UNDO_STEPS));
            self.redo.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.settle();
        if let Some(earlier) = self.undo.pop() {
            let later = self.restore(earlier);
            self.redo.push(later);
        }
    }

    pub fn redo(&mut self) {
        self.settle();
        if let Some(later) = self.redo.pop() {
            let earlier = self.restore(later);
            self.undo.push(earlier);
        }
    }

    fn restore(&mut self, version: Effect) -> Effect {
        self.settled = version.clone();
        std::mem::replace(&mut self.effect, version)
    }

    pub fn discard(&mut self) {
        let on_disk = self.conflict.take().unwrap_or_else(|| self.saved.clone());
        self.adopt(on_disk);
    }

    /// Takes the version on disk, as a step that can be undone.
    fn adopt(&mut self, on_disk: Effect) {
        self.settle();
        (self.effect, self.saved) = (on_disk.clone(), on_disk);
        self.settle();
    }

    /// Keeps the edits, and agrees that saving will replace the version on disk.
    pub fn overrule(&mut self) {
        self.conflict.take().into_iter().for_each(|on_disk| self.saved = on_disk);
    }

    /// Hears that the file has been read again.
    pub fn reread(&mut self, on_disk: Effect) {
        // A saved image is not something to undo, and the history must not keep every version of it.
        for version in self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.settled, &mut self.effect]) {
            for (name, image) in &mut version.images {
                on_disk.images.get(name).inspect(|newer| image.clone_from(newer));
            }
        }
        self.conflict = None;
        if !self.is_dirty() {
            self.adopt(on_disk);
        } else if same(&on_disk, &self.saved) {
            self.saved = on_disk;
        } else {
            self.conflict = Some(on_disk);
        }
    }

    /// The file that Save writes. A preset and an import have none.
    pub fn own_path(&self) -> Option<&Path> {
        self.source.path().filter(|_| self.saved.origin != Origin::Import)
    }

    pub fn folder(&self) -> &Path {
        self.source.path().map_or(Path::new("."), files::folder_of)
    }

    /// A name for a file made from this effect.
    pub fn file_stem(&self) -> String {
        let name = self
            .source
            .path()
            .and_then(Path::file_stem)
            .map_or(self.effect.name().into(), |stem| stem.to_string_lossy());
        name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-").to_lowercase()
    }

    /// Writes the effect to `path`. With [`Existing::Keep`] it replaces only the version that it was read from.
    pub fn save_to(&mut self, path: &Path, mut existing: Existing) -> Result<(), SaveError> {
        let on_disk = path.is_file().then(|| format::load(path, None));
        if matches!(&on_disk, Some(Ok(effect)) if effect.origin == Origin::Import) {
            return Err(SaveError::Import(path.into()));
        }
        if existing == Existing::Keep && self.own_path() == Some(path) {
            if on_disk.is_some_and(|on_disk| !on_disk.is_ok_and(|effect| effect.origin == self.saved.origin)) {
                return Err(SaveError::Changed(path.into()));
            }
            existing = Existing::Replace;
        }
        self.settle();
        self.saved = save::save(&self.with_saved_text(), self.source.path(), path, existing)?;
        (self.effect, self.settled) = (self.saved.clone(), self.saved.clone());
        (self.source, self.conflict) = (Source::File(path.into()), None);
        Ok(())
    }

    fn with_saved_text(&self) -> Effect {
        Effect { origin: self.saved.origin.clone(), ..self.effect.clone() }
    }

    /// Writes unsaved edits to a new file, when the program must end without asking.
    pub fn rescue(&self) -> Option<Result<PathBuf, WriteError>> {
        let save_in = |folder: &Path| {
            let path = files::first_unused(|number| folder.join(format!("{}-unsaved-{number}.toml", self.file_stem())));
            save::save(&self.with_saved_text(), self.source.path(), &path, Existing::Keep).map(|_| path)
        };
        self.is_dirty().then(|| save_in(self.folder()).or_else(|_| save_in(&std::env::temp_dir())))
    }
}
