//! A copy of a simulation between two steps.

use super::executor::{Cost, Executor};
use super::planner::{self, Planner};
use super::table::{Arena, Columns};

/// Rows that one block copies.
const BLOCK_ROWS: usize = 1 << 15;
const ROW_COST: Cost = Cost::of_nanoseconds(1);

/// All that decides a run's future. To go on from it, copy its planner and have the next step read its rows.
pub(crate) struct State {
    pub planner: Planner,
    /// Only the living rows are written, so the rest take no memory.
    pub arena: Arena,
}

impl State {
    /// Becomes a copy of a run with the same capacity, whose `planner` describes `rows`. It allocates nothing.
    pub fn copy_from(&mut self, planner: &Planner, rows: Columns<'_>, executor: &mut impl Executor) {
        self.planner.copy_from(planner);
        copy_rows(planner, rows, &mut self.arena, executor);
    }

    /// The most that [`State::multiply`] has room for.
    pub fn most_copies(&self) -> usize {
        planner::most_copies(&self.planner, self.arena.read())
    }

    /// Becomes this many `copies` of an `original` with the same capacity.
    pub fn multiply(&mut self, original: &Self, copies: usize) {
        self.planner.copy_from(&original.planner);
        planner::multiply(&mut self.planner, original.arena.read(), copies, &mut self.arena);
    }
}

/// Copies the living `rows`, which the `planner` describes, to the same places in an `arena`.
pub(crate) fn copy_rows(planner: &Planner, rows: Columns<'_>, arena: &mut Arena, executor: &mut impl Executor) {
    let blocks = planner.stored_pieces().iter().flat_map(|piece| {
        let end = piece.row + piece.len;
        (piece.row..end).step_by(BLOCK_ROWS).map(move |first| (piece, first..end.min(first + BLOCK_ROWS)))
    });
    let windows = arena.write().split(blocks.clone().map(|(_, block)| block));
    executor.recruit(ROW_COST.times((planner.counts.live + planner.counts.segments) as usize));
    executor.run(blocks.zip(windows), |((piece, block), mut window)| {
        for column in piece.extras.columns(piece.is_ribbon) {
            window.get_mut(column, 0, block.len()).copy_from_slice(rows.get(column, block.start, block.len()));
        }
    });
}
