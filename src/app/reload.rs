//! Reads effect files on a thread of its own: when asked, and again whenever they or their images change.
//!
//! It watches folders, not files, since many editors save by putting a new file in the old one's place.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::{RecursiveMode, Watcher};

use crate::effect::Effect;
use crate::format::{self, LoadError, YAxis, files};

/// A save is several events. It is read once they have stopped for this long, or gone on for that.
const QUIET: Duration = Duration::from_millis(40);
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub(super) struct Loaded {
    pub path: PathBuf,
    pub effect: Result<Effect, LoadError>,
    /// It was asked for, rather than found changed.
    pub opened: bool,
}

enum Message {
    Open(PathBuf),
    Watch(PathBuf),
    Changed(Vec<PathBuf>),
    Stop,
}

pub(super) struct Reloader {
    messages: Sender<Message>,
    loaded: Receiver<Loaded>,
}

impl Reloader {
    pub fn start(y_axis: Option<YAxis>) -> std::io::Result<Self> {
        let ((messages, inbox), (outbox, loaded)) = (channel(), channel());
        let events = messages.clone();
        std::thread::Builder::new().name("reload".into()).spawn(move || {
            Files { y_axis, events, watcher: None, uses: BTreeMap::new(), outbox }.serve(&inbox);
        })?;
        Ok(Self { messages, loaded })
    }

    // The thread ends only when this is dropped, so sending cannot fail.
    pub fn open(&self, path: PathBuf) {
        let _ = self.messages.send(Message::Open(path));
    }

    /// Follows a file that has already been read.
    pub fn watch(&self, path: PathBuf) {
        let _ = self.messages.send(Message::Watch(path));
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

struct Files {
    y_axis: Option<YAxis>,
    events: Sender<Message>,
    watcher: Option<notify::RecommendedWatcher>,
    /// For each effect file, the names of the files that it is made from.
    uses: BTreeMap<PathBuf, BTreeSet<OsString>>,
    outbox: Sender<Loaded>,
}

impl Files {
    fn serve(&mut self, inbox: &Receiver<Message>) {
        let mut stale = BTreeSet::new();
        let mut deadline = Instant::now();
        loop {
            let message = if stale.is_empty() { inbox.recv().ok() } else { inbox.recv_timeout(QUIET).ok() };
            if stale.is_empty() {
                deadline = Instant::now() + LONGEST_WAIT;
            }
            if message.is_none() || Instant::now() > deadline {
                std::mem::take(&mut stale).into_iter().for_each(|path| self.load(path, false));
            }
            match message {
                Some(Message::Open(path)) => self.load(path, true),
                Some(Message::Watch(path)) => self.load(path, false),
                Some(Message::Changed(paths)) => {
                    let touched = |names: &BTreeSet<OsString>| {
                        paths.iter().filter_map(|p| p.file_name()).any(|n| names.contains(n))
                    };
                    stale.extend(self.uses.iter().filter(|(_, names)| touched(names)).map(|(path, _)| path.clone()));
                }
                Some(Message::Stop) => return,
                None => {}
            }
        }
    }

    fn load(&mut self, path: PathBuf, opened: bool) {
        // Watching comes first, so that a save during the reading is not missed.
        self.follow(&path, &path);
        let effect = format::load(&path, self.y_axis);
        match &effect {
            Ok(effect) => effect.images.keys().for_each(|name| self.follow(&path, &files::beside(&path, name))),
            Err(error) => error.problem.cause.iter().for_each(|image| self.follow(&path, image)),
        }
        let _ = self.outbox.send(Loaded { path, effect, opened });
    }

    fn follow(&mut self, effect: &Path, part: &Path) {
        for part in [Some(part.to_owned()), part.canonicalize().ok()].into_iter().flatten() {
            self.uses.entry(effect.into()).or_default().extend(part.file_name().map(OsString::from));
            let folder = files::folder_of(&part);
            if let Some(Err(error)) = folder.is_dir().then(|| self.watch(folder)) {
                log::warn!("{} will not reload when it is saved: {error}", part.display());
            }
        }
    }

    fn watch(&mut self, folder: &Path) -> notify::Result<()> {
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            None => {
                let events = self.events.clone();
                self.watcher.insert(notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                    if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                        let _ = events.send(Message::Changed(event.paths));
                    }
                })?)
            }
        };
        watcher.watch(folder, RecursiveMode::NonRecursive)
    }
}
