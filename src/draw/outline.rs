//! Where sprites lie on the screen. The vertex stage of `shaders/sprites.wgsl` does the same on the GPU.

use glam::Vec2;

use super::lens::{FARTHEST_PIXELS, Projected, Projection, load_triple};
use super::material::Material;
use super::sprites::{NEAREST_WHOLE, Sprites};
use crate::math::lanes::Lanes;

/// A shorter streak has no reliable direction, so the sprite keeps its own axis.
const SHORTEST_STREAK_PIXELS: f32 = 1e-3;

/// Scales the component of a `vector` that is at right angles to a `hinge` by a `factor`.
#[inline(always)]
pub(crate) fn squashed<L: Lanes>(vector: [L::Real; 2], hinge: [L::Real; 2], factor: f32) -> [L::Real; 2] {
    let change = (vector[1] * hinge[0] - vector[0] * hinge[1]) * (factor - 1.0);
    [vector[0] - hinge[1] * change, vector[1] + hinge[0] * change]
}

/// A vector of sprites on their way to the screen, in pixels from the centre with y up.
pub(crate) struct Outline<L: Lanes> {
    pub centre: [L::Real; 2],
    pub axis: [L::Real; 2],
    pub size: [L::Real; 2],
    /// The directions to the sprite's right and to its top. A tilt makes them shorter than 1.
    pub sides: [[L::Real; 2]; 2],
    pub pixels_per_unit: L::Real,
    /// The size on the screen of one of a sharp sprite's own pixels.
    pub pixel: L::Real,
    /// It has a size, and is in front of the eye.
    pub is_seen: L::Mask,
}

impl<L: Lanes> Outline<L> {
    #[inline(always)]
    pub fn of(l: L, lens: &Projection, material: &Material, sprites: &Sprites, at: usize) -> Self {
        let position = load_triple(l, &sprites.position, at);
        let place = lens.project(l, position);
        let pixels_per_unit = place.nearness * lens.scale;
        let width = l.load_reals(&sprites.size[0], at);
        let axis = [l.load_reals(&sprites.axis[0], at), l.load_reals(&sprites.axis[1], at)];
        let mut outline = Self {
            centre: [place.x, place.y],
            axis,
            size: [width * pixels_per_unit, l.load_reals(&sprites.size[1], at) * pixels_per_unit],
            sides: [axis; 2],
            pixels_per_unit,
            pixel: if material.has_pixel_size {
                l.load_reals(&sprites.pixel_size, at) * pixels_per_unit
            } else {
                l.real(1.0)
            },
            is_seen: place.is_seen & l.less(l.real(0.0), width),
        };
        if material.has_streaks {
            let trailed = load_triple(l, &sprites.velocity, at).times(l.load_reals(&sprites.streak, at));
            outline.stretch_to(l, lens.project(l, position - trailed));
        }
        outline.sides = outline.find_sides(l, sprites, at, material.squash);
        if material.pivot != Vec2::ZERO {
            outline.hang_from(material.pivot);
        }
        if material.is_sharp {
            outline.snap(l, lens.size);
        }
        outline.is_seen = outline.is_seen & l.less(outline.size[0] + outline.size[1], l.real(FARTHEST_PIXELS));
        outline
    }

    /// Moves the sprite so that its `pivot` is where its centre was.
    #[inline(always)]
    fn hang_from(&mut self, pivot: Vec2) {
        let [rightwards, upwards] = self.sides;
        for axis in 0..2 {
            let to_pivot = rightwards[axis] * self.size[0] * pivot.x + upwards[axis] * self.size[1] * pivot.y;
            self.centre[axis] = self.centre[axis] - to_pivot;
        }
    }

    /// Turns the sprite to point away from its `tail`, and lengthens it to reach the tail.
    #[inline(always)]
    fn stretch_to(&mut self, l: L, tail: Projected<L>) {
        let streak = [self.centre[0] - tail.x, self.centre[1] - tail.y];
        let length = l.sqrt(streak[0] * streak[0] + streak[1] * streak[1]);
        let is_stretched = tail.is_seen & l.less(l.real(SHORTEST_STREAK_PIXELS), length);
        self.size[0] = l.select(is_stretched, self.size[0] + length, self.size[0]);
        for (axis, streak) in streak.into_iter().enumerate() {
            self.axis[axis] = l.select(is_stretched, streak / length, self.axis[axis]);
            self.centre[axis] = l.select(is_stretched, self.centre[axis] - streak * 0.5, self.centre[axis]);
        }
    }

    #[inline(always)]
    fn find_sides(&self, l: L, sprites: &Sprites, at: usize, squash: f32) -> [[L::Real; 2]; 2] {
        let sides = [self.axis, [-self.axis[1], self.axis[0]]];
        if squash == 1.0 {
            return sides;
        }
        let hinge = [l.load_reals(&sprites.hinge[0], at), l.load_reals(&sprites.hinge[1], at)];
        [squashed::<L>(sides[0], hinge, squash), squashed::<L>(sides[1], hinge, squash)]
    }

    /// Rounds the size to a whole number of the sprite's own pixels, and puts its corner on a corner of the picture's
    /// pixels. The sprite then covers the same pattern of pixels wherever it is.
    #[inline(always)]
    fn snap(&mut self, l: L, picture: Vec2) {
        let pixel = self.pixel;
        for axis in 0..2 {
            self.size[axis] = l.greater(l.floor(self.size[axis] / pixel + 0.5), l.real(1.0)) * pixel;
            let from_corner = (l.real(picture[axis]) - self.size[axis]) * 0.5;
            self.centre[axis] = l.floor(self.centre[axis] + from_corner + NEAREST_WHOLE) - from_corner;
        }
    }
}
