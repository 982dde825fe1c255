//! Sorts the particles by cell, stably. Each worker takes a range of keys, and finds its rows by counting smaller ones.

use std::io;
use std::ops::Range;

use super::state::{COLUMNS, PADDING, ROW_SHIFT, ROWS, STATE_COLUMNS};
use crate::math::lanes::Lanes;
use crate::sim::exchange::handoff::Active;
use crate::sim::exchange::table::Table;
use crate::sim::limits::MAX_WORKERS;

/// Keys from which the workers' ranges are chosen. The result does not depend on them.
const SAMPLES: usize = 512;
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
        _: L,
        from: &Table<STATE_COLUMNS>,
        to: &Table<STATE_COLUMNS>,
        count: usize,
        was_sorted: bool,
        active: &Active<'_>,
    ) {
        let (from, worker) = (from.read(), active.worker());
        let keys = &from.columns()[0][..count];
        let own = own_keys(keys, worker, active.workers());
        let scanned = if was_sorted { around(keys, &own) } else { 0..count };
        let survey = KeyCounts::of(&keys[scanned.clone()], &own);
        let rows = scanned.start + survey.below..scanned.start + survey.below + survey.inside;

        let (mut orders, mut counters) =
            (self.orders.write(rows.clone()), self.counters.write(worker * COUNTERS..(worker + 1) * COUNTERS));
        let ([by_column, order], [counters]) = (orders.columns(), counters.columns());
        let (in_column, in_row) = counters.split_at_mut(COLUMNS);
        let (in_column, in_row) = (&mut in_column[..COLUMNS], &mut in_row[..ROWS]);
        if !rows.is_empty() {
            let owned = keys[scanned.clone()].iter().zip(scanned.start as u32..).filter(|(key, _)| own.contains(key));
            in_column[survey.columns.clone()].fill(0);
            in_row[survey.rows.clone()].fill(0);
            owned.clone().for_each(|(&key, _)| in_column[column_of(key)] += 1);
            count_to_starts(&mut in_column[survey.columns]);
            owned.for_each(|(&key, row)| append(by_column, &mut in_column[column_of(key)], row));
            by_column.iter().for_each(|&row| in_row[row_of(keys[row as usize])] += 1);
            count_to_starts(&mut in_row[survey.rows]);
            by_column.iter().for_each(|&row| append(order, &mut in_row[row_of(keys[row as usize])], row));
        }

        let padding = if worker + 1 == active.workers() { PADDING } else { 0 };
        let mut to = to.write(rows.start..rows.end + padding);
        for (to, from) in to.columns().into_iter().zip(from.columns()) {
            to.iter_mut().zip(&*order).for_each(|(word, &row)| *word = from[row as usize]);
        }
        to.columns()[0][rows.len()..].fill(BEYOND);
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
fn own_keys(keys: &[u32], worker: usize, workers: usize) -> Range<u32> {
    let mut samples = [0; SAMPLES];
    let samples = &mut samples[..SAMPLES.min(32 * workers)];
    let taken = samples.len();
    samples.iter_mut().enumerate().for_each(|(sample, key)| *key = keys[(2 * sample + 1) * keys.len() / (2 * taken)]);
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
