//! A multi-threaded SIMD particle simulation, and the sandbox that is built on it.
//!
//! A game that wants quads to draw, on its own thread, uses a [`Runtime`]. For millions of particles on many threads,
//! load an [`Effect`], give it to a [`Simulation`], and read each [`Frame`]'s batches:
//!
//! ```
//! use sparkbox::{Config, Effect, Simulation};
//!
//! let effect = Effect::preset("classic").expect("it is built in"); // or Effect::load("my.toml")?
//! let mut simulation = Simulation::new(Config::default().threads(2).capacity(100_000))?;
//! let classic = simulation.add(&effect)?;
//! simulation.spawn(classic, [0.0, 100.0, 0.0])?;
//!
//! // Half a second, at once. A game calls `play` instead, and the workers keep time themselves.
//! simulation.advance(30)?;
//!
//! let frame = simulation.frame()?; // never waits for a worker
//! assert_eq!(frame.live(), 64);
//! for batch in frame.batches() {
//!     let [x, _y, _z] = batch.positions(); // whole columns, ready to upload
//!     assert_eq!(x.len(), batch.len());
//!     for particle in batch.particles() {
//!         println!("{:?} {} {:?}", particle.position(), particle.size(), particle.color());
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `--cfg sparkbox_runtime` builds only what a game needs, with the C functions. It is not a feature, since a feature can
// only add, and a build with no features must still have the window.
#![cfg_attr(sparkbox_runtime, allow(unused, reason = "the full build checks these"))]

// Each module uses only those in the groups above its own. `tests/layout.rs` checks that, wherever it is said.
#[cfg(not(sparkbox_runtime))]
mod platform;

mod math;

mod effect;

mod world;

mod sim;

mod draw;
mod format;

#[cfg(not(sparkbox_runtime))]
mod raster;
mod runtime;

#[cfg(not(sparkbox_runtime))]
mod workers;

#[cfg(not(sparkbox_runtime))]
mod document;
#[cfg(not(sparkbox_runtime))]
mod gpu;

#[cfg(not(sparkbox_runtime))]
mod commands;
#[cfg(not(sparkbox_runtime))]
mod pen;

#[cfg(all(feature = "editor", not(sparkbox_runtime)))]
mod editor;

#[cfg(not(sparkbox_runtime))]
mod sandbox;

#[cfg(not(sparkbox_runtime))]
mod cli;

#[cfg(test)]
mod testing;

pub use draw::mesh::{Atlas, Vertex};
pub use effect::Effect;
pub use effect::aim::Aim;
pub use format::LoadError;
pub use runtime::{DrawList, Event, EventKind, Handle, Play, Runtime, RuntimeError, State, View};
pub use sim::EffectId;
#[cfg(not(sparkbox_runtime))]
pub use workers::{Batch, Config, Frame, Particle, RibbonSegment, SimError, Simulation};

#[cfg(not(sparkbox_runtime))]
#[doc(hidden)]
pub mod internal;
