//! The simulation that the window shows: what controls it, at what pace it runs, and how far it has got.
//!
//! While the editor is open, a preview simulation takes the place of the sandbox's. The preview has the same walls and
//! fields, and gets all changes. The sandbox's simulation is paused, and gets those changes when the editor closes.

use std::sync::Arc;
use std::time::Instant;

use super::files::library::Library;
use super::hud::meter::Meter;
use super::mode::Mode;
use super::options::{Show, WindowOptions};
use super::playback::Playback;
use super::playback::rewind::{Rewind, RewindBy, Rewound};
use super::playback::sweep::{Sweep, SweepSettings};
use super::world::editing::WorldEditing;
use super::world::sender::SentWorld;
use crate::commands::error::Error;
use crate::effect::Effect;
use crate::sim::command::Command;
use crate::sim::{BODY_CAPACITY, Body, DEFAULT_CAPACITY};
use crate::workers::{Config, Frame, History, MAX_WORKERS, Pace, Report, Script, SimError, Simulation};

/// What an update took from the workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RoundUpdate {
    Nothing,
    /// The same step, drawn again.
    Picture,
    Step,
}

pub(crate) struct Round {
    pub news: RoundUpdate,
    /// How a replay went, if this round was its last.
    pub verdict: Option<String>,
}

/// The sandbox's simulation during a preview, with what it was last told.
struct SuspendedSandbox {
    simulation: Simulation,
    playback: Playback,
    shown: Report,
    effects: Vec<Arc<Effect>>,
    world: SentWorld,
}

pub(crate) struct Player {
    /// The simulation that is shown: the sandbox's own, or the editor's preview.
    pub simulation: Simulation,
    pub playback: Playback,
    /// The round on the GPU, and its number.
    pub shown: Report,
    shown_round: Option<u64>,
    /// The bodies in the round that is shown.
    pub bodies: Vec<Body>,
    /// The size of the state that is shown.
    state_bytes: usize,
    /// The history of the sandbox's own simulation, never of a preview.
    pub history: History,
    mode: Mode,
    suspended: Option<SuspendedSandbox>,
    /// A preview is started with the same settings.
    config: Config,
    /// The result of a replay, for the window to print.
    pub replayed: Option<String>,
}

impl Player {
    pub fn start(options: &WindowOptions, library: &Library) -> Result<Self, SimError> {
        let (warm_up, mode) = match &options.show {
            Show::Nothing => (None, Mode::Play),
            Show::Scene(workload) => (Some(workload.warm_up), Mode::Play),
            Show::Replay(_, ending) => (None, Mode::Replay(*ending)),
        };
        let mut simulation = Simulation::new(options.config.clone())?;
        if matches!(mode, Mode::Play) {
            library.install(&mut simulation)?;
        }
        Ok(Self {
            history: History::start(&mut simulation),
            state_bytes: 0,
            playback: Playback::start(warm_up, &mut simulation)?,
            simulation,
            shown: Report::new(),
            shown_round: None,
            bodies: Vec::with_capacity(BODY_CAPACITY),
            mode,
            suspended: None,
            config: options.config.clone(),
            replayed: None,
        })
    }

    /// Whether a sweep, a rewind or a replay has the simulation, so that effects must not change.
    pub fn is_occupied(&self) -> bool {
        !matches!(self.mode, Mode::Play)
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.mode, Mode::Replay(_))
    }

    pub fn is_previewing(&self) -> bool {
        self.suspended.is_some()
    }

    /// Whether the sandbox's own world is playing.
    pub fn is_running(&self) -> bool {
        !self.playback.is_paused() && !self.is_previewing()
    }

    pub fn is_moving(&self) -> bool {
        !(self.shown.idle || self.shown.paused)
    }

    /// Whether the workers have dealt with every command, and the result is shown.
    pub fn is_settled(&self) -> bool {
        !self.playback.is_seeking() && self.shown.commands == self.simulation.commands_sent()
    }

    pub fn toggle_pause(&mut self) -> Result<(), SimError> {
        self.playback.set_paused(!self.playback.is_paused(), &mut self.simulation)
    }

    pub fn add_threads(&mut self, change: isize) -> Result<(), SimError> {
        let threads = self.simulation.threads().saturating_add_signed(change);
        self.simulation.set_threads(threads.clamp(1, MAX_WORKERS))
    }

    /// Hands a new round to `take`, which says whether it got a picture. Returns `None` during a seek.
    pub fn take_round(
        &mut self,
        meter: &mut Meter,
        take: impl FnOnce(&mut Frame<'_>) -> bool,
    ) -> Result<Option<Round>, SimError> {
        let sent = self.simulation.commands_sent();
        let mut frame = self.simulation.frame()?;
        if self.playback.skips(&frame.report, sent) {
            return Ok(None);
        }
        let before = std::mem::replace(&mut self.shown, frame.report);
        let mut news = RoundUpdate::Nothing;
        if self.shown_round.replace(frame.round()) != Some(frame.round()) {
            if take(&mut frame) {
                news = if self.shown.step > before.step { RoundUpdate::Step } else { RoundUpdate::Picture };
            }
            frame.bodies().clone_into(&mut self.bodies);
            self.state_bytes = frame.state_bytes();
            if !self.playback.is_seeking() {
                meter.count_steps(&frame, &before);
            }
        }
        let is_moving = !(self.shown.idle || self.shown.paused);
        if is_moving {
            meter.see_moving(self.shown.counts.live);
        }
        let verdict = self.mode.end_replay(&frame);
        drop(frame);
        self.playback.arrive(&mut self.simulation)?;
        Ok(Some(Round { news, verdict }))
    }

    /// Hands the simulation over to the person, paused, at the end of a replay.
    pub fn take_over(&mut self, verdict: String, library: &Library) -> Result<(), SimError> {
        self.replayed = Some(verdict);
        // The document has only the recording's last world, and could not follow a rewind.
        self.history.forget(&self.simulation);
        self.playback.set_paused(true, &mut self.simulation)?;
        library.install(&mut self.simulation)
    }

    /// The sweep that is running, or whose result is on show.
    pub fn sweep(&self) -> Option<&Sweep> {
        if let Mode::Sweep(sweep, _) = &self.mode { Some(sweep) } else { None }
    }

    /// Whether a sweep needs the machine to itself.
    pub fn is_sweeping(&self) -> bool {
        self.sweep().is_some_and(|sweep| sweep.outcome().is_none())
    }

    pub fn start_sweep(&mut self, settings: SweepSettings) -> Result<(), SimError> {
        if self.playback.is_seeking() || self.rewind().is_some() {
            return Ok(());
        }
        self.playback.set_held(true, &mut self.simulation)?;
        let sweep = match Sweep::start(settings, &mut self.simulation) {
            Ok(sweep) => sweep,
            Err(error) => {
                let _ = self.playback.set_held(false, &mut self.simulation);
                return Err(error);
            }
        };
        self.mode = Mode::Sweep(Box::new(sweep), Box::new(std::mem::take(&mut self.mode)));
        Ok(())
    }

    pub fn poll_sweep(&mut self) -> Result<(), Error> {
        if let Mode::Sweep(sweep, _) = &mut self.mode { sweep.poll(&mut self.simulation) } else { Ok(()) }
    }

    pub fn accept_sweeps_offer(&mut self, index: usize) -> Result<(), Error> {
        if let Mode::Sweep(sweep, _) = &mut self.mode { sweep.accept(index) } else { Ok(()) }
    }

    pub fn end_sweep(&mut self) -> Result<(), SimError> {
        let Mode::Sweep(sweep, before) = &mut self.mode else { return Ok(()) };
        if let Some(ticket) = sweep.awaited() {
            self.simulation.cancel_save(ticket);
        }
        self.mode = std::mem::take(before);
        self.playback.set_held(false, &mut self.simulation)
    }

    /// Call this once a frame. A history starts only once all the world's walls and matter have been sent.
    pub fn update_history(&mut self, is_whole_world: bool) -> Result<(), SimError> {
        if self.is_previewing() {
            return Ok(());
        }
        self.history.collect(&mut self.simulation);
        let is_running = matches!(self.mode, Mode::Play | Mode::Replay(_)) && !self.playback.is_seeking();
        if is_running && (is_whole_world || self.history.first_step().is_some()) {
            self.history.extend(&mut self.simulation, self.shown.step, self.state_bytes)?;
        }
        Ok(())
    }

    pub fn forget_history(&mut self) {
        self.history.forget(self.suspended.as_ref().map_or(&self.simulation, |suspended| &suspended.simulation));
    }

    /// How many steps back a rewind or a clip could go.
    pub fn rewindable_steps(&self) -> u64 {
        let first_step = if self.is_previewing() { None } else { self.history.first_step() };
        let of_history = first_step.map_or(0, |first| self.shown.step.saturating_sub(first));
        self.rewind().and_then(Rewind::rewindable_steps).unwrap_or(of_history)
    }

    pub fn rewind(&self) -> Option<&Rewind> {
        if let Mode::Rewind(rewind) = &self.mode { Some(rewind) } else { None }
    }

    pub fn rewind_mut(&mut self) -> Option<&mut Rewind> {
        if let Mode::Rewind(rewind) = &mut self.mode { Some(rewind) } else { None }
    }

    pub fn begin_rewind(&mut self, by: RewindBy) -> Result<(), SimError> {
        self.mode = Mode::Rewind(Box::new(Rewind::begin(by, &mut self.playback, &mut self.simulation)?));
        Ok(())
    }

    /// Call it once a frame. When the rewind is over, it says how; the run is then still held.
    pub fn follow_rewind(&mut self, now: Instant) -> Result<Option<Rewound>, SimError> {
        let Mode::Rewind(rewind) = &mut self.mode else { return Ok(None) };
        rewind.follow(now);
        let rewound = rewind.advance(&self.history, &self.shown, &mut self.playback, &mut self.simulation)?;
        if rewound.is_some() {
            self.mode = Mode::Play;
        }
        Ok(rewound)
    }

    pub fn begin_preview(&mut self, library: &Library, world: &mut WorldEditing) -> Result<(), SimError> {
        let mut preview = Simulation::new(Config {
            script: Script::default(),
            capacity: self.config.capacity.min(DEFAULT_CAPACITY),
            threads: self.simulation.threads(),
            ..self.config.clone()
        })?;
        library.install(&mut preview)?;
        preview.send(Command::Walls(self.simulation.frame()?.walls().cloned()))?;
        let playback = Playback::start(None, &mut preview)?;
        self.simulation.set_pace(Pace::PAUSED)?;

        self.suspended = Some(SuspendedSandbox {
            effects: library.entries().iter().map(|entry| entry.effect.clone()).collect(),
            world: world.sender.switch_to_new_simulation(self.is_settled()),
            simulation: std::mem::replace(&mut self.simulation, preview),
            playback: std::mem::replace(&mut self.playback, playback),
            shown: std::mem::replace(&mut self.shown, Report::new()),
        });
        self.shown_round = None;
        world.sender.send(&world.document, &mut self.simulation, false);
        Ok(())
    }

    pub fn end_preview(&mut self, library: &Library, world: &mut WorldEditing) -> Result<(), SimError> {
        let Some(suspended) = self.suspended.take() else { return Ok(()) };
        let threads = self.simulation.threads();
        self.simulation = suspended.simulation;
        self.playback = suspended.playback;
        self.shown = suspended.shown;
        self.shown_round = None;
        world.sender.switch_back(suspended.world);
        self.playback.resume(&mut self.simulation)?;
        library.install_changes(&suspended.effects, &mut self.simulation)?;
        self.simulation.set_threads(threads)
    }
}
