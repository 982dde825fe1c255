//! A 3D vector whose components are lanes.

use std::ops::{Add, Sub};

use glam::Vec3;

use super::lanes::Lanes;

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

    /// This direction at length one, or zero for a zero vector.
    #[inline(always)]
    pub fn unit(self, l: L) -> Self {
        self.times(l.real(1.0) / l.sqrt(self.dot(self) + 1e-20))
    }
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
