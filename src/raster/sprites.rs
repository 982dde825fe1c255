//! Sets sprites up on the screen, and paints them. `shaders/sprites.wgsl` does the same on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::blend::Brush;
use super::lens::{FARTHEST_PIXELS, Lens, Projected, load_triple};
use super::texture::{COLORED, GRAY, Sampler, Tint, WHITE};
use super::tiles::{Bounds, Canvas, pixel_centres};
use crate::draw::sprites::{NEAREST_WHOLE, Sprites};
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};

/// A turned sprite that is wider than this has the ends of each row worked out.
const WIDEST_UNTRIMMED: usize = 16;

/// One sprite in the picture's pixels, with y down.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad {
    pub material: u16,
    frame: u16,
    level: f32,
    centre: Vec2,
    color: [f32; 4],
    axis: Vec2,
    /// No side is under a pixel, and the edges ramp over one more. So the light that reaches the screen depends on the
    /// true size alone, by way of `filled`, and not on where the sprite falls between pixels.
    size: Vec2,
    filled: f32,
    erosion: f32,
    ring_width: f32,
    /// Of a sharp one: the side of its own pixels.
    pixel: f32,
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

/// Hands `push` each of `count` sprites that shows in the picture, with its pixels and about how many it covers.
#[inline(always)]
pub(super) fn set_up<L: Lanes>(
    l: L,
    lens: &Lens,
    (material, brush): (usize, Brush<'_>),
    sprites: &Sprites,
    count: usize,
    mut push: impl FnMut(Quad, Bounds, u64),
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
        let pixel = if brush.material.has_grain { l.load_reals(&sprites.grain, at) * pixels_per_unit } else { one };
        if brush.material.is_sharp {
            outline.snap(l, pixel, lens.size);
        }

        let Outline { centre, axis, size: true_size } = outline;
        let size = [l.greater(true_size[0], one), l.greater(true_size[1], one)];
        let centre = lens.to_picture(l, centre[0], centre[1]);
        let half = [size[0] * 0.5 + 0.5, size[1] * 0.5 + 0.5];
        let reach_x = l.abs(axis[0]) * half[0] + l.abs(axis[1]) * half[1];
        let reach_y = l.abs(axis[1]) * half[0] + l.abs(axis[0]) * half[1];
        let ([left, right], has_columns) = pixels_within(l, centre[0], reach_x, lens.size.x);
        let ([top, bottom], has_rows) = pixels_within(l, centre[1], reach_y, lens.size.y);
        let has_size = l.less(l.real(0.0), width) & l.less(true_size[0] + true_size[1], l.real(FARTHEST_PIXELS));
        let shown = l.bits(l.first(count - at) & place.is_seen & has_size & has_columns & has_rows);
        if shown == 0 {
            continue;
        }

        let level =
            if brush.material.is_sharp { l.real(0.0) } else { brush.texture.level_for(l, l.min(size[0], size[1])) };
        let filled = true_size[0] * true_size[1] / (size[0] * size[1]);
        let ring_width = l.load_reals(&sprites.ring_width, at) * pixels_per_unit;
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
            push(quad, bounds, bounds.area().min((quad.size + 1.0).element_product() as u64));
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

#[inline(always)]
pub(super) fn paint<L: Lanes>(l: L, canvas: &mut Canvas, quad: &Quad, pixels: Bounds, brush: Brush<'_>) {
    let is_plain = !brush.material.is_styled() && !brush.counts_layers;
    match (brush.texture.tint, is_plain) {
        (Tint::White, true) => paint_with::<L, WHITE, false>(l, canvas, quad, pixels, brush),
        (Tint::Gray, true) => paint_with::<L, GRAY, false>(l, canvas, quad, pixels, brush),
        (Tint::Colored, true) => paint_with::<L, COLORED, false>(l, canvas, quad, pixels, brush),
        (Tint::White, false) => paint_with::<L, WHITE, true>(l, canvas, quad, pixels, brush),
        (Tint::Gray, false) => paint_with::<L, GRAY, true>(l, canvas, quad, pixels, brush),
        (Tint::Colored, false) => paint_with::<L, COLORED, true>(l, canvas, quad, pixels, brush),
    }
}

#[inline(always)]
fn paint_with<L: Lanes, const TINT: u8, const IS_STYLED: bool>(
    l: L,
    canvas: &mut Canvas,
    quad: &Quad,
    pixels: Bounds,
    brush: Brush<'_>,
) {
    let zero = l.real(0.0);
    let sampler = brush.texture.sampler(quad.frame.into(), quad.level);
    let (blending, color) = brush.blending_of(Vec4::from(quad.color));
    let color = [l.real(color.x), l.real(color.y), l.real(color.z), l.real(color.w)];
    let reach = quad.size * 0.5 + 0.5;
    let per_pixel = quad.size.recip();
    let is_trimmed = pixels.columns().len() > WIDEST_UNTRIMMED && quad.axis.x * quad.axis.y != 0.0;
    for y in pixels.rows() {
        let dy = y as i32 as f32 + 0.5 - quad.centre.y;
        let columns = if is_trimmed { quad.columns_in_row(dy, pixels) } else { pixels.columns() };
        let mut x = columns.start;
        while x < columns.end {
            let dx = pixel_centres(l, x) - quad.centre.x;
            // In pixels from the centre, along the sprite's own axes.
            let place = [dx * quad.axis.x + dy * quad.axis.y, l.real(dy * quad.axis.x) - dx * quad.axis.y];
            let ramp = l.saturate(l.real(reach.x) - l.abs(place[0])) * l.saturate(l.real(reach.y) - l.abs(place[1]));
            let mut ramp = l.select(l.first(columns.end - x), ramp, zero);
            let at = Canvas::index_of(x, y);
            x += L::WIDTH;

            if IS_STYLED && brush.counts_layers {
                canvas.add(l, at, [l.select(l.less(zero, ramp), l.real(1.0), zero)]);
                continue;
            }
            let texel = if IS_STYLED {
                styled_texel::<L, TINT>(l, quad, brush, &sampler, place, &mut ramp)
            } else {
                sampler.sample::<L, TINT>(l, place[0] * per_pixel.x + 0.5, place[1] * per_pixel.y + 0.5)
            };
            // The corners of most sprites are clear.
            if l.bits(l.less(zero, texel[3])) != 0 {
                blending.apply(l, canvas, at, texel, color, ramp * quad.filled);
            }
        }
    }
}

impl Quad {
    /// Those of the `pixels` that may be within a turned quad, in the row that is `dy` below its centre.
    #[inline(always)]
    fn columns_in_row(&self, dy: f32, pixels: Bounds) -> std::ops::Range<usize> {
        // The quad is where two strips cross. Each meets the row in a stretch.
        let middles = Vec2::new(-self.axis.y / self.axis.x, self.axis.x / self.axis.y) * dy + self.centre.x;
        let reaches = (self.size * 0.5 + 0.5) / self.axis.abs();
        let first = (middles - reaches).max_element().max(pixels.left.into());
        let end = ((middles + reaches).min_element() + 1.0).min(pixels.right.into());
        first as i32 as usize..end.max(0.0) as i32 as usize
    }
}

/// The texel of a sprite that is sharp, erodes or is a ring. A sharp one has no `ramp` at its edges.
#[inline(always)]
fn styled_texel<L: Lanes, const TINT: u8>(
    l: L,
    quad: &Quad,
    Brush { material, texture, .. }: Brush<'_>,
    sampler: &Sampler<'_>,
    mut place: [L::Real; 2],
    ramp: &mut L::Real,
) -> [L::Real; 4] {
    let (zero, one) = (l.real(0.0), l.real(1.0));
    let per_pixel = quad.size.recip();
    let mut uv = [place[0] * per_pixel.x + 0.5, place[1] * per_pixel.y + 0.5];
    if material.is_sharp {
        let own_pixels = (quad.size / quad.pixel + 0.5).floor().max(Vec2::ONE);
        let texels = texture.sharp_frame.as_vec2();
        let mut is_inside = l.less(zero, *ramp);
        // The nudge keeps a pixel's centre that lies on a line between two of the sprite's from flickering.
        for (axis, nudge) in [0.01, -0.01].into_iter().enumerate() {
            let own_pixel = l.floor((uv[axis] + nudge * per_pixel[axis]) * own_pixels[axis]);
            let centre = (own_pixel + 0.5) / l.real(own_pixels[axis]);
            is_inside = is_inside & l.less(zero, centre) & l.less(centre, one);
            place[axis] = (centre - 0.5) * quad.size[axis];
            let texel = l.floor(l.min(l.saturate(centre), l.real(0.9999)) * texels[axis]);
            uv[axis] = (texel + 0.5) * (1.0 / texture.grid.cell as f32);
        }
        *ramp = l.select(is_inside, one, zero);
    }
    let mut texel = sampler.sample::<L, TINT>(l, uv[0], uv[1]);

    let mut kept = one;
    if material.erodes {
        let alpha = texel[3];
        // How much the alpha changes in a pixel, which is the width of the eroded edge.
        let mut edge = l.real(1e-3);
        if !material.is_sharp {
            edge = zero;
            for step in [Vec2::new(quad.axis.x, -quad.axis.y), Vec2::new(quad.axis.y, quad.axis.x)] {
                let beside = sampler.sample::<L, TINT>(l, uv[0] + step.x * per_pixel.x, uv[1] + step.y * per_pixel.y);
                edge = edge + l.abs(beside[3] - alpha);
            }
            edge = l.greater(edge, l.real(0.01));
        }
        kept = if material.is_cutout {
            l.saturate((alpha - quad.erosion) / edge) / l.greater(alpha, l.real(1e-4))
        } else {
            l.saturate((alpha - (edge + 1.0) * quad.erosion) / edge + 1.0)
        };
    }
    if let Some(softness) = material.ring_softness {
        kept = kept * ring_cover(l, place, quad.size * 0.5, quad.ring_width, softness);
    }
    for channel in &mut texel {
        *channel = *channel * kept;
    }
    texel
}

/// How much of the pixels at `place` a ring covers, whose outer edge touches the sides of its quad.
#[inline(always)]
fn ring_cover<L: Lanes>(l: L, place: [L::Real; 2], half: Vec2, width: f32, softness: f32) -> L::Real {
    let on_circle = [place[0] * (1.0 / half.x), place[1] * (1.0 / half.y)];
    let radius = l.sqrt(on_circle[0] * on_circle[0] + on_circle[1] * on_circle[1]);
    let inwards = (l.real(1.0) - radius) * half.x;
    // Pixels across the ring to each of those, which are fewer on the flat side of an ellipse.
    let flattened = on_circle[1] * (half.x / half.y);
    let slope = (radius + 1e-6) / (l.sqrt(on_circle[0] * on_circle[0] + flattened * flattened) + 1e-6);
    let outwards = l.real(width) - inwards;
    let hard = l.greater(l.saturate(inwards * slope + 0.5) + l.saturate(outwards * slope + 0.5) - 1.0, l.real(0.0));
    hard * l.saturate((outwards + 1.0) * (1.0 / (softness * width).max(1e-3)))
}
