//! Lays a canvas over a finished picture on the CPU, as `shaders/overlay.wgsl` does on the GPU. A pass through a
//! software driver would take longer than the workers take to paint a small effect.
//!
//! The pixels under the HUD are saved, and restored once the picture has been copied. So the HUD can change over one
//! picture while the workers paint the next.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};

use super::canvas::{Canvas, LINE, Quad};
use crate::effect::sprite::Image;
use crate::format::presets::THUMBNAIL_GRID;
use crate::raster::stride_for;

/// Pixels are saved in stretches of this length. A picture's stride is a multiple of it.
const STRETCH: usize = 64;
/// A line whose direction has less y than this is treated as horizontal.
const LEAST_SLOPE: f32 = 0.01;
/// How far from a thumbnail's centre it is read, in cells. The margin keeps the filter from reaching a neighbour.
const THUMBNAIL_REACH: f32 = 0.49;

#[derive(Default)]
pub(super) struct SoftwareOverlay {
    /// The saved pixels, at the same places as in the picture. Only the memory under the HUD is ever touched.
    saved: Vec<[u32; STRETCH]>,
    is_saved: Vec<bool>,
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
        if self.saved.len() != stretches {
            self.saved = bytemuck::zeroed_vec(stretches);
            self.is_saved = vec![false; stretches];
        }
        let mut surface = Surface { overlay: self, pixels, size, is_bgra };
        for quad in &canvas.quads {
            match quad.glyph {
                [LINE, _] => surface.line(quad),
                [x, y] if x >= 0.0 => surface.glyph(quad, canvas, UVec2::new(x as u32, y as u32)),
                [_, number] if number >= 0.0 => surface.rectangle(quad, canvas.thumbnails.as_ref()),
                _ => surface.rectangle(quad, None),
            }
        }
    }

    /// Leaves `pixels` as they were before the last [`SoftwareOverlay::lay_over`].
    pub fn restore(&mut self, pixels: &mut [u32]) {
        for ((stretch, saved), is_saved) in pixels.as_chunks_mut().0.iter_mut().zip(&self.saved).zip(&mut self.is_saved)
        {
            if std::mem::take(is_saved) {
                *stretch = *saved;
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

    /// Saves some `columns` of a row, and returns them for writing.
    fn row(&mut self, y: usize, columns: Range<usize>) -> &mut [u32] {
        let first = y * stride_for(self.size);
        let pixels = first + columns.start..first + columns.end;
        for stretch in pixels.start / STRETCH..pixels.end.div_ceil(STRETCH) {
            if !self.overlay.is_saved[stretch] {
                self.overlay.is_saved[stretch] = true;
                self.overlay.saved[stretch] = self.pixels.as_chunks().0[stretch];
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
                *pixel = mixed(*pixel, color, weight_of(cover, quad.color[3]));
            }
        }
    }

    /// Draws a rounded rectangle. With a `sheet`, it is filled with a thumbnail from that sheet.
    fn rectangle(&mut self, quad: &Quad, sheet: Option<&Image>) {
        let rect = Vec4::from(quad.rect);
        let half = rect.zw() / 2.0;
        let centre = rect.xy() + half;
        let [columns, rows] = self.between(rect.xy(), rect.xy() + rect.zw());
        let is_bgra = self.is_bgra;
        let color = Self::word_of(is_bgra, quad.color);
        let opacity = weight_of(u8::MAX, quad.color[3]);
        for y in rows {
            let down = y as f32 + 0.5 - centre.y;
            let is_beside_corners = quad.radius > 0.0 && down.abs() > half.y - quad.radius;
            let row = self.row(y, columns.clone());
            if !is_beside_corners && sheet.is_none() {
                for pixel in row {
                    *pixel = mixed(*pixel, color, opacity);
                }
                continue;
            }
            for (x, pixel) in columns.clone().zip(row) {
                let place = Vec2::new(x as f32 + 0.5 - centre.x, down);
                let is_in_corner = is_beside_corners && place.x.abs() > half.x - quad.radius;
                let cover = if is_in_corner { rounded_cover(place, half, quad.radius) } else { 1.0 };
                let color = match sheet {
                    Some(sheet) => Self::word_of(is_bgra, thumbnail_texel(sheet, quad.glyph[1], place / half)),
                    None => color,
                };
                *pixel = mixed(*pixel, color, (cover * opacity as f32 + 0.5) as u32);
            }
        }
    }

    /// Draws a line, as a rounded rectangle that lies along it.
    fn line(&mut self, quad: &Quad) {
        let rect = Vec4::from(quad.rect);
        let (from, to) = (rect.xy(), rect.xy() + rect.zw());
        let axis = rect.zw().normalize_or(Vec2::X);
        let half = Vec2::new(rect.zw().length() / 2.0, 0.0) + quad.radius;
        let reach = quad.radius + 1.0;
        let color = Self::word_of(self.is_bgra, quad.color);
        let opacity = weight_of(u8::MAX, quad.color[3]);
        let [mut columns, rows] = self.between(from.min(to) - reach, from.max(to) + reach);
        let all_columns = columns.clone();
        for y in rows {
            // A slanting line crosses only a short stretch of each row.
            if axis.y.abs() > LEAST_SLOPE {
                let crossing = from.x + (y as f32 + 0.5 - from.y) * axis.x / axis.y;
                let width = reach / axis.y.abs() + 1.0;
                let first = ((crossing - width) as usize).clamp(all_columns.start, all_columns.end);
                columns = first..((crossing + width) as usize).clamp(first, all_columns.end);
            }
            for (x, pixel) in columns.clone().zip(self.row(y, columns.clone())) {
                let offset = Vec2::new(x as f32, y as f32) + 0.5 - from.midpoint(to);
                let cover = rounded_cover(Vec2::new(offset.dot(axis), offset.perp_dot(axis)), half, quad.radius);
                *pixel = mixed(*pixel, color, (cover * opacity as f32 + 0.5) as u32);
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
    let color = sheet.filtered((cell + 0.5 + THUMBNAIL_REACH * place) / THUMBNAIL_GRID.as_vec2());
    crate::effect::color::Rgba::from_unit(color).0
}

/// The product of two bytes, rescaled to a weight from 0 to 256. 258 / 2¹⁶ is about 256 / 255².
fn weight_of(cover: u8, alpha: u8) -> u32 {
    let product = u32::from(cover) * u32::from(alpha);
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
