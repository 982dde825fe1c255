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

mod atlas;
mod backdrop;
mod bands;
pub(crate) mod canvas;
pub(crate) mod device;
mod drawn_by;
mod encoder;
mod font;
mod liquids;
mod list;
mod materials;
pub(crate) mod offscreen;
mod overlay;
mod painter;
mod pipeline;
mod points;
mod post;
mod renderer;
mod ring;
mod software_overlay;
mod sprites;
mod strips;
#[cfg(test)]
pub(crate) mod tests;
mod timer;
mod walls;

pub(crate) use drawn_by::{DrawnBy, Painters};
pub(crate) use pipeline::begin_pass;
pub(crate) use renderer::Renderer;
