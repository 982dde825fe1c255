//! A copy of a running simulation.

use super::library::EffectTable;
use super::memory;
use super::timeline::Timeline;
use crate::sim::{Arena, MAX_EFFECTS, Planner, Sizing, State};

/// A run between two steps, from which any simulation of the same capacity can go on, any number of times.
pub(crate) struct Snapshot {
    pub(super) state: State,
    pub(super) timeline: Timeline,
    /// The owner's table of what is loaded.
    pub(super) effects: EffectTable,
    pub capacity: usize,
}

impl Snapshot {
    /// A copy of an empty run. `None` if the system refuses the address space.
    pub fn new(capacity: usize) -> Option<Self> {
        let arena = Arena::new(Sizing::whole(capacity).rows(), memory::sparse_words)?;
        let state = State { planner: Planner::new(Sizing::whole(capacity), 0), arena };
        Some(Self { state, timeline: Timeline::default(), effects: vec![None; MAX_EFFECTS], capacity })
    }

    /// The number of steps taken before the copy was made.
    pub fn step(&self) -> u64 {
        self.timeline.step
    }

    pub fn particles(&self) -> u64 {
        self.state.planner.counts.live
    }

    /// The most copies that [`Snapshot::multiplied`] has room for.
    pub fn most_copies(&self) -> usize {
        self.state.most_copies()
    }

    /// A run with so many `copies` of all that is alive in this one.
    pub fn multiplied(&self, copies: usize) -> Option<Self> {
        let mut heavier =
            Self { timeline: self.timeline.clone(), effects: self.effects.clone(), ..Self::new(self.capacity)? };
        heavier.state.multiply(&self.state, copies);
        Some(heavier)
    }
}
