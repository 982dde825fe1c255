//! The sizes for which every table of a simulation is made, so that none has to grow.

use glam::Vec3;

use super::column::CACHE_LINE_WORDS;
use crate::math::lanes::MAX_WIDTH;
use crate::world::materials::MAX_CHANGE_KINDS;

/// A step is cut into at most this many shares, one for each worker.
pub(crate) const MAX_SHARES: usize = 256;
pub(crate) const DEFAULT_CAPACITY: usize = 1 << 20;
/// Places in the list are 32-bit.
pub(crate) const MAX_CAPACITY: usize = 1_000_000_000;
/// The kinds of all loaded effects.
pub(crate) const MAX_LOADED_KINDS: usize = 1024;
/// The same, with the kinds of the effects that changes of material start.
pub(crate) const MAX_KINDS: usize = MAX_LOADED_KINDS + MAX_CHANGE_KINDS;
pub(crate) const MAX_EFFECTS: usize = u8::MAX as usize + 1;

/// A cut between shares splits at most one piece in two.
pub(super) const MAX_PIECES: usize = MAX_KINDS + MAX_SHARES;
/// A warm-up leaves as many again, for one step.
pub(super) const MAX_WARMED_PIECES: usize = MAX_PIECES;
/// The trigger events that one step considers. It must not depend on the number of workers.
pub(super) const MAX_EVENTS: usize = 1 << 16;
/// How many of a step's events may be deposits, or start the effects of changes of material.
pub(super) const MAX_CHANGES: usize = MAX_EVENTS / 4;
pub(super) const MAX_BIRTH_REQUESTS: usize = 2 * MAX_EVENTS;

/// The sub-steps that matter and bodies take in a step. Compression grows as gravity over the square of this number.
pub(super) const SUB_STEPS: u32 = 8;
/// The blasts in one step. Any further ones do nothing.
pub(super) const MAX_BLASTS: usize = 256;
/// A world's bodies, and one more that the hand carries.
pub(crate) const BODY_CAPACITY: usize = crate::world::wall::MAX_BODIES + 1;

/// Emitters start within this distance of the origin, so that no chain of triggers reaches infinity.
pub(crate) const FARTHEST_START: Vec3 = Vec3::splat(1e9);

/// How much memory a run takes at its start. The limits above hold for every run alike, so this changes no result.
#[derive(Clone, Copy)]
pub(crate) struct Sizing {
    pub capacity: usize,
    /// The most that a step is cut into.
    pub shares: usize,
    pub has_records: bool,
    /// The part of each limit that tables have room for, in 256ths. They grow if a step needs more.
    part: usize,
}

impl Sizing {
    const WHOLE: usize = 256;
    const PARTICLES_PER_PART: usize = 1024;

    /// For any number of workers, with tables that never grow.
    pub fn whole(capacity: usize) -> Self {
        Self { capacity, shares: MAX_SHARES, has_records: false, part: Self::WHOLE }
    }

    /// For one thread, with records, and tables in proportion to the capacity.
    pub fn for_game(capacity: usize) -> Self {
        let part = capacity.div_ceil(Self::PARTICLES_PER_PART).min(Self::WHOLE);
        Self { capacity, shares: 1, has_records: true, part }
    }

    pub fn part_of(self, limit: usize) -> usize {
        (limit * self.part).div_ceil(Self::WHOLE)
    }

    /// The rows that an arena needs: each share's window ends in room for a full-width store.
    pub fn rows(self) -> usize {
        self.capacity + self.shares * (MAX_WIDTH + CACHE_LINE_WORDS)
    }
}
