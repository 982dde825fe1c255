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

use crate::platform::pages::{Pages, prefetch};

/// The pixels of a tile, whose sums then stay in the second-level cache.
const TILE_PIXELS: usize = 1 << 15;
/// A tile holds whole blocks of the glow's first level.
const FEWEST_TILE_ROWS: usize = 4;
/// A GPU copies rows that are a multiple of 256 bytes.
const ROW_ALIGNMENT: usize = 64;
const CHUNK: usize = 1024;
/// How many records ahead a list's cache line is asked for. Otherwise each line stalls the stores behind it.
const AHEAD: usize = 24;
/// Records whose places are all read before any is written. Where a load may not pass a store to an unknown
/// place, as in many virtual machines, one at a time would each wait for the one before.
const GROUP: usize = 8;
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
struct RecordList {
    /// The place after its last record, or 0 while it has none.
    end: AtomicUsize,
    chunks: AtomicUsize,
}

pub(super) struct Bins {
    pub tiles: Tiles,
    records: Pages<AtomicU64>,
    /// For each chunk, where its list ended before it.
    links: Box<[AtomicUsize]>,
    lists: Box<[RecordList]>,
}

impl Bins {
    pub fn new(tiles: Tiles, rows: usize, workers: usize) -> io::Result<Self> {
        let chunks = first_chunk(tiles, workers, rows);
        Ok(Self {
            tiles,
            records: Pages::new(chunks * CHUNK)?,
            links: bytemuck::zeroed_slice_box(chunks),
            lists: (0..workers * (tiles.count + PADDING)).map(|_| RecordList::default()).collect(),
        })
    }

    fn lists_of(&self, worker: usize) -> &[RecordList] {
        &self.lists[worker * (self.tiles.count + PADDING)..][..self.tiles.count]
    }

    /// Empties a worker's lists, for particles that lie from `first_row` on.
    pub fn writer(&self, worker: usize, first_row: usize) -> BinWriter<'_> {
        let lists = self.lists_of(worker);
        lists.iter().flat_map(|list| [&list.end, &list.chunks]).for_each(|word| word.store(0, Relaxed));
        BinWriter { bins: self, lists, next_chunk: first_chunk(self.tiles, worker, first_row) }
    }

    /// The records that so many workers have put in a tile.
    pub fn count(&self, tile: usize, workers: usize) -> usize {
        let length =
            |list: &RecordList| list.chunks.load(Relaxed) * CHUNK - list.end.load(Relaxed).wrapping_neg() % CHUNK;
        (0..workers).map(|worker| length(&self.lists_of(worker)[tile])).sum()
    }

    /// Adds each record of a tile to its pixel. The fourth number of a sum means nothing.
    pub fn add_up(&self, tile: usize, workers: usize, sums: &mut [[u16; 4]]) {
        dispatch!(Level::baseline(), simd => self.add_up_with(simd, tile, workers, sums));
    }

    #[inline(always)]
    fn add_up_with<S: Simd>(&self, simd: S, tile: usize, workers: usize, sums: &mut [[u16; 4]]) {
        let widen = |four: u64| -> u16x8<S> { bytemuck::cast::<_, [u16; 8]>([four, 0]).simd_into(simd) };
        let mut add = |record: u64| {
            let sum = &mut sums[(record >> 48) as usize];
            let added = widen(bytemuck::cast(*sum)).saturating_add(widen(record));
            sum.copy_from_slice(&added.as_slice()[..4]);
        };
        for worker in 0..workers {
            let mut end = self.lists_of(worker)[tile].end.load(Relaxed);
            while end > 0 {
                let (chunk, link) = ((end - 1) / CHUNK, self.links[(end - 1) / CHUNK].load(Relaxed));
                let (groups, rest) = self.records[chunk * CHUNK..end].as_chunks::<GROUP>();
                for (index, group) in groups.iter().enumerate() {
                    prefetch(&self.records, link.saturating_sub(CHUNK) + index * GROUP);
                    group.each_ref().map(|record| record.load(Relaxed)).into_iter().for_each(&mut add);
                }
                rest.iter().for_each(|record| add(record.load(Relaxed)));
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
pub(super) struct BinWriter<'a> {
    bins: &'a Bins,
    lists: &'a [RecordList],
    next_chunk: usize,
}

impl BinWriter<'_> {
    pub fn tiles(&self) -> Tiles {
        self.bins.tiles
    }

    /// Appends records, given as their tiles, their low words and their high words.
    pub fn extend(&mut self, columns: [&[u32]; 3]) {
        let [(tiles, last_tiles), (lows, last_lows), (highs, last_highs)] =
            columns.map(|column| column.as_chunks::<GROUP>());
        for ((&tiles, lows), highs) in tiles.iter().zip(lows).zip(highs) {
            self.append(tiles, lows, highs);
        }
        for ((&tile, &low), &high) in last_tiles.iter().zip(last_lows).zip(last_highs) {
            self.append([tile], &[low], &[high]);
        }
    }

    #[inline(always)]
    fn append<const N: usize>(&mut self, tiles: [u32; N], lows: &[u32; N], highs: &[u32; N]) {
        let (records, lists, mut places) = (&*self.bins.records, self.lists, [0; N]);
        for (place, tile) in places.iter_mut().zip(tiles) {
            let list = &lists[tile as usize];
            *place = list.end.load(Relaxed);
            if place.is_multiple_of(CHUNK) {
                *place = self.open_chunk(list);
            }
            list.end.store(*place + 1, Relaxed);
        }
        for (index, place) in places.into_iter().enumerate() {
            prefetch(records, place + AHEAD);
            records[place].store(u64::from(lows[index]) | u64::from(highs[index]) << 32, Relaxed);
        }
    }

    #[cold]
    fn open_chunk(&mut self, list: &RecordList) -> usize {
        self.bins.links[self.next_chunk].store(list.end.load(Relaxed), Relaxed);
        list.chunks.store(list.chunks.load(Relaxed) + 1, Relaxed);
        self.next_chunk += 1;
        (0..AHEAD).step_by(8).for_each(|record| prefetch(&self.bins.records, self.next_chunk * CHUNK + record));
        (self.next_chunk - 1) * CHUNK
    }
}
