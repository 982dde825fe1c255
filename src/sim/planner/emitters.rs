//! The table of running emitters: starts, moves and forgets them, and has each order its births.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::admission::Admission;
use super::catalog::{Catalog, KindEntry};
use super::instance::{Instance, LiveCounts};
use crate::effect::baked::burst_size;
use crate::effect::values::Span;
use crate::math::STEP_SECONDS;
use crate::math::random::Stream;
use crate::sim::command::{EffectId, ItemId, KindId, Placement};
use crate::sim::plan::{Pose, Shortfall, TriggerEvent};

/// The pointer that carries the last spawn.
#[derive(Clone, Copy, Default)]
struct Hand {
    spawn: u32,
    at: Vec3,
    to: Vec3,
    steps_left: u32,
}

pub(super) struct Emitters {
    /// Oldest first. Those from `fresh` on were spawned since the last step.
    running: Vec<Instance>,
    fresh: usize,
    free_slots: Vec<u32>,
    live_counts: LiveCounts,
    spawns: u32,
    hand: Hand,
}

impl Emitters {
    fn slots_for(capacity: usize) -> usize {
        (capacity / 48).max(1 << 15)
    }

    pub fn bytes_for(capacity: usize) -> u64 {
        Self::slots_for(capacity) as u64 * (size_of::<Instance>() + 2 * size_of::<u32>()) as u64
    }

    pub fn new(capacity: usize) -> Self {
        let slots = Self::slots_for(capacity);
        Self {
            running: Vec::with_capacity(slots),
            fresh: 0,
            free_slots: (0..slots as u32).rev().collect(),
            live_counts: (0..slots).map(|_| AtomicU32::new(0)).collect(),
            spawns: 0,
            hand: Hand::default(),
        }
    }

    /// A copy that shares nothing, and whose tables have the same room.
    pub fn duplicate(&self) -> Self {
        Self {
            running: with_same_room(&self.running),
            free_slots: with_same_room(&self.free_slots),
            live_counts: self.live_counts.iter().map(|count| AtomicU32::new(count.load(Relaxed))).collect(),
            ..*self
        }
    }

    pub fn live_counts(&self) -> LiveCounts {
        self.live_counts.clone()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// Starts an effect, and returns how many particles there was no room to start.
    pub fn spawn(
        &mut self,
        Placement { effect, at, aim, .. }: Placement,
        place: Option<ItemId>,
        seed: Stream,
        catalog: &mut Catalog,
    ) -> u64 {
        self.spawns = self.spawns.wrapping_add(1);
        let (mut next, mut refused) = (catalog.first_of(effect), 0);
        while let Some(id) = next {
            let entry = &mut catalog[id];
            if entry.kind.starts_at_once && !is_at_cap(entry) {
                let stream = seed.branch(self.spawns).branch(entry.kind.index as u32);
                let mut instance = Instance::new(id, stream, Pose::at(at), self.spawns);
                instance.place = place;
                instance.put(at, aim);
                if self.enrol(instance, entry).is_none() {
                    refused += u64::from(burst_size(&entry.kind.emitter));
                }
            }
            next = catalog.after(id);
        }
        refused
    }

    fn enrol(&mut self, mut instance: Instance, entry: &mut KindEntry) -> Option<usize> {
        instance.slot = self.free_slots.pop()?;
        entry.instances += 1;
        self.running.push(instance);
        Some(self.running.len() - 1)
    }

    /// Lets a drag carry the last spawn, which was `at` a place.
    pub fn hold_last(&mut self, at: Vec3) {
        self.hand = Hand { spawn: self.spawns, at, to: at, steps_left: 0 };
    }

    /// Moves and aims a placed effect's emitters or, given nowhere, stops them.
    pub fn move_placed(&mut self, id: ItemId, to: Option<Placement>) {
        for instance in self.running.iter_mut().filter(|instance| instance.place == Some(id)) {
            to.into_iter().for_each(|to| instance.put(to.at, to.aim));
            instance.done |= to.is_none();
            if instance.spawn == self.hand.spawn {
                self.hand = Hand::default();
            }
        }
    }

    pub fn drag(&mut self, to: Vec3, steps: u32) {
        (self.hand.to, self.hand.steps_left) = (to, steps.max(1));
    }

    pub fn silence(&mut self, effect: EffectId, catalog: &Catalog) {
        for instance in &mut self.running {
            instance.done |= catalog[instance.kind].effect == effect;
        }
    }

    /// Orders one step's births: clicks first, then older emitters, then the last step's triggers.
    pub fn emit(&mut self, events: &[TriggerEvent], catalog: &mut Catalog, births: &mut Admission) {
        let mut travel = Vec3::ZERO;
        if self.hand.steps_left > 0 {
            travel = (self.hand.to - self.hand.at) / self.hand.steps_left as f32;
            self.hand.steps_left -= 1;
            self.hand.at += travel;
        }
        let (older, fresh) = self.running.split_at_mut(self.fresh);
        for instance in fresh.iter_mut().chain(older) {
            let held = instance.spawn != 0 && instance.spawn == self.hand.spawn;
            if instance.spawn != 0 {
                instance.pose.travel = if held { travel } else { Vec3::ZERO };
                instance.pose.velocity = instance.pose.travel / STEP_SECONDS;
            }
            instance.emit(&catalog[instance.kind], held && travel != Vec3::ZERO, &self.live_counts, births);
        }
        for event in events {
            if let Some(child) = catalog[event.parent].children[event.cause as usize] {
                self.trigger(event, child, &mut catalog[child], births);
            }
        }
    }

    fn trigger(&mut self, event: &TriggerEvent, child: KindId, entry: &mut KindEntry, births: &mut Admission) {
        if is_at_cap(entry) {
            return;
        }
        let mut instance = Instance::new(child, event.stream, event.pose, 0);
        let emitter = &entry.kind.emitter;
        if !entry.extras.owner && !emitter.keeps_emitting() && emitter.delay == Span::ZERO {
            // A plain burst is over at once, so it needs no place in the table.
            instance.emit(entry, false, &self.live_counts, births);
        } else if let Some(index) = self.enrol(instance, entry) {
            self.running[index].emit(entry, false, &self.live_counts, births);
        } else {
            births.refused_starts += u64::from(event.burst_size);
        }
    }

    /// Has births that found no room wait with their emitters, and returns how many have none to wait with.
    /// They are in the order of their owners.
    pub fn hold_back(&mut self, shortfalls: &[Shortfall]) -> u64 {
        let mut refused = shortfalls.iter().map(|shortfall| u64::from(shortfall.count)).sum();
        for instance in self.running.iter_mut().filter(|_| !shortfalls.is_empty()) {
            let later = &shortfalls[shortfalls.partition_point(|shortfall| shortfall.owner < instance.slot)..];
            for shortfall in later.iter().take_while(|shortfall| shortfall.owner == instance.slot) {
                let held = shortfall.count.min(u32::MAX - instance.waiting);
                instance.waiting += held;
                refused -= u64::from(held);
            }
        }
        refused
    }

    /// Forgets the instances that have stopped and have no particles left to count. Returns how many births were
    /// still waiting with those that have stopped.
    pub fn forget_finished(&mut self, catalog: &mut Catalog) -> u64 {
        let mut refused = 0;
        self.running.retain_mut(|instance| {
            refused += if instance.done { u64::from(std::mem::take(&mut instance.waiting)) } else { 0 };
            let over = instance.done && self.live_counts[instance.slot as usize].load(Relaxed) == 0;
            if over {
                catalog[instance.kind].instances -= 1;
                self.free_slots.push(instance.slot);
            }
            !over
        });
        self.fresh = self.running.len();
        refused
    }

    /// Returns how many births were waiting for room.
    pub fn clear(&mut self, catalog: &mut Catalog) -> u64 {
        for instance in &mut self.running {
            instance.done = true;
            self.live_counts[instance.slot as usize].store(0, Relaxed);
        }
        self.forget_finished(catalog)
    }

    /// After [`Emitters::clear`], makes the next run the same as a first one.
    pub fn restart(&mut self) {
        self.free_slots.clear();
        self.free_slots.extend((0..self.live_counts.len() as u32).rev());
        (self.spawns, self.hand) = (0, Hand::default());
    }
}

fn is_at_cap(entry: &KindEntry) -> bool {
    entry.kind.emitter.max_instances.is_some_and(|cap| entry.instances >= cap)
}

/// Unlike a clone, the copy need not allocate to grow as far as the original could.
pub(super) fn with_same_room<T: Copy>(table: &Vec<T>) -> Vec<T> {
    let mut copy = Vec::with_capacity(table.capacity());
    copy.extend_from_slice(table);
    copy
}
