//! Trails. Each step of a particle leaves one segment, which holds both of its ends and the way that the trail runs at
//! each. Two segments then agree on the edge that they share without knowing of each other.

use std::ops::Range;

use super::context::Context;
use super::sight;
use super::vector::{Packer, Particles, Segments, TINY};
use crate::effect::ribbon::Trail;
use crate::math::lanes::Lanes;
use crate::math::steps_in;
use crate::math::triple::Triple;
use crate::sim::column::{AGE_MASK, Extras, IS_CORNER, IS_OPEN, LIFE_SHIFT};
use crate::sim::table::Columns;

/// A shorter move, in pixels, leaves no segment.
const SHORTEST: f32 = 1e-3;
/// In px/s. The direction of a slower velocity would depend on rounding.
const SLOWEST: f32 = 0.1;
/// Each part of a packed heading has this many bits.
const HEADING_BITS: u32 = 10;
/// With these two, `floor(part · scale + bias)` rounds -1..=1 to 1..=1023.
const HEADING_SCALE: f32 = 511.0;
const HEADING_BIAS: f32 = 512.5;
/// The weight of the second of two directions in their mean. It is below 1 so that opposite ones do not cancel.
const SECOND_WEIGHT: f32 = 0.999;

/// What a step has added to the trails of a vector of particles.
pub(super) struct Growth<L: Lanes> {
    tail: Triple<L>,
    tail_heading: L::Word,
    has_moved: L::Mask,
}

/// A unit vector as three parts of 10 bits, none of which is zero.
#[inline(always)]
pub(super) fn pack_heading<L: Lanes>(l: L, Triple { x, y, z }: Triple<L>) -> L::Word {
    l.real_to_count(l.floor(x * HEADING_SCALE + HEADING_BIAS))
        | l.real_to_count(l.floor(y * HEADING_SCALE + HEADING_BIAS)) << HEADING_BITS
        | l.real_to_count(l.floor(z * HEADING_SCALE + HEADING_BIAS)) << (2 * HEADING_BITS)
}

/// Sets a packed `heading` to that of a `velocity`, unless that is too slow to have one.
#[inline(always)]
pub(super) fn face_along<L: Lanes>(l: L, heading: &mut L::Word, velocity: Triple<L>) {
    let is_moving = l.less(l.real(SLOWEST * SLOWEST), velocity.dot(velocity));
    *heading = l.select_words(is_moving, pack_heading(l, velocity.unit(l)), *heading);
}

/// Halfway between two unit vectors or, if they are opposite, along the first.
#[inline(always)]
pub(super) fn between<L: Lanes>(l: L, first: Triple<L>, second: Triple<L>) -> Triple<L> {
    (first + second.times(l.real(SECOND_WEIGHT))).unit(l)
}

/// Brings the trails up to date with a move `from` somewhere, before which the particles had `old_velocity`.
#[inline(always)]
pub(super) fn follow<L: Lanes>(
    l: L,
    particles: &mut Particles<L>,
    from: Triple<L>,
    old_velocity: Triple<L>,
    landed: L::Mask,
) -> Growth<L> {
    let chord = particles.position - from;
    let rare = &mut particles.rare;
    let length = l.sqrt(chord.dot(chord));
    let along = chord.times(l.real(1.0) / (length + TINY));
    let has_moved = l.less(l.real(SHORTEST), length);
    // The next move is not known yet, so assume that it bends as this one did, which is exact on a circle. The heading
    // at the head is then the mirror image of the heading at the tail.
    let at_tail = between(l, along, old_velocity.unit(l));
    let mut at_head = along.times(at_tail.dot(along) * 2.0) - at_tail;
    if l.bits(landed) != 0 {
        at_head = Triple::select(l, landed, between(l, along, particles.velocity.unit(l)), at_head);
    }

    let is_known = l.word_less(l.word(0), rare.heading);
    let tail_heading = l.select_words(is_known, rare.heading, pack_heading(l, at_tail));
    let heading = l.select_words(has_moved, pack_heading(l, at_head), rare.heading);
    rare.heading = l.select_words(landed & (is_known | has_moved), heading | l.word(IS_CORNER), heading);
    rare.travelled = rare.travelled + length;
    Growth { tail: from, tail_heading, has_moved }
}

impl<L: Lanes> Growth<L> {
    /// The new segments, and those of the `present` lanes that have one.
    #[inline(always)]
    pub fn segments(
        &self,
        l: L,
        context: &Context<'_>,
        trail: &Trail,
        particles: &Particles<L>,
        present: L::Mask,
        alive: L::Mask,
    ) -> (Segments<L>, L::Mask) {
        // Between steps an open head is drawn going on with its particle, which must not take it into a wall.
        let mut is_open = alive;
        if let Some(grid) = context.walls {
            is_open =
                alive & !sight::would_hit(l, context, grid, particles.position, particles.position - self.tail, alive);
        }
        let heading = particles.rare.heading;
        let heading = l.select_words(is_open, heading | l.word(IS_OPEN), heading);
        let segments = Segments {
            ends: [particles.position, self.tail],
            headings: [heading, self.tail_heading],
            travelled: particles.rare.travelled,
            clock: l.word((steps_in(trail.life.into()).max(1) as u32) << LIFE_SHIFT),
            parent: particles.as_parent(l),
        };
        (segments, present & self.has_moved)
    }
}

/// Makes segments this many `steps` older, and keeps those that last.
#[inline(always)]
pub(super) fn age<L: Lanes>(
    l: L,
    passive: Columns<'_>,
    rows: Range<usize>,
    held: Extras,
    extras: Extras,
    steps: u32,
    packer: &mut Packer<'_>,
) {
    for row in rows.clone().step_by(L::WIDTH) {
        let mut segments = Segments::load(l, passive, row, held);
        segments.clock = l.wrapping_add(segments.clock, steps);
        let lasts = l.word_less(segments.clock & AGE_MASK, segments.clock >> LIFE_SHIFT);
        packer.push_segments(l, &segments, l.first(rows.end - row) & lasts, extras);
    }
}
