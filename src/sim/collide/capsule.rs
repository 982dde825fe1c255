//! A segment as one tile sees it, and where a moving point first meets that.
//!
//! Coordinates are from the tile's corner, so floats are as exact at the edge of the world as at its origin.

use glam::{DVec2, Vec2, Vec4};

use super::segment::Segment;
use crate::math::lanes::Lanes;
use crate::math::pair::Pair;

/// Particles stop this far outside the surface, so that rounding their place to floats never puts them inside.
const SKIN: f32 = 0.02;
/// A thinner wall acts as one of this radius, which leaves room for that rounding anywhere in the world.
const LEAST_RADIUS: f32 = 0.02;
/// A point this near to where it would stop is touching.
const TOUCHING: f32 = 0.008;
/// A move may skim this deep into the skin, so that a particle which slides along a chain of segments does not catch on
/// their ends.
const GRAZE: f32 = 0.012;
/// A particle that is deeper in the skin than this is lifted out again, before it can catch.
pub(super) const SUNK: f32 = GRAZE / 2.0;
/// The most that a wall acts beyond its thickness.
pub(super) const MARGIN: f32 = 0.05;
const _: () = assert!(LEAST_RADIUS + SKIN + TOUCHING < MARGIN);

/// Two rows of four, so that a vector of capsules is two transposes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    /// The point of the axis that is nearest to the tile, and the axis's direction.
    pub frame: Vec4,
    /// Where the axis starts and ends, along it from that point; the radius with the skin; and the segment's number.
    pub shape: Vec4,
}

impl Capsule {
    pub fn new(segment: &Segment, number: u32, tile_corner: Vec2) -> Self {
        let [start, end] = segment.ends.map(|end| end.as_dvec2() - tile_corner.as_dvec2());
        let length = start.distance(end);
        let direction = (end - start).normalize_or(DVec2::X);
        let nearest = (-start.dot(direction)).clamp(0.0, length);
        let origin = start + direction * nearest;
        let radius = segment.radius().max(LEAST_RADIUS) + SKIN;
        Self {
            frame: Vec4::from((origin.as_vec2(), direction.as_vec2())),
            shape: Vec4::new(-nearest as f32, (length - nearest) as f32, radius, f32::from_bits(number)),
        }
    }

    #[inline(always)]
    pub fn segment(&self) -> u32 {
        self.shape.w.to_bits()
    }
}

/// Where a vector of moves meets a capsule each.
#[derive(Clone, Copy)]
pub(super) struct Touch<L: Lanes> {
    pub is_hit: L::Mask,
    /// The share of the move that comes before it.
    pub time: L::Real,
    /// How far inside the skin the point already was, where the time is zero.
    pub depth: L::Real,
    /// It points away from the capsule, at any length.
    pub outward: Pair<L>,
}

/// A ray cast against a capsule. It tests a `step` from a `start` against the capsule's flat side, and against the
/// round end that the move comes to.
///
/// A point that is already touching or inside meets the capsule at once if it is going deeper, and otherwise never.
/// Going deeper by no more than the `rounding` does not count.
#[inline(always)]
pub(super) fn sweep<L: Lanes>(
    l: L,
    [origin_x, origin_y, axis_x, axis_y]: [L::Real; 4],
    [first, last, radius, _]: [L::Real; 4],
    start: Pair<L>,
    step: Pair<L>,
    rounding: L::Real,
) -> Touch<L> {
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let core = radius - GRAZE;

    // From here on, x runs along the axis, and y away from it on the start's side.
    let axis = Pair::<L>::new(axis_x, axis_y);
    let offset = start - Pair::new(origin_x, origin_y);
    let up = axis.left().times(l.select(l.less(axis.cross(offset), zero), -one, one));
    let start = Pair::<L>::new(axis.dot(offset), up.dot(offset));
    let step = Pair::<L>::new(axis.dot(step), up.dot(step));

    // When the move comes down to the level of the flat side, and where along the axis it then is.
    let gap = start.y - radius;
    let sinking = -step.y;
    let is_level = l.less(gap, l.real(TOUCHING));
    let comes_level = is_level | !l.less(sinking, gap);
    let level_time = l.select(is_level, zero, gap / sinking);
    let level_x = start.x + step.x * level_time;
    let is_before = l.less(level_x, first);
    let is_past_an_end = is_before | l.less(last, level_x);
    let end = l.select(is_before, first, last);

    // The flat side. A move that is past an end at that time may still enter the side's span later.
    let entry_delay = l.select(is_past_an_end, (end - level_x) / step.x, zero);
    let side_time = level_time + entry_delay;
    let goes_deeper = l.less(rounding, sinking) | (l.less(zero, sinking) & l.less(start.y + step.y, core));
    let enters_side = !l.less(entry_delay, zero) & !l.less(one, side_time) & !l.less(start.y, sinking * side_time);
    let hits_side = goes_deeper & enters_side;

    // The round end. With p from its centre and d the step, `|p + t·d|² = r²` gives `t = (−p·d − √(r²·d² − (p×d)²)) /
    // d²`.
    let from_end = Pair::<L>::new(start.x - end, start.y);
    let square_distance = from_end.dot(from_end);
    let square_length = step.dot(step);
    let closing = -from_end.dot(step);
    let aside = from_end.cross(step);
    let touches_end = l.less(square_distance, (radius + TOUCHING) * (radius + TOUCHING));
    let root = l.sqrt(l.select(touches_end, square_distance, radius * radius * square_length - aside * aside));
    let end_time = l.select(touches_end, zero, (closing - root) / square_length);
    let aims_at_core = l.less(zero, closing) & l.less(aside * aside, core * core * square_length);
    let hits_end = is_past_an_end & aims_at_core & !l.less(one, end_time);

    let on_end = from_end + step.times(end_time);
    Touch {
        is_hit: comes_level & (hits_side | hits_end),
        time: l.select(hits_end, end_time, side_time),
        depth: l.select(hits_end, radius - root, -gap),
        outward: Pair::select(l, hits_end, axis.times(on_end.x) + up.times(on_end.y), up),
    }
}
