//! The table of running emitters: starts, moves and forgets them, and has each request its births.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::admission::{Admission, Demand, Triggered};
use super::catalog::{Catalog, KindEntry};
use super::instance::{Instance, LiveCounts};
use crate::effect::baked::burst_size;
use crate::effect::values::Span;
use crate::math::STEP_SECONDS;
use crate::math::random::Stream;
use crate::sim::command::{EffectId, ItemId, KindId, Placement};
use crate::sim::limits::Sizing;
use crate::sim::plan::{BirthRequest, Pose, Shortfall, Start, TriggerEvent};
use crate::sim::record::{Record, RecordId, Records, Stage};

/// The capacity over this is the number of slots for running emitters.
const PARTICLES_PER_SLOT: usize = 48;
const FEWEST_SLOTS: usize = 1 << 15;

/// The pointer that carries the last spawn.
#[derive(Clone, Copy, Default)]
struct PointerDrag {
    spawn: u32,
    at: Vec3,
    to: Vec3,
    steps_left: u32,
}

/// An instance that has not been forgotten.
#[derive(Clone, Copy)]
struct Enrolled {
    slot: u32,
    /// It stopped in an earlier step, and stays only until its particles have died. Most instances are in this state,
    /// and the flag saves fetching them from memory.
    has_ended: bool,
}

pub(super) struct Emitters {
    /// By slot. It is as long as the most that have been enrolled at once.
    instances: Vec<Instance>,
    /// Oldest first. Those from `fresh` on were spawned since the last step.
    enrolled: Vec<Enrolled>,
    fresh: usize,
    free_slots: Vec<u32>,
    live_counts: Box<LiveCounts>,
    spawns: u32,
    pointer: PointerDrag,
    due_warm_up: u32,
    /// It is true only within a step, so a copy leaves it out.
    is_warming_up: bool,
}

impl Emitters {
    fn slots_for(capacity: usize) -> usize {
        (capacity / PARTICLES_PER_SLOT).max(FEWEST_SLOTS)
    }

    pub fn bytes_for(capacity: usize) -> u64 {
        Self::slots_for(capacity) as u64 * (size_of::<Instance>() + size_of::<Enrolled>() + 2 * size_of::<u32>()) as u64
    }

    pub fn new(sizing: Sizing) -> Self {
        let slots = Self::slots_for(sizing.capacity);
        Self {
            instances: Vec::with_capacity(sizing.part_of(slots)),
            enrolled: Vec::with_capacity(sizing.part_of(slots)),
            fresh: 0,
            free_slots: (0..slots as u32).rev().collect(),
            live_counts: (0..slots).map(|_| AtomicU32::new(0)).collect(),
            spawns: 0,
            pointer: PointerDrag::default(),
            due_warm_up: 0,
            is_warming_up: false,
        }
    }

    /// `other` must have the same capacity.
    pub fn copy_from(&mut self, other: &Self) {
        let Self {
            instances,
            enrolled,
            fresh,
            free_slots,
            live_counts,
            spawns,
            pointer,
            due_warm_up,
            is_warming_up: _,
        } = other;
        // Slots that neither has ever used count nothing in both.
        let used = self.instances.len().max(instances.len());
        for (own, count) in self.live_counts[..used].iter_mut().zip(live_counts) {
            *own.get_mut() = count.load(Relaxed);
        }
        self.instances.clone_from(instances);
        self.enrolled.clone_from(enrolled);
        self.free_slots.clone_from(free_slots);
        self.fresh = *fresh;
        self.spawns = *spawns;
        self.pointer = *pointer;
        self.due_warm_up = *due_warm_up;
    }

    pub fn live_counts(&self) -> &LiveCounts {
        &self.live_counts
    }

    pub fn is_idle(&self) -> bool {
        self.enrolled.is_empty()
    }

    /// Starts an effect, and returns how many particles there was no room to start.
    pub fn spawn(&mut self, placement: Placement, place: Option<ItemId>, seed: Stream, catalog: &mut Catalog) -> u64 {
        let stream = seed.branch(self.spawns.wrapping_add(1));
        self.start(placement, place, RecordId::NONE, stream, catalog)
    }

    /// [`Emitters::spawn`], for the effect of a record.
    pub fn start_recorded(&mut self, id: RecordId, record: &Record, stream: Stream, catalog: &mut Catalog) -> u64 {
        let placement = Placement { effect: record.effect, at: record.origin, aim: record.aim, every: None };
        self.start(placement, None, id, stream, catalog)
    }

    fn start(
        &mut self,
        Placement { effect, at, aim, .. }: Placement,
        place: Option<ItemId>,
        record: RecordId,
        stream: Stream,
        catalog: &mut Catalog,
    ) -> u64 {
        self.spawns = self.spawns.checked_add(1).unwrap_or(1);
        let mut next = catalog.first_of(effect);
        let mut refused = 0;
        while let Some(id) = next {
            let entry = &mut catalog[id];
            if entry.kind.starts_at_once && !is_at_cap(entry) {
                let pose = Pose { record, ..Pose::at(at) };
                let mut instance = Instance::new(id, entry.kind.stream_under(stream), pose, self.spawns);
                instance.warm_up_steps = entry.kind.warm_up_steps;
                self.due_warm_up = self.due_warm_up.max(instance.warm_up_steps);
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

    /// Returns its slot, if one is free.
    fn enrol(&mut self, mut instance: Instance, entry: &mut KindEntry) -> Option<usize> {
        let slot = self.free_slots.pop()?;
        instance.slot = slot;
        entry.instances += 1;
        self.enrolled.push(Enrolled { slot, has_ended: false });
        // Slots are first used in order.
        match self.instances.get_mut(slot as usize) {
            Some(place) => *place = instance,
            None => self.instances.push(instance),
        }
        Some(slot as usize)
    }

    /// Lets a drag carry the last spawn, which was `at` a place.
    pub fn hold_last(&mut self, at: Vec3) {
        self.pointer = PointerDrag { spawn: self.spawns, at, to: at, steps_left: 0 };
    }

    /// Moves and aims a placed effect's emitters or, given nowhere, stops them.
    pub fn move_placed(&mut self, id: ItemId, to: Option<Placement>) {
        for enrolled in &self.enrolled {
            let instance = &mut self.instances[enrolled.slot as usize];
            if instance.place != Some(id) {
                continue;
            }
            match to {
                Some(to) => instance.put(to.at, to.aim),
                None => instance.done = true,
            }
            if instance.spawn == self.pointer.spawn {
                self.pointer = PointerDrag::default();
            }
        }
    }

    /// Moves, aims and stops the emitters of a run in which all have `records`.
    pub fn follow(&mut self, records: &Records, catalog: &Catalog) {
        for enrolled in self.enrolled.iter().filter(|enrolled| !enrolled.has_ended) {
            let instance = &mut self.instances[enrolled.slot as usize];
            let record = &records[instance.pose.record];
            instance.follow(record);
            // The flames and the steam of its matter go on.
            let is_own = catalog[instance.kind].effect == record.effect;
            instance.done |= !record.is_alive() || (record.stage == Stage::Stopped && is_own);
        }
    }

    /// The record of each emitter that may have more births.
    pub fn running_records(&self) -> impl Iterator<Item = RecordId> {
        let running = self.enrolled.iter().filter(|enrolled| !enrolled.has_ended);
        running.map(|enrolled| self.instances[enrolled.slot as usize].pose.record)
    }

    /// Takes a particle that has been removed between steps off its `owner`'s count.
    pub fn count_out(&mut self, owner: u32) {
        if let Some(alive) = self.live_counts.get_mut(owner as usize) {
            *alive.get_mut() = alive.get_mut().saturating_sub(1);
        }
    }

    pub fn drag(&mut self, to: Vec3, steps: u32) {
        self.pointer.to = to;
        self.pointer.steps_left = steps.max(1);
    }

    pub fn silence(&mut self, effect: EffectId, catalog: &Catalog) {
        for enrolled in &self.enrolled {
            let instance = &mut self.instances[enrolled.slot as usize];
            instance.done |= catalog[instance.kind].effect == effect;
        }
    }

    /// Stops every emitter of matter.
    pub fn silence_matter(&mut self, catalog: &Catalog) {
        for enrolled in &self.enrolled {
            let instance = &mut self.instances[enrolled.slot as usize];
            instance.done |= catalog.material(instance.kind).is_some();
        }
    }

    /// Has the emitters of the last spawn go on as if they had been running for this many `steps`.
    pub fn age_last_spawn(&mut self, steps: u32) {
        for enrolled in self.enrolled[self.fresh..].iter().rev() {
            let instance = &mut self.instances[enrolled.slot as usize];
            if instance.spawn != self.spawns {
                return;
            }
            instance.age = steps;
            instance.warm_up_steps = 0;
        }
    }

    /// The slots of a kind's emitters that have been started since the last step.
    pub fn fresh_slots(&self, kind: KindId) -> impl Iterator<Item = u32> {
        let slots = self.enrolled[self.fresh..].iter().map(|enrolled| enrolled.slot);
        slots.filter(move |&slot| self.instances[slot as usize].kind == kind)
    }

    /// Starts this many further `copies` of each running emitter but matter's, while there are slots.
    pub fn multiply(&mut self, copies: u32, catalog: &mut Catalog) {
        let originals = self.enrolled.len();
        for copy in 1..=copies {
            for index in 0..originals {
                let mut instance = self.instances[self.enrolled[index].slot as usize];
                instance.stream = instance.stream.branch(copy);
                if !instance.done && catalog.material(instance.kind).is_none() {
                    self.enrol(instance, &mut catalog[instance.kind]);
                }
            }
        }
    }

    /// Requests one step's births: clicks first, and then older emitters.
    pub fn emit(&mut self, catalog: &Catalog, births: &mut Admission) {
        let mut travel = Vec3::ZERO;
        if self.pointer.steps_left > 0 {
            travel = (self.pointer.to - self.pointer.at) / self.pointer.steps_left as f32;
            self.pointer.steps_left -= 1;
            self.pointer.at += travel;
        }
        let (older, fresh) = self.enrolled.split_at(self.fresh);
        for enrolled in fresh.iter().chain(older).filter(|enrolled| !enrolled.has_ended) {
            let instance = &mut self.instances[enrolled.slot as usize];
            let is_held = !instance.is_triggered() && instance.spawn == self.pointer.spawn;
            if !instance.is_triggered() && !instance.pose.record.is_some() {
                instance.pose.travel = if is_held { travel } else { Vec3::ZERO };
                instance.pose.velocity = instance.pose.travel / STEP_SECONDS;
            }
            instance.emit(&catalog[instance.kind], is_held && travel != Vec3::ZERO, &self.live_counts, births);
        }
    }

    /// The longest warm-up that an emitter which has not run yet asks for.
    pub fn due_warm_up(&self) -> u32 {
        self.due_warm_up
    }

    /// Requests the births of one step of a warm-up, which has `steps_left`, including this one.
    pub fn emit_in_warm_up(&mut self, steps_left: u32, catalog: &Catalog, births: &mut Admission) {
        for enrolled in &self.enrolled {
            let instance = &mut self.instances[enrolled.slot as usize];
            if instance.warm_up_steps >= steps_left {
                instance.emit(&catalog[instance.kind], false, &self.live_counts, births);
            }
        }
    }

    /// The emitters that a warm-up's triggers start take part in the rest of it.
    pub fn begin_warm_up(&mut self) {
        self.is_warming_up = true;
    }

    pub fn end_warm_up(&mut self) {
        self.is_warming_up = false;
        self.due_warm_up = 0;
        for enrolled in &self.enrolled {
            self.instances[enrolled.slot as usize].warm_up_steps = 0;
        }
    }

    /// Starts the emitter `child` for an event, and requests its first births.
    pub fn trigger(&mut self, event: &TriggerEvent, child: KindId, entry: &mut KindEntry, births: &mut Admission) {
        if is_at_cap(entry) {
            return;
        }
        let mut instance = Instance::new(child, entry.kind.seeded(event.stream).unwrap_or(event.stream), event.pose, 0);
        instance.warm_up_steps = if self.is_warming_up { u32::MAX } else { 0 };
        match self.enrol(instance, entry) {
            Some(slot) => self.instances[slot].emit(entry, false, &self.live_counts, births),
            None => births.refused.starts += u64::from(event.burst_size),
        }
    }

    /// Starts a whole effect for an event.
    pub fn trigger_effect(
        &mut self,
        event: &TriggerEvent,
        effect: EffectId,
        catalog: &mut Catalog,
        births: &mut Admission,
    ) {
        let mut next = catalog.first_of(effect);
        while let Some(id) = next {
            let entry = &mut catalog[id];
            if entry.kind.starts_at_once {
                let stream = event.stream.branch(entry.kind.index as u32);
                self.trigger(&TriggerEvent { stream, ..*event }, id, entry, births);
            }
            next = catalog.after(id);
        }
    }

    /// Gives the births that found no room back to their emitters, to try again. Returns how many have no emitter to
    /// wait with.
    pub fn hold_back(&mut self, shortfalls: &[Shortfall]) -> u64 {
        let mut refused = 0;
        for shortfall in shortfalls {
            let mut held = 0;
            if let Some(instance) = self.instances.get_mut(shortfall.owner as usize) {
                held = shortfall.count.min(u32::MAX - instance.waiting);
                instance.waiting += held;
            }
            refused += u64::from(shortfall.count - held);
        }
        refused
    }

    /// Forgets the instances that have stopped and have no particles left to count. Returns how many births were
    /// still waiting with those that have stopped.
    pub fn forget_finished(&mut self, catalog: &mut Catalog) -> u64 {
        let mut refused = 0;
        self.enrolled.retain_mut(|enrolled| {
            let slot = enrolled.slot as usize;
            if !enrolled.has_ended && self.instances[slot].done {
                enrolled.has_ended = true;
                refused += u64::from(std::mem::take(&mut self.instances[slot].waiting));
            }
            let is_over = enrolled.has_ended && *self.live_counts[slot].get_mut() == 0;
            if is_over {
                catalog[self.instances[slot].kind].instances -= 1;
                self.free_slots.push(enrolled.slot);
            }
            !is_over
        });
        self.fresh = self.enrolled.len();
        refused
    }

    /// Returns how many births were waiting for room.
    pub fn clear(&mut self, catalog: &mut Catalog) -> u64 {
        self.due_warm_up = 0;
        for enrolled in &self.enrolled {
            self.instances[enrolled.slot as usize].done = true;
            *self.live_counts[enrolled.slot as usize].get_mut() = 0;
        }
        self.forget_finished(catalog)
    }

    /// After [`Emitters::clear`], makes the next run the same as a first one.
    pub fn restart(&mut self) {
        self.free_slots.clear();
        self.free_slots.extend((0..self.live_counts.len() as u32).rev());
        self.spawns = 0;
        self.pointer = PointerDrag::default();
    }
}

fn is_at_cap(entry: &KindEntry) -> bool {
    entry.kind.emitter.max_instances.is_some_and(|cap| entry.instances >= cap)
}

/// Says what an event comes to. A plain burst is over at once and depends on no other, so its `request` is worked out
/// here, on any thread.
pub(super) fn expand(event: &TriggerEvent, catalog: &Catalog, request: &mut BirthRequest) -> Triggered {
    let child = match event.start {
        Start::Trigger(cause) => catalog[event.parent].children[cause as usize],
        Start::Deposit => catalog[event.parent].deposit,
        Start::Change(effect) => return Triggered::Effect(EffectId::of_change(effect)),
    };
    let Some(child) = child else { return Triggered::Nothing };
    let entry = &catalog[child];
    let emitter = &entry.kind.emitter;
    let is_plain_burst =
        !entry.extras.owner && !emitter.keeps_emitting() && emitter.delay == Span::ZERO && emitter.blast.is_none();
    if !is_plain_burst {
        return Triggered::Emitter(child);
    }
    let stream = entry.kind.seeded(event.stream).unwrap_or(event.stream);
    let [Some(burst), ..] = Instance::new(child, stream, event.pose, 0).step(entry, false) else {
        return Triggered::Nothing;
    };
    *request = burst;
    Triggered::Burst(Demand { kind: child, is_matter: emitter.matter.is_some(), count: burst.count })
}
