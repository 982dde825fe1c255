//! Memory that the reader lends the workers to draw into, such as a mapped buffer of the GPU's.

#![expect(unsafe_code, reason = "workers write disjoint windows of memory that is not ours")]

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use crate::sim::column::Plane;

/// The owner of memory that can be lent.
///
/// # Safety
/// The bytes must stay valid for writing from any thread, and nothing else may touch them, until the owner
/// is next used or dropped. Moving it does not count.
pub(crate) unsafe trait Lender: Any + Send + Sync {
    fn bytes(&mut self) -> NonNull<[u8]>;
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
// SAFETY: a shared loan reaches the memory only through `window`, whose callers rule out races.
unsafe impl Sync for Loan {}

impl Loan {
    pub fn new(mut lender: Box<dyn Lender>, planes: usize) -> Self {
        let bytes = lender.bytes();
        let first = bytes.cast::<u32>();
        assert!(first.is_aligned());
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

    /// A window whose row 0 is `rows.start`, in every plane.
    ///
    /// # Safety
    /// No other window may have these rows while the result lives.
    pub(super) unsafe fn window(&self, rows: Range<usize>) -> LoanWindow<'_> {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let first = self.first.as_ptr().wrapping_add(rows.start);
        let unwritten = std::array::from_fn(|plane| 0..if plane < self.planes { rows.len() } else { 0 });
        LoanWindow { first, stride: self.rows, unwritten, loan: PhantomData }
    }
}

pub(in crate::sim) struct LoanWindow<'a> {
    first: *mut u32,
    stride: usize,
    /// For each plane, the rows that may still be written.
    unwritten: [Range<usize>; Plane::COUNT],
    loan: PhantomData<&'a mut [u32]>,
}

impl LoanWindow<'_> {
    /// # Panics
    /// Unless the rows are in the window, and after those that the plane has had.
    pub fn write(&mut self, plane: usize, row: usize, words: &[u32]) {
        let unwritten = &mut self.unwritten[plane];
        assert!(unwritten.start <= row && row <= unwritten.end && words.len() <= unwritten.end - row);
        unwritten.start = row + words.len();
        // SAFETY: the words are within the window, which `Loan::window` was promised is ours alone. Each is
        // written once, and dropping the window fences them.
        unsafe { copy_past_cache(words, self.first.wrapping_add(plane * self.stride + row)) };
    }
}

/// Nobody on this core reads the words again, and a whole line that skips the cache need not be fetched first.
///
/// # Safety
/// `to` must be valid for the words, and nothing may touch them again before a store fence.
#[cfg(target_arch = "x86_64")]
unsafe fn copy_past_cache(words: &[u32], to: *mut u32) {
    const LINE: usize = crate::sim::column::CACHE_LINE_WORDS;
    let to_line = to.addr().wrapping_neg() / size_of::<u32>() % LINE;
    let (head, rest) = words.split_at(to_line.min(words.len()));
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
unsafe fn copy_past_cache(words: &[u32], to: *mut u32) {
    // SAFETY: the caller's promise is the one that this asks for.
    unsafe { to.copy_from_nonoverlapping(words.as_ptr(), words.len()) };
}

/// Atomics do not order stores that went past the cache, so the hand-off alone would not publish them.
#[cfg(target_arch = "x86_64")]
impl Drop for LoanWindow<'_> {
    fn drop(&mut self) {
        // SAFETY: every x86-64 processor has the instruction.
        unsafe { std::arch::x86_64::_mm_sfence() };
    }
}
