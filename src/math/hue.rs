//! Turns the hue of colours in Oklab, which keeps their lightness.

use super::approx::{exp2, log2};
use super::lanes::Lanes;
use super::srgb::{to_display, to_linear};

type Matrix = [[f32; 3]; 3];

/// Oklab's matrices, by rows: from linear sRGB to cone responses, from their cube roots to L, a and b, and back.
pub(crate) const TO_CONES: Matrix = [
    [0.412_221_46, 0.536_332_55, 0.051_445_995],
    [0.211_903_5, 0.680_699_5, 0.107_396_96],
    [0.088_302_46, 0.281_718_85, 0.629_978_7],
];
pub(crate) const TO_LAB: Matrix = [
    [0.210_454_26, 0.793_617_8, -0.004_072_047],
    [1.977_998_5, -2.428_592_2, 0.450_593_7],
    [0.025_904_037, 0.782_771_77, -0.808_675_77],
];
const FROM_LAB: Matrix =
    [[1.0, 0.396_337_78, 0.215_803_76], [1.0, -0.105_561_346, -0.063_854_17], [1.0, -0.089_484_18, -1.291_485_5]];
const FROM_CONES: Matrix = [
    [4.076_741_7, -3.307_711_6, 0.230_969_94],
    [-1.268_438, 2.609_757_4, -0.341_319_38],
    [-0.004_196_086_4, -0.703_418_6, 1.707_614_7],
];

/// A colour that the screen cannot show loses chroma. A bisection with this many steps finds how much it can keep.
const BISECTION_STEPS: u32 = 6;
/// How far outside `0..=1` a channel may be and still count as in gamut.
const GAMUT_TOLERANCE: f32 = 1e-3;

/// Rotates the hue by an angle, given as its cosine and its sine. `color` has display values, which may be over 1.
#[inline(always)]
pub(crate) fn turned<L: Lanes>(l: L, color: [L::Real; 3], (cos, sin): (L::Real, L::Real)) -> [L::Real; 3] {
    let peak = l.greater(l.greater(color[0], color[1]), l.greater(color[2], l.real(1.0)));
    let light = [to_linear(l, color[0] / peak), to_linear(l, color[1] / peak), to_linear(l, color[2] / peak)];
    let cones = times::<L>(&TO_CONES, light);
    let [lightness, a, b] =
        times::<L>(&TO_LAB, [cube_root(l, cones[0]), cube_root(l, cones[1]), cube_root(l, cones[2])]);
    let (a, b) = (a * cos - b * sin, a * sin + b * cos);

    // `chroma` is the largest share of the chroma that is known to be in gamut.
    let mut chroma = l.select(is_in_gamut(l, to_light::<L>([lightness, a, b])), l.real(1.0), l.real(0.0));
    for step in 1..=BISECTION_STEPS {
        let tried = l.min(chroma + 1.0 / (1 << step) as f32, l.real(1.0));
        chroma = l.select(is_in_gamut(l, to_light::<L>([lightness, a * tried, b * tried])), tried, chroma);
    }
    let mut color = to_light::<L>([lightness, a * chroma, b * chroma]);
    for channel in &mut color {
        *channel = to_display(l, l.saturate(*channel)) * peak;
    }
    color
}

#[inline(always)]
fn times<L: Lanes>([first, second, third]: &Matrix, [x, y, z]: [L::Real; 3]) -> [L::Real; 3] {
    [
        x * first[0] + y * first[1] + z * first[2],
        x * second[0] + y * second[1] + z * second[2],
        x * third[0] + y * third[1] + z * third[2],
    ]
}

#[inline(always)]
fn cube_root<L: Lanes>(l: L, value: L::Real) -> L::Real {
    exp2(l, log2(l, l.greater(value, l.real(1e-12))) * (1.0 / 3.0))
}

#[inline(always)]
fn to_light<L: Lanes>(lab: [L::Real; 3]) -> [L::Real; 3] {
    let [long, medium, short] = times::<L>(&FROM_LAB, lab);
    times::<L>(&FROM_CONES, [long * long * long, medium * medium * medium, short * short * short])
}

#[inline(always)]
fn is_in_gamut<L: Lanes>(l: L, [red, green, blue]: [L::Real; 3]) -> L::Mask {
    let least = l.min(red, l.min(green, blue));
    let greatest = l.greater(red, l.greater(green, blue));
    l.less(l.real(-GAMUT_TOLERANCE), least) & l.less(greatest, l.real(1.0 + GAMUT_TOLERANCE))
}
