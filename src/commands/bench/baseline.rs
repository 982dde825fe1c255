//! An earlier run's JSON, to set a new run beside.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::format::{LoadError, Problem, files, versioned_json};

/// Enough for a report of a thousand runs of each of 256 thread counts.
const MAX_BYTES: usize = 128 << 20;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Baseline {
    pub scene: String,
    pub mode: String,
    pub draw: Option<String>,
    pub size: [u32; 2],
    pub rows: Vec<EarlierRow>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct EarlierRow {
    pub threads: usize,
    pub fps: f64,
    pub particles: f64,
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        files::read_at_most(path, MAX_BYTES)
            .and_then(|bytes| Self::read(&bytes))
            .map_err(|problem| problem.in_file(path))
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, Problem> {
        let hint = |message| Problem::new(format!("{message}; a baseline is what `sparkbox bench --json` writes"));
        let baseline: Self = versioned_json(bytes, 1).map_err(|problem| hint(problem.message))?;
        if baseline.rows.is_empty() || baseline.rows.iter().any(|row| row.fps <= 0.0) {
            return Err(hint("needs rows, each with an `fps` above zero".into()));
        }
        Ok(baseline)
    }

    pub fn row(&self, threads: usize) -> Option<&EarlierRow> {
        self.rows.iter().find(|row| row.threads == threads)
    }
}
