//! What a kernel is given: the inputs of the step, and one chunk of a task.

use std::sync::atomic::AtomicU32;

use super::context::Context;
use super::launch::BirthBlock;
use crate::math::level::SimdLevel;
use crate::sim::matter::Solved;
use crate::sim::plan::{Output, Plan, Task};
use crate::sim::table::Columns;

/// The items that a kernel moves at a time: enough to pay for choosing it.
pub(crate) const CHUNK_ROWS: usize = 1024;

/// What all shares of a step read.
pub(in crate::sim) struct Inputs<'a> {
    pub simd: SimdLevel,
    pub plan: &'a Plan,
    pub passive: Columns<'a>,
    pub live_counts: &'a [AtomicU32],
    /// In a step with matter, once the solver has run.
    pub solved: Option<Solved<'a>>,
}

/// Up to [`CHUNK_ROWS`] items of a task, and what moving them takes.
pub(super) struct Chunk<'a> {
    pub plan: &'a Plan,
    pub passive: Columns<'a>,
    pub context: &'a Context<'a>,
    pub task: Task,
    pub births: &'a mut BirthBlock,
    pub output: &'a mut Output,
}

impl Chunk<'_> {
    /// Whether its rows are segments that only grow older, and not particles.
    pub fn is_of_segments(&self) -> bool {
        self.plan.runs[self.task.run].is_ribbon && self.task.parent.is_none()
    }
}
