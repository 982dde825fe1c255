//! Tells the workers of changes to the world. Walls are baked on a thread of its own, so nobody waits for that.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::document::{Item, ROOM, Sort, WorldDocument, put, remove_places};
use crate::document::Revision;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{Command, ItemId, Placement};
use crate::workers::{SimError, Simulation};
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

/// The world as a simulation has been told it.
#[derive(Clone)]
pub(crate) struct Told {
    /// By id.
    items: Vec<Option<Item>>,
    /// It may have other walls than those among the items.
    has_stale_walls: bool,
    /// The document's revision, once the simulation has all of that.
    revision: Option<Revision>,
}

pub(crate) struct WorldSender {
    orders: Sender<Vec<Wall>>,
    grids: Receiver<Option<Arc<WallGrid>>>,
    walls: BakeState,
    told: Told,
}

fn is_wall(item: Option<&Item>) -> bool {
    matches!(item, Some(Item::Wall(_)))
}

impl WorldSender {
    /// The workers have this `document` already.
    pub fn start(document: &WorldDocument) -> std::io::Result<Self> {
        let (orders, inbox) = channel();
        let (outbox, grids) = channel();
        let bake = move || inbox.iter().try_for_each(|walls| outbox.send(WallGrid::bake(walls).map(Arc::new)).ok());
        std::thread::Builder::new().name("walls".into()).spawn(bake)?;
        let mut items = Vec::with_capacity(ROOM);
        items.clone_from(&document.content().table);
        let told = Told { items, has_stale_walls: false, revision: Some(document.revision()) };
        Ok(Self { orders, grids, walls: BakeState::Sent(Instant::now()), told })
    }

    pub fn is_done(&self, document: &WorldDocument) -> bool {
        matches!(self.walls, BakeState::Sent(_)) && self.told.revision == Some(document.revision())
    }

    pub fn follow_other_document(&mut self) {
        self.told.revision = None;
    }

    /// Ends all particles and placed effects.
    pub fn clear(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        simulation.clear()?;
        remove_places(&mut self.told.items);
        self.told.revision = None;
        Ok(())
    }

    /// Notes a placed effect that the workers have moved by themselves, as a drag has them do.
    pub fn note_carried(&mut self, id: ItemId, placement: Placement) {
        if matches!(self.told.items.get(id.0 as usize), Some(Some(Item::Place(_)))) {
            put(&mut self.told.items, id, Some(Item::Place(placement)));
        }
    }

    /// Turns to a new simulation, which has been given the last one's walls, and returns what the last one knows. That
    /// `is_current` if it has shown all that it was told.
    pub fn turn_to_new(&mut self, is_current: bool) -> Told {
        let mut last = self.told.clone();
        last.has_stale_walls |= !matches!(self.walls, BakeState::Sent(_));
        for entry in &mut self.told.items {
            entry.take_if(|item| item.sort() != Sort::Wall);
        }
        self.told.has_stale_walls |= !is_current;
        self.told.revision = None;
        last
    }

    pub fn turn_back(&mut self, told: Told) {
        self.told.items.clone_from(&told.items);
        self.told.has_stale_walls = told.has_stale_walls || !matches!(self.walls, BakeState::Sent(_));
        self.told.revision = None;
    }

    /// Sends what it can, and leaves the rest for the next frame. Walls go first, so that a world's effects
    /// never start without them.
    pub fn send(&mut self, document: &WorldDocument, simulation: &mut Simulation, with_places: bool) {
        self.send_baked_walls(simulation);
        let BakeState::Sent(began) = self.walls else { return };
        if self.told.revision == Some(document.revision()) {
            return;
        }
        let ids = (0..document.next_id().0.max(self.told.items.len() as u32)).map(ItemId);
        for id in ids {
            let told = self.told.get(id);
            self.told.has_stale_walls |= (is_wall(told) || is_wall(document.get(id))) && told != document.get(id);
        }
        if self.told.has_stale_walls {
            if began.elapsed() >= BAKE_INTERVAL && self.send_others(document, simulation, Others::Removals) {
                self.bake(document);
            }
            return;
        }
        if self.send_others(document, simulation, if with_places { Others::All } else { Others::Fields }) {
            self.told.revision = Some(document.revision());
        }
    }

    fn send_baked_walls(&mut self, simulation: &mut Simulation) {
        let (grid, began) = match &self.walls {
            BakeState::Baking(began) => (self.grids.try_recv().ok(), *began),
            BakeState::Baked(grid) => (Some(grid.clone()), Instant::now()),
            BakeState::Sent(_) => return,
        };
        if let Some(grid) = grid {
            let is_sent = simulation.send(Command::Walls(grid.clone())).is_ok();
            self.walls = if is_sent { BakeState::Sent(began) } else { BakeState::Baked(grid) };
        }
    }

    fn bake(&mut self, document: &WorldDocument) {
        for entry in &mut self.told.items {
            entry.take_if(|item| item.sort() == Sort::Wall);
        }
        for (id, wall) in document.walls() {
            put(&mut self.told.items, id, Some(Item::Wall(wall.clone())));
        }
        // The thread ends only when this is dropped.
        let _ = self.orders.send(document.walls().map(|(_, wall)| wall.clone()).collect());
        self.walls = BakeState::Baking(Instant::now());
        self.told.has_stale_walls = false;
    }

    /// Sends changes to fields and placed effects, and returns whether the queue had room. Removals go first, so that
    /// the workers' tables have room for the rest.
    fn send_others(&mut self, document: &WorldDocument, simulation: &mut Simulation, others: Others) -> bool {
        for id in (0..self.told.items.len() as u32).map(ItemId) {
            let removal = match self.told.get(id).map(Item::sort) {
                sort if sort == document.get(id).map(Item::sort) => continue,
                Some(Sort::Field) => Command::Field(id, None),
                Some(Sort::Place) => Command::Place(id, None),
                Some(Sort::Wall) | None => continue,
            };
            if simulation.send(removal).is_err() {
                return false;
            }
            put(&mut self.told.items, id, None);
        }
        for (id, item) in document.items() {
            let command = match item {
                _ if others == Others::Removals || self.told.get(id) == Some(item) => continue,
                Item::Field(field) => Command::Field(id, Some(*field)),
                Item::Place(placement) if others == Others::All => Command::Place(id, Some(*placement)),
                Item::Place(_) | Item::Wall(_) => continue,
            };
            if simulation.send(command).is_err() {
                return false;
            }
            put(&mut self.told.items, id, Some(item.clone()));
        }
        true
    }
}

/// Which of the changes to fields and placed effects are to be sent.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Removals,
    Fields,
    All,
}

impl Told {
    fn get(&self, id: ItemId) -> Option<&Item> {
        self.items.get(id.0 as usize)?.as_ref()
    }
}
