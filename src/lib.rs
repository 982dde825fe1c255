//! A multi-threaded SIMD particle simulation, and the sandbox that is built on it.
//!
//! Load an [`Effect`], give it to a [`Simulation`], and read each [`Frame`]'s batches:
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

// Each module uses only those in the groups above its own.
mod platform;

mod math;

mod effect;

mod world;

mod sim;

mod draw;
mod format;

mod raster;

mod workers;

mod document;
mod gpu;

mod commands;
mod pen;

#[cfg(feature = "editor")]
mod editor;

mod sandbox;

mod cli;

#[cfg(test)]
mod testing;

pub use effect::Effect;
pub use effect::aim::Aim;
pub use format::LoadError;
pub use sim::EffectId;
pub use workers::{Batch, Config, Frame, Particle, RibbonSegment, SimError, Simulation};

#[doc(hidden)]
pub mod internal;
