//! World files. [`read`] one, and give [`to_text`] the edited world with the one that it came from, so that comments stay.

mod read;
mod write;

pub(crate) use self::read::{MAX_BYTES, read};
pub(crate) use self::write::{Ancestors, to_text};
