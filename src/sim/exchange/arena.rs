//! Particle memory: a column of 32-bit words for each part of the state, shared between threads.

#![expect(unsafe_code, reason = "workers write disjoint windows of one allocation without a lock")]

use std::cell::UnsafeCell;
use std::io;
use std::marker::PhantomData;
use std::ops::Range;

use crate::platform::pages::Pages;
use crate::sim::column::Column;

const PAGE_WORDS: usize = 1024;
/// Five cache lines. Columns that start at one offset in their pages fight over the same cache sets.
const STAGGER_WORDS: usize = 80;

/// Words from one column to the next.
pub(super) fn stride_for(rows: usize) -> usize {
    rows.next_multiple_of(PAGE_WORDS) + STAGGER_WORDS
}

/// One side's particles.
pub(in crate::sim) struct Arena {
    words: Pages<UnsafeCell<u32>>,
    stride: usize,
    rows: usize,
}

// SAFETY: the words are reached only through `read` and `write`, whose callers rule out races.
unsafe impl Sync for Arena {}

impl Arena {
    pub const BYTES_PER_ROW: usize = Column::COMMON * size_of::<u32>();

    /// Touches all of the common columns, so that most steps meet no page fault.
    pub fn new(rows: usize) -> io::Result<Self> {
        let stride = stride_for(rows);
        Ok(Self { words: Pages::touched(stride * Column::COUNT, stride * Column::COMMON)?, stride, rows })
    }

    fn rows(&self, rows: Range<usize>) -> Rows {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let first = UnsafeCell::raw_get(self.words[rows.start..].as_ptr());
        Rows { first, stride: self.stride, count: rows.len() }
    }

    /// # Safety
    /// Nothing may write this arena while the result lives.
    pub unsafe fn read(&self) -> Columns<'_> {
        Columns(self.rows(0..self.rows), PhantomData)
    }

    /// A window whose row 0 is `rows.start`.
    ///
    /// # Safety
    /// Nothing else may read or write these rows while the result lives.
    pub unsafe fn write(&self, rows: Range<usize>) -> ColumnsMut<'_> {
        ColumnsMut(self.rows(rows), PhantomData)
    }
}

/// The same rows of every column. One pointer and a stride keep the kernel's registers free.
#[derive(Clone, Copy)]
struct Rows {
    first: *mut u32,
    stride: usize,
    count: usize,
}

impl Rows {
    #[inline(always)]
    fn cells(self, column: Column, row: usize, count: usize) -> *mut [u32] {
        assert!(count <= self.count && row <= self.count - count);
        std::ptr::slice_from_raw_parts_mut(self.first.wrapping_add(column as usize * self.stride + row), count)
    }
}

#[derive(Clone, Copy)]
pub(in crate::sim) struct Columns<'a>(Rows, PhantomData<&'a [u32]>);

impl<'a> Columns<'a> {
    #[inline(always)]
    pub fn get(self, column: Column, row: usize, count: usize) -> &'a [u32] {
        // SAFETY: `cells` keeps to the rows, which nothing writes: `Arena::read` was promised that, or else
        // their only writer is borrowed.
        unsafe { &*self.0.cells(column, row, count) }
    }
}

pub(in crate::sim) struct ColumnsMut<'a>(Rows, PhantomData<&'a mut [u32]>);

impl ColumnsMut<'_> {
    /// What has been written so far.
    pub fn as_columns(&self) -> Columns<'_> {
        Columns(self.0, PhantomData)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, column: Column, row: usize, count: usize) -> &mut [u32] {
        // SAFETY: `cells` keeps to the window, which `Arena::write` was promised is ours alone.
        unsafe { &mut *self.0.cells(column, row, count) }
    }
}
