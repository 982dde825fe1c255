//! What one side holds, apart from the particles themselves.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::sim::collide::grid::WallGrid;
use crate::sim::limits::{MAX_KINDS, MAX_PIECES, MAX_WORKERS};
use crate::sim::plan::{Piece, Run};
use crate::sim::report::Report;

/// The used part of one worker's buffer.
pub(in crate::sim) struct BatchHeader {
    pub row: usize,
    /// Its particles, and the segments that follow them.
    pub len: usize,
    pub segments: usize,
    pub pieces: Range<usize>,
    /// Its rows of a picture of points.
    pub band: Range<usize>,
    pub simulating: Duration,
    pub drawing: Duration,
}

pub(in crate::sim) struct SideHeader {
    pub report: Report,
    pub walls: Option<Arc<WallGrid>>,
    pub runs: Vec<Run>,
    pub pieces: Vec<Piece>,
    pub batches: Vec<BatchHeader>,
}

impl SideHeader {
    pub fn new() -> Self {
        Self {
            report: Report::new(),
            walls: None,
            runs: Vec::with_capacity(MAX_KINDS),
            pieces: Vec::with_capacity(MAX_PIECES),
            batches: Vec::with_capacity(MAX_WORKERS),
        }
    }
}
