//! What one worker does at each meeting, under the mutex: the serial part of a step.
//!
//! [`Planner::plan`] applies commands, asks `pacing` whether a step is due, has `population` list its
//! work, and cuts the list into `shares`. [`Planner::finish`] takes in what the workers made of them.

mod admission;
mod balance;
mod catalog;
mod emitters;
mod pacing;
mod population;
mod shares;

use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant};

use self::balance::Balance;
use self::emitters::Emitters;
pub(super) use self::emitters::LiveCounts;
use self::pacing::{Due, Pacer};
use self::population::Population;
use self::shares::StaleDepth;
use super::command::{Command, Cue, Pace, Script};
use super::config::Config;
use super::exchange::handoff::Next;
use super::exchange::header::{BatchHeader, Header};
use super::plan::{Output, Plan};
use super::report::Report;
use crate::host::usable_cores;

pub(super) struct Planner {
    population: Population,
    pacer: Pacer,
    balance: Balance,
    stale_depth: StaleDepth,
    commands: Receiver<Command>,
    /// Hands each command back with its step, to be recorded and dropped by the owner.
    receipts: SyncSender<Cue>,
    script: Script,
    next_cue: usize,
    trace: Option<SyncSender<Report>>,
    /// Commands have been applied that no round shows yet.
    changed: bool,
    report: Report,
    started: Instant,
}

impl Planner {
    pub fn new(config: &Config, commands: Receiver<Command>, receipts: SyncSender<Cue>) -> Self {
        Self {
            population: Population::new(config.capacity, config.seed),
            pacer: Pacer::new(),
            balance: Balance::new(usable_cores()),
            stale_depth: StaleDepth::default(),
            commands,
            receipts,
            script: config.script.clone(),
            next_cue: 0,
            trace: config.trace.clone(),
            changed: false,
            report: Report::new(),
            started: Instant::now(),
        }
    }

    /// The planner's memory that grows with the capacity.
    pub fn bytes_for(capacity: usize) -> u64 {
        Emitters::bytes_for(capacity)
    }

    pub fn live_counts(&self) -> LiveCounts {
        self.population.live_counts()
    }

    /// Whether an owner that chose to wait for the workers has something to see.
    pub fn is_awaited(&self) -> bool {
        matches!(self.pacer.pace(), Pace::Steps(0) | Pace::Lockstep(_))
    }

    pub fn plan(&mut self, plan: &mut Plan, shown: bool) -> Next {
        self.started = Instant::now();
        self.take_commands();
        let moving = match self.pacer.poll(self.started, self.is_idle(), shown) {
            Due::Now(beat) => {
                self.report.beat = beat;
                true
            }
            Due::Never if self.changed => {
                self.report.beat = None;
                false
            }
            Due::In(time) => return Next::Sleep(Some(time)),
            Due::OnceShown | Due::Never => return Next::Sleep(None),
        };
        self.changed = false;
        self.report.step += u64::from(moving);
        self.report.busy_steps += u64::from(moving && !self.population.is_idle());
        self.population.list(moving, plan);
        self.report.visited = plan.list.iter().map(|task| task.items.len() as u64).sum();
        plan.cut(&self.balance);
        self.stale_depth.assign(plan);
        self.report.serial_time = self.started.elapsed();
        Next::Round { workers: self.balance.workers() }
    }

    fn is_idle(&self) -> bool {
        self.population.is_idle() && self.next_cue == self.script.len()
    }

    fn take_commands(&mut self) {
        let step = self.report.step;
        while let Ok(command) = self.commands.try_recv() {
            self.apply(&command);
            self.report.commands += 1;
            // The owner never has more commands out than either queue holds.
            let _ = self.receipts.try_send(Cue { step, command });
        }
        while let Some(cue) = self.script.get(self.next_cue).filter(|cue| cue.step <= step).cloned() {
            self.apply(&cue.command);
            self.next_cue += 1;
        }
    }

    fn apply(&mut self, command: &Command) {
        self.changed = true;
        match *command {
            Command::Pace(pace) => self.pacer.set(pace),
            Command::Step => self.pacer.add_step(),
            Command::Workers(workers) => self.balance.reset(workers),
            _ => self.population.apply(command),
        }
    }

    pub fn finish(&mut self, plan: &Plan, outputs: &[Option<Output>], header: &mut Header) {
        let arrived = Instant::now();
        header.runs.clone_from(&plan.runs);
        header.pieces.clear();
        header.batches.clear();
        for (output, share) in outputs.iter().flatten().zip(&plan.shares) {
            let first_piece = header.pieces.len();
            header.pieces.extend_from_slice(&output.pieces);
            header.batches.push(BatchHeader {
                row: share.window.start,
                len: output.pieces.iter().map(|piece| piece.len).sum(),
                pieces: first_piece..header.pieces.len(),
                busy: output.busy,
            });
        }
        self.population.gather(plan.moving, &mut header.runs, outputs.iter().flatten());

        let cues_due = self.script.get(self.next_cue).is_some_and(|cue| cue.step <= self.report.step);
        let idle = self.is_idle();
        let report = &mut self.report;
        (report.age, report.counts, report.idle) = (self.population.age, self.population.counts, idle);
        report.paused = self.pacer.pace().is_paused() && !cues_due;
        report.script_over = self.next_cue == self.script.len();
        report.finished = Instant::now();
        if plan.moving {
            let busy = header.batches.iter().map(|window| window.busy);
            report.step_time = report.finished - self.started;
            report.serial_time += report.finished - arrived;
            report.longest_share = busy.clone().max().unwrap_or_default();
            report.mean_share = busy.clone().sum::<Duration>() / outputs.len() as u32;
            self.balance.learn(busy, report.mean_share);
            report.total_step_time += report.step_time;
            if let Some(trace) = &self.trace {
                let _ = trace.try_send(*report);
            }
        }
        header.report = *report;
    }
}
