//! Tells the workers of changes to the world. Walls are baked on a thread of its own, so nobody waits for that.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::document::{INITIAL_CAPACITY, Item, ItemKind, WorldDocument, put};
use super::matter::HeldMatter;
use crate::document::Revision;
use crate::format::materials;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{Command, ItemId, MatterCopy, MatterEdit, Placement, PromisedMatter};
use crate::workers::{SimError, Simulation, Ticket};
use crate::world::Wall;
use crate::world::body::BodyShape;
use crate::world::materials::Materials;

/// The least time between bakes. A recording holds every version of the walls, so a drag must not make too many.
const BAKE_INTERVAL: Duration = Duration::from_millis(30);

enum BakeState {
    /// The workers have the latest grid, whose baking began at this time.
    Sent(Instant),
    Baking(Instant),
    /// The grid is ready, but the workers' queue was full.
    Baked(Option<Arc<WallGrid>>),
}

/// The world as it has been sent to a simulation.
#[derive(Clone)]
pub(crate) struct SentWorld {
    /// Indexed by id.
    items: Vec<Option<Item>>,
    /// What each item was before the request that changed it, oldest first, for as far back as rewinding goes.
    earlier: VecDeque<(Ticket, ItemId, Option<Item>)>,
    /// The copy that was last taken of the simulation's matter, or last sent to it.
    matter: HeldMatter,
    /// The simulation's bodies may still have the poses of another world's.
    has_stale_poses: bool,
    materials: Option<Arc<Materials>>,
    /// The simulation may have other walls than those in `items`.
    has_stale_walls: bool,
    /// The document's revision, once all of it has been sent.
    revision: Option<Revision>,
}

pub(crate) struct WorldSender {
    walls_to_bake: Sender<Vec<Wall>>,
    grids: Receiver<Option<Arc<WallGrid>>>,
    walls: BakeState,
    sent: SentWorld,
    /// The last copy of matter that an undo has asked the workers for.
    unshelved: Option<PromisedMatter>,
    built_in: Arc<Materials>,
    /// The fixed walls that the hand is carrying, sorted by id.
    left_out: Vec<ItemId>,
    /// How many bakes must still be sent before the workers have the walls without `left_out`.
    bakes_due: u8,
}

/// Fixed walls are baked into the grid, and bodies are not.
fn is_fixed_wall(item: Option<&Item>) -> bool {
    matches!(item, Some(Item::Wall(wall)) if !wall.is_body())
}

fn is_body(item: Option<&Item>) -> bool {
    matches!(item, Some(Item::Wall(wall)) if wall.is_body())
}

impl WorldSender {
    /// The workers have this `document` already.
    pub fn start(document: &WorldDocument) -> std::io::Result<Self> {
        let (walls_to_bake, inbox) = channel();
        let (outbox, grids) = channel();
        let bake = move || {
            for walls in inbox {
                if outbox.send(WallGrid::bake(walls).map(Arc::new)).is_err() {
                    break;
                }
            }
        };
        std::thread::Builder::new().name("walls".into()).spawn(bake)?;
        let mut items = Vec::with_capacity(INITIAL_CAPACITY);
        items.clone_from(&document.content().table);
        let earlier = VecDeque::with_capacity(INITIAL_CAPACITY);
        let sent = SentWorld {
            items,
            earlier,
            matter: HeldMatter::Nothing,
            has_stale_poses: false,
            materials: None,
            has_stale_walls: false,
            revision: Some(document.revision()),
        };
        Ok(Self {
            walls_to_bake,
            grids,
            walls: BakeState::Sent(Instant::now()),
            sent,
            unshelved: None,
            built_in: materials::built_in(),
            left_out: Vec::new(),
            bakes_due: 0,
        })
    }

    pub fn is_done(&self, document: &WorldDocument) -> bool {
        matches!(self.walls, BakeState::Sent(_)) && self.sent.revision == Some(document.revision())
    }

    /// The table that a `document`'s matter is made of.
    pub fn materials_of<'a>(&'a self, document: &'a WorldDocument) -> &'a Arc<Materials> {
        document.materials().unwrap_or(&self.built_in)
    }

    /// Bakes the walls without these from now on.
    pub fn leave_out(&mut self, ids: &[ItemId]) {
        self.left_out.clear();
        self.left_out.extend_from_slice(ids);
        self.left_out.sort_unstable();
        self.bakes_due = if matches!(self.walls, BakeState::Sent(_)) { 1 } else { 2 };
        self.sent.has_stale_walls = true;
        self.sent.revision = None;
    }

    /// Whether the workers have walls from after [`WorldSender::leave_out`].
    pub fn has_left_out(&self) -> bool {
        self.bakes_due == 0
    }

    pub fn follow_other_document(&mut self) {
        self.sent.has_stale_poses = true;
        self.sent.revision = None;
    }

    /// Ends all particles and placed effects.
    pub fn clear(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        simulation.clear()?;
        self.sent.remove_all(ItemKind::Place, simulation.last_ticket());
        self.sent.matter = HeldMatter::Nothing;
        self.sent.revision = None;
        Ok(())
    }

    /// Notes a placed effect that the workers have moved by themselves, as a drag has them do.
    pub fn note_carried(&mut self, id: ItemId, placement: Placement, drag: Ticket) {
        if matches!(self.sent.get(id), Some(Item::Place(_))) {
            self.sent.set(id, Some(Item::Place(placement)), drag);
        }
    }

    /// Whether the workers' matter has come of the `document`'s, and is not still to be replaced by that.
    pub fn has_sent_matter(&self, document: &WorldDocument) -> bool {
        self.sent.matter.is(document.held_matter()) && !self.sent.has_stale_poses
    }

    /// Returns true once, if an undo has asked for matter that the workers no longer had.
    pub fn has_lost_matter(&mut self) -> bool {
        self.unshelved.take_if(|promised| promised.is_ready()).is_some_and(|promised| promised.get().is_none())
    }

    /// Gives a `document` a new copy of the workers' matter.
    pub fn hold_matter(&mut self, held: HeldMatter, document: &mut WorldDocument) {
        if !held.is(document.held_matter()) {
            self.sent.matter = held.clone();
            document.change_without_undo(|items| items.matter.held = held);
        }
    }

    /// Requests up to the `horizon` will never be taken back.
    pub fn forget_before(&mut self, horizon: Ticket) {
        let earlier = &mut self.sent.earlier;
        earlier.drain(..earlier.iter().take_while(|(ticket, ..)| *ticket <= horizon).count());
    }

    /// The workers have been rewound, and have undone all requests after `last_kept`. The `document` follows, as one
    /// step to undo.
    pub fn rewind(&mut self, last_kept: Ticket, undoes_matter_edits: bool, document: &mut WorldDocument) {
        document.end_gesture();
        if undoes_matter_edits {
            document.edit_matter();
        }
        while let Some((_, id, item)) = self.sent.earlier.pop_back_if(|(ticket, ..)| *ticket > last_kept) {
            put(&mut self.sent.items, id, item.clone());
            document.set(id, item);
        }
        document.end_gesture();
        self.sent.materials = None;
        // Walls are sent a little after they are noted.
        self.sent.has_stale_walls = true;
        self.sent.revision = None;
    }

    /// Switches to a new simulation, which has been given the old one's walls, and returns what the old one was sent.
    /// `is_current` says whether the old one has shown the result of every command.
    pub fn switch_to_new_simulation(&mut self, is_current: bool) -> SentWorld {
        let mut last = self.sent.clone();
        last.has_stale_walls |= !matches!(self.walls, BakeState::Sent(_));
        for entry in &mut self.sent.items {
            entry.take_if(|item| !is_fixed_wall(Some(item)));
        }
        self.sent.materials = None;
        self.sent.has_stale_walls |= !is_current;
        self.sent.revision = None;
        last
    }

    pub fn switch_back(&mut self, sent: SentWorld) {
        self.sent.items.clone_from(&sent.items);
        self.sent.earlier.clone_from(&sent.earlier);
        self.sent.matter = sent.matter;
        self.sent.materials = sent.materials;
        self.sent.has_stale_walls = sent.has_stale_walls || !matches!(self.walls, BakeState::Sent(_));
        self.sent.revision = None;
    }

    /// Sends as much as the queue takes, and leaves the rest for the next frame. Walls go first, so that a world's
    /// effects never start without them. Matter goes last, and replaces any that those effects have made meanwhile.
    pub fn send(&mut self, document: &WorldDocument, simulation: &mut Simulation, with_places: bool) {
        self.send_baked_walls(simulation);
        let BakeState::Sent(began) = self.walls else { return };
        if self.send_materials(document, simulation).is_err() || self.sent.revision == Some(document.revision()) {
            return;
        }
        if self.all_ids(document).any(|id| self.has_wall_changed(id, document)) {
            self.sent.has_stale_walls = true;
        }
        if self.sent.has_stale_walls {
            if began.elapsed() >= BAKE_INTERVAL && self.send_others(document, simulation, ChangesToSend::Removals) {
                self.bake(document, Ticket(simulation.last_ticket().0 + 1));
            }
            return;
        }
        let is_sent = if with_places {
            self.send_others(document, simulation, ChangesToSend::All) && self.send_matter(document, simulation).is_ok()
        } else {
            self.send_others(document, simulation, ChangesToSend::Fields)
        };
        if is_sent {
            self.sent.revision = Some(document.revision());
        }
    }

    /// Every id that the `document` or the workers may have an item for.
    fn all_ids(&self, document: &WorldDocument) -> impl Iterator<Item = ItemId> + use<> {
        (0..document.next_id().0.max(self.sent.items.len() as u32)).map(ItemId)
    }

    fn has_wall_changed(&self, id: ItemId, document: &WorldDocument) -> bool {
        let (old, new) = (self.sent.get(id), document.get(id));
        (is_fixed_wall(old) || is_fixed_wall(new)) && old != new
    }

    /// The built-in materials are sent too, so that a recording keeps them as they were.
    fn send_materials(&mut self, document: &WorldDocument, simulation: &mut Simulation) -> Result<(), SimError> {
        let materials = self.materials_of(document).clone();
        if self.sent.materials.as_ref().is_none_or(|sent| !Arc::ptr_eq(sent, &materials)) {
            simulation.send(Command::Materials(materials.clone()))?;
            self.sent.materials = Some(materials);
        }
        Ok(())
    }

    fn send_matter(&mut self, document: &WorldDocument, simulation: &mut Simulation) -> Result<(), SimError> {
        self.sent.has_stale_poses = self.sent.has_stale_poses && document.has_bodies();
        if self.has_sent_matter(document) {
            return Ok(());
        }
        let promised = match document.held_matter() {
            HeldMatter::Nothing => PromisedMatter::ready(MatterCopy::default()),
            HeldMatter::MatterCopyId(name) => self.unshelved.insert(simulation.copy_matter(Some(*name))?).clone(),
            HeldMatter::Copy(promised) => promised.clone(),
        };
        simulation.send(Command::Matter(MatterEdit::Replace(promised)))?;
        self.sent.matter = document.held_matter().clone();
        self.sent.has_stale_poses = false;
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
            if is_sent {
                self.bakes_due = self.bakes_due.saturating_sub(1);
            }
            self.walls = if is_sent { BakeState::Sent(began) } else { BakeState::Baked(grid) };
        }
    }

    /// Starts to bake the fixed walls. They will be sent with this `ticket` at the earliest.
    fn bake(&mut self, document: &WorldDocument, ticket: Ticket) {
        for id in self.all_ids(document) {
            let wall = document.get(id).filter(|&item| is_fixed_wall(Some(item)));
            if self.has_wall_changed(id, document) {
                self.sent.set(id, wall.cloned(), ticket);
            }
        }
        let walls = document.walls().filter(|(id, wall)| !wall.is_body() && self.left_out.binary_search(id).is_err());
        // The thread ends only when the sender is dropped, so this cannot fail.
        let _ = self.walls_to_bake.send(walls.map(|(_, wall)| wall.clone()).collect());
        self.walls = BakeState::Baking(Instant::now());
        self.sent.has_stale_walls = false;
    }

    /// Sends changes to fields, bodies and placed effects, and returns whether the queue had room. Removals go first,
    /// so that the workers' tables have room for the rest.
    fn send_others(&mut self, document: &WorldDocument, simulation: &mut Simulation, changes: ChangesToSend) -> bool {
        for id in (0..self.sent.items.len() as u32).map(ItemId) {
            let removal = match (self.sent.get(id), document.get(id)) {
                (old, new) if is_body(old) && !is_body(new) => Command::Body(id, None),
                (old, new) if old.map(Item::kind) == new.map(Item::kind) => continue,
                (Some(Item::Field(_)), _) => Command::Field(id, None),
                (Some(Item::Place(_)), _) => Command::Place(id, None),
                (Some(Item::Wall(_)) | None, _) => continue,
            };
            if simulation.send(removal).is_err() {
                return false;
            }
            self.sent.set(id, None, simulation.last_ticket());
        }
        for (id, item) in document.items() {
            let command = match item {
                _ if changes == ChangesToSend::Removals || self.sent.get(id) == Some(item) => continue,
                Item::Field(field) => Command::Field(id, Some(*field)),
                Item::Place(placement) if changes == ChangesToSend::All => Command::Place(id, Some(*placement)),
                Item::Wall(wall) if changes == ChangesToSend::All && wall.is_body() => {
                    Command::Body(id, Some(BodyShape::of_body(wall)))
                }
                Item::Place(_) | Item::Wall(_) => continue,
            };
            if simulation.send(command).is_err() {
                return false;
            }
            self.sent.set(id, Some(item.clone()), simulation.last_ticket());
        }
        true
    }
}

/// Which of the changes to fields, bodies and placed effects are to be sent.
#[derive(Clone, Copy, PartialEq)]
enum ChangesToSend {
    Removals,
    Fields,
    All,
}

impl SentWorld {
    fn get(&self, id: ItemId) -> Option<&Item> {
        self.items.get(id.0 as usize)?.as_ref()
    }

    fn set(&mut self, id: ItemId, item: Option<Item>, ticket: Ticket) {
        self.earlier.push_back((ticket, id, put(&mut self.items, id, item)));
    }

    fn remove_all(&mut self, kind: ItemKind, ticket: Ticket) {
        for id in (0..self.items.len() as u32).map(ItemId) {
            if self.get(id).is_some_and(|item| item.kind() == kind) {
                self.set(id, None, ticket);
            }
        }
    }
}
