//! How workers hand finished rounds to a reader that never waits.
//!
//! There are two sides. Workers compute a round into the active one, meet, and swap together. The
//! reader takes no part in the meeting; one atomic, `state`, is all that they agree through:
//!
//! | `state`           | Meaning                        | Reader's move              | Workers' move          |
//! |-------------------|--------------------------------|----------------------------|------------------------|
//! | 0                 | computing                      | begin: READING             | last in: WANT(s)       |
//! | READING           | a frame is open                | end: 0                     | last in: READING+WANT  |
//! | READING + WANT(s) | s is ready, the old side is read | end: WANT(s), notify     | wait for the reader    |
//! | WANT(s)           | the swap is certain            | begin: flip to s, READING  | flip to s, then 0      |
//!
//! Once WANT(s) stands alone either party may finish the swap, so a reader that begins again at
//! once cannot starve the workers. Each change to `state` is one read-modify-write, or else it could
//! undo the other party's move.

use std::cell::Cell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use crossbeam_utils::CachePadded;

use super::barrier::{Abandoned, Barrier};
use super::sync::{
    Arc, AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Builder, Condvar, JoinHandle, Mutex, MutexGuard, park,
    park_timeout,
};

const READING: u8 = 1;
const WANT_ANY: u8 = Side(false).want() | Side(true).want();

/// The reader notifies without the mutex, so a lone worker can miss it. This bounds the cost.
const MISSED_WAKE_UP: Duration = Duration::from_millis(1);

/// One of the two sets of buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Side(bool);

impl Side {
    pub const fn of_round(round: u64) -> Self {
        Self(round % 2 == 1)
    }

    const fn want(self) -> u8 {
        2 << self.0 as u8
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn other(self) -> Self {
        Self(!self.0)
    }
}

/// Proof that the holder is in a round: the reader cannot see this side until the round is
/// finished, and nobody writes the other.
pub(crate) struct Active<'a> {
    side: Side,
    worker: usize,
    workers: usize,
    barrier: &'a Barrier,
    has_had_access: Cell<bool>,
}

impl Active<'_> {
    /// Waits for the round's other workers. All must do so equally often.
    pub fn end_phase(&self) -> Result<(), Abandoned> {
        self.barrier.wait(self.workers)
    }

    pub fn side(&self) -> Side {
        self.side
    }

    /// True once only, so that the worker's own buffer is handed out once.
    pub fn is_first_access(&self) -> bool {
        !self.has_had_access.replace(true)
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// No other proof of this round has the same number.
    pub fn worker(&self) -> usize {
        self.worker
    }
}

/// The planner's answer.
pub(crate) enum Next {
    /// Run a round on this many workers, all of which have been started.
    Round { workers: usize },
    /// Ask again after [`WorkerPool::wake`], a newly shown round, or this long.
    Sleep(Option<Duration>),
}

/// The work that a [`WorkerPool`] does, round after round.
pub(crate) trait Job: Send + Sync + 'static {
    /// What the workers share under the mutex.
    type Planner: Send + 'static;
    /// What each worker fills alone and hands in at the meeting.
    type Output: Send + 'static;

    /// Runs between rounds, on one worker. The next round would write `side`, which the reader has left.
    /// `shown` is whether it has begun the last round.
    fn plan(&self, planner: &mut Self::Planner, side: Side, shown: bool) -> Next;
    /// Runs once a round for each worker, in parallel.
    fn compute(&self, active: &Active<'_>, output: &mut Self::Output) -> Result<(), Abandoned>;
    /// Runs when all have computed, with their outputs in order.
    fn finish(&self, planner: &mut Self::Planner, active: &Active<'_>, outputs: &[Option<Self::Output>]);
    /// Runs once the reader can get the round.
    fn published(&self, planner: &Self::Planner);
    /// Runs on a worker that has panicked, once the reader can tell.
    fn failed(&self);
}

struct Meeting<J: Job> {
    planner: J::Planner,
    outputs: Vec<Option<J::Output>>,
    round: u64,
    workers: usize,
    arrived: usize,
}

struct Shared<J: Job> {
    job: J,
    state: CachePadded<AtomicU8>,
    /// For each worker, the side of its passive buffer. Ordered by `state`.
    passive: Box<[AtomicBool]>,
    /// The round that each side holds. Ordered by `state`.
    rounds: [AtomicU64; 2],
    /// The last round that the reader has begun. Ordered by `planning`.
    shown: AtomicU64,
    /// The worker that planned last, and so the only one that may be parked.
    planning: CachePadded<AtomicUsize>,
    /// Relaxed: it guards no data, and whoever sleeps on it is woken through the mutex or by an unpark.
    stop: AtomicBool,
    meeting: Mutex<Meeting<J>>,
    /// Signalled when a frame ends and when a round starts.
    render_done: Condvar,
    /// Where workers beyond the current count sleep, undisturbed by rounds.
    reserve: Condvar,
    barrier: Barrier,
}

impl<J: Job> Shared<J> {
    fn flip_to(&self, side: Side) {
        for flag in &self.passive {
            flag.store(side.0, Relaxed);
        }
    }

    /// Whether the reader is still on the side that `side` is to replace. A stale yes only costs a timed wait.
    fn is_held_up(&self, side: Side) -> bool {
        // Acquire: or the next round's writes would race with the last frame's reads of that side.
        self.state.load(Acquire) == READING | side.want()
    }

    /// A worker's whole life. Returns early, with `None`, if another has panicked.
    fn work(&self, worker: usize, output: J::Output) -> Option<()> {
        let mut meeting = self.meeting.lock().ok()?;
        meeting.outputs[worker] = Some(output);
        let mut computed = 0;
        while !self.stop.load(Relaxed) {
            let side = Side::of_round(meeting.round);
            if worker >= meeting.workers {
                meeting = self.reserve.wait(meeting).ok()?;
            } else if computed != meeting.round {
                computed = meeting.round;
                let active = Active {
                    side,
                    worker,
                    workers: meeting.workers,
                    barrier: &self.barrier,
                    has_had_access: Cell::new(false),
                };
                meeting = self.take_part(active, meeting)?;
            } else if meeting.arrived < meeting.workers {
                meeting = self.render_done.wait(meeting).ok()?;
            } else if self.is_held_up(side) {
                meeting = self.render_done.wait_timeout(meeting, MISSED_WAKE_UP).ok()?.0;
            } else {
                self.flip_to(side);
                // Release: or a reader that finds no WANT could still see the old flags, and read the side being written.
                self.state.fetch_and(!WANT_ANY, Release);
                self.start_round(worker, &mut meeting);
                // Woken while the mutex is held, the others would only queue up behind it.
                drop(meeting);
                self.render_done.notify_all();
                meeting = self.meeting.lock().ok()?;
            }
        }
        Some(())
    }

    fn take_part<'a>(
        &'a self,
        active: Active<'_>,
        mut meeting: MutexGuard<'a, Meeting<J>>,
    ) -> Option<MutexGuard<'a, Meeting<J>>> {
        let Active { side, worker, .. } = active;
        let mut output = meeting.outputs[worker].take()?;
        drop(meeting);
        self.job.compute(&active, &mut output).ok()?;

        let mut guard = self.meeting.lock().ok()?;
        let meeting = &mut *guard;
        meeting.outputs[worker] = Some(output);
        meeting.arrived += 1;
        if meeting.arrived == meeting.workers {
            self.job.finish(&mut meeting.planner, &active, &meeting.outputs[..meeting.workers]);
            self.rounds[side.index()].store(meeting.round, Relaxed);
            // Release: or a reader that finishes the swap would race with this round's writes.
            self.state.fetch_or(side.want(), Release);
            self.job.published(&meeting.planner);
        }
        Some(guard)
    }

    /// Sleeps until there is a round to run, or until the pool stops.
    fn start_round(&self, worker: usize, meeting: &mut Meeting<J>) {
        // One operation: either `wake` comes later and unparks this thread, or it came earlier. Acquire: or what it
        // announced then could be missed, and this thread would park for ever.
        self.planning.swap(worker, Acquire);
        while !self.stop.load(Relaxed) {
            let shown = self.shown.load(Relaxed) == meeting.round;
            match self.job.plan(&mut meeting.planner, Side::of_round(meeting.round + 1), shown) {
                Next::Sleep(None) => park(),
                Next::Sleep(Some(time)) => park_timeout(time),
                Next::Round { workers } => {
                    if workers > meeting.workers {
                        self.reserve.notify_all();
                    }
                    (meeting.round, meeting.workers, meeting.arrived) = (meeting.round + 1, workers, 0);
                    return;
                }
            }
        }
    }

    fn dismiss(&self) {
        self.stop.store(true, Relaxed);
        self.barrier.abandon();
        // Passing through the mutex means that whoever missed `stop` is already waiting.
        drop(self.meeting.lock());
        self.render_done.notify_all();
        self.reserve.notify_all();
    }
}

/// The worker threads, as their one reader holds them.
pub(crate) struct WorkerPool<J: Job> {
    shared: Arc<Shared<J>>,
    threads: Vec<JoinHandle<()>>,
}

impl<J: Job> WorkerPool<J> {
    /// A pool with no threads yet. Side 0 is passive and holds round 0.
    pub fn new(job: J, planner: J::Planner, most_workers: usize, cores: usize) -> Self {
        let outputs = (0..most_workers).map(|_| None).collect();
        let shared = Shared {
            job,
            state: CachePadded::new(AtomicU8::new(0)),
            passive: (0..most_workers).map(|_| AtomicBool::new(false)).collect(),
            rounds: [AtomicU64::new(0), AtomicU64::new(0)],
            shown: AtomicU64::new(0),
            planning: CachePadded::new(AtomicUsize::new(0)),
            stop: AtomicBool::new(false),
            meeting: Mutex::new(Meeting { planner, outputs, round: 0, workers: 1, arrived: 1 }),
            render_done: Condvar::new(),
            reserve: Condvar::new(),
            barrier: Barrier::new(cores),
        };
        // macOS allocates a condition variable at its first use, which should not be in a frame.
        shared.render_done.notify_one();
        shared.reserve.notify_one();
        Self { shared: Arc::new(shared), threads: Vec::with_capacity(most_workers) }
    }

    pub fn threads(&self) -> usize {
        self.threads.len()
    }

    /// Starts one more thread. It sleeps until a round asks for that many workers.
    pub fn add_worker(&mut self, output: J::Output) -> io::Result<()> {
        let (worker, shared) = (self.threads.len(), self.shared.clone());
        let thread = Builder::new().name(format!("worker {worker}")).spawn(move || {
            // A panic ends the pool. Its round never finishes, so what it left half done is never shown.
            if catch_unwind(AssertUnwindSafe(|| shared.work(worker, output))).is_err() {
                shared.dismiss();
                shared.job.failed();
            }
        })?;
        self.threads.push(thread);
        Ok(())
    }

    /// Has the planner look again. Never blocks.
    pub fn wake(&self) {
        // Not a load, which could name the last planner while the next is about to park. Release: or that one could
        // miss the command or the shown round.
        if let Some(planner) = self.threads.get(self.shared.planning.fetch_or(0, Release)) {
            planner.thread().unpark();
        }
    }

    /// Whether a worker has panicked.
    pub fn has_failed(&self) -> bool {
        self.shared.stop.load(Relaxed)
    }

    /// Opens the newest finished round. Never blocks.
    pub fn begin(&mut self) -> Reading<'_, J> {
        let shared = &*self.shared;
        // Acquire: or this frame's reads would race with the round's writes, and with the flip of the flags.
        let before = shared.state.swap(READING, Acquire);
        if before & WANT_ANY != 0 {
            shared.flip_to(Side(before & Side(true).want() != 0));
        }
        let reading = Reading(shared);
        let round = reading.round();
        if shared.shown.load(Relaxed) != round {
            shared.shown.store(round, Relaxed);
            self.wake();
        }
        reading
    }

    /// Ends the threads, and reads what they leave of the planner. `None` if one had panicked.
    pub fn into_planner<T>(mut self, read: impl FnOnce(&J::Planner) -> T) -> Option<T> {
        let has_failed = self.has_failed();
        self.stop();
        self.shared.meeting.lock().ok().filter(|_| !has_failed).map(|meeting| read(&meeting.planner))
    }

    fn stop(&mut self) {
        self.shared.stop.store(true, Relaxed);
        self.wake();
        self.shared.dismiss();
        for thread in self.threads.drain(..) {
            // Each has caught its own panic.
            let _ = thread.join();
        }
    }
}

impl<J: Job> Drop for WorkerPool<J> {
    fn drop(&mut self) {
        self.stop();
    }
}

/// An open frame. While it lives, nobody writes the passive side and no swap happens.
pub(crate) struct Reading<'a, J: Job>(&'a Shared<J>);

impl<'a, J: Job> Reading<'a, J> {
    pub fn job(&self) -> &'a J {
        &self.0.job
    }

    /// The side of this worker's passive buffer.
    pub fn passive(&self, worker: usize) -> Side {
        Side(self.0.passive[worker].load(Relaxed))
    }

    pub fn round(&self) -> u64 {
        self.0.rounds[self.passive(0).index()].load(Relaxed)
    }
}

impl<J: Job> Drop for Reading<'_, J> {
    fn drop(&mut self) {
        // Release: or this frame's reads would race with the next round's writes to the same side.
        if self.0.state.fetch_and(!READING, Release) & WANT_ANY != 0 {
            self.0.render_done.notify_one();
        }
    }
}
