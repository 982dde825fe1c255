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
    /// Of its shape's origin.
    pub position: Vec2,
    /// These two are in degrees, anticlockwise.
    pub angle: f32,
    pub spin: f32,
    pub velocity: Vec2,
}

impl BodyPose {
    /// The cosine and the sine of its angle.
    pub fn turn(&self) -> Vec2 {
        turn_of(self.angle)
    }

    /// Where a point of its shape is in the world.
    pub fn place(&self, point: Vec2) -> Vec2 {
        self.position + self.turn().rotate(point)
    }

    /// Undoes [`BodyPose::place`].
    pub fn locate(&self, point: Vec2) -> Vec2 {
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

/// One capsule of a shape, from its origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub ends: [Vec2; 2],
    pub radius: f32,
    /// Its place among the shape's walls.
    pub wall: usize,
    /// No limb starts where it ends.
    pub is_last: bool,
}

impl Limb {
    pub fn distance_to(&self, point: Vec2) -> f32 {
        point.distance(polygon::nearest_on(self.ends, point).0) - self.radius
    }
}

#[derive(Debug)]
pub(crate) struct BodyShape {
    /// As they were given: one body, or some fixed walls that the hand is carrying.
    pub walls: Vec<Wall>,
    /// What it turns about, among the walls' own points. All else is measured from here.
    pub origin: Vec2,
    /// Those of a solid go round it anticlockwise.
    pub limbs: Vec<Limb>,
    /// They fill it, if it is a solid polygon.
    pub triangles: Vec<[Vec2; 3]>,
    pub centre: Vec2,
    pub mass: f32,
    pub inertia: f32,
    /// How far its surface reaches, and its least and greatest corner.
    pub extent: f32,
    pub bounds: (Vec2, Vec2),
    pub footprint: f32,
    pub perimeter: f32,
}

impl BodyShape {
    pub fn of_body(wall: &Wall) -> Arc<Self> {
        let first = wall.points[0];
        let Moments { area, first_moment, .. } = Moments::about(first, wall);
        let centre = first + first_moment / area;
        let pivot = wall.mounting.pivot.filter(|_| wall.mounting.motion != Motion::Free);
        let origin = pivot.map_or(centre, |pivot| pivot.truncate());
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
                for limb in &mut shape.limbs {
                    limb.ends.reverse();
                }
                shape.limbs.reverse();
            }
            shape.triangles = polygon::triangles(shape.limbs.iter().map(|limb| limb.ends[0]).collect());
        }
        Arc::new(shape)
    }

    /// Fixed walls, which stay hollow, and go wherever they are held.
    pub fn carried(walls: Vec<Wall>, origin: Vec2) -> Arc<Self> {
        Arc::new(Self::outline(walls, origin))
    }

    fn outline(walls: Vec<Wall>, origin: Vec2) -> Self {
        let mut limbs = Vec::new();
        for (index, wall) in walls.iter().enumerate() {
            let last = wall.points.len().checked_sub(2).filter(|_| !wall.is_closed());
            limbs.extend(wall.segments().enumerate().map(|(number, ends)| Limb {
                ends: ends.map(|end| end - origin),
                radius: radius_of(wall),
                wall: index,
                is_last: Some(number) == last,
            }));
        }
        let mut extent: f32 = 0.0;
        let mut bounds = (Vec2::MAX, Vec2::MIN);
        for (end, radius) in limbs.iter().flat_map(|limb| limb.ends.map(|end| (end, limb.radius))) {
            extent = extent.max(end.length() + radius);
            bounds = (bounds.0.min(end - radius), bounds.1.max(end + radius));
        }
        let footprint = walls.iter().map(Wall::footprint).sum();
        let length: f32 = limbs.iter().map(|limb| limb.ends[0].distance(limb.ends[1])).sum();
        let sides = if walls[0].is_closed() { 1.0 } else { 2.0 };
        let perimeter = sides * length + 2.0 * PI * limbs[0].radius;
        let triangles = Vec::new();
        Self {
            walls,
            origin,
            limbs,
            triangles,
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

    /// [`Motion::Fixed`] for what is carried.
    pub fn motion(&self) -> Motion {
        self.mounting().motion
    }

    pub fn is_solid_polygon(&self) -> bool {
        !self.triangles.is_empty()
    }

    /// As its keys have it.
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

    /// Whether a point, from its origin, is in it or within a `margin` of it.
    pub fn covers(&self, point: Vec2, margin: f32) -> bool {
        let is_inside = || self.triangles.iter().any(|&triangle| polygon::is_in_triangle(triangle, point));
        point.length() <= self.extent + margin
            && (self.limbs.iter().any(|limb| limb.distance_to(point) <= margin) || is_inside())
    }
}

impl Mounting {
    /// With the keys from which [`BodyShape::first_pose`] gives this `pose`.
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
    /// A chain is a band along each segment, and a disc that its two ends share. A closed one is its polygon, the outer
    /// half of those bands, and a disc that its corners share.
    fn about(origin: Vec2, wall: &Wall) -> Self {
        let mut moments = Self::default();
        let radius = radius_of(wall);
        let width = if wall.is_closed() { radius } else { 2.0 * radius };
        let winding = if wall.is_closed() { polygon::signed_area(&wall.points).signum() } else { 0.0 };
        for [from, to] in wall.segments().map(|ends| ends.map(|end| end - origin)) {
            let length = from.distance(to);
            moments.add(length * width, (from + to) / 2.0, (length * length + width * width) / 12.0);
            // The triangle that the segment makes with the origin.
            let area = winding * from.perp_dot(to) / 2.0;
            moments.area += area;
            moments.first_moment += area * (from + to) / 3.0;
            moments.second_moment += area * (from.dot(from) + from.dot(to) + to.dot(to)) / 6.0;
        }
        let last = wall.points.len() - 1;
        let (corners, stride) = if wall.is_closed() { (last, 1) } else { (2.min(last + 1), last) };
        for corner in 0..corners {
            let area = PI * radius * radius / corners as f32;
            moments.add(area, wall.points[corner * stride] - origin, radius * radius / 2.0);
        }
        // A polygon that crosses itself has parts that count against it.
        moments.second_moment = moments.second_moment.max(moments.area * radius * radius / 2.0);
        moments
    }

    /// `gyration` is the part's own second moment over its area.
    fn add(&mut self, area: f32, centre: Vec2, gyration: f32) {
        self.area += area;
        self.first_moment += area * centre;
        self.second_moment += area * (centre.length_squared() + gyration);
    }
}
