//! Turns the hue of a chunk's colours.

use super::source::Plane;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::hue::turned;
use crate::math::lanes::Lanes;
use crate::math::level::{SimdLevel, with_lanes};

/// Of the first `count` of some premultiplied `colors`.
pub(super) fn turn(simd: SimdLevel, degrees: f32, count: usize, colors: &mut [Plane; 4]) {
    if degrees != 0.0 {
        with_lanes!(simd, l => turn_with(l, degrees, count, colors));
    }
}

#[inline(always)]
fn turn_with<L: Lanes>(l: L, degrees: f32, count: usize, [red, green, blue, alphas]: &mut [Plane; 4]) {
    let turn = cos_sin(l, l.real(degrees * TURNS_PER_DEGREE));
    for at in (0..count).step_by(L::WIDTH) {
        let alpha = l.greater(l.load_reals(alphas, at), l.real(1e-6));
        let straight = [l.load_reals(red, at) / alpha, l.load_reals(green, at) / alpha, l.load_reals(blue, at) / alpha];
        let color = turned(l, straight, turn);
        l.store_reals(color[0] * alpha, red, at);
        l.store_reals(color[1] * alpha, green, at);
        l.store_reals(color[2] * alpha, blue, at);
    }
}
