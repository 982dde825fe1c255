//! What a simulation says about itself.

use std::fmt;
use std::time::{Duration, Instant};

/// The place of one step on the wall clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beat {
    pub due: Instant,
    pub interval: Duration,
    /// Time had to be let go: the simulation runs slow.
    pub late: bool,
}

/// Particles, since the last restart. Always `born == died + live`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub born: u64,
    pub died: u64,
    /// Turned away by the capacity or a queue, not by an effect's own caps.
    pub refused: u64,
    pub live: u64,
    pub peak: u64,
}

/// What the workers say about a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    /// Steps ever taken, those of them that had something to do, and those since the last restart.
    pub step: u64,
    pub busy_steps: u64,
    pub age: u64,
    /// Commands applied, the script's apart.
    pub commands: u64,
    pub counts: Counts,
    /// The particles that the round read or made.
    pub visited: u64,
    /// Nothing is left to simulate.
    pub idle: bool,
    /// No round will follow without a command.
    pub paused: bool,
    pub script_over: bool,
    pub beat: Option<Beat>,
    pub finished: Instant,
    /// The last step from the start of planning to the end of the meeting, less drawing; and all steps.
    pub step_time: Duration,
    pub total_step_time: Duration,
    /// What drawing added to the last step, and to all steps.
    pub draw_time: Duration,
    pub total_draw_time: Duration,
    /// The part of the step spent planning and gathering, on one thread.
    pub serial_time: Duration,
    pub longest_share: Duration,
    pub mean_share: Duration,
}

impl Report {
    pub fn new() -> Self {
        Self {
            step: 0,
            busy_steps: 0,
            age: 0,
            commands: 0,
            counts: Counts::default(),
            visited: 0,
            idle: true,
            paused: true,
            script_over: false,
            beat: None,
            finished: Instant::now(),
            step_time: Duration::ZERO,
            total_step_time: Duration::ZERO,
            draw_time: Duration::ZERO,
            total_draw_time: Duration::ZERO,
            serial_time: Duration::ZERO,
            longest_share: Duration::ZERO,
            mean_share: Duration::ZERO,
        }
    }

    /// How many steps past this one the picture at `now` should be, for smooth motion.
    pub fn lead(&self, now: Instant) -> f32 {
        let Some(beat) = self.beat.filter(|beat| !beat.late) else { return 0.0 };
        // The next step appears one round after it is due.
        let most = 1.0 + (self.step_time + self.draw_time).div_duration_f32(beat.interval).min(1.0);
        now.saturating_duration_since(beat.due).div_duration_f32(beat.interval).min(most)
    }
}

/// A digest of every live particle's whole state, in list order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StateHash(pub u64);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl serde::Serialize for StateHash {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
