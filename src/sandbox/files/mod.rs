//! The files that the sandbox reads and writes while it runs.
//!
//! `library` holds the effects that have been read. `reload`, `recorder`, `clip` and the recovery of unsaved work each
//! have a thread, so that a frame never waits for the disk. The window sends each thread what has changed, and polls it
//! for results. `background` owns them all.

// Each module uses only those in the groups above its own.
pub(super) mod clip;
pub(super) mod library;
pub(super) mod recorder;
pub(super) mod reload;
pub(super) mod screenshot;

pub(super) mod background;
