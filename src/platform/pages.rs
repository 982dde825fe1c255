//! Large arrays for workers to stream through, straight from the system and in huge pages where it has them.

#![expect(unsafe_code, reason = "views fresh pages as a slice, and asks for cache lines early")]

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use memmap2::{MmapMut, MmapRaw};

pub(crate) const PAGE_BYTES: usize = 4096;

/// Zeroed elements, which take up memory only once they are touched. They are never dropped.
pub(crate) struct Pages<T> {
    memory: MmapRaw,
    len: usize,
    elements: PhantomData<T>,
}

impl<T: Zeroable> Pages<T> {
    pub fn new(len: usize) -> io::Result<Self> {
        Self::huge_at_first(len, len)
    }

    /// Only the first `huge` of them are in huge pages, so that touching a few of the rest takes little memory.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux takes the advice"))]
    pub fn huge_at_first(len: usize, huge: usize) -> io::Result<Self> {
        const { assert!(align_of::<T>() <= PAGE_BYTES) };
        #[cfg(test)]
        crate::testing::Ledger::enter_mapping();
        let memory = MmapMut::map_anon(len.checked_mul(size_of::<T>()).ok_or(io::ErrorKind::OutOfMemory)?)?;
        // Dozens of streams at once miss the TLB on small pages. It is only advice, which may be refused.
        #[cfg(target_os = "linux")]
        let _ = memory.advise_range(memmap2::Advice::HugePage, 0, huge * size_of::<T>());
        Ok(Self { memory: memory.into(), len, elements: PhantomData })
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is ours alone, is aligned to a page, holds `len` elements, and began as zeros,
        // which are a valid `T`.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.len) }
    }
}

impl<T> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.memory.as_mut_ptr().cast(), self.len) }
    }
}

/// Asks for the cache line of an element that will soon be needed. Any index will do.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "stable Rust prefetches only on x86"))]
pub(crate) fn prefetch<T>(elements: &[T], index: usize) {
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            elements.as_ptr().wrapping_add(index).cast(),
        );
    }
}
