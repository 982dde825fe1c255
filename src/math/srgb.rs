//! Converts between sRGB display values and linear light. Polynomials replace the powers of the sRGB curve. They fit so
//! closely that every byte survives the round trip.

use super::approx::polynomial;
use super::lanes::Lanes;

/// Below its knee, the sRGB curve is a straight line with the slope `SLOPE`.
const DISPLAY_KNEE: f32 = 0.040_45;
const LIGHT_KNEE: f32 = 0.003_130_8;
const SLOPE: f32 = 12.92;

/// The curve continues past 1, for colours brighter than the screen.
#[inline(always)]
pub(crate) fn to_linear<L: Lanes>(l: L, display: L::Real) -> L::Real {
    let curved = polynomial(l, display, [0.001_633_138_7, 0.012_101_932, 0.666_564_94, 0.319_699_97]);
    l.select(l.less(l.real(DISPLAY_KNEE), display), curved, display * (1.0 / SLOPE))
}

/// For light from 0 to 1.
#[inline(always)]
pub(crate) fn to_display<L: Lanes>(l: L, light: L::Real) -> L::Real {
    let terms = [-0.039_979_935, 1.514_811, -1.380_079_7, 1.966_381_4, -1.544_188_9, 0.483_056_1];
    l.select(l.less(l.real(LIGHT_KNEE), light), polynomial(l, l.sqrt(light), terms), light * SLOPE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::Scalar;

    #[test]
    fn the_fitted_curves_are_srgb_and_give_every_byte_back() {
        for byte in 0..=255 {
            let display = byte as f32 / 255.0;
            let exact = crate::effect::color::to_linear(glam::Vec3::splat(display)).x;
            assert!((to_display(Scalar, exact) - display).abs() < 0.1 / 255.0, "{byte}");
            assert!((to_display(Scalar, to_linear(Scalar, display)) - display).abs() < 0.45 / 255.0, "{byte}");
        }
    }
}
