//! A 2D vector whose components are lanes.

use std::ops::{Add, Sub};

use glam::Vec2;

use super::lanes::{Lanes, Scalar};

#[derive(Clone, Copy)]
pub(crate) struct Pair<L: Lanes> {
    pub x: L::Real,
    pub y: L::Real,
}

impl<L: Lanes> Pair<L> {
    #[inline(always)]
    pub fn new(x: L::Real, y: L::Real) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub fn splat(l: L, v: Vec2) -> Self {
        Self::new(l.real(v.x), l.real(v.y))
    }

    #[inline(always)]
    pub fn load(l: L, [x, y]: &[impl AsRef<[u32]>; 2], row: usize) -> Self {
        Self::new(l.load_reals(x.as_ref(), row), l.load_reals(y.as_ref(), row))
    }

    #[inline(always)]
    pub fn store(self, l: L, [x, y]: &mut [impl AsMut<[u32]>; 2], row: usize) {
        l.store_reals(self.x, x.as_mut(), row);
        l.store_reals(self.y, y.as_mut(), row);
    }

    #[inline(always)]
    pub fn times(self, factor: L::Real) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L::Real {
        self.x * other.x + self.y * other.y
    }

    /// Above zero where `other` points to the left of this.
    #[inline(always)]
    pub fn cross(self, other: Self) -> L::Real {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter anticlockwise.
    #[inline(always)]
    pub fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    #[inline(always)]
    pub fn select(l: L, mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(l.select(mask, yes.x, no.x), l.select(mask, yes.y, no.y))
    }

    /// The lanes in which the two are different points.
    #[inline(always)]
    pub fn differs(self, l: L, other: Self) -> L::Mask {
        l.less(l.real(0.0), l.abs(self.x - other.x) + l.abs(self.y - other.y))
    }
}

impl From<Vec2> for Pair<Scalar> {
    fn from(v: Vec2) -> Self {
        Self::new(v.x, v.y)
    }
}

impl From<Pair<Scalar>> for Vec2 {
    fn from(pair: Pair<Scalar>) -> Self {
        Self::new(pair.x, pair.y)
    }
}

impl<L: Lanes> Add for Pair<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<L: Lanes> Sub for Pair<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}
