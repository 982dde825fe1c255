//! Bytes to and from effects, worlds and recordings: a module for each format, and the built-in presets.
//!
//! To read, name a [`Source`] and load it, through `playable` if it may be a world; `content` tells from the bytes which
//! reader they need. To write, make a `draft`, which the `guard` may refuse, and publish it. `save` and `worlds` do that
//! for effects and worlds.

// Each module uses only those in the groups above its own.
mod error;
mod matter;

mod text;

mod content;
pub(crate) mod files;

mod frames;
#[cfg(not(sparkbox_runtime))]
pub(crate) mod guard;
pub(crate) mod native;
#[cfg(all(feature = "editor", not(sparkbox_runtime)))]
pub(crate) mod remembered;

#[cfg(not(sparkbox_runtime))]
pub(crate) mod draft;
pub(crate) mod images;

mod image_source;
pub(crate) mod palette;
#[cfg(not(sparkbox_runtime))]
pub(crate) mod png_writer;
pub(crate) mod presets;

mod designer;
pub(crate) mod materials;
#[cfg(not(sparkbox_runtime))]
mod outputs;

#[cfg(not(sparkbox_runtime))]
pub(crate) mod save;
mod source;

#[cfg(not(sparkbox_runtime))]
pub(crate) mod worlds;

#[cfg(not(sparkbox_runtime))]
pub(crate) mod playable;
#[cfg(not(sparkbox_runtime))]
pub(crate) mod recording;
#[cfg(not(sparkbox_runtime))]
pub(crate) mod unsaved;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use self::content::EXPORT_NOTE;
pub(crate) use self::designer::YAxis;
pub use self::error::LoadError;
pub(crate) use self::error::{Problem, escape_controls};
pub(crate) use self::source::Source;
#[cfg(any(sparkbox_runtime, test))]
pub(crate) use self::source::effect_from_bytes;
pub(crate) use self::text::versioned_json;
