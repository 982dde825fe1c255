//! From a texel and a colour to light on the canvas, for sprites and ribbons. `shaded` in `shaders/textured.wgsl` does
//! the same on the GPU.

use glam::Vec4;

use super::texture::{Channels, Texture};
use super::tiles::{Canvas, Patch};
use crate::draw::Material;
use crate::math::lanes::{Lanes, Scalar};
use crate::math::srgb::to_linear;

/// Keeps the division by alpha away from zero.
const FAINTEST: f32 = 1e-5;

/// A material with its texture, in one picture.
#[derive(Clone, Copy)]
pub(super) struct Brush<'a> {
    pub material: &'a Material,
    pub texture: &'a Texture,
    pub blends_light: bool,
    /// In the overdraw view, each shape only adds 1 to the red of the pixels that it covers.
    pub counts_layers: bool,
}

/// How a texel times a colour, in display values, is converted to the picture's blend space.
#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    /// The picture blends display values, or the colour is already converted.
    Unchanged,
    /// Additive light is converted while premultiplied, so a glow fades in the same way in either blend space.
    OfPremultiplied,
    /// An alpha-blended colour is divided by its alpha first, so it keeps its hue as it fades.
    OfStraight,
}

#[derive(Clone, Copy)]
pub(super) struct Blending {
    conversion: Conversion,
    covers: bool,
    is_squared: bool,
    brightness: f32,
}

impl Brush<'_> {
    #[inline(always)]
    pub fn blending(&self) -> Blending {
        let Material { covers, is_squared, brightness, .. } = *self.material;
        let conversion = match (self.blends_light, covers) {
            (false, _) => Conversion::Unchanged,
            (true, false) => Conversion::OfPremultiplied,
            (true, true) => Conversion::OfStraight,
        };
        Blending { conversion, covers, is_squared, brightness }
    }

    /// The blending for a shape that has one `color` all over. With a white texture, the straight colour is the same at
    /// every pixel, so it is converted to linear light here, only once.
    #[inline(always)]
    pub fn blending_of(&self, color: Vec4) -> (Blending, Vec4) {
        let blending = self.blending();
        let can_convert_once = blending.conversion == Conversion::OfStraight
            && self.texture.channels == Channels::White
            && !blending.is_squared;
        if !can_convert_once {
            return (blending, color);
        }
        let light = straight_to_light(Scalar, color.truncate().to_array(), color.w);
        (Blending { conversion: Conversion::Unchanged, ..blending }, glam::Vec3::from(light).extend(color.w))
    }
}

/// Undoes premultiplication, converts to linear light, and premultiplies again.
#[inline(always)]
fn straight_to_light<L: Lanes>(l: L, mut premultiplied: [L::Real; 3], cover: L::Real) -> [L::Real; 3] {
    let [red, green, blue] = premultiplied;
    let alpha = l.greater(l.greater(cover, red), l.greater(green, blue));
    let per_alpha = l.real(1.0) / l.greater(alpha, l.real(FAINTEST));
    for channel in &mut premultiplied {
        *channel = to_linear(l, *channel * per_alpha) * alpha;
    }
    premultiplied
}

impl Blending {
    /// `filled` is the share of each pixel that the shape really fills.
    #[inline(always)]
    pub fn apply<L: Lanes, const IS_NARROW: bool>(
        &self,
        l: L,
        canvas: &mut Canvas,
        at: Patch<IS_NARROW>,
        texel: [L::Real; 4],
        color: [L::Real; 4],
        filled: L::Real,
    ) {
        let cover = texel[3] * color[3];
        let mut light = [texel[0] * color[0], texel[1] * color[1], texel[2] * color[2]];
        if self.is_squared {
            light = [light[0] * texel[3], light[1] * texel[3], light[2] * texel[3]];
        }
        light = match self.conversion {
            Conversion::Unchanged => light,
            Conversion::OfPremultiplied => [to_linear(l, light[0]), to_linear(l, light[1]), to_linear(l, light[2])],
            Conversion::OfStraight => straight_to_light(l, light, cover),
        };
        let gain = filled * self.brightness;
        light = [light[0] * gain, light[1] * gain, light[2] * gain];
        if self.covers {
            canvas.cover(l, at, light, cover * filled);
        } else {
            canvas.add(l, at, light);
        }
    }
}
