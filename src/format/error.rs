//! What is wrong with a file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

pub(super) const BACKSLASH_HINT: &str = "in double quotes a backslash starts an escape, so write / between folders";

/// A fault in a file. [`Problem::in_file`] adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub line: Option<usize>,
    pub message: String,
    /// Another file that causes the fault, such as a missing image.
    pub cause: Option<PathBuf>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), cause: None }
    }

    /// Places the fault on the line that holds byte `offset` of `text`.
    pub fn at(self, text: impl AsRef<[u8]>, offset: usize) -> Self {
        let breaks = text.as_ref().iter().take(offset).filter(|&&byte| byte == b'\n').count();
        Self { line: Some(breaks + 1), ..self }
    }

    pub fn about(self, key: &str) -> Self {
        Self { message: format!("`{}`: {}", excerpt(key), self.message), ..self }
    }

    pub fn in_file(self, path: impl Into<PathBuf>) -> LoadError {
        LoadError { path: path.into(), problem: self }
    }
}

/// The start of some text from a file, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    const MAX_LETTERS: usize = 48;
    let line = text.trim().lines().next().unwrap_or_default();
    let shown: String = line.chars().take(MAX_LETTERS).collect();
    if shown.len() < text.trim().len() { shown + "…" } else { shown }
}

/// Spells out control characters, which a terminal would obey and a person would not see.
pub(crate) fn escape_controls(line: &str) -> String {
    let spelt = |character: char| match character {
        '\u{8}' => "\\b".into(),
        '\u{c}' => "\\f".into(),
        _ if character.is_control() => character.escape_default().collect(),
        _ => character.to_string(),
    };
    line.chars().map(spelt).collect()
}

/// Why an effect could not be read.
#[derive(Clone, Debug)]
pub struct LoadError {
    path: PathBuf,
    pub(crate) problem: Problem,
}

impl LoadError {
    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault, from 1, where there is one.
    pub fn line(&self) -> Option<usize> {
        self.problem.line
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
        f.write_str(&escape_controls(&format!("{}{line}: {}", self.path.display(), self.problem.message)))
    }
}

impl std::error::Error for LoadError {}
