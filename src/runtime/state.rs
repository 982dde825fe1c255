//! A saved moment of a runtime.

use super::error::RuntimeError;
use super::run::{Run, arena};
use super::timeline::Timeline;
use crate::sim::command::Owner;
use crate::sim::{Arena, CallingThread, Columns, copy_rows};

/// What [`Runtime::save`](crate::Runtime::save) fills. Saving into one that has been used allocates nothing.
#[derive(Default)]
pub struct State(Option<Box<Saved>>);

struct Saved {
    owner: Owner,
    timeline: Timeline,
    arena: Arena,
}

impl State {
    pub(super) fn copy_from(&mut self, owner: Owner, run: &Run) {
        // The memory of a state from another runtime may have the wrong size, so it is not reused.
        self.0.take_if(|saved| saved.owner != owner || saved.arena.rows() != run.sizing.rows());
        let saved = self.0.get_or_insert_with(|| {
            let arena = arena(run.sizing).expect("memory for a state");
            Box::new(Saved { owner, timeline: Timeline::new(run.sizing), arena })
        });
        saved.timeline.copy_from(&run.timeline);
        copy_rows(&run.timeline.planner, run.present.arena.read(), &mut saved.arena, &mut CallingThread);
    }

    pub(super) fn saved_by(&self, owner: Owner) -> Result<(&Timeline, Columns<'_>), RuntimeError> {
        match &self.0 {
            Some(saved) if saved.owner == owner => Ok((&saved.timeline, saved.arena.read())),
            _ => Err(RuntimeError::ForeignState),
        }
    }
}
