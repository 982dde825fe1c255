//! Bodies against each other and against fixed walls, by sequential impulses.
//!
//! A contact is the end of one capsule against another capsule. Contacts are speculative: each is found before the two
//! meet, and allows only the speed that just closes the gap, so nothing passes through. There is no warm starting:
//! nothing is kept from one sub-step to the next.

use glam::Vec2;

use super::rigid::{RigidBody, SUB_STEP_SECONDS};
use super::space::{BodySpace, CAPSULE_ROOM, PlacedCapsule};
use super::touch::least_speed;
use crate::effect::matter::MAX_SPEED;
use crate::math::STEP_SECONDS;
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::segment::Segment;
use crate::world::Surface;
use crate::world::polygon::nearest_on;

/// Iterations of the solver in a sub-step.
const ROUNDS: usize = 4;
/// In pixels. Contacts are found this much further off than the bodies' speeds would close.
const MARGIN: f32 = 0.8;
/// A body may be struck after its contacts have been found, so walls are found as far off as any point could go.
const WALL_REACH: f32 = MARGIN + 2.0 * MAX_SPEED * SUB_STEP_SECONDS;
/// An overlap up to this deep is left alone, in pixels.
const SLOP: f32 = 0.1;
/// A body is stopped if its overlap with a fixed wall would grow past this.
const DEEPEST: f32 = 0.4;
/// The coefficient of friction is this plus the mean of the two surfaces' own.
const BASE_FRICTION: f32 = 0.3;
/// The arm of the moment that resists rolling, as a share of the radius.
const ROLLING_RESISTANCE: f32 = 0.005;
/// In px/s. Slower bodies do not bounce.
const BOUNCING_SPEED: f32 = 60.0;
/// The length of each of the lists in [`Contacts`].
const LIST_CAPACITY: usize = 1 << 17;
/// A contact is ignored if the bodies yield along its normal by less than this share of what they yield along its tangent.
const LEAST_NORMAL_MOBILITY: f32 = 1e-4;

// A contact has three constraints. These are their indices in its arrays.
const NORMAL: usize = 0;
const TANGENT: usize = 1;
const ROLLING: usize = 2;

/// The end of a capsule or of a fixed segment, or the nearest point of one's axis.
#[derive(Clone, Copy)]
struct Disc {
    centre: Vec2,
    radius: f32,
    body: usize,
    surface: Surface,
}

impl Disc {
    fn on_capsule(capsule: &PlacedCapsule, centre: Vec2) -> Self {
        Self { centre, radius: capsule.radius, body: capsule.body, surface: capsule.surface }
    }

    fn on_wall(segment: &Segment, centre: Vec2, ground: usize) -> Self {
        Self { centre, radius: segment.radius(), body: ground, surface: segment.surface }
    }

    fn gap_to(&self, other: &Self) -> f32 {
        self.centre.distance(other.centre) - self.radius - other.radius
    }
}

/// The start of a capsule, and its end only if no capsule follows. So each corner of a body comes once.
fn ends_of(capsule: &PlacedCapsule) -> impl Iterator<Item = Disc> {
    capsule.ends[..1 + usize::from(capsule.is_last)].iter().map(|&end| Disc::on_capsule(capsule, end))
}

struct Contact {
    bodies: [usize; 2],
    arms: [Vec2; 2],
    /// From the second to the first.
    normal: Vec2,
    gap: f32,
    least_speed: f32,
    /// The effective mass of each constraint.
    masses: [f32; 3],
    friction: f32,
    rolling_arm: f32,
    /// The accumulated impulse of each constraint.
    impulses: [f32; 3],
}

impl Contact {
    /// `None` if neither could be moved by it.
    fn between(first: Disc, second: Disc, rigids: &[RigidBody]) -> Option<Self> {
        let normal = (first.centre - second.centre).normalize_or(Vec2::Y);
        let gap = first.gap_to(&second);
        let (a, b) = (&rigids[first.body], &rigids[second.body]);
        let arms =
            [first.centre - normal * first.radius - a.position, second.centre + normal * second.radius - b.position];
        let mobility = |direction| a.mobility(arms[0], direction) + b.mobility(arms[1], direction);
        let mobilities = [mobility(normal), mobility(normal.perp()), a.inverse_inertia + b.inverse_inertia];
        // A push through a pin turns nothing, however hard.
        if mobilities[NORMAL] < LEAST_NORMAL_MOBILITY * mobilities[TANGENT] || mobilities[NORMAL] <= 0.0 {
            return None;
        }
        let closing = (b.velocity_at(arms[1]) - a.velocity_at(arms[0])).dot(normal);
        let mut least_speed = least_speed(if gap < 0.0 { (gap + SLOP).min(0.0) } else { gap });
        // Newton's restitution, with the geometric mean of the two surfaces' coefficients.
        if closing > BOUNCING_SPEED && closing * SUB_STEP_SECONDS > gap {
            least_speed = least_speed.max(closing * (first.surface.bounce * second.surface.bounce).sqrt());
        }
        Some(Self {
            bodies: [first.body, second.body],
            arms,
            normal,
            gap,
            least_speed,
            masses: mobilities.map(|mobility| if mobility > 0.0 { 1.0 / mobility } else { 0.0 }),
            friction: BASE_FRICTION + (first.surface.friction + second.surface.friction) / 2.0,
            rolling_arm: ROLLING_RESISTANCE * first.radius,
            impulses: [0.0; _],
        })
    }

    fn relative_velocity(&self, rigids: &[RigidBody]) -> Vec2 {
        rigids[self.bodies[0]].velocity_at(self.arms[0]) - rigids[self.bodies[1]].velocity_at(self.arms[1])
    }

    /// Adds the impulse for a `wanted` change of speed to a constraint's total, and clamps the total. Returns how much
    /// it grew.
    fn accumulate(&mut self, constraint: usize, wanted: f32, [least, most]: [f32; 2]) -> f32 {
        let total = (self.impulses[constraint] + wanted * self.masses[constraint]).clamp(least, most);
        total - std::mem::replace(&mut self.impulses[constraint], total)
    }

    fn push(&self, impulse: Vec2, rigids: &mut [RigidBody]) {
        rigids[self.bodies[0]].push(impulse, self.arms[0]);
        rigids[self.bodies[1]].push(-impulse, self.arms[1]);
    }

    fn solve(&mut self, rigids: &mut [RigidBody]) {
        let lack = self.least_speed - self.relative_velocity(rigids).dot(self.normal);
        if lack <= 0.0 && self.impulses[NORMAL] == 0.0 {
            return;
        }
        // No penetration: the normal impulse can only push.
        let pushed = self.accumulate(NORMAL, lack, [0.0, f32::MAX]);
        self.push(self.normal * pushed, rigids);

        // Coulomb friction: |tangent impulse| ≤ friction · normal impulse.
        let across = self.normal.perp();
        let most = self.friction * self.impulses[NORMAL];
        let rubbed = self.accumulate(TANGENT, -self.relative_velocity(rigids).dot(across), [-most, most]);
        self.push(across * rubbed, rigids);

        let [first, second] = self.bodies;
        // Rolling resistance: |moment| ≤ rolling arm · normal impulse.
        let most = self.rolling_arm * self.impulses[NORMAL];
        let resisted = self.accumulate(ROLLING, rigids[second].spin - rigids[first].spin, [-most, most]);
        for (body, moment) in [(first, resisted), (second, -resisted)] {
            let rigid = &mut rigids[body];
            rigid.spin += moment * rigid.inverse_inertia;
            rigid.is_touching = true;
        }
    }
}

pub(super) struct Contacts {
    between_bodies: Vec<Contact>,
    with_walls: Vec<Contact>,
    /// For each body in turn, the numbers of the fixed segments that it could meet in this step.
    near_walls: Vec<u32>,
    /// For each capsule, the last search that has met it.
    visits: Box<[u32]>,
}

impl Contacts {
    pub fn new() -> Self {
        Self {
            between_bodies: Vec::with_capacity(LIST_CAPACITY),
            with_walls: Vec::with_capacity(LIST_CAPACITY),
            near_walls: Vec::with_capacity(LIST_CAPACITY),
            visits: bytemuck::zeroed_slice_box(CAPSULE_ROOM),
        }
    }

    /// Call it once a step. If a body's walls do not fit in the list, its `walls` are `None`, and it must not move.
    pub fn list_near_walls(&mut self, walls: Option<&WallGrid>, rigids: &mut [RigidBody]) {
        self.near_walls.clear();
        let Some(grid) = walls else { return };
        for rigid in rigids.iter_mut().filter(|rigid| !rigid.is_carried()) {
            let travel = if rigid.inverse_mass > 0.0 { MAX_SPEED * STEP_SECONDS } else { 0.0 };
            let reach = rigid.extent + travel + WALL_REACH;
            let first = self.near_walls.len();
            let is_near = |&number: &u32| grid.segments[number as usize].distance_to(rigid.position) < reach;
            self.near_walls
                .extend(grid.listed_around(rigid.position, reach).filter(is_near).take(LIST_CAPACITY - first));
            let is_whole = self.near_walls.len() < LIST_CAPACITY;
            self.near_walls[first..].sort_unstable();
            // Remove duplicates from this body's part of the list.
            let mut end = first;
            for index in first..self.near_walls.len() {
                if index == first || self.near_walls[index] != self.near_walls[end - 1] {
                    self.near_walls[end] = self.near_walls[index];
                    end += 1;
                }
            }
            self.near_walls.truncate(end);
            rigid.walls = is_whole.then_some(first..end);
        }
    }

    /// Leaves the bodies with velocities that take none into another, or into a wall.
    pub fn resolve(&mut self, space: &mut BodySpace, walls: Option<&WallGrid>) {
        for rigid in &mut space.rigids {
            rigid.begin_contacts();
        }
        self.find_between_bodies(space);
        self.with_walls.clear();
        let ground = space.rigids.len() - 1;
        if let Some(grid) = walls {
            for body in 0..ground {
                space.rigids[body].is_blocked = self.find_with_walls(space, body, grid).is_none();
            }
        }
        let rigids = &mut space.rigids;
        for _ in 0..ROUNDS {
            for rigid in rigids.iter_mut() {
                rigid.follow_drive();
            }
            // Fixed walls are solved last, so they win any conflict.
            for contact in self.between_bodies.iter_mut().chain(&mut self.with_walls) {
                contact.solve(rigids);
            }
        }
        for rigid in &mut rigids[..ground] {
            rigid.cap_speed();
        }
        for contact in &self.with_walls {
            let opening = contact.relative_velocity(rigids).dot(contact.normal) * SUB_STEP_SECONDS;
            rigids[contact.bodies[0]].is_blocked |= opening < 0.0 && contact.gap + opening < -DEEPEST;
        }
        for rigid in rigids.iter_mut().filter(|rigid| rigid.is_blocked) {
            rigid.velocity = Vec2::ZERO;
            rigid.spin = 0.0;
        }
    }

    fn find_between_bodies(&mut self, space: &BodySpace) {
        self.between_bodies.clear();
        self.visits[..space.capsules.len()].fill(0);
        let is_ball =
            |body: usize| matches!(&space.capsules[space.rigids[body].capsules.clone()], [capsule] if !capsule.is_last);
        let ends = space.capsules.iter().flat_map(ends_of);
        for (end, search) in ends.zip(1..) {
            let own_reach = MARGIN + space.rigids[end.body].greatest_travel;
            // If the other body is the faster one, its own search finds the pair.
            for index in space.listed_around(end.centre, end.radius + 2.0 * own_reach) {
                let capsule = &space.capsules[index];
                if capsule.body == end.body {
                    continue;
                }
                let was_visited = std::mem::replace(&mut self.visits[index], search) == search;
                if was_visited {
                    continue;
                }
                let other = Disc::on_capsule(capsule, nearest_on(capsule.ends, end.centre).0);
                let other_travel = space.rigids[capsule.body].greatest_travel;
                if end.gap_to(&other) >= own_reach + other_travel || self.between_bodies.len() == LIST_CAPACITY {
                    continue;
                }
                // Two balls find each other, and need only one contact.
                let is_the_slower = (space.rigids[end.body].greatest_travel, end.body) < (other_travel, capsule.body);
                if !(is_the_slower && is_ball(end.body) && is_ball(capsule.body)) {
                    self.between_bodies.extend(Contact::between(end, other, &space.rigids));
                }
            }
        }
    }

    /// Adds a body's contacts with fixed walls. `None` if they do not all fit.
    fn find_with_walls(&mut self, space: &BodySpace, body: usize, grid: &WallGrid) -> Option<()> {
        let rigid = &space.rigids[body];
        let ground = space.rigids.len() - 1;
        let segments = self.near_walls[rigid.walls.clone()?].iter().map(|&number| &grid.segments[number as usize]);
        let mut add = |own: Disc, wall: Disc| {
            if self.with_walls.len() >= LIST_CAPACITY {
                return None;
            }
            self.with_walls.extend(Contact::between(own, wall, &space.rigids));
            Some(())
        };
        for capsule in &space.capsules[rigid.capsules.clone()] {
            // The capsule's ends against the walls.
            for end in ends_of(capsule) {
                let near = segments.clone().filter_map(|segment| {
                    let (point, is_beside) = nearest_on(segment.ends, end.centre);
                    let wall = Disc::on_wall(segment, point, ground);
                    let reach = end.radius + wall.radius + WALL_REACH;
                    (point.distance_squared(end.centre) < reach * reach).then_some((wall, is_beside))
                });
                let by_gap = |a: &Disc, b: &Disc| end.gap_to(a).total_cmp(&end.gap_to(b));
                let Some(nearest) = near.clone().map(|(wall, _)| wall).min_by(by_gap) else { continue };
                add(end, nearest)?;
                // A joint that lies in the nearest wall's surface or behind it would only make a rolling ball hop.
                let outward = (end.centre - nearest.centre).normalize_or_zero();
                for (wall, is_beside) in near.filter(|(wall, _)| wall.centre != nearest.centre) {
                    let height = (wall.centre - nearest.centre).dot(outward) + wall.radius - nearest.radius;
                    if is_beside || height > SLOP {
                        add(end, wall)?;
                    }
                }
            }
            if capsule.ends[0] == capsule.ends[1] {
                continue;
            }
            // The walls' ends against the capsule's side.
            for segment in segments.clone() {
                for wall in segment.ends.map(|end| Disc::on_wall(segment, end, ground)) {
                    let (point, is_beside) = nearest_on(capsule.ends, wall.centre);
                    let own = Disc::on_capsule(capsule, point);
                    if is_beside && own.gap_to(&wall) < WALL_REACH {
                        add(own, wall)?;
                    }
                }
            }
        }
        Some(())
    }
}
