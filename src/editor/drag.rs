//! What the pointer holds in the view.

use glam::{Vec2, Vec3};

use super::handles::Handle;
use crate::effect::Effect;

/// A handle that is being dragged.
pub(super) struct Drag {
    pub held: Held,
    pub from: Vec3,
    pub held_at: Vec2,
    pub has_moved: bool,
}

pub(super) enum Held {
    /// With the effect as it was, so that rounding does not add up over a drag.
    OfEmitter(Handle, Box<Effect>),
    /// A corner of the frame, and this is the opposite one.
    OfFrame(Vec2),
}
