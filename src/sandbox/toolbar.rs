//! The tools along the top, with a second row for the one in hand.

use glam::Vec2;

use super::input::keys::Action;
use super::world::tools::{MOTIONS, Tool, Tools};
use crate::format::presets;
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::hud;
use crate::sandbox::hud::strip::Chip;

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
const COMMANDS: [(&str, Action, &str); 4] = [
    ("Undo", Action::Undo, "Ctrl+Z"),
    ("Redo", Action::Redo, "Ctrl+Shift+Z"),
    ("Save", Action::SaveWorld, "Save the world (Ctrl+S)"),
    ("Clear world", Action::ClearWorld, "Remove every wall, field and effect (Shift+C)"),
];

#[derive(Clone, Copy)]
struct Button {
    key: Option<char>,
    name: &'static str,
    hint: &'static str,
    action: Action,
    is_chosen: bool,
}

/// Where the buttons were last drawn.
pub(crate) struct Toolbar(Vec<(Rect, Button)>);

impl Toolbar {
    pub fn new() -> Self {
        Self(Vec::with_capacity(48))
    }

    pub fn hide(&mut self) {
        self.0.clear();
    }

    fn under(&self, point: Vec2) -> Option<&Button> {
        self.0.iter().find(|(rect, _)| rect.grown(Vec2::splat(GAP / 2.0)).contains(point)).map(|(_, button)| button)
    }

    pub fn action_at(&self, point: Vec2) -> Option<Action> {
        self.under(point).map(|button| button.action)
    }

    /// The toolbar stays to the right of `left`, where the panel of figures ends.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        [left, right]: [f32; 2],
        tools: Tools,
        pointer: Option<Vec2>,
        is_editing: bool,
    ) {
        let is_wide = right >= WIDE_WINDOW;
        let (.., own_hint) = Tool::ALL[tools.chosen as usize];
        let plain = |name, action, hint| Button { key: None, name, hint, action, is_chosen: false };
        let variant = |(index, name)| Button {
            is_chosen: index == tools.variant(),
            ..plain(name, Action::Variant(index), own_hint)
        };
        let is_narrow = right < NARROW_WINDOW;
        let tool = |(tool, key, name, hint)| {
            let is_chosen = tool == tools.chosen;
            let name = if is_narrow && !is_chosen { "" } else { name };
            Button { key: (is_wide || is_narrow).then_some(key), is_chosen, ..plain(name, Action::Tool(tool), hint) }
        };
        let margin = if is_editing { TOP } else { RIGHT };
        self.lay_row(canvas, [left, right - margin], Tool::ALL.into_iter().take(Tool::IN_TOOLBAR).map(tool));
        let sides = [left, right - TOP];
        match tools.chosen {
            Tool::Spawn if !is_wide || is_editing => {}
            Tool::Spawn => {
                let world = |(index, preset): (usize, &presets::Preset)| {
                    plain(preset.name, Action::OpenWorld(index), "Open this world; Ctrl+Z brings yours back")
                };
                self.lay_row(canvas, sides, presets::WORLDS.iter().enumerate().map(world));
            }
            tool => {
                let variants = tool.variants().enumerate().map(variant);
                let size = |(name, (key, change))| Button {
                    key: Some(key),
                    ..plain(name, Action::ToolSize(change), own_hint)
                };
                let sizes = tool.size_names().into_iter().flatten().zip([('[', -1), (']', 1)]).map(size);
                let motion = |(name, motion)| Button {
                    is_chosen: motion == tools.motion,
                    ..plain(name, Action::Motion(motion), MOTION_HINT)
                };
                let motions: &[_] = if tool == Tool::Wall { &MOTIONS } else { &[] };
                self.lay_row(canvas, sides, variants.chain(motions.iter().copied().map(motion)).chain(sizes));
            }
        }
        if tools.chosen != Tool::Spawn {
            self.lay_row(canvas, sides, COMMANDS.into_iter().map(|(name, action, hint)| plain(name, action, hint)));
        }

        let hovered = pointer.and_then(|pointer| self.under(pointer));
        for (rect, button) in &self.0 {
            let is_hovered = hovered.is_some_and(|hovered| hovered.action == button.action);
            Chip { key: button.key, name: button.name }.draw(canvas, *rect, button.is_chosen, is_hovered);
        }
        if hovered.is_some() || tools.chosen != Tool::Spawn {
            let hint = hovered.map_or(own_hint, |button| button.hint);
            hud::caption(canvas, [left, right - TOP], self.next_row() + GAP, hint);
        }
    }

    /// The top of the next row.
    pub fn next_row(&self) -> f32 {
        self.0.last().map_or(TOP, |(rect, _)| rect.corner.y + ROW)
    }

    /// Adds a row of buttons that is aligned to the right, and wraps if it does not fit between `left` and `right`.
    fn lay_row(&mut self, canvas: &Canvas, [left, right]: [f32; 2], buttons: impl Iterator<Item = Button>) {
        let first = self.0.len();
        let mut pen = Vec2::new(left, self.next_row());
        for button in buttons {
            let size = Chip { key: button.key, name: button.name }.size(canvas);
            if pen.x > left && pen.x + size.x > right {
                pen = Vec2::new(left, pen.y + ROW);
            }
            self.0.push((Rect { corner: pen, size }, button));
            pen.x += size.x + GAP;
        }
        for row in self.0[first..].chunk_by_mut(|a, b| a.0.corner.y == b.0.corner.y) {
            let last = row[row.len() - 1].0;
            for (rect, _) in row {
                rect.corner.x += right - last.corner.x - last.size.x;
            }
        }
    }

    #[cfg(test)]
    pub fn places(&self) -> impl Iterator<Item = Rect> {
        self.0.iter().map(|(rect, _)| *rect)
    }
}
