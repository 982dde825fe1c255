//! Where in a sheet the frames go: in rows, each as high as its highest.

use glam::{U64Vec2, UVec2};

use super::options::{MAX_SHEET_SIDE, Options};
use crate::commands::error::Error;
use crate::effect::sprite::Image;

/// Clear pixels between frames, so that filtering does not mix them.
const USUAL_PADDING: u32 = 2;

/// The part of a frame that is in the sheet.
#[derive(Clone, Copy)]
pub(super) struct Crop {
    pub corner: UVec2,
    pub size: UVec2,
}

impl Crop {
    /// The box around all pixels that are not clear. An empty frame keeps one pixel, because loaders need one.
    pub fn of(frame: &Image) -> Self {
        let shown = (0..).zip(&frame.pixels).filter(|(_, pixel)| **pixel != [0; 4]);
        let places = shown.map(|(index, _)| UVec2::new(index % frame.width, index / frame.width));
        let union = |(least, greatest): (UVec2, UVec2), (low, high)| (least.min(low), greatest.max(high));
        let (least, greatest) = places.map(|at| (at, at)).reduce(union).unwrap_or_default();
        Self { corner: least, size: greatest - least + 1 }
    }

    pub fn cut_from(self, frame: &Image) -> Image {
        let rows = frame.pixels.chunks(frame.width as usize).skip(self.corner.y as usize).take(self.size.y as usize);
        let pixels = rows.flat_map(|row| &row[self.corner.x as usize..][..self.size.x as usize]);
        Image::new(self.size.x, self.size.y, pixels.copied().collect())
    }
}

/// A frame with its edges repeated so many pixels outwards.
pub(super) fn extruded(frame: &Image, by: u32) -> Image {
    let [width, height] = [frame.width + 2 * by, frame.height + 2 * by];
    let inside = |place: u32, side: u32| place.saturating_sub(by).min(side - 1);
    let pixel = |index: u32| {
        let x = inside(index % width, frame.width);
        let y = inside(index / width, frame.height);
        frame.pixels[(y * frame.width + x) as usize]
    };
    Image::new(width, height, (0..width * height).map(pixel).collect())
}

pub(super) struct Layout {
    pub size: UVec2,
    /// The top left corner of each frame, with its extruded edges.
    pub corners: Vec<UVec2>,
}

#[derive(Clone, Copy)]
pub(super) struct Packing {
    columns: Option<u32>,
    padding: u32,
    pub extrusion: u32,
    is_power_of_two: bool,
}

impl Packing {
    pub fn of(options: &Options) -> Self {
        let padding = options.padding.unwrap_or(USUAL_PADDING);
        Self {
            columns: options.columns,
            padding,
            extrusion: options.extrude.unwrap_or(0),
            is_power_of_two: options.pot,
        }
    }

    /// The size of a sheet whose frames, with their padding, cover this `extent`. `None` if it is too large.
    fn sheet_for(self, extent: U64Vec2) -> Option<UVec2> {
        let size = (extent - u64::from(self.padding))
            .map(|side| if self.is_power_of_two { side.next_power_of_two() } else { side });
        (size.max_element() <= MAX_SHEET_SIDE.into()).then(|| size.as_uvec2())
    }

    /// The layout with the lowest cost is chosen: the squarest sheet or, among powers of two, the smallest.
    fn cost(self, size: UVec2) -> (u32, u32) {
        (size.max_element(), if self.is_power_of_two { size.min_element() } else { 0 })
    }

    /// For frames that are all whole.
    pub fn grid(self, count: u64, frame: UVec2) -> Result<Layout, Error> {
        let pitch = frame + 2 * self.extrusion + self.padding;
        let choices = match self.columns {
            Some(columns) => columns.into()..=columns.into(),
            None => 1..=count.min(MAX_SHEET_SIDE.into()),
        };
        let sheet = |columns: u64| self.sheet_for(U64Vec2::new(columns, count.div_ceil(columns)) * pitch.as_u64vec2());
        let sheets = choices.filter_map(|columns| Some((columns as u32, sheet(columns)?)));
        let best = sheets.min_by_key(|&(_, size)| self.cost(size));
        let (columns, size) =
            best.ok_or_else(|| self.too_large(&format!("{count} frames of {}x{}", frame.x, frame.y)))?;
        Ok(Layout {
            size,
            corners: (0..count as u32).map(|index| UVec2::new(index % columns, index / columns) * pitch).collect(),
        })
    }

    /// Shelf packing, for cropped frames. With fixed columns they stay in order. Otherwise the highest come first
    /// (next fit, decreasing height), and several widths of sheet are tried.
    pub fn shelves(self, sizes: &[UVec2]) -> Result<Layout, Error> {
        let mut order: Vec<_> = (0..sizes.len()).collect();
        let pitch = |index: usize| (sizes[index] + 2 * self.extrusion + self.padding).as_u64vec2();
        let mut widths = vec![u64::MAX];
        if self.columns.is_none() {
            order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].y));
            let side = order.iter().map(|&index| pitch(index).element_product()).sum::<u64>().isqrt();
            // From 1 to 1.8 times the side of a square with the frames' area.
            let near_square = (20..=36).map(|twentieths| side * twentieths / 20);
            let powers_of_two = (0..=MAX_SHEET_SIDE.ilog2()).map(|power| (1 << power) + u64::from(self.padding));
            widths = near_square.chain(powers_of_two).collect();
        }

        let lay_out = |width: u64| {
            let mut corners = vec![UVec2::ZERO; sizes.len()];
            let mut cursor = U64Vec2::ZERO;
            let mut extent = U64Vec2::ZERO;
            for (placed, &index) in (0..).zip(&order) {
                let starts_row = match self.columns {
                    Some(columns) => placed % columns == 0,
                    None => cursor.x + pitch(index).x > width,
                };
                if starts_row {
                    cursor = U64Vec2::new(0, extent.y);
                }
                corners[index] = cursor.as_uvec2();
                extent = extent.max(cursor + pitch(index));
                cursor.x += pitch(index).x;
            }
            Some(Layout { size: self.sheet_for(extent)?, corners })
        };
        let best = widths.into_iter().filter_map(lay_out).min_by_key(|layout| self.cost(layout.size));
        best.ok_or_else(|| self.too_large(&format!("{} trimmed frames", sizes.len())))
    }

    pub fn too_large(self, frames: &str) -> Error {
        let grid = self.columns.map(|columns| format!(" in --columns {columns}")).unwrap_or_default();
        Error::Impossible(format!(
            "a sheet of {frames}{grid} is too large for the limit of {MAX_SHEET_SIDE} pixels a side; \
             lower --size, --frames, --fps, --seconds or --padding, or use --as frames"
        ))
    }
}
