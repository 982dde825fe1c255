//! Paints walls on a layer of their own, in display values. `shaders/walls.wgsl` does the same on the GPU.

use glam::{DMat3, DVec2, Mat3, Vec2};

use super::bins::{self, ENTRIES_PER_SHAPE, Touching, starts_per_block};
use super::lens::Lens;
use super::tiles::{Bounds, Canvas, RowPatch, Tiles, pixel_centres};
use crate::draw::camera::NEAREST;
use crate::draw::walls::{RIM_PIXELS, THINNEST_PIXELS, colors};
use crate::math::lanes::{Lanes, Scalar};
use crate::sim::collide::segment::Segment;

/// The segments that show in one picture, by tile.
pub(super) struct WallBins {
    tiles: Tiles,
    /// From a pixel to the plane z = 0, in homogeneous coordinates.
    to_plane: Mat3,
    /// World units to a pixel, in the focal plane.
    pixel: f32,
    shown: Vec<u32>,
    bounds: Vec<Bounds>,
    starts: Box<[u32]>,
    entries: Vec<u32>,
}

impl WallBins {
    pub fn new(tiles: Tiles) -> Self {
        Self {
            tiles,
            to_plane: Mat3::IDENTITY,
            pixel: 1.0,
            shown: Vec::new(),
            bounds: Vec::new(),
            starts: vec![0; starts_per_block(tiles)].into(),
            entries: Vec::new(),
        }
    }

    /// It allocates only when there are more `segments` than ever.
    pub fn fill(&mut self, lens: &Lens, segments: &[Segment]) {
        let to_picture = lens.of_plane();
        self.to_plane = to_picture.inverse().as_mat3();
        self.pixel = 1.0 / lens.scale;
        self.shown.clear();
        self.bounds.clear();
        self.shown.reserve(segments.len());
        self.bounds.reserve(segments.len());
        self.entries.resize(self.entries.len().max(segments.len() * ENTRIES_PER_SHAPE), 0);
        // Seen edge on, the plane has no pixels.
        if self.to_plane.is_finite() {
            for (index, segment) in (0..).zip(segments) {
                let bounds = bounds_of(segment, self.outer_radius(segment) + 2.0 * self.pixel, to_picture, lens.size);
                if !bounds.is_empty() {
                    self.shown.push(index);
                    self.bounds.push(bounds);
                }
            }
        }
        bins::sort(self.tiles, &self.bounds, &mut self.starts, &mut self.entries);
    }

    fn outer_radius(&self, segment: &Segment) -> f32 {
        segment.radius().max(THINNEST_PIXELS * self.pixel)
    }

    /// Returns whether any of the `segments` touches the tile. If so, the canvas has them.
    #[inline(always)]
    pub fn paint<L: Lanes>(&self, l: L, canvas: &mut Canvas, tile: usize, segments: &[Segment]) -> bool {
        let mut is_touched = false;
        for (part, inset) in [0.0, RIM_PIXELS * self.pixel].into_iter().enumerate() {
            for (shown, pixels) in
                Touching::new(self.tiles, (tile, self.tiles.bounds(tile)), &self.bounds, &self.starts, &self.entries)
            {
                let segment = &segments[self.shown[shown] as usize];
                let radius = self.outer_radius(segment) - inset;
                if radius <= 0.0 || !self.may_reach(segment, radius, pixels) {
                    continue;
                }
                if !std::mem::replace(&mut is_touched, true) {
                    canvas.begin(self.tiles.bounds(tile));
                }
                self.paint_capsule(l, canvas, segment, radius, colors(&segment.surface)[part].to_unit().into(), pixels);
            }
        }
        is_touched
    }

    /// A long slanting wall misses most of the tiles within its bounds.
    #[inline(always)]
    fn may_reach(&self, segment: &Segment, radius: f32, pixels: Bounds) -> bool {
        let [left, right] = [f32::from(pixels.left) - 1.0, f32::from(pixels.right) + 1.0];
        let [top, bottom] = [f32::from(pixels.top) - 1.0, f32::from(pixels.bottom) + 1.0];
        let corners =
            [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| self.on_plane(Scalar, x, y));
        if corners.iter().any(|(_, is_ahead)| !is_ahead) {
            return true;
        }
        let corners = corners.map(|(corner, _)| Vec2::from(corner));
        let middle = corners.into_iter().sum::<Vec2>() / 4.0;
        let spread = corners.into_iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
        segment.offset_of(middle).length() <= radius + spread
    }

    /// The points of the plane under some pixels, and whether they are ahead of the eye.
    #[inline(always)]
    fn on_plane<L: Lanes>(&self, l: L, x: L::Real, y: f32) -> ([L::Real; 2], L::Mask) {
        let Mat3 { x_axis, y_axis, z_axis } = self.to_plane;
        let of_row = y_axis * y + z_axis;
        let nearness = x * x_axis.z + of_row.z;
        let is_ahead = l.less(l.real(1e-6), nearness) & l.less(nearness, l.real(1.0 / NEAREST));
        let w = l.real(1.0) / l.select(is_ahead, nearness, l.real(1.0));
        ([(x * x_axis.x + of_row.x) * w, (x * x_axis.y + of_row.y) * w], is_ahead)
    }

    #[inline(always)]
    fn paint_capsule<L: Lanes>(
        &self,
        l: L,
        canvas: &mut Canvas,
        segment: &Segment,
        radius: f32,
        [red, green, blue, _]: [f32; 4],
        pixels: Bounds,
    ) {
        let [start, end] = segment.ends;
        let axis = end - start;
        let gradient = axis / axis.length_squared().max(1e-12);
        for y in pixels.rows() {
            let centre_y = y as f32 + 0.5;
            for x in pixels.columns().step_by(L::WIDTH) {
                let centre_x = pixel_centres(l, x);
                let (at, is_ahead) = self.on_plane(l, centre_x, centre_y);
                let from_start = [at[0] - start.x, at[1] - start.y];
                let share = l.saturate(from_start[0] * gradient.x + from_start[1] * gradient.y);
                let distance =
                    l.sqrt(squared_length::<L>([from_start[0] - share * axis.x, from_start[1] - share * axis.y]));

                let (right, _) = self.on_plane(l, centre_x + 1.0, centre_y);
                let (below, _) = self.on_plane(l, centre_x, centre_y + 1.0);
                let steps = squared_length::<L>([right[0] - at[0], right[1] - at[1]])
                    + squared_length::<L>([below[0] - at[0], below[1] - at[1]]);
                let cover = l.saturate((l.real(radius) - distance) / l.sqrt(steps * 0.5 + 1e-20) + 0.5);
                let cover = l.select(is_ahead & l.first(usize::from(pixels.right) - x), cover, l.real(0.0));
                canvas.cover(l, RowPatch::at(x, y), [cover * red, cover * green, cover * blue], cover);
            }
        }
    }
}

#[inline(always)]
fn squared_length<L: Lanes>([x, y]: [L::Real; 2]) -> L::Real {
    x * x + y * y
}

/// The pixels of a picture of this `size` that may lie within `reach` of a segment.
fn bounds_of(segment: &Segment, reach: f32, to_picture: DMat3, size: Vec2) -> Bounds {
    let least = (segment.ends[0].min(segment.ends[1]) - reach).as_dvec2();
    let greatest = (segment.ends[0].max(segment.ends[1]) + reach).as_dvec2();
    let corners = [least, greatest, DVec2::new(least.x, greatest.y), DVec2::new(greatest.x, least.y)];
    let corners = corners.map(|corner| to_picture * corner.extend(1.0));
    match corners.iter().filter(|corner| corner.z > NEAREST.into()).count() {
        0 => Bounds::default(),
        4 => {
            let pixels = corners.map(|corner| (corner.truncate() / corner.z).as_vec2());
            Bounds::between(
                pixels.into_iter().fold(Vec2::MAX, Vec2::min),
                pixels.into_iter().fold(Vec2::MIN, Vec2::max),
                size,
            )
        }
        _ => Bounds::between(Vec2::ZERO, size, size),
    }
}
