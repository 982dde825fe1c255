//! The memory that threads share, and the protocol that keeps them out of each other's way.
//!
//! `handoff` runs the threads and gives out proofs of whose turn it is; `buffers` trades those for
//! access to an `arena`, a `header` and a `loan`. A round of several phases has a `barrier` between
//! them, and shares a `table` across them. All of the simulation's `unsafe` is in this folder.

pub(super) mod arena;
pub(super) mod barrier;
pub(super) mod buffers;
pub(super) mod handoff;
pub(super) mod header;
pub(super) mod loan;
mod sync;
pub(super) mod table;
