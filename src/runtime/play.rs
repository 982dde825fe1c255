//! Where and how an effect is to be started.

use glam::Vec3;

use super::error::{LAYERS, RuntimeError};
use crate::effect::aim::Aim;
use crate::sim::{EffectId, FARTHEST_START, Record};

/// The options of [`Runtime::play`](crate::Runtime::play).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Play {
    position: [f32; 3],
    pub(super) seed: Option<u64>,
    hue: f32,
    aim: Aim,
    layer: u32,
    floor: Option<f32>,
    is_attached: bool,
}

impl Play {
    /// At a place in the world, with y up, and otherwise as the effect's file says.
    pub const fn at(position: [f32; 3]) -> Self {
        Self { position, seed: None, hue: 0.0, aim: Aim::AS_WRITTEN, layer: 0, floor: None, is_attached: false }
    }

    /// Starts with one seed are alike. Without one, it comes from the effect, the place and the step.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Turns all of its colours round the colour wheel, keeping their lightness.
    ///
    /// The first use of a hue bakes any coloured image or ramp again, which can take many frames. So while the level
    /// loads, play each effect in each of its hues once, and kill it.
    pub fn hue(self, degrees: f32) -> Self {
        Self { hue: degrees, ..self }
    }

    /// Its angle, scale and target.
    pub fn aim(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    /// From 0 to 31. [`View::layers`](crate::View::layers) picks the layers to draw.
    pub fn layer(self, layer: u32) -> Self {
        Self { layer, ..self }
    }

    /// The height in the world of its emitters' floors. Otherwise they are measured from the start, and go with it.
    pub fn floor(self, y: f32) -> Self {
        Self { floor: Some(y), ..self }
    }

    /// Its living particles move with it, instead of being left behind.
    pub fn attached(self) -> Self {
        Self { is_attached: true, ..self }
    }

    pub(super) fn to_record(self, effect: EffectId) -> Result<Record, RuntimeError> {
        let position = clamped_position(self.position).ok_or(RuntimeError::NotFinite)?;
        if !self.hue.is_finite() || self.floor.is_some_and(|y| !y.is_finite()) {
            return Err(RuntimeError::NotFinite);
        } else if !self.aim.is_valid() {
            return Err(RuntimeError::Aim);
        } else if self.layer >= LAYERS {
            return Err(RuntimeError::Layer);
        }
        let target = self.aim.target.and_then(|target| clamped_position(target.into()));
        Ok(Record {
            // The second remainder is for a tiny negative hue, which the first rounds to 360.
            hue: self.hue.rem_euclid(360.0) % 360.0,
            layer: self.layer as u8,
            floor: self.floor,
            is_attached: self.is_attached,
            ..Record::new(effect, position, Aim { target, ..self.aim })
        })
    }
}

/// Clamps a `position` to the region in which an emitter may start. `None` if the position is not finite.
pub(super) fn clamped_position(position: [f32; 3]) -> Option<Vec3> {
    let position = Vec3::from(position);
    if position.is_finite() { Some(position.clamp(-FARTHEST_START, FARTHEST_START)) } else { None }
}
