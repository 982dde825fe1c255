//! The materials' keys of motion, laid out for vectors of particles.

use glam::Vec4;

use crate::effect::matter::{MAX_MATERIALS, MaterialId};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::world::condition::Condition;
use crate::world::material::Form;
use crate::world::materials::Materials;

/// What has set has these in place of its own: it holds back what flows over it, and keeps that from creeping in.
const SET_VISCOSITY: f32 = 0.3;
const SET_NEAR_PRESSURE: f32 = 0.002;

/// One for each material, and one for each that has set. The low bits of a condition, and of a tag, choose among them.
pub(super) const SORTS: usize = 2 * MAX_MATERIALS;

/// Four numbers for each sort.
pub(super) struct PropertyRows([Vec4; SORTS]);

impl PropertyRows {
    /// Of the vector of particles from this `row` on.
    #[inline(always)]
    pub fn of<L: Lanes>(&self, l: L, tags: &[u32], row: usize) -> [L::Real; 4] {
        let tags = &tags[row..row + L::WIDTH];
        let is_other = l.has_bits(l.load(tags) ^ l.word(tags[0]), SORTS as u32 - 1);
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
        self.0[tag as usize % SORTS]
    }
}

pub(in crate::sim) struct Properties {
    /// The viscosity, the cohesion, the near pressure, and what scales all three forces: light liquids would boil.
    pub(super) of_pressure: PropertyRows,
    /// The inverse of the density, the drag, the friction and the adhesion.
    pub(super) of_motion: PropertyRows,
    /// The grip, the wall drag, the density, and 1 for a liquid.
    pub(super) of_contact: PropertyRows,
}

impl Properties {
    pub fn new(materials: &Materials) -> Self {
        let keys = |sort: usize| &materials.get(MaterialId((sort % MAX_MATERIALS) as u8)).keys;
        let of_pressure = |sort| match keys(sort) {
            _ if sort as u32 & Condition::IS_SET != 0 => Vec4::new(SET_VISCOSITY, 0.0, SET_NEAR_PRESSURE, 1.0),
            keys => Vec4::new(keys.viscosity, keys.cohesion, keys.near_pressure, keys.density.min(1.0)),
        };
        let of_motion = |sort| {
            let keys = keys(sort);
            Vec4::new(1.0 / keys.density, keys.drag, keys.friction, keys.adhesion)
        };
        let of_contact = |sort| {
            let keys = keys(sort);
            Vec4::new(keys.grip, keys.wall_drag, keys.density, f32::from(keys.form == Form::Liquid))
        };
        Self {
            of_pressure: PropertyRows(std::array::from_fn(of_pressure)),
            of_motion: PropertyRows(std::array::from_fn(of_motion)),
            of_contact: PropertyRows(std::array::from_fn(of_contact)),
        }
    }

    /// The share of a blast's speed that particles in these `conditions` take.
    #[inline(always)]
    pub fn share_of_blast<L: Lanes>(&self, l: L, conditions: L::Word) -> L::Real {
        let [inverse_density, ..] = self.of_motion.of(l, &l.spill(conditions), 0);
        l.sqrt(l.min(inverse_density, l.real(1.0)))
    }
}
