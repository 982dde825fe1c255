//! A row of controls for each key, made from the key's description.

use egui::{Align, DragValue, Layout, Response, RichText, Sense, Ui, vec2};

use super::controls::{color_and_hex, drag, feel, span, swatches, text};
use super::sprites::Thumbnails;
use super::{curves, stops};
use crate::effect::Effect;
use crate::effect::color::ColorSpace;
use crate::effect::parts::Flipbook;
use crate::effect::schema::{Field, Key, List, Optional, Record};
use crate::effect::values::{Frames, MAX_LISTED, MAX_PALETTE, Points, Span};

const LABEL_WIDTH: f32 = 122.0;
const ROW_HEIGHT: f32 = 20.0;

/// What other tools call some keys.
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
    /// For its images, and the grid of the chosen emitter's sprite.
    pub effect: &'a Effect,
    pub flipbook: Flipbook,
    pub color_space: ColorSpace,
    /// Where the preview is in the emitter's oldest particle's life, and in its duration.
    pub moment_in_life: Option<f32>,
    pub moment_in_duration: Option<f32>,
    /// The key for which the person asks to choose an image file.
    pub wants_image: Option<&'static str>,
}

/// Whether a key, or one in its table, has these letters in its name or at the start of another tool's word for it.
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
        let first = match key.name {
            "pixel" | "wrap" => 4.0,
            "band" => 0.3,
            "seed" => 1.0,
            _ => feel(key.unit).1,
        }
        .clamp(*key.limits.start(), *key.limits.end());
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
            let axes = if ["pivot", "scroll"].contains(&key.name) { &["x", "y"][..] } else { &["x", "y", "z"] };
            for (&axis, value) in axes.iter().zip(vector.as_mut()) {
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
        Field::Gradient(gradient) => {
            stops::gradient(ui, gradient, form.color_space, form.moment_in_life.filter(|_| key.name != "ramp"))
        }
        Field::Frames(frames) => frame_list(ui, key, frames),
        Field::Curve(curve) => curves::show(
            ui,
            key,
            curve,
            if key.name == "rate_curve" { form.moment_in_duration } else { form.moment_in_life },
        ),
        Field::Image(sprite) => {
            form.wants_image = form.wants_image.or(ui.button("Image file…").clicked().then_some(key.name));
            ui.add(egui::Label::new(&sprite.0).truncate());
            return Some(Field::Image(sprite));
        }
        Field::List(list) => {
            if ui.add_enabled((list.items().len() as f32) < *key.limits.end(), egui::Button::new("Add")).clicked() {
                list.append();
            }
            return (!list.items().is_empty()).then_some(Field::List(list));
        }
        Field::Points(_) | Field::Channels(_) | Field::Record(_) | Field::Optional(_) => return Some(field),
    }
    None
}

fn under(ui: &mut Ui, key: &Key, field: Field<'_>, form: &mut RowContext<'_>) {
    match field {
        Field::Record(record) => drop(rows(ui, record, form, |_| true)),
        Field::List(list) => items(ui, list, form),
        Field::Points(points) => point_list(ui, key, points),
        Field::Image(sprite) => {
            if let Some(image) = form.effect.images.get(&sprite.0) {
                form.thumbnails.show_image(ui, image, Some(&form.flipbook).filter(|_| key.name == "sprite"));
            }
            if key.name != "mask" {
                form.thumbnails.picker(ui, sprite);
            }
        }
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

fn frame_list(ui: &mut Ui, key: &Key, frames: &mut Frames) {
    let mut typed = frames.0.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    text(ui, &mut typed, f32::INFINITY);
    let frame = |word: &str| word.parse().ok().filter(|&frame: &u32| key.limits.contains(&(frame as f32)));
    let read: Option<Vec<_>> = typed.split([',', ' ']).filter(|word| !word.is_empty()).map(frame).collect();
    if let Some(read) = read.filter(|read| (1..=MAX_LISTED).contains(&read.len())) {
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
                removed = removed.or((can_remove && ui.small_button("Remove").clicked()).then_some(index));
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
