//! Paints sprites that scroll, are tilted, or have a matte or a ramp. `shaders/mixed.wgsl` does the same on the GPU.

use glam::{BVec2, Vec2};

use super::blend::Brush;
use super::quads::{LayerParams, Quad};
use super::sprites::{in_own_pixel, nearest_texel};
use super::texture::{COLORED, Channels, GRAY, Sampler, Texture, WHITE};
use super::tiles::{Bounds, Canvas, RowPatch, pixel_centres};
use crate::draw::cover::{NARROWEST_ERODED_EDGE, RING_EPSILON, SHARP_ERODED_EDGE, ring_profile};
use crate::draw::outline::squashed;
use crate::draw::sprites::RAMP_TAPS;
use crate::math::approx::atan2_turns;
use crate::math::lanes::{Lanes, Scalar};

/// Keeps the division by a ring's width away from zero.
const LEAST_RING_PIXELS: f32 = 1e-3;

/// The textures that a layered material has besides its main one.
#[derive(Clone, Copy)]
pub(super) struct LayerTextures<'a> {
    pub matte: Option<&'a Texture>,
    pub ramp: Option<&'a Texture>,
}

/// What is the same for all of one sprite's pixels.
struct LayeredShader<'a> {
    quad: &'a Quad,
    layers: &'a LayerParams,
    brush: Brush<'a>,
    sampler: Sampler<'a>,
    matte: Option<Sampler<'a>>,
    ramp: Option<&'a Texture>,
    /// The screen-space gradient of each of the two coordinates within the sprite.
    gradients: [Vec2; 2],
}

/// A texel, with the thickness that erosion reads and the brightness that a ramp reads.
#[derive(Clone, Copy)]
struct Sample<L: Lanes> {
    texel: [L::Real; 4],
    thickness: L::Real,
    brightness: L::Real,
}

#[inline(always)]
pub(super) fn paint<L: Lanes>(
    l: L,
    canvas: &mut Canvas,
    (quad, layers): (&Quad, &LayerParams),
    pixels: Bounds,
    (brush, textures): (Brush<'_>, LayerTextures<'_>),
) {
    let squash = brush.material.squash;
    let unsquashed = |side: Vec2| Vec2::from(squashed::<Scalar>(side.into(), layers.hinge.into(), 1.0 / squash));
    let shown_side = (quad.size.min_element() * squash.sqrt()).max(1.0);
    let shader = LayeredShader {
        quad,
        layers,
        brush,
        sampler: brush.texture.sampler(quad.frame.into(), quad.level),
        matte: textures.matte.map(|matte| matte.sampler(0, matte.level_for(Scalar, shown_side))),
        ramp: textures.ramp,
        gradients: [quad.axis, quad.axis.perp()].map(unsquashed),
    };
    let blending = brush.blending();
    let color = [l.real(quad.color[0]), l.real(quad.color[1]), l.real(quad.color[2]), l.real(quad.color[3])];
    let zero = l.real(0.0);
    for y in pixels.rows() {
        let dy = y as i32 as f32 + 0.5 - quad.centre.y;
        for x in pixels.columns().step_by(L::WIDTH) {
            let dx = pixel_centres(l, x) - quad.centre.x;
            let [across, down] = shader.gradients;
            let mut place = [dx * across.x + dy * across.y, dx * down.x + dy * down.y];
            let mut coverage = l.select(l.first(usize::from(pixels.right) - x), shader.edge_coverage(l, place), zero);
            if brush.material.is_sharp {
                let uv = in_own_pixel(l, quad, shader.flat_uv(l, place), &mut coverage);
                place = [(uv[0] - 0.5) * quad.size.x, (uv[1] - 0.5) * quad.size.y];
            }
            let at = RowPatch::at(x, y);
            if brush.counts_layers {
                canvas.add(l, at, [l.select(l.less(zero, coverage), l.real(1.0), zero)]);
                continue;
            }
            let ring = shader.ring_cover(l, place);
            if l.bits(l.less(zero, coverage * ring)) != 0 {
                blending.apply(l, canvas, at, shader.texel(l, place, ring), color, coverage * quad.filled);
            }
        }
    }
}

impl LayeredShader<'_> {
    /// The share of each pixel that lies between the sprite's edges.
    #[inline(always)]
    fn edge_coverage<L: Lanes>(&self, l: L, place: [L::Real; 2]) -> L::Real {
        let mut coverage = l.real(1.0);
        for (axis, place) in place.into_iter().enumerate() {
            let half = l.real(self.quad.size[axis] * 0.5);
            let pixels_per_unit = self.gradients[axis].length_recip();
            let before = l.saturate((half - place) * pixels_per_unit + 0.5);
            let after = l.saturate((half + place) * pixels_per_unit + 0.5);
            coverage = coverage * l.greater(before + after - 1.0, l.real(0.0));
        }
        coverage
    }

    #[inline(always)]
    fn flat_uv<L: Lanes>(&self, _: L, place: [L::Real; 2]) -> [L::Real; 2] {
        let per_pixel = self.quad.size.recip();
        [place[0] * per_pixel.x + 0.5, place[1] * per_pixel.y + 0.5]
    }

    /// Scales a `place` so that the ellipse inside the quad becomes the unit circle. Also returns the distance from the
    /// centre.
    #[inline(always)]
    fn on_circle<L: Lanes>(&self, l: L, place: [L::Real; 2]) -> ([L::Real; 2], L::Real) {
        let per_half = 2.0 / self.quad.size;
        let [x, y] = [place[0] * per_half.x, place[1] * per_half.y];
        ([x, y], l.sqrt(x * x + y * y))
    }

    /// How much of each pixel the ring covers. It is 1 for a sprite that is not a ring.
    #[inline(always)]
    fn ring_cover<L: Lanes>(&self, l: L, place: [L::Real; 2]) -> L::Real {
        let Some(softness) = self.brush.material.ring_softness else { return l.real(1.0) };
        let size = self.quad.size;
        let ([x, y], radius) = self.on_circle(l, place);
        let across = self.gradients[0];
        let down = self.gradients[1] * (size.x / size.y);
        let outward = [x * across.x + y * down.x, x * across.y + y * down.y];
        let slope =
            (radius + RING_EPSILON) / (l.sqrt(outward[0] * outward[0] + outward[1] * outward[1]) + RING_EPSILON);
        ring_profile(l, (l.real(1.0) - radius) * (size.x * 0.5), slope, self.quad.ring_width, softness)
    }

    #[inline(always)]
    fn read<L: Lanes>(&self, l: L, place: [L::Real; 2]) -> Sample<L> {
        let Brush { material, texture, .. } = self.brush;
        let flat = self.flat_uv(l, place);
        let mut uv = flat;
        // A texture that wraps around a ring is read in polar coordinates.
        if let Some(wraps) = material.ring_wraps {
            let ([x, y], radius) = self.on_circle(l, place);
            let inwards =
                (l.real(1.0) - radius) * (self.quad.size.x * 0.5 / self.quad.ring_width.max(LEAST_RING_PIXELS));
            uv = [atan2_turns(l, -y, x) * wraps as f32, inwards];
        }
        let repeats = material.scrolls | BVec2::new(material.ring_wraps.is_some(), false);
        uv = scrolled(l, uv, self.layers.scroll, repeats);
        if material.is_sharp {
            uv = nearest_texel(l, texture, uv);
        }
        let mut texel = match texture.channels {
            Channels::White => self.sampler.sample::<L, WHITE>(l, uv[0], uv[1]),
            Channels::Gray => self.sampler.sample::<L, GRAY>(l, uv[0], uv[1]),
            Channels::Colored => self.sampler.sample::<L, COLORED>(l, uv[0], uv[1]),
        };

        let mut thickness = texel[3];
        if let (Some(sampler), Some(matte)) = (&self.matte, &material.matte) {
            let [u, v] = scrolled(l, flat, self.layers.matte_scroll, matte.scrolls);
            thickness = sampler.sample::<L, WHITE>(l, u, v)[3];
            if matte.confines {
                texel = times(l, texel, thickness);
                thickness = texel[3];
            }
        }
        Sample { texel, thickness, brightness: (texel[0] + texel[1] + texel[2]) * (1.0 / 3.0) }
    }

    /// The premultiplied texel at a `place`, after erosion and the ramp, times a `share`.
    #[inline(always)]
    fn texel<L: Lanes>(&self, l: L, place: [L::Real; 2], mut share: L::Real) -> [L::Real; 4] {
        let material = self.brush.material;
        let [across, down] = self.gradients;
        // Finite differences to the pixels on the right and below tell how much to anti-alias erosion and the ramp's
        // steps.
        let has_edges = (material.erodes || self.ramp.is_some()) && !material.is_sharp;
        let steps = [Vec2::ZERO, Vec2::new(across.x, down.x), Vec2::new(across.y, down.y)];
        let zero = l.real(0.0);
        let mut here = Sample::<L> { texel: [zero; 4], thickness: zero, brightness: zero };
        let mut thickness_change = zero;
        let mut brightness_change = zero;
        let step_count = if has_edges { steps.len() } else { 1 };
        for (number, step) in steps[..step_count].iter().enumerate() {
            let sample = self.read(l, [place[0] + step.x, place[1] + step.y]);
            if number == 0 {
                here = sample;
            }
            thickness_change = thickness_change + l.abs(sample.thickness - here.thickness);
            brightness_change = brightness_change + l.abs(sample.brightness - here.brightness);
        }

        if material.erodes {
            let edge = l.greater(
                thickness_change,
                l.real(if material.is_sharp { SHARP_ERODED_EDGE } else { NARROWEST_ERODED_EDGE }),
            );
            share = share * material.erosion().coverage(l, self.quad.erosion, here.thickness, here.texel[3], edge);
        }
        let Some(ramp) = self.ramp else { return times(l, here.texel, share) };
        let mut color = [zero; 4];
        for tap in RAMP_TAPS {
            for (sum, channel) in color.iter_mut().zip(ramp.ramp_color(l, here.brightness + brightness_change * tap)) {
                *sum = *sum + channel;
            }
        }
        times(l, color, share * here.texel[3] * (1.0 / RAMP_TAPS.len() as f32))
    }
}

/// Scrolls texture coordinates. The signs differ because the texture moves to the right and up, while `v` runs down.
#[inline(always)]
fn scrolled<L: Lanes>(l: L, [u, v]: [L::Real; 2], scroll: Vec2, repeats: BVec2) -> [L::Real; 2] {
    let [u, v] = [u - scroll.x, v + scroll.y];
    [if repeats.x { u - l.floor(u) } else { u }, if repeats.y { v - l.floor(v) } else { v }]
}

#[inline(always)]
fn times<L: Lanes>(_: L, [red, green, blue, alpha]: [L::Real; 4], factor: L::Real) -> [L::Real; 4] {
    [red * factor, green * factor, blue * factor, alpha * factor]
}
