//! What each key does.

use winit::keyboard::{Key, NamedKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Select(usize),
    Cycle(isize),
    Workers(isize),
    Pause,
    SingleStep,
    SlowMotion,
    Clear,
    Turn(glam::Vec2),
    ResetView,
    Glow,
    NextView,
    Sweep,
    Editor,
    Screenshot,
    Help,
    Quit,
}

/// What H shows. `docs/sandbox.md` has the same list.
pub(super) const HELP: &[(&str, &str)] = &[
    ("click, drag", "spawn, paint"),
    ("right button", "attract; with Shift, repel"),
    ("wheel", "zoom at the cursor"),
    ("Shift+drag", "pan (or the middle button)"),
    ("Ctrl+drag", "orbit (or the arrow keys)"),
    ("R", "reset the view"),
    ("1 to 0, Tab", "choose an effect"),
    ("+ -", "more or fewer workers"),
    ("B", "compare thread counts"),
    ("Space", "pause"),
    (".", "one step"),
    ("S", "slow motion"),
    ("C", "clear"),
    ("G", "bloom and tone mapping"),
    ("V", "luminance, overdraw"),
    ("E", "the editor"),
    ("P", "save a screenshot"),
    ("H", "this list"),
    ("Esc", "quit"),
];

impl Action {
    pub fn of_key(key: &Key, shift: bool) -> Option<Self> {
        let turn = |x, y| Self::Turn(glam::Vec2::new(x, y) * 12.0);
        Some(match key {
            Key::Named(NamedKey::Escape) => Self::Quit,
            Key::Named(NamedKey::Space) => Self::Pause,
            Key::Named(NamedKey::Tab) => Self::Cycle(if shift { -1 } else { 1 }),
            Key::Named(NamedKey::ArrowLeft) => turn(-1.0, 0.0),
            Key::Named(NamedKey::ArrowRight) => turn(1.0, 0.0),
            Key::Named(NamedKey::ArrowUp) => turn(0.0, -1.0),
            Key::Named(NamedKey::ArrowDown) => turn(0.0, 1.0),
            Key::Character(text) => match text.chars().next()?.to_ascii_lowercase() {
                '0' => Self::Select(9),
                digit @ '1'..='9' => Self::Select(digit as usize - '1' as usize),
                '+' | '=' => Self::Workers(1),
                '-' | '_' => Self::Workers(-1),
                '.' => Self::SingleStep,
                's' => Self::SlowMotion,
                'c' => Self::Clear,
                'r' => Self::ResetView,
                'g' => Self::Glow,
                'v' => Self::NextView,
                'b' => Self::Sweep,
                'e' => Self::Editor,
                'p' => Self::Screenshot,
                'h' | '?' => Self::Help,
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Whether holding the key does it again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Workers(_) | Self::SingleStep | Self::Turn(_) | Self::Cycle(_))
    }
}
