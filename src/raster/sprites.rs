//! Paints sprites, as the fragment stage of `shaders/sprites.wgsl` does on the GPU.

use std::ops::Range;

use glam::{Vec2, Vec4};

use super::blend::{Blending, Brush};
use super::quads::Quad;
use super::texture::{COLORED, Channels, GRAY, Hull, Sampler, Texture, WHITE, with_equal_channels};
use super::tiles::{Bounds, Canvas, NARROW, Patch, TILE_HEIGHT, pixel_centres};
use crate::draw::cover::{Erosion, NARROWEST_ERODED_EDGE, RING_EPSILON, SHARP_ERODED_EDGE, ring_profile};
use crate::draw::sheet::LAST_UV;
use crate::math::lanes::Lanes;

/// For a sprite that is wider than this, each row is trimmed to the texture's hull, which skips transparent pixels.
const WIDEST_UNTRIMMED: usize = 16;
/// The most vectors of pixels that wait in [`Fragments`].
const QUEUED: usize = 16;
const _: () = assert!(QUEUED >= TILE_HEIGHT / 2, "a narrow sprite is queued whole");

/// In pixels. A pixel's centre may lie exactly between two of a sharp sprite's own, and would flicker without this.
const SHARP_NUDGE: f32 = 0.01;

/// A queue of vectors of one sprite's pixels. Placing, sampling and blending are separate short loops, because the
/// processor can then overlap their iterations.
pub(super) struct Fragments<L: Lanes> {
    count: usize,
    /// The first pixel of each vector.
    corners: [(usize, usize); QUEUED],
    /// In pixels from the centre, along the sprite's own axes.
    places: [[L::Real; 2]; QUEUED],
    /// The share of each pixel that lies inside the quad.
    coverages: [L::Real; QUEUED],
    texels: [[L::Real; 4]; QUEUED],
}

impl<L: Lanes> Fragments<L> {
    #[inline(always)]
    pub fn new(l: L) -> Self {
        let zero = l.real(0.0);
        Self { count: 0, corners: [(0, 0); _], places: [[zero; 2]; _], coverages: [zero; _], texels: [[zero; 4]; _] }
    }
}

#[inline(always)]
pub(super) fn paint<L: Lanes>(
    l: L,
    canvas: &mut Canvas,
    fragments: &mut Fragments<L>,
    quad: &Quad,
    pixels: Bounds,
    brush: Brush<'_>,
) {
    let is_only_textured = !brush.material.is_styled() && !brush.counts_layers;
    match (brush.texture.channels, is_only_textured) {
        (Channels::White, true) => paint_with::<L, WHITE, false>(l, canvas, fragments, quad, pixels, brush),
        (Channels::Gray, true) => paint_with::<L, GRAY, false>(l, canvas, fragments, quad, pixels, brush),
        (Channels::Colored, true) => paint_with::<L, COLORED, false>(l, canvas, fragments, quad, pixels, brush),
        (Channels::White, false) => paint_with::<L, WHITE, true>(l, canvas, fragments, quad, pixels, brush),
        (Channels::Gray, false) => paint_with::<L, GRAY, true>(l, canvas, fragments, quad, pixels, brush),
        (Channels::Colored, false) => paint_with::<L, COLORED, true>(l, canvas, fragments, quad, pixels, brush),
    }
}

#[inline(always)]
fn paint_with<L: Lanes, const CHANNELS: u8, const IS_STYLED: bool>(
    l: L,
    canvas: &mut Canvas,
    fragments: &mut Fragments<L>,
    quad: &Quad,
    pixels: Bounds,
    brush: Brush<'_>,
) {
    let (blending, color) = brush.blending_of(Vec4::from(quad.color));
    let shader = SpriteShader::<L, CHANNELS, IS_STYLED> {
        quad,
        brush,
        blending,
        sampler: brush.texture.sampler(quad.frame.into(), quad.level),
        color: [l.real(color.x), l.real(color.y), l.real(color.z), l.real(color.w)],
        reach: quad.size * 0.5 + 0.5,
        per_pixel: quad.size.recip(),
    };
    let columns = pixels.columns();
    // A narrow sprite would leave most lanes of a row empty, so each vector takes several rows.
    if !IS_STYLED && L::WIDTH > NARROW && columns.len() <= NARROW {
        let column = l.lane_numbers() & (NARROW as u32 - 1);
        let row = l.lane_numbers() >> NARROW.ilog2();
        let x = l.to_real(l.wrapping_add(column, pixels.left.into())) + 0.5;
        let is_in_columns = l.word_less(column, l.word(columns.len() as u32));
        for first in pixels.rows().step_by(L::WIDTH / NARROW) {
            let rows = l.wrapping_add(row, first as u32);
            let is_inside = is_in_columns & l.word_less(rows, l.word(pixels.bottom.into()));
            shader.queue(l, fragments, (columns.start, first), [x, l.to_real(rows) + 0.5], is_inside);
        }
        return shader.flush::<true>(l, canvas, fragments);
    }

    let octagon = (columns.len() > WIDEST_UNTRIMMED).then(|| Octagon::new(quad, brush));
    for y in pixels.rows() {
        let centre_y = y as i32 as f32 + 0.5;
        let columns = match &octagon {
            Some(octagon) => octagon.columns_in_row(centre_y - quad.centre.y, pixels),
            None => pixels.columns(),
        };
        let mut x = columns.start;
        while x < columns.end {
            let centres = [pixel_centres(l, x), l.real(centre_y)];
            shader.queue(l, fragments, (x, y), centres, l.first(columns.end - x));
            if fragments.count == QUEUED {
                shader.flush::<false>(l, canvas, fragments);
            }
            x += L::WIDTH;
        }
    }
    shader.flush::<false>(l, canvas, fragments);
}

/// What is the same for all of one sprite's pixels.
struct SpriteShader<'a, L: Lanes, const CHANNELS: u8, const IS_STYLED: bool> {
    quad: &'a Quad,
    brush: Brush<'a>,
    blending: Blending,
    sampler: Sampler<'a>,
    color: [L::Real; 4],
    /// The distance from the centre at which the edges have faded out.
    reach: Vec2,
    per_pixel: Vec2,
}

impl<L: Lanes, const CHANNELS: u8, const IS_STYLED: bool> SpriteShader<'_, L, CHANNELS, IS_STYLED> {
    /// Queues a vector of pixels. `corner` is its first pixel, and `x` and `y` are the pixels' centres.
    #[inline(always)]
    fn queue(
        &self,
        l: L,
        fragments: &mut Fragments<L>,
        corner: (usize, usize),
        [x, y]: [L::Real; 2],
        is_inside: L::Mask,
    ) {
        let Self { quad, reach, .. } = *self;
        let dx = x - quad.centre.x;
        let dy = y - quad.centre.y;
        let place = [dx * quad.axis.x + dy * quad.axis.y, dy * quad.axis.x - dx * quad.axis.y];
        let coverage = l.saturate(l.real(reach.x) - l.abs(place[0])) * l.saturate(l.real(reach.y) - l.abs(place[1]));
        let index = fragments.count;
        fragments.corners[index] = corner;
        fragments.places[index] = place;
        fragments.coverages[index] = l.select(is_inside, coverage, l.real(0.0));
        fragments.count += 1;
    }

    /// Samples and blends all queued pixels, and empties the queue.
    #[inline(always)]
    fn flush<const IS_NARROW: bool>(&self, l: L, canvas: &mut Canvas, fragments: &mut Fragments<L>) {
        let Self { quad, brush, per_pixel, .. } = *self;
        let count = std::mem::take(&mut fragments.count).min(QUEUED);
        for index in 0..count {
            let place = fragments.places[index];
            fragments.texels[index] = if IS_STYLED {
                styled_texel::<L, CHANNELS>(l, quad, brush, &self.sampler, place, &mut fragments.coverages[index])
            } else {
                self.sampler.sample::<L, CHANNELS>(l, place[0] * per_pixel.x + 0.5, place[1] * per_pixel.y + 0.5)
            };
        }
        for index in 0..count {
            let (x, y) = fragments.corners[index];
            let patch = Patch::<IS_NARROW>::at(x, y);
            let coverage = fragments.coverages[index];
            if IS_STYLED && brush.counts_layers {
                canvas.add(l, patch, [l.select(l.less(l.real(0.0), coverage), l.real(1.0), l.real(0.0))]);
            } else {
                let texel = with_equal_channels::<L, CHANNELS>(fragments.texels[index]);
                self.blending.apply(l, canvas, patch, texel, self.color, coverage * quad.filled);
            }
        }
    }
}

/// The part of a quad that is not transparent, as the intersection of four strips. Each strip covers one span of a row
/// of pixels.
struct Octagon {
    /// The ends of the four spans in the row through the quad's centre.
    firsts: Vec4,
    lasts: Vec4,
    /// How far the spans move for each row down.
    slopes: Vec4,
}

impl Octagon {
    #[inline(always)]
    fn new(quad: &Quad, brush: Brush<'_>) -> Self {
        /// A strip that lies along the rows is slanted by this much, which saves dividing by zero.
        const LEAST_SLANT: f32 = 1e-9;
        let strips = |x: f32, y: f32| Vec4::new(x, y, x + y, x - y);
        let per_pixel = quad.size.recip();
        // The fading edges reach half a pixel past the quad, and repeat the outermost texels there.
        let margin = Vec4::new(per_pixel.x, per_pixel.y, per_pixel.element_sum(), per_pixel.element_sum()) * 0.5;
        let whole = Vec4::new(0.5, 0.5, 1.0, 1.0);
        let is_whole = brush.counts_layers || brush.material.is_sharp;
        let hull = if is_whole { Hull { least: -whole, greatest: whole } } else { brush.texture.hull(quad.level) };
        let across = strips(quad.axis.x * per_pixel.x, -quad.axis.y * per_pixel.y);
        let across = Vec4::select(across.abs().cmplt(Vec4::splat(LEAST_SLANT)), Vec4::splat(LEAST_SLANT), across);
        let down = strips(quad.axis.y * per_pixel.x, quad.axis.x * per_pixel.y);
        let ends = [(hull.least.max(-whole) - margin) / across, (hull.greatest.min(whole) + margin) / across];
        Self {
            firsts: ends[0].min(ends[1]) + quad.centre.x,
            lasts: ends[0].max(ends[1]) + quad.centre.x,
            slopes: -down / across,
        }
    }

    /// The columns of `pixels` that may be inside the octagon, in the row that is `dy` below the quad's centre.
    #[inline(always)]
    fn columns_in_row(&self, dy: f32, pixels: Bounds) -> Range<usize> {
        let shifts = self.slopes * dy;
        let first = (self.firsts + shifts).max_element().max(pixels.left.into()).min(pixels.right.into());
        let end = ((self.lasts + shifts).min_element() + 1.0).min(pixels.right.into());
        first as i32 as usize..end.max(0.0) as i32 as usize
    }
}

/// The texel of a sprite that is sharp, erodes or is a ring. For a sharp sprite it also makes the `coverage` 0 or 1.
#[inline(always)]
fn styled_texel<L: Lanes, const CHANNELS: u8>(
    l: L,
    quad: &Quad,
    Brush { material, texture, .. }: Brush<'_>,
    sampler: &Sampler<'_>,
    mut place: [L::Real; 2],
    coverage: &mut L::Real,
) -> [L::Real; 4] {
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let per_pixel = quad.size.recip();
    let mut uv = [place[0] * per_pixel.x + 0.5, place[1] * per_pixel.y + 0.5];
    if material.is_sharp {
        uv = in_own_pixel(l, quad, uv, coverage);
        for axis in 0..2 {
            place[axis] = (uv[axis] - 0.5) * quad.size[axis];
        }
        uv = nearest_texel(l, texture, uv);
    }
    let mut texel = sampler.sample::<L, CHANNELS>(l, uv[0], uv[1]);

    let mut kept = one;
    if material.erodes {
        let alpha = texel[3];
        // How much the alpha changes in a pixel, which is the width of the eroded edge.
        let mut edge = l.real(SHARP_ERODED_EDGE);
        if !material.is_sharp {
            edge = zero;
            for step in [Vec2::new(quad.axis.x, -quad.axis.y), Vec2::new(quad.axis.y, quad.axis.x)] {
                let beside =
                    sampler.sample::<L, CHANNELS>(l, uv[0] + step.x * per_pixel.x, uv[1] + step.y * per_pixel.y);
                edge = edge + l.abs(beside[3] - alpha);
            }
            edge = l.greater(edge, l.real(NARROWEST_ERODED_EDGE));
        }
        let erosion = Erosion { is_cutout: material.is_cutout, band: None, reads_alpha: true };
        kept = erosion.coverage(l, quad.erosion, alpha, alpha, edge);
    }
    if let Some(softness) = material.ring_softness {
        kept = kept * ring_cover(l, place, quad.size * 0.5, quad.ring_width, softness);
    }
    for channel in &mut texel {
        *channel = *channel * kept;
    }
    texel
}

/// Snaps `uv` to the centre of one of a sharp sprite's own pixels. It also makes the `coverage` 0 or 1.
#[inline(always)]
pub(super) fn in_own_pixel<L: Lanes>(l: L, quad: &Quad, mut uv: [L::Real; 2], coverage: &mut L::Real) -> [L::Real; 2] {
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let per_pixel = quad.size.recip();
    let own_pixels = (quad.size / quad.pixel + 0.5).floor().max(Vec2::ONE);
    let mut is_inside = l.less(zero, *coverage);
    for (axis, nudge) in [SHARP_NUDGE, -SHARP_NUDGE].into_iter().enumerate() {
        let own_pixel = l.floor((uv[axis] + nudge * per_pixel[axis]) * own_pixels[axis]);
        uv[axis] = (own_pixel + 0.5) / l.real(own_pixels[axis]);
        is_inside = is_inside & l.less(zero, uv[axis]) & l.less(uv[axis], one);
    }
    *coverage = l.select(is_inside, one, zero);
    uv
}

/// Snaps `uv` in a sharp frame to the centre of a texel, and returns that as a coordinate in the frame's cell.
#[inline(always)]
pub(super) fn nearest_texel<L: Lanes>(l: L, texture: &Texture, mut uv: [L::Real; 2]) -> [L::Real; 2] {
    for (place, texels) in uv.iter_mut().zip(texture.sharp_frame.as_vec2().to_array()) {
        let texel = l.floor(l.min(l.saturate(*place), l.real(LAST_UV)) * texels);
        *place = (texel + 0.5) * (1.0 / texture.grid.cell as f32);
    }
    uv
}

/// How much of the pixels at `place` a ring covers, whose outer edge touches the sides of its quad.
#[inline(always)]
fn ring_cover<L: Lanes>(l: L, place: [L::Real; 2], half: Vec2, width: f32, softness: f32) -> L::Real {
    let on_circle = [place[0] * (1.0 / half.x), place[1] * (1.0 / half.y)];
    let radius = l.sqrt(on_circle[0] * on_circle[0] + on_circle[1] * on_circle[1]);
    let inwards = (l.real(1.0) - radius) * half.x;
    // Converts `inwards` to pixels. The ring is thinner on the flat side of an ellipse.
    let flattened = on_circle[1] * (half.x / half.y);
    let slope = (radius + RING_EPSILON) / (l.sqrt(on_circle[0] * on_circle[0] + flattened * flattened) + RING_EPSILON);
    ring_profile(l, inwards, slope, width, softness)
}
