//! World files.

mod read;
mod write;

pub(crate) use self::read::{MAX_BYTES, read};
pub(crate) use self::write::{Ancestors, to_text};
