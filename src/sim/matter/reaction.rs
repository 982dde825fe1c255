//! What one step's heat does to one particle: it warms or cools, burns, changes its material, and sets or comes loose.

use glam::Vec2;

use crate::effect::matter::AIR_TEMPERATURE;
use crate::math::STEP_SECONDS;
use crate::math::random::Stream;
use crate::world::condition::Condition;
use crate::world::material::Burn;
use crate::world::materials::{BakedMaterial, ChangeEffect, Materials, Transition};
use crate::world::matter::MAX_HEAT;

/// Newton's law of cooling: a particle in the open loses this share of its difference from the air's temperature in a
/// step.
const AIR_COOLING: f32 = 0.002;
/// Fire and hot particles heat nothing above this.
const FLAME_TEMPERATURE: f32 = 900.0;
/// Cold particles cool nothing below this.
const FROST_TEMPERATURE: f32 = -60.0;
/// The degrees that a burning particle in the open gains in a step.
const BURNING_GAIN: f32 = 40.0;
/// For how many steps a particle directly under water stays damp.
pub(super) const SOAKED: u8 = 120;
/// Each particle further down stays damp for this many fewer steps.
const DRIER_BELOW: f32 = 15.0;
/// In a step, a damp particle loses this share of its temperature above boiling.
const QUENCHING: f32 = 0.2;
const BOILING: f32 = 100.0;
/// The chance in each step that a burning particle in the open starts its effect of flames.
const FLAME_CHANCE: f32 = 0.12;
/// A solid sets only below this speed, in px/s.
const SETTING_SPEED: f32 = 30.0;

/// What is around a particle.
pub(super) struct Surroundings {
    /// The heat from neighbouring matter.
    pub conducted: f32,
    /// The heat from ordinary particles.
    pub given: f32,
    /// How open to the air it is, from 0 to 1.
    pub air: f32,
    /// The summed closeness of its burning neighbours.
    pub fire: f32,
    /// The greatest dampness among its neighbours above.
    pub dampness: f32,
    pub velocity: Vec2,
    /// It lies on a fixed wall, or on what has set.
    pub is_grounded: bool,
    /// It has set, but nothing joins it to a wall any more.
    pub is_cut_off: bool,
    /// The seed of its random numbers: any bits that differ between particles.
    pub seed: u32,
}

/// What the rest of the step has to do about a particle.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct ReactionOutcome {
    pub is_gone: bool,
    pub effect: Option<ChangeEffect>,
}

impl ReactionOutcome {
    pub const IS_GONE: u32 = 1;
    /// These bits hold the effect's number plus one, or zero for no effect.
    pub const EFFECT_BITS: u32 = !Self::IS_GONE;

    pub(super) fn bits(self) -> u32 {
        u32::from(self.is_gone) | self.effect.map_or(0, |effect| u32::from(effect.0) + 1) << 1
    }

    pub fn effect_in(bits: u32) -> Option<ChangeEffect> {
        Some(ChangeEffect((bits >> 1).checked_sub(1)? as u8))
    }
}

#[inline]
pub(super) fn react(
    materials: &Materials,
    heat: &mut f32,
    condition: &mut Condition,
    around: &Surroundings,
) -> ReactionOutcome {
    let material = materials.get(condition.material);
    let temperature = material.temperature_at(*heat);
    let given =
        around.given.clamp((FROST_TEMPERATURE - temperature).min(0.0), (FLAME_TEMPERATURE - temperature).max(0.0));
    *heat += around.conducted + given + AIR_COOLING * around.air * (AIR_TEMPERATURE - temperature);

    let mut outcome = ReactionOutcome::default();
    if let Some(burn) = &material.keys.burn {
        outcome = feed_fire(material, burn, heat, condition, around);
    }
    if let Some((Transition { becomes, effect, .. }, latent_heat)) = due_change(material, *heat) {
        *heat -= latent_heat;
        *condition = Condition::of(becomes.unwrap_or(condition.material));
        outcome = ReactionOutcome { is_gone: becomes.is_none(), effect };
    }
    *heat = heat.clamp(-MAX_HEAT, MAX_HEAT);

    let comes_to_rest = around.is_grounded && around.velocity.length_squared() < SETTING_SPEED * SETTING_SPEED;
    let is_held = if condition.is_set { !around.is_cut_off } else { comes_to_rest };
    condition.is_set = is_held && materials.get(condition.material).is_solid();
    outcome
}

/// The change of phase that is due, if any, and the latent heat that it takes up. Cooling gives heat out, which is
/// negative.
fn due_change(material: &BakedMaterial, heat: f32) -> Option<(Transition, f32)> {
    if let Some(above) = material.above
        && heat > above.temperature + above.latent_heat
    {
        return Some((above, above.latent_heat));
    }
    if let Some(below) = material.below
        && heat < below.temperature - below.latent_heat
    {
        return Some((below, -below.latent_heat));
    }
    None
}

/// Conduction alone makes a poor fire, which water never puts out. So fire jumps between particles that are open to the
/// air, and water soaks down into fuel.
fn feed_fire(
    material: &BakedMaterial,
    burn: &Burn,
    heat: &mut f32,
    condition: &mut Condition,
    around: &Surroundings,
) -> ReactionOutcome {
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
    // Hysteresis: a fire goes out at a lower temperature than it lights at.
    let threshold = if was_burning { burn.goes_out } else { burn.lights };
    condition.is_burning = temperature > threshold;
    if !condition.is_burning {
        let is_doused = was_burning && is_damp;
        return ReactionOutcome { is_gone: false, effect: if is_doused { material.doused } else { None } };
    }
    let burnt = around.air * STEP_SECONDS / burn.seconds * f32::from(Condition::BURNT_OUT);
    condition.burnt = condition.burnt.saturating_add(burnt as u16);
    let flares = Stream(around.seed).unit(condition.burnt.into()) < FLAME_CHANCE * around.air;
    ReactionOutcome {
        is_gone: condition.burnt == Condition::BURNT_OUT,
        effect: if flares { material.flames } else { None },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::matter::Matter;

    #[test]
    fn particles_heat_and_cool_matter_only_as_far_as_flame_and_frost() {
        for (given, expected) in [(5.0, 25.0), (1e4, 900.0), (-1e4, -60.0)] {
            let around = Surroundings {
                conducted: 0.0,
                given,
                air: 0.0,
                fire: 0.0,
                dampness: 0.0,
                velocity: Vec2::ZERO,
                is_grounded: false,
                is_cut_off: false,
                seed: 0,
            };
            let mut heat = 20.0;
            react(&crate::format::materials::built_in(), &mut heat, &mut Condition::of(Matter::Sand.into()), &around);
            assert_eq!(heat, expected);
        }
    }
}
