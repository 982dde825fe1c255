//! World files.

mod read;
mod write;

pub(crate) use self::read::{MAX_BYTES, read};
pub(crate) use self::write::{Ancestors, to_text};

/// The names of a world's lists of tables.
pub(in crate::format) const LISTS: [&str; 3] = ["wall", "field", "place"];
