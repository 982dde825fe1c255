//! Jobs with the simulation's pattern of access, and the readers that the models run.

use std::sync::Arc;
use std::time::Duration;

use loom::cell::Cell;
use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use loom::sync::{Condvar, Mutex};

use super::handoff::Sides;
use super::meeting::{InOrder, Meeting};
use super::pool::{LeaderHandles, WorkerPool};
use super::sync::Token;
use super::team::Dispatcher;

const MOST_WORKERS: usize = 4;

/// loom's `Cell` reports any race, which is the point of sharing it.
struct Watched(Cell<usize>);

#[expect(unsafe_code, reason = "loom checks every access")]
// SAFETY: loom runs one thread at a time.
unsafe impl Sync for Watched {}

/// A cell for each worker or block.
type Stamps = [Watched; MOST_WORKERS];

fn stamps() -> Stamps {
    std::array::from_fn(|_| Watched(Cell::new(0)))
}

struct Signals {
    /// How many rounds have been asked for. Relaxed: waking the leader must be enough to make it visible.
    allowed: AtomicUsize,
    published: Token,
}

#[derive(Clone, Copy, Default)]
struct Setup {
    /// The number of workers in each round.
    rounds: &'static [usize],
    lockstep: bool,
    /// The share of the last round that panics.
    panics_in: Option<usize>,
}

impl Setup {
    fn workers_in(self, round: usize) -> usize {
        round.checked_sub(1).map_or(0, |index| self.rounds[index])
    }

    fn lead(
        self,
        signals: &Signals,
        LeaderHandles { mut writer, mut dispatcher, sleeper }: LeaderHandles<Stamps, Stamps>,
    ) {
        let meeting = Meeting::new();
        let mut round = 0;
        while !sleeper.is_stopped() {
            if round >= signals.allowed.load(Relaxed) || (self.lockstep && !writer.is_shown()) {
                sleeper.sleep(None);
                continue;
            }
            round += 1;
            self.compute(round, writer.sides(), &mut dispatcher, &meeting);
            writer = writer.publish(&meeting, || signals.published.notify());
        }
    }

    /// Each share reads all of the passive side, writes the round's number to its buffer and its loan, and hands in.
    fn compute(self, round: usize, sides: Sides<'_, Stamps, Stamps>, dispatcher: &mut Dispatcher, meeting: &Meeting) {
        let Sides { passive, active, lent } = sides;
        let workers = self.workers_in(round);
        let handed_in = Watched(Cell::new(0));
        let handed_in = &handed_in;
        let results =
            InOrder::<_, _, MOST_WORKERS>::new(meeting, |share| assert_eq!(handed_in.0.replace(share + 1), share));
        dispatcher.run(0..workers, 0..workers, |_, shares| {
            for share in shares {
                if round == self.rounds.len() && self.panics_in == Some(share) {
                    std::panic::resume_unwind(Box::new("a worker's panic"));
                }
                assert!(passive[..self.workers_in(round - 1)].iter().all(|stamp| stamp.0.get() == round - 1));
                active[share].0.set(round);
                lent[share].0.set(round);
                results.hand_in(share, share);
            }
        });
        assert_eq!(handed_in.0.get(), workers);
    }
}

fn start_pool(
    workers: usize,
    signals: &Arc<Signals>,
    lead: impl FnOnce(&Signals, LeaderHandles<Stamps, Stamps>) + Send + 'static,
) -> WorkerPool<Stamps, Stamps> {
    let (leaders, on_failure) = (signals.clone(), signals.clone());
    let mut pool = WorkerPool::start(
        [stamps(), stamps()],
        [stamps(), stamps()],
        workers,
        MOST_WORKERS,
        move |handles| lead(&leaders, handles),
        move || on_failure.published.notify(),
    )
    .unwrap();
    while pool.threads() < workers {
        pool.add_helper(|| ()).unwrap();
    }
    pool
}

/// The reading end, with the loan that it has in hand.
struct Reader {
    setup: Setup,
    pool: WorkerPool<Stamps, Stamps>,
    signals: Arc<Signals>,
    spare: Stamps,
    shown: usize,
}

impl Reader {
    fn start(setup: Setup, allowed: usize) -> Self {
        let signals = Arc::new(Signals { allowed: AtomicUsize::new(0), published: Token::default() });
        let workers = *setup.rounds.iter().max().unwrap();
        let pool = start_pool(workers, &signals, move |signals, handles| setup.lead(signals, handles));
        let reader = Self { setup, pool, signals, spare: stamps(), shown: 0 };
        reader.allow(allowed);
        reader
    }

    fn allow(&self, rounds: usize) {
        self.signals.allowed.store(rounds, Relaxed);
        self.pool.wake();
    }

    /// Draws one frame, and returns how many rounds it is after the last.
    fn draw(&mut self) -> usize {
        let mut reading = self.pool.begin();
        let round = reading.round() as usize;
        let workers = self.setup.workers_in(round);
        for worker in 0..workers {
            assert_eq!(reading.buffer(worker)[worker].0.get(), round, "a mixed frame");
        }
        let jump = round.checked_sub(std::mem::replace(&mut self.shown, round)).expect("time ran backwards");
        if jump > 0 {
            std::mem::swap(reading.lent(), &mut self.spare);
            drop(reading);
            // The GPU reads what was taken after the frame has ended, while the workers go on.
            assert!(self.spare[..workers].iter().all(|band| band.0.get() == round), "a mixed picture");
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
    assert_eq!(reader.shown, setup.rounds.len());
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
        reader.allow(round);
        reader.draw_until(round);
        assert_eq!(reader.shown, round);
    }
}

pub fn stop_early(rounds: &'static [usize]) {
    Reader::start(Setup { rounds, ..Setup::default() }, rounds.len()).draw();
}

pub fn forget_frames(rounds: &'static [usize]) {
    let mut reader = Reader::start(Setup { rounds, ..Setup::default() }, rounds.len());
    for _ in 0..2 {
        let reading = reader.pool.begin();
        assert_eq!(reading.buffer(0)[0].0.get(), reading.round() as usize);
        std::mem::forget(reading);
    }
}

pub fn panic_in_share(rounds: &'static [usize], share: usize) {
    let mut reader = Reader::start(Setup { rounds, panics_in: Some(share), ..Setup::default() }, rounds.len());
    reader.draw_until(rounds.len());
    reader.draw();
    assert!(reader.pool.has_failed() && reader.shown < rounds.len());
}

/// Has the leader of so many workers run `phases`, with no reader in the way.
fn lead_alone(workers: usize, phases: impl FnOnce(&mut Dispatcher) + Send + 'static) {
    let signals = Arc::new(Signals { allowed: AtomicUsize::new(0), published: Token::default() });
    let pool = start_pool(workers, &signals, |signals, LeaderHandles { mut dispatcher, sleeper, .. }| {
        while signals.allowed.load(Relaxed) == 0 {
            sleeper.sleep(Some(Duration::MAX));
        }
        phases(&mut dispatcher);
        signals.published.notify();
    });
    signals.allowed.store(1, Relaxed);
    pool.wake();
    signals.published.wait();
    assert!(!pool.has_failed());
}

pub struct Phase {
    pub workers: usize,
    pub blocks: usize,
}

/// Each block reads all that the phase before wrote, and counts itself in a cell of its own and in its worker's scratch.
pub fn run_phases(phases: &'static [Phase]) {
    lead_alone(phases.iter().map(|phase| phase.workers).max().unwrap(), move |dispatcher| {
        let (mut before, mut blocks_before) = (stamps(), 0);
        for &Phase { workers, blocks } in phases {
            let (runs, scratches) = (stamps(), stamps());
            dispatcher.run(scratches[..workers].iter(), runs[..blocks].iter(), |scratch, blocks| {
                for block in blocks {
                    assert!(before[..blocks_before].iter().all(|run| run.0.get() == 1));
                    block.0.set(block.0.get() + 1);
                    scratch.0.set(scratch.0.get() + 1);
                }
            });
            assert!(runs[..blocks].iter().all(|run| run.0.get() == 1));
            assert_eq!(scratches.iter().map(|scratch| scratch.0.get()).sum::<usize>(), blocks);
            (before, blocks_before) = (runs, blocks);
        }
    });
}

/// A helper that is never woken would otherwise go unseen, since the leader takes its blocks. Here each block waits for
/// all the others to begin.
pub fn meet_in_blocks(workers: usize, phases: usize) {
    lead_alone(workers, move |dispatcher| {
        for _ in 0..phases {
            let (begun, all_begun) = (Mutex::new(0), Condvar::new());
            dispatcher.run(0..workers, 0..workers, |_, blocks| {
                for _ in blocks {
                    let mut count = begun.lock().unwrap();
                    *count += 1;
                    all_begun.notify_all();
                    while *count < workers {
                        count = all_begun.wait(count).unwrap();
                    }
                }
            });
        }
    });
}
