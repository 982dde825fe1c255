//! Why a runtime can refuse.

use crate::effect::aim;
use crate::sim::{MAX_EFFECTS, MAX_LOADED_KINDS, MAX_RECORDS};

/// With this many particles, a saved state and a mesh still fit the 32-bit memory of wasm.
pub(super) const MAX_CAPACITY: usize = 1 << 24;
pub(super) const LAYERS: u32 = u32::BITS;

/// Why a [`Runtime`](crate::Runtime) could not do what was asked. It is then as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuntimeError {
    /// The capacity is out of range.
    #[error("the capacity must be from 1 to {MAX_CAPACITY} particles")]
    Capacity,
    /// The capacity needs more memory than is free.
    #[error("the capacity needs more memory than is free; ask for fewer particles")]
    Memory,
    /// There is no room for another effect.
    #[error("a runtime holds at most {MAX_EFFECTS} effects with {MAX_LOADED_KINDS} emitters, trails and beams in all")]
    TooManyEffects,
    /// There is no room for another start.
    #[error("at most {MAX_RECORDS} starts can be alive at once")]
    TooManyStarts,
    /// Not even small copies of all the sprites fit the atlas.
    #[error("the sprites do not fit the atlas; use fewer images, frames or hues, or a second runtime")]
    AtlasFull,
    /// An effect's id did not come from this runtime.
    #[error("the effect was not added to this runtime")]
    ForeignEffect,
    /// A state is empty, or another runtime has saved it.
    #[error("the state was not saved by this runtime")]
    ForeignState,
    /// A place, a floor or a hue is not finite.
    #[error("a position, a floor and a hue must be finite")]
    NotFinite,
    /// An aim is out of range.
    #[error("{}", aim::limits())]
    Aim,
    /// A layer is out of range.
    #[error("a layer must be from 0 to {}", LAYERS - 1)]
    Layer,
    /// An effect needs a target, and neither its file nor its aim has one.
    #[error("the effect has a beam or a seek, and no target; play it with one")]
    NoTarget,
    /// The walls are past a limit, which the text names.
    #[error("{0}")]
    Walls(String),
}
