//! A rotation about the z axis and a uniform scale. It takes an aimed effect's own space to world space.

use glam::Vec3;

use super::approx::cos_sin;
use super::lanes::{Lanes, Scalar};
use super::triple::Triple;

#[derive(Clone, Copy)]
pub(crate) struct Transform<L: Lanes> {
    cos: L::Real,
    sin: L::Real,
    pub scale: L::Real,
}

impl<L: Lanes> Transform<L> {
    #[inline(always)]
    pub fn identity(l: L) -> Self {
        Self { cos: l.real(1.0), sin: l.real(0.0), scale: l.real(1.0) }
    }

    /// `turns` is from 0 to 1. At 0 the cosine is made exactly 1, so that vectors keep their bits.
    #[inline(always)]
    pub fn new(l: L, turns: L::Real, scale: L::Real) -> Self {
        let (cos, sin) = cos_sin(l, turns);
        Self { cos: l.select(l.less(l.real(0.0), turns), cos, l.real(1.0)), sin, scale }
    }

    #[inline(always)]
    pub fn turn(&self, v: Triple<L>) -> Triple<L> {
        Triple::new(v.x * self.cos - v.y * self.sin, v.x * self.sin + v.y * self.cos, v.z)
    }

    #[inline(always)]
    pub fn turn_back(&self, v: Triple<L>) -> Triple<L> {
        Self { sin: -self.sin, ..*self }.turn(v)
    }

    #[inline(always)]
    pub fn apply(&self, v: Triple<L>) -> Triple<L> {
        self.turn(v).times(self.scale)
    }
}

/// [`Transform::apply`] for one vector.
pub(crate) fn transformed(v: Vec3, turns: f32, scale: f32) -> Vec3 {
    let Triple { x, y, z } = Transform::new(Scalar, turns, scale).apply(Triple::splat(Scalar, v));
    Vec3::new(x, y, z)
}
