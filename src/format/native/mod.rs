//! sparkbox's own effect and world files, which are TOML. `docs/effects.md` and `docs/worlds.md` are their manuals.
//!
//! [`read`] reads an effect with the `reader`, which walks a text along the schema. `write` makes a fresh text, and
//! `update` changes an old one as little as it can.

mod comments;
#[cfg(feature = "editor")]
pub(crate) mod excerpt;
pub(crate) mod exports;
mod read;
mod reader;
pub(super) mod update;
mod values;
pub(crate) mod world;
pub(crate) mod write;

pub(crate) use self::read::{MAX_BYTES, check_target, read, read_unfinished};
