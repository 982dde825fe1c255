//! A row of controls for each key, made from the key's description.

use egui::{Align, DragValue, Layout, Response, RichText, Sense, Ui, vec2};

use super::controls::{color_and_hex, drag, initial_value, span, swatches, text};
use super::sprites::Thumbnails;
use super::{curves, stops};
use crate::effect::Effect;
use crate::effect::color::ColorSpace;
use crate::effect::parts::Flipbook;
use crate::effect::schema::{Field, Key, List, Optional, Record};
use crate::effect::values::{Frames, MAX_LISTED, MAX_PALETTE, Points, Span};

const LABEL_WIDTH: f32 = 122.0;
const ROW_HEIGHT: f32 = 20.0;

/// Each pair has words that other tools use, and the keys that a search for those words finds.
const OTHER_WORDS: &[(&str, &str)] = &[
    ("rotation rotate", "angle end_angle spin"),
    ("alpha transparency fade", "opacity"),
    ("lifetime lifespan", "life"),
    ("texture image material", "sprite mask matte"),
    ("scale width height", "size end_size size_curve aspect aspect_curve"),
    ("velocity", "speed speed_curve direction inherit_velocity"),
    ("emission spawn count amount", "rate burst max_particles"),
    ("damping friction", "drag"),
    ("turbulence", "noise"),
    ("colour tint gradient", "color palette start_color end_color ramp"),
    ("dissolve", "erode matte"),
    ("prewarm preprocess", "warm_up"),
    ("anchor", "pivot"),
    ("animation spritesheet", "flipbook"),
    ("sort", "order newest_behind"),
];

/// What rows need beyond their own values.
pub(super) struct RowContext<'a> {
    pub emitter_names: &'a [String],
    pub thumbnails: &'a mut Thumbnails,
    /// The effect, for its images.
    pub effect: &'a Effect,
    pub flipbook: Flipbook,
    pub color_space: ColorSpace,
    /// The playhead as a share of the oldest particle's life, and as a share of the emitter's duration.
    pub moment_in_life: Option<f32>,
    pub moment_in_duration: Option<f32>,
    /// The key for which the person asks to choose an image file.
    pub wants_image: Option<&'static str>,
}

/// Whether a search finds a key. It does if the `query` is part of the key's name or of a name in its table, or is the
/// start of another tool's word for the key.
pub(super) fn matches(key: &Key, record: &dyn Record, query: &str) -> bool {
    let query = query.trim().to_lowercase().replace(' ', "_");
    let mut blank = record.defaults();
    let field = record.keys().iter().zip(blank.fields()).find(|(other, _)| other.name == key.name).map(|found| found.1);
    let inner = match field.map(|field| if let Field::Optional(optional) = field { optional.insert() } else { field }) {
        Some(Field::Record(inner)) => inner.keys(),
        Some(Field::List(list)) => list.append().keys(),
        _ => &[],
    };
    let is_other_word = |(words, keys): &(&str, &str)| {
        words.split(' ').any(|word| word.starts_with(&query)) && keys.split(' ').any(|name| name == key.name)
    };
    [key].into_iter().chain(inner).any(|key| key.name.contains(&query)) || OTHER_WORDS.iter().any(is_other_word)
}

/// Shows a row for each key of `record` that passes `shown`, and returns how many there are.
pub(super) fn rows(
    ui: &mut Ui,
    record: &mut dyn Record,
    context: &mut RowContext<'_>,
    shown: impl Fn(&Key) -> bool,
) -> usize {
    let changed = record.changed_keys();
    let keys = record.keys();
    let mut reset = None;
    for (key, field) in keys.iter().zip(record.fields()).filter(|(key, _)| shown(key)) {
        let builder = egui::UiBuilder::new().scope_id(ui.scope_id().with(key.name));
        let name = ui.scope_builder(builder, |ui| row(ui, key, field, changed.contains(&key.name), context)).inner;
        if name.secondary_clicked() {
            reset.get_or_insert(key.name);
        }
    }
    if let Some(key) = reset {
        record.reset(key);
    }
    keys.iter().filter(|key| shown(key)).count()
}

/// Returns the response of the label with the key's name.
fn row(ui: &mut Ui, key: &Key, field: Field<'_>, is_set: bool, context: &mut RowContext<'_>) -> Response {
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
        (name, ui.horizontal(|ui| field.and_then(|field| beside(ui, key, field, context))).inner)
    });
    let (name, below) = line.inner;
    if let Some(field) = below {
        // The curves of a ribbon run along it, and not over time.
        let moment = context.moment_in_life;
        if matches!(key.name, "trail" | "beam") {
            context.moment_in_life = None;
        }
        ui.indent("below", |ui| under(ui, key, field, context));
        context.moment_in_life = moment;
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
        let first = initial_value(key);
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
fn beside<'a>(ui: &mut Ui, key: &Key, field: Field<'a>, context: &mut RowContext<'_>) -> Option<Field<'a>> {
    match field {
        Field::Flag(flag) => {
            ui.checkbox(flag, "");
        }
        Field::Count(count) => {
            ui.add(DragValue::new(count).range(key.limits.clone()).speed(0.1).update_while_editing(false));
        }
        Field::Number(number) => {
            drag(ui, key, number);
            ui.weak(key.unit.symbol());
        }
        Field::Span(value) => span(ui, key, value),
        Field::Vector(vector) => {
            let axes = if ["pivot", "scroll"].contains(&key.name) { &["x", "y"][..] } else { &["x", "y", "z"] };
            for (&axis, value) in axes.iter().zip(vector.as_mut()) {
                drag(ui, key, value).on_hover_text(axis);
            }
            ui.weak(key.unit.symbol());
        }
        Field::Text(value) => text(ui, value, f32::INFINITY),
        Field::Emitter(child) => {
            egui::ComboBox::from_id_salt("child").selected_text(&child.0).show_ui(ui, |ui| {
                for name in context.emitter_names.iter().filter(|name| !name.is_empty()) {
                    ui.selectable_value(&mut child.0, name.clone(), name);
                }
            });
        }
        Field::Choice(choice) => {
            let names = choice.names();
            let mut chosen = choice.chosen();
            egui::ComboBox::from_id_salt("choice").height(f32::INFINITY).show_index(
                ui,
                &mut chosen,
                names.len(),
                |index| names[index],
            );
            choice.choose(chosen);
        }
        Field::Color(value) => color_and_hex(ui, value),
        Field::Palette(palette) => {
            ui.horizontal_wrapped(|ui| swatches(ui, &mut palette.0, 0..=MAX_PALETTE));
        }
        Field::Gradient(gradient) => {
            // A ramp does not run over time, so it shows no playhead.
            let moment = if key.name == "ramp" { None } else { context.moment_in_life };
            stops::gradient(ui, gradient, context.color_space, moment);
        }
        Field::Frames(frames) => frame_list(ui, key, frames),
        Field::Curve(curve) => {
            let moment = if key.name == "rate_curve" { context.moment_in_duration } else { context.moment_in_life };
            curves::show(ui, key, curve, moment);
        }
        Field::Image(sprite) => {
            if ui.button("Image file…").clicked() {
                context.wants_image.get_or_insert(key.name);
            }
            ui.add(egui::Label::new(&sprite.0).truncate());
            return Some(Field::Image(sprite));
        }
        Field::List(list) => {
            let has_room = (list.items().len() as f32) < *key.limits.end();
            if ui.add_enabled(has_room, egui::Button::new("Add")).clicked() {
                list.append();
            }
            return (!list.items().is_empty()).then_some(Field::List(list));
        }
        Field::Points(_) | Field::Channels(_) | Field::Record(_) | Field::Optional(_) => return Some(field),
    }
    None
}

fn under(ui: &mut Ui, key: &Key, field: Field<'_>, context: &mut RowContext<'_>) {
    match field {
        Field::Record(record) => {
            rows(ui, record, context, |_| true);
        }
        Field::List(list) => items(ui, list, context),
        Field::Points(points) => point_list(ui, key, points),
        Field::Image(sprite) => {
            if let Some(image) = context.effect.images.get(&sprite.0) {
                let grid = if key.name == "sprite" { Some(&context.flipbook) } else { None };
                context.thumbnails.show_image(ui, image, grid);
            }
            if key.name != "mask" {
                context.thumbnails.picker(ui, sprite);
            }
        }
        Field::Channels(channels) => {
            for (name, channel) in ["red", "green", "blue", "alpha"].into_iter().zip(&mut channels.0) {
                let key = Key { name, limits: key.limits.clone(), ..*key };
                let is_set = *channel != Span::ONE;
                ui.push_id(name, |ui| row(ui, &key, Field::Span(channel), is_set, context));
            }
        }
        _ => {}
    }
}

fn items(ui: &mut Ui, list: &mut dyn List, context: &mut RowContext<'_>) {
    let mut removed = None;
    for (index, item) in list.items().into_iter().enumerate() {
        ui.push_id(index, |ui| {
            rows(ui, item, context, |_| true);
            if ui.small_button("Remove").clicked() {
                removed.get_or_insert(index);
            }
        });
    }
    if let Some(index) = removed {
        list.delete(index);
    }
}

fn frame_list(ui: &mut Ui, key: &Key, frames: &mut Frames) {
    let mut typed = frames.0.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    text(ui, &mut typed, f32::INFINITY);
    let frame = |word: &str| word.parse().ok().filter(|&frame: &u32| key.limits.contains(&(frame as f32)));
    let read: Option<Vec<_>> = typed.split([',', ' ']).filter(|word| !word.is_empty()).map(frame).collect();
    if let Some(read) = read
        && (1..=MAX_LISTED).contains(&read.len())
    {
        frames.0 = read;
    }
}

fn point_list(ui: &mut Ui, key: &Key, Points(points): &mut Points) {
    let mut removed = None;
    let can_remove = points.len() > 2;
    for (index, point) in points.iter_mut().enumerate() {
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| {
                for value in point.as_mut() {
                    drag(ui, key, value);
                }
                if can_remove && ui.small_button("Remove").clicked() {
                    removed.get_or_insert(index);
                }
            });
        });
    }
    if let Some(index) = removed {
        points.remove(index);
    }
    ui.horizontal(|ui| {
        let is_open = points.first() != points.last();
        if is_open && points.len() < MAX_LISTED && ui.button("Close it").clicked() {
            points.push(points[0]);
        }
        ui.weak("Drag a middle handle to add a point.");
    });
}
