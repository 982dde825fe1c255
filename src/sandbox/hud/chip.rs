//! The look of a button: a name on a rounded plate, after the key that does the same.

use glam::Vec2;

use super::style::{ACCENT, DIM, HOVERED, PANEL, TEXT, outlined};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect, columns_of};

const INSET: f32 = 9.0;
const LONGEST_NAME: usize = 20;
const ON_ACCENT: Rgba = Rgba([24, 16, 4, 255]);
/// Between a chip's key and its name, in characters.
const KEY_GAP: f32 = 0.7;

/// Something to click, with the key that does the same.
#[derive(Clone, Copy)]
pub(crate) struct Chip<'a> {
    pub key: Option<char>,
    pub name: &'a str,
}

impl Chip<'_> {
    pub const HEIGHT: f32 = 28.0;

    pub fn size(&self, canvas: &Canvas) -> Vec2 {
        let name_columns = self.name.chars().take(LONGEST_NAME).map(columns_of).sum::<u32>() as f32;
        let characters = match self.key {
            None => name_columns,
            Some(_) if self.name.is_empty() => 1.0,
            Some(_) => 1.0 + KEY_GAP + name_columns,
        };
        Vec2::new(characters * canvas.cell().x + 2.0 * INSET, Self::HEIGHT)
    }

    /// Draws a chip's background, and returns the colour for its text.
    pub fn draw_blank(canvas: &mut Canvas, rect: Rect, chosen: bool, hovered: bool) -> Rgba {
        let unchosen = if hovered { HOVERED } else { PANEL };
        outlined(canvas, rect, if chosen { ACCENT } else { unchosen });
        if chosen { ON_ACCENT } else { TEXT }
    }

    pub fn draw(&self, canvas: &mut Canvas, rect: Rect, chosen: bool, hovered: bool) {
        let text = Self::draw_blank(canvas, rect, chosen, hovered);
        let content = Vec2::new(self.size(canvas).x - 2.0 * INSET, canvas.cell().y);
        let mut pen = rect.corner + (rect.size - content) / 2.0;
        if let Some(key) = self.key {
            pen = canvas.text(pen, if chosen { ON_ACCENT } else { DIM }, key) + Vec2::X * KEY_GAP * canvas.cell().x;
        }
        canvas.text(pen, text, format_args!("{:.LONGEST_NAME$}", self.name));
    }

    /// Its place in the top right corner of `area`.
    #[cfg(feature = "editor")]
    pub fn in_corner(&self, canvas: &Canvas, area: Vec2) -> Rect {
        let size = self.size(canvas);
        let margin = super::style::MARGIN;
        Rect { corner: Vec2::new(area.x - margin - size.x, margin), size }
    }
}
