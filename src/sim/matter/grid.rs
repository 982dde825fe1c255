//! Where matter is at the end of a step, in cells of one length, for other particles to feel and to heat.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU32};

use glam::Vec2;

use super::state::{COLUMNS_PER_LENGTH, KEYS_PER_ROW, LENGTH, ROW_SHIFT, ROWS, SPEED, State, vector};
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::pair::Pair;

/// From one row of cells to the next. Rows a power of two apart would fight over the same cache sets.
const STRIDE: usize = ROWS + 48;
/// A cell's word holds, from the lowest bit up: its count of particles, and the x and the y of their mean velocity.
const COUNT_BITS: u32 = 4;
const MOST_COUNTED: u32 = (1 << COUNT_BITS) - 1;
const VELOCITY_BITS: u32 = 14;
/// Added to each part of the velocity, in px/s, so that it is stored as a positive number.
const AT_REST: f32 = (1 << (VELOCITY_BITS - 1)) as f32;
/// A cell holds this many particles at rest.
const FULL: f32 = 4.0;

/// A vector of cells.
pub(in crate::sim) struct Cells<L: Lanes> {
    /// From 0 to 1.
    pub fullness: L::Real,
    pub velocity: Pair<L>,
}

/// Relaxed: one block writes each cell, sums of whole numbers do not depend on order, and the end of a phase publishes both.
pub(in crate::sim) struct MatterGrid {
    cells: Box<[AtomicU32]>,
    /// What hot particles have given each cell in this step, in degrees.
    heat: Box<[AtomicI32]>,
    /// All matter lies between these two heights, in pixels.
    heights: [f32; 2],
}

/// The cell of a particle with this key.
pub(super) fn cell_of(key: u32) -> u32 {
    (key >> ROW_SHIFT) * STRIDE as u32 + (key & (KEYS_PER_ROW - 1)) / COLUMNS_PER_LENGTH
}

impl MatterGrid {
    /// Only the pages that matter reaches take memory.
    pub(super) fn new() -> Self {
        let count = ROWS * STRIDE;
        Self { cells: bytemuck::zeroed_slice_box(count), heat: bytemuck::zeroed_slice_box(count), heights: [0.0; 2] }
    }

    pub(super) fn clear(&self, cells: &[u32]) {
        for &cell in cells {
            self.cells[cell as usize].store(0, Relaxed);
            self.heat[cell as usize].store(0, Relaxed);
        }
    }

    /// Notes the heights between which all matter lies.
    pub(super) fn set_heights(&mut self, sorted_keys: &[u32]) {
        let bottom_of = |key: u32| ((key >> ROW_SHIFT) as f32 - (ROWS / 2) as f32) * LENGTH;
        self.heights = [bottom_of(sorted_keys[0]), bottom_of(sorted_keys[sorted_keys.len() - 1]) + LENGTH];
    }

    /// Fills the cells whose first particles are among some sorted `rows`, and notes each row's cell.
    pub(super) fn fill(&self, state: &State<&[u32]>, rows: Range<usize>, cells: &mut [u32]) {
        for (row, cell) in rows.zip(cells) {
            *cell = cell_of(state.key[row]);
            if row > 0 && cell_of(state.key[row - 1]) == *cell {
                continue;
            }
            let count =
                state.key[row..].iter().take(MOST_COUNTED as usize).take_while(|&&key| cell_of(key) == *cell).count();
            let sum: Vec2 = (row..row + count).map(|row| vector([state.vx, state.vy], row)).sum();
            let mean = (sum * (SPEED / count as f32) + (AT_REST + 0.5)).as_uvec2();
            self.cells[*cell as usize].store(count as u32 | (mean.x | mean.y << VELOCITY_BITS) << COUNT_BITS, Relaxed);
        }
    }

    /// The lanes at heights where there may be matter, and their cells.
    #[inline(always)]
    fn locate<L: Lanes>(&self, l: L, at: Pair<L>) -> (L::Mask, L::Word) {
        let middle = (ROWS / 2) as f32;
        let last = ROWS as f32 - 1.0;
        let column = l.real_to_count(l.clamp(l.floor(at.x * (1.0 / LENGTH)) + middle, 0.0, last));
        let row = l.real_to_count(l.floor(at.y * (1.0 / LENGTH)) + middle);
        let is_level = !l.less(at.y, l.real(self.heights[0])) & l.less(at.y, l.real(self.heights[1]));
        (is_level, l.add_words(l.wrapping_mul(row, STRIDE as u32), column))
    }

    /// `None` if all the `present` lanes are clear of matter.
    #[inline(always)]
    pub fn at<L: Lanes>(&self, l: L, at: Pair<L>, present: L::Mask) -> Option<Cells<L>> {
        let (is_level, cells) = self.locate(l, at);
        if l.bits(is_level & present) == 0 {
            return None;
        }
        // The first cell is outside the world, and always empty.
        let cells = l.spill(l.select_words(is_level & present, cells, l.word(0)));
        let mut words = [0; MAX_WIDTH];
        for lane in 0..L::WIDTH {
            words[lane] = self.cells.get(cells[lane] as usize).map_or(0, |cell| cell.load(Relaxed));
        }
        let words = l.load_words(&words, 0);
        if l.bits(l.has_bits(words, MOST_COUNTED)) == 0 {
            return None;
        }
        let fullness = l.min(l.to_real(words & MOST_COUNTED), l.real(FULL)) * (1.0 / FULL);
        let vx = l.to_real((words >> COUNT_BITS) & ((1 << VELOCITY_BITS) - 1)) - AT_REST;
        let vy = l.to_real(words >> (COUNT_BITS + VELOCITY_BITS)) - AT_REST;
        Some(Cells { fullness, velocity: Pair::new(vx, vy) })
    }

    /// Gives this many `degrees` to any matter at each of the `present` lanes' points.
    #[inline(always)]
    pub fn give_heat<L: Lanes>(&self, l: L, at: Pair<L>, present: L::Mask, degrees: i32) {
        let (is_level, cells) = self.locate(l, at);
        let cells = l.spill(cells);
        for lane in set_bits(l.bits(is_level & present)) {
            let cell = cells[lane] as usize;
            if self.cells.get(cell).is_some_and(|word| word.load(Relaxed) != 0) {
                self.heat[cell].fetch_add(degrees, Relaxed);
            }
        }
    }

    /// One particle's share of what the cell with this key has been given.
    pub(super) fn heat_at(&self, key: u32) -> f32 {
        let cell = cell_of(key) as usize;
        self.heat[cell].load(Relaxed) as f32 / (self.cells[cell].load(Relaxed) & MOST_COUNTED) as f32
    }
}
