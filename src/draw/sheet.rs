//! Prepares a sprite for either painter: premultiplied, each frame a power-of-two square, with its mips.

use std::sync::Arc;

use glam::UVec2;
use image::imageops::{self, FilterType};
use image::{GenericImage, Rgba, RgbaImage};

use crate::effect::builtin;
use crate::effect::sprite::{Builtin, Image, Sprite};
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin};
use crate::math::hue;
use crate::math::lanes::Scalar;

/// The largest side of one frame, and of all of a sprite's frames together.
const MAX_CELL: u32 = 1024;
pub(crate) const MAX_SIDE: u32 = 2048;

/// The mip bias, in levels towards the finer. A filtered texel is softer than a pixel's own square.
pub(crate) const SHARPENING: f32 = 0.25;
/// Two levels are blended only over this share of the way from one to the next, so most sprites read only one.
pub(crate) const BLENDED_SHARE: f32 = 0.4;
/// Keeps a texture coordinate of 1 inside the last texel of a sharp frame.
pub(crate) const LAST_UV: f32 = 0.9999;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SheetUse {
    Smooth,
    /// Its frames keep their own pixels, and are not stretched to fill their cells.
    Sharp,
    /// The image becomes white, and its alpha is the brightness that it would have over black.
    Matte,
    /// A table of colours, whose pixels are read without filtering.
    Ramp,
}

/// What a sheet is made from. Equal sources can share one sheet.
#[derive(Clone, Debug)]
pub(crate) struct SheetSource {
    sprite: Sprite,
    /// Columns and rows.
    frames: UVec2,
    pub sheet_use: SheetUse,
    /// In degrees.
    hue: f32,
}

impl SheetSource {
    pub fn new(sprite: &Sprite, frames: UVec2, sheet_use: SheetUse, hue: f32) -> Self {
        match sprite {
            // Built-in sprites already fill their cells, and have no hue to turn.
            Sprite::Builtin(name) if sheet_use != SheetUse::Matte || name.is_white() => Self::of_built_in(*name),
            _ => Self { sprite: sprite.clone(), frames, sheet_use, hue },
        }
    }

    fn of_built_in(name: Builtin) -> Self {
        let frames = UVec2::splat(name.variants_across());
        Self { sprite: Sprite::Builtin(name), frames, sheet_use: SheetUse::Smooth, hue: 0.0 }
    }

    /// Painters prepare these at their start, so that first using one costs nothing.
    pub fn built_in() -> impl Iterator<Item = Self> {
        Builtin::ALL.iter().copied().map(Self::of_built_in)
    }

    /// Whether no effect uses the image any more. `holders` is the number of references that painters have to it.
    pub fn is_abandoned(&self, holders: usize) -> bool {
        matches!(&self.sprite, Sprite::Image(image) if Arc::strong_count(image) <= holders)
    }

    pub fn frame_count(&self) -> u32 {
        self.frames.element_product()
    }

    /// Whether turning its hue would change it.
    pub fn has_color(&self) -> bool {
        let is_gray = |&[red, green, blue, alpha]: &[u8; 4]| alpha == 0 || (red == green && green == blue);
        matches!(&self.sprite, Sprite::Image(image) if !image.pixels.iter().all(is_gray))
    }

    pub fn has_image_of(&self, other: &Self) -> bool {
        match (&self.sprite, &other.sprite) {
            (Sprite::Builtin(own), Sprite::Builtin(others)) => own == others,
            (Sprite::Image(own), Sprite::Image(others)) => Arc::ptr_eq(own, others),
            _ => false,
        }
    }

    /// Keeps every pixel, as far as a square of `max_side` allows.
    pub fn prepare(&self, max_side: u32) -> Sheet {
        let image = match &self.sprite {
            Sprite::Builtin(name) => &builtin::image(*name),
            Sprite::Image(image) => &**image,
        };
        let grid = Grid::fit(image, self.frames, max_side);
        let full_size = arrange(self.recolored(image).as_ref().unwrap_or(image), self.frames, grid, self.sheet_use);
        let mut levels = vec![full_size];
        while let Some(last) = levels.last()
            && last.width() > grid.across
        {
            levels.push(halve(last));
        }
        Sheet { grid, sharp_frame: grid.sharp_frame(image, self.frames), levels }
    }

    fn recolored(&self, image: &Image) -> Option<Image> {
        let pixels = if self.sheet_use == SheetUse::Matte {
            // A black image on a clear background would have no brightness anywhere, so only its alpha counts.
            let is_black = image.pixels.iter().all(|pixel| pixel[..3] == [0; 3] || pixel[3] == 0);
            let value = |pixel: &[u8; 4]| {
                let [red, green, blue, alpha] = pixel.map(u32::from);
                let brightness = if is_black { 255 } else { (red + green + blue) / 3 };
                [255, 255, 255, ((brightness * alpha + 127) / 255) as u8]
            };
            image.pixels.iter().map(value).collect()
        } else if self.hue != 0.0 {
            let turn = cos_sin(Scalar, self.hue * TURNS_PER_DEGREE);
            let turned = |&[red, green, blue, alpha]: &[u8; 4]| {
                let color = hue::turned(Scalar, [red, green, blue].map(|byte| f32::from(byte) / 255.0), turn);
                let [red, green, blue] = color.map(|channel| (channel * 255.0 + 0.5) as u8);
                [red, green, blue, alpha]
            };
            image.pixels.iter().map(turned).collect()
        } else {
            return None;
        };
        Some(Image::new(image.width, image.height, pixels))
    }
}

impl PartialEq for SheetSource {
    fn eq(&self, other: &Self) -> bool {
        self.has_image_of(other)
            && (self.frames, self.sheet_use, self.hue) == (other.frames, other.sheet_use, other.hue)
    }
}

pub(crate) struct Sheet {
    pub grid: Grid,
    /// The texels that a sharp frame takes of its cell.
    pub sharp_frame: UVec2,
    /// From the full size down to one texel for each frame.
    pub levels: Vec<RgbaImage>,
}

/// How a sprite's frames lie in its square.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// A frame's side, in texels.
    pub cell: u32,
    /// Frames to a row.
    pub across: u32,
}

impl Grid {
    fn fit(image: &Image, frames: UVec2, max_side: u32) -> Self {
        let across = (frames.element_product() as f32).sqrt().ceil() as u32;
        let across = across.next_power_of_two();
        let frame = UVec2::new(image.width, image.height) / frames;
        let largest_cell = MAX_CELL.min(max_side / across);
        Self { cell: frame.max_element().next_power_of_two().min(largest_cell).max(1), across }
    }

    /// The texels that a sharp frame takes of its cell, where it is not stretched to fill it.
    fn sharp_frame(self, image: &Image, frames: UVec2) -> UVec2 {
        (UVec2::new(image.width, image.height) / frames).clamp(UVec2::ONE, UVec2::splat(self.cell))
    }

    pub fn side(self) -> u32 {
        self.cell * self.across
    }
}

/// Makes the full-size mip level: each frame is premultiplied, resized and copied into its cell.
fn arrange(image: &Image, frames: UVec2, grid: Grid, sheet_use: SheetUse) -> RgbaImage {
    let (wanted, filter) = if sheet_use == SheetUse::Sharp {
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

/// Makes the next mip level with a box filter.
fn halve(level: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(level.width() / 2, level.height() / 2, |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| level[(2 * x + dx, 2 * y + dy)].0);
        Rgba(std::array::from_fn(|channel| ((four.iter().map(|p| u32::from(p[channel])).sum::<u32>() + 2) / 4) as u8))
    })
}
