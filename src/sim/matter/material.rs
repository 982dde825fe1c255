//! The materials' keys of motion, laid out for vectors of particles.

use glam::Vec4;

use crate::effect::matter::{MAX_MATERIALS, MaterialId};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::condition::Condition;
use crate::world::material::Form;
use crate::world::materials::Materials;

/// A particle that has set has this viscosity in place of its own, so that it slows what flows over it.
const SET_VISCOSITY: f32 = 0.3;
/// It also has this near pressure, which keeps a liquid from creeping into it.
const SET_NEAR_PRESSURE: f32 = 0.002;

/// Each material has two slots: one for loose particles and one for those that have set. The low bits of a condition,
/// and of a tag, are the slot.
pub(super) const MATERIAL_SLOTS: usize = 2 * MAX_MATERIALS;

/// Four numbers for each slot.
pub(super) struct PropertyRows([Vec4; MATERIAL_SLOTS]);

impl PropertyRows {
    /// The four numbers for the vector of particles at `row`. Most vectors are of one material, which needs only one
    /// look-up.
    #[inline(always)]
    pub fn of<L: Lanes>(&self, l: L, tags: &[u32], row: usize) -> [L::Real; 4] {
        let tags = &tags[row..row + L::WIDTH];
        let is_other = l.has_bits(l.load(tags) ^ l.word(tags[0]), MATERIAL_SLOTS as u32 - 1);
        if l.bits(is_other) == 0 {
            let first = self.at(tags[0]);
            return [l.real(first.x), l.real(first.y), l.real(first.z), l.real(first.w)];
        }
        let mut rows = [Vec4::ZERO; MAX_WIDTH];
        for (row, &tag) in rows.iter_mut().zip(tags) {
            *row = self.at(tag);
        }
        l.transpose(&rows)
    }

    #[inline(always)]
    pub fn at(&self, tag: u32) -> Vec4 {
        self.0[tag as usize % MATERIAL_SLOTS]
    }
}

pub(in crate::sim) struct Properties {
    /// The viscosity, the cohesion, the near pressure, and a factor on all three forces, without which light liquids
    /// would be unstable.
    pub(super) of_pressure: PropertyRows,
    /// The inverse of the density, the drag, the friction and the adhesion.
    pub(super) of_motion: PropertyRows,
    /// The grip, the wall drag, the density, and 1 for a liquid.
    pub(super) of_contact: PropertyRows,
}

impl Properties {
    pub fn new(materials: &Materials) -> Self {
        let keys = |slot: usize| &materials.get(MaterialId((slot % MAX_MATERIALS) as u8)).keys;
        let of_pressure = |slot: usize| {
            let keys = keys(slot);
            if slot as u32 & Condition::IS_SET != 0 {
                Vec4::new(SET_VISCOSITY, 0.0, SET_NEAR_PRESSURE, 1.0)
            } else {
                Vec4::new(keys.viscosity, keys.cohesion, keys.near_pressure, keys.density.min(1.0))
            }
        };
        let of_motion = |slot| {
            let keys = keys(slot);
            Vec4::new(1.0 / keys.density, keys.drag, keys.friction, keys.adhesion)
        };
        let of_contact = |slot| {
            let keys = keys(slot);
            Vec4::new(keys.grip, keys.wall_drag, keys.density, f32::from(keys.form == Form::Liquid))
        };
        Self {
            of_pressure: PropertyRows(std::array::from_fn(of_pressure)),
            of_motion: PropertyRows(std::array::from_fn(of_motion)),
            of_contact: PropertyRows(std::array::from_fn(of_contact)),
        }
    }

    /// The share of a blast's speed that particles in these `conditions` take: `√min(1 / density, 1)`.
    #[inline(always)]
    pub fn share_of_blast<L: Lanes>(&self, l: L, conditions: L::Word) -> L::Real {
        let [inverse_density, ..] = self.of_motion.of(l, &l.spill(conditions), 0);
        l.sqrt(l.min(inverse_density, l.real(1.0)))
    }
}
