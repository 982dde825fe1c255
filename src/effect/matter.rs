//! The limits that matter keeps to, and the materials that an effect can name.

use std::ops::RangeInclusive;

use super::choice::choice;
use super::color::Rgba;

/// The area that a particle fills at rest, in px².
pub(crate) const AREA: f32 = 16.0;
/// In px/s².
pub(crate) const GRAVITY: f32 = 1000.0;
pub(crate) const MAX_ACCELERATION: f32 = 2500.0;
/// The limit on a liquid's depth in pixels times its gravity. Under a much greater load, a liquid becomes unstable.
pub(crate) const MAX_LOAD: f32 = 3e6;
/// In px/s. Any faster, and particles would pass through each other.
pub(crate) const MAX_SPEED: f32 = 1728.0;
/// How far from the origin, on each axis, matter can be.
pub(crate) const EXTENT: f32 = 16_000.0;
pub(crate) const MAX_MATTER: usize = 1 << 20;
/// How long matter that stays is worth watching.
pub(crate) const SETTLING_SECONDS: f32 = 10.0;

/// In °C.
pub(crate) const AIR_TEMPERATURE: f32 = 20.0;
/// The temperatures that a file may give, in °C.
pub(crate) const TEMPERATURES: RangeInclusive<f32> = -273.0..=5000.0;
/// The most materials in a world, counting the built-in ones.
pub(crate) const MAX_MATERIALS: usize = 32;

choice!(
    /// The built-in materials, in the order of `assets/materials.toml`. An effect can name only these.
    #[derive(Default)]
    Matter {
        #[default]
        Water = "water",
        Goo = "goo",
        Sand = "sand",
        Oil = "oil",
        Lava = "lava",
        Ice = "ice",
        Wood = "wood",
        Stone = "stone",
    }
);

impl Matter {
    /// The preset that pours this material has the same name.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether it is drawn as one surface, and not as grains.
    pub fn is_liquid(self) -> bool {
        matches!(self, Self::Water | Self::Goo | Self::Oil | Self::Lava)
    }

    /// Whether heat is simulated as soon as this material is there. For the others it waits for something hot or cold.
    pub fn always_has_heat(self) -> bool {
        !matches!(self, Self::Water | Self::Goo | Self::Sand)
    }

    /// The colour that its emitters use in place of white, and pass on to the emitters that they trigger.
    pub fn color(self) -> Rgba {
        Rgba(match self {
            Self::Water => [38, 132, 238, 255],
            Self::Goo => [104, 204, 52, 255],
            Self::Sand => [236, 190, 110, 255],
            Self::Oil => [150, 104, 24, 255],
            Self::Lava => [255, 110, 20, 255],
            Self::Ice => [156, 205, 234, 255],
            Self::Wood => [168, 112, 60, 255],
            Self::Stone => [106, 102, 110, 255],
        })
    }
}

/// A material's place in a world's table, which starts with the built-in ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MaterialId(pub u8);

impl MaterialId {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The built-in material whose preset emits particles of this material. Each particle's condition names its real
    /// one.
    pub fn carrier(self) -> Matter {
        Matter::ALL.get(self.index()).copied().unwrap_or_default()
    }
}

impl From<Matter> for MaterialId {
    fn from(matter: Matter) -> Self {
        Self(matter as u8)
    }
}
