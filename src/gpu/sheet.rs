//! Prepares a sprite for the atlas: premultiplied, each frame a power-of-two square, with its mips.

use glam::UVec2;
use image::imageops::{self, FilterType};
use image::{GenericImage, Rgba, RgbaImage};

use crate::effect::sprite::Image;

/// The largest side of one frame, and of all of a sprite's frames together.
const MAX_CELL: u32 = 1024;
pub(super) const MAX_SIDE: u32 = 2048;

/// How a sprite's frames lie in its square of the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    /// A frame's side, in texels.
    pub cell: u32,
    /// Frames to a row.
    pub across: u32,
}

impl Grid {
    /// Keeps every pixel of `image`, cut into `frames`, as far as a square of `max_side` allows.
    pub fn fit(image: &Image, frames: UVec2, max_side: u32) -> Self {
        let across = (frames.element_product() as f32).sqrt().ceil() as u32;
        let across = across.next_power_of_two();
        let frame = UVec2::new(image.width, image.height) / frames;
        Self { cell: frame.max_element().next_power_of_two().min(MAX_CELL).min(max_side / across).max(1), across }
    }

    /// The texels that a sharp frame takes of its cell, where it is not stretched to fill it.
    pub fn sharp_frame(self, image: &Image, frames: UVec2) -> UVec2 {
        (UVec2::new(image.width, image.height) / frames).clamp(UVec2::ONE, UVec2::splat(self.cell))
    }

    pub fn side(self) -> u32 {
        self.cell * self.across
    }
}

/// The full-size level.
pub(super) fn arrange(image: &Image, frames: UVec2, grid: Grid, is_sharp: bool) -> RgbaImage {
    let (wanted, filter) = if is_sharp {
        (grid.sharp_frame(image, frames), FilterType::Nearest)
    } else {
        (UVec2::splat(grid.cell), FilterType::Triangle)
    };
    let mut sheet = RgbaImage::new(grid.side(), grid.side());
    let whole = UVec2::new(image.width, image.height);
    for index in 0..frames.element_product() {
        let place = UVec2::new(index % frames.x, index / frames.x);
        let corner = place * whole / frames;
        let size = ((place + 1) * whole / frames - corner).max(UVec2::ONE);
        let mut frame = RgbaImage::from_fn(size.x, size.y, |x, y| {
            let [r, g, b, a] = image.pixels[((corner.y + y) * image.width + corner.x + x) as usize].map(u32::from);
            Rgba([r * a, g * a, b * a, 255 * a].map(|channel| ((channel + 127) / 255) as u8))
        });
        if size != wanted {
            frame = imageops::resize(&frame, wanted.x, wanted.y, filter);
        }
        sheet
            .copy_from(&frame, index % grid.across * grid.cell, index / grid.across * grid.cell)
            .expect("the grid has a cell for every frame");
    }
    sheet
}

/// The next mip level.
pub(super) fn halve(level: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(level.width() / 2, level.height() / 2, |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| level[(2 * x + dx, 2 * y + dy)].0);
        Rgba(std::array::from_fn(|channel| ((four.iter().map(|p| u32::from(p[channel])).sum::<u32>() + 2) / 4) as u8))
    })
}
