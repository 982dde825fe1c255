//! Where some buttons were last drawn, and what each does.

use glam::Vec2;

use crate::gpu::canvas::Rect;
use crate::sandbox::input::keys::Action;

/// A click this near to a button counts, so that none slips between two neighbours. In logical pixels.
const SLACK: f32 = 1.5;

pub(crate) struct Buttons(Vec<(Rect, Action)>);

impl Buttons {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn add(&mut self, rect: Rect, action: Action) {
        self.0.push((rect, action));
    }

    pub fn action_at(&self, point: Vec2) -> Option<Action> {
        self.0.iter().find(|(rect, _)| rect.grown(Vec2::splat(SLACK)).contains(point)).map(|(_, action)| *action)
    }

    #[cfg(test)]
    pub fn places(&self) -> impl Iterator<Item = Rect> {
        self.0.iter().map(|(rect, _)| *rect)
    }
}
