//! A job with the simulation's pattern of access, and the readers that the models run.

use std::sync::Arc;

use loom::cell::Cell;
use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::handoff::{Active, WorkerPool, Job, Next};
use super::sync::Token;

const MOST_WORKERS: usize = 3;

/// loom's `Cell` reports any race, which is the point of sharing it.
struct Watched(Cell<usize>);

#[expect(unsafe_code, reason = "loom checks every access")]
// SAFETY: loom runs one thread at a time.
unsafe impl Sync for Watched {}

struct Signals {
    /// How many rounds have been asked for. Relaxed: the hand-off alone must make it visible.
    allowed: AtomicUsize,
    published: Token,
}

/// Each worker reads all of the passive side, and writes the round's number to its active buffer.
struct Stamps {
    /// The number of workers in each round.
    rounds: &'static [usize],
    lockstep: bool,
    signals: Arc<Signals>,
    planned: Watched,
    buffers: [[Watched; MOST_WORKERS]; 2],
    headers: [Watched; 2],
}

impl Stamps {
    fn workers_in(&self, round: usize) -> usize {
        round.checked_sub(1).map_or(0, |index| self.rounds[index])
    }
}

impl Job for Stamps {
    type Planner = ();
    type Output = usize;

    fn plan(&self, (): &mut (), shown: bool) -> Next {
        let done = self.planned.0.get();
        if done >= self.signals.allowed.load(Relaxed) || (self.lockstep && !shown) {
            return Next::Sleep(None);
        }
        self.planned.0.set(done + 1);
        Next::Round { workers: self.rounds[done] }
    }

    fn compute(&self, active: &mut Active, output: &mut usize) {
        *output = self.planned.0.get();
        for buffer in &self.buffers[active.side().other().index()][..self.workers_in(*output - 1)] {
            assert_eq!(buffer.0.get(), *output - 1);
        }
        self.buffers[active.side().index()][active.worker()].0.set(*output);
    }

    fn finish(&self, (): &mut (), active: &Active, outputs: &[Option<usize>]) {
        let round = self.planned.0.get();
        assert_eq!(outputs, &[Some(round); MOST_WORKERS][..self.workers_in(round)]);
        self.headers[active.side().index()].0.set(round);
    }

    fn published(&self, (): &()) {
        self.signals.published.notify();
    }
}

fn start(rounds: &'static [usize], lockstep: bool, allowed: usize) -> (WorkerPool<Stamps>, Arc<Signals>) {
    let cell = || Watched(Cell::new(0));
    let signals = Arc::new(Signals { allowed: AtomicUsize::new(allowed), published: Token::default() });
    let buffers = [(); 2].map(|()| [cell(), cell(), cell()]);
    let job =
        Stamps { rounds, lockstep, signals: signals.clone(), planned: cell(), buffers, headers: [cell(), cell()] };
    let most = *rounds.iter().max().unwrap();
    let mut pool = WorkerPool::new(job, (), most);
    while pool.threads() < most {
        pool.add_worker(0).unwrap();
    }
    (pool, signals)
}

/// Draws one frame, and returns its round.
fn draw(pool: &mut WorkerPool<Stamps>) -> usize {
    let reading = pool.begin();
    let job = reading.job();
    let round = job.headers[reading.passive(0).index()].0.get();
    assert_eq!(reading.round(), round as u64);
    for worker in 0..job.workers_in(round) {
        assert_eq!(job.buffers[reading.passive(worker).index()][worker].0.get(), round, "a mixed frame");
    }
    round
}

/// Draws until round `last`, and returns the longest jump between two frames.
///
/// Spinning would give loom too many paths, so the reader sleeps when it has seen nothing new. That
/// orders it after the workers, which is why it first draws a frame without having slept.
fn draw_until(pool: &mut WorkerPool<Stamps>, signals: &Signals, last: usize) -> usize {
    let (mut shown, mut jump) = (0, 0);
    loop {
        let round = draw(pool);
        jump = jump.max(round.checked_sub(shown).expect("time ran backwards"));
        if round == last {
            return jump;
        } else if round == shown {
            signals.published.wait();
        }
        shown = round;
    }
}

pub fn run_free(rounds: &'static [usize]) {
    let (mut pool, signals) = start(rounds, false, rounds.len());
    draw_until(&mut pool, &signals, rounds.len());
    assert!(!pool.has_failed());
}

pub fn run_in_lockstep(rounds: &'static [usize]) {
    let (mut pool, signals) = start(rounds, true, rounds.len());
    assert_eq!(draw_until(&mut pool, &signals, rounds.len()), 1);
}

pub fn run_on_command(rounds: &'static [usize]) {
    let (mut pool, signals) = start(rounds, false, 0);
    for round in 1..=rounds.len() {
        signals.allowed.store(round, Relaxed);
        pool.wake();
        draw_until(&mut pool, &signals, round);
    }
}

pub fn stop_early(rounds: &'static [usize]) {
    draw(&mut start(rounds, false, rounds.len()).0);
}
