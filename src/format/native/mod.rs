//! sparkbox's own effect files, which are TOML. `docs/effects.md` is their manual.

pub(super) mod amend;
mod comments;
mod read;
mod values;
pub(crate) mod write;

pub(crate) use read::read;
pub(crate) use read::read_unfinished;

/// The version that this program writes, and the newest that it reads.
const FORMAT: i64 = 1;
pub(crate) const MAX_BYTES: usize = 1 << 20;
