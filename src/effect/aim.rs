//! How an effect is started, apart from where.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::Effect;

/// An emitter whose fan is wider than this many degrees has no direction.
const WIDEST_JET: f32 = 240.0;
/// An effect has no direction if its strongest jet has less than this share of its momentum.
const LEAST_SHARE_OF_JET: f32 = 0.25;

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

impl Effect {
    /// The main direction in which a click launches particles, in degrees. The Aim tool turns this direction to follow
    /// its drag. It is 0 if launches have no common direction, and for an effect with a target, which lies along the x
    /// axis.
    pub(crate) fn launch_direction(&self) -> f32 {
        if self.first_needing_target().is_some() {
            return 0.0;
        }
        let mut all_momentum = 0.0;
        let mut jet_momentum = 0.0;
        let mut jet_direction = 0.0;
        for emitter in self.roots() {
            let seconds = emitter.duration.map_or(1.0, |time| time.at(0.5).min(1.0));
            let births = emitter.burst.map_or(0.0, |burst| burst.at(0.5))
                + emitter.rate.map_or(0.0, |rate| rate.at(0.5) * seconds);
            let speed = emitter.speed.at(0.5);
            let momentum = births * speed.abs();
            all_momentum += momentum;
            let is_jet = !emitter.outward && emitter.spread.at(0.5) <= WIDEST_JET;
            if is_jet && momentum > jet_momentum {
                jet_momentum = momentum;
                jet_direction = emitter.direction.at(0.5) + if speed < 0.0 { 180.0 } else { 0.0 };
            }
        }
        if jet_momentum >= all_momentum * LEAST_SHARE_OF_JET { jet_direction } else { 0.0 }
    }
}
