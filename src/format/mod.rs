//! Bytes to and from effects: a module for each format, and the built-in presets.

mod content;
mod designer;
pub(crate) mod draft;
mod error;
pub(crate) mod files;
pub(crate) mod guard;
pub(crate) mod images;
pub(crate) mod native;
pub(crate) mod presets;
pub(crate) mod recording;
#[cfg(feature = "editor")]
pub(crate) mod remembered;
pub(crate) mod save;
#[cfg(test)]
pub(crate) mod tests;
mod text;
pub(crate) mod unsaved;
pub(crate) mod worlds;

use crate::effect::aim::Aim;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use designer::YAxis;
pub use error::LoadError;
pub(crate) use error::{Problem, escape_controls};

use self::content::Content;
use crate::effect::rules::suggest;
use crate::effect::{About, Effect};
use crate::world::playable::Playable;

impl Effect {
    /// Reads a native, Particle Designer or Cocos effect file, with the images that it names.
    ///
    /// # Errors
    /// If a file cannot be read or is not valid. The error names the file, the line and the key.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        load(path.as_ref(), None)
    }

    /// Reads the text of a native effect file. Images are looked for from the current folder.
    ///
    /// # Errors
    /// If the text is not valid, or an image cannot be read.
    pub fn from_toml(text: &str) -> Result<Self, LoadError> {
        native::read(text, &mut |name| images::load(Path::new(name)).map(Arc::new))
            .map_err(|problem| problem.in_file("effect"))
    }

    /// A built-in effect, by the name that `sparkbox list` prints.
    pub fn preset(name: &str) -> Option<Self> {
        presets::find(name).map(presets::Preset::effect)
    }
}

/// Where an effect or a world comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Preset(&'static presets::Preset),
    File(PathBuf),
}

impl Source {
    /// A preset's name, or else a path. `./fire` names a file called `fire`.
    pub fn named(argument: &Path) -> Self {
        argument
            .to_str()
            .and_then(|name| presets::find(name).or(presets::find_world(name)))
            .map_or_else(|| Self::File(argument.into()), Self::Preset)
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Preset(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// A file's path as text that finds it from any folder.
    pub fn rooted_name(&self) -> Option<String> {
        Some(std::path::absolute(self.path()?).ok()?.display().to_string())
    }

    pub fn file_name(&self) -> Option<&str> {
        self.path()?.file_name()?.to_str()
    }

    /// The files that `effect`, which was read from here, is made of or names.
    pub fn files(&self, effect: &Effect) -> Vec<PathBuf> {
        let Self::File(path) = self else { return Vec::new() };
        let named = effect.images.keys().chain(&effect.unused_image).map(|name| files::beside(path, name));
        [path.clone()].into_iter().chain(named).collect()
    }

    /// The same, for an effect or a world.
    pub fn all_files(&self, playable: &Playable) -> Vec<PathBuf> {
        match playable {
            Playable::Effect(effect) => self.files(effect),
            Playable::World(world) => {
                let placed =
                    world.effects.iter().flat_map(|(name, effect)| worlds::source_of(name, self.path()).files(effect));
                self.path().map(Into::into).into_iter().chain(placed).collect()
            }
        }
    }

    /// An effect, and not a world. `y_axis` overrides an import's guess.
    pub fn load(&self, y_axis: Option<YAxis>) -> Result<Effect, LoadError> {
        match self {
            Self::Preset(preset) => Ok(preset.effect()),
            Self::File(path) => load(path, y_axis),
        }
    }

    /// For what was read from here, and is to be started with this `aim`.
    pub fn check_target(&self, playable: &Playable, aim: Aim) -> Result<(), LoadError> {
        match playable {
            Playable::Effect(effect) if aim.target.is_none() => {
                native::check_target(effect).map_err(|problem| problem.in_file(self.to_string()))
            }
            _ => Ok(()),
        }
    }

    pub fn load_any(&self, y_axis: Option<YAxis>) -> Result<Playable, LoadError> {
        match self {
            Self::Preset(preset) if presets::WORLDS.contains(preset) => Ok(Playable::World(Arc::new(preset.world()))),
            Self::Preset(preset) => Ok(preset.effect().into()),
            Self::File(path) if !path.exists() && path.extension().is_none() && path.components().count() == 1 => {
                let hint = suggest(&path.to_string_lossy(), presets::listed().map(|preset| preset.name));
                Err(Problem::new(format!("no such file or preset; {hint}")).in_file(path))
            }
            Self::File(path) => {
                let read = |bytes: Vec<u8>| match Content::of(&bytes) {
                    Content::World => {
                        Ok(Playable::World(Arc::new(worlds::read(&text::decode_exactly(&bytes)?, Some(path), y_axis)?)))
                    }
                    content => read_effect(&bytes, content, path, y_axis).map(Playable::from),
                };
                let mut playable = files::read_at_most(path, files::MAX_EFFECT_BYTES)
                    .and_then(read)
                    .map_err(|problem| problem.in_file(path))?;
                name_after_file(playable.about_mut(), path);
                Ok(playable)
            }
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Preset(preset) => f.write_str(preset.name),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

/// Goes by the file's content, not its name.
pub(crate) fn load(path: &Path, y_axis: Option<YAxis>) -> Result<Effect, LoadError> {
    let read = |bytes: Vec<u8>| read_effect(&bytes, Content::of(&bytes), path, y_axis);
    let mut effect =
        files::read_at_most(path, files::MAX_EFFECT_BYTES).and_then(read).map_err(|problem| problem.in_file(path))?;
    name_after_file(&mut effect.about, path);
    Ok(effect)
}

fn read_effect(bytes: &[u8], content: Content, path: &Path, y_axis: Option<YAxis>) -> Result<Effect, Problem> {
    match content {
        Content::Import | Content::OtherMarkup => designer::read(bytes, path, y_axis),
        Content::Effect | Content::OtherText => {
            native::read(&text::decode_exactly(bytes)?, &mut |name| images::load_named(path, name).map(Arc::new))
        }
        other => Err(other.is_no_effect()),
    }
}

fn name_after_file(about: &mut About, path: &Path) {
    if about.name.is_empty() {
        about.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
}
