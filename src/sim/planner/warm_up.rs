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

    /// Sets aside all that is alive. The warm-up then runs as if nothing were alive, in the capacity that is left.
    pub fn park(&mut self, planner: &mut Planner) {
        std::mem::swap(&mut planner.stored, &mut self.stored);
        std::mem::swap(&mut planner.active, &mut self.active);
        std::mem::swap(&mut planner.events, &mut self.events);
        for &kind in &self.active {
            let entry = &mut planner.catalog[kind];
            entry.parked = std::mem::take(&mut entry.particles);
        }
        self.live = std::mem::take(&mut planner.counts.live);
        self.matter = planner.counts.matter;
        self.segments = planner.counts.segments;
        self.age = planner.age;
        planner.capacity -= self.live as u32;
        planner.emitters.begin_warm_up();
    }

    /// Call it before each step of a warm-up, to set the clock back by the `steps` that are left. It drops the events
    /// that would make matter, because new matter could not avoid the parked matter.
    pub fn go_back(&self, planner: &mut Planner, steps: u32) {
        planner.age = self.age.wrapping_sub(steps.into());
        planner.events.retain(|event| matches!(event.start, Start::Trigger(_)));
    }

    /// Joins what has been warmed up to what was parked.
    pub fn unpark(&mut self, planner: &mut Planner) {
        for piece in &mut planner.stored {
            piece.is_warmed = true;
        }
        planner.stored.append(&mut self.stored);
        for kind in self.active.drain(..) {
            let entry = &mut planner.catalog[kind];
            if entry.particles == 0 {
                planner.active.push(kind);
            }
            entry.particles += std::mem::take(&mut entry.parked);
        }
        let room = MAX_EVENTS - self.events.len();
        let refused: u64 = planner.events.iter().skip(room).map(|event| u64::from(event.burst_size)).sum();
        planner.counts.refuse_triggers(refused);
        self.events.extend(planner.events.drain(..).take(room));
        std::mem::swap(&mut planner.events, &mut self.events);
        planner.counts.live += self.live;
        planner.counts.peak = planner.counts.peak.max(planner.counts.live);
        planner.counts.matter = self.matter;
        planner.counts.segments += self.segments;
        planner.age = self.age;
        planner.capacity += self.live as u32;
        planner.emitters.end_warm_up();
    }
}
