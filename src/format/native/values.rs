//! Reads one value that is not a table. A failure says what would have been allowed.

use glam::Vec3;
use toml_edit::Value;

use crate::effect::color::Rgba;
use crate::effect::schema::{Field, Key};
use crate::effect::values::{
    Channels, Curve, Frames, MAX_LISTED, MAX_PALETTE, MAX_STOPS, Palette, Points, Segments, Span, Stops,
};

const COLOR: &str = "a colour such as \"#ff7a18\" or \"#ff7a1880\"";

pub(super) fn read(value: Option<&Value>, key: &Key, field: Field<'_>) -> Result<(), String> {
    fn set<T>(place: &mut T, value: Option<T>, allowed: impl FnOnce() -> String) -> Result<(), String> {
        *place = value.ok_or_else(allowed)?;
        Ok(())
    }
    let range =
        || format!("from {} to {} {}", key.limits.start(), key.limits.end(), key.unit.symbol()).trim().to_owned();
    let stops = |what: &str| {
        format!(
            "{what}, or a list of at most {MAX_STOPS}: evenly spaced, or as [time, value] with times rising from 0 to 1"
        )
    };
    let text = || value?.as_str().map(str::to_owned);
    let number = |value: &Value| number(value, key);
    match field {
        Field::Flag(place) => set(place, value.and_then(Value::as_bool), || "true or false".into()),
        Field::Count(place) => {
            set(place, value.and_then(|value| whole(value, key)), || format!("a whole number {}", range()))
        }
        Field::Number(place) => set(place, value.and_then(number), || format!("a number {}", range())),
        Field::Span(place) => set(place, value.and_then(|value| span(value, key)), || {
            format!("a number {}, or [min, max] with the smaller first", range())
        }),
        Field::Vector(place) => {
            set(place, value.and_then(|value| vector(value, key)), || format!("[x, y] or [x, y, z], each {}", range()))
        }
        Field::Points(place) => {
            let points = value.and_then(|value| list(value, |point| vector(point, key)));
            let points = points.filter(|points| (2..=MAX_LISTED).contains(&points.len()));
            set(place, points.map(Points), || format!("a list of 2 to {MAX_LISTED} of [x, y], each {}", range()))
        }
        Field::Frames(place) => {
            let frame = |value: &Value| whole(value, key);
            let frames = value.and_then(|value| list(value, frame).or(frame(value).map(|only| vec![only])));
            let frames = frames.filter(|frames| (1..=MAX_LISTED).contains(&frames.len()));
            set(place, frames.map(Frames), || format!("a whole number {}, or a list of at most {MAX_LISTED}", range()))
        }
        Field::Text(place) => set(place, text(), || "text in quotes".into()),
        Field::Image(place) => set(&mut place.0, text(), || "a sprite's or a file's name in quotes".into()),
        Field::Emitter(place) => set(&mut place.0, text(), || "an emitter's name in quotes".into()),
        Field::Color(place) => set(place, value.and_then(color), || COLOR.into()),
        Field::Gradient(place) => set(place, value.and_then(|value| over_life(value, color)), || stops(COLOR)),
        Field::Curve(place) => set(place, value.and_then(|value| curve(value, key)), || {
            stops(&format!("a number {}", range())) + "; or such a list in { smooth = … }"
        }),
        Field::Palette(place) => {
            let colors = value.and_then(|value| list(value, color)).filter(|colors| colors.len() <= MAX_PALETTE);
            set(place, colors.map(Palette), || format!("a list of at most {MAX_PALETTE}, each {COLOR}"))
        }
        Field::Channels(place) => set(place, value.and_then(|value| channels(value, key)), || {
            format!("{COLOR}, or [red, green, blue, alpha], each a number or [min, max] {}", range())
        }),
        Field::Choice(choice) => {
            let names = choice.names();
            let index = text().and_then(|text| names.iter().position(|name| name.eq_ignore_ascii_case(text.trim())));
            choice.choose(index.ok_or_else(|| format!("one of \"{}\"", names.join("\", \"")))?);
            Ok(())
        }
        Field::Optional(_) | Field::Record(_) | Field::List(_) => Err("a table".into()),
    }
}

pub(super) fn real(value: &Value) -> Option<f64> {
    value.as_float().or_else(|| value.as_integer().map(|integer| integer as f64))
}

/// The limits also refuse NaN.
fn number(value: &Value, key: &Key) -> Option<f32> {
    real(value).map(|real| real as f32).filter(|number| key.limits.contains(number))
}

fn whole(value: &Value, key: &Key) -> Option<u32> {
    number(value, key)?;
    real(value).filter(|count| count.fract() == 0.0).map(|count| count as u32)
}

fn vector(value: &Value, key: &Key) -> Option<Vec3> {
    match list(value, |value| number(value, key))?[..] {
        [x, y] => Some(Vec3::new(x, y, 0.0)),
        [x, y, z] => Some(Vec3::new(x, y, z)),
        _ => None,
    }
}

fn curve(value: &Value, key: &Key) -> Option<Curve> {
    let number = |value: &Value| number(value, key);
    let Some(table) = value.as_inline_table() else { return over_life(value, number) };
    if table.len() != 1 {
        return None;
    }
    let Stops(stops, _) = over_life(table.get("smooth")?, number)?;
    let segments = if stops.len() > 1 { Segments::Smooth } else { Segments::Straight };
    Some(Stops(stops, segments))
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}

fn span(value: &Value, key: &Key) -> Option<Span> {
    match list(value, |value| number(value, key)).as_deref() {
        Some(&[min, max]) if min <= max => Some(Span::new(min, max)),
        _ => number(value, key).map(Span::fixed),
    }
}

fn color(value: &Value) -> Option<Rgba> {
    Rgba::parse(value.as_str()?)
}

fn channels(value: &Value, key: &Key) -> Option<Channels> {
    match list(value, |value| span(value, key)).as_deref() {
        Some(&[red, green, blue]) => Some(Channels([red, green, blue, Span::ONE])),
        Some(&[red, green, blue, alpha]) => Some(Channels([red, green, blue, alpha])),
        _ => color(value).map(|color| Channels(color.to_unit().to_array().map(Span::fixed))),
    }
}

/// Reads a constant, a list of evenly spaced values, or a list of `[time, value]`.
fn over_life<T: Copy>(value: &Value, item: impl Fn(&Value) -> Option<T> + Copy) -> Option<Stops<T>> {
    if let Some(constant) = item(value) {
        return Some(Stops::constant(constant));
    }
    let timed = |stop: &Value| {
        let pair = stop.as_array().filter(|pair| pair.len() == 2)?;
        let time = real(pair.get(0)?).filter(|time| (0.0..=1.0).contains(time))?;
        Some((time as f32, item(pair.get(1)?)?))
    };
    let stops = match list(value, item) {
        Some(even) => {
            (0..even.len()).map(|index| (Stops::<T>::even_position(index, even.len()), even[index])).collect()
        }
        None => list(value, timed)?,
    };
    let is_valid = (1..=MAX_STOPS).contains(&stops.len()) && stops.is_sorted_by_key(|stop| stop.0);
    is_valid.then_some(Stops(stops, Segments::Straight))
}
