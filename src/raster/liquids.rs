//! Adds drops up to a field, and shades a surface where that is thick enough: a rounded sheet with a bright edge.
//! `shaders/drops.wgsl` and `shaders/surface.wgsl` do the same on the GPU.

use std::io;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::light::{StoredTile, TiledImage};
use super::quads::pixels_within;
use super::tiles::{Bounds, Canvas, RowPatch, TILE_HEIGHT, TILE_WIDTH, Tiles, pixel_centres, stride_for};
use crate::draw::Picture;
use crate::draw::drops::{Drops, LEAST_RADIUS_PIXELS, RADIUS, WIDE_SHARE, edge_weights};
use crate::draw::lens::{FARTHEST_PIXELS, Projection};
use crate::math::approx::{exp2, log2, smoothstep};
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::srgb::to_linear;
use crate::math::triple::Triple;
use crate::platform::pages::Pages;

/// The weight at which the sheet has its whole thickness.
const BODY: f32 = 2.5;
/// The direction of the highlight's light, with y down.
const SUN: Vec3 = Vec3::new(-0.38, -0.56, 0.736);
/// The surface's slope is a central difference over this distance to each side, in world units.
const SLOPE_REACH: f32 = 1.5;
/// The normal's z before it is normalised. A smaller value makes the surface look steeper.
const NORMAL_Z: f32 = 0.55;
/// The bright rim fades out between these weights.
const RIM_WEIGHTS: [f32; 2] = [0.9, BODY - 0.2];
/// The share of white in the rim, and how much more it has where it faces up.
const RIM_WHITENESS: f32 = 0.3;
const RIM_SKYLIGHT: f32 = 0.28;
const HIGHLIGHT_WHITENESS: f32 = 0.6;
/// Smaller cosines are raised to this, since their 36th power would be a slow subnormal number.
const LEAST_HIGHLIGHT_COSINE: f32 = 0.25;
/// A liquid whose red exceeds its blue by the first amount starts to count as glowing, and by the second it wholly
/// does.
const GLOWING: [f32; 2] = [0.6, 1.0];
/// The liquid above a pixel is measured in this many layers, each thicker than the last. Having more taps than layers
/// hides the taps' jitter.
const OVERHEAD_LAYERS: f32 = 8.0;
const OVERHEAD_TAPS: u32 = 12;
const LAYERS_PER_TAP: f32 = OVERHEAD_LAYERS / OVERHEAD_TAPS as f32;
/// The top of layer n is n (n + 1) times this above the pixel, in world units.
const LAYER_HEIGHT: f32 = 1.4;
/// The golden ratio's fraction, which spreads the taps' jitter evenly.
const JITTER_STEP: f32 = 0.618;
/// A glowing liquid is shaded as if it always had this many layers above it.
const GLOWING_OVERHEAD: f32 = 2.0;
/// Absorption raises a colour to a power and scales it. Both change linearly with the layers above the pixel.
const SURFACE_POWER: f32 = 0.62;
const POWER_PER_LAYER: f32 = 0.1;
const SURFACE_GAIN: f32 = 1.1;
const LOSS_PER_LAYER: f32 = 0.055;

/// A drop is skipped if the product of its two radii is less than this, in square pixels.
const LEAST_AREA: f32 = 1e-3;
/// Lower limits that keep divisions and logarithms away from zero.
const LEAST_COLOR_WEIGHT: f32 = 1e-12;
const LEAST_WEIGHT: f32 = 1e-6;
const DARKEST: f32 = 1e-6;

/// The R2 low-discrepancy sequence. The fraction of a pixel's dot product with this is evenly spread noise.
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
    padding: [f32; 6],
}

/// Hands `push` each of `count` drops that shows in the picture, with its pixels.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(
    l: L,
    lens: &Projection,
    drops: &Drops,
    count: usize,
    mut push: impl FnMut(Ellipse, Bounds),
) {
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
        let has_area =
            l.less(l.real(LEAST_AREA), l.abs(determinant)) & l.less(reach[0] + reach[1], l.real(FARTHEST_PIXELS));

        // The inverse of the matrix whose columns are the two axes, with y flipped to point down.
        let inverse = l.real(1.0) / determinant;
        let values = [x, y, breadth_y * inverse, breadth_x * inverse, -length_y * inverse, -length_x * inverse];
        let mut lanes = [[0.0; MAX_WIDTH]; 6];
        for (value, lanes) in values.into_iter().zip(&mut lanes) {
            l.store_reals(value, lanes, 0);
        }
        let has_weight = l.less(zero, l.load_reals(&drops.color[3], at));
        let is_shown = l.first(count - at) & place.is_seen & has_area & has_weight & has_columns & has_rows;
        let corners = [l.spill(left | top << 16), l.spill(right | bottom << 16)];
        for lane in set_bits(l.bits(is_shown)) {
            let pair = |first: usize| Vec2::new(lanes[first][lane], lanes[first + 1][lane]);
            let color = drops.color.each_ref().map(|channel| channel[at + lane] * faintness);
            let ellipse =
                Ellipse { color, centre: pair(0), to_length: pair(2), to_breadth: pair(4), padding: [0.0; _] };
            push(ellipse, Bounds::from_corners(corners[0][lane], corners[1][lane]));
        }
    }
}

/// Adds a drop with the kernel (1 - r²)². The canvas's alpha sums those weights. Its colour planes use the narrower
/// kernel (1 - r²)⁸, whose weights are summed in `color_weights`.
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

/// Normalises a canvas after all its drops are added. Each pixel then holds its mean colour times its weight.
#[inline(always)]
pub(super) fn weigh_colors<L: Lanes>(
    l: L,
    Canvas { planes: [red, green, blue, weights], color_weights, .. }: &mut Canvas,
) {
    for index in (0..weights.len()).step_by(L::WIDTH) {
        let factor =
            l.load_reals(weights, index) / l.greater(l.load_reals(color_weights, index), l.real(LEAST_COLOR_WEIGHT));
        for plane in [&mut *red, &mut *green, &mut *blue] {
            l.store_reals(l.load_reals(plane, index) * factor, plane, index);
        }
    }
}

/// The field's weights divided by [`BODY`]. They are stored in whole rows, since shading reads far beyond its own tile.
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

    /// One tile's width of values from `x` on in row `y`. Coordinates are clamped to the picture.
    #[inline(always)]
    fn row(&self, x: isize, y: isize) -> [u32; TILE_WIDTH] {
        let size = self.tiles.size;
        let row = &self.values[y.clamp(0, size.y as isize - 1) as usize * stride_for(size)..][..size.x as usize];
        match row.get(x as usize..).and_then(<[u32]>::first_chunk) {
            Some(values) => *values,
            None => std::array::from_fn(|offset| row[(x + offset as isize).clamp(0, size.x as isize - 1) as usize]),
        }
    }

    /// The thickness, from 0 to 1, of a tile's row of pixels that is shifted by `offset` along one `axis`.
    #[inline(always)]
    fn shifted_row<L: Lanes>(&self, l: L, x: usize, y: usize, axis: usize, offset: f32) -> [f32; TILE_WIDTH] {
        let whole = offset.floor();
        let row_at = |steps: isize| match axis {
            0 => self.row(x as isize + steps, y as isize),
            _ => self.row(x as isize, y as isize + steps),
        };
        let before = row_at(whole as isize);
        let after = row_at(whole as isize + 1);
        let mut row = [0.0; TILE_WIDTH];
        for at in (0..TILE_WIDTH).step_by(L::WIDTH) {
            let between = l.lerp(l.load_reals(&before, at), l.load_reals(&after, at), l.real(offset - whole));
            l.store_reals(l.min(between, l.real(1.0)), &mut row, at);
        }
        row
    }

    /// How much liquid lies above some pixels, from 0 to [`OVERHEAD_LAYERS`]. The taps are slanted at random, which
    /// blurs the shadow that each would cast.
    #[inline(always)]
    fn overhead<L: Lanes>(&self, l: L, x: L::Real, y: f32, scale: f32) -> L::Real {
        let zero = l.real(0.0);
        let last = self.tiles.size.as_vec2() - 1.0;
        let noise = x * NOISE_STEPS.x + y * NOISE_STEPS.y;
        let mut sum = zero;
        for tap in (1..=OVERHEAD_TAPS).map(|tap| tap as f32) {
            let slant = noise + tap * JITTER_STEP;
            let slant = slant - l.floor(slant);
            let layer = (slant + (tap - 1.0)) * LAYERS_PER_TAP;
            let height = layer * (layer + 1.0) * (LAYER_HEIGHT * scale);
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
pub(super) fn copy_thickness<L: Lanes>(l: L, field: &TiledImage, band: usize, values: &mut [u32]) {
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
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let [faintest, solid] = edge_weights(picture.scale());
    let reach = SLOPE_REACH * picture.scale();
    let pixels = canvas.bounds;
    let first = usize::from(pixels.left);
    for y in pixels.rows() {
        let left = thickness.shifted_row(l, first, y, 0, -reach);
        let right = thickness.shifted_row(l, first, y, 0, reach);
        let above = thickness.shifted_row(l, first, y, 1, -reach);
        let below = thickness.shifted_row(l, first, y, 1, reach);
        for x in pixels.columns().step_by(L::WIDTH) {
            let [red, green, blue, weight] = field.load(l, StoredTile::index_of(x, y));
            let cover = smoothstep(l, faintest, solid, weight);
            if l.bits(l.less(zero, cover)) == 0 {
                continue;
            }
            let across = l.load_reals(&left, x - first) - l.load_reals(&right, x - first);
            let down = l.load_reals(&above, x - first) - l.load_reals(&below, x - first);
            let normal = Triple::new(across, down, l.real(NORMAL_Z)).unit(l);
            let rim = one - smoothstep(l, RIM_WEIGHTS[0], RIM_WEIGHTS[1], weight);
            let per_weight = one / l.greater(weight, l.real(LEAST_WEIGHT));
            // A glowing liquid gets neither highlights nor shade.
            let is_lit = one - smoothstep(l, GLOWING[0], GLOWING[1], (red - blue) * per_weight);
            let rim_whiteness = rim * (l.real(RIM_WHITENESS) - normal.y * RIM_SKYLIGHT);
            let whiteness = (rim_whiteness + highlight(l, normal) * HIGHLIGHT_WHITENESS) * is_lit;

            // Absorption, after the Beer-Lambert law: the more liquid lies above a pixel, the darker and more saturated
            // it is.
            let overhead = thickness.overhead(l, pixel_centres(l, x), y as f32 + 0.5, picture.scale());
            let overhead = l.lerp(l.real(GLOWING_OVERHEAD), overhead, is_lit);
            let mut light = [red, green, blue];
            for channel in &mut light {
                let own = l.greater(*channel * per_weight, l.real(DARKEST));
                let power = overhead * POWER_PER_LAYER + SURFACE_POWER;
                let gain = l.real(SURFACE_GAIN) - overhead * LOSS_PER_LAYER;
                let lit = exp2(l, log2(l, own) * power) * gain;
                let display = l.lerp(lit, one, whiteness);
                *channel = if picture.blends_light() { to_linear(l, display) } else { display } * cover;
            }
            canvas.cover(l, RowPatch::at(x, y), light, cover);
        }
    }
}

/// A specular highlight: the cosine between the normal and the sun, to the power of 36.
#[inline(always)]
fn highlight<L: Lanes>(l: L, normal: Triple<L>) -> L::Real {
    let cosine = l.greater(normal.dot(Triple::splat(l, SUN)), l.real(LEAST_HIGHLIGHT_COSINE));
    let fourth = cosine * cosine * (cosine * cosine);
    let twelfth = fourth * fourth * fourth;
    twelfth * twelfth * twelfth
}
