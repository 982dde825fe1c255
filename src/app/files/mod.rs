//! The files that the sandbox reads and writes while it runs.

pub(super) mod library;
pub(super) mod recorder;
#[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "only the editor restores an effect"))]
pub(super) mod recovery;
pub(super) mod reload;
pub(super) mod screenshot;
