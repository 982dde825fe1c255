//! What a particle is drawn with.

pub(crate) mod shards;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use glam::{UVec2, Vec2, Vec4};

use self::shards::{Cut, Shards};
use super::choice::choice;
use super::mask::Mask;
use super::rules_version::RulesVersion;

/// How the frames of an animation lie in one image: left to right, and then top to bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FrameGrid {
    pub columns: u32,
    pub rows: u32,
    pub frames: u32,
}

impl FrameGrid {
    /// The grid nearest to a square that has room for all the `frames`.
    pub fn for_frames(frames: u32) -> Self {
        let columns = (frames - 1).isqrt() + 1;
        Self { columns, rows: frames.div_ceil(columns), frames }
    }

    pub fn cell_of(self, frame: u32) -> UVec2 {
        UVec2::new(frame % self.columns, frame / self.columns)
    }
}

/// Pixels with straight alpha, row by row from the top.
#[derive(Clone)]
pub(crate) struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
    /// The layout, if the image was put together from frames.
    pub grid: Option<FrameGrid>,
    /// The other files that the frames were read from.
    pub frame_files: Vec<PathBuf>,
    /// The latest cut into shards, kept so that an edit of other keys need not cut again.
    shards: Arc<Mutex<Option<Arc<Shards>>>>,
    /// Made at first use, and then shared by every edit of the effects that use the image.
    mask: OnceLock<Option<Arc<Mask>>>,
    /// The mask for old recordings, which sampled every image by the method for small ones.
    old_mask: OnceLock<Option<Arc<Mask>>>,
}

impl Image {
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Self {
        Self {
            width,
            height,
            pixels,
            grid: None,
            frame_files: Vec::new(),
            shards: Arc::default(),
            mask: OnceLock::new(),
            old_mask: OnceLock::new(),
        }
    }

    pub fn with_grid(self, grid: FrameGrid) -> Self {
        Self { grid: Some(grid), ..self }
    }

    pub fn shards(&self, cut: Cut) -> Arc<Shards> {
        let mut last = self.shards.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        last.take_if(|shards| shards.cut != cut);
        last.get_or_insert_with(|| Arc::new(Shards::of(self, cut))).clone()
    }

    /// The bilinearly filtered colour at a `place`, which runs from 0 to 1 across and down the image.
    pub fn filtered(&self, place: Vec2) -> Vec4 {
        let size = UVec2::new(self.width, self.height);
        let exact = (place * size.as_vec2() - 0.5).max(Vec2::ZERO);
        let first = exact.as_uvec2().min(size - 1);
        let second = (first + 1).min(size - 1);
        let part = exact - first.as_vec2();
        let pixel = |x: u32, y: u32| Vec4::from(self.pixels[(y * size.x + x) as usize].map(f32::from));
        let across = |y| pixel(first.x, y) * (1.0 - part.x) + pixel(second.x, y) * part.x;
        (across(first.y) * (1.0 - part.y) + across(second.y) * part.y) * (1.0 / 255.0)
    }

    /// `None` if it is wholly clear.
    pub fn mask(&self) -> Option<&Arc<Mask>> {
        self.mask.get_or_init(|| Mask::of(self.width, &self.pixels).map(Arc::new)).as_ref()
    }

    pub fn mask_for(&self, edition: RulesVersion) -> Option<&Arc<Mask>> {
        if edition == RulesVersion::Current {
            return self.mask();
        }
        self.old_mask.get_or_init(|| Mask::of_small(self.width, &self.pixels).map(Arc::new)).as_ref()
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.grid, &self.pixels) == (other.width, other.grid, &other.pixels)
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
    Noise = "noise",
    Streaks = "streaks",
    Sweep = "sweep",
    Spike = "spike",
    Grains = "grains",
});

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| Self::ALL[index])
    }

    /// Whether only its alpha varies. The other sprites have shades of grey.
    pub fn is_white(self) -> bool {
        !matches!(self, Self::Smoke | Self::Beam | Self::Puff | Self::Grains)
    }

    /// The side of the grid of variants, of which each particle shows one.
    pub fn variants_across(self) -> u32 {
        if matches!(self, Self::Smoke | Self::Flame | Self::Puff | Self::Grains) { 2 } else { 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Sprite {
    Builtin(Builtin),
    Image(Arc<Image>),
}
