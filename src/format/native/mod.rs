//! sparkbox's own effect files, which are TOML. `docs/effects.md` is their manual.

pub(super) mod amend;
mod read;
mod values;
pub(crate) mod write;

pub(crate) use read::read;

/// The version that this program writes, and the newest that it reads.
const FORMAT: i64 = 1;
pub(super) const MAX_BYTES: usize = 1 << 20;
