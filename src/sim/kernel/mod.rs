//! One worker's share of a round: load, move, and pack the survivors, in one pass over memory.
//!
//! The code is generic over [`Lanes`] and no lane depends on another, so every SIMD level and the
//! scalar reference agree to the bit. Features are branches that a whole run takes the same way.

mod context;
mod forces;
mod launch;
mod particles;
mod step;
pub(super) mod stream;
mod triggers;
pub(super) mod walls;

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use self::context::Context;
use self::launch::BirthBlock;
use self::particles::{Packer, Particles};
use super::column::Column;
use super::exchange::arena::{Columns, ColumnsMut};
use super::plan::{Input, Order, Output, Piece, Plan, Run, Share};
use crate::math::lanes::Lanes;
use crate::math::level::{SimdLevel, with_lanes};

/// Rows packed between two calls of a [`Draw`]: few enough that they are still in the cache.
pub(super) const ROWS_PER_DRAW: usize = 1024;

/// Hears of some rows of a run that have just been packed into these columns.
pub(super) type Draw<'a> = dyn FnMut(&Run, Columns<'_>, Range<usize>) + 'a;

pub(super) struct Work<'a> {
    pub plan: &'a Plan,
    pub share: &'a Share,
    pub passive: Columns<'a>,
    pub window: ColumnsMut<'a>,
    pub live_counts: &'a [AtomicU32],
    pub output: &'a mut Output,
}

pub(super) fn run(level: SimdLevel, work: Work<'_>, draw: Option<&mut Draw<'_>>) {
    // Even as a branch that is never taken, a world's code takes registers from the loop.
    if work.plan.walls.is_some() || !work.plan.fields.is_empty() {
        with_lanes!(level, l => run_share::<_, true>(l, work, draw));
    } else {
        with_lanes!(level, l => run_share::<_, false>(l, work, draw));
    }
}

#[inline(always)]
fn run_share<L: Lanes, const IN_WORLD: bool>(l: L, work: Work<'_>, mut draw: Option<&mut Draw<'_>>) {
    let Work { plan, share, passive, window, live_counts, output } = work;
    let mut packer = Packer::new(window);
    let mut block = BirthBlock::new();
    let stale_depth = plan.stale_depth.saturating_sub(share.window.start);
    output.reset();
    for tasks in plan.tasks[share.tasks.clone()].chunk_by(|a, b| a.run == b.run) {
        let run = &plan.runs[tasks[0].run];
        let context = Context::new(plan, run, live_counts);
        let first_row = packer.rows();
        for task in tasks {
            for first in task.items.clone().step_by(ROWS_PER_DRAW) {
                let (items, undrawn) = (first..task.items.end.min(first + ROWS_PER_DRAW), packer.rows());
                match &task.input {
                    Input::Survivors(held) => {
                        let mut row = items.start;
                        while row < items.end {
                            let mut particles = Particles::load(l, passive, row, *held, run.anchor_drifts);
                            let mut keep = l.first(items.end - row);
                            if plan.moving {
                                keep = step::advance::<L, IN_WORLD>(l, &context, &mut particles, keep, None, output);
                            }
                            packer.push(l, &particles, keep, run.extras);
                            row += L::WIDTH;
                        }
                    }
                    Input::Births(orders) => {
                        give_birth::<L, IN_WORLD>(
                            l,
                            &context,
                            &plan.orders[orders.clone()],
                            items,
                            &mut block,
                            &mut packer,
                            output,
                        );
                    }
                }
                if let Some(draw) = &mut draw {
                    draw(run, packer.columns(), undrawn..packer.rows());
                }
            }
        }
        if !run.extras.depth {
            packer.clear_depth(first_row..packer.rows(), stale_depth);
        }
        if packer.rows() > first_row {
            let (row, len) = (share.window.start + first_row, packer.rows() - first_row);
            let first = [Column::X, Column::Y].map(|column| packer.columns().get(column, first_row, 1)[0]);
            output.pieces.push(Piece { run: tasks[0].run, row, len, first });
        }
    }
    packer.clear_depth(packer.rows()..share.window.len(), if plan.is_flat() { stale_depth } else { 0 });
    triggers::update_live_counts(live_counts, output);
}

#[inline(always)]
fn give_birth<L: Lanes, const IN_WORLD: bool>(
    l: L,
    context: &Context<'_>,
    orders: &[Order],
    mut births: Range<usize>,
    block: &mut BirthBlock,
    packer: &mut Packer<'_>,
    output: &mut Output,
) {
    while !births.is_empty() {
        let count = block.fill(orders, births.clone());
        let mut row = 0;
        while row < count {
            let (mut particles, part, born) = block.launch(l, context, row, count, output);
            let keep = step::advance::<L, IN_WORLD>(l, context, &mut particles, born, Some(part), output);
            packer.push(l, &particles, keep, context.run.extras);
            row += L::WIDTH;
        }
        births.start += count;
    }
}
