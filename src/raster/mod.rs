//! Draws particles as points on the CPU, for adapters that would do it more slowly on the same cores.
//!
//! Workers share one [`Rasterizer`] and go through these phases, with a barrier after each:
//!
//! 1. [`Splatter`]: each worker turns its particles into records, binned by the tile that they fall in.
//! 2. With bloom, [`Band::gather_glow`], and then [`Rasterizer::blur_glow`] on one worker.
//! 3. [`Band::compose`]: each sums the records of a band of tiles, and finishes them into 8-bit pixels.
//!
//! The sums are integers that saturate. They do not depend on order, and so nor does the picture.

mod band;
mod bins;
mod finish;
pub(crate) mod glow;
mod splat;
mod view;

use std::ops::Range;
use std::sync::{Mutex, RwLock};

use crossbeam_utils::CachePadded;
use glam::UVec2;

pub(crate) use self::band::Band;
use self::band::Scratch;
use self::bins::{Bins, Tiles};
use self::glow::Glow;
pub(crate) use self::splat::{Points, Splatter};
pub(crate) use self::view::{PointView, Quality, View};

/// A worker that panics ends the round for all, so no lock is taken after one.
const UNPOISONED: &str = "no phase follows a panic";

/// The memory for pictures of one size. Most of it is touched only as far as particles are alive.
pub(crate) struct Rasterizer {
    bins: Bins,
    scratch: Box<[CachePadded<Mutex<Scratch>>]>,
    glow: RwLock<Glow>,
}

impl Rasterizer {
    pub fn can_draw(size: UVec2) -> bool {
        Tiles::new(size).is_some()
    }

    /// For so many workers, whose particles lie within `rows` rows. `None` if the picture is too wide, or
    /// the system refuses the memory.
    pub fn new(size: UVec2, quality: Quality, rows: usize, workers: usize) -> Option<Self> {
        let tiles = Tiles::new(size)?;
        Some(Self {
            bins: Bins::new(tiles, rows, workers).ok()?,
            scratch: (0..workers).map(|_| Mutex::new(Scratch::new(tiles)).into()).collect(),
            glow: RwLock::new(Glow::new(size, quality)),
        })
    }

    pub fn size(&self) -> UVec2 {
        self.bins.tiles.size
    }

    pub fn workers(&self) -> usize {
        self.scratch.len()
    }

    /// Pixels from one row of the picture to the next.
    pub fn stride(&self) -> usize {
        self.bins.tiles.stride
    }

    /// The words that the picture takes.
    pub fn words(&self) -> usize {
        self.stride() * self.size().y as usize
    }

    /// Starts a worker's first phase. Its particles are no more than its rows, which are no other's.
    pub fn splatter<'a>(&'a self, view: &'a PointView, worker: usize, rows: Range<usize>) -> Splatter<'a> {
        Splatter::new(view, self.bins.writer(worker, rows.start))
    }

    /// The part of the picture that falls to a worker, once all of the `workers` have splatted.
    pub fn band<'a>(&'a self, view: &'a PointView, worker: usize, workers: usize) -> Band<'a> {
        Band::new(view, &self.bins, &self.glow, self.scratch[worker].lock().expect(UNPOISONED), worker, workers)
    }

    pub fn blur_glow(&self, view: &PointView) {
        self.glow.write().expect(UNPOISONED).blur(view);
    }
}

/// Two are the same only if they are the same memory.
impl PartialEq for Rasterizer {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Rasterizer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Rasterizer({})", self.size())
    }
}
