//! The sizes for which every table of a simulation is made, so that none has to grow.

use glam::Vec3;

use crate::world::materials::MAX_CHANGE_KINDS;

/// A step is cut into at most so many shares, one for each worker.
pub(crate) const MAX_SHARES: usize = 256;
pub(crate) const DEFAULT_CAPACITY: usize = 1 << 20;
/// Places in the list are 32-bit.
pub(crate) const MAX_CAPACITY: usize = 1_000_000_000;
/// Those of the effects that are loaded; and with those that changes of material start.
pub(crate) const MAX_LOADED_KINDS: usize = 1024;
pub(crate) const MAX_KINDS: usize = MAX_LOADED_KINDS + MAX_CHANGE_KINDS;
pub(crate) const MAX_EFFECTS: usize = u8::MAX as usize + 1;

/// A cut between shares splits at most one piece in two.
pub(super) const MAX_PIECES: usize = MAX_KINDS + MAX_SHARES;
/// A warm-up leaves as many again, for one step.
pub(super) const MAX_WARMED_PIECES: usize = MAX_PIECES;
/// The trigger events that one step considers. It must not depend on the number of workers.
pub(super) const MAX_EVENTS: usize = 1 << 16;
/// Those of them that are deposits, or start the effects of changes of material.
pub(super) const MAX_CHANGES: usize = MAX_EVENTS / 4;
pub(super) const MAX_ORDERS: usize = 2 * MAX_EVENTS;

/// Matter and bodies take so many in a step. Compression grows as gravity over the square of this.
pub(super) const SUB_STEPS: u32 = 8;
/// In one step. Any more do nothing.
pub(super) const MAX_BLASTS: usize = 256;
/// A world's, and one that the hand carries.
pub(crate) const BODY_ROOM: usize = crate::world::wall::MAX_BODIES + 1;

/// Emitters start within this distance of the origin, so that no chain of triggers reaches infinity.
pub(super) const FARTHEST_START: Vec3 = Vec3::splat(1e9);
