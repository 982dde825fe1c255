//! The threads of a simulation, and the hand-off between them and the thread that draws.
//!
//! [`Simulation`] is the owner's handle: requests go in, and frames come out. Worker 0 is the `leader`. It goes through
//! one `round` after another: it takes the requests, runs a step of `sim`, has it drawn, and publishes it. For each
//! phase the `scheduler` calls in as many of the `team` as the work pays for.
//!
//! | Short name | Here | What it is |
//! |---|---|---|
//! | aBuf | `handoff`, `passive` | for each worker, the atomic flag that names its passive buffer |
//! | aR | `handoff`, `state` | the atomic that says that a frame is being read |
//! | mTh | `meeting::Meeting` | the mutex through which workers share new effects |
//! | cvR | `handoff`, `render_done` | the condvar on which the swap waits for that frame |
//! | a batch | [`Batch`] | one worker's part of the passive buffer, or of the picture |
//!
//! All `unsafe` that concerns threads is in `meeting`, `handoff`, `team`, `pool` and `loan`.

// Each module uses only those in the groups above its own.
mod sync;

mod meeting;
mod team;

mod handoff;

mod pool;

mod balance;
mod error;
mod library;
mod loan;
mod memory;
mod pacing;
mod timeline;

mod report;

mod config;

mod drawing;
mod scheduler;
mod shelf;
mod snapshot;

mod cadence;
mod request;
mod side;

mod mailbox;
mod particle;
mod round;

mod frame;
mod leader;

mod ring;
mod simulation;

mod history;
mod pictures;

#[cfg(test)]
mod tests;

pub use config::Config;
pub(crate) use config::default_threads;
pub(crate) use drawing::{DrawRequest, Drawn};
pub use error::SimError;
pub use frame::{Batch, Frame};
pub(crate) use history::{History, HistoryCopy, REWIND_STEPS};
pub(crate) use loan::{Lender, PlaneLayout};
pub(crate) use pacing::Pace;
pub use particle::{Particle, RibbonSegment};
pub(crate) use pictures::Pictures;
pub(crate) use report::{Profile, Report};
pub(crate) use request::Ticket;
pub(crate) use ring::LoanRing;
pub(crate) use shelf::MatterCopyId;
pub use simulation::Simulation;
pub(crate) use snapshot::Snapshot;
pub(crate) use team::MAX_WORKERS;
pub(crate) use timeline::Script;

const _: () = assert!(MAX_WORKERS <= crate::sim::MAX_SHARES);
