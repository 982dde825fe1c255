//! The panel under the view: play, scrub and loop the preview, and a row for each emitter.

use std::path::Path;

use egui::{
    Align, Align2, Button, Color32, FontId, Layout, Rangef, Rect, Response, ScrollArea, Sense, Stroke, Ui, vec2,
};

use super::dialogs::{Dialog, image_chooser};
use super::document::Document;
use super::lanes::{Axis, GRIP_RADIUS, PLAYHEAD, ROW_HEIGHT, TimeLanes, paint_times};
use super::request::{Playhead, Request};
use super::selection::Selection;
use super::{controls, emitter_bar, emitters, schedule};
use crate::draw::Backdrop;
use crate::effect::Effect;
use crate::effect::color::Rgba;
use crate::format::images;
use crate::math::{STEP_SECONDS, steps_in};

const NAMES_WIDTH: f32 = 150.0;

/// Left free at the right, for the rows' scroll bar.
const GUTTER: f32 = 22.0;

/// The colours of an emitter that starts at once, and of one that a trigger starts.
const AT_ONCE: Color32 = Color32::from_rgb(226, 150, 56);
const TRIGGERED: Color32 = Color32::from_rgb(150, 130, 240);
const ROW: Color32 = Color32::from_rgb(26, 28, 40);
const CHOSEN_ROW: Color32 = Color32::from_rgb(52, 46, 44);
const FIRST_BACKDROP: Rgba = Rgba([176, 196, 214, 255]);

#[derive(Default)]
pub(crate) struct Timeline {
    pub lanes: TimeLanes,
    /// What the preview is shown over, in place of the effect's own background.
    pub backdrop: Option<Backdrop>,
    pub is_as_in_a_game: bool,
    /// The row whose name is being typed, with the text so far.
    renaming: Option<(usize, String)>,
    /// The gap between rows in which the chosen ones have just been dropped.
    dropped_in: Option<usize>,
}

impl Timeline {
    /// Makes ready for another effect. The backdrop stays.
    pub(super) fn reset(&mut self) {
        self.lanes = TimeLanes::default();
        self.renaming = None;
    }

    pub(super) fn load_backdrop(&mut self, path: &Path) -> Result<(), String> {
        let image = images::load(path).map_err(|problem| problem.message)?;
        self.backdrop = Some(Backdrop::Image(image.into()));
        Ok(())
    }

    /// Returns a dialog to open.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        selection: &mut Selection,
        playhead: Playhead,
        requests: &mut Vec<Request>,
    ) -> Option<Dialog> {
        let mut effect = document.effect().clone();
        if self.lanes.length == 0.0 || !ui.input(|input| input.pointer.any_down()) {
            self.lanes.length = schedule::length(&effect);
        }
        ui.add_space(4.0);
        let mut dialog = None;
        ui.horizontal(|ui| {
            self.transport(ui, playhead, requests);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                dialog = self.backdrop_menu(ui, document);
                let hint = "As a game's stock shader draws it from the runtime: no bloom, tone mapping or linear light";
                if ui.add(Button::new("In a game").selected(self.is_as_in_a_game)).on_hover_text(hint).clicked() {
                    self.is_as_in_a_game = !self.is_as_in_a_game;
                }
            });
        });
        let whole = ui.available_rect_before_wrap();
        let across =
            Rangef::new(whole.left() + NAMES_WIDTH, (whole.right() - GUTTER).max(whole.left() + NAMES_WIDTH + 1.0));
        let axis = Axis { across, length: self.lanes.length };
        ui.spacing_mut().item_spacing.y = 1.0;
        if let Some(step) = self.lanes.ruler(ui, axis) {
            requests.push(Request::Seek(step));
        }
        ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            effect.emitters.len(),
            |ui, rows| {
                for index in rows {
                    ui.push_id(index, |ui| self.row(ui, axis, &mut effect, index, selection));
                }
            },
        );
        ui.painter().vline(axis.x_of_step(playhead.step), whole.y_range(), Stroke::new(1.5, PLAYHEAD));
        let order = self.dropped_in.take().and_then(|gap| emitters::order_after_move(&effect, &selection.all(), gap));
        document.replace(effect);
        if let Some(order) = order {
            emitter_bar::reorder(document, selection, &order);
        }
        dialog
    }

    fn transport(&mut self, ui: &mut Ui, playhead: Playhead, requests: &mut Vec<Request>) {
        for (label, hint, request) in [
            ("<", "One step back", Request::Seek(playhead.step.saturating_sub(1))),
            (if playhead.paused { "Play" } else { "Pause" }, "Play or pause (Space)", Request::TogglePause),
            (">", "One step on (.)", Request::Seek(playhead.step + 1)),
            (&format!("{}×", playhead.speed), "Slow motion (S)", Request::NextSpeed),
        ] {
            let button = Button::new(label).min_size(vec2(if label.len() > 1 { 46.0 } else { 22.0 }, 0.0));
            if ui.add(button).on_hover_text(hint).clicked() {
                requests.push(request);
            }
        }
        let range = &mut self.lanes.range;
        let loop_button = ui.add(Button::new("Loop").selected(range.is_some()));
        if loop_button.on_hover_text("Play only a part; drag its ends on the ruler").clicked() {
            *range = if range.is_some() { None } else { Some([0, steps_in(f64::from(self.lanes.length) / 2.0)]) };
        }
        ui.label(format!("{:.2} s", playhead.step as f32 * STEP_SECONDS));
    }

    fn backdrop_menu(&mut self, ui: &mut Ui, document: &Document) -> Option<Dialog> {
        let mut dialog = None;
        if let Some(Backdrop::Color(color)) = &mut self.backdrop {
            controls::color(ui, color);
        }
        let menu = ui.menu_button("Backdrop…", |ui| {
            let colour = Some(Backdrop::Color(FIRST_BACKDROP));
            for (backdrop, name) in
                [(None, "The effect's own"), (colour, "A colour"), (Some(Backdrop::Checkerboard), "A checkerboard")]
            {
                ui.selectable_value(&mut self.backdrop, backdrop, name);
            }
            if ui.button("A screenshot…").clicked() {
                dialog = Some(Dialog::Backdrop(image_chooser(document)));
            }
        });
        menu.response
            .on_hover_text("Shows the effect as a transparent export would look over something. It is not exported");
        dialog
    }

    fn row(&mut self, ui: &mut Ui, axis: Axis, effect: &mut Effect, index: usize, selection: &mut Selection) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let is_chosen = selection.contains(index);
        let starts_at_once = effect.starts_at_once(index);
        let emitter = &mut effect.emitters[index];
        let part = |from: f32, to: f32| Rect::from_x_y_ranges(rect.left() + from..=rect.left() + to, rect.y_range());
        ui.painter().rect_filled(rect, 2.0, if is_chosen { CHOSEN_ROW } else { ROW });

        let is_solo = selection.solo() == Some(index);
        if toggle(ui, part(0.0, 18.0), "S", is_solo).on_hover_text("Solo: show only this emitter").clicked() {
            selection.choose([index]);
            selection.is_solo = !is_solo;
        }
        emitter.muted ^= toggle(ui, part(19.0, 37.0), "M", emitter.muted).on_hover_text("Mute: emit nothing").clicked();
        let label = part(42.0, NAMES_WIDTH - GRIP_RADIUS);
        if self.renaming.as_ref().is_some_and(|renaming| renaming.0 == index) {
            self.type_name(ui, label, effect, index);
        } else {
            self.name(ui, label, effect, index, selection);
        }

        let lane = Rect::from_x_y_ranges(axis.across.expand(GRIP_RADIUS), rect.y_range());
        let response = ui.interact(lane, ui.scope_id().with("lane"), Sense::CLICK | Sense::DRAG);
        if response.clicked() || (response.is_pointer_button_down_on() && !is_chosen) {
            selection.choose([index]);
        }
        let emitter = &mut effect.emitters[index];
        self.lanes.drag(ui, response, axis, emitter);
        let color = if starts_at_once { AT_ONCE } else { TRIGGERED };
        paint_times(ui, axis, rect.y_range(), emitter, color.gamma_multiply(if emitter.muted { 0.3 } else { 1.0 }));
    }

    /// Shows a row's name. A click chooses the row, a double click renames it, and a drag moves all chosen rows.
    fn name(&mut self, ui: &Ui, rect: Rect, effect: &Effect, index: usize, selection: &mut Selection) {
        let emitter = &effect.emitters[index];
        let name = if emitter.name.is_empty() { format!("#{}", index + 1) } else { emitter.name.clone() };
        let (text, hint) = if effect.starts_at_once(index) {
            (name, "")
        } else {
            (format!("» {name}"), "A trigger starts it, and its times count from then.\n")
        };
        let shade = if emitter.muted {
            110
        } else if selection.contains(index) {
            255
        } else {
            205
        };
        let font = FontId::proportional(12.0);
        ui.painter().with_clip_rect(rect).text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            text,
            font,
            Color32::from_gray(shade),
        );
        let response = ui.interact(rect, ui.scope_id().with("name"), Sense::CLICK | Sense::DRAG);
        let response = response.on_hover_text(format!("{hint}Drag to move it. Double-click to rename it."));

        let modifiers = ui.input(|input| input.modifiers);
        if response.double_clicked() && modifiers.is_none() {
            self.renaming = Some((index, emitter.name.clone()));
        } else if response.clicked() && modifiers.command {
            selection.toggle(index);
        } else if response.clicked() && modifiers.shift {
            let from = selection.emitter;
            selection.choose((from.min(index)..=from.max(index)).chain([from]));
        } else if response.clicked() || (response.drag_started() && !selection.contains(index)) {
            selection.choose([index]);
        }
        if response.dragged() || response.drag_stopped() {
            self.drag_rows(ui, &response, rect, effect, index, selection);
        }
    }

    /// Marks the gap between rows that the chosen emitters would move to. The drag began at row `index`, in `rect`.
    fn drag_rows(
        &mut self,
        ui: &Ui,
        response: &Response,
        rect: Rect,
        effect: &Effect,
        index: usize,
        selection: &Selection,
    ) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let pitch = ROW_HEIGHT + ui.spacing().item_spacing.y;
        let gap = (index as f32 + (pointer.y - rect.top()) / pitch).round().clamp(0.0, effect.emitters.len() as f32);
        if emitters::order_after_move(effect, &selection.all(), gap as usize).is_some() {
            let painter = ui.painter().clone().with_layer_id(egui::LayerId::new(egui::Order::Foreground, response.id));
            painter.hline(
                ui.clip_rect().x_range(),
                rect.top() + (gap - index as f32) * pitch,
                Stroke::new(2.0, Color32::WHITE),
            );
        }
        self.dropped_in = response.drag_stopped().then_some(gap as usize);
    }

    fn type_name(&mut self, ui: &mut Ui, rect: Rect, effect: &mut Effect, index: usize) {
        let Some((_, typed)) = &mut self.renaming else { return };
        let response = ui.place(rect, egui::TextEdit::singleline(typed).margin(0.0));
        if response.lost_focus() {
            if !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                let before = effect.emitters[index].clone();
                effect.emitters[index].name = typed.trim().into();
                emitters::follow_edit(effect, index, &before);
            }
            self.renaming = None;
        } else if !response.has_focus() {
            response.request_focus();
        }
    }
}

fn toggle(ui: &Ui, rect: Rect, letter: &str, is_on: bool) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(letter), Sense::CLICK);
    let visuals = ui.style().interact_selectable(&response, is_on);
    ui.painter().rect_filled(rect.shrink(1.0), 3.0, visuals.weak_bg_fill);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, letter, FontId::proportional(10.0), visuals.text_color());
    response
}
