//! Shapes for a curve or a gradient to start from.

use crate::effect::color::{ColorSpace, Rgba};
use crate::effect::values::{Curve, Gradient, Segments, Stops};

/// The name of each shape, and its values at evenly spaced times.
pub(super) const SHAPES: [(&str, &[f32]); 10] = [
    ("Constant", &[1.0]),
    ("Rise", &[0.0, 1.0]),
    ("Fall", &[1.0, 0.0]),
    ("Rise, ease out", &[0.0, 0.49, 0.78, 0.94, 0.99, 1.0]),
    ("Rise, ease in", &[0.0, 0.02, 0.1, 0.26, 0.55, 1.0]),
    ("Fall, ease out", &[1.0, 0.51, 0.22, 0.06, 0.01, 0.0]),
    ("Fall, ease in", &[1.0, 0.98, 0.9, 0.74, 0.45, 0.0]),
    ("Rise, smooth", &[0.0, 0.1, 0.35, 0.65, 0.9, 1.0]),
    ("Swell", &[0.0, 0.5, 0.87, 1.0, 0.87, 0.5, 0.0]),
    ("Pop", &[0.0, 1.0, 0.85, 0.62, 0.4, 0.22, 0.08, 0.0]),
];

pub(super) const GRADIENTS: [(&str, &[&str]); 5] = [
    ("Fire", &["#fff3c4", "#ffa428", "#f0500c", "#50100400"]),
    ("Ice", &["#ffffff", "#8cdcff", "#2a6cff00"]),
    ("Poison", &["#f0ffb0", "#60e030", "#108c6000"]),
    ("Magic", &["#fff0ff", "#f058e0", "#5a38e800"]),
    ("Smoke", &["#50505800", "#787880c0", "#a0a0a800"]),
];

fn evenly<T: Copy>(values: impl ExactSizeIterator<Item = T>) -> Stops<T> {
    let count = values.len();
    let stops = values.enumerate().map(|(index, value)| (Stops::<T>::even_position(index, count), value));
    Stops(stops.collect(), Segments::Straight)
}

/// A curve of this `shape`, scaled to the height of the `old` curve.
pub(super) fn curve(shape: &[f32], old: &Curve) -> Curve {
    let top = old.0.iter().map(|stop| stop.1).fold(0.0, f32::max);
    let height = if top > 0.0 { top } else { 1.0 };
    let Stops(stops, _) = evenly(shape.iter().map(|value| value * height));
    let segments = if stops.len() > 1 { old.1 } else { Segments::Straight };
    Stops(stops, segments)
}

/// A gradient of this `shape`, in which 1 is the old gradient's first colour and 0 is its last. If those two are equal,
/// 0 is the same colour made transparent.
pub(super) fn gradient(shape: &[f32], old: &Gradient, space: ColorSpace) -> Gradient {
    let (first, last) = (old.0[0].1, old.0[old.0.len() - 1].1);
    let Rgba([red, green, blue, _]) = first;
    let last = if last == first { Rgba([red, green, blue, 0]) } else { last };
    evenly(shape.iter().map(|&value| Rgba::from_unit(space.mix(last, first, value))))
}

pub(super) fn listed(colors: &[&str]) -> Gradient {
    evenly(colors.iter().map(|hex| Rgba::parse(hex).unwrap_or(Rgba::WHITE)))
}
