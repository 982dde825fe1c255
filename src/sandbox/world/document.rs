//! The walls, fields, placed effects and matter that stand now.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use super::matter::{HeldMatter, MatterOrigin, MatterVersion};
use crate::document::{Content, Document};
use crate::effect::{Look, Origin};
use crate::format::{Source, materials, presets};
use crate::sim::EffectId;
use crate::sim::command::{Command, ItemId, Placement, TimedCommand};
use crate::world::materials::Materials;
use crate::world::{ForceField, MAX_FIELDS, MAX_PLACES, Wall, WallBudget, World};

/// Enough items for a long time of play, so that placing an effect allocates nothing.
pub(super) const INITIAL_CAPACITY: usize = 4096;
/// Items of a recording with ids from this up are left out, so that the table stays small.
const MOST_ADOPTED: u32 = 1 << 20;

pub(crate) type WorldDocument = Document<Items>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    Wall(Wall),
    Field(ForceField),
    Place(Placement),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Wall,
    Field,
    Place,
}

impl Item {
    pub fn kind(&self) -> ItemKind {
        match self {
            Self::Wall(_) => ItemKind::Wall,
            Self::Field(_) => ItemKind::Field,
            Self::Place(_) => ItemKind::Place,
        }
    }
}

/// The text that a world is saved into, which has its name, its look and its comments.
#[derive(Default)]
pub(crate) struct Base {
    pub world: Arc<World>,
    /// For each item that was read from the text, by id: its kind, and its index in the file's list of that kind.
    pub ancestors: HashMap<u32, (ItemKind, usize)>,
    /// The name that the text gives each effect.
    pub names: HashMap<EffectId, String>,
}

/// One version of a world.
#[derive(Clone)]
pub(crate) struct Items {
    /// Indexed by id. An id is never used for another item, so an item that undo brings back keeps its comments.
    pub(super) table: Vec<Option<Item>>,
    pub matter: MatterVersion,
    pub(super) base: Arc<Base>,
    pub(super) origin: Origin,
}

pub(crate) enum Change {
    Item(ItemId, Option<Item>),
    Matter(MatterVersion),
    Base(Arc<Base>),
}

impl Items {
    pub fn empty() -> Self {
        Self {
            table: Vec::with_capacity(INITIAL_CAPACITY),
            matter: MatterVersion::default(),
            base: Arc::default(),
            origin: Origin::Nothing,
        }
    }

    /// The world that a script leaves. Only so many `effects` can be placed.
    pub fn after(script: &[TimedCommand], effects: usize) -> Self {
        let mut items = Self::empty();
        let mut walls = None;
        for timed in script {
            let (id, item) = match &timed.command {
                Command::Field(id, field) => (*id, field.map(Item::Field)),
                Command::Place(id, place) => {
                    (*id, place.filter(|place| place.effect.index() < effects).map(Item::Place))
                }
                Command::Body(id, shape) => (*id, shape.as_ref().map(|shape| Item::Wall(shape.walls[0].clone()))),
                Command::Materials(materials) => {
                    let own = if **materials == *materials::built_in() { None } else { Some(materials.clone()) };
                    let world = Arc::new(World { materials: own, ..World::default() });
                    items.base = Arc::new(Base { world, ..Base::default() });
                    continue;
                }
                Command::Walls(grid) => {
                    walls = grid.as_ref();
                    continue;
                }
                Command::Clear | Command::Restart => {
                    remove_places(&mut items.table);
                    continue;
                }
                _ => continue,
            };
            if id.0 < MOST_ADOPTED {
                put(&mut items.table, id, item);
            }
        }
        items.table.extend(walls.iter().flat_map(|grid| &grid.walls).map(|wall| Some(Item::Wall(wall.clone()))));
        items
    }

    pub fn get(&self, id: ItemId) -> Option<&Item> {
        self.table.get(id.0 as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (ItemId, &Item)> + Clone {
        self.table.iter().enumerate().filter_map(|(id, item)| Some((ItemId(id as u32), item.as_ref()?)))
    }

    pub fn ids(&self, kind: ItemKind) -> impl Iterator<Item = ItemId> {
        self.iter().filter(move |(_, item)| item.kind() == kind).map(|(id, _)| id)
    }

    /// Leaves out the places of the effect with this `name`.
    pub fn remove_places_of(&mut self, name: &str) {
        for (&id, &(kind, index)) in &self.base.ancestors {
            if kind == ItemKind::Place && self.base.world.places[index].effect == name {
                self.table[id as usize] = None;
            }
        }
    }

    /// The ids at which the two differ.
    fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = ItemId> + 'a {
        let ids = (0..self.table.len().max(other.table.len()) as u32).map(ItemId);
        ids.filter(|&id| self.get(id) != other.get(id))
    }
}

/// Sets an entry of a table by id, and returns what it was.
pub(super) fn put(table: &mut Vec<Option<Item>>, ItemId(id): ItemId, item: Option<Item>) -> Option<Item> {
    table.resize(table.len().max(id as usize + 1), None);
    std::mem::replace(&mut table[id as usize], item)
}

fn remove_places(table: &mut [Option<Item>]) {
    for entry in table {
        entry.take_if(|item| item.kind() == ItemKind::Place);
    }
}

impl Content for Items {
    type Change = Change;

    fn apply(&mut self, change: Change) -> Change {
        match change {
            Change::Item(id, item) => Change::Item(id, put(&mut self.table, id, item)),
            Change::Matter(matter) => Change::Matter(std::mem::replace(&mut self.matter, matter)),
            Change::Base(base) => Change::Base(std::mem::replace(&mut self.base, base)),
        }
    }

    fn is_unchanged_by(&self, change: &Change) -> bool {
        match change {
            Change::Item(id, item) => self.get(*id) == item.as_ref(),
            Change::Matter(matter) => matter.origin == self.matter.origin,
            Change::Base(base) => Arc::ptr_eq(base, &self.base),
        }
    }

    fn overlap(first: &Change, second: &Change) -> bool {
        match (first, second) {
            (Change::Item(first, _), Change::Item(second, _)) => first == second,
            (Change::Matter(_), Change::Matter(_)) => true,
            _ => false,
        }
    }

    fn changes_to(&self, other: &Self) -> Vec<Change> {
        let mut changes: Vec<_> = self.differences(other).map(|id| Change::Item(id, other.get(id).cloned())).collect();
        if self.matter.origin != other.matter.origin {
            changes.push(Change::Matter(other.matter.clone()));
        }
        changes.push(self.change_of_text(other));
        changes
    }

    fn change_of_text(&self, on_disk: &Self) -> Change {
        Change::Base(on_disk.base.clone())
    }

    fn is_same(&self, other: &Self) -> bool {
        let has_same_materials = self.base.world.materials == other.base.world.materials;
        self.differences(other).next().is_none() && self.matter.origin == other.matter.origin && has_same_materials
    }

    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }
}

impl WorldDocument {
    /// A document that has no file yet.
    pub fn untitled(items: Items) -> Self {
        Self::new(Source::Preset(&presets::BLANK), items)
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = (ItemId, &Item)> + Clone {
        self.content().iter()
    }

    pub fn get(&self, id: ItemId) -> Option<&Item> {
        self.content().get(id)
    }

    pub fn walls(&self) -> impl Iterator<Item = (ItemId, &Wall)> {
        self.items().filter_map(|(id, item)| if let Item::Wall(wall) = item { Some((id, wall)) } else { None })
    }

    pub fn has_bodies(&self) -> bool {
        self.walls().any(|(_, wall)| wall.is_body())
    }

    /// The world's table of materials, if it has any of its own.
    pub fn materials(&self) -> Option<&Arc<Materials>> {
        self.content().base.world.materials.as_ref()
    }

    /// A world that was read from a file has its own look. A new world uses the chosen effect's.
    pub fn look(&self) -> Option<Look> {
        let world = &self.content().base.world;
        world.text.is_some().then_some(world.about.look)
    }

    /// The least and the greatest corner of the walls and the marks.
    pub fn bounds(&self) -> Option<(Vec2, Vec2)> {
        let mut bounds: Option<(Vec2, Vec2)> = None;
        let mut take_in = |at: Vec2, radius: f32| {
            let (least, greatest) = bounds.unwrap_or((at, at));
            bounds = Some((least.min(at - radius), greatest.max(at + radius)));
        };
        for (_, item) in self.items() {
            match item {
                Item::Wall(wall) => {
                    for &at in wall.points.iter() {
                        take_in(at, wall.surface.thickness / 2.0);
                    }
                }
                Item::Field(ForceField { at, .. }) | Item::Place(Placement { at, .. }) => take_in(at.truncate(), 0.0),
            }
        }
        bounds
    }

    /// No wall, field or placed effect reaches below this height.
    pub fn lowest_height(&self) -> Option<f32> {
        let of_field = |(_, item): (ItemId, &Item)| {
            if let Item::Field(field) = item { Some(field.at.y - field.radius) } else { None }
        };
        self.items().filter_map(of_field).chain(self.bounds().map(|(least, _)| least.y)).reduce(f32::min)
    }

    /// Whether one more field or placed effect is within the limit.
    pub fn has_room_for(&self, kind: ItemKind) -> bool {
        let limit = if kind == ItemKind::Field { MAX_FIELDS } else { MAX_PLACES };
        self.content().ids(kind).count() < limit
    }

    /// How much of the limits the walls use, without those with these `ids`.
    pub fn budget_without(&self, ids: &[ItemId]) -> WallBudget {
        let mut budget = WallBudget::default();
        for (_, wall) in self.walls().filter(|wall| !ids.contains(&wall.0)) {
            // These are within the limits already.
            let _ = budget.add(wall);
        }
        budget
    }

    /// The id for a new item. It stays free until an item is set there.
    pub fn next_id(&self) -> ItemId {
        ItemId(self.content().table.len() as u32)
    }

    pub fn set(&mut self, id: ItemId, item: Option<Item>) {
        if self.get(id) == item.as_ref() {
            return;
        }
        if !self.is_in_gesture() {
            // This changes nothing now, but makes undo bring back the matter of this moment.
            self.change(Change::Matter(self.content().matter.clone()));
        }
        self.change(Change::Item(id, item));
    }

    pub fn held_matter(&self) -> &HeldMatter {
        &self.content().matter.held
    }

    /// Notes that the person is pouring, painting or erasing matter.
    pub fn edit_matter(&mut self) {
        let origin = MatterOrigin::Edit(self.revision());
        self.change(Change::Matter(MatterVersion { origin, held: self.held_matter().clone() }));
    }

    /// Adds an item as a step of its own, which goes on until the gesture ends.
    pub fn add(&mut self, item: Item) -> ItemId {
        self.end_gesture();
        let id = self.next_id();
        self.set(id, Some(item));
        id
    }

    /// Removes the placed effects and the matter, as one step.
    pub fn clear(&mut self) {
        self.end_gesture();
        if !matches!(self.held_matter(), HeldMatter::Nothing) && self.content().matter.origin == MatterOrigin::Nothing {
            // A scene or a replay has left this matter. It needs an origin, or undo would not see its removal as a
            // change.
            let origin = MatterOrigin::Edit(self.revision());
            self.change_without_undo(|items| items.matter.origin = origin);
        }
        self.change(Change::Matter(MatterVersion::default()));
        for id in (0..self.next_id().0).map(ItemId) {
            if matches!(self.get(id), Some(Item::Place(_))) {
                self.set(id, None);
            }
        }
    }

    /// Merely clicking effects into an empty world is not work to be kept.
    pub fn is_unsaved(&self) -> bool {
        let is_built = self.items().any(|(_, item)| item.kind() != ItemKind::Place);
        let has_matter = self.content().matter.origin != MatterOrigin::Nothing;
        (is_built || has_matter || self.own_path().is_some()) && self.is_dirty()
    }
}
