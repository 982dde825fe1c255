//! Draws frames of a simulation into any texture view. It knows nothing of the window.
//!
//! `upload` copies the workers' batches to the GPU; `sprites` or `points` draws them into a
//! high-range picture; `post` finishes that into the target; `overlay` adds the HUD.

mod atlas;
pub(crate) mod builtin;
pub(crate) mod camera;
pub(crate) mod canvas;
mod font;
pub(crate) mod gpu;
mod kinds;
pub(crate) mod offscreen;
mod overlay;
mod picture;
mod pipeline;
mod points;
mod post;
mod renderer;
mod sheet;
mod sprites;
#[cfg(test)]
pub(crate) mod tests;
mod upload;

pub(crate) use picture::{Alpha, Drawing, Picture, Quality, View};
pub(crate) use pipeline::begin_pass;
pub(crate) use renderer::Renderer;
#[cfg(test)]
pub(crate) use upload::Contents;
