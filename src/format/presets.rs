//! The effects and the worlds that are built into the program.

use crate::effect::Effect;
use crate::world::World;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Preset {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! presets {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../assets/", $folder, "/", $name, ".toml")) }),*]
    };
}

/// In the order of the window's strip.
pub(crate) const ALL: &[Preset] = presets!["effects":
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
    "galaxy",
    "water",
    "goo",
    "sand",
];

pub(crate) const WORLDS: &[Preset] =
    presets!["worlds": "forge", "shelter", "blizzard", "carousel", "waterfall", "hourglass", "dam"];

/// Effects that only the built-in worlds place. Saved worlds name them too.
const PARTS: &[Preset] = presets!["worlds/parts": "spring", "sandglass", "reservoir", "sandcastle"];

/// What the editor's New starts from.
pub(crate) const BLANK: Preset = Preset { name: "untitled", text: include_str!("../../assets/blank.toml") };

pub(crate) fn find(name: &str) -> Option<&'static Preset> {
    ALL.iter().chain(PARTS).find(|preset| preset.name.eq_ignore_ascii_case(name))
}

pub(crate) fn find_world(name: &str) -> Option<&'static Preset> {
    WORLDS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

impl Preset {
    pub fn world(&self) -> World {
        let mut preset = |name: &str| Ok(find(name).expect("a built-in world places only presets").effect().into());
        super::native::world::read(self.text, &mut preset).expect("the tests read every built-in world")
    }

    pub fn effect(&self) -> Effect {
        Effect::from_toml(self.text).expect("the tests read every built-in effect")
    }
}
