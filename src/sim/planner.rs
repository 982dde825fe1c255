//! What one worker does at each meeting, under the mutex: the serial part of a step.

use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant};

use super::balance::Balance;
use super::command::{Command, Cue, Pace, Script};
use super::config::{Config, usable_cores};
use super::frame::{Header, Report, Window};
use super::handoff::Next;
use super::pacing::{Due, Pacer};
use super::plan::{Lane, Plan};
use super::world::World;

pub(super) struct Planner {
    pub world: World,
    pacer: Pacer,
    balance: Balance,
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
            world: World::new(config.capacity, config.seed),
            pacer: Pacer::new(),
            balance: Balance::new(usable_cores()),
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
        self.report.busy_steps += u64::from(moving && !self.world.is_idle());
        self.world.list(moving, plan);
        self.report.visited = plan.list.iter().map(|task| task.items.len() as u64).sum();
        plan.cut(&self.balance);
        self.report.serial_time = self.started.elapsed();
        Next::Round { workers: self.balance.workers() }
    }

    fn is_idle(&self) -> bool {
        self.world.is_idle() && self.next_cue == self.script.len()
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
            _ => self.world.apply(command),
        }
    }

    pub fn finish(&mut self, plan: &Plan, lanes: &[Option<Lane>], header: &mut Header) {
        let arrived = Instant::now();
        header.runs.clone_from(&plan.runs);
        header.pieces.clear();
        header.windows.clear();
        for (lane, share) in lanes.iter().flatten().zip(&plan.shares) {
            let first_piece = header.pieces.len();
            header.pieces.extend_from_slice(&lane.pieces);
            header.windows.push(Window {
                row: share.window.start,
                len: lane.pieces.iter().map(|piece| piece.len).sum(),
                pieces: first_piece..header.pieces.len(),
                busy: lane.busy,
            });
        }
        self.world.gather(plan.moving, &mut header.runs, lanes.iter().flatten());

        let cues_due = self.script.get(self.next_cue).is_some_and(|cue| cue.step <= self.report.step);
        let idle = self.is_idle();
        let report = &mut self.report;
        (report.age, report.counts, report.idle) = (self.world.age, self.world.counts, idle);
        report.paused = self.pacer.pace().is_paused() && !cues_due;
        report.script_over = self.next_cue == self.script.len();
        report.finished = Instant::now();
        if plan.moving {
            let busy = header.windows.iter().map(|window| window.busy);
            report.step_time = report.finished - self.started;
            report.serial_time += report.finished - arrived;
            report.longest_share = busy.clone().max().unwrap_or_default();
            report.mean_share = busy.clone().sum::<Duration>() / lanes.len() as u32;
            self.balance.learn(busy, report.mean_share);
            report.total_step_time += report.step_time;
            if let Some(trace) = &self.trace {
                let _ = trace.try_send(*report);
            }
        }
        header.report = *report;
    }
}
