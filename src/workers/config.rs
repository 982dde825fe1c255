//! What a simulation is made with.

use std::sync::mpsc::SyncSender;
use std::task::Waker;

use super::error::SimError;
use super::memory::arena_bytes;
use super::report::Report;
use super::team::MAX_WORKERS;
use super::timeline::Script;
use crate::platform::host::{free_memory, usable_cores};
use crate::sim::{Cost, DEFAULT_CAPACITY, MAX_CAPACITY, Planner, SimdLevel};

/// A phase uses one worker for each such amount of work. Less would not pay, because waking a worker takes a few
/// microseconds of another worker's time, and the woken worker starts with a cold cache.
pub(super) const WORK_PER_WORKER: Cost = Cost::of_nanoseconds(16_000);

/// The settings of a [`Simulation`](super::Simulation).
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) threads: usize,
    pub(crate) capacity: usize,
    pub(crate) seed: u64,
    pub(crate) simd: SimdLevel,
    pub(crate) script: Script,
    pub(crate) work_per_worker: Cost,
    /// Whether each step's report gets a profile. That costs a few system calls in each phase.
    pub(crate) is_profiled: bool,
    /// Receives each step's report. Reports are dropped while the channel is full.
    pub(crate) trace: Option<SyncSender<Report>>,
    /// Woken, by a worker, when there is a new frame or a failure.
    pub(crate) waker: Waker,
    #[cfg(test)]
    pub(crate) hooks: TestHooks,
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
            // The unit tests' scenes are small, and must still be cut among all their workers.
            work_per_worker: if cfg!(test) { Cost(0) } else { WORK_PER_WORKER },
            is_profiled: false,
            trace: None,
            waker: Waker::noop().clone(),
            #[cfg(test)]
            hooks: TestHooks::default(),
        }
    }
}

impl Config {
    /// The number of worker threads, from 1 to 256. It never changes the result. A light step uses only as many as its
    /// work pays for.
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

    /// Refuses a capacity that the system would grant and then kill the program for touching.
    pub(crate) fn check_capacity(&self) -> Result<(), SimError> {
        if !(1..=MAX_CAPACITY).contains(&self.capacity) {
            Err(SimError::Capacity)
        } else if free_memory().is_some_and(|free| self.bytes() > free) {
            Err(self.out_of_memory())
        } else {
            Ok(())
        }
    }

    /// The memory that grows with the capacity.
    fn bytes(&self) -> u64 {
        2 * arena_bytes(self.capacity) + Planner::bytes_for(self.capacity)
    }

    pub(super) fn out_of_memory(&self) -> SimError {
        SimError::Memory { capacity: self.capacity, megabytes: self.bytes() / 1_000_000 }
    }
}

/// Leaves a core for the thread that draws.
pub(crate) fn default_threads() -> usize {
    (usable_cores() - 1).clamp(1, MAX_WORKERS)
}

#[cfg(test)]
#[derive(Clone, Default)]
pub(crate) struct TestHooks {
    /// Called with a share's number and the step, by the worker that is about to move that share.
    pub before_share: Option<std::sync::Arc<dyn Fn(usize, u64) + Send + Sync>>,
    /// Every worker joins it as it starts.
    pub ledger: Option<&'static crate::testing::Ledger>,
}

#[cfg(test)]
impl TestHooks {
    pub fn start_worker(&self) {
        if let Some(ledger) = self.ledger {
            ledger.join();
        }
    }
}

#[cfg(test)]
impl std::fmt::Debug for TestHooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("TestHooks")
    }
}
