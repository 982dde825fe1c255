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
/// Coverage is raised to this power, since light text on a dark background looks thin otherwise.
const COVERAGE_GAMMA: f32 = 0.75;

/// How many cells a character takes. A combining accent takes none.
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
        // The question mark must come first, since the corner (0, 0) stands for a missing character.
        for character in ['?', '…', '—'].into_iter().chain('!'..='~').chain('¡'..='¬').chain('®'..='ÿ') {
            font.corner_of(character);
        }
        font
    }

    /// The corner of a character's cells. If no font has the character, or the sheet is full, it is the question
    /// mark's.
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
        let height = HEIGHT * self.scale;
        let mut slot = GlyphSlot {
            sheet: &mut self.coverage,
            sheet_width: self.size.x,
            corner,
            size: self.cell * UVec2::new(columns, 1),
            height,
            baseline: self.built_in.as_scaled(height).ascent().round(),
        };
        if !slot.draw(&self.built_in, character) {
            self.system.find(character, |data, index| {
                let font = FontRef::try_from_slice_and_index(data, index).ok()?;
                slot.draw(&font, character).then_some(())
            })?;
        }
        self.cells_used = first + columns;
        Some(corner)
    }
}

/// The cells of the sheet that one character is drawn into. All measures are in pixels.
struct GlyphSlot<'a> {
    sheet: &'a mut [u8],
    sheet_width: u32,
    corner: UVec2,
    size: UVec2,
    /// The text's height.
    height: f32,
    baseline: f32,
}

impl GlyphSlot<'_> {
    /// Returns false if the `font` cannot draw the character.
    fn draw(&mut self, font: &FontRef<'_>, character: char) -> bool {
        let id = font.glyph_id(character);
        let is_missing = id.0 == 0;
        if is_missing {
            return false;
        }
        // A glyph from a proportional font is centred, and squeezed if it is too wide.
        let advance = font.as_scaled(self.height).h_advance(id);
        let width = self.size.x as f32;
        let scale = ab_glyph::PxScale { x: self.height * (width / advance).min(1.0), y: self.height };
        let left = ((width - advance).max(0.0) / 2.0).floor();
        let Some(outline) = font.outline_glyph(id.with_scale_and_position(scale, point(left, self.baseline))) else {
            return character.is_whitespace();
        };
        let bearing = outline.px_bounds().min;
        outline.draw(|x, y, cover| {
            let inside = Vec2::new(x as f32 + bearing.x, y as f32 + bearing.y);
            if inside.cmpge(Vec2::ZERO).all() && inside.cmplt(self.size.as_vec2()).all() {
                let at = self.corner + inside.as_uvec2();
                self.sheet[(at.y * self.sheet_width + at.x) as usize] = (cover.powf(COVERAGE_GAMMA) * 255.0) as u8;
            }
        });
        true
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
