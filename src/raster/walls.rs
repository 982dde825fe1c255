//! Paints walls and bodies on a layer of their own, in display values. `shaders/walls.wgsl` does the same on the GPU.

use glam::{DMat3, DVec2, Mat3, Vec2};

use super::bins::{self, ENTRIES_PER_SHAPE, Touching, starts_per_block};
use super::tiles::{Bounds, Canvas, RowPatch, Tiles, pixel_centres};
use crate::draw::camera::NEAREST;
use crate::draw::lens::Projection;
use crate::draw::walls::{Figure, RIM_PIXELS, Stroke, THINNEST_PIXELS};
use crate::math::lanes::{Lanes, Scalar};
use crate::world::polygon::nearest_on;

/// Triangles overlap by this much, so that rounding opens no crack between them.
const SEAM_PIXELS: f32 = 0.01;
/// A stroke's bounds are widened by this much, for its anti-aliased edge.
const MARGIN_PIXELS: f32 = 2.0;
/// A pixel with a smaller 1 / w is at the plane's horizon, or beyond it.
const LEAST_NEARNESS: f32 = 1e-6;
/// These keep two divisions away from zero.
const LEAST_SQUARED_LENGTH: f32 = 1e-12;
const LEAST_SQUARED_PIXEL: f32 = 1e-20;

/// The strokes that show in one picture, by tile.
pub(super) struct WallBins {
    tiles: Tiles,
    /// From a pixel to the plane z = 0, in homogeneous coordinates.
    to_plane: Mat3,
    /// World units to a pixel, in the focal plane.
    pixel: f32,
    shown: Vec<Stroke>,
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

    /// Bins the `strokes`, of which there are at most `most`. It allocates only when `most` is greater than ever
    /// before.
    pub fn fill(&mut self, lens: &Projection, strokes: impl Iterator<Item = Stroke>, most: usize) {
        let to_picture = lens.of_plane();
        self.to_plane = to_picture.inverse().as_mat3();
        self.pixel = 1.0 / lens.scale;
        self.shown.clear();
        self.bounds.clear();
        self.shown.reserve(most);
        self.bounds.reserve(most);
        self.entries.resize(self.entries.len().max(most * ENTRIES_PER_SHAPE), 0);
        // Seen edge on, the plane has no pixels.
        if self.to_plane.is_finite() {
            for stroke in strokes {
                let reach = self.outer_radius(&stroke) + MARGIN_PIXELS * self.pixel;
                let bounds = bounds_of(&stroke, reach, to_picture, lens.size);
                if !bounds.is_empty() {
                    self.shown.push(stroke);
                    self.bounds.push(bounds);
                }
            }
        }
        bins::sort(self.tiles, &self.bounds, &mut self.starts, &mut self.entries);
    }

    fn outer_radius(&self, stroke: &Stroke) -> f32 {
        stroke.radius.max(THINNEST_PIXELS * self.pixel)
    }

    /// Paints the strokes that touch a tile on the canvas. Returns whether there were any.
    #[inline(always)]
    pub fn paint<L: Lanes>(&self, l: L, canvas: &mut Canvas, tile: usize) -> bool {
        let mut is_touched = false;
        for is_filling in [false, true] {
            for (shown, pixels) in
                Touching::new(self.tiles, (tile, self.tiles.bounds(tile)), &self.bounds, &self.starts, &self.entries)
            {
                let stroke = &self.shown[shown];
                let radius = match (stroke.figure, is_filling) {
                    (Figure::Capsule, true) => self.outer_radius(stroke) - RIM_PIXELS * self.pixel,
                    (Figure::Capsule | Figure::Triangle, false) | (Figure::Mark, true) => self.outer_radius(stroke),
                    (Figure::Triangle, true) | (Figure::Mark, false) => continue,
                };
                if radius <= 0.0 {
                    continue;
                }
                let is_triangle = stroke.figure == Figure::Triangle;
                let may_show = is_triangle || self.may_reach(stroke, radius, pixels);
                if !may_show {
                    continue;
                }
                if !is_touched {
                    is_touched = true;
                    canvas.begin(self.tiles.bounds(tile));
                }
                let color = stroke.colors[usize::from(is_filling)].to_unit().into();
                if is_triangle {
                    self.paint_triangle(l, canvas, stroke.corners, color, pixels);
                } else {
                    self.paint_capsule(l, canvas, stroke, radius, color, pixels);
                }
            }
        }
        is_touched
    }

    /// Paints a triangle whose corners go anticlockwise. Its edges are not anti-aliased, since an outline or another
    /// triangle lies along each.
    #[inline(always)]
    fn paint_triangle<L: Lanes>(
        &self,
        l: L,
        canvas: &mut Canvas,
        [a, b, c]: [Vec2; 3],
        [red, green, blue, _]: [f32; 4],
        pixels: Bounds,
    ) {
        for y in pixels.rows() {
            for x in pixels.columns().step_by(L::WIDTH) {
                let (at, is_ahead) = self.on_plane(l, pixel_centres(l, x), y as f32 + 0.5);
                let mut is_inside = is_ahead & l.first(usize::from(pixels.right) - x);
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    let along = (to - from).normalize_or_zero();
                    let depth = (at[1] - from.y) * along.x - (at[0] - from.x) * along.y;
                    is_inside = is_inside & l.less(l.real(-SEAM_PIXELS * self.pixel), depth);
                }
                let cover = l.select(is_inside, l.real(1.0), l.real(0.0));
                canvas.cover(l, RowPatch::at(x, y), [cover * red, cover * green, cover * blue], cover);
            }
        }
    }

    /// A quick test of the stroke against a circle around the `pixels`. It pays because a long slanting wall misses
    /// most tiles within its bounds.
    #[inline(always)]
    fn may_reach(&self, stroke: &Stroke, radius: f32, pixels: Bounds) -> bool {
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
        middle.distance(nearest_on([stroke.corners[0], stroke.corners[1]], middle).0) <= radius + spread
    }

    /// The points of the plane under some pixels, and whether they are ahead of the eye.
    #[inline(always)]
    fn on_plane<L: Lanes>(&self, l: L, x: L::Real, y: f32) -> ([L::Real; 2], L::Mask) {
        let Mat3 { x_axis, y_axis, z_axis } = self.to_plane;
        let of_row = y_axis * y + z_axis;
        let nearness = x * x_axis.z + of_row.z;
        let is_ahead = l.less(l.real(LEAST_NEARNESS), nearness) & l.less(nearness, l.real(1.0 / NEAREST));
        let w = l.real(1.0) / l.select(is_ahead, nearness, l.real(1.0));
        ([(x * x_axis.x + of_row.x) * w, (x * x_axis.y + of_row.y) * w], is_ahead)
    }

    /// Paints a capsule from its distance field: the distance to the nearest point of its segment.
    #[inline(always)]
    fn paint_capsule<L: Lanes>(
        &self,
        l: L,
        canvas: &mut Canvas,
        stroke: &Stroke,
        radius: f32,
        [red, green, blue, _]: [f32; 4],
        pixels: Bounds,
    ) {
        let [start, end, _] = stroke.corners;
        let axis = end - start;
        let gradient = axis / axis.length_squared().max(LEAST_SQUARED_LENGTH);
        for y in pixels.rows() {
            let centre_y = y as f32 + 0.5;
            for x in pixels.columns().step_by(L::WIDTH) {
                let centre_x = pixel_centres(l, x);
                let (at, is_ahead) = self.on_plane(l, centre_x, centre_y);
                let from_start = [at[0] - start.x, at[1] - start.y];
                let share = l.saturate(from_start[0] * gradient.x + from_start[1] * gradient.y);
                let distance =
                    l.sqrt(squared_length::<L>([from_start[0] - share * axis.x, from_start[1] - share * axis.y]));

                // The edge fades over one pixel. A pixel's size on the plane is the root mean square of the steps to
                // two neighbours.
                let (right, _) = self.on_plane(l, centre_x + 1.0, centre_y);
                let (below, _) = self.on_plane(l, centre_x, centre_y + 1.0);
                let steps = squared_length::<L>([right[0] - at[0], right[1] - at[1]])
                    + squared_length::<L>([below[0] - at[0], below[1] - at[1]]);
                let cover = l.saturate((l.real(radius) - distance) / l.sqrt(steps * 0.5 + LEAST_SQUARED_PIXEL) + 0.5);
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

/// The pixels of a picture of this `size` that may lie within `reach` of a stroke.
fn bounds_of(stroke: &Stroke, reach: f32, to_picture: DMat3, size: Vec2) -> Bounds {
    let least = (stroke.corners.into_iter().fold(Vec2::MAX, Vec2::min) - reach).as_dvec2();
    let greatest = (stroke.corners.into_iter().fold(Vec2::MIN, Vec2::max) + reach).as_dvec2();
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
        // The stroke crosses the near plane, so it may be anywhere.
        _ => Bounds::between(Vec2::ZERO, size, size),
    }
}
