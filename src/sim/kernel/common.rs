//! The kernel for the runs that use only the common features, which keeps all of a particle in registers.

use std::ops::Range;

use super::context::Context;
use super::launch::{self, BirthBlock};
use super::particles::{Packer, Particles};
use super::step;
use super::work::{DrawRows, ROWS_PER_DRAW, Work, close_run};
use crate::math::lanes::Lanes;
use crate::sim::plan::{Input, Order, Output, Task};

#[inline(always)]
pub(super) fn run_tasks<'a, L: Lanes, const IN_WORLD: bool>(
    l: L,
    work: &mut Work<'_>,
    tasks: &[Task],
    mut packer: Packer<'a>,
    mut draw: Option<&mut DrawRows<'_>>,
) -> Packer<'a> {
    let Work { plan, share, passive, live_counts, ref mut output, .. } = *work;
    let mut block = BirthBlock::new();
    for tasks in tasks.chunk_by(|a, b| a.run == b.run) {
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
    packer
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
        let count = block.fill::<false>(orders, births.clone());
        let mut row = 0;
        while row < count {
            let ((mut particles, part, has_life), present) =
                (block.launch::<L, false>(l, context, row), l.first(count - row));
            launch::count_unborn(l, context, &particles, present & !has_life, output);
            let born = present & has_life;
            let keep = step::advance::<L, IN_WORLD>(l, context, &mut particles, born, Some(part), output);
            packer.push(l, &particles, keep, context.run.extras);
            row += L::WIDTH;
        }
        births.start += count;
    }
}
