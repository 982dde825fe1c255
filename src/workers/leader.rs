//! Worker 0's life: take the owner's requests, sleep until a round is due, run it, and publish it.
//!
//! A round is a step or, where none is due, a copy of the present that shows what the requests have done.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};
use std::task::Waker;
use std::time::{Duration, Instant};

use crossbeam_utils::sync::Unparker;

use super::config::Config;
use super::drawing::{DrawRequest, Lent};
use super::handoff::Sides;
use super::meeting::Meeting;
use super::pacing::{Due, Pace, Pacer};
use super::pool::Leadership;
use super::report::Report;
use super::request::{Receipt, Request};
use super::round::{Round, RoundRunner};
use super::scheduler::Scheduler;
use super::side::Side;
use super::snapshot::Snapshot;
use super::timeline::Timeline;
use crate::sim::{Columns, Planner};

/// Wakes an owner that waits in `Simulation::wait`, and one that waits elsewhere.
#[derive(Clone)]
pub(super) struct OwnerWaker(pub Unparker, pub Waker);

impl OwnerWaker {
    pub fn wake(&self) {
        self.0.unpark();
        self.1.wake_by_ref();
    }
}

/// The leader's ways to and from the owner.
pub(super) struct OwnerLink {
    pub requests: Receiver<Request>,
    pub receipts: SyncSender<Receipt>,
    pub waker: OwnerWaker,
    pub trace: Option<SyncSender<Report>>,
}

/// What requests have done that no round shows yet. Each goes beyond the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unshown {
    Nothing,
    /// It can wait for a step that is coming.
    Change,
    /// The owner wants the present drawn at once.
    Redraw,
}

pub(super) struct Leader {
    owner: OwnerLink,
    planner: Planner,
    timeline: Timeline,
    /// While there is one, the planner describes its rows and not the passive side's.
    restored: Option<Arc<Snapshot>>,
    runner: RoundRunner,
    pacer: Pacer,
    draw: DrawRequest,
    unshown: Unshown,
    report: Report,
}

impl Leader {
    /// Takes its memory on the calling thread.
    pub fn new(config: &Config, owner: OwnerLink) -> Self {
        Self {
            owner,
            planner: Planner::new(config.capacity, config.seed),
            timeline: Timeline::new(config.script.clone()),
            restored: None,
            runner: RoundRunner::new(config),
            pacer: Pacer::new(),
            draw: DrawRequest::Nothing,
            unshown: Unshown::Nothing,
            report: Report::new(),
        }
    }

    pub fn lead(mut self, config: &Config, leadership: Leadership<Side, Lent>) {
        let Leadership { mut writer, lead, alarm } = leadership;
        let meeting = Arc::new(Meeting::new());
        let mut scheduler = Scheduler::new(config, lead, meeting.clone());
        while !alarm.is_stopped() {
            let started = Instant::now();
            scheduler.begin_round();
            self.take_requests(writer.sides().passive, &mut scheduler);
            match self.poll(started, writer.is_shown()) {
                Ok(moving) => {
                    self.run_round(moving, started, writer.sides(), &mut scheduler);
                    let is_awaited = !self.is_hurrying();
                    writer = writer.publish(&meeting, || {
                        if is_awaited {
                            self.owner.waker.wake();
                        }
                    });
                }
                // A save has run a phase, which may have used up a wake-up.
                Err(_) if scheduler.barriers() > 0 => {}
                Err(time) => alarm.sleep(time),
            }
        }
    }

    /// Whether rounds are only on the way to a moment, so that the owner need not see them.
    fn is_hurrying(&self) -> bool {
        matches!(self.pacer.pace(), Pace::Steps(1..))
    }

    fn is_idle(&self) -> bool {
        self.planner.is_idle() && self.timeline.is_script_over()
    }

    /// At any step, the script comes before the owner.
    fn take_requests(&mut self, passive: &Side, scheduler: &mut Scheduler) {
        if self.timeline.is_due() {
            self.unshown = self.unshown.max(Unshown::Change);
            if self.timeline.play_due(&mut self.planner) {
                self.pacer.set(Pace::PAUSED);
            }
        }
        while let Ok(mut request) = self.owner.requests.try_recv() {
            let step = self.timeline.step;
            self.apply(&mut request, passive, scheduler);
            self.report.commands += 1;
            // The owner never has more requests out than either queue holds.
            let _ = self.owner.receipts.try_send(Receipt { step, request });
        }
    }

    fn apply(&mut self, request: &mut Request, passive: &Side, scheduler: &mut Scheduler) {
        self.unshown = self.unshown.max(Unshown::Change);
        match request {
            Request::Command(command) => self.planner.apply(command),
            Request::Pace(pace) => self.pacer.set(*pace),
            Request::Step => self.pacer.add_step(),
            Request::Threads(threads) => {
                self.runner.reserve(*threads);
                scheduler.set_threads(*threads);
            }
            Request::Draw(draw) => {
                self.draw = *draw;
                self.unshown = Unshown::Redraw;
            }
            Request::Save(snapshot) => {
                let snapshot = Arc::get_mut(snapshot).expect("the owner has given up its only handle");
                snapshot.state.copy_from(&self.planner, present_rows(&self.restored, passive), scheduler);
                snapshot.timeline = self.timeline.clone();
            }
            Request::Restore(snapshot) => {
                self.planner.copy_from(&snapshot.state.planner);
                self.timeline = snapshot.timeline.clone();
                self.restored = Some(snapshot.clone());
            }
        }
    }

    /// Whether the round that is due is a step or, if none is due, the longest time to sleep.
    fn poll(&mut self, now: Instant, is_shown: bool) -> Result<bool, Option<Duration>> {
        match self.pacer.poll(now, self.is_idle(), is_shown) {
            Due::Now(deadline) => {
                self.report.deadline = deadline;
                Ok(true)
            }
            Due::Never if self.unshown >= Unshown::Change => {
                self.report.deadline = None;
                Ok(false)
            }
            Due::In(_) if self.unshown == Unshown::Redraw => Ok(false),
            Due::In(time) => Err(Some(time)),
            Due::OnceShown | Due::Never => Err(None),
        }
    }

    fn run_round(&mut self, moving: bool, started: Instant, sides: Sides<'_, Side, Lent>, scheduler: &mut Scheduler) {
        let Sides { passive, active, lent } = sides;
        self.unshown = Unshown::Nothing;
        if moving {
            self.timeline.step += 1;
            self.timeline.busy_steps += u64::from(!self.planner.is_idle());
        }
        let round = Round {
            moving,
            started,
            draw: if self.is_hurrying() { DrawRequest::Nothing } else { self.draw },
            lead: if moving { 0.0 } else { self.report.lead(started) },
            from: present_rows(&self.restored, passive),
            to: active,
            lent,
        };
        let outcome = self.runner.run(round, &mut self.planner, scheduler);
        self.restored = None;

        let mut report = Report {
            step: self.timeline.step,
            busy_steps: self.timeline.busy_steps,
            age: self.planner.age,
            counts: self.planner.counts,
            run_hash: self.planner.run_hash,
            visited: outcome.visited,
            idle: self.is_idle(),
            paused: self.pacer.pace().is_paused() && !self.timeline.is_due(),
            script_over: self.timeline.is_script_over(),
            finished: outcome.finished,
            ..self.report
        };
        if moving {
            report.last_step = outcome.times;
            report.total_step_time += outcome.times.simulating;
            report.total_draw_time += outcome.times.drawing;
            if let Some(trace) = &self.owner.trace {
                let _ = trace.try_send(report);
            }
        }
        self.report = report;
        active.report = report;
    }
}

/// The rows that the planner describes.
fn present_rows<'a>(restored: &'a Option<Arc<Snapshot>>, passive: &'a Side) -> Columns<'a> {
    match restored {
        Some(snapshot) => snapshot.state.arena.read(),
        None => passive.particles.arena.read(),
    }
}
