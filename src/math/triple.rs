//! A 3D vector whose components are lanes.

use std::ops::{Add, Sub};

use glam::Vec3;

use super::lanes::{Lanes, MAX_WIDTH};
use super::pair::Pair;

/// Added to a squared length, so that a zero vector causes no division by zero.
const TINY: f32 = 1e-20;

#[derive(Clone, Copy)]
pub(crate) struct Triple<L: Lanes> {
    pub x: L::Real,
    pub y: L::Real,
    pub z: L::Real,
}

impl<L: Lanes> Triple<L> {
    #[inline(always)]
    pub fn new(x: L::Real, y: L::Real, z: L::Real) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(l: L, v: Vec3) -> Self {
        Self::new(l.real(v.x), l.real(v.y), l.real(v.z))
    }

    #[inline(always)]
    pub fn xy(self) -> Pair<L> {
        Pair::new(self.x, self.y)
    }

    #[inline(always)]
    pub fn with_xy(self, xy: Pair<L>) -> Self {
        Self::new(xy.x, xy.y, self.z)
    }

    #[inline(always)]
    pub fn times(self, factor: L::Real) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L::Real {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn select(l: L, mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(l.select(mask, yes.x, no.x), l.select(mask, yes.y, no.y), l.select(mask, yes.z, no.z))
    }

    /// Stores the lanes in memory, so that scalar code can read them with [`lane_of`].
    #[inline(always)]
    pub fn spill(self, l: L) -> [[u32; MAX_WIDTH]; 3] {
        [l.spill(l.as_word(self.x)), l.spill(l.as_word(self.y)), l.spill(l.as_word(self.z))]
    }

    /// This direction at length one, or zero for a zero vector.
    #[inline(always)]
    pub fn unit(self, l: L) -> Self {
        self.times(l.real(1.0) / l.sqrt(self.dot(self) + TINY))
    }
}

pub(crate) fn lane_of(spilled: &[[u32; MAX_WIDTH]; 3], lane: usize) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|axis| f32::from_bits(spilled[axis][lane])))
}

impl<L: Lanes> Add for Triple<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lanes> Sub for Triple<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}
