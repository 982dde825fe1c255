//! The HUD as a whole: which of its parts are shown, and what a click on them means.

use std::time::Instant;

use glam::Vec2;

use super::files::library::Library;
use super::hud::meter::Meter;
use super::hud::notice::Notice;
use super::hud::picker::Picker;
use super::hud::strip::{Strip, StripChoice};
use super::hud::{self, Figures, Known, millis};
use super::input::hand::Hand;
use super::input::keys::{Action, HELP};
use super::playback::lockstep_status;
use super::player::Player;
use super::toolbar::Toolbar;
use super::view::ViewSettings;
use super::world::document::WorldDocument;
use super::world::markers;
use super::world::tools::Tool;
use crate::effect::{Effect, Origin};
use crate::format::{Source, presets};
use crate::gpu::canvas::{Canvas, Rect};
use crate::pen::Pen;

/// In logical pixels.
const BESIDE_FIGURES: f32 = 4.0;

/// What the HUD tells of.
pub(crate) struct Subject<'a> {
    pub library: &'a Library,
    pub world: &'a WorldDocument,
    pub player: &'a Player,
    pub hand: &'a Hand,
    pub view: &'a ViewSettings,
    pub question: Option<Question<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question<'a> {
    /// The world is not saved, and the recovery folder cannot keep it.
    Quitting,
    /// The world's file, which has this name, has changed on disk under unsaved edits.
    Conflict(&'a str),
    /// An earlier sandbox has left the work of this name unsaved.
    Offer(&'a str),
}

impl<'a> Question<'a> {
    /// The most urgent one. `offered` is the name of the work on offer.
    pub fn of(hud: &Hud, world: &'a WorldDocument, offered: Option<&'a str>) -> Option<Self> {
        if hud.asks_about_quitting {
            Some(Self::Quitting)
        } else if world.conflict.is_some() {
            Some(Self::Conflict(world.source.file_name().unwrap_or("The world")))
        } else {
            offered.map(Self::Offer)
        }
    }

    fn draw(self, canvas: &mut Canvas, area: Vec2) {
        match self {
            Self::Quitting => hud::question(
                canvas,
                area,
                "This world is not saved, and cannot be kept for the next start",
                &[("Ctrl+S", "save it"), ("Esc", "stay"), ("Shift+Delete", "discard it")],
            ),
            Self::Conflict(name) => hud::question(
                canvas,
                area,
                format_args!("{name:.40} has changed on disk, and you have unsaved edits"),
                &[
                    ("Enter", "take that version; Ctrl+Z brings yours back"),
                    ("Esc", "keep yours; saving will replace it"),
                ],
            ),
            Self::Offer(name) => hud::question(
                canvas,
                area,
                format_args!("{name:.40} has unsaved edits from an earlier run"),
                &[("Enter", "restore them"), ("Esc", "ask next time"), ("Shift+Delete", "discard them")],
            ),
        }
    }
}

pub(crate) struct Hud {
    pub meter: Meter,
    pub notice: Notice,
    /// Where they were last drawn.
    pub figures: Rect,
    pub strip: Strip,
    pub picker: Picker,
    pub toolbar: Toolbar,
    pub is_shown: bool,
    pub shows_hint: bool,
    pub shows_help: bool,
    pub asks_about_quitting: bool,
}

impl Hud {
    pub fn new(is_shown: bool, shows_hint: bool) -> Self {
        Self {
            meter: Meter::new(),
            notice: Notice::new(),
            figures: Rect::default(),
            strip: Strip::new(),
            picker: Picker::default(),
            toolbar: Toolbar::new(),
            is_shown,
            shows_hint,
            shows_help: false,
            asks_about_quitting: false,
        }
    }

    /// Says that an effect has been loaded and, of an import, how it was read.
    pub fn introduce(&mut self, source: &Source, effect: &Effect) {
        log::info!("loaded {source}");
        for warning in &effect.warnings {
            log::warn!("{source}: {warning}");
        }
        let how = if effect.origin == Origin::Import { &effect.about.description[..] } else { "" };
        self.notice.tell(format_args!("Loaded {source}\n{how}\n{}", effect.warnings.join("\n")));
    }

    /// What a click on the strip or the toolbar does. The `pointer` is in logical pixels.
    pub fn action_at(&self, pointer: Vec2) -> Option<Action> {
        match self.strip.at(pointer) {
            Some(StripChoice::Effect(index)) => Some(Action::Select(index)),
            Some(_) => Some(Action::Picker),
            None => self.toolbar.action_at(pointer),
        }
    }

    /// Closes the picker, and returns what a click on it does. One beside the pictures does nothing more.
    pub fn pick(&mut self, pointer: Vec2, library: &Library) -> Option<Action> {
        self.picker.is_open = false;
        let preset = self.picker.at(pointer)?;
        match presets::WORLDS.iter().position(|world| world == preset) {
            Some(index) => Some(Action::OpenWorld(index)),
            None => library.find(&Source::Preset(preset)).map(Action::Select),
        }
    }

    /// Whether the pointer is on some part of the HUD.
    #[cfg(feature = "editor")]
    pub fn is_under(&self, pointer: Vec2) -> bool {
        let is_on_part = self.action_at(pointer).is_some() || self.figures.contains(pointer);
        self.picker.is_open || self.shows_help || (self.is_shown && is_on_part)
    }

    /// Closes the help or else the picker, and returns whether either was open.
    pub fn close_topmost(&mut self) -> bool {
        std::mem::take(&mut self.shows_help) || std::mem::take(&mut self.picker.is_open)
    }

    /// Draws over an `area` of logical pixels from the top left.
    pub fn paint(&mut self, canvas: &mut Canvas, area: Vec2, now: Instant, subject: &Subject<'_>) {
        let Subject { library, player, hand, view, .. } = subject;
        // A drag that passes over a button does not light it.
        let hover = if hand.is_dragging() { None } else { Some(hand.logical_pixel(view)) };
        self.toolbar.hide();
        if self.is_shown && !player.is_occupied() {
            paint_markers(canvas, subject);
        }
        if self.is_shown {
            let meter = &self.meter;
            let status = player.playback.status(&player.shown, player.simulation.unanswered_for(now), meter, now);
            let workers = player.simulation.threads();
            let workers_used = player.shown.last_step.threads_used;
            self.figures = Figures { meter, counts: player.shown.counts, workers, workers_used, status }.draw(canvas);
            if !player.is_occupied() {
                let sides = [self.figures.corner.x + self.figures.size.x + BESIDE_FIGURES, area.x];
                self.toolbar.draw(canvas, sides, hand.tools, hover, player.is_previewing());
            }
            let top = self.strip.draw(canvas, area, library.in_strip(), library.selected(), hover);
            self.notice.draw(canvas, area, top, now);
        }
        self.paint_topmost(canvas, area, subject);
    }

    /// The middle of the window has room for one thing at a time.
    fn paint_topmost(&mut self, canvas: &mut Canvas, area: Vec2, subject: &Subject<'_>) {
        let Subject { library, player, hand, view, question, .. } = subject;
        if let Some(sweep) = player.sweep() {
            sweep.draw(canvas, area);
        } else if self.shows_help {
            hud::help(canvas, area, HELP);
        } else if self.picker.is_open {
            let chosen = if let Source::Preset(preset) = library.current().source { Some(preset) } else { None };
            self.picker.draw(canvas, area, chosen, hand.logical_pixel(view));
        } else if let Some(question) = question {
            question.draw(canvas, area);
        } else if self.is_shown && self.shows_hint && player.shown.step == 0 && !player.is_previewing() {
            hud::hint(canvas, area);
        }
    }

    /// The figures of the whole run, in one line.
    pub fn summary(&self, player: &Player) -> String {
        let meter = &self.meter;
        let steps_per_second = meter.steps.overall.per_second();
        let mut limit = String::new();
        if player.playback.counts_steps() {
            let drawing = millis(meter.drawing.overall.per_second());
            limit = format!(", {}, workers draw {drawing:.3} ms", lockstep_status(meter, |rate| rate.overall));
        }
        format!(
            "threads {}, mean FPS {:.1}, 1% low {:.1}, mean step {:.3} ms (could do {:.0} steps/s), peak particles {}{limit}",
            player.simulation.threads(),
            Known(meter.frames.overall.per_second()),
            Known(meter.low_fps()),
            millis(steps_per_second),
            Known(steps_per_second),
            meter.peak,
        )
    }
}

fn paint_markers(canvas: &mut Canvas, Subject { library, world, hand, view, .. }: &Subject<'_>) {
    let ViewSettings { camera, viewport, .. } = **view;
    let tool = hand.tools.chosen;
    markers::draw(Pen { canvas, camera, viewport }, world, tool == Tool::Spawn, tool.has_handles().then_some(library));
    if let Some(ends) = hand.aim() {
        markers::draw_aim(Pen { canvas, camera, viewport }, ends);
    }
}
