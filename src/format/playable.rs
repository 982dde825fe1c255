//! Reads what may be an effect or a world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::Content;
use super::designer::YAxis;
use super::error::{LoadError, Problem};
use super::image_source::ImageSource;
use super::source::{Source, read_effect, read_file};
use super::{files, native, presets, worlds};
use crate::effect::aim::Aim;
use crate::effect::rules::suggest;
use crate::world::DamagedBlock;
use crate::world::playable::Playable;

/// [`Source::files`], for an effect or a world.
pub(crate) fn all_files(source: &Source, playable: &Playable) -> Vec<PathBuf> {
    match playable {
        Playable::Effect(effect) => source.files(effect),
        Playable::World(world) => {
            let placed =
                world.effects.iter().flat_map(|(name, effect)| worlds::source_of(name, source.path()).files(effect));
            source.path().map(Into::into).into_iter().chain(placed).collect()
        }
    }
}

/// Fails if an effect that was read from the `source` needs a target, and neither its file nor the `aim` gives one.
pub(crate) fn check_target(source: &Source, playable: &Playable, aim: Aim) -> Result<(), LoadError> {
    match playable {
        Playable::Effect(effect) if aim.target.is_none() => {
            native::check_target(effect).map_err(|problem| problem.in_file(source.to_string()))
        }
        _ => Ok(()),
    }
}

/// Whether the `source` is a file that starts as a recording does.
pub(crate) fn is_recording(source: &Source) -> bool {
    const HEADER_BYTES: usize = 4096;
    let Some(path) = source.path() else { return false };
    path.is_file() && files::read_start(path, HEADER_BYTES).is_ok_and(|start| Content::of(&start) == Content::Recording)
}

/// An error for each damaged block of saved matter in a world that was read from the `source`. The rest can
/// still be played.
pub(crate) fn damage(source: &Source, playable: &Playable) -> Vec<LoadError> {
    let error = |damaged: &DamagedBlock| {
        let message =
            format!("{}. The rest opens in the sandbox, or anywhere once that table is deleted", damaged.message);
        Problem { line: Some(damaged.line), ..Problem::new(message) }.in_file(source.to_string())
    };
    let Some(world) = playable.world() else { return Vec::new() };
    world.damaged.iter().map(error).collect()
}

pub(crate) fn load(source: &Source, y_axis: Option<YAxis>) -> Result<Playable, LoadError> {
    match source {
        Source::Preset(preset) if presets::WORLDS.contains(preset) => Ok(Playable::World(Arc::new(preset.world()))),
        Source::Preset(preset) => Ok(preset.effect().into()),
        Source::File(path) if !path.exists() && is_bare_word(path) => {
            let hint = suggest(&path.to_string_lossy(), presets::listed().map(|preset| preset.name));
            Err(Problem::new(format!("no such file or preset; {hint}")).in_file(path))
        }
        Source::File(path) => {
            let read = |bytes: &[u8], content| match content {
                Content::World => {
                    Ok(Playable::World(Arc::new(worlds::read(&worlds::decode(bytes)?, Some(path), y_axis)?)))
                }
                content => read_effect(bytes, content, ImageSource::Beside(path), y_axis).map(Playable::from),
            };
            read_file(path, read, Playable::about_mut)
        }
    }
}

/// Whether a path has no folder and no extension, and so may be a misspelt preset.
fn is_bare_word(path: &Path) -> bool {
    path.extension().is_none() && path.components().count() == 1
}
