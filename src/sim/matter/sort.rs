//! Sorts the particles by cell, stably. Each worker takes a range of keys, and finds its rows by counting smaller ones.

use std::io;
use std::ops::Range;

use super::state::{COLUMNS, PADDING, ROW_SHIFT, ROWS, STATE_COLUMNS, store_first};
use crate::math::lanes::Lanes;
use crate::sim::exchange::handoff::Active;
use crate::sim::exchange::table::Table;
use crate::sim::limits::MAX_WORKERS;

/// Keys from which the workers' ranges are chosen. The result does not depend on them.
const SAMPLES: usize = 512;
const _: () = assert!(SAMPLES >= MAX_WORKERS);
const COUNTERS: usize = COLUMNS + ROWS;
const BEYOND: u32 = i32::MAX as u32;

pub(super) struct Sorter {
    /// The rows to take particles from: in the order of their columns, and in their final one.
    orders: Table<2>,
    counters: Table<1>,
}

fn column_of(key: u32) -> usize {
    key as usize % COLUMNS
}

fn row_of(key: u32) -> usize {
    (key >> ROW_SHIFT) as usize % ROWS
}

impl Sorter {
    pub fn new(rows: usize) -> io::Result<Self> {
        Ok(Self { orders: Table::new(rows)?, counters: Table::new(MAX_WORKERS * COUNTERS)? })
    }

    /// `was_sorted` says that the particles have only taken a sub-step since they were sorted.
    #[inline(always)]
    pub fn sort<L: Lanes>(
        &self,
        l: L,
        from: &Table<STATE_COLUMNS>,
        to: &Table<STATE_COLUMNS>,
        count: usize,
        was_sorted: bool,
        active: &Active<'_>,
    ) {
        let (from, worker) = (from.read(), active.worker());
        let keys = &from.columns()[0][..count];
        let own = own_keys(keys, was_sorted, worker, active.workers());
        let scanned = if was_sorted { around(keys, &own) } else { 0..count };
        let survey = KeyCounts::of(&keys[scanned.clone()], &own);
        let rows = scanned.start + survey.below..scanned.start + survey.below + survey.inside;

        let (mut orders, mut counters) =
            (self.orders.write(rows.clone()), self.counters.write(worker * COUNTERS..(worker + 1) * COUNTERS));
        let ([by_column, order], [counters]) = (orders.columns(), counters.columns());
        let (in_column, in_row) = counters.split_at_mut(COLUMNS);
        let (in_column, in_row) = (&mut in_column[..COLUMNS], &mut in_row[..ROWS]);
        if !rows.is_empty() {
            list_rows(l, from.columns()[0], scanned, &own, order);
            in_column[survey.columns.clone()].fill(0);
            in_row[survey.rows.clone()].fill(0);
            order.iter().for_each(|&row| in_column[column_of(keys[row as usize])] += 1);
            count_to_starts(&mut in_column[survey.columns]);
            order.iter().for_each(|&row| append(by_column, &mut in_column[column_of(keys[row as usize])], row));
            by_column.iter().for_each(|&row| in_row[row_of(keys[row as usize])] += 1);
            count_to_starts(&mut in_row[survey.rows]);
            by_column.iter().for_each(|&row| append(order, &mut in_row[row_of(keys[row as usize])], row));
        }

        let padding = if worker + 1 == active.workers() { PADDING } else { 0 };
        let mut to = to.write(rows.start..rows.end + padding);
        for (to, from) in to.columns().as_chunks_mut().0.iter_mut().zip(from.columns().as_chunks().0) {
            gather(order, from, to);
        }
        to.columns()[0][rows.len()..].fill(BEYOND);
    }
}

/// Fills `list` with the `scanned` rows that have the `own` keys. With many workers, most do not.
#[inline(always)]
fn list_rows<L: Lanes>(l: L, padded_keys: &[u32], scanned: Range<usize>, own: &Range<u32>, list: &mut [u32]) {
    let mut listed = 0;
    for row in scanned.clone().step_by(L::WIDTH) {
        let key = l.load_words(padded_keys, row);
        let is_own =
            l.first(scanned.end - row) & !l.word_less(key, l.word(own.start)) & l.word_less(key, l.word(own.end));
        let room = listed..list.len().min(listed + L::WIDTH);
        store_first(l, l.pack(l.wrapping_add(l.lane_numbers(), row as u32), is_own), &mut list[room]);
        listed += l.bits(is_own).count_ones() as usize;
    }
}

/// Several columns at once share the cost of reading and checking a row's number.
#[inline(always)]
fn gather(order: &[u32], [a, b, c]: &[&[u32]; 3], [to_a, to_b, to_c]: &mut [&mut [u32]; 3]) {
    const { assert!(STATE_COLUMNS.is_multiple_of(3)) };
    let (b, c) = (&b[..a.len()], &c[..a.len()]);
    for (((&row, to_a), to_b), to_c) in order.iter().zip(&mut **to_a).zip(&mut **to_b).zip(&mut **to_c) {
        (*to_a, *to_b, *to_c) = (a[row as usize], b[row as usize], c[row as usize]);
    }
}

#[inline(always)]
fn append(order: &mut [u32], next: &mut u32, row: u32) {
    order[*next as usize] = row;
    *next += 1;
}

fn count_to_starts(counters: &mut [u32]) {
    counters.iter_mut().fold(0, |start, counter| start + std::mem::replace(counter, start));
}

/// Every worker draws the same samples, so their ranges meet.
fn own_keys(keys: &[u32], was_sorted: bool, worker: usize, workers: usize) -> Range<u32> {
    let mut samples = [0; SAMPLES];
    // Keys that are nearly in order need only a sample at each cut.
    let samples = &mut samples[..if was_sorted { workers } else { SAMPLES.min(32 * workers) }];
    let taken = samples.len();
    samples.iter_mut().enumerate().for_each(|(sample, key)| *key = keys[sample * keys.len() / taken]);
    let mut cut = |worker| match worker {
        0 => 0,
        _ if worker == workers => BEYOND,
        _ => *samples.select_nth_unstable(taken * worker / workers).1,
    };
    cut(worker)..cut(worker + 1)
}

/// Where the `own` keys can be. Each key is within a row of cells of what it was when they were sorted, so none
/// comes two rows before an earlier one, and a bisection finds a key past which none is in range.
fn around(keys: &[u32], own: &Range<u32>) -> Range<usize> {
    let [first, last] = [own.start, own.end].map(|key| key >> ROW_SHIFT);
    let bisect = |is_before: &dyn Fn(u32) -> bool| {
        let mut range = 0..keys.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            range = if is_before(keys[middle] >> ROW_SHIFT) { middle + 1..range.end } else { range.start..middle };
        }
        range.start
    };
    bisect(&|row| row + 2 < first)..bisect(&|row| row <= last + 2)
}

/// What one pass over some keys finds.
struct KeyCounts {
    below: usize,
    inside: usize,
    /// Of all the keys.
    columns: Range<usize>,
    rows: Range<usize>,
}

impl KeyCounts {
    /// Written so that the compiler makes vectors of it.
    #[inline(always)]
    fn of(keys: &[u32], own: &Range<u32>) -> Self {
        let (mut below, mut before_end, mut least, mut most, mut left, mut right) = (0, 0, u32::MAX, 0, u32::MAX, 0);
        for &key in keys {
            below += u32::from(key < own.start);
            before_end += u32::from(key < own.end);
            (least, most) = (least.min(key), most.max(key));
            (left, right) = (left.min(key % COLUMNS as u32), right.max(key % COLUMNS as u32));
        }
        let (columns, rows) = (left as usize..right as usize + 1, row_of(least)..row_of(most) + 1);
        Self { below: below as usize, inside: (before_end - below) as usize, columns, rows }
    }
}
