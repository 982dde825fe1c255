//! The projection from the world to a picture's pixels.

use glam::{DMat3, Mat3, Vec2, Vec4, Vec4Swizzles};

use super::camera::NEAREST;
use super::picture::Picture;
use super::source::Plane;
use crate::math::lanes::Lanes;
use crate::math::triple::Triple;

/// A shape that is larger than this, or farther from the picture's centre, is not drawn. Floats are too coarse there.
pub(crate) const FARTHEST_PIXELS: f32 = 1e7;

pub(crate) struct Projection {
    /// The rows of the projection matrix that give x, y and w. After the division by w, x and y are in pixels from the
    /// centre, with y up.
    rows: [Vec4; 3],
    pub size: Vec2,
    /// Pixels to a world unit, in the focal plane.
    pub scale: f32,
}

/// A vector of points on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Projected<L: Lanes> {
    /// From the centre, with y up.
    pub x: L::Real,
    pub y: L::Real,
    /// 1 / w. It is 1 in the focal plane, and grows towards the eye.
    pub nearness: L::Real,
    pub is_seen: L::Mask,
}

impl Projection {
    pub fn new(picture: &Picture) -> Self {
        let matrix = picture.camera.projection(picture.viewport);
        let size = picture.viewport.size.as_vec2();
        let rows = [matrix.row(0) * (size.x / 2.0), matrix.row(1) * (size.y / 2.0), matrix.row(3)];
        Self { rows, size, scale: picture.scale() }
    }

    /// A lens that looks straight at a point of the plane z = 0. An infinite `distance` makes it orthographic.
    pub fn looking_at(centre: Vec2, distance: f32, scale: f32, size: Vec2) -> Self {
        let x = Vec4::new(1.0, 0.0, 0.0, -centre.x) * scale;
        let y = Vec4::new(0.0, 1.0, 0.0, -centre.y) * scale;
        Self { rows: [x, y, Vec4::new(0.0, 0.0, -1.0 / distance, 1.0)], size, scale }
    }

    #[inline(always)]
    fn along<L: Lanes>(&self, l: L, axis: usize, vector: Triple<L>) -> L::Real {
        vector.dot(Triple::splat(l, self.rows[axis].truncate()))
    }

    #[inline(always)]
    pub fn project<L: Lanes>(&self, l: L, at: Triple<L>) -> Projected<L> {
        let w = self.along(l, 2, at) + self.rows[2].w;
        let nearness = l.real(1.0) / w;
        let x = (self.along(l, 0, at) + self.rows[0].w) * nearness;
        let y = (self.along(l, 1, at) + self.rows[1].w) * nearness;
        let is_seen = l.less(l.real(NEAREST), w) & l.less(l.abs(x) + l.abs(y), l.real(FARTHEST_PIXELS));
        Projected { x, y, nearness, is_seen }
    }

    /// How a point moves on the screen, with y up, for a small `step` in the world.
    #[inline(always)]
    pub fn project_step<L: Lanes>(&self, l: L, from: &Projected<L>, step: Triple<L>) -> [L::Real; 2] {
        let receding = self.along(l, 2, step);
        [
            (self.along(l, 0, step) - from.x * receding) * from.nearness,
            (self.along(l, 1, step) - from.y * receding) * from.nearness,
        ]
    }

    /// From the centre with y up, to the top left with y down.
    #[inline(always)]
    pub fn to_picture<L: Lanes>(&self, l: L, x: L::Real, y: L::Real) -> [L::Real; 2] {
        [x + self.size.x / 2.0, l.real(self.size.y / 2.0) - y]
    }

    /// Whether anything within `reach` of a `pixel` may be in the picture. A picture of size zero stands for no limits.
    #[inline(always)]
    pub fn may_show(&self, pixel: Vec2, reach: f32) -> bool {
        self.size == Vec2::ZERO || (pixel - self.size / 2.0).abs().cmplt(self.size / 2.0 + reach).all()
    }

    /// The homography from the plane z = 0 to pixels from the top left.
    pub fn of_plane(&self) -> DMat3 {
        let [x, y, w] = self.rows.map(|row| row.xyw());
        Mat3::from_cols(x + w * (self.size.x / 2.0), w * (self.size.y / 2.0) - y, w).transpose().as_dmat3()
    }
}

#[inline(always)]
pub(crate) fn load_triple<L: Lanes>(l: L, [x, y, z]: &[Plane; 3], at: usize) -> Triple<L> {
    Triple::new(l.load_reals(x, at), l.load_reals(y, at), l.load_reals(z, at))
}
