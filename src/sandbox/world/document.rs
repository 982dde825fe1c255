//! The walls, fields and placed effects that stand now, and how to undo them.

use std::collections::VecDeque;

use crate::sim::command::{Command, ItemId, Placement, TimedCommand};
use crate::world::{ForceField, MAX_FIELDS, MAX_PLACES, Wall, WallBudget};

/// Room for a long spell of play, in which placing an effect then allocates nothing.
const ROOM: usize = 4096;
/// A recording's ids past this are left out, rather than given room.
const MOST_ADOPTED: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    Wall(Wall),
    Field(ForceField),
    Place(Placement),
}

/// An id always stands for items of one sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Wall,
    Field,
    Place,
}

impl Item {
    pub fn sort(&self) -> Sort {
        match self {
            Self::Wall(_) => Sort::Wall,
            Self::Field(_) => Sort::Field,
            Self::Place(_) => Sort::Place,
        }
    }
}

/// What an item was before a change or, once that is undone, after it.
struct UndoEntry {
    id: ItemId,
    other: Option<Item>,
    /// Changes with one number are undone together.
    gesture: u64,
}

pub(crate) struct Checkpoint {
    items: Vec<Option<Item>>,
    unsent: VecDeque<(ItemId, Sort)>,
    has_unsent_walls: bool,
}

pub(crate) struct WorldDocument {
    items: Vec<Option<Item>>,
    undo: Vec<UndoEntry>,
    redo: Vec<UndoEntry>,
    gesture: u64,
    /// Changes whenever an item does.
    pub revision: u64,
    /// What the workers have not been told yet.
    pub(super) unsent: VecDeque<(ItemId, Sort)>,
    pub(super) has_unsent_walls: bool,
}

impl WorldDocument {
    pub fn new() -> Self {
        Self {
            items: Vec::with_capacity(ROOM),
            undo: Vec::with_capacity(ROOM),
            redo: Vec::new(),
            gesture: 0,
            revision: 0,
            unsent: VecDeque::with_capacity(ROOM),
            has_unsent_walls: false,
        }
    }

    /// The world that a script leaves, which the workers then have already. Only so many `effects` can be placed.
    pub fn after(script: &[TimedCommand], effects: usize) -> Self {
        let (mut document, mut walls) = (Self::new(), None);
        for cue in script {
            let (id, item) = match &cue.command {
                Command::Field(id, field) => (id.0, field.map(Item::Field)),
                Command::Place(id, place) => {
                    (id.0, place.filter(|place| usize::from(place.effect.0) < effects).map(Item::Place))
                }
                Command::Walls(grid) => {
                    walls = grid.as_ref();
                    continue;
                }
                Command::Clear | Command::Restart => {
                    document.items.iter_mut().for_each(|item| drop(item.take_if(|item| item.sort() == Sort::Place)));
                    continue;
                }
                _ => continue,
            };
            if id < MOST_ADOPTED {
                document.items.resize(document.items.len().max(id as usize + 1), None);
                document.items[id as usize] = item;
            }
        }
        document.items.extend(walls.iter().flat_map(|grid| &grid.walls).map(|wall| Some(Item::Wall(wall.clone()))));
        document
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = (ItemId, &Item)> + Clone {
        self.items.iter().enumerate().filter_map(|(id, item)| Some((ItemId(id as u32), item.as_ref()?)))
    }

    pub fn ids(&self, sort: Sort) -> impl Iterator<Item = ItemId> {
        self.items().filter(move |(_, item)| item.sort() == sort).map(|(id, _)| id)
    }

    pub fn get(&self, id: ItemId) -> Option<&Item> {
        self.items[id.0 as usize].as_ref()
    }

    pub fn walls(&self) -> impl Iterator<Item = (ItemId, &Wall)> {
        self.items().filter_map(|(id, item)| if let Item::Wall(wall) = item { Some((id, wall)) } else { None })
    }

    /// Whether one more field or placed effect is within the limit.
    pub fn has_room_for(&self, sort: Sort) -> bool {
        self.ids(sort).count() < if sort == Sort::Field { MAX_FIELDS } else { MAX_PLACES }
    }

    /// What all the walls but one use of the limits.
    pub fn budget_without(&self, id: ItemId) -> WallBudget {
        let mut budget = WallBudget::default();
        self.walls().filter(|wall| wall.0 != id).for_each(|(_, wall)| drop(budget.add(wall)));
        budget
    }

    /// All changes from here to the next call are one step of undo.
    pub fn begin_gesture(&mut self) {
        self.gesture += 1;
    }

    /// The changes that could be undone.
    pub fn depth(&self) -> usize {
        self.undo.len()
    }

    pub fn new_id(&mut self) -> ItemId {
        self.items.push(None);
        ItemId(self.items.len() as u32 - 1)
    }

    pub fn set(&mut self, id: ItemId, item: Option<Item>) {
        if self.get(id) == item.as_ref() {
            return;
        }
        let (other, gesture) = (self.swap(id, item), self.gesture);
        if self.undo.last().is_none_or(|last| (last.id, last.gesture) != (id, gesture)) {
            self.undo.push(UndoEntry { id, other, gesture });
        }
        self.redo.clear();
    }

    /// Follows a placed effect that a drag is carrying, which the workers know already.
    pub fn carry(&mut self, id: ItemId, to: glam::Vec3) {
        if let Some(Item::Place(placement)) = &mut self.items[id.0 as usize] {
            placement.at = to;
            self.revision += 1;
        }
    }

    pub fn remove_all(&mut self, which: impl Fn(Sort) -> bool) {
        for id in (0..self.items.len() as u32).map(ItemId) {
            if self.get(id).is_some_and(|item| which(item.sort())) {
                self.set(id, None);
            }
        }
    }

    /// What a simulation knows that is about to stop hearing of changes. It `is_current` if it has shown them all.
    pub fn checkpoint(&mut self, is_current: bool) -> Checkpoint {
        self.has_unsent_walls |= !is_current;
        Checkpoint { items: self.items.clone(), unsent: self.unsent.clone(), has_unsent_walls: self.has_unsent_walls }
    }

    /// Has that simulation told of all that it has missed.
    pub fn resend_since(&mut self, Checkpoint { items, unsent, has_unsent_walls }: Checkpoint) {
        self.unsent.extend(unsent);
        self.has_unsent_walls |= has_unsent_walls;
        for index in 0..self.items.len() {
            let (old, new) = (items.get(index).and_then(Option::as_ref), self.items[index].as_ref());
            self.mark_unsent(ItemId(index as u32), old.or(new).filter(|_| old != new).map(Item::sort));
        }
    }

    fn mark_unsent(&mut self, id: ItemId, sort: Option<Sort>) {
        match sort {
            Some(Sort::Wall) => self.has_unsent_walls = true,
            Some(sort) if self.unsent.back() != Some(&(id, sort)) => self.unsent.push_back((id, sort)),
            _ => {}
        }
    }

    fn swap(&mut self, id: ItemId, item: Option<Item>) -> Option<Item> {
        self.mark_unsent(id, item.as_ref().or(self.get(id)).map(Item::sort));
        self.revision += 1;
        std::mem::replace(&mut self.items[id.0 as usize], item)
    }

    /// Returns whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        let Some(gesture) = self.undo.last().map(|last| last.gesture) else { return false };
        while let Some(change) = self.undo.pop_if(|change| change.gesture == gesture) {
            let other = self.swap(change.id, change.other);
            self.redo.push(UndoEntry { other, ..change });
        }
        true
    }

    pub fn redo(&mut self) -> bool {
        std::mem::swap(&mut self.undo, &mut self.redo);
        let was_any = self.undo();
        std::mem::swap(&mut self.undo, &mut self.redo);
        was_any
    }
}
