//! Bodies: rigid chains of capsules, which take the same sub-steps as matter.
//!
//! In each, the `contacts` between bodies and with walls settle their velocities; matter `touch`es them where the `space`
//! has them; and then each `rigid` moves, and takes up what matter did to it.

mod contacts;
mod rigid;
mod space;
mod touch;

use glam::Vec2;

use self::contacts::Contacts;
use self::rigid::{Rigid, SUB_STEP_SECONDS};
pub(super) use self::space::{BodySpace, FOOTPRINT_ROOM, LIMB_ROOM};
pub(super) use self::touch::Grain;
use super::collide::grid::WallGrid;
use super::command::{Hold, ItemId};
use super::plan::{Body, Kick, kicked};
use crate::math::lanes::{Lanes, Scalar};
use crate::math::pair::Pair;

/// The share of a change in the velocity of carried walls that matter among them is given. Without it, a cup spills half.
const CARRIED_ALONG: f32 = 0.96;

/// How the walls that the hand carries take matter along in one step.
#[derive(Clone, Copy)]
pub(super) struct Carriage {
    position: Vec2,
    turn: Vec2,
    bounds: (Vec2, Vec2),
    kick: Vec2,
}

impl Carriage {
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

/// Nothing in it lasts from one step to the next.
pub(super) struct BodySolver {
    space: BodySpace,
    contacts: Contacts,
    hold: Option<Hold>,
    pub carriage: Option<Carriage>,
}

impl BodySolver {
    pub fn new() -> Self {
        Self { space: BodySpace::new(), contacts: Contacts::new(), hold: None, carriage: None }
    }

    /// Starts a step. `acceleration_at` gives gravity and the fields at a point.
    pub fn load(
        &mut self,
        bodies: &[Body],
        hold: Option<Hold>,
        kicks: &[Kick],
        walls: Option<&WallGrid>,
        acceleration_at: impl Fn(Vec2) -> Vec2,
    ) {
        self.hold = hold;
        self.carriage = None;
        self.space.clear();
        for body in bodies.iter().filter(|body| !body.is_gone()) {
            let acceleration = acceleration_at(body.pose.place(body.shape.centre));
            let mut rigid = Rigid::new(body, acceleration, hold.as_ref().filter(|hold| hold.body == body.id));
            if !kicks.is_empty() {
                kick(body, kicks, &mut rigid);
            }
            if body.id == ItemId::CARRIED {
                let kick = (rigid.velocity - body.pose.velocity) * CARRIED_ALONG;
                self.carriage =
                    Some(Carriage { position: rigid.position, turn: rigid.turn, bounds: body.shape.bounds, kick });
            }
            self.space.add(body, rigid);
        }
        self.contacts.list_near_walls(walls, &mut self.space.rigids);
        self.space.rigids.push(Rigid::default());
        self.settle(walls);
    }

    fn settle(&mut self, walls: Option<&WallGrid>) {
        self.space.place_limbs();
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
        self.settle(walls);
    }

    /// Ends the step, once ordinary particles have taken theirs.
    pub fn store(&mut self, bodies: &mut [Body]) {
        for (body, rigid) in bodies.iter_mut().filter(|body| !body.is_gone()).zip(&mut self.space.rigids) {
            rigid.react(0.0);
            body.pose = rigid.pose(self.hold.as_ref().filter(|hold| hold.body == body.id));
        }
    }
}

/// Each limb stands for an equal part of the body. What is denser than water is thrown less far.
fn kick(Body { shape, pose, .. }: &Body, kicks: &[Kick], rigid: &mut Rigid) {
    let part = shape.mass / shape.limbs.len() as f32 * (1.0 / shape.mounting().density).min(1.0).sqrt();
    for limb in &shape.limbs {
        let middle = pose.place((limb.ends[0] + limb.ends[1]) / 2.0);
        rigid.push(Vec2::from(kicked(Scalar, kicks, middle.into())) * part, middle - pose.position);
    }
    rigid.cap_speed();
}
