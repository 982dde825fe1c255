//! The buttons that add, copy, move and remove emitters.

use egui::{Button, Event, Ui};

use super::clip::Clip;
use super::{Editor, Request, emitters};

impl Editor {
    pub(super) fn emitter_bar(&mut self, ui: &mut Ui) {
        let (effect, index) = (self.document.effect(), self.emitter);
        let can_move =
            [[index.wrapping_sub(1), index], [index, index + 1]].map(|pair| emitters::can_swap(effect, pair));
        let buttons = [
            ("Add", "A new emitter", true),
            ("Duplicate", "A second one like this", true),
            ("Copy", "This emitter and those that it starts, for another effect (Ctrl+C)", true),
            ("Paste", "Ctrl+V", self.clip.is_some()),
            ("Up", "Draw it earlier", can_move[0]),
            ("Down", "Draw it later", can_move[1]),
            ("Remove", "With the triggers that name it", effect.emitters.len() > 1),
        ];
        let pressed = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            buttons
                .map(|(label, hint, enabled)| ui.add_enabled(enabled, Button::new(label)).on_hover_text(hint).clicked())
        });
        let [add, duplicate, mut copy, paste, up, down, remove] = pressed.inner;

        let is_ours = !ui.ctx().text_edit_focused() && self.dialog.is_none();
        for event in ui.input(|input| input.events.clone()).into_iter().filter(|_| is_ours) {
            match event {
                Event::Copy => copy = true,
                Event::Paste(text) => self.paste_text(&text),
                _ => {}
            }
        }
        if add {
            let added =
                self.document.rearrange(|effect| emitters::insert(effect, index + 1, emitters::fresh("emitter", 40.0)));
            self.emitter = added.unwrap_or(index);
        } else if duplicate {
            self.paste(&Clip::of(self.document.effect(), &self.document.text(), &[index]));
        } else if copy {
            ui.ctx().copy_text(self.copy());
        } else if let Some(clip) = self.clip.clone().filter(|_| paste) {
            self.paste(&clip);
        } else if up || down {
            self.emitter = if up { index - 1 } else { index + 1 };
            self.document.rearrange(|effect| effect.emitters.swap(index, self.emitter));
        } else if remove {
            self.document.rearrange(|effect| emitters::remove(effect, index));
            self.emitter = index.min(self.document.effect().emitters.len() - 1);
        }
    }

    /// Returns the text for the system's clipboard.
    pub(super) fn copy(&mut self) -> String {
        self.clip.insert(Clip::with_children(self.document.effect(), &self.document.text(), self.emitter)).text()
    }

    /// What was copied here has its images with it, which its text alone has not.
    pub(super) fn paste_text(&mut self, text: &str) {
        let own = self.clip.clone().filter(|clip| clip.text().lines().eq(text.lines()));
        match own.map_or_else(|| Clip::read(text, self.document.folder()), Ok) {
            Ok(clip) => self.paste(&clip),
            Err(problem) => self.requests.push(Request::Tell(format!("That cannot be pasted: {}", problem.message))),
        }
    }

    fn paste(&mut self, clip: &Clip) {
        let (index, folder) = (self.emitter + 1, self.document.folder().to_owned());
        match self.document.rearrange(|effect| clip.paste(effect, index, &folder)) {
            Ok(()) => self.emitter = index,
            Err(message) => self.requests.push(Request::Tell(message)),
        }
    }
}
