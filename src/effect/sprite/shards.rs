//! Cuts a picture into shards, and lays those out as a flipbook. The shards are the Voronoi cells of a jittered grid of
//! sites. The painters draw them as ordinary frames.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2};

use super::{FrameGrid, Image};
use crate::math::random::Stream;

pub(crate) const MAX_SHARDS: u32 = 1024;
/// A larger picture is reduced first.
const LONGEST_SIDE: u32 = 1024;
/// How far a site strays from the middle of its cell, in cells.
const JITTER: f32 = 0.42;
/// Pixels left free around a shard in its frame, for the overlap and the filter.
const FRAME_MARGIN: u32 = 3;

/// How a picture is to be cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cut {
    pub count: u32,
    /// Alpha-blended shards overlap their neighbours by a pixel, so that the background does not show through the
    /// cracks.
    pub overlaps: bool,
}

#[derive(Debug)]
pub(crate) struct Shards {
    pub cut: Cut,
    /// A flipbook with a square frame for each shard.
    pub sheet: Arc<Image>,
    /// Each frame's centre, from the picture's centre and with y up, in widths and heights of the picture.
    pub centres: Vec<Vec2>,
    /// The size of a frame, in widths and heights of the picture.
    pub frame: Vec2,
    /// The picture's height over its width.
    pub aspect: f32,
}

/// The sites, row by row, in pixels.
struct Sites {
    size: Vec2,
    places: Vec<IVec2>,
    /// The index of each row's first site, and then the number of sites.
    starts: Vec<usize>,
}

impl Sites {
    fn new(size: Vec2, count: usize) -> Self {
        let rows = ((count as f32 * size.y / size.x).sqrt().round() as usize).clamp(1, count);
        let starts: Vec<_> = (0..=rows).map(|row| row * count / rows).collect();
        let mut places = Vec::new();
        for (row, &[first, end]) in starts.array_windows().enumerate() {
            let cell = size / Vec2::new((end - first) as f32, rows as f32);
            for site in first..end {
                let stream = Stream(0).branch(site as u32);
                let stray = (Vec2::new(stream.unit(0), stream.unit(1)) * 2.0 - 1.0) * JITTER;
                places.push(((Vec2::new((site - first) as f32, row as f32) + 0.5 + stray) * cell).round().as_ivec2());
            }
        }
        Self { size, places, starts }
    }

    /// The site nearest to a `pixel`. Only the three by three cells around the pixel are searched.
    fn nearest(&self, pixel: IVec2) -> usize {
        let around = |share: f32, count: usize| {
            let own = (share * count as f32) as usize;
            own.saturating_sub(1)..count.min(own + 2)
        };
        let share = pixel.as_vec2() / self.size;
        let candidates = around(share.y, self.starts.len() - 1).flat_map(|row| {
            let first = self.starts[row];
            around(share.x, self.starts[row + 1] - first).map(move |column| first + column)
        });
        candidates.min_by_key(|&site| self.places[site].distance_squared(pixel)).unwrap_or_default()
    }
}

impl Shards {
    pub fn of(picture: &Image, cut: Cut) -> Self {
        let whole = UVec2::new(picture.width, picture.height);
        let size = (whole / whole.max_element().div_ceil(LONGEST_SIDE)).max(UVec2::ONE).as_ivec2();
        let pixels = (0..size.element_product()).map(|index| IVec2::new(index % size.x, index / size.x));
        let sites = Sites::new(size.as_vec2(), cut.count as usize);
        let owners: Vec<_> = pixels.clone().map(|pixel| sites.nearest(pixel)).collect();
        let offsets = pixels.clone().zip(&owners).map(|(pixel, &owner)| (pixel - sites.places[owner]).abs());
        let largest_offset = offsets.map(IVec2::max_element).max().unwrap_or(0) as u32;
        // The painters need not resize a frame whose side is a power of two.
        let side = (2 * (largest_offset + FRAME_MARGIN)).next_power_of_two();

        let grid = FrameGrid::for_frames(cut.count);
        let width = grid.columns * side;
        let mut sheet = vec![[0; 4]; (width * grid.rows * side) as usize];
        let steps = if cut.overlaps { &[IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE][..] } else { &[IVec2::ZERO] };
        for pixel in pixels {
            let color = picture.filtered((pixel.as_vec2() + 0.5) / size.as_vec2());
            for beside in steps.iter().map(|step| (pixel + step).min(size - 1)) {
                let owner = owners[(beside.y * size.x + beside.x) as usize];
                let middle = grid.cell_of(owner as u32) * side + side / 2;
                let at = (middle.as_ivec2() + pixel - sites.places[owner]).as_uvec2();
                sheet[(at.y * width + at.x) as usize] = (color * 255.0 + 0.5).to_array().map(|channel| channel as u8);
            }
        }
        let centre = |place: &IVec2| (place.as_vec2() / size.as_vec2() - 0.5) * Vec2::new(1.0, -1.0);
        Self {
            cut,
            sheet: Arc::new(Image::new(width, grid.rows * side, sheet).with_grid(grid)),
            centres: sites.places.iter().map(centre).collect(),
            frame: side as f32 / size.as_vec2(),
            aspect: whole.y as f32 / whole.x as f32,
        }
    }

    /// The picture's size in the world, for an emitter's `extent`.
    pub fn world_size(&self, extent: glam::Vec3) -> Vec2 {
        Vec2::new(extent.x, if extent.y == 0.0 { extent.x * self.aspect } else { extent.y }).abs()
    }
}
