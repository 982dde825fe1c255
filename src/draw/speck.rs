//! The colour and the size of one particle of matter, from its material, its temperature and its condition.

use glam::{Vec2, Vec3, Vec4};

use crate::math::random::{Draw, Stream};
use crate::sim::Run;
use crate::world::condition::Condition;
use crate::world::material::{Form, Texture};
use crate::world::materials::BakedMaterial;

/// The display values that matter glows with at some temperatures. Past 1 they bloom.
const GLOW: [(f32, Vec3); 4] = [
    (420.0, Vec3::ZERO),
    (680.0, Vec3::new(0.55, 0.05, 0.0)),
    (920.0, Vec3::new(1.15, 0.3, 0.02)),
    (1250.0, Vec3::new(1.5, 0.68, 0.1)),
];
/// The view of heat.
const HEAT_MAP: [(f32, Vec3); 6] = [
    (-40.0, Vec3::new(0.75, 0.95, 1.0)),
    (0.0, Vec3::new(0.1, 0.45, 1.0)),
    (20.0, Vec3::new(0.2, 0.18, 0.42)),
    (100.0, Vec3::new(0.8, 0.1, 0.45)),
    (400.0, Vec3::new(1.0, 0.5, 0.05)),
    (1200.0, Vec3::new(1.0, 1.0, 0.75)),
];
/// What is left of a fuel's colour when it has nearly burnt away.
const CHARRED: f32 = 0.15;
/// Grains of what has set overlap, so that nothing shows between them. In pixels.
const SET_SIZE: Vec2 = Vec2::splat(7.4);
const FIBRE_SIZE: Vec2 = Vec2::new(10.0, 5.6);
const LOOSE_SIZES: [f32; 2] = [5.2, 6.8];
/// The height and the length of a streak of grain, and from one gleam of a crystal to the next.
const STREAK: Vec2 = Vec2::new(34.0, 3.72);
const GLEAM: f32 = 38.0;

/// One particle of matter.
#[derive(Clone, Copy)]
pub(crate) struct Speck<'a> {
    pub material: &'a BakedMaterial,
    pub condition: Condition,
    pub temperature: f32,
    /// It is still of its emitter's material, and that has colours of its own.
    has_own_color: bool,
}

impl<'a> Speck<'a> {
    /// `None` unless the `run` is of matter. The words of its heat and its condition count only if that has heat.
    #[inline]
    pub fn of(run: &'a Run, heat: u32, condition: u32) -> Option<Self> {
        let own = run.own_material();
        let condition = if run.extras.heat { Condition::from_bits(condition) } else { Condition::of(own) };
        let material = run.materials.as_ref()?.get(condition.material);
        let temperature =
            if run.extras.heat { material.temperature_at(f32::from_bits(heat)) } else { material.keys.temperature };
        Some(Self { material, condition, temperature, has_own_color: condition.material == own && !run.kind.is_plain })
    }

    pub fn is_liquid(&self) -> bool {
        self.material.keys.form == Form::Liquid
    }

    /// Display values with straight alpha, given those that its `emitter` gives it.
    #[inline]
    pub fn color(&self, emitter: Vec4, identity: u32, at: Vec2) -> Vec4 {
        let own = self.material.keys.color.to_unit().truncate() * self.shade(identity, at);
        let cold = if self.has_own_color { emitter.truncate() } else { own };
        let burnt = f32::from(self.condition.burnt) / f32::from(Condition::BURNT_OUT);
        let charred = cold * (1.0 - (1.0 - CHARRED) * (4.0 * burnt).min(1.0));
        if self.temperature <= GLOW[0].0 {
            return charred.extend(emitter.w);
        }
        // Embers and crust glow unevenly.
        let unevenness = 0.82 + 0.24 * Stream(identity).unit(Draw::Flicker as u32);
        let glow = along(&GLOW, self.temperature * unevenness);
        (charred * (1.0 - glow.x).max(0.0) + glow).extend(emitter.w)
    }

    pub(super) fn color_of_heat(&self) -> Vec4 {
        along(&HEAT_MAP, self.temperature).extend(1.0)
    }

    fn shade(&self, identity: u32, at: Vec2) -> f32 {
        let own = Stream(identity).unit(Draw::Palette as u32);
        match self.material.keys.texture {
            Texture::Plain | Texture::Foam => 1.0,
            Texture::Speckled => 1.04 - 0.26 * own * own,
            Texture::Grain if self.condition.is_set => {
                let row = Stream((at.y / STREAK.y).round() as i32 as u32);
                0.74 + 0.34 * row.unit((at.x / STREAK.x + row.unit(0)).floor() as i32 as u32 | 1 << 31)
            }
            Texture::Crystal if self.condition.is_set => {
                let band = (at.x + 0.7 * at.y) / GLEAM;
                0.86 + 0.16 * (2.0 * (band - band.floor()) - 1.0).abs() + 0.03 * own
            }
            Texture::Grain | Texture::Crystal => 1.02 - 0.16 * own,
        }
    }

    pub(super) fn size(&self, identity: u32) -> Vec2 {
        match self.material.keys.texture {
            _ if self.is_liquid() => Vec2::ZERO,
            Texture::Grain if self.condition.is_set => FIBRE_SIZE,
            _ if self.condition.is_set => SET_SIZE,
            _ => Vec2::splat(
                LOOSE_SIZES[0] + (LOOSE_SIZES[1] - LOOSE_SIZES[0]) * Stream(identity).unit(Draw::Size as u32),
            ),
        }
    }
}

/// Between the colours of some `stops`, and that of the nearest beyond them.
fn along(stops: &[(f32, Vec3)], temperature: f32) -> Vec3 {
    let next = stops.iter().position(|stop| temperature < stop.0).unwrap_or(stops.len() - 1).max(1);
    let (from, to) = (stops[next - 1], stops[next]);
    from.1.lerp(to.1, ((temperature - from.0) / (to.0 - from.0)).clamp(0.0, 1.0))
}
