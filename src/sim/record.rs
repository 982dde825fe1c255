//! The record of one start of an effect, which all of its particles and their children name. A game moves, retargets
//! and stops the start through it. The sandbox keeps none, and a run without them pays nothing.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use glam::Vec3;

use super::command::EffectId;
use super::limits::Sizing;
use crate::effect::aim::Aim;

/// A record's place is used again only after this many others have been, so that a stale handle stays stale for long.
const QUARANTINE: usize = 1024;
pub(crate) const MAX_RECORDS: usize = 1 << 15;

/// A place in the table. It is a word of [`Column::Record`](super::Column::Record).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RecordId(pub u16);

impl RecordId {
    pub(super) const NONE: Self = Self(u16::MAX);

    pub fn of_word(word: u32) -> Self {
        Self(word as u16)
    }

    pub(super) fn is_some(self) -> bool {
        self != Self::NONE
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Playing,
    /// It has no more births.
    Stopped,
    /// Its particles are gone, though their rows stay until the next step.
    Killed,
    /// Its place is free.
    Over,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub effect: EffectId,
    pub stage: Stage,
    /// How many starts have had its place. It is never zero.
    pub generation: u16,
    /// Where it is when the last step ends.
    pub origin: Vec3,
    /// How far it moved in that step.
    pub travel: Vec3,
    /// Where it has been told to go.
    pub destination: Vec3,
    pub aim: Aim,
    /// Its living particles do not know of the aim's target yet.
    pub is_retargeted: bool,
    /// Its particles move with it.
    pub is_attached: bool,
    /// A height in the world for all of its emitters' floors.
    pub floor: Option<f32>,
    /// In degrees. Like the layer, it only shapes the picture.
    pub hue: f32,
    pub layer: u8,
    /// Its live particles after the last step.
    pub particles: u32,
    /// After the last step, it still had a running emitter, a pending trigger or a ribbon's segment.
    pub has_future: bool,
}

impl Record {
    pub fn new(effect: EffectId, at: Vec3, aim: Aim) -> Self {
        Self {
            effect,
            stage: Stage::Playing,
            generation: 1,
            origin: at,
            travel: Vec3::ZERO,
            destination: at,
            aim,
            is_retargeted: false,
            is_attached: false,
            floor: None,
            hue: 0.0,
            layer: 0,
            particles: 0,
            has_future: true,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.stage < Stage::Killed
    }

    /// The height in the world of an emitter's floor, whose own key says `y`.
    pub fn floor_at(&self, y: f32) -> f32 {
        self.floor.unwrap_or(self.origin.y + y)
    }

    /// How far its particles are to be moved with it before the step.
    pub(super) fn carry(&self) -> Vec3 {
        if self.is_attached { self.travel } else { Vec3::ZERO }
    }
}

/// Something that has happened to a particle with a record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParticleEvent {
    pub record: RecordId,
    /// The particle has reached its target. If false, it has hit something.
    pub has_arrived: bool,
    pub at: Vec3,
}

pub(crate) struct Records {
    table: Vec<Record>,
    /// Oldest first.
    in_use: Vec<RecordId>,
    free: VecDeque<RecordId>,
}

impl Records {
    pub(super) fn new(sizing: Sizing) -> Self {
        let places = if sizing.has_records { QUARANTINE + sizing.part_of(MAX_RECORDS) } else { 0 };
        Self {
            table: Vec::with_capacity(places),
            in_use: Vec::with_capacity(places),
            free: VecDeque::with_capacity(places),
        }
    }

    pub(super) fn copy_from(&mut self, Self { table, in_use, free }: &Self) {
        self.table.clone_from(table);
        self.in_use.clone_from(in_use);
        self.free.clone_from(free);
    }

    /// By [`RecordId`].
    pub fn table(&self) -> &[Record] {
        &self.table
    }

    pub fn in_use(&self) -> impl Iterator<Item = &Record> {
        self.in_use.iter().map(|&id| &self[id])
    }

    pub(super) fn for_each_in_use(&mut self, mut change: impl FnMut(&mut Record)) {
        for id in &self.in_use {
            change(&mut self.table[usize::from(id.0)]);
        }
    }

    /// `None` if [`MAX_RECORDS`] are in use.
    pub(super) fn insert(&mut self, record: Record) -> Option<RecordId> {
        if self.in_use.len() == MAX_RECORDS {
            return None;
        }
        let reused = if self.free.len() >= QUARANTINE { self.free.pop_front() } else { None };
        let id = match reused {
            Some(id) => {
                self[id] = Record { generation: self[id].generation.checked_add(1).unwrap_or(1), ..record };
                id
            }
            None => {
                self.table.push(record);
                RecordId(self.table.len() as u16 - 1)
            }
        };
        self.in_use.push(id);
        Some(id)
    }

    /// Frees those with no particles and no future, and tells `ended` of each.
    pub(super) fn free_ended(&mut self, mut ended: impl FnMut(RecordId, &Record)) {
        self.in_use.retain(|&id| {
            let record = &mut self.table[usize::from(id.0)];
            let goes_on = record.particles > 0 || record.has_future;
            if !goes_on {
                record.stage = Stage::Over;
                self.free.push_back(id);
                ended(id, record);
            }
            goes_on
        });
    }
}

impl Index<RecordId> for Records {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.table[usize::from(id.0)]
    }
}

impl IndexMut<RecordId> for Records {
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.table[usize::from(id.0)]
    }
}
