//! Both sides' memory: the one place that says who may touch which part, and when.

#![expect(unsafe_code, reason = "turns the hand-off's guarantees into access to the arenas")]

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::arena::{Arena, Columns, ColumnsMut};
use super::handoff::{Active, Job, Reading};
use super::header::Header;
use crate::sim::plan::Plan;

/// A value that the hand-off already gives to one writer or to many readers. Access never waits:
/// finding it taken would mean that the protocol is broken.
struct Turns<T>(RwLock<T>);

impl<T> Turns<T> {
    fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.try_read().unwrap_or_else(|_| panic!("the hand-off let a reader meet a writer"))
    }

    fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.try_write().unwrap_or_else(|_| panic!("the hand-off let a writer in too early"))
    }
}

pub(in crate::sim) struct Buffers {
    arenas: [Arena; 2],
    headers: [Turns<Header>; 2],
    plan: Turns<Plan>,
}

/// What one worker may touch in a round.
pub(in crate::sim) struct Access<'a> {
    pub plan: RwLockReadGuard<'a, Plan>,
    pub passive: Columns<'a>,
    /// The worker's active buffer.
    pub window: ColumnsMut<'a>,
}

impl Buffers {
    pub fn bytes_for(capacity: usize) -> u64 {
        capacity as u64 * 2 * Arena::BYTES_PER_ROW as u64
    }

    /// `None` if the system refuses the memory.
    pub fn new(capacity: usize) -> Option<Self> {
        let arena = || Arena::new(Plan::rows_for(capacity)).ok();
        let headers = [Header::new(), Header::new()].map(Turns::new);
        Some(Self { arenas: [arena()?, arena()?], headers, plan: Turns::new(Plan::new()) })
    }

    /// Lets `write` make the next round's plan.
    ///
    /// # Panics
    /// If two of its windows overlap, which would be a data race.
    pub fn plan<T>(&self, write: impl FnOnce(&mut Plan) -> T) -> T {
        let mut plan = self.plan.write();
        let answer = write(&mut plan);
        assert!(plan.shares.iter().flat_map(|share| [share.window.start, share.window.end]).is_sorted());
        answer
    }

    pub fn access<'a>(&'a self, active: &'a mut Active) -> Access<'a> {
        let (plan, side) = (self.plan.read(), active.side());
        // SAFETY: `active` proves that nobody writes the other side during this round.
        let passive = unsafe { self.arenas[side.other().index()].read() };
        // SAFETY: `active` proves that the reader is off this side, and is borrowed from the only worker
        // with this share. `Buffers::plan` has checked that no other share has these rows.
        let window = unsafe { self.arenas[side.index()].write(plan.shares[active.worker()].window.clone()) };
        Access { plan, passive, window }
    }

    /// Lets `write` describe a round that every worker has computed.
    pub fn finish(&self, active: &Active, write: impl FnOnce(&Plan, &mut Header)) {
        write(&self.plan.read(), &mut self.headers[active.side().index()].write());
    }
}

/// The passive side, open for reading.
pub(in crate::sim) struct Passive<'a, J: Job> {
    // Declared first so that it is let go before the frame ends.
    pub header: RwLockReadGuard<'a, Header>,
    buffers: &'a Buffers,
    pub reading: Reading<'a, J>,
}

impl<'a, J: Job + AsRef<Buffers>> Passive<'a, J> {
    pub fn new(reading: Reading<'a, J>) -> Self {
        let buffers = reading.job().as_ref();
        Self { header: buffers.headers[reading.passive(0).index()].read(), buffers, reading }
    }

    /// The arena that holds this worker's passive buffer, as its flag says.
    pub fn columns(&self, worker: usize) -> Columns<'_> {
        // SAFETY: nobody writes the passive side while `reading` lives, and the result borrows it.
        unsafe { self.buffers.arenas[self.reading.passive(worker).index()].read() }
    }
}
