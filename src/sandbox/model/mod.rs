//! All of the sandbox's behaviour, with no window.
//!
//! The window passes on what the person does (`input`), calls [`Sandbox::update`] once a frame, and then has it
//! `paint` the HUD. `state` is the data; each other file adds one side of the behaviour to it.

mod input;
mod loading;
mod paint;
mod pour;
mod preview;
mod state;
mod world;

use std::path::PathBuf;
use std::time::Instant;

pub(crate) use self::state::Sandbox;
use self::state::{Files, Pour, WorldEditing};
use super::files::library::Library;
use super::files::recovery::Recovery;
use super::files::reload::Reloader;
use super::hud_state::Hud;
use super::mode::Mode;
use super::options::{Show, WindowOptions};
use super::playback::Playback;
use super::view::ViewSettings;
use super::world::document::WorldDocument;
use crate::commands::error::Error;
use crate::format::Source;
use crate::workers::{Frame, Report, SimError, Simulation};
use crate::world::playable::Playable;

/// What an update took from the workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum News {
    Nothing,
    /// The same step, drawn again.
    Picture,
    Step,
}

impl Sandbox {
    pub fn new(options: &WindowOptions) -> Result<Self, Error> {
        let (mut effects, mut worlds) = (Vec::new(), Vec::new());
        for source in &options.effects {
            match source.load_any(options.y_axis)? {
                Playable::Effect(effect) => effects.push((source.clone(), effect)),
                Playable::World(world) => worlds.push((source.clone(), world)),
            }
        }
        if worlds.len() > usize::from(!matches!(options.show, Show::Replay(..))) {
            return Err(Error::Usage("name only one world, and none with --replay".into()));
        }
        let library = Library::new(&effects);
        let (warm_up, mode) = match &options.show {
            Show::Nothing => (None, Mode::Play),
            Show::Scene(workload) => (Some(workload.warm_up), Mode::Play),
            Show::Replay(_, ending) => (None, Mode::Replay(*ending)),
        };
        let mut simulation = Simulation::new(options.config.clone())?;
        if matches!(mode, Mode::Play) {
            library.install(&mut simulation)?;
        }
        let mut hud = Hud::new(options.hud, matches!(options.show, Show::Nothing));
        let reloader = Reloader::start(options.y_axis, options.config.waker.clone()).map_err(SimError::Spawn)?;
        for entry in library.entries() {
            if let Source::File(path) = &entry.source {
                hud.introduce(&entry.source, &entry.effect);
                reloader.watch(path.clone(), Playable::Effect(entry.effect.clone()));
            }
        }
        let mut recovery = options
            .state_folder
            .as_ref()
            .map(|folder| Recovery::start(folder.join("unsaved")))
            .transpose()
            .map_err(SimError::Spawn)?;
        // A scene, a replay or a bare picture is no place for a question.
        recovery.iter_mut().filter(|_| hud.is_shown && hud.shows_hint).for_each(Recovery::offer_next);
        let document = WorldDocument::after(&options.config.script.commands, library.entries().len());
        let mut sandbox = Self {
            world: WorldEditing::new(document).map_err(SimError::Spawn)?,
            playback: Playback::start(warm_up, &mut simulation)?,
            simulation,
            waiting: None,
            config: options.config.clone(),
            mode,
            shown: Report::new(),
            shown_round: None,
            last_update: Instant::now(),
            library,
            files: Files {
                reloader,
                recorder: None,
                recovery,
                #[cfg(feature = "editor")]
                exports: options.state_folder.as_ref().map(|folder| folder.join("exports.json")),
                dialog: None,
                broken: None,
            },
            view: ViewSettings::new(options),
            hud,
            pointer: options.size.as_vec2() / 2.0,
            gesture: None,
            pour: Pour::default(),
            replayed: None,
        };
        worlds.into_iter().try_for_each(|(source, world)| sandbox.open_world(&source, world))?;
        Ok(sandbox)
    }

    /// Every file that has been read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.library.files().into_iter().chain(self.world.file.path.clone()).collect()
    }

    /// Shows why something that the person asked for did not happen.
    pub fn report(&mut self, outcome: Result<(), impl std::fmt::Display>) {
        if let Err(error) = outcome {
            self.hud.notice.tell(error);
        }
    }

    /// Whether a sweep needs the machine to itself.
    pub fn is_sweeping(&self) -> bool {
        matches!(&self.mode, Mode::Sweep(sweep, _) if sweep.is_running())
    }

    /// Whether a sweep or a replay has the simulation, so that effects must not change.
    pub fn is_occupied(&self) -> bool {
        !matches!(self.mode, Mode::Play)
    }

    /// Whether the workers have dealt with every command, and the result is shown.
    pub fn is_settled(&self) -> bool {
        !self.playback.is_seeking() && self.world.is_sent() && self.shown.commands == self.simulation.commands_sent()
    }

    pub fn is_moving(&self) -> bool {
        !(self.shown.idle || self.shown.paused)
    }

    /// Brings the sandbox up to `now`, handing a new round to `take`, which says whether it got a picture.
    pub fn update(&mut self, now: Instant, take: impl FnOnce(&mut Frame<'_>) -> bool) -> Result<News, Error> {
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.last_update, now));
        self.follow_pointer(elapsed);
        self.stop_pour_if_due();
        self.update_world();
        if let Mode::Sweep(sweep, _) = &mut self.mode
            && let Err(error) = sweep.poll()
        {
            self.end_sweep();
            self.hud.notice.warn(error);
        }

        let sent = self.simulation.commands_sent();
        let mut frame = self.simulation.frame()?;
        if self.playback.skips(&frame.report, sent) {
            return Ok(News::Nothing);
        }
        let before = std::mem::replace(&mut self.shown, frame.report);
        let mut news = News::Nothing;
        if self.shown_round.replace(frame.round()) != Some(frame.round()) {
            if take(&mut frame) {
                news = if self.shown.step > before.step { News::Step } else { News::Picture };
            }
            if !self.playback.is_warming_up() {
                self.hud.meter.count_steps(&frame, &before);
            }
        }
        let verdict = self.mode.end_replay(&frame);
        drop(frame);
        self.playback.arrive(&mut self.simulation)?;
        if let Some(verdict) = verdict {
            self.take_over(verdict)?;
        }
        if !self.is_previewing() {
            self.tend_recorder();
        }
        Ok(news)
    }

    fn tend_recorder(&mut self) {
        self.files.recorder.iter_mut().for_each(|recorder| recorder.reached(self.shown.step));
        if let Some(Err(error)) = self
            .files
            .recorder
            .take_if(|recorder| recorder.has_failed())
            .map(|failed| failed.finish(None, &mut self.simulation))
        {
            self.hud.notice.warn(format_args!("the recording has stopped: {error}"));
        }
    }

    /// Hands the sandbox over, paused, at the end of a replay.
    fn take_over(&mut self, verdict: String) -> Result<(), SimError> {
        self.hud.notice.tell(format_args!("The replay is over: {verdict}. Space goes on"));
        (self.replayed, self.view.fixed_look) = (Some(verdict), None);
        self.playback.set_paused(true, &mut self.simulation)?;
        self.library.install(&mut self.simulation)
    }

    /// Ends any recording, and returns the line to print on exit.
    pub fn close(&mut self) -> Result<String, Error> {
        // A failure shows below, where it matters.
        let _ = self.end_preview();
        let summary = self.summary();
        self.files.recovery.take().map(Recovery::finish);
        let Some(recorder) = self.files.recorder.take() else { return Ok(summary) };
        let end = self
            .simulation
            .advance(0)
            .and_then(|()| self.simulation.frame().map(|frame| (frame.step(), frame.hashes())));
        recorder.finish(end.as_ref().ok().copied(), &mut self.simulation)?;
        let (step, hashes) = end?;
        Ok(format!("{summary}, state hash {} at step {step}", hashes.state))
    }
}
