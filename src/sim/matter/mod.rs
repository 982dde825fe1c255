//! Water, goo and sand: particles that push each other, by smoothed-particle hydrodynamics.
//!
//! Matter lies in the list as ordinary runs. Before the kernel packs them, each worker fills its part of the
//! [`Solver`] through [`Solver::load`], and all call [`Solver::solve`]. That takes eight sub-steps of three phases:
//! `sort` by cell, `pressure` from the neighbours' density, and `motion`. One worker then finds `room` for the
//! births, and the kernel reads everything back from [`Solver::solved`].
//!
//! Neighbours are summed in the sorted order, and a distant one adds exactly zero. So the sums are the same at
//! any vector width, and wherever the workers' parts are cut.

mod material;
mod motion;
mod neighbours;
mod pressure;
mod room;
mod sort;
mod state;

use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::Vec2;

use self::pressure::PRESSURE_COLUMNS;
pub(super) use self::room::{Placer, Room, Spiral};
use self::sort::Sorter;
use self::state::{LENGTH, PADDING, SPEED, SUB_STEPS, State};
pub(super) use self::state::{STATE_COLUMNS, SolverInput};
use super::exchange::barrier::Abandoned;
use super::exchange::handoff::Active;
use super::exchange::table::{Table, TableRead, TableWrite};
use super::plan::Plan;
use crate::effect::matter::MAX_MATTER;
use crate::math::lanes::MAX_WIDTH;
use crate::math::level::{SimdLevel, with_lanes};
use crate::platform::pages::Pages;

/// Nothing in it lasts from one step to the next.
pub(super) struct Solver {
    /// A sub-step sorts the first into the second, and moves that back into the first.
    moved: Table<STATE_COLUMNS>,
    sorted: Table<STATE_COLUMNS>,
    pressures: Table<PRESSURE_COLUMNS>,
    sorter: Sorter,
    /// Where each particle of the list ends up. The barriers order these, so all access is relaxed.
    rows: Pages<AtomicU32>,
    /// Where each birth goes.
    sites: Table<2>,
    room: Mutex<Room>,
}

impl Solver {
    pub fn new(capacity: usize) -> io::Result<Self> {
        let rows = capacity.min(MAX_MATTER).next_multiple_of(MAX_WIDTH) + PADDING;
        Ok(Self {
            moved: Table::new(rows)?,
            sorted: Table::new(rows)?,
            pressures: Table::new(rows)?,
            sorter: Sorter::new(rows)?,
            rows: Pages::new(rows)?,
            sites: Table::new(rows)?,
            room: Mutex::new(Room::new()),
        })
    }

    /// A worker's part of so many particles, in whole vectors but for the last.
    pub fn part(count: usize, active: &Active<'_>) -> Range<usize> {
        let cut = |worker: usize| (count * worker / active.workers()).next_multiple_of(MAX_WIDTH).min(count);
        cut(active.worker())..cut(active.worker() + 1)
    }

    /// For [`SolverInput::store`] to fill, in the list's order.
    pub fn load(&self, part: Range<usize>) -> TableWrite<'_, STATE_COLUMNS> {
        self.moved.write(part)
    }

    /// Takes the matter through one step. Every worker must call it, once it has loaded its part.
    pub fn solve(&self, simd: SimdLevel, plan: &Plan, active: &Active<'_>) -> Result<(), Abandoned> {
        let (count, walls) = (plan.matter.survivors, plan.walls.as_deref());
        let part = Self::part(count, active);
        let vectors = part.start.next_multiple_of(MAX_WIDTH)..part.end.next_multiple_of(MAX_WIDTH);
        for sub_step in 0..if count > 0 { SUB_STEPS } else { 0 } {
            active.end_phase()?;
            with_lanes!(simd, l => self.sorter.sort(l, &self.moved, &self.sorted, count, sub_step > 0, active));
            active.end_phase()?;
            let sorted = self.sorted.read();
            let state = State::of(sorted.columns());
            let mut pressures = self.pressures.write(vectors.clone());
            with_lanes!(simd, l => pressure::find(l, state, count, part.clone(), walls, pressures.columns()));
            drop(pressures);
            active.end_phase()?;
            let (pressures, mut moved) = (self.pressures.read(), self.moved.write(vectors.clone()));
            let (pressures, to) = (pressures.columns(), State::of(moved.columns()));
            with_lanes!(simd, l => motion::advance(l, state, pressures, count, part.clone(), walls, to));
            if sub_step + 1 == SUB_STEPS {
                part.clone().for_each(|row| self.rows[state::index_of(state.tag[row])].store(row as u32, Relaxed));
            }
        }
        active.end_phase()
    }

    /// Lets `give_birth` place a step's births, after [`Solver::solve`] and on one worker.
    pub fn find_room(&self, plan: &Plan, give_birth: impl FnOnce(&mut Placer<'_>)) {
        let (sorted, moved, mut sites) =
            (self.sorted.read(), self.moved.read(), self.sites.write(0..plan.matter.births));
        let keys = &State::of(sorted.columns()).key[..plan.matter.survivors];
        let room = &mut *self.room();
        give_birth(&mut Placer::open(room, keys, State::of(moved.columns()), plan.walls.as_deref(), sites.columns()));
    }

    pub fn room(&self) -> MutexGuard<'_, Room> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn solved(&self) -> Solved<'_> {
        Solved { moved: self.moved.read(), sites: self.sites.read(), rows: &self.rows }
    }
}

/// The matter at the end of a step, by its place in the list.
pub(super) struct Solved<'a> {
    moved: TableRead<'a, STATE_COLUMNS>,
    sites: TableRead<'a, 2>,
    rows: &'a [AtomicU32],
}

impl Solved<'_> {
    /// A survivor's position and velocity.
    #[inline(always)]
    pub fn survivor(&self, index: usize) -> [Vec2; 2] {
        let (state, row) = (State::of(self.moved.columns()), self.rows[index].load(Relaxed) as usize);
        [state::vector([state.x, state.y], row) * LENGTH, state::vector([state.vx, state.vy], row) * SPEED]
    }

    /// The x and the y of the births. One that found no room is at infinity.
    pub fn sites(&self) -> [&[u32]; 2] {
        self.sites.columns()
    }
}
