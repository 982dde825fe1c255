//! Keeps unsaved work on disk as it is made, and finds what an earlier sandbox left.
//!
//! A sandbox has a folder of its own for an effect and one for its world, and holds a lock in each. The system lets go of the lock however the
//! process ends, so work in an unlocked folder belongs to nobody.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::format::guard::WriteError;
use crate::format::unsaved::{INDEX, Index, UnsavedEffect, UnsavedWriter};
use crate::format::worlds::Edited;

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
type Version = Box<dyn Fn(&mut UnsavedWriter, &Path) -> Result<(), WriteError> + Send>;

enum Message {
    /// `None` once there is nothing unsaved.
    Keep(Option<Version>),
    /// Go on in the folder of restored work.
    Adopt(Claim),
}

pub(crate) struct Recovery {
    /// Folders that others have left, the newest last.
    abandoned: Vec<PathBuf>,
    offer: Option<(Claim, Index)>,
    /// For the effect, and for the world.
    keepers: [(Sender<Message>, JoinHandle<bool>); 2],
    faults: Receiver<WriteError>,
}

impl Recovery {
    pub fn start(parent: PathBuf) -> io::Result<Self> {
        let folders = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut dated: Vec<_> =
            folders.filter_map(|folder| Some((folder.join(INDEX).metadata().ok()?.modified().ok()?, folder))).collect();
        dated.sort();
        let (outbox, faults) = channel();
        let start = || {
            let (messages, inbox) = channel();
            let keeper = Keeper { parent: parent.clone(), own: None, is_current: true, faults: outbox.clone() };
            std::thread::Builder::new()
                .name("recovery".into())
                .spawn(move || keeper.serve(&inbox))
                .map(|thread| (messages, thread))
        };
        Ok(Self {
            abandoned: dated.into_iter().map(|dated| dated.1).collect(),
            offer: None,
            keepers: [start()?, start()?],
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
        self.offer.take().into_iter().for_each(|(claim, _)| claim.remove());
        self.offer_next();
    }

    /// The work on offer, and its folder.
    pub fn offer(&self) -> Option<(&Index, &Path)> {
        self.offer.as_ref().map(|(claim, index)| (index, &*claim.folder))
    }

    fn send(&self, is_world: bool, message: Message) {
        // A thread ends only when its sender is dropped, so this cannot fail.
        let _ = self.keepers[usize::from(is_world)].0.send(message);
    }

    /// Makes the work on offer this sandbox's own, in place of any that it had.
    pub fn adopt_offer(&mut self) {
        if let Some((claim, index)) = self.offer.take() {
            self.send(index.is_world(), Message::Adopt(claim));
        }
        self.offer_next();
    }

    pub fn keep(&self, work: Option<UnsavedEffect>) {
        let version = |work| -> Version { Box::new(move |writer, folder| writer.write(folder, &work)) };
        self.send(false, Message::Keep(work.map(version)));
    }

    pub fn keep_world(&self, world: Option<(Edited, Option<PathBuf>)>) {
        let version = |(edited, file): (_, Option<PathBuf>)| -> Version {
            Box::new(move |writer, folder| writer.write_world(folder, &edited, file.as_deref()))
        };
        self.send(true, Message::Keep(world.map(version)));
    }

    pub fn poll_fault(&self) -> Option<WriteError> {
        self.faults.try_recv().ok()
    }

    /// Waits for the disk, and returns whether it has the last version.
    pub fn finish(self) -> bool {
        self.keepers.map(|(_, thread)| thread).map(|thread| thread.join().unwrap_or(false)) == [true; 2]
    }
}

/// The thread's end.
struct Keeper {
    parent: PathBuf,
    own: Option<(Claim, UnsavedWriter)>,
    is_current: bool,
    faults: Sender<WriteError>,
}

impl Keeper {
    fn serve(mut self, inbox: &Receiver<Message>) -> bool {
        let (mut pending, mut due) = (None::<Version>, Instant::now());
        loop {
            let message = match (&pending, due.checked_duration_since(Instant::now())) {
                (None, _) => inbox.recv().ok(),
                (Some(_), wait) => wait.and_then(|wait| inbox.recv_timeout(wait).ok()),
            };
            match (message, pending.take()) {
                (Some(Message::Keep(Some(work))), _) => pending = Some(work),
                (Some(Message::Keep(None)), _) => self.move_to(None),
                (Some(Message::Adopt(claim)), _) => self.move_to(Some(claim)),
                (None, Some(work)) => {
                    let fault = self.write(&work).err();
                    // Said once, not at every edit.
                    let was_current = std::mem::replace(&mut self.is_current, fault.is_none());
                    let _ = fault.filter(|_| was_current).map(|fault| self.faults.send(fault));
                    due = Instant::now() + INTERVAL;
                }
                (None, None) => return self.is_current,
            }
        }
    }

    fn move_to(&mut self, claim: Option<Claim>) {
        let old = std::mem::replace(&mut self.own, claim.map(|claim| (claim, UnsavedWriter::default())));
        old.into_iter().for_each(|(claim, _)| claim.remove());
        self.is_current = true;
    }

    fn write(&mut self, work: &Version) -> Result<(), WriteError> {
        let (claim, writer) = match &mut self.own {
            Some(own) => own,
            none => {
                let claim = Claim::fresh(&self.parent).map_err(|error| WriteError::Io(self.parent.clone(), error))?;
                none.insert((claim, UnsavedWriter::default()))
            }
        };
        work(writer, &claim.folder)
    }
}
