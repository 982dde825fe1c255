//! The materials that are built into the program.

use std::sync::Arc;

use super::native::world::materials::read_table;
use super::presets;
use crate::world::World;
use crate::world::materials::Materials;

pub(crate) fn built_in() -> Arc<Materials> {
    let text = include_str!("../../assets/materials.toml");
    read_table(text, &[], &mut presets::effect_named).expect("the tests read the built-in materials")
}

/// A world's own table of materials, or else the built-in table.
pub(crate) fn of(world: &World) -> Arc<Materials> {
    world.materials.clone().unwrap_or_else(built_in)
}
