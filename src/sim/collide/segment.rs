//! One straight piece of a wall, with round ends.

use glam::Vec2;

use crate::math::STEP_SECONDS;
use crate::math::approx::decay;
use crate::math::lanes::Scalar;
use crate::world::Surface;

/// The rate at which sliding decays, per second, for a friction of 1.
const SLIDING_DECAY: f32 = 10.0;
/// Prevents a division by zero for a segment of no length.
const LEAST_SQUARE_LENGTH: f32 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub ends: [Vec2; 2],
    pub surface: Surface,
    /// Contacts are worked out relative to it.
    pub(super) velocity: Vec2,
    /// From the first end to the second, over the square of its length.
    gradient: Vec2,
    /// The share of a sliding particle's speed that a step leaves.
    pub(in crate::sim) sliding: f32,
}

impl Segment {
    /// A segment that stands still.
    pub fn new(ends: [Vec2; 2], surface: Surface) -> Self {
        let along = ends[1] - ends[0];
        let gradient = along / along.length_squared().max(LEAST_SQUARE_LENGTH);
        Self { ends, surface, velocity: Vec2::ZERO, gradient, sliding: sliding(surface.friction) }
    }

    pub fn radius(&self) -> f32 {
        self.surface.thickness / 2.0
    }

    /// The vector to a `point` from the nearest point of the axis.
    #[inline]
    pub fn offset_of(&self, point: Vec2) -> Vec2 {
        let from_start = point - self.ends[0];
        from_start - (self.ends[1] - self.ends[0]) * from_start.dot(self.gradient).clamp(0.0, 1.0)
    }

    /// The signed distance to a `point` from the surface.
    #[inline]
    pub fn distance_to(&self, point: Vec2) -> f32 {
        self.offset_of(point).length() - self.radius()
    }
}

/// The share of a sliding particle's speed that a step leaves: `exp(−SLIDING_DECAY · friction · Δt)`.
pub(crate) fn sliding(friction: f32) -> f32 {
    decay(Scalar, SLIDING_DECAY * friction * STEP_SECONDS)
}
