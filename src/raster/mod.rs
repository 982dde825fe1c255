//! Draws particles as points on the CPU, for adapters that would do it more slowly on the same cores.
//!
//! 1. As a step packs its shares, a [`Splatter`] for each turns the particles into records, binned by tile.
//! 2. With bloom, phases of [`Rasterizer::finish`] gather the tiles' light and blur it, a level at a time.
//! 3. Its last phase sums each tile's records and finishes them into 8-bit pixels.
//!
//! The sums are integers that saturate. They do not depend on order, and so nor does the picture.

mod bins;
mod finish;
pub(crate) mod glow;
mod splat;
mod tile;
mod view;

use std::ops::Range;

use crossbeam_utils::CachePadded;
use glam::UVec2;

use self::bins::Bins;
use self::glow::Glow;
pub(crate) use self::splat::{Points, Splatter};
use self::tile::{Scratch, Tile};
use self::view::Tiles;
pub(crate) use self::view::{PointView, Quality, View};
use crate::sim::{Cost, Executor, SimdLevel};

const PIXEL_COST: Cost = Cost(4);

/// The memory for pictures of one size. Most of it is touched only as far as particles are alive.
pub(crate) struct Rasterizer {
    bins: Bins,
    quality: Quality,
    scratch: Box<[CachePadded<Scratch>]>,
    glow: Glow,
}

impl Rasterizer {
    pub fn can_draw(size: UVec2) -> bool {
        Tiles::new(size).is_some()
    }

    /// For so many workers, whose particles lie within `rows` rows. `None` if the picture is too wide, or
    /// the system refuses the memory.
    pub fn new(view: &PointView, rows: usize, workers: usize) -> Option<Self> {
        let tiles = Tiles::new(view.size)?;
        Some(Self {
            bins: Bins::new(tiles, rows, workers).ok()?,
            quality: view.quality,
            scratch: (0..workers).map(|_| Scratch::new(tiles).into()).collect(),
            glow: Glow::new(view.size, view.quality),
        })
    }

    pub fn serves(&self, view: &PointView, workers: usize) -> bool {
        self.bins.tiles.size == view.size && self.quality == view.quality && self.scratch.len() >= workers
    }

    /// For a share whose particles lie from `first_row` on, in rows that are no other's.
    pub fn splatter<'a>(&'a self, view: &'a PointView, share: usize, first_row: usize) -> Splatter<'a> {
        Splatter::new(view, self.bins.writer(share, first_row))
    }

    /// Finishes the picture that so many `shares` have splatted.
    ///
    /// `writer_for` is asked, in order, about each tile's rows of pixels. It returns a way to make what takes those
    /// rows, numbered from the tile's first, on the thread that finishes them.
    pub fn finish<Write: FnMut(usize, &[u32]), Open: FnOnce() -> Write + Send>(
        &mut self,
        view: &PointView,
        shares: usize,
        simd: SimdLevel,
        executor: &mut impl Executor,
        mut writer_for: impl FnMut(Range<usize>) -> Open,
    ) {
        let Self { bins, scratch, glow, .. } = self;
        let tiles = (0..bins.tiles.count).map(|index| Tile { view, bins, index, shares });
        executor.recruit(PIXEL_COST.times(view.words()));
        if view.blooms() {
            let rows = glow.gathered_rows(bins.tiles.rows / glow::gathered_block(view.quality) as usize);
            executor
                .run_with(scratch, tiles.clone().zip(rows), |scratch, (tile, rows)| tile.gather_glow(scratch, rows));
            glow.blur(view, executor, scratch, |scratch| &mut scratch.texels);
            for scratch in &mut scratch[..executor.speeds().len()] {
                scratch.forget_glow();
            }
        }
        let glow = view.blooms().then(|| glow.first());
        executor.run_with(scratch, tiles.map(|tile| (writer_for(tile.rows()), tile)), |scratch, (open, tile)| {
            tile.compose(simd, scratch, glow, &mut open());
        });
    }

    /// The rows of pixels that are dealt to one of so many workers. With more workers than tiles, some have none.
    pub fn band(&self, worker: usize, workers: usize) -> Range<usize> {
        let tiles = self.bins.tiles;
        let workers = workers.min(tiles.count);
        tiles.pixel_rows(worker * tiles.count / workers..(worker + 1) * tiles.count / workers)
    }
}
