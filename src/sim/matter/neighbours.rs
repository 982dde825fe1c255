//! Finds the candidates for neighbours of a vector of sorted particles. They are three stretches of the sorted order:
//! one from the row of cells below, one from the same row, and one from the row above.

use std::ops::Range;

use super::state::{COLUMNS_PER_LENGTH, KEYS_PER_ROW};
use crate::math::lanes::Lanes;

/// Vectors must be asked for in order, so that each end of each stretch only moves forwards.
pub(super) struct Neighbours<'a> {
    /// The sorted keys, with the padding after them.
    keys: &'a [u32],
    count: usize,
    /// The start and the end of each of the three stretches.
    cursors: [usize; 6],
}

/// The key at which each stretch starts, and at which it has ended.
#[inline(always)]
fn limits(first: u32, last: u32) -> [u32; 6] {
    let (start, end) = (first - COLUMNS_PER_LENGTH, last + COLUMNS_PER_LENGTH + 1);
    [start - KEYS_PER_ROW, end - KEYS_PER_ROW, start, end, start + KEYS_PER_ROW, end + KEYS_PER_ROW]
}

impl<'a> Neighbours<'a> {
    pub fn from(keys: &'a [u32], count: usize, row: usize) -> Self {
        let [below, _, level, _, above, _] = limits(keys[row], keys[row]);
        let [below, level, above] =
            [below, level, above].map(|limit| keys[..count].partition_point(|&key| key < limit));
        // Each stretch starts out empty, and its end moves on at the first vector.
        Self { keys, count, cursors: [below, below, level, level, above, above] }
    }

    /// The stretches for the vector at `row`. They are in order, and do not overlap.
    #[inline(always)]
    pub fn of<L: Lanes>(&mut self, l: L, row: usize) -> [Range<usize>; 3] {
        let limits = limits(self.keys[row], self.keys[(row + L::WIDTH).min(self.count) - 1]);
        for (cursor, limit) in self.cursors.iter_mut().zip(limits) {
            // Counting a few vectors of keys at once leaves no branch that is hard to predict.
            let stride = 2 * L::WIDTH;
            loop {
                let keys = &self.keys[*cursor..*cursor + stride];
                let low = l.bits(l.word_less(l.load_words(keys, 0), l.word(limit)));
                let high = l.bits(l.word_less(l.load_words(keys, L::WIDTH), l.word(limit)));
                let passed = (low | high << L::WIDTH).count_ones() as usize;
                *cursor += passed;
                if passed < stride {
                    break;
                }
            }
        }
        let [below, below_end, level, level_end, above, above_end] = self.cursors;
        [below..below_end, level.max(below_end)..level_end, above.max(level_end)..above_end]
    }
}
