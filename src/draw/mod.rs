//! The one definition of the look: a state becomes a draw list, which either painter paints.
//!
//! The list is in world space, and knows of the camera only the `order` of what is drawn by depth. Its rows are `sprites`, the two ends of each piece of
//! the `ribbons`, `drops` of liquid, or `points`. [`ListLayout`] says which rows of the state make which, and cuts them
//! into blocks. [`list_block`] hands a block's rows over a chunk at a time: to `raster`, which paints them, to
//! `packed`, which writes them for the GPU, or to `mesh`, which makes a game's quads of them. What all rows of a run share is their [`Material`].

// Each module uses only those in the groups above its own.
pub(crate) mod camera;
pub(crate) mod sheet;
pub(crate) mod walls;

pub(crate) mod cover;
mod picture;
mod speck;
mod thin_walls;

mod order;
mod source;

mod hue;
pub(crate) mod lens;

mod starts;

pub(crate) mod ribbons;
pub(crate) mod sprites;

mod layout;

mod material;

mod matter;
pub(crate) mod outline;
pub(crate) mod ribs;

pub(crate) mod drops;
pub(crate) mod points;

mod list;

pub(crate) mod mesh;
pub(crate) mod packed;

pub(crate) use layout::{Layer, ListBatch, ListBlock, ListLayout, MAX_BLOCKS};
pub(crate) use list::{Chunk, ListSource, list_block};
pub(crate) use material::Material;
#[cfg(feature = "editor")]
pub(crate) use picture::CHECKER_COLORS;
pub(crate) use picture::{Backdrop, Drawing, ListStyle, Picture, PlacedBackdrop, View};
pub(crate) use source::Plane;
pub(crate) use speck::Speck;
pub(crate) use starts::Starts;
