//! What a simulation is made with.

use std::sync::mpsc::SyncSender;
use std::task::Waker;

use super::command::Script;
use super::limits::{DEFAULT_CAPACITY, MAX_WORKERS};
use super::report::Report;
use crate::math::level::SimdLevel;
use crate::platform::host::usable_cores;

/// The settings of a [`Simulation`](super::Simulation).
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) threads: usize,
    pub(crate) capacity: usize,
    pub(crate) seed: u64,
    pub(crate) simd: SimdLevel,
    pub(crate) script: Script,
    /// Gets the report of every step for which it has room.
    pub(crate) trace: Option<SyncSender<Report>>,
    /// Woken, by a worker, when there is a new frame or a failure.
    pub(crate) waker: Waker,
    #[cfg(test)]
    pub(crate) probe: Option<Probe>,
}

impl Default for Config {
    /// One thread fewer than the usable cores, room for 1,048,576 particles, and seed 0.
    fn default() -> Self {
        Self {
            threads: default_threads(),
            capacity: DEFAULT_CAPACITY,
            seed: 0,
            simd: SimdLevel::best(),
            script: Script::default(),
            trace: None,
            waker: Waker::noop().clone(),
            #[cfg(test)]
            probe: None,
        }
    }
}

impl Config {
    /// The number of worker threads, from 1 to 256. It never changes the result.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The most particles alive at once. Their memory is taken when the simulation is made.
    #[must_use]
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity, ..self }
    }

    /// The seed of every random number.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// Leaves a core for the thread that draws.
pub(crate) fn default_threads() -> usize {
    (usable_cores() - 1).clamp(1, MAX_WORKERS)
}

/// Called by each worker, with its number and the step, before it computes.
#[cfg(test)]
#[derive(Clone)]
pub(crate) struct Probe(pub std::sync::Arc<dyn Fn(usize, u64) + Send + Sync>);

#[cfg(test)]
impl std::fmt::Debug for Probe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Probe")
    }
}
