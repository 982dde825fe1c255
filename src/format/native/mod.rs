//! sparkbox's own effect and world files, which are TOML. `docs/effects.md` and `docs/worlds.md` are their manuals.

pub(super) mod amend;
mod comments;
#[cfg(feature = "editor")]
pub(crate) mod excerpt;
mod read;
mod values;
pub(crate) mod world;
pub(crate) mod write;

pub(crate) use read::{check_target, read, read_unfinished};

/// The version that this program writes, and the newest that it reads.
const FORMAT: i64 = 1;
pub(crate) const MAX_BYTES: usize = 1 << 20;
