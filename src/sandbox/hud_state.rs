//! The HUD as a whole: which of its parts are shown, and what a click on them means.

use std::time::Instant;

use glam::Vec2;

use super::controls::menu::Menu;
use super::controls::palette::Palette;
use super::controls::prompt::{Prompt, Question};
use super::controls::strip::Strip;
use super::controls::sweep::{self, SweepPanel};
use super::controls::toolbar::{Toolbar, ToolbarInputs};
use super::files::library::Library;
use super::hud::meter::Meter;
use super::hud::notice::Notice;
use super::hud::panel::{Figures, Panel};
use super::hud::picker::Picker;
use super::hud::{Bottleneck, Diagnosis, OrDash, Status, millis};
use super::input::hand::Hand;
use super::input::keys::Action;
use super::playback::rewind::Rewind;
use super::playback::sweep::{Offer, Outcome, Sweep};
use super::player::Player;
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

pub(crate) struct Hud {
    pub meter: Meter,
    pub notice: Notice,
    pub panel: Panel,
    pub sweep: SweepPanel,
    cores: usize,
    pub strip: Strip,
    pub picker: Picker,
    pub toolbar: Toolbar,
    pub palette: Palette,
    pub menu: Menu,
    pub prompt: Prompt,
    pub is_shown: bool,
    pub shows_welcome: bool,
    pub asks_about_quitting: bool,
}

impl Hud {
    pub fn new(is_shown: bool, shows_welcome: bool, threads: usize) -> Self {
        Self {
            meter: Meter::new(threads),
            notice: Notice::new(),
            panel: Panel::new(),
            sweep: SweepPanel::new(),
            cores: usable_cores(),
            strip: Strip::new(),
            picker: Picker::new(),
            toolbar: Toolbar::new(),
            palette: Palette::new(),
            menu: Menu::new(),
            prompt: Prompt::new(),
            is_shown,
            shows_welcome,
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

    /// The most urgent question, if there is any. `offered` is the name of the unsaved work on offer.
    pub fn question<'a>(&self, world: &'a WorldDocument, offered: Option<&'a str>) -> Option<Question<'a>> {
        if self.asks_about_quitting {
            Some(Question::Quitting)
        } else if world.conflict.is_some() {
            Some(Question::Conflict(world.source.file_name().unwrap_or("The world")))
        } else {
            offered.map(Question::Offer)
        }
    }

    /// What a click on a prompt, the strip, the toolbar or the palette does. The `pointer` is in logical pixels.
    pub fn action_at(&self, pointer: Vec2) -> Option<Action> {
        let on_prompt = self.prompt.buttons.at(pointer);
        let on_strip = self.strip.buttons.at(pointer);
        on_prompt.or(on_strip).or(self.toolbar.action_at(pointer)).or(self.palette.buttons.at(pointer))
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
        self.picker.is_open || self.menu.is_open || (self.is_shown && is_on_part)
    }

    /// Closes the menu or else the picker, and returns whether either was open.
    pub fn close_topmost(&mut self) -> bool {
        std::mem::take(&mut self.menu.is_open) || std::mem::take(&mut self.picker.is_open)
    }

    /// Draws over an `area` of logical pixels from the top left.
    pub fn paint(&mut self, canvas: &mut Canvas, area: Vec2, now: Instant, inputs: &HudInputs<'_>) {
        let HudInputs { library, player, hand, view, .. } = inputs;
        // A button lights up neither under a drag that passes over it, nor behind the menu or the picker.
        let is_covered = self.menu.is_open || self.picker.is_open;
        let hover = if hand.is_dragging() || is_covered { None } else { Some(hand.logical_pixel(view)) };
        self.toolbar.hide();
        self.palette.buttons.clear();
        self.prompt.buttons.clear();
        let toolbar = ToolbarInputs {
            tools: hand.tools,
            pointer: hover,
            is_paused: player.playback.is_paused(),
            is_beside_editor: player.is_previewing(),
        };
        if self.is_shown && !player.is_occupied() {
            paint_markers(canvas, inputs);
        }
        if self.is_shown && player.is_previewing() {
            // The editor needs the room. The toolbar still shows if a tool has been chosen by its key.
            self.panel.hide();
            self.strip.buttons.clear();
            if hand.tools.chosen != Tool::Spawn {
                self.toolbar.draw(canvas, [0.0, area.x], toolbar);
            }
            self.notice.draw(canvas, area, area.y, now);
        } else if self.is_shown {
            let panel_hover = if player.sweep().is_none() { hover } else { None };
            self.paint_panel(canvas, now, inputs, panel_hover);
            if !player.is_occupied() {
                let sides = [self.panel.rect.corner.x + self.panel.rect.size.x + BESIDE_FIGURES, area.x];
                self.toolbar.draw(canvas, sides, toolbar);
            }
            let top = self.strip.draw(canvas, area, library, hover);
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
        self.sweep.buttons.clear();
        match sweep.outcome() {
            None => self.sweep.draw_progress(canvas, area, sweep.progress(), pointer),
            Some(Outcome::TooLight { frame, offers }) => {
                self.sweep.draw_offers(canvas, area, *frame, offers.iter().map(name), pointer)
            }
            Some(Outcome::Compared { title, report }) => sweep::results(canvas, area, title, report),
        }
    }

    /// The middle of the window has room for one thing at a time.
    fn paint_topmost(&mut self, canvas: &mut Canvas, area: Vec2, inputs: &HudInputs<'_>) {
        let HudInputs { library, player, hand, view, question, .. } = inputs;
        let pointer = hand.logical_pixel(view);
        if let Some(sweep) = player.sweep() {
            self.paint_sweep(canvas, area, sweep, pointer);
        } else if self.menu.is_open {
            self.menu.draw(canvas, area, pointer);
        } else if self.picker.is_open {
            let chosen = if let Source::Preset(preset) = library.current().source { Some(preset) } else { None };
            self.picker.draw(canvas, area, chosen, pointer);
        } else if let Some(question) = *question {
            self.prompt.ask(canvas, area, question, pointer);
        } else if self.is_shown && self.shows_welcome && player.shown.step == 0 && !player.is_previewing() {
            self.prompt.welcome(canvas, area, pointer);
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
            let cause = match Bottleneck::of(meter.times(|rate| rate.overall)) {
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
