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

/// Rounding that moves a count by more than this share of it is worth a word.
const NOTICEABLE: f64 = 0.05;
const STEP_RATE: f64 = STEPS_PER_SECOND as f64;

/// A sentence for each such thing, in an effect that is started at this `scale`.
pub(crate) fn advice(effect: &Effect, scale: f32) -> Vec<String> {
    let emitters = (1..).zip(&effect.emitters).filter(|(_, emitter)| !emitter.muted);
    let each = emitters.flat_map(|(number, emitter)| {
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
        notes.into_iter().flatten().map(move |note| format!("emitter {name}: {note}"))
    });
    each.collect()
}

/// A sentence if an effect's matter, started `at` a place, is born where matter cannot be.
pub(crate) fn too_far(effect: &Effect, at: Vec3, aim: Aim) -> Option<String> {
    let birthplaces = effect.roots().filter(|emitter| emitter.matter.is_some());
    let mut centres = birthplaces.map(|emitter| (at + transformed(emitter.offset, aim.turns(), aim.scale)).truncate());
    let centre = centres.find(|centre| centre.abs().max_element() >= EXTENT)?;
    Some(format!("its matter starts at {centre}, and matter must be within {EXTENT} px of the origin on each axis"))
}

fn shapeless_mask(effect: &Effect, emitter: &Emitter) -> Option<String> {
    let is_for_shape = emitter.shape == Shape::Image && !emitter.mask_color;
    let mask = effect.images.get(&emitter.mask.0).filter(|_| is_for_shape)?.mask()?;
    mask.is_opaque_picture.then(|| {
        "its `mask` is opaque everywhere, so births fill its whole rectangle; make the background transparent, since only alpha counts"
            .into()
    })
}

/// How a number comes to be so large, after its name.
fn at_scale(scale: f32) -> String {
    if scale == 1.0 { String::new() } else { format!(", at a scale of {scale},") }
}

/// A particle dies in the last step of its life, before that step is drawn.
fn steps_drawn(life: f32) -> u64 {
    steps_in(life.into()).saturating_sub(1)
}

fn never_drawn(emitter: &Emitter) -> Option<String> {
    // One that only starts other emitters is not meant to be seen.
    let is_unseen = steps_drawn(emitter.life().max) == 0 && emitter.triggers().iter().all(Option::is_none);
    is_unseen.then(|| {
        "its `life` is one step, in which a particle is born and dies, so it is never drawn; give it 0.03 s or more"
            .into()
    })
}

fn rounded_duration(emitter: &Emitter) -> Option<String> {
    // Over a range of a step or more, the rounding evens out.
    let duration = emitter.duration.filter(|time| f64::from(time.max - time.min) * STEP_RATE < 1.0)?.at(0.5);
    let (asked, steps) = (f64::from(duration), steps_in(duration.into()));
    let kept = Some(steps as f64 / STEP_RATE).filter(|_| steps > 0)?;
    // The files' decimals are not exact in binary.
    let (down, up) = (|count: f64| (count + 1e-4).floor(), |count: f64| (count - 1e-4).ceil());
    let by_rate = emitter.rate.map(|rate| [asked, kept].map(|time| down(time * f64::from(rate.at(0.5)))));
    let by_interval = emitter.interval.map(f64::from).map(|interval| {
        let made = if interval * STEP_RATE < 1.0 {
            up(kept / interval)
        } else {
            down((kept - 1.0 / STEP_RATE) / interval) + 1.0
        };
        [up(asked / interval), made]
    });
    let counts =
        [(by_rate, "births"), (by_interval, "bursts")].into_iter().filter_map(|(counts, what)| Some((counts?, what)));
    counts.into_iter().find(|([due, made], _)| (made - due).abs() > NOTICEABLE * due).map(|([due, made], what)| {
        format!("its `duration` of {duration} s is rounded to {steps} steps of 1/60 s, which makes {made} {what} instead of {due}")
    })
}

fn idle_key(emitter: &Emitter) -> Option<String> {
    let is_matte_idle = emitter.matte.as_ref().is_some_and(|matte| !matte.confine) && !emitter.erodes();
    let notes = [
        (is_matte_idle, "its `matte` does nothing without `erode` or `confine`"),
        (emitter.ramp_steps && emitter.ramp.is_none(), "`ramp_steps` does nothing without a `ramp`"),
        (
            emitter.path.is_some() && emitter.shape != Shape::Path && emitter.follow().is_none(),
            "its `path` does nothing without `follow` or `shape = \"path\"`",
        ),
    ];
    notes.into_iter().find(|note| note.0).map(|note| note.1.into())
}

fn skipped_frames(effect: &Effect, emitter: &Emitter) -> Option<String> {
    let flipbook = Some(effect.flipbook_of(emitter)).filter(|book| book.fps.is_none() && book.frame.is_none())?;
    let frames = flipbook.frame_count();
    let steps = steps_drawn(emitter.life().min);
    (steps < frames.into() && frames > 1 && steps_drawn(emitter.life().max) > 0).then(|| {
        let enough = (f64::from(frames + 1) / STEP_RATE * 100.0).ceil() / 100.0;
        format!("its `flipbook` has {frames} frames, but a particle may be drawn on only {steps} steps, so some are skipped; a `life` of {enough} s shows them all")
    })
}

fn too_strong(emitter: &Emitter, scale: f32) -> Option<String> {
    let most = |span: Span| span.min.abs().max(span.max.abs());
    let pulls = [
        ("gravity", emitter.gravity().length()),
        ("radial", most(emitter.radial)),
        ("tangential", most(emitter.tangential)),
        ("attractors", emitter.attractors.iter().map(|attractor| attractor.strength.abs()).fold(0.0, f32::max)),
        ("vortex", emitter.vortex.as_ref().map_or(0.0, |vortex| vortex.strength.abs().max(vortex.pull.abs()))),
        ("noise", emitter.noise.as_ref().map_or(0.0, |noise| noise.strength)),
    ];
    let (key, asked) = emitter.matter.and(pulls.into_iter().find(|pull| pull.1 * scale > MAX_ACCELERATION))?;
    let how = at_scale(scale);
    Some(format!(
        "its `{key}` of {asked} px/s²{how} is held to {MAX_ACCELERATION} px/s², the limit on all forces on matter"
    ))
}

fn too_fast(emitter: &Emitter, scale: f32) -> Option<String> {
    let asked =
        emitter.matter.map(|_| emitter.speed.max.max(-emitter.speed.min)).filter(|&speed| speed * scale > MAX_SPEED)?;
    Some(format!("its `speed` of {asked} px/s{} is held to {MAX_SPEED} px/s, the limit for matter", at_scale(scale)))
}

fn too_much(emitter: &Emitter) -> Option<String> {
    let asked = emitter.matter.and(emitter.burst).filter(|burst| burst.max > MAX_MATTER as f32)?.max;
    Some(format!("its `burst` of {asked} is more than the {MAX_MATTER} particles of matter that there can be"))
}

fn idle_for_beam(emitter: &Emitter) -> Option<String> {
    const OF_SPRITES: &str = "flipbook aspect stretch angle end_angle face_launch spin tumble erode cutout ring pixel \
        ramp matte pivot aspect_curve";
    let changed = emitter.beam.as_ref().map(|_| emitter.changed_keys())?;
    let keys = emitter.keys().iter().filter(|key| changed.contains(&key.name) && key.name != "bounds");
    let idle = keys.filter(|key| key.group == Group::Move || OF_SPRITES.split(' ').any(|name| name == key.name));
    let names: Vec<_> = idle.map(|key| key.name).collect();
    (!names.is_empty()).then(|| format!("a beam takes no notice of `{}`", names.join("`, `")))
}
