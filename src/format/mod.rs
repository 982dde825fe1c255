//! Bytes to and from effects, worlds and recordings: a module for each format, and the built-in presets.
//!
//! To read, name a [`Source`] and load it; `content` tells from the bytes which reader they need. To write, make a
//! `draft`, which the `guard` may refuse, and publish it. `save` and `worlds` do that for effects and worlds.

mod content;
mod designer;
pub(crate) mod draft;
mod error;
pub(crate) mod files;
mod frames;
pub(crate) mod guard;
pub(crate) mod images;
pub(crate) mod materials;
mod matter;
pub(crate) mod native;
mod outputs;
pub(crate) mod palette;
mod playable;
pub(crate) mod presets;
pub(crate) mod recording;
#[cfg(feature = "editor")]
pub(crate) mod remembered;
pub(crate) mod save;
mod source;
#[cfg(test)]
pub(crate) mod tests;
mod text;
pub(crate) mod unsaved;
pub(crate) mod worlds;

pub(crate) use self::content::EXPORT_NOTE;
pub(crate) use self::designer::YAxis;
pub use self::error::LoadError;
pub(crate) use self::error::{Problem, escape_controls};
pub(crate) use self::source::Source;
pub(crate) use self::text::versioned_json;
