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
    /// All that is not clear. Loaders need at least one pixel.
    pub fn of(frame: &Image) -> Self {
        let shown = (0..).zip(&frame.pixels).filter(|(_, pixel)| **pixel != [0; 4]);
        let places = shown.map(|(index, _)| UVec2::new(index % frame.width, index / frame.width));
        let bounds = places.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Self { corner: bounds.0, size: bounds.1 - bounds.0 + 1 }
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
        frame.pixels[(inside(index / width, frame.height) * frame.width + inside(index % width, frame.width)) as usize]
    };
    Image::new(width, height, (0..width * height).map(pixel).collect())
}

pub(super) struct Layout {
    pub size: UVec2,
    /// Of each frame, with its extruded edges.
    pub corners: Vec<UVec2>,
}

#[derive(Clone, Copy)]
pub(super) struct Packing {
    columns: Option<u32>,
    padding: u32,
    pub extrusion: u32,
    is_pot: bool,
}

impl Packing {
    pub fn of(options: &Options) -> Self {
        let padding = options.padding.unwrap_or(USUAL_PADDING);
        Self { columns: options.columns, padding, extrusion: options.extrude.unwrap_or(0), is_pot: options.pot }
    }

    /// The sheet that holds frames which reach this far with their padding, if it is within the limit.
    fn sheet_for(self, reach: U64Vec2) -> Option<UVec2> {
        let size =
            (reach - u64::from(self.padding)).map(|side| if self.is_pot { side.next_power_of_two() } else { side });
        (size.max_element() <= MAX_SHEET_SIDE.into()).then(|| size.as_uvec2())
    }

    /// The less the better: the squarest sheet or, among powers of two, the smallest.
    fn cost(self, size: UVec2) -> (u32, u32) {
        (size.max_element(), if self.is_pot { size.min_element() } else { 0 })
    }

    /// For frames that are all whole.
    pub fn grid(self, count: u64, frame: UVec2) -> Result<Layout, Error> {
        let pitch = frame + 2 * self.extrusion + self.padding;
        let choices =
            self.columns.map_or(1..=count.min(MAX_SHEET_SIDE.into()), |columns| columns.into()..=columns.into());
        let sheet = |columns: u64| self.sheet_for(U64Vec2::new(columns, count.div_ceil(columns)) * pitch.as_u64vec2());
        let best = choices
            .filter_map(|columns| Some((columns as u32, sheet(columns)?)))
            .min_by_key(|choice| self.cost(choice.1));
        let (columns, size) =
            best.ok_or_else(|| self.too_large(&format!("{count} frames of {}x{}", frame.x, frame.y)))?;
        Ok(Layout {
            size,
            corners: (0..count as u32).map(|index| UVec2::new(index % columns, index / columns) * pitch).collect(),
        })
    }

    /// For cropped frames. With fixed columns they stay in order; otherwise the highest come first.
    pub fn shelves(self, sizes: &[UVec2]) -> Result<Layout, Error> {
        let mut order: Vec<_> = (0..sizes.len()).collect();
        let pitch = |index: usize| (sizes[index] + 2 * self.extrusion + self.padding).as_u64vec2();
        let mut widths = vec![u64::MAX];
        if self.columns.is_none() {
            order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].y));
            let side = order.iter().map(|&index| pitch(index).element_product()).sum::<u64>().isqrt();
            let near_square = (20..=36).map(|twentieths| side * twentieths / 20);
            widths = near_square
                .chain((0..=MAX_SHEET_SIDE.ilog2()).map(|power| (1 << power) + u64::from(self.padding)))
                .collect();
        }

        let lay = |width: u64| {
            let (mut corners, mut pen, mut reach) = (vec![UVec2::ZERO; sizes.len()], U64Vec2::ZERO, U64Vec2::ZERO);
            for (placed, &index) in (0..).zip(&order) {
                if self.columns.map_or(pen.x + pitch(index).x > width, |columns| placed % columns == 0) {
                    pen = U64Vec2::new(0, reach.y);
                }
                (corners[index], reach) = (pen.as_uvec2(), reach.max(pen + pitch(index)));
                pen.x += pitch(index).x;
            }
            Some(Layout { size: self.sheet_for(reach)?, corners })
        };
        let best = widths.into_iter().filter_map(lay).min_by_key(|layout| self.cost(layout.size));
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
