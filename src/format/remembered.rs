//! `exports.json`, in which the editor kept each effect's export before effects had `[[export]]` tables. It is only read.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::error::{LoadError, Problem};
use super::{files, text};

const FORMAT: u64 = 1;
const MAX_BYTES: usize = 32 << 20;

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Remembered {
    /// The arguments of `sparkbox export`, under a preset's name or a file's whole path.
    pub exports: BTreeMap<String, Vec<String>>,
}

impl Remembered {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let remembered = files::read_at_most(path, MAX_BYTES).and_then(|bytes| Self::read(&bytes));
        remembered.map_err(|problem| problem.in_file(path))
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, Problem> {
        text::versioned_json(bytes, FORMAT)
    }
}
