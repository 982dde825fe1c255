//! Runs a round's phases on the team: decides how many workers take part, and times them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;

use super::balance::Balance;
use super::config::Config;
use super::meeting::{InOrder, Meeting};
use super::report::Profile;
use super::team::{Dispatcher, MAX_WORKERS};
use crate::platform::cpu_time::thread_cpu_time;
use crate::platform::host::usable_cores;
use crate::sim::{Cost, Executor};

/// One worker's times. Each worker writes its own log.
#[derive(Clone, Copy, Default)]
struct WorkerLog {
    /// Its time on blocks in this round, on the wall clock.
    busy: Duration,
    /// This field and the next two are CPU times of the last phase. Only a profiled round fills them.
    cpu_time: Duration,
    longest_block: Duration,
    ended_at: Option<Duration>,
}

impl WorkerLog {
    /// Runs and times the `blocks`. Reading the CPU clock is a system call, so single blocks use the wall clock.
    fn time<B>(&mut self, is_profiled: bool, blocks: &mut dyn Iterator<Item = B>, mut work: impl FnMut(B)) {
        if !is_profiled {
            let started = Instant::now();
            blocks.for_each(work);
            self.busy += started.elapsed();
            return;
        }
        let cpu_started = thread_cpu_time();
        let started = Instant::now();
        let mut last = started;
        let mut longest = Duration::ZERO;
        let mut count = 0;
        for block in blocks {
            work(block);
            let now = Instant::now();
            longest = longest.max(now - last);
            last = now;
            count += 1;
        }
        let cpu_ended = thread_cpu_time();
        let wall_time = last - started;
        let cpu_time = cpu_ended.saturating_sub(cpu_started);
        // If the thread lost its core, the interrupted block looks the longest. So that lost time is taken off.
        let preempted = wall_time.saturating_sub(cpu_time);
        let mean_block = cpu_time.min(wall_time) / count.max(1);
        self.longest_block = self.longest_block.max(longest.saturating_sub(preempted)).max(mean_block);
        self.busy += wall_time;
        self.cpu_time += cpu_time;
        self.ended_at = Some(cpu_ended);
    }
}

/// The CPU time of a round so far.
#[derive(Default)]
struct CpuAccount {
    /// The leader's clock at the start.
    started: Duration,
    leader_on_blocks: Duration,
    leader_waiting: Duration,
    helpers_on_blocks: Duration,
    longest_blocks: Duration,
    /// Any worker may hand in results, but only one at a time, so this time counts as serial.
    handing_in: Duration,
}

pub(super) struct Scheduler {
    dispatcher: Dispatcher,
    meeting: Arc<Meeting>,
    balance: Balance,
    work_per_worker: Cost,
    threads: usize,
    /// How many of the threads this round uses so far.
    workers: usize,
    logs: Box<[CachePadded<WorkerLog>]>,
    share_times: Vec<Duration>,
    barriers: u32,
    /// This round's time in phases, on the wall clock.
    parallel_time: Duration,
    /// `None` unless rounds are profiled.
    cpu: Option<CpuAccount>,
    #[cfg(test)]
    hooks: super::config::TestHooks,
    /// The step that the hooks are called with.
    #[cfg(test)]
    hook_step: u64,
}

impl Scheduler {
    pub fn new(config: &Config, dispatcher: Dispatcher, meeting: Arc<Meeting>) -> Self {
        Self {
            dispatcher,
            meeting,
            balance: Balance::new(usable_cores()),
            work_per_worker: config.work_per_worker,
            threads: 1,
            workers: 1,
            logs: vec![CachePadded::default(); MAX_WORKERS].into(),
            share_times: Vec::with_capacity(MAX_WORKERS),
            barriers: 0,
            parallel_time: Duration::ZERO,
            cpu: config.is_profiled.then(CpuAccount::default),
            #[cfg(test)]
            hooks: config.hooks.clone(),
            #[cfg(test)]
            hook_step: 0,
        }
    }

    #[cfg(test)]
    pub fn set_hook_step(&mut self, step: u64) {
        self.hook_step = step;
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The pool must already have started this many threads.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
        self.begin_round();
        self.balance.reset();
    }

    pub fn begin_round(&mut self) {
        self.logs[..self.workers].fill(CachePadded::default());
        self.workers = 1;
        self.barriers = 0;
        self.parallel_time = Duration::ZERO;
        if let Some(cpu) = &mut self.cpu {
            *cpu = CpuAccount { started: thread_cpu_time(), ..CpuAccount::default() };
        }
    }

    pub fn barriers(&self) -> u32 {
        self.barriers
    }

    pub fn parallel_time(&self) -> Duration {
        self.parallel_time
    }

    /// How long each of the round's workers has been on blocks.
    pub fn busy_times(&self) -> impl ExactSizeIterator<Item = Duration> + Clone {
        self.logs[..self.workers].iter().map(|log| log.busy)
    }

    /// The profile of a round that has taken `wall_time` so far.
    pub fn profile(&self, wall_time: Duration) -> Option<Profile> {
        let cpu = self.cpu.as_ref()?;
        let leader_working = thread_cpu_time().saturating_sub(cpu.started + cpu.leader_waiting);
        let serial = leader_working.saturating_sub(cpu.leader_on_blocks) + cpu.handing_in;
        let work = leader_working + cpu.helpers_on_blocks;
        let waiting = wall_time.saturating_sub(work / self.workers as u32);
        Some(Profile { work, span: serial + cpu.longest_blocks, waiting })
    }

    /// On more cores, each of the `blocks` would be cut into up to `finest_per_block` parts. The profile's span allows
    /// for that.
    fn run_phase<S: Send, B: Send>(
        &mut self,
        scratch: &mut [S],
        blocks: impl Iterator<Item = B>,
        finest_per_block: f64,
        work: impl Fn(&mut S, B) + Sync,
    ) {
        let mut blocks = blocks.peekable();
        if blocks.peek().is_none() {
            return;
        }
        let is_profiled = self.cpu.is_some();
        let logs = &mut self.logs[..self.workers];
        let started = Instant::now();
        self.dispatcher.run(logs.iter_mut().zip(scratch), blocks, |(log, scratch), blocks| {
            log.time(is_profiled, blocks, |block| work(scratch, block));
        });
        self.parallel_time += started.elapsed();
        self.barriers += 1;

        let Some(cpu) = &mut self.cpu else { return };
        let has_helpers = logs.len() > 1;
        if has_helpers && let Some(ended_at) = logs[0].ended_at {
            cpu.leader_waiting += thread_cpu_time().saturating_sub(ended_at);
        }
        cpu.leader_on_blocks += logs[0].cpu_time;
        cpu.helpers_on_blocks += logs[1..].iter().map(|log| log.cpu_time).sum::<Duration>();
        let longest = logs.iter().map(|log| log.longest_block).max().unwrap_or_default();
        cpu.longest_blocks += longest.div_f64(finest_per_block.max(1.0));
        for log in logs.iter_mut().filter(|log| log.ended_at.is_some()) {
            **log = WorkerLog { busy: log.busy, ..WorkerLog::default() };
        }
    }
}

impl Executor for Scheduler {
    /// The number of workers only grows within a round, because a worker that is already awake costs little to keep.
    fn recruit(&mut self, cost: Cost) {
        let paid_for = cost.0.checked_div(self.work_per_worker.0).unwrap_or(u64::MAX);
        self.workers = self.workers.max(paid_for.min(self.threads as u64) as usize);
    }

    fn speeds(&self) -> &[f32] {
        self.balance.speeds(self.workers)
    }

    fn run_with<S: Send, B: Send>(
        &mut self,
        scratch: &mut [S],
        blocks: impl Iterator<Item = B>,
        work: impl Fn(&mut S, B) + Sync,
    ) {
        self.run_phase(scratch, blocks, 1.0, work);
    }

    fn run_stretches<B: Send>(&mut self, stretches: impl Iterator<Item = B>, parts: usize, work: impl Fn(B) + Sync) {
        self.run_phase(&mut [(); MAX_WORKERS], stretches, parts as f64, |(), stretch| work(stretch));
    }

    fn run_shares<B: Send, R: Send>(
        &mut self,
        shares: impl Iterator<Item = B>,
        finest_blocks: usize,
        work: impl Fn(B) -> R + Sync,
        mut hand_in: impl FnMut(R) + Send,
    ) {
        let meeting = self.meeting.clone();
        let mut share_times = std::mem::take(&mut self.share_times);
        share_times.clear();
        let mut handing_in = Duration::ZERO;
        let results = InOrder::<_, _, MAX_WORKERS>::new(&meeting, |(result, time)| {
            let started = Instant::now();
            hand_in(result);
            share_times.push(time);
            handing_in += started.elapsed();
        });
        #[cfg(test)]
        let hook = self.hooks.before_share.clone();
        #[cfg(test)]
        let step = self.hook_step;
        let finest_per_share = finest_blocks as f64 / self.workers as f64;
        self.run_phase(&mut [(); MAX_WORKERS], shares.enumerate(), finest_per_share, |(), (number, share)| {
            #[cfg(test)]
            if let Some(hook) = &hook {
                hook(number, step);
            }
            let started = Instant::now();
            let result = work(share);
            results.hand_in(number, (result, started.elapsed()));
        });
        drop(results);

        self.balance.learn(&share_times);
        self.share_times = share_times;
        if let Some(cpu) = &mut self.cpu {
            cpu.handing_in += handing_in;
        }
    }
}
