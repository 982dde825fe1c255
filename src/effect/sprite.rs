//! What a particle is drawn with.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::choice::choice;
use super::mask::Mask;

/// Pixels with straight alpha, row by row from the top.
#[derive(Clone)]
pub(crate) struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
    /// Made at first use, and then shared by every edit of the effects that use the image.
    mask: OnceLock<Option<Arc<Mask>>>,
}

impl Image {
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Self {
        Self { width, height, pixels, mask: OnceLock::new() }
    }

    /// `None` if it is wholly clear.
    pub fn mask(&self) -> Option<&Arc<Mask>> {
        self.mask.get_or_init(|| Mask::of(self.width, &self.pixels).map(Arc::new)).as_ref()
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.width, &self.pixels) == (other.width, &other.pixels)
    }
}

impl Eq for Image {}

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
    Beam = "beam",
    Blade = "blade",
    Puff = "puff",
});

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| Self::ALL[index])
    }

    /// The side of the grid of variants, of which each particle shows one.
    pub fn variants_across(self) -> u32 {
        if matches!(self, Self::Smoke | Self::Flame | Self::Puff) { 2 } else { 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Sprite {
    Builtin(Builtin),
    Image(Arc<Image>),
}
