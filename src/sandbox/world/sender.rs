//! Tells the workers of changes to the world. Walls are baked on a thread of its own, so nobody waits for that.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::document::{Item, ROOM, Sort, WorldDocument, put};
use super::matter::Held;
use crate::document::Revision;
use crate::format::materials;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{Command, ItemId, MatterCopy, MatterEdit, Placement, PromisedMatter};
use crate::workers::{SimError, Simulation, Ticket};
use crate::world::Wall;
use crate::world::body::BodyShape;
use crate::world::materials::Materials;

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
    /// What each item was before the request that changed it, oldest first, for as far back as rewinding goes.
    earlier: VecDeque<(Ticket, ItemId, Option<Item>)>,
    /// The copy that its matter was last taken as, or laid from.
    matter: Held,
    /// Its bodies may be in the poses of another world's.
    has_stale_poses: bool,
    materials: Option<Arc<Materials>>,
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
    /// The last copy that was asked for from the workers' shelf.
    unshelved: Option<PromisedMatter>,
    built_in: Arc<Materials>,
    /// The fixed walls that the hand is carrying, in order; and how many bakes must be sent before the workers lack just those.
    left_out: Vec<ItemId>,
    bakes_due: u8,
}

/// Whether it is baked into the grid. A body is not.
fn is_wall(item: Option<&Item>) -> bool {
    matches!(item, Some(Item::Wall(wall)) if !wall.is_body())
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
        let earlier = VecDeque::with_capacity(ROOM);
        let told = Told {
            items,
            earlier,
            matter: Held::Nothing,
            has_stale_poses: false,
            materials: None,
            has_stale_walls: false,
            revision: Some(document.revision()),
        };
        Ok(Self {
            orders,
            grids,
            walls: BakeState::Sent(Instant::now()),
            told,
            unshelved: None,
            built_in: materials::built_in(),
            left_out: Vec::new(),
            bakes_due: 0,
        })
    }

    pub fn is_done(&self, document: &WorldDocument) -> bool {
        matches!(self.walls, BakeState::Sent(_)) && self.told.revision == Some(document.revision())
    }

    /// The table that a `document`'s matter is made of.
    pub fn materials_of<'a>(&'a self, document: &'a WorldDocument) -> &'a Arc<Materials> {
        document.materials().unwrap_or(&self.built_in)
    }

    /// Bakes the walls without these from now on.
    pub fn leave_out(&mut self, ids: impl Iterator<Item = ItemId>) {
        self.left_out.clear();
        self.left_out.extend(ids);
        self.left_out.sort_unstable();
        self.bakes_due = if matches!(self.walls, BakeState::Sent(_)) { 1 } else { 2 };
        self.told.has_stale_walls = true;
        self.told.revision = None;
    }

    /// Whether the workers have walls from after [`WorldSender::leave_out`].
    pub fn has_left_out(&self) -> bool {
        self.bakes_due == 0
    }

    pub fn follow_other_document(&mut self) {
        self.told.has_stale_poses = true;
        self.told.revision = None;
    }

    /// Ends all particles and placed effects.
    pub fn clear(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        simulation.clear()?;
        self.told.remove_all(Sort::Place, simulation.last_ticket());
        self.told.matter = Held::Nothing;
        self.told.revision = None;
        Ok(())
    }

    /// Notes a placed effect that the workers have moved by themselves, as a drag has them do.
    pub fn note_carried(&mut self, id: ItemId, placement: Placement, drag: Ticket) {
        if matches!(self.told.get(id), Some(Item::Place(_))) {
            self.told.set(id, Some(Item::Place(placement)), drag);
        }
    }

    /// Whether the workers' matter has come of the `document`'s, and is not still to be replaced by that.
    pub fn has_sent_matter(&self, document: &WorldDocument) -> bool {
        self.told.matter.is(document.held_matter()) && !self.told.has_stale_poses
    }

    /// Says so once, if an undo has asked for matter that the workers no longer had.
    pub fn has_lost_matter(&mut self) -> bool {
        self.unshelved.take_if(|promised| promised.is_ready()).is_some_and(|promised| promised.get().is_none())
    }

    /// Gives a `document` a new copy of the workers' matter.
    pub fn hold_matter(&mut self, held: Held, document: &mut WorldDocument) {
        if !held.is(document.held_matter()) {
            self.told.matter = held.clone();
            document.amend(|items| items.matter.held = held);
        }
    }

    /// Requests up to the `horizon` will never be taken back.
    pub fn forget_before(&mut self, horizon: Ticket) {
        let earlier = &mut self.told.earlier;
        earlier.drain(..earlier.iter().take_while(|(ticket, ..)| *ticket <= horizon).count());
    }

    /// The workers have gone back to before all requests after the `last_kept`. The `document` follows, in one step.
    pub fn rewind(&mut self, last_kept: Ticket, undoes_matter_edits: bool, document: &mut WorldDocument) {
        document.settle();
        if undoes_matter_edits {
            document.edit_matter();
        }
        while let Some((_, id, item)) = self.told.earlier.pop_back_if(|(ticket, ..)| *ticket > last_kept) {
            put(&mut self.told.items, id, item.clone());
            document.set(id, item);
        }
        document.settle();
        self.told.materials = None;
        // Walls are sent a little after they are noted.
        self.told.has_stale_walls = true;
        self.told.revision = None;
    }

    /// Turns to a new simulation, which has been given the last one's walls, and returns what the last one knows. That
    /// `is_current` if it has shown all that it was told.
    pub fn turn_to_new(&mut self, is_current: bool) -> Told {
        let mut last = self.told.clone();
        last.has_stale_walls |= !matches!(self.walls, BakeState::Sent(_));
        for entry in &mut self.told.items {
            entry.take_if(|item| !is_wall(Some(item)));
        }
        self.told.materials = None;
        self.told.has_stale_walls |= !is_current;
        self.told.revision = None;
        last
    }

    pub fn turn_back(&mut self, told: Told) {
        self.told.items.clone_from(&told.items);
        self.told.earlier.clone_from(&told.earlier);
        self.told.matter = told.matter;
        self.told.materials = told.materials;
        self.told.has_stale_walls = told.has_stale_walls || !matches!(self.walls, BakeState::Sent(_));
        self.told.revision = None;
    }

    /// Sends what it can, and leaves the rest for the next frame. Walls go first, so that a world's effects
    /// never start without them. Matter goes last, in place of any that those have made meanwhile.
    pub fn send(&mut self, document: &WorldDocument, simulation: &mut Simulation, with_places: bool) {
        self.send_baked_walls(simulation);
        let BakeState::Sent(began) = self.walls else { return };
        if self.send_materials(document, simulation).is_err() || self.told.revision == Some(document.revision()) {
            return;
        }
        let ids = (0..document.next_id().0.max(self.told.items.len() as u32)).map(ItemId);
        for id in ids {
            let told = self.told.get(id);
            self.told.has_stale_walls |= (is_wall(told) || is_wall(document.get(id))) && told != document.get(id);
        }
        if self.told.has_stale_walls {
            if began.elapsed() >= BAKE_INTERVAL && self.send_others(document, simulation, Others::Removals) {
                self.bake(document, Ticket(simulation.last_ticket().0 + 1));
            }
            return;
        }
        let is_sent = if with_places {
            self.send_others(document, simulation, Others::All) && self.send_matter(document, simulation).is_ok()
        } else {
            self.send_others(document, simulation, Others::Fields)
        };
        if is_sent {
            self.told.revision = Some(document.revision());
        }
    }

    /// The built-in ones are sent too, so that a recording has them as they were.
    fn send_materials(&mut self, document: &WorldDocument, simulation: &mut Simulation) -> Result<(), SimError> {
        let materials = self.materials_of(document).clone();
        if self.told.materials.as_ref().is_none_or(|told| !Arc::ptr_eq(told, &materials)) {
            simulation.send(Command::Materials(materials.clone()))?;
            self.told.materials = Some(materials);
        }
        Ok(())
    }

    fn send_matter(&mut self, document: &WorldDocument, simulation: &mut Simulation) -> Result<(), SimError> {
        self.told.has_stale_poses = self.told.has_stale_poses && document.has_bodies();
        if self.has_sent_matter(document) {
            return Ok(());
        }
        let promised = match document.held_matter() {
            Held::Nothing => PromisedMatter::ready(MatterCopy::default()),
            Held::Shelved(name) => self.unshelved.insert(simulation.copy_matter(Some(*name))?).clone(),
            Held::Copy(promised) => promised.clone(),
        };
        simulation.send(Command::Matter(MatterEdit::Replace(promised)))?;
        self.told.matter = document.held_matter().clone();
        self.told.has_stale_poses = false;
        Ok(())
    }

    fn send_baked_walls(&mut self, simulation: &mut Simulation) {
        let (grid, began) = match &self.walls {
            BakeState::Baking(began) => (self.grids.try_recv().ok(), *began),
            BakeState::Baked(grid) => (Some(grid.clone()), Instant::now()),
            BakeState::Sent(_) => return,
        };
        if let Some(grid) = grid {
            let is_sent = simulation.send(Command::Walls(grid.clone())).is_ok();
            self.bakes_due = self.bakes_due.saturating_sub(is_sent.into());
            self.walls = if is_sent { BakeState::Sent(began) } else { BakeState::Baked(grid) };
        }
    }

    /// They will be sent with this `ticket` at the earliest.
    fn bake(&mut self, document: &WorldDocument, ticket: Ticket) {
        for id in (0..document.next_id().0.max(self.told.items.len() as u32)).map(ItemId) {
            let wall = document.get(id).filter(|&item| is_wall(Some(item)));
            if (wall.is_some() || is_wall(self.told.get(id))) && self.told.get(id) != wall {
                self.told.set(id, wall.cloned(), ticket);
            }
        }
        let walls = document.walls().filter(|(id, wall)| !wall.is_body() && self.left_out.binary_search(id).is_err());
        // The thread ends only when this is dropped.
        let _ = self.orders.send(walls.map(|(_, wall)| wall.clone()).collect());
        self.walls = BakeState::Baking(Instant::now());
        self.told.has_stale_walls = false;
    }

    /// Sends changes to fields, bodies and placed effects, and returns whether the queue had room. Removals go first, so that
    /// the workers' tables have room for the rest.
    fn send_others(&mut self, document: &WorldDocument, simulation: &mut Simulation, others: Others) -> bool {
        for id in (0..self.told.items.len() as u32).map(ItemId) {
            let removal = match (self.told.get(id), document.get(id)) {
                (Some(Item::Wall(told)), new)
                    if told.is_body() && !matches!(new, Some(Item::Wall(new)) if new.is_body()) =>
                {
                    Command::Body(id, None)
                }
                (told, new) if told.map(Item::sort) == new.map(Item::sort) => continue,
                (Some(Item::Field(_)), _) => Command::Field(id, None),
                (Some(Item::Place(_)), _) => Command::Place(id, None),
                (Some(Item::Wall(_)) | None, _) => continue,
            };
            if simulation.send(removal).is_err() {
                return false;
            }
            self.told.set(id, None, simulation.last_ticket());
        }
        for (id, item) in document.items() {
            let command = match item {
                _ if others == Others::Removals || self.told.get(id) == Some(item) => continue,
                Item::Field(field) => Command::Field(id, Some(*field)),
                Item::Place(placement) if others == Others::All => Command::Place(id, Some(*placement)),
                Item::Wall(wall) if others == Others::All && wall.is_body() => {
                    Command::Body(id, Some(BodyShape::of_body(wall)))
                }
                Item::Place(_) | Item::Wall(_) => continue,
            };
            if simulation.send(command).is_err() {
                return false;
            }
            self.told.set(id, Some(item.clone()), simulation.last_ticket());
        }
        true
    }
}

/// Which of the changes to fields, bodies and placed effects are to be sent.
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

    fn set(&mut self, id: ItemId, item: Option<Item>, ticket: Ticket) {
        self.earlier.push_back((ticket, id, put(&mut self.items, id, item)));
    }

    fn remove_all(&mut self, sort: Sort, ticket: Ticket) {
        for id in (0..self.items.len() as u32).map(ItemId) {
            if self.get(id).is_some_and(|item| item.sort() == sort) {
                self.set(id, None, ticket);
            }
        }
    }
}
