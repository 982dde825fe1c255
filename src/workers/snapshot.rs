//! A copy of a running simulation.

use super::library::EffectTable;
use super::memory;
use super::timeline::Timeline;
use crate::sim::{MAX_EFFECTS, Planner, State};

/// A run between two steps, from which any simulation of the same capacity can go on, any number of times.
pub(crate) struct Snapshot {
    pub(super) state: State,
    pub(super) timeline: Timeline,
    /// The owner's table of what is loaded.
    pub(super) effects: EffectTable,
    pub(super) capacity: usize,
}

impl Snapshot {
    /// A copy of an empty run. `None` if the system refuses the address space.
    pub(super) fn new(capacity: usize) -> Option<Self> {
        let state = State { planner: Planner::new(capacity, 0), arena: memory::arena(capacity, 0)? };
        Some(Self { state, timeline: Timeline::default(), effects: vec![None; MAX_EFFECTS], capacity })
    }
}
