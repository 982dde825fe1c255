//! World files. [`read`] one, and give [`to_text`] the edited world with the one that it came from, so that comments stay.

// Each module uses only those in the groups above its own.
pub(crate) mod materials;

mod blocks;

mod read;
mod write;

pub(crate) use self::blocks::has_outside_blocks;
pub(crate) use self::read::{EffectSource, read};
pub(crate) use self::write::{Ancestors, to_text};

/// The format of a world with matter, materials or bodies, and the newest that this program reads.
const FORMAT_WITH_MATTER: i64 = 2;
