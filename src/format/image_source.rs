//! Where the images that an effect names come from.

use std::path::Path;

use super::error::Problem;
use super::{files, frames, images};
use crate::effect::sprite::Image;

/// A function from the game, which gives the bytes of a file, by its name with `/` between folders.
type FindFile<'a> = dyn FnMut(&str) -> Option<Vec<u8>> + 'a;

pub(super) enum ImageSource<'a> {
    /// The folder of the effect with this path.
    Beside(&'a Path),
    Given(&'a mut FindFile<'a>),
}

impl ImageSource<'_> {
    /// An image, or the frames of a folder or of an atlas.
    pub fn sprite(&mut self, name: &str) -> Result<Image, Problem> {
        match self {
            Self::Beside(effect) => images::load_named(effect, name),
            Self::Given(find) => given_sprite(find, &with_forward_slashes(name)),
        }
    }

    /// A plain image.
    pub fn texture(&mut self, name: &str) -> Result<Image, Problem> {
        match self {
            Self::Beside(effect) => images::load(&effect.with_file_name(name)),
            Self::Given(find) => given_texture(find, name),
        }
    }

    /// Whether a file of this name should be in the effect's folder, and is not.
    pub fn lacks_file(&self, name: &str) -> bool {
        matches!(self, Self::Beside(effect) if !effect.with_file_name(name).exists())
    }

    /// The name as it is spelt on disk.
    pub fn spelling_of(&self, name: &str) -> String {
        let respelt = match self {
            Self::Beside(effect) if self.lacks_file(name) => files::spelt_in_any_case(files::folder_of(effect), name),
            _ => None,
        };
        respelt.unwrap_or_else(|| name.into())
    }
}

fn with_forward_slashes(name: &str) -> String {
    name.replace('\\', "/")
}

fn given_sprite(find: &mut FindFile<'_>, name: &str) -> Result<Image, Problem> {
    let path = Path::new(name);
    let image = given_bytes(find, name).and_then(|bytes| {
        if frames::is_atlas(&bytes) {
            frames::of_atlas(&bytes, path, |picture| given_texture(find, &picture.to_string_lossy()))
        } else {
            images::decode(&bytes)
        }
    });
    image.map_err(|problem| images::blamed(problem, "the image", path))
}

fn given_texture(find: &mut FindFile<'_>, name: &str) -> Result<Image, Problem> {
    let image = given_bytes(find, &with_forward_slashes(name)).and_then(|bytes| images::decode(&bytes));
    image.map_err(|problem| images::blamed(problem, "the image", Path::new(name)))
}

fn given_bytes(find: &mut FindFile<'_>, name: &str) -> Result<Vec<u8>, Problem> {
    match find(name) {
        Some(bytes) if bytes.len() > images::MAX_BYTES => Err(files::too_large(images::MAX_BYTES)),
        Some(bytes) => Ok(bytes),
        None => Err(Problem::new("was not given with the effect")),
    }
}
