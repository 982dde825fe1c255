//! The memory that a simulation is given, straight from the system.

use std::thread;

use crate::platform::pages::{PAGE_BYTES, Pages};
use crate::sim::{Arena, Column, Sizing, Words};

/// Touching this much takes a few milliseconds, which pays for starting a thread.
const BYTES_PER_THREAD: usize = 8 << 20;

/// The size of an arena's common columns. The rare columns take no memory until they are used.
pub(super) fn arena_bytes(capacity: usize) -> u64 {
    capacity as u64 * (Column::COMMON * size_of::<u32>()) as u64
}

/// Words that take memory only as they are touched.
pub(super) fn words(count: usize) -> Option<Words> {
    Some(Box::new(Pages::<u32>::new(count).ok()?))
}

/// Like [`words`], but in small pages, so that writing a few rows of many columns takes little memory.
pub(super) fn sparse_words(count: usize) -> Option<Words> {
    Some(Box::new(Pages::<u32>::huge_at_first(count, 0).ok()?))
}

/// An arena whose common columns are in huge pages, and have been touched by up to so many `threads`, so that steps
/// meet no page fault. With no threads, it takes memory only as rows are written.
pub(super) fn arena(capacity: usize, threads: usize) -> Option<Arena> {
    let rows = Sizing::whole(capacity).rows();
    let common = Column::COMMON * Arena::stride_for(rows);
    Arena::new(rows, |count| {
        let mut pages = Pages::<u32>::huge_at_first(count, common).ok()?;
        if threads > 0 {
            touch(&mut pages[..common], threads);
        }
        Some(Box::new(pages))
    })
}

/// The system zeroes each page for the thread that touches it, and puts it near that thread's core.
fn touch(words: &mut [u32], threads: usize) {
    let touch_part = |part: &mut [u32]| {
        for word in part.iter_mut().step_by(PAGE_BYTES / size_of::<u32>()) {
            *word = 0;
        }
    };
    let words_per_thread = words.len().div_ceil(threads).max(BYTES_PER_THREAD / size_of::<u32>());
    thread::scope(|scope| {
        let mut parts = words.chunks_mut(words_per_thread);
        let own = parts.next().unwrap_or_default();
        for part in parts {
            // If a thread will not start, its pages are touched by the first step that needs them.
            let _ = thread::Builder::new().spawn_scoped(scope, move || touch_part(part));
        }
        touch_part(own);
    });
}
