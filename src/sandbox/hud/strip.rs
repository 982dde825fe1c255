//! The row of effects along the bottom, which wraps if many files are open.

use glam::Vec2;

use super::style::{ACCENT, DIM, HOVERED, MARGIN, PANEL, TEXT, outlined};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect, columns_of};

const HEIGHT: f32 = 28.0;
const GAP: f32 = 4.0;
const INSET: f32 = 9.0;
const LONGEST_NAME: usize = 20;
/// Past this many rows, only those around the chosen effect are shown.
const MOST_ROWS: usize = 3;
const ON_ACCENT: Rgba = Rgba([24, 16, 4, 255]);
/// In characters: the gap after a chip's key, and the width of the key with that gap.
const KEY_GAP: f32 = 0.7;
const KEY_COLUMNS: f32 = 1.7;

/// Something to click, with the key that does the same.
#[derive(Clone, Copy)]
pub(crate) struct Chip<'a> {
    pub key: Option<char>,
    pub name: &'a str,
}

impl Chip<'_> {
    pub fn size(&self, canvas: &Canvas) -> Vec2 {
        let name_columns = self.name.chars().take(LONGEST_NAME).map(columns_of).sum::<u32>() as f32;
        let characters = name_columns + if self.key.is_some() { KEY_COLUMNS } else { 0.0 };
        Vec2::new(characters * canvas.cell().x + 2.0 * INSET, HEIGHT)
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
        Rect { corner: Vec2::new(area.x - MARGIN - size.x, MARGIN), size }
    }
}

/// What a chip of the strip chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StripChoice {
    Effect(usize),
    Picker,
    Menu,
}

/// The chips for some `effects`, given as indices and names, and the two that always end the strip.
fn chips_for<'a>(
    effects: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> impl Iterator<Item = (Chip<'a>, StripChoice)> + Clone {
    let chips =
        effects.map(|(index, name)| (Chip { key: "1234567890".chars().nth(index), name }, StripChoice::Effect(index)));
    chips.chain([
        (Chip { key: Some('L'), name: "More…" }, StripChoice::Picker),
        (Chip { key: Some('H'), name: "Menu" }, StripChoice::Menu),
    ])
}

/// Where the chips were last drawn.
pub(crate) struct Strip {
    places: Vec<(Rect, StripChoice)>,
}

impl Strip {
    pub fn new() -> Self {
        Self { places: Vec::with_capacity(crate::sim::MAX_EFFECTS + 2) }
    }

    pub fn hide(&mut self) {
        self.places.clear();
    }

    pub fn at(&self, point: Vec2) -> Option<StripChoice> {
        self.places.iter().find(|place| place.0.grown(Vec2::splat(GAP / 2.0)).contains(point)).map(|place| place.1)
    }

    pub fn fits_one_row<'a>(
        canvas: &Canvas,
        area: Vec2,
        effects: impl Iterator<Item = (usize, &'a str)> + Clone,
    ) -> bool {
        let width: f32 = chips_for(effects).map(|(chip, _)| chip.size(canvas).x + GAP).sum();
        width - GAP <= area.x - 2.0 * MARGIN
    }

    /// `effects` are the indices and names of the effects to show. Returns the y of the strip's top edge.
    pub fn draw<'a>(
        &mut self,
        canvas: &mut Canvas,
        area: Vec2,
        effects: impl Iterator<Item = (usize, &'a str)> + Clone,
        chosen: usize,
        pointer: Option<Vec2>,
    ) -> f32 {
        let chips = chips_for(effects);
        self.places.clear();
        // First the chips are broken into rows. In this pass, y is the number of the row.
        let mut pen = Vec2::ZERO;
        let mut chosen_row = 0.0;
        for (chip, choice) in chips.clone() {
            let size = chip.size(canvas);
            if pen.x > 0.0 && pen.x + size.x > area.x - 2.0 * MARGIN {
                pen = Vec2::new(0.0, pen.y + 1.0);
            }
            self.places.push((Rect { corner: pen, size }, choice));
            if choice == StripChoice::Effect(chosen) {
                chosen_row = pen.y;
            }
            pen.x += size.x + GAP;
        }

        // Then each row is centred and given its height. A hidden row goes to infinity, where no click finds it.
        let shown = (pen.y + 1.0).min(MOST_ROWS as f32);
        let first = (chosen_row + 1.0 - shown).max(0.0);
        let top = area.y - MARGIN - shown * (HEIGHT + GAP) + GAP;
        for row in self.places.chunk_by_mut(|a, b| a.0.corner.y == b.0.corner.y) {
            let last = row[row.len() - 1].0;
            let line = row[0].0.corner.y - first;
            let indent = (area.x - last.corner.x - last.size.x) / 2.0;
            let y = if (0.0..shown).contains(&line) { top + line * (HEIGHT + GAP) } else { f32::INFINITY };
            for (place, _) in row {
                place.corner = Vec2::new(place.corner.x + indent, y);
            }
        }

        let hovered = pointer.and_then(|pointer| self.at(pointer));
        for ((chip, choice), (place, _)) in chips.zip(&self.places) {
            if place.corner.y.is_finite() {
                chip.draw(canvas, *place, choice == StripChoice::Effect(chosen), hovered == Some(choice));
            }
        }
        top
    }
}
