//! The parts of the HUD whose buttons stand for an [`Action`](super::input::keys::Action), as keys do.

// Each module uses only those in the groups above its own.
mod buttons;

pub(super) mod menu;
pub(super) mod palette;
pub(super) mod prompt;
pub(super) mod strip;
pub(super) mod sweep;
pub(super) mod toolbar;
