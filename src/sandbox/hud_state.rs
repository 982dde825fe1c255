//! The HUD as a whole: which of its parts are shown, and what a click on them means.

use std::time::Instant;

use glam::Vec2;

use super::files::library::Library;
use super::hud::meter::Meter;
use super::hud::notice::Notice;
use super::hud::panel::{Figures, Panel};
use super::hud::picker::Picker;
use super::hud::strip::{Strip, StripChoice};
use super::hud::sweep::OfferButtons;
use super::hud::{self, Bottleneck, Diagnosis, OrDash, Status, millis};
use super::input::hand::Hand;
use super::input::keys::{Action, HELP};
use super::palette::Palette;
use super::playback::rewind::Rewind;
use super::playback::sweep::{Offer, Outcome, Sweep};
use super::player::Player;
use super::toolbar::Toolbar;
use super::view::ViewSettings;
use super::world::document::WorldDocument;
use super::world::markers;
use super::world::tools::Tool;
use crate::effect::{Effect, Origin};
use crate::format::{Source, presets};
use crate::gpu::canvas::Canvas;
use crate::math::STEP_SECONDS;
use crate::pen::Pen;
use crate::platform::host::usable_cores;
use crate::workers::REWIND_STEPS;
use crate::world::materials::Materials;

/// The gap between the panel of figures and the toolbar, in logical pixels.
const BESIDE_FIGURES: f32 = 4.0;
/// Room for the hint under the tools.
const BELOW_TOOLS: f32 = 36.0;

/// The state of the sandbox that the HUD displays.
pub(crate) struct HudInputs<'a> {
    pub library: &'a Library,
    pub world: &'a WorldDocument,
    pub materials: &'a Materials,
    pub player: &'a Player,
    pub hand: &'a Hand,
    pub view: &'a ViewSettings,
    pub question: Option<Question<'a>>,
    pub clip_percent: Option<u64>,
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
    /// The most urgent question, if there is any. `offered` is the name of the unsaved work on offer.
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
    pub panel: Panel,
    pub sweep: OfferButtons,
    cores: usize,
    pub strip: Strip,
    pub picker: Picker,
    pub toolbar: Toolbar,
    pub palette: Palette,
    pub is_shown: bool,
    pub shows_hint: bool,
    pub shows_help: bool,
    pub asks_about_quitting: bool,
}

impl Hud {
    pub fn new(is_shown: bool, shows_hint: bool, threads: usize) -> Self {
        Self {
            meter: Meter::new(threads),
            notice: Notice::new(),
            panel: Panel::new(),
            sweep: OfferButtons::default(),
            cores: usable_cores(),
            strip: Strip::new(),
            picker: Picker::default(),
            toolbar: Toolbar::new(),
            palette: Palette::new(),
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

    /// What a click on the strip, the toolbar or the palette does. The `pointer` is in logical pixels.
    pub fn action_at(&self, pointer: Vec2) -> Option<Action> {
        match self.strip.at(pointer) {
            Some(StripChoice::Effect(index)) => Some(Action::Select(index)),
            Some(StripChoice::Picker) => Some(Action::Picker),
            None => self.toolbar.action_at(pointer).or(self.palette.action_at(pointer)),
        }
    }

    /// Closes the picker, and returns the action for a click at `pointer`. A click beside the pictures has none.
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
        let is_on_part = self.action_at(pointer).is_some() || self.panel.rect.contains(pointer);
        self.picker.is_open || self.shows_help || (self.is_shown && is_on_part)
    }

    /// Closes the help or else the picker, and returns whether either was open.
    pub fn close_topmost(&mut self) -> bool {
        std::mem::take(&mut self.shows_help) || std::mem::take(&mut self.picker.is_open)
    }

    /// Draws over an `area` of logical pixels from the top left.
    pub fn paint(&mut self, canvas: &mut Canvas, area: Vec2, now: Instant, inputs: &HudInputs<'_>) {
        let HudInputs { library, player, hand, view, .. } = inputs;
        // A drag that passes over a button does not light it.
        let hover = if hand.is_dragging() { None } else { Some(hand.logical_pixel(view)) };
        self.toolbar.hide();
        self.palette.hide();
        if self.is_shown && !player.is_occupied() {
            paint_markers(canvas, inputs);
        }
        if self.is_shown && player.is_previewing() {
            // The editor needs the room. The toolbar still shows if a tool has been chosen by its key.
            self.panel.hide();
            self.strip.hide();
            if hand.tools.chosen != Tool::Spawn {
                self.toolbar.draw(canvas, [0.0, area.x], hand.tools, hover, true);
            }
            self.notice.draw(canvas, area, area.y, now);
        } else if self.is_shown {
            let panel_hover = if player.sweep().is_none() { hover } else { None };
            self.paint_panel(canvas, now, inputs, panel_hover);
            if !player.is_occupied() {
                let sides = [self.panel.rect.corner.x + self.panel.rect.size.x + BESIDE_FIGURES, area.x];
                self.toolbar.draw(canvas, sides, hand.tools, hover, false);
            }
            let top = self.strip.draw(canvas, area, library.in_strip(), library.selected(), hover);
            if !player.is_occupied() {
                let below_tools = self.toolbar.next_row() + BELOW_TOOLS;
                self.palette.draw(canvas, Vec2::new(area.x, top), below_tools, inputs.materials, hand.tools, hover);
            }
            self.notice.draw(canvas, area, top, now);
        }
        self.paint_topmost(canvas, area, inputs);
    }

    fn paint_panel(&mut self, canvas: &mut Canvas, now: Instant, inputs: &HudInputs<'_>, hover: Option<Vec2>) {
        let HudInputs { player, view, clip_percent, .. } = *inputs;
        let steps_back = player.rewind().map(Rewind::steps_back);
        let status = match steps_back {
            Some(steps) => Status::Rewinding(steps as f32 * STEP_SECONDS),
            None => player.playback.status(&player.shown, player.simulation.unanswered_for(now), &self.meter, now),
        };
        let diagnosis = Diagnosis {
            meter: &self.meter,
            status,
            threads: player.simulation.threads(),
            threads_used: player.shown.last_step.threads_used,
            cores: self.cores,
            display_fps: view.display_fps,
        };
        let [kept, rewound] =
            [player.rewindable_steps(), steps_back.unwrap_or(0)].map(|steps| steps as f32 / REWIND_STEPS as f32);
        self.panel.draw(
            canvas,
            &Figures { diagnosis, counts: player.shown.counts, kept, rewound, clip_percent },
            hover,
        );
    }

    fn paint_sweep(&mut self, canvas: &mut Canvas, area: Vec2, sweep: &Sweep, pointer: Vec2) {
        let name = |offer: &Offer| match offer {
            Offer::Multiplied => "Multiply it",
            Offer::Standard => "Run a standard one",
            Offer::Anyway => "Compare anyway",
        };
        self.sweep.hide();
        match sweep.outcome() {
            None => hud::sweep::progress(canvas, area, sweep.progress()),
            Some(Outcome::TooLight { frame, offers }) => {
                self.sweep.draw(canvas, area, *frame, offers.iter().map(name), pointer)
            }
            Some(Outcome::Compared { title, report }) => hud::sweep::results(canvas, area, title, report),
        }
    }

    /// The middle of the window has room for one thing at a time.
    fn paint_topmost(&mut self, canvas: &mut Canvas, area: Vec2, inputs: &HudInputs<'_>) {
        let HudInputs { library, player, hand, view, question, .. } = inputs;
        if let Some(sweep) = player.sweep() {
            self.paint_sweep(canvas, area, sweep, hand.logical_pixel(view));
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

    /// A row for each thread count that was tried, and a line with the figures since the last was set.
    pub fn summary(&self, player: &Player) -> String {
        let meter = &self.meter;
        let steps_per_second = meter.steps.overall.per_second();
        let mut limit = String::new();
        if player.playback.counts_steps() {
            let drawing = millis(meter.drawing.overall.per_second());
            // Scripts read these words.
            let cause = match Bottleneck::of(meter, |rate| rate.overall) {
                Bottleneck::Simulating => "simulating",
                Bottleneck::Drawing => "workers drawing",
                Bottleneck::Showing => "drawing",
            };
            limit = format!(", limited by {cause}, workers draw {drawing:.3} ms");
        }
        format!(
            "{}threads {}, mean FPS {:.1}, 1% low {:.1}, mean step {:.3} ms (could do {:.0} steps/s), peak particles {}{limit}",
            meter.trials,
            player.simulation.threads(),
            OrDash(meter.frames.overall.per_second()),
            OrDash(meter.low_fps()),
            millis(steps_per_second),
            OrDash(steps_per_second),
            meter.peak,
        )
    }
}

fn paint_markers(canvas: &mut Canvas, HudInputs { library, world, hand, view, .. }: &HudInputs<'_>) {
    let ViewSettings { camera, viewport, .. } = **view;
    let tool = hand.tools.chosen;
    markers::draw(Pen { canvas, camera, viewport }, world, tool == Tool::Spawn, tool.has_handles().then_some(library));
    if tool == Tool::Move
        && let Some(group) = &hand.grip.selection
        && group.is_in(world)
    {
        markers::draw_turning(Pen { canvas, camera, viewport }, group);
    }
    if matches!(tool, Tool::Brush | Tool::Erase) {
        markers::draw_brush(Pen { canvas, camera, viewport }, hand.pixel, hand.tools.radius());
    }
    if let Some(ends) = hand.aim() {
        markers::draw_aim(Pen { canvas, camera, viewport }, ends);
    }
}
