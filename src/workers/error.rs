//! Why a simulation can fail.

use std::io;

use super::team::MAX_WORKERS;
use crate::effect::aim;
use crate::sim::{MAX_CAPACITY, MAX_EFFECTS, MAX_LOADED_KINDS};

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
    /// A picture needs more memory than is free.
    #[error("a picture of {width}x{height} needs more memory than is free; ask for a smaller --size")]
    #[non_exhaustive]
    Picture {
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
    },
    /// The system would not start a thread.
    #[error("the system would not start a worker thread ({0}); ask for fewer threads")]
    Spawn(io::Error),
    /// There is no room for another effect.
    #[error(
        "a simulation holds at most {MAX_EFFECTS} effects with {MAX_LOADED_KINDS} emitters, trails and beams in all"
    )]
    TooManyEffects,
    /// The queue of commands is full. It empties as frames are read.
    #[error("the workers have too many commands waiting")]
    Busy,
    /// A place is not finite.
    #[error("a position must be finite")]
    Position,
    /// An aim is out of range.
    #[error("{}", aim::limits())]
    Aim,
    /// An effect needs a target, and neither its file nor its aim has one.
    #[error("the effect has a beam or a seek, and no target; give it one with `Aim::target`")]
    NoTarget,
    /// A worker panicked, and the simulation has stopped.
    #[error("a simulation worker failed, so the simulation has stopped; this is a bug in sparkbox")]
    WorkerFailed,
}
