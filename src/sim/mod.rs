//! The particle simulation: a state, and a step that takes it to the next. It knows no threads, clock, files or drawing.
//!
//! Start at `step`, which lists a step's phases. In them the `planner` turns commands and running emitters into a
//! `plan`, which `bodies`, `matter` and `particles` carry out. The caller supplies the memory, and an [`Executor`] that runs each
//! phase's blocks on as many threads as it likes.

// Each module uses only those in the groups above its own.
pub(crate) mod collide;

mod column;
pub(crate) mod command;

mod limits;

mod counts;
mod executor;
mod old_rules;
mod record;
mod table;

mod plan;

mod buffer;
mod lattice;

mod bodies;

mod hash;
mod matter;

mod particles;
mod planner;

mod state;
mod step;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use buffer::{ParticleBuffer, Stretch};
pub(crate) use collide::moves::{point_at, set_point};
#[cfg(target_arch = "x86_64")]
pub(crate) use column::CACHE_LINE_WORDS;
pub(crate) use column::{Column, IS_CORNER, IS_FORK, IS_OPEN, progress};
pub use command::EffectId;
pub(crate) use counts::Counts;
pub(crate) use executor::{CallingThread, Cost, Executor};
pub(crate) use hash::{Digest, Hashes};
pub(crate) use limits::{
    BODY_CAPACITY, DEFAULT_CAPACITY, FARTHEST_START, MAX_CAPACITY, MAX_EFFECTS, MAX_KINDS, MAX_LOADED_KINDS,
    MAX_SHARES, Sizing,
};
pub(crate) use particles::walls::drawn_velocities;
pub(crate) use plan::{Body, Run, RunSlice};
pub(crate) use planner::{MatterWords, Planner};
pub(crate) use record::{MAX_RECORDS, ParticleEvent, Record, RecordId, Stage};
pub(crate) use state::{State, copy_rows};
pub(crate) use step::Stepper;
pub(crate) use table::{Arena, Columns, Words};

pub(crate) use crate::math::level::SimdLevel;
