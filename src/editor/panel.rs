//! The editor's layout, its shortcuts, and the side panel's buttons and messages.

use std::time::Duration;

use egui::{Align, Button, Color32, Key, Layout, Modifiers, Panel, Ui};

use super::dialogs::Dialog;
use super::export::{ExportForm, Pressed, Running};
use super::path_box::PathBox;
use super::request::Playhead;
use super::{Departure, Editor, Request, margins};
use crate::effect::advice::advice;
use crate::effect::rules;
use crate::platform::file_dialog;

const PROGRESS_REFRESH: Duration = Duration::from_millis(100);

impl Editor {
    pub fn style(context: &egui::Context) {
        context.set_theme(egui::Theme::Dark);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.all_styles_mut(|style| {
            let visuals = &mut style.visuals;
            (visuals.panel_fill, visuals.window_fill) = (Color32::from_rgb(20, 22, 32), Color32::from_rgb(26, 28, 40));
            (visuals.selection.bg_fill, visuals.hyperlink_color) =
                (Color32::from_rgb(128, 84, 20), Color32::from_rgb(255, 184, 84));
            // Blinking would keep an idle window awake.
            visuals.text_cursor.blink = false;
            visuals.selection.stroke.color = Color32::WHITE;
            visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
            visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(225);
            (style.spacing.item_spacing, style.spacing.interact_size.x) = (egui::vec2(5.0, 4.0), 50.0);
            style.spacing.button_padding.x = 5.0;
            style.spacing.scroll = egui::style::ScrollStyle::solid();
        });
    }

    pub fn show(&mut self, ui: &mut Ui, playhead: Playhead) {
        self.shortcuts(ui);
        if self.frames_until_save.is_some() {
            ui.ctx().request_repaint();
        }
        let size = ui.max_rect().size();
        let margins = margins(glam::Vec2::new(size.x, size.y));
        Panel::right("editor").exact_size(margins.x).resizable(false).show(ui, |ui| {
            Panel::bottom("messages")
                .frame(egui::Frame::NONE)
                .show_separator_line(false)
                .show(ui, |ui| self.messages(ui));
            self.toolbar(ui);
            self.emitter = self.emitter.min(self.document.effect().emitters.len() - 1);
            ui.separator();
            if self.export_form.is_some() {
                self.export_form(ui);
            } else {
                self.emitter_bar(ui);
                self.keys(ui, playhead);
            }
        });
        Panel::bottom("timeline").exact_size(margins.y).resizable(false).show(ui, |ui| {
            let mut edited = self.document.effect().clone();
            self.timeline(ui, &mut edited, playhead);
            self.document.replace(edited);
        });
        self.show_dialog(ui.ctx());
        if self.drag.is_none() && !ui.input(|input| input.pointer.any_down()) {
            self.document.settle();
        }
    }

    fn export_form(&mut self, ui: &mut Ui) {
        let can_export = self.export.is_none() && rules::check(self.document.effect()).is_ok();
        let Some(form) = &mut self.export_form else { return };
        match form.show(ui, &self.document, can_export) {
            Some(Pressed::Export) => {
                self.exports.keep(&self.document.source, &form.asked(&self.document));
                match form.start(&self.document) {
                    Ok(running) => self.export = Some(running),
                    Err(message) => self.dialog = Some(Dialog::Fault(message, None)),
                }
            }
            Some(Pressed::Back) => drop(self.close_export_form()),
            Some(Pressed::ChoosePalette) => self.dialog = Some(Dialog::Palette(self.image_chooser())),
            None => {}
        }
    }

    pub(super) fn toggle_export_form(&mut self) {
        if !self.close_export_form() {
            self.export_form = Some(ExportForm::new(&self.document, self.exports.recall(&self.document.source)));
        }
    }

    fn shortcuts(&mut self, ui: &Ui) {
        if self.dialog.is_some() {
            return;
        } else if ui.ctx().text_edit_focused() {
            // A save waits for the box to read this frame's keys, and then to lose the focus and give up its text.
            if self.frames_until_save.is_some() {
                ui.memory_mut(|memory| memory.stop_text_input());
            } else if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
                self.frames_until_save = Some(2);
            }
            return;
        }
        self.frames_until_save = self.frames_until_save.map(|frames| frames.saturating_sub(1));
        if self.frames_until_save.take_if(|frames| *frames == 0).is_some() {
            self.save_or_say();
        }
        // A slow frame can hold several, and each counts, in the order typed.
        let with_command = |event: &egui::Event| match *event {
            egui::Event::Key { key, pressed: true, modifiers, .. } if modifiers.command && !modifiers.alt => {
                Some((key, modifiers.shift))
            }
            _ => None,
        };
        for shortcut in ui.input(|input| input.events.iter().filter_map(with_command).collect::<Vec<_>>()) {
            match shortcut {
                _ if self.dialog.is_some() => break,
                (Key::Z, true) | (Key::Y, _) => self.document.redo(),
                (Key::Z, false) => self.document.undo(),
                (Key::S, true) => self.ask_save_as(),
                (Key::S, false) => self.save_or_say(),
                (Key::O, _) => self.ask_open(),
                _ => {}
            }
        }
    }

    fn save_or_say(&mut self) {
        if let Err(message) = self.save() {
            self.dialog = Some(Dialog::Fault(message, None));
        }
    }

    fn ask_open(&mut self) {
        self.dialog = Some(Dialog::Open(PathBox::new(self.document.folder(), None, file_dialog::EFFECTS).browsing()));
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.requests.extend(ui.button("Close").on_hover_text("E").clicked().then_some(Request::Close));
                ui.checkbox(&mut self.shows_handles, "Handles")
                    .on_hover_text("Show the emitter's shape and forces; Shift snaps a drag");
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let name = self.document.source.file_name().unwrap_or(self.document.effect().name());
                    let title = format!("{name}{}", if self.document.is_dirty() { " •" } else { "" });
                    ui.add(egui::Label::new(egui::RichText::new(title).heading()).truncate())
                        .on_hover_text(self.document.source.to_string());
                });
            });
        });
        type Tool = (&'static str, &'static str, bool, fn(&mut Editor));
        let can_export = self.export_form.is_some() || rules::check(self.document.effect()).is_ok();
        let tools: [Tool; 7] = [
            ("New", "Start from one plain emitter", true, |editor| editor.depart(Departure::New)),
            ("Open", "Ctrl+O", true, Self::ask_open),
            ("Save", "Ctrl+S", true, Self::save_or_say),
            ("Save As", "Ctrl+Shift+S", true, Self::ask_save_as),
            ("Export", "A sheet, frames, an animation or a still", can_export, Self::toggle_export_form),
            ("Undo", "Ctrl+Z", self.document.can_undo(), |editor| editor.document.undo()),
            ("Redo", "Ctrl+Shift+Z", self.document.can_redo(), |editor| editor.document.redo()),
        ];
        ui.horizontal(|ui| {
            for (label, hint, enabled, act) in tools {
                if ui.add_enabled(enabled, Button::new(label)).on_hover_text(hint).clicked() {
                    act(self);
                }
            }
        });
    }

    /// At the bottom, so that one appearing moves no control from under the pointer.
    fn messages(&mut self, ui: &mut Ui) {
        if let Err(broken) = rules::check(self.document.effect()) {
            let name = &self.document.effect().emitters[broken.emitter].name;
            let message = format!(
                "Emitter \"{name}\", key `{}`: {}. Until then the preview keeps the last valid version.",
                broken.key, broken.message
            );
            ui.colored_label(Color32::LIGHT_RED, message);
        } else if let Some(note) = advice(self.document.effect()).first() {
            ui.colored_label(ui.visuals().warn_fg_color, note);
        }
        if self.document.conflict.is_some() {
            ui.colored_label(ui.visuals().hyperlink_color, "The file has changed on disk.");
            ui.horizontal(|ui| {
                if ui.button("Take that version").on_hover_text("Undo brings your edits back").clicked() {
                    self.document.discard();
                }
                if ui.button("Keep my edits").on_hover_text("Saving will replace that version").clicked() {
                    self.document.overrule();
                }
            });
        }
        if let Some(progress) = self.export.as_ref().map(Running::progress) {
            ui.horizontal(|ui| {
                let cancelled = ui.button("Cancel").clicked();
                ui.add(egui::ProgressBar::new(progress).text("Exporting"));
                self.export.take_if(|_| cancelled);
            });
            ui.ctx().request_repaint_after(PROGRESS_REFRESH);
        }
    }
}
