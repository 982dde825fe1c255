//! The memory that threads share, and the protocol that keeps them out of each other's way.
//!
//! `handoff` runs the threads and gives out proofs of whose turn it is; `buffers` trades those for
//! access to an `arena` and a `header`. All of the simulation's `unsafe` is in this folder.

pub(super) mod arena;
pub(super) mod buffers;
pub(super) mod handoff;
pub(super) mod header;
mod sync;
