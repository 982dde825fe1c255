//! sparkbox's own effect and world files, which are TOML. `docs/effects.md` and `docs/worlds.md` are their manuals.
//!
//! [`read`] reads an effect with the `reader`, which walks a text along the schema. `write` makes a fresh text, and
//! `update` changes an old one as little as it can.

// Each module uses only those in the groups above its own.
mod comments;
mod values;

mod reader;

pub(crate) mod exports;
pub(crate) mod write;

mod read;

pub(super) mod update;

#[cfg(feature = "editor")]
pub(crate) mod excerpt;
pub(crate) mod world;

pub(crate) use self::read::{MAX_BYTES, check_target, read, read_unfinished};
