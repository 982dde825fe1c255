//! Rectangles and text, collected in logical pixels from the top left, without allocating.

use std::fmt::{self, Display, Write};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::font::Font;
pub(crate) use super::font::columns_of;
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::format::presets;

/// Quads past this many in a frame are not drawn.
pub(super) const MAX_QUADS: usize = 8192;

/// Special values of a quad's `glyph`, whose x is otherwise never negative. `shaders/overlay.wgsl` expects the same.
pub(super) const LINE: f32 = -2.0;
const RECTANGLE: f32 = -1.0;
const NO_THUMBNAIL: f32 = -1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { corner: Vec2::new(x, y), size: Vec2::new(width, height) }
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.corner).all() && point.cmplt(self.corner + self.size).all()
    }

    pub fn grown(self, margin: Vec2) -> Self {
        Self { corner: self.corner - margin, size: self.size + 2.0 * margin }
    }
}

/// `Quad` in `shaders/overlay.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Quad {
    /// Left, top, width and height in pixels. A line has one end here, and the offset to the other.
    pub rect: [f32; 4],
    /// A glyph's corner in the font's sheet. Otherwise x is [`LINE`] or [`RECTANGLE`], and y may number a thumbnail.
    pub glyph: [f32; 2],
    pub radius: f32,
    pub color: [u8; 4],
}

pub(crate) struct Canvas {
    pub(super) font: Font,
    pub(super) quads: Vec<Quad>,
    /// They are decoded when the first one is drawn.
    pub(super) thumbnails: Option<Image>,
    /// What was written this frame, for tests to read.
    #[cfg(test)]
    pub transcript: String,
}

impl Canvas {
    pub fn new(scale: f32) -> Self {
        Self {
            font: Font::bake(scale),
            quads: Vec::with_capacity(MAX_QUADS),
            thumbnails: None,
            #[cfg(test)]
            transcript: String::with_capacity(1 << 16),
        }
    }

    /// Starts a frame. A new scale bakes the font again.
    pub fn begin(&mut self, scale: f32) {
        if scale != self.font.scale {
            self.font = Font::bake(scale);
        }
        self.quads.clear();
        #[cfg(test)]
        self.transcript.clear();
    }

    /// The box of one character.
    pub fn cell(&self) -> Vec2 {
        self.font.cell.as_vec2() / self.font.scale
    }

    pub fn width_of(&self, text: impl Display) -> f32 {
        let mut count = 0;
        each_character(text, |character| count += columns_of(character));
        count as f32 * self.cell().x
    }

    pub fn fill(&mut self, rect: Rect, radius: f32, color: Rgba) {
        self.rectangle(rect, radius, color, NO_THUMBNAIL);
    }

    #[cfg(feature = "editor")]
    pub fn line(&mut self, [from, to]: [Vec2; 2], width: f32, color: Rgba) {
        let scale = self.font.scale;
        let start = from * scale;
        let along = (to - from) * scale;
        let rect = [start.x, start.y, along.x, along.y];
        let radius = width / 2.0 * scale;
        self.push(Quad { rect, glyph: [LINE, NO_THUMBNAIL], radius, color: color.0 });
    }

    /// The picture of a preset, by its place in [`presets::listed`].
    pub fn thumbnail(&mut self, rect: Rect, radius: f32, index: usize) {
        self.thumbnails.get_or_insert_with(presets::thumbnails);
        self.rectangle(rect, radius, Rgba::WHITE, index as f32);
    }

    fn rectangle(&mut self, rect: Rect, radius: f32, color: Rgba, thumbnail: f32) {
        let scale = self.font.scale;
        let from = (rect.corner * scale).round();
        let to = ((rect.corner + rect.size) * scale).round();
        let rect = [from.x, from.y, to.x - from.x, to.y - from.y];
        self.push(Quad { rect, glyph: [RECTANGLE, thumbnail], radius: radius * scale, color: color.0 });
    }

    /// Writes one line of text, and returns the position after it.
    pub fn text(&mut self, at: Vec2, color: Rgba, text: impl Display) -> Vec2 {
        let mut pen = (at * self.font.scale).round();
        let cell = self.font.cell.as_vec2();
        each_character(text, |character| {
            let columns = columns_of(character) as f32;
            if character != ' ' {
                let glyph = self.font.corner_of(character).as_vec2().to_array();
                // A combining accent goes over the letter before it.
                let left = if columns == 0.0 { pen.x - cell.x } else { pen.x };
                // The question mark that replaces a missing character is first in the sheet, and is never wide.
                let is_question_mark = glyph == [0.0; 2];
                let width = cell.x * if is_question_mark { columns.min(1.0) } else { columns.max(1.0) };
                self.push(Quad { rect: [left, pen.y, width, cell.y], glyph, radius: 0.0, color: color.0 });
            }
            pen.x += columns * cell.x;
            #[cfg(test)]
            self.transcript.push(character);
        });
        #[cfg(test)]
        self.transcript.push(' ');
        Vec2::new(pen.x / self.font.scale, at.y)
    }

    fn push(&mut self, quad: Quad) {
        if self.quads.len() < MAX_QUADS {
            self.quads.push(quad);
        }
    }
}

/// Formats `text` without allocating, and calls `visit` with each character.
fn each_character(text: impl Display, visit: impl FnMut(char)) {
    struct Visitor<F>(F);
    impl<F: FnMut(char)> Write for Visitor<F> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.chars() {
                (self.0)(character);
            }
            Ok(())
        }
    }
    // The visitor never fails.
    let _ = write!(Visitor(visit), "{text}");
}
