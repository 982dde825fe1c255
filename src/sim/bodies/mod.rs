//! Bodies: rigid chains of capsules, which take the same sub-steps as matter. Each capsule is a *capsule*.
//!
//! In a sub-step, the `contacts` between bodies and with walls first settle the velocities. Then matter `touch`es the
//! bodies, which it finds through the `space`. Last, each `rigid` body moves, and takes the impulses that matter gave
//! it.

// Each module uses only those in the groups above its own.
mod rigid;

mod space;

mod touch;

mod contacts;

use glam::Vec2;

use self::contacts::Contacts;
use self::rigid::{RigidBody, SUB_STEP_SECONDS};
pub(super) use self::space::{BodySpace, CAPSULE_ROOM, FOOTPRINT_ROOM};
pub(super) use self::touch::Grain;
use super::collide::grid::WallGrid;
use super::command::{Hold, ItemId};
use super::plan::{Blast, Body, velocity_from_blasts};
use crate::math::lanes::{Lanes, Scalar};
use crate::math::pair::Pair;

/// When carried walls change their velocity, the matter between them is given this share of the change. Otherwise a cup
/// spills half of what it holds.
const CARRIED_ALONG: f32 = 0.96;

/// How the walls that the hand carries take matter along in one step.
#[derive(Clone, Copy)]
pub(super) struct CarriedWalls {
    position: Vec2,
    /// The cosine and the sine of the walls' angle.
    turn: Vec2,
    bounds: (Vec2, Vec2),
    kick: Vec2,
}

impl CarriedWalls {
    /// What it adds to the velocity of matter `at` some points.
    #[inline(always)]
    pub fn kick_at<L: Lanes>(&self, l: L, at: Pair<L>) -> Pair<L> {
        let offset = at - Pair::splat(l, self.position);
        let turn = Pair::splat(l, self.turn);
        let (x, y) = (turn.dot(offset), turn.cross(offset));
        let (least, greatest) = (Pair::splat(l, self.bounds.0), Pair::splat(l, self.bounds.1));
        let is_among = l.less(least.x, x) & l.less(x, greatest.x) & l.less(least.y, y) & l.less(y, greatest.y);
        Pair::select(l, is_among, Pair::splat(l, self.kick), Pair::splat(l, Vec2::ZERO))
    }
}

/// The working memory of the bodies' sub-steps. No value in it lasts from one step to the next.
pub(super) struct BodySolver {
    space: BodySpace,
    contacts: Contacts,
    hold: Option<Hold>,
    pub carried_walls: Option<CarriedWalls>,
}

impl BodySolver {
    pub fn new() -> Self {
        Self { space: BodySpace::new(), contacts: Contacts::new(), hold: None, carried_walls: None }
    }

    /// Starts a step. `acceleration_at` gives gravity and the fields at a point.
    pub fn load(
        &mut self,
        bodies: &[Body],
        hold: Option<Hold>,
        blasts: &[Blast],
        walls: Option<&WallGrid>,
        acceleration_at: impl Fn(Vec2) -> Vec2,
    ) {
        self.hold = hold;
        self.carried_walls = None;
        self.space.clear();
        for body in bodies.iter().filter(|body| !body.is_gone()) {
            let acceleration = acceleration_at(body.pose.local_to_world(body.shape.centre));
            let mut rigid = RigidBody::new(body, acceleration, hold.as_ref().filter(|hold| hold.body == body.id));
            if !blasts.is_empty() {
                apply_blasts(body, blasts, &mut rigid);
            }
            if body.id == ItemId::CARRIED {
                let kick = (rigid.velocity - body.pose.velocity) * CARRIED_ALONG;
                self.carried_walls =
                    Some(CarriedWalls { position: rigid.position, turn: rigid.turn, bounds: body.shape.bounds, kick });
            }
            self.space.add(body, rigid);
        }
        self.contacts.list_near_walls(walls, &mut self.space.rigids);
        // The ground, which nothing can move.
        self.space.rigids.push(RigidBody::default());
        self.resolve_contacts(walls);
    }

    fn resolve_contacts(&mut self, walls: Option<&WallGrid>) {
        self.space.place_capsules();
        self.contacts.resolve(&mut self.space, walls);
    }

    pub fn space(&self) -> &BodySpace {
        &self.space
    }

    /// Ends a sub-step, once matter has taken its own.
    pub fn advance(&mut self, walls: Option<&WallGrid>) {
        let ground = self.space.rigids.len() - 1;
        for rigid in &mut self.space.rigids[..ground] {
            rigid.advance();
            rigid.react(SUB_STEP_SECONDS);
        }
        self.resolve_contacts(walls);
    }

    /// Ends the step, once ordinary particles have taken theirs.
    pub fn store(&mut self, bodies: &mut [Body]) {
        for (body, rigid) in bodies.iter_mut().filter(|body| !body.is_gone()).zip(&mut self.space.rigids) {
            rigid.react(0.0);
            body.pose = rigid.pose(self.hold.as_ref().filter(|hold| hold.body == body.id));
        }
    }
}

/// Applies the blasts to a body. Each capsule stands for an equal part of its mass. A body that is denser than water takes
/// `√(1 / density)` of the speed.
fn apply_blasts(Body { shape, pose, .. }: &Body, blasts: &[Blast], rigid: &mut RigidBody) {
    let part = shape.mass / shape.capsules.len() as f32 * (1.0 / shape.mounting().density).min(1.0).sqrt();
    for capsule in &shape.capsules {
        let middle = pose.local_to_world((capsule.ends[0] + capsule.ends[1]) / 2.0);
        rigid.push(Vec2::from(velocity_from_blasts(Scalar, blasts, middle.into())) * part, middle - pose.position);
    }
    rigid.cap_speed();
}
