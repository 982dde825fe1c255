//! How points are to be shown.

use std::ops::Range;

use glam::{Mat4, UVec2};

use crate::effect::{BlendSpace, Look};

/// The pixels of a tile, whose sums then stay in the cache. More tiles would share out better, but slow the binning.
const TILE_PIXELS: usize = 1 << 14;
/// A tile holds whole blocks of the glow's first level.
const FEWEST_TILE_ROWS: usize = 4;
/// A GPU copies rows that are a multiple of 256 bytes.
const ROW_ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Quality {
    Full,
    /// For adapters that draw on the CPU: bloom and tone mapping start off, and are coarser when on
    Cheap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Color,
    Luminance,
    /// How many quads cover each pixel.
    Overdraw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PointView {
    pub size: UVec2,
    /// World to clip space, with w = 1 where a world unit is `scale` pixels.
    pub projection: Mat4,
    pub scale: f32,
    pub look: Look,
    pub view: View,
    pub quality: Quality,
    pub dither: bool,
    /// The pixels' bytes are blue, green, red and alpha.
    pub is_bgra: bool,
}

impl PointView {
    /// Pixels from one row of the picture to the next.
    pub fn stride(&self) -> usize {
        stride_for(self.size)
    }

    /// The words that the picture takes.
    pub fn words(&self) -> usize {
        self.stride() * self.size.y as usize
    }

    pub fn blooms(&self) -> bool {
        self.look.bloom > 0.0 && self.view != View::Overdraw
    }

    pub(super) fn blends_light(&self) -> bool {
        self.look.space == BlendSpace::Linear
    }

    /// The fixed point of the 16-bit sums. Bloom and tone mapping see light far above white, so they
    /// trade precision for range.
    pub(super) fn units_per_light(&self) -> f32 {
        if self.look.bloom > 0.0 || self.look.tone_map { 1024.0 } else { 4096.0 }
    }
}

fn stride_for(size: UVec2) -> usize {
    (size.x as usize).next_multiple_of(ROW_ALIGNMENT)
}

/// A picture, cut into tiles of whole rows.
#[derive(Clone, Copy)]
pub(super) struct Tiles {
    pub size: UVec2,
    pub stride: usize,
    /// The rows of one tile: a power of two.
    pub rows: usize,
    pub count: usize,
}

impl Tiles {
    /// `None` if a tile's pixels cannot be numbered in 16 bits.
    pub fn new(size: UVec2) -> Option<Self> {
        let stride = stride_for(size);
        let rows = 1 << (TILE_PIXELS / stride).max(FEWEST_TILE_ROWS).ilog2();
        let tiles = Self { size, stride, rows, count: (size.y as usize).div_ceil(rows) };
        (tiles.pixels() <= 1 << 16).then_some(tiles)
    }

    pub fn pixels(self) -> usize {
        self.stride * self.rows
    }

    /// The rows of the picture that some tiles have.
    pub fn pixel_rows(self, tiles: Range<usize>) -> Range<usize> {
        let height = self.size.y as usize;
        height.min(tiles.start * self.rows)..height.min(tiles.end * self.rows)
    }
}
