//! What keys and the pointer do to the sandbox.

use std::time::Duration;

use glam::Vec2;

use super::state::Sandbox;
use crate::commands::error::Error;
use crate::commands::scene;
use crate::format::{Source, presets};
use crate::sandbox::hud::strip::StripChoice;
use crate::sandbox::input::gesture::{DragKind, Gesture, Reach};
use crate::sandbox::input::keys::Action;
use crate::sandbox::mode::Mode;
use crate::sandbox::playback::sweep::Sweep;
use crate::sandbox::world::document::{Sort, WorldDocument};
use crate::sandbox::world::tools::{Tool, WALLS};
use crate::workers::{MAX_WORKERS, Pace};

const REPLAYING: &str = "The particles are the recording's until it ends";

impl Sandbox {
    pub fn act(&mut self, action: Action) {
        let simulation = &mut self.simulation;
        let mut outcome = Ok(());
        match action {
            Action::Sweep => return self.toggle_sweep(),
            _ if matches!(self.mode, Mode::Sweep(..)) => {}
            Action::Clear | Action::ClearWorld | Action::OpenWorld(_) | Action::Undo | Action::Redo
                if matches!(self.mode, Mode::Replay(_)) =>
            {
                self.hud.notice.tell(REPLAYING)
            }
            Action::Select(index) => {
                self.take_starting_tool();
                self.library.choose(index);
            }
            Action::Cycle(by) => {
                self.take_starting_tool();
                let count = self.library.entries().len() as isize;
                self.library.choose((self.library.selected() as isize + by).rem_euclid(count) as usize);
            }
            Action::Workers(by) => {
                outcome = simulation.set_threads(simulation.threads().saturating_add_signed(by).clamp(1, MAX_WORKERS))
            }
            Action::Pause => outcome = self.playback.set_paused(!self.playback.is_paused(), simulation),
            Action::SingleStep => outcome = self.playback.single_step(simulation),
            Action::SlowMotion => outcome = self.playback.next_speed(simulation),
            Action::Clear => {
                outcome = simulation.clear();
                self.world.document.begin_gesture();
                self.world.document.remove_all(|sort| sort == Sort::Place && self.waiting.is_none());
            }
            Action::Tool(tool) => {
                self.world.tools.choose(tool);
                self.hud.shows_hint &= tool == Tool::Spawn;
            }
            Action::Variant(index) if self.world.tools.chosen == Tool::Wall => {
                self.world.tools.wall = index % WALLS.len()
            }
            Action::Variant(index) => self.world.tools.field = index,
            Action::OpenWorld(index) => {
                let preset = &presets::WORLDS[index];
                let outcome = self.open_world(&Source::Preset(preset), preset.world().into());
                self.report(outcome);
            }
            Action::ClearWorld => {
                let outcome = self.clear_world();
                self.report(outcome);
            }
            Action::SaveWorld => self.save_world(),
            Action::SaveWorldAs => self.ask_where_to_save(),
            Action::Undo => self.step_history(WorldDocument::undo),
            Action::Redo => self.step_history(WorldDocument::redo),
            Action::Turn(by) => self.view.camera.orbit(by),
            Action::ResetView => self.view.reset_view(),
            Action::Glow => {
                self.view.glow ^= true;
                self.hud.notice.tell(if self.view.glow {
                    "Bloom and tone mapping on"
                } else {
                    "Bloom and tone mapping off"
                });
            }
            Action::NextView => self.hud.notice.tell(self.view.next_view()),
            Action::Help => self.hud.shows_help ^= true,
            Action::Picker => self.hud.picker.is_open ^= true,
            Action::Open => self.ask_for_file(),
            Action::Discard => self.discard_offer(),
            // These are the window's.
            Action::Editor | Action::Screenshot | Action::Restore | Action::Back | Action::Quit => {}
        }
        self.report(outcome);
    }

    fn take_starting_tool(&mut self) {
        if !self.world.tools.chosen.starts_effects() {
            self.world.tools.chosen = Tool::Spawn;
        }
    }

    /// A click beside the pictures only closes the picker.
    fn pick(&mut self) {
        self.hud.picker.is_open = false;
        let Some(preset) = self.hud.picker.at(self.pointer()) else { return };
        let world = presets::WORLDS.iter().position(|world| world == preset).map(Action::OpenWorld);
        world
            .or_else(|| self.library.find(&Source::Preset(preset)).map(Action::Select))
            .into_iter()
            .for_each(|action| self.act(action));
    }

    fn toggle_sweep(&mut self) {
        self.release();
        if !self.end_sweep() && !self.playback.is_seeking() {
            let has_matter = self.shown.counts.matter > 0 || self.library.current().effect.has_matter();
            let outcome = Sweep::start(if has_matter { scene::DAM } else { scene::DEFAULT }, self.view.points_on)
                .and_then(|sweep| {
                    self.mode = Mode::Sweep(Box::new(sweep), Box::new(std::mem::take(&mut self.mode)));
                    self.simulation.set_pace(Pace::PAUSED).map_err(Error::from)
                });
            self.report(outcome);
        }
    }

    /// Returns whether there was one.
    pub fn end_sweep(&mut self) -> bool {
        let Mode::Sweep(_, before) = &mut self.mode else { return false };
        self.mode = std::mem::take(before);
        let outcome = self.playback.resume(&mut self.simulation);
        self.report(outcome);
        true
    }

    /// Closes the sweep, the help, the picker or an offer of unsaved work, whichever is on top. Returns whether there was one.
    pub fn close_topmost(&mut self) -> bool {
        self.end_sweep()
            || std::mem::take(&mut self.hud.shows_help)
            || std::mem::take(&mut self.hud.picker.is_open)
            || self.put_off_offer()
    }

    pub fn point_at(&mut self, pixel: Vec2) {
        self.pointer = pixel;
        self.follow_tool();
    }

    /// The pointer, in logical pixels.
    pub fn pointer(&self) -> Vec2 {
        self.pointer / self.view.viewport.scale
    }

    /// Whether the pointer is on some part of the HUD.
    #[cfg(feature = "editor")]
    pub fn is_on_hud(&self) -> bool {
        let (hud, pointer) = (&self.hud, self.pointer());
        let is_on_part = hud.strip.at(pointer).is_some()
            || hud.toolbar.action_at(pointer).is_some()
            || hud.figures.contains(pointer);
        hud.picker.is_open || hud.shows_help || (hud.is_shown && is_on_part)
    }

    pub fn press(&mut self, kind: DragKind) {
        self.release();
        if self.hud.picker.is_open {
            self.pick();
        } else if let Some(choice) = self.hud.strip.at(self.pointer()) {
            self.act(if let StripChoice::Effect(index) = choice { Action::Select(index) } else { Action::Picker });
        } else if let Some(action) = self.hud.toolbar.action_at(self.pointer()) {
            self.act(action);
        } else if matches!(self.mode, Mode::Replay(_)) && !matches!(kind, DragKind::Pan | DragKind::Orbit) {
            self.hud.notice.tell(REPLAYING);
        } else if kind == DragKind::Paint && self.world.tools.chosen != Tool::Spawn && !self.is_occupied() {
            self.begin_tool();
            if self.world.tools.chosen == Tool::Aim && self.world.in_use.is_none() {
                self.gesture = Gesture::begin(DragKind::Aim, self.pointer, &mut self.reach()).ok();
            }
        } else if !matches!(self.mode, Mode::Sweep(..)) {
            self.hud.shows_hint &= kind != DragKind::Paint;
            let begun = if kind == DragKind::Paint && self.pours() {
                self.start_pour().map(|()| Gesture::carrying(self.pointer))
            } else {
                Gesture::begin(kind, self.pointer, &mut self.reach())
            };
            let outcome = begun.map(|gesture| self.gesture = Some(gesture));
            self.report(outcome);
        }
    }

    pub fn release(&mut self) {
        (self.world.in_use, self.pour.is_held) = (None, false);
        self.follow_pointer(self.last_update.elapsed());
        let outcome = self.gesture.take().map_or(Ok(()), |gesture| gesture.end(self.pointer, &mut self.reach()));
        self.report(outcome);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.view.camera.zoom_at(self.pointer, factor, self.view.viewport);
    }

    fn reach(&mut self) -> Reach<'_> {
        let Self { simulation, library, view, world, waiting, .. } = self;
        let world = waiting.is_none().then_some((&mut world.document, &mut world.sender));
        Reach { simulation, library, camera: &mut view.camera, viewport: view.viewport, world }
    }

    pub(super) fn follow_pointer(&mut self, elapsed: Duration) {
        if let Some(mut gesture) = self.gesture.take() {
            let outcome = gesture.follow(self.pointer, elapsed, &mut self.reach());
            self.gesture = Some(gesture);
            self.report(outcome);
        }
    }
}
