//! One worker's share of a round: load, move, and pack the survivors, in one pass over memory.
//!
//! The code is generic over [`Lanes`] and no lane depends on another, so every SIMD level and the
//! scalar reference agree to the bit. Features are branches that a whole run takes the same way.

mod context;
mod forces;
mod launch;
mod matter;
mod particles;
mod step;
pub(super) mod stream;
mod triggers;
pub(super) mod walls;
mod work;

use super::exchange::barrier::Abandoned;
use super::exchange::handoff::Active;
use super::matter::Solver;
use std::ops::Range;

use self::context::Context;
use self::launch::BirthBlock;
use self::particles::{Packer, Particles};
pub(super) use self::work::Work;
use self::work::{Draw, ROWS_PER_DRAW, close_run};
use super::exchange::arena::ColumnsMut;
use super::plan::{Input, Order, Output};
use crate::math::lanes::Lanes;
use crate::math::level::{SimdLevel, with_lanes};

/// The phases of a step with matter that come before [`run`]. Every worker must call it.
pub(super) fn solve_matter(level: SimdLevel, work: &Work<'_>, active: &Active<'_>) -> Result<(), Abandoned> {
    let Some(solver) = work.solver else { return Ok(()) };
    with_lanes!(level, l => matter::load(l, work, solver, Solver::part(work.plan.matter.survivors, active)));
    solver.solve(level, work.plan, active)?;
    if work.plan.matter.births > 0 {
        if active.worker() == 0 {
            solver.find_room(work.plan, |placer| matter::place_births(work, placer));
        }
        active.end_phase()?;
    }
    Ok(())
}

pub(super) fn run(level: SimdLevel, mut work: Work<'_>, window: ColumnsMut<'_>, mut draw: Option<&mut Draw<'_>>) {
    let mut packer = Packer::new(window);
    work.output.reset();
    if let Some(solver) = work.solver {
        with_lanes!(level, l => matter::pack(l, &mut work, &mut packer, &solver.solved(), draw.as_deref_mut()));
    }
    // Even as a branch that is never taken, a world's code takes registers from the loop.
    if work.plan.walls.is_some() || !work.plan.fields.is_empty() {
        with_lanes!(level, l => run_share::<_, true>(l, work, packer, draw));
    } else {
        with_lanes!(level, l => run_share::<_, false>(l, work, packer, draw));
    }
}

#[inline(always)]
fn run_share<L: Lanes, const IN_WORLD: bool>(
    l: L,
    work: Work<'_>,
    mut packer: Packer<'_>,
    mut draw: Option<&mut Draw<'_>>,
) {
    let Work { plan, share, passive, live_counts, output, .. } = work;
    let mut block = BirthBlock::new();
    let tasks = share.tasks.start.max(plan.matter.tasks).min(share.tasks.end)..share.tasks.end;
    for tasks in plan.tasks[tasks].chunk_by(|a, b| a.run == b.run) {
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
        close_run(plan, share, tasks[0].run, first_row, &mut packer, output);
    }
    let stale_depth = if plan.is_flat() { plan.stale_depth.saturating_sub(share.window.start) } else { 0 };
    packer.clear_depth(packer.rows()..share.window.len(), stale_depth);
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
            let ((mut particles, part, has_life), present) = (block.launch(l, context, row), l.first(count - row));
            launch::count_unborn(l, context, &particles, present & !has_life, output);
            let born = present & has_life;
            let keep = step::advance::<L, IN_WORLD>(l, context, &mut particles, born, Some(part), output);
            packer.push(l, &particles, keep, context.run.extras);
            row += L::WIDTH;
        }
        births.start += count;
    }
}
