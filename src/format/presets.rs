//! The effects and the worlds that are built into the program.

use glam::UVec2;

use super::error::Problem;
use super::{images, native};
use crate::effect::Effect;
use crate::effect::rules::suggest;
use crate::effect::sprite::Image;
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

/// In the order of the window's strip and picker.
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
    "slash",
    "lightning",
    "muzzle",
    "missile",
    "coins",
    "dissolve",
    "shockwave",
    "aura",
    "dust",
    "smoke",
    "oil",
    "lava",
    "ice",
    "wood",
    "stone",
    "laser",
    "shield",
    "splash",
    "sigil",
    "tornado",
    "fireflies",
    "hit",
    "shatter",
    "toon",
];

/// The window's strip starts with this many presets, if it has the room.
pub(crate) const IN_STRIP: usize = 12;

pub(crate) const WORLDS: &[Preset] = presets!["worlds": "forge", "shelter", "blizzard", "carousel", "waterfall", "hourglass", "dam", "volcano", "mill", "marbles", "harbour"];

/// Effects that only the built-in worlds and materials start. Saved worlds name them too.
pub(super) const PARTS: &[Preset] =
    presets!["worlds/parts": "spring", "sandglass", "reservoir", "sandcastle", "eruption", "mine", "steam", "flames"];

/// What the editor's New starts from.
pub(crate) const BLANK: Preset = Preset { name: "untitled", text: include_str!("../../assets/blank.toml") };

macro_rules! images {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../assets/effects/", $name)))),*] };
}

/// The runtime for the web has only the effects that materials start, and these effects name no image files.
#[cfg(target_family = "wasm")]
const IMAGES: &[(&str, &[u8])] = images![];

/// The image files that presets name.
#[cfg(not(target_family = "wasm"))]
const IMAGES: &[(&str, &[u8])] = images![
    "coin.png",
    "crest.png",
    "digits.png",
    "dust.png",
    "hexes.png",
    "logo.png",
    "missile.png",
    "ripple.png",
    "runes.png",
    "sigil.png"
];

/// The columns and rows of [`thumbnails`].
pub(crate) const THUMBNAIL_GRID: UVec2 = UVec2::new(10, 5);

/// What `sparkbox list` and the picker offer.
pub(crate) fn listed() -> impl Iterator<Item = &'static Preset> + Clone {
    ALL.iter().chain(WORLDS)
}

/// A grid with a picture of each [`listed`] preset. `scripts/thumbnails` makes it.
pub(crate) fn thumbnails() -> Image {
    images::decode(include_bytes!("../../assets/thumbnails.jpg")).expect("the tests read it")
}

/// Every preset and built-in world, by name.
#[cfg(test)]
pub(crate) fn playables() -> impl Iterator<Item = (&'static str, crate::world::playable::Playable)> {
    use crate::world::playable::Playable;
    let effects = ALL.iter().map(|preset| (preset.name, Playable::from(preset.effect())));
    effects.chain(WORLDS.iter().map(|preset| (preset.name, Playable::World(preset.world().into()))))
}

pub(crate) fn find(name: &str) -> Option<&'static Preset> {
    ALL.iter().chain(PARTS).find(|preset| preset.name.eq_ignore_ascii_case(name))
}

/// The error suggests another name.
pub(crate) fn effect_named(name: &str) -> Result<Effect, String> {
    let hint = || suggest(name, ALL.iter().chain(PARTS).map(|preset| preset.name));
    find(name).map(Preset::effect).ok_or_else(|| format!("\"{name:.48}\" is no preset; {}", hint()))
}

pub(crate) fn find_world(name: &str) -> Option<&'static Preset> {
    WORLDS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

impl Preset {
    pub fn world(&self) -> World {
        let mut preset = |name: &str| Ok(find(name).expect("a built-in world places only presets").effect().into());
        native::world::read(self.text, effect_named, &mut preset).expect("the tests read every built-in world")
    }

    pub fn effect(&self) -> Effect {
        let mut image = |name: &str| {
            let found = IMAGES.iter().find(|(known, _)| *known == name);
            let (_, bytes) = found.ok_or_else(|| Problem::new("is not built in"))?;
            images::decode(bytes).map(Into::into)
        };
        native::read(self.text, &mut image).expect("the tests read every built-in effect")
    }
}
