//! What is allowed in an effect, but will not do what its author seems to expect. `check` and the editor say it.

use glam::Vec3;

use super::Effect;
use super::aim::Aim;
use super::emitter::{Emitter, Shape};
use super::matter::{EXTENT, MAX_ACCELERATION, MAX_MATTER, MAX_SPEED};
use super::schema::{Group, Record};
use super::values::Span;
use crate::math::transform::transformed;
use crate::math::{STEPS_PER_SECOND, steps_in};

/// Rounding gets a note if it changes a count by more than this share.
const NOTICEABLE: f64 = 0.05;
/// A file's decimals are not exact in binary, so a count this close to a whole number is taken as whole.
const DECIMAL_ERROR: f64 = 1e-4;
const STEP_RATE: f64 = STEPS_PER_SECOND as f64;

/// A sentence for each likely mistake in an effect that is started at this `scale`.
pub(crate) fn advice(effect: &Effect, scale: f32) -> Vec<String> {
    let mut sentences = Vec::new();
    for (number, emitter) in (1..).zip(&effect.emitters) {
        if emitter.muted {
            continue;
        }
        let name = if emitter.name.is_empty() { number.to_string() } else { format!("\"{}\"", emitter.name) };
        let notes = [
            never_drawn(emitter),
            rounded_duration(emitter),
            skipped_frames(effect, emitter),
            idle_key(emitter),
            too_strong(emitter, scale),
            too_fast(emitter, scale),
            too_much(emitter),
            idle_for_beam(emitter),
            shapeless_mask(effect, emitter),
        ];
        for note in notes.into_iter().flatten() {
            sentences.push(format!("emitter {name}: {note}"));
        }
    }
    sentences
}

/// A sentence if an effect's matter, started `at` a place, is born where matter cannot be.
pub(crate) fn too_far(effect: &Effect, at: Vec3, aim: Aim) -> Option<String> {
    let emitters = effect.roots().filter(|emitter| emitter.matter.is_some());
    let mut centres = emitters.map(|emitter| (at + transformed(emitter.offset, aim.turns(), aim.scale)).truncate());
    let centre = centres.find(|centre| centre.abs().max_element() >= EXTENT)?;
    Some(format!("its matter starts at {centre}, and matter must be within {EXTENT} px of the origin on each axis"))
}

fn shapeless_mask(effect: &Effect, emitter: &Emitter) -> Option<String> {
    let is_for_shape = emitter.shape == Shape::Image && !emitter.mask_color;
    if !is_for_shape {
        return None;
    }
    let mask = effect.images.get(&emitter.mask.0)?.mask()?;
    mask.is_opaque_picture.then(|| {
        "its `mask` is opaque everywhere, so births fill its whole rectangle; make the background transparent, since only alpha counts"
            .into()
    })
}

/// The words that name the scale in a note, if the scale is not 1.
fn at_scale(scale: f32) -> String {
    if scale == 1.0 { String::new() } else { format!(", at a scale of {scale},") }
}

/// A particle dies in the last step of its life, before that step is drawn.
fn steps_drawn(life: f32) -> u64 {
    steps_in(life.into()).saturating_sub(1)
}

fn never_drawn(emitter: &Emitter) -> Option<String> {
    // An emitter that only starts other emitters is not meant to be seen.
    let is_unseen = steps_drawn(emitter.life().max) == 0 && emitter.triggers().iter().all(Option::is_none);
    is_unseen.then(|| {
        "its `life` is one step, in which a particle is born and dies, so it is never drawn; give it 0.03 s or more"
            .into()
    })
}

fn rounded_duration(emitter: &Emitter) -> Option<String> {
    let range = emitter.duration?;
    // Over a range of a step or more, the rounding evens out.
    if f64::from(range.max - range.min) * STEP_RATE >= 1.0 {
        return None;
    }
    let duration = range.at(0.5);
    let steps = steps_in(duration.into());
    if steps == 0 {
        return None;
    }
    let asked = f64::from(duration);
    let rounded = steps as f64 / STEP_RATE;
    let note_if_noticeable = |due: f64, made: f64, what: &str| {
        ((made - due).abs() > NOTICEABLE * due).then(|| {
            format!("its `duration` of {duration} s is rounded to {steps} steps of 1/60 s, which makes {made} {what} instead of {due}")
        })
    };
    if let Some(rate) = emitter.rate {
        let births_in = |seconds: f64| round_down(seconds * f64::from(rate.at(0.5)));
        if let Some(note) = note_if_noticeable(births_in(asked), births_in(rounded), "births") {
            return Some(note);
        }
    }
    let interval = f64::from(emitter.interval?);
    let bursts = if interval * STEP_RATE < 1.0 {
        round_up(rounded / interval)
    } else {
        round_down((rounded - 1.0 / STEP_RATE) / interval) + 1.0
    };
    note_if_noticeable(round_up(asked / interval), bursts, "bursts")
}

fn round_down(count: f64) -> f64 {
    (count + DECIMAL_ERROR).floor()
}

fn round_up(count: f64) -> f64 {
    (count - DECIMAL_ERROR).ceil()
}

fn idle_key(emitter: &Emitter) -> Option<String> {
    let is_matte_idle = emitter.matte.as_ref().is_some_and(|matte| !matte.confine) && !emitter.erodes();
    let is_path_idle = emitter.path.is_some() && emitter.shape != Shape::Path && emitter.follow().is_none();
    if is_matte_idle {
        Some("its `matte` does nothing without `erode` or `confine`".into())
    } else if emitter.ramp_steps && emitter.ramp.is_none() {
        Some("`ramp_steps` does nothing without a `ramp`".into())
    } else if is_path_idle {
        Some("its `path` does nothing without `follow` or `shape = \"path\"`".into())
    } else {
        None
    }
}

fn skipped_frames(effect: &Effect, emitter: &Emitter) -> Option<String> {
    let flipbook = effect.flipbook_of(emitter);
    let frames = flipbook.frame_count();
    let plays_over_life = flipbook.fps.is_none() && flipbook.frame.is_none() && frames > 1;
    let is_ever_drawn = steps_drawn(emitter.life().max) > 0;
    let steps = steps_drawn(emitter.life().min);
    (plays_over_life && is_ever_drawn && steps < frames.into()).then(|| {
        let enough = (f64::from(frames + 1) / STEP_RATE * 100.0).ceil() / 100.0;
        format!("its `flipbook` has {frames} frames, but a particle may be drawn on only {steps} steps, so some are skipped; a `life` of {enough} s shows them all")
    })
}

fn too_strong(emitter: &Emitter, scale: f32) -> Option<String> {
    emitter.matter?;
    let most = |span: Span| span.min.abs().max(span.max.abs());
    let pulls = [
        ("gravity", emitter.gravity().length()),
        ("radial", most(emitter.radial)),
        ("tangential", most(emitter.tangential)),
        ("attractors", emitter.attractors.iter().map(|attractor| attractor.strength.abs()).fold(0.0, f32::max)),
        ("vortex", emitter.vortex.as_ref().map_or(0.0, |vortex| vortex.strength.abs().max(vortex.pull.abs()))),
        ("noise", emitter.noise.as_ref().map_or(0.0, |noise| noise.strength)),
    ];
    let (key, asked) = pulls.into_iter().find(|(_, pull)| pull * scale > MAX_ACCELERATION)?;
    let how = at_scale(scale);
    Some(format!(
        "its `{key}` of {asked} px/s²{how} is held to {MAX_ACCELERATION} px/s², the limit on all forces on matter"
    ))
}

fn too_fast(emitter: &Emitter, scale: f32) -> Option<String> {
    let asked = emitter.speed.max.max(-emitter.speed.min);
    (emitter.matter.is_some() && asked * scale > MAX_SPEED).then(|| {
        format!("its `speed` of {asked} px/s{} is held to {MAX_SPEED} px/s, the limit for matter", at_scale(scale))
    })
}

fn too_much(emitter: &Emitter) -> Option<String> {
    let asked = emitter.burst?.max;
    (emitter.matter.is_some() && asked > MAX_MATTER as f32)
        .then(|| format!("its `burst` of {asked} is more than the {MAX_MATTER} particles of matter that there can be"))
}

fn idle_for_beam(emitter: &Emitter) -> Option<String> {
    const SPRITE_KEYS: &str = "flipbook aspect stretch angle end_angle face_launch spin tumble erode cutout ring pixel \
        ramp matte pivot aspect_curve";
    const OBEYED_MOVE_KEYS: [&str; 3] = ["bounds", "blast", "heat"];
    emitter.beam.as_ref()?;
    let changed = emitter.changed_keys();
    let keys = emitter.keys().iter().filter(|key| changed.contains(&key.name) && !OBEYED_MOVE_KEYS.contains(&key.name));
    let idle = keys.filter(|key| key.group == Group::Move || SPRITE_KEYS.split(' ').any(|name| name == key.name));
    let names: Vec<_> = idle.map(|key| key.name).collect();
    (!names.is_empty()).then(|| format!("a beam takes no notice of `{}`", names.join("`, `")))
}
