//! Bloom: a pyramid of ever smaller blurred copies of the picture, added up. `shaders/post.wgsl` does the same on the
//! GPU, where two bilinear taps along each axis give each set of weights below.

use std::io;

use glam::UVec2;

use super::light::{StoredTile, TiledImage};
use super::tiles::{TILE_WIDTH, stride_for};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::level::with_lanes;
use crate::math::srgb::to_linear;
use crate::platform::pages::Pages;
use crate::sim::{Executor, SimdLevel};

/// Makes `bloom = 1` a strong glow, but not a fog.
pub(crate) const GAIN: f32 = 0.4;
/// The blur stops halving at about this many texels across the shorter side.
const COARSEST: u32 = 8;
/// Light is clamped to this before it is blurred.
const BRIGHTEST: f32 = 64.0;
/// A soft threshold: the share of a pixel that glows is (peak + offset) / (peak + knee).
const THRESHOLD_OFFSET: f32 = 0.05;
const THRESHOLD_KNEE: f32 = 0.3;
/// The texels that one block of a phase makes.
const BLOCK_TEXELS: usize = 1024;

/// Downsampling filters along one axis. They weigh the two texels under the new one, and a neighbour on each side.
/// `GATHER` makes the first level from the picture, and `SHRINK` makes the others.
const GATHER: [f32; 4] = [0.25; 4];
const SHRINK: [f32; 4] = [0.175, 0.325, 0.325, 0.175];
/// Upsampling filters along one axis. They weigh the nearer neighbour, the texel that the new one lies in, and the
/// farther neighbour.
const SPREAD: [f32; 3] = [0.425, 0.4, 0.175];
const BILINEAR: [f32; 3] = [0.25, 0.75, 0.0];
/// Wider levels count for less, which gives a tight core and a faint halo.
const SPREAD_WEIGHT: f32 = 0.8;

/// The size of each level for a picture, largest first.
pub(crate) fn sizes(picture: UVec2) -> impl Iterator<Item = UVec2> {
    let half = |size: UVec2| (size + 1) / 2;
    std::iter::successors(Some(half(picture)), move |&size| (size.min_element() >= 2 * COARSEST).then(|| half(size)))
}

/// A worker's scratch row for each channel. Each has one texel of padding before it, and more after it.
pub(super) struct ScratchRows([Box<[f32]>; 3]);

impl ScratchRows {
    pub fn new(picture: UVec2) -> Self {
        Self([(); 3].map(|()| vec![0.0; stride_for(picture) + 8 * MAX_WIDTH].into()))
    }
}

/// Repeats the first and the last of a `line`'s `count` texels outwards.
#[inline(always)]
fn clamp_ends(line: &mut [f32], count: usize) {
    line[0] = line[1];
    line[count + 1] = line[count];
    line[count + 2] = line[count];
}

/// Downsamples a `line`. Returns a vector of the smaller level's texels, from its column `x` on.
#[inline(always)]
fn halved<L: Lanes>(l: L, line: &[f32], x: usize, weights: [f32; 4]) -> L::Real {
    let words: &[u32] = bytemuck::cast_slice(line);
    let (a, b) = l.unzip(l.load_words(words, 2 * x), l.load_words(words, 2 * x + L::WIDTH));
    let (c, d) = l.unzip(l.load_words(words, 2 * x + 2), l.load_words(words, 2 * x + 2 + L::WIDTH));
    (l.as_real(a) + l.as_real(d)) * weights[0] + (l.as_real(b) + l.as_real(c)) * weights[1]
}

/// Upsamples the vector of a `line`'s texels from `x` on, which gives two vectors.
#[inline(always)]
fn doubled<L: Lanes>(l: L, line: &[f32], x: usize, [near, own, far]: [f32; 3]) -> [L::Real; 2] {
    let before = l.load_reals(line, x);
    let middle = l.load_reals(line, x + 1) * own;
    let after = l.load_reals(line, x + 2);
    let (first, second) =
        l.zip(l.as_word(before * near + middle + after * far), l.as_word(after * near + middle + before * far));
    [l.as_real(first), l.as_real(second)]
}

/// One level of the pyramid. Each row holds all its red values, then its green and then its blue.
pub(super) struct Level {
    size: UVec2,
    /// The distance from one channel to the next. Texels past the level's width hold garbage.
    stride: usize,
    texels: Pages<f32>,
}

impl Level {
    fn new(size: UVec2) -> io::Result<Self> {
        let stride = (size.x as usize).next_multiple_of(2 * MAX_WIDTH);
        Ok(Self { size, stride, texels: Pages::huge_at_first(3 * stride * size.y as usize, 0)? })
    }

    /// One channel of a row. `y` is clamped to the level.
    #[inline(always)]
    fn row(&self, y: isize, channel: usize) -> &[f32] {
        let y = y.clamp(0, self.size.y as isize - 1) as usize;
        &self.texels[(3 * y + channel) * self.stride..][..self.stride]
    }

    /// Runs a phase that calls `fill` with each row and its number.
    fn fill_rows<S: Send>(
        &mut self,
        executor: &mut impl Executor,
        scratch: &mut [S],
        fill: impl Fn(&mut S, usize, &mut [f32]) + Sync,
    ) {
        let row_length = 3 * self.stride;
        let rows = BLOCK_TEXELS.div_ceil(self.stride);
        let blocks = (0..).step_by(rows).zip(self.texels.chunks_mut(rows * row_length));
        executor.run_with(scratch, blocks, |scratch, (first, rows)| {
            for (y, row) in (first..).zip(rows.chunks_mut(row_length)) {
                fill(scratch, y, row);
            }
        });
    }

    #[inline(always)]
    fn shrink_into<L: Lanes>(&self, l: L, ScratchRows([line, ..]): &mut ScratchRows, y: usize, row: &mut [f32]) {
        let stride = row.len() / 3;
        for (channel, row) in row.chunks_mut(stride).enumerate() {
            let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| self.row(2 * y as isize + offset, channel));
            for x in (0..self.stride).step_by(L::WIDTH) {
                let outer = l.load_reals(a, x) + l.load_reals(d, x);
                let inner = l.load_reals(b, x) + l.load_reals(c, x);
                l.store_reals(outer * SHRINK[0] + inner * SHRINK[1], line, x + 1);
            }
            clamp_ends(line, self.size.x as usize);
            for x in (0..stride).step_by(L::WIDTH) {
                l.store_reals(halved(l, line, x, SHRINK), row, x);
            }
        }
    }

    /// Fills a `line` with what lies under row `y` of the next larger level, times a `gain`.
    #[inline(always)]
    fn line_under<L: Lanes>(&self, l: L, y: usize, channel: usize, weights: [f32; 3], gain: f32, line: &mut [f32]) {
        let towards = if y.is_multiple_of(2) { -1 } else { 1 };
        let [near, own, far] = [towards, 0, -towards].map(|offset| self.row((y / 2) as isize + offset, channel));
        let weights = weights.map(|weight| weight * gain);
        for x in (0..self.stride).step_by(L::WIDTH) {
            let mixed = l.load_reals(near, x) * weights[0] + l.load_reals(own, x) * weights[1];
            l.store_reals(mixed + l.load_reals(far, x) * weights[2], line, x + 1);
        }
        clamp_ends(line, self.size.x as usize);
    }

    #[inline(always)]
    fn spread_into<L: Lanes>(&self, l: L, ScratchRows([line, ..]): &mut ScratchRows, y: usize, row: &mut [f32]) {
        let stride = row.len() / 3;
        for (channel, row) in row.chunks_mut(stride).enumerate() {
            self.line_under(l, y, channel, SPREAD, SPREAD_WEIGHT, line);
            for x in (0..stride).step_by(2 * L::WIDTH) {
                for (at, light) in [x, x + L::WIDTH].into_iter().zip(doubled(l, line, x / 2, SPREAD)) {
                    l.store_reals(l.load_reals(row, at) + light, row, at);
                }
            }
        }
    }

    /// Prepares the glow under row `y` of the picture, times a `gain`. Call it only on the first level.
    #[inline(always)]
    pub fn under_row<'a, L: Lanes>(&self, l: L, y: usize, gain: f32, lines: &'a mut ScratchRows) -> GlowRow<'a> {
        for (channel, line) in lines.0.iter_mut().enumerate() {
            self.line_under(l, y, channel, BILINEAR, gain, line);
        }
        GlowRow { lines, texels: self.size.x as usize }
    }
}

/// The glow under one row of the picture.
pub(super) struct GlowRow<'a> {
    lines: &'a ScratchRows,
    texels: usize,
}

impl GlowRow<'_> {
    /// Whether the glow is above `faintest` anywhere under one tile's width of pixels from `x` on.
    #[inline(always)]
    pub fn shows<L: Lanes>(&self, l: L, x: usize, faintest: f32) -> bool {
        let [red, green, blue] = &self.lines.0;
        let end = self.texels.min((x + TILE_WIDTH) / 2);
        let mut is_seen = l.mask(false);
        for at in (x / 2..end).step_by(L::WIDTH) {
            let green_or_blue = l.greater(l.load_reals(green, at + 1), l.load_reals(blue, at + 1));
            let peak = l.greater(l.load_reals(red, at + 1), green_or_blue);
            is_seen = is_seen | (l.first(end - at) & l.less(l.real(faintest), peak));
        }
        l.bits(is_seen) != 0
    }

    /// Upsamples each channel, for one tile's width of pixels from `x` on.
    #[inline(always)]
    pub fn widen<L: Lanes>(&self, l: L, x: usize, glow: &mut [[f32; TILE_WIDTH]; 3]) {
        for (line, glow) in self.lines.0.iter().zip(glow) {
            for at in (0..TILE_WIDTH).step_by(2 * L::WIDTH) {
                let [first, second] = doubled(l, line, (x + at) / 2, BILINEAR);
                l.store_reals(first, glow, at);
                l.store_reals(second, glow, at + L::WIDTH);
            }
        }
    }
}

pub(super) struct Glow {
    levels: Vec<Level>,
}

impl Glow {
    pub fn new(picture: UVec2) -> io::Result<Self> {
        Ok(Self { levels: sizes(picture).map(Level::new).collect::<Result<_, _>>()? })
    }

    /// Blurs the picture's `light`, a phase for each level on the way down and up, and returns the first level.
    pub fn blur<S: AsMut<ScratchRows> + Send>(
        &mut self,
        simd: SimdLevel,
        light: &TiledImage,
        blends_light: bool,
        executor: &mut impl Executor,
        scratch: &mut [S],
    ) -> &Level {
        self.levels[0].fill_rows(executor, scratch, |scratch, y, row| {
            with_lanes!(simd, l => gather(l, light, blends_light, scratch.as_mut(), y, row));
        });
        for smaller in 1..self.levels.len() {
            let [larger, smaller] = self.levels.get_disjoint_mut([smaller - 1, smaller]).expect("two levels");
            smaller.fill_rows(executor, scratch, |scratch, y, row| {
                with_lanes!(simd, l => larger.shrink_into(l, scratch.as_mut(), y, row));
            });
        }
        for smaller in (1..self.levels.len()).rev() {
            let [larger, smaller] = self.levels.get_disjoint_mut([smaller - 1, smaller]).expect("two levels");
            larger.fill_rows(executor, scratch, |scratch, y, row| {
                with_lanes!(simd, l => smaller.spread_into(l, scratch.as_mut(), y, row));
            });
        }
        &self.levels[0]
    }
}

/// Makes row `y` of the first level, from four rows of the picture.
#[inline(always)]
fn gather<L: Lanes>(
    l: L,
    light: &TiledImage,
    blends_light: bool,
    ScratchRows(lines): &mut ScratchRows,
    y: usize,
    row: &mut [f32],
) {
    let size = light.tiles.size;
    let rows = [-1, 0, 1, 2].map(|offset| (2 * y as isize + offset).clamp(0, size.y as isize - 1) as usize);
    let is_dark = rows.iter().all(|&y| light.along_row(y).all(|tile| tile.is_none()));
    if is_dark {
        row.fill(0.0);
        return;
    }
    for first in (0..size.x as usize).step_by(TILE_WIDTH) {
        let tiles = rows.map(|y| light.tile(light.tiles.at(first, y)));
        for x in (first..first + TILE_WIDTH).step_by(L::WIDTH) {
            let mut sums = [l.real(0.0); 3];
            for (tile, y) in tiles.into_iter().zip(rows) {
                let Some(tile) = tile else { continue };
                for (sum, light) in sums.iter_mut().zip(tile.load(l, StoredTile::index_of(x, y))) {
                    *sum = *sum + l.min(light, l.real(BRIGHTEST));
                }
            }
            for (line, sum) in lines.iter_mut().zip(sums) {
                l.store_reals(sum * GATHER[0], line, x + 1);
            }
        }
    }
    for line in lines.iter_mut() {
        clamp_ends(line, size.x as usize);
    }
    let stride = row.len() / 3;
    for x in (0..stride).step_by(L::WIDTH) {
        let light = [halved(l, &lines[0], x, GATHER), halved(l, &lines[1], x, GATHER), halved(l, &lines[2], x, GATHER)];
        for (channel, light) in glowing(l, light, blends_light).into_iter().enumerate() {
            l.store_reals(light, row, channel * stride + x);
        }
    }
}

/// The bright pass: the part of a colour that glows, in linear light.
#[inline(always)]
fn glowing<L: Lanes>(l: L, [mut red, mut green, mut blue]: [L::Real; 3], blends_light: bool) -> [L::Real; 3] {
    if !blends_light {
        // Display values add up far faster than light does, so only what the screen can show glows.
        let shown = l.real(1.0) / l.greater(l.greater(red, green), l.greater(blue, l.real(1.0)));
        [red, green, blue] = [to_linear(l, red * shown), to_linear(l, green * shown), to_linear(l, blue * shown)];
    }
    // Dim things, such as smoke, glow less than in proportion.
    let peak = l.greater(red, l.greater(green, blue));
    let share = (peak + THRESHOLD_OFFSET) / (peak + THRESHOLD_KNEE);
    [red * share, green * share, blue * share]
}
