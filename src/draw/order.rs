//! The order in which the items of the mixed layer are painted.

use std::ops::Range;

use glam::Vec3;

use crate::sim::{Column, Columns, Run};

/// Memory for this many items is reserved at first use, unless the simulation's capacity is less.
const USUAL_ITEMS: usize = 1 << 22;

#[derive(Default)]
pub(super) struct PaintOrder {
    /// Each item's first row of the list, in the order of painting.
    pub rows: Vec<u32>,
    /// While a group is sorted, each item has its depth key in the high 32 bits here and its row in the low ones.
    keyed: Vec<u64>,
    /// The second buffer of the radix sort.
    spare: Vec<u64>,
}

impl PaintOrder {
    pub fn reserve(&mut self, capacity: usize) {
        if self.rows.capacity() == 0 {
            let items = capacity.min(USUAL_ITEMS);
            *self = Self {
                rows: Vec::with_capacity(items),
                keyed: Vec::with_capacity(items),
                spare: Vec::with_capacity(items),
            };
        }
    }

    /// Notes the depths of some `rows` of the state. Each row makes this many `items`, and a ribbon's row counts by its
    /// middle.
    pub fn measure(&mut self, columns: Columns<'_>, run: &Run, rows: Range<usize>, items: usize, towards_eye: Vec3) {
        let read = |names: [Column; 3]| names.map(|column| columns.get(column, rows.start, rows.len()));
        let ends = [read(Column::POSITION), read(if run.is_ribbon { Column::TAIL } else { Column::POSITION })];
        let nearness = |[x, y, z]: [&[u32]; 3], row: usize| {
            let z = if run.extras.depth { z[row] } else { 0 };
            Vec3::from([x[row], y[row], z].map(f32::from_bits)).dot(towards_eye)
        };
        for row in 0..rows.len() {
            // Adding zero turns -0 into +0, so that the two get the same key.
            let key = sortable(nearness(ends[0], row) + nearness(ends[1], row) + 0.0);
            self.keyed.extend(std::iter::repeat_n(u64::from(key) << 32, items));
        }
    }

    /// Reverses the last `count` items.
    pub fn reverse_last(&mut self, count: usize) {
        let rows = self.rows.len();
        let keyed = self.keyed.len();
        self.rows[rows - count..].reverse();
        self.keyed[keyed.saturating_sub(count)..].reverse();
    }

    /// Sorts the measured items from far to near. It is a stable radix sort, a byte at a time from the lowest.
    pub fn sort_measured(&mut self) {
        let Self { rows, keyed, spare } = self;
        let first = rows.len() - keyed.len();
        let mut counts = [[0u32; 256]; 4];
        for (item, &row) in keyed.iter_mut().zip(&rows[first..]) {
            *item |= u64::from(row);
            for (counts, byte) in counts.iter_mut().zip(((*item >> 32) as u32).to_le_bytes()) {
                counts[usize::from(byte)] += 1;
            }
        }
        spare.resize(keyed.len(), 0);
        for (shift, places) in (32..).step_by(8).zip(&mut counts) {
            let all_have_one_byte = places.contains(&(keyed.len() as u32));
            if all_have_one_byte {
                continue;
            }
            // An exclusive prefix sum turns the counts into starting places.
            let mut start = 0;
            for place in places.iter_mut() {
                start += std::mem::replace(place, start);
            }
            for &item in keyed.iter() {
                let place = &mut places[usize::from((item >> shift) as u8)];
                spare[*place as usize] = item;
                *place += 1;
            }
            std::mem::swap(keyed, spare);
        }
        for (row, item) in rows[first..].iter_mut().zip(keyed.drain(..)) {
            *row = item as u32;
        }
    }
}

/// Maps a float to an integer that sorts in the same order.
fn sortable(number: f32) -> u32 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 31 }
}
