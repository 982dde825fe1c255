//! The state between steps: applies commands, lists the next round's work and takes in its results.

use glam::Vec3;

use super::admission::Admission;
use super::catalog::{Catalog, KindEntry};
use super::emitters::{Emitters, with_same_room};
use super::instance::LiveCounts;
use super::ribbons;
use super::world::{PlaceChange, WorldState};
use crate::effect::aim::Aim;
use crate::effect::baked::{BakedEffect, Role};
use crate::effect::matter::MAX_MATTER;
use crate::effect::parts::Attractor;
use crate::math::random::Stream;
use crate::sim::column::Extras;
use crate::sim::command::{Command, EffectId, ItemId, KindId, Placement};
use crate::sim::limits::{FARTHEST_START, MAX_EVENTS, MAX_KINDS, MAX_PIECES};
use crate::sim::plan::{Input, Order, Output, Plan, Run, Shortfall, Task, TriggerEvent};
use crate::sim::report::{Counts, Digest};

/// A stretch of one kind's particles on the passive side.
#[derive(Clone, Copy)]
struct StoredPiece {
    kind: KindId,
    extras: Extras,
    row: usize,
    len: usize,
}

pub(super) struct Population {
    capacity: u32,
    seed: Stream,
    catalog: Catalog,
    emitters: Emitters,
    births: Admission,
    stored: Vec<StoredPiece>,
    /// The kinds with particles or births: all that a round has to visit.
    active: Vec<KindId>,
    events: Vec<TriggerEvent>,
    force: Option<Attractor>,
    world: WorldState,
    /// Steps since the last restart.
    pub age: u64,
    pub counts: Counts,
    pub run_hash: Digest,
}

impl Population {
    pub fn new(capacity: usize, seed: u64) -> Self {
        Self {
            capacity: capacity as u32,
            seed: Stream::from_seed(seed),
            catalog: Catalog::new(),
            emitters: Emitters::new(capacity),
            births: Admission::new(),
            stored: Vec::with_capacity(MAX_PIECES),
            active: Vec::with_capacity(MAX_KINDS),
            events: Vec::with_capacity(MAX_EVENTS),
            force: None,
            world: WorldState::new(),
            age: 0,
            counts: Counts::default(),
            run_hash: Digest::EMPTY.with([seed as u32, (seed >> 32) as u32]),
        }
    }

    /// A copy that shares nothing, and whose tables have the same room.
    pub fn duplicate(&self) -> Self {
        Self {
            catalog: self.catalog.clone(),
            emitters: self.emitters.duplicate(),
            births: Admission::new(),
            stored: with_same_room(&self.stored),
            active: with_same_room(&self.active),
            events: with_same_room(&self.events),
            world: self.world.duplicate(),
            ..*self
        }
    }

    pub fn live_counts(&self) -> LiveCounts {
        self.emitters.live_counts()
    }

    /// Whether a step would change nothing.
    pub fn is_idle(&self) -> bool {
        self.counts.live + self.counts.segments == 0
            && self.events.is_empty()
            && self.emitters.is_idle()
            && !self.world.repeats()
    }

    pub fn apply(&mut self, command: &Command) {
        let inside = |at: Vec3| at.clamp(-FARTHEST_START, FARTHEST_START);
        let held_inside = |placement: Placement| {
            let aim = Aim { target: placement.aim.target.map(inside), ..placement.aim };
            Placement { at: inside(placement.at), aim, ..placement }
        };
        match *command {
            Command::Load(effect, ref baked) => self.load(effect, baked),
            Command::Spawn(effect, at, aim) => {
                self.spawn(held_inside(Placement { effect, at, aim, every: None }), None)
            }
            Command::Walls(ref walls) => self.world.walls.clone_from(walls),
            Command::Field(id, field) => self.world.set_field(id, field),
            Command::Place(id, placement) => self.place(id, placement.map(held_inside)),
            Command::Drag { to, steps } => self.emitters.drag(inside(to), steps),
            Command::Force(force) => self.force = force.map(|force| Attractor { at: inside(force.at), ..force }),
            Command::Silence(effect) => self.emitters.silence(effect, &self.catalog),
            Command::Clear => {
                self.world.clear_places();
                self.clear();
            }
            Command::Restart => {
                self.world.clear_places();
                self.clear();
                self.emitters.restart();
                (self.force, self.age, self.counts) = (None, 0, Counts::default());
            }
            Command::Pace(_) | Command::Step | Command::Workers(_) | Command::Draw(_) => {}
        }
    }

    fn spawn(&mut self, placement: Placement, place: Option<ItemId>) {
        self.counts.refuse_starts(self.emitters.spawn(placement, place, self.seed, &mut self.catalog));
        self.emitters.hold_last(placement.at);
    }

    fn place(&mut self, id: ItemId, placement: Option<Placement>) {
        match self.world.set_place(id, placement) {
            PlaceChange::Move => self.emitters.move_placed(id, placement),
            PlaceChange::Replace(started) => {
                self.emitters.move_placed(id, None);
                started.into_iter().for_each(|started| self.spawn(started, Some(id)));
            }
        }
    }

    fn load(&mut self, effect: EffectId, baked: &BakedEffect) {
        self.catalog.retire_missing(effect, baked);
        self.events.retain(|event| !self.catalog[event.parent].retired);
        if !self.catalog.install(effect, baked) {
            // Removed emitters with long lives fill the table. The edit matters more than they do.
            self.clear();
            self.catalog.install(effect, baked);
        }
    }

    fn clear(&mut self) {
        for kind in self.active.drain(..) {
            self.catalog[kind].set_particles(0);
        }
        self.counts.refuse_for_room(self.emitters.clear(&mut self.catalog));
        self.stored.clear();
        self.events.clear();
        (self.counts.matter, self.counts.segments) = (0, 0);
        self.counts.died += std::mem::take(&mut self.counts.live);
    }

    /// Lists the work of a step or, if not `moving`, of a copy of the present.
    pub fn list(&mut self, moving: bool, plan: &mut Plan) {
        self.births.open(self.capacity - self.counts.live as u32, MAX_MATTER as u32 - self.counts.matter as u32);
        if moving {
            self.age += 1;
            self.world.step(|id, placement| {
                self.counts.refuse_starts(self.emitters.spawn(placement, Some(id), self.seed, &mut self.catalog));
            });
            self.emitters.emit(&self.events, &mut self.catalog, &mut self.births);
            self.events.clear();
        }
        self.births.sort_into(&mut plan.orders);
        for Order { stream, count, pose, .. } in &plan.orders {
            self.run_hash = self.run_hash.with([stream.0, *count, pose.from.x.to_bits(), pose.from.y.to_bits()]);
        }

        (plan.moving, plan.age, plan.force) = (moving, self.age, self.force);
        self.world.fill(plan);
        self.list_runs(plan);
        let cut = ribbons::cut_to_fit(plan, (self.capacity - self.counts.live as u32 - self.births.admitted) as usize);
        self.counts.refused += cut;
        self.counts.refused_segments += cut;
    }

    /// Gives each active kind a run, and each run its tasks.
    fn list_runs(&mut self, plan: &mut Plan) {
        let catalog = &mut self.catalog;
        self.active.extend(self.births.kinds().iter().filter(|&&kind| catalog[kind].particles == 0));
        for index in (0..self.active.len()).filter(|_| plan.moving) {
            let ribbon = catalog[self.active[index]].ribbon;
            self.active.extend(ribbon.filter(|&ribbon| catalog[ribbon].particles == 0));
        }
        self.active.sort_unstable_by_key(|&kind| catalog.rank(kind));
        self.stored.sort_unstable_by_key(|stored| (catalog.rank(stored.kind), stored.row));

        plan.runs.clear();
        plan.list.clear();
        let mut stored = self.stored.iter().peekable();
        for (run, &id) in self.active.iter().enumerate() {
            let entry = &mut catalog[id];
            let of_kind = self.births.of_kind(id);
            let mut leaves_plane = plan.moving && self.force.is_some_and(|force| force.at.z != 0.0);
            for Order { pose, .. } in &plan.orders[of_kind.orders.clone()] {
                leaves_plane |= pose.leaves_plane();
                entry.extras.aim |= pose.is_aimed();
                entry.largest_scale = entry.largest_scale.max(pose.scale);
            }
            entry.extras.depth |= leaves_plane && entry.kind.emitter.matter.is_none();
            let stale = std::mem::take(&mut entry.anchor_is_stale);
            let KindEntry { effect, extras, anchor_drifts, largest_scale, ribbon, .. } = *entry;
            plan.runs.push(Run { id, effect, kind: entry.kind.clone(), extras, anchor_drifts, largest_scale, len: 0 });

            let first_task = plan.list.len();
            while let Some(stored) = stored.next_if(|stored| stored.kind == id) {
                let input = Input::Survivors(Extras { anchor: stored.extras.anchor && !stale, ..stored.extras });
                // Each step makes its beams anew.
                if entry.kind.role != Role::Beam || !plan.moving {
                    plan.list.push(Task { run, parent: None, input, items: stored.row..stored.row + stored.len });
                }
            }
            if of_kind.particles > 0 {
                let input = Input::Births(of_kind.orders.clone());
                plan.list.push(Task { run, parent: None, input, items: 0..of_kind.particles as usize });
            }
            for index in std::mem::take(&mut entry.parent_tasks) {
                plan.list.push(Task { run, parent: Some(plan.list[index].run), ..plan.list[index].clone() });
            }

            if let Some(ribbon) = ribbon.filter(|_| plan.moving) {
                let (ribbon, Extras { depth, tint, aim, .. }) = (&mut catalog[ribbon], extras);
                ribbon.parent_tasks = first_task..plan.list.len();
                ribbon.extras = ribbon.extras | Extras { depth, tint, aim, ..Extras::default() };
                ribbon.largest_scale = ribbon.largest_scale.max(largest_scale);
            }
        }
    }

    /// Takes in the outputs, in worker order, and sets the length of each of `runs`.
    pub fn gather<'a>(
        &mut self,
        moving: bool,
        runs: &mut [Run],
        outputs: impl Iterator<Item = &'a Output>,
        shortfalls: &[Shortfall],
    ) {
        let (mut live, mut segments, mut born) = (0, 0, u64::from(self.births.admitted));
        self.counts.refused += self.births.refused + self.births.refused_starts + self.births.refused_matter;
        self.counts.refused_matter += self.births.refused_matter;
        self.counts.refused_starts += self.births.refused_starts;
        self.stored.clear();
        for output in outputs {
            for piece in &output.pieces {
                let run = &mut runs[piece.run];
                if moving && run.len == 0 {
                    self.run_hash = self.run_hash.with(piece.first);
                }
                run.len += piece.len as u32;
                *if run.extras.segment { &mut segments } else { &mut live } += piece.len as u64;
                self.stored.push(StoredPiece { kind: run.id, extras: run.extras, row: piece.row, len: piece.len });
            }
            let (taken, rest) = output.events.split_at(output.events.len().min(MAX_EVENTS - self.events.len()));
            self.events.extend_from_slice(taken);
            let refused = output.refused + rest.iter().map(|event| u64::from(event.burst_size)).sum::<u64>();
            self.counts.refused += refused;
            self.counts.refused_triggers += refused;
            born -= u64::from(output.unborn);
        }
        self.counts.matter = 0;
        for run in runs {
            self.counts.matter += run.kind.emitter.matter.map_or(0, |_| u64::from(run.len));
            self.catalog[run.id].set_particles(run.len);
        }
        self.active.retain(|&kind| self.catalog[kind].particles > 0);
        if moving {
            let refused = self.emitters.hold_back(shortfalls) + self.emitters.forget_finished(&mut self.catalog);
            self.counts.refuse_for_room(refused);
            self.run_hash = self.run_hash.with([live as u32]);
        }
        let counts = &mut self.counts;
        counts.born += born;
        counts.died += counts.live + born - live;
        (counts.live, counts.segments, counts.peak) = (live, segments, counts.peak.max(live));
    }
}
