//! An emitter's times as the timeline shows them: the grips on its row, and what dragging each does.

use crate::effect::Effect;
use crate::effect::emitter::Emitter;
use crate::effect::values::Span;
use crate::math::STEP_SECONDS;

const SHORTEST_TIMELINE: f32 = 0.5;
const LONGEST_TIMELINE: f32 = 30.0;
/// The timeline is this many times as long as the effect.
const SPARE_LENGTH: f32 = 1.2;
const ENDLESS_SECONDS: f32 = 6.0;
const LONGEST_LIFE: f32 = 1000.0;

/// The seconds that the timeline spans, with room to drag the last end further.
pub(super) fn length(effect: &Effect) -> f32 {
    let least = if effect.is_endless() { ENDLESS_SECONDS } else { 0.0 };
    let seconds = (effect.longest_chain_seconds() as f32 * SPARE_LENGTH).max(least);
    // The length is rounded up to half a second.
    ((seconds * 2.0).ceil() / 2.0).clamp(SHORTEST_TIMELINE, LONGEST_TIMELINE)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Grip {
    Delay,
    /// The second burst.
    Interval,
    Duration,
    /// The last death.
    Life,
}

/// When an emitter starts, when it stops emitting, and when its last particle dies.
pub(super) fn times(emitter: &Emitter) -> [f32; 3] {
    let emitting = emitter.duration.map_or(f32::INFINITY, |time| time.max);
    let stop = emitter.delay.max + if emitter.keeps_emitting() { emitting } else { 0.0 };
    [emitter.delay.min, stop, stop + emitter.life().max]
}

/// The grips that an emitter has, with their times. An endless emitter has its duration grip at the timeline's end.
pub(super) fn grips(emitter: &Emitter, length: f32) -> impl Iterator<Item = (Grip, f32)> {
    let [start, stop, end] = times(emitter);
    let grips = [
        Some((Grip::Delay, start)),
        emitter.interval.map(|interval| (Grip::Interval, start + interval)),
        emitter.keeps_emitting().then_some((Grip::Duration, stop.min(length))),
        Some((Grip::Life, end)),
    ];
    grips.into_iter().flatten().filter(move |grip| grip.1 <= length)
}

impl Grip {
    pub fn hint(self) -> &'static str {
        match self {
            Self::Delay => "Drag to delay it. Double-click to repeat its burst",
            Self::Interval => "The time between bursts",
            Self::Duration => "How long it emits; past the right end, for ever",
            Self::Life => "How long its particles live",
        }
    }

    /// Moves this grip by some seconds, to a multiple of `notch`.
    pub fn drag(self, emitter: &mut Emitter, by: f32, length: f32, notch: f32) {
        // Dividing by a whole number gives the nearest float to a short decimal, and adding zero turns -0 into 0.
        let rounded = |seconds: f32| (seconds / notch).round() / notch.recip().round() + 0.0;
        let shifted = |span: Span, least: f32| {
            let min = rounded(span.min + by).max(least);
            Span::new(min, if span.is_fixed() { min } else { ((min + span.max - span.min) * 1e3).round() / 1e3 })
        };
        let shortest = rounded(STEP_SECONDS).max(notch);
        match self {
            Self::Delay => emitter.delay = shifted(emitter.delay, 0.0),
            Self::Interval => emitter.interval = emitter.interval.map(|interval| rounded(interval + by).max(shortest)),
            Self::Duration => {
                let room = length - emitter.delay.max;
                let old = emitter.duration.filter(|time| time.max < room).unwrap_or(Span::fixed(room));
                let new = shifted(old, shortest);
                // A drag past the right end makes the emitter endless, unless its rate curve needs a duration.
                let has_end = new.max < room || !emitter.rate_curve.is_one();
                emitter.duration = has_end.then_some(new);
            }
            Self::Life => {
                let old = emitter.life();
                let most = rounded(old.max + by).clamp(2.0 * shortest, LONGEST_LIFE);
                let least = if old.is_fixed() || old.max <= 0.0 {
                    most
                } else {
                    (old.min * most / old.max * 100.0).round() / 100.0
                };
                emitter.life = Some(Span::new(least.clamp(-LONGEST_LIFE, most), most));
            }
        }
    }
}
