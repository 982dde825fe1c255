//! A ring, as bands of quads. The colours of their corners fade its edges.

use glam::{BVec2, Vec2, Vec4};

use super::atlas::CellSet;
use super::quads::{Corner, Quads};
use crate::draw::cover::ring_profile;
use crate::draw::material::Material;
use crate::math::approx::cos_sin;
use crate::math::lanes::Scalar;

/// With this many spokes times the square root of the radius, the polygon is within a fifth of a pixel of the circle.
const SPOKES_PER_ROOT: f32 = 5.0;
const FEWEST_SPOKES: f32 = 8.0;
const MOST_SPOKES: f32 = 128.0;
/// Smaller cells have a fringe, which a ring would show as a part of its picture.
const LEAST_CELL_SIDE: f32 = 8.0;
/// Lower limits for two divisors, so that neither is zero.
const LEAST_SLOPE: f32 = 0.05;
const LEAST_WIDTH: f32 = 1e-3;

pub(super) struct Ring<'a> {
    pub material: &'a Material,
    pub cell_set: &'a CellSet,
    pub cell_index: u32,
    /// These three are in pixels, with y down. The last two go from the centre to the outer edge.
    pub centre: Vec2,
    pub right: Vec2,
    pub up: Vec2,
    /// These two are in the ring's own pixels, before any tilt.
    pub radius: f32,
    pub width: f32,
    pub color: Vec4,
    pub eroded: f32,
    pub scroll: Vec2,
    pub matte_scroll: Vec2,
}

impl Ring<'_> {
    pub fn push(&self, quads: &mut Quads, softness: f32) {
        let is_wrapped = self.material.ring_wraps.is_some();
        let shown_side = if is_wrapped { self.width } else { 2.0 * self.radius };
        let cell = self.cell_set.cell(shown_side.max(LEAST_CELL_SIDE), self.cell_index);
        let repeats = BVec2::new(is_wrapped, is_wrapped && self.material.scrolls.y);
        let spokes = (self.radius.sqrt() * SPOKES_PER_ROOT).ceil().clamp(FEWEST_SPOKES, MOST_SPOKES);
        let mut before = self.spoke(0.0, spokes, softness);
        for number in 1..=spokes as u32 {
            let after = self.spoke(number as f32 / spokes, spokes, softness);
            for band in 0..before.len() - 1 {
                let has_area = before[band].at != before[band + 1].at || after[band].at != after[band + 1].at;
                if has_area {
                    quads.push_repeating([before[band], after[band], after[band + 1], before[band + 1]], cell, repeats);
                }
            }
            before = after;
        }
    }

    /// The corners on one spoke, from the outside in, at so many `turns` clockwise from the top. The coverage rises
    /// between the first two, is full between the middle two, and falls between the last two.
    fn spoke(&self, turns: f32, spokes: f32, softness: f32) -> [Corner; 4] {
        let (cos, sin) = cos_sin(Scalar, turns);
        let outward = self.right * sin + self.up * cos;
        let onward = self.right * cos - self.up * sin;
        // Screen pixels for each of the ring's own pixels. There are fewer on the flat side of an ellipse.
        let slope = (outward.perp_dot(onward.normalize_or_zero()).abs() / self.radius).max(LEAST_SLOPE);
        let half_pixel = 0.5 / slope;
        let solid_from = half_pixel.min(self.width - half_pixel);
        let solid_to =
            (self.width + 1.0 - softness * self.width).clamp(solid_from, half_pixel.max(self.width - half_pixel));
        [-half_pixel, solid_from, solid_to, self.width + half_pixel].map(|inwards| {
            let inwards = inwards.min(self.radius);
            let share_of_radius = 1.0 - inwards / self.radius;
            let flat = Vec2::new(sin, -cos) * (0.5 * share_of_radius) + 0.5;
            let uv = match self.material.ring_wraps {
                Some(wraps) => {
                    let down = (inwards / self.width.max(LEAST_WIDTH)).clamp(0.0, 1.0);
                    Vec2::new(turns * wraps as f32 - self.scroll.x, down + self.scroll.y)
                }
                None => flat,
            };
            let cover = ring_profile(Scalar, inwards, slope, self.width, softness) * self.matte_coverage(flat, spokes);
            Corner { at: self.centre + outward * share_of_radius, uv, color: self.color * cover }
        })
    }

    /// The factor on a corner's colour from a matte that is sampled at the vertices, with its erosion.
    fn matte_coverage(&self, flat: Vec2, spokes: f32) -> f32 {
        let (Some(frames), Some(matte)) = (&self.cell_set.vertex_matte, &self.material.matte) else { return 1.0 };
        let scrolled = (flat + Vec2::new(-self.matte_scroll.x, self.matte_scroll.y)).fract_gl();
        let thickness = frames.sample(0, Vec2::select(matte.scrolls, scrolled, flat)).w;
        let alpha = if matte.confines { thickness } else { 1.0 };
        match self.cell_set.recipe.erosion {
            Some(erosion) => alpha * erosion.coverage(Scalar, self.eroded, thickness, alpha, 1.0 / spokes),
            None => alpha,
        }
    }
}
