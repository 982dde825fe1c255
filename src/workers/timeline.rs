//! Which step a run is at, and the commands that are known before it starts.

use std::sync::Arc;

use crate::sim::Planner;
use crate::sim::command::TimedCommand;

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

#[derive(Clone, Default)]
pub(super) struct Timeline {
    script: Script,
    next_command: usize,
    /// Steps ever taken, and those of them that had something to do.
    pub step: u64,
    pub busy_steps: u64,
}

impl Timeline {
    pub fn new(script: Script) -> Self {
        Self { script, ..Self::default() }
    }

    fn due_command(&self) -> Option<&TimedCommand> {
        self.script.commands.get(self.next_command).filter(|timed| timed.step <= self.step)
    }

    fn is_pause_due(&self) -> bool {
        self.script.pause_at.is_some_and(|step| step <= self.step)
    }

    /// Whether the script has something to do before the next step.
    pub fn is_due(&self) -> bool {
        self.due_command().is_some() || self.is_pause_due()
    }

    /// Applies the commands that are due, and returns whether the run is to pause now.
    pub fn play_due(&mut self, planner: &mut Planner) -> bool {
        while let Some(timed) = self.due_command() {
            planner.apply(&timed.command);
            self.next_command += 1;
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
