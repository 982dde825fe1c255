//! The one check that every writer passes, so that no slip on the command line destroys a file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::content::{self, Content};
use super::files::{self, MAX_EFFECT_BYTES};

/// The most files that a refusal names. An export of frames can have thousands of files in its way.
const MAX_NAMED: usize = 100;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WriteError {
    #[error("{0}")]
    Refused(Refusal),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

/// What to do about a file that is already there, and is not an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Existing {
    Keep,
    Replace,
    /// Replace it unless it is of a kind that sparkbox reads. A report does so without being asked.
    ReplaceUnlessReadable,
    /// Replace it only if sparkbox has exported it.
    ReplaceExports,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Obstacle {
    Exists,
    /// The file is this input, perhaps under another name.
    Input(PathBuf),
    Readable(Content),
    /// An earlier output of the same command has this path.
    Twice,
}

/// Every file that is in the way.
#[derive(Debug)]
pub(crate) struct Refusal(Vec<(PathBuf, Obstacle)>);

impl Refusal {
    pub(super) fn exists(path: PathBuf) -> Self {
        Self(vec![(path, Obstacle::Exists)])
    }

    /// Whether permission to replace files is all that is missing. Otherwise the request itself is wrong.
    pub fn needs_only_force(&self) -> bool {
        self.0.iter().all(|(_, obstacle)| *obstacle == Obstacle::Exists)
    }

    /// What is in the way, without advice on flags.
    pub fn reasons(&self) -> String {
        let reason = |(path, obstacle): &(PathBuf, Obstacle)| match (path.display(), obstacle) {
            (path, Obstacle::Exists) => format!("{path} already exists"),
            (shown, Obstacle::Input(input)) if input == path => format!("this would replace {shown}, which it reads"),
            (path, Obstacle::Input(input)) => {
                format!("this would replace {path}, which it reads as {}", input.display())
            }
            (path, Obstacle::Readable(content)) => {
                format!("the report would replace {path}, which seems to be {content}")
            }
            (path, Obstacle::Twice) => format!("{path} is named for two outputs"),
        };
        let mut reasons: Vec<_> = self.0.iter().take(MAX_NAMED).map(reason).collect();
        if self.0.len() > MAX_NAMED {
            reasons.push(format!("and so on for {} more", self.0.len() - MAX_NAMED));
        }
        reasons.join("; ")
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = if !self.needs_only_force() {
            "choose another name for the output"
        } else if self.0.len() == 1 {
            "pass --force to replace it"
        } else {
            "pass --force to replace them"
        };
        write!(f, "{}; {advice}", self.reasons())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Guard {
    /// These files are never replaced, under any name.
    pub inputs: Vec<PathBuf>,
    pub existing: Existing,
}

impl Guard {
    /// For files that must be new, and so cannot be any input.
    pub const ONLY_NEW: Self = Self { inputs: Vec::new(), existing: Existing::Keep };

    /// Refuses if anything is in the way of any of the outputs of one command.
    pub fn check(&self, outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), WriteError> {
        let mut obstacles = Vec::new();
        let mut places = HashSet::new();
        for output in outputs {
            let path = output.as_ref();
            let obstacle = if places.insert(place_of(path)) { self.obstacle(path)? } else { Some(Obstacle::Twice) };
            if let Some(obstacle) = obstacle {
                obstacles.push((path.to_owned(), obstacle));
            }
        }
        if obstacles.is_empty() { Ok(()) } else { Err(WriteError::Refused(Refusal(obstacles))) }
    }

    fn obstacle(&self, path: &Path) -> Result<Option<Obstacle>, WriteError> {
        let failed = |error| Err(WriteError::Io(path.into(), error));
        match path.metadata() {
            Err(_) => return Ok(None),
            Ok(old) if old.is_dir() => return failed(io::ErrorKind::IsADirectory.into()),
            Ok(old) if !old.is_file() => return failed(io::Error::other("it is not an ordinary file")),
            Ok(_) => {}
        }
        // Opening a pipe to compare it could wait for ever.
        let is_same_file = |input: &&PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        Ok(match (self.inputs.iter().find(is_same_file), self.existing) {
            (Some(input), _) => Some(Obstacle::Input(input.clone())),
            (None, Existing::Keep) => Some(Obstacle::Exists),
            (None, Existing::Replace) => None,
            (None, Existing::ReplaceExports) => {
                let is_export = files::read_start(path, MAX_EFFECT_BYTES).is_ok_and(|bytes| content::is_export(&bytes));
                if is_export { None } else { Some(Obstacle::Exists) }
            }
            (None, Existing::ReplaceUnlessReadable) => readable_content(path).map(Obstacle::Readable),
        })
    }
}

/// Where a write to `path` would land, through any links, whether or not the file is there yet.
pub(super) fn place_of(path: &Path) -> PathBuf {
    let in_real_folder = || Some(files::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

fn readable_content(path: &Path) -> Option<Content> {
    match Content::of(&files::read_start(path, MAX_EFFECT_BYTES).unwrap_or_default()) {
        // It may be an effect that has only been begun.
        Content::OtherText if files::has_extension(path, &["toml", "pex", "plist"]) => Some(Content::Effect),
        content => content.is_input().then_some(content),
    }
}
