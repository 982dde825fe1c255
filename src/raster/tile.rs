//! A few whole rows of the picture: their records summed, and finished.

use std::ops::Range;

use glam::Vec3A;

use super::bins::Bins;
use super::finish::Finish;
use super::glow::{self, GlowLevel};
use super::view::{PointView, Tiles, View};
use crate::math::lanes::Lanes;
use crate::math::level::{SimdLevel, with_lanes};

/// A worker's own memory. The sums are zero between tiles.
pub(super) struct Scratch {
    sums: Box<[[u16; 4]]>,
    pixels: Box<[u32]>,
    pub texels: Box<[Vec3A]>,
    /// An even and an odd row of the glow at the picture's width, a channel after another; and which rows they are.
    widened: [Box<[f32]>; 2],
    widened_rows: [Option<usize>; 2],
}

impl Scratch {
    pub fn new(tiles: Tiles) -> Self {
        Self {
            sums: bytemuck::zeroed_slice_box(tiles.pixels()),
            pixels: bytemuck::zeroed_slice_box(tiles.stride),
            texels: bytemuck::zeroed_slice_box(tiles.stride),
            widened: [(); 2].map(|()| bytemuck::zeroed_slice_box(3 * tiles.stride)),
            widened_rows: [None; 2],
        }
    }

    pub fn forget_glow(&mut self) {
        self.widened_rows = [None; 2];
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    pub view: &'a PointView,
    pub bins: &'a Bins,
    pub index: usize,
    /// So many have put records in the bins.
    pub shares: usize,
}

impl Tile<'_> {
    pub fn rows(self) -> Range<usize> {
        self.bins.tiles.pixel_rows(self.index..self.index + 1)
    }

    /// Shrinks its light into its `rows` of the glow's source.
    pub fn gather_glow<'a>(self, scratch: &mut Scratch, rows: impl Iterator<Item = &'a mut [Vec3A]>) {
        let Scratch { sums, texels, .. } = scratch;
        let stride = self.bins.tiles.stride;
        let block = glow::gathered_block(self.view.quality) as usize;
        let light_per_unit = 1.0 / (self.view.units_per_light() * (block * block) as f32);
        self.bins.add_up(self.index, self.shares, sums);
        for (row, sums) in rows.zip(sums.chunks(stride * block)) {
            let texels = &mut texels[..stride / block];
            if block == 4 {
                add_blocks::<4>(sums, texels)
            } else {
                add_blocks::<1>(sums, texels)
            }
            for (light, sum) in row.iter_mut().zip(texels) {
                *light = *sum * light_per_unit;
            }
        }
        sums.fill([0; 4]);
    }

    /// Hands each finished row of pixels to `write`, with its number within the tile.
    pub fn compose(
        self,
        simd: SimdLevel,
        scratch: &mut Scratch,
        glow: Option<&GlowLevel>,
        write: &mut dyn FnMut(usize, &[u32]),
    ) {
        let Scratch { sums, pixels, widened, widened_rows, .. } = scratch;
        let finish = Finish::new(self.view);
        self.bins.add_up(self.index, self.shares, sums);
        for (y, sums) in self.rows().zip(sums.chunks_mut(self.bins.tiles.stride)) {
            if self.view.view == View::Overdraw {
                for (pixel, sum) in pixels.iter_mut().zip(sums) {
                    *pixel = finish.heat(std::mem::take(sum)[0]);
                }
            } else {
                let glow = glow.map(|glow| glow_at(self.view, glow, y, widened, widened_rows));
                with_lanes!(simd, l => finish_row(l, &finish, y, bytemuck::cast_slice_mut(sums), glow, pixels));
            }
            write(y - self.rows().start, pixels);
        }
    }
}

/// Sums each square of `BLOCK` rows of `sums`.
fn add_blocks<const BLOCK: usize>(sums: &[[u16; 4]], texels: &mut [Vec3A]) {
    let (blocks, width) = (sums.as_chunks::<BLOCK>().0, texels.len());
    for (x, texel) in texels.iter_mut().enumerate() {
        let pixels = (0..BLOCK).flat_map(|row| blocks[row * width + x]);
        let sum: glam::IVec4 = pixels.map(|sum| glam::U16Vec4::from(sum).as_ivec4()).sum();
        *texel = Vec3A::from_vec4(sum.as_vec4());
    }
}

/// The two widened rows of the glow on either side of a row of pixels, each with its weight.
type GlowRows<'a> = [(&'a [f32], f32); 2];

/// `held` says which rows `widened` has now.
fn glow_at<'a>(
    view: &PointView,
    level: &GlowLevel,
    y: usize,
    widened: &'a mut [Box<[f32]>; 2],
    held: &mut [Option<usize>; 2],
) -> GlowRows<'a> {
    let texels_per_pixel = 1.0 / glow::block(view.quality) as f32;
    let (above, below, part) = glow::between((y as f32 + 0.5) * texels_per_pixel, level.size.y);
    for row in [above, below] {
        if held[row % 2].replace(row) != Some(row) {
            let (texels, channels) = (level.row(row), &mut widened[row % 2]);
            let stride = channels.len() / 3;
            for x in 0..stride {
                let (left, right, part) = glow::between((x as f32 + 0.5) * texels_per_pixel, level.size.x);
                let light = texels[left] + (texels[right] - texels[left]) * part;
                [channels[x], channels[stride + x], channels[2 * stride + x]] = light.to_array();
            }
        }
    }
    let gain = view.look.bloom * glow::GAIN;
    [(&widened[above % 2], gain * (1.0 - part)), (&widened[below % 2], gain * part)]
}

/// Finishes a row of `sums`, two words to a pixel, and leaves them zero.
#[inline(always)]
fn finish_row<L: Lanes>(
    l: L,
    finish: &Finish<'_>,
    y: usize,
    sums: &mut [u32],
    glow: Option<GlowRows<'_>>,
    pixels: &mut [u32],
) {
    let (zero, stride) = (l.word(0), pixels.len());
    let background = finish.pixels(l, finish.light(l, [zero; 3]), l.real(0.0));
    for (x, (sums, pixels)) in
        (0..).step_by(L::WIDTH).zip(sums.chunks_exact_mut(2 * L::WIDTH).zip(pixels.chunks_exact_mut(L::WIDTH)))
    {
        let (first, second) = sums.split_at_mut(L::WIDTH);
        let (low, high) = l.unzip(l.load(first), l.load(second));
        if glow.is_none() && l.bits(l.word_less(zero, low | high)) == 0 {
            l.store(background, pixels);
            continue;
        }
        l.store(zero, first);
        l.store(zero, second);
        let (mut light, mut dither) = (finish.light(l, [low & 0xffff, low >> 16, high & 0xffff]), l.real(0.0));
        if let Some([(above, upper), (below, lower)]) = glow {
            for (channel, light) in light.iter_mut().enumerate() {
                let at = channel * stride + x;
                *light = *light + l.load_reals(above, at) * upper + l.load_reals(below, at) * lower;
            }
            dither = finish.dither(l, x, y);
        }
        l.store(finish.pixels(l, light, dither), pixels);
    }
}
