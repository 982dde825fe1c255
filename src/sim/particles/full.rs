//! The kernel with every feature, for the runs that use a rare one: an aim, a target, a curve of motion, a rare shape,
//! a ribbon or a `meeting`. Among walls, it also moves births and the particles that are in a field.
//!
//! A ribbon's run is elsewhere in the list than its particles, and may belong to another worker. So the ribbon takes
//! the particles' step a second time, from the same input, and keeps the segments instead of the particles.

use super::chunk::Chunk;
use super::context::Context;
use super::launch::{self, BLOCK};
use super::meeting::{self, Encounters};
use super::vector::{Packer, Particles};
use super::walls::WallPass;
use super::{beams, trails, travel};
use crate::math::lanes::Lanes;
use crate::sim::collide::grid::WallGrid;
use crate::sim::plan::{Input, Run};

pub(super) fn is_needed_by(run: &Run, context: &Context<'_>) -> bool {
    run.extras.record || context.has_meetings() || has_rare_features(run)
}

/// Whether the run needs this kernel even without its records and its meetings.
pub(super) fn has_rare_features(run: &Run) -> bool {
    run.is_ribbon || !run.extras.is_common() || run.kind.motion.is_some() || run.kind.has_rare_births()
}

/// A vector of a chunk's particles, before their step.
struct StepStart<L: Lanes> {
    particles: Particles<L>,
    present: L::Mask,
    /// For newborns, the fraction of the step that each has left.
    step_fraction: Option<L::Real>,
    /// The lanes of births that drew no life.
    unborn: L::Mask,
    encounters: Option<Encounters<L>>,
}

impl<L: Lanes> StepStart<L> {
    /// Vectors must be asked for in order, by their first `row` within the chunk. A vector may take its step more than
    /// once, so only one of those times `pushes_bodies`.
    #[inline(always)]
    fn at(l: L, chunk: &mut Chunk<'_>, row: usize, pushes_bodies: bool) -> Self {
        let Chunk { plan, passive, context, ref task, ref mut births, .. } = *chunk;
        let item = task.items.start + row;
        let present = l.first(task.items.end - item);
        match &task.input {
            Input::Survivors(held) => {
                let mut particles = Particles::load_all(l, passive, item, *held, context.run.anchor_drifts);
                let mut encounters = None;
                if context.has_meetings() {
                    encounters = Some(meeting::meet(l, context, &mut particles, present, pushes_bodies));
                }
                Self { particles, present, step_fraction: None, unborn: l.mask(false), encounters }
            }
            Input::Births(requests) => {
                if row.is_multiple_of(BLOCK) {
                    births.fill::<true>(&plan.requests[requests.clone()], item..task.items.end);
                }
                let (particles, step_fraction, has_life) = births.launch::<L, true>(l, context, row % BLOCK);
                Self {
                    particles,
                    present: present & has_life,
                    step_fraction: Some(step_fraction),
                    unborn: present & !has_life,
                    encounters: None,
                }
            }
        }
    }
}

/// The first half of a chunk's step among walls.
#[inline(always)]
pub(super) fn fly_chunk<L: Lanes>(l: L, chunk: &mut Chunk<'_>, grid: &WallGrid, walls: &mut WallPass) {
    for row in (0..chunk.task.items.len()).step_by(L::WIDTH) {
        let StepStart { mut particles, present, step_fraction, .. } = StepStart::at(l, chunk, row, false);
        if step_fraction.is_some() {
            chunk.births.keep_sides(l, grid, row % BLOCK, present, &mut particles.position);
        }
        walls.fly::<L, true>(l, (chunk.context, grid), row, particles, present, step_fraction);
    }
}

/// A chunk's whole step or, with `walls`, the second half of a step among them.
#[inline(always)]
pub(super) fn move_chunk<'a, L: Lanes>(
    l: L,
    mut chunk: Chunk<'_>,
    walls: Option<&WallPass>,
    mut packer: Packer<'a>,
) -> Packer<'a> {
    let Chunk { plan, passive, context, .. } = chunk;
    let run = &plan.runs[chunk.task.run];
    if let Input::Survivors(held) = chunk.task.input
        && chunk.is_of_segments()
    {
        trails::age(l, passive, chunk.task.items, held, run.extras, plan.moving.into(), &mut packer);
        return packer;
    }

    for row in (0..chunk.task.items.len()).step_by(L::WIDTH) {
        let StepStart { mut particles, mut present, step_fraction, unborn, encounters } =
            StepStart::at(l, &mut chunk, row, !run.is_ribbon);
        if step_fraction.is_some() && !run.is_ribbon {
            launch::count_unborn(l, context, &particles, unborn, chunk.output);
        }
        if plan.moving {
            let mut stopped = None;
            if let Some(walls) = walls {
                let (from, outcome) = walls.outcome(l, row);
                particles.position = particles.position.with_xy(from);
                stopped = Some(outcome);
            }
            let from = particles.position;
            let old_velocity = particles.velocity;
            let mut fate = travel::travel::<L, true, true>(l, context, &mut particles, present, step_fraction, stopped);
            if context.has_meetings() {
                let output = if run.is_ribbon { None } else { Some(&mut *chunk.output) };
                meeting::conclude(l, context, &mut particles, from, encounters, &mut fate, output);
            }
            let alive = fate.inside(l, context, &particles) & !fate.expired;
            if let Some(trail) = &context.emitter.trail {
                let growth = trails::follow(l, &mut particles, from, old_velocity, fate.landed);
                if run.is_ribbon {
                    let (segments, made) = growth.segments(l, context, trail, &particles, present, alive);
                    packer.push_segments(l, &segments, made, run.extras);
                }
            } else if run.is_ribbon
                && let Some(beam) = &context.emitter.beam
            {
                beams::strike(l, beam, &particles, alive, run.extras, &mut packer);
            }
            if run.is_ribbon {
                continue;
            }
            if run.extras.facing {
                trails::face_along(l, &mut particles.rare.facing, old_velocity);
                trails::face_along(l, &mut particles.rare.facing, particles.velocity);
            }
            if run.extras.record {
                fate.report(l, context, &particles, chunk.output);
            }
            present = fate.settle(l, context, &particles, from, chunk.output);
        }
        packer.push_all(l, &particles, present, run.extras);
    }
    packer
}
