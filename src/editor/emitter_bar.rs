//! The buttons that add, copy, move and remove emitters.

use egui::{Button, Event, Ui};

use super::clipboard::CopiedEmitters;
use super::document::Document;
use super::emitters;
use super::request::Request;
use super::selection::Selection;

/// How many particles a new emitter bursts.
const FIRST_BURST: f32 = 40.0;

#[derive(Default)]
pub(super) struct EmitterBar {
    /// What was last copied.
    copied: Option<CopiedEmitters>,
}

impl EmitterBar {
    /// The `selection` follows what was added or moved. While a dialog is open, Ctrl+C and Ctrl+V are left to the
    /// dialog.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        selection: &mut Selection,
        is_dialog_open: bool,
        requests: &mut Vec<Request>,
    ) {
        let effect = document.effect();
        let index = selection.emitter;
        let chosen = selection.all();
        let after = chosen[chosen.len() - 1] + 1;
        let earlier = emitters::order_after_move(effect, &chosen, chosen[0].saturating_sub(1));
        let later = emitters::order_after_move(effect, &chosen, after + 1);
        let buttons = [
            ("Add", "A new emitter", true),
            ("Duplicate", "A copy of each chosen emitter. Ctrl+click and Shift+click choose several", true),
            ("Copy", "This emitter and those that it starts, for another effect (Ctrl+C)", true),
            ("Paste", "Ctrl+V", self.copied.is_some()),
            ("Up", "Draw it earlier", earlier.is_some()),
            ("Down", "Draw it later", later.is_some()),
            ("Remove", "With the triggers that name it", effect.emitters.len() > chosen.len()),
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
                    Event::Paste(text) => tell_failure(self.paste_text(&text, document, selection), requests),
                    _ => {}
                }
            }
        }
        if add {
            let fresh = emitters::fresh("emitter", FIRST_BURST);
            let added = document.rearrange(|effect| emitters::insert(effect, after, fresh));
            selection.choose([added.unwrap_or(index)]);
        } else if duplicate {
            let copied = CopiedEmitters::of(document.effect(), &document.text(), &chosen);
            match paste_after(&copied, document, selection) {
                Ok(()) => selection.choose(after..after + chosen.len()),
                Err(message) => requests.push(Request::Tell(message)),
            }
        } else if copy {
            ui.ctx().copy_text(self.copy(document, index));
        } else if paste && let Some(copied) = &self.copied {
            tell_failure(paste_after(copied, document, selection), requests);
        } else if up && let Some(order) = earlier {
            reorder(document, selection, &order);
        } else if down && let Some(order) = later {
            reorder(document, selection, &order);
        } else if remove {
            document.rearrange(|effect| {
                for &index in chosen.iter().rev() {
                    emitters::remove(effect, index);
                }
            });
            selection.choose([chosen[0].min(document.effect().emitters.len() - 1)]);
        }
    }

    /// Returns the text for the system's clipboard.
    pub fn copy(&mut self, document: &Document, emitter: usize) -> String {
        self.copied.insert(CopiedEmitters::with_children(document.effect(), &document.text(), emitter)).text()
    }

    pub fn paste_text(&self, text: &str, document: &mut Document, selection: &mut Selection) -> Result<(), String> {
        // Emitters that were copied in this editor still have their images, which the clipboard's text lacks.
        if let Some(own) = &self.copied
            && own.text().lines().eq(text.lines())
        {
            return paste_after(own, document, selection);
        }
        match CopiedEmitters::read(text, document.folder()) {
            Ok(copied) => paste_after(&copied, document, selection),
            Err(problem) => Err(format!("That cannot be pasted: {}", problem.message)),
        }
    }
}

fn paste_after(copied: &CopiedEmitters, document: &mut Document, selection: &mut Selection) -> Result<(), String> {
    let folder = document.folder().to_owned();
    let after = selection.all().last().map_or(0, |last| last + 1);
    document.rearrange(|effect| copied.paste(effect, after, &folder))?;
    selection.choose([after]);
    Ok(())
}

/// Puts the emitters in an `order` of their old places. The same ones stay chosen.
pub(super) fn reorder(document: &mut Document, selection: &mut Selection, order: &[usize]) {
    document.rearrange(|effect| emitters::reorder(effect, order));
    let before = *selection;
    let chosen = (0..order.len()).filter(|&place| before.contains(order[place]));
    selection.choose(chosen.chain(order.iter().position(|&old| old == before.emitter)));
}

fn tell_failure(outcome: Result<(), String>, requests: &mut Vec<Request>) {
    if let Err(message) = outcome {
        requests.push(Request::Tell(message));
    }
}
