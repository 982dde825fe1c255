//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

use super::files::folder_of;
use super::guard::{Existing, Guard, Refusal, WriteError, place_of};
use crate::platform::host;

/// On Windows a virus scanner or an indexer opens each new file, and for that moment it cannot be renamed.
const RENAME_TRIES: u32 = if cfg!(windows) { 8 } else { 1 };
const FIRST_PAUSE: Duration = Duration::from_millis(10);

/// A draft's name starts with this, and goes on with the number of the process that writes it.
const PREFIX: &str = ".sparkbox-";
const RANDOM_LETTERS: usize = 6;
/// A draft whose name has no process number counts as abandoned after this time.
const LONGEST_WRITE: Duration = Duration::from_secs(3600);

/// Removes the drafts of programs that were killed while they wrote. Errors are ignored, since this is only tidying.
fn remove_stale_drafts(folder: &Path) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let Some(rest) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)) else { continue };
        let Some(file) = entry.metadata().ok().filter(fs::Metadata::is_file) else { continue };
        let (writer, random_part) = match rest.split_once('-') {
            Some((id, random_part)) => (id.parse().ok(), random_part),
            None => (None, rest),
        };
        let is_draft =
            random_part.len() == RANDOM_LETTERS && random_part.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_old = || file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LONGEST_WRITE));
        let is_abandoned = match writer {
            Some(process) => !host::is_running(process),
            None => !rest.contains('-') && is_old(),
        };
        let is_unlocked = || File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok());
        if is_draft && is_abandoned && is_unlocked() {
            let _ = fs::remove_file(entry.path());
        }
    }
}

struct Destination {
    /// The path as the user gave it, for messages.
    path: PathBuf,
    /// The path with links resolved, so that the file behind a link is replaced and the link stays.
    target: PathBuf,
    existing: Existing,
}

/// A file being written under a temporary name. Dropping it leaves nothing behind.
pub(crate) struct Draft {
    file: BufWriter<NamedTempFile>,
    to: Destination,
}

impl Draft {
    /// Fails now, before any work, if the file could not be put in place.
    pub fn create(path: &Path, guard: &Guard) -> Result<Self, WriteError> {
        remove_stale_drafts(folder_of(&place_of(path)));
        Self::create_another(path, guard)
    }

    /// [`Draft::create`] without the search for stale drafts, for one of many files in the same folder.
    pub fn create_another(path: &Path, guard: &Guard) -> Result<Self, WriteError> {
        guard.check([path])?;
        let failed = |error| WriteError::Io(path.into(), error);
        let old = fs::metadata(path).ok();
        let target = place_of(path);
        let prefix = format!("{PREFIX}{}-", std::process::id());
        // Unlike tempfile's own files, a file opened here gets the usual permissions.
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .rand_bytes(RANDOM_LETTERS)
            .make_in(folder_of(&target), |at| File::create_new(at));
        // tempfile's own message would name the temporary file.
        let file = file.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                failed(io::Error::other(format!("there is no folder {}", folder_of(path).display())))
            }
            kind => failed(kind.into()),
        })?;
        // The lock shows programs that cannot see this process that the draft is in use. Not every file system has
        // locks.
        let _ = file.as_file().try_lock();
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions()).map_err(failed)?;
        }
        Ok(Self { file: BufWriter::new(file), to: Destination { path: path.into(), target, existing: guard.existing } })
    }

    /// Writes `bytes` and finishes.
    pub fn finish_with(mut self, bytes: &[u8]) -> Result<Finished, WriteError> {
        self.write_all(bytes).map_err(|error| self.error(error))?;
        self.finish()
    }

    pub fn error(&self, error: io::Error) -> WriteError {
        WriteError::Io(self.to.path.clone(), error)
    }

    /// Gets every byte onto the disk and closes the file, still under its temporary name.
    pub fn finish(self) -> Result<Finished, WriteError> {
        let closed = self.file.into_inner().map_err(io::IntoInnerError::into_error).and_then(|file| {
            file.as_file().sync_data()?;
            Ok(file.into_temp_path())
        });
        match closed {
            Ok(temporary) => Ok(Finished { temporary, to: self.to }),
            Err(error) => Err(WriteError::Io(self.to.path, error)),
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

/// Puts one of sparkbox's own JSON files in the place of any that is there.
pub(super) fn replace_json(path: &Path, value: &impl serde::Serialize) -> Result<(), WriteError> {
    let mut draft = Draft::create(path, &Guard { inputs: Vec::new(), existing: Existing::Replace })?;
    serde_json::to_writer_pretty(&mut draft, value).map_err(|error| draft.error(error.into()))?;
    draft.finish()?.publish()
}

/// A whole file that only needs its name.
#[must_use]
pub(crate) struct Finished {
    temporary: TempPath,
    to: Destination,
}

impl Finished {
    pub fn publish(self) -> Result<(), WriteError> {
        let Destination { path, target, existing } = self.to;
        let rename = |temporary: TempPath| {
            let renamed = if existing == Existing::Keep {
                temporary.persist_noclobber(&target)
            } else {
                temporary.persist(&target)
            };
            renamed.map_err(|failure| (failure.error, failure.path))
        };
        retry_while_held(RENAME_TRIES, self.temporary, rename).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => WriteError::Refused(Refusal::exists(path)),
            _ => WriteError::Io(path, error),
        })
    }
}

/// Tries again, after ever longer pauses, while another program seems to hold the file.
fn retry_while_held<T>(
    tries: u32,
    mut file: T,
    mut act: impl FnMut(T) -> Result<(), (io::Error, T)>,
) -> io::Result<()> {
    /// Windows's ERROR_SHARING_VIOLATION, which has no kind of its own.
    const SHARING_VIOLATION: i32 = 32;
    for failures in 1.. {
        let Err((error, kept)) = act(file) else { break };
        let is_held =
            error.kind() == io::ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION);
        if !is_held || failures == tries {
            return Err(error);
        }
        std::thread::sleep(FIRST_PAUSE * (1 << (failures - 1)));
        file = kept;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use io::ErrorKind::{NotFound, PermissionDenied};

    use super::*;

    #[test]
    fn a_held_file_is_tried_again_and_any_other_failure_is_not() {
        let outcome = |failures: &[io::ErrorKind]| {
            let mut left = failures.iter();
            let ended = retry_while_held(3, (), |()| left.next().map_or(Ok(()), |&kind| Err((kind.into(), ()))));
            (ended.is_ok(), left.len())
        };
        assert_eq!(outcome(&[PermissionDenied; 2]), (true, 0));
        assert_eq!(outcome(&[PermissionDenied; 4]), (false, 1));
        assert_eq!(outcome(&[NotFound; 2]), (false, 1));
    }
}
