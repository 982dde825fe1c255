//! The tools along the top, with a row for the settings of the one in hand, and a row of commands.

use glam::Vec2;

use super::buttons::Buttons;
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::hud;
use crate::sandbox::hud::chip::Chip;
use crate::sandbox::input::keys::Action;
use crate::sandbox::world::tools::{MOTIONS, Tool, Tools};

/// In logical pixels. The editor's button has the corner, unless the editor is open.
const TOP: f32 = 10.0;
const RIGHT: f32 = 92.0;
const GAP: f32 = 4.0;
const ROW: f32 = 32.0;
/// In a narrower window the tools do not show their keys.
const WIDE_WINDOW: f32 = 930.0;
/// In a narrower one still, their names would need two rows. They show their keys, and only the tool in hand has its name.
const NARROW_WINDOW: f32 = 800.0;

const MOTION_HINT: &str = "What is not fixed is a body, and is solid if it ends where it began";
const PAUSE: Button = Button::new("Pause", Action::Pause, "Pause, or go on (Space)");
const CLEAR: Button = Button::new("Clear", Action::Clear, "Remove the particles (C)");
/// For the tools that edit the world.
const EDITING_COMMANDS: [Button; 3] = [
    Button::new("Undo", Action::Undo, "Ctrl+Z"),
    Button::new("Redo", Action::Redo, "Ctrl+Shift+Z"),
    Button::new("Save", Action::SaveWorld, "Save the world (Ctrl+S)"),
];

/// What the toolbar shows.
#[derive(Clone, Copy)]
pub(crate) struct ToolbarInputs {
    pub tools: Tools,
    pub pointer: Option<Vec2>,
    pub is_paused: bool,
    pub is_beside_editor: bool,
}

#[derive(Clone, Copy)]
struct Button {
    key: Option<char>,
    name: &'static str,
    hint: &'static str,
    action: Action,
    is_chosen: bool,
}

impl Button {
    const fn new(name: &'static str, action: Action, hint: &'static str) -> Self {
        Self { key: None, name, hint, action, is_chosen: false }
    }
}

pub(crate) struct Toolbar {
    buttons: Buttons<Button>,
}

impl Toolbar {
    pub fn new() -> Self {
        Self { buttons: Buttons::with_capacity(48) }
    }

    pub fn hide(&mut self) {
        self.buttons.clear();
    }

    pub fn action_at(&self, point: Vec2) -> Option<Action> {
        self.buttons.at(point).map(|button| button.action)
    }

    /// The toolbar stays to the right of `left`, where the panel of figures ends.
    pub fn draw(&mut self, canvas: &mut Canvas, [left, right]: [f32; 2], inputs: ToolbarInputs) {
        let ToolbarInputs { tools, pointer, is_paused, is_beside_editor } = inputs;
        let margin = if is_beside_editor { TOP } else { RIGHT };
        self.lay_row(canvas, [left, right - margin], tool_buttons(tools.chosen, right));

        let sides = [left, right - TOP];
        let pause = Button { is_chosen: is_paused, ..PAUSE };
        if tools.chosen == Tool::Spawn {
            self.lay_row(canvas, sides, [pause, CLEAR].into_iter());
        } else {
            self.lay_row(canvas, sides, setting_buttons(tools));
            self.lay_row(canvas, sides, [pause].into_iter().chain(EDITING_COMMANDS));
        }

        let hovered = pointer.and_then(|pointer| self.buttons.at(pointer));
        for (rect, button) in self.buttons.iter() {
            let is_hovered = hovered.is_some_and(|hovered| hovered.action == button.action);
            Chip { key: button.key, name: button.name }.draw(canvas, rect, button.is_chosen, is_hovered);
        }
        if hovered.is_some() || tools.chosen != Tool::Spawn {
            let hint = hovered.map_or(tools.chosen.hint(), |button| button.hint);
            hud::caption(canvas, [left, right - TOP], self.next_row() + GAP, hint);
        }
    }

    /// The top of the next row.
    pub fn next_row(&self) -> f32 {
        self.buttons.iter().next_back().map_or(TOP, |(rect, _)| rect.corner.y + ROW)
    }

    /// Adds a row of buttons that is aligned to the right, and wraps if it does not fit between `left` and `right`.
    fn lay_row(&mut self, canvas: &Canvas, [left, right]: [f32; 2], buttons: impl Iterator<Item = Button>) {
        let first = self.buttons.iter().len();
        let mut pen = Vec2::new(left, self.next_row());
        for button in buttons {
            let size = Chip { key: button.key, name: button.name }.size(canvas);
            if pen.x > left && pen.x + size.x > right {
                pen = Vec2::new(left, pen.y + ROW);
            }
            self.buttons.add(Rect { corner: pen, size }, button);
            pen.x += size.x + GAP;
        }
        self.buttons.move_rows(first, |row_end| row_end.with_x(right));
    }

    #[cfg(test)]
    pub fn places(&self) -> impl Iterator<Item = Rect> {
        self.buttons.places()
    }
}

fn tool_buttons(chosen: Tool, window_width: f32) -> impl Iterator<Item = Button> {
    let is_narrow = window_width < NARROW_WINDOW;
    let shows_keys = is_narrow || window_width >= WIDE_WINDOW;
    Tool::ALL.into_iter().take(Tool::IN_TOOLBAR).map(move |(tool, key, name, hint)| {
        let is_chosen = tool == chosen;
        let name = if is_narrow && !is_chosen { "" } else { name };
        Button { key: shows_keys.then_some(key), is_chosen, ..Button::new(name, Action::Tool(tool), hint) }
    })
}

/// The variants of the tool in hand, the motion of new walls, and the tool's size.
fn setting_buttons(tools: Tools) -> impl Iterator<Item = Button> {
    let tool = tools.chosen;
    let variants = tool.variants().enumerate().map(move |(index, name)| Button {
        is_chosen: index == tools.variant(),
        ..Button::new(name, Action::Variant(index), tool.hint())
    });
    let motions: &[_] = if tool == Tool::Wall { &MOTIONS } else { &[] };
    let motions = motions.iter().map(move |&(name, motion)| Button {
        is_chosen: motion == tools.motion,
        ..Button::new(name, Action::Motion(motion), MOTION_HINT)
    });
    let sizes = tool.size_names().into_iter().flatten().zip([('[', -1), (']', 1)]);
    let sizes = sizes.map(move |(name, (key, change))| Button {
        key: Some(key),
        ..Button::new(name, Action::ToolSize(change), tool.hint())
    });
    variants.chain(motions).chain(sizes)
}
