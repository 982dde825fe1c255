//! How the workers hand finished rounds to a reader that never waits.
//!
//! There are two sides. The workers compute a round into the active one, and their leader then swaps all of them at
//! once. The leader and the reader coordinate through one atomic, `state`:
//!
//! | `state`           | Meaning                          | Reader's move             | Leader's move          |
//! |-------------------|----------------------------------|---------------------------|------------------------|
//! | 0                 | computing                        | begin: READING            | publish: WANT(s)       |
//! | READING           | a frame is open                  | end: 0                    | publish: READING+WANT  |
//! | READING + WANT(s) | s is ready, the old side is read | end: WANT(s), notify      | wait for the reader    |
//! | WANT(s)           | the swap is certain              | begin: flip to s, READING | flip to s, then 0      |
//!
//! Once WANT(s) stands alone either party may finish the swap, so a reader that begins again at
//! once cannot starve the workers. Each change to `state` is one read-modify-write, or else it could
//! undo the other party's move.

#![expect(unsafe_code, reason = "turns the protocol's guarantees into references to the two sides")]

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

use crossbeam_utils::CachePadded;

use super::meeting::Meeting;
use super::sync::{AtomicBool, AtomicU8, AtomicU64, Condvar};
use super::team::Team;

const READING: u8 = 1;
const WANT_ANY: u8 = SideId(false).want() | SideId(true).want();

/// The reader notifies without the mutex, so the leader can miss the notification. It then waits at most this long.
const MISSED_WAKE_UP: Duration = Duration::from_millis(1);

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct SideId(bool);

impl SideId {
    fn of_round(round: u64) -> Self {
        Self(round % 2 == 1)
    }

    const fn want(self) -> u8 {
        2 << self.0 as u8
    }

    fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// Each side has a buffer `B`, which both parties read while it is passive, and something lent `L`, which belongs to
/// the reader while it is passive.
struct Shared<B, L> {
    buffers: [UnsafeCell<B>; 2],
    lent: [UnsafeCell<L>; 2],
    /// aR: the bits READING and WANT(side), as in the table above.
    state: CachePadded<AtomicU8>,
    /// aBuf: for each worker, the side of its passive buffer. Ordered by `state`.
    passive: Box<[AtomicBool]>,
    /// The round that each side holds. Ordered by `state`.
    rounds: [AtomicU64; 2],
    /// The last round that the reader has begun. Ordered by the waking of the leader.
    shown: AtomicU64,
    /// cvR: signalled when a frame ends that was holding up a swap.
    render_done: Condvar,
}

// SAFETY: the cells are reached only through `Writer` and `Reading`, to which the protocol gives them in turn.
unsafe impl<B: Send + Sync, L: Send> Sync for Shared<B, L> {}

impl<B, L> Shared<B, L> {
    fn flip_to(&self, side: SideId) {
        for flag in &self.passive {
            flag.store(side.0, Relaxed);
        }
    }
}

/// The two ends of a hand-off between `workers` and a reader. The first side starts passive, and holds round 0.
pub(super) fn pair<B, L>(
    buffers: [B; 2],
    lent: [L; 2],
    workers: usize,
    team: Arc<Team>,
) -> (Writer<B, L>, Reader<B, L>) {
    let shared = Arc::new(Shared {
        buffers: buffers.map(UnsafeCell::new),
        lent: lent.map(UnsafeCell::new),
        state: CachePadded::new(AtomicU8::new(0)),
        passive: (0..workers).map(|_| AtomicBool::new(false)).collect(),
        rounds: [AtomicU64::new(0), AtomicU64::new(0)],
        shown: AtomicU64::new(0),
        render_done: Condvar::new(),
    });
    // macOS allocates a condition variable at its first use, which should not be in a frame.
    shared.render_done.notify_one();
    (Writer { shared: shared.clone(), round: 0 }, Reader { shared, team })
}

/// What a round may touch.
pub(super) struct Sides<'a, B, L> {
    pub passive: &'a B,
    pub active: &'a mut B,
    pub lent: &'a mut L,
}

/// The leader's end.
pub(super) struct Writer<B, L> {
    shared: Arc<Shared<B, L>>,
    /// The last round that was published.
    round: u64,
}

impl<B, L> Writer<B, L> {
    pub fn sides(&mut self) -> Sides<'_, B, L> {
        let passive = SideId::of_round(self.round).index();
        let active = 1 - passive;
        let Shared { buffers, lent, .. } = &*self.shared;
        // SAFETY: `publish` returned only once the reader had left the active side, and the reader cannot come back to
        // it before the next `publish`, which ends these borrows. Nobody writes a passive buffer.
        unsafe {
            Sides {
                passive: &*buffers[passive].get(),
                active: &mut *buffers[active].get(),
                lent: &mut *lent[active].get(),
            }
        }
    }

    /// Whether the reader has begun the last round. The leader is woken when it does.
    pub fn is_shown(&self) -> bool {
        self.shared.shown.load(Relaxed) == self.round
    }

    /// Offers the active side to the reader, calls `announce`, waits until any open frame has ended, and swaps.
    ///
    /// If `announce` panics, the writer must not be used again, and so it is taken by value.
    pub fn publish(mut self, meeting: &Meeting, announce: impl FnOnce()) -> Self {
        self.round += 1;
        let shared = &*self.shared;
        let side = SideId::of_round(self.round);
        shared.rounds[side.index()].store(self.round, Relaxed);
        // Release: or a reader that finishes the swap would race with this round's writes.
        shared.state.fetch_or(side.want(), Release);
        announce();

        let mut guard = meeting.lock();
        // Acquire: or the next round's writes would race with the last frame's reads of that side.
        while shared.state.load(Acquire) == READING | side.want() {
            guard = shared.render_done.wait_timeout(guard, MISSED_WAKE_UP).unwrap_or_else(PoisonError::into_inner).0;
        }
        drop(guard);
        shared.flip_to(side);
        // Release: or a reader that finds no WANT could still see the old flags, and read the side being written.
        shared.state.fetch_and(!WANT_ANY, Release);
        self
    }
}

/// The end that draws.
pub(super) struct Reader<B, L> {
    shared: Arc<Shared<B, L>>,
    team: Arc<Team>,
}

impl<B, L> Reader<B, L> {
    /// Opens the newest finished round. Never blocks.
    pub fn begin(&mut self) -> Reading<'_, B, L> {
        let shared = &*self.shared;
        // Acquire: or this frame's reads would race with the round's writes, and with the flip of the flags.
        // Release: or, if the last frame was forgotten and never ended, its reads would race with the next round.
        let before = shared.state.swap(READING, AcqRel);
        if before & WANT_ANY != 0 {
            let wanted_side = SideId(before & SideId(true).want() != 0);
            shared.flip_to(wanted_side);
            if before & READING != 0 {
                shared.render_done.notify_one();
            }
        }
        let reading = Reading(shared);
        let round = reading.round();
        if shared.shown.load(Relaxed) != round {
            shared.shown.store(round, Relaxed);
            self.team.wake_leader();
        }
        reading
    }
}

/// An open frame. While it lives, nobody writes the passive side and no swap happens.
pub(super) struct Reading<'a, B, L>(&'a Shared<B, L>);

impl<B, L> Reading<'_, B, L> {
    fn passive(&self, worker: usize) -> usize {
        SideId(self.0.passive[worker].load(Relaxed)).index()
    }

    /// The buffer that this worker's flag names.
    pub fn buffer(&self, worker: usize) -> &B {
        // SAFETY: the flag names the passive side, which nobody writes while `self` lives.
        unsafe { &*self.0.buffers[self.passive(worker)].get() }
    }

    pub fn lent(&mut self) -> &mut L {
        // SAFETY: the writer touches only what the active side is lent, there is one reader, and `self` is borrowed.
        unsafe { &mut *self.0.lent[self.passive(0)].get() }
    }

    pub fn round(&self) -> u64 {
        self.0.rounds[self.passive(0)].load(Relaxed)
    }
}

impl<B, L> Drop for Reading<'_, B, L> {
    fn drop(&mut self) {
        // Release: or this frame's reads would race with the next round's writes to the same side.
        let before = self.0.state.fetch_and(!READING, Release);
        if before & WANT_ANY != 0 {
            self.0.render_done.notify_one();
        }
    }
}
