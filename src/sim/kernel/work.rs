//! What a worker has for one round.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use super::particles::Packer;
use crate::sim::column::Column;
use crate::sim::exchange::arena::Columns;
use crate::sim::matter::Solver;
use crate::sim::plan::{Output, Piece, Plan, Run, Share};

/// Rows packed between two calls of a [`DrawRows`]: few enough that they are still in the cache.
pub(in crate::sim) const ROWS_PER_DRAW: usize = 1024;

/// Hears of some rows of a run that have just been packed into these columns.
pub(in crate::sim) type DrawRows<'a> = dyn FnMut(&Run, Columns<'_>, Range<usize>) + 'a;

pub(in crate::sim) struct Work<'a> {
    pub plan: &'a Plan,
    pub share: &'a Share,
    pub passive: Columns<'a>,
    pub live_counts: &'a [AtomicU32],
    /// In a step with matter.
    pub solver: Option<&'a Solver>,
    pub output: &'a mut Output,
}

/// Notes the piece of a run that has been packed from `first_row` on.
#[inline(always)]
pub(super) fn close_run(
    plan: &Plan,
    share: &Share,
    run: usize,
    first_row: usize,
    packer: &mut Packer<'_>,
    output: &mut Output,
) {
    if !plan.runs[run].extras.depth {
        packer.clear_depth(first_row..packer.rows(), plan.stale_depth.saturating_sub(share.window.start));
    }
    if packer.rows() > first_row {
        let (row, len) = (share.window.start + first_row, packer.rows() - first_row);
        let first = [Column::X, Column::Y].map(|column| packer.columns().get(column, first_row, 1)[0]);
        output.pieces.push(Piece { run, row, len, first });
    }
}
