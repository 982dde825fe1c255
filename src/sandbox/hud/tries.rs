//! The figures for each thread count that has been tried.

use std::fmt;
use std::time::Duration;

use super::meter::Tally;
use super::style::{Grouped, Known, millis};
use crate::workers::MAX_WORKERS;

/// A count's figures are of its last one to two such spells, since the scene may have changed before that.
const SPELL: Duration = Duration::from_millis(1500);
/// A count that + or - only passed through has fewer frames.
const FEWEST_FRAMES: u64 = 3;
/// Scenes are alike if one has at most so many times the particles of the other.
const ALIKE: f64 = 1.5;

#[derive(Clone, Copy, Default)]
struct Spell {
    frames: Tally,
    steps: Tally,
}

#[derive(Clone, Copy)]
pub(crate) struct Try {
    pub threads: usize,
    pub particles: u64,
    /// The one before, and the one that is going on.
    spells: [Spell; 2],
}

impl Try {
    fn frames(&self) -> Tally {
        self.spells[0].frames + self.spells[1].frames
    }

    pub fn fps(&self) -> f64 {
        self.frames().per_second().unwrap_or(0.0)
    }

    fn gain_over(&self, other: &Self) -> Option<f64> {
        let is_alike = self.particles.max(other.particles) as f64 <= ALIKE * self.particles.min(other.particles) as f64;
        is_alike.then(|| self.fps() / other.fps())
    }

    pub fn step_ms(&self) -> Known<f64> {
        millis((self.spells[0].steps + self.spells[1].steps).per_second())
    }
}

/// By thread count.
pub(crate) struct Tries(Vec<Try>);

impl Tries {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MAX_WORKERS))
    }

    /// Forgets what an earlier try of that count found.
    pub(super) fn begin(&mut self, threads: usize) {
        let fresh = Try { threads, particles: 0, spells: Default::default() };
        match self.0.binary_search_by_key(&threads, |known| known.threads) {
            Ok(index) => self.0[index] = fresh,
            Err(index) => self.0.insert(index, fresh),
        }
    }

    /// Adds a frame of this length, which showed so many `particles` after these `steps`.
    pub(super) fn add(&mut self, threads: usize, frame: Duration, steps: Tally, particles: u64) {
        let Some(own) = self.0.iter_mut().find(|known| known.threads == threads) else { return };
        if own.spells[1].frames.time >= SPELL && own.spells[1].frames.count >= FEWEST_FRAMES {
            own.spells = [own.spells[1], Spell::default()];
        }
        let spell = &mut own.spells[1];
        *spell = Spell { frames: spell.frames + Tally { count: 1, time: frame }, steps: spell.steps + steps };
        own.particles = particles;
    }

    /// There are none until two counts have been tried. Each has its FPS over the first one's, if their scenes were alike.
    pub fn rows(&self) -> impl Iterator<Item = (&Try, Known<f64>)> + Clone {
        let tried = self.0.iter().filter(|known| known.frames().count >= FEWEST_FRAMES);
        let first = tried.clone().next();
        let count = if tried.clone().count() > 1 { usize::MAX } else { 0 };
        tried.take(count).map(move |known| (known, Known(first.and_then(|first| known.gain_over(first)))))
    }
}

/// Lines that each end in a break, or nothing.
impl fmt::Display for Tries {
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
