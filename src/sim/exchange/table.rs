//! Columns that workers share from phase to phase of a round: in each, all read them or each writes its own rows.

#![expect(unsafe_code, reason = "workers write disjoint rows of one allocation at once")]

use std::cell::UnsafeCell;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arena::stride_for;
use crate::platform::pages::Pages;
use crate::sim::limits::MAX_WORKERS;

/// Like a `RefCell`, it checks borrows as they happen, and panics at one that would race.
/// Its memory is taken only as rows are first written.
pub(in crate::sim) struct Table<const N: usize> {
    words: Pages<UnsafeCell<u32>>,
    rows: usize,
    borrows: Mutex<Borrows>,
}

struct Borrows {
    readers: usize,
    written: Vec<Range<usize>>,
}

// SAFETY: the words are reached only through borrows, which exclude each other, and which the mutex orders.
unsafe impl<const N: usize> Sync for Table<N> {}

impl<const N: usize> Table<N> {
    pub fn new(rows: usize) -> io::Result<Self> {
        let borrows = Mutex::new(Borrows { readers: 0, written: Vec::with_capacity(MAX_WORKERS) });
        Ok(Self { words: Pages::new(stride_for(rows) * N)?, rows, borrows })
    }

    fn borrows(&self) -> MutexGuard<'_, Borrows> {
        self.borrows.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cells(&self, column: usize, rows: &Range<usize>) -> *mut [u32] {
        let first = self.words[column * stride_for(self.rows) + rows.start..].as_ptr();
        std::ptr::slice_from_raw_parts_mut(UnsafeCell::raw_get(first), rows.len())
    }

    /// # Panics
    /// If any rows are being written.
    pub fn read(&self) -> TableRead<'_, N> {
        let mut borrows = self.borrows();
        assert!(borrows.written.is_empty(), "a reader met a writer");
        borrows.readers += 1;
        TableRead(self)
    }

    /// # Panics
    /// If the table is being read, or any of these rows are being written.
    pub fn write(&self, rows: Range<usize>) -> TableWrite<'_, N> {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let mut borrows = self.borrows();
        let is_apart = |other: &Range<usize>| other.end.min(rows.end) <= other.start.max(rows.start);
        assert!(borrows.readers == 0 && borrows.written.iter().all(is_apart), "a writer met another borrow");
        borrows.written.push(rows.clone());
        TableWrite(self, rows)
    }
}

pub(in crate::sim) struct TableRead<'a, const N: usize>(&'a Table<N>);

impl<const N: usize> TableRead<'_, N> {
    pub fn columns(&self) -> [&[u32]; N] {
        // SAFETY: nobody writes the table while this borrow is counted.
        std::array::from_fn(|column| unsafe { &*self.0.cells(column, &(0..self.0.rows)) })
    }
}

impl<const N: usize> Drop for TableRead<'_, N> {
    fn drop(&mut self) {
        self.0.borrows().readers -= 1;
    }
}

pub(in crate::sim) struct TableWrite<'a, const N: usize>(&'a Table<N>, Range<usize>);

impl<const N: usize> TableWrite<'_, N> {
    /// Each starts at the first of the rows.
    pub fn columns(&mut self) -> [&mut [u32]; N] {
        // SAFETY: no other borrow has these rows while this one is listed, and columns do not overlap.
        std::array::from_fn(|column| unsafe { &mut *self.0.cells(column, &self.1) })
    }
}

impl<const N: usize> Drop for TableWrite<'_, N> {
    fn drop(&mut self) {
        let written = &mut self.0.borrows().written;
        written.iter().position(|rows| *rows == self.1).map(|index| written.swap_remove(index));
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn only_borrows_that_cannot_race_are_allowed() {
        let table = Table::<2>::new(100).unwrap();
        let is_refused = |borrow: &dyn Fn()| catch_unwind(AssertUnwindSafe(borrow)).is_err();
        let (mut low, mut high) = (table.write(0..50), table.write(50..100));
        (low.columns()[1][49], high.columns()[0][0]) = (7, 9);
        assert!(is_refused(&|| drop(table.write(49..50))) && is_refused(&|| drop(table.read())));
        drop((low, high));
        let (first, second) = (table.read(), table.read());
        assert_eq!((first.columns()[1][49], second.columns()[0][50]), (7, 9));
        assert!(is_refused(&|| drop(table.write(0..1))));
        drop((first, second));
        assert!(is_refused(&|| drop(table.write(0..101))) && !is_refused(&|| drop(table.write(0..100))));
    }
}
