//! Where the images that an effect names come from.

use std::path::Path;

use super::error::Problem;
use super::{files, frames, images};
use crate::effect::sprite::Image;

pub(super) enum ImageSource<'a> {
    /// The folder of the effect with this path.
    Beside(&'a Path),
    /// A function from the game, which gives the bytes of a file, by its name with `/` between folders.
    Given(&'a mut dyn FnMut(&str) -> Option<Vec<u8>>),
}

impl ImageSource<'_> {
    /// An image, or the frames of a folder or of an atlas.
    pub fn sprite(&mut self, name: &str) -> Result<Image, Problem> {
        if let Self::Beside(effect) = self {
            return images::load_named(effect, name);
        }
        let name = &name.replace('\\', "/");
        let path = Path::new(name);
        let image = self.given_bytes(name).and_then(|bytes| {
            if frames::is_atlas(&bytes) {
                frames::of_atlas(&bytes, path, |picture| self.texture(&picture.to_string_lossy()))
            } else {
                images::decode(&bytes)
            }
        });
        image.map_err(|problem| images::blamed(problem, "the image", path))
    }

    /// A plain image.
    pub fn texture(&mut self, name: &str) -> Result<Image, Problem> {
        if let Self::Beside(effect) = self {
            return images::load(&effect.with_file_name(name));
        }
        let image = self.given_bytes(name).and_then(|bytes| images::decode(&bytes));
        image.map_err(|problem| images::blamed(problem, "the image", Path::new(name)))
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

    fn given_bytes(&mut self, name: &str) -> Result<Vec<u8>, Problem> {
        let Self::Given(find) = self else { unreachable!("files are read by their paths") };
        match find(&name.replace('\\', "/")) {
            Some(bytes) if bytes.len() > images::MAX_BYTES => Err(files::too_large(images::MAX_BYTES)),
            Some(bytes) => Ok(bytes),
            None => Err(Problem::new("was not given with the effect")),
        }
    }
}
