//! The kernel for the runs that use only the common features, which keeps all of a particle in registers.

use super::chunk::Chunk;
use super::vector::{Packer, Particles};
use super::walls::WallPass;
use super::{launch, meeting, travel};
use crate::math::lanes::Lanes;
use crate::sim::collide::grid::WallGrid;
use crate::sim::column::{Column, Extras};
use crate::sim::plan::Input;

#[inline(always)]
pub(super) fn move_chunk<'a, L: Lanes, const HAS_FIELDS: bool>(
    l: L,
    chunk: Chunk<'_>,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { plan, passive, context, task, births, output } = chunk;
    let run = context.run;
    let mut items = task.items;
    match task.input {
        Input::Survivors(held) => {
            let mut row = items.start;
            while row < items.end {
                let mut particles = Particles::load(l, passive, row, held, run.anchor_drifts);
                let mut keep = l.first(items.end - row);
                if plan.moving {
                    keep = travel::advance::<L, HAS_FIELDS>(l, context, &mut particles, keep, None, output);
                }
                packer.push(l, &particles, keep, run.extras);
                row += L::WIDTH;
            }
        }
        Input::Births(requests) => {
            while !items.is_empty() {
                let count = births.fill::<false>(&plan.requests[requests.clone()], items.clone());
                let mut row = 0;
                while row < count {
                    let (mut particles, step_fraction, has_life) = births.launch::<L, false>(l, context, row);
                    let present = l.first(count - row);
                    launch::count_unborn(l, context, &particles, present & !has_life, output);
                    let born = present & has_life;
                    let keep =
                        travel::advance::<L, HAS_FIELDS>(l, context, &mut particles, born, Some(step_fraction), output);
                    packer.push(l, &particles, keep, run.extras);
                    row += L::WIDTH;
                }
                items.start += count;
            }
        }
    }
    packer
}

/// [`move_chunk`] for survivors with the `held` columns, which also copies their records.
#[inline(always)]
pub(super) fn move_recorded_survivors<'a, L: Lanes>(
    l: L,
    chunk: Chunk<'_>,
    held: Extras,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { plan, passive, context, task, output, .. } = chunk;
    let mut row = task.items.start;
    while row < task.items.end {
        let mut particles = Particles::load(l, passive, row, held, context.run.anchor_drifts);
        particles.rare.record = l.load(passive.get(Column::Record, row, L::WIDTH));
        let mut keep = l.first(task.items.end - row);
        if plan.moving {
            keep = travel::advance::<L, false>(l, context, &mut particles, keep, None, output);
        }
        packer.put(l, Column::Record, particles.rare.record, keep);
        packer.push(l, &particles, keep, context.run.extras);
        row += L::WIDTH;
    }
    packer
}

/// [`move_chunk`] for survivors with the `held` columns, which also meet blasts, matter and bodies.
#[inline(always)]
pub(super) fn move_meeting_survivors<'a, L: Lanes>(
    l: L,
    chunk: Chunk<'_>,
    held: Extras,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { plan, passive, context, task, output, .. } = chunk;
    let mut row = task.items.start;
    while row < task.items.end {
        let mut particles = Particles::load(l, passive, row, held, context.run.anchor_drifts);
        let mut keep = l.first(task.items.end - row);
        let encounters = meeting::meet(l, context, &mut particles, keep, true);
        if plan.moving {
            let from = particles.position;
            let mut fate = travel::travel::<L, false, false>(l, context, &mut particles, keep, None, None);
            meeting::conclude(l, context, &mut particles, from, Some(encounters), &mut fate, Some(output));
            keep = fate.settle(l, context, &particles, from, output);
        }
        packer.push(l, &particles, keep, context.run.extras);
        row += L::WIDTH;
    }
    packer
}

/// The first half of a step among walls, for survivors with the `held` columns that are in no field.
#[inline(always)]
pub(super) fn fly_survivors<L: Lanes>(l: L, chunk: &Chunk<'_>, held: Extras, grid: &WallGrid, walls: &mut WallPass) {
    let Chunk { passive, context, ref task, .. } = *chunk;
    for row in (0..task.items.len()).step_by(L::WIDTH) {
        let particles = Particles::load(l, passive, task.items.start + row, held, context.run.anchor_drifts);
        walls.fly::<L, false>(l, (context, grid), row, particles, l.first(task.items.len() - row), None);
    }
}

/// The second half, once the `walls` have stopped them.
#[inline(always)]
pub(super) fn land_survivors<'a, L: Lanes>(
    l: L,
    chunk: Chunk<'_>,
    held: Extras,
    walls: &WallPass,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { passive, context, task, output, .. } = chunk;
    for row in (0..task.items.len()).step_by(L::WIDTH) {
        let mut particles = Particles::load(l, passive, task.items.start + row, held, context.run.anchor_drifts);
        let from = particles.position;
        let (_, stopped) = walls.outcome(l, row);
        let present = l.first(task.items.len() - row);
        let fate = travel::travel::<L, false, false>(l, context, &mut particles, present, None, Some(stopped));
        let keep = fate.settle(l, context, &particles, from, output);
        packer.push(l, &particles, keep, context.run.extras);
    }
    packer
}
