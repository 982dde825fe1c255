//! Worker 0's loop: take the owner's requests, sleep until a round is due, run it, and publish it.
//!
//! A round is a step or, where none is due, a copy of the present that shows what the requests have done.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};
use std::task::Waker;
use std::time::{Duration, Instant};

use crossbeam_utils::sync::Unparker;

use super::cadence::Cadence;
use super::config::Config;
use super::drawing::{DrawRequest, Lent};
use super::handoff::Sides;
use super::meeting::Meeting;
use super::memory;
use super::pacing::{Due, Pace, Pacer};
use super::pool::LeaderHandles;
use super::report::Report;
use super::request::{Receipt, Request};
use super::round::{Round, RoundRunner};
use super::scheduler::Scheduler;
use super::shelf::MatterShelf;
use super::side::Side;
use super::snapshot::Snapshot;
use super::timeline::Timeline;
use crate::sim::{Columns, MatterWords, ParticleBuffer, Planner, Sizing};
use crate::world::materials::Materials;

/// Wakes an owner that waits in `Simulation::wait`, and one that waits elsewhere.
#[derive(Clone)]
pub(super) struct OwnerWaker {
    pub unparker: Unparker,
    pub waker: Waker,
}

impl OwnerWaker {
    pub fn wake(&self) {
        self.unparker.unpark();
        self.waker.wake_by_ref();
    }
}

/// The leader's channels to and from the owner.
pub(super) struct OwnerLink {
    pub requests: Receiver<Request>,
    pub receipts: SyncSender<Receipt>,
    pub waker: OwnerWaker,
    pub trace: Option<SyncSender<Report>>,
}

/// What requests have changed since the last round, from the least urgent to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unshown {
    Nothing,
    /// The change can wait for the next step, if one is coming.
    Change,
    /// The owner wants the present drawn at once.
    Redraw,
}

/// What is to happen next.
enum Next {
    Round {
        moving: bool,
    },
    /// Until the leader is woken, or for at most this long.
    Sleep(Option<Duration>),
}

/// Where the current particles are. That is the passive side, except after a restore or an unpublished step.
struct CurrentRows {
    /// The snapshot that the next round reads from.
    restored: Option<Arc<Snapshot>>,
    /// The last step, if it was not drawn and so was not published.
    unpublished: ParticleBuffer,
    /// How many steps in a row have not been published.
    unpublished_steps: u32,
}

impl CurrentRows {
    fn rows<'a>(&'a self, passive: &'a Side) -> Columns<'a> {
        match &self.restored {
            Some(snapshot) => snapshot.state.arena.read(),
            None if self.unpublished_steps > 0 => self.unpublished.arena.read(),
            None => passive.particles.arena.read(),
        }
    }
}

pub(super) struct Leader {
    owner: OwnerLink,
    planner: Planner,
    timeline: Timeline,
    current: CurrentRows,
    runner: RoundRunner,
    /// Made when matter is first shelved.
    shelf: Option<MatterShelf>,
    pacer: Pacer,
    draw: DrawRequest,
    unshown: Unshown,
    report: Report,
}

impl Leader {
    /// Allocates on the calling thread. Returns `None` if the system refuses the memory.
    pub fn new(config: &Config, owner: OwnerLink, materials: &Arc<Materials>) -> Option<Self> {
        let unpublished = ParticleBuffer::new(memory::arena(config.capacity, 0)?);
        let mut planner = Planner::new(Sizing::whole(config.capacity), config.seed);
        planner.set_materials(materials);
        Some(Self {
            owner,
            planner,
            timeline: Timeline::new(config.script.clone()),
            current: CurrentRows { restored: None, unpublished, unpublished_steps: 0 },
            runner: RoundRunner::new(config),
            shelf: None,
            pacer: Pacer::new(),
            draw: DrawRequest::Nothing,
            unshown: Unshown::Nothing,
            report: Report::new(),
        })
    }

    pub fn run(mut self, config: &Config, handles: LeaderHandles<Side, Lent>) {
        let LeaderHandles { mut writer, dispatcher, sleeper } = handles;
        let meeting = Arc::new(Meeting::new());
        let mut scheduler = Scheduler::new(config, dispatcher, meeting.clone());
        while !sleeper.is_stopped() {
            let started = Instant::now();
            scheduler.begin_round();
            self.take_requests(writer.sides().passive, &mut scheduler);
            match self.poll(started, writer.is_shown()) {
                Next::Round { moving } if moving && self.skips_drawing(started) => {
                    self.run_unpublished_step(started, writer.sides(), &mut scheduler);
                }
                Next::Round { moving } => {
                    let is_awaited = !self.is_fast_forwarding();
                    self.run_round(moving, is_awaited, started, writer.sides(), &mut scheduler);
                    self.current.unpublished_steps = 0;
                    writer = writer.publish(&meeting, || {
                        if is_awaited {
                            self.owner.waker.wake();
                        }
                    });
                }
                // A save has run a phase, which may have used up a wake-up. So look for requests again before sleeping.
                Next::Sleep(_) if scheduler.barriers() > 0 => {}
                Next::Sleep(time) => sleeper.sleep(time),
            }
        }
    }

    /// Whether more steps at full speed follow this one. The owner needs to see only the last of them.
    fn is_fast_forwarding(&self) -> bool {
        matches!(self.pacer.pace(), Pace::Steps(1..))
    }

    fn is_idle(&self) -> bool {
        self.planner.is_idle() && self.timeline.is_script_over()
    }

    /// Within a step, the script's commands are applied before the owner's.
    fn take_requests(&mut self, passive: &Side, scheduler: &mut Scheduler) {
        self.play_due(passive);
        while let Ok(mut request) = self.owner.requests.try_recv() {
            let step = self.timeline.step;
            self.apply(&mut request, passive, scheduler);
            self.play_due(passive);
            self.report.commands += 1;
            // The queue cannot be full, because the owner limits its unanswered requests to the queue's size.
            let _ = self.owner.receipts.try_send(Receipt { step, request });
        }
    }

    fn play_due(&mut self, passive: &Side) {
        if self.timeline.is_due() {
            self.unshown = self.unshown.max(Unshown::Change);
            let rows = self.current.rows(passive);
            let pauses = self.timeline.play_due(|command| self.runner.stepper.apply(command, &mut self.planner, rows));
            if pauses {
                self.pacer.set(Pace::PAUSED);
            }
        }
    }

    fn apply(&mut self, request: &mut Request, passive: &Side, scheduler: &mut Scheduler) {
        self.unshown = self.unshown.max(Unshown::Change);
        let last_step = self.current.rows(passive);
        match request {
            Request::Command(command) => self.runner.stepper.apply(command, &mut self.planner, last_step),
            Request::Pace(pace) => self.pacer.set(*pace),
            Request::Step => self.pacer.add_step(),
            Request::Threads(threads) => {
                self.runner.reserve(*threads);
                scheduler.set_threads(*threads);
            }
            Request::Draw(draw) => {
                self.draw.clone_from(draw);
                self.unshown = Unshown::Redraw;
            }
            Request::Save(snapshot) => {
                let snapshot = Arc::get_mut(snapshot).expect("the owner has given up its only handle");
                snapshot.state.copy_from(&self.planner, self.runner.stepper.rows(last_step), scheduler);
                snapshot.timeline = self.timeline.clone();
            }
            Request::Restore(snapshot, replay) => {
                self.planner.copy_from(&snapshot.state.planner);
                self.runner.stepper.forget_edits();
                self.timeline = snapshot.timeline.clone();
                self.timeline.replay.clone_from(replay);
                self.timeline.never_pause();
                self.current.restored = Some(snapshot.clone());
            }
            Request::ShelveMatter(name) => {
                if self.shelf.is_none() {
                    self.shelf = MatterShelf::new();
                }
                if let Some(shelf) = &mut self.shelf {
                    shelf.put(*name, MatterWords { planner: &self.planner, rows: self.runner.stepper.rows(last_step) });
                }
            }
            Request::CopyMatter(Some(name), promised) => {
                promised.fulfil(self.shelf.as_ref().and_then(|shelf| shelf.get(*name)));
            }
            Request::CopyMatter(None, promised) => {
                let matter = MatterWords { planner: &self.planner, rows: self.runner.stepper.rows(last_step) };
                promised.fulfil(Some(matter.to_copy()));
            }
        }
    }

    /// `None` unless the run follows the clock and its drawing is live.
    fn cadence(&self, is_shown: bool) -> Option<Cadence<'_>> {
        let (next_step, interval) = self.pacer.next_step()?;
        let is_running = self.draw.is_live() && !self.is_idle();
        is_running.then_some(Cadence { draw: &self.draw, report: &self.report, next_step, interval, is_shown })
    }

    fn skips_drawing(&self, now: Instant) -> bool {
        self.cadence(true).is_some_and(|cadence| cadence.skips_drawing(now, self.current.unpublished_steps))
    }

    fn poll(&mut self, now: Instant, is_shown: bool) -> Next {
        let cadence = self.cadence(is_shown || self.current.unpublished_steps > 0);
        if let Some(time) = cadence.as_ref().and_then(|cadence| cadence.wait_for_reader(now)) {
            return Next::Sleep(Some(time));
        }
        let redraw_in = match self.unshown {
            Unshown::Redraw => Some(Duration::ZERO),
            _ => cadence.and_then(|cadence| cadence.redraw_in(now)),
        };
        match (self.pacer.poll(now, self.is_idle(), is_shown), redraw_in) {
            (Due::Now(deadline), _) => {
                self.report.deadline = deadline;
                Next::Round { moving: true }
            }
            (Due::Never, _) if self.unshown >= Unshown::Change => {
                self.report.deadline = None;
                Next::Round { moving: false }
            }
            (Due::In(_), Some(Duration::ZERO)) => Next::Round { moving: false },
            (Due::In(step_in), Some(redraw_in)) => Next::Sleep(Some(step_in.min(redraw_in))),
            (Due::In(step_in), None) => Next::Sleep(Some(step_in)),
            (Due::OnceShown | Due::Never, _) => Next::Sleep(None),
        }
    }

    /// Publishing a step with no picture would hide the last picture from a reader that has not come for it yet.
    fn run_unpublished_step(&mut self, started: Instant, sides: Sides<'_, Side, Lent>, scheduler: &mut Scheduler) {
        let Sides { passive, active, lent } = sides;
        self.run_round(true, false, started, Sides { passive, active, lent }, scheduler);
        std::mem::swap(&mut active.particles, &mut self.current.unpublished);
        self.current.unpublished_steps += 1;
        self.unshown = Unshown::Redraw;
    }

    fn run_round(
        &mut self,
        moving: bool,
        is_to_be_drawn: bool,
        started: Instant,
        Sides { passive, active, lent }: Sides<'_, Side, Lent>,
        scheduler: &mut Scheduler,
    ) {
        self.unshown = Unshown::Nothing;
        if moving {
            self.timeline.step += 1;
            self.timeline.busy_steps += u64::from(!self.planner.is_idle());
        }
        let round = Round {
            moving,
            started,
            draw: if is_to_be_drawn { &self.draw } else { &DrawRequest::Nothing },
            lead: self.report.lead(started),
            from: self.current.rows(passive),
            to: active,
            lent,
        };
        let outcome = self.runner.run(round, &mut self.planner, scheduler);
        self.current.restored = None;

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
        if outcome.is_drawn {
            report.drawn_rounds += 1;
            report.last_draw_time = outcome.times.drawing;
            report.total_draw_time += outcome.times.drawing;
        }
        if moving {
            report.last_step = outcome.times;
            report.total_step_time += outcome.times.simulating;
            if let Some(trace) = &self.owner.trace {
                let _ = trace.try_send(report);
            }
        }
        self.report = report;
        active.report = report;
    }
}
