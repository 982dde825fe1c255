//! Colours, and the spaces in which two of them are mixed.
//!
//! An inherited colour is part of a particle's state, so powers come from `libm`. The standard library
//! uses the platform's functions, which may differ in the last bit.

use std::fmt;

use glam::{Mat3, Vec3, Vec4};
use libm::{cbrtf, powf};

use super::choice::choice;
use crate::math::hue;

/// An sRGB colour with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const BLACK: Self = Self([0, 0, 0, 255]);
    pub const WHITE: Self = Self([255; 4]);

    /// Reads `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`, in either case; the `#` may be left out.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let digits = text.strip_prefix('#').unwrap_or(text).chars().map(|digit| digit.to_digit(16));
        let digits: Vec<u32> = digits.collect::<Option<_>>()?;
        let width = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        let mut color = Self::WHITE;
        for (channel, digits) in color.0.iter_mut().zip(digits.chunks(width)) {
            *channel = (digits[0] * 16 + digits[width - 1]) as u8;
        }
        Some(color)
    }

    pub fn from_unit(color: Vec4) -> Self {
        Self(color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
    }

    pub fn to_unit(self) -> Vec4 {
        Vec4::from_array(self.0.map(|channel| f32::from(channel) / 255.0))
    }
}

impl Default for Rgba {
    fn default() -> Self {
        Self::WHITE
    }
}

impl fmt::Display for Rgba {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if self.0[3] == 255 { 3 } else { 4 };
        f.write_str("#")?;
        for channel in &self.0[..shown] {
            write!(f, "{channel:02x}")?;
        }
        Ok(())
    }
}

choice!(ColorSpace { Oklab = "oklab", Srgb = "srgb", Linear = "linear" });

/// Oklab's second step, from the cube roots of the cones' responses to L, a and b, is linear. So mixing the cube roots is
/// mixing in Oklab.
const CONES: Mat3 = from_rows(hue::TO_CONES);

const fn from_rows([x, y, z]: [[f32; 3]; 3]) -> Mat3 {
    Mat3::from_cols_array(&[x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2]])
}

impl ColorSpace {
    /// The colour `part` of the way from one to another, as sRGB in `0..=1`.
    pub fn mix(self, from: Rgba, to: Rgba, part: f32) -> Vec4 {
        let from = from.to_unit();
        let to = to.to_unit();
        let mixed = |convert: fn(Vec3) -> Vec3| convert(from.truncate()).lerp(convert(to.truncate()), part);
        let rgb = match self {
            _ if from.truncate() == to.truncate() => from.truncate(),
            Self::Srgb => mixed(|rgb| rgb),
            Self::Linear => to_display(mixed(to_linear)),
            Self::Oklab => {
                let roots = mixed(|rgb| (CONES * to_linear(rgb)).map(cbrtf));
                to_display(CONES.inverse() * (roots * roots * roots))
            }
        };
        rgb.extend(from.w + (to.w - from.w) * part)
    }
}

pub(crate) fn to_oklab(srgb: [u8; 3]) -> Vec3 {
    from_rows(hue::TO_LAB) * (CONES * to_linear(Vec3::from(srgb.map(f32::from)) / 255.0)).map(cbrtf)
}

/// The exact sRGB decoding curve (IEC 61966-2-1).
pub(crate) fn to_linear(display: Vec3) -> Vec3 {
    display.map(|c| if c <= 0.040_45 { c / 12.92 } else { powf((c + 0.055) / 1.055, 2.4) })
}

/// The exact sRGB encoding curve.
fn to_display(linear: Vec3) -> Vec3 {
    linear
        .clamp(Vec3::ZERO, Vec3::ONE)
        .map(|c| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * powf(c, 1.0 / 2.4) - 0.055 })
}

/// Converts premultiplied bytes to straight alpha. Additive light has no alpha of its own, so it gets the least alpha
/// that gives the same colour over black.
pub(crate) fn unpremultiply(pixel: [u8; 4]) -> [u8; 4] {
    let alpha = pixel.into_iter().max().unwrap_or(0);
    let [red, green, blue, _] = pixel.map(u32::from);
    let divided = |channel| ((255 * channel + u32::from(alpha) / 2) / u32::from(alpha.max(1))) as u8;
    [divided(red), divided(green), divided(blue), alpha]
}
