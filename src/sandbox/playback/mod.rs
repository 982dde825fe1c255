//! Play, pause and speed: the pace that the window asks of its simulation, and how that is going.
//!
//! Change the pace only through [`Playback`], so that it can put the pace back after a seek, a `rewind` or a
//! `sweep`.

// Each module uses only those in the groups above its own.
pub(super) mod rewind;
pub(super) mod sweep;

use std::time::{Duration, Instant};

use crate::sandbox::hud::Status;
use crate::sandbox::hud::meter::Meter;
use crate::workers::{HistoryCopy, Pace, Report, SimError, Simulation};

const SPEEDS: [f32; 3] = [1.0, 0.25, 0.1];
/// The HUD says that the simulation is behind once a step or an answer is this late.
const TOLERATED_DELAY: Duration = Duration::from_millis(150);

/// Until the simulation has got to a moment, the rounds on the way are not shown.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    WarmingUp,
    Seeking,
    Showing,
}

pub(crate) struct Playback {
    paused: bool,
    /// A rewind or a sweep has stopped the simulation for a while.
    is_held: bool,
    /// An index into [`SPEEDS`].
    speed: usize,
    /// Every frame is a new step, as in a benchmark scene.
    lockstep: bool,
    phase: Phase,
}

impl Playback {
    /// Starts in real time or, given a `warm_up`, in lockstep after that many steps.
    pub fn start(warm_up: Option<u64>, simulation: &mut Simulation) -> Result<Self, SimError> {
        let lockstep = warm_up.is_some();
        simulation.set_pace(warm_up.map_or(Pace::REAL_TIME, Pace::Steps))?;
        Ok(Self {
            paused: false,
            is_held: false,
            speed: 0,
            lockstep,
            phase: if lockstep { Phase::WarmingUp } else { Phase::Showing },
        })
    }

    /// Tells the simulation the pace that the settings amount to.
    pub fn resume(&self, simulation: &mut Simulation) -> Result<(), SimError> {
        if self.is_seeking() {
            return Ok(());
        }
        let pace = if self.paused || self.is_held {
            Pace::PAUSED
        } else if self.lockstep {
            Pace::Lockstep(u64::MAX)
        } else {
            Pace::Clock(SPEEDS[self.speed])
        };
        simulation.set_pace(pace)
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn is_seeking(&self) -> bool {
        self.phase != Phase::Showing
    }

    pub fn is_warming_up(&self) -> bool {
        self.phase == Phase::WarmingUp
    }

    /// Whether only frames with a new step count.
    pub fn counts_steps(&self) -> bool {
        self.lockstep && !self.paused && !self.is_held
    }

    pub fn set_paused(&mut self, paused: bool, simulation: &mut Simulation) -> Result<(), SimError> {
        self.paused = paused;
        self.resume(simulation)
    }

    pub fn set_held(&mut self, is_held: bool, simulation: &mut Simulation) -> Result<(), SimError> {
        self.is_held = is_held;
        self.resume(simulation)
    }

    /// Goes to a `step` of the past, unseen.
    pub fn visit(&mut self, past: &HistoryCopy, step: u64, simulation: &mut Simulation) -> Result<(), SimError> {
        self.phase = Phase::Seeking;
        past.visit(step, step, simulation)
    }

    pub fn next_speed(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        self.speed = (self.speed + 1) % SPEEDS.len();
        self.resume(simulation)
    }

    pub fn single_step(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        self.paused = true;
        if self.is_seeking() || self.is_held { Ok(()) } else { simulation.step_once() }
    }

    /// Whether a round is on the way to a moment, and so not to be shown. `sent` counts the commands.
    pub fn skips(&self, report: &Report, sent: u64) -> bool {
        let has_arrived = report.paused && report.commands == sent;
        self.is_seeking() && !has_arrived
    }

    /// Goes on as before, once a round has been shown.
    pub fn arrive(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        if std::mem::replace(&mut self.phase, Phase::Showing) != Phase::Showing {
            self.resume(simulation)
        } else {
            Ok(())
        }
    }

    pub fn status(&self, report: &Report, unanswered: Option<Duration>, meter: &Meter, now: Instant) -> Status {
        let overdue = match report.deadline {
            _ if report.idle || report.paused => false,
            Some(deadline) => deadline.late || now > deadline.due + deadline.interval + TOLERATED_DELAY,
            None => false,
        };
        let step_interval = report.deadline.map_or(Duration::ZERO, |deadline| deadline.interval);
        let is_answer_late = !self.lockstep
            && unanswered.is_some_and(|time| time > step_interval + TOLERATED_DELAY + meter.frames.recent.mean());
        if self.is_warming_up() {
            Status::WarmingUp
        } else if self.is_held {
            Status::Comparing
        } else if overdue || is_answer_late {
            Status::Behind
        } else if self.paused {
            Status::Paused
        } else if self.lockstep {
            Status::Running
        } else if report.idle {
            Status::Asleep
        } else if self.speed > 0 {
            Status::Slow(SPEEDS[self.speed])
        } else {
            Status::Running
        }
    }
}

/// The editor's timeline.
#[cfg(feature = "editor")]
impl Playback {
    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    /// Plays an effect alone from its start, unseen, for so many steps.
    pub fn seek(
        &mut self,
        effect: crate::sim::EffectId,
        aim: crate::effect::aim::Aim,
        steps: u64,
        simulation: &mut Simulation,
    ) -> Result<(), SimError> {
        self.phase = Phase::Seeking;
        simulation.set_pace(Pace::PAUSED)?;
        simulation.send(crate::sim::command::Command::Restart)?;
        simulation.send(crate::sim::command::Command::Spawn(effect, glam::Vec3::ZERO, aim))?;
        simulation.set_pace(Pace::Steps(steps))
    }
}
