//! From sums of light to 8-bit pixels. `compose` in `shaders/post.wgsl` has the twin.

use glam::Vec3;

use super::view::{PointView, Quality, View};
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar};

/// Tone mapping leaves light under this alone.
const KNEE: f32 = 0.7;
/// Steps along x and y that spread the dither's values evenly.
const DITHER_STEPS: [f32; 2] = [0.754_877_7, 0.569_840_3];
const DITHER_DEPTH: f32 = 0.9;
const LANE_OFFSETS: [f32; MAX_WIDTH] =
    [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5, 11.5, 12.5, 13.5, 14.5, 15.5];

/// The powers of the sRGB curve are sums of roots here, fitted to within a fifth of an 8-bit step.
#[inline(always)]
pub(super) fn to_linear<L: Lanes>(l: L, quality: Quality, display: L::Real) -> L::Real {
    if quality == Quality::Cheap {
        return display * display;
    }
    let base = (display + 0.055) * (1.0 / 1.055);
    let root = l.sqrt(base);
    let curved = base * base * (root * 0.514_760_8 + l.sqrt(root) * 0.571_322_3 - 0.086_454_74);
    l.select(l.less(l.real(0.040_45), display), curved, display * (1.0 / 12.92))
}

#[inline(always)]
fn to_display<L: Lanes>(l: L, quality: Quality, light: L::Real) -> L::Real {
    let root = l.sqrt(light);
    if quality == Quality::Cheap {
        return root;
    }
    let curved = root * 0.833_974_2 + l.sqrt(root) * 0.297_920_54 - light * 0.055_392_34 - 0.076_862_66;
    l.select(l.less(l.real(0.003_130_8), light), curved, light * 12.92)
}

pub(super) struct Finish<'a> {
    view: &'a PointView,
    /// In the space in which particles blend.
    background: [f32; 3],
    light_per_unit: f32,
}

impl<'a> Finish<'a> {
    pub fn new(view: &'a PointView) -> Self {
        let mut background = view.look.background.to_unit().truncate();
        if view.blends_light() {
            background = background.map(|display| to_linear(Scalar, view.quality, display));
        }
        Self { view, background: background.into(), light_per_unit: 1.0 / view.units_per_light() }
    }

    /// The light of some sums over the background.
    #[inline(always)]
    pub fn light<L: Lanes>(&self, l: L, sums: [L::Word; 3]) -> [L::Real; 3] {
        let mut light = [l.real(0.0); 3];
        for channel in 0..3 {
            light[channel] = l.count_to_real(sums[channel]) * self.light_per_unit + self.background[channel];
            if !self.view.blends_light() {
                light[channel] = to_linear(l, self.view.quality, light[channel]);
            }
        }
        light
    }

    /// What to add to the pixels from `x` on in row `y`, in 8-bit steps. Only a glow has bands to hide.
    #[inline(always)]
    pub fn dither<L: Lanes>(&self, l: L, x: usize, y: usize) -> L::Real {
        if !self.view.dither {
            return l.real(0.0);
        }
        let noise = (l.load_reals(&LANE_OFFSETS, 0) + x as f32) * DITHER_STEPS[0] + (y as f32 + 0.5) * DITHER_STEPS[1];
        (noise - l.floor(noise) - 0.5) * DITHER_DEPTH
    }

    #[inline(always)]
    pub fn pixels<L: Lanes>(&self, l: L, mut light: [L::Real; 3], dither: L::Real) -> L::Word {
        if self.view.look.tone_map {
            let spill = l.max(l.max(light[0], l.max(light[1], light[2])) - 1.0, l.real(0.0)) * 0.035;
            for channel in &mut light {
                let over = l.max(*channel + spill - KNEE, l.real(0.0));
                *channel = *channel + spill - over + over * (1.0 - KNEE) / (over + (1.0 - KNEE));
            }
        }
        for channel in &mut light {
            *channel = l.min(*channel, l.real(1.0));
        }
        if self.view.view == View::Luminance {
            light = [light[0] * 0.2126 + light[1] * 0.7152 + light[2] * 0.0722; 3];
        }
        for channel in &mut light {
            *channel = to_display(l, self.view.quality, *channel) * 255.0 + dither + 0.5;
        }
        self.pack(l, light)
    }

    /// Black for none, then blue, green, yellow, red and white at 1, 4, 16, 64 and 256 layers.
    pub fn heat(&self, layers: u16) -> u32 {
        const SCALE: [[f32; 3]; 5] = [[0.1, 0.15, 0.7], [0.1, 0.7, 0.3], [0.95, 0.85, 0.1], [0.9, 0.1, 0.05], [1.0; 3]];
        let mut color = Vec3::ZERO;
        if layers > 0 {
            let place = (f32::from(layers).log2() * 0.5).min(3.999);
            color = Vec3::from(SCALE[place as usize]).lerp(SCALE[place as usize + 1].into(), place.fract());
        }
        self.pack(Scalar, (color * 255.0 + 0.5).into())
    }

    #[inline(always)]
    fn pack<L: Lanes>(&self, l: L, [red, green, blue]: [L::Real; 3]) -> L::Word {
        let (first, third) = if self.view.is_bgra { (blue, red) } else { (red, blue) };
        l.truncate(first) | l.truncate(green) << 8 | l.truncate(third) << 16 | l.word(0xff << 24)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fitted_curves_are_srgb_and_give_every_byte_back() {
        for byte in 0..=255 {
            let display = byte as f32 / 255.0;
            let light = to_linear(Scalar, Quality::Full, display);
            assert!((light - crate::effect::color::to_linear(Vec3::splat(display)).x).abs() < 5e-4, "{byte}");
            assert!((to_display(Scalar, Quality::Full, light) - display).abs() < 0.2 / 255.0, "{byte}");
        }
    }
}
