//! Recording what the sandbox does, on a thread of its own, and following a replay to its end.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use crate::error::Error;
use crate::format::files::{Existing, WriteError};
use crate::format::recording::Writer;
use crate::math::STEPS_PER_SECOND;
use crate::sim::command::Cue;
use crate::sim::report::StateHash;
use crate::sim::{Config, SimError, Simulation};

/// Entries that may wait for the disk. Past this the window waits too, rather than lose one.
const BACKLOG: usize = 1 << 16;

enum Message {
    Cue(Cue),
    Reached(u64, Option<StateHash>),
}

pub(super) struct Recorder {
    path: PathBuf,
    messages: SyncSender<Message>,
    thread: JoinHandle<io::Result<()>>,
    marked: u64,
}

impl Recorder {
    /// Call it before the simulation's first frame is read, so that it hears every command.
    pub fn start(path: &Path, existing: Existing, config: &Config, simulation: &mut Simulation) -> Result<Self, Error> {
        let file = if existing == Existing::Replace { File::create(path) } else { File::create_new(path) };
        let writer = file.and_then(|file| Writer::start(file, config.seed, config.capacity)).map_err(|error| {
            match error.kind() {
                io::ErrorKind::AlreadyExists => WriteError::Exists(path.into()),
                _ => WriteError::Io(path.into(), error),
            }
        })?;
        let (messages, inbox) = sync_channel(BACKLOG);
        let thread = std::thread::Builder::new().name("recorder".into()).spawn(move || write(writer, &inbox));
        let cues = messages.clone();
        // If the writer has failed, `finish` says why.
        simulation.set_listener(Some(Box::new(move |cue| drop(cues.send(Message::Cue(cue))))));
        Ok(Self { path: path.into(), messages, thread: thread.map_err(SimError::Spawn)?, marked: 0 })
    }

    /// Notes the time about once a second, so that a crash loses no more than that.
    pub fn reached(&mut self, step: u64) {
        if step >= self.marked + u64::from(STEPS_PER_SECOND) {
            self.marked = step;
            let _ = self.messages.send(Message::Reached(step, None));
        }
    }

    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Ends the file, with the last step and its hash if there is one.
    pub fn finish(self, end: Option<(u64, StateHash)>, simulation: &mut Simulation) -> Result<(), WriteError> {
        simulation.set_listener(None);
        if let Some((step, hash)) = end {
            let _ = self.messages.send(Message::Reached(step, Some(hash)));
        }
        drop(self.messages);
        let written = self.thread.join().unwrap_or_else(|_| Err(io::Error::other("the recorder failed")));
        written.map_err(|error| WriteError::Io(self.path, error))
    }
}

fn write(mut writer: Writer<File>, inbox: &Receiver<Message>) -> io::Result<()> {
    inbox.iter().try_for_each(|message| match message {
        Message::Cue(cue) => writer.cue(&cue),
        Message::Reached(step, end) => writer.reached(step, end),
    })
}

/// A replay that has not reached its end. Until then, nothing else may touch the particles.
pub(super) struct Replay {
    pub expected: Option<StateHash>,
}

impl Replay {
    /// What to say at the end.
    pub fn verdict(&self, step: u64, hash: StateHash) -> String {
        let agreement = match self.expected {
            Some(expected) if expected == hash => "as recorded".into(),
            Some(expected) => format!("NOT the recorded {expected}"),
            None => "of a recording that was cut short".into(),
        };
        format!("state hash {hash} at step {step}, {agreement}")
    }
}
