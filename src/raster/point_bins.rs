//! Records of light, in a list for each worker and tile. Their order does not matter, so there is no list for each block.
//!
//! A record is four 16-bit numbers: red, green, blue, and a pixel of its tile. A list is a chain of chunks from one pool.
//! The pool's words are atomics only so that they can be shared without `unsafe`: every access is a plain move, and the
//! end of the phase orders them.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fearless_simd::{Level, Simd, SimdBase, SimdInt, SimdInto, dispatch, u16x8};

use super::tiles::{TILE_PIXELS, Tiles};
use crate::platform::pages::{Pages, prefetch};

/// The records in one chunk.
const CHUNK: usize = 256;
/// A worker takes this many chunks from the pool at a time.
const CHUNKS_PER_CLAIM: usize = 16;
/// A list's memory is prefetched this many records ahead. Otherwise each new cache line stalls the stores behind it.
const AHEAD: usize = 16;
/// Records are handled in groups of this many, with all loads before all stores. Many virtual machines do not let a
/// load pass a store to an unknown address, so single records would each wait for the one before.
const GROUP: usize = 8;

/// The sum of the records at each pixel of one tile, in a record's layout. The fourth number means nothing.
pub(super) type Sums = [u64; TILE_PIXELS];

pub(super) struct Pool {
    records: Pages<AtomicU64>,
    /// For each chunk, the end of the previous chunk in its list, or 0 if there is none.
    links: Pages<AtomicUsize>,
    claimed_chunks: AtomicUsize,
}

/// One worker's lists.
#[repr(align(128))]
pub(super) struct Lists {
    /// For each tile, the place after its last record, or 0 while it has none.
    ends: Box<[usize]>,
    /// The next of the chunks that it has claimed.
    next_chunk: usize,
}

pub(super) struct PointBins {
    pool: Pool,
    lists: Vec<Lists>,
    points: usize,
}

impl PointBins {
    /// Makes bins for up to this many `points`. Only the memory that they use is touched.
    pub fn new(tiles: Tiles, points: usize, workers: usize) -> io::Result<Self> {
        // Each worker may have a chunk partly filled for each tile, and some that it has not begun.
        let chunks = points / CHUNK + workers * (tiles.count() + CHUNKS_PER_CLAIM);
        let pool = Pool { records: Pages::new(chunks * CHUNK)?, links: Pages::new(chunks)?, claimed_chunks: 0.into() };
        let lists = (0..workers).map(|_| Lists { ends: vec![0; tiles.count()].into(), next_chunk: 0 }).collect();
        Ok(Self { pool, lists, points })
    }

    pub fn has_room(&self, points: usize, workers: usize) -> bool {
        points <= self.points && workers <= self.lists.len()
    }

    /// Empties the lists of the first `workers`, and opens them for writing.
    pub fn open(&mut self, workers: usize) -> (&Pool, &mut [Lists]) {
        *self.pool.claimed_chunks.get_mut() = 0;
        for lists in &mut self.lists[..workers] {
            lists.ends.fill(0);
            lists.next_chunk = 0;
        }
        (&self.pool, &mut self.lists[..workers])
    }

    /// Sums the records that the first `workers` have put in a tile. If there are none, it does nothing and returns
    /// false.
    pub fn add_up(&self, tile: usize, workers: usize, sums: &mut Sums) -> bool {
        let ends = self.lists[..workers].iter().map(|lists| lists.ends[tile]).filter(|&end| end > 0);
        if ends.clone().next().is_none() {
            return false;
        }
        sums.fill(0);
        dispatch!(Level::baseline(), simd => {
            for end in ends {
                self.pool.add_up(simd, end, sums);
            }
        });
        true
    }
}

impl Pool {
    /// Adds the list that ends at `end` to the `sums`. They saturate, so they do not depend on order.
    #[inline(always)]
    fn add_up<S: Simd>(&self, simd: S, mut end: usize, sums: &mut Sums) {
        let widen = |four: u64| -> u16x8<S> { bytemuck::cast::<_, [u16; 8]>([four, 0]).simd_into(simd) };
        let mut add = |record: u64| {
            let sum = &mut sums[(record >> 48) as usize % TILE_PIXELS];
            let added = widen(*sum).saturating_add(widen(record));
            *sum = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&added.as_slice()[..4]));
        };
        while end > 0 {
            let chunk = (end - 1) / CHUNK;
            let link = self.links[chunk].load(Relaxed);
            let (groups, rest) = self.records[chunk * CHUNK..end].as_chunks::<GROUP>();
            for (index, group) in groups.iter().enumerate() {
                prefetch(&self.records, link.saturating_sub(CHUNK) + index * GROUP);
                for record in group.each_ref().map(|record| record.load(Relaxed)) {
                    add(record);
                }
            }
            for record in rest {
                add(record.load(Relaxed));
            }
            end = link;
        }
    }
}

impl Lists {
    /// Appends records, given as their tiles, their low words and their high words.
    pub fn extend(&mut self, pool: &Pool, columns: [&[u32]; 3]) {
        let [(tiles, last_tiles), (lows, last_lows), (highs, last_highs)] =
            columns.map(|column| column.as_chunks::<GROUP>());
        for ((&tiles, lows), highs) in tiles.iter().zip(lows).zip(highs) {
            self.append(pool, tiles, lows, highs);
        }
        for ((&tile, &low), &high) in last_tiles.iter().zip(last_lows).zip(last_highs) {
            self.append(pool, [tile], &[low], &[high]);
        }
    }

    #[inline(always)]
    fn append<const N: usize>(&mut self, pool: &Pool, tiles: [u32; N], lows: &[u32; N], highs: &[u32; N]) {
        let records = &*pool.records;
        let mut places = [0; N];
        for (place, tile) in places.iter_mut().zip(tiles) {
            *place = self.ends[tile as usize];
            if place.is_multiple_of(CHUNK) {
                *place = self.open_chunk(pool, *place);
            }
            self.ends[tile as usize] = *place + 1;
        }
        for (index, place) in places.into_iter().enumerate() {
            prefetch(records, place + AHEAD);
            records[place].store(u64::from(lows[index]) | u64::from(highs[index]) << 32, Relaxed);
        }
    }

    /// Links a new chunk to a list that has this `end`, and returns the chunk's first place.
    #[cold]
    fn open_chunk(&mut self, pool: &Pool, end: usize) -> usize {
        if self.next_chunk.is_multiple_of(CHUNKS_PER_CLAIM) {
            self.next_chunk = pool.claimed_chunks.fetch_add(CHUNKS_PER_CLAIM, Relaxed);
        }
        pool.links[self.next_chunk].store(end, Relaxed);
        self.next_chunk += 1;
        for record in (0..AHEAD).step_by(GROUP) {
            prefetch(&pool.records, self.next_chunk * CHUNK + record);
        }
        (self.next_chunk - 1) * CHUNK
    }
}
