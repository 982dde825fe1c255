//! How much of a texel is left by erosion, or by the shape of a ring.

use crate::math::lanes::Lanes;

/// A cutout whose erosion reads only its matte is solid from this alpha on.
pub(crate) const SOLID_FROM: f32 = 0.05;
/// A matte's gentle slope has only 256 levels. An edge that is narrower than five of them would be ragged.
pub(crate) const NARROWEST_MATTE_EDGE: f32 = 0.02;
/// The least change of thickness over which an eroded edge fades. A sharp sprite always uses the second.
pub(crate) const NARROWEST_ERODED_EDGE: f32 = 0.01;
pub(crate) const SHARP_ERODED_EDGE: f32 = 1e-3;
/// Avoids 0 / 0 at the centre of a ring.
pub(crate) const RING_EPSILON: f32 = 1e-6;
/// Lower limits for two divisors, so that neither is zero.
pub(crate) const LEAST_ALPHA: f32 = 1e-4;
pub(crate) const LEAST_FADE_PIXELS: f32 = 1e-3;

/// How a sprite dissolves: texels whose thickness is under a rising threshold disappear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Erosion {
    pub is_cutout: bool,
    /// If set, only a band of this width shows, which travels behind the threshold.
    pub band: Option<f32>,
    /// The thickness is the texel's own alpha, and not a separate matte.
    pub reads_alpha: bool,
}

impl Erosion {
    /// The factor for a texel with this `alpha` and `thickness`, when the threshold is `eroded`. `edge` is the change
    /// of thickness over one pixel, which anti-aliases the cut.
    #[inline(always)]
    pub fn coverage<L: Lanes>(self, l: L, eroded: f32, thickness: L::Real, alpha: L::Real, edge: L::Real) -> L::Real {
        let edge = if self.reads_alpha { edge } else { l.greater(edge, l.real(NARROWEST_MATTE_EDGE)) };
        let left = match self.band {
            Some(band) => {
                let behind_front = l.real(eroded * (1.0 + band)) - thickness;
                let fade = if self.is_cutout { edge } else { l.real(band) };
                l.saturate(behind_front / edge) * l.saturate((l.real(band) - behind_front) / fade)
            }
            None if self.is_cutout => l.saturate((thickness - eroded) / edge),
            None => l.saturate((thickness - (edge + 1.0) * eroded) / edge + 1.0),
        };
        if !self.is_cutout {
            return left;
        }
        // Dividing by the alpha makes the rest of a cutout solid.
        left / l.greater(alpha, l.real(if self.reads_alpha { LEAST_ALPHA } else { SOLID_FROM }))
    }
}

/// How much of a pixel a ring covers. `inwards` is the distance from the outer edge, in the same unit as `width`, and
/// `slope` converts that unit to pixels. Both edges are anti-aliased, and `softness` fades the inner side.
#[inline(always)]
pub(crate) fn ring_profile<L: Lanes>(l: L, inwards: L::Real, slope: L::Real, width: f32, softness: f32) -> L::Real {
    let outwards = l.real(width) - inwards;
    let hard = l.greater(l.saturate(inwards * slope + 0.5) + l.saturate(outwards * slope + 0.5) - 1.0, l.real(0.0));
    hard * l.saturate((outwards + 1.0) * (1.0 / (softness * width).max(LEAST_FADE_PIXELS)))
}
