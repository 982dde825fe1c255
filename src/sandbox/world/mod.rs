//! The world in the window: its items and their history, the tools that change them, and their way to the workers.
//!
//! `tools` and `file` change the `document`, which notes what the workers have not been told. Once a frame `sender`
//! tells them, and `markers` draws what has no picture of its own. `editing` holds the document, the file and the
//! sender together.

pub(super) mod document;
pub(super) mod editing;
pub(super) mod file;
pub(super) mod handles;
pub(super) mod markers;
pub(super) mod sender;
mod stroke;
pub(super) mod tools;
