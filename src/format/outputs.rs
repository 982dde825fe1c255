//! The files of one save, all of which are named and checked before any is written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{Draft, Finished};
use super::guard::{Guard, WriteError};
use super::{files, images, png_writer};
use crate::effect::sprite::Image;

enum Body {
    Text(String),
    Image(Arc<Image>),
}

/// The files appear on disk in the order in which they were added, so add a file after the files that it names.
#[derive(Default)]
pub(super) struct Outputs(Vec<(PathBuf, Body)>);

impl Outputs {
    pub fn add_text(&mut self, path: &Path, text: String) {
        self.0.push((path.into(), Body::Text(text)));
    }

    pub fn add_image(&mut self, path: PathBuf, image: Arc<Image>) {
        self.0.push((path, Body::Image(image)));
    }

    pub fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, _)| &**path)
    }

    /// Whether each file is there already, and holds just this.
    pub fn is_on_disk(&self) -> bool {
        self.0.iter().rev().all(|(path, body)| match body {
            Body::Text(text) => path.is_file() && files::holds_text(path, text),
            Body::Image(image) => images::load(path).is_ok_and(|found| found == **image),
        })
    }

    pub fn write(self, guard: &Guard) -> Result<(), WriteError> {
        guard.check(self.paths())?;
        let finish = |(path, body): &(PathBuf, Body)| match body {
            Body::Text(text) => Draft::create(path, guard)?.finish_with(text.as_bytes()),
            Body::Image(image) => png_writer::write_sprite(Draft::create(path, guard)?, image),
        };
        let finished = self.0.iter().map(finish).collect::<Result<Vec<_>, _>>()?;
        finished.into_iter().try_for_each(Finished::publish)
    }
}
