//! What each key does.

use winit::event::WindowEvent;
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::commands::export::Form;
use crate::sandbox::world::tools::{Paint, Tool, Toy};
use crate::world::Motion;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Select(usize),
    Cycle(isize),
    Threads(isize),
    ToolSize(isize),
    /// For as long as the key or the button is held.
    Rewind,
    Clip(Form),
    Details,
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
    Menu,
    Picker,
    Open,
    Tool(Tool),
    /// A variant of the tool in hand, by its index.
    Variant(usize),
    Paint(Paint),
    Toy(Toy),
    Motion(Motion),
    /// Opens a built-in world, by its index.
    OpenWorld(usize),
    SaveWorld,
    SaveWorldAs,
    ClearWorld,
    Undo,
    Redo,
    /// `Confirm` and `Discard` answer the HUD's question.
    Confirm,
    Discard,
    /// Closes what is on top, or else puts the tool down, or else quits.
    Back,
    Quit,
}

/// An arrow key turns the view as far as a drag of this many logical pixels.
const ARROW_KEY_TURN: f32 = 12.0;

/// The keys that have a meaning by position, with what a US keyboard prints on them.
#[rustfmt::skip]
const POSITIONS: [(KeyCode, char); 39] = {
    use KeyCode::*;
    [
        (Digit1, '1'), (Digit2, '2'), (Digit3, '3'), (Digit4, '4'), (Digit5, '5'), (Digit6, '6'), (Digit7, '7'),
        (Digit8, '8'), (Digit9, '9'), (Digit0, '0'), (Minus, '-'), (Equal, '='), (Period, '.'), (KeyB, 'b'), (KeyC, 'c'),
        (KeyE, 'e'), (KeyG, 'g'), (KeyH, 'h'), (KeyO, 'o'), (KeyP, 'p'), (KeyQ, 'q'), (KeyR, 'r'), (KeyS, 's'), (KeyV, 'v'),
        (KeyA, 'a'), (KeyF, 'f'), (KeyM, 'm'), (KeyW, 'w'), (KeyX, 'x'), (KeyY, 'y'), (KeyZ, 'z'), (KeyL, 'l'), (KeyT, 't'),
        (KeyU, 'u'), (KeyD, 'd'), (KeyI, 'i'), (KeyK, 'k'), (BracketLeft, '['), (BracketRight, ']'),
    ]
};

/// Whether an event is the press or the release of a `key`.
pub(crate) fn is_key(event: &WindowEvent, key: NamedKey) -> bool {
    matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == key)
}

/// Unicode's Latin blocks end at U+024F.
fn is_latin_letter(character: char) -> bool {
    character.is_alphabetic() && character < '\u{250}'
}

impl Action {
    /// One rule serves every keyboard layout. The digit row goes by position. Any other key goes by the character that
    /// it prints. If that character has no action, the key goes by position, unless the layout has only moved a Latin
    /// letter to another letter's place.
    pub fn of_key(key: &Key, position: PhysicalKey, modifiers: ModifiersState) -> Option<Self> {
        let is_shortcut = modifiers.control_key() || modifiers.super_key();
        let shift = modifiers.shift_key();
        let meaning = |character| {
            if is_shortcut { Self::of_shortcut(character, shift) } else { Self::of_character(character, shift) }
        };
        let placed = POSITIONS.iter().find(|known| position == known.0).map(|known| known.1);
        let printed = match key {
            Key::Named(_) if is_shortcut => return None,
            Key::Named(named) => return Self::of_named(*named, shift),
            Key::Character(text) => text.chars().next().map(|character| character.to_ascii_lowercase()),
            Key::Dead(_) | Key::Unidentified(_) => None,
        };
        let is_moved_letter = |placed: &char| placed.is_alphabetic() && printed.is_some_and(is_latin_letter);
        let by_position = placed.filter(|placed| !is_moved_letter(placed));
        [placed.filter(char::is_ascii_digit), printed, by_position].into_iter().flatten().find_map(meaning)
    }

    fn of_named(key: NamedKey, shift: bool) -> Option<Self> {
        let turn = |x, y| Self::Turn(glam::Vec2::new(x, y) * ARROW_KEY_TURN);
        Some(match key {
            NamedKey::Escape => Self::Back,
            NamedKey::Enter => Self::Confirm,
            NamedKey::Delete | NamedKey::Backspace if shift => Self::Discard,
            NamedKey::Space => Self::Pause,
            NamedKey::Tab => Self::Cycle(if shift { -1 } else { 1 }),
            NamedKey::ArrowLeft => turn(-1.0, 0.0),
            NamedKey::ArrowRight => turn(1.0, 0.0),
            NamedKey::ArrowUp => turn(0.0, -1.0),
            NamedKey::ArrowDown => turn(0.0, 1.0),
            _ => return None,
        })
    }

    fn of_shortcut(character: char, shift: bool) -> Option<Self> {
        match character {
            's' => Some(if shift { Self::SaveWorldAs } else { Self::SaveWorld }),
            'z' if !shift => Some(Self::Undo),
            'y' | 'z' => Some(Self::Redo),
            'o' => Some(Self::Open),
            'q' => Some(Self::Quit),
            _ => None,
        }
    }

    fn of_character(character: char, shift: bool) -> Option<Self> {
        Some(match character {
            '0' => Self::Select(9),
            digit @ '1'..='9' => Self::Select(digit as usize - '1' as usize),
            '+' | '=' => Self::Threads(1),
            '-' | '_' => Self::Threads(-1),
            '[' => Self::ToolSize(-1),
            ']' => Self::ToolSize(1),
            'z' => Self::Rewind,
            'k' => Self::Clip(if shift { Form::Apng } else { Form::Gif }),
            'i' => Self::Details,
            '.' => Self::SingleStep,
            's' => Self::SlowMotion,
            'c' if shift => Self::ClearWorld,
            'c' => Self::Clear,
            'r' => Self::ResetView,
            'g' => Self::Glow,
            'v' => Self::NextView,
            'b' => Self::Sweep,
            'e' => Self::Editor,
            'p' => Self::Screenshot,
            'h' | '?' => Self::Menu,
            'l' => Self::Picker,
            _ => {
                let (tool, ..) = Tool::ALL.into_iter().find(|(_, key, ..)| key.eq_ignore_ascii_case(&character))?;
                Self::Tool(tool)
            }
        })
    }

    /// Whether holding the key does it again.
    pub fn repeats(self) -> bool {
        matches!(
            self,
            Self::Threads(_)
                | Self::ToolSize(_)
                | Self::SingleStep
                | Self::Turn(_)
                | Self::Cycle(_)
                | Self::Undo
                | Self::Redo
        )
    }
}
