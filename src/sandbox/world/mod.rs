//! The world in the window: its items and their history, the tools that change them, and their way to the workers.
//!
//! `tools` change the `document`. Once a frame `sender` tells the workers what has changed, and `markers` draws what has
//! no picture of its own. `editing` holds the document, with those that were open before it.

pub(super) mod document;
pub(super) mod editing;
pub(super) mod file;
pub(super) mod handles;
pub(super) mod markers;
pub(super) mod matter;
pub(super) mod sender;
mod stroke;
pub(super) mod tools;
