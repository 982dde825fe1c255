//! Turns the hue of a chunk's colours.

use super::source::Plane;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::hue::turned;
use crate::math::lanes::Lanes;
use crate::math::level::{SimdLevel, with_lanes};

/// Keeps the division that undoes premultiplication away from zero.
const LEAST_ALPHA: f32 = 1e-6;

/// Rotates the hue of the first `count` premultiplied `colors` by one angle.
pub(super) fn turn_all(simd: SimdLevel, degrees: f32, count: usize, colors: &mut [Plane; 4]) {
    if degrees != 0.0 {
        turn_each(simd, &[degrees; _], count, colors);
    }
}

/// Like [`turn_all`], but each colour has its own angle.
pub(super) fn turn_each(simd: SimdLevel, degrees: &Plane, count: usize, colors: &mut [Plane; 4]) {
    with_lanes!(simd, l => turn_with(l, degrees, count, colors));
}

#[inline(always)]
fn turn_with<L: Lanes>(l: L, degrees: &Plane, count: usize, [red, green, blue, alphas]: &mut [Plane; 4]) {
    for at in (0..count).step_by(L::WIDTH) {
        let degrees = l.load_reals(degrees, at);
        let is_turned = l.less(l.real(0.0), l.abs(degrees));
        if l.bits(is_turned) == 0 {
            continue;
        }
        let alpha = l.greater(l.load_reals(alphas, at), l.real(LEAST_ALPHA));
        let old = [l.load_reals(red, at), l.load_reals(green, at), l.load_reals(blue, at)];
        let new = turned(l, [old[0] / alpha, old[1] / alpha, old[2] / alpha], cos_sin(l, degrees * TURNS_PER_DEGREE));
        l.store_reals(l.select(is_turned, new[0] * alpha, old[0]), red, at);
        l.store_reals(l.select(is_turned, new[1] * alpha, old[1]), green, at);
        l.store_reals(l.select(is_turned, new[2] * alpha, old[2]), blue, at);
    }
}
