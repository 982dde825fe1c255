//! The figures for each thread count that has been tried.

use std::fmt;
use std::time::Duration;

use super::style::{Grouped, OrDash, millis};
use super::tally::Tally;
use crate::workers::MAX_WORKERS;

/// A thread count's figures cover only its last one or two such periods, because the scene may have been different
/// earlier.
const PERIOD: Duration = Duration::from_millis(1500);
/// A thread count with fewer frames was only passed through with + or -, and is not shown.
const FEWEST_FRAMES: u64 = 3;
/// Scenes are alike if one has at most so many times the particles of the other.
const ALIKE: f64 = 1.5;

#[derive(Clone, Copy, Default)]
struct Period {
    frames: Tally,
    steps: Tally,
}

#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub threads: usize,
    pub particles: u64,
    previous: Period,
    current: Period,
}

impl Trial {
    fn frames(&self) -> Tally {
        self.previous.frames + self.current.frames
    }

    pub fn fps(&self) -> f64 {
        self.frames().per_second().unwrap_or(0.0)
    }

    fn gain_over(&self, other: &Self) -> Option<f64> {
        let is_alike = self.particles.max(other.particles) as f64 <= ALIKE * self.particles.min(other.particles) as f64;
        is_alike.then(|| self.fps() / other.fps())
    }

    pub fn step_ms(&self) -> OrDash<f64> {
        millis((self.previous.steps + self.current.steps).per_second())
    }
}

/// Sorted by thread count.
pub(crate) struct Trials(Vec<Trial>);

impl Trials {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MAX_WORKERS))
    }

    /// Starts a trial, and forgets any earlier one with the same thread count.
    pub(super) fn begin(&mut self, threads: usize) {
        let fresh = Trial { threads, particles: 0, previous: Period::default(), current: Period::default() };
        match self.0.binary_search_by_key(&threads, |known| known.threads) {
            Ok(index) => self.0[index] = fresh,
            Err(index) => self.0.insert(index, fresh),
        }
    }

    /// Adds a frame of this length, which showed so many `particles` after these `steps`.
    pub(super) fn add(&mut self, threads: usize, frame: Duration, steps: Tally, particles: u64) {
        let Some(own) = self.0.iter_mut().find(|known| known.threads == threads) else { return };
        if own.current.frames.time >= PERIOD && own.current.frames.count >= FEWEST_FRAMES {
            own.previous = std::mem::take(&mut own.current);
        }
        own.current.frames = own.current.frames + Tally { count: 1, time: frame };
        own.current.steps = own.current.steps + steps;
        own.particles = particles;
    }

    /// Each trial with its FPS divided by the first one's, if their scenes were alike. There are no rows until two
    /// thread counts have been tried.
    pub fn rows(&self) -> impl Iterator<Item = (&Trial, OrDash<f64>)> + Clone {
        let tried = self.0.iter().filter(|known| known.frames().count >= FEWEST_FRAMES);
        let first = tried.clone().next();
        let count = tried.clone().count();
        let rows = if count > 1 { count } else { 0 };
        tried.take(rows).map(move |known| (known, OrDash(first.and_then(|first| known.gain_over(first)))))
    }
}

/// Writes the table with a line break after each row, or nothing if it has no rows.
impl fmt::Display for Trials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (own, gain)) in self.rows().enumerate() {
            if index == 0 {
                writeln!(f, "  threads      FPS   gain   step ms   particles")?;
            }
            let particles = Grouped(own.particles).to_string();
            writeln!(f, "{:>9}{:>9.1}{gain:>7.2}{:>10.3}{particles:>12}", own.threads, own.fps(), own.step_ms())?;
        }
        Ok(())
    }
}
