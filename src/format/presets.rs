//! The effects that are built into the program.

use crate::effect::Effect;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Preset {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../assets/effects/", $name, ".toml")) }),*]
    };
}

/// In the order of the window's strip.
pub(crate) const ALL: &[Preset] = presets![
    "classic",
    "firework",
    "fire",
    "explosion",
    "sparks",
    "fountain",
    "snow",
    "rain",
    "confetti",
    "magic",
    "portal",
    "galaxy"
];

/// What the editor's New starts from.
pub(crate) const BLANK: Preset = Preset { name: "untitled", text: include_str!("../../assets/blank.toml") };

pub(crate) fn find(name: &str) -> Option<&'static Preset> {
    ALL.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

impl Preset {
    pub fn effect(&self) -> Effect {
        Effect::from_toml(self.text).expect("the tests read every built-in effect")
    }
}
