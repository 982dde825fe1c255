//! Turns the game's seconds into steps, and takes them.

use super::error::{MAX_CAPACITY, RuntimeError};
use super::timeline::Timeline;
use crate::math::STEPS_PER_SECOND;
use crate::sim::{Arena, CallingThread, Columns, Cost, ParticleBuffer, SimdLevel, Sizing, Stepper, Words};

/// A longer update, as after a laptop's sleep, counts as this long.
const LONGEST_UPDATE_SECONDS: f64 = 60.0;
/// A time this near to a whole number of steps is rounded to that number, since 1/60 has no exact float.
const STEP_TOLERANCE: f64 = 1e-4;

pub(super) struct Run {
    pub simd: SimdLevel,
    pub sizing: Sizing,
    pub timeline: Timeline,
    /// The rows that the timeline's planner describes.
    pub present: ParticleBuffer,
    next: ParticleBuffer,
    stepper: Stepper,
}

fn zeroed_words(count: usize) -> Option<Words> {
    Some(Box::new(bytemuck::try_zeroed_slice_box::<u32>(count).ok()?))
}

pub(super) fn arena(sizing: Sizing) -> Result<Arena, RuntimeError> {
    Arena::new(sizing.rows(), zeroed_words).ok_or(RuntimeError::Memory)
}

impl Run {
    pub fn new(capacity: usize, simd: SimdLevel) -> Result<Self, RuntimeError> {
        if !(1..=MAX_CAPACITY).contains(&capacity) {
            return Err(RuntimeError::Capacity);
        }
        let sizing = Sizing::for_game(capacity);
        Ok(Self {
            simd,
            sizing,
            present: ParticleBuffer::new(arena(sizing)?),
            next: ParticleBuffer::new(arena(sizing)?),
            timeline: Timeline::new(sizing),
            stepper: Stepper::new(sizing, simd, zeroed_words),
        })
    }

    pub fn update(&mut self, seconds: f64) {
        self.timeline.events.clear();
        // The comparison is also false for NaN.
        let seconds = if seconds > 0.0 { seconds.min(LONGEST_UPDATE_SECONDS) } else { 0.0 };
        let due = self.timeline.lead + seconds * f64::from(STEPS_PER_SECOND);
        let steps = (due + STEP_TOLERANCE).floor();
        let is_whole = steps > 0.0 && due - steps < STEP_TOLERANCE;
        self.timeline.lead = if is_whole { 0.0 } else { due - steps };
        for steps_left in (1..=steps as u32).rev() {
            self.timeline.planner.steering().follow_records(&mut self.present, steps_left);
            self.step(true);
            self.timeline.end_step(self.stepper.particle_events(), self.present.arena.read());
        }
    }

    /// Applies edits of the effects to the present rows. No time passes.
    pub fn show_edits(&mut self) {
        self.step(false);
    }

    /// Copies saved `rows` into the present buffer. The timeline must already be the one that was saved with them.
    pub fn take_rows(&mut self, rows: Columns<'_>) {
        self.stepper.step(&mut self.timeline.planner, false, rows, &mut self.present, Cost(0), &mut CallingThread);
    }

    /// Writes the next buffer from the present one, and swaps them. Time passes only if `moving`.
    fn step(&mut self, moving: bool) {
        let rows = self.present.arena.read();
        self.stepper.step(&mut self.timeline.planner, moving, rows, &mut self.next, Cost(0), &mut CallingThread);
        std::mem::swap(&mut self.present, &mut self.next);
    }
}
