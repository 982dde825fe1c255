//! Turns particles into records: the whole light of each, on the one pixel under it.
//! `shaders/points.wgsl` has the twin.

use glam::{Vec2, Vec4};

use super::bins::BinWriter;
use super::finish::to_linear;
use super::view::{PointView, Tiles, View};
use crate::effect::appearance::twinkle;
use crate::effect::baked::Kind;
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::level::{SimdLevel, with_lanes};
use crate::math::triple::Triple;
use crate::math::{STEP_SECONDS, random};

/// Particles nearer the eye than this share of the focal distance are not drawn.
const NEAREST: f32 = 0.05;
/// Records made at a time: few enough to stay in the first-level cache.
const BLOCK: usize = 256;

/// Some particles of one kind, as columns of words. Each column goes on for a vector past `count`.
pub(crate) struct Points<'a> {
    pub kind: &'a Kind,
    pub count: usize,
    pub position: [&'a [u32]; 3],
    pub velocity: [&'a [u32]; 3],
    /// Without it, z is zero and its columns are not read.
    pub has_depth: bool,
    pub clock: &'a [u32],
    pub identity: &'a [u32],
    pub tint: Option<&'a [u32]>,
    pub scale: Option<&'a [u32]>,
    /// Steps from this state to the moment to show.
    pub lead: f32,
}

/// What the passes over a block leave for each other.
#[repr(align(64))]
struct Block {
    progress: [u32; BLOCK],
    color: [[u32; BLOCK]; 4],
    /// The records' tiles, low words and high words.
    records: [[u32; BLOCK + MAX_WIDTH]; 3],
}

pub(crate) struct Splatter<'a> {
    view: &'a PointView,
    writer: BinWriter<'a>,
    block: Block,
}

impl<'a> Splatter<'a> {
    pub(super) fn new(view: &'a PointView, writer: BinWriter<'a>) -> Self {
        Self { view, writer, block: Block { progress: [0; _], color: [[0; _]; 4], records: [[0; _]; 3] } }
    }

    pub fn splat(&mut self, simd: SimdLevel, points: &Points<'_>) {
        with_lanes!(simd, l => self.splat_with(l, points));
    }

    /// In several short loops: in one long one, the processor cannot overlap a vector's waits with the next's.
    #[inline(always)]
    fn splat_with<L: Lanes>(&mut self, l: L, points: &Points<'_>) {
        let (view, Block { progress, color, records: [tile, low, high] }) = (self.view, &mut self.block);
        let (lens, shine) = (Lens::new(view, self.writer.tiles(), points.has_depth), Shine::new(view, points.kind));
        for first in (0..points.count).step_by(BLOCK) {
            let vectors = (0..BLOCK.min(points.count - first)).step_by(L::WIDTH);
            for at in vectors.clone() {
                l.store_reals(progress_of(l, points, first + at), progress, at);
            }
            for at in vectors.clone() {
                let channels = color_of(l, points, first + at, l.load_reals(progress, at));
                for (channel, column) in channels.into_iter().zip(color.iter_mut()) {
                    l.store_reals(channel, column, at);
                }
            }
            let mut made = 0;
            for at in vectors {
                let (row, Kind { emitter, appearance, .. }) = (first + at, points.kind);
                let (spot, identity) = (lens.project(l, place(l, points, row)), l.load_words(points.identity, row));
                let mut side = appearance.size(l, emitter, identity, l.load_reals(progress, at)) * spot.nearness;
                if let Some(scales) = points.scale {
                    side = side * l.load_reals(scales, row);
                }
                let [red, green, blue] = shine.units(l, view, color, at, side * side, identity);
                let keep = l.first(points.count - row) & spot.is_seen;
                l.store(l.pack(spot.tile, keep), &mut tile[made..made + L::WIDTH]);
                l.store(l.pack(red | green << 16, keep), &mut low[made..made + L::WIDTH]);
                l.store(l.pack(blue | spot.pixel << 16, keep), &mut high[made..made + L::WIDTH]);
                made += l.bits(keep).count_ones() as usize;
            }
            self.writer.extend([&tile[..made], &low[..made], &high[..made]]);
        }
    }
}

/// In steps.
#[inline(always)]
fn age_of<L: Lanes>(l: L, points: &Points<'_>, row: usize) -> L::Real {
    l.count_to_real(l.load_words(points.clock, row) & 0xffff) + points.lead
}

#[inline(always)]
fn progress_of<L: Lanes>(l: L, points: &Points<'_>, row: usize) -> L::Real {
    // Lanes past the last particle hold anything, and must still come to a number.
    let life = l.max(l.count_to_real(l.load_words(points.clock, row) >> 16), l.real(1.0));
    l.min(age_of(l, points, row) / life, l.real(1.0))
}

#[inline(always)]
fn color_of<L: Lanes>(l: L, points: &Points<'_>, row: usize, progress: L::Real) -> [L::Real; 4] {
    let (Kind { emitter, appearance, .. }, identity) = (points.kind, l.load_words(points.identity, row));
    let mut color = appearance.color(l, emitter, identity, progress);
    if let Some(tints) = points.tint {
        for (channel, shift) in color.iter_mut().zip([0, 8, 16, 24]) {
            *channel = *channel * l.count_to_real((l.load_words(tints, row) >> shift) & 0xff) * (1.0 / 255.0);
        }
    }
    if emitter.flicker > 0.0 {
        color[3] = color[3] * twinkle(l, emitter.flicker, identity, age_of(l, points, row));
    }
    color
}

#[inline(always)]
fn load_triple<L: Lanes>(l: L, [x, y, z]: [&[u32]; 3], row: usize, has_z: bool) -> Triple<L> {
    Triple::new(l.load_reals(x, row), l.load_reals(y, row), if has_z { l.load_reals(z, row) } else { l.real(0.0) })
}

/// Between steps a particle moves on along its velocity, as far as its floor.
#[inline(always)]
fn place<L: Lanes>(l: L, points: &Points<'_>, row: usize) -> Triple<L> {
    let from = load_triple(l, points.position, row, points.has_depth);
    if points.lead == 0.0 {
        return from;
    }
    let mut to =
        from + load_triple(l, points.velocity, row, points.has_depth).times(l.real(points.lead * STEP_SECONDS));
    if let Some(floor) = &points.kind.emitter.floor {
        to.y = l.select(l.less(from.y, l.real(floor.y)), to.y, l.max(to.y, l.real(floor.y)));
    }
    to
}

/// Where a vector of particles falls in the picture.
struct Spot<L: Lanes> {
    is_seen: L::Mask,
    tile: L::Word,
    pixel: L::Word,
    /// 1 in the focal plane, and more towards the eye.
    nearness: L::Real,
}

struct Lens {
    /// From the world to x and y in pixels from the centre, before the division, and to w.
    rows: [Vec4; 3],
    /// The particles are flat and the camera faces them, so most of the terms are zero.
    is_head_on: bool,
    size: Vec2,
    tile_rows: f32,
    stride: f32,
}

impl Lens {
    fn new(view: &PointView, tiles: Tiles, has_depth: bool) -> Self {
        let (matrix, size) = (view.projection, tiles.size.as_vec2());
        let rows = [matrix.row(0) * (size.x / 2.0), matrix.row(1) * (size.y / -2.0), matrix.row(3)];
        let is_head_on = !has_depth && [rows[0].y, rows[1].x, rows[2].x, rows[2].y] == [0.0; 4];
        Self { rows, is_head_on, size, tile_rows: tiles.rows as f32, stride: tiles.stride as f32 }
    }

    #[inline(always)]
    fn along<L: Lanes>(&self, l: L, axis: usize, at: Triple<L>) -> L::Real {
        let row = self.rows[axis];
        if self.is_head_on {
            [at.x * row.x + row.w, at.y * row.y + row.w, l.real(row.w)][axis]
        } else {
            at.dot(Triple::splat(l, row.truncate())) + row.w
        }
    }

    #[inline(always)]
    fn project<L: Lanes>(&self, l: L, at: Triple<L>) -> Spot<L> {
        let w = self.along(l, 2, at);
        let nearness = if self.is_head_on { l.real(1.0 / self.rows[2].w) } else { l.real(1.0) / w };
        let x = l.floor(self.along(l, 0, at) * nearness + self.size.x / 2.0);
        let y = l.floor(self.along(l, 1, at) * nearness + self.size.y / 2.0);
        let across = l.less(l.real(-1.0), x) & l.less(x, l.real(self.size.x));
        let down = l.less(l.real(-1.0), y) & l.less(y, l.real(self.size.y));
        let tile = l.floor(y * (1.0 / self.tile_rows));
        Spot {
            is_seen: l.less(l.real(NEAREST), w) & across & down,
            tile: l.truncate(tile),
            pixel: l.truncate((y - tile * self.tile_rows) * self.stride + x),
            nearness,
        }
    }
}

/// What a particle's colour and area are multiplied by.
struct Shine([f32; 3]);

impl Shine {
    fn new(view: &PointView, kind: &Kind) -> Self {
        let (average, brightness) = (kind.appearance.average(), kind.emitter.brightness);
        let gain = if view.blends_light() { average.w * brightness } else { brightness.powf(1.0 / 2.2) };
        let area = view.scale * view.scale * kind.appearance.aspect;
        Self((average.truncate() * (gain * area * view.units_per_light())).into())
    }

    /// Red, green and blue, in the fixed point of the sums.
    #[inline(always)]
    fn units<L: Lanes>(
        &self,
        l: L,
        view: &PointView,
        color: &[[u32; BLOCK]; 4],
        at: usize,
        area: L::Real,
        identity: L::Word,
    ) -> [L::Word; 3] {
        let mut units = [l.word(1), l.word(0), l.word(0)];
        if view.view == View::Overdraw {
            return units;
        }
        // Rounding at random keeps the faintest particles from vanishing.
        let rounding = random::to_unit(l, identity);
        for channel in 0..3 {
            let mut light = l.load_reals(&color[channel], at) * l.load_reals(&color[3], at);
            if view.blends_light() {
                light = to_linear(l, view.quality, light);
            }
            let exact = light * area * self.0[channel] + rounding;
            units[channel] = l.truncate(l.min(exact, l.real(u16::MAX.into())));
        }
        units
    }
}
