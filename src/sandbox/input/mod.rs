//! What keys, buttons and drags mean.
//!
//! `keys` turns a key into an action, and `mouse` a button into a kind of drag. A press begins a `gesture` of that
//! kind, which follows the pointer once a frame and ends at the release. The `hand` holds that gesture, or a tool in
//! use, or a `pour`, or a stroke of the `brush`.

// Each module uses only those in the groups above its own.
pub(super) mod gesture;
pub(super) mod keys;

mod brush;
pub(super) mod mouse;
pub(super) mod pour;

pub(super) mod hand;
