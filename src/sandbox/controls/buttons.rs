//! Where some buttons were last drawn, and what each means.

use glam::Vec2;

use crate::gpu::canvas::Rect;
use crate::sandbox::input::keys::Action;

/// A click this near to a button counts, so that none slips between two neighbours. In logical pixels.
const SLACK: f32 = 2.0;

pub(crate) struct Buttons<Meaning = Action>(Vec<(Rect, Meaning)>);

impl<Meaning: Copy> Buttons<Meaning> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn add(&mut self, rect: Rect, meaning: Meaning) {
        self.0.push((rect, meaning));
    }

    pub fn at(&self, point: Vec2) -> Option<Meaning> {
        self.iter().find(|(rect, _)| rect.grown(Vec2::splat(SLACK)).contains(point)).map(|(_, meaning)| meaning)
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (Rect, Meaning)> + DoubleEndedIterator {
        self.0.iter().copied()
    }

    /// Moves each row of buttons as a whole, from the button with the index `first` on. `new_end` is given the top right
    /// corner of a row, and returns where that goes.
    pub(super) fn move_rows(&mut self, first: usize, new_end: impl Fn(Vec2) -> Vec2) {
        for row in self.0[first..].chunk_by_mut(|(a, _), (b, _)| a.corner.y == b.corner.y) {
            let (last, _) = row[row.len() - 1];
            let end = last.corner + Vec2::X * last.size.x;
            let moved = new_end(end);
            for (rect, _) in row {
                rect.corner = Vec2::new(rect.corner.x + moved.x - end.x, moved.y);
            }
        }
    }

    #[cfg(test)]
    pub fn places(&self) -> impl Iterator<Item = Rect> {
        self.iter().map(|(rect, _)| rect)
    }
}
