//! What keys, buttons and drags mean.

pub(super) mod gesture;
pub(super) mod keys;
pub(super) mod mouse;
