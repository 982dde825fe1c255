//! Paints a draw list on the CPU, in phases that an executor shares out. [`Painter::paint`] lists them.
//!
//! Each block of the list is set up on the screen and put in `bins` by tile. A worker then claims a tile, paints all
//! that touches it in list order, and stores its light. The `glow` is blurred from that, and `finish` makes the pixels.
//!
//! The bytes are the same at any thread count and vector width. A pixel's light depends only on its own place, on what
//! touches it and on their order; and a lane that lies outside a shape adds exactly zero.

// Each module uses only those in the groups above its own.
mod texture;
mod tiles;

mod bins;
mod blend;
mod light;
mod point_bins;

mod glow;
mod quads;

mod liquids;
mod points;
mod ribbons;
mod sprites;
mod walls;

mod layered;

mod brushes;

mod finish;
mod shapes;

mod painter;

#[cfg(test)]
mod tests;

pub(crate) use glow::{GAIN as GLOW_GAIN, sizes as glow_sizes};
pub(crate) use painter::{PaintRequest, Painted, Painter, fill_within};
pub(crate) use tiles::stride_for;
