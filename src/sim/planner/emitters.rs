//! Running emitters: what each start of an emitter owes the next step.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::admission::Admission;
use super::catalog::{Catalog, Entry};
use super::tempo::Tempo;
use crate::effect::baked::burst_size;
use crate::effect::values::Span;
use crate::math::random::{Draw, Stream};
use crate::math::{STEP_SECONDS, steps_in};
use crate::sim::column::NO_OWNER;
use crate::sim::command::{EffectId, ItemId, KindId};
use crate::sim::plan::{Event, Order, Pose, Shortfall};

/// The live particles of each capped instance. Workers only subtract, so their order cannot matter,
/// and the meeting's mutex orders them against the planner.
pub(in crate::sim) type LiveCounts = Arc<[AtomicU32]>;

const FEWEST_RETRIES: u32 = 64;

/// Where a step lies in an emitter's duration.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Within,
    Last,
    /// The duration is these seconds, which round to no step at all, and this is the first.
    Only(f32),
    Over,
}

impl Part {
    fn of(is_within: bool) -> Self {
        if is_within { Self::Within } else { Self::Over }
    }
}

/// One start of an emitter.
#[derive(Clone, Copy)]
struct Instance {
    kind: KindId,
    stream: Stream,
    pose: Pose,
    /// Its place in the live counts.
    slot: u32,
    /// The number of the spawn that started it; 0 for a trigger.
    spawn: u32,
    /// The placed effect that it belongs to.
    place: Option<ItemId>,
    age: u32,
    done: bool,
    bursts: u32,
    trickled: u32,
    burst_credit: u64,
    rate_credit: u64,
    /// Births of matter that have found no room yet.
    waiting: u32,
}

impl Instance {
    fn new(kind: KindId, stream: Stream, pose: Pose, spawn: u32) -> Self {
        Self {
            kind,
            stream,
            pose,
            slot: NO_OWNER,
            spawn,
            place: None,
            age: 0,
            done: false,
            bursts: 0,
            trickled: 0,
            burst_credit: 0,
            rate_credit: 0,
            waiting: 0,
        }
    }

    fn draw(&self, span: Span, draw: Draw) -> f32 {
        if span.is_fixed() { span.min } else { span.at(self.stream.unit(draw as u32)) }
    }

    /// Orders this step's births. `dragged` keeps an emitter going past its duration.
    fn emit(&mut self, entry: &Entry, dragged: bool, live_counts: &LiveCounts, births: &mut Admission) {
        let emitter = &entry.kind.emitter;
        self.done |= entry.retired;
        if self.done {
            return;
        }
        self.age = self.age.saturating_add(1);
        let step = u64::from(self.age).saturating_sub(steps_in(self.draw(emitter.delay, Draw::Delay).into()));
        if step > 0 {
            let (duration, timing) = (emitter.duration.map(|time| self.draw(time, Draw::Duration)), entry.kind.timing);
            let last = duration.map_or(u64::MAX, |time| steps_in(time.into()));
            let period = timing.period.filter(|_| emitter.is_endless());
            let part = match duration {
                _ if timing.drops_last_step => Part::of(step <= last),
                Some(seconds) if last == 0 && step == 1 => Part::Only(seconds),
                _ if step == last && !dragged => Part::Last,
                _ => Part::of(step <= last),
            };
            let burst = self.burst(entry, step == 1, part, period);
            let trickle = emitter.rate.filter(|_| part != Part::Over).map(|rate| self.trickle(rate, part, period));
            let retry = (self.waiting > 0).then(|| self.retry(entry));
            for order in [burst, trickle, retry].into_iter().flatten().filter(|_| !emitter.muted) {
                self.place(order, entry, live_counts, births);
            }
            self.done = !emitter.keeps_emitting() || (step >= last && !dragged);
            if dragged && step > 1 {
                self.age -= 1;
            }
        }
        self.pose.from += std::mem::take(&mut self.pose.travel);
    }

    fn order(&self, count: u32, stream: Stream) -> Order {
        let (kind, pose) = (self.kind, self.pose);
        Order {
            kind,
            count,
            start: 0,
            stream,
            first: 0,
            wrap: None,
            time: 0.0,
            spacing: 0.0,
            owner: NO_OWNER,
            is_burst: false,
            pose,
        }
    }

    fn burst(&mut self, entry: &Entry, is_first: bool, part: Part, period: Option<u32>) -> Option<Order> {
        let emitter = &entry.kind.emitter;
        let size = emitter.burst?;
        let (mut due, wrap) = if is_first && self.bursts == 0 {
            (1, None)
        } else {
            let (tempo, wrap) =
                Tempo::every(emitter.interval.filter(|_| matches!(part, Part::Within | Part::Last))?).fit(period);
            (tempo.advance(&mut self.burst_credit), wrap)
        };
        // A burst is born in the first step that starts at or after its time. None follows the last.
        if let Some(tempo) = emitter.interval.map(Tempo::every).filter(|tempo| tempo.is_faster_than_steps()) {
            due += match part {
                Part::Last => tempo.due_before_end(self.burst_credit, None),
                Part::Only(seconds) => tempo.due_before_end(0, Some(seconds)),
                Part::Within | Part::Over => 0,
            };
        }
        let stream = self.stream.branch(wrap.map_or(self.bursts, |wrap| self.bursts % wrap));
        self.bursts = self.bursts.wrapping_add(due);
        let whole = Span::new(size.min.round(), size.max.round() + 1.0);
        let each = whole.at(stream.unit(Draw::Burst as u32)).min(size.max.round()) as u32;
        let order = self.order(each.saturating_mul(due), stream.branch(0));
        // A burst from a particle's path is strung along it, so that a fast trail has no gaps.
        let strung = self.spawn == 0 && self.pose.travel != Vec3::ZERO;
        let spacing = if strung { 1.0 / order.count.max(1) as f32 } else { 0.0 };
        Some(Order { time: spacing, spacing, is_burst: true, ..order })
    }

    fn trickle(&mut self, rate: Span, part: Part, period: Option<u32>) -> Order {
        let (tempo, wrap) = Tempo::per_second(self.draw(rate, Draw::Rate)).fit(period);
        let wait = tempo.steps.saturating_sub(self.rate_credit);
        let count = if let Part::Only(seconds) = part {
            tempo.due_within(seconds)
        } else {
            tempo.advance(&mut self.rate_credit)
        };
        let first = wrap.map_or(self.trickled, |wrap| self.trickled % wrap);
        self.trickled = first.wrapping_add(count);
        let in_steps = |credit: u64| (credit as f64 / tempo.count.max(1) as f64) as f32;
        let order = self.order(count, self.stream.branch(u32::MAX));
        Order { first, wrap, time: in_steps(wait), spacing: in_steps(tempo.steps), ..order }
    }

    /// Only a few steps' worth try at once, so that a long wait costs no more than a short one.
    fn retry(&mut self, entry: &Entry) -> Order {
        let per_step = entry.kind.emitter.rate.map_or(0.0, |rate| rate.max * STEP_SECONDS) as u32;
        let count = self.waiting.min(FEWEST_RETRIES.max(2 * per_step));
        self.waiting -= count;
        Order {
            spacing: 1.0 / count as f32,
            ..self.order(count, self.stream.branch(u32::MAX - 1).branch(self.waiting ^ self.age << 16))
        }
    }

    fn place(&self, mut order: Order, entry: &Entry, live_counts: &LiveCounts, births: &mut Admission) {
        let alive = entry.extras.owner.then(|| &live_counts[self.slot as usize]);
        if let Some((alive, cap)) = alive.zip(entry.kind.emitter.max_particles) {
            order.count = order.count.min(cap.saturating_sub(alive.load(Relaxed)));
        }
        order.owner = self.slot;
        let admitted =
            if entry.kind.emitter.matter.is_some() { births.admit_matter(order) } else { births.admit(order) };
        alive.inspect(|alive| _ = alive.fetch_add(admitted, Relaxed));
    }
}

/// The pointer that carries the last spawn.
#[derive(Clone, Copy, Default)]
struct Hand {
    spawn: u32,
    at: Vec3,
    target: Vec3,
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
        effect: EffectId,
        at: Vec3,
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
                if self
                    .enrol(Instance { place, ..Instance::new(id, stream, Pose::at(at), self.spawns) }, entry)
                    .is_none()
                {
                    refused += u64::from(burst_size(&entry.kind.emitter));
                }
            }
            next = catalog.after(id);
        }
        refused
    }

    fn enrol(&mut self, instance: Instance, entry: &mut Entry) -> Option<usize> {
        let slot = self.free_slots.pop()?;
        entry.instances += 1;
        self.running.push(Instance { slot, ..instance });
        Some(self.running.len() - 1)
    }

    /// Lets a drag carry the last spawn, which was `at` a place.
    pub fn hold_last(&mut self, at: Vec3) {
        self.hand = Hand { spawn: self.spawns, at, target: at, steps_left: 0 };
    }

    /// Moves a placed effect's emitters or, given nowhere, stops them.
    pub fn move_placed(&mut self, id: ItemId, to: Option<Vec3>) {
        for instance in self.running.iter_mut().filter(|instance| instance.place == Some(id)) {
            instance.pose.from = to.unwrap_or(instance.pose.from);
            instance.done |= to.is_none();
            if instance.spawn == self.hand.spawn {
                self.hand = Hand::default();
            }
        }
    }

    pub fn drag(&mut self, to: Vec3, steps: u32) {
        (self.hand.target, self.hand.steps_left) = (to, steps.max(1));
    }

    pub fn silence(&mut self, effect: EffectId, catalog: &Catalog) {
        for instance in &mut self.running {
            instance.done |= catalog[instance.kind].effect == effect;
        }
    }

    /// Orders one step's births: clicks first, then older emitters, then the last step's triggers.
    pub fn emit(&mut self, events: &[Event], catalog: &mut Catalog, births: &mut Admission) {
        let mut travel = Vec3::ZERO;
        if self.hand.steps_left > 0 {
            travel = (self.hand.target - self.hand.at) / self.hand.steps_left as f32;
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
            if let Some(target) = catalog[event.parent].targets[event.cause as usize] {
                self.trigger(event, target, &mut catalog[target], births);
            }
        }
    }

    fn trigger(&mut self, event: &Event, target: KindId, entry: &mut Entry, births: &mut Admission) {
        if is_at_cap(entry) {
            return;
        }
        let mut instance = Instance::new(target, event.stream, event.pose, 0);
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

fn is_at_cap(entry: &Entry) -> bool {
    entry.kind.emitter.max_instances.is_some_and(|cap| entry.instances >= cap)
}

/// Unlike a clone, the copy need not allocate to grow as far as the original could.
pub(super) fn with_same_room<T: Copy>(table: &Vec<T>) -> Vec<T> {
    let mut copy = Vec::with_capacity(table.capacity());
    copy.extend_from_slice(table);
    copy
}
