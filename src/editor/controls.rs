//! The small controls that rows are made of.

use egui::{DragValue, Response, Ui};

use crate::effect::color::Rgba;
use crate::effect::schema::{Key, Unit};
use crate::effect::values::Span;

const MOST_DECIMALS: usize = 4;
/// A large number changes by at least this share of itself for each pixel of a drag.
const RELATIVE_DRAG_SPEED: f32 = 0.003;
const HEX_WIDTH: f32 = 66.0;
const FIRST_SWATCH: Rgba = Rgba([255, 170, 80, 255]);

/// How far a drag of one pixel changes a number.
fn drag_speed(unit: Unit) -> f32 {
    match unit {
        Unit::Ratio | Unit::Seconds => 0.005,
        Unit::Hertz => 0.02,
        Unit::Count | Unit::Pixels | Unit::Celsius => 0.25,
        Unit::PerSecond | Unit::Degrees => 0.5,
        Unit::Speed | Unit::Acceleration | Unit::DegreesPerSecond => 1.0,
    }
}

/// The value that a key gets when it is switched on.
pub(super) fn initial_value(key: &Key) -> f32 {
    let value: f32 = match (key.name, key.unit) {
        ("pixel" | "wrap", _) => 4.0,
        ("band", _) => 0.3,
        ("seed" | "life", _) | (_, Unit::Ratio) => 1.0,
        (_, Unit::Seconds) => 0.5,
        (_, Unit::Hertz) => 12.0,
        (_, Unit::PerSecond) => 60.0,
        (_, Unit::Pixels | Unit::Celsius) => 20.0,
        (_, Unit::Degrees) => 90.0,
        (_, Unit::Count | Unit::Speed | Unit::Acceleration | Unit::DegreesPerSecond) => 100.0,
    };
    value.clamp(*key.limits.start(), *key.limits.end())
}

pub(super) fn drag(ui: &mut Ui, key: &Key, value: &mut f32) -> Response {
    let speed = drag_speed(key.unit).max(value.abs() * RELATIVE_DRAG_SPEED);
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
pub(super) fn span(ui: &mut Ui, key: &Key, span: &mut Span) {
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
    text(ui, &mut hex, HEX_WIDTH);
    *value = Rgba::parse(&hex).unwrap_or(*value);
}

pub(super) fn color(ui: &mut Ui, color: &mut Rgba) -> Response {
    let mut shown = color.0;
    let response = ui.color_edit_button_srgba_unmultiplied(&mut shown);
    if response.changed() {
        color.0 = shown;
    }
    response
}

/// Takes the text when the typing is done, so that half a name is never a name.
pub(super) fn text(ui: &mut Ui, text: &mut String, width: f32) {
    let id = ui.scope_id().with("draft");
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| text.clone());
    let response = ui.add(egui::TextEdit::singleline(&mut draft).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
    } else if response.lost_focus() {
        *text = draft;
    }
}

pub(super) fn to_egui(Rgba([red, green, blue, alpha]): Rgba) -> egui::Color32 {
    egui::Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub(super) fn swatches(ui: &mut Ui, colors: &mut Vec<Rgba>, count: std::ops::RangeInclusive<usize>) {
    ui.spacing_mut().interact_size.x = 24.0;
    for swatch in colors.iter_mut() {
        color(ui, swatch);
    }
    if colors.len() < *count.end() && ui.button("+").on_hover_text("Add a colour").clicked() {
        // Rotating the channels gives a colour that differs from the last.
        let Rgba([red, green, blue, _]) = *colors.last().unwrap_or(&FIRST_SWATCH);
        colors.push(Rgba([blue, red, green, 255]));
    }
    if colors.len() > *count.start() && ui.button("-").on_hover_text("Remove the last colour").clicked() {
        colors.pop();
    }
}
