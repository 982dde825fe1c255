//! One capsule of a wall, and where a moving point first meets it. Doubles keep this true far from the origin.

use glam::{DVec2, Vec2};

use crate::math::STEP_SECONDS;
use crate::math::approx::decay;
use crate::math::lanes::Scalar;
use crate::world::Surface;

/// Particles stop this far outside the surface, so that rounding their place to floats never puts them inside.
pub(super) const SKIN: f64 = 0.02;
/// A point this near to where it would stop is touching.
const TOUCHING: f64 = 0.008;
/// The most that a wall acts beyond its thickness.
pub(super) const MARGIN: f32 = 0.05;
/// What is left of a move that has been turned along a wall must not meet that wall again.
const GRAZING: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub ends: [Vec2; 2],
    pub surface: Surface,
    /// From the first end to the second, over the square of its length.
    gradient: Vec2,
    direction: DVec2,
    length: f64,
    /// The share of a sliding particle's speed that a step leaves.
    pub(super) sliding: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// The share of the move that comes before it.
    pub time: f64,
    pub normal: DVec2,
    /// How far inside the point already was.
    pub depth: f64,
}

impl Segment {
    pub fn new(ends: [Vec2; 2], surface: Surface) -> Self {
        let along = ends[1] - ends[0];
        let (direction, length) = (ends[1].as_dvec2() - ends[0].as_dvec2()).normalize_and_length();
        let sliding = sliding(surface.friction).into();
        Self { ends, surface, gradient: along / along.length_squared().max(1e-12), direction, length, sliding }
    }

    pub fn radius(&self) -> f32 {
        self.surface.thickness / 2.0
    }

    /// From the nearest point of the axis.
    #[inline]
    pub fn offset_of(&self, point: Vec2) -> Vec2 {
        let from_start = point - self.ends[0];
        from_start - (self.ends[1] - self.ends[0]) * from_start.dot(self.gradient).clamp(0.0, 1.0)
    }

    /// From the surface, to within the rounding of floats.
    #[inline]
    pub fn distance_to(&self, point: Vec2) -> f32 {
        self.offset_of(point).length() - self.radius()
    }

    #[inline]
    pub(super) fn is_within(&self, reach: f32, point: Vec2) -> bool {
        let reach = reach + self.radius();
        self.offset_of(point).length_squared() <= reach * reach
    }

    /// A point that is already touching or inside meets the wall at once if it is going deeper, and otherwise never.
    #[inline]
    pub(super) fn sweep(&self, from: DVec2, step: DVec2) -> Option<Hit> {
        let ([start, end], radius) = (self.ends.map(|end| end.as_dvec2()), f64::from(self.radius()) + SKIN);
        let from_start = from - start;
        let offset = from_start - self.direction * from_start.dot(self.direction).clamp(0.0, self.length);
        // The distance to a capsule only grows once it has begun to.
        if step.dot(offset) >= -GRAZING * radius {
            return None;
        }
        let square = offset.length_squared();
        if square <= (radius + TOUCHING) * (radius + TOUCHING) {
            let distance = square.sqrt();
            return Some(Hit { time: 0.0, normal: offset / distance, depth: radius - distance });
        }
        let side = self.direction.perp() * self.direction.perp_dot(from_start).signum();
        let (gap, closing) = (from_start.dot(side) - radius, -step.dot(side));
        if gap > 0.0 && self.length > 0.0 {
            let time = (gap <= closing).then(|| gap / closing)?;
            if (0.0..=self.length).contains(&(from_start + step * time).dot(self.direction)) {
                return Some(Hit { time, normal: side, depth: 0.0 });
            }
        }
        let round_end = |centre: DVec2| {
            let (offset, speed) = (from - centre, step.length_squared());
            let (closing, aside) = (-offset.dot(step), offset.perp_dot(step));
            let chord = radius * radius * speed - aside * aside;
            let time = (closing > 0.0 && chord > 0.0).then(|| (closing - chord.sqrt()) / speed)?;
            (time <= 1.0).then(|| Hit { time, normal: (offset + step * time) / radius, depth: 0.0 })
        };
        [start, end].into_iter().filter_map(round_end).reduce(|a, b| if b.time < a.time { b } else { a })
    }
}

/// The share of a sliding particle's speed that a step leaves.
pub(crate) fn sliding(friction: f32) -> f32 {
    decay(Scalar, 10.0 * friction * STEP_SECONDS)
}
