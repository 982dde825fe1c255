//! Random valid effects, drawn from the schema so that a new key is covered as soon as it exists.

use fastrand::Rng;
use glam::Vec3;

use crate::effect::color::Rgba;
use crate::effect::emitter::Emitter;
use crate::effect::matter::Matter;
use crate::effect::schema::{Field, Key, Record, Unit};
use crate::effect::sprite::Builtin;
use crate::effect::values::{Segments, Span, Stops};
use crate::effect::{Effect, rules};

const NAMES: [&str; 3] = ["a", "b \"quoted\"", "ça\n"];

pub(crate) fn random_effect(seed: u64) -> Effect {
    let rng = &mut Rng::with_seed(seed);
    let mut effect = Effect::default();
    fill(&mut effect.about, rng);
    effect.about.target.get_or_insert(Vec3::X * 90.0);
    // Matter cannot be warmed up.
    effect.about.warm_up = if seed % 4 == 3 { effect.about.warm_up.min(0.3) } else { 0.0 };
    effect.emitters =
        NAMES.map(|name| Emitter { name: name.into(), burst: Some(Span::ONE), ..Emitter::default() }).into();
    for (index, name) in NAMES.into_iter().enumerate() {
        loop {
            effect.emitters[index] = Emitter::default();
            // Hardly any of all the keys' combinations would do for matter.
            let is_matter = seed % 4 == index as u64;
            fill_where(&mut effect.emitters[index], rng, |key| {
                !key.name.starts_with("mask") && (!is_matter || rules::MATTER_KEYS.contains(&key.name))
            });
            effect.emitters[index].matter = is_matter.then(|| *rng.choice(Matter::ALL).unwrap());
            effect.emitters[index].name = name.into();
            if rules::check(&effect).is_ok() {
                break;
            }
        }
    }
    effect
}

fn fill(record: &mut dyn Record, rng: &mut Rng) {
    fill_where(record, rng, |_| true);
}

fn fill_where(record: &mut dyn Record, rng: &mut Rng, is_wanted: impl Fn(&Key) -> bool) {
    for (key, field) in record.keys().iter().zip(record.fields()).filter(|(key, _)| is_wanted(key)) {
        if rng.f32() < 0.35 || matches!(field, Field::Emitter(_)) {
            set(field, key, rng);
        }
    }
}

/// Mostly of a usual size, and now and then at a limit.
fn number(key: &Key, rng: &mut Rng) -> f32 {
    let (least, most) = (*key.limits.start(), *key.limits.end());
    let usual = if matches!(key.unit, Unit::Seconds | Unit::Ratio) { 1.0 } else { 300.0 };
    match rng.u8(..16) {
        0 => least,
        1 => most,
        _ => ((rng.f32() * 1.3 - 0.3) * usual).clamp(least, most),
    }
}

fn span(key: &Key, rng: &mut Rng) -> Span {
    let (a, b) = (number(key, rng), number(key, rng));
    if rng.bool() { Span::fixed(a) } else { Span::new(a.min(b), a.max(b)) }
}

fn stops<T: Copy>(rng: &mut Rng, mut value: impl FnMut(&mut Rng) -> T) -> Stops<T> {
    let count = rng.usize(1..5);
    let squeeze = if rng.bool() { 1.0 } else { rng.f32() };
    Stops(
        (0..count).map(|index| (Stops::<T>::even_position(index, count) * squeeze, value(rng))).collect(),
        Segments::Straight,
    )
}

fn set(field: Field<'_>, key: &Key, rng: &mut Rng) {
    let color = |rng: &mut Rng| Rgba(rng.u32(..).to_le_bytes());
    match field {
        Field::Flag(flag) => *flag = rng.u8(..3) == 0,
        Field::Count(count) => *count = number(key, rng) as u32,
        Field::Number(value) => *value = number(key, rng),
        Field::Span(value) => *value = span(key, rng),
        Field::Vector(vector) => {
            *vector = Vec3::from_array([1, 1, rng.u8(..2)].map(|used| number(key, rng) * f32::from(used) + 0.0))
        }
        Field::Text(text) => *text = rng.choice(NAMES).unwrap().into(),
        Field::Image(sprite) => sprite.0 = rng.choice(Builtin::NAMES).unwrap().to_string(),
        Field::Emitter(target) => target.0 = rng.choice(NAMES).unwrap().into(),
        Field::Color(value) => *value = color(rng),
        Field::Gradient(gradient) => *gradient = stops(rng, color),
        Field::Palette(palette) => palette.0 = (0..rng.usize(..17)).map(|_| color(rng)).collect(),
        Field::Curve(curve) => {
            *curve = stops(rng, |rng| number(key, rng));
            if curve.0.len() > 1 && rng.bool() {
                curve.1 = Segments::Smooth;
            }
        }
        Field::Points(points) => {
            points.0 = (0..rng.usize(2..6)).map(|_| Vec3::new(number(key, rng), number(key, rng), 0.0) + 0.0).collect()
        }
        Field::Frames(frames) => frames.0 = (0..rng.usize(1..4)).map(|_| rng.u32(..2)).collect(),
        Field::Channels(channels) => channels.0 = [(); 4].map(|()| span(key, rng)),
        Field::Choice(choice) => choice.choose(rng.usize(..choice.names().len())),
        Field::Optional(optional) => set(optional.insert(), key, rng),
        Field::Record(record) => fill(record, rng),
        Field::List(list) => (0..rng.usize(..4)).for_each(|_| fill(list.append(), rng)),
    }
}

/// A few cuts, copies and swapped numbers, as a bad disk or a careless edit leaves.
pub(crate) fn mangle(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 14] =
        ["nan", "-inf", "1e39", "-1", "0", "99999999999999999999", "\"", "[", "]", "{", "<", "&x;", "\0", "\n"];
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        let end = bytes.len().min(at + rng.usize(..40));
        let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |offset| at + offset);
        let digits = bytes[digit..].iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
        match rng.u8(..8) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(at..end)),
            2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            3 => bytes.insert(at, rng.u8(..)),
            4 => drop(bytes.splice(at..at, rng.choice(PIECES).unwrap().bytes())),
            _ => drop(bytes.splice(digit..digit + digits, rng.choice(&PIECES[..6]).unwrap().bytes())),
        }
    }
    bytes
}
