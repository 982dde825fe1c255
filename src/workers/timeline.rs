//! Which step a run is at, and the commands that are known before it starts.

use std::ops::Range;
use std::sync::Arc;

use crate::sim::command::{Command, TimedCommand};

/// What a run does by itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    /// In order.
    pub commands: Arc<[TimedCommand]>,
    /// The run pauses when it has taken so many steps.
    pub pause_at: Option<u64>,
}

impl FromIterator<TimedCommand> for Script {
    fn from_iter<I: IntoIterator<Item = TimedCommand>>(commands: I) -> Self {
        Self { commands: commands.into_iter().collect(), pause_at: None }
    }
}

/// The owner's commands since a snapshot, to be applied again on the way from there.
#[derive(Clone)]
pub(crate) struct Replay {
    /// In order. Only those in the `range` are applied.
    pub commands: Arc<[TimedCommand]>,
    pub range: Range<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Timeline {
    script: Script,
    next_command: usize,
    pub replay: Option<Replay>,
    /// All steps ever taken.
    pub step: u64,
    /// The steps that had something to simulate.
    pub busy_steps: u64,
}

impl Timeline {
    pub fn new(script: Script) -> Self {
        Self { script, ..Self::default() }
    }

    fn due_script_command(&self) -> Option<&TimedCommand> {
        self.script.commands.get(self.next_command).filter(|timed| timed.step <= self.step)
    }

    fn due_replayed_command(&self) -> Option<&TimedCommand> {
        let Replay { commands, range } = self.replay.as_ref()?;
        commands[range.clone()].first().filter(|timed| timed.step <= self.step)
    }

    /// Cancels the script's pause. A restored run must not stop where its recording ended.
    pub fn never_pause(&mut self) {
        self.script.pause_at = None;
    }

    fn is_pause_due(&self) -> bool {
        self.script.pause_at.is_some_and(|step| step <= self.step)
    }

    /// Whether the script has something to do before the next step.
    pub fn is_due(&self) -> bool {
        self.due_script_command().is_some() || self.due_replayed_command().is_some() || self.is_pause_due()
    }

    /// Applies the commands that are due, and returns whether the run is to pause now.
    pub fn play_due(&mut self, mut apply: impl FnMut(&Command)) -> bool {
        while let Some(timed) = self.due_script_command() {
            apply(&timed.command);
            self.next_command += 1;
        }
        while let Some(timed) = self.due_replayed_command() {
            apply(&timed.command);
            if let Some(replay) = &mut self.replay {
                replay.range.start += 1;
            }
        }
        let pauses = self.is_pause_due();
        if pauses {
            self.script.pause_at = None;
        }
        pauses
    }

    pub fn is_script_over(&self) -> bool {
        self.next_command == self.script.commands.len() && self.script.pause_at.is_none()
    }
}
