//! The flags with which the editor last exported each effect, in one JSON file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::draft::replace_json;
use super::error::{LoadError, Problem};
use super::guard::WriteError;
use super::{files, text};

const FORMAT: u64 = 1;
const MAX_BYTES: usize = 32 << 20;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Remembered {
    format: u64,
    /// The arguments of `sparkbox export`, under a preset's name or a file's whole path.
    pub exports: BTreeMap<String, Vec<String>>,
}

impl Default for Remembered {
    fn default() -> Self {
        Self { format: FORMAT, exports: BTreeMap::new() }
    }
}

impl Remembered {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let read = || {
            files::read_at_most(path, MAX_BYTES)
                .and_then(|bytes| Self::read(&bytes))
                .map_err(|problem| problem.in_file(path))
        };
        if path.exists() { read() } else { Ok(Self::default()) }
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, Problem> {
        text::versioned_json(bytes, FORMAT)
    }

    pub fn save(&self, path: &Path) -> Result<(), WriteError> {
        std::fs::create_dir_all(files::folder_of(path)).map_err(|error| WriteError::Io(path.into(), error))?;
        replace_json(path, self)
    }
}
