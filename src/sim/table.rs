//! Columns of 32-bit words in one allocation, and views of some rows of all of them.

#![expect(unsafe_code, reason = "a view of the same rows of many columns is not a slice")]

use std::marker::PhantomData;
use std::ops::{DerefMut, Range};

use super::column::Column;

const PAGE_WORDS: usize = 1024;
/// Five cache lines. Columns that start at one offset in their pages fight over the same cache sets.
const STAGGER_WORDS: usize = 80;

/// Memory that the simulation has been given. It starts as zeros.
pub(crate) type Words = Box<dyn DerefMut<Target = [u32]> + Send + Sync>;
/// Gives this many words, unless the system refuses. Most are never touched, so they should cost nothing until they are.
pub(crate) type Allocator = fn(usize) -> Option<Words>;

/// The particles' table, which has every [`Column`].
pub(crate) type Arena = Table<{ Column::COUNT }>;
pub(crate) type Columns<'a> = Rows<'a, { Column::COUNT }>;
pub(super) type ColumnsMut<'a> = RowsMut<'a, { Column::COUNT }>;

/// `N` columns of equal length.
pub(crate) struct Table<const N: usize> {
    words: Words,
    rows: usize,
}

impl<const N: usize> Table<N> {
    /// The words from one column to the next.
    pub fn stride_for(rows: usize) -> usize {
        rows.next_multiple_of(PAGE_WORDS) + STAGGER_WORDS
    }

    pub fn new(rows: usize, allocate: impl FnOnce(usize) -> Option<Words>) -> Option<Self> {
        Some(Self { words: allocate(N * Self::stride_for(rows))?, rows })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn read(&self) -> Rows<'_, N> {
        let stride = Self::stride_for(self.rows);
        let first = self.words[..N * stride].as_ptr().cast_mut();
        Rows(Cells { first, stride, count: self.rows }, PhantomData)
    }

    pub(super) fn write(&mut self) -> RowsMut<'_, N> {
        let stride = Self::stride_for(self.rows);
        let first = self.words[..N * stride].as_mut_ptr();
        RowsMut(Cells { first, stride, count: self.rows }, PhantomData)
    }
}

/// The same rows of every column. One pointer and a stride keep a kernel's registers free.
#[derive(Clone, Copy)]
struct Cells {
    first: *mut u32,
    stride: usize,
    /// At most the stride, so columns never overlap.
    count: usize,
}

// SAFETY: only the two views below hold one, and they act as `&[u32]` and `&mut [u32]` do, which any thread may have.
unsafe impl Send for Cells {}
// SAFETY: as above. Nothing is written through a shared reference to either view.
unsafe impl Sync for Cells {}

impl Cells {
    #[inline(always)]
    fn of_column(self, column: usize, row: usize, count: usize) -> *mut [u32] {
        assert!(count <= self.count && row <= self.count - count);
        std::ptr::slice_from_raw_parts_mut(self.first.wrapping_add(column * self.stride + row), count)
    }
}

/// Some rows of a table, to be read.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, const N: usize>(Cells, PhantomData<&'a [u32]>);

impl<'a, const N: usize> Rows<'a, N> {
    #[inline(always)]
    pub(super) fn columns(self) -> [&'a [u32]; N] {
        // SAFETY: the cells are within the table's words, and borrowed for reading for `'a`.
        std::array::from_fn(|column| unsafe { &*self.0.of_column(column, 0, self.0.count) })
    }
}

impl<'a> Columns<'a> {
    #[inline(always)]
    pub fn get(self, column: Column, row: usize, count: usize) -> &'a [u32] {
        // SAFETY: an arena has every column, and the cells are borrowed for reading for `'a`.
        unsafe { &*self.0.of_column(column as usize, row, count) }
    }
}

/// Some rows of a table, to be written. The first of them is its row 0.
pub(super) struct RowsMut<'a, const N: usize>(Cells, PhantomData<&'a mut [u32]>);

impl<'a, const N: usize> RowsMut<'a, N> {
    /// Splits off the first `count` rows, and keeps the rest.
    pub fn take_first(&mut self, count: usize) -> Self {
        assert!(count <= self.0.count);
        let taken = Cells { count, ..self.0 };
        self.0.first = self.0.first.wrapping_add(count);
        self.0.count -= count;
        Self(taken, PhantomData)
    }

    /// A view of each of `ranges`, which must be in order and apart.
    pub fn split(mut self, ranges: impl Iterator<Item = Range<usize>>) -> impl Iterator<Item = Self> {
        let mut passed = 0;
        ranges.map(move |rows| {
            self.take_first(rows.start.checked_sub(passed).expect("windows overlap"));
            passed = rows.end;
            self.take_first(rows.len())
        })
    }

    #[inline(always)]
    pub fn columns(self) -> [&'a mut [u32]; N] {
        // SAFETY: no other view has these rows for `'a`, this one is used up, and columns do not overlap.
        std::array::from_fn(|column| unsafe { &mut *self.0.of_column(column, 0, self.0.count) })
    }

    /// What has been written so far.
    pub fn as_rows(&self) -> Rows<'_, N> {
        Rows(self.0, PhantomData)
    }
}

impl ColumnsMut<'_> {
    #[inline(always)]
    pub fn get_mut(&mut self, column: Column, row: usize, count: usize) -> &mut [u32] {
        // SAFETY: an arena has every column, no other view has these rows, and the result borrows this one.
        unsafe { &mut *self.0.of_column(column as usize, row, count) }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    fn table() -> Table<2> {
        Table::new(100, |words| Some(Box::new(vec![0; words]))).unwrap()
    }

    #[test]
    fn views_of_different_rows_are_written_at_once() {
        let mut table = table();
        std::thread::scope(|scope| {
            for (view, value) in table.write().split([0..50, 60..100].into_iter()).zip([7, 9]) {
                scope.spawn(move || view.columns()[1].fill(value));
            }
        });
        let [first, second] = table.read().columns();
        assert_eq!(first, [0; 100]);
        assert_eq!([second[49], second[50], second[59], second[60], second[99]], [7, 0, 0, 9, 9]);
    }

    #[test]
    fn views_that_share_a_row_or_leave_the_table_are_refused() {
        let is_refused = |ranges: [Range<usize>; 2]| {
            catch_unwind(AssertUnwindSafe(|| table().write().split(ranges.into_iter()).count())).is_err()
        };
        assert!(!is_refused([0..32, 32..100]));
        assert!(is_refused([0..33, 32..64]) && is_refused([0..32, 32..101]));
    }
}
