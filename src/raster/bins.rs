//! Records of light, in a list for each worker and tile.
//!
//! A record is four 16-bit numbers: red, green, blue, and a pixel of its tile. A list is a chain of
//! chunks from the worker's own part of one pool, so appending needs no atomic operation. The words are
//! atomics only so that they can be shared without `unsafe`: every access is a plain move, and the
//! barrier between phases orders them.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fearless_simd::{Level, Simd, SimdBase, SimdInt, SimdInto, dispatch, u16x8};
use glam::UVec2;

use crate::pages::{Pages, prefetch};

/// The pixels of a tile, whose sums then stay in the second-level cache.
const TILE_PIXELS: usize = 1 << 15;
/// A tile holds whole blocks of the glow's first level.
const FEWEST_TILE_ROWS: usize = 4;
/// A GPU copies rows that are a multiple of 256 bytes.
const ROW_ALIGNMENT: usize = 64;
const CHUNK: usize = 1024;
/// How many records ahead a list's cache line is asked for. Otherwise each line stalls the stores behind it.
const AHEAD: usize = 24;
/// Keeps one worker's lists off the cache lines of the next one's.
const PADDING: usize = 8;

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
        let stride = (size.x as usize).next_multiple_of(ROW_ALIGNMENT);
        let rows = 1 << (TILE_PIXELS / stride).max(FEWEST_TILE_ROWS).ilog2();
        let tiles = Self { size, stride, rows, count: (size.y as usize).div_ceil(rows) };
        (tiles.pixels() <= 1 << 16).then_some(tiles)
    }

    pub fn pixels(self) -> usize {
        self.stride * self.rows
    }
}

#[derive(Default)]
struct List {
    /// The place after its last record, or 0 while it has none.
    end: AtomicUsize,
    chunks: AtomicUsize,
}

pub(super) struct Bins {
    pub tiles: Tiles,
    records: Pages<AtomicU64>,
    /// For each chunk, where its list ended before it.
    links: Box<[AtomicUsize]>,
    lists: Box<[List]>,
}

impl Bins {
    pub fn new(tiles: Tiles, rows: usize, workers: usize) -> io::Result<Self> {
        let chunks = first_chunk(tiles, workers, rows);
        Ok(Self {
            tiles,
            records: Pages::new(chunks * CHUNK)?,
            links: bytemuck::zeroed_slice_box(chunks),
            lists: (0..workers * (tiles.count + PADDING)).map(|_| List::default()).collect(),
        })
    }

    fn lists_of(&self, worker: usize) -> &[List] {
        &self.lists[worker * (self.tiles.count + PADDING)..][..self.tiles.count]
    }

    /// Empties a worker's lists, for particles that lie from `first_row` on.
    pub fn writer(&self, worker: usize, first_row: usize) -> Writer<'_> {
        let lists = self.lists_of(worker);
        lists.iter().flat_map(|list| [&list.end, &list.chunks]).for_each(|word| word.store(0, Relaxed));
        Writer { bins: self, lists, next_chunk: first_chunk(self.tiles, worker, first_row) }
    }

    /// The records that so many workers have put in a tile.
    pub fn count(&self, tile: usize, workers: usize) -> usize {
        let length = |list: &List| list.chunks.load(Relaxed) * CHUNK - list.end.load(Relaxed).wrapping_neg() % CHUNK;
        (0..workers).map(|worker| length(&self.lists_of(worker)[tile])).sum()
    }

    /// Adds each record of a tile to its pixel. The fourth number of a sum means nothing.
    pub fn add_up(&self, tile: usize, workers: usize, sums: &mut [[u16; 4]]) {
        dispatch!(Level::baseline(), simd => self.add_up_with(simd, tile, workers, sums));
    }

    #[inline(always)]
    fn add_up_with<S: Simd>(&self, simd: S, tile: usize, workers: usize, sums: &mut [[u16; 4]]) {
        let (records, widen) =
            (&*self.records, |four: u64| -> u16x8<S> { bytemuck::cast::<_, [u16; 8]>([four, 0]).simd_into(simd) });
        for worker in 0..workers {
            let mut end = self.lists_of(worker)[tile].end.load(Relaxed);
            while end > 0 {
                let (chunk, link) = ((end - 1) / CHUNK, self.links[(end - 1) / CHUNK].load(Relaxed));
                for (next, record) in (link.saturating_sub(CHUNK)..).zip(&records[chunk * CHUNK..end]) {
                    prefetch(records, next);
                    let record = record.load(Relaxed);
                    let sum = &mut sums[(record >> 48) as usize];
                    let added = widen(bytemuck::cast(*sum)).saturating_add(widen(record));
                    sum.copy_from_slice(&added.as_slice()[..4]);
                }
                end = link;
            }
        }
    }
}

/// Each earlier worker may have a record for each of its rows, and a chunk partly filled for each tile.
fn first_chunk(tiles: Tiles, worker: usize, first_row: usize) -> usize {
    first_row / CHUNK + worker * (tiles.count + 1)
}

/// One worker's lists, open for appending.
pub(super) struct Writer<'a> {
    bins: &'a Bins,
    lists: &'a [List],
    next_chunk: usize,
}

impl Writer<'_> {
    pub fn tiles(&self) -> Tiles {
        self.bins.tiles
    }

    /// Appends records, given as their tiles, their low words and their high words.
    pub fn extend(&mut self, [tiles, lows, highs]: [&[u32]; 3]) {
        let (records, lists) = (&*self.bins.records, self.lists);
        for ((&tile, &low), &high) in tiles.iter().zip(lows).zip(highs) {
            let list = &lists[tile as usize];
            let mut end = list.end.load(Relaxed);
            if end.is_multiple_of(CHUNK) {
                end = self.open_chunk(list);
            }
            prefetch(records, end + AHEAD);
            records[end].store(u64::from(low) | u64::from(high) << 32, Relaxed);
            list.end.store(end + 1, Relaxed);
        }
    }

    #[cold]
    fn open_chunk(&mut self, list: &List) -> usize {
        self.bins.links[self.next_chunk].store(list.end.load(Relaxed), Relaxed);
        list.chunks.store(list.chunks.load(Relaxed) + 1, Relaxed);
        self.next_chunk += 1;
        (0..AHEAD).step_by(8).for_each(|record| prefetch(&self.bins.records, self.next_chunk * CHUNK + record));
        (self.next_chunk - 1) * CHUNK
    }
}
