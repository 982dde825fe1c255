//! A job with the simulation's pattern of access, and the readers that the models run.

use std::sync::Arc;

use loom::cell::Cell;
use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::barrier::Abandoned;
use super::handoff::{Active, Job, Next, Side, WorkerPool};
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

#[derive(Clone, Copy, Default)]
struct Setup {
    /// The number of workers in each round.
    rounds: &'static [usize],
    lockstep: bool,
    /// With any, the workers draw: they wait for each other so often, and then write lent memory.
    barriers: usize,
    /// The phase of the last round in which its last worker panics.
    panics_in: Option<usize>,
}

/// Each worker reads all of the passive side, and writes the round's number to its active buffer.
struct Stamps {
    setup: Setup,
    signals: Arc<Signals>,
    planned: Watched,
    buffers: [[Watched; MOST_WORKERS]; 2],
    headers: [Watched; 2],
    /// What each worker leaves for the next phase, in two sets that take turns.
    records: [[Watched; MOST_WORKERS]; 2],
    /// Which of `loans` each side holds. The reader has the third.
    lent: [Watched; 2],
    loans: [[Watched; MOST_WORKERS]; 3],
}

impl Stamps {
    fn workers_in(&self, round: usize) -> usize {
        round.checked_sub(1).map_or(0, |index| self.setup.rounds[index])
    }

    fn draw(&self, active: &Active<'_>, round: usize) -> Result<(), Abandoned> {
        let (worker, workers) = (active.worker(), active.workers());
        assert_eq!(workers, self.workers_in(round));
        for phase in 0..=self.setup.barriers {
            if (Some(phase), round, worker + 1) == (self.setup.panics_in, self.setup.rounds.len(), workers) {
                std::panic::resume_unwind(Box::new("a worker's panic"));
            }
            if phase < self.setup.barriers {
                let (records, stamp) = (&self.records[phase % 2], 10 * round + phase);
                records[worker].0.set(stamp);
                active.end_phase()?;
                assert!(records[..workers].iter().all(|record| record.0.get() == stamp));
            }
        }
        self.loans[self.lent[active.side().index()].0.get()][worker].0.set(round);
        Ok(())
    }
}

impl Job for Stamps {
    type Planner = ();
    type Output = usize;

    fn plan(&self, (): &mut (), side: Side, shown: bool) -> Next {
        assert!(self.lent[side.index()].0.get() < self.loans.len());
        let done = self.planned.0.get();
        if done >= self.signals.allowed.load(Relaxed) || (self.setup.lockstep && !shown) {
            return Next::Sleep(None);
        }
        self.planned.0.set(done + 1);
        Next::Round { workers: self.setup.rounds[done] }
    }

    fn compute(&self, active: &Active<'_>, output: &mut usize) -> Result<(), Abandoned> {
        assert!(active.is_first_access());
        *output = self.planned.0.get();
        for buffer in &self.buffers[active.side().other().index()][..self.workers_in(*output - 1)] {
            assert_eq!(buffer.0.get(), *output - 1);
        }
        self.buffers[active.side().index()][active.worker()].0.set(*output);
        if self.setup.barriers > 0 { self.draw(active, *output) } else { Ok(()) }
    }

    fn finish(&self, (): &mut (), active: &Active<'_>, outputs: &[Option<usize>]) {
        let round = self.planned.0.get();
        assert_eq!(outputs, &[Some(round); MOST_WORKERS][..self.workers_in(round)]);
        self.headers[active.side().index()].0.set(round);
    }

    fn published(&self, (): &()) {
        self.signals.published.notify();
    }

    fn failed(&self) {
        self.signals.published.notify();
    }
}

/// The reading end, with the loan that it has in hand.
struct Reader {
    pool: WorkerPool<Stamps>,
    signals: Arc<Signals>,
    spare: usize,
    shown: usize,
}

impl Reader {
    fn start(setup: Setup, allowed: usize) -> Self {
        let cell = |value| Watched(Cell::new(value));
        let cells = || [0; MOST_WORKERS].map(cell);
        let signals = Arc::new(Signals { allowed: AtomicUsize::new(allowed), published: Token::default() });
        let job = Stamps {
            setup,
            signals: signals.clone(),
            planned: cell(0),
            buffers: [cells(), cells()],
            headers: [0, 0].map(cell),
            records: [cells(), cells()],
            lent: [0, 1].map(cell),
            loans: [cells(), cells(), cells()],
        };
        let most = *setup.rounds.iter().max().unwrap();
        let mut pool = WorkerPool::new(job, (), most, MOST_WORKERS);
        while pool.threads() < most {
            pool.add_worker(0).unwrap();
        }
        Self { pool, signals, spare: 2, shown: 0 }
    }

    /// Draws one frame, and returns how many rounds it is after the last.
    fn draw(&mut self) -> usize {
        let reading = self.pool.begin();
        let job = reading.job();
        let round = job.headers[reading.passive(0).index()].0.get();
        assert_eq!(reading.round(), round as u64);
        for worker in 0..job.workers_in(round) {
            assert_eq!(job.buffers[reading.passive(worker).index()][worker].0.get(), round, "a mixed frame");
        }
        let jump = round.checked_sub(std::mem::replace(&mut self.shown, round)).expect("time ran backwards");
        if jump > 0 && job.setup.barriers > 0 {
            self.spare = job.lent[reading.passive(0).index()].0.replace(self.spare);
            drop(reading);
            // The GPU reads what was taken after the frame has ended, while the workers go on.
            let bands = &job.loans[self.spare][..job.workers_in(round)];
            assert!(bands.iter().all(|band| band.0.get() == round), "a mixed picture");
        }
        jump
    }

    /// Draws until round `last` or a failure, and returns the longest jump between two frames.
    ///
    /// Spinning would give loom too many paths, so the reader sleeps when it has seen nothing new. That
    /// orders it after the workers, which is why it first draws a frame without having slept.
    fn draw_until(&mut self, last: usize) -> usize {
        let mut longest = 0;
        loop {
            let jump = self.draw();
            longest = longest.max(jump);
            if self.shown == last || (jump == 0 && self.pool.has_failed()) {
                return longest;
            } else if jump == 0 {
                self.signals.published.wait();
            }
        }
    }
}

fn run_to_the_end(setup: Setup) -> usize {
    let mut reader = Reader::start(setup, setup.rounds.len());
    let jump = reader.draw_until(setup.rounds.len());
    assert_eq!(reader.pool.into_planner(|()| reader.shown), Some(setup.rounds.len()));
    jump
}

pub fn run_free(rounds: &'static [usize]) {
    run_to_the_end(Setup { rounds, ..Setup::default() });
}

pub fn run_in_lockstep(rounds: &'static [usize]) {
    assert_eq!(run_to_the_end(Setup { rounds, lockstep: true, ..Setup::default() }), 1);
}

pub fn run_on_command(rounds: &'static [usize]) {
    let mut reader = Reader::start(Setup { rounds, ..Setup::default() }, 0);
    for round in 1..=rounds.len() {
        reader.signals.allowed.store(round, Relaxed);
        reader.pool.wake();
        reader.draw_until(round);
        assert_eq!(reader.shown, round);
    }
}

pub fn stop_early(rounds: &'static [usize]) {
    Reader::start(Setup { rounds, ..Setup::default() }, rounds.len()).draw();
}

pub fn draw_in_phases(rounds: &'static [usize], barriers: usize) {
    run_to_the_end(Setup { rounds, barriers, ..Setup::default() });
}

pub fn stop_in_phases(rounds: &'static [usize]) {
    Reader::start(Setup { rounds, barriers: 2, ..Setup::default() }, rounds.len()).draw();
}

pub fn panic_in_phase(rounds: &'static [usize], phase: usize) {
    let mut reader =
        Reader::start(Setup { rounds, barriers: 2, panics_in: Some(phase), ..Setup::default() }, rounds.len());
    reader.draw_until(rounds.len());
    reader.draw();
    assert!(reader.pool.has_failed() && reader.shown < rounds.len());
}
