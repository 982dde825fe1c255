//! The keys that stand for the toolbar's buttons.

use egui::{Event, Key, Modifiers, Ui};

use super::panel::ToolbarButton;

/// A text box needs one frame to read its last keys, and another to lose the focus and give up its text.
const FRAMES_TO_LEAVE_TEXT_BOX: u8 = 2;

#[derive(Default)]
pub(super) struct Shortcuts {
    /// Counts down after Ctrl+S was pressed in a text box.
    frames_until_save: Option<u8>,
}

impl Shortcuts {
    pub fn needs_another_frame(&self) -> bool {
        self.frames_until_save.is_some()
    }

    /// Returns the buttons whose shortcuts were pressed, in the order typed. A slow frame can hold several.
    pub fn read(&mut self, ui: &Ui) -> Vec<ToolbarButton> {
        let mut pressed = Vec::new();
        if ui.ctx().text_edit_focused() {
            if self.frames_until_save.is_some() {
                ui.memory_mut(|memory| memory.stop_text_input());
            } else if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
                self.frames_until_save = Some(FRAMES_TO_LEAVE_TEXT_BOX);
            }
            return pressed;
        }
        self.frames_until_save = self.frames_until_save.map(|frames| frames.saturating_sub(1));
        if self.frames_until_save == Some(0) {
            self.frames_until_save = None;
            pressed.push(ToolbarButton::Save);
        }
        ui.input(|input| pressed.extend(input.events.iter().filter_map(button_for)));
        pressed
    }
}

fn button_for(event: &Event) -> Option<ToolbarButton> {
    let Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
    if !modifiers.command || modifiers.alt {
        return None;
    }
    match key {
        Key::Z if modifiers.shift => Some(ToolbarButton::Redo),
        Key::Z => Some(ToolbarButton::Undo),
        Key::Y => Some(ToolbarButton::Redo),
        Key::S if modifiers.shift => Some(ToolbarButton::SaveAs),
        Key::S => Some(ToolbarButton::Save),
        Key::O => Some(ToolbarButton::Open),
        _ => None,
    }
}
