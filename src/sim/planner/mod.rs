//! All of a simulation's state but the particles' own rows, and the phases of a step that work on it.
//!
//! The [`Planner`] applies commands. In a step, its `emitters` request births and `admission` fits them into the
//! capacity. `listing` lists the step's tasks, `shares` cuts that list for the workers, and `intake` takes in the
//! results.
//!
//! Between steps, `steering` obeys a game's records, `matter_words` copies the matter out, `matter_editor` changes it,
//! and `multiply` makes a heavier state from a light one.

// Each module uses only those in the groups above its own.
mod admission;
mod bodies;
mod catalog;
mod intake;
mod matter_words;
mod multiply;
mod ribbons;
mod shares;
mod tempo;
mod warm_up;
mod world;

mod instance;
mod listing;
mod matter_editor;

mod emitters;

mod steering;

use std::sync::Arc;

use glam::Vec3;

pub(super) use self::admission::Admission;
use self::admission::Triggered;
use self::bodies::Bodies;
use self::catalog::Catalog;
use self::emitters::Emitters;
use self::instance::LiveCounts;
use self::intake::Intake;
use self::listing::Listing;
pub(super) use self::matter_editor::MatterEditor;
pub(crate) use self::matter_words::MatterWords;
pub(super) use self::multiply::{most_copies, multiply};
pub(super) use self::shares::cut_into_shares;
use self::steering::Steering;
pub(super) use self::warm_up::Parked;
use self::world::{PlaceChange, WorldState};
use super::buffer::Layout;
use super::column::Extras;
use super::command::{Command, EffectId, ItemId, KindId, Placement};
use super::counts::Counts;
use super::executor::{Cost, Executor};
use super::hash::Digest;
use super::limits::{FARTHEST_START, MAX_EVENTS, MAX_KINDS, MAX_PIECES, MAX_WARMED_PIECES, Sizing};
use super::plan::{BirthRequest, Plan, Run, Shortfall, TriggerEvent};
use super::record::{Record, Records};
use crate::effect::aim::Aim;
use crate::effect::baked::Kind;
use crate::effect::matter::MAX_MATTER;
use crate::effect::parts::Attractor;
use crate::math::random::Stream;
use crate::world::materials::{ChangeEffect, MAX_CHANGE_EFFECTS, Materials};

/// The events that one block expands, and what each costs.
const EVENTS_PER_BLOCK: usize = 256;
const EVENT_COST: Cost = Cost::of_nanoseconds(50);

/// Some rows of one kind, as the last step left them.
#[derive(Clone, Copy)]
pub(super) struct StoredRunSlice {
    kind: KindId,
    pub is_ribbon: bool,
    pub extras: Extras,
    pub row: usize,
    pub len: usize,
    /// A warm-up has left it in rows of its own. The step that follows at once takes it from there.
    pub is_warmed: bool,
}

impl StoredRunSlice {
    pub fn rows(&self) -> std::ops::Range<usize> {
        self.row..self.row + self.len
    }
}

pub(crate) struct Planner {
    capacity: u32,
    seed: Stream,
    catalog: Catalog,
    emitters: Emitters,
    stored: Vec<StoredRunSlice>,
    /// The kinds with particles or births: all that a step has to visit.
    active: Vec<KindId>,
    /// The triggers that fired in the last step, which start new effects in the next.
    events: Vec<TriggerEvent>,
    force: Option<Attractor>,
    world: WorldState,
    pub(super) bodies: Bodies,
    pub records: Records,
    /// Steps since the last restart.
    pub age: u64,
    pub counts: Counts,
    /// A digest of all steps so far: their births, their counts, and the place of each kind's oldest particle.
    /// Unlike the state's hash, it tells runs apart after everything has died.
    pub run_hash: Digest,
}

impl Planner {
    /// Before it has any matter, it must be given materials.
    pub fn new(sizing: Sizing, seed: u64) -> Self {
        Self {
            capacity: sizing.capacity as u32,
            seed: Stream::from_seed(seed),
            catalog: Catalog::new(),
            emitters: Emitters::new(sizing),
            stored: Vec::with_capacity(MAX_PIECES + MAX_WARMED_PIECES),
            active: Vec::with_capacity(MAX_KINDS),
            events: Vec::with_capacity(sizing.part_of(MAX_EVENTS)),
            force: None,
            world: WorldState::new(),
            bodies: Bodies::new(sizing),
            records: Records::new(sizing),
            age: 0,
            counts: Counts::default(),
            run_hash: Digest::EMPTY.with([seed as u32, (seed >> 32) as u32]),
        }
    }

    /// The planner's memory that grows with the capacity.
    pub fn bytes_for(capacity: usize) -> u64 {
        Emitters::bytes_for(capacity)
    }

    /// Becomes a copy of a planner with the same capacity. It allocates only where a table has outgrown its [`Sizing`].
    pub fn copy_from(&mut self, other: &Self) {
        let Self {
            capacity,
            seed,
            catalog,
            emitters,
            stored,
            active,
            events,
            force,
            world,
            bodies,
            records,
            age,
            counts,
            run_hash,
        } = other;
        assert_eq!(self.capacity, *capacity, "a state is copied only between runs of one capacity");
        self.catalog.copy_from(catalog);
        self.emitters.copy_from(emitters);
        self.world.copy_from(world);
        self.bodies.copy_from(bodies);
        self.records.copy_from(records);
        self.stored.clone_from(stored);
        self.active.clone_from(active);
        self.events.clone_from(events);
        self.seed = *seed;
        self.force = *force;
        self.age = *age;
        self.counts = *counts;
        self.run_hash = *run_hash;
    }

    /// The living rows, in order.
    pub(super) fn stored_pieces(&self) -> &[StoredRunSlice] {
        &self.stored
    }

    /// For a game's use between steps.
    pub fn steering(&mut self) -> Steering<'_> {
        let Self { records, catalog, emitters, stored, events, counts, .. } = self;
        Steering { records, catalog, emitters, stored, events, counts }
    }

    /// The steps of warm-up that are to be taken before the next step.
    pub(super) fn due_warm_up(&self) -> u32 {
        self.emitters.due_warm_up()
    }

    /// Whether a step would change nothing.
    pub fn is_idle(&self) -> bool {
        self.counts.live + self.counts.segments == 0
            && self.events.is_empty()
            && self.emitters.is_idle()
            && !self.world.repeats()
            && !self.bodies.any_is_in_world()
    }

    /// Any command but an edit of matter, which needs the rows too.
    pub fn apply(&mut self, command: &Command) {
        let inside = |at: Vec3| at.clamp(-FARTHEST_START, FARTHEST_START);
        let held_inside = |placement: Placement| {
            let aim = Aim { target: placement.aim.target.map(inside), ..placement.aim };
            Placement { at: inside(placement.at), aim, ..placement }
        };
        match *command {
            Command::Load(effect, ref baked) => self.load(effect, &baked.kinds),
            Command::Spawn(effect, at, aim) => {
                self.spawn(held_inside(Placement { effect, at, aim, every: None }), None)
            }
            Command::Walls(ref walls) => self.world.walls.clone_from(walls),
            Command::Body(id, ref shape) => self.bodies.set(id, shape.as_ref()),
            Command::Hold(hold) => self.bodies.hold = hold,
            Command::Materials(ref materials) => self.set_materials(materials),
            Command::Field(id, field) => self.world.set_field(id, field),
            Command::Place(id, placement) => self.place(id, placement.map(held_inside)),
            Command::Drag { to, steps } => self.emitters.drag(inside(to), steps),
            Command::Force(force) => self.force = force.map(|force| Attractor { at: inside(force.at), ..force }),
            Command::Silence(effect) => self.emitters.silence(effect, &self.catalog),
            Command::Matter(_) => unreachable!("the stepper takes it to the matter editor"),
            Command::ClearBelow(height) => self.world.cleared_below = height,
            Command::Clear => {
                self.world.clear_places();
                self.clear();
            }
            Command::Restart => {
                self.world.clear_places();
                self.clear();
                self.emitters.restart();
                self.force = None;
                self.age = 0;
                self.counts = Counts::default();
            }
        }
    }

    pub fn set_materials(&mut self, materials: &Arc<Materials>) {
        for index in 0..MAX_CHANGE_EFFECTS {
            let effect = EffectId::of_change(ChangeEffect(index as u8));
            self.load(effect, materials.effects.get(index).map_or(&[], |(_, baked)| &baked.kinds));
        }
        self.world.set_materials(materials);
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
                if let Some(started) = started {
                    self.spawn(started, Some(id));
                }
            }
        }
    }

    fn load(&mut self, effect: EffectId, kinds: &[Arc<Kind>]) {
        self.catalog.retire_missing(effect, kinds);
        self.events.retain(|event| !self.catalog[event.parent].retired);
        if !self.catalog.install(effect, kinds) {
            // Removed emitters with long lives fill the table. The edit matters more than they do.
            self.clear();
            self.catalog.install(effect, kinds);
        }
    }

    fn clear(&mut self) {
        for kind in self.active.drain(..) {
            self.catalog[kind].set_particles(0);
        }
        self.counts.refuse_for_room(self.emitters.clear(&mut self.catalog));
        self.stored.clear();
        self.events.clear();
        self.counts.matter = 0;
        self.counts.segments = 0;
        self.counts.died += std::mem::take(&mut self.counts.live);
    }

    pub(super) fn open_births(&self, births: &mut Admission) {
        births.open(self.capacity - self.counts.live as u32, MAX_MATTER as u32 - self.counts.matter as u32);
    }

    /// Works out what each of the last step's triggers starts.
    pub(super) fn expand_triggers(&self, births: &mut Admission, executor: &mut impl Executor) {
        let (triggered, requests) = births.places_for(self.events.len());
        let results = triggered.chunks_mut(EVENTS_PER_BLOCK).zip(requests.chunks_mut(EVENTS_PER_BLOCK));
        executor.recruit(EVENT_COST.times(self.events.len()));
        executor.run(self.events.chunks(EVENTS_PER_BLOCK).zip(results), |(events, (triggered, requests))| {
            for ((event, triggered), request) in events.iter().zip(triggered).zip(requests) {
                *triggered = emitters::expand(event, &self.catalog, request);
            }
        });
    }

    /// Counts the step, and starts the placed effects that are due.
    pub(super) fn begin_step(&mut self) {
        self.age += 1;
        self.world.step(|id, placement| {
            self.counts.refuse_starts(self.emitters.spawn(placement, Some(id), self.seed, &mut self.catalog));
        });
    }

    /// Has every running emitter request its births. In a warm-up, only the emitters that take part in it do.
    pub(super) fn run_emitters(&mut self, warm_up_left: Option<u32>, births: &mut Admission) {
        match warm_up_left {
            Some(steps) => self.emitters.emit_in_warm_up(steps, &self.catalog, births),
            None => self.emitters.emit(&self.catalog, births),
        }
    }

    /// Triggers get what room is left, in order, so that the same ones are refused at any number of workers.
    pub(super) fn admit_triggers(&mut self, births: &mut Admission) {
        for (index, event) in self.events.iter().enumerate() {
            match births.triggered[index] {
                Triggered::Nothing => {}
                Triggered::Burst(demand) => {
                    births.admit_stored(index, demand);
                }
                Triggered::Emitter(child) => self.emitters.trigger(event, child, &mut self.catalog[child], births),
                Triggered::Effect(effect) => self.emitters.trigger_effect(event, effect, &mut self.catalog, births),
            }
        }
        self.events.clear();
    }

    /// Lists the work of a step or, if not `moving`, of a copy of the present.
    pub(super) fn list_tasks(&mut self, moving: bool, births: &Admission, plan: &mut Plan) {
        for BirthRequest { stream, count, pose, .. } in &plan.requests {
            self.run_hash = self.run_hash.with([stream.0, *count, pose.from.x.to_bits(), pose.from.y.to_bits()]);
        }
        plan.moving = moving;
        plan.age = self.age;
        plan.force = self.force;
        self.world.fill(plan);
        plan.blasts.clone_from(&births.blasts);
        let Self { catalog, active, stored, world, .. } = self;
        Listing { catalog, active, stored, world }.write(births, plan);

        let room_for_segments = self.capacity - self.counts.live as u32 - births.particles;
        let cut = ribbons::cut_to_fit(plan, room_for_segments as usize);
        self.counts.refused += cut;
        self.counts.refused_segments += cut;
        listing::number_matter(plan);
    }

    /// What the shares count their deaths out of while they run, the records that they read, and what takes in their outputs.
    pub(super) fn open_intake<'a>(
        &'a mut self,
        changes: &'a mut Vec<TriggerEvent>,
    ) -> (&'a LiveCounts, &'a [Record], Intake<'a>) {
        (self.emitters.live_counts(), self.records.table(), Intake::new(&mut self.events, changes, &mut self.counts))
    }

    /// Counts what the shares have packed, and sets the length of each of the layout's runs.
    pub(super) fn finish(
        &mut self,
        moving: bool,
        births: &Admission,
        unborn: u32,
        shortfalls: &[Shortfall],
        layout: &mut Layout,
    ) {
        self.stored.clear();
        for piece in &layout.pieces {
            let run = &mut layout.runs[piece.run];
            if moving && run.len == 0 {
                self.run_hash = self.run_hash.with(piece.first);
            }
            run.len += piece.len as u32;
            let Run { id: kind, is_ribbon, extras, .. } = *run;
            self.stored.push(StoredRunSlice {
                kind,
                is_ribbon,
                extras,
                row: piece.row,
                len: piece.len,
                is_warmed: false,
            });
        }
        self.counts.matter = 0;
        for run in &layout.runs {
            if run.kind.emitter.matter.is_some() {
                self.counts.matter += u64::from(run.len);
            }
            self.catalog[run.id].set_particles(run.len);
        }
        self.active.retain(|&kind| self.catalog[kind].particles > 0);

        let live = layout.stretches.iter().map(|stretch| stretch.particles as u64).sum();
        if moving {
            let refused = self.emitters.hold_back(shortfalls) + self.emitters.forget_finished(&mut self.catalog);
            self.counts.refuse_for_room(refused);
            self.run_hash = self.run_hash.with([live as u32]);
        }
        let counts = &mut self.counts;
        let born = u64::from(births.particles - unborn);
        counts.refuse_starts(births.refused.starts);
        counts.refused += births.refused.for_capacity + births.refused.matter;
        counts.refused_matter += births.refused.matter;
        counts.born += born;
        counts.died += counts.live + born - live;
        counts.live = live;
        counts.peak = counts.peak.max(live);
        counts.segments = layout.stretches.iter().map(|stretch| stretch.segments as u64).sum();
    }
}
