//! Walls as the simulation meets them.
//!
//! Bake walls into a `grid` of `segment`s, of which each tile has its own copies as `capsule`s. `sweep` finds where a
//! move first meets one. `contact` gathers the `moves` that come near a wall into dense batches, and resolves those.

// Each module uses only those in the groups above its own.
pub(super) mod moves;
pub(crate) mod segment;

mod capsule;

pub(crate) mod grid;

pub(super) mod contact;
mod sweep;
