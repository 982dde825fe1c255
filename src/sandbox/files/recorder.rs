//! Recording what the sandbox does, on a thread of its own.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use crate::commands::error::Error;
use crate::format::guard::{Existing, Guard, WriteError};
use crate::format::recording::Writer;
use crate::math::STEPS_PER_SECOND;
use crate::sim::Hashes;
use crate::sim::command::TimedCommand;
use crate::workers::{Config, SimError, Simulation};

/// How many entries may wait for the disk. When the queue is full, the window waits rather than lose an entry.
const BACKLOG: usize = 1 << 16;

enum Message {
    Command(TimedCommand),
    Reached(u64, Option<Hashes>),
    Rewound(u64),
}

pub(crate) struct Recorder {
    path: PathBuf,
    messages: SyncSender<Message>,
    thread: JoinHandle<io::Result<()>>,
    /// The last step that was noted in the file.
    marked: u64,
}

impl Recorder {
    /// Call this before the simulation's first frame is read, so that the recorder gets every command.
    pub fn start(path: &Path, guard: &Guard, config: &Config, simulation: &mut Simulation) -> Result<Self, Error> {
        guard.check([path])?;
        let file = if guard.existing == Existing::Keep { File::create_new(path) } else { File::create(path) };
        let writer = file
            .and_then(|file| Writer::start(file, config.seed, config.capacity))
            .map_err(|error| WriteError::Io(path.into(), error))?;
        let (messages, inbox) = sync_channel(BACKLOG);
        let script = config.script.commands.clone();
        let thread = std::thread::Builder::new().name("recorder".into()).spawn(move || write(writer, &script, &inbox));
        let commands = messages.clone();
        // If the writer has failed, `finish` says why.
        simulation.set_listener(Some(Box::new(move |command| {
            let _ = commands.send(Message::Command(command));
        })));
        Ok(Self { path: path.into(), messages, thread: thread.map_err(SimError::Spawn)?, marked: 0 })
    }

    /// Notes the time about once a second, so that a crash loses no more than that.
    pub fn reached(&mut self, step: u64) {
        if step >= self.marked + u64::from(STEPS_PER_SECOND) {
            self.marked = step;
            let _ = self.messages.send(Message::Reached(step, None));
        }
    }

    /// The run goes on from an earlier `step`.
    pub fn rewound(&mut self, step: u64) {
        self.marked = step;
        let _ = self.messages.send(Message::Rewound(step));
    }

    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Ends the file, with the last step and its hashes if there are any.
    pub fn finish(self, end: Option<(u64, Hashes)>, simulation: &mut Simulation) -> Result<(), WriteError> {
        simulation.set_listener(None);
        if let Some((step, hash)) = end {
            let _ = self.messages.send(Message::Reached(step, Some(hash)));
        }
        drop(self.messages);
        let written = self.thread.join().unwrap_or_else(|_| Err(io::Error::other("the recorder failed")));
        written.map_err(|error| WriteError::Io(self.path, error))
    }
}

/// The recorder's thread. A scene's `script` is recorded too, and at any step its commands come before the person's.
fn write(mut writer: Writer<File>, script: &[TimedCommand], inbox: &Receiver<Message>) -> io::Result<()> {
    let mut written = 0;
    for message in inbox {
        let (Message::Command(TimedCommand { step, .. }) | Message::Reached(step, _) | Message::Rewound(step)) =
            message;
        let due = script.partition_point(|command| command.step <= step);
        for command in &script[written.min(due)..due] {
            writer.command(command)?;
        }
        written = due;
        match message {
            Message::Command(command) => writer.command(&command)?,
            Message::Reached(step, end) => writer.reached(step, end)?,
            Message::Rewound(step) => writer.rewound(step)?,
        }
    }
    Ok(())
}
