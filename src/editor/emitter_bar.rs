//! The buttons that add, copy, move and remove emitters.

use egui::{Button, Event, Ui};

use super::clip::Clip;
use super::document::Document;
use super::emitters;
use super::request::Request;

/// How many particles a new emitter bursts.
const FIRST_BURST: f32 = 40.0;

#[derive(Default)]
pub(super) struct EmitterBar {
    /// What was last copied.
    clip: Option<Clip>,
}

impl EmitterBar {
    /// Moves `chosen` to the emitter that was added or moved. While a dialog is open, Ctrl+C and Ctrl+V are not ours.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        chosen: &mut usize,
        is_dialog_open: bool,
        requests: &mut Vec<Request>,
    ) {
        let effect = document.effect();
        let index = *chosen;
        let buttons = [
            ("Add", "A new emitter", true),
            ("Duplicate", "A second one like this", true),
            ("Copy", "This emitter and those that it starts, for another effect (Ctrl+C)", true),
            ("Paste", "Ctrl+V", self.clip.is_some()),
            ("Up", "Draw it earlier", emitters::can_swap(effect, [index.wrapping_sub(1), index])),
            ("Down", "Draw it later", emitters::can_swap(effect, [index, index + 1])),
            ("Remove", "With the triggers that name it", effect.emitters.len() > 1),
        ];
        let pressed = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            buttons
                .map(|(label, hint, enabled)| ui.add_enabled(enabled, Button::new(label)).on_hover_text(hint).clicked())
        });
        let [add, duplicate, mut copy, paste, up, down, remove] = pressed.inner;

        if !ui.ctx().text_edit_focused() && !is_dialog_open {
            for event in ui.input(|input| input.events.clone()) {
                match event {
                    Event::Copy => copy = true,
                    Event::Paste(text) => tell_failure(self.paste_text(&text, document, chosen), requests),
                    _ => {}
                }
            }
        }
        if add {
            let fresh = emitters::fresh("emitter", FIRST_BURST);
            *chosen = document.rearrange(|effect| emitters::insert(effect, index + 1, fresh)).unwrap_or(index);
        } else if duplicate {
            let clip = Clip::of(document.effect(), &document.text(), &[index]);
            tell_failure(paste_after(&clip, document, chosen), requests);
        } else if copy {
            ui.ctx().copy_text(self.copy(document, *chosen));
        } else if paste && let Some(clip) = &self.clip {
            tell_failure(paste_after(clip, document, chosen), requests);
        } else if up || down {
            *chosen = if up { index - 1 } else { index + 1 };
            document.rearrange(|effect| effect.emitters.swap(index, *chosen));
        } else if remove {
            document.rearrange(|effect| emitters::remove(effect, index));
            *chosen = index.min(document.effect().emitters.len() - 1);
        }
    }

    /// Returns the text for the system's clipboard.
    pub fn copy(&mut self, document: &Document, emitter: usize) -> String {
        self.clip.insert(Clip::with_children(document.effect(), &document.text(), emitter)).text()
    }

    pub fn paste_text(&self, text: &str, document: &mut Document, chosen: &mut usize) -> Result<(), String> {
        // What was copied here has its images with it, which its text alone has not.
        if let Some(own) = &self.clip
            && own.text().lines().eq(text.lines())
        {
            return paste_after(own, document, chosen);
        }
        match Clip::read(text, document.folder()) {
            Ok(clip) => paste_after(&clip, document, chosen),
            Err(problem) => Err(format!("That cannot be pasted: {}", problem.message)),
        }
    }
}

fn paste_after(clip: &Clip, document: &mut Document, chosen: &mut usize) -> Result<(), String> {
    let folder = document.folder().to_owned();
    document.rearrange(|effect| clip.paste(effect, *chosen + 1, &folder))?;
    *chosen += 1;
    Ok(())
}

fn tell_failure(outcome: Result<(), String>, requests: &mut Vec<Request>) {
    if let Err(message) = outcome {
        requests.push(Request::Tell(message));
    }
}
