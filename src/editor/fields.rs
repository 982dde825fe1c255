//! A row of controls for each key, made from the key's description.

use egui::{Align, DragValue, Layout, Response, RichText, Sense, Ui, vec2};

use super::controls::{color_and_hex, drag, feel, span, swatches, text};
use super::sprites::Thumbnails;
use super::stops;
use crate::effect::color::ColorSpace;
use crate::effect::schema::{Field, Key, List, Optional, Record};
use crate::effect::values::{MAX_PALETTE, Span};

const LABEL_WIDTH: f32 = 122.0;
const ROW_HEIGHT: f32 = 20.0;

/// What rows need beyond their own values.
pub(super) struct RowContext<'a> {
    pub emitter_names: &'a [String],
    pub thumbnails: &'a mut Thumbnails,
    pub color_space: ColorSpace,
    /// Where the preview is in the emitter's oldest particle's life, and in its duration.
    pub moment_in_life: Option<f32>,
    pub moment_in_duration: Option<f32>,
    /// The key for which the person asks to choose an image file.
    pub wants_image: Option<&'static str>,
}

/// Whether a key, or one in its table, has these letters in its name.
pub(super) fn matches(key: &Key, record: &dyn Record, query: &str) -> bool {
    let query = query.trim().to_lowercase().replace(' ', "_");
    let mut blank = record.defaults();
    let field = record.keys().iter().zip(blank.fields()).find(|(other, _)| other.name == key.name).map(|found| found.1);
    let inner = match field.map(|field| if let Field::Optional(optional) = field { optional.insert() } else { field }) {
        Some(Field::Record(inner)) => inner.keys(),
        Some(Field::List(list)) => list.append().keys(),
        _ => &[],
    };
    [key].into_iter().chain(inner).any(|key| key.name.contains(&query))
}

/// The keys of `record` that pass `shown`. Returns how many there are.
pub(super) fn rows(
    ui: &mut Ui,
    record: &mut dyn Record,
    form: &mut RowContext<'_>,
    shown: impl Fn(&Key) -> bool,
) -> usize {
    let (changed, mut reset, keys) = (record.changed_keys(), None, record.keys());
    for (key, field) in keys.iter().zip(record.fields()).filter(|(key, _)| shown(key)) {
        let builder = egui::UiBuilder::new().scope_id(ui.scope_id().with(key.name));
        let name = ui.scope_builder(builder, |ui| row(ui, key, field, changed.contains(&key.name), form)).inner;
        reset = reset.or(name.secondary_clicked().then_some(key.name));
    }
    reset.inspect(|key| record.reset(key));
    keys.iter().filter(|key| shown(key)).count()
}

/// Returns the key's name.
fn row(ui: &mut Ui, key: &Key, field: Field<'_>, is_set: bool, form: &mut RowContext<'_>) -> Response {
    let title = RichText::new(key.name.replace('_', " "));
    let title =
        if is_set { title.color(ui.visuals().hyperlink_color) } else { title.color(egui::Color32::from_gray(150)) };
    let indent = ui.cursor().left() - ui.clip_rect().left();
    let line = ui.horizontal_top(|ui| {
        let size = vec2(LABEL_WIDTH - indent, ROW_HEIGHT);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            match field {
                Field::Optional(optional) => switch(ui, key, title, optional),
                field => (ui.add(egui::Label::new(title).selectable(false).sense(Sense::CLICK)), Some(field)),
            }
        });
        let (name, field) = label.inner;
        let name =
            name.on_hover_text(format!("{}{}", key.help, if is_set { "\nRight-click for the default." } else { "" }));
        (name, ui.horizontal(|ui| field.and_then(|field| beside(ui, key, field, form))).inner)
    });
    let (name, below) = line.inner;
    if let Some(field) = below {
        // The curves of a ribbon run along it, and not over time.
        let moment = form.moment_in_life;
        form.moment_in_life = moment.filter(|_| !["trail", "beam"].contains(&key.name));
        ui.indent("below", |ui| under(ui, key, field, form));
        form.moment_in_life = moment;
    }
    name
}

fn switch<'a>(
    ui: &mut Ui,
    key: &Key,
    title: RichText,
    optional: &'a mut dyn Optional,
) -> (Response, Option<Field<'a>>) {
    let mut is_on = optional.get().is_some();
    let name = ui.checkbox(&mut is_on, title);
    if name.changed() {
        let first =
            if key.name == "pixel" { 4.0 } else { feel(key.unit).1 }.clamp(*key.limits.start(), *key.limits.end());
        match optional.insert() {
            _ if !is_on => optional.remove(),
            Field::Span(span) => *span = Span::fixed(first),
            Field::Number(number) => *number = first,
            Field::Count(count) => *count = first as u32,
            _ => {}
        }
    }
    (name, optional.get())
}

/// Draws what fits beside the label, and returns a field that needs room under it.
fn beside<'a>(ui: &mut Ui, key: &Key, field: Field<'a>, form: &mut RowContext<'_>) -> Option<Field<'a>> {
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
        Field::Palette(palette) => drop(ui.horizontal_wrapped(|ui| swatches(ui, &mut palette.0, 0..=MAX_PALETTE))),
        Field::Gradient(gradient) => stops::gradient(ui, gradient, form.color_space, form.moment_in_life),
        Field::Curve(curve) => stops::curve(
            ui,
            key,
            curve,
            if key.name == "rate_curve" { form.moment_in_duration } else { form.moment_in_life },
        ),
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

fn under(ui: &mut Ui, key: &Key, field: Field<'_>, form: &mut RowContext<'_>) {
    match field {
        Field::Record(record) => drop(rows(ui, record, form, |_| true)),
        Field::List(list) => items(ui, list, form),
        Field::Image(sprite) => form.thumbnails.picker(ui, sprite),
        Field::Channels(channels) => {
            for (name, channel) in ["red", "green", "blue", "alpha"].into_iter().zip(&mut channels.0) {
                let key = Key { name, limits: key.limits.clone(), ..*key };
                let is_set = *channel != Span::ONE;
                ui.push_id(name, |ui| row(ui, &key, Field::Span(channel), is_set, form));
            }
        }
        _ => {}
    }
}

fn items(ui: &mut Ui, list: &mut dyn List, form: &mut RowContext<'_>) {
    let mut removed = None;
    for (index, item) in list.items().into_iter().enumerate() {
        ui.push_id(index, |ui| {
            rows(ui, item, form, |_| true);
            removed = removed.or(ui.small_button("Remove").clicked().then_some(index));
        });
    }
    removed.into_iter().for_each(|index| list.delete(index));
}
