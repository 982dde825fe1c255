//! A monospaced font, baked once for each display scale into a sheet of equal cells.

use ab_glyph::{Font as _, FontRef, ScaleFont, point};
use glam::{UVec2, Vec2};

/// The text's height in logical pixels.
const HEIGHT: f32 = 15.0;
const CELLS_ACROSS: u32 = 16;
/// Latin-1 comes first, each character in the cell of its own number.
const FURTHER: [char; 2] = ['…', '—'];
const CELLS: u32 = 256 + FURTHER.len() as u32;

pub(super) struct Font {
    pub scale: f32,
    /// A character's box, in pixels.
    pub cell: UVec2,
    pub size: UVec2,
    pub coverage: Vec<u8>,
}

impl Font {
    pub fn bake(scale: f32) -> Self {
        let face = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is built in");
        let face = face.as_scaled(HEIGHT * scale);
        let cell = Vec2::new(face.h_advance(face.glyph_id('0')), face.height()).ceil().as_uvec2();
        let size = cell * UVec2::new(CELLS_ACROSS, CELLS.div_ceil(CELLS_ACROSS));
        let mut font = Self { scale, cell, size, coverage: vec![0; size.element_product() as usize] };
        for character in ('!'..='~').chain('¡'..='ÿ').chain(FURTHER) {
            let mut glyph = face.scaled_glyph(character);
            glyph.position = point(0.0, face.ascent().round());
            let Some(outline) = face.outline_glyph(glyph) else { continue };
            let (corner, bearing) = (font.corner_of(character), outline.px_bounds().min);
            outline.draw(|x, y, cover| {
                let inside = Vec2::new(x as f32 + bearing.x, y as f32 + bearing.y);
                if inside.cmpge(Vec2::ZERO).all() && inside.cmplt(cell.as_vec2()).all() {
                    let at = corner + inside.as_uvec2();
                    // Light text on a dark ground looks thin unless its edges are lifted.
                    font.coverage[(at.y * size.x + at.x) as usize] = (cover.powf(0.75) * 255.0) as u8;
                }
            });
        }
        font
    }

    /// Where a character's cell is. One that the sheet lacks shows as a question mark.
    pub fn corner_of(&self, character: char) -> UVec2 {
        let further = FURTHER.iter().position(|&known| known == character).map(|index| 256 + index as u32);
        let index = u8::try_from(character).ok().map(u32::from).or(further).unwrap_or('?'.into());
        UVec2::new(index % CELLS_ACROSS, index / CELLS_ACROSS) * self.cell
    }
}
