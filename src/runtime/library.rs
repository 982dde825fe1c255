//! A runtime's effects as they are now, with their atlas. Restoring a state does not change them.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::error::RuntimeError;
use crate::draw::mesh::{Atlas, AtlasFull};
use crate::effect::baked::{BakedEffect, kinds_after_loading};
use crate::format::materials;
use crate::sim::command::Owner;
use crate::sim::{EffectId, MAX_EFFECTS, MAX_LOADED_KINDS};
use crate::world::materials::Materials;

pub(super) struct Library {
    pub owner: Owner,
    /// Indexed by id.
    pub effects: Vec<Arc<BakedEffect>>,
    /// `None` until an effect with matter is added.
    pub materials: Option<Arc<Materials>>,
    pub atlas: Atlas,
}

impl From<AtlasFull> for RuntimeError {
    fn from(_: AtlasFull) -> Self {
        Self::AtlasFull
    }
}

impl Library {
    pub fn new() -> Self {
        // Each `RandomState` has keys of its own, so no counter is needed. Owner 0 is left for a `Simulation`.
        let owner = Owner((RandomState::new().hash_one(0) % u64::from(Owner::LAST.0)) as u32 + 1);
        Self { owner, effects: Vec::new(), materials: None, atlas: Atlas::new() }
    }

    pub fn next_id(&self) -> Result<EffectId, RuntimeError> {
        if self.effects.len() == MAX_EFFECTS {
            return Err(RuntimeError::TooManyEffects);
        }
        Ok(EffectId::numbered(self.effects.len() as u16))
    }

    /// The id that the game is given.
    pub fn owned(&self, id: EffectId) -> EffectId {
        EffectId { owner: self.owner, ..id }
    }

    /// The inverse of [`Library::owned`]. It fails for an id from another runtime.
    pub fn checked(&self, id: EffectId) -> Result<EffectId, RuntimeError> {
        if id.owner != self.owner || id.index() >= self.effects.len() {
            return Err(RuntimeError::ForeignEffect);
        }
        Ok(EffectId::numbered(id.number))
    }

    pub fn get(&self, id: EffectId) -> &BakedEffect {
        &self.effects[id.index()]
    }

    /// Adds or replaces an effect. Its sprites go into the atlas in their own colours, and in each of the `hues`.
    pub fn put(
        &mut self,
        id: EffectId,
        baked: Arc<BakedEffect>,
        hues: impl Iterator<Item = f32>,
    ) -> Result<(), RuntimeError> {
        if kinds_after_loading(self.effects.iter(), self.effects.get(id.index()), &baked) > MAX_LOADED_KINDS {
            return Err(RuntimeError::TooManyEffects);
        }
        for hue in [0.0].into_iter().chain(hues) {
            self.atlas.add(&baked.kinds, hue)?;
        }
        if self.materials.is_none() && baked.kinds.iter().any(|kind| kind.emitter.matter.is_some()) {
            let materials = materials::built_in();
            for (_, effect) in &materials.effects {
                self.atlas.add(&effect.kinds, 0.0)?;
            }
            self.materials = Some(materials);
        }
        match self.effects.get_mut(id.index()) {
            Some(old) => *old = baked,
            None => self.effects.push(baked),
        }
        Ok(())
    }

    /// Makes an effect ready to be drawn with its hue turned.
    pub fn add_hue(&mut self, id: EffectId, degrees: f32) -> Result<(), RuntimeError> {
        if degrees != 0.0 {
            self.atlas.add(&self.effects[id.index()].kinds, degrees)?;
        }
        Ok(())
    }
}
