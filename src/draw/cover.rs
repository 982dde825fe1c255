//! How much of a texel is left by erosion, or by the shape of a ring.

use crate::math::lanes::Lanes;

/// A cutout whose erosion reads only its matte is solid from this alpha on.
pub(crate) const SOLID_FROM: f32 = 0.05;

/// How a sprite is eaten away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Erosion {
    pub is_cutout: bool,
    /// If only a travelling band shows.
    pub band: Option<f32>,
    /// The thickness that it reads is the texel's own alpha.
    pub reads_alpha: bool,
}

impl Erosion {
    /// What multiplies a texel with this `alpha`, once so much has been `eroded`. The `thickness` there changes by `edge` in a
    /// pixel.
    #[inline(always)]
    pub fn leaves<L: Lanes>(self, l: L, eroded: f32, thickness: L::Real, alpha: L::Real, edge: L::Real) -> L::Real {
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
        left / l.greater(alpha, l.real(if self.reads_alpha { 1e-4 } else { SOLID_FROM }))
    }
}

/// What a ring covers, at so many of its own pixels `inwards` of its edge and so many of the picture's to each of those.
#[inline(always)]
pub(crate) fn ring_profile<L: Lanes>(l: L, inwards: L::Real, slope: L::Real, width: f32, softness: f32) -> L::Real {
    let outwards = l.real(width) - inwards;
    let hard = l.greater(l.saturate(inwards * slope + 0.5) + l.saturate(outwards * slope + 0.5) - 1.0, l.real(0.0));
    hard * l.saturate((outwards + 1.0) * (1.0 / (softness * width).max(1e-3)))
}
