//! The world in the window: its items and their history, the tools that change them, and their way to the workers.
//!
//! A `tool_use` of one of the `tools` changes the `document`, by `moving` what `picking` finds or by adding to it. Once a
//! frame `sender` tells the workers what has changed, `carrier` has them follow the hand, and `markers` draws what has no
//! picture of its own. `editing` holds the document, with those that were open before it.

pub(super) mod carrier;
mod cut;
pub(super) mod document;
pub(super) mod editing;
pub(super) mod file;
mod group;
pub(super) mod handles;
pub(super) mod markers;
pub(super) mod matter;
pub(super) mod moving;
mod picking;
pub(super) mod sender;
mod stroke;
pub(super) mod tool_use;
pub(super) mod tools;
