//! How an effect is started, apart from where.

use std::ops::RangeInclusive;

use glam::Vec3;

pub(crate) const SCALES: RangeInclusive<f32> = 0.001..=1000.0;
/// The target that the window uses when an effect needs one and has none. It is measured from the effect's start.
pub(crate) const DEFAULT_TARGET: Vec3 = Vec3::new(300.0, 0.0, 0.0);

/// The angle, the scale and the target that an effect is started with. The default plays it as its file says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    pub(crate) angle: f32,
    pub(crate) scale: f32,
    pub(crate) target: Option<Vec3>,
}

impl Default for Aim {
    fn default() -> Self {
        Self::AS_WRITTEN
    }
}

/// The message for an aim that is not valid.
pub(crate) fn limits() -> String {
    format!("an angle and a target must be finite, and a scale from {} to {}", SCALES.start(), SCALES.end())
}

impl Aim {
    pub(crate) const AS_WRITTEN: Self = Self { angle: 0.0, scale: 1.0, target: None };

    /// Turns the shapes, offsets, launch, birthplace forces and sprites anticlockwise, in degrees.
    #[must_use]
    pub fn angle(self, degrees: f32) -> Self {
        Self { angle: degrees, ..self }
    }

    /// Multiplies the effect's own lengths, speeds and accelerations, by 0.001 to 1000.
    #[must_use]
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// The point of the world that beams strike and particles seek, instead of the effect's own.
    #[must_use]
    pub fn target(self, at: [f32; 3]) -> Self {
        Self { target: Some(at.into()), ..self }
    }

    pub(crate) fn is_valid(self) -> bool {
        self.angle.is_finite() && SCALES.contains(&self.scale) && self.target.is_none_or(Vec3::is_finite)
    }

    /// The angle in turns, from 0 to 1.
    pub(crate) fn turns(self) -> f32 {
        self.angle.rem_euclid(360.0) / 360.0
    }
}
