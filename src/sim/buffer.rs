//! The particles after one step, and where each kind of them lies.

use std::ops::Range;
use std::sync::Arc;

use super::collide::grid::WallGrid;
use super::column::Column;
use super::limits::{BODY_CAPACITY, MAX_KINDS, MAX_PIECES, MAX_SHARES};
use super::plan::{Body, Output, Plan, Run, RunSlice, Share};
use super::table::Arena;

/// The rows that one share packed: its particles, and then its segments.
#[derive(Clone, Default)]
pub(crate) struct Stretch {
    pub row: usize,
    pub particles: usize,
    pub segments: usize,
    /// Indices into the layout's pieces.
    pub pieces: Range<usize>,
}

/// What a buffer's rows hold.
pub(crate) struct Layout {
    /// Steps since the last restart.
    pub age: u64,
    pub walls: Option<Arc<WallGrid>>,
    pub bodies: Vec<Body>,
    pub runs: Vec<Run>,
    pub pieces: Vec<RunSlice>,
    pub stretches: Vec<Stretch>,
}

impl Layout {
    pub(super) fn clear(&mut self) {
        self.pieces.clear();
        self.stretches.clear();
    }

    /// Adds what the next share has packed.
    pub(super) fn append(&mut self, share: &Share, runs: &[Run], output: &Output) {
        let pieces = self.pieces.len()..self.pieces.len() + output.pieces.len();
        let mut stretch = Stretch { row: share.window.start, particles: 0, segments: 0, pieces };
        for piece in &output.pieces {
            if runs[piece.run].is_ribbon {
                stretch.segments += piece.len;
            } else {
                stretch.particles += piece.len;
            }
        }
        self.pieces.extend_from_slice(&output.pieces);
        self.stretches.push(stretch);
    }
}

/// A step reads one of these and writes another.
pub(crate) struct ParticleBuffer {
    pub arena: Arena,
    pub layout: Layout,
    /// Flat runs do not write the depth columns, but readers expect zeros there. Below this row, those columns may hold
    /// old values.
    stale_depth: usize,
}

impl ParticleBuffer {
    pub fn new(arena: Arena) -> Self {
        let layout = Layout {
            age: 0,
            walls: None,
            bodies: Vec::with_capacity(BODY_CAPACITY),
            runs: Vec::with_capacity(MAX_KINDS),
            pieces: Vec::with_capacity(MAX_PIECES),
            stretches: Vec::with_capacity(MAX_SHARES),
        };
        Self { arena, layout, stale_depth: 0 }
    }

    /// Tells the `plan` that is about to write this buffer how much depth its flat runs must clear.
    pub(super) fn hand_over_stale_depth(&mut self, plan: &mut Plan) {
        if !plan.is_flat() {
            self.stale_depth = self.stale_depth.max(plan.rows());
            plan.stale_depth = self.stale_depth;
            return;
        }
        // No run has depth now, so this step clears all the old values, and later steps have none to clear.
        plan.stale_depth = std::mem::take(&mut self.stale_depth);
        let past_last_share = plan.stale_depth.saturating_sub(plan.rows());
        for column in Column::DEPTH {
            self.arena.write().get_mut(column, plan.rows(), past_last_share).fill(0);
        }
    }

    /// Gives some flat `rows` a depth of zero, which may then be changed.
    pub(super) fn add_depth(&mut self, rows: Range<usize>, is_ribbon: bool) {
        for column in [Column::Z, if is_ribbon { Column::TailZ } else { Column::VelocityZ }] {
            self.arena.write().get_mut(column, rows.start, rows.len()).fill(0);
        }
        self.stale_depth = self.stale_depth.max(rows.end);
    }

    /// The kinds with live particles or segments, in drawing order.
    pub fn live_runs(&self) -> impl Iterator<Item = &Run> {
        self.layout.runs.iter().filter(|run| run.len > 0)
    }
}
