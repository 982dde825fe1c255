//! What a simulation is made with, and why that can fail.

use std::io;
use std::num::NonZero;
use std::sync::mpsc::SyncSender;

use super::arena::Arena;
use super::catalog::{MAX_EFFECTS, MAX_KINDS};
use super::command::Script;
use super::emitters::Emitters;
use super::frame::Report;
use super::kernel::SimdLevel;

pub(crate) const MAX_WORKERS: usize = 256;
pub(crate) const DEFAULT_CAPACITY: usize = 1 << 20;
/// Places in the list are 32-bit.
pub(crate) const MAX_CAPACITY: usize = 1_000_000_000;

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
    #[cfg(test)]
    pub(crate) probe: Option<super::tests::Probe>,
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

    /// Refuses a capacity that the system would grant and then kill the program for touching.
    pub(crate) fn check_capacity(&self) -> Result<(), SimError> {
        if !(1..=MAX_CAPACITY).contains(&self.capacity) {
            return Err(SimError::Capacity);
        }
        let Ok(mut system) = sysinfo::System::new() else { return Ok(()) };
        system.refresh_memory();
        let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        let free = system.available_memory().min(limit);
        if free > 0 && self.bytes() > free { Err(self.out_of_memory()) } else { Ok(()) }
    }

    /// The memory that grows with the capacity.
    fn bytes(&self) -> u64 {
        self.capacity as u64 * 2 * Arena::BYTES_PER_ROW as u64 + Emitters::bytes_for(self.capacity)
    }

    pub(super) fn out_of_memory(&self) -> SimError {
        SimError::Memory { capacity: self.capacity, megabytes: self.bytes() / 1_000_000 }
    }
}

pub(crate) fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Leaves a core for the thread that draws.
pub(crate) fn default_threads() -> usize {
    (usable_cores() - 1).clamp(1, MAX_WORKERS)
}

/// Why a simulation could not start or do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// The number of threads is out of range.
    #[error("the number of threads must be from 1 to {MAX_WORKERS}")]
    Threads,
    /// The capacity is out of range.
    #[error("the capacity must be from 1 to {MAX_CAPACITY} particles")]
    Capacity,
    /// The capacity needs more memory than is free.
    #[error("{capacity} particles need {megabytes} MB of memory, more than is free; ask for fewer")]
    #[non_exhaustive]
    Memory {
        /// The capacity asked for.
        capacity: usize,
        /// The memory that it needs.
        megabytes: u64,
    },
    /// The system would not start a thread.
    #[error("the system would not start a worker thread ({0}); ask for fewer threads")]
    Spawn(io::Error),
    /// There is no room for another effect.
    #[error("a simulation holds at most {MAX_EFFECTS} effects with {MAX_KINDS} emitters in all")]
    TooManyEffects,
    /// The queue of commands is full. It empties as frames are read.
    #[error("the workers have too many commands waiting")]
    Busy,
    /// A place is not finite.
    #[error("a position must be finite")]
    Position,
    /// A worker panicked, and the simulation has stopped.
    #[error("a simulation worker failed, so the simulation has stopped; this is a bug in sparkbox")]
    WorkerFailed,
}
