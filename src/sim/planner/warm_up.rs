//! A warm-up: effects that have just been started take their first steps alone, while all else is parked.

use super::{Planner, StoredRunSlice};
use crate::sim::command::KindId;
use crate::sim::limits::{MAX_EVENTS, MAX_KINDS, MAX_PIECES, MAX_WARMED_PIECES, Sizing};
use crate::sim::plan::{Start, TriggerEvent};

/// What was alive before a warm-up.
pub(in crate::sim) struct Parked {
    stored: Vec<StoredRunSlice>,
    active: Vec<KindId>,
    events: Vec<TriggerEvent>,
    live: u64,
    matter: u64,
    segments: u64,
    age: u64,
}

impl Parked {
    pub fn new(sizing: Sizing) -> Self {
        Self {
            stored: Vec::with_capacity(MAX_PIECES + MAX_WARMED_PIECES),
            active: Vec::with_capacity(MAX_KINDS),
            events: Vec::with_capacity(sizing.part_of(MAX_EVENTS)),
            live: 0,
            matter: 0,
            segments: 0,
            age: 0,
        }
    }
}

impl Planner {
    /// The steps that are to be taken before this one.
    pub(in crate::sim) fn due_warm_up(&self) -> u32 {
        self.emitters.due_warm_up()
    }

    /// Sets aside all that is alive. The warm-up then runs as if nothing were alive, in the capacity that is left.
    pub(in crate::sim) fn park(&mut self, parked: &mut Parked) {
        std::mem::swap(&mut self.stored, &mut parked.stored);
        std::mem::swap(&mut self.active, &mut parked.active);
        std::mem::swap(&mut self.events, &mut parked.events);
        for &kind in &parked.active {
            let entry = &mut self.catalog[kind];
            entry.parked = std::mem::take(&mut entry.particles);
        }
        parked.live = std::mem::take(&mut self.counts.live);
        parked.matter = self.counts.matter;
        parked.segments = self.counts.segments;
        parked.age = self.age;
        self.capacity -= parked.live as u32;
        self.emitters.begin_warm_up();
    }

    /// Call it before each step of a warm-up, to set the clock back by the `steps` that are left. It drops the events
    /// that would make matter, because new matter could not avoid the parked matter.
    pub(in crate::sim) fn go_back(&mut self, parked: &Parked, steps: u32) {
        self.age = parked.age.wrapping_sub(steps.into());
        self.events.retain(|event| matches!(event.start, Start::Trigger(_)));
    }

    /// Joins what has been warmed up to what was parked.
    pub(in crate::sim) fn unpark(&mut self, parked: &mut Parked) {
        for piece in &mut self.stored {
            piece.is_warmed = true;
        }
        self.stored.append(&mut parked.stored);
        for kind in parked.active.drain(..) {
            let entry = &mut self.catalog[kind];
            if entry.particles == 0 {
                self.active.push(kind);
            }
            entry.particles += std::mem::take(&mut entry.parked);
        }
        let room = MAX_EVENTS - parked.events.len();
        let refused: u64 = self.events.iter().skip(room).map(|event| u64::from(event.burst_size)).sum();
        self.counts.refuse_triggers(refused);
        parked.events.extend(self.events.drain(..).take(room));
        std::mem::swap(&mut self.events, &mut parked.events);
        self.counts.live += parked.live;
        self.counts.peak = self.counts.peak.max(self.counts.live);
        self.counts.matter = parked.matter;
        self.counts.segments += parked.segments;
        self.age = parked.age;
        self.capacity += parked.live as u32;
        self.emitters.end_warm_up();
    }
}
