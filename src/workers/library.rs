//! The owner's table of loaded effects. It also keeps the old effects and walls that workers may still hold, so that
//! a worker never frees memory.

use std::sync::Arc;

use crate::effect::baked::{BakedEffect, kinds_after_loading};
use crate::sim::{EffectId, MAX_EFFECTS, MAX_LOADED_KINDS};

pub(super) type EffectTable = Vec<Option<Arc<BakedEffect>>>;

pub(super) struct Library {
    effects: EffectTable,
    replaced: Vec<Arc<BakedEffect>>,
    /// Walls and materials.
    tables: Vec<Arc<dyn Send + Sync>>,
}

impl Library {
    pub fn new() -> Self {
        Self { effects: vec![None; MAX_EFFECTS], replaced: Vec::new(), tables: Vec::new() }
    }

    pub fn free_id(&self) -> Option<EffectId> {
        self.effects.iter().position(Option::is_none).map(|place| EffectId::numbered(place as u16))
    }

    pub fn get(&self, id: EffectId) -> Option<&Arc<BakedEffect>> {
        self.effects[id.index()].as_ref()
    }

    /// Whether all kinds would fit, with `baked` in the place of whatever has this id.
    pub fn has_room(&self, id: EffectId, baked: &BakedEffect) -> bool {
        kinds_after_loading(self.effects.iter().flatten(), self.get(id), baked) <= MAX_LOADED_KINDS
    }

    pub fn replace(&mut self, id: EffectId, baked: Option<Arc<BakedEffect>>) {
        let is_held = |old: &Arc<BakedEffect>| {
            Arc::strong_count(old) > 1 || old.kinds.iter().any(|kind| Arc::strong_count(kind) > 1)
        };
        self.replaced.retain(is_held);
        let old = std::mem::replace(&mut self.effects[id.index()], baked);
        // An effect that is in the list twice has two references, so it would always seem to be held.
        if let Some(old) = old
            && !self.replaced.iter().any(|kept| Arc::ptr_eq(kept, &old))
        {
            self.replaced.push(old);
        }
    }

    pub fn keep(&mut self, table: Arc<dyn Send + Sync>) {
        self.tables.retain(|old| Arc::strong_count(old) > 1 && !Arc::ptr_eq(old, &table));
        self.tables.push(table);
    }

    pub fn copy_to(&self, table: &mut EffectTable) {
        table.clone_from(&self.effects);
    }

    pub fn restore(&mut self, table: &EffectTable) {
        for (id, saved) in (0..).map(EffectId::numbered).zip(table) {
            if self.get(id).map(Arc::as_ptr) != saved.as_ref().map(Arc::as_ptr) {
                self.replace(id, saved.clone());
            }
        }
    }
}
