//! The side panel's frame: its colours, the toolbar at its top, and the messages at its bottom.

use egui::{Align, Button, Color32, Layout, Ui};
use glam::Vec2;

use super::document::Document;
use crate::effect::advice::advice;
use crate::effect::rules;

/// The width of the side panel, in logical pixels.
const WIDTH: f32 = 372.0;
/// The timeline takes this share of the window's height, within these limits in logical pixels.
const TIMELINE_SHARE: f32 = 0.3;
const LOWEST_TIMELINE: f32 = 80.0;
const HIGHEST_TIMELINE: f32 = 172.0;

/// What the side panel and the timeline take of the width and the height of a window of this logical size.
pub(crate) fn margins(window: Vec2) -> Vec2 {
    Vec2::new(WIDTH, (window.y * TIMELINE_SHARE).round().clamp(LOWEST_TIMELINE, HIGHEST_TIMELINE))
}

#[derive(Clone, Copy)]
pub(super) enum ToolbarButton {
    Close,
    Presets,
    New,
    Open,
    Save,
    SaveAs,
    Export,
    Undo,
    Redo,
}

pub(crate) fn set_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(20, 22, 32);
        visuals.window_fill = Color32::from_rgb(26, 28, 40);
        visuals.selection.bg_fill = Color32::from_rgb(128, 84, 20);
        visuals.hyperlink_color = Color32::from_rgb(255, 184, 84);
        // Blinking would keep an idle window awake.
        visuals.text_cursor.blink = false;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(225);
        style.spacing.item_spacing = egui::vec2(5.0, 4.0);
        style.spacing.interact_size.x = 50.0;
        style.spacing.button_padding.x = 5.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
    });
}

/// Returns the button that was pressed.
pub(super) fn toolbar(
    ui: &mut Ui,
    document: &Document,
    shows_handles: &mut bool,
    is_export_form_open: bool,
) -> Option<ToolbarButton> {
    let mut pressed = None;
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button("Close").on_hover_text("E").clicked() {
                pressed = Some(ToolbarButton::Close);
            }
            if ui.button("Presets").on_hover_text("Edit another (L)").clicked() {
                pressed = Some(ToolbarButton::Presets);
            }
            ui.checkbox(shows_handles, "Handles")
                .on_hover_text("Show the emitter's shape and forces; Shift snaps a drag");
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| title(ui, document));
        });
    });
    let can_export = is_export_form_open || rules::check(document.effect()).is_ok();
    let buttons = [
        (ToolbarButton::New, "New", "Start from one plain emitter", true),
        (ToolbarButton::Open, "Open", "Ctrl+O", true),
        (ToolbarButton::Save, "Save", "Ctrl+S", true),
        (ToolbarButton::SaveAs, "Save As", "Ctrl+Shift+S", true),
        (ToolbarButton::Export, "Export", "A sheet, frames, an animation or a still", can_export),
        (ToolbarButton::Undo, "Undo", "Ctrl+Z", document.can_undo()),
        (ToolbarButton::Redo, "Redo", "Ctrl+Shift+Z", document.can_redo()),
    ];
    ui.horizontal(|ui| {
        for (button, label, hint, is_enabled) in buttons {
            if ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(hint).clicked() {
                pressed = Some(button);
            }
        }
    });
    pressed
}

fn title(ui: &mut Ui, document: &Document) {
    let name = document.source.file_name().unwrap_or(document.effect().name());
    let title = format!("{name}{}", if document.is_dirty() { " •" } else { "" });
    ui.add(egui::Label::new(egui::RichText::new(title).heading()).truncate())
        .on_hover_text(document.source.to_string());
}

/// Messages are at the bottom, so that a new one moves no control from under the pointer.
pub(super) fn messages(ui: &mut Ui, document: &mut Document) {
    if let Err(broken) = rules::check(document.effect()) {
        let name = &document.effect().emitters[broken.emitter].name;
        let message = format!(
            "Emitter \"{name}\", key `{}`: {}. Until then the preview keeps the last valid version.",
            broken.key, broken.message
        );
        ui.colored_label(Color32::LIGHT_RED, message);
    } else if let Some(note) = advice(document.effect(), 1.0).first() {
        ui.colored_label(ui.visuals().warn_fg_color, note);
    }
    if document.conflict.is_some() {
        ui.colored_label(ui.visuals().hyperlink_color, "The file has changed on disk.");
        ui.horizontal(|ui| {
            if ui.button("Take that version").on_hover_text("Undo brings your edits back").clicked() {
                document.discard();
            }
            if ui.button("Keep my edits").on_hover_text("Saving will replace that version").clicked() {
                document.keep_own_edits();
            }
        });
    }
}
