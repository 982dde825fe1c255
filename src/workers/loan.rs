//! Memory that the reader lends the workers to draw into, such as a mapped buffer of the GPU's.

#![expect(unsafe_code, reason = "workers write disjoint windows of memory that is not ours")]

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

/// A loan has at most so many planes.
pub(super) const MAX_PLANES: usize = 16;

/// The owner of memory that can be lent.
///
/// # Safety
/// The bytes must stay valid for writing from any thread, and nothing else may touch them, until the owner
/// is next used or dropped. Moving it does not count.
pub(crate) unsafe trait Lender: Any + Send + Sync {
    fn bytes(&mut self) -> NonNull<[u8]>;
}

// SAFETY: a vector's elements stay where they are when it is moved.
unsafe impl Lender for Vec<u32> {
    fn bytes(&mut self) -> NonNull<[u8]> {
        bytemuck::cast_slice_mut::<_, u8>(self).into()
    }
}

/// What a loan holds: so many planes of so many words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlaneLayout {
    pub planes: usize,
    pub words: usize,
}

impl PlaneLayout {
    /// For a picture of this size, with room to spare, so that most of a resize needs no new memory.
    pub fn of_picture(size: glam::UVec2) -> Self {
        const STEP: usize = 1 << 18;
        Self { planes: 1, words: (crate::raster::stride_for(size) * size.y as usize).next_multiple_of(STEP) }
    }
}

/// Words that can be written and never read, as planes of equal length. A loan holds its lender, so the
/// memory lasts as long as anyone can reach it, whatever else has failed.
pub(crate) struct Loan {
    lender: Box<dyn Lender>,
    first: NonNull<u32>,
    planes: usize,
    rows: usize,
}

// SAFETY: `Lender` allows any thread to write the memory.
unsafe impl Send for Loan {}

impl Loan {
    pub fn new(mut lender: Box<dyn Lender>, planes: usize) -> Self {
        let bytes = lender.bytes();
        let first = bytes.cast::<u32>();
        assert!(first.is_aligned() && planes <= MAX_PLANES);
        Self { lender, first, planes, rows: bytes.len() / size_of::<u32>() / planes }
    }

    /// Whether it has exactly so many planes, and at least so many words in each.
    pub fn fits(&self, planes: usize, rows: usize) -> bool {
        self.planes == planes && self.rows >= rows
    }

    /// Gives the lender back, if it is a `T`.
    pub fn end<T: Lender>(self) -> Option<Box<T>> {
        (self.lender as Box<dyn Any>).downcast().ok()
    }

    /// All of its rows, to be handed out in order.
    pub(super) fn rows(&mut self) -> LoanRows<'_> {
        let Self { first, planes, rows, .. } = *self;
        LoanRows { first: first.as_ptr(), planes, stride: rows, rows: 0..rows, loan: PhantomData }
    }
}

/// The same rows of each plane of a loan, which nothing else has.
pub(super) struct LoanRows<'a> {
    /// Row 0 of plane 0.
    first: *mut u32,
    planes: usize,
    stride: usize,
    rows: Range<usize>,
    loan: PhantomData<&'a mut [u32]>,
}

// SAFETY: it acts as a `&mut [u32]` does, and `Lender` allows any thread to write the memory.
unsafe impl Send for LoanRows<'_> {}

impl<'a> LoanRows<'a> {
    /// Splits off some `rows`, and keeps those after them.
    pub fn take(&mut self, rows: Range<usize>) -> Self {
        assert!(
            self.rows.start <= rows.start && rows.start <= rows.end && rows.end <= self.rows.end,
            "windows overlap"
        );
        self.rows.start = rows.end;
        Self { rows, ..*self }
    }

    /// Opens them for writing on this thread. The first of them is the window's row 0.
    pub fn open(self) -> LoanWindow<'a> {
        let rows_in = |plane| if plane < self.planes { self.rows.len() } else { 0 };
        let unwritten = std::array::from_fn(|plane| 0..rows_in(plane));
        LoanWindow {
            first: self.first.wrapping_add(self.rows.start),
            stride: self.stride,
            unwritten,
            loan: PhantomData,
        }
    }
}

/// Rows that are open for writing. A window is not `Send`, because the thread that writes must also fence the stores.
pub(super) struct LoanWindow<'a> {
    first: *mut u32,
    stride: usize,
    /// For each plane, the rows that may still be written.
    unwritten: [Range<usize>; MAX_PLANES],
    loan: PhantomData<&'a mut [u32]>,
}

impl LoanWindow<'_> {
    /// # Panics
    /// Unless the rows are in the window, and come after the rows already written to this plane.
    pub fn write(&mut self, plane: usize, row: usize, words: &[u32]) {
        let unwritten = &mut self.unwritten[plane];
        assert!(unwritten.start <= row && row <= unwritten.end && words.len() <= unwritten.end - row);
        unwritten.start = row + words.len();
        // SAFETY: the words are within the window, whose rows nothing else has. Each is
        // written once, and dropping the window fences them.
        unsafe { copy_non_temporal(words, self.first.wrapping_add(plane * self.stride + row)) };
    }
}

/// Copies with non-temporal stores. This core never reads the words again, and a whole cache line that is written in
/// this way need not be fetched first.
///
/// # Safety
/// `to` must be valid for the words, and nothing may touch them again before a store fence.
#[cfg(target_arch = "x86_64")]
unsafe fn copy_non_temporal(words: &[u32], to: *mut u32) {
    const LINE: usize = crate::sim::CACHE_LINE_WORDS;
    let words_before_line = to.addr().wrapping_neg() / size_of::<u32>() % LINE;
    let (head, rest) = words.split_at(words_before_line.min(words.len()));
    let (lines, tail) = rest.split_at(rest.len() - rest.len() % LINE);
    // SAFETY: the three parts are the words in order, and `lines` starts on a cache line.
    unsafe {
        to.copy_from_nonoverlapping(head.as_ptr(), head.len());
        for (index, &four) in lines.as_chunks::<4>().0.iter().enumerate() {
            std::arch::x86_64::_mm_stream_si128(to.add(head.len() + 4 * index).cast(), bytemuck::cast(four));
        }
        to.add(head.len() + lines.len()).copy_from_nonoverlapping(tail.as_ptr(), tail.len());
    }
}

/// # Safety
/// `to` must be valid for the words.
#[cfg(not(target_arch = "x86_64"))]
unsafe fn copy_non_temporal(words: &[u32], to: *mut u32) {
    // SAFETY: the caller's promise is the one that this asks for.
    unsafe { to.copy_from_nonoverlapping(words.as_ptr(), words.len()) };
}

/// Atomics do not order non-temporal stores, so the hand-off alone would not publish them.
#[cfg(target_arch = "x86_64")]
impl Drop for LoanWindow<'_> {
    fn drop(&mut self) {
        // SAFETY: every x86-64 processor has the instruction.
        unsafe { std::arch::x86_64::_mm_sfence() };
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn lent_rows_are_taken_once_and_written_only_inside_their_window() {
        let mut loan = Loan::new(Box::new(vec![0u32; 8]), 2);
        loan.rows().take(1..3).open().write(1, 0, &[7, 9]);
        let mut is_refused = |act: fn(LoanRows<'_>)| catch_unwind(AssertUnwindSafe(|| act(loan.rows()))).is_err();
        assert!(is_refused(|mut rows| _ = (rows.take(1..3), rows.take(2..4))));
        assert!(is_refused(|mut rows| rows.take(0..1).open().write(0, 0, &[1, 1])));
        assert!(is_refused(|mut rows| rows.take(0..1).open().write(2, 0, &[1])));
        assert!(is_refused(|mut rows| _ = rows.take(3..5)));
        assert_eq!(*loan.end::<Vec<u32>>().unwrap(), [0, 0, 0, 0, 0, 7, 9, 0]);
    }
}
