//! One worker's share of a round: load, move, and pack the survivors, in one pass over memory.
//!
//! The code is generic over [`Lanes`] and no lane depends on another, so every SIMD level and the
//! scalar reference agree to the bit. Features are branches that a whole run takes the same way.

mod context;
mod forces;
mod launch;
mod particles;
mod step;
mod triggers;

use std::sync::atomic::AtomicU32;

use fearless_simd::dispatch;

use self::context::Context;
use self::launch::BirthBlock;
use self::particles::{Packer, Particles};
use super::exchange::arena::{Columns, ColumnsMut};
use super::plan::{Input, Output, Piece, Plan, Share};
use crate::math::lanes::{Lanes, Scalar, Wide};
use crate::math::level::SimdLevel;

pub(super) struct Work<'a> {
    pub plan: &'a Plan,
    pub share: &'a Share,
    pub passive: Columns<'a>,
    pub window: ColumnsMut<'a>,
    pub live_counts: &'a [AtomicU32],
    pub output: &'a mut Output,
}

pub(super) fn run(level: SimdLevel, work: Work<'_>) {
    match level {
        SimdLevel::Scalar => run_share(Scalar, work),
        SimdLevel::Wide(level) => dispatch!(level, simd => run_share(Wide(simd), work)),
    }
}

#[inline(always)]
fn run_share<L: Lanes>(l: L, work: Work<'_>) {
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
            match &task.input {
                Input::Survivors(held) => {
                    let mut row = task.items.start;
                    while row < task.items.end {
                        let mut particles = Particles::load(l, passive, row, *held, run.anchor_drifts);
                        let mut keep = l.first(task.items.end - row);
                        if plan.moving {
                            keep = step::advance(l, &context, &mut particles, keep, None, output);
                        }
                        packer.push(l, &particles, keep, run.extras);
                        row += L::WIDTH;
                    }
                }
                Input::Births(orders) => {
                    let mut next = task.items.start;
                    while next < task.items.end {
                        let count = block.fill(&plan.orders[orders.clone()], next..task.items.end);
                        let mut row = 0;
                        while row < count {
                            let (mut particles, part, born) = block.launch(l, &context, row, count, output);
                            let keep = step::advance(l, &context, &mut particles, born, Some(part), output);
                            packer.push(l, &particles, keep, run.extras);
                            row += L::WIDTH;
                        }
                        next += count;
                    }
                }
            }
        }
        if !run.extras.depth {
            packer.clear_depth(first_row..packer.rows(), stale_depth);
        }
        if packer.rows() > first_row {
            let (row, len) = (share.window.start + first_row, packer.rows() - first_row);
            output.pieces.push(Piece { run: tasks[0].run, row, len });
        }
    }
    packer.clear_depth(packer.rows()..share.window.len(), if plan.is_flat() { stale_depth } else { 0 });
    triggers::update_live_counts(live_counts, output);
}
