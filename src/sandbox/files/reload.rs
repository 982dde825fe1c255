//! Reads effect and world files on a thread of its own: when asked, and again whenever they or their images change.
//!
//! It watches folders, not files, since many editors save by putting a new file in the old one's place.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::task::Waker;
use std::time::{Duration, Instant};

use notify::{RecursiveMode, Watcher};

use crate::format::{LoadError, Source, YAxis, files, playable};
use crate::world::playable::Playable;

/// One save causes several events. The file is read once they have stopped for this long.
const QUIET: Duration = Duration::from_millis(40);
/// A file whose events never stop is read after this long.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Loaded {
    pub path: PathBuf,
    pub read: Result<Playable, LoadError>,
    /// Whether the person opened the file. Otherwise the watcher found that it had changed.
    pub opened: bool,
}

enum Message {
    Open(PathBuf),
    Watch(PathBuf, Playable),
    Changed(notify::Event),
    Stop,
}

pub(crate) struct Reloader {
    messages: Sender<Message>,
    loaded: Receiver<Loaded>,
}

impl Reloader {
    /// `waker` is woken whenever there is something to poll.
    pub fn start(y_axis: Option<YAxis>, waker: Waker) -> std::io::Result<Self> {
        let (messages, inbox) = channel();
        let (outbox, loaded) = channel();
        let events = messages.clone();
        std::thread::Builder::new().name("reload".into()).spawn(move || {
            WatchedFiles {
                y_axis,
                events,
                watcher: None,
                uses: BTreeMap::new(),
                known: BTreeMap::new(),
                outbox,
                waker,
            }
            .serve(&inbox);
        })?;
        Ok(Self { messages, loaded })
    }

    // The thread ends only when the `Reloader` is dropped, so sending cannot fail.
    pub fn open(&self, path: PathBuf) {
        let _ = self.messages.send(Message::Open(path));
    }

    /// Watches a file that has just been read or written. It is reported only once its content differs from `holds`.
    pub fn watch(&self, path: PathBuf, holds: Playable) {
        let _ = self.messages.send(Message::Watch(path, holds));
    }

    /// Watches the source's file. A preset has none.
    pub fn watch_source(&self, source: &Source, holds: Playable) {
        if let Some(path) = source.path() {
            self.watch(path.into(), holds);
        }
    }

    pub fn poll(&self) -> Option<Loaded> {
        self.loaded.try_recv().ok()
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
    }
}

struct WatchedFiles {
    y_axis: Option<YAxis>,
    events: Sender<Message>,
    watcher: Option<notify::RecommendedWatcher>,
    /// For each effect file, the names of the files that it is made from.
    uses: BTreeMap<PathBuf, BTreeSet<OsString>>,
    /// What the sandbox knows each file to hold.
    known: BTreeMap<PathBuf, Playable>,
    outbox: Sender<Loaded>,
    waker: Waker,
}

impl WatchedFiles {
    fn serve(&mut self, inbox: &Receiver<Message>) {
        let mut stale = BTreeSet::new();
        let mut deadline = Instant::now();
        loop {
            let message = if stale.is_empty() { inbox.recv().ok() } else { inbox.recv_timeout(QUIET).ok() };
            if stale.is_empty() {
                deadline = Instant::now() + LONGEST_WAIT;
            }
            if message.is_none() || Instant::now() > deadline {
                for path in std::mem::take(&mut stale) {
                    self.load(path, false);
                }
            }
            match message {
                Some(Message::Open(path)) => self.load(path, true),
                Some(Message::Watch(path, holds)) => {
                    self.known.insert(path.clone(), holds);
                    self.load(path, false);
                }
                Some(Message::Changed(event)) => {
                    let touched = self.uses.iter().filter(|(_, names)| may_touch(&event, names));
                    stale.extend(touched.map(|(path, _)| path.clone()));
                }
                Some(Message::Stop) => return,
                None => {}
            }
        }
    }

    fn load(&mut self, path: PathBuf, opened: bool) {
        // Watching comes first, so that a save during the reading is not missed.
        self.follow(&path, &path);
        let mut read = playable::load(&Source::File(path.clone()), self.y_axis);
        let known = self.known.remove(&path);
        match &mut read {
            Ok(Playable::Effect(effect)) => {
                for name in effect.images.keys() {
                    self.follow(&path, &files::beside(&path, name));
                }
                share_images(Arc::make_mut(effect), known.as_ref());
            }
            Ok(Playable::World(_)) => {}
            Err(error) => {
                if let Some(part) = &error.problem.cause {
                    self.follow(&path, part);
                }
            }
        }
        if let Ok(playable) = &read {
            self.known.insert(path.clone(), playable.clone());
        }
        if opened || known.is_none() || read.as_ref().ok() != known.as_ref() {
            let _ = self.outbox.send(Loaded { path, read, opened });
            self.waker.wake_by_ref();
        }
    }

    /// Reloads the `effect` file whenever `part` changes.
    fn follow(&mut self, effect: &Path, part: &Path) {
        for part in [std::path::absolute(part), part.canonicalize()].into_iter().flatten() {
            // Removing a folder also removes its watch. So the names of the folders above the file count as changes
            // too, and while a folder is missing, the nearest one above it is watched.
            let names = part.ancestors().filter_map(Path::file_name).map(OsString::from);
            self.uses.entry(effect.into()).or_default().extend(names);
            let nearest = || part.ancestors().skip(1).find(|folder| folder.is_dir());
            let mut watched = None;
            // This repeats, because a nearer folder may have been created while the watch was being set.
            while let Some(folder) = nearest()
                && Some(folder) != watched
            {
                watched = Some(folder);
                if let Err(error) = self.watch(folder)
                    && folder.is_dir()
                {
                    log::warn!("{} will not reload when it is saved: {error}", part.display());
                }
            }
        }
    }

    fn watch(&mut self, folder: &Path) -> notify::Result<()> {
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            None => {
                let events = self.events.clone();
                self.watcher.insert(notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                    if let Ok(event) = event
                        && !event.kind.is_access()
                    {
                        let _ = events.send(Message::Changed(event));
                    }
                })?)
            }
        };
        watcher.watch(folder, RecursiveMode::NonRecursive)
    }
}

/// A rescan has no path: it says that the system has lost events.
fn may_touch(event: &notify::Event, names: &BTreeSet<OsString>) -> bool {
    event.need_rescan() || event.paths.iter().filter_map(|path| path.file_name()).any(|name| names.contains(name))
}

/// Keeps the images that have not changed, so that nothing later need compare, upload or record their pixels.
fn share_images(effect: &mut crate::effect::Effect, known: Option<&Playable>) {
    let Some(Playable::Effect(known)) = known else { return };
    for (name, image) in &mut effect.images {
        if let Some(old) = known.images.get(name)
            && old == image
        {
            *image = old.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use notify::event::{Event, EventKind, Flag};

    use super::*;

    #[test]
    fn a_rescan_touches_every_file() {
        let (event, names) = (Event::new(EventKind::Other), ["a.toml".into()].into());
        assert!(may_touch(&event.clone().set_flag(Flag::Rescan), &names));
        assert!(!may_touch(&event.add_path("b.toml".into()), &names));
    }
}
