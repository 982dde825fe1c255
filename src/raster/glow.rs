//! Bloom: ever smaller blurred copies of the picture, added up. `shaders/post.wgsl` has the twin.

use std::slice::ChunksMut;

use glam::{UVec2, Vec3A};

use super::finish::to_linear;
use super::view::{PointView, Quality};
use crate::math::lanes::Scalar;
use crate::sim::Executor;

/// Makes `bloom = 1` a strong glow, but not a fog.
pub(crate) const GAIN: f32 = 0.4;
/// The blur stops halving at about this many texels across the shorter side.
const COARSEST: u32 = 8;
/// How far out, in source texels, a blur takes its bilinear taps on the way down and on the way up.
const SHRINK_REACH: f32 = 0.85;
const SPREAD_REACH: f32 = 0.6;
/// Wider levels count for less, which gives a tight core and a faint halo.
const SPREAD_WEIGHT: f32 = 0.8;

/// The texels that one block of a blur makes.
const BLOCK_TEXELS: usize = 2048;

/// The side of the block of pixels that a texel of the first level stands for.
pub(super) fn block(quality: Quality) -> u32 {
    if quality == Quality::Cheap { 4 } else { 2 }
}

/// The side of the blocks of pixels that are summed before the blur. A texel of the first level has the light of
/// four pixels across, so at full quality neighbours overlap and no sum serves them both.
pub(super) fn gathered_block(quality: Quality) -> u32 {
    if quality == Quality::Cheap { 4 } else { 1 }
}

/// The size of each level for a picture, largest first.
pub(crate) fn sizes(picture: UVec2, quality: Quality) -> impl Iterator<Item = UVec2> {
    let first = (picture / block(quality)).max(UVec2::ONE);
    std::iter::successors(Some(first), |size| (size.min_element() >= 2 * COARSEST).then_some(size / 2))
}

pub(super) struct GlowLevel {
    pub size: UVec2,
    texels: Box<[Vec3A]>,
}

impl GlowLevel {
    pub fn row(&self, y: usize) -> &[Vec3A] {
        &self.texels[y * self.size.x as usize..][..self.size.x as usize]
    }

    /// Its rows, in blocks of so many.
    fn blocks(&mut self, rows: usize) -> impl Iterator<Item = ChunksMut<'_, Vec3A>> {
        let width = self.size.x as usize;
        self.texels.chunks_mut(rows * width).map(move |block| block.chunks_mut(width))
    }
}

/// The texels, and their weights, of which one texel of another level is made along one axis.
type Taps = [(u32, f32); 4];

/// The two texels of `count` on either side of a place, and how far it is from the first to the second.
pub(super) fn between(place: f32, count: u32) -> (usize, usize, f32) {
    let place = (place - 0.5).clamp(0.0, (count - 1) as f32);
    let before = place as usize;
    (before, (before + 1).min(count as usize - 1), place - before as f32)
}

/// The way from one level to the next, along x and along y.
struct Blur([Vec<Taps>; 2]);

impl Blur {
    fn new(from: UVec2, to: UVec2, reach: f32) -> Self {
        Self([0, 1].map(|axis| {
            let taps = |texel: u32| {
                let centre = (texel as f32 + 0.5) * from[axis] as f32 / to[axis] as f32;
                let [(a, b, left), (c, d, right)] = [-reach, reach].map(|out| between(centre + out, from[axis]));
                [(a, 1.0 - left), (b, left), (c, 1.0 - right), (d, right)].map(|tap| (tap.0 as u32, tap.1 / 2.0))
            };
            (0..to[axis]).map(taps).collect()
        }))
    }

    /// A phase that has `merge` put a blurred texel of `from` in each texel of `to`.
    fn apply<S: Send>(
        &self,
        from: &GlowLevel,
        to: &mut GlowLevel,
        workers: &mut BlurWorkers<'_, impl Executor, S>,
        merge: impl Fn(&mut Vec3A, Vec3A) + Sync,
    ) {
        let Self([across, down]) = self;
        let line_of = workers.line_of;
        let rows = BLOCK_TEXELS.div_ceil(to.size.x as usize);
        workers.executor.run_with(workers.scratch, to.blocks(rows).zip(down.chunks(rows)), |scratch, (rows, taps)| {
            let line = &mut line_of(scratch)[..from.size.x as usize];
            for (row, taps) in rows.zip(taps) {
                let [a, b, c, d] = taps.map(|(row, _)| &from.row(row as usize)[..line.len()]);
                for (x, texel) in line.iter_mut().enumerate() {
                    *texel = a[x] * taps[0].1 + b[x] * taps[1].1 + c[x] * taps[2].1 + d[x] * taps[3].1;
                }
                for (texel, taps) in row.iter_mut().zip(across) {
                    merge(texel, taps.iter().map(|&(x, weight)| line[x as usize] * weight).sum());
                }
            }
        });
    }
}

/// Who blurs, and where in its scratch each worker has room for a line of texels.
struct BlurWorkers<'a, E, S> {
    executor: &'a mut E,
    scratch: &'a mut [S],
    line_of: fn(&mut S) -> &mut [Vec3A],
}

pub(super) struct Glow {
    /// The mean light of each block of pixels, and the way from that to the first level.
    gathered: (GlowLevel, Blur),
    levels: Vec<GlowLevel>,
    /// From each level to the next smaller one, and back.
    blurs: Vec<[Blur; 2]>,
}

impl Glow {
    pub fn new(picture: UVec2, quality: Quality) -> Self {
        let level =
            |size: UVec2| GlowLevel { size, texels: bytemuck::zeroed_slice_box(size.element_product() as usize) };
        let levels: Vec<_> = sizes(picture, quality).map(level).collect();
        let blurs = levels.array_windows().map(|[larger, smaller]| {
            [Blur::new(larger.size, smaller.size, SHRINK_REACH), Blur::new(smaller.size, larger.size, SPREAD_REACH)]
        });
        let gathered = (picture / gathered_block(quality)).max(UVec2::ONE);
        let reach = if quality == Quality::Cheap { 0.0 } else { 1.0 };
        Self { gathered: (level(gathered), Blur::new(gathered, levels[0].size, reach)), blurs: blurs.collect(), levels }
    }

    pub fn first(&self) -> &GlowLevel {
        &self.levels[0]
    }

    /// The rows of the blur's source, in blocks of so many.
    pub fn gathered_rows(&mut self, rows: usize) -> impl Iterator<Item = ChunksMut<'_, Vec3A>> {
        self.gathered.0.blocks(rows)
    }

    /// Makes the first level from what was gathered, with the blurred smaller ones added.
    pub fn blur<S: Send>(
        &mut self,
        view: &PointView,
        executor: &mut impl Executor,
        scratch: &mut [S],
        line_of: fn(&mut S) -> &mut [Vec3A],
    ) {
        let workers = &mut BlurWorkers { executor, scratch, line_of };
        let (gathered, soften) = &self.gathered;
        soften.apply(gathered, &mut self.levels[0], workers, |texel, light| *texel = glowing(view, light));
        for (index, [shrink, _]) in self.blurs.iter().enumerate() {
            let (larger, smaller) = self.levels.split_at_mut(index + 1);
            shrink.apply(&larger[index], &mut smaller[0], workers, |texel, light| *texel = light);
        }
        for (index, [_, spread]) in self.blurs.iter().enumerate().rev() {
            let (larger, smaller) = self.levels.split_at_mut(index + 1);
            spread.apply(&smaller[0], &mut larger[index], workers, |texel, light| *texel += light * SPREAD_WEIGHT);
        }
    }
}

/// What glows of some light.
fn glowing(view: &PointView, mut light: Vec3A) -> Vec3A {
    if !view.blends_light() {
        // Display values add up far faster than light does, so only what the screen can show glows.
        light = (light / light.max_element().max(1.0)).map(|display| to_linear(Scalar, view.quality, display));
    }
    // Dim things, such as smoke, glow less than in proportion.
    light * ((light.max_element() + 0.05) / (light.max_element() + 0.3))
}
