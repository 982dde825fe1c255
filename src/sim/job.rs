//! Joins the simulation to the hand-off: the one place that says who may touch which memory.

#![expect(unsafe_code, reason = "turns the hand-off's guarantees into access to the arenas")]

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Instant;

use crossbeam_utils::sync::Unparker;

use super::arena::{Arena, Columns};
use super::config::{Config, SimError};
use super::emitters::Census;
use super::frame::Header;
use super::handoff::{Active, Job, Next, Reading};
use super::kernel::{self, SimdLevel, Work};
use super::plan::{Lane, Plan};
use super::planner::Planner;

/// A value that the hand-off already gives to one writer or to many readers. Access never waits:
/// finding it taken would mean that the protocol is broken.
struct Turns<T>(RwLock<T>);

impl<T> Turns<T> {
    fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.try_read().unwrap_or_else(|_| panic!("the hand-off let a reader meet a writer"))
    }

    fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.try_write().unwrap_or_else(|_| panic!("the hand-off let a writer in too early"))
    }
}

pub(super) struct Particles {
    arenas: [Arena; 2],
    headers: [Turns<Header>; 2],
    plan: Turns<Plan>,
    census: Census,
    simd: SimdLevel,
    owner: Unparker,
    #[cfg(test)]
    probe: Option<super::tests::Probe>,
}

impl Particles {
    pub fn new(config: &Config, census: Census, owner: Unparker) -> Result<Self, SimError> {
        let arena = || Arena::new(Plan::rows_for(config.capacity)).map_err(|_| config.out_of_memory());
        Ok(Self {
            arenas: [arena()?, arena()?],
            headers: [Header::new(), Header::new()].map(|header| Turns(RwLock::new(header))),
            plan: Turns(RwLock::new(Plan::new())),
            census,
            simd: config.simd,
            owner,
            #[cfg(test)]
            probe: config.probe.clone(),
        })
    }
}

impl Job for Particles {
    type Planner = Planner;
    type Lane = Lane;

    fn plan(&self, planner: &mut Planner, shown: bool) -> Next {
        planner.plan(&mut self.plan.write(), shown)
    }

    fn compute(&self, worker: usize, active: &Active, lane: &mut Lane) {
        let started = Instant::now();
        let plan = self.plan.read();
        #[cfg(test)]
        if let Some(probe) = &self.probe {
            probe.0(worker, plan.age);
        }
        let share = &plan.shares[worker];
        // SAFETY: `active` proves that nobody writes the other side during this round.
        let passive = unsafe { self.arenas[active.side().other().index()].read() };
        // SAFETY: `active` proves that the reader is off this side. Each worker comes here once a
        // round, and `Plan::cut` lays the shares' windows end to end.
        let window = unsafe { self.arenas[active.side().index()].write(share.window.clone()) };
        kernel::run(self.simd, Work { plan: &plan, share, passive, window, census: &self.census, lane });
        lane.busy = started.elapsed();
    }

    fn finish(&self, planner: &mut Planner, active: &Active, lanes: &[Option<Lane>]) {
        planner.finish(&self.plan.read(), lanes, &mut self.headers[active.side().index()].write());
    }

    fn published(&self, planner: &Planner) {
        if planner.is_awaited() {
            self.owner.unpark();
        }
    }
}

/// The passive side, open for reading.
pub(super) struct Passive<'a> {
    // Declared first so that it is let go before the frame ends.
    pub header: RwLockReadGuard<'a, Header>,
    pub reading: Reading<'a, Particles>,
}

impl<'a> Passive<'a> {
    pub fn new(reading: Reading<'a, Particles>) -> Self {
        Self { header: reading.job().headers[reading.passive(0).index()].read(), reading }
    }

    /// The arena that holds this worker's passive buffer, as its flag says.
    pub fn columns(&self, worker: usize) -> Columns<'_> {
        // SAFETY: nobody writes the passive side while `reading` lives, and the result borrows it.
        unsafe { self.reading.job().arenas[self.reading.passive(worker).index()].read() }
    }
}
