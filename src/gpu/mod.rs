//! Draws frames of a simulation into any texture view. It knows nothing of the window.
//!
//! For each frame, call [`Renderer::prepare`], open the frame, [`Renderer::take`] it, close it, and
//! [`Renderer::draw`]. `ring` lends the workers mapped buffers, and gets back one of two things:
//!
//! - A `stream` of particles. `liquids` and `sprites`, or `points`, draw it into a high-range picture, which `post`
//!   finishes.
//! - A finished picture of points, whose `bands` are copied to the target.
//!
//! `walls` then adds the walls of a world, and `overlay` the HUD.

mod atlas;
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor chooses one"))]
pub(crate) mod backdrop;
mod bands;
pub(crate) mod camera;
pub(crate) mod canvas;
mod contents;
pub(crate) mod device;
mod font;
mod kinds;
mod liquids;
pub(crate) mod offscreen;
mod overlay;
mod picture;
mod pipeline;
mod points;
mod post;
mod renderer;
mod ring;
mod sheet;
mod sprites;
mod stream;
mod strips;
#[cfg(test)]
pub(crate) mod tests;
mod timer;
mod walls;

#[cfg(test)]
pub(crate) use contents::Contents;
pub(crate) use picture::{Drawing, Picture, PointsOn, Quality, View};
pub(crate) use pipeline::begin_pass;
pub(crate) use renderer::Renderer;
