//! The state that a particle of matter keeps beside its heat, packed into one word. Saved worlds hold these bits.

use crate::effect::matter::{MAX_MATERIALS, MaterialId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Condition {
    pub material: MaterialId,
    /// The particle belongs to a solid that stands still, as part of the ground.
    pub is_set: bool,
    pub is_burning: bool,
    /// The steps until a fuel is dry.
    pub dampness: u8,
    /// The share of its fuel that is gone, out of [`Condition::BURNT_OUT`].
    pub burnt: u16,
}

impl Condition {
    pub const MATERIAL_BITS: u32 = MAX_MATERIALS as u32 - 1;
    pub const IS_SET: u32 = MAX_MATERIALS as u32;
    const IS_BURNING: u32 = Self::IS_SET << 1;
    const DAMPNESS_SHIFT: u32 = 8;
    const BURNT_SHIFT: u32 = 16;
    pub const BURNT_OUT: u16 = u16::MAX;

    pub fn of(material: MaterialId) -> Self {
        Self { material, ..Self::default() }
    }

    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        Self {
            material: MaterialId((bits & Self::MATERIAL_BITS) as u8),
            is_set: bits & Self::IS_SET != 0,
            is_burning: bits & Self::IS_BURNING != 0,
            dampness: (bits >> Self::DAMPNESS_SHIFT) as u8,
            burnt: (bits >> Self::BURNT_SHIFT) as u16,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        let flags = (u32::from(self.is_set) * Self::IS_SET) | (u32::from(self.is_burning) * Self::IS_BURNING);
        u32::from(self.material.0)
            | flags
            | u32::from(self.dampness) << Self::DAMPNESS_SHIFT
            | u32::from(self.burnt) << Self::BURNT_SHIFT
    }
}
