//! What a simulation says about itself.

use std::fmt;
use std::time::{Duration, Instant};

use super::limits::MAX_EVENTS;
use crate::effect::matter::{AREA, EXTENT, MAX_MATTER};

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
    /// Those of them that the limit on a step's triggers turned away, and the limit on running emitters.
    pub refused_triggers: u64,
    pub refused_starts: u64,
    /// Those that the limit on matter turned away, and those that found no room to be born in.
    pub refused_matter: u64,
    pub refused_room: u64,
    /// Segments that the capacity cut from trails and beams.
    pub refused_segments: u64,
    pub live: u64,
    /// The matter among them.
    pub matter: u64,
    pub peak: u64,
    /// Those of trails and beams that are alive. They take capacity, but are not particles.
    pub segments: u64,
}

impl Counts {
    pub(super) fn refuse_starts(&mut self, particles: u64) {
        self.refused += particles;
        self.refused_starts += particles;
    }

    pub(super) fn refuse_for_room(&mut self, particles: u64) {
        self.refused += particles;
        self.refused_room += particles;
    }

    /// A sentence for each reason for which particles were refused.
    pub fn refusals(&self, capacity: usize) -> impl Iterator<Item = String> {
        let cut = Some(self.refused_segments).filter(|&count| count > 0).map(|count| {
            format!("{count} segments were cut from trails and beams; the capacity is {capacity}, which --max-particles raises")
        });
        let causes = [
            (
                self.refused
                    - self.refused_triggers
                    - self.refused_starts
                    - self.refused_matter
                    - self.refused_room
                    - self.refused_segments,
                format!("the capacity is {capacity}, which --max-particles raises"),
            ),
            (
                self.refused_triggers,
                format!("a step takes at most {MAX_EVENTS} triggers, so spread the lives or lower the chance"),
            ),
            (
                self.refused_starts,
                "too many emitters were running at once, a limit that grows with --max-particles".into(),
            ),
            (self.refused_matter, format!("there can be at most {MAX_MATTER} particles of matter")),
            (
                self.refused_room,
                format!(
                    "matter needs {AREA} px² of room for each, within {EXTENT} px of the origin, so give it a larger shape, more speed or more time"
                ),
            ),
        ];
        causes
            .into_iter()
            .filter(|cause| cause.0 > 0)
            .map(|(count, cause)| format!("{count} particles were refused; {cause}"))
            .chain(cut)
    }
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
    /// A digest of all steps so far: their births, their counts, and the place of each kind's oldest particle.
    /// Unlike the state's hash, it tells runs apart after everything has died.
    pub run_hash: Digest,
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
            run_hash: Digest::EMPTY,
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

/// A hash of words in order, the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub const EMPTY: Self = Self(1);

    #[must_use]
    pub fn with(self, words: impl IntoIterator<Item = u32>) -> Self {
        let absorb = |hash: u64, word| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(words.into_iter().fold(self.0, absorb))
    }
}

/// What two runs must end on to have been the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hashes {
    pub state: Digest,
    pub run: Digest,
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
