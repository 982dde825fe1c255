//! Has the workers move what the hand holds, so that it pushes matter and bodies on its way.
//!
//! During a drag, the document has the walls at the pointer. The workers have them as one body instead, which follows
//! the pointer. Once that body has arrived, the workers get the document's walls again.

use std::sync::Arc;

use glam::Vec2;

use super::sender::WorldSender;
use crate::sim::Body;
use crate::sim::command::{Command, Hold, ItemId};
use crate::workers::{SimError, Simulation};
use crate::world::body::BodyShape;
use crate::world::{Wall, WallBudget};

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// The workers have not yet been told to carry these walls.
    Taking(Vec<ItemId>, Arc<BodyShape>),
    /// The workers have the body, and also have the fixed walls until the next bake.
    Lifting,
    Carrying,
    /// The workers are getting the fixed walls back.
    SettingDown,
}

#[derive(Default)]
pub(crate) struct Carrier {
    stage: Stage,
    wanted: Option<Hold>,
    sent: Option<Hold>,
    is_held: bool,
}

impl Carrier {
    /// Walls that exceed the limits of one body are not carried. They jump to their new place instead.
    pub fn take_walls(&mut self, walls: &[(ItemId, Wall)], origin: Vec2) {
        let mut budget = WallBudget::default();
        if walls.iter().all(|(_, wall)| budget.add_moving(wall).is_ok()) {
            let (ids, walls) = walls.iter().cloned().unzip();
            self.stage = Stage::Taking(ids, BodyShape::carried(walls, origin));
            self.want(Hold { body: ItemId::CARRIED, position: origin, angle: 0.0 });
        }
    }

    pub fn want(&mut self, hold: Hold) {
        let is_carrying_walls = !matches!(self.stage, Stage::Idle | Stage::SettingDown);
        if hold.body != ItemId::CARRIED || is_carrying_walls {
            self.wanted = Some(hold);
            self.is_held = true;
        }
    }

    pub fn let_go(&mut self) {
        self.is_held = false;
        self.wanted.take_if(|hold| hold.body != ItemId::CARRIED);
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.stage, Stage::Idle) && self.sent.is_none()
    }

    /// Call it once a frame, before the `sender` sends. The `bodies` are those on show.
    pub fn follow(
        &mut self,
        bodies: &[Body],
        is_running: bool,
        sender: &mut WorldSender,
        simulation: &mut Simulation,
    ) -> Result<(), SimError> {
        match &self.stage {
            Stage::Taking(ids, shape) => {
                simulation.send(Command::Hold(None))?;
                self.sent = None;
                simulation.send(Command::Body(ItemId::CARRIED, Some(shape.clone())))?;
                sender.leave_out(ids);
                self.stage = Stage::Lifting;
            }
            Stage::Lifting if sender.has_left_out() => self.stage = Stage::Carrying,
            Stage::Carrying if !is_running || self.has_arrived(bodies) => {
                sender.leave_out(&[]);
                self.wanted.take_if(|hold| hold.body == ItemId::CARRIED);
                self.stage = Stage::SettingDown;
            }
            Stage::SettingDown if sender.has_left_out() => {
                simulation.send(Command::Body(ItemId::CARRIED, None))?;
                self.stage = Stage::Idle;
            }
            _ => {}
        }
        if self.wanted != self.sent && !matches!(self.stage, Stage::Lifting) {
            simulation.send(Command::Hold(self.wanted))?;
            self.sent = self.wanted;
        }
        Ok(())
    }

    /// Whether the walls have been let go, and are where the document has them. Taking hold of a body ends the wait.
    fn has_arrived(&self, bodies: &[Body]) -> bool {
        let Some(hold) = self.wanted.filter(|hold| hold.body == ItemId::CARRIED) else { return true };
        let carried = bodies.last().filter(|body| body.id == ItemId::CARRIED);
        !self.is_held
            && carried.is_some_and(|body| (body.pose.position, body.pose.angle) == (hold.position, hold.angle))
    }

    /// Drops what is carried at once. Call this before the world is replaced or rewound.
    pub fn drop_all(&mut self, sender: &mut WorldSender, simulation: &mut Simulation) -> Result<(), SimError> {
        if !std::mem::take(self).is_idle() {
            sender.leave_out(&[]);
            for command in Self::commands_to_drop_all() {
                simulation.send(command)?;
            }
        }
        Ok(())
    }

    pub fn commands_to_drop_all() -> [Command; 2] {
        [Command::Hold(None), Command::Body(ItemId::CARRIED, None)]
    }
}
