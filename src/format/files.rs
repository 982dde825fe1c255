//! Reads files up to a limit, and writes files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::Problem;

pub(crate) fn read_at_most(path: &Path, limit: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Problem::new(format!("cannot be read: {error}")))?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes) }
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

/// The first of the paths numbered from 1 that names no file.
pub(crate) fn first_unused(numbered: impl Fn(u64) -> PathBuf) -> PathBuf {
    (1..).map(numbered).find(|path| !path.exists()).expect("the names never run out")
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum WriteError {
    #[error("{} already exists; pass --force to replace it", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

/// What to do about a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Existing {
    Keep,
    Replace,
}

/// A file being written under a temporary name. Dropping it leaves nothing behind.
pub(crate) struct Draft {
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
    existing: Existing,
}

impl Draft {
    /// Fails now, before any work, if the file could not be put in place.
    pub fn create(path: &Path, existing: Existing) -> Result<Self, WriteError> {
        let failed = |error| WriteError::Io(path.into(), error);
        let old = fs::metadata(path).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(failed(io::ErrorKind::IsADirectory.into())),
            Some(old) if !old.is_file() => return Err(failed(io::Error::other("it is not an ordinary file"))),
            Some(_) if existing == Existing::Keep => return Err(WriteError::Exists(path.into())),
            _ => {}
        }
        // Write through a link rather than replace it.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        // Unlike tempfile's own files, one opened here gets the usual permissions.
        let file = tempfile::Builder::new().prefix(".sparkbox-").make_in(folder_of(&target), |at| File::create_new(at));
        // tempfile's own message would name the temporary file.
        let file = file.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                failed(io::Error::other(format!("there is no folder {}", folder_of(path).display())))
            }
            kind => failed(kind.into()),
        })?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions()).map_err(failed)?;
        }
        Ok(Self { file: BufWriter::new(file), path: target, existing })
    }

    /// Writes `bytes` and finishes.
    pub fn holding(mut self, bytes: &[u8]) -> Result<Finished, WriteError> {
        self.write_all(bytes).map_err(|error| self.error(error))?;
        self.finish()
    }

    pub fn error(&self, error: io::Error) -> WriteError {
        WriteError::Io(self.path.clone(), error)
    }

    /// Gets every byte onto the disk and closes the file, still under its temporary name.
    pub fn finish(self) -> Result<Finished, WriteError> {
        let closed = self.file.into_inner().map_err(io::IntoInnerError::into_error).and_then(|file| {
            file.as_file().sync_data()?;
            Ok(file.into_temp_path())
        });
        match closed {
            Ok(temporary) => Ok(Finished { temporary, path: self.path, existing: self.existing }),
            Err(error) => Err(WriteError::Io(self.path, error)),
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A whole file that only needs its name.
#[must_use]
pub(crate) struct Finished {
    temporary: TempPath,
    path: PathBuf,
    existing: Existing,
}

impl Finished {
    pub fn publish(self) -> Result<(), WriteError> {
        let renamed = match self.existing {
            Existing::Keep => self.temporary.persist_noclobber(&self.path),
            Existing::Replace => self.temporary.persist(&self.path),
        };
        renamed.map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => WriteError::Exists(self.path),
            _ => WriteError::Io(self.path, failure.error),
        })
    }
}
