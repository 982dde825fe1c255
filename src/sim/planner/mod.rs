//! What one worker does at each meeting, under the mutex: the serial part of a step.
//!
//! [`Planner::plan`] applies commands, asks `pacing` whether a step is due, has `population` list its
//! work, and cuts the list into `shares`. [`Planner::finish`] takes in what the workers made of them.

mod admission;
mod balance;
mod catalog;
mod emitters;
mod instance;
mod pacing;
mod population;
mod ribbons;
mod shares;
mod tempo;
mod world;

use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant};

use self::balance::Balance;
use self::emitters::Emitters;
pub(super) use self::instance::LiveCounts;
use self::pacing::{Due, Pacer};
use self::population::Population;
use self::shares::StaleDepth;
use super::column::Plane;
use super::command::{Command, Cue, DrawRequest, Pace, Script};
use super::config::Config;
use super::exchange::handoff::Next;
use super::exchange::header::{BatchHeader, SideHeader};
use super::exchange::loan::Loan;
use super::plan::{Output, Plan, Shortfall, Times};
use super::report::Report;
use crate::platform::host::usable_cores;

/// All that a planner knows of a run, between two steps.
pub(super) struct PlannerState {
    population: Population,
    stale_depth: StaleDepth,
    next_cue: usize,
    report: Report,
}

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
    draw: DrawRequest,
    /// The owner wants the present drawn, without waiting for a step.
    redraw: bool,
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
            draw: DrawRequest::Nothing,
            redraw: false,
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

    pub fn state(&self) -> PlannerState {
        let Self { stale_depth, next_cue, report, .. } = *self;
        PlannerState { population: self.population.duplicate(), stale_depth, next_cue, report }
    }

    /// Goes on from where another planner with the same configuration was.
    pub fn resume(&mut self, state: &PlannerState) {
        self.population = state.population.duplicate();
        (self.stale_depth, self.next_cue) = (state.stale_depth, state.next_cue);
        self.report = Report { commands: 0, ..state.report };
    }

    /// Whether the last round is only on the way to a moment, so that the owner need not see it.
    pub fn is_hurrying(&self) -> bool {
        matches!(self.pacer.pace(), Pace::Steps(1..))
    }

    pub fn plan(&mut self, plan: &mut Plan, loan: Option<&Loan>, shown: bool) -> Next {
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
            Due::In(_) if self.redraw => false,
            Due::In(time) => return Next::Sleep(Some(time)),
            Due::OnceShown | Due::Never => return Next::Sleep(None),
        };
        (self.changed, self.redraw) = (false, false);
        self.report.step += u64::from(moving);
        self.report.busy_steps += u64::from(moving && !self.population.is_idle());
        self.population.list(moving, plan);
        self.report.visited = plan.list.iter().map(|task| task.items.len() as u64).sum();
        plan.cut(&self.balance);
        self.stale_depth.assign(plan);
        let draws = !self.is_hurrying() && loan.is_some_and(|loan| self.can_draw(plan, loan));
        plan.draw = if draws { self.draw.clone() } else { DrawRequest::Nothing };
        plan.lead = if moving { 0.0 } else { self.report.lead(self.started) };
        self.report.serial_time = self.started.elapsed();
        Next::Round { workers: self.balance.workers() }
    }

    /// After a resize or a change of worker count, the owner's memory may be a round or two behind.
    fn can_draw(&self, plan: &Plan, loan: &Loan) -> bool {
        match &self.draw {
            DrawRequest::Nothing => false,
            DrawRequest::Stream => {
                let is_common = plan.runs.iter().all(|run| Plane::are_common(run.extras));
                loan.fits(Plane::COUNT, plan.rows()) || (is_common && loan.fits(Plane::COMMON, plan.rows()))
            }
            DrawRequest::Points(_, rasterizer) => {
                loan.fits(1, rasterizer.words()) && rasterizer.workers() >= plan.shares.len()
            }
        }
    }

    fn is_idle(&self) -> bool {
        self.population.is_idle() && self.next_cue == self.script.len()
    }

    fn take_commands(&mut self) {
        let step = self.report.step;
        while let Some(cue) = self.script.get(self.next_cue).filter(|cue| cue.step <= step).cloned() {
            self.apply(&cue.command);
            self.next_cue += 1;
        }
        while let Ok(command) = self.commands.try_recv() {
            self.apply(&command);
            self.report.commands += 1;
            // The owner never has more commands out than either queue holds.
            let _ = self.receipts.try_send(Cue { step, command });
        }
    }

    fn apply(&mut self, command: &Command) {
        self.changed = true;
        match *command {
            Command::Pace(pace) => self.pacer.set(pace),
            Command::Step => self.pacer.add_step(),
            Command::Workers(workers) => self.balance.reset(workers),
            Command::Draw(ref request) => (self.draw, self.redraw) = (request.clone(), true),
            _ => self.population.apply(command),
        }
    }

    pub fn finish(
        &mut self,
        plan: &Plan,
        outputs: &[Option<Output>],
        shortfalls: &[Shortfall],
        header: &mut SideHeader,
    ) {
        let arrived = Instant::now();
        header.runs.clone_from(&plan.runs);
        header.walls.clone_from(&plan.walls);
        header.pieces.clear();
        header.batches.clear();
        for (output, share) in outputs.iter().flatten().zip(&plan.shares) {
            let first_piece = header.pieces.len();
            header.pieces.extend_from_slice(&output.pieces);
            let rows_of = |of_segments| {
                let pieces = output.pieces.iter().filter(|piece| plan.runs[piece.run].extras.segment == of_segments);
                pieces.map(|piece| piece.len).sum()
            };
            header.batches.push(BatchHeader {
                row: share.window.start,
                len: rows_of(false),
                segments: rows_of(true),
                pieces: first_piece..header.pieces.len(),
                band: output.band.clone(),
                simulating: output.times.simulating,
                drawing: output.times.drawing_share + output.times.drawing_band,
            });
        }
        self.population.gather(plan.moving, &mut header.runs, outputs.iter().flatten(), shortfalls);

        let cues_due = self.script.get(self.next_cue).is_some_and(|cue| cue.step <= self.report.step);
        let idle = self.is_idle();
        let report = &mut self.report;
        (report.age, report.counts, report.idle) = (self.population.age, self.population.counts, idle);
        report.run_hash = self.population.run_hash;
        report.paused = self.pacer.pace().is_paused() && !cues_due;
        report.script_over = self.next_cue == self.script.len();
        report.finished = Instant::now();
        if plan.moving {
            self.account(outputs.iter().flatten().map(|output| output.times), arrived);
        }
        header.report = self.report;
    }

    /// Divides the time of a step's round between simulating and drawing.
    fn account(&mut self, times: impl Iterator<Item = Times> + Clone, arrived: Instant) {
        let (report, workers) = (&mut self.report, self.balance.workers() as u32);
        let simulating: Duration = times.clone().map(|times| times.simulating).sum();
        let drawing: Duration = times.clone().map(|times| times.drawing_share).sum();
        let shares_done = times.clone().map(|times| times.share_done).max().unwrap_or(arrived);
        // In the first phase the two alternate, so that phase is divided in their proportion.
        let first_phase = (shares_done - self.started).saturating_sub(report.serial_time);
        report.draw_time = first_phase.mul_f64(drawing.as_secs_f64() / (simulating + drawing).as_secs_f64().max(1e-9));
        if times.clone().any(|times| !times.drawing_band.is_zero()) {
            report.draw_time += arrived - shares_done;
        }
        report.step_time = (report.finished - self.started).saturating_sub(report.draw_time);
        report.serial_time += report.finished - arrived;
        report.longest_share = times.clone().map(|times| times.simulating).max().unwrap_or_default();
        report.mean_share = simulating / workers;
        report.total_step_time += report.step_time;
        report.total_draw_time += report.draw_time;
        self.balance.learn(times.map(|times| times.simulating + times.drawing_share), (simulating + drawing) / workers);
        if let Some(trace) = &self.trace {
            let _ = trace.try_send(*report);
        }
    }
}
