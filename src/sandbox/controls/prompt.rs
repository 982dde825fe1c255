//! What stands in the middle of the view with buttons under it: the welcome, or a question.

use std::fmt::Display;

use glam::Vec2;

use super::buttons::Buttons;
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::hud::chip::Chip;
use crate::sandbox::hud::style::{ACCENT, LINE, PADDING, TEXT, panel};
use crate::sandbox::input::keys::Action;

/// A prompt is at this share of the view's height, below the effect in the middle.
const HEIGHT_IN_VIEW: f32 = 0.6;
/// In logical pixels.
const TITLE: f32 = LINE + 10.0;
const BUTTON_HEIGHT: f32 = 28.0;
const GAP: f32 = 4.0;
const INSET: f32 = 9.0;
/// In characters.
const KEY_COLUMNS: usize = 14;

/// The three things that sparkbox is for.
const WELCOME: [(Chip<'static>, Action); 3] = [
    (Chip { key: Some('L'), name: "Play in a world" }, Action::Picker),
    (Chip { key: Some('B'), name: "Compare threads" }, Action::Sweep),
    (Chip { key: Some('E'), name: "Design an effect" }, Action::Editor),
];

/// A key, what it means here, and its action.
type Answer = (&'static str, &'static str, Action);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question<'a> {
    /// The world is not saved, and the recovery folder cannot keep it.
    Quitting,
    /// The world's file, which has this name, has changed on disk under unsaved edits.
    Conflict(&'a str),
    /// An earlier sandbox has left the work of this name unsaved.
    Offer(&'a str),
}

impl Question<'_> {
    fn answers(self) -> &'static [Answer] {
        match self {
            Self::Quitting => &[
                ("Ctrl+S", "save it", Action::SaveWorld),
                ("Esc", "stay", Action::Back),
                ("Shift+Delete", "discard it", Action::Discard),
            ],
            Self::Conflict(_) => &[
                ("Enter", "take that version; Ctrl+Z brings yours back", Action::Confirm),
                ("Esc", "keep yours; saving will replace it", Action::Back),
            ],
            Self::Offer(_) => &[
                ("Enter", "restore them", Action::Confirm),
                ("Esc", "ask next time", Action::Back),
                ("Shift+Delete", "discard them", Action::Discard),
            ],
        }
    }
}

impl Display for Question<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Quitting => write!(f, "This world is not saved, and cannot be kept for the next start"),
            Self::Conflict(name) => write!(f, "{name:.40} has changed on disk, and you have unsaved edits"),
            Self::Offer(name) => write!(f, "{name:.40} has unsaved edits from an earlier run"),
        }
    }
}

pub(crate) struct Prompt {
    pub buttons: Buttons,
}

impl Prompt {
    pub fn new() -> Self {
        Self { buttons: Buttons::with_capacity(WELCOME.len()) }
    }

    pub fn welcome(&mut self, canvas: &mut Canvas, area: Vec2, pointer: Vec2) {
        const INVITATION: &str = "Click anywhere, or";
        let top = (area.y * HEIGHT_IN_VIEW).round();
        canvas.text(Vec2::new((area.x - canvas.width_of(INVITATION)) / 2.0, top), TEXT, INVITATION);
        let size = WELCOME.iter().map(|(chip, _)| chip.size(canvas)).fold(Vec2::ZERO, Vec2::max);
        let mut rect = Rect { corner: Vec2::new((area.x - size.x) / 2.0, top + TITLE), size };
        for (chip, action) in WELCOME {
            self.buttons.add(rect, action);
            chip.draw(canvas, rect, false, rect.contains(pointer));
            rect.corner.y += size.y + GAP;
        }
    }

    pub fn ask(&mut self, canvas: &mut Canvas, area: Vec2, question: Question<'_>, pointer: Vec2) {
        let answers = question.answers();
        let longest = answers.iter().map(|(_, meaning, _)| KEY_COLUMNS + meaning.len()).max().unwrap_or(0);
        let button = Vec2::new(longest as f32 * canvas.cell().x + 2.0 * INSET, BUTTON_HEIGHT);
        let width = canvas.width_of(question).max(button.x);
        let size = Vec2::new(width, TITLE + answers.len() as f32 * (BUTTON_HEIGHT + GAP) - GAP);
        let corner = (Vec2::new(0.5, HEIGHT_IN_VIEW) * area - size / 2.0).max(Vec2::splat(PADDING));
        panel(canvas, Rect { corner, size });
        canvas.text(corner, TEXT, question);

        let mut rect = Rect { corner: corner + Vec2::Y * TITLE, size: button };
        for &(key, meaning, action) in answers {
            self.buttons.add(rect, action);
            Chip::draw_blank(canvas, rect, false, rect.contains(pointer));
            let at = rect.corner + Vec2::new(INSET, (BUTTON_HEIGHT - canvas.cell().y) / 2.0);
            let pen = canvas.text(at, ACCENT, format_args!("{key:KEY_COLUMNS$}"));
            canvas.text(pen, TEXT, meaning);
            rect.corner.y += BUTTON_HEIGHT + GAP;
        }
    }
}
