//! The kernel with every feature, for the runs that use a rare one: an aim, a target, a curve of motion, a mask or a
//! ribbon.
//!
//! A ribbon's run is elsewhere in the list than its particles, and perhaps another worker's. So it takes their step a
//! second time, from the same input, and keeps the segments instead.

use super::context::Context;
use super::launch::{self, BLOCK, BirthBlock};
use super::particles::{Packer, Particles};
use super::work::{DrawRows, ROWS_PER_DRAW, Work, close_run};
use super::{beams, step, trails};
use crate::math::lanes::Lanes;
use crate::sim::plan::{Input, Run, Task};

pub(super) fn is_needed_by(run: &Run) -> bool {
    !run.extras.is_common() || run.kind.motion.is_some() || run.kind.mask.is_some()
}

#[inline(always)]
pub(super) fn run_tasks<L: Lanes>(
    l: L,
    work: &mut Work<'_>,
    tasks: &[Task],
    packer: &mut Packer<'_>,
    mut draw: Option<&mut DrawRows<'_>>,
) {
    let (plan, mut block) = (work.plan, BirthBlock::new());
    for tasks in tasks.chunk_by(|a, b| a.run == b.run) {
        let (run, first_row) = (&plan.runs[tasks[0].run], packer.rows());
        for task in tasks {
            let context = Context::new(plan, &plan.runs[task.parent.unwrap_or(task.run)], work.live_counts);
            for first in task.items.clone().step_by(ROWS_PER_DRAW) {
                let (items, undrawn) = (first..task.items.end.min(first + ROWS_PER_DRAW), packer.rows());
                match task.input {
                    Input::Survivors(held) if held.segment => {
                        trails::age(l, work.passive, items, [held, run.extras], plan.moving.into(), packer);
                    }
                    _ => step_particles(l, work, &context, &Task { items, ..task.clone() }, &mut block, packer),
                }
                if let Some(draw) = &mut draw {
                    draw(run, packer.columns(), undrawn..packer.rows());
                }
            }
        }
        close_run(plan, work.share, tasks[0].run, first_row, packer, work.output);
    }
}

#[inline(always)]
fn step_particles<L: Lanes>(
    l: L,
    work: &mut Work<'_>,
    context: &Context<'_>,
    task: &Task,
    block: &mut BirthBlock,
    packer: &mut Packer<'_>,
) {
    let (plan, is_ribbon) = (work.plan, task.parent.is_some());
    let extras = plan.runs[task.run].extras;
    for item in task.items.clone().step_by(L::WIDTH) {
        let mut present = l.first(task.items.end - item);
        let (mut particles, part) = match &task.input {
            Input::Survivors(held) => {
                (Particles::load_all(l, work.passive, item, *held, context.run.anchor_drifts), None)
            }
            Input::Births(orders) => {
                let row = (item - task.items.start) % BLOCK;
                if row == 0 {
                    block.fill::<true>(&plan.orders[orders.clone()], item..task.items.end);
                }
                let (particles, part, has_life) = block.launch::<L, true>(l, context, row);
                if !is_ribbon {
                    launch::count_unborn(l, context, &particles, present & !has_life, work.output);
                }
                present = present & has_life;
                (particles, Some(part))
            }
        };
        if plan.moving {
            let before = (particles.position, particles.velocity);
            let fate = step::travel::<L, true, true>(l, context, &mut particles, present, part);
            let alive = fate.inside(l, context, &particles) & !fate.expired;
            if let Some(trail) = &context.emitter.trail {
                let growth = trails::follow(l, &mut particles, before, fate.landed);
                if is_ribbon {
                    let (segments, made) = growth.segments(l, (context, trail), &particles, [present, alive]);
                    packer.push_segments(l, &segments, made, extras);
                }
            } else if let Some(beam) = context.emitter.beam.as_ref().filter(|_| is_ribbon) {
                beams::strike(l, beam, &particles, alive, extras, packer);
            }
            if is_ribbon {
                continue;
            }
            present = fate.settle(l, context, &particles, before.0, work.output);
        }
        packer.push_all(l, &particles, present, extras);
    }
}
