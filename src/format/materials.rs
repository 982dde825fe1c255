//! The materials that are built into the program.

use std::sync::Arc;

use super::native::world::materials::read_table;
use super::presets;
use crate::effect::Effect;
use crate::effect::rules::suggest;
use crate::world::World;
use crate::world::materials::Materials;

pub(crate) fn built_in() -> Arc<Materials> {
    let text = include_str!("../../assets/materials.toml");
    read_table(text, &[], &mut preset).expect("the tests read the built-in materials")
}

/// A world's own, or else the built-in ones.
pub(crate) fn of(world: &World) -> Arc<Materials> {
    world.materials.clone().unwrap_or_else(built_in)
}

/// The effect that a change of material names.
pub(super) fn preset(name: &str) -> Result<Effect, String> {
    let hint = || suggest(name, presets::ALL.iter().chain(presets::PARTS).map(|preset| preset.name));
    presets::find(name).map(presets::Preset::effect).ok_or_else(|| format!("\"{name:.48}\" is no preset; {}", hint()))
}
