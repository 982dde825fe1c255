//! Sine, cosine, exponentials and logarithms, from polynomials.

use super::lanes::Lanes;

/// Turns in one degree.
pub(crate) const TURNS_PER_DEGREE: f32 = 1.0 / 360.0;

/// The layout of an IEEE 754 `f32`.
const MANTISSA_BITS: u32 = 23;
const MANTISSA_MASK: u32 = 0x7f_ffff;
const EXPONENT_BIAS: f32 = 127.0;

/// The sine of an angle in turns, within 1e-6.
#[inline(always)]
pub(crate) fn sin<L: Lanes>(l: L, turns: L::Real) -> L::Real {
    // Symmetry brings the angle within a quarter turn of zero.
    let x = turns - l.floor(turns + 0.5);
    let x = l.select(l.less(l.real(0.25), x), l.real(0.5) - x, x);
    let x = l.select(l.less(x, l.real(-0.25)), l.real(-0.5) - x, x);
    let x = x * std::f32::consts::TAU;
    // The Taylor series up to x¹¹, by Horner's method.
    let square = x * x;
    let mut sum = l.real(-1.0 / 39_916_800.0);
    for term in [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0] {
        sum = sum * square + term;
    }
    sum * x
}

/// The cosine and the sine of an angle in turns.
#[inline(always)]
pub(crate) fn cos_sin<L: Lanes>(l: L, turns: L::Real) -> (L::Real, L::Real) {
    (sin(l, turns + 0.25), sin(l, turns))
}

/// `atan2`: the angle of a vector anticlockwise from the x axis, in turns from -0.5 to 0.5, within 1e-5.
#[inline(always)]
pub(crate) fn atan2_turns<L: Lanes>(l: L, x: L::Real, y: L::Real) -> L::Real {
    let across = l.abs(x);
    let up = l.abs(y);
    let tangent = l.min(across, up) / (l.greater(across, up) + 1e-20);
    let terms = [0.159_134_2, -0.052_569_3, 0.028_670_4, -0.013_549_5, 0.003_316_0];
    let in_octant = polynomial(l, tangent * tangent, terms) * tangent;
    let in_quadrant = l.select(l.less(across, up), l.real(0.25) - in_octant, in_octant);
    let in_half = l.select(l.less(x, l.real(0.0)), l.real(0.5) - in_quadrant, in_quadrant);
    l.select(l.less(y, l.real(0.0)), -in_half, in_half)
}

/// `exp(-x)`, with a relative error under 1e-5 for `x` in `0..=1.7`.
#[inline(always)]
pub(crate) fn decay<L: Lanes>(l: L, x: L::Real) -> L::Real {
    // The Taylor series of exp(x) up to x¹⁰, by Horner's method.
    let mut growth = l.real(1.0);
    for n in [10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        growth = growth * x * (1.0 / n) + 1.0;
    }
    l.real(1.0) / growth
}

/// The logarithm to base 2 of a positive number, within 2e-4.
#[inline(always)]
pub(crate) fn log2<L: Lanes>(l: L, x: L::Real) -> L::Real {
    let bits = l.as_word(x);
    let exponent = l.to_real(bits >> MANTISSA_BITS) - EXPONENT_BIAS;
    let over_one = l.as_real(bits & MANTISSA_MASK | l.word(1f32.to_bits())) - 1.0;
    exponent + polynomial(l, over_one, [1.438_725_8, -0.677_784, 0.321_188_47, -0.082_130_35]) * over_one
}

/// `2^x`, with a relative error under 2e-4 for `x` in `-126..127`.
#[inline(always)]
pub(crate) fn exp2<L: Lanes>(l: L, x: L::Real) -> L::Real {
    let whole = l.floor(x);
    let part = x - whole;
    let power_of_two = l.as_real(l.truncate(whole + EXPONENT_BIAS) << MANTISSA_BITS);
    power_of_two * polynomial(l, part, [1.0, 0.695_424_3, 0.226_307_53, 0.078_268_18])
}

/// Horner's method. The first of the `coefficients` is the constant term.
#[inline(always)]
pub(crate) fn polynomial<L: Lanes, const N: usize>(l: L, x: L::Real, coefficients: [f32; N]) -> L::Real {
    let mut sum = l.real(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
#[inline(always)]
pub(crate) fn smoothstep<L: Lanes>(l: L, from: f32, to: f32, x: L::Real) -> L::Real {
    let t = l.saturate((x - from) * (1.0 / (to - from)));
    t * t * (l.real(3.0) - t * 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::Scalar;

    #[test]
    fn sine_and_cosine_match_the_standard_library() {
        for n in -2000..2000 {
            let turns = n as f32 / 1024.0;
            let (cos, sin) = cos_sin(Scalar, turns);
            let radians = f64::from(turns) * std::f64::consts::TAU;
            assert!((f64::from(sin) - radians.sin()).abs() < 1e-6, "sin {turns}");
            assert!((f64::from(cos) - radians.cos()).abs() < 1e-6, "cos {turns}");
        }
    }

    #[test]
    fn logarithms_and_powers_match_the_standard_library() {
        for x in (-2000..2000).map(|n| n as f32 / 97.0) {
            assert!((exp2(Scalar, x) / x.exp2() - 1.0).abs() < 2e-4, "2^{x}");
            assert!((log2(Scalar, x.exp2()) - x).abs() < 2e-4, "log2 of 2^{x}");
        }
    }

    #[test]
    fn decay_matches_the_standard_library() {
        for n in 0..=170 {
            let x = n as f32 / 100.0;
            assert!((decay(Scalar, x) / (-x).exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }
}
