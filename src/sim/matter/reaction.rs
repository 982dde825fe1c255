//! What one step's heat does to one particle: it warms or cools, burns, changes its material, and sets or comes loose.

use glam::Vec2;

use crate::effect::matter::AIR_TEMPERATURE;
use crate::math::STEP_SECONDS;
use crate::math::random::Stream;
use crate::world::condition::Condition;
use crate::world::material::Burn;
use crate::world::materials::{BakedMaterial, ChangeEffect, Materials, Transition};
use crate::world::matter::MOST_HEAT;

/// The share of its difference from the air that a particle in the open loses in a step.
const AIRING: f32 = 0.002;
/// Fire and hot particles heat nothing past the first, and cold ones cool nothing past the second.
const FLAME_TEMPERATURE: f32 = 900.0;
const FROST_TEMPERATURE: f32 = -60.0;
/// What burning heats a particle in the open by, in a step.
const BURNING_GAIN: f32 = 40.0;
/// The steps that what lies right under water stays damp. Each particle further down has so many fewer.
pub(super) const SOAKED: u8 = 120;
const DRIER_BELOW: f32 = 15.0;
/// While damp, it loses this share of its temperature over boiling in a step.
const QUENCHING: f32 = 0.2;
const BOILING: f32 = 100.0;
/// How often a burning particle in the open starts its flames, a step.
const FLAME_CHANCE: f32 = 0.12;
/// A solid sets only below this speed, in px/s.
const SETTING_SPEED: f32 = 30.0;

/// What is around a particle.
pub(super) struct Surroundings {
    /// The heat that its neighbours and other particles have given it.
    pub conducted: f32,
    pub given: f32,
    /// How open to the air it is, from 0 to 1.
    pub air: f32,
    /// The closeness of its burning neighbours, summed; and the greatest dampness of those above it.
    pub fire: f32,
    pub dampness: f32,
    pub velocity: Vec2,
    /// It lies on a fixed wall, or on what has set.
    pub is_grounded: bool,
    /// It has set, but nothing joins it to a wall any more.
    pub is_cut_off: bool,
    /// Any bits that differ between particles.
    pub chance: u32,
}

/// What the rest of the step has to do about a particle.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Sequel {
    pub is_gone: bool,
    pub effect: Option<ChangeEffect>,
}

impl Sequel {
    pub const IS_GONE: u32 = 1;
    /// These hold the effect's number from 1.
    pub const EFFECT_BITS: u32 = !Self::IS_GONE;

    pub(super) fn bits(self) -> u32 {
        u32::from(self.is_gone) | self.effect.map_or(0, |effect| u32::from(effect.0) + 1) << 1
    }

    pub fn effect_in(bits: u32) -> Option<ChangeEffect> {
        Some(ChangeEffect((bits >> 1).checked_sub(1)? as u8))
    }
}

#[inline]
pub(super) fn react(materials: &Materials, heat: &mut f32, condition: &mut Condition, around: &Surroundings) -> Sequel {
    let material = materials.get(condition.material);
    let temperature = material.temperature_at(*heat);
    let given =
        around.given.clamp((FROST_TEMPERATURE - temperature).min(0.0), (FLAME_TEMPERATURE - temperature).max(0.0));
    *heat += around.conducted + given + AIRING * around.air * (AIR_TEMPERATURE - temperature);

    let mut sequel = Sequel::default();
    if let Some(burn) = &material.keys.burn {
        sequel = feed_fire(material, burn, heat, condition, around);
    }
    if let Some((Transition { becomes, effect, .. }, latent_heat)) = due_change(material, *heat) {
        *heat -= latent_heat;
        *condition = Condition::of(becomes.unwrap_or(condition.material));
        sequel = Sequel { is_gone: becomes.is_none(), effect };
    }
    *heat = heat.clamp(-MOST_HEAT, MOST_HEAT);

    let comes_to_rest = around.is_grounded && around.velocity.length_squared() < SETTING_SPEED * SETTING_SPEED;
    let is_held = if condition.is_set { !around.is_cut_off } else { comes_to_rest };
    condition.is_set = is_held && materials.get(condition.material).is_solid();
    sequel
}

/// With the heat that the change takes up.
fn due_change(material: &BakedMaterial, heat: f32) -> Option<(Transition, f32)> {
    let above = material.above.filter(|above| heat > above.temperature + above.latent_heat);
    let below = material.below.filter(|below| heat < below.temperature - below.latent_heat);
    above.map(|above| (above, above.latent_heat)).or(below.map(|below| (below, -below.latent_heat)))
}

/// Conduction alone makes a poor fire, which water never puts out. So fire jumps between particles that are open to the
/// air, and water soaks down into fuel.
fn feed_fire(
    material: &BakedMaterial,
    burn: &Burn,
    heat: &mut f32,
    condition: &mut Condition,
    around: &Surroundings,
) -> Sequel {
    let temperature = material.temperature_at(*heat);
    condition.dampness = condition.dampness.saturating_sub(1).max((around.dampness - DRIER_BELOW) as u8);
    let is_damp = condition.dampness > 0;
    if is_damp {
        *heat -= QUENCHING * (temperature - BOILING).max(0.0);
    } else {
        let gain = if condition.is_burning { BURNING_GAIN } else { 0.0 } + burn.spread * around.fire;
        *heat += around.air * gain.min((FLAME_TEMPERATURE - temperature).max(0.0));
    }

    let was_burning = condition.is_burning;
    condition.is_burning = temperature > if was_burning { burn.goes_out } else { burn.lights };
    if !condition.is_burning {
        return Sequel { is_gone: false, effect: material.doused.filter(|_| was_burning && is_damp) };
    }
    let burnt = around.air * STEP_SECONDS / burn.seconds * f32::from(Condition::BURNT_OUT);
    condition.burnt = condition.burnt.saturating_add(burnt as u16);
    let flares = Stream(around.chance).unit(condition.burnt.into()) < FLAME_CHANCE * around.air;
    Sequel { is_gone: condition.burnt == Condition::BURNT_OUT, effect: material.flames.filter(|_| flares) }
}
