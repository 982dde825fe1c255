//! Paths, and reading files up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::Problem;

/// The most that any effect file may have. An import can embed its texture.
pub(super) const MAX_EFFECT_BYTES: usize = 32 << 20;

/// Room for all the matter that there can be, with every part.
pub(super) const MAX_WORLD_BYTES: usize = 128 << 20;

pub(super) fn unreadable(error: std::io::Error) -> Problem {
    Problem::new(format!("cannot be read: {error}"))
}

/// A file's first bytes, or all of them if it has no more.
pub(super) fn read_start(path: &Path, count: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(count as u64).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

pub(crate) fn read_at_most(path: &Path, limit: usize) -> Result<Vec<u8>, Problem> {
    let bytes = read_start(path, limit + 1)?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

/// [`read_at_most`], but it refuses anything except an ordinary file. Opening a pipe could wait for ever.
pub(super) fn read_ordinary_file(path: &Path, limit: usize) -> Result<Vec<u8>, Problem> {
    if !path.is_file() {
        return Err(Problem::new(why_no_file(path)));
    }
    read_at_most(path, limit)
}

pub(super) fn too_large(limit: usize) -> Problem {
    Problem::new(format!("is larger than the limit of {} MiB", limit >> 20))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

/// The path that `name` means in the file at `path`. Either kind of slash separates folders.
pub(crate) fn beside(path: &Path, name: &str) -> PathBuf {
    path.with_file_name(name.replace('\\', "/"))
}

/// The entry of `folder` whose name equals `name` when case is ignored, as macOS and Windows ignore it.
pub(super) fn spelt_in_any_case(folder: &Path, name: &str) -> Option<String> {
    let names = folder.read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|other| other.to_lowercase() == name.to_lowercase()).min()
}

/// The first of the paths numbered from 1 that names no file.
pub(crate) fn first_unused(numbered: impl Fn(u64) -> PathBuf) -> PathBuf {
    (1..).map(numbered).find(|path| !path.exists()).expect("the names never run out")
}

/// Whether a file holds this text, in whichever encoding.
pub(crate) fn holds_text(path: &Path, text: &str) -> bool {
    let found = read_at_most(path, MAX_WORLD_BYTES).and_then(|bytes| super::text::decode_exactly(&bytes));
    found.is_ok_and(|found| found == text)
}

/// The message for a path that is not an ordinary file.
pub(super) fn why_no_file(path: &Path) -> &'static str {
    match path.metadata() {
        Ok(found) if found.is_dir() => "is a folder, not a file",
        Ok(_) => "is not an ordinary file",
        Err(_) => "is missing",
    }
}
