//! The second half of a parallel sort: one bucket's members are put in order, stably, and their state is gathered.

use super::groups::Members;
use super::state::{COLUMNS, ROW_SHIFT, STATE_COLUMNS, index_of};

/// Two lists of row numbers, which the passes of a sort go back and forth between.
pub(super) const SORT_COLUMNS: usize = 2;
/// The widest digit of the radix sort. A bucket of matter at rest has fewer cells than this counts, and takes one pass.
const DIGIT_BITS: u32 = 10;

/// Numbers the cells of a bucket from zero, in order, and leaves out the columns in which it has no particle.
struct CellNumbering {
    width: u32,
    first: u32,
    count: u32,
}

impl CellNumbering {
    /// There must be some `keys`.
    #[inline(always)]
    fn of(keys: &[u32]) -> Self {
        let (mut least, mut greatest) = (u32::MAX, 0);
        let (mut left, mut right) = (u32::MAX, 0);
        for &key in keys {
            least = least.min(key);
            greatest = greatest.max(key);
            left = left.min(key % COLUMNS as u32);
            right = right.max(key % COLUMNS as u32);
        }
        let mut numbering = Self { width: right - left + 1, first: 0, count: 0 };
        numbering.first = numbering.number(least);
        numbering.count = numbering.number(greatest) + 1;
        numbering
    }

    #[inline(always)]
    fn number(&self, key: u32) -> u32 {
        (key >> ROW_SHIFT) * self.width + key % COLUMNS as u32 - self.first
    }
}

/// A radix sort by cell, from the lowest digit up. `to` and `scratch` have a row for each of the `members`.
#[inline(always)]
pub(super) fn sort_bucket(
    members: Members<'_>,
    from: [&[u32]; STATE_COLUMNS],
    mut to: [&mut [u32]; STATE_COLUMNS],
    [mut order, mut spare]: [&mut [u32]; SORT_COLUMNS],
) {
    if order.is_empty() {
        return;
    }
    let mut listed = 0;
    for rows in members {
        order[listed..listed + rows.len()].copy_from_slice(rows);
        listed += rows.len();
    }

    // The sorted keys' own column holds the digits until the end.
    let keys = from[0];
    let digits = &mut *to[0];
    gather_keys(order, keys, digits);
    let cells = CellNumbering::of(digits);
    let bits = cells.count.next_power_of_two().ilog2();
    let passes = bits.div_ceil(DIGIT_BITS);
    for pass in 0..passes {
        if pass > 0 {
            gather_keys(order, keys, digits);
        }
        let digit_bits = bits.div_ceil(passes);
        for digit in digits.iter_mut() {
            *digit = cells.number(*digit) >> (pass * digit_bits) & ((1 << digit_bits) - 1);
        }
        counting_sort(order, digits, cells.count.min(1 << digit_bits) as usize, spare);
        std::mem::swap(&mut order, &mut spare);
    }

    for (to, from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        gather(order, from, to);
    }
}

#[inline(always)]
fn gather_keys(order: &[u32], keys: &[u32], to: &mut [u32]) {
    for (&row, key) in order.iter().zip(to) {
        *key = keys[row as usize];
    }
}

/// Sorts `rows` by their `digits`, which are below `values`.
#[inline(always)]
fn counting_sort(rows: &[u32], digits: &[u32], values: usize, sorted: &mut [u32]) {
    const COUNTERS: usize = 1 << DIGIT_BITS;
    let mut counters = [0u32; COUNTERS];
    for &digit in digits {
        counters[digit as usize % COUNTERS] += 1;
    }
    let mut start = 0;
    for counter in &mut counters[..values] {
        start += std::mem::replace(counter, start);
    }
    for (&row, &digit) in rows.iter().zip(digits) {
        let next = &mut counters[digit as usize % COUNTERS];
        sorted[*next as usize] = row;
        *next += 1;
    }
}

/// Several columns at once share the cost of reading and checking a row's number.
#[inline(always)]
fn gather(order: &[u32], [a, b, c]: &[&[u32]; 3], [to_a, to_b, to_c]: &mut [&mut [u32]; 3]) {
    const { assert!(STATE_COLUMNS.is_multiple_of(3)) };
    let (b, c) = (&b[..a.len()], &c[..a.len()]);
    for (((&row, to_a), to_b), to_c) in order.iter().zip(&mut **to_a).zip(&mut **to_b).zip(&mut **to_c) {
        let row = row as usize;
        (*to_a, *to_b, *to_c) = (a[row], b[row], c[row]);
    }
}

/// Writes four columns of each member at its index in the list. Row 0 of `to` is the index `first`.
pub(super) fn restore_list_order(
    members: Members<'_>,
    tags: &[u32],
    first: usize,
    from: [&[u32]; 4],
    mut to: [&mut [u32]; 4],
) {
    for &row in members.flatten() {
        let row = row as usize;
        let place = index_of(tags[row]) - first;
        for (to, from) in to.iter_mut().zip(from) {
            to[place] = from[row];
        }
    }
}
