//! Sets sprites up on the screen, as the vertex stage of `shaders/sprites.wgsl` does on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::blend::Brush;
use super::lens::{FARTHEST_PIXELS, Lens, Projected, load_triple};
use super::tiles::Bounds;
use crate::draw::sprites::{NEAREST_WHOLE, Sprites};
use crate::draw::{Material, Plane};
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};

/// One sprite in the picture's pixels, with y down.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad {
    pub material: u16,
    pub frame: u16,
    pub level: f32,
    pub centre: Vec2,
    pub color: [f32; 4],
    pub axis: Vec2,
    /// No side is under a pixel, and the edges ramp over one more. So the light that reaches the screen depends on the
    /// true size alone, by way of `filled`, and not on where the sprite falls between pixels.
    pub size: Vec2,
    pub filled: f32,
    pub erosion: f32,
    pub ring_width: f32,
    /// Of a sharp one: the side of its own pixels.
    pub pixel: f32,
}

/// What a layered sprite has besides.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Layers {
    pub scroll: Vec2,
    pub matte_scroll: Vec2,
    /// The line that it is tilted about.
    pub hinge: Vec2,
    room: [f32; 10],
}

impl Layers {
    pub fn of(sprites: &Sprites, row: usize) -> Self {
        let pair = |[x, y]: &[Plane; 2]| Vec2::new(x[row], y[row]);
        let hinge = pair(&sprites.hinge) * Vec2::new(1.0, -1.0);
        Self { scroll: pair(&sprites.scroll), matte_scroll: pair(&sprites.matte_scroll), hinge, room: [0.0; _] }
    }
}

/// Scales what a `vector` has at right angles to a `hinge` by a `factor`.
#[inline(always)]
pub(super) fn squashed<L: Lanes>(vector: [L::Real; 2], hinge: [L::Real; 2], factor: f32) -> [L::Real; 2] {
    let change = (vector[1] * hinge[0] - vector[0] * hinge[1]) * (factor - 1.0);
    [vector[0] - hinge[1] * change, vector[1] + hinge[0] * change]
}

/// A vector of sprites on their way to the screen, in pixels from the centre with y up.
struct Outline<L: Lanes> {
    centre: [L::Real; 2],
    axis: [L::Real; 2],
    size: [L::Real; 2],
}

impl<L: Lanes> Outline<L> {
    /// Lays it along the way from its `tail`, and lengthens it to reach that.
    #[inline(always)]
    fn stretch_to(&mut self, l: L, tail: Projected<L>) {
        let streak = [self.centre[0] - tail.x, self.centre[1] - tail.y];
        let length = l.sqrt(streak[0] * streak[0] + streak[1] * streak[1]);
        let is_stretched = tail.is_seen & l.less(l.real(1e-3), length);
        self.size[0] = l.select(is_stretched, self.size[0] + length, self.size[0]);
        for (axis, streak) in streak.into_iter().enumerate() {
            self.axis[axis] = l.select(is_stretched, streak / length, self.axis[axis]);
            self.centre[axis] = l.select(is_stretched, self.centre[axis] - streak * 0.5, self.centre[axis]);
        }
    }

    /// The ways to its right and to its top on the screen, for each of its own pixels.
    #[inline(always)]
    fn sides(&self, l: L, sprites: &Sprites, at: usize, squash: f32) -> [[L::Real; 2]; 2] {
        let sides = [self.axis, [-self.axis[1], self.axis[0]]];
        if squash == 1.0 {
            return sides;
        }
        let hinge = [l.load_reals(&sprites.hinge[0], at), l.load_reals(&sprites.hinge[1], at)];
        [squashed::<L>(sides[0], hinge, squash), squashed::<L>(sides[1], hinge, squash)]
    }

    /// Makes it a whole number of its own pixels, with its corner on one of the picture's. It then covers the same
    /// pattern of those wherever it is.
    #[inline(always)]
    fn snap(&mut self, l: L, pixel: L::Real, picture: Vec2) {
        for axis in 0..2 {
            self.size[axis] = l.greater(l.floor(self.size[axis] / pixel + 0.5), l.real(1.0)) * pixel;
            let from_corner = (l.real(picture[axis]) - self.size[axis]) * 0.5;
            self.centre[axis] = l.floor(self.centre[axis] + from_corner + NEAREST_WHOLE) - from_corner;
        }
    }
}

/// Hands `push` each of `count` sprites that shows in the picture, with its row, its pixels and about how many it
/// covers.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(
    l: L,
    lens: &Lens,
    (material, brush): (usize, Brush<'_>),
    sprites: &Sprites,
    count: usize,
    mut push: impl FnMut(usize, Quad, Bounds, u64),
) {
    let one = l.real(1.0);
    for at in (0..count).step_by(L::WIDTH) {
        let position = load_triple(l, &sprites.position, at);
        let place = lens.project(l, position);
        let pixels_per_unit = place.nearness * lens.scale;
        let width = l.load_reals(&sprites.size[0], at);
        let mut outline = Outline::<L> {
            centre: [place.x, place.y],
            axis: [l.load_reals(&sprites.axis[0], at), l.load_reals(&sprites.axis[1], at)],
            size: [width * pixels_per_unit, l.load_reals(&sprites.size[1], at) * pixels_per_unit],
        };
        if brush.material.has_streaks {
            let trailed = load_triple(l, &sprites.velocity, at).times(l.load_reals(&sprites.streak, at));
            outline.stretch_to(l, lens.project(l, position - trailed));
        }
        let Material { pivot, squash, .. } = *brush.material;
        let [rightwards, upwards] = outline.sides(l, sprites, at, squash);
        if pivot != Vec2::ZERO {
            for axis in 0..2 {
                let to_pivot = rightwards[axis] * outline.size[0] * pivot.x + upwards[axis] * outline.size[1] * pivot.y;
                outline.centre[axis] = outline.centre[axis] - to_pivot;
            }
        }
        let pixel = if brush.material.has_grain { l.load_reals(&sprites.grain, at) * pixels_per_unit } else { one };
        if brush.material.is_sharp {
            outline.snap(l, pixel, lens.size);
        }

        let Outline { centre, axis, size: true_size } = outline;
        let size = [l.greater(true_size[0], one), l.greater(true_size[1], one)];
        let centre = lens.to_picture(l, centre[0], centre[1]);
        let half = [size[0] * 0.5 + 0.5, size[1] * 0.5 + 0.5];
        let mut reach_x = l.abs(rightwards[0]) * half[0] + l.abs(upwards[0]) * half[1];
        let mut reach_y = l.abs(rightwards[1]) * half[0] + l.abs(upwards[1]) * half[1];
        if squash != 1.0 {
            // The ramps of its edges are not squashed.
            reach_x = reach_x + 1.0;
            reach_y = reach_y + 1.0;
        }
        let ([left, right], has_columns) = pixels_within(l, centre[0], reach_x, lens.size.x);
        let ([top, bottom], has_rows) = pixels_within(l, centre[1], reach_y, lens.size.y);
        let has_size = l.less(l.real(0.0), width) & l.less(true_size[0] + true_size[1], l.real(FARTHEST_PIXELS));
        let shown = l.bits(l.first(count - at) & place.is_seen & has_size & has_columns & has_rows);
        if shown == 0 {
            continue;
        }

        let ring_width = l.load_reals(&sprites.ring_width, at) * pixels_per_unit;
        let mut shown_side = l.min(size[0], size[1]);
        if brush.material.is_layered {
            let side = if brush.material.ring_wraps.is_some() { ring_width } else { shown_side };
            shown_side = l.greater(side * squash.sqrt(), one);
        }
        let level = if brush.material.is_sharp { l.real(0.0) } else { brush.texture.level_for(l, shown_side) };
        let filled = true_size[0] * true_size[1] / (size[0] * size[1]);
        let values = [level, centre[0], centre[1], axis[0], -axis[1], size[0], size[1], filled, ring_width, pixel];
        let mut lanes = [[0.0; MAX_WIDTH]; 10];
        for (value, lanes) in values.into_iter().zip(&mut lanes) {
            l.store_reals(value, lanes, 0);
        }
        let corners = [l.spill(left | top << 16), l.spill(right | bottom << 16)];
        for lane in set_bits(shown).map(|lane| lane % MAX_WIDTH) {
            let [level, x, y, axis_x, axis_y, width, height, filled, ring_width, pixel] = &lanes;
            let row = at + lane;
            let [red, green, blue, alpha] = &sprites.color;
            let quad = Quad {
                material: material as u16,
                frame: sprites.frame[row] as u16,
                level: level[lane],
                centre: Vec2::new(x[lane], y[lane]),
                color: [red[row], green[row], blue[row], alpha[row]],
                axis: Vec2::new(axis_x[lane], axis_y[lane]),
                size: Vec2::new(width[lane], height[lane]),
                filled: filled[lane],
                erosion: sprites.erosion[row],
                ring_width: ring_width[lane],
                pixel: pixel[lane],
            };
            let bounds = Bounds::from_corners(corners[0][lane], corners[1][lane]);
            push(row, quad, bounds, bounds.area().min((quad.size + 1.0).element_product() as u64));
        }
    }
}

/// Along one axis of a picture of this `size`: the first pixel whose centre is within `reach` of a `centre`, the end of
/// those, and whether there are any.
#[inline(always)]
pub(super) fn pixels_within<L: Lanes>(l: L, centre: L::Real, reach: L::Real, size: f32) -> ([L::Word; 2], L::Mask) {
    let first = l.floor(l.greater(centre - reach + 0.5, l.real(0.0)));
    let end = l.floor(l.min(centre + reach + 0.5, l.real(size)));
    ([l.truncate(first), l.truncate(end)], l.less(first, end))
}
