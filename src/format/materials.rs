//! The materials that are built into the program.

use std::sync::Arc;

use super::native::world::materials::read_built_in;
use super::presets;
use crate::world::materials::Materials;

pub(crate) fn built_in() -> Arc<Materials> {
    read_built_in(presets::effect_named)
}
