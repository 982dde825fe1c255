//! Draws frames of a simulation into any texture view. It knows nothing of the window.
//!
//! For each frame, call [`Renderer::prepare`], open the frame, [`Renderer::take`] it, close it, and [`Renderer::draw`].
//! The workers are lent memory, and give back one of two things:
//!
//! - A draw `list`, which the `painter` paints: `liquids` and `sprites`, or `points`, go into a high-range picture that
//!   `post` finishes, and `walls` go over that.
//! - A finished picture, whose `bands` are copied to the target.
//!
//! `overlay` then adds the HUD. On a software adapter, `software_overlay` lays it over a finished picture instead.

// Each module uses only those in the groups above its own.
mod font;
mod pipeline;

pub(crate) mod canvas;
pub(crate) mod device;

mod atlas;
mod bands;
mod drawn_by;
mod encoder;
pub(crate) mod offscreen;
mod overlay;
mod ring;
mod software_overlay;
mod strips;
mod walls;

mod backdrop;
mod materials;
mod post;
mod timer;

mod list;

mod liquids;
mod points;

mod sprites;

mod painter;

mod renderer;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use drawn_by::{DrawnBy, Painters};
pub(crate) use pipeline::begin_pass;
pub(crate) use renderer::Renderer;
