//! The particle simulation. It knows nothing of the GPU or the window.
//!
//! [`Simulation`] is the owner's handle: commands go in, and frames come out. The workers go through
//! one `round` after another. At each of their meetings `planner` turns commands and running emitters
//! into a `plan`, which `kernel` and `matter` carry out in parallel, in memory that `exchange` hands round.

// Each module uses only those in the groups above its own.
pub(crate) mod collide;

mod column;
pub(crate) mod command;
mod limits;
pub(crate) mod report;

mod config;
mod error;
mod plan;

mod exchange;

mod matter;

mod kernel;
mod planner;

mod particle;
mod round;

mod frame;

mod simulation;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use column::{Extras, IS_FORK, IS_OPEN, Plane};
pub use command::EffectId;
pub(crate) use command::KindId;
pub use config::Config;
pub(crate) use config::default_threads;
pub use error::SimError;
pub(crate) use exchange::loan::{Lender, Loan};
pub use frame::{Batch, Frame};
pub(crate) use limits::{DEFAULT_CAPACITY, MAX_CAPACITY, MAX_EFFECTS, MAX_KINDS, MAX_WORKERS};
pub(crate) use particle::FORK_WIDTH;
pub use particle::{Particle, RibbonSegment};
pub use simulation::Simulation;
pub(crate) use simulation::Snapshot;

pub(crate) use crate::math::level::SimdLevel;
