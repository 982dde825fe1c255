//! Lays a canvas over a finished picture on the CPU, as `shaders/overlay.wgsl` does on the GPU. A pass through a software
//! driver would take longer than the workers take to paint a fire.
//!
//! The pixels that it changes are kept, and put back once the picture has been copied. So the HUD can change over one
//! picture for as long as the workers take to paint the next.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};

use super::canvas::{Canvas, Quad};
use crate::effect::sprite::Image;
use crate::format::presets::THUMBNAIL_GRID;
use crate::raster::stride_for;

/// Pixels are kept in stretches of this length, which a picture's stride is a multiple of.
const STRETCH: usize = 64;
/// What `Quad::glyph` starts with, if it is no glyph.
const LINE: f32 = -2.0;

#[derive(Default)]
pub(super) struct SoftwareOverlay {
    /// At the same places as in the picture. Only the memory under the HUD is ever touched.
    kept: Vec<[u32; STRETCH]>,
    is_kept: Vec<bool>,
}

/// A picture that is being drawn on.
struct Surface<'a> {
    overlay: &'a mut SoftwareOverlay,
    pixels: &'a mut [u32],
    size: UVec2,
    is_bgra: bool,
}

impl SoftwareOverlay {
    /// Draws on `pixels`, whose rows are [`stride_for`] the `size` apart.
    pub fn lay_over(&mut self, canvas: &Canvas, pixels: &mut [u32], size: UVec2, is_bgra: bool) {
        let stretches = pixels.len() / STRETCH;
        if self.kept.len() != stretches {
            self.kept = bytemuck::zeroed_vec(stretches);
            self.is_kept = vec![false; stretches];
        }
        let mut surface = Surface { overlay: self, pixels, size, is_bgra };
        for quad in &canvas.quads {
            match quad.glyph {
                [LINE, _] => surface.line(quad),
                [x, y] if x >= 0.0 => surface.glyph(quad, canvas, UVec2::new(x as u32, y as u32)),
                [_, number] => surface.rectangle(quad, canvas.thumbnails.as_ref().filter(|_| number >= 0.0)),
            }
        }
    }

    /// Leaves `pixels` as they were before the last [`SoftwareOverlay::lay_over`].
    pub fn lift(&mut self, pixels: &mut [u32]) {
        for ((stretch, kept), is_kept) in pixels.as_chunks_mut().0.iter_mut().zip(&self.kept).zip(&mut self.is_kept) {
            if std::mem::take(is_kept) {
                *stretch = *kept;
            }
        }
    }
}

impl Surface<'_> {
    /// The columns and the rows of the pixels whose centres are between two corners.
    fn between(&self, least: Vec2, greatest: Vec2) -> [Range<usize>; 2] {
        let [least, greatest] = [least, greatest].map(|corner| (corner + 0.5).as_uvec2().min(self.size).as_usizevec2());
        [least.x..greatest.x.max(least.x), least.y..greatest.y]
    }

    /// Some `columns` of a row, kept first.
    fn row(&mut self, y: usize, columns: Range<usize>) -> &mut [u32] {
        let first = y * stride_for(self.size);
        let pixels = first + columns.start..first + columns.end;
        for stretch in pixels.start / STRETCH..pixels.end.div_ceil(STRETCH) {
            if !std::mem::replace(&mut self.overlay.is_kept[stretch], true) {
                self.overlay.kept[stretch] = self.pixels.as_chunks().0[stretch];
            }
        }
        &mut self.pixels[pixels]
    }

    /// An opaque colour, in the picture's order of bytes.
    fn word_of(is_bgra: bool, [red, green, blue, _]: [u8; 4]) -> u32 {
        u32::from_le_bytes(if is_bgra { [blue, green, red, u8::MAX] } else { [red, green, blue, u8::MAX] })
    }

    fn glyph(&mut self, quad: &Quad, canvas: &Canvas, in_font: UVec2) {
        let rect = Vec4::from(quad.rect);
        let [columns, rows] = self.between(rect.xy(), rect.xy() + rect.zw());
        if columns.is_empty() {
            return;
        }
        let color = Self::word_of(self.is_bgra, quad.color);
        let font = &canvas.font;
        for y in rows {
            let from = in_font + (Vec2::new(columns.start as f32, y as f32) - rect.xy()).as_uvec2();
            let covers = &font.coverage[(from.y * font.size.x + from.x) as usize..];
            for (pixel, &cover) in self.row(y, columns.clone()).iter_mut().zip(covers) {
                *pixel = mixed(*pixel, color, weight_of(u32::from(cover) * u32::from(quad.color[3])));
            }
        }
    }

    /// With rounded corners, and a thumbnail from the `sheet` if there is one.
    fn rectangle(&mut self, quad: &Quad, sheet: Option<&Image>) {
        let rect = Vec4::from(quad.rect);
        let half = rect.zw() / 2.0;
        let centre = rect.xy() + half;
        let [columns, rows] = self.between(rect.xy(), rect.xy() + rect.zw());
        let is_bgra = self.is_bgra;
        let color = Self::word_of(is_bgra, quad.color);
        let whole = weight_of(u32::from(u8::MAX) * u32::from(quad.color[3]));
        for y in rows {
            let down = y as f32 + 0.5 - centre.y;
            let is_beside_corners = quad.radius > 0.0 && down.abs() > half.y - quad.radius;
            let row = self.row(y, columns.clone());
            if !is_beside_corners && sheet.is_none() {
                row.iter_mut().for_each(|pixel| *pixel = mixed(*pixel, color, whole));
                continue;
            }
            for (x, pixel) in columns.clone().zip(row) {
                let place = Vec2::new(x as f32 + 0.5 - centre.x, down);
                let is_in_corner = is_beside_corners && place.x.abs() > half.x - quad.radius;
                let cover = if is_in_corner { rounded_cover(place, half, quad.radius) } else { 1.0 };
                let color = sheet
                    .map_or(color, |sheet| Self::word_of(is_bgra, thumbnail_texel(sheet, quad.glyph[1], place / half)));
                *pixel = mixed(*pixel, color, (cover * whole as f32 + 0.5) as u32);
            }
        }
    }

    /// A rounded rectangle that lies along it.
    fn line(&mut self, quad: &Quad) {
        let rect = Vec4::from(quad.rect);
        let (from, to) = (rect.xy(), rect.xy() + rect.zw());
        let axis = rect.zw().normalize_or(Vec2::X);
        let half = Vec2::new(rect.zw().length() / 2.0, 0.0) + quad.radius;
        let reach = quad.radius + 1.0;
        let color = Self::word_of(self.is_bgra, quad.color);
        let whole = weight_of(u32::from(u8::MAX) * u32::from(quad.color[3]));
        let [mut columns, rows] = self.between(from.min(to) - reach, from.max(to) + reach);
        let all_columns = columns.clone();
        for y in rows {
            // A slanting line crosses only a short stretch of each row.
            if axis.y.abs() > 0.01 {
                let crossing = from.x + (y as f32 + 0.5 - from.y) * axis.x / axis.y;
                let width = reach / axis.y.abs() + 1.0;
                let first = ((crossing - width) as usize).clamp(all_columns.start, all_columns.end);
                columns = first..((crossing + width) as usize).clamp(first, all_columns.end);
            }
            for (x, pixel) in columns.clone().zip(self.row(y, columns.clone())) {
                let offset = Vec2::new(x as f32, y as f32) + 0.5 - from.midpoint(to);
                let cover = rounded_cover(Vec2::new(offset.dot(axis), offset.perp_dot(axis)), half, quad.radius);
                *pixel = mixed(*pixel, color, (cover * whole as f32 + 0.5) as u32);
            }
        }
    }
}

/// How much of a pixel a rounded rectangle covers, at a `place` from its centre.
fn rounded_cover(place: Vec2, half: Vec2, radius: f32) -> f32 {
    (radius + 0.5 - (place.abs() - half + radius).max(Vec2::ZERO).length()).clamp(0.0, 1.0)
}

/// The colour of the thumbnail with this `number`, at a `place` from -1 to 1 across it.
fn thumbnail_texel(sheet: &Image, number: f32, place: Vec2) -> [u8; 4] {
    let cell = UVec2::new(number as u32 % THUMBNAIL_GRID.x, number as u32 / THUMBNAIL_GRID.x).as_vec2();
    // The margin keeps the filter from reaching a neighbour.
    let color = sheet.filtered((cell + 0.5 + 0.49 * place) / THUMBNAIL_GRID.as_vec2());
    crate::effect::color::Rgba::from_unit(color).0
}

/// From a product of two bytes, to a weight from 0 to 256.
fn weight_of(product: u32) -> u32 {
    (product * 258 + (1 << 15)) >> 16
}

/// Mixes all four bytes, two at a time.
fn mixed(under: u32, over: u32, weight: u32) -> u32 {
    const EVEN_BYTES: u32 = 0x00ff_00ff;
    const HALVES: u32 = 0x0080_0080;
    let two = |under: u32, over: u32| {
        ((under & EVEN_BYTES) * (256 - weight) + (over & EVEN_BYTES) * weight + HALVES) >> 8 & EVEN_BYTES
    };
    two(under, over) | two(under >> 8, over >> 8) << 8
}
