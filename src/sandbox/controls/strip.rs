//! The row of effects along the bottom, which wraps if many files are open.

use glam::Vec2;

use super::buttons::Buttons;
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::files::library::Library;
use crate::sandbox::hud::chip::Chip;
use crate::sandbox::hud::style::MARGIN;
use crate::sandbox::input::keys::Action;
use crate::sim::MAX_EFFECTS;

const GAP: f32 = 4.0;
const ROW: f32 = Chip::HEIGHT + GAP;
/// Past this many rows, only those around the chosen effect are shown.
const MOST_ROWS: usize = 3;
/// These follow the effects.
const LAST_ACTIONS: [Action; 2] = [Action::Picker, Action::Menu];

pub(crate) struct Strip {
    pub buttons: Buttons,
}

impl Strip {
    pub fn new() -> Self {
        Self { buttons: Buttons::with_capacity(MAX_EFFECTS + LAST_ACTIONS.len()) }
    }

    /// Returns the y of the strip's top edge.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Vec2, library: &Library, pointer: Option<Vec2>) -> f32 {
        let width = area.x - 2.0 * MARGIN;
        let chosen = Action::Select(library.selected());
        self.buttons.clear();

        // First the chips are broken into rows. In this pass, y is the number of the row.
        let mut pen = Vec2::ZERO;
        let mut chosen_row = 0.0;
        for action in actions_that_fit(canvas, width, library) {
            let size = chip_for(action, library).size(canvas);
            if pen.x > 0.0 && pen.x + size.x > width {
                pen = Vec2::new(0.0, pen.y + 1.0);
            }
            self.buttons.add(Rect { corner: pen, size }, action);
            if action == chosen {
                chosen_row = pen.y;
            }
            pen.x += size.x + GAP;
        }

        // Then each row is centred and given its height. A hidden row goes to infinity, where no click finds it.
        let shown = (pen.y + 1.0).min(MOST_ROWS as f32);
        let first = (chosen_row + 1.0 - shown).max(0.0);
        let top = area.y - MARGIN - shown * ROW + GAP;
        self.buttons.move_rows(0, |row_end| {
            let line = row_end.y - first;
            let y = if (0.0..shown).contains(&line) { top + line * ROW } else { f32::INFINITY };
            Vec2::new((area.x + row_end.x) / 2.0, y)
        });

        let hovered = pointer.and_then(|pointer| self.buttons.at(pointer));
        for (rect, action) in self.buttons.iter().filter(|(rect, _)| rect.corner.y.is_finite()) {
            chip_for(action, library).draw(canvas, rect, action == chosen, hovered == Some(action));
        }
        top
    }
}

/// The effects that are always shown, as many of the spare presets as then fit in one row of this `width`, and the last
/// two buttons.
fn actions_that_fit(canvas: &Canvas, width: f32, library: &Library) -> impl Iterator<Item = Action> {
    let width_of = move |action| chip_for(action, library).size(canvas).x + GAP;
    let needed = library.in_strip().filter(|&index| !library.is_spare(index)).map(Action::Select);
    let mut room = width + GAP - needed.chain(LAST_ACTIONS).map(width_of).sum::<f32>();
    let fits = move |&index: &usize| {
        if !library.is_spare(index) {
            return true;
        }
        room -= width_of(Action::Select(index));
        room >= 0.0
    };
    library.in_strip().filter(fits).map(Action::Select).chain(LAST_ACTIONS)
}

fn chip_for(action: Action, library: &Library) -> Chip<'_> {
    match action {
        Action::Select(index) => Chip { key: "1234567890".chars().nth(index), name: library.label(index) },
        Action::Picker => Chip { key: Some('L'), name: "More…" },
        _ => Chip { key: Some('H'), name: "Menu" },
    }
}
