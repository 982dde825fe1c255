//! The one definition of the look: a state becomes a draw list, which either painter paints.
//!
//! The list is in world space. Only the `order` of effects that are sorted by depth depends on the camera. Its rows are
//! `sprites`, the two ends of each piece of the `ribbons`, `drops` of liquid, or `points`. All rows of a run share one
//! [`Material`].
//!
//! [`ListLayout`] says which rows of the state make which rows of the list, and cuts the list into blocks.
//! [`list_block`] hands over a block's rows, a chunk at a time. `raster` paints them, `packed` writes them for the GPU,
//! and `mesh` makes a game's quads of them.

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
pub(crate) use source::{NO_FLOOR, Plane};
pub(crate) use speck::MatterParticle;
pub(crate) use starts::StartRecords;
