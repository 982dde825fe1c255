//! Adds a system font to egui whenever a letter appears that egui's own fonts lack.

use std::collections::HashSet;

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::epaint::{ClippedShape, Shape};
use egui::{Context, FontData, FontFamily, FontId};

use crate::platform::fonts::SystemFonts;

#[derive(Default)]
pub(crate) struct FallbackFonts {
    system: SystemFonts,
    looked_for: HashSet<char>,
}

impl FallbackFonts {
    /// Looks through what a frame has drawn. It adds one font at a time, since that often has the other letters too.
    pub fn follow(&mut self, context: &Context, shapes: &[ClippedShape]) {
        let texts = shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => Some(text.galley.text()),
            _ => None,
        });
        for character in texts.flat_map(str::chars).filter(|character| !character.is_ascii()) {
            if !self.looked_for.insert(character) || has_letter(context, character) {
                continue;
            }
            let copy = |data: &[u8], index| Some(FontData { index, ..FontData::from_owned(data.to_vec()) });
            let Some(font) = self.system.find(character, copy) else { continue };
            let families = [FontFamily::Proportional, FontFamily::Monospace]
                .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
            context.add_font(FontInsert::new(&format!("for {character}"), font, families.into()));
            return context.request_repaint();
        }
    }
}

pub(super) fn has_letter(context: &Context, character: char) -> bool {
    context.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), character))
}
