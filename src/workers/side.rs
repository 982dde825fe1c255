//! What each of the hand-off's two sides holds.

use std::ops::Range;
use std::time::Duration;

use super::report::Report;
use super::team::MAX_WORKERS;
use crate::draw::ListLayout;
use crate::sim::{Arena, ParticleBuffer};

/// One worker's part in a round, beside its stretch of the particles.
#[derive(Clone, Default)]
pub(super) struct WorkerPart {
    /// Its rows of a picture that the workers made.
    pub band: Range<usize>,
    pub simulating: Duration,
    pub drawing: Duration,
}

pub(super) struct Side {
    pub particles: ParticleBuffer,
    /// The layout of the last draw list that was requested on this side.
    pub list: ListLayout,
    pub report: Report,
    /// A frame has a batch for each thread.
    pub threads: usize,
    /// One for each worker that the round used. Those are always the first workers.
    pub workers: Vec<WorkerPart>,
}

impl Side {
    pub fn new(arena: Arena) -> Self {
        let workers = Vec::with_capacity(MAX_WORKERS);
        Self {
            particles: ParticleBuffer::new(arena),
            list: ListLayout::new(),
            report: Report::new(),
            threads: 0,
            workers,
        }
    }
}
