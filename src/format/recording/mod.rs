//! A run as JSON Lines: a header, then one entry a line, so that any whole prefix can be played.
//!
//! A [`Writer`] keeps to the same `budget` as [`load`] does, so whatever is written can be read.

// Each module uses only those in the groups above its own.
mod budget;
mod entry;

mod matter;

mod read;
mod write;

#[cfg(test)]
pub(crate) use self::read::read;
pub(crate) use self::read::{Ending, Recording, load};
pub(crate) use self::write::Writer;
