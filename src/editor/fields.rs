//! A row of controls for each key, made from the key's description.

use egui::{Align, DragValue, Layout, Response, Ui, vec2};

use super::sprites::Thumbnails;
use super::stops;
use crate::effect::color::{ColorSpace, Rgba};
use crate::effect::schema::{Field, Key, List, Optional, Record, Unit};
use crate::effect::values::{MAX_PALETTE, Span};

const LABEL_WIDTH: f32 = 122.0;
const ROW_HEIGHT: f32 = 20.0;
const MOST_DECIMALS: usize = 4;

/// What rows need beyond their own values.
pub(super) struct Form<'a> {
    pub emitter_names: &'a [String],
    pub thumbnails: &'a mut Thumbnails,
    pub color_space: ColorSpace,
    /// The key for which the person asks to choose an image file.
    pub wants_image: Option<&'static str>,
}

/// How fast a drag moves a number, and a value to start from when its key is switched on.
fn feel(unit: Unit) -> (f32, f32) {
    match unit {
        Unit::Ratio => (0.005, 1.0),
        Unit::Seconds => (0.005, 0.5),
        Unit::Hertz => (0.02, 12.0),
        Unit::Count => (0.25, 100.0),
        Unit::PerSecond => (0.5, 60.0),
        Unit::Pixels => (0.25, 20.0),
        Unit::Degrees => (0.5, 90.0),
        Unit::Speed | Unit::Acceleration | Unit::DegreesPerSecond => (1.0, 100.0),
    }
}

fn drag(ui: &mut Ui, key: &Key, value: &mut f32) -> Response {
    let speed = feel(key.unit).0.max(value.abs() * 0.003);
    let decimals = if key.unit == Unit::Count { 0 } else { MOST_DECIMALS };
    // Showing a value must not round it, so only a real change is taken.
    let mut shown = *value;
    let widget = DragValue::new(&mut shown)
        .range(key.limits.clone())
        .speed(speed)
        .max_decimals(decimals)
        .update_while_editing(false);
    let response = ui.add(widget.custom_formatter(|value, _| ((value * 1e4).round() / 1e4).to_string()));
    if response.changed() && shown.is_finite() {
        *value = shown;
    }
    response
}

/// One number, which a button opens into a range and closes again.
fn span(ui: &mut Ui, key: &Key, span: &mut Span) {
    let id = ui.scope_id().with("range");
    let before = *span;
    let mut is_range = !span.is_fixed() || ui.data(|data| data.get_temp(id).unwrap_or(false));
    if drag(ui, key, &mut span.min).changed() {
        span.max = if is_range { span.max.max(span.min) } else { span.min };
    }
    if is_range {
        ui.weak("to");
        drag(ui, key, &mut span.max);
        span.min = span.min.min(span.max);
    }
    ui.weak(key.unit.symbol());
    let toggled = ui.toggle_value(&mut is_range, "±").on_hover_text("Draw a random value from a range").changed();
    if toggled && !is_range {
        span.max = span.min;
    }
    // Remembered, so that a range stays open while its two ends are equal.
    if toggled || *span != before {
        ui.data_mut(|data| data.insert_temp(id, is_range));
    }
}

/// A swatch that opens a picker, and the colour as text.
pub(super) fn color_and_hex(ui: &mut Ui, value: &mut Rgba) {
    color(ui, value);
    let mut hex = value.to_string();
    text(ui, &mut hex, 78.0);
    *value = Rgba::parse(&hex).unwrap_or(*value);
}

fn color(ui: &mut Ui, color: &mut Rgba) -> Response {
    let mut shown = color.0;
    let response = ui.color_edit_button_srgba_unmultiplied(&mut shown);
    if response.changed() {
        color.0 = shown;
    }
    response
}

/// Takes the text when the typing is done, so that half a name is never a name.
fn text(ui: &mut Ui, text: &mut String, width: f32) {
    let id = ui.scope_id().with("draft");
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| text.clone());
    let response = ui.add(egui::TextEdit::singleline(&mut draft).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
    } else if response.lost_focus() {
        *text = draft;
    }
}

/// The keys of `record` that pass `shown`.
pub(super) fn rows(ui: &mut Ui, record: &mut dyn Record, form: &mut Form<'_>, shown: impl Fn(&Key) -> bool) {
    for (key, field) in record.keys().iter().zip(record.fields()).filter(|(key, _)| shown(key)) {
        ui.scope_builder(egui::UiBuilder::new().scope_id(ui.scope_id().with(key.name)), |ui| row(ui, key, field, form));
    }
}

fn row(ui: &mut Ui, key: &Key, field: Field<'_>, form: &mut Form<'_>) {
    let title = key.name.replace('_', " ");
    let indent = ui.cursor().left() - ui.clip_rect().left();
    let below = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH - indent, ROW_HEIGHT);
        let field = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            match field {
                Field::Optional(optional) => switch(ui, key, &title, optional),
                field => {
                    ui.add(egui::Label::new(&title).selectable(false)).on_hover_text(key.help);
                    Some(field)
                }
            }
        });
        field.inner.and_then(|field| beside(ui, key, field, form))
    });
    if let Some(field) = below.inner {
        ui.indent("below", |ui| under(ui, key, field, form));
    }
}

fn switch<'a>(ui: &mut Ui, key: &Key, title: &str, optional: &'a mut dyn Optional) -> Option<Field<'a>> {
    let mut is_on = optional.get().is_some();
    if ui.checkbox(&mut is_on, title).on_hover_text(key.help).changed() {
        let first = feel(key.unit).1.clamp(*key.limits.start(), *key.limits.end());
        match optional.insert() {
            _ if !is_on => optional.remove(),
            Field::Span(span) => *span = Span::fixed(first),
            Field::Number(number) => *number = first,
            Field::Count(count) => *count = first as u32,
            _ => {}
        }
    }
    optional.get()
}

/// Draws what fits beside the label, and returns a field that needs room under it.
fn beside<'a>(ui: &mut Ui, key: &Key, field: Field<'a>, form: &mut Form<'_>) -> Option<Field<'a>> {
    match field {
        Field::Flag(flag) => drop(ui.checkbox(flag, "")),
        Field::Count(count) => {
            drop(ui.add(DragValue::new(count).range(key.limits.clone()).speed(0.1).update_while_editing(false)))
        }
        Field::Number(number) => {
            drag(ui, key, number);
            ui.weak(key.unit.symbol());
        }
        Field::Span(value) => span(ui, key, value),
        Field::Vector(vector) => {
            for (axis, value) in ["x", "y", "z"].into_iter().zip(vector.as_mut()) {
                drag(ui, key, value).on_hover_text(axis);
            }
            ui.weak(key.unit.symbol());
        }
        Field::Text(value) => text(ui, value, f32::INFINITY),
        Field::Emitter(child) => {
            egui::ComboBox::from_id_salt("child").selected_text(&child.0).show_ui(ui, |ui| {
                for name in form.emitter_names.iter().filter(|name| !name.is_empty()) {
                    ui.selectable_value(&mut child.0, name.clone(), name);
                }
            });
        }
        Field::Choice(choice) => {
            let (names, mut chosen) = (choice.names(), choice.chosen());
            egui::ComboBox::from_id_salt("choice").show_index(ui, &mut chosen, names.len(), |index| names[index]);
            choice.choose(chosen);
        }
        Field::Color(value) => color_and_hex(ui, value),
        Field::Palette(palette) => drop(ui.horizontal_wrapped(|ui| swatches(ui, &mut palette.0))),
        Field::Gradient(gradient) => stops::gradient(ui, gradient, form.color_space),
        Field::Curve(curve) => stops::curve(ui, curve, *key.limits.end()),
        Field::Image(sprite) => {
            form.wants_image = form.wants_image.or(ui.button("Image file…").clicked().then_some(key.name));
            ui.add(egui::Label::new(&sprite.0).truncate());
            return (key.name != "mask").then_some(Field::Image(sprite));
        }
        Field::List(list) => {
            if ui.add_enabled((list.items().len() as f32) < *key.limits.end(), egui::Button::new("Add")).clicked() {
                list.append();
            }
            return (!list.items().is_empty()).then_some(Field::List(list));
        }
        Field::Channels(_) | Field::Record(_) | Field::Optional(_) => return Some(field),
    }
    None
}

fn under(ui: &mut Ui, key: &Key, field: Field<'_>, form: &mut Form<'_>) {
    match field {
        Field::Record(record) => rows(ui, record, form, |_| true),
        Field::List(list) => items(ui, list, form),
        Field::Image(sprite) => form.thumbnails.picker(ui, sprite),
        Field::Channels(channels) => {
            for (name, channel) in ["red", "green", "blue", "alpha"].into_iter().zip(&mut channels.0) {
                let key = Key { name, limits: key.limits.clone(), ..*key };
                ui.push_id(name, |ui| row(ui, &key, Field::Span(channel), form));
            }
        }
        _ => {}
    }
}

fn items(ui: &mut Ui, list: &mut dyn List, form: &mut Form<'_>) {
    let mut removed = None;
    for (index, item) in list.items().into_iter().enumerate() {
        ui.push_id(index, |ui| {
            rows(ui, item, form, |_| true);
            removed = removed.or(ui.small_button("Remove").clicked().then_some(index));
        });
    }
    removed.into_iter().for_each(|index| list.delete(index));
}

fn swatches(ui: &mut Ui, colors: &mut Vec<Rgba>) {
    ui.spacing_mut().interact_size.x = 24.0;
    for swatch in colors.iter_mut() {
        color(ui, swatch);
    }
    if colors.len() < MAX_PALETTE && ui.button("+").on_hover_text("Add a colour").clicked() {
        let [red, green, blue, _] = colors.last().map_or([255, 170, 80, 255], |last| last.0);
        colors.push(Rgba([blue, red, green, 255]));
    }
    if !colors.is_empty() && ui.button("-").on_hover_text("Remove the last colour").clicked() {
        colors.pop();
    }
}
