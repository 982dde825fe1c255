//! Records of light, in a list for each share and tile.
//!
//! A record is four 16-bit numbers: red, green, blue, and a pixel of its tile. A list is a chain of
//! chunks from the share's own part of one pool, so appending needs no atomic operation. The words are
//! atomics only so that they can be shared without `unsafe`: every access is a plain move, and the
//! end of the phase orders them.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fearless_simd::{Level, Simd, SimdBase, SimdInt, SimdInto, dispatch, u16x8};

use super::view::Tiles;
use crate::platform::pages::{Pages, prefetch};

const CHUNK: usize = 1024;
/// How many records ahead a list's cache line is asked for. Otherwise each line stalls the stores behind it.
const AHEAD: usize = 24;
/// Records whose places are all read before any is written. Where a load may not pass a store to an unknown
/// place, as in many virtual machines, one at a time would each wait for the one before.
const GROUP: usize = 8;
/// Keeps one share's lists off the cache lines of the next one's.
const PADDING: usize = 16;

#[derive(Default)]
struct RecordList {
    /// The place after its last record, or 0 while it has none.
    end: AtomicUsize,
}

pub(super) struct Bins {
    pub tiles: Tiles,
    records: Pages<AtomicU64>,
    /// For each chunk, where its list ended before it.
    links: Box<[AtomicUsize]>,
    lists: Box<[RecordList]>,
}

impl Bins {
    pub fn new(tiles: Tiles, rows: usize, shares: usize) -> io::Result<Self> {
        let chunks = first_chunk(tiles, shares, rows);
        Ok(Self {
            tiles,
            records: Pages::new(chunks * CHUNK)?,
            links: bytemuck::zeroed_slice_box(chunks),
            lists: (0..shares * (tiles.count + PADDING)).map(|_| RecordList::default()).collect(),
        })
    }

    fn lists_of(&self, share: usize) -> &[RecordList] {
        &self.lists[share * (self.tiles.count + PADDING)..][..self.tiles.count]
    }

    /// Empties a share's lists, for particles that lie from `first_row` on.
    pub fn writer(&self, share: usize, first_row: usize) -> BinWriter<'_> {
        let lists = self.lists_of(share);
        for list in lists {
            list.end.store(0, Relaxed);
        }
        BinWriter { bins: self, lists, next_chunk: first_chunk(self.tiles, share, first_row) }
    }

    /// Adds each record of a tile to its pixel. The fourth number of a sum means nothing.
    pub fn add_up(&self, tile: usize, shares: usize, sums: &mut [[u16; 4]]) {
        dispatch!(Level::baseline(), simd => self.add_up_with(simd, tile, shares, sums));
    }

    #[inline(always)]
    fn add_up_with<S: Simd>(&self, simd: S, tile: usize, shares: usize, sums: &mut [[u16; 4]]) {
        let widen = |four: u64| -> u16x8<S> { bytemuck::cast::<_, [u16; 8]>([four, 0]).simd_into(simd) };
        let mut add = |record: u64| {
            let sum = &mut sums[(record >> 48) as usize];
            let added = widen(bytemuck::cast(*sum)).saturating_add(widen(record));
            sum.copy_from_slice(&added.as_slice()[..4]);
        };
        for share in 0..shares {
            let mut end = self.lists_of(share)[tile].end.load(Relaxed);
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

/// Each earlier share may have a record for each of its rows, and a chunk partly filled for each tile.
fn first_chunk(tiles: Tiles, share: usize, first_row: usize) -> usize {
    first_row / CHUNK + share * (tiles.count + 1)
}

/// One share's lists, open for appending.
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
        self.next_chunk += 1;
        (0..AHEAD).step_by(8).for_each(|record| prefetch(&self.bins.records, self.next_chunk * CHUNK + record));
        (self.next_chunk - 1) * CHUNK
    }
}
