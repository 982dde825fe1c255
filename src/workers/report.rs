//! What the workers say about a round.

use std::time::{Duration, Instant};

use super::pacing::Deadline;
use crate::sim::{Counts, Digest};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    /// All steps ever taken.
    pub step: u64,
    /// The steps that had something to simulate.
    pub busy_steps: u64,
    /// The steps since the last restart.
    #[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor's timeline shows it"))]
    pub age: u64,
    /// Requests taken, which leaves out the script's commands.
    pub commands: u64,
    pub counts: Counts,
    pub run_hash: Digest,
    /// The particles that the round read or made.
    pub visited: u64,
    /// Nothing is left to simulate.
    pub idle: bool,
    /// No round will follow without a request.
    pub paused: bool,
    pub script_over: bool,
    pub deadline: Option<Deadline>,
    pub finished: Instant,
    pub last_step: StepTimes,
    /// The time of all steps.
    pub total_step_time: Duration,
    /// The rounds that were drawn, whether they were steps or not.
    pub drawn_rounds: u64,
    pub last_draw_time: Duration,
    pub total_draw_time: Duration,
}

/// How the workers spent one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StepTimes {
    /// `simulating` and `drawing` add up to the round's time on the wall clock.
    pub simulating: Duration,
    pub drawing: Duration,
    /// The part of `simulating` that lies between phases, on one thread.
    pub serial: Duration,
    /// The busiest worker's time on the step's blocks, and the mean worker's. Waiting is in neither.
    pub slowest_worker: Duration,
    pub mean_worker: Duration,
    /// A light step uses fewer threads than there are.
    pub threads_used: usize,
    /// One barrier ends each phase.
    pub barriers: u32,
    pub profile: Option<Profile>,
}

/// A round in the work-span model, which bounds its speed on any number of cores. The work and the span are CPU time,
/// so a machine with few cores can measure them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Profile {
    /// All blocks and all serial parts.
    pub work: Duration,
    /// The serial parts, and each phase's longest block.
    pub span: Duration,
    /// The wall-clock time that the mean worker did not spend working.
    pub waiting: Duration,
}

impl Report {
    pub fn new() -> Self {
        Self {
            step: 0,
            busy_steps: 0,
            age: 0,
            commands: 0,
            counts: Counts::default(),
            run_hash: Digest::EMPTY,
            visited: 0,
            idle: true,
            paused: true,
            script_over: false,
            deadline: None,
            finished: Instant::now(),
            last_step: StepTimes::default(),
            total_step_time: Duration::ZERO,
            drawn_rounds: 0,
            last_draw_time: Duration::ZERO,
            total_draw_time: Duration::ZERO,
        }
    }

    /// How many steps past this one the picture at `now` should be, for smooth motion.
    pub fn lead(&self, now: Instant) -> f32 {
        let Some(deadline) = self.deadline else { return 0.0 };
        if deadline.late {
            return 0.0;
        }
        // The next step appears one round after it is due.
        let round = self.last_step.simulating + self.last_draw_time;
        let most = 1.0 + round.div_duration_f32(deadline.interval).min(1.0);
        now.saturating_duration_since(deadline.due).div_duration_f32(deadline.interval).min(most)
    }
}
