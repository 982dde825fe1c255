//! Both sides' memory: the one place that says who may touch which part, and when.

#![expect(unsafe_code, reason = "turns the hand-off's guarantees into access to the arenas and the loans")]

use std::ops::Range;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::arena::{Arena, Columns, ColumnsMut};
use super::handoff::{Active, Job, Reading, Side};
use super::header::SideHeader;
use super::loan::{Loan, LoanWindow};
use crate::sim::command::DrawRequest;
use crate::sim::limits::MAX_WORKERS;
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

/// The memory that the reader has lent to one side, and what the side's round drew in it.
#[derive(Default)]
pub(crate) struct Lent {
    pub loan: Option<Loan>,
    pub drawn: DrawRequest,
}

pub(in crate::sim) struct Buffers {
    arenas: [Arena; 2],
    headers: [Turns<SideHeader>; 2],
    lent: [Turns<Lent>; 2],
    plan: Turns<Plan>,
    /// The rows of the active loan that workers have taken in this round. The reader never locks it.
    claimed: Mutex<Vec<Range<usize>>>,
}

/// What one worker may touch in a round.
pub(in crate::sim) struct Access<'a> {
    pub plan: RwLockReadGuard<'a, Plan>,
    pub passive: Columns<'a>,
    /// The worker's active buffer.
    pub window: ColumnsMut<'a>,
}

/// The active side's loan, from which workers take windows.
pub(in crate::sim) struct ActiveLoan<'a> {
    lent: RwLockReadGuard<'a, Lent>,
    claimed: &'a Mutex<Vec<Range<usize>>>,
}

impl ActiveLoan<'_> {
    /// # Panics
    /// If there is no loan, or if any of the rows has been claimed in this round.
    pub fn claim(&self, rows: Range<usize>) -> LoanWindow<'_> {
        let mut claimed = self.claimed.lock().unwrap_or_else(PoisonError::into_inner);
        assert!(claimed.iter().all(|other| other.end <= rows.start || rows.end <= other.start), "windows overlap");
        claimed.push(rows.clone());
        let loan = self.lent.loan.as_ref().expect("only a round with a loan draws");
        // SAFETY: no other window of this round has these rows, and none outlives its round: `self` borrows
        // an `Active`, and the claims are forgotten only by `Buffers::plan`.
        unsafe { loan.window(rows) }
    }
}

impl Buffers {
    pub fn bytes_for(capacity: usize) -> u64 {
        capacity as u64 * 2 * Arena::BYTES_PER_ROW as u64
    }

    /// `None` if the system refuses the memory.
    pub fn new(capacity: usize) -> Option<Self> {
        let arena = || Arena::new(Plan::rows_for(capacity)).ok();
        let headers = [SideHeader::new(), SideHeader::new()].map(Turns::new);
        Some(Self {
            arenas: [arena()?, arena()?],
            headers,
            lent: [Lent::default(), Lent::default()].map(Turns::new),
            plan: Turns::new(Plan::new()),
            claimed: Mutex::new(Vec::with_capacity(MAX_WORKERS)),
        })
    }

    /// The first rows of the side that starts passive, before any thread has it.
    pub fn first_passive(&mut self, rows: usize) -> ColumnsMut<'_> {
        // SAFETY: `self` is borrowed uniquely for as long as the result lives.
        unsafe { self.arenas[0].write(0..rows) }
    }

    /// Lets `write` make the plan of a round on `side`, whose loan it is shown.
    ///
    /// # Panics
    /// If two of its windows overlap, which would be a data race.
    pub fn plan<T>(&self, side: Side, write: impl FnOnce(&mut Plan, Option<&Loan>) -> T) -> T {
        let mut plan = self.plan.write();
        let answer = write(&mut plan, self.lent[side.index()].write().loan.as_ref());
        self.claimed.lock().unwrap_or_else(PoisonError::into_inner).clear();
        assert!(
            plan.shares.iter().flat_map(|share| [share.window.start, share.window.end]).is_sorted(),
            "windows overlap"
        );
        answer
    }

    /// # Panics
    /// If the worker has had its access in this round.
    pub fn access<'a>(&'a self, active: &'a Active<'_>) -> Access<'a> {
        assert!(active.is_first_access(), "a second window on the same rows");
        let (plan, side) = (self.plan.read(), active.side());
        // SAFETY: `active` proves that nobody writes the other side during this round.
        let passive = unsafe { self.arenas[side.other().index()].read() };
        // SAFETY: `active` proves that the reader is off this side, and that only this call has this
        // share. `Buffers::plan` has checked that no other share has these rows.
        let window = unsafe { self.arenas[side.index()].write(plan.shares[active.worker()].window.clone()) };
        Access { plan, passive, window }
    }

    pub fn loan<'a>(&'a self, active: &'a Active<'_>) -> ActiveLoan<'a> {
        ActiveLoan { lent: self.lent[active.side().index()].read(), claimed: &self.claimed }
    }

    /// Lets `write` describe a round that every worker has computed.
    pub fn finish(&self, active: &Active<'_>, write: impl FnOnce(&Plan, &mut SideHeader)) {
        let (plan, side) = (self.plan.read(), active.side().index());
        self.lent[side].write().drawn.clone_from(&plan.draw);
        write(&plan, &mut self.headers[side].write());
    }
}

/// The passive side, open for reading.
pub(in crate::sim) struct Passive<'a, J: Job> {
    // Declared first so that it is let go before the frame ends.
    pub header: RwLockReadGuard<'a, SideHeader>,
    buffers: &'a Buffers,
    pub reading: Reading<'a, J>,
}

impl<'a, J: Job + AsRef<Buffers>> Passive<'a, J> {
    pub fn new(reading: Reading<'a, J>) -> Self {
        let buffers = reading.job().as_ref();
        Self { header: buffers.headers[reading.passive(0).index()].read(), buffers, reading }
    }

    /// What is lent to the passive side, which no worker touches while the frame is open.
    pub fn lent(&mut self) -> RwLockWriteGuard<'_, Lent> {
        self.buffers.lent[self.reading.passive(0).index()].write()
    }

    /// The arena that holds this worker's passive buffer, as its flag says.
    pub fn columns(&self, worker: usize) -> Columns<'_> {
        // SAFETY: nobody writes the passive side while `reading` lives, and the result borrows it.
        unsafe { self.buffers.arenas[self.reading.passive(worker).index()].read() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::plan::Share;

    fn plan(windows: [Range<usize>; 2]) {
        let shares = windows.map(|window| Share { tasks: 0..0, window });
        Buffers::new(100).unwrap().plan(Side::of_round(1), |plan, _| plan.shares.extend(shares));
    }

    #[test]
    fn windows_that_share_a_row_are_refused() {
        plan([0..32, 32..64]);
        assert!(std::panic::catch_unwind(|| plan([0..33, 32..64])).is_err());
    }

    struct Words(Vec<u32>);

    // SAFETY: a vector's elements stay where they are when it is moved.
    unsafe impl crate::sim::Lender for Words {
        fn bytes(&mut self) -> std::ptr::NonNull<[u8]> {
            bytemuck::cast_slice_mut::<_, u8>(&mut self.0).into()
        }
    }

    #[test]
    fn lent_rows_are_claimed_once_and_written_only_inside_the_claim() {
        let lent = Turns::new(Lent { loan: Some(Loan::new(Box::new(Words(vec![0; 8])), 2)), ..Lent::default() });
        let claimed = Mutex::default();
        let loan = ActiveLoan { lent: lent.read(), claimed: &claimed };
        let is_refused = |act: &dyn Fn()| std::panic::catch_unwind(std::panic::AssertUnwindSafe(act)).is_err();
        loan.claim(1..3).write(1, 0, &[7, 9]);
        assert!(is_refused(&|| _ = loan.claim(2..4)) && is_refused(&|| loan.claim(0..1).write(0, 0, &[1, 1])));
        assert!(is_refused(&|| _ = loan.claim(3..5)));
        drop(loan);
        assert_eq!(lent.write().loan.take().unwrap().end::<Words>().unwrap().0, [0, 0, 0, 0, 0, 7, 9, 0]);
    }
}
