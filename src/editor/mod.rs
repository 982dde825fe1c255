//! The panels in which an effect is designed. They edit a [`Document`] and know nothing of the simulation or the
//! window: what they want of those, they return as [`Request`]s.
//!
//! Each frame, [`Editor::show`] runs the side panel and the `timeline`, and [`Editor::paint_view`] draws the handles,
//! which the window's pointer takes with [`Editor::grab`]. Each part keeps its own state and knows no other part. The
//! [`Editor`] lends them the document, and opens the dialogs that they return.

// Each module uses only those in the groups above its own.
mod controls;
pub(crate) mod document;
mod easing;
mod emitters;
mod fonts;
mod job;
mod path_box;
mod pointer;
mod request;
mod schedule;
mod selection;
mod snap;
mod sprites;

mod clipboard;
mod dialogs;
mod game_view;
mod lanes;
mod panel;
mod sprite_handles;

mod emitter_bar;
mod export;
mod handles;
mod saving;
mod shortcuts;
mod stops;

mod curves;
mod outlines;
mod timeline;

mod fields;
mod view;

mod keys;

#[cfg(test)]
mod tests;

use std::path::PathBuf;

use egui::{Panel, Ui};
use glam::Vec2;

use self::dialogs::{Dialog, Dialogs, Reply};
use self::document::Document;
use self::emitter_bar::EmitterBar;
use self::export::Exporter;
use self::fonts::FallbackFonts;
use self::game_view::GameView;
use self::keys::KeyPanel;
use self::panel::ToolbarButton;
pub(crate) use self::panel::{margins, set_style};
pub(crate) use self::path_box::set_parent;
use self::pointer::PointerQueue;
pub(crate) use self::request::{Departure, Playhead, PreviewScene, Request};
use self::saving::SaveOutcome;
use self::selection::Selection;
use self::shortcuts::Shortcuts;
use self::timeline::Timeline;
use self::view::ViewHandles;
use crate::draw::Backdrop;
use crate::draw::camera::Pointer;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::schema::Group;
use crate::format::guard::Existing;
use crate::gpu::canvas::Canvas;
use crate::math::steps_in;
use crate::runtime::RuntimeError;

pub(crate) struct Editor {
    pub document: Document,
    pub selection: Selection,
    pub timeline: Timeline,
    emitter_bar: EmitterBar,
    keys: KeyPanel,
    handles: ViewHandles,
    /// This exists only while the game view is shown.
    game_view: Option<GameView>,
    exporter: Exporter,
    shortcuts: Shortcuts,
    dialogs: Dialogs,
    requests: Vec<Request>,
    pointer: PointerQueue,
    fonts: FallbackFonts,
    /// egui's state for the controls is kept under this number, so that each document starts afresh.
    documents_opened: u64,
}

impl Editor {
    /// `exports_file` has the export settings of effects that have none of their own.
    pub fn new(document: Document, exports_file: Option<PathBuf>) -> Self {
        Self {
            document,
            selection: Selection::default(),
            timeline: Timeline::default(),
            emitter_bar: EmitterBar::default(),
            keys: KeyPanel::new(),
            handles: ViewHandles::new(),
            game_view: None,
            exporter: Exporter::new(exports_file),
            shortcuts: Shortcuts::default(),
            dialogs: Dialogs::default(),
            requests: Vec::new(),
            pointer: PointerQueue::default(),
            fonts: FallbackFonts::default(),
            documents_opened: 0,
        }
    }

    pub fn open(&mut self, document: Document) {
        self.close_export_form();
        self.let_go();
        self.document = document;
        self.documents_opened += 1;
        self.emitter_bar = EmitterBar::default();
        self.keys.query.clear();
        self.selection = Selection::default();
        self.timeline.reset();
        self.game_view = None;
    }

    /// What the preview is to play instead of the document's effect.
    pub fn soloed(&self, effect: &Effect) -> Option<Effect> {
        self.selection.solo().map(|emitter| emitters::solo(effect, emitter))
    }

    /// Whether the effect ends, and this step is past the end of its timeline.
    pub fn is_past_timeline(&self, step: u64) -> bool {
        let effect = self.document.effect();
        !effect.is_endless() && step > steps_in(schedule::length(effect).into())
    }

    /// The aim to start the preview with. While the export form is open, it is the export's aim.
    pub fn aim(&self) -> Aim {
        self.exporter.form.as_ref().map(|form| form.options.aiming.aim()).unwrap_or_default()
    }

    /// Returns whether it was open.
    pub fn close_export_form(&mut self) -> bool {
        self.exporter.close_form()
    }

    pub fn is_asking(&self) -> bool {
        self.dialogs.is_open()
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Leaves now or, with something to lose, asks first.
    pub fn depart(&mut self, departure: Departure) {
        if departure == Departure::Quit && self.exporter.is_running() {
            self.dialogs.open(Dialog::Exporting);
        } else if self.document.is_dirty() {
            self.dialogs.open(Dialog::Unsaved(departure));
        } else {
            self.requests.push(Request::Leave(departure));
        }
    }

    /// Checks whether an export has ended. An export keeps running while the panel is not shown.
    pub fn poll_export(&mut self, is_shown: bool) {
        let Some(outcome) = self.exporter.take_outcome() else { return };
        let is_quitting = self.dialogs.close_wait_for_export();
        match outcome {
            Err(message) if is_shown => self.dialogs.interrupt_with_fault(message),
            Err(message) => self.requests.push(Request::Tell(format!("The export failed: {message}"))),
            Ok(exported) => {
                self.requests.push(Request::Tell(format!("{}\n{}", exported.summary, exported.warnings.join("\n"))));
                if is_quitting {
                    self.depart(Departure::Quit);
                }
            }
        }
    }

    /// Returns whether there is a handle under the pointer, which is then held.
    pub fn grab(&mut self, pointer: Pointer) -> bool {
        self.document.end_gesture();
        self.game_view.is_none()
            && self.handles.grab(pointer, self.document.effect(), self.selection.emitter, self.exporter.form.as_ref())
    }

    pub fn follow(&mut self, pointer: Pointer, is_snapping: bool) {
        let form = self.exporter.form.as_mut();
        self.handles.follow(pointer, is_snapping, &mut self.document, self.selection.emitter, form);
    }

    pub fn let_go(&mut self) {
        if self.handles.let_go() {
            self.document.end_gesture();
        }
    }

    /// Call this before the HUD is painted, so that the handles lie under the HUD.
    pub fn paint_view(&self, canvas: &mut Canvas, pointer: Pointer) {
        let form = self.exporter.form.as_ref();
        self.handles.paint(canvas, pointer, self.document.effect(), self.selection.emitter, form);
    }

    /// Runs the panels for one frame.
    pub fn run(
        &mut self,
        context: &egui::Context,
        mut input: egui::RawInput,
        playhead: Playhead,
        scene: &PreviewScene,
    ) -> egui::FullOutput {
        input.events = self.pointer.pace(input.events);
        let output = context.run_ui(input, |ui| {
            self.show(ui, playhead);
            if let Err(error) = self.show_as_in_a_game(ui, scene, playhead.step) {
                self.timeline.is_as_in_a_game = false;
                self.requests.push(Request::Tell(format!("A game cannot play this: {error}")));
            }
            if self.pointer.needs_another_frame() {
                ui.ctx().request_repaint();
            }
        });
        self.fonts.follow(context, &output.shapes);
        output
    }

    fn show(&mut self, ui: &mut Ui, playhead: Playhead) {
        self.obey_shortcuts(ui);
        let size = ui.max_rect().size();
        let margins = margins(Vec2::new(size.x, size.y));
        Panel::right("editor").exact_size(margins.x).resizable(false).show(ui, |ui| {
            ui.push_id(self.documents_opened, |ui| self.show_side(ui, playhead));
        });
        Panel::bottom("timeline").exact_size(margins.y).resizable(false).show(ui, |ui| {
            let wanted = self.timeline.show(ui, &mut self.document, &mut self.selection, playhead, &mut self.requests);
            if let Some(dialog) = wanted {
                self.dialogs.open(dialog);
            }
        });
        // The game view and the export form both need the preview, so the one that was chosen last has it.
        if self.timeline.is_as_in_a_game {
            self.close_export_form();
        }
        self.show_dialog(ui.ctx());
        let is_dragging = self.handles.is_held() || ui.input(|input| input.pointer.any_down());
        if !is_dragging {
            self.document.end_gesture();
        }
    }

    fn show_as_in_a_game(&mut self, ui: &Ui, scene: &PreviewScene, step: u64) -> Result<(), RuntimeError> {
        let known = self.game_view.take();
        if !self.timeline.is_as_in_a_game {
            return Ok(());
        }
        let mut view = match known {
            Some(view) => view,
            None => GameView::new(scene.effect.clone())?,
        };
        let background = match self.timeline.backdrop {
            Some(Backdrop::Color(color)) => color,
            _ => scene.effect.about.look.background,
        };
        view.show(ui, scene, step, background)?;
        self.game_view = Some(view);
        Ok(())
    }

    fn obey_shortcuts(&mut self, ui: &Ui) {
        if !self.is_asking() {
            for button in self.shortcuts.read(ui) {
                self.press(button);
                if self.is_asking() {
                    break;
                }
            }
        }
        if self.shortcuts.needs_another_frame() {
            ui.ctx().request_repaint();
        }
    }

    fn show_side(&mut self, ui: &mut Ui, playhead: Playhead) {
        Panel::bottom("messages").frame(egui::Frame::NONE).show_separator_line(false).show(ui, |ui| {
            panel::messages(ui, &mut self.document);
            self.exporter.show_progress(ui);
        });
        if let Some(button) =
            panel::toolbar(ui, &self.document, &mut self.handles.is_shown, self.exporter.form.is_some())
        {
            self.press(button);
        }
        self.selection.keep_within(self.document.effect().emitters.len());
        ui.separator();
        let wanted = if self.exporter.form.is_some() {
            self.exporter.show_form(ui, &mut self.document)
        } else {
            let is_asking = self.dialogs.is_open();
            self.emitter_bar.show(ui, &mut self.document, &mut self.selection, is_asking, &mut self.requests);
            self.keys.show(ui, &mut self.document, self.selection.emitter, playhead)
        };
        self.handles.are_of_sprite = self.keys.tab == Some(Group::Look);
        if let Some(dialog) = wanted {
            self.dialogs.open(dialog);
        }
    }

    fn press(&mut self, button: ToolbarButton) {
        match button {
            ToolbarButton::Close => self.requests.push(Request::Close),
            ToolbarButton::Presets => self.requests.push(Request::Picker),
            ToolbarButton::New => self.depart(Departure::New),
            ToolbarButton::Open => self.dialogs.open(Dialog::open_file(&self.document)),
            ToolbarButton::Save => match saving::save(&mut self.document) {
                Ok(outcome) => self.follow_save(outcome),
                Err(message) => self.dialogs.open(Dialog::Fault(message, None)),
            },
            ToolbarButton::SaveAs => self.dialogs.open(Dialog::save_as(&self.document)),
            ToolbarButton::Export => {
                self.timeline.is_as_in_a_game = false;
                self.exporter.toggle_form(&self.document);
            }
            ToolbarButton::Undo => _ = self.document.undo(),
            ToolbarButton::Redo => _ = self.document.redo(),
        }
    }

    fn show_dialog(&mut self, context: &egui::Context) {
        let name = self.document.source.file_name().unwrap_or(self.document.effect().name());
        match self.dialogs.show(context, name) {
            Some(Reply::Confirm(dialog)) => {
                if let Err(message) = self.confirm(&dialog) {
                    self.dialogs.open(Dialog::Fault(message, Some(Box::new(dialog))));
                }
            }
            Some(Reply::Discard(departure)) => {
                self.document.discard();
                self.depart(departure);
            }
            None => {}
        }
    }

    /// Does what the dialog's first button says.
    fn confirm(&mut self, dialog: &Dialog) -> Result<(), String> {
        match dialog {
            Dialog::Unsaved(_) => {
                let outcome = saving::save(&mut self.document)?;
                self.follow_save(outcome);
            }
            Dialog::SaveAs(chooser) => {
                let outcome = saving::save_as(&mut self.document, chooser.path())?;
                self.follow_save(outcome);
            }
            Dialog::Replace(path, _) => {
                let outcome = saving::write(&mut self.document, path, Existing::Replace)?;
                self.follow_save(outcome);
            }
            Dialog::ReadOnly(_) => self.press(ToolbarButton::SaveAs),
            Dialog::Open(chooser) => self.depart(Departure::Open(chooser.path())),
            Dialog::Image(key, chooser) => {
                keys::use_image(&mut self.document, self.selection.emitter, key, &chooser.path())?
            }
            Dialog::Backdrop(chooser) => self.timeline.load_backdrop(&chooser.path())?,
            Dialog::Palette(chooser) => {
                if let Some(form) = &mut self.exporter.form {
                    form.options.palette = Some(chooser.path().display().to_string());
                }
            }
            Dialog::Exporting => {
                self.exporter.cancel();
                self.depart(Departure::Quit);
            }
            Dialog::Fault(..) => {}
        }
        Ok(())
    }

    fn follow_save(&mut self, outcome: SaveOutcome) {
        match outcome {
            SaveOutcome::Ask(dialog) => self.dialogs.open(dialog),
            SaveOutcome::Saved { path, left } => {
                self.requests.push(Request::Saved { left });
                self.requests.push(Request::Tell(format!("Saved {}", path.display())));
                if let Some(departure) = self.dialogs.take_departure() {
                    self.requests.push(Request::Leave(departure));
                }
            }
        }
    }
}
