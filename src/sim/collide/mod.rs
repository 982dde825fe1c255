//! Walls as the simulation meets them.
//!
//! Bake walls into a `grid` of `segment`s. The step asks it which particles may be near one, and `contact` moves those.

pub(crate) mod contact;
pub(crate) mod grid;
pub(crate) mod segment;
