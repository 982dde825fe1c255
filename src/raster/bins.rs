//! Which shapes touch which tile, in list order.
//!
//! Each block of the list sorts its own shapes by tile, so no two workers write one list, and a tile reads the blocks
//! in order. A *small* shape touches at most four tiles, and is listed for each of them. A *large* shape is listed
//! once, and every tile tests it, which costs little compared with painting it. So a block never needs more than four
//! entries for a shape.

use std::ops::Range;

use super::tiles::{Bounds, TILE_HEIGHT, TILE_WIDTH, Tiles};

pub(super) const ENTRIES_PER_SHAPE: usize = 4;

/// The length of one block's `starts`: a bin for each tile, a bin for the large shapes, and the end of the last bin.
pub(super) fn starts_per_block(tiles: Tiles) -> usize {
    tiles.count() + 2
}

/// The columns and the rows of the tiles that a small shape touches. Returns `None` for a large shape.
#[inline(always)]
fn tiles_of_small(bounds: Bounds) -> Option<[Range<usize>; 2]> {
    let across = usize::from(bounds.left) / TILE_WIDTH..usize::from(bounds.right).div_ceil(TILE_WIDTH);
    let down = usize::from(bounds.top) / TILE_HEIGHT..usize::from(bounds.bottom).div_ceil(TILE_HEIGHT);
    (across.len() <= 2 && down.len() <= 2).then_some([across, down])
}

#[inline(always)]
fn each_bin(tiles: Tiles, bounds: Bounds, mut visit: impl FnMut(usize)) {
    let Some([across, down]) = tiles_of_small(bounds) else { return visit(tiles.count()) };
    for row in down {
        for column in across.clone() {
            visit(row * tiles.across + column);
        }
    }
}

/// A counting sort of a block's shapes, whose `bounds` must not be empty.
pub(super) fn sort(tiles: Tiles, bounds: &[Bounds], starts: &mut [u32], entries: &mut [u32]) {
    starts.fill(0);
    // Each bin's start is stored one slot late. Filling the bin advances it to the next bin's start, which belongs
    // there.
    let next = &mut starts[1..];
    for &bounds in bounds {
        each_bin(tiles, bounds, |bin| next[bin] += 1);
    }
    let mut start = 0;
    for counter in &mut *next {
        start += std::mem::replace(counter, start);
    }
    for (shape, &bounds) in (0..).zip(bounds) {
        each_bin(tiles, bounds, |bin| {
            entries[next[bin] as usize] = shape;
            next[bin] += 1;
        });
    }
}

/// The shapes of one sorted block that touch one tile, in order.
pub(super) struct Touching<'a> {
    small: &'a [u32],
    large: &'a [u32],
    bounds: &'a [Bounds],
    tile: Bounds,
}

impl<'a> Touching<'a> {
    #[inline(always)]
    pub fn new(
        tiles: Tiles,
        (number, tile): (usize, Bounds),
        bounds: &'a [Bounds],
        starts: &[u32],
        entries: &'a [u32],
    ) -> Self {
        let bin = |bin: usize| &entries[starts[bin] as usize..starts[bin + 1] as usize];
        Self { small: bin(number), large: bin(tiles.count()), bounds, tile }
    }
}

impl Iterator for Touching<'_> {
    /// A shape's number in its block, and its pixels in the tile.
    type Item = (usize, Bounds);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            // Merges the two lists, each of which is in order.
            let is_large_next = match (self.large.first(), self.small.first()) {
                (Some(large), Some(small)) => large < small,
                (Some(_), None) => true,
                (None, _) => false,
            };
            let list = if is_large_next { &mut self.large } else { &mut self.small };
            let shape = *list.split_off_first()? as usize;
            let pixels = self.bounds[shape].within(self.tile);
            if !pixels.is_empty() {
                return Some((shape, pixels));
            }
        }
    }
}
