//! Tells the workers of changes to the world. Walls are baked on a thread of its own, so nobody waits for that.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::document::{Item, Sort, WorldDocument};
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::workers::Simulation;
use crate::world::Wall;

/// A recording holds every version of the walls, so a drag makes only so many.
const BAKE_INTERVAL: Duration = Duration::from_millis(30);

enum BakeState {
    /// The workers have the last that were baked, whose baking began then.
    Sent(Instant),
    Baking(Instant),
    /// The workers' queue was full.
    Baked(Option<Arc<WallGrid>>),
}

pub(crate) struct WorldSender {
    orders: Sender<Vec<Wall>>,
    grids: Receiver<Option<Arc<WallGrid>>>,
    walls: BakeState,
}

impl WorldSender {
    pub fn start() -> std::io::Result<Self> {
        let ((orders, inbox), (outbox, grids)) = (channel(), channel());
        let bake = move || inbox.iter().try_for_each(|walls| outbox.send(WallGrid::bake(walls).map(Arc::new)).ok());
        std::thread::Builder::new().name("walls".into()).spawn(bake)?;
        Ok(Self { orders, grids, walls: BakeState::Sent(Instant::now()) })
    }

    pub fn is_done(&self, document: &WorldDocument) -> bool {
        matches!(self.walls, BakeState::Sent(_)) && !document.has_unsent_walls && document.unsent.is_empty()
    }

    /// Sends what it can, and leaves the rest for the next frame. Walls go first, so that a world's effects
    /// never start without them.
    pub fn send(&mut self, document: &mut WorldDocument, simulation: &mut Simulation, with_places: bool) {
        let (grid, began) = match &self.walls {
            BakeState::Baking(began) => (self.grids.try_recv().ok(), *began),
            BakeState::Baked(grid) => (Some(grid.clone()), Instant::now()),
            BakeState::Sent(began) => (None, *began),
        };
        if let Some(grid) = grid {
            self.walls = simulation
                .send(Command::Walls(grid.clone()))
                .map_or(BakeState::Baked(grid), |()| BakeState::Sent(began));
        }
        if !matches!(self.walls, BakeState::Sent(_)) {
            return;
        } else if document.has_unsent_walls {
            if began.elapsed() >= BAKE_INTERVAL {
                // The thread ends only when this is dropped.
                let _ = self.orders.send(document.walls().map(|(_, wall)| wall.clone()).collect());
                (self.walls, document.has_unsent_walls) = (BakeState::Baking(Instant::now()), false);
            }
            return;
        }
        while let Some(&(id, sort)) = document.unsent.front() {
            let command = match (document.get(id), sort) {
                (Some(Item::Field(field)), _) => Command::Field(id, Some(*field)),
                (Some(Item::Place(placement)), _) => Command::Place(id, Some(*placement)),
                (_, Sort::Field) => Command::Field(id, None),
                _ => Command::Place(id, None),
            };
            if (with_places || sort != Sort::Place) && simulation.send(command).is_err() {
                break;
            }
            document.unsent.pop_front();
        }
    }
}
