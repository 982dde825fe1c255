//! Saves the document, or finds what must be asked first.

use std::path::{Path, PathBuf};

use super::dialogs::Dialog;
use super::document::Document;
use crate::document::SaveError;
use crate::effect::{Effect, rules};
use crate::format::guard::{Existing, WriteError};

pub(super) enum SaveOutcome {
    /// `left` is what the document's source held before the save.
    Saved {
        path: PathBuf,
        left: Box<Effect>,
    },
    Ask(Dialog),
}

/// Saves to the document's own file or, if it has none, asks for one.
pub(super) fn save(document: &mut Document) -> Result<SaveOutcome, String> {
    match document.own_path().map(Path::to_owned) {
        Some(path) => write(document, &path, Existing::Keep),
        None => Ok(SaveOutcome::Ask(Dialog::save_as(document))),
    }
}

/// Adds `.toml` to a name that lacks it.
pub(super) fn save_as(document: &mut Document, path: PathBuf) -> Result<SaveOutcome, String> {
    let has_extension = path.extension().is_some_and(|extension| extension == "toml");
    let path = if has_extension { path } else { path.with_added_extension("toml") };
    write(document, &path, Existing::Keep)
}

pub(super) fn write(document: &mut Document, path: &Path, existing: Existing) -> Result<SaveOutcome, String> {
    rules::check(document.effect()).map_err(|broken| format!("Mend `{}` first: {}", broken.key, broken.message))?;
    let left = Box::new(document.saved().clone());
    let question = match document.save_to(path, existing) {
        Ok(()) => return Ok(SaveOutcome::Saved { path: path.into(), left }),
        Err(SaveError::Write(WriteError::Refused(refusal))) if refusal.needs_only_force() => {
            Dialog::Replace(path.into(), refusal.reasons())
        }
        Err(read_only @ SaveError::ReadOnly(_)) => Dialog::ReadOnly(read_only.to_string()),
        Err(changed @ SaveError::Changed(_)) => Dialog::Replace(path.into(), changed.to_string()),
        Err(error) => return Err(error.to_string()),
    };
    Ok(SaveOutcome::Ask(question))
}
