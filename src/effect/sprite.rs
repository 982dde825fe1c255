//! What a particle is drawn with.

use std::fmt;
use std::sync::Arc;

use super::schema::choice;

/// Pixels with straight alpha, row by row from the top.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

choice!(Builtin {
    Dot = "dot",
    Glow = "glow",
    Disc = "disc",
    Ring = "ring",
    Star = "star",
    Square = "square",
    Flake = "flake",
    Smoke = "smoke",
    Flame = "flame",
});

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| Self::ALL[index])
    }

    /// The side of the grid of variants, of which each particle shows one.
    pub fn variants_across(self) -> u32 {
        if matches!(self, Self::Smoke | Self::Flame) { 2 } else { 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Sprite {
    Builtin(Builtin),
    Image(Arc<Image>),
}
