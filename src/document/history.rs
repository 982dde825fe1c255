//! Undo and redo, as lists of the changes that lead back and forth.

use super::Content;

const MOST_STEPS: u64 = 1000;
/// Reserved at the start, so that placing an effect allocates nothing even after a long time of play.
const RESERVED_CHANGES: usize = 4096;

struct Entry<C: Content> {
    change: C::Change,
    /// Changes with the same step are undone together.
    step: u64,
}

pub(super) struct History<C: Content> {
    /// What would undo the gesture that is under way.
    gesture: Vec<C::Change>,
    undo: Vec<Entry<C>>,
    redo: Vec<Entry<C>>,
}

impl<C: Content> History<C> {
    pub fn new() -> Self {
        Self {
            gesture: Vec::with_capacity(RESERVED_CHANGES),
            undo: Vec::with_capacity(RESERVED_CHANGES),
            redo: Vec::new(),
        }
    }

    /// Records the inverse of a change that has just been made. A drag changes one part many times, and only the first
    /// inverse is needed.
    pub fn record(&mut self, inverse: C::Change) {
        if !self.gesture.last().is_some_and(|last| C::overlap(last, &inverse)) {
            self.gesture.push(inverse);
        }
    }

    pub fn is_in_gesture(&self) -> bool {
        !self.gesture.is_empty()
    }

    /// Makes the gesture one step of undo. A gesture that has ended where it began leaves no step.
    pub fn end_gesture(&mut self, content: &C) {
        if self.gesture.iter().all(|inverse| content.is_unchanged_by(inverse)) {
            self.gesture.clear();
            return;
        }
        let step = self.undo.last().map_or(0, |last| last.step + 1);
        let too_old = self.undo.partition_point(|entry| entry.step + MOST_STEPS <= step);
        self.undo.drain(..too_old);
        self.undo.extend(self.gesture.drain(..).map(|change| Entry { change, step }));
        self.redo.clear();
    }

    pub fn undo(&mut self, content: &mut C) -> bool {
        self.end_gesture(content);
        take_step(&mut self.undo, &mut self.redo, content)
    }

    pub fn redo(&mut self, content: &mut C) -> bool {
        self.end_gesture(content);
        take_step(&mut self.redo, &mut self.undo, content)
    }
}

#[cfg(feature = "editor")]
impl<C: Content> History<C> {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn changes_mut(&mut self) -> impl Iterator<Item = &mut C::Change> {
        self.undo.iter_mut().chain(&mut self.redo).map(|entry| &mut entry.change).chain(&mut self.gesture)
    }
}

/// Applies the last step of one list, and puts its inverse on the other list. Returns whether there was a step.
fn take_step<C: Content>(from: &mut Vec<Entry<C>>, to: &mut Vec<Entry<C>>, content: &mut C) -> bool {
    let Some(step) = from.last().map(|last| last.step) else { return false };
    while let Some(entry) = from.pop_if(|entry| entry.step == step) {
        to.push(Entry { change: content.apply(entry.change), step });
    }
    true
}
