//! How workers share the blocks of a phase, with no lock.
//!
//! The leader deals the blocks out evenly, as a *range* for each worker, and calls two helpers. Each helper that finds
//! work calls two more, so waking takes a time that grows with the logarithm of their number, and stops when the work is
//! gone. A worker claims blocks from the front of its own range, where its cache is warm from the last phase, and
//! then from the back of the others'. So a slow core takes fewer, and a sleeping one holds nobody up.
//!
//! The end of a phase is the barrier: the leader waits until every block has been reported done. It waits for blocks
//! and not for helpers, so a helper may wake late, in another phase. That is safe because a helper touches nothing of a
//! phase before it has claimed one of that phase's blocks, and the phase cannot end until that block is reported.

#![expect(unsafe_code, reason = "helpers run a closure, on blocks, that are all on the leader's stack")]

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};

use crossbeam_utils::CachePadded;

use super::sync::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, SPINS, Thread, YIELDS, park, spin_loop, yield_now};

pub(crate) const MAX_WORKERS: usize = 256;
/// A phase with more blocks than this is run in several parts.
const MAX_BLOCKS: usize = 512;
const LEADER: usize = 0;
/// Workers wake each other as a binary tree: worker `n` calls workers `2n + 1` and `2n + 2`.
const HELPERS_CALLED: usize = 2;

/// The blocks of one worker that nobody has claimed, in one atomic word.
#[derive(Clone, Copy)]
struct Unclaimed {
    first: u16,
    end: u16,
    /// How many workers take part in this phase. A helper that is left over from a larger phase must not claim a block.
    workers: u16,
}

impl Unclaimed {
    fn from_bits(bits: u64) -> Self {
        Self { first: bits as u16, end: (bits >> 16) as u16, workers: (bits >> 32) as u16 }
    }

    fn is_empty(self) -> bool {
        self.first == self.end
    }

    fn to_bits(self) -> u64 {
        u64::from(self.first) | u64::from(self.end) << 16 | u64::from(self.workers) << 32
    }
}

/// The part of one worker's state that the other workers can reach.
struct WorkerState {
    unclaimed: CachePadded<AtomicU64>,
    is_called: CachePadded<AtomicBool>,
    thread: OnceLock<Thread>,
}

/// What a worker does, given its number, with the blocks that it goes on to claim.
type Job<'a> = &'a (dyn Fn(usize, &mut Claims<'_>) + Sync);

pub(super) struct Team {
    worker_states: Box<[WorkerState]>,
    /// Points to the phase's [`Job`]. Relaxed, like the next two: each is ordered by `unclaimed` or by `unfinished`.
    job: AtomicPtr<()>,
    has_panicked: AtomicBool,
    /// The blocks that have not been reported done.
    unfinished: CachePadded<AtomicUsize>,
    /// Relaxed: it guards no data, and everyone is unparked after it is set.
    is_stopped: AtomicBool,
    cores: usize,
}

impl Team {
    /// A team with no threads yet, and the one handle that can give it work.
    pub fn new(most_workers: usize, cores: usize) -> (Arc<Self>, Dispatcher) {
        let new_state = |_| WorkerState {
            unclaimed: AtomicU64::new(0).into(),
            is_called: AtomicBool::new(false).into(),
            thread: OnceLock::new(),
        };
        let team = Arc::new(Self {
            worker_states: (0..most_workers.min(MAX_WORKERS)).map(new_state).collect(),
            job: AtomicPtr::new(std::ptr::null_mut()),
            has_panicked: AtomicBool::new(false),
            unfinished: AtomicUsize::new(0).into(),
            is_stopped: AtomicBool::new(false),
            cores,
        });
        (team.clone(), Dispatcher(team))
    }

    /// Says which thread a worker is, before any phase has that many workers.
    pub fn register_thread(&self, worker: usize, thread: Thread) {
        assert!(self.worker_states[worker].thread.set(thread).is_ok(), "two threads in one seat");
    }

    pub fn wake_leader(&self) {
        self.unpark(LEADER);
    }

    fn unpark(&self, worker: usize) {
        if let Some(thread) = self.worker_states[worker].thread.get() {
            thread.unpark();
        }
    }

    /// Ends the helpers. A phase that is under way is finished, if need be by the leader alone.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
        for worker in 0..self.worker_states.len() {
            self.unpark(worker);
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// A helper's main loop. It returns when the team is stopped.
    ///
    /// # Safety
    /// No other thread may serve as this `worker`, which must not be 0.
    pub unsafe fn serve(&self, worker: usize) {
        let state = &self.worker_states[worker];
        let own_range = || Unclaimed::from_bits(state.unclaimed.load(Relaxed));
        let has_blocks = || !own_range().is_empty();
        loop {
            // Acquire: or the ranges that this helper was called for could still look empty.
            while !state.is_called.swap(false, Acquire) {
                if self.is_stopped() {
                    return;
                }
                park();
            }
            // The next phase usually follows within microseconds.
            loop {
                let workers = usize::from(own_range().workers);
                self.take_part(worker, workers);
                if !self.spin_until(workers, has_blocks) {
                    break;
                }
            }
        }
    }

    /// Polls `is_over` for a short while, before a worker sleeps. Returns whether it became true.
    ///
    /// With more workers than cores, waking a sleeper would push another off its core in the middle of a block. So the
    /// workers then spin for less time, and after that they yield to each other but stay awake.
    fn spin_until(&self, workers: usize, is_over: impl Fn() -> bool) -> bool {
        let (spins, yields) = if workers > self.cores { (SPINS.div_ceil(2), YIELDS) } else { (SPINS, 0) };
        for turn in 0..spins + yields {
            if is_over() {
                return true;
            }
            if turn < spins { spin_loop() } else { yield_now() }
        }
        false
    }

    /// Runs blocks until none is left to claim.
    fn take_part(&self, worker: usize, workers: usize) {
        let mut claims = Claims { team: self, worker, workers, ranges_emptied: 0, first_claim: None, claimed: 0 };
        claims.first_claim = claims.next();
        if claims.first_claim.is_none() {
            return;
        }
        for helper in (HELPERS_CALLED * worker + 1..claims.workers).take(HELPERS_CALLED) {
            // Release: see `serve`.
            self.worker_states[helper].is_called.swap(true, Release);
            self.unpark(helper);
        }
        // SAFETY: the claim is of the phase that stored this pointer, and ordered after that store.
        // `Dispatcher::run_job` keeps the job alive until the claim is reported below.
        let job = unsafe { *self.job.load(Relaxed).cast::<Job<'_>>() };
        if catch_unwind(AssertUnwindSafe(|| job(worker, &mut claims))).is_err() {
            self.has_panicked.store(true, Relaxed);
        }
        // After a panic, the blocks that are left must still be counted off.
        while claims.next().is_some() {}
        // Release: or the leader would race with these blocks' writes.
        let was_last = self.unfinished.fetch_sub(claims.claimed, Release) == claims.claimed;
        if was_last && worker != LEADER {
            self.wake_leader();
        }
    }
}

/// The numbers of the blocks that one worker wins in one phase.
struct Claims<'a> {
    team: &'a Team,
    worker: usize,
    workers: usize,
    /// A worker empties its own range first, and then the ranges of the workers after it.
    ranges_emptied: usize,
    /// The block that was claimed before the job was read, until the job takes it.
    first_claim: Option<usize>,
    claimed: usize,
}

impl Iterator for Claims<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if let Some(block) = self.first_claim.take() {
            return Some(block);
        }
        while self.ranges_emptied < self.workers {
            let is_own = self.ranges_emptied == 0;
            let owner = (self.worker + self.ranges_emptied) % self.workers;
            let take_one = |bits| {
                let range = Unclaimed::from_bits(bits);
                if range.is_empty() || self.worker >= usize::from(range.workers) {
                    None
                } else if is_own {
                    Some(Unclaimed { first: range.first + 1, ..range }.to_bits())
                } else {
                    Some(Unclaimed { end: range.end - 1, ..range }.to_bits())
                }
            };
            // Acquire: or the block would race with the leader's writing of it, and with the phases before.
            match self.team.worker_states[owner].unclaimed.fetch_update(Acquire, Relaxed, take_one) {
                Ok(before) => {
                    let range = Unclaimed::from_bits(before);
                    self.claimed += 1;
                    return Some(usize::from(if is_own { range.first } else { range.end - 1 }));
                }
                Err(_) => self.ranges_emptied += 1,
            }
        }
        None
    }
}

/// Values that threads take out by number.
struct Slots<'a, T>(*mut [Option<T>], std::marker::PhantomData<&'a mut [Option<T>]>);

// SAFETY: each value is reached by one thread at a time, as the callers of `get` promise.
unsafe impl<T: Send> Sync for Slots<'_, T> {}

impl<'a, T> Slots<'a, T> {
    /// Moves as many `values` into `storage` as fit.
    fn fill(storage: &'a mut [Option<T>], values: impl Iterator<Item = T>) -> Self {
        let mut count = 0;
        for (slot, value) in storage.iter_mut().zip(values) {
            *slot = Some(value);
            count += 1;
        }
        Self(&raw mut storage[..count], std::marker::PhantomData)
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    /// # Safety
    /// Nothing else may use this slot while the result lives.
    #[expect(clippy::mut_from_ref, reason = "the caller vouches for the slot")]
    unsafe fn get(&self, index: usize) -> &mut Option<T> {
        assert!(index < self.len());
        // SAFETY: the slot is within the borrowed storage, and the caller has it alone.
        unsafe { &mut *self.0.cast::<Option<T>>().add(index) }
    }
}

/// Gives a team its phases. Each team has one, and the thread that holds it is worker 0.
pub(super) struct Dispatcher(Arc<Team>);

impl Dispatcher {
    /// Runs a phase on as many workers as there are `scratches`, and returns when every block is done.
    ///
    /// Each worker that claims any blocks calls `work`, with its own scratch and an iterator over the blocks that it
    /// claims.
    ///
    /// # Panics
    /// If a call of `work` panics. The panic is raised once all other calls have ended.
    pub fn run<S: Send, B: Send>(
        &mut self,
        mut scratches: impl ExactSizeIterator<Item = S>,
        blocks: impl Iterator<Item = B>,
        work: impl Fn(&mut S, &mut dyn Iterator<Item = B>) + Sync,
    ) {
        let mut blocks = blocks.peekable();
        if scratches.len() <= 1 {
            return work(&mut scratches.next().expect("a phase has a worker"), &mut blocks);
        }
        let mut scratch_storage = [const { None }; MAX_WORKERS];
        let mut block_storage = [const { None }; MAX_BLOCKS];
        let scratches = Slots::fill(&mut scratch_storage[..self.0.worker_states.len()], scratches);
        while blocks.peek().is_some() {
            let blocks = Slots::fill(&mut block_storage, &mut blocks);
            self.run_job(scratches.len().min(blocks.len()), blocks.len(), &|worker, claims| {
                // SAFETY: one thread has each worker's number, and is in one call of `work` at a time.
                let scratch = unsafe { scratches.get(worker) }.as_mut().expect("the slot was filled");
                // SAFETY: each block is claimed once.
                let take = |block| unsafe { blocks.get(block) }.take().expect("the slot was filled");
                work(scratch, &mut claims.map(take));
            });
        }
    }

    fn run_job(&mut self, workers: usize, blocks: usize, job: Job<'_>) {
        let team = &*self.0;
        team.job.store((&raw const job).cast_mut().cast(), Relaxed);
        team.unfinished.store(blocks, Relaxed);
        for (worker, state) in team.worker_states[..workers].iter().enumerate() {
            let [first, end] = [worker, worker + 1].map(|edge| (edge * blocks / workers) as u16);
            // Release: see `Claims::next`.
            state.unclaimed.store(Unclaimed { first, end, workers: workers as u16 }.to_bits(), Release);
        }
        team.take_part(LEADER, workers);

        // Acquire: see `take_part`.
        let is_over = || team.unfinished.load(Acquire) == 0;
        if !team.spin_until(workers, is_over) {
            while !is_over() {
                park();
            }
        }
        if team.has_panicked.load(Relaxed) {
            resume_unwind(Box::new("a block of the phase panicked"));
        }
    }
}
