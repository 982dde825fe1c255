//! Water, goo and sand: the limits that they keep to, and how they look unless a file says otherwise.

use super::choice::choice;
use super::color::Rgba;

/// The area that a particle fills at rest, in px².
pub(crate) const AREA: f32 = 16.0;
/// In px/s².
pub(crate) const GRAVITY: f32 = 1000.0;
pub(crate) const MAX_ACCELERATION: f32 = 2500.0;
/// The depth in pixels times the gravity. Under much more, a liquid boils.
pub(crate) const MAX_LOAD: f32 = 3e6;
/// In px/s. Any faster, and particles would pass through each other.
pub(crate) const MAX_SPEED: f32 = 1728.0;
/// How far from the origin, on each axis, matter can be.
pub(crate) const EXTENT: f32 = 16_000.0;
pub(crate) const MAX_MATTER: usize = 1 << 20;
/// How long matter that stays is worth watching.
pub(crate) const SETTLING_SECONDS: f32 = 10.0;

choice!(#[derive(Default)] Matter { #[default] Water = "water", Goo = "goo", Sand = "sand" });

impl Matter {
    /// It is also that of the preset that pours it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether it is drawn as one surface, and not as grains.
    pub fn is_liquid(self) -> bool {
        self != Self::Sand
    }

    pub fn color(self) -> Rgba {
        Rgba(match self {
            Self::Water => [38, 132, 238, 255],
            Self::Goo => [104, 204, 52, 255],
            Self::Sand => [236, 190, 110, 255],
        })
    }
}
