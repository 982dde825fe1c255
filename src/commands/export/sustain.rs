//! Makes an endless effect of the sustained part of one that begins and ends, for `--loop`.

use std::ops::Range;

use glam::Vec3;

use crate::effect::Effect;
use crate::effect::color::Rgba;
use crate::effect::emitter::Emitter;
use crate::effect::values::{Channels, Curve, Gradient, Span};
use crate::math::STEP_SECONDS;

/// A burst that stays where it is counts as sustained if it lives so long, in seconds.
const SHORTEST_HOLD: f32 = 1.0;

/// The seconds in which an emitter keeps emitting, or holds its particles.
fn sustained_span(emitter: &Emitter) -> Option<Range<f32>> {
    let start = emitter.delay.at(0.5);
    if emitter.keeps_emitting() {
        return Some(start..start + emitter.duration?.at(0.5));
    }
    let stays = emitter.beam.is_some() || (emitter.speed == Span::ZERO && emitter.gravity() == Vec3::ZERO);
    let life = emitter.life().at(0.5);
    (stays && emitter.matter.is_none() && life >= SHORTEST_HOLD).then_some(start..start + life)
}

/// The middle of the effect's longest sustained span, if it has any.
pub(crate) fn sustained_moment(effect: &Effect) -> Option<f32> {
    let spans = effect.roots().filter_map(sustained_span);
    spans.max_by(|a, b| (a.end - a.start).total_cmp(&(b.end - b.start))).map(|span| span.start.midpoint(span.end))
}

/// An effect that goes on for ever as `effect` is at a `moment`, and repeats with this `period` in seconds. `None` if
/// nothing is sustained at that moment.
pub(super) fn sustained(effect: &Effect, moment: f32, period: f32) -> Option<Effect> {
    let mut endless = effect.clone();
    for (index, emitter) in endless.emitters.iter_mut().enumerate() {
        if !effect.starts_at_once(index) {
            continue;
        }
        let Some(span) = sustained_span(emitter).filter(|span| span.contains(&moment)) else {
            emitter.muted = true;
            continue;
        };
        let progress = (moment - span.start) / (span.end - span.start);
        if !emitter.keeps_emitting() {
            hold(emitter, progress, period);
        }
        let factor = emitter.rate_curve.at(progress);
        emitter.rate = emitter.rate.map(|rate| Span::new(rate.min * factor, rate.max * factor));
        emitter.rate_curve = Curve::constant(1.0);
        emitter.duration = None;
        emitter.delay = Span::ZERO;
    }
    endless.is_endless().then_some(endless)
}

/// Has a burst's particles keep the look that they have at a `progress` through their lives, and be replaced once a period.
fn hold(emitter: &mut Emitter, progress: f32, period: f32) {
    emitter.interval = Some(period);
    // A particle is not drawn in its last step.
    emitter.life = Some(Span::fixed(period + STEP_SECONDS));
    emitter.color = Gradient::constant(Rgba::from_unit(emitter.color.at(progress, emitter.color_space)));
    emitter.on_death = None;
    let ring_width = emitter.ring.as_mut().map(|ring| &mut ring.width_curve);
    let curves = [&mut emitter.opacity, &mut emitter.size_curve, &mut emitter.aspect_curve, &mut emitter.erode];
    for curve in curves.into_iter().chain(ring_width) {
        *curve = Curve::constant(curve.at(progress));
    }
    hold_between_ends(emitter, progress);

    // Scrolling and spinning must make whole turns in a period, or the loop would show a seam.
    let in_whole_turns = |per_second: f32| (per_second * period).round() / period;
    let others =
        [emitter.beam.as_mut().map(|beam| &mut beam.scroll), emitter.matte.as_mut().map(|matte| &mut matte.scroll)];
    for scroll in others.into_iter().flatten().chain([&mut emitter.scroll]) {
        *scroll = scroll.map(in_whole_turns);
    }
    for degrees_per_second in [&mut emitter.spin, &mut emitter.tumble] {
        *degrees_per_second = Span::fixed(in_whole_turns(degrees_per_second.at(0.5) / 360.0) * 360.0);
    }
}

/// Fixes each key that goes in a line from a value at birth to one at death.
fn hold_between_ends(emitter: &mut Emitter, progress: f32) {
    let between = |start: Span, end: Span| {
        Span::new(start.min + (end.min - start.min) * progress, start.max + (end.max - start.max) * progress)
    };
    if let Some(end) = emitter.end_size.take() {
        emitter.size = between(emitter.size, end);
    }
    if let Some(end) = emitter.end_angle.take() {
        emitter.angle = between(emitter.angle, end);
    }
    if let Some(Channels(end)) = emitter.end_color.take() {
        let Channels(start) = emitter.start_color.unwrap_or_default();
        emitter.start_color = Some(Channels(std::array::from_fn(|channel| between(start[channel], end[channel]))));
    }
}
