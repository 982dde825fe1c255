//! A body: a rigid shape made of walls, and where it is. Lengths are in pixels, and a square pixel of water weighs one.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec2;

use super::polygon;
use super::wall::{Motion, Mounting, Wall};
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::lanes::Scalar;

/// A thinner body acts as one of this radius, so that it has a mass and two sides.
const LEAST_RADIUS: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BodyPose {
    /// Where the shape's origin is in the world.
    pub position: Vec2,
    /// In degrees, anticlockwise.
    pub angle: f32,
    /// In degrees a second, anticlockwise.
    pub spin: f32,
    pub velocity: Vec2,
}

impl BodyPose {
    /// The cosine and the sine of its angle.
    pub fn turn(&self) -> Vec2 {
        turn_of(self.angle)
    }

    /// Where a point of its shape is in the world.
    pub fn local_to_world(&self, point: Vec2) -> Vec2 {
        self.position + self.turn().rotate(point)
    }

    /// Undoes [`BodyPose::local_to_world`].
    pub fn world_to_local(&self, point: Vec2) -> Vec2 {
        turn_of(-self.angle).rotate(point - self.position)
    }

    pub fn to_array(self) -> [f32; 6] {
        [self.position.x, self.position.y, self.angle, self.spin, self.velocity.x, self.velocity.y]
    }

    pub fn from_array([x, y, angle, spin, velocity_x, velocity_y]: [f32; 6]) -> Self {
        Self { position: Vec2::new(x, y), angle, spin, velocity: Vec2::new(velocity_x, velocity_y) }
    }

    #[must_use]
    pub fn after(self, seconds: f32) -> Self {
        Self { position: self.position + self.velocity * seconds, angle: self.angle + self.spin * seconds, ..self }
    }
}

pub(crate) fn turn_of(degrees: f32) -> Vec2 {
    if degrees == 0.0 { Vec2::X } else { cos_sin(Scalar, degrees * TURNS_PER_DEGREE).into() }
}

/// One capsule of a shape, measured from the shape's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub ends: [Vec2; 2],
    pub radius: f32,
    /// The index of its wall among the shape's walls.
    pub wall: usize,
    /// Whether this is the end of an open chain, so that no other capsule starts at its second end.
    pub is_last: bool,
}

impl Capsule {
    pub fn distance_to(&self, point: Vec2) -> f32 {
        point.distance(polygon::nearest_on(self.ends, point).0) - self.radius
    }
}

#[derive(Debug)]
pub(crate) struct BodyShape {
    /// The walls that the shape was made from: one body, or some fixed walls that the hand is carrying.
    pub walls: Vec<Wall>,
    /// The point that the shape turns about, in the walls' coordinates. All other fields are measured from here.
    pub origin: Vec2,
    /// In a solid polygon they run anticlockwise.
    pub capsules: Vec<Capsule>,
    /// The triangles that fill a solid polygon. Empty for any other shape.
    pub triangles: Vec<[Vec2; 3]>,
    pub centre: Vec2,
    pub mass: f32,
    pub inertia: f32,
    /// The radius of the bounding circle around the origin.
    pub extent: f32,
    /// The least and the greatest corner of the bounding box.
    pub bounds: (Vec2, Vec2),
    pub footprint: f32,
    pub perimeter: f32,
}

impl BodyShape {
    pub fn of_body(wall: &Wall) -> Arc<Self> {
        let first = wall.points[0];
        let Moments { area, first_moment, .. } = Moments::about(first, wall);
        let centre = first + first_moment / area;
        let origin = match wall.mounting.pivot {
            Some(pivot) if wall.mounting.motion != Motion::Free => pivot.truncate(),
            _ => centre,
        };
        let density = wall.mounting.density;
        let inertia = density * Moments::about(origin, wall).second_moment;
        let mut shape = Self {
            centre: centre - origin,
            mass: density * area,
            inertia,
            ..Self::outline(vec![wall.clone()], origin)
        };
        if wall.is_closed() {
            if polygon::signed_area(&wall.points) < 0.0 {
                for capsule in &mut shape.capsules {
                    capsule.ends.reverse();
                }
                shape.capsules.reverse();
            }
            shape.triangles = polygon::triangles(shape.capsules.iter().map(|capsule| capsule.ends[0]).collect());
        }
        Arc::new(shape)
    }

    /// Fixed walls, which stay hollow, and go wherever they are held.
    pub fn carried(walls: Vec<Wall>, origin: Vec2) -> Arc<Self> {
        Arc::new(Self::outline(walls, origin))
    }

    fn outline(walls: Vec<Wall>, origin: Vec2) -> Self {
        let mut capsules = Vec::new();
        for (index, wall) in walls.iter().enumerate() {
            let last = if wall.is_closed() { None } else { wall.points.len().checked_sub(2) };
            capsules.extend(wall.segments().enumerate().map(|(number, ends)| Capsule {
                ends: ends.map(|end| end - origin),
                radius: radius_of(wall),
                wall: index,
                is_last: Some(number) == last,
            }));
        }
        let mut extent: f32 = 0.0;
        let mut bounds = (Vec2::MAX, Vec2::MIN);
        for &Capsule { ends, radius, .. } in &capsules {
            for end in ends {
                extent = extent.max(end.length() + radius);
                bounds = (bounds.0.min(end - radius), bounds.1.max(end + radius));
            }
        }
        let footprint = walls.iter().map(Wall::footprint).sum();
        let length: f32 = capsules.iter().map(|capsule| capsule.ends[0].distance(capsule.ends[1])).sum();
        let sides = if walls[0].is_closed() { 1.0 } else { 2.0 };
        let perimeter = sides * length + 2.0 * PI * capsules[0].radius;
        Self {
            walls,
            origin,
            capsules,
            triangles: Vec::new(),
            centre: Vec2::ZERO,
            mass: 0.0,
            inertia: 0.0,
            extent,
            bounds,
            footprint,
            perimeter,
        }
    }

    pub fn mounting(&self) -> &Mounting {
        &self.walls[0].mounting
    }

    /// Carried walls have [`Motion::Fixed`].
    pub fn motion(&self) -> Motion {
        self.mounting().motion
    }

    pub fn is_solid_polygon(&self) -> bool {
        !self.triangles.is_empty()
    }

    /// The starting pose that the wall's keys give.
    pub fn first_pose(&self) -> BodyPose {
        let Mounting { motion, position, angle, velocity, spin, speed, .. } = *self.mounting();
        let at_rest = BodyPose { position: self.origin, ..BodyPose::default() };
        match motion {
            Motion::Fixed => at_rest,
            Motion::Free => BodyPose {
                position: position.map_or(self.origin, |position| position.truncate()),
                angle,
                spin,
                velocity: velocity.truncate(),
            },
            Motion::Motor if spin == 0.0 => BodyPose { angle, spin: speed, ..at_rest },
            Motion::Pinned | Motion::Motor => BodyPose { angle, spin, ..at_rest },
        }
    }

    /// Whether a point, measured from the origin, is inside the shape or within a `margin` of it.
    pub fn covers(&self, point: Vec2, margin: f32) -> bool {
        let is_inside = || self.triangles.iter().any(|&triangle| polygon::is_in_triangle(triangle, point));
        point.length() <= self.extent + margin
            && (self.capsules.iter().any(|capsule| capsule.distance_to(point) <= margin) || is_inside())
    }
}

impl Mounting {
    /// This mounting, with its keys changed so that [`BodyShape::first_pose`] gives this `pose`.
    #[must_use]
    pub fn posed(self, pose: BodyPose) -> Self {
        let position = (self.motion == Motion::Free).then(|| pose.position.extend(0.0));
        Self { position, angle: pose.angle, velocity: pose.velocity.extend(0.0), spin: pose.spin, ..self }
    }
}

fn radius_of(wall: &Wall) -> f32 {
    (wall.surface.thickness / 2.0).max(LEAST_RADIUS)
}

/// The integrals of 1, r and r² over a body's area.
#[derive(Default)]
struct Moments {
    area: f32,
    first_moment: Vec2,
    second_moment: f32,
}

impl Moments {
    /// An open chain counts as a rectangle along each segment, plus one disc shared between its two ends. A closed
    /// chain counts as its polygon, plus the outer half of each rectangle, plus one disc shared between its corners.
    fn about(origin: Vec2, wall: &Wall) -> Self {
        let mut moments = Self::default();
        let radius = radius_of(wall);
        let width = if wall.is_closed() { radius } else { 2.0 * radius };
        let winding = if wall.is_closed() { polygon::signed_area(&wall.points).signum() } else { 0.0 };
        for [from, to] in wall.segments().map(|ends| ends.map(|end| end - origin)) {
            let length = from.distance(to);
            // A rectangle's squared radius of gyration is (length² + width²) / 12.
            moments.add(length * width, (from + to) / 2.0, (length * length + width * width) / 12.0);
            // The polygon is the sum of the signed triangles that its segments make with the origin.
            let area = winding * from.perp_dot(to) / 2.0;
            moments.area += area;
            moments.first_moment += area * (from + to) / 3.0;
            moments.second_moment += area * (from.dot(from) + from.dot(to) + to.dot(to)) / 6.0;
        }
        let last = wall.points.len() - 1;
        let corners = if wall.is_closed() { last } else { 2.min(last + 1) };
        let stride = if wall.is_closed() { 1 } else { last };
        for corner in 0..corners {
            let area = PI * radius * radius / corners as f32;
            moments.add(area, wall.points[corner * stride] - origin, radius * radius / 2.0);
        }
        // A polygon that crosses itself has parts of negative area, so the second moment needs a lower limit.
        moments.second_moment = moments.second_moment.max(moments.area * radius * radius / 2.0);
        moments
    }

    /// Adds a part by the parallel axis theorem. `gyration` is the part's own second moment divided by its area.
    fn add(&mut self, area: f32, centre: Vec2, gyration: f32) {
        self.area += area;
        self.first_moment += area * centre;
        self.second_moment += area * (centre.length_squared() + gyration);
    }
}
