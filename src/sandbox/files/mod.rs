//! The files that the sandbox reads and writes while it runs.
//!
//! `library` holds the effects that have been read. `reload`, `recorder`, `clip` and the recovery of unsaved work each have a
//! thread, so that a frame never waits for the disk: start one, send it what has changed, and poll it. `background`
//! holds them.

pub(super) mod background;
pub(super) mod clip;
pub(super) mod library;
pub(super) mod recorder;
pub(super) mod reload;
pub(super) mod screenshot;
