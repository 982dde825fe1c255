//! One worker's rows of the picture: their records summed a tile at a time, and finished.

use std::ops::Range;
use std::sync::{MutexGuard, PoisonError, RwLock};

use glam::Vec3A;

use super::bins::{Bins, Tiles};
use super::finish::Finish;
use super::glow::{self, Glow, GlowLevel};
use super::view::{PointView, View};
use crate::math::lanes::Lanes;
use crate::math::level::{SimdLevel, with_lanes};

/// A worker's own memory. The sums are zero between tiles.
pub(super) struct Scratch {
    sums: Box<[[u16; 4]]>,
    pixels: Box<[u32]>,
    texels: Box<[Vec3A]>,
    /// An even and an odd row of the glow at the picture's width, a channel after another.
    widened: [Box<[f32]>; 2],
}

impl Scratch {
    pub fn new(tiles: Tiles) -> Self {
        Self {
            sums: bytemuck::zeroed_slice_box(tiles.pixels()),
            pixels: bytemuck::zeroed_slice_box(tiles.stride),
            texels: bytemuck::zeroed_slice_box(tiles.stride),
            widened: [(); 2].map(|()| bytemuck::zeroed_slice_box(3 * tiles.stride)),
        }
    }
}

pub(crate) struct Band<'a> {
    view: &'a PointView,
    bins: &'a Bins,
    glow: &'a RwLock<Glow>,
    scratch: MutexGuard<'a, Scratch>,
    workers: usize,
    tiles: Range<usize>,
}

impl<'a> Band<'a> {
    /// Every worker cuts the picture at the same places, into bands that should take equally long.
    pub(super) fn new(
        view: &'a PointView,
        bins: &'a Bins,
        glow: &'a RwLock<Glow>,
        scratch: MutexGuard<'a, Scratch>,
        worker: usize,
        workers: usize,
    ) -> Self {
        // Adding a record takes about as long as finishing a pixel.
        let costs = (0..bins.tiles.count).map(|tile| (bins.count(tile, workers) + bins.tiles.pixels()) as u64);
        let total: u64 = costs.clone().sum();
        let middles = costs.scan(0, |before, cost| Some(std::mem::replace(before, *before + cost) + cost / 2));
        let mut tiles = 0..0;
        for owner in middles.map(|middle| (middle * workers as u64 / total) as usize) {
            tiles = tiles.start + usize::from(owner < worker)..tiles.end + usize::from(owner <= worker);
        }
        Self { view, bins, glow, scratch, workers, tiles }
    }

    fn rows_of(&self, tiles: Range<usize>) -> Range<usize> {
        let Tiles { size, rows, .. } = self.bins.tiles;
        (tiles.start * rows).min(size.y as usize)..(tiles.end * rows).min(size.y as usize)
    }

    /// Its rows of pixels. With more workers than tiles, some bands have none.
    pub fn rows(&self) -> Range<usize> {
        self.rows_of(self.tiles.clone())
    }

    /// Shrinks the band's light into its part of the glow's source.
    pub fn gather_glow(&mut self) {
        let (view, stride) = (self.view, self.bins.tiles.stride);
        let block = glow::gathered_block(view.quality) as usize;
        let light_per_unit = 1.0 / (view.units_per_light() * (block * block) as f32);
        for tile in self.tiles.clone() {
            let rows = self.rows_of(tile..tile + 1);
            let Scratch { sums, texels, .. } = &mut *self.scratch;
            self.bins.add_up(tile, self.workers, sums);
            for (y, sums) in (rows.start / block..rows.end.div_ceil(block)).zip(sums.chunks_mut(stride * block)) {
                let texels = &mut texels[..stride / block];
                if block == 4 {
                    add_blocks::<4>(sums, texels)
                } else {
                    add_blocks::<1>(sums, texels)
                }
                sums.fill([0; 4]);
                for texel in texels.iter_mut() {
                    *texel *= light_per_unit;
                }
                let mut glow = self.glow.write().unwrap_or_else(PoisonError::into_inner);
                let level = glow.gathered();
                if y < level.size.y as usize {
                    let row = level.row_mut(y);
                    row.copy_from_slice(&texels[..row.len()]);
                }
            }
        }
    }

    /// Hands each finished row of pixels to `write`, with its number.
    pub fn compose(&mut self, simd: SimdLevel, write: &mut dyn FnMut(usize, &[u32])) {
        let (finish, stride) = (Finish::new(self.view), self.bins.tiles.stride);
        let glow = self.view.blooms().then(|| self.glow.read().unwrap_or_else(PoisonError::into_inner));
        let mut widened_rows = [None; 2];
        for tile in self.tiles.clone() {
            let rows = self.rows_of(tile..tile + 1);
            let Scratch { sums, pixels, widened, .. } = &mut *self.scratch;
            self.bins.add_up(tile, self.workers, sums);
            for (y, sums) in rows.zip(sums.chunks_mut(stride)) {
                if self.view.view == View::Overdraw {
                    pixels.iter_mut().zip(sums).for_each(|(pixel, sum)| *pixel = finish.heat(std::mem::take(sum)[0]));
                } else {
                    let glow =
                        glow.as_ref().map(|glow| glow_at(self.view, glow.first(), y, widened, &mut widened_rows));
                    with_lanes!(simd, l => finish_row(l, &finish, y, bytemuck::cast_slice_mut(sums), glow, pixels));
                }
                write(y, pixels);
            }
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
