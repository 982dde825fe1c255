//! The colour and the size of one particle of matter, from its material, its temperature and its condition.

use glam::{Vec2, Vec3, Vec4};

use crate::math::random::{RandomPurpose, Stream};
use crate::sim::Run;
use crate::world::condition::Condition;
use crate::world::material::{Form, Texture};
use crate::world::materials::BakedMaterial;

/// The colour that hot matter glows with, as display values by temperature. Values past 1 bloom.
const GLOW: [(f32, Vec3); 4] = [
    (420.0, Vec3::ZERO),
    (680.0, Vec3::new(0.55, 0.05, 0.0)),
    (920.0, Vec3::new(1.15, 0.3, 0.02)),
    (1250.0, Vec3::new(1.5, 0.68, 0.1)),
];
/// The false colours of the heat view, by temperature.
const HEAT_MAP: [(f32, Vec3); 6] = [
    (-40.0, Vec3::new(0.75, 0.95, 1.0)),
    (0.0, Vec3::new(0.1, 0.45, 1.0)),
    (20.0, Vec3::new(0.2, 0.18, 0.42)),
    (100.0, Vec3::new(0.8, 0.1, 0.45)),
    (400.0, Vec3::new(1.0, 0.5, 0.05)),
    (1200.0, Vec3::new(1.0, 1.0, 0.75)),
];
/// The share of its colour that fully charred fuel keeps.
const CHARRED: f32 = 0.15;
/// Charring is complete when one part in this many of the fuel has burnt.
const CHARRING_RATE: f32 = 4.0;
/// Embers and crust glow unevenly: each particle glows as if its temperature were scaled by a random factor.
const LEAST_GLOW_FACTOR: f32 = 0.82;
const GLOW_FACTOR_SPREAD: f32 = 0.24;
/// Sizes of grains, in pixels. Grains of set matter overlap, so that nothing shows between them.
const SET_SIZE: Vec2 = Vec2::splat(7.4);
const FIBRE_SIZE: Vec2 = Vec2::new(10.0, 5.6);
const LOOSE_SIZES: [f32; 2] = [5.2, 6.8];
/// The length and the height of one streak in a wood grain.
const STREAK: Vec2 = Vec2::new(34.0, 3.72);
/// A crystal has bright slanting bands. These are their spacing, and how far they lean for each unit of height.
const GLEAM_SPACING: f32 = 38.0;
const GLEAM_SLANT: f32 = 0.7;

/// The brightness of each texture is a base, plus or minus a depth times a pattern from 0 to 1.
const SPECKLED_BASE: f32 = 1.04;
const SPECKLED_DEPTH: f32 = 0.26;
const STREAK_BASE: f32 = 0.74;
const STREAK_DEPTH: f32 = 0.34;
const GLEAM_BASE: f32 = 0.86;
const GLEAM_DEPTH: f32 = 0.16;
const GLEAM_NOISE: f32 = 0.03;
const LOOSE_BASE: f32 = 1.02;
const LOOSE_DEPTH: f32 = 0.16;

/// One particle of matter.
#[derive(Clone, Copy)]
pub(crate) struct MatterParticle<'a> {
    pub material: &'a BakedMaterial,
    pub condition: Condition,
    pub temperature: f32,
    /// It is still of its emitter's material, and the emitter has colours of its own.
    has_own_color: bool,
}

impl<'a> MatterParticle<'a> {
    /// Returns `None` unless the `run` is of matter. The `heat` and `condition` words are used only if the run has
    /// heat.
    #[inline]
    pub fn of(run: &'a Run, heat: u32, condition: u32) -> Option<Self> {
        let own = run.own_material();
        let condition = if run.extras.heat { Condition::from_bits(condition) } else { Condition::of(own) };
        let material = run.materials.as_ref()?.get(condition.material);
        let temperature =
            if run.extras.heat { material.temperature_at(f32::from_bits(heat)) } else { material.keys.temperature };
        Some(Self {
            material,
            condition,
            temperature,
            has_own_color: condition.material == own && !run.kind.has_default_color,
        })
    }

    pub fn is_liquid(&self) -> bool {
        self.material.keys.form == Form::Liquid
    }

    /// Display values with straight alpha. `emitter` is the colour that the emitter gives this particle.
    #[inline]
    pub fn color(&self, emitter: Vec4, identity: u32, at: Vec2) -> Vec4 {
        let own = self.material.keys.color.to_unit().truncate() * self.shade(identity, at);
        let cold = if self.has_own_color { emitter.truncate() } else { own };
        let burnt = f32::from(self.condition.burnt) / f32::from(Condition::BURNT_OUT);
        let charred = cold * (1.0 - (1.0 - CHARRED) * (CHARRING_RATE * burnt).min(1.0));
        if self.temperature <= GLOW[0].0 {
            return charred.extend(emitter.w);
        }
        let unevenness = LEAST_GLOW_FACTOR + GLOW_FACTOR_SPREAD * Stream(identity).unit(RandomPurpose::Flicker as u32);
        let glow = gradient_at(&GLOW, self.temperature * unevenness);
        (charred * (1.0 - glow.x).max(0.0) + glow).extend(emitter.w)
    }

    pub(super) fn color_of_heat(&self) -> Vec4 {
        gradient_at(&HEAT_MAP, self.temperature).extend(1.0)
    }

    /// The factor that the material's texture puts on its colour.
    fn shade(&self, identity: u32, at: Vec2) -> f32 {
        let noise = Stream(identity).unit(RandomPurpose::Palette as u32);
        match self.material.keys.texture {
            Texture::Plain | Texture::Foam => 1.0,
            Texture::Speckled => SPECKLED_BASE - SPECKLED_DEPTH * noise * noise,
            Texture::Grain if self.condition.is_set => {
                let row = Stream((at.y / STREAK.y).round() as i32 as u32);
                // Each row is shifted at random. The top bit keeps a streak's number apart from the shift's, which is 0.
                let streak = (at.x / STREAK.x + row.unit(0)).floor() as i32 as u32;
                STREAK_BASE + STREAK_DEPTH * row.unit(streak | 1 << 31)
            }
            Texture::Crystal if self.condition.is_set => {
                let band = (at.x + GLEAM_SLANT * at.y) / GLEAM_SPACING;
                let triangle_wave = (2.0 * (band - band.floor()) - 1.0).abs();
                GLEAM_BASE + GLEAM_DEPTH * triangle_wave + GLEAM_NOISE * noise
            }
            Texture::Grain | Texture::Crystal => LOOSE_BASE - LOOSE_DEPTH * noise,
        }
    }

    pub(super) fn size(&self, identity: u32) -> Vec2 {
        if self.is_liquid() {
            Vec2::ZERO
        } else if !self.condition.is_set {
            let [least, greatest] = LOOSE_SIZES;
            Vec2::splat(least + (greatest - least) * Stream(identity).unit(RandomPurpose::Size as u32))
        } else if self.material.keys.texture == Texture::Grain {
            FIBRE_SIZE
        } else {
            SET_SIZE
        }
    }
}

/// Interpolates between colour `stops`. Outside their range, the colour is the nearest stop's.
fn gradient_at(stops: &[(f32, Vec3)], temperature: f32) -> Vec3 {
    let next = stops.iter().position(|stop| temperature < stop.0).unwrap_or(stops.len() - 1).max(1);
    let (from, to) = (stops[next - 1], stops[next]);
    from.1.lerp(to.1, ((temperature - from.0) / (to.0 - from.0)).clamp(0.0, 1.0))
}
