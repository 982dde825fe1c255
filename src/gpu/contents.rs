//! All of a frame that is not the particles themselves, kept after the frame has ended.

use std::ops::Range;
use std::sync::Arc;

use crate::effect::baked::Kind;
use crate::sim::collide::grid::WallGrid;
use crate::sim::{Extras, KindId, MAX_KINDS};
use crate::workers::{Frame, MAX_WORKERS};

pub(super) struct RunSummary {
    pub id: KindId,
    pub kind: Arc<Kind>,
    pub is_ribbon: bool,
    pub extras: Extras,
    pub len: u32,
    pub is_drawn_aimed: bool,
    largest_scale: f32,
}

/// One worker's batch, in whichever way the round was drawn.
pub(super) struct BatchSummary {
    /// Of the draw stream.
    pub rows: Range<usize>,
    /// Of a picture of points.
    pub band: Range<usize>,
}

pub(crate) struct Contents {
    pub(super) batches: Vec<BatchSummary>,
    pub(super) runs: Vec<RunSummary>,
    pub(super) walls: Option<Arc<WallGrid>>,
}

impl Contents {
    pub fn new() -> Self {
        Self { batches: Vec::with_capacity(MAX_WORKERS), runs: Vec::with_capacity(MAX_KINDS), walls: None }
    }

    pub fn read(&mut self, frame: &Frame<'_>) {
        self.walls = frame.walls().cloned();
        self.batches.clear();
        self.batches.extend(frame.batches().map(|batch| BatchSummary { rows: batch.rows(), band: batch.band() }));
        self.runs.clear();
        let runs = frame.runs().map(|run| RunSummary {
            id: run.id,
            kind: run.kind.clone(),
            is_ribbon: run.is_ribbon,
            extras: run.extras,
            len: run.len,
            is_drawn_aimed: run.is_drawn_aimed(),
            largest_scale: run.largest_scale,
        });
        self.runs.extend(runs);
    }

    /// Roughly how many pixels sprites would shade, at so many pixels to a unit.
    pub(super) fn fill(&self, scale: f32, target: glam::UVec2) -> f32 {
        let area = |run: &RunSummary| {
            (run.kind.appearance.quad * scale * run.largest_scale).min(target.as_vec2()).element_product()
        };
        self.runs.iter().map(|run| run.len as f32 * area(run)).sum()
    }
}
