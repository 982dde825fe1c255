//! Keeps unsaved work on disk as it is made, and finds what an earlier sandbox left.
//!
//! Each document with unsaved work has a folder of its own, and holds a lock in it. The system lets go of the lock
//! however the process ends, so work in an unlocked folder belongs to nobody.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Content, Document, Revision};
use crate::format::guard::WriteError;
use crate::format::unsaved::{INDEX, Index, UnsavedWriter};

/// The least time between two writes, and so about the most work that can be lost.
const INTERVAL: Duration = Duration::from_secs(1);

pub(crate) fn platform_folder() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("sparkbox"))
}

/// A folder that this process has locked.
struct LockedFolder {
    folder: PathBuf,
    lock: File,
}

impl LockedFolder {
    fn lock(folder: PathBuf) -> io::Result<Self> {
        let lock = File::options().append(true).read(true).create(true).open(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    fn create_in(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        Self::lock(tempfile::Builder::new().prefix("work-").tempdir_in(parent)?.keep())
    }

    fn remove(self) {
        // The index is removed while the lock is held, so that no other sandbox offers this work. The lock is then
        // closed before the rest is removed, because Windows cannot remove an open file.
        let removed = fs::remove_file(self.folder.join(INDEX));
        drop(self.lock);
        if let Err(error) = fs::remove_dir_all(&self.folder).or(removed) {
            log::warn!("cannot remove {}: {error}", self.folder.display());
        }
    }
}

/// Writes a version into a folder.
pub(crate) type Version = Box<dyn Fn(&mut UnsavedWriter, &Path) -> Result<(), WriteError> + Send>;

/// Names one document's folder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BackupId(u64);

/// Which revision of a document was last sent to the recovery folder.
#[derive(Default)]
pub(super) struct Backup {
    id: Option<BackupId>,
    revision: Revision,
}

enum Message {
    Keep(BackupId, Version),
    /// There is nothing unsaved any more.
    Remove(BackupId),
    /// Leave the work on disk for the next sandbox.
    Release(BackupId),
    /// Go on in the folder of restored work.
    Adopt(BackupId, LockedFolder),
    /// Write at once, and answer whether the disk has every last version.
    Flush(Sender<bool>),
}

pub(crate) struct Recovery {
    /// Folders that other sandboxes have left, the newest last.
    abandoned: Vec<PathBuf>,
    offer: Option<(LockedFolder, Index)>,
    last_id: u64,
    /// The thread ends only when this is dropped, so sending cannot fail.
    messages: Sender<Message>,
    thread: JoinHandle<bool>,
    faults: Receiver<WriteError>,
}

impl Recovery {
    pub fn start(parent: PathBuf) -> io::Result<Self> {
        let abandoned = folders_with_work(&parent);
        let (outbox, faults) = channel();
        let (messages, inbox) = channel();
        let writer = WriterThread { parent, folders: BTreeMap::new(), has_reported_fault: false, faults: outbox };
        Ok(Self {
            abandoned,
            offer: None,
            last_id: 0,
            messages,
            thread: std::thread::Builder::new().name("recovery".into()).spawn(move || writer.serve(&inbox))?,
            faults,
        })
    }

    /// Puts the next abandoned work on offer. Work that was on offer before stays on disk for another time.
    pub fn offer_next(&mut self) {
        while let Some(folder) = self.abandoned.pop() {
            // A folder that cannot be locked belongs to a sandbox that is still running.
            let Ok(locked) = LockedFolder::lock(folder) else { continue };
            if !locked.folder.join(INDEX).exists() {
                continue;
            }
            match Index::load(&locked.folder) {
                Ok(index) => {
                    log::warn!("unsaved edits to {} were found in {}", index.name, locked.folder.display());
                    self.offer = Some((locked, index));
                    return;
                }
                Err(error) => log::warn!("unsaved work: {error}"),
            }
        }
        self.offer = None;
    }

    /// The name of the work on offer.
    pub fn offered(&self) -> Option<&str> {
        self.offer.as_ref().map(|(_, index)| index.title())
    }

    pub fn discard_offer(&mut self) {
        if let Some((locked, _)) = self.offer.take() {
            locked.remove();
        }
        self.offer_next();
    }

    /// The work on offer, and its folder.
    pub fn offer(&self) -> Option<(&Index, &Path)> {
        self.offer.as_ref().map(|(locked, index)| (index, &*locked.folder))
    }

    /// Gives the folder on offer to a `document`, in place of any folder that the document had.
    pub fn adopt_offer<C: Content>(&mut self, document: &mut Document<C>) {
        if let Some((locked, _)) = self.offer.take() {
            let id = self.id_of(&mut document.backup);
            let _ = self.messages.send(Message::Adopt(id, locked));
        }
        self.offer_next();
    }

    fn id_of(&mut self, backup: &mut Backup) -> BackupId {
        self.last_id += 1;
        *backup.id.get_or_insert(BackupId(self.last_id))
    }

    /// If a `document` has changed, keeps its `unsaved` work or, where it has none, removes what was kept.
    pub fn keep<C: Content>(
        &mut self,
        document: &mut Document<C>,
        unsaved: impl FnOnce(&Document<C>) -> Option<Version>,
    ) {
        if document.backup.revision == document.revision {
            return;
        }
        document.backup.revision = document.revision;
        if let Some(version) = unsaved(document) {
            let id = self.id_of(&mut document.backup);
            let _ = self.messages.send(Message::Keep(id, version));
        } else if let Some(id) = document.backup.id.take() {
            let _ = self.messages.send(Message::Remove(id));
        }
    }

    /// Ends a `document`. What has been kept of it will be offered at the next start.
    pub fn release<C: Content>(&self, document: Document<C>) {
        if let Some(id) = document.backup.id {
            let _ = self.messages.send(Message::Release(id));
        }
    }

    pub fn poll_fault(&self) -> Option<WriteError> {
        self.faults.try_recv().ok()
    }

    /// Waits for the disk, and returns whether it has the last version of everything.
    pub fn flush(&self) -> bool {
        let (question, answer) = channel();
        let _ = self.messages.send(Message::Flush(question));
        answer.recv().unwrap_or(false)
    }

    /// Like [`Recovery::flush`], and also unlocks every folder.
    pub fn finish(self) -> bool {
        drop(self.messages);
        self.thread.join().unwrap_or(false)
    }
}

/// The folders in `parent` that hold unsaved work, the newest last.
fn folders_with_work(parent: &Path) -> Vec<PathBuf> {
    let Ok(entries) = parent.read_dir() else { return Vec::new() };
    let mut dated = Vec::new();
    for entry in entries.flatten() {
        let folder = entry.path();
        if let Ok(modified) = folder.join(INDEX).metadata().and_then(|index| index.modified()) {
            dated.push((modified, folder));
        }
    }
    dated.sort();
    dated.into_iter().map(|(_, folder)| folder).collect()
}

/// One document's folder.
#[derive(Default)]
struct Folder {
    /// Made for the first write.
    locked: Option<LockedFolder>,
    writer: UnsavedWriter,
    /// The newest version, until it has been written.
    pending: Option<Version>,
    is_released: bool,
}

impl Folder {
    fn write(&mut self, parent: &Path) -> Result<(), WriteError> {
        let Some(version) = &self.pending else { return Ok(()) };
        let locked = match &mut self.locked {
            Some(locked) => locked,
            none => none.insert(LockedFolder::create_in(parent).map_err(|error| WriteError::Io(parent.into(), error))?),
        };
        version(&mut self.writer, &locked.folder)?;
        self.pending = None;
        Ok(())
    }
}

/// The state of the thread that writes to the disk.
struct WriterThread {
    parent: PathBuf,
    folders: BTreeMap<BackupId, Folder>,
    /// A fault is reported once, and not at every edit.
    has_reported_fault: bool,
    faults: Sender<WriteError>,
}

impl WriterThread {
    fn serve(mut self, inbox: &Receiver<Message>) -> bool {
        let mut next_write = Instant::now();
        loop {
            let has_work = self.folders.values().any(|folder| folder.pending.is_some());
            let wait = if has_work { next_write.saturating_duration_since(Instant::now()) } else { Duration::MAX };
            if wait.is_zero() {
                self.write_all();
                next_write = Instant::now() + INTERVAL;
                continue;
            }
            match inbox.recv_timeout(wait) {
                Ok(message) => self.handle(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.write_all(),
            }
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Keep(id, version) => self.folders.entry(id).or_default().pending = Some(version),
            Message::Remove(id) => self.remove(id),
            Message::Release(id) => {
                self.folders.entry(id).or_default().is_released = true;
                self.write_all();
            }
            Message::Adopt(id, locked) => {
                self.remove(id);
                self.folders.insert(id, Folder { locked: Some(locked), ..Folder::default() });
            }
            Message::Flush(answer) => {
                let is_all_written = self.write_all();
                let _ = answer.send(is_all_written);
            }
        }
    }

    fn remove(&mut self, id: BackupId) {
        if let Some(locked) = self.folders.remove(&id).and_then(|folder| folder.locked) {
            locked.remove();
        }
    }

    /// Returns whether all went well.
    fn write_all(&mut self) -> bool {
        let mut fault = None;
        for folder in self.folders.values_mut() {
            if let Err(error) = folder.write(&self.parent) {
                fault.get_or_insert(error);
            }
        }
        self.folders.retain(|_, folder| !folder.is_released || folder.pending.is_some());
        let had_reported_fault = std::mem::replace(&mut self.has_reported_fault, fault.is_some());
        if !had_reported_fault && let Some(fault) = fault {
            let _ = self.faults.send(fault);
        }
        !self.has_reported_fault
    }
}
