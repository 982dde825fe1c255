//! The kernel with every feature, for the runs that use a rare one: an aim, a target, a curve of motion, a mask or a
//! ribbon.
//!
//! A ribbon's run is elsewhere in the list than its particles, and perhaps another worker's. So it takes their step a
//! second time, from the same input, and keeps the segments instead.

use super::chunk::Chunk;
use super::launch::{self, BLOCK};
use super::vector::{Packer, Particles};
use super::{beams, trails, travel};
use crate::math::lanes::Lanes;
use crate::sim::plan::{Input, Run};

pub(super) fn is_needed_by(run: &Run) -> bool {
    run.is_ribbon || !run.extras.is_common() || run.kind.motion.is_some() || run.kind.mask.is_some()
}

#[inline(always)]
pub(super) fn move_chunk<'a, L: Lanes>(l: L, chunk: Chunk<'_>, mut packer: Packer<'a>) -> Packer<'a> {
    let Chunk { plan, passive, ref task, .. } = chunk;
    let run = &plan.runs[task.run];
    match task.input {
        Input::Survivors(held) if run.is_ribbon && task.parent.is_none() => {
            trails::age(l, passive, task.items.clone(), [held, run.extras], plan.moving.into(), &mut packer);
        }
        _ => move_particles(l, chunk, &mut packer),
    }
    packer
}

#[inline(always)]
fn move_particles<L: Lanes>(l: L, chunk: Chunk<'_>, packer: &mut Packer<'_>) {
    let Chunk { plan, passive, context, task, births, output } = chunk;
    let is_ribbon = task.parent.is_some();
    let extras = plan.runs[task.run].extras;
    for item in task.items.clone().step_by(L::WIDTH) {
        let mut present = l.first(task.items.end - item);
        let (mut particles, part) = match &task.input {
            Input::Survivors(held) => (Particles::load_all(l, passive, item, *held, context.run.anchor_drifts), None),
            Input::Births(orders) => {
                let row = (item - task.items.start) % BLOCK;
                if row == 0 {
                    births.fill::<true>(&plan.orders[orders.clone()], item..task.items.end);
                }
                let (particles, part, has_life) = births.launch::<L, true>(l, context, row);
                if !is_ribbon {
                    launch::count_unborn(l, context, &particles, present & !has_life, output);
                }
                present = present & has_life;
                (particles, Some(part))
            }
        };
        if plan.moving {
            let before = (particles.position, particles.velocity);
            let fate = travel::travel::<L, true, true>(l, context, &mut particles, present, part);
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
            present = fate.settle(l, context, &particles, before.0, output);
        }
        packer.push_all(l, &particles, present, extras);
    }
}
