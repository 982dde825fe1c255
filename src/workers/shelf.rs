//! Copies of the matter that undo may ask for, in a ring of fixed size. Making one allocates nothing.

use std::collections::VecDeque;
use std::ops::Range;

use super::memory;
use crate::sim::command::MatterCopy;
use crate::sim::{MatterWords, Words};

/// The ring's 128 MiB take memory only as they are written.
const RING_WORDS: usize = 32 << 20;
const MOST_COPIES: usize = 4096;

/// Names a copy on the shelf. Newer copies overwrite it in the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MatterCopyId(pub(super) u64);

pub(super) struct MatterShelf {
    ring: Words,
    /// Oldest first.
    copies: VecDeque<(MatterCopyId, Range<usize>)>,
}

impl MatterShelf {
    pub fn new() -> Option<Self> {
        Some(Self { ring: memory::sparse_words(RING_WORDS)?, copies: VecDeque::with_capacity(MOST_COPIES) })
    }

    pub fn put(&mut self, name: MatterCopyId, matter: MatterWords<'_>) {
        let count = matter.count();
        let after_newest = self.copies.back().map_or(0, |(_, newest)| newest.end);
        let start = if after_newest + count <= RING_WORDS { after_newest } else { 0 };
        let is_untouched = |old: &Range<usize>| old.end <= start || start + count <= old.start;
        self.copies.retain(|(_, old)| is_untouched(old));
        if self.copies.len() == MOST_COPIES {
            self.copies.pop_front();
        }
        let mut end = start;
        matter.write(|words| {
            self.ring[end..end + words.len()].copy_from_slice(words);
            end += words.len();
        });
        self.copies.push_back((name, start..end));
    }

    pub fn get(&self, name: MatterCopyId) -> Option<MatterCopy> {
        let (_, words) = self.copies.iter().find(|(known, _)| *known == name)?;
        Some(MatterWords::read(&self.ring[words.clone()]))
    }
}
