//! A table of materials, checked and with its names resolved.

use std::sync::Arc;

use super::material::{Change, Form, Material};
use crate::effect::Effect;
use crate::effect::baked::BakedEffect;
use crate::effect::matter::{MaterialId, Matter};
use crate::effect::rules::suggest;

/// The most effects that a table's materials can start, and the most emitters in those effects.
pub(crate) const MAX_CHANGE_EFFECTS: usize = 16;
pub(crate) const MAX_CHANGE_KINDS: usize = 96;

/// An index into [`Materials::effects`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChangeEffect(pub u8);

/// A [`Change`] with its names resolved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transition {
    pub temperature: f32,
    pub latent_heat: f32,
    pub becomes: Option<MaterialId>,
    pub effect: Option<ChangeEffect>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BakedMaterial {
    pub keys: Material,
    pub above: Option<Transition>,
    pub below: Option<Transition>,
    pub flames: Option<ChangeEffect>,
    pub doused: Option<ChangeEffect>,
    /// Whether a world has added or changed this material.
    pub is_own: bool,
}

impl BakedMaterial {
    /// Heat is counted in degrees. Heat beyond the temperature of a change is latent, and raises no temperature.
    pub fn temperature_at(&self, heat: f32) -> f32 {
        let capped = self.above.map_or(heat, |above| heat.min(above.temperature));
        self.below.map_or(capped, |below| capped.max(below.temperature))
    }

    pub fn is_solid(&self) -> bool {
        self.keys.form == Form::Solid
    }
}

/// What is wrong with a material, and the key to blame.
#[derive(Debug)]
pub(crate) struct Fault {
    pub material: MaterialId,
    pub key: &'static str,
    pub message: String,
}

/// The built-in materials, and then any of a world's own.
#[derive(Debug, Default)]
pub(crate) struct Materials {
    pub list: Vec<BakedMaterial>,
    /// The effects that the materials start, each under the name that they give it.
    pub effects: Vec<(String, Arc<BakedEffect>)>,
}

impl PartialEq for Materials {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

/// Finds the effect that a change names.
pub(crate) type EffectSource<'a> = dyn FnMut(&str) -> Result<Effect, String> + 'a;

impl Materials {
    /// `is_own` says which of the `materials` a world has made or changed.
    pub fn bake(
        materials: &[Material],
        is_own: impl Fn(usize) -> bool,
        source: &mut EffectSource<'_>,
    ) -> Result<Self, Fault> {
        let mut table = Self::default();
        for (index, keys) in materials.iter().enumerate() {
            let blame = |key| move |message| Fault { material: MaterialId(index as u8), key, message };
            let above = table.transition(keys.above.as_ref(), materials, source).map_err(blame("above"))?;
            let below = table.transition(keys.below.as_ref(), materials, source).map_err(blame("below"))?;
            let burn = keys.burn.clone().unwrap_or_default();
            if burn.goes_out >= burn.lights {
                return Err(blame("burn")("`goes_out` must be below `lights`".into()));
            }
            if above.zip(below).is_some_and(|(above, below)| below.temperature >= above.temperature) {
                return Err(blame("below")("its temperature must be lower than that of `above`".into()));
            }
            let flames = table.effect(&burn.effect, source).map_err(blame("burn"))?;
            let doused = table.effect(&burn.doused, source).map_err(blame("burn"))?;
            table.list.push(BakedMaterial { keys: keys.clone(), above, below, flames, doused, is_own: is_own(index) });
        }
        table.check_for_cycles()?;
        Ok(table)
    }

    fn transition(
        &mut self,
        change: Option<&Change>,
        materials: &[Material],
        source: &mut EffectSource<'_>,
    ) -> Result<Option<Transition>, String> {
        let Some(change) = change else { return Ok(None) };
        let temperature = change.temperature.ok_or("needs `temperature`")?;
        let names = materials.iter().map(|material| material.name.as_str());
        let becomes = if change.becomes.is_empty() { None } else { Some(find_name(&change.becomes, names)?) };
        let effect = self.effect(&change.effect, source)?;
        Ok(Some(Transition { temperature, latent_heat: change.latent_heat, becomes, effect }))
    }

    fn effect(&mut self, name: &str, source: &mut EffectSource<'_>) -> Result<Option<ChangeEffect>, String> {
        if name.is_empty() {
            return Ok(None);
        }
        if let Some(known) = self.effects.iter().position(|(known, _)| known == name) {
            return Ok(Some(ChangeEffect(known as u8)));
        }
        let effect = source(name)?;
        let makes_matter = effect.emitters.iter().any(|emitter| emitter.material().is_some());
        let needs_target = effect.first_needing_target().is_some();
        if effect.is_endless() || makes_matter || !effect.images.is_empty() || needs_target {
            return Err(format!("\"{name}\" will not do: its effect must end, and have no matter, image or target"));
        }
        let kinds: usize = self.effects.iter().map(|(_, known)| known.kinds.len()).sum();
        if self.effects.len() == MAX_CHANGE_EFFECTS || kinds + effect.kind_count() > MAX_CHANGE_KINDS {
            return Err(format!(
                "materials start at most {MAX_CHANGE_EFFECTS} different effects, with {MAX_CHANGE_KINDS} emitters in all"
            ));
        }
        self.effects.push((name.into(), BakedEffect::bake(effect.into())));
        Ok(Some(ChangeEffect(self.effects.len() as u8 - 1)))
    }

    /// Refuses materials that would change into each other for ever. What a material changes into differs only across
    /// the temperature of a change, so it is enough to test at each such temperature and just beside it.
    fn check_for_cycles(&self) -> Result<(), Fault> {
        let changes = self.list.iter().flat_map(|material| [material.above, material.below]).flatten();
        let temperatures = changes.flat_map(|change| [0.0, -0.01, 0.01].map(|offset| change.temperature + offset));
        for temperature in temperatures {
            // Search backwards, so that the error names a world's own material and not a built-in one.
            for first in (0..self.list.len() as u8).rev().map(MaterialId) {
                let Some((key, second)) = self.change_at(first, temperature) else { continue };
                let later = std::iter::successors(Some(second), |&id| Some(self.change_at(id, temperature)?.1));
                if later.take(self.list.len()).any(|id| id == first) {
                    let message = format!(
                        "at {temperature} °C, {} would change into {} and back for ever; move the temperatures apart, or give both changes a `latent_heat`",
                        self.name(first),
                        self.name(second)
                    );
                    return Err(Fault { material: first, key, message });
                }
            }
        }
        Ok(())
    }

    /// What a material that is held at a `temperature` turns into, and by which key. At a change's own temperature, only
    /// latent heat holds it back.
    fn change_at(&self, id: MaterialId, temperature: f32) -> Option<(&'static str, MaterialId)> {
        let material = self.get(id);
        let is_due = |change: &Transition, excess: f32| excess > 0.0 || (excess == 0.0 && change.latent_heat == 0.0);
        if let Some(above) = material.above.filter(|above| is_due(above, temperature - above.temperature)) {
            return Some(("above", above.becomes?));
        }
        let below = material.below.filter(|below| is_due(below, below.temperature - temperature))?;
        Some(("below", below.becomes?))
    }

    /// A material that an edit has removed is replaced by sand.
    pub fn get(&self, id: MaterialId) -> &BakedMaterial {
        self.list.get(id.index()).unwrap_or_else(|| &self.list[Matter::Sand as usize])
    }

    pub fn name(&self, id: MaterialId) -> &str {
        &self.get(id).keys.name
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.list.iter().map(|material| material.keys.name.as_str())
    }

    pub fn find(&self, name: &str) -> Result<MaterialId, String> {
        find_name(name, self.names())
    }
}

pub(crate) fn find_name<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<MaterialId, String> {
    match names.clone().position(|known| known.eq_ignore_ascii_case(name.trim())) {
        Some(index) => Ok(MaterialId(index as u8)),
        None => Err(format!("\"{name:.32}\" is no material; {}", suggest(name, names))),
    }
}
