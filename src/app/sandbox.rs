//! The sandbox's state, and what input and time do to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;

use super::controls::{Action, HELP};
use super::library::Library;
use super::pointer::{Gesture, Reach, Tool};
use super::reload::{Loaded, Reloader};
use super::scenery::Scenery;
use super::sweep::Sweep;
use super::tape::{Recorder, Replay};
use super::transport::{Transport, lockstep_status};
use super::{Options, Show};
use crate::error::Error;
use crate::format::Source;
use crate::hud::meter::Meter;
use crate::hud::notice::Notice;
use crate::hud::strip::Strip;
use crate::hud::{self, Figures, Known, millis};
use crate::render::Picture;
use crate::render::canvas::Canvas;
use crate::sim::command::{Command, Pace};
use crate::sim::report::Report;
use crate::sim::{Frame, MAX_WORKERS, SimError, Simulation};

const REPLAYING: &str = "The particles are the recording's until it ends";
const ZOOM_PER_NOTCH: f32 = 1.15;

/// What an update took from the workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum News {
    Nothing,
    /// The same step, drawn again.
    Picture,
    Step,
}

pub(super) struct Sandbox {
    pub simulation: Simulation,
    pub library: Library,
    pub transport: Transport,
    pub scenery: Scenery,
    pub meter: Meter,
    pub notice: Notice,
    pub reloader: Reloader,
    /// The round on the GPU, and its number.
    pub shown: Report,
    shown_round: Option<u64>,
    sweep: Option<Sweep>,
    pub recorder: Option<Recorder>,
    replay: Option<Replay>,
    /// The result of a replay, for the window to print.
    pub replayed: Option<String>,
    strip: Strip,
    /// In pixels.
    pointer: Vec2,
    gesture: Option<Gesture>,
    last_update: Instant,
    /// The file whose fault the notice shows.
    broken: Option<PathBuf>,
    pub shows_hud: bool,
    shows_hint: bool,
    shows_help: bool,
}

impl Sandbox {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let library = Library::load(&options.effects, options.y_axis)?;
        let (warm_up, replay) = match &options.show {
            Show::Nothing => (None, None),
            Show::Scene(workload) => (Some(workload.warm_up), None),
            Show::Replay(_, expected) => (None, Some(Replay { expected: *expected })),
        };
        let mut simulation = Simulation::new(options.config.clone())?;
        if replay.is_none() {
            library.install(&mut simulation)?;
        }
        let (reloader, mut notice) = (Reloader::start(options.y_axis).map_err(SimError::Spawn)?, Notice::new());
        for entry in library.entries() {
            if let Source::File(path) = &entry.source {
                entry.introduce(&mut notice);
                reloader.watch(path.clone());
            }
        }
        Ok(Self {
            transport: Transport::start(warm_up, &mut simulation)?,
            simulation,
            library,
            scenery: Scenery::new(options),
            meter: Meter::new(),
            notice,
            reloader,
            shown: Report::new(),
            shown_round: None,
            sweep: None,
            recorder: None,
            replay,
            replayed: None,
            strip: Strip::new(),
            pointer: options.size.as_vec2() / 2.0,
            gesture: None,
            last_update: Instant::now(),
            broken: None,
            shows_hud: options.hud,
            shows_hint: matches!(options.show, Show::Nothing),
            shows_help: false,
        })
    }

    /// Shows why something that the person asked for did not happen.
    pub fn report(&mut self, outcome: Result<(), impl std::fmt::Display>) {
        if let Err(error) = outcome {
            self.notice.tell(error);
        }
    }

    pub fn act(&mut self, action: Action) {
        let simulation = &mut self.simulation;
        let mut outcome = Ok(());
        match action {
            Action::Sweep => return self.toggle_sweep(),
            _ if self.sweep.is_some() => {}
            Action::Clear if self.replay.is_some() => self.notice.tell(REPLAYING),
            Action::Select(index) => self.library.select(index),
            Action::Cycle(by) => {
                let count = self.library.entries().len() as isize;
                self.library.select((self.library.selected() as isize + by).rem_euclid(count) as usize);
            }
            Action::Workers(by) => {
                outcome = simulation.set_threads(simulation.threads().saturating_add_signed(by).clamp(1, MAX_WORKERS))
            }
            Action::Pause => outcome = self.transport.set_paused(!self.transport.is_paused(), simulation),
            Action::SingleStep => outcome = self.transport.single_step(simulation),
            Action::SlowMotion => outcome = self.transport.next_speed(simulation),
            Action::Clear => outcome = simulation.clear(),
            Action::Turn(by) => self.scenery.camera.orbit(by),
            Action::ResetView => self.scenery.reset_view(),
            Action::Glow => {
                self.scenery.glow ^= true;
                self.notice.tell(if self.scenery.glow {
                    "Bloom and tone mapping on"
                } else {
                    "Bloom and tone mapping off"
                });
            }
            Action::NextView => self.notice.tell(self.scenery.next_view()),
            Action::Help => self.shows_help ^= true,
            Action::Editor | Action::Screenshot | Action::Quit => {}
        }
        self.report(outcome);
    }

    fn toggle_sweep(&mut self) {
        self.release();
        let outcome = match self.sweep.take() {
            Some(_) => self.transport.resume(&mut self.simulation).map_err(Error::from),
            None if self.transport.is_seeking() => Ok(()),
            None => Sweep::start(self.scenery.points_on).and_then(|sweep| {
                self.sweep = Some(sweep);
                Ok(self.simulation.send(Command::Pace(Pace::PAUSED))?)
            }),
        };
        self.report(outcome);
    }

    #[cfg(feature = "editor")]
    pub fn end_sweep(&mut self) {
        if self.sweep.is_some() {
            self.toggle_sweep();
        }
    }

    /// Whether a sweep needs the machine to itself.
    pub fn is_sweeping(&self) -> bool {
        self.sweep.as_ref().is_some_and(Sweep::is_running)
    }

    pub fn point_at(&mut self, pixel: Vec2) {
        self.pointer = pixel;
    }

    /// The pointer, in logical pixels.
    pub fn pointer(&self) -> Vec2 {
        self.pointer / self.scenery.viewport.scale
    }

    /// The effect that a click now would choose.
    pub fn chip_under_pointer(&self) -> Option<usize> {
        self.strip.at(self.pointer())
    }

    pub fn press(&mut self, tool: Tool) {
        self.release();
        if let Some(index) = self.chip_under_pointer() {
            self.act(Action::Select(index));
        } else if self.replay.is_some() && !matches!(tool, Tool::Pan | Tool::Orbit) {
            self.notice.tell(REPLAYING);
        } else if self.sweep.is_none() {
            self.shows_hint &= tool != Tool::Paint;
            let begun = Gesture::begin(tool, self.pointer, &mut self.reach());
            let outcome = begun.map(|gesture| self.gesture = Some(gesture));
            self.report(outcome);
        }
    }

    pub fn release(&mut self) {
        self.follow_pointer(self.last_update.elapsed());
        let outcome = self.gesture.take().map_or(Ok(()), |gesture| gesture.end(&mut self.simulation));
        self.report(outcome);
    }

    pub fn scroll(&mut self, notches: f32) {
        self.scenery.camera.zoom_at(self.pointer, ZOOM_PER_NOTCH.powf(notches), self.scenery.viewport);
    }

    fn reach(&mut self) -> Reach<'_> {
        let Self { simulation, library, scenery, .. } = self;
        Reach { simulation, library, camera: &mut scenery.camera, viewport: scenery.viewport }
    }

    fn follow_pointer(&mut self, elapsed: Duration) {
        if let Some(mut gesture) = self.gesture.take() {
            let outcome = gesture.follow(self.pointer, elapsed, &mut self.reach());
            self.gesture = Some(gesture);
            self.report(outcome);
        }
    }

    /// Whether a sweep or a replay has the simulation, so that effects must not change.
    pub fn is_occupied(&self) -> bool {
        self.sweep.is_some() || self.replay.is_some()
    }

    /// The next file that was opened or has changed.
    pub fn next_loaded(&self) -> Option<Loaded> {
        if self.is_occupied() { None } else { self.reloader.poll() }
    }

    /// Takes in a file that was opened or has changed.
    pub fn accept(&mut self, Loaded { path, effect, opened }: Loaded) {
        let effect = match effect {
            Ok(effect) => Arc::new(effect),
            Err(error) => {
                log::error!("{error}");
                self.notice.set_fault(Some(&error));
                self.broken = Some(path);
                return;
            }
        };
        if self.broken.take_if(|broken| opened || *broken == path).is_some() {
            self.notice.set_fault(None);
        }
        let source = Source::File(path);
        let known = self.library.find(&source);
        if known.is_some_and(|index| self.library.entries()[index].effect == effect) && !opened {
            return;
        }
        match self.library.put(source.clone(), effect, &mut self.simulation) {
            Ok(index) => {
                self.library.entries()[index].introduce(&mut self.notice);
                if opened || known.is_none() {
                    self.library.select(index);
                }
            }
            Err(error) => self.notice.warn(format_args!("{source}: {error}")),
        }
    }

    /// Brings the sandbox up to `now`, handing a new round to `take`, which says whether it got a picture.
    pub fn update(&mut self, now: Instant, take: impl FnOnce(&mut Frame<'_>) -> bool) -> Result<News, Error> {
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.last_update, now));
        self.follow_pointer(elapsed);
        if let Some(Err(error)) = self.sweep.as_mut().map(Sweep::poll) {
            self.toggle_sweep();
            self.notice.warn(error);
        }

        let sent = self.simulation.commands_sent();
        let mut frame = self.simulation.frame()?;
        if self.transport.skips(&frame.report, sent) {
            return Ok(News::Nothing);
        }
        let before = std::mem::replace(&mut self.shown, frame.report);
        let mut news = News::Nothing;
        if self.shown_round.replace(frame.round()) != Some(frame.round()) {
            if take(&mut frame) {
                news = if self.shown.step > before.step { News::Step } else { News::Picture };
            }
            if !self.transport.is_warming_up() {
                self.meter.count_steps(&frame, &before);
            }
        }
        let ended = self.replay.take_if(|_| frame.report.script_over && frame.report.paused);
        let verdict = ended.map(|replay| replay.verdict(frame.step(), frame.state_hash()));
        drop(frame);
        self.transport.arrive(&mut self.simulation)?;
        if let Some(verdict) = verdict {
            self.take_over(verdict)?;
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.reached(self.shown.step));
        if let Some(Err(error)) = self
            .recorder
            .take_if(|recorder| recorder.has_failed())
            .map(|failed| failed.finish(None, &mut self.simulation))
        {
            self.notice.warn(format_args!("the recording has stopped: {error}"));
        }
        Ok(news)
    }

    /// Hands the sandbox over, paused, at the end of a replay.
    fn take_over(&mut self, verdict: String) -> Result<(), SimError> {
        self.notice.tell(format_args!("The replay is over: {verdict}. Space goes on"));
        (self.replayed, self.scenery.fixed_look) = (Some(verdict), None);
        self.transport.set_paused(true, &mut self.simulation)?;
        self.library.install(&mut self.simulation)
    }

    /// Ends any recording, and returns the line to print on exit.
    pub fn close(mut self) -> Result<String, Error> {
        let summary = self.summary();
        let Some(recorder) = self.recorder.take() else { return Ok(summary) };
        let end = self
            .simulation
            .advance(0)
            .and_then(|()| self.simulation.frame().map(|frame| (frame.step(), frame.state_hash())));
        recorder.finish(end.as_ref().ok().copied(), &mut self.simulation)?;
        let (step, hash) = end?;
        Ok(format!("{summary}, state hash {hash} at step {step}"))
    }

    pub fn picture(&self, now: Instant) -> Picture {
        self.scenery.picture(self.library.current().effect.about.look, self.shown.lead(now))
    }

    /// Draws the HUD over an `area` of logical pixels from the top left.
    pub fn paint(&mut self, canvas: &mut Canvas, area: Vec2, now: Instant) {
        canvas.begin(self.scenery.viewport.scale);
        if self.shows_hud {
            let meter = &self.meter;
            let status = self.transport.status(&self.shown, self.simulation.unanswered_for(now), meter, now);
            Figures { meter, counts: self.shown.counts, workers: self.simulation.threads(), status }.draw(canvas);
            let names = self.library.labels();
            let pointer = self.gesture.is_none().then(|| self.pointer());
            let top = self.strip.draw(canvas, area, names, self.library.selected(), pointer);
            self.notice.draw(canvas, area, top, now);
        }
        if let Some(sweep) = &self.sweep {
            sweep.draw(canvas, area);
        } else if self.shows_help {
            hud::help(canvas, area, HELP);
        } else if self.shows_hud && self.shows_hint && self.shown.step == 0 {
            hud::hint(canvas, area);
        }
    }

    fn summary(&self) -> String {
        let (fps, rate) = (self.meter.frames.overall.per_second(), self.meter.steps.overall.per_second());
        let mut limit = String::new();
        if self.transport.counts_steps() {
            let drawing = millis(self.meter.drawing.overall.per_second());
            limit = format!(", {}, workers draw {drawing:.3} ms", lockstep_status(&self.meter, |rate| rate.overall));
        }
        format!(
            "threads {}, mean FPS {:.1}, 1% low {:.1}, mean step {:.3} ms (could do {:.0} steps/s), peak particles {}{limit}",
            self.simulation.threads(),
            Known(fps),
            Known(self.meter.low_fps()),
            millis(rate),
            Known(rate),
            self.meter.peak,
        )
    }
}
