//! Sets sprites up for painting: their pixels, their level of texture, and one record for each.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::blend::Brush;
use super::tiles::Bounds;
use crate::draw::Plane;
use crate::draw::lens::Projection;
use crate::draw::outline::Outline;
use crate::draw::sprites::Sprites;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};

/// One sprite in the picture's pixels, with y down.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad {
    pub material: u16,
    pub frame: u16,
    /// The mip level.
    pub level: f32,
    pub centre: Vec2,
    pub color: [f32; 4],
    pub axis: Vec2,
    /// The drawn size, which is at least one pixel each way. The edges fade over one more pixel. So the light that
    /// reaches the screen does not depend on where the sprite falls between pixels.
    pub size: Vec2,
    /// The true area divided by the drawn area, which dims a sprite that has been enlarged.
    pub filled: f32,
    pub erosion: f32,
    pub ring_width: f32,
    /// The size on the screen of one of a sharp sprite's own pixels.
    pub pixel: f32,
}

/// The second record of a layered sprite.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LayerParams {
    pub scroll: Vec2,
    pub matte_scroll: Vec2,
    /// The line that it is tilted about.
    pub hinge: Vec2,
    padding: [f32; 10],
}

impl LayerParams {
    pub fn of(sprites: &Sprites, row: usize) -> Self {
        let pair = |[x, y]: &[Plane; 2]| Vec2::new(x[row], y[row]);
        let hinge = pair(&sprites.hinge) * Vec2::new(1.0, -1.0);
        Self { scroll: pair(&sprites.scroll), matte_scroll: pair(&sprites.matte_scroll), hinge, padding: [0.0; _] }
    }
}

/// Hands `push` each of `count` sprites that shows in the picture, with its row, its pixels and about how many it
/// covers.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(
    l: L,
    lens: &Projection,
    (material, brush): (usize, Brush<'_>),
    sprites: &Sprites,
    count: usize,
    mut push: impl FnMut(usize, Quad, Bounds, u64),
) {
    let one = l.real(1.0);
    let squash = brush.material.squash;
    for at in (0..count).step_by(L::WIDTH) {
        let Outline { centre, axis, size: true_size, sides: [rightwards, upwards], pixels_per_unit, pixel, is_seen } =
            Outline::of(l, lens, brush.material, sprites, at);
        let size = [l.greater(true_size[0], one), l.greater(true_size[1], one)];
        let centre = lens.to_picture(l, centre[0], centre[1]);
        let half = [size[0] * 0.5 + 0.5, size[1] * 0.5 + 0.5];
        let mut reach_x = l.abs(rightwards[0]) * half[0] + l.abs(upwards[0]) * half[1];
        let mut reach_y = l.abs(rightwards[1]) * half[0] + l.abs(upwards[1]) * half[1];
        if squash != 1.0 {
            // The fading edges of a tilted sprite are not squashed, so they reach further.
            reach_x = reach_x + 1.0;
            reach_y = reach_y + 1.0;
        }
        let ([left, right], has_columns) = pixels_within(l, centre[0], reach_x, lens.size.x);
        let ([top, bottom], has_rows) = pixels_within(l, centre[1], reach_y, lens.size.y);
        let shown = l.bits(l.first(count - at) & is_seen & has_columns & has_rows);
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
        // The vectors are stored as arrays, from which each lane makes one record.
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

/// The pixels whose centres are within `reach` of a `centre`, along one axis of a picture of this `size`. Returns the
/// start and the end of their range, and whether it is not empty.
#[inline(always)]
pub(super) fn pixels_within<L: Lanes>(l: L, centre: L::Real, reach: L::Real, size: f32) -> ([L::Word; 2], L::Mask) {
    let first = l.floor(l.greater(centre - reach + 0.5, l.real(0.0)));
    let end = l.floor(l.min(centre + reach + 0.5, l.real(size)));
    ([l.truncate(first), l.truncate(end)], l.less(first, end))
}
