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
struct Claim {
    folder: PathBuf,
    lock: File,
}

impl Claim {
    fn of(folder: PathBuf) -> io::Result<Self> {
        let lock = File::options().append(true).read(true).create(true).open(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    fn fresh(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        Self::of(tempfile::Builder::new().prefix("work-").tempdir_in(parent)?.keep())
    }

    fn remove(self) {
        // The index goes while the lock is held, so that nobody is offered it. Windows cannot remove an open file.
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
struct Slot(u64);

/// What the recovery folder has been given of a document.
#[derive(Default)]
pub(super) struct Backup {
    slot: Option<Slot>,
    revision: Revision,
}

enum Message {
    Keep(Slot, Version),
    /// There is nothing unsaved any more.
    Remove(Slot),
    /// Leave the work on disk for the next sandbox.
    Release(Slot),
    /// Go on in the folder of restored work.
    Adopt(Slot, Claim),
    /// Write at once, and answer whether the disk has every last version.
    Flush(Sender<bool>),
}

pub(crate) struct Recovery {
    /// Folders that others have left, the newest last.
    abandoned: Vec<PathBuf>,
    offer: Option<(Claim, Index)>,
    slots: u64,
    /// The thread ends only when this is dropped, so sending cannot fail.
    messages: Sender<Message>,
    thread: JoinHandle<bool>,
    faults: Receiver<WriteError>,
}

impl Recovery {
    pub fn start(parent: PathBuf) -> io::Result<Self> {
        let folders = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut dated: Vec<_> =
            folders.filter_map(|folder| Some((folder.join(INDEX).metadata().ok()?.modified().ok()?, folder))).collect();
        dated.sort();
        let (outbox, faults) = channel();
        let (messages, inbox) = channel();
        let keeper = Keeper { parent, folders: BTreeMap::new(), has_complained: false, faults: outbox };
        Ok(Self {
            abandoned: dated.into_iter().map(|dated| dated.1).collect(),
            offer: None,
            slots: 0,
            messages,
            thread: std::thread::Builder::new().name("recovery".into()).spawn(move || keeper.serve(&inbox))?,
            faults,
        })
    }

    /// Puts the next abandoned work on offer. Any that was on offer stays on disk for another time.
    pub fn offer_next(&mut self) {
        let claims = std::iter::from_fn(|| self.abandoned.pop()).filter_map(|folder| Claim::of(folder).ok());
        self.offer = claims.filter(|claim| claim.folder.join(INDEX).exists()).find_map(|claim| {
            let index = Index::load(&claim.folder).inspect_err(|error| log::warn!("unsaved work: {error}")).ok()?;
            log::warn!("unsaved edits to {} were found in {}", index.name, claim.folder.display());
            Some((claim, index))
        });
    }

    /// The name of the work on offer.
    pub fn offered(&self) -> Option<&str> {
        self.offer.as_ref().map(|offer| &offer.1.name[..])
    }

    pub fn discard_offer(&mut self) {
        if let Some((claim, _)) = self.offer.take() {
            claim.remove();
        }
        self.offer_next();
    }

    /// The work on offer, and its folder.
    pub fn offer(&self) -> Option<(&Index, &Path)> {
        self.offer.as_ref().map(|(claim, index)| (index, &*claim.folder))
    }

    /// Makes the work on offer a `document`'s own, in place of any that it had.
    pub fn adopt_offer<C: Content>(&mut self, document: &mut Document<C>) {
        if let Some((claim, _)) = self.offer.take() {
            let slot = self.slot_of(&mut document.backup);
            let _ = self.messages.send(Message::Adopt(slot, claim));
        }
        self.offer_next();
    }

    fn slot_of(&mut self, backup: &mut Backup) -> Slot {
        self.slots += 1;
        *backup.slot.get_or_insert(Slot(self.slots))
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
            let slot = self.slot_of(&mut document.backup);
            let _ = self.messages.send(Message::Keep(slot, version));
        } else if let Some(slot) = document.backup.slot.take() {
            let _ = self.messages.send(Message::Remove(slot));
        }
    }

    /// Ends a `document`. What has been kept of it will be offered at the next start.
    pub fn release<C: Content>(&self, document: Document<C>) {
        if let Some(slot) = document.backup.slot {
            let _ = self.messages.send(Message::Release(slot));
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

    /// The same, and lets go of every folder.
    pub fn finish(self) -> bool {
        drop(self.messages);
        self.thread.join().unwrap_or(false)
    }
}

/// One document's folder.
#[derive(Default)]
struct Folder {
    /// Made for the first write.
    claim: Option<Claim>,
    writer: UnsavedWriter,
    /// It stays until it has been written.
    pending: Option<Version>,
    is_released: bool,
}

impl Folder {
    fn write(&mut self, parent: &Path) -> Result<(), WriteError> {
        let Some(version) = &self.pending else { return Ok(()) };
        let claim = match &mut self.claim {
            Some(claim) => claim,
            none => none.insert(Claim::fresh(parent).map_err(|error| WriteError::Io(parent.into(), error))?),
        };
        version(&mut self.writer, &claim.folder)?;
        self.pending = None;
        Ok(())
    }
}

/// The thread's end.
struct Keeper {
    parent: PathBuf,
    folders: BTreeMap<Slot, Folder>,
    /// A fault is told once, and not at every edit.
    has_complained: bool,
    faults: Sender<WriteError>,
}

impl Keeper {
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
                Ok(message) => self.take(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.write_all(),
            }
        }
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Keep(slot, version) => self.folders.entry(slot).or_default().pending = Some(version),
            Message::Remove(slot) => self.remove(slot),
            Message::Release(slot) => {
                self.folders.entry(slot).or_default().is_released = true;
                self.write_all();
            }
            Message::Adopt(slot, claim) => {
                self.remove(slot);
                self.folders.insert(slot, Folder { claim: Some(claim), ..Folder::default() });
            }
            Message::Flush(answer) => drop(answer.send(self.write_all())),
        }
    }

    fn remove(&mut self, slot: Slot) {
        if let Some(claim) = self.folders.remove(&slot).and_then(|folder| folder.claim) {
            claim.remove();
        }
    }

    /// Returns whether all went well.
    fn write_all(&mut self) -> bool {
        let fault =
            self.folders.values_mut().filter_map(|folder| folder.write(&self.parent).err()).reduce(|first, _| first);
        self.folders.retain(|_, folder| !folder.is_released || folder.pending.is_some());
        let had_complained = std::mem::replace(&mut self.has_complained, fault.is_some());
        if !had_complained && let Some(fault) = fault {
            let _ = self.faults.send(fault);
        }
        !self.has_complained
    }
}
