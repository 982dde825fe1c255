//! The particle simulation. It knows nothing of the GPU or the window.
//!
//! [`Simulation`] is the owner's handle. `handoff` runs the threads; at each of their meetings
//! `planner` turns commands and running emitters into a `plan`, which `kernel` carries out.

mod arena;
mod balance;
mod births;
mod catalog;
pub(crate) mod command;
mod config;
mod emitters;
pub(crate) mod frame;
mod handoff;
mod job;
mod kernel;
mod pacing;
mod plan;
mod planner;
mod simulation;
mod sync;
#[cfg(test)]
pub(crate) mod tests;
mod world;

pub(crate) use arena::Column;
pub(crate) use catalog::{KindId, MAX_EFFECTS, MAX_KINDS};
pub use command::EffectId;
pub use config::{Config, SimError};
pub(crate) use config::{DEFAULT_CAPACITY, MAX_CAPACITY, MAX_WORKERS, default_threads, usable_cores};
pub use frame::{Batch, Frame, Particle};
pub(crate) use kernel::SimdLevel;
pub use simulation::Simulation;
