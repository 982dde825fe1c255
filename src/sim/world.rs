//! The state between steps: applies commands, lists the next round's work and takes in its results.

use glam::Vec3;

use super::arena::Extras;
use super::births::{Births, Event, MAX_EVENTS};
use super::catalog::{Catalog, KindId, MAX_KINDS};
use super::command::{Command, EffectId};
use super::emitters::{Census, Emitters};
use super::frame::Counts;
use super::plan::{Lane, MAX_PIECES, Plan, Run, Source, Task};
use crate::effect::parts::Attractor;
use crate::effect::program::Program;
use crate::math::random::Stream;

/// Emitters start within this distance of the origin, so that no chain of triggers reaches infinity.
pub(super) const WORLD_EDGE: Vec3 = Vec3::splat(1e9);

/// A stretch of one kind's particles on the passive side.
#[derive(Clone, Copy)]
struct Stock {
    kind: KindId,
    extras: Extras,
    row: usize,
    len: usize,
}

pub(super) struct World {
    capacity: u32,
    seed: Stream,
    catalog: Catalog,
    emitters: Emitters,
    births: Births,
    stock: Vec<Stock>,
    /// The kinds with particles or births: all that a round has to visit.
    active: Vec<KindId>,
    events: Vec<Event>,
    force: Option<Attractor>,
    /// Steps since the last restart.
    pub age: u64,
    pub counts: Counts,
}

impl World {
    pub fn new(capacity: usize, seed: u64) -> Self {
        Self {
            capacity: capacity as u32,
            seed: Stream::from_seed(seed),
            catalog: Catalog::new(),
            emitters: Emitters::new(capacity),
            births: Births::new(),
            stock: Vec::with_capacity(MAX_PIECES),
            active: Vec::with_capacity(MAX_KINDS),
            events: Vec::with_capacity(MAX_EVENTS),
            force: None,
            age: 0,
            counts: Counts::default(),
        }
    }

    pub fn census(&self) -> Census {
        self.emitters.census()
    }

    /// Whether a step would change nothing.
    pub fn is_idle(&self) -> bool {
        self.counts.live == 0 && self.events.is_empty() && self.emitters.is_idle()
    }

    pub fn apply(&mut self, command: &Command) {
        let inside = |at: Vec3| at.clamp(-WORLD_EDGE, WORLD_EDGE);
        match *command {
            Command::Load(effect, ref program) => self.load(effect, program),
            Command::Spawn(effect, at) => {
                self.counts.refused += self.emitters.spawn(effect, inside(at), self.seed, &mut self.catalog);
            }
            Command::Drag { to, steps } => self.emitters.drag(inside(to), steps),
            Command::Force(force) => self.force = force.map(|force| Attractor { at: inside(force.at), ..force }),
            Command::Silence(effect) => self.emitters.silence(effect, &self.catalog),
            Command::Clear => self.clear(),
            Command::Restart => {
                self.clear();
                self.emitters.restart();
                (self.force, self.age, self.counts) = (None, 0, Counts::default());
            }
            Command::Pace(_) | Command::Step | Command::Workers(_) => {}
        }
    }

    fn load(&mut self, effect: EffectId, program: &Program) {
        self.catalog.retire_missing(effect, program);
        self.events.retain(|event| !self.catalog[event.parent].retired);
        if !self.catalog.install(effect, program) {
            // Removed emitters with long lives fill the table. The edit matters more than they do.
            self.clear();
            self.catalog.install(effect, program);
        }
    }

    fn clear(&mut self) {
        for kind in self.active.drain(..) {
            self.catalog[kind].set_particles(0);
        }
        self.emitters.clear(&mut self.catalog);
        self.stock.clear();
        self.events.clear();
        self.counts.died += std::mem::take(&mut self.counts.live);
    }

    /// Lists the work of a step or, if not `moving`, of a copy of the present.
    pub fn list(&mut self, moving: bool, plan: &mut Plan) {
        self.births.open(self.capacity - self.counts.live as u32);
        if moving {
            self.age += 1;
            self.emitters.emit(&self.events, &mut self.catalog, &mut self.births);
            self.events.clear();
        }
        self.births.sort_into(&mut plan.orders);

        let catalog = &mut self.catalog;
        self.active.extend(self.births.kinds().iter().filter(|&&kind| catalog[kind].particles == 0));
        self.active.sort_unstable_by_key(|&kind| catalog.rank(kind));
        self.stock.sort_unstable_by_key(|stock| (catalog.rank(stock.kind), stock.row));

        (plan.moving, plan.age, plan.force) = (moving, self.age, self.force);
        plan.runs.clear();
        plan.list.clear();
        let mut stock = self.stock.iter().peekable();
        for (run, &id) in self.active.iter().enumerate() {
            let entry = &mut catalog[id];
            let stale = std::mem::take(&mut entry.anchor_is_stale);
            let (effect, extras, anchor_drifts) = (entry.effect, entry.extras, entry.anchor_drifts);
            plan.runs.push(Run { id, effect, kind: entry.kind.clone(), extras, anchor_drifts, len: 0 });
            while let Some(stock) = stock.next_if(|stock| stock.kind == id) {
                let held = Extras { anchor: stock.extras.anchor && !stale, ..stock.extras };
                plan.list.push(Task { run, source: Source::Survivors(held), items: stock.row..stock.row + stock.len });
            }
            let brood = self.births.brood(id);
            if brood.particles > 0 {
                let source = Source::Births(brood.orders.clone());
                plan.list.push(Task { run, source, items: 0..brood.particles as usize });
            }
        }
    }

    /// Takes in the lanes, in worker order, and sets the length of each of `runs`.
    pub fn gather<'a>(&mut self, moving: bool, runs: &mut [Run], lanes: impl Iterator<Item = &'a Lane>) {
        let (mut live, mut born) = (0, u64::from(self.births.admitted));
        self.counts.refused += self.births.refused;
        self.stock.clear();
        for lane in lanes {
            for piece in &lane.pieces {
                let run = &mut runs[piece.run];
                run.len += piece.len as u32;
                live += piece.len as u64;
                self.stock.push(Stock { kind: run.id, extras: run.extras, row: piece.row, len: piece.len });
            }
            let (taken, rest) = lane.events.split_at(lane.events.len().min(MAX_EVENTS - self.events.len()));
            self.events.extend_from_slice(taken);
            self.counts.refused += lane.refused + rest.iter().map(|event| u64::from(event.worth)).sum::<u64>();
            born -= u64::from(lane.stillborn);
        }
        for run in runs {
            self.catalog[run.id].set_particles(run.len);
        }
        self.active.retain(|&kind| self.catalog[kind].particles > 0);
        if moving {
            self.emitters.sweep(&mut self.catalog);
        }
        let counts = &mut self.counts;
        counts.born += born;
        counts.died += counts.live + born - live;
        (counts.live, counts.peak) = (live, counts.peak.max(live));
    }
}
