//! The effect being edited.

use std::path::{Path, PathBuf};

use crate::document::recovery::Version;
use crate::document::{self, Content, SaveError};
use crate::effect::{Effect, Origin, rules};
use crate::format::draft::Draft;
use crate::format::guard::{Existing, Guard, WriteError};
use crate::format::save;
use crate::format::unsaved::UnsavedEffect;

/// The effect in a document may break a rule. Such a version is not played.
pub(crate) type Document = document::Document<Effect>;

/// An effect is small, apart from the images that its versions share, so a change is a whole new one.
impl Content for Effect {
    type Change = Self;

    fn apply(&mut self, change: Self) -> Self {
        std::mem::replace(self, change)
    }

    fn is_unchanged_by(&self, change: &Self) -> bool {
        self.is_same(change) && self.origin == change.origin
    }

    fn overlap(_: &Self, _: &Self) -> bool {
        true
    }

    fn changes_to(&self, other: &Self) -> Vec<Self> {
        vec![other.clone()]
    }

    fn change_of_text(&self, on_disk: &Self) -> Self {
        Self { origin: on_disk.origin.clone(), ..self.clone() }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.has_keys_of(other)
    }

    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }
}

impl Document {
    pub fn effect(&self) -> &Effect {
        self.content()
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Effect)) {
        let mut edited = self.effect().clone();
        change(&mut edited);
        self.replace(edited);
    }

    pub fn replace(&mut self, edited: Effect) {
        if !edited.plays_as(self.effect()) || edited.exports != self.effect().exports {
            self.change(edited);
        }
    }

    /// What a save would write.
    pub fn text(&self) -> String {
        save::to_text(self.effect(), self.source.path(), &[])
    }

    /// Makes an edit that adds, moves or removes emitters. The effect's text is rewritten before and after the edit, so
    /// that comments stay with their emitters even if those are also renamed.
    pub fn rearrange<T>(&mut self, change: impl FnOnce(&mut Effect) -> T) -> T {
        let rewrite = |effect: &mut Effect| {
            if effect.origin != Origin::Import {
                effect.origin = Origin::Native(save::to_text(effect, self.source.path(), &[]).into());
            }
        };
        let mut edited = self.effect().clone();
        rewrite(&mut edited);
        let outcome = change(&mut edited);
        rewrite(&mut edited);
        self.replace(edited);
        outcome
    }

    /// The unsaved work, in the form that the recovery folder writes.
    pub fn unsaved(&self) -> Option<Version> {
        if !self.is_dirty() {
            return None;
        }
        let base = self.saved().origin.clone();
        let work = UnsavedEffect { source: self.source.clone(), effect: self.effect().clone(), base };
        Some(Box::new(move |writer, folder| writer.write(folder, &work)))
    }

    pub fn restore_effect(&mut self, UnsavedEffect { mut effect, base, .. }: UnsavedEffect) {
        if self.saved().origin == Origin::Import {
            effect.origin = Origin::Import;
        }
        self.restore(&effect, base);
    }

    /// Call this when the file, or one of its images, has been read again.
    pub fn reread_effect(&mut self, on_disk: Effect) {
        // A saved image is not something to undo, and the history must not keep every version of it.
        self.change_all_versions(|version| {
            for (name, image) in &mut version.images {
                if let Some(newer) = on_disk.images.get(name) {
                    image.clone_from(newer);
                }
            }
        });
        self.reread(on_disk);
    }

    /// A name for a file made from this effect.
    pub fn file_stem(&self) -> String {
        let stem = self.source.path().and_then(Path::file_stem);
        let name = stem.map_or(self.effect().name().into(), |stem| stem.to_string_lossy());
        name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-").to_lowercase()
    }

    pub fn save_to(&mut self, path: &Path, existing: Existing) -> Result<(), SaveError> {
        if path.is_file() && Effect::load(path).is_ok_and(|effect| effect.origin == Origin::Import) {
            return Err(SaveError::OtherWork(path.into(), "another program's file"));
        }
        self.save_with(path, existing, |document, existing| {
            let images = document.source.files(document.effect()).into_iter().skip(1).collect();
            save::save(document.effect(), document.source.path(), path, &Guard { inputs: images, existing })
        })
    }

    /// Writes unsaved edits to a new file, and returns its path. Returns `None` if nothing is unsaved.
    pub fn rescue(&self) -> Option<Result<PathBuf, WriteError>> {
        let write = |path: &Path| {
            if rules::check(self.effect()).is_ok() {
                save::save(self.effect(), self.source.path(), path, &Guard::ONLY_NEW)?;
                Ok(())
            } else {
                Draft::create(path, &Guard::ONLY_NEW)?.finish_with(self.text().as_bytes())?.publish()
            }
        };
        self.is_dirty().then(|| self.rescue_with(&self.file_stem(), write))
    }
}
