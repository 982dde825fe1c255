//! What a kernel is given: one chunk of a task.

use super::context::Context;
use super::launch::BirthBlock;
use crate::sim::plan::{Output, Plan, Task};
use crate::sim::table::Columns;

/// The items that a kernel moves at a time: enough to pay for choosing it.
pub(crate) const CHUNK_ROWS: usize = 1024;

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
