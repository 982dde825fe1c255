//! The world in the window: its items and their history, the tools that change them, and their way to the workers.

pub(super) mod document;
pub(super) mod file;
pub(super) mod handles;
pub(super) mod markers;
pub(super) mod sender;
mod stroke;
pub(super) mod tools;
