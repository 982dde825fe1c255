//! Work that has not been saved, as a folder: `work.json`, and a PNG for each image that it names.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::draft::{Draft, replace_json};
use super::guard::{Guard, WriteError};
use super::{LoadError, Problem, Source, files, images, native, png_writer, presets, save, worlds};
use crate::effect::sprite::Image;
use crate::effect::{Effect, Origin};
use crate::world::World;

pub(crate) const INDEX: &str = "work.json";
const FORMAT: u64 = 1;
const EFFECT: &str = "unsaved effect";
const WORLD: &str = "unsaved world";
/// The index holds the edited text and its base, and JSON's escapes may double each.
const MAX_INDEX_BYTES: usize = 4 * files::MAX_WORLD_BYTES;

/// An effect in the middle of being edited.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UnsavedEffect {
    pub source: Source,
    pub effect: Effect,
    /// What the source held when it was last read or written.
    pub base: Origin,
}

/// A world in the middle of being edited.
pub(crate) struct UnsavedWorld {
    pub world: World,
    pub file: Option<PathBuf>,
    /// What that file held when it was last read or written.
    pub base: Origin,
    /// The effects that can no longer be read, each with the reason. The world has blank ones in their place.
    pub missing: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Index {
    sparkbox: String,
    format: u64,
    pub name: String,
    file: Option<PathBuf>,
    preset: Option<String>,
    base: Option<String>,
    toml: String,
    /// The number in each image's file name.
    images: BTreeMap<String, u64>,
}

/// The absolute path, or `None` if it is not Unicode, which JSON cannot hold. The edits are then offered without a
/// file.
fn rooted(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
}

fn text_of(origin: &Origin) -> Option<String> {
    if let Origin::Native(text) = origin { Some(text.to_string()) } else { None }
}

fn image_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("image-{number}.png"))
}

impl Index {
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let path = folder.join(INDEX);
        files::read_at_most(&path, MAX_INDEX_BYTES).and_then(|bytes| Self::read(&bytes)).map_err(|e| e.in_file(path))
    }

    /// What the person knows the work by: the name of its file, if it has one.
    pub fn title(&self) -> &str {
        self.file.as_deref().and_then(Path::file_name).and_then(OsStr::to_str).unwrap_or(&self.name)
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, Problem> {
        super::text::versioned_json(bytes, FORMAT)
    }

    pub fn is_world(&self) -> bool {
        self.sparkbox == WORLD
    }

    pub fn world(&self, folder: &Path) -> Result<UnsavedWorld, LoadError> {
        let mut missing = BTreeMap::new();
        let mut effect = |name: &str| {
            Ok(worlds::read_effect(name, None, None).unwrap_or_else(|problem| {
                missing.insert(name.to_owned(), problem.message);
                Arc::new(presets::BLANK.effect())
            }))
        };
        let world =
            worlds::read_with(&self.toml, &mut effect).map_err(|problem| problem.in_file(folder.join(INDEX)))?;
        let base = self.base.as_deref().map_or(Origin::Nothing, |text| Origin::Native(text.into()));
        Ok(UnsavedWorld { world, file: self.file.clone(), base, missing })
    }

    #[cfg_attr(not(any(test, feature = "editor")), expect(dead_code, reason = "only the editor restores an effect"))]
    pub fn work(&self, folder: &Path) -> Result<UnsavedEffect, LoadError> {
        let mut image = |name: &str| {
            let number = self.images.get(name).ok_or_else(|| Problem::new(format!("lacks the image {name}")))?;
            images::load(&image_path(folder, *number)).map(Arc::new)
        };
        let mut effect = native::read_unfinished(&self.toml, &mut image).map_err(|e| e.in_file(folder.join(INDEX)))?;
        effect.about.name.clone_from(&self.name);
        let preset = self.preset.as_deref().and_then(presets::find).unwrap_or(&presets::BLANK);
        let source = self.file.clone().map_or(Source::Preset(preset), Source::File);
        Ok(UnsavedEffect {
            source,
            effect,
            base: self.base.as_deref().map_or(Origin::Import, |text| Origin::Native(text.into())),
        })
    }
}

/// Keeps one folder up to date. The folder holds a complete version even if the program stops in mid-write.
#[derive(Default)]
pub(crate) struct UnsavedWriter {
    /// The images in the folder, each with the number in its file name.
    written: Vec<(Arc<Image>, u64)>,
}

impl UnsavedWriter {
    #[cfg_attr(not(any(test, feature = "editor")), expect(dead_code, reason = "only the editor changes an effect"))]
    pub fn write(
        &mut self,
        folder: &Path,
        UnsavedEffect { source, effect, base }: &UnsavedEffect,
    ) -> Result<(), WriteError> {
        let images = effect.images.iter().map(|(name, image)| Ok((name.clone(), self.image(folder, image)?)));
        let index = Index {
            images: images.collect::<Result<_, WriteError>>()?,
            sparkbox: EFFECT.into(),
            format: FORMAT,
            name: effect.about.name.clone(),
            file: source.path().and_then(rooted),
            preset: if let Source::Preset(preset) = source { Some(preset.name.into()) } else { None },
            base: text_of(base),
            toml: save::to_text(effect, source.path(), &[]),
        };
        self.publish(folder, &index)
    }

    pub fn write_world(
        &mut self,
        folder: &Path,
        edited: &worlds::Edited,
        file: Option<&Path>,
        base: &Origin,
    ) -> Result<(), WriteError> {
        let name = &edited.world.about.name;
        let index = Index {
            sparkbox: WORLD.into(),
            format: FORMAT,
            name: if name.is_empty() { "A world".into() } else { name.clone() },
            file: file.and_then(rooted),
            preset: None,
            base: text_of(base),
            toml: edited.rooted_text(),
            images: BTreeMap::new(),
        };
        self.publish(folder, &index)
    }

    fn publish(&mut self, folder: &Path, index: &Index) -> Result<(), WriteError> {
        replace_json(&folder.join(INDEX), index)?;
        let is_unused = |number: u64| index.images.values().all(|&used| used != number);
        for (_, number) in self.written.extract_if(.., |(_, number)| is_unused(*number)) {
            // A file that cannot be removed now is removed later with the folder.
            let _ = std::fs::remove_file(image_path(folder, number));
        }
        Ok(())
    }

    fn image(&mut self, folder: &Path, image: &Arc<Image>) -> Result<u64, WriteError> {
        if let Some((_, number)) = self.written.iter().find(|(known, _)| Arc::ptr_eq(known, image)) {
            return Ok(*number);
        }
        let number = (1..).find(|&number| !image_path(folder, number).exists()).expect("the names never run out");
        png_writer::write_sprite(Draft::create(&image_path(folder, number), &Guard::ONLY_NEW)?, image)?.publish()?;
        self.written.push((image.clone(), number));
        Ok(number)
    }
}
