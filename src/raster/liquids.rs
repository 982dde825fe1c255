//! Adds drops up to a field, and shades a surface where that is thick enough: a rounded sheet with a bright edge.
//! `shaders/drops.wgsl` and `shaders/surface.wgsl` do the same on the GPU.

use std::io;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::light::{Layer, StoredTile};
use super::quads::pixels_within;
use super::tiles::{Bounds, Canvas, RowPatch, TILE_HEIGHT, TILE_WIDTH, Tiles, pixel_centres, stride_for};
use crate::draw::Picture;
use crate::draw::drops::{Drops, LEAST_RADIUS_PIXELS, RADIUS, WIDE_SHARE, edge_weights};
use crate::draw::lens::{FARTHEST_PIXELS, Lens};
use crate::math::approx::{exp2, log2, smoothstep};
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::srgb::to_linear;
use crate::math::triple::Triple;
use crate::platform::pages::Pages;

/// The weight at which the sheet has its whole thickness.
const BODY: f32 = 2.5;
const SUN: Vec3 = Vec3::new(-0.38, -0.56, 0.736);
/// The surface's slope is taken over this far to each side, in the world.
const SLOPE_REACH: f32 = 1.5;
/// The excess of red over blue between which a liquid comes to count as glowing.
const GLOWING: [f32; 2] = [0.6, 1.0];
/// What lies overhead is measured in so many layers, each thicker than the last. More taps than layers hide the jitter.
const OVERHEAD_LAYERS: f32 = 8.0;
const OVERHEAD_TAPS: u32 = 12;
const LAYERS_PER_TAP: f32 = OVERHEAD_LAYERS / OVERHEAD_TAPS as f32;
/// Steps along x and y that spread a pattern's values evenly over the pixels.
pub(super) const NOISE_STEPS: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);

/// One drop in the picture's pixels, with y down.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ellipse {
    color: [f32; 4],
    centre: Vec2,
    /// From an offset in pixels to each of the drop's own axes, which run from -1 to 1.
    to_length: Vec2,
    to_breadth: Vec2,
    room: [f32; 6],
}

/// Hands `push` each of `count` drops that shows in the picture, with its pixels.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(l: L, lens: &Lens, drops: &Drops, count: usize, mut push: impl FnMut(Ellipse, Bounds)) {
    let zero = l.real(0.0);
    let radius = RADIUS.max(LEAST_RADIUS_PIXELS / lens.scale);
    let faintness = RADIUS * RADIUS / (radius * radius);
    for at in (0..count).step_by(L::WIDTH) {
        let axis = Triple::<L>::new(l.load_reals(&drops.axis[0], at), l.load_reals(&drops.axis[1], at), zero);
        let position = Triple::new(l.load_reals(&drops.position[0], at), l.load_reals(&drops.position[1], at), zero);
        let smear = l.load_reals(&drops.smear, at);
        let place = lens.project(l, position - axis.times(smear));
        let [length_x, length_y] = lens.project_step(l, &place, axis.times(smear + radius));
        let [breadth_x, breadth_y] =
            lens.project_step(l, &place, Triple::new(-axis.y, axis.x, zero).times(l.real(radius)));
        let [x, y] = lens.to_picture(l, place.x, place.y);
        let reach =
            [l.sqrt(length_x * length_x + breadth_x * breadth_x), l.sqrt(length_y * length_y + breadth_y * breadth_y)];
        let ([left, right], has_columns) = pixels_within(l, x, reach[0], lens.size.x);
        let ([top, bottom], has_rows) = pixels_within(l, y, reach[1], lens.size.y);
        let determinant = length_x * breadth_y - length_y * breadth_x;
        let has_area = l.less(l.real(1e-3), l.abs(determinant)) & l.less(reach[0] + reach[1], l.real(FARTHEST_PIXELS));

        // The inverse of the two axes, with y turned down.
        let inverse = l.real(1.0) / determinant;
        let values = [x, y, breadth_y * inverse, breadth_x * inverse, -length_y * inverse, -length_x * inverse];
        let mut lanes = [[0.0; MAX_WIDTH]; 6];
        for (value, lanes) in values.into_iter().zip(&mut lanes) {
            l.store_reals(value, lanes, 0);
        }
        let has_area = has_area & l.less(zero, l.load_reals(&drops.color[3], at));
        let corners = [l.spill(left | top << 16), l.spill(right | bottom << 16)];
        for lane in set_bits(l.bits(l.first(count - at) & place.is_seen & has_area & has_columns & has_rows)) {
            let pair = |first: usize| Vec2::new(lanes[first][lane], lanes[first + 1][lane]);
            let color = drops.color.each_ref().map(|channel| channel[at + lane] * faintness);
            let ellipse = Ellipse { color, centre: pair(0), to_length: pair(2), to_breadth: pair(4), room: [0.0; _] };
            push(ellipse, Bounds::from_corners(corners[0][lane], corners[1][lane]));
        }
    }
}

/// The canvas's cover sums the drops' weights, and its light their colours by a narrower kernel.
#[inline(always)]
pub(super) fn add_drop<L: Lanes>(l: L, canvas: &mut Canvas, drop: &Ellipse, pixels: Bounds) {
    let [red, green, blue, weight] = drop.color;
    for x in pixels.columns().step_by(L::WIDTH) {
        let dx = pixel_centres(l, x) - drop.centre.x;
        let peak = l.select(l.first(usize::from(pixels.right) - x), l.real(1.0), l.real(0.0));
        for y in pixels.rows() {
            let dy = y as i32 as f32 + 0.5 - drop.centre.y;
            let along = dx * drop.to_length.x + dy * drop.to_length.y;
            let across = dx * drop.to_breadth.x + dy * drop.to_breadth.y;
            let closeness = l.greater(peak - (along * along + across * across), l.real(0.0));
            let share = closeness * closeness;
            let narrow = share * (share * share * share + WIDE_SHARE);
            canvas.add(l, RowPatch::at(x, y), [narrow * red, narrow * green, narrow * blue, share * weight]);
            let index = Canvas::index_of(x, y);
            l.store_reals(
                l.load_reals(&canvas.color_weights, index) + narrow * weight,
                &mut canvas.color_weights,
                index,
            );
        }
    }
}

/// Once all its drops are added, makes a canvas's light their mean colour times their weight.
#[inline(always)]
pub(super) fn weigh_colors<L: Lanes>(
    l: L,
    Canvas { planes: [red, green, blue, weights], color_weights, .. }: &mut Canvas,
) {
    for index in (0..weights.len()).step_by(L::WIDTH) {
        let factor = l.load_reals(weights, index) / l.greater(l.load_reals(color_weights, index), l.real(1e-12));
        for plane in [&mut *red, &mut *green, &mut *blue] {
            l.store_reals(l.load_reals(plane, index) * factor, plane, index);
        }
    }
}

/// The field's weights over [`BODY`], row by row, since shading looks far beyond its own tile.
pub(super) struct Thickness {
    tiles: Tiles,
    /// Its length is a power of two, for [`Lanes::gather`].
    values: Pages<u32>,
}

impl Thickness {
    pub fn new(tiles: Tiles) -> io::Result<Self> {
        let length = (stride_for(tiles.size) * tiles.down * TILE_HEIGHT).next_power_of_two();
        Ok(Self { tiles, values: Pages::new(length)? })
    }

    /// The values of each row of tiles.
    pub fn bands(&mut self) -> impl Iterator<Item = (usize, &mut [u32])> {
        self.values.chunks_mut(stride_for(self.tiles.size) * TILE_HEIGHT).take(self.tiles.down).enumerate()
    }

    /// A tile's width of values from `x` on in row `y`. Those outside the picture are its edge's.
    #[inline(always)]
    fn row(&self, x: isize, y: isize) -> [u32; TILE_WIDTH] {
        let size = self.tiles.size;
        let row = &self.values[y.clamp(0, size.y as isize - 1) as usize * stride_for(size)..][..size.x as usize];
        match row.get(x as usize..).and_then(<[u32]>::first_chunk) {
            Some(values) => *values,
            None => std::array::from_fn(|offset| row[(x + offset as isize).clamp(0, size.x as isize - 1) as usize]),
        }
    }

    /// The thickness, from 0 to 1, an `offset` along one axis from a tile's row of pixels.
    #[inline(always)]
    fn shifted_row<L: Lanes>(&self, l: L, x: usize, y: usize, axis: usize, offset: f32) -> [f32; TILE_WIDTH] {
        let whole = offset.floor();
        let row_at = |steps: isize| match axis {
            0 => self.row(x as isize + steps, y as isize),
            _ => self.row(x as isize, y as isize + steps),
        };
        let (before, after) = (row_at(whole as isize), row_at(whole as isize + 1));
        let mut row = [0.0; TILE_WIDTH];
        for at in (0..TILE_WIDTH).step_by(L::WIDTH) {
            let between = l.lerp(l.load_reals(&before, at), l.load_reals(&after, at), l.real(offset - whole));
            l.store_reals(l.min(between, l.real(1.0)), &mut row, at);
        }
        row
    }

    /// How much liquid lies over some pixels, from 0 to [`OVERHEAD_LAYERS`]. Slanted taps blur the outline that each casts.
    #[inline(always)]
    fn overhead<L: Lanes>(&self, l: L, x: L::Real, y: f32, scale: f32) -> L::Real {
        let zero = l.real(0.0);
        let last = self.tiles.size.as_vec2() - 1.0;
        let noise = x * NOISE_STEPS.x + y * NOISE_STEPS.y;
        let mut sum = zero;
        for tap in (1..=OVERHEAD_TAPS).map(|tap| tap as f32) {
            let slant = noise + tap * 0.618;
            let slant = slant - l.floor(slant);
            let layer = (slant + (tap - 1.0)) * LAYERS_PER_TAP;
            let height = layer * (layer + 1.0) * (1.4 * scale);
            let column = l.truncate(l.min(l.greater(x + (slant - 0.5) * height, zero), l.real(last.x)));
            let row = l.truncate(l.greater(l.real(y) - height, zero));
            let index = l.add_words(l.wrapping_mul(row, stride_for(self.tiles.size) as u32), column);
            sum = sum + l.min(l.as_real(l.gather(&self.values, index)), l.real(1.0));
        }
        sum * LAYERS_PER_TAP
    }
}

/// Fills one of [`Thickness::bands`] from the `field`.
#[inline(always)]
pub(super) fn copy_thickness<L: Lanes>(l: L, field: &Layer, band: usize, values: &mut [u32]) {
    for (y, row) in (band * TILE_HEIGHT..).zip(values.chunks_mut(stride_for(field.tiles.size))) {
        for (tile, values) in field.along_row(y).zip(row.chunks_mut(TILE_WIDTH)) {
            let Some(tile) = tile else {
                values.fill(0);
                continue;
            };
            for x in (0..TILE_WIDTH).step_by(L::WIDTH) {
                l.store_reals(tile.load(l, StoredTile::index_of(x, y))[3] * (1.0 / BODY), values, x);
            }
        }
    }
}

/// Paints the surface of a tile's `field` on its empty canvas.
#[inline(always)]
pub(super) fn shade<L: Lanes>(l: L, canvas: &mut Canvas, field: &StoredTile, thickness: &Thickness, picture: &Picture) {
    let (zero, one) = (l.real(0.0), l.real(1.0));
    let [faintest, solid] = edge_weights(picture.scale());
    let reach = SLOPE_REACH * picture.scale();
    let pixels = canvas.bounds;
    let first = usize::from(pixels.left);
    for y in pixels.rows() {
        let [left, right] =
            [thickness.shifted_row(l, first, y, 0, -reach), thickness.shifted_row(l, first, y, 0, reach)];
        let [above, below] =
            [thickness.shifted_row(l, first, y, 1, -reach), thickness.shifted_row(l, first, y, 1, reach)];
        for x in pixels.columns().step_by(L::WIDTH) {
            let [red, green, blue, weight] = field.load(l, StoredTile::index_of(x, y));
            let cover = smoothstep(l, faintest, solid, weight);
            if l.bits(l.less(zero, cover)) == 0 {
                continue;
            }
            let across = l.load_reals(&left, x - first) - l.load_reals(&right, x - first);
            let down = l.load_reals(&above, x - first) - l.load_reals(&below, x - first);
            let normal = Triple::new(across, down, l.real(0.55)).unit(l);
            let edge = one - smoothstep(l, 0.9, BODY - 0.2, weight);
            let per_weight = one / l.greater(weight, l.real(1e-6));
            // What glows is neither lit nor shaded.
            let is_lit = one - smoothstep(l, GLOWING[0], GLOWING[1], (red - blue) * per_weight);
            let whiteness = (edge * (l.real(0.3) - normal.y * 0.28) + highlight(l, normal) * 0.6) * is_lit;

            // Less light gets through the more there is overhead, and what does is of a deeper colour.
            let overhead = thickness.overhead(l, pixel_centres(l, x), y as f32 + 0.5, picture.scale());
            let overhead = l.lerp(l.real(2.0), overhead, is_lit);
            let mut light = [red, green, blue];
            for channel in &mut light {
                let own = l.greater(*channel * per_weight, l.real(1e-6));
                let lit = exp2(l, log2(l, own) * (overhead * 0.1 + 0.62)) * (l.real(1.1) - overhead * 0.055);
                let display = l.lerp(lit, one, whiteness);
                *channel = if picture.blends_light() { to_linear(l, display) } else { display } * cover;
            }
            canvas.cover(l, RowPatch::at(x, y), light, cover);
        }
    }
}

/// Phong's, with an exponent of 36.
#[inline(always)]
fn highlight<L: Lanes>(l: L, normal: Triple<L>) -> L::Real {
    // The power of a smaller cosine would be a slow subnormal number.
    let cosine = l.greater(normal.dot(Triple::splat(l, SUN)), l.real(0.25));
    let fourth = cosine * cosine * (cosine * cosine);
    let twelfth = fourth * fourth * fourth;
    twelfth * twelfth * twelfth
}
