//! The walls, materials, fields and placed effects that the commands so far have left.

use std::sync::Arc;

use glam::Vec2;

use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::lanes::Scalar;
use crate::math::steps_in;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{ItemId, Placement};
use crate::sim::plan::Plan;
use crate::world::materials::Materials;
use crate::world::{ForceField, MAX_FIELDS, MAX_PLACES};

/// What to do about a placed effect's running emitters.
pub(super) enum PlaceChange {
    Move,
    /// Stop any, and start this.
    Replace(Option<Placement>),
}

pub(super) struct WorldState {
    pub walls: Option<Arc<WallGrid>>,
    materials: Option<Arc<Materials>>,
    pub cleared_below: Option<f32>,
    /// Sorted by id.
    pub fields: Vec<(ItemId, ForceField)>,
    /// Sorted by id. Each has the steps since its last start.
    pub places: Vec<(ItemId, (Placement, u64))>,
}

/// Sets or removes the entry for an `id`. A new entry is dropped if the table is full. Returns whether the table now
/// has one for that id.
fn put<T>(table: &mut Vec<(ItemId, T)>, most: usize, id: ItemId, value: Option<T>) -> bool {
    match (table.binary_search_by_key(&id, |entry| entry.0), value) {
        (Ok(index), Some(value)) => table[index].1 = value,
        (Err(index), Some(value)) if table.len() < most => table.insert(index, (id, value)),
        (Ok(index), None) => {
            table.remove(index);
            return false;
        }
        (Err(_), _) => return false,
    }
    true
}

impl WorldState {
    pub fn new() -> Self {
        Self {
            walls: None,
            materials: None,
            cleared_below: None,
            fields: Vec::with_capacity(MAX_FIELDS),
            places: Vec::with_capacity(MAX_PLACES),
        }
    }

    pub fn copy_from(&mut self, Self { walls, materials, cleared_below, fields, places }: &Self) {
        self.materials.clone_from(materials);
        self.cleared_below = *cleared_below;
        self.walls.clone_from(walls);
        self.fields.clone_from(fields);
        self.places.clone_from(places);
    }

    pub fn materials(&self) -> &Arc<Materials> {
        self.materials.as_ref().expect("a planner is given materials before it has any matter")
    }

    pub fn set_materials(&mut self, materials: &Arc<Materials>) {
        self.materials = Some(materials.clone());
    }

    pub fn set_field(&mut self, id: ItemId, field: Option<ForceField>) {
        put(&mut self.fields, MAX_FIELDS, id, field);
    }

    pub fn set_place(&mut self, id: ItemId, placement: Option<Placement>) -> PlaceChange {
        let known =
            self.places.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| &mut self.places[index].1.0);
        match known.zip(placement) {
            Some((old, new)) if old.effect == new.effect => {
                *old = new;
                PlaceChange::Move
            }
            _ => {
                let has_room = put(&mut self.places, MAX_PLACES, id, placement.map(|placement| (placement, 0)));
                PlaceChange::Replace(if has_room { placement } else { None })
            }
        }
    }

    pub fn clear_places(&mut self) {
        self.places.clear();
    }

    pub fn repeats(&self) -> bool {
        self.places.iter().any(|(_, (placement, _))| placement.every.is_some())
    }

    /// Counts a step, and has `start` start each effect that is due again.
    pub fn step(&mut self, mut start: impl FnMut(ItemId, Placement)) {
        for (id, (placement, steps)) in &mut self.places {
            if placement.every.is_some_and(|every| *steps >= steps_in(every.into()).max(1)) {
                *steps = 0;
                start(*id, *placement);
            }
            *steps += 1;
        }
    }

    pub fn fill(&self, plan: &mut Plan) {
        plan.walls.clone_from(&self.walls);
        if let Some(materials) = &self.materials {
            plan.materials.clone_from(materials);
        }
        plan.cleared_below = self.cleared_below;
        plan.fields.clear();
        let with_direction = |&(_, field): &(ItemId, ForceField)| {
            (field, Vec2::from(cos_sin(Scalar, field.direction * TURNS_PER_DEGREE)))
        };
        plan.fields.extend(self.fields.iter().map(with_direction));
    }
}
