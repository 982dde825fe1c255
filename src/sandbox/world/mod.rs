//! The world in the window: its items and their history, the tools that change them, and their way to the workers.
//!
//! Using one of the `tools` (`tool_use`) changes the `document`: it adds an item, or `moving` drags one that `picking`
//! finds. Once a frame, `sender` tells the workers what has changed, `carrier` makes dragged walls push matter, and
//! `markers` draws the items that have no picture of their own. `editing` holds the document and the ones that were
//! open before it.

// Each module uses only those in the groups above its own.
mod cut;
pub(super) mod handles;
pub(super) mod matter;
mod stroke;
pub(super) mod tools;

pub(super) mod document;

pub(super) mod file;
mod group;
mod picking;
pub(super) mod sender;

pub(super) mod carrier;
pub(super) mod editing;
pub(super) mod markers;

pub(super) mod moving;

pub(super) mod tool_use;
