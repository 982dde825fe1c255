//! A picture of each preset and each world, to choose from by eye.

use glam::Vec2;

use super::style::{ACCENT, COOL, DIM, LINE, MARGIN, PADDING, RADIUS, TEXT, opaque_panel};
use crate::format::presets::{self, Preset, THUMBNAIL_GRID};
use crate::gpu::canvas::{Canvas, Rect};

const GAP: f32 = 8.0;
const WIDEST_PICTURE: f32 = 144.0;
const HEIGHT_OVER_WIDTH: f32 = 0.75;

/// Where the pictures were last drawn.
#[derive(Default)]
pub(crate) struct Picker {
    pub is_open: bool,
    corner: Vec2,
    pitch: Vec2,
}

impl Picker {
    fn cell(&self, index: usize) -> Rect {
        let columns = THUMBNAIL_GRID.x as usize;
        let place = Vec2::new((index % columns) as f32, (index / columns) as f32);
        Rect { corner: self.corner + place * self.pitch, size: self.pitch }
    }

    pub fn at(&self, point: Vec2) -> Option<&'static Preset> {
        presets::listed().enumerate().find(|&(index, _)| self.cell(index).contains(point)).map(|found| found.1)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Vec2, chosen: Option<&Preset>, pointer: Vec2) {
        let grid = THUMBNAIL_GRID.as_vec2();
        let room = (area - 2.0 * (MARGIN + PADDING) - Vec2::Y * 1.5 * LINE) / grid - Vec2::new(GAP, GAP + LINE);
        let width = room.x.min(room.y / HEIGHT_OVER_WIDTH).clamp(8.0, WIDEST_PICTURE).floor();
        let picture = Vec2::new(width, (width * HEIGHT_OVER_WIDTH).round());
        self.pitch = picture + Vec2::new(GAP, GAP + LINE);
        let size = self.pitch * grid + Vec2::new(-GAP, 1.5 * LINE - GAP);
        let corner = ((area - size) / 2.0).round();
        self.corner = corner + Vec2::Y * 1.5 * LINE;

        opaque_panel(canvas, Rect { corner, size });
        let pen = canvas.text(corner, TEXT, "Choose an effect or ");
        let pen = canvas.text(pen, COOL, "a world");
        canvas.text(pen, DIM, "   Esc closes");
        let hovered = self.at(pointer);
        let letters = ((width + GAP) / canvas.cell().x) as usize;
        for (index, preset) in presets::listed().enumerate() {
            let rect = Rect { size: picture, ..self.cell(index) };
            let is_this = |other: &Preset| other.name == preset.name;
            let is_chosen = chosen.is_some_and(is_this);
            if is_chosen || hovered.is_some_and(is_this) {
                canvas.fill(rect.grown(Vec2::splat(2.0)), RADIUS + 2.0, if is_chosen { ACCENT } else { TEXT });
            }
            canvas.thumbnail(rect, RADIUS, index);
            let color = if index < presets::ALL.len() { TEXT } else { COOL };
            let name = format_args!("{:.letters$}", preset.name);
            let indent = (width - canvas.width_of(name)) / 2.0;
            canvas.text(rect.corner + Vec2::new(indent, picture.y + 3.0), if is_chosen { ACCENT } else { color }, name);
        }
    }
}
