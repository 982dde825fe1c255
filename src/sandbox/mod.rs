//! The sandbox window. Give [`run`] some [`WindowOptions`].
//!
//! [`model::Sandbox`] is all of its behaviour, and needs no window. `editing` joins the editor to it, and `window`
//! feeds both winit's events and gives them a surface.

// Each module uses only those in the groups above its own.
mod hud;
mod options;

mod files;
mod playback;
mod view;

mod world;

mod input;
mod mode;

mod player;

mod controls;

mod hud_state;

mod model;

#[cfg_attr(not(feature = "editor"), path = "no_editing.rs")]
mod editing;

mod window;

#[cfg(test)]
mod tests;

#[cfg(feature = "editor")]
pub(crate) use self::editing::latency::frames_to_show;
pub(crate) use self::options::{Show, WindowOptions};
pub(crate) use self::window::{BenchWindow, run};
