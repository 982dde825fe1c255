//! The effect being edited: its history, and how it stands with the file on disk.

use std::path::{Path, PathBuf};

use crate::effect::{Effect, Origin, rules};
use crate::format::draft::Draft;
use crate::format::guard::{Existing, Guard, WriteError};
use crate::format::unsaved::UnsavedEffect;
use crate::format::{Source, files, save};

const MOST_UNDO_STEPS: usize = 500;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    #[error("{} is another program's file, and is never overwritten", .0.display())]
    Import(PathBuf),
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

pub(crate) struct Document {
    pub source: Source,
    /// As edited. It may break a rule, in which case it is not played.
    effect: Effect,
    revision: Revision,
    is_dirty: bool,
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
            revision: Revision::default(),
            is_dirty: false,
            undo: Vec::new(),
            redo: Vec::new(),
            conflict: None,
        }
    }

    pub fn saved(&self) -> &Effect {
        &self.saved
    }

    pub fn is_dirty(&self) -> bool {
        self.is_dirty
    }

    pub fn effect(&self) -> &Effect {
        &self.effect
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Effect)) {
        let mut edited = self.effect.clone();
        change(&mut edited);
        self.replace(edited);
    }

    /// The one way in for an edit.
    pub fn replace(&mut self, edited: Effect) {
        if !edited.plays_as(&self.effect) {
            self.effect = edited;
            self.revise();
        }
    }

    /// What a save would write.
    pub fn text(&self) -> String {
        save::to_text(&self.effect, self.source.path(), &[])
    }

    /// An edit that adds, moves or removes emitters. The effect's text is brought up to date on either side of it, so
    /// that comments stay with their emitters even if those are renamed too.
    pub fn rearrange<T>(&mut self, change: impl FnOnce(&mut Effect) -> T) -> T {
        let rewrite = |effect: &mut Effect| {
            if effect.origin != Origin::Import {
                effect.origin = Origin::Native(save::to_text(effect, self.source.path(), &[]).into());
            }
        };
        let mut edited = self.effect.clone();
        rewrite(&mut edited);
        let outcome = change(&mut edited);
        rewrite(&mut edited);
        self.replace(edited);
        outcome
    }

    fn revise(&mut self) {
        self.revision.0 += 1;
        self.is_dirty = !same(&self.effect, &self.saved);
    }

    pub fn unsaved(&self) -> Option<UnsavedEffect> {
        let work = || UnsavedEffect {
            source: self.source.clone(),
            effect: self.effect.clone(),
            base: self.saved.origin.clone(),
        };
        self.is_dirty.then(work)
    }

    /// Takes up the edits that an earlier run left, as a step that can be undone.
    pub fn restore(&mut self, UnsavedEffect { mut effect, base, .. }: UnsavedEffect) {
        if self.saved.origin == Origin::Import {
            effect.origin = Origin::Import;
        } else if self.own_path().is_some() && self.saved.origin != base {
            self.conflict = Some(self.saved.clone());
            self.saved.origin = base;
        }
        self.effect = effect;
        self.settle();
        self.revise();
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
            let later = self.go_to(earlier);
            self.redo.push(later);
        }
    }

    pub fn redo(&mut self) {
        self.settle();
        if let Some(later) = self.redo.pop() {
            let earlier = self.go_to(later);
            self.undo.push(earlier);
        }
    }

    fn go_to(&mut self, version: Effect) -> Effect {
        self.settled = version.clone();
        let left = std::mem::replace(&mut self.effect, version);
        self.revise();
        left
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
        self.revise();
    }

    /// Keeps the edits, and agrees that saving will replace the version on disk.
    pub fn overrule(&mut self) {
        self.conflict.take().into_iter().for_each(|on_disk| self.saved = on_disk);
        self.revise();
    }

    /// Hears that the file has been read again.
    pub fn reread(&mut self, on_disk: Effect) {
        // A saved image is not something to undo, and the history must not keep every version of it.
        for version in self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.settled, &mut self.effect]) {
            for (name, image) in &mut version.images {
                on_disk.images.get(name).inspect(|newer| image.clone_from(newer));
            }
            // Each version is saved into its own text, so that undo brings comments back. Nor may undo lose new ones.
            if on_disk.origin != self.saved.origin {
                version.origin = on_disk.origin.clone();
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
        self.revise();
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
        let on_disk = path.is_file().then(|| Effect::load(path));
        if matches!(&on_disk, Some(Ok(effect)) if effect.origin == Origin::Import) {
            return Err(SaveError::Import(path.into()));
        }
        if path.metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly()) {
            return Err(SaveError::ReadOnly(path.into()));
        }
        if existing == Existing::Keep && self.own_path() == Some(path) {
            if on_disk.is_some_and(|on_disk| !on_disk.is_ok_and(|effect| effect.origin == self.saved.origin)) {
                return Err(SaveError::Changed(path.into()));
            }
            existing = Existing::Replace;
        }
        self.settle();
        let images = self.source.files(&self.effect).into_iter().skip(1).collect();
        self.saved = save::save(&self.effect, self.source.path(), path, &Guard { inputs: images, existing })?;
        (self.effect, self.settled) = (self.saved.clone(), self.saved.clone());
        (self.source, self.conflict) = (Source::File(path.into()), None);
        self.revise();
        Ok(())
    }

    /// Writes unsaved edits to a new file, when the program must end without asking and has no recovery folder.
    pub fn rescue(&self) -> Option<Result<PathBuf, WriteError>> {
        let save_in = |folder: &Path| -> Result<PathBuf, WriteError> {
            let path = files::first_unused(|number| folder.join(format!("{}-unsaved-{number}.toml", self.file_stem())));
            if rules::check(&self.effect).is_ok() {
                save::save(&self.effect, self.source.path(), &path, &Guard::ONLY_NEW)?;
            } else {
                let text = save::to_text(&self.effect, self.source.path(), &[]);
                Draft::create(&path, &Guard::ONLY_NEW)?.holding(text.as_bytes())?.publish()?;
            }
            Ok(path)
        };
        self.is_dirty().then(|| save_in(self.folder()).or_else(|_| save_in(&std::env::temp_dir())))
    }
}
