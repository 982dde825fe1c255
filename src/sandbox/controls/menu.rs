//! The menu, which lists every key. A click on a row does what its key does.

use glam::Vec2;

use super::buttons::Buttons;
use crate::commands::export::Form;
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::hud::style::{ACCENT, COOL, DIM, HOVERED, LINE, PADDING, RADIUS, TEXT, opaque_panel};
use crate::sandbox::input::keys::Action;

/// In characters.
const KEY_COLUMNS: f32 = 14.0;
const MEANING_COLUMNS: f32 = 26.0;
/// In logical pixels.
const ROW: f32 = LINE + 1.0;
const BETWEEN_SECTIONS: f32 = 8.0;
const INSET: f32 = 4.0;

pub(crate) struct Entry {
    pub keys: &'static str,
    pub meaning: &'static str,
    /// A row without an action only explains the mouse, or buttons that are elsewhere in the window.
    pub action: Option<Action>,
}

const fn button(keys: &'static str, meaning: &'static str, action: Action) -> Entry {
    Entry { keys, meaning, action: Some(action) }
}

const fn label(keys: &'static str, meaning: &'static str) -> Entry {
    Entry { keys, meaning, action: None }
}

pub(crate) struct Section {
    title: &'static str,
    pub entries: &'static [Entry],
}

const MOUSE: &[Entry] = &[
    label("click, drag", "use the tool in hand"),
    label("right button", "attract; Shift repels"),
    label("wheel", "zoom at the cursor"),
    label("Shift+drag", "pan"),
    label("Ctrl+drag", "orbit"),
];
const TOOLS: &[Entry] = &[
    label("1 to 0, Tab", "choose an effect"),
    label("A T D", "spawn, aim, brush"),
    label("W F M X", "wall, field, move, erase"),
    label("O U", "a body, a tap"),
    label("[ ]", "the size of the tool"),
    label("Esc", "close, put down, or quit"),
    button("L", "all effects and worlds", Action::Picker),
    button("E", "the editor", Action::Editor),
];
const THREADS: &[Entry] = &[
    button("+", "one thread more", Action::Threads(1)),
    button("-", "one thread fewer", Action::Threads(-1)),
    button("B", "compare thread counts", Action::Sweep),
    button("I", "more figures", Action::Details),
];
const TIME: &[Entry] = &[
    button("Space", "pause", Action::Pause),
    button(".", "one step", Action::SingleStep),
    button("S", "slow motion", Action::SlowMotion),
    button("hold Z", "rewind", Action::Rewind),
];
const VIEW: &[Entry] = &[
    button("R", "reset the view", Action::ResetView),
    button("G", "bloom and tone mapping", Action::Glow),
    button("V", "heat and other views", Action::NextView),
];
const WORLD: &[Entry] = &[
    button("Ctrl+Z", "undo", Action::Undo),
    button("Ctrl+Shift+Z", "redo", Action::Redo),
    button("C", "clear the particles", Action::Clear),
    button("Shift+C", "clear the whole world", Action::ClearWorld),
];
const FILES: &[Entry] = &[
    button("Ctrl+O", "open a file", Action::Open),
    button("Ctrl+S", "save the world", Action::SaveWorld),
    button("Ctrl+Shift+S", "save the world as…", Action::SaveWorldAs),
    button("P", "save a screenshot", Action::Screenshot),
    button("K", "save a GIF", Action::Clip(Form::Gif)),
    button("Shift+K", "save an APNG", Action::Clip(Form::Apng)),
    button("Ctrl+Q", "quit", Action::Quit),
];

/// `docs/sandbox.md` has the same list.
pub(crate) const COLUMNS: [&[Section]; 2] = [
    &[
        Section { title: "Mouse", entries: MOUSE },
        Section { title: "Effects and tools", entries: TOOLS },
        Section { title: "Threads", entries: THREADS },
    ],
    &[
        Section { title: "Time", entries: TIME },
        Section { title: "View", entries: VIEW },
        Section { title: "World", entries: WORLD },
        Section { title: "Files", entries: FILES },
    ],
];

fn height_of(column: &[Section]) -> f32 {
    let rows: usize = column.iter().map(|section| 1 + section.entries.len()).sum();
    rows as f32 * ROW + (column.len() - 1) as f32 * BETWEEN_SECTIONS
}

pub(crate) struct Menu {
    pub is_open: bool,
    pub buttons: Buttons,
}

impl Menu {
    pub fn new() -> Self {
        let entries = COLUMNS.into_iter().flatten().map(|section| section.entries.len()).sum();
        Self { is_open: false, buttons: Buttons::with_capacity(entries) }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Vec2, pointer: Vec2) {
        let column_width = (KEY_COLUMNS + MEANING_COLUMNS) * canvas.cell().x + 2.0 * INSET;
        let height = COLUMNS.into_iter().map(height_of).fold(0.0, f32::max);
        let size = Vec2::new(COLUMNS.len() as f32 * column_width, height);
        let corner = ((area - size) / 2.0).max(Vec2::splat(PADDING)).round();
        opaque_panel(canvas, Rect { corner, size });

        self.buttons.clear();
        for (index, column) in COLUMNS.into_iter().enumerate() {
            let mut row =
                Rect { corner: corner + Vec2::X * index as f32 * column_width, size: Vec2::new(column_width, ROW) };
            for section in column {
                canvas.text(text_corner(canvas, row), COOL, section.title);
                row.corner.y += ROW;
                for entry in section.entries {
                    self.draw_entry(canvas, row, entry, pointer);
                    row.corner.y += ROW;
                }
                row.corner.y += BETWEEN_SECTIONS;
            }
        }
    }

    fn draw_entry(&mut self, canvas: &mut Canvas, row: Rect, entry: &Entry, pointer: Vec2) {
        if let Some(action) = entry.action {
            self.buttons.add(row, action);
            if self.buttons.at(pointer) == Some(action) {
                canvas.fill(row, RADIUS, HOVERED);
            }
        }
        let at = text_corner(canvas, row);
        let color = if entry.action.is_some() { TEXT } else { DIM };
        canvas.text(at, ACCENT, entry.keys);
        canvas.text(at + Vec2::X * KEY_COLUMNS * canvas.cell().x, color, entry.meaning);
    }
}

fn text_corner(canvas: &Canvas, row: Rect) -> Vec2 {
    row.corner + Vec2::new(INSET, (ROW - canvas.cell().y) / 2.0)
}
