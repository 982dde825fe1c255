//! The HUD's letters, as a sheet of equal cells for one display scale. Latin-1 is baked at once, and any
//! other character when it is first written: from the built-in font or else from one of the system's.

use std::collections::HashMap;

use ab_glyph::{Font as _, FontRef, ScaleFont, point};
use glam::{UVec2, Vec2};
use unicode_width::UnicodeWidthChar;

use crate::platform::fonts::SystemFonts;

/// The text's height in logical pixels.
const HEIGHT: f32 = 15.0;
const CELLS_ACROSS: u32 = 32;
const CELLS: u32 = 1024;

/// The cells that a character takes. An accent that combines takes none.
pub(crate) fn columns_of(character: char) -> u32 {
    character.width().unwrap_or(1).min(2) as u32
}

pub(super) struct Font {
    pub scale: f32,
    /// A character's box, in pixels.
    pub cell: UVec2,
    pub size: UVec2,
    pub coverage: Vec<u8>,
    pub cells_used: u32,
    corners: HashMap<char, UVec2>,
    built_in: FontRef<'static>,
    system: SystemFonts,
}

impl Font {
    pub fn bake(scale: f32) -> Self {
        let built_in = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is built in");
        let face = built_in.as_scaled(HEIGHT * scale);
        let cell = Vec2::new(face.h_advance(face.glyph_id('0')), face.height()).ceil().as_uvec2();
        let size = cell * UVec2::new(CELLS_ACROSS, CELLS / CELLS_ACROSS);
        let coverage = vec![0; size.element_product() as usize];
        let mut font = Self {
            scale,
            cell,
            size,
            coverage,
            cells_used: 0,
            corners: HashMap::new(),
            built_in,
            system: SystemFonts::default(),
        };
        for character in ['?', '…', '—'].into_iter().chain('!'..='~').chain('¡'..='¬').chain('®'..='ÿ') {
            font.corner_of(character);
        }
        font
    }

    /// Where a character's cells are. One that no font has, or that the sheet has no room for, is a question mark.
    pub fn corner_of(&mut self, character: char) -> UVec2 {
        if let Some(&corner) = self.corners.get(&character) {
            return corner;
        }
        let corner = self.add(character).unwrap_or(UVec2::ZERO);
        self.corners.insert(character, corner);
        corner
    }

    fn add(&mut self, character: char) -> Option<UVec2> {
        let columns = columns_of(character).max(1);
        let first = self.cells_used.next_multiple_of(columns);
        if first + columns > CELLS || character.is_control() {
            return None;
        }
        let corner = UVec2::new(first % CELLS_ACROSS, first / CELLS_ACROSS) * self.cell;
        let (room, height) = (self.cell * UVec2::new(columns, 1), HEIGHT * self.scale);
        let baseline = self.built_in.as_scaled(height).ascent().round();
        let mut draw = |font: &FontRef<'_>| {
            let id = Some(font.glyph_id(character)).filter(|id| id.0 != 0)?;
            let face = font.as_scaled(height);
            // A font that is not monospaced is centred, and squeezed if it must be.
            let (advance, width) = (face.h_advance(id), room.x as f32);
            let scale = ab_glyph::PxScale { x: height * (width / advance).min(1.0), y: height };
            let left = ((width - advance).max(0.0) / 2.0).floor();
            let outline = font.outline_glyph(id.with_scale_and_position(scale, point(left, baseline)));
            outline
                .inspect(|outline| {
                    let bearing = outline.px_bounds().min;
                    outline.draw(|x, y, cover| {
                        let inside = Vec2::new(x as f32 + bearing.x, y as f32 + bearing.y);
                        if inside.cmpge(Vec2::ZERO).all() && inside.cmplt(room.as_vec2()).all() {
                            let at = corner + inside.as_uvec2();
                            // Light text on a dark ground looks thin unless its edges are lifted.
                            self.coverage[(at.y * self.size.x + at.x) as usize] = (cover.powf(0.75) * 255.0) as u8;
                        }
                    });
                })
                .map(drop)
                .or(character.is_whitespace().then_some(()))
        };
        draw(&self.built_in).or_else(|| {
            self.system.find(character, |data, index| draw(&FontRef::try_from_slice_and_index(data, index).ok()?))
        })?;
        self.cells_used = first + columns;
        Some(corner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_scripts_get_letters_of_their_own_and_latin_needs_no_system_font() {
        let mut font = Font::bake(1.5);
        let corners: std::collections::HashSet<_> = "?Огньφωτιάőé".chars().map(|c| font.corner_of(c)).collect();
        assert!(corners.len() == 12 && !font.system.are_listed());
        let at = font.corner_of('Ж');
        let ink = |y: u32| font.coverage[((at.y + y) * font.size.x + at.x + font.cell.x / 2) as usize] > 100;
        assert!((0..font.cell.y).filter(|&y| ink(y)).count() > 8);
        assert_eq!(font.corner_of('\u{8}'), font.corner_of('?'));
    }
}
