//! Starts and ends the worker threads.

#![expect(unsafe_code, reason = "gives each helper a number of its own")]

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::handoff::{self, Reader, Reading, Writer};
use super::sync::{Builder, JoinHandle, park, park_timeout};
use super::team::{Dispatcher, Team};

/// What the leader's thread is given.
pub(super) struct LeaderHandles<B, L> {
    pub writer: Writer<B, L>,
    pub dispatcher: Dispatcher,
    pub sleeper: Sleeper,
}

/// How the leader sleeps between rounds.
pub(super) struct Sleeper(Arc<Team>);

impl Sleeper {
    /// Whether the leader should return.
    pub fn is_stopped(&self) -> bool {
        self.0.is_stopped()
    }

    /// Returns after [`WorkerPool::wake`], a newly shown round, a stop, or this long; and sometimes for no reason. A
    /// phase can use up the wake-up, so check for each of these events between the last phase and this call.
    pub fn sleep(&self, time: Option<Duration>) {
        match time {
            Some(time) => park_timeout(time),
            None => park(),
        }
    }
}

/// The worker threads, as their one reader holds them.
pub(super) struct WorkerPool<B, L> {
    reader: Reader<B, L>,
    team: Arc<Team>,
    threads: Vec<JoinHandle<()>>,
}

impl<B: Send + Sync + 'static, L: Send + 'static> WorkerPool<B, L> {
    /// Starts worker 0, which runs `lead`. If that panics the pool stops, the round is never shown, and it calls
    /// `on_failure`.
    pub fn start(
        buffers: [B; 2],
        lent: [L; 2],
        most_workers: usize,
        cores: usize,
        lead: impl FnOnce(LeaderHandles<B, L>) + Send + 'static,
        on_failure: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        let (team, dispatcher) = Team::new(most_workers, cores);
        let (writer, reader) = handoff::pair(buffers, lent, most_workers, team.clone());
        let handles = LeaderHandles { writer, dispatcher, sleeper: Sleeper(team.clone()) };
        let mut pool = Self { reader, team, threads: Vec::with_capacity(most_workers) };
        pool.spawn(|team, _| {
            if catch_unwind(AssertUnwindSafe(|| lead(handles))).is_err() {
                team.stop();
                on_failure();
            }
        })?;
        Ok(pool)
    }

    /// Starts one more worker, which calls `on_start` and then sleeps until a phase has room for it.
    pub fn add_helper(&mut self, on_start: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.spawn(|team, worker| {
            on_start();
            // SAFETY: `spawn` gives each number to one thread, and `start` gave 0 to the leader.
            unsafe { team.serve(worker) }
        })
    }

    fn spawn(&mut self, work: impl FnOnce(&Team, usize) + Send + 'static) -> io::Result<()> {
        let worker = self.threads.len();
        let team = self.team.clone();
        let handle = Builder::new().name(format!("worker {worker}")).spawn(move || work(&team, worker))?;
        self.team.register_thread(worker, handle.thread().clone());
        self.threads.push(handle);
        Ok(())
    }

    pub fn threads(&self) -> usize {
        self.threads.len()
    }

    /// Makes the leader check for work. Never blocks.
    pub fn wake(&self) {
        self.team.wake_leader();
    }

    /// Whether a worker has panicked.
    pub fn has_failed(&self) -> bool {
        self.team.is_stopped()
    }

    /// Opens the newest finished round. Never blocks.
    pub fn begin(&mut self) -> Reading<'_, B, L> {
        self.reader.begin()
    }
}

impl<B, L> Drop for WorkerPool<B, L> {
    fn drop(&mut self) {
        self.team.stop();
        // A frame that was forgotten instead of dropped would hold the leader up for ever.
        drop(self.reader.begin());
        for thread in self.threads.drain(..) {
            // Each thread catches its own panics, so there is no error to report.
            let _ = thread.join();
        }
    }
}
