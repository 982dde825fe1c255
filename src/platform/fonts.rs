//! The system's fonts, for letters that the built-in ones lack.

use ab_glyph::{Font as _, FontRef};

/// Listing the fonts is slow, so it waits until one is first needed.
#[derive(Default)]
pub(crate) struct SystemFonts(Option<fontdb::Database>);

impl SystemFonts {
    /// Calls `take` with the file and the index of each upright font that has the `character`, until `take` returns
    /// something. The fonts nearest to the regular weight come first.
    pub fn find<T>(&mut self, character: char, mut take: impl FnMut(&[u8], u32) -> Option<T>) -> Option<T> {
        let fonts = self.0.get_or_insert_with(|| {
            let mut fonts = fontdb::Database::new();
            fonts.load_system_fonts();
            fonts
        });
        let mut faces: Vec<_> = fonts.faces().filter(|face| face.style == fontdb::Style::Normal).collect();
        faces.sort_by_key(|face| face.weight.0.abs_diff(fontdb::Weight::NORMAL.0));
        let mut try_face = |data: &[u8], index| {
            let has_glyph = FontRef::try_from_slice_and_index(data, index).ok()?.glyph_id(character).0 != 0;
            if has_glyph { take(data, index) } else { None }
        };
        faces.into_iter().find_map(|face| fonts.with_face_data(face.id, &mut try_face)?)
    }

    #[cfg(test)]
    pub fn are_listed(&self) -> bool {
        self.0.is_some()
    }
}
