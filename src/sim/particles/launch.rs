//! Births. Requests of any size are first laid side by side, so that even single births fill whole vectors.

use std::ops::Range;

use glam::Vec2;

use super::context::Context;
use super::forces::Circles;
use super::shape::{self, Samples};
use super::triggers;
use super::vector::{Particles, Rare};
use crate::math::STEPS_PER_SECOND;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::pair::Pair;
use crate::math::random::{self, RandomPurpose};
use crate::math::transform::Transform;
use crate::math::triple::Triple;
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::moves::{point_at, set_point};
use crate::sim::column::{FOR_EVER, LIFE_SHIFT};
use crate::sim::plan::{BirthRequest, Output};

/// Births laid out at a time: few enough to stay in the first-level cache.
pub(super) const BLOCK: usize = 256;

/// What the next births take from their requests. Its alignment also aligns the stack frame that holds it,
/// and so the kernel's spilled registers.
#[repr(align(64))]
pub(super) struct BirthBlock {
    stream: [u32; BLOCK],
    number: [u32; BLOCK],
    time: [f32; BLOCK],
    place: [[f32; BLOCK]; 3],
    velocity: [[f32; BLOCK]; 3],
    owner: [u32; BLOCK],
    tint: [u32; BLOCK],
    angle: [f32; BLOCK],
    scale: [f32; BLOCK],
    target: [[f32; BLOCK]; 3],
    keeps_its_side: [u32; BLOCK],
    floor: [f32; BLOCK],
    /// Its number among all of its emitter's births.
    birth_number: [u32; BLOCK],
    /// The size of its burst, or 0 if it is not part of one.
    burst: [u32; BLOCK],
    record: [u32; BLOCK],
}

impl BirthBlock {
    pub fn new() -> Self {
        let words = [0; BLOCK];
        let reals = [0.0; BLOCK];
        Self {
            stream: words,
            number: words,
            time: reals,
            place: [reals; 3],
            velocity: [reals; 3],
            owner: words,
            tint: words,
            angle: reals,
            scale: reals,
            target: [reals; 3],
            keeps_its_side: words,
            floor: reals,
            birth_number: words,
            burst: words,
            record: words,
        }
    }

    /// Lays out the first of `births`, which are numbered through `requests`, and returns how many.
    #[inline(always)]
    pub fn fill<const FULL: bool>(&mut self, requests: &[BirthRequest], births: Range<usize>) -> usize {
        let count = births.len().min(BLOCK);
        let mut filled = 0;
        let first_request = requests.partition_point(|request| request.start as usize <= births.start) - 1;
        for request in &requests[first_request..] {
            let skipped = (births.start + filled) as u32 - request.start;
            let rows = filled..count.min(filled + (request.count - skipped) as usize);
            let pose = &request.pose;
            for (row, index) in rows.clone().zip(skipped..) {
                let time = (request.time + request.spacing * index as f32).min(1.0);
                self.stream[row] = request.stream.0;
                self.number[row] = request.first.wrapping_add(index);
                self.time[row] = time;
                self.owner[row] = request.owner;
                self.floor[row] = pose.floor;
                self.tint[row] = u32::from_le_bytes(pose.tint.0);
                for axis in 0..3 {
                    self.place[axis][row] = pose.from[axis] + pose.travel[axis] * time;
                    self.velocity[axis][row] = pose.velocity[axis];
                }
            }
            if FULL {
                for (row, index) in rows.clone().zip(skipped..) {
                    self.birth_number[row] = request.born_before.wrapping_add(index);
                }
                self.burst[rows.clone()].fill(request.burst.unwrap_or(0));
                self.record[rows.clone()].fill(pose.record.0.into());
                self.angle[rows.clone()].fill(pose.angle);
                self.scale[rows.clone()].fill(pose.scale);
                self.keeps_its_side[rows.clone()].fill(pose.keeps_its_side.into());
                for axis in 0..3 {
                    self.target[axis][rows.clone()].fill(pose.target[axis]);
                }
            }
            if let Some(wrap) = request.wrap {
                for number in &mut self.number[rows.clone()] {
                    *number %= wrap;
                }
            }
            filled = rows.end;
            if filled == count {
                break;
            }
        }
        count
    }

    /// One vector of newborns from `row` on, the fraction of the step that each has left, and the lanes
    /// that drew a life.
    #[inline(always)]
    pub fn launch<L: Lanes, const FULL: bool>(
        &self,
        l: L,
        context: &Context<'_>,
        row: usize,
    ) -> (Particles<L>, L::Real, L::Mask) {
        let emitter = context.emitter;
        let identity = random::scramble(
            l,
            l.load_words(&self.stream, row) ^ random::derive(l, l.load_words(&self.number, row), 1),
        );
        let seconds = emitter.life().draw(l, identity, RandomPurpose::Life);
        let life = l.clamp(l.floor(seconds * STEPS_PER_SECOND as f32 + 0.5), 1.0, FOR_EVER as f32);

        let birthplace = triple(l, &self.place, row);
        let mut offset = Triple::splat(l, emitter.offset);
        let mut tint = l.load_words(&self.tint, row);
        let kind = &context.run.kind;
        let mut samples = Samples::random(l, emitter, identity);
        if FULL && kind.counts_its_births() {
            let [numbers, bursts] = [&self.number, &self.burst].map(|column| &column[row..row + L::WIDTH]);
            samples.space_evenly(l, kind, numbers, bursts);
        }
        let mut in_shape = shape::point_in::<L, FULL>(l, kind, identity, &samples, &mut tint);
        let speed = emitter.speed.draw(l, identity, RandomPurpose::Speed);
        let mut thrown = shape::heading(l, emitter, identity, &samples, in_shape).times(speed);
        let mut aim = Transform::identity(l);
        let mut rare = Rare::new(l, thrown);
        if FULL && context.run.extras.birth {
            rare.birth_number = l.load_words(&self.birth_number, row);
            rare.fan = samples.fan;
        }
        if FULL && context.run.extras.aim {
            rare.angle = l.load_reals(&self.angle, row);
            rare.scale = l.load_reals(&self.scale, row);
            aim = Transform::new(l, rare.angle, rare.scale);
            offset = aim.apply(offset);
            in_shape = aim.apply(in_shape);
            thrown = aim.apply(thrown);
        }
        if FULL && context.run.extras.record {
            rare.record = l.load_words(&self.record, row);
        }
        if FULL && context.run.extras.target {
            rare.target = triple(l, &self.target, row);
        }
        let inherited =
            triple(l, &self.velocity, row).times(emitter.inherit_velocity.draw(l, identity, RandomPurpose::Inherit));
        let velocity = thrown + inherited;

        let mut particles = Particles {
            position: birthplace + offset + in_shape,
            velocity,
            clock: l.real_to_count(life) << LIFE_SHIFT,
            identity,
            anchor: if context.run.anchor_drifts { velocity } else { birthplace },
            owner: l.load_words(&self.owner, row),
            tint,
            rare: Rare { drift: velocity, ..rare },
        };
        if let Some(orbit) = &emitter.orbit {
            let circles = Circles::new(l, orbit, &particles);
            let start = circles.at(l, l.real(0.0));
            particles.position = particles.position + if FULL { aim.apply(start) } else { start };
            if FULL && context.run.extras.trail {
                // A trail bends at its start as if the particle had been going round already.
                let arc = aim.apply(start - circles.at(l, l.real(-1.0)));
                particles.velocity = velocity + arc.times(l.real(STEPS_PER_SECOND as f32));
            }
        }
        // What would start under its parent's floor is mirrored in it.
        let floor = l.load_reals(&self.floor, row);
        let height = particles.position.y;
        particles.position.y = l.select(l.less(height, floor), floor + (floor - height), height);
        let step_fraction = l.real(1.0) - l.load_reals(&self.time, row);
        let has_life = l.less(l.real(0.0), seconds);
        (particles, step_fraction, has_life)
    }

    /// For the vector of newborns at `row`: brings each child that is beyond a wall back to its parent's side.
    #[inline(always)]
    pub fn keep_sides<L: Lanes>(&self, l: L, grid: &WallGrid, row: usize, present: L::Mask, position: &mut Triple<L>) {
        let birthplace = triple(l, &self.place, row).xy();
        let is_child = l.has_bits(l.load_words(&self.keeps_its_side, row), 1);
        let lanes = present & is_child & grid.near_move(l, birthplace, position.xy());
        let mut places = [[0; MAX_WIDTH]; 2];
        position.xy().store(l, &mut places, 0);
        for lane in set_bits(l.bits(lanes)) {
            let birthplace = Vec2::new(self.place[0][row + lane], self.place[1][row + lane]);
            let place = grid.on_same_side(birthplace, point_at(&places, lane));
            set_point(&mut places, lane, place);
        }
        *position = position.with_xy(Pair::load(l, &places, 0));
    }
}

/// Notes the lanes that were admitted and are not born after all.
#[inline(always)]
pub(super) fn count_unborn<L: Lanes>(
    l: L,
    context: &Context<'_>,
    particles: &Particles<L>,
    unborn: L::Mask,
    output: &mut Output,
) {
    output.unborn += l.bits(unborn).count_ones();
    if context.run.extras.owner {
        triggers::count_out(l, context, particles.owner, unborn, output);
    }
}

#[inline(always)]
fn triple<L: Lanes>(l: L, [x, y, z]: &[[f32; BLOCK]; 3], row: usize) -> Triple<L> {
    Triple::new(l.load_reals(x, row), l.load_reals(y, row), l.load_reals(z, row))
}
