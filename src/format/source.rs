//! Where an effect comes from, and reading it from there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::Content;
use super::designer::{self, YAxis};
use super::error::{LoadError, Problem};
use super::image_source::ImageSource;
use super::{files, images, native, presets, text};
use crate::effect::{About, Effect};

// The public constructors are here because `effect` lies below `format`, and may not use its readers.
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
        native::read(text, &mut |name| images::load_sprite(Path::new(name)).map(Arc::new))
            .map_err(|problem| problem.in_file("effect"))
    }

    /// Reads the bytes of any file that [`Effect::load`] reads, and touches no file itself. `images` is asked for the
    /// bytes of each image by the name that the effect gives it, with `/` between folders.
    ///
    /// # Errors
    /// If the bytes are not valid, or an image is not given or not valid.
    pub fn from_bytes(bytes: &[u8], mut images: impl FnMut(&str) -> Option<Vec<u8>>) -> Result<Self, LoadError> {
        effect_from_bytes("effect", bytes, &mut images)
    }

    /// A built-in effect, by the name that `sparkbox list` prints. There are none in wasm.
    #[cfg(not(target_family = "wasm"))]
    pub fn preset(name: &str) -> Option<Self> {
        presets::find(name).map(presets::Preset::effect)
    }
}

/// [`Effect::from_bytes`], with errors that call the file by this `name`.
pub(crate) fn effect_from_bytes(
    name: &str,
    bytes: &[u8],
    images: &mut dyn FnMut(&str) -> Option<Vec<u8>>,
) -> Result<Effect, LoadError> {
    if bytes.len() > files::MAX_EFFECT_BYTES {
        return Err(files::too_large(files::MAX_EFFECT_BYTES).in_file(name));
    }
    read_effect(bytes, Content::of(bytes), ImageSource::Given(images), None).map_err(|problem| problem.in_file(name))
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
        match argument.to_str().and_then(|name| presets::find(name).or(presets::find_world(name))) {
            Some(preset) => Self::Preset(preset),
            None => Self::File(argument.into()),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Preset(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// A file's absolute path, as text.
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
        let frames = effect.images.values().flat_map(|image| image.frame_files.iter().cloned());
        [path.clone()].into_iter().chain(named).chain(frames).collect()
    }

    /// Loads an effect. A world is an error here. `y_axis` overrides an import's guess.
    pub fn load(&self, y_axis: Option<YAxis>) -> Result<Effect, LoadError> {
        match self {
            Self::Preset(preset) => Ok(preset.effect()),
            Self::File(path) => load(path, y_axis),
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

pub(super) fn load(path: &Path, y_axis: Option<YAxis>) -> Result<Effect, LoadError> {
    let read = |bytes: &[u8], content| read_effect(bytes, content, ImageSource::Beside(path), y_axis);
    read_file(path, read, |effect| &mut effect.about)
}

/// Reads a file by its content, not its extension. An effect or a world without a name gets the name of its file.
pub(super) fn read_file<T>(
    path: &Path,
    read: impl FnOnce(&[u8], Content) -> Result<T, Problem>,
    about: fn(&mut T) -> &mut About,
) -> Result<T, LoadError> {
    let (bytes, content) = read_within_limit(path).map_err(|problem| problem.in_file(path))?;
    let mut loaded = read(&bytes, content).map_err(|problem| problem.in_file(path))?;
    let name = &mut about(&mut loaded).name;
    if name.is_empty() {
        *name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
    Ok(loaded)
}

/// Only a world may be larger than an effect, and its start shows that it is one.
fn read_within_limit(path: &Path) -> Result<(Vec<u8>, Content), Problem> {
    let start = files::read_start(path, files::MAX_EFFECT_BYTES + 1)?;
    match Content::of(&start) {
        content if start.len() <= files::MAX_EFFECT_BYTES => Ok((start, content)),
        Content::World => Ok((files::read_at_most(path, files::MAX_WORLD_BYTES)?, Content::World)),
        _ => Err(files::too_large(files::MAX_EFFECT_BYTES)),
    }
}

pub(super) fn read_effect(
    bytes: &[u8],
    content: Content,
    mut images: ImageSource<'_>,
    y_axis: Option<YAxis>,
) -> Result<Effect, Problem> {
    match content {
        #[cfg(sparkbox_runtime)]
        Content::Import => {
            Err(Problem::new("is a Particle Designer or Cocos effect; run `sparkbox convert` on it first"))
        }
        #[cfg(not(sparkbox_runtime))]
        Content::Import | Content::OtherMarkup => designer::read(bytes, &mut images, y_axis),
        Content::Effect | Content::OtherText => {
            native::read(&text::decode_exactly(bytes)?, &mut |name| images.sprite(name).map(Arc::new))
        }
        other => Err(other.not_an_effect()),
    }
}
