//! One round's work, cut into a share for each worker.
//!
//! The passive buffers in worker order, with each run's births at its end, are one list. A worker
//! takes one stretch of it and packs the survivors in order, so the list, and with it every result
//! and the draw order, is the same wherever the cuts fall.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::arena::{CACHE_LINE_WORDS, Extras};
use super::balance::Balance;
use super::births::{Event, MAX_EVENTS, MAX_ORDERS, Order};
use super::catalog::{KindId, MAX_KINDS};
use super::command::EffectId;
use super::config::MAX_WORKERS;
use crate::effect::parts::Attractor;
use crate::effect::program::Kind;
use crate::math::lanes::MAX_WIDTH;

/// A cut between shares splits at most one piece in two.
pub(super) const MAX_PIECES: usize = MAX_KINDS + MAX_WORKERS;
const MAX_TASKS: usize = MAX_PIECES + MAX_KINDS + MAX_WORKERS;

/// What a birth costs on top of its first step, in the units of [`Run::cost`].
const BIRTH_COST: u64 = 16;

/// All the particles of one kind.
#[derive(Clone)]
pub(crate) struct Run {
    pub id: KindId,
    pub effect: EffectId,
    pub kind: Arc<Kind>,
    pub extras: Extras,
    pub anchor_drifts: bool,
    /// Its particles when the round is over.
    pub len: u32,
}

impl Run {
    /// The rough cost of a particle's step; a ballistic one is 8. It only balances the shares.
    fn cost(&self) -> u64 {
        let emitter = &self.kind.emitter;
        let features = [
            (self.extras.anchor, 3),
            (emitter.noise.is_some(), 6),
            (emitter.orbit.is_some(), 10),
            (emitter.has_pulls(), 2),
            (emitter.vortex.is_some(), 2),
            (emitter.floor.is_some(), 1),
            (emitter.on_path.is_some(), 40),
        ];
        8 + 2 * emitter.attractors.len() as u64 + features.iter().filter(|used| used.0).map(|used| used.1).sum::<u64>()
    }
}

/// The part of a run that lies in one worker's buffer.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// An index into the round's runs.
    pub run: usize,
    pub row: usize,
    pub len: usize,
}

#[derive(Clone)]
pub(super) enum Source {
    /// Rows of the passive side, which hold these optional columns.
    Survivors(Extras),
    /// Births, numbered through these orders.
    Births(Range<usize>),
}

#[derive(Clone)]
pub(super) struct Task {
    pub run: usize,
    pub source: Source,
    /// The rows, or the numbers of the births.
    pub items: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Share {
    pub tasks: Range<usize>,
    /// The worker's active buffer: rows of the arena that no other share has.
    pub window: Range<usize>,
}

pub(super) struct Plan {
    /// False in a round that shows the effect of commands without taking a step.
    pub moving: bool,
    /// Steps since the last restart, which is the noise's clock.
    pub age: u64,
    pub force: Option<Attractor>,
    pub runs: Vec<Run>,
    pub orders: Vec<Order>,
    /// The list, before it is cut.
    pub list: Vec<Task>,
    pub tasks: Vec<Task>,
    pub shares: Vec<Share>,
}

impl Plan {
    /// The rows that an arena needs: each window ends in room for a full-width store.
    pub fn rows_for(capacity: usize) -> usize {
        capacity + MAX_WORKERS * (MAX_WIDTH + CACHE_LINE_WORDS)
    }

    pub fn new() -> Self {
        Self {
            moving: false,
            age: 0,
            force: None,
            runs: Vec::with_capacity(MAX_KINDS),
            orders: Vec::with_capacity(MAX_ORDERS),
            list: Vec::with_capacity(MAX_TASKS),
            tasks: Vec::with_capacity(MAX_TASKS),
            shares: Vec::with_capacity(MAX_WORKERS),
        }
    }

    /// Cuts the list into shares that should take equally long.
    pub fn cut(&mut self, balance: &Balance) {
        let runs = &self.runs;
        let cost_of = |task: &Task| match task.source {
            Source::Survivors(_) => runs[task.run].cost(),
            Source::Births(_) => runs[task.run].cost() + BIRTH_COST,
        };
        let total: u64 = self.list.iter().map(|task| cost_of(task) * task.items.len() as u64).sum();
        self.tasks.clear();
        self.shares.clear();
        let (mut next, mut spent, mut row) = (0, 0, 0);
        for goal in balance.goals(total) {
            let (first_task, mut particles) = (self.tasks.len(), 0);
            while spent < goal {
                let rest = &mut self.list[next];
                let cost = cost_of(rest);
                let taken = rest.items.len().min((goal - spent).div_ceil(cost) as usize);
                self.tasks.push(Task { items: rest.items.start..rest.items.start + taken, ..rest.clone() });
                rest.items.start += taken;
                next += usize::from(rest.items.is_empty());
                spent += cost * taken as u64;
                particles += taken;
            }
            let window = row..row + (particles + MAX_WIDTH).next_multiple_of(CACHE_LINE_WORDS);
            row = window.end;
            self.shares.push(Share { tasks: first_task..self.tasks.len(), window });
        }
    }
}

/// What one worker found in its share.
pub(super) struct Lane {
    pub pieces: Vec<Piece>,
    /// In list order, whatever the vector width.
    pub events: Vec<Event>,
    /// The worth of the events past [`MAX_EVENTS`].
    pub refused: u64,
    /// Births that drew no life.
    pub stillborn: u32,
    /// The owners of the first `departures` deaths that the census does not know of yet.
    pub departed: Box<[u32; 1024]>,
    pub departures: usize,
    pub busy: Duration,
}

impl Lane {
    pub fn new() -> Self {
        Self {
            pieces: Vec::with_capacity(MAX_KINDS),
            events: Vec::with_capacity(MAX_EVENTS),
            refused: 0,
            stillborn: 0,
            departed: Box::new([0; _]),
            departures: 0,
            busy: Duration::ZERO,
        }
    }

    pub fn reset(&mut self) {
        self.pieces.clear();
        self.events.clear();
        (self.refused, self.stillborn) = (0, 0);
    }
}
