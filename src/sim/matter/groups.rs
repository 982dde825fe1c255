//! The first half of a parallel sort: each block of rows says which of them go to which bucket.
//!
//! A bucket is a range of keys, and there are as many buckets as blocks. They are cut so that after a sub-step most
//! rows *stay* in the bucket with their block's number; the rest are *movers*. No block reads another's keys or writes
//! another's memory, and a bucket then reads only its own members.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::state::{BEYOND_ALL_KEYS, index_of};
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::sim::limits::MAX_SHARES;
use crate::sim::table::{Allocator, RowsMut, Table};

const MAX_BLOCKS: usize = 256;
/// Short blocks share out evenly, and long ones spend less of their time on getting started.
const BLOCKS_PER_WORKER: usize = 8;
const FEWEST_ROWS: usize = 128;
const USUAL_ROWS: usize = 512;
/// Keys drawn for each bucket, where the rows are in no order yet. No result depends on them.
const SAMPLES_PER_BUCKET: usize = 4;
/// A block's part of the lists has this much room past its rows, for a whole vector or one more bucket's start.
const SLACK: usize = MAX_WIDTH;
const LIST_COLUMNS: usize = 5;

/// How a step's particles are cut into blocks. No result depends on it.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub rows: usize,
    /// A power of two.
    rows_each: usize,
}

impl Blocks {
    pub fn of(rows: usize, workers: usize) -> Self {
        let wanted = (rows / (workers * BLOCKS_PER_WORKER)).clamp(FEWEST_ROWS, USUAL_ROWS);
        Self { rows, rows_each: wanted.max(rows.div_ceil(MAX_BLOCKS)).next_power_of_two() }
    }

    /// Into how many blocks each one would be cut with the greatest number of workers.
    pub fn parts(self) -> usize {
        self.rows_each / Self::of(self.rows, MAX_SHARES).rows_each
    }

    /// From one block's lists to the next one's.
    fn list_stride(self) -> usize {
        self.rows_each.max(MAX_BLOCKS) + SLACK
    }

    fn count(self) -> usize {
        self.rows.div_ceil(self.rows_each)
    }

    pub fn ranges(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.rows).step_by(self.rows_each).map(move |first| first..self.rows.min(first + self.rows_each))
    }

    /// Each block with its rows of a table, which go on to the end of its last vector.
    pub fn split<const N: usize>(self, table: RowsMut<'_, N>) -> impl Iterator<Item = (Range<usize>, RowsMut<'_, N>)> {
        let whole_vectors = self.ranges().map(|block| block.start..block.end.next_multiple_of(MAX_WIDTH));
        self.ranges().zip(table.split(whole_vectors))
    }
}

/// One block's lists of row numbers, all in rising order.
struct Lists<T> {
    stayers: T,
    movers: T,
    /// The bucket of each of the movers.
    destinations: T,
    /// The movers again, sorted by bucket.
    grouped: T,
    /// Where each bucket of the block's band starts in `grouped`.
    starts: T,
}

impl<T> Lists<T> {
    fn of([stayers, movers, destinations, grouped, starts]: [T; LIST_COLUMNS]) -> Self {
        Self { stayers, movers, destinations, grouped, starts }
    }
}

/// How to read one block's lists.
#[derive(Clone, Copy, Default)]
struct Summary {
    stayers: u32,
    /// The band is `first..end`: the range of the buckets that any mover goes to.
    first: u16,
    end: u16,
}

/// What all blocks know while they are grouped.
struct BucketBounds {
    blocks: Blocks,
    /// The least key of each bucket, and then the end of the last bucket.
    cuts: [u32; MAX_BLOCKS + 1],
    /// The members so far. Relaxed: sums do not depend on order, and the end of the phase publishes them.
    sizes: [AtomicU32; MAX_BLOCKS],
}

pub(super) struct Groups {
    bounds: BucketBounds,
    lists: Table<LIST_COLUMNS>,
    summaries: [Summary; MAX_BLOCKS],
    /// The first sorted row of each bucket, and then the end of the last bucket.
    first_rows: [u32; MAX_BLOCKS + 1],
}

impl Groups {
    pub fn new(most_rows: usize, allocate: Allocator) -> Option<Self> {
        let sizes = std::array::from_fn(|_| AtomicU32::new(0));
        let bounds = BucketBounds { blocks: Blocks::of(0, 1), cuts: [0; _], sizes };
        let lists = Table::new(MAX_BLOCKS * Blocks::of(most_rows, 1).list_stride(), allocate)?;
        Some(Self { bounds, lists, summaries: [Summary::default(); _], first_rows: [0; _] })
    }

    /// Cuts buckets of about equal size, for `keys` in any order.
    pub fn cut_at_samples(&mut self, blocks: Blocks, keys: &[u32]) {
        let mut samples = [0; MAX_BLOCKS * SAMPLES_PER_BUCKET];
        let count = blocks.count() * SAMPLES_PER_BUCKET;
        for (index, sample) in samples[..count].iter_mut().enumerate() {
            *sample = keys[index * blocks.rows / count];
        }
        samples[..count].sort_unstable();
        self.cut(blocks, |bucket| samples[bucket * SAMPLES_PER_BUCKET]);
    }

    /// Gives each bucket the keys that its block had, before the particles moved.
    pub fn cut_at_blocks(&mut self, blocks: Blocks, sorted_keys: &[u32]) {
        self.cut(blocks, |bucket| sorted_keys[bucket * blocks.rows_each]);
    }

    fn cut(&mut self, blocks: Blocks, least_key: impl Fn(usize) -> u32) {
        self.bounds.blocks = blocks;
        for bucket in 1..blocks.count() {
            self.bounds.cuts[bucket] = least_key(bucket);
        }
        self.bounds.cuts[blocks.count()] = BEYOND_ALL_KEYS;
    }

    /// One for each block, in order.
    pub fn groupers(&mut self) -> impl Iterator<Item = Grouper<'_>> {
        let bounds = &self.bounds;
        let mut lists = self.lists.write();
        self.summaries[..bounds.blocks.count()].iter_mut().enumerate().map(move |(block, summary)| Grouper {
            bounds,
            block,
            lists: lists.take_first(bounds.blocks.list_stride()),
            summary,
        })
    }

    /// Adds up the buckets, once every block has been grouped.
    pub fn close(&mut self) -> Buckets<'_> {
        let count = self.bounds.blocks.count();
        for (bucket, size) in self.bounds.sizes[..count].iter_mut().enumerate() {
            self.first_rows[bucket + 1] = self.first_rows[bucket] + std::mem::take(size.get_mut());
        }
        Buckets {
            lists: Lists::of(self.lists.read().columns()),
            stride: self.bounds.blocks.list_stride(),
            summaries: &self.summaries[..count],
            first_rows: &self.first_rows[..=count],
        }
    }
}

/// Groups the rows of one block.
pub(super) struct Grouper<'a> {
    bounds: &'a BucketBounds,
    block: usize,
    lists: RowsMut<'a, LIST_COLUMNS>,
    summary: &'a mut Summary,
}

impl Grouper<'_> {
    /// `keys` start at the block's first row, and go on to the end of its last vector.
    #[inline(always)]
    pub fn group_by_cell<L: Lanes>(self, l: L, keys: &[u32]) {
        let Self { bounds, block, lists, summary } = self;
        let mut lists = Lists::of(lists.columns());
        let first_row = block * bounds.blocks.rows_each;
        let rows = bounds.blocks.rows_each.min(bounds.blocks.rows - first_row);
        let least_own = l.word(bounds.cuts[block]);
        let least_higher = l.word(bounds.cuts[block + 1]);
        let mut stayers = 0;
        let mut movers = 0;
        for at in (0..rows).step_by(L::WIDTH) {
            let key = l.load_words(keys, at);
            let row = l.wrapping_add(l.lane_numbers(), (first_row + at) as u32);
            let is_own = !l.word_less(key, least_own) & l.word_less(key, least_higher);
            let stays = l.first(rows - at) & is_own;
            let moves = l.first(rows - at) & !is_own;
            l.store(l.pack(row, stays), &mut lists.stayers[stayers..stayers + L::WIDTH]);
            l.store(l.pack(row, moves), &mut lists.movers[movers..movers + L::WIDTH]);
            stayers += l.bits(stays).count_ones() as usize;
            movers += l.bits(moves).count_ones() as usize;
        }
        let inner_cuts = &bounds.cuts[1..bounds.blocks.count()];
        for (&row, destination) in lists.movers[..movers].iter().zip(&mut *lists.destinations) {
            let key = keys[row as usize - first_row];
            *destination = inner_cuts.partition_point(|&cut| cut <= key) as u32;
        }
        bounds.sizes[block].fetch_add(stayers as u32, Relaxed);
        *summary = Summary { stayers: stayers as u32, ..group_movers(&mut lists, movers, bounds) };
    }

    /// Sends each row to the block of the list that it came from, which its tag says.
    pub fn group_by_list_order(self, tags: &[u32]) {
        let Self { bounds, block, lists, summary } = self;
        let mut lists = Lists::of(lists.columns());
        let first_row = block * bounds.blocks.rows_each;
        let shift = bounds.blocks.rows_each.ilog2();
        let places = lists.movers.iter_mut().zip(&mut *lists.destinations);
        for ((row, &tag), (mover, destination)) in (first_row as u32..).zip(tags).zip(places) {
            *mover = row;
            *destination = (index_of(tag) >> shift) as u32;
        }
        *summary = group_movers(&mut lists, tags.len(), bounds);
    }
}

/// A counting sort of the first `count` movers by their destinations.
fn group_movers(lists: &mut Lists<&mut [u32]>, count: usize, bounds: &BucketBounds) -> Summary {
    let destinations = &lists.destinations[..count];
    let (Some(&first), Some(&last)) = (destinations.iter().min(), destinations.iter().max()) else {
        return Summary::default();
    };
    let starts = &mut lists.starts[..(last - first) as usize + 2];
    starts.fill(0);
    for &destination in destinations {
        starts[(destination - first) as usize + 1] += 1;
    }
    // Each bucket's start is kept one place late. Filling the bucket turns that into the next one's start.
    let mut start = 0;
    for (counter, size) in starts[1..].iter_mut().zip(&bounds.sizes[first as usize..]) {
        let members = std::mem::replace(counter, start);
        start += members;
        if members > 0 {
            size.fetch_add(members, Relaxed);
        }
    }
    for (&row, &destination) in lists.movers.iter().zip(destinations) {
        let next = &mut starts[(destination - first) as usize + 1];
        lists.grouped[*next as usize] = row;
        *next += 1;
    }
    Summary { stayers: 0, first: first as u16, end: last as u16 + 1 }
}

/// The groups of all blocks, read by bucket.
pub(super) struct Buckets<'a> {
    lists: Lists<&'a [u32]>,
    /// From one block's lists to the next one's.
    stride: usize,
    summaries: &'a [Summary],
    first_rows: &'a [u32],
}

impl Buckets<'_> {
    /// The sorted rows that each bucket fills.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.first_rows.array_windows().map(|&[first, end]| first as usize..end as usize)
    }

    pub fn members(&self, bucket: usize) -> Members<'_> {
        Members { buckets: self, bucket, block: 0 }
    }
}

/// The rows that go to one bucket, in rising order: a list from each block that has any.
pub(super) struct Members<'a> {
    buckets: &'a Buckets<'a>,
    bucket: usize,
    block: usize,
}

impl<'a> Iterator for Members<'a> {
    type Item = &'a [u32];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u32]> {
        let Buckets { lists, stride, summaries, .. } = self.buckets;
        loop {
            let block = self.block;
            let Summary { stayers, first, end } = *summaries.get(block)?;
            self.block += 1;
            if block == self.bucket && stayers > 0 {
                return Some(&lists.stayers[block * stride..][..stayers as usize]);
            }
            if (usize::from(first)..usize::from(end)).contains(&self.bucket) {
                let starts = &lists.starts[block * stride + self.bucket - usize::from(first)..];
                return Some(&lists.grouped[block * stride..][starts[0] as usize..starts[1] as usize]);
            }
        }
    }
}
