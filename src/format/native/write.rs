//! Writes an effect as a fresh file, leaving out every key that has its default.

use glam::Vec3;

use super::reader::FORMAT;
use crate::effect::Effect;
use crate::effect::export_table::{ExportTable, Setting};
use crate::effect::schema::{Field, Group, Key, Record};
use crate::effect::values::{Frames, Segments, Span, Stops};

pub(crate) fn to_text(effect: &Effect) -> String {
    let mut text = format!("format = {FORMAT}\n");
    let mut about = effect.about.clone();
    for (key, value) in changed(&mut about).into_iter().filter(|(key, _)| key.name != "look") {
        text += &format!("{} = {value}\n", key.name);
    }
    if !changed(&mut about.look).is_empty() {
        text += &format!("\n[look]\n{}", lines(&mut about.look));
    }
    for emitter in &effect.emitters {
        text += &format!("\n[[emitter]]\n{}", lines(&mut emitter.clone()));
    }
    text + &export_tables(&effect.exports)
}

/// A line for each key, with a blank one between groups.
pub(super) fn lines(record: &mut dyn Record) -> String {
    let mut text = String::new();
    let mut group: Option<Group> = None;
    for (key, value) in changed(record) {
        if group.is_some_and(|last| last != key.group) {
            text.push('\n');
        }
        group = Some(key.group);
        text += &format!("{} = {value}\n", key.name);
    }
    text
}

/// The keys that differ from their defaults, with their values.
fn changed(record: &mut dyn Record) -> Vec<(&'static Key, String)> {
    let keys = record.keys();
    let mut defaults = record.defaults();
    let mut changed = Vec::new();
    for ((key, field), default) in keys.iter().zip(record.fields()).zip(defaults.fields()) {
        if let Some(value) = literal(field)
            && Some(&value) != literal(default).as_ref()
        {
            changed.push((key, value));
        }
    }
    changed
}

/// A value as TOML, or nothing if it is left out.
pub(crate) fn literal(field: Field<'_>) -> Option<String> {
    Some(match field {
        Field::Flag(flag) => flag.to_string(),
        Field::Count(count) => count.to_string(),
        Field::Number(value) => number(*value),
        Field::Span(value) => span(*value),
        Field::Vector(value) => vector(*value),
        Field::Points(points) => list(points.0.iter().copied().map(vector)),
        Field::Frames(Frames(frames)) if frames.len() == 1 => frames[0].to_string(),
        Field::Frames(Frames(frames)) => list(frames.iter().map(u32::to_string)),
        Field::Text(text) => quoted(text),
        Field::Image(name) => quoted(&name.0),
        Field::Emitter(name) => quoted(&name.0),
        Field::Color(color) => quoted(color),
        Field::Gradient(gradient) => over_life(gradient, quoted),
        Field::Palette(palette) => list(palette.0.iter().map(quoted)),
        Field::Curve(curve) if curve.1 == Segments::Smooth && curve.0.len() > 1 => {
            format!("{{ smooth = {} }}", over_life(curve, number))
        }
        Field::Curve(curve) => over_life(curve, number),
        Field::Channels(channels) => list(channels.0.map(span)),
        Field::Choice(choice) => quoted(choice.names()[choice.chosen()]),
        Field::Optional(optional) => literal(optional.get()?)?,
        Field::Record(record) => inline_table(record),
        Field::List(items) => list(items.items().into_iter().map(inline_table)),
    })
}

/// The shortest text that reads back as the same number.
pub(super) fn number(value: f32) -> String {
    // Adding zero turns -0 into 0.
    (value + 0.0).to_string()
}

fn vector(vector: Vec3) -> String {
    let axes = if vector.z == 0.0 { 2 } else { 3 };
    list(vector.to_array()[..axes].iter().copied().map(number))
}

fn span(span: Span) -> String {
    if span.is_fixed() { number(span.min) } else { list([span.min, span.max].map(number)) }
}

pub(super) fn quoted(text: impl ToString) -> String {
    toml_edit::Value::from(text.to_string()).to_string()
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

fn over_life<T: Copy>(stops: &Stops<T>, item: fn(T) -> String) -> String {
    match stops.0[..] {
        [(_, constant)] => item(constant),
        _ if stops.is_even() => list(stops.0.iter().map(|stop| item(stop.1))),
        _ => list(stops.0.iter().map(|stop| list([number(stop.0), item(stop.1)]))),
    }
}

fn inline_table(record: &mut dyn Record) -> String {
    let pairs: Vec<_> = changed(record).into_iter().map(|(key, value)| format!("{} = {value}", key.name)).collect();
    if pairs.is_empty() { "{}".into() } else { format!("{{ {} }}", pairs.join(", ")) }
}

/// TOML that reads back as the same `setting`.
pub(super) fn setting_literal(setting: &Setting) -> String {
    /// A larger number is written in quotes, since it might not read back with the same digits.
    const LARGEST_EXACT: f64 = 1e15;
    let is_number = |word: &str| {
        word.parse::<f64>().is_ok_and(|real| real.abs() < LARGEST_EXACT && (real + 0.0).to_string() == word)
    };
    match setting {
        Setting::Switch(is_on) => is_on.to_string(),
        Setting::Value(text) if is_number(text) => text.clone(),
        Setting::Value(text) if text.split(',').all(is_number) => list(text.split(',').map(String::from)),
        Setting::Value(text) => quoted(text),
    }
}

fn export_tables(exports: &[ExportTable]) -> String {
    let mut text = String::new();
    for table in exports {
        text += "\n[[export]]\n";
        for (key, setting) in &table.0 {
            text += &format!("{} = {}\n", toml_edit::Key::new(key), setting_literal(setting));
        }
    }
    text
}
