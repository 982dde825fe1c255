//! One capsule of a wall, and where a moving point first meets it. Doubles keep this true far from the origin.

use glam::{DVec2, Vec2};

use super::Surface;

/// Particles stop this far outside the surface, so that rounding their place to floats never puts them inside.
pub(super) const SKIN: f64 = 0.02;
/// A point this near to where it would stop is touching.
const TOUCHING: f64 = 0.008;
/// The most that a wall acts beyond its thickness.
pub(super) const MARGIN: f32 = 0.05;
/// What is left of a move that has been turned along a wall must not meet that wall again.
const GRAZING: f64 = 1e-7;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub ends: [Vec2; 2],
    pub surface: Surface,
    /// From the first end to the second, over the square of its length.
    gradient: Vec2,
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
        Self { ends, surface, gradient: along / along.length_squared().max(1e-12) }
    }

    pub fn radius(&self) -> f32 {
        self.surface.thickness / 2.0
    }

    /// From the nearest point of the axis.
    #[inline]
    fn offset_of(&self, point: Vec2) -> Vec2 {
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
    pub(super) fn sweep(&self, from: DVec2, step: DVec2) -> Option<Hit> {
        let ([start, end], radius) = (self.ends.map(|end| end.as_dvec2()), f64::from(self.radius()) + SKIN);
        let (along, from_start) = (end - start, from - start);
        let square = along.length_squared().max(1e-30);
        let offset = from_start - along * (from_start.dot(along) / square).clamp(0.0, 1.0);
        let distance = offset.length();
        if distance <= radius + TOUCHING {
            let normal = offset.try_normalize()?;
            return (step.dot(normal) < -GRAZING).then_some(Hit { time: 0.0, normal, depth: radius - distance });
        }
        let side = (along.perp() / square.sqrt()) * along.perp_dot(from_start).signum();
        let (gap, closing) = (from_start.dot(side) - radius, -step.dot(side));
        if gap > 0.0 && gap <= closing {
            let time = gap / closing;
            if (0.0..=square).contains(&(from_start + step * time).dot(along)) {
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
