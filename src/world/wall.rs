//! A wall's keys, and the limits on all of a world's walls.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::effect::choice::choice;
use crate::effect::color::Rgba;
use crate::effect::matter::MAX_SPEED;
use crate::effect::schema::record;

pub(crate) const MAX_SEGMENTS: usize = 250_000;
/// In pixels, over all walls. The grid's memory grows with it.
const MAX_LENGTH: f32 = 2e7;
/// A thicker wall counts against `MAX_LENGTH` in proportion to its thickness.
const THICK_WALL: f32 = 64.0;
/// How far a wall's point may be from the origin on each axis. A float there still holds a hundredth of a pixel.
pub(crate) const EXTENT: f32 = 1e5;
pub(crate) const MAX_BODIES: usize = 4096;
/// In one body.
const MAX_BODY_POINTS: usize = 1024;
/// In all bodies together.
pub(crate) const MAX_BODY_SEGMENTS: usize = 16_384;
/// In px², by [`Wall::footprint`]. The time and the memory of the bodies' grid grow with it.
pub(crate) const MAX_FOOTPRINT: f32 = 1e8;

/// A chain of capsules in the xy plane, endless in z. One point makes a round post, or a ball.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wall {
    pub points: Arc<[Vec2]>,
    pub surface: Surface,
    pub mounting: Mounting,
}

impl Wall {
    pub fn fixed(points: Arc<[Vec2]>, surface: Surface) -> Self {
        Self { points, surface, mounting: Mounting::default() }
    }

    pub fn segments(&self) -> impl Iterator<Item = [Vec2; 2]> + '_ {
        let post = (self.points.len() == 1).then(|| [self.points[0]; 2]);
        self.points.array_windows().copied().chain(post)
    }

    pub fn is_body(&self) -> bool {
        self.mounting.motion != Motion::Fixed
    }

    pub fn is_closed(&self) -> bool {
        self.points.len() > 3 && self.points.first() == self.points.last()
    }

    /// The area of a band along each segment. The band is wide enough to cover every grid cell that can list the
    /// segment.
    pub fn footprint(&self) -> f32 {
        const MARGIN: f32 = 64.0;
        let width = self.surface.thickness + MARGIN;
        self.segments().map(|[from, to]| (from.distance(to) + width) * width).sum()
    }
}

record! {
    /// What a wall is like to touch.
    #[derive(Copy)]
    Surface {
        /// The full width, with round ends.
        thickness: f32 = 8.0, Move, Pixels Surface::THICKNESSES;
        /// The share of the speed into the wall that comes back.
        bounce: f32 = 0.4, Move, Ratio 0.0..=1.0;
        /// The share of the speed along it that an impact takes.
        friction: f32 = 0.1, Move, Ratio 0.0..=1.0;
        /// What touches it dies.
        absorb: bool = false, Move;
    }
}

impl Surface {
    pub const THICKNESSES: RangeInclusive<f32> = 0.0..=2000.0;
}

choice!(Motion { Fixed = "fixed", Free = "free", Pinned = "pinned", Motor = "motor" });

record! {
    /// How a wall moves, and the rest of its keys.
    #[derive(Copy)]
    Mounting {
        /// Any but a fixed wall is a body.
        motion: Motion = Motion::Fixed, Move;
        /// Over water's.
        density: f32 = 0.5, Move, Ratio 0.05..=50.0;
        /// What a pinned body or a motor turns about. Its centre if left out.
        pivot: Option<Vec3> = None, Move, Pixels -EXTENT..=EXTENT;
        /// Of a motor, anticlockwise.
        speed: f32 = 90.0, Move, DegreesPerSecond -3600.0..=3600.0;
        /// In place of the one that its other keys give it.
        color: Option<Rgba> = None, Look;
        /// Where a free body's centre has moved to.
        position: Option<Vec3> = None, Move, Pixels -2.0 * EXTENT..=2.0 * EXTENT;
        /// How far a body has turned from its points, anticlockwise.
        angle: f32 = 0.0, Move, Degrees -1e4..=1e4;
        /// Of a free body.
        velocity: Vec3 = Vec3::ZERO, Move, Speed -2.0 * MAX_SPEED..=2.0 * MAX_SPEED;
        /// How fast a body is turning.
        spin: f32 = 0.0, Move, DegreesPerSecond -1e6..=1e6;
    }
}

/// What the walls so far have used of the limits.
#[derive(Clone, Default)]
pub(crate) struct WallBudget {
    segments: usize,
    length: f64,
    bodies: usize,
    body_segments: usize,
    footprint: f64,
}

impl WallBudget {
    pub fn add(&mut self, wall: &Wall) -> Result<(), String> {
        for [from, to] in wall.segments() {
            self.segments += 1;
            self.length += f64::from(from.distance(to) + wall.surface.thickness)
                * f64::from(wall.surface.thickness / THICK_WALL).max(1.0);
        }
        let is_within_extent = wall.points.iter().all(|point| point.abs().cmple(Vec2::splat(EXTENT)).all());
        if wall.points.is_empty() || !is_within_extent {
            Err(format!("a wall needs at least one point, and each must be within {EXTENT} px of the origin"))
        } else if self.segments > MAX_SEGMENTS {
            Err(format!("a world has at most {MAX_SEGMENTS} segments of wall"))
        } else if self.length > f64::from(MAX_LENGTH) {
            Err(format!("a world has at most {MAX_LENGTH} px of wall, and less if it is over 64 px thick"))
        } else if wall.is_body() {
            self.add_moving(wall)
        } else {
            Ok(())
        }
    }

    /// Counts a wall against the limits on moving walls.
    pub fn add_moving(&mut self, wall: &Wall) -> Result<(), String> {
        self.bodies += 1;
        self.body_segments += wall.segments().count();
        self.footprint += f64::from(wall.footprint());
        if self.bodies > MAX_BODIES {
            Err(format!("a world has at most {MAX_BODIES} bodies"))
        } else if wall.points.len() > MAX_BODY_POINTS || self.body_segments > MAX_BODY_SEGMENTS {
            Err(format!("a body has at most {MAX_BODY_POINTS} points, and all bodies {MAX_BODY_SEGMENTS} segments"))
        } else if self.footprint > f64::from(MAX_FOOTPRINT) {
            Err(format!("a world's bodies cover at most {MAX_FOOTPRINT} px², with 32 px around each segment"))
        } else {
            Ok(())
        }
    }
}
