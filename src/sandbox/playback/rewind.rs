//! Going back through the last seconds, for as long as a key is held or the bar is dragged.

use std::time::Instant;

use super::Playback;
use crate::math::STEPS_PER_SECOND;
use crate::workers::{History, HistoryCopy, REWIND_STEPS, Report, SimError, Simulation, Ticket};

/// A held key goes back so many times as fast as the run went forward.
const KEY_SPEED: f64 = 2.0;

/// What says how far back to go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RewindBy {
    /// A key that has been held since then.
    Key(Instant),
    /// The pointer, at this share of the bar from its left end.
    Bar(f32),
}

pub(crate) struct Rewind {
    pub by: RewindBy,
    pub is_released: bool,
    /// The request that has stopped the run.
    stop: Ticket,
    /// The states that can be reached, and the step at which the run stopped. It is `None` until the run has stopped.
    past: Option<(HistoryCopy, u64)>,
    /// How many steps back the person wants to go, and how many the simulation was last sent.
    wanted_steps: u64,
    visited_steps: u64,
}

/// How a rewind has ended.
pub(crate) enum Rewound {
    Nowhere,
    To(u64),
}

impl Rewind {
    pub fn begin(by: RewindBy, playback: &mut Playback, simulation: &mut Simulation) -> Result<Self, SimError> {
        playback.set_held(true, simulation)?;
        let stop = simulation.last_ticket();
        let mut rewind = Self { by, is_released: false, stop, past: None, wanted_steps: 0, visited_steps: 0 };
        rewind.follow(Instant::now());
        Ok(rewind)
    }

    pub fn follow(&mut self, now: Instant) {
        if !self.is_released {
            self.wanted_steps = match self.by {
                RewindBy::Key(since) => {
                    let seconds_held = now.saturating_duration_since(since).as_secs_f64();
                    (seconds_held * KEY_SPEED * f64::from(STEPS_PER_SECOND)) as u64
                }
                RewindBy::Bar(share) => ((1.0 - share.clamp(0.0, 1.0)) * REWIND_STEPS as f32).round() as u64,
            };
        }
    }

    /// How far back it can go, once the run has stopped.
    pub fn rewindable_steps(&self) -> Option<u64> {
        self.past.as_ref().map(|(past, present)| present - past.first_step())
    }

    pub fn steps_back(&self) -> u64 {
        self.wanted_steps.min(self.rewindable_steps().unwrap_or(0))
    }

    /// Asks for the next moment once the last is `shown`, so that a slow scene skips moments and never lags.
    pub fn advance(
        &mut self,
        history: &History,
        shown: &Report,
        playback: &mut Playback,
        simulation: &mut Simulation,
    ) -> Result<Option<Rewound>, SimError> {
        if playback.is_seeking() || shown.commands < self.stop.0 {
            return Ok(None);
        }
        if self.past.is_none() {
            self.past = history.past(simulation).map(|past| (past, shown.step));
        }
        let steps_back = self.steps_back();
        let Some((past, present)) = &self.past else { return Ok(Some(Rewound::Nowhere)) };
        if steps_back != self.visited_steps {
            self.visited_steps = steps_back;
            playback.visit(past, present - steps_back, simulation)?;
        } else if self.is_released {
            return Ok(Some(if steps_back == 0 { Rewound::Nowhere } else { Rewound::To(present - steps_back) }));
        }
        Ok(None)
    }
}
