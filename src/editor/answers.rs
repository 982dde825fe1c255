//! What the answers to the dialogs do: saving, opening, and taking in an image.

use std::path::Path;
use std::sync::Arc;

use super::dialogs::Dialog;
use super::document::SaveError;
use super::path_box::PathBox;
use super::{Departure, Editor, Request};
use crate::effect::rules;
use crate::format::guard::{Existing, WriteError};
use crate::format::images;
use crate::gpu::backdrop::Backdrop;
use crate::platform::file_dialog::FileFilter;

impl Editor {
    pub(super) fn show_dialog(&mut self, context: &egui::Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let response =
            egui::Modal::new(egui::Id::unique("dialog").with(std::mem::discriminant(&dialog))).show(context, |ui| {
                ui.set_width(380.0);
                dialog.show(ui, self.document.effect().name())
            });
        match (response.inner, dialog) {
            (None, dialog) if !response.should_close() => self.dialog = Some(dialog),
            (_, Dialog::Fault(_, back)) => self.dialog = back.map(|back| *back),
            (Some(1), Dialog::Unsaved(departure)) => {
                self.document.discard();
                self.depart(departure);
            }
            (Some(0), dialog) => {
                if let Err(message) = self.confirm(&dialog) {
                    self.dialog = Some(Dialog::Fault(message, Some(Box::new(dialog))));
                }
            }
            _ => self.after_saving = None,
        }
    }

    fn confirm(&mut self, dialog: &Dialog) -> Result<(), String> {
        match dialog {
            Dialog::Unsaved(departure) => {
                self.after_saving = Some(departure.clone());
                return self.save();
            }
            Dialog::Open(chooser) => self.depart(Departure::Open(chooser.path())),
            Dialog::SaveAs(chooser) => {
                let path = chooser.path();
                let is_named = path.extension().is_some_and(|extension| extension == "toml");
                return self.write(&if is_named { path } else { path.with_added_extension("toml") }, Existing::Keep);
            }
            Dialog::Replace(path, _) => return self.write(path, Existing::Replace),
            Dialog::Image(key, chooser) => return self.use_image(key, &chooser.path()),
            Dialog::Backdrop(chooser) => {
                self.backdrop =
                    Some(Backdrop::Image(images::load(&chooser.path()).map_err(|problem| problem.message)?.into()));
            }
            Dialog::Palette(chooser) => self
                .export_form
                .iter_mut()
                .for_each(|form| form.options.palette = Some(chooser.path().display().to_string())),
            Dialog::ReadOnly(_) => self.ask_save_as(),
            Dialog::Exporting => {
                self.export = None;
                self.depart(Departure::Quit);
            }
            Dialog::Fault(..) => {}
        }
        Ok(())
    }

    /// Saves to the document's own file or, if it has none, asks for one.
    pub(super) fn save(&mut self) -> Result<(), String> {
        match self.document.own_path().map(Path::to_owned) {
            Some(path) => self.write(&path, Existing::Keep),
            None => {
                self.ask_save_as();
                Ok(())
            }
        }
    }

    pub(super) fn image_chooser(&self) -> PathBox {
        let kind = FileFilter { name: "Images", extensions: &["png", "tif", "tiff", "jpg", "jpeg"] };
        PathBox::new(self.document.folder(), None, kind).browsing()
    }

    pub(super) fn ask_save_as(&mut self) {
        let name = format!("{}.toml", self.document.file_stem());
        let kind = FileFilter { name: "sparkbox effects", extensions: &["toml"] };
        self.dialog = Some(Dialog::SaveAs(PathBox::new(self.document.folder(), Some(&name), kind).browsing()));
    }

    fn write(&mut self, path: &Path, existing: Existing) -> Result<(), String> {
        rules::check(self.document.effect())
            .map_err(|broken| format!("Mend `{}` first: {}", broken.key, broken.message))?;
        let (left, old_source) = (Box::new(self.document.saved().clone()), self.document.source.clone());
        match self.document.save_to(path, existing) {
            Ok(()) => {
                if let Some(options) =
                    (old_source != self.document.source).then(|| self.exports.recall(&old_source)).flatten()
                {
                    self.exports.keep(&self.document.source, &options);
                }
                self.requests.push(Request::Saved { left });
                self.requests.push(Request::Tell(format!("Saved {}", path.display())));
                self.requests.extend(self.after_saving.take().map(Request::Leave));
            }
            Err(SaveError::Write(WriteError::Refused(refusal))) if refusal.needs_only_leave() => {
                self.dialog = Some(Dialog::Replace(path.into(), refusal.reasons()));
            }
            Err(read_only @ SaveError::ReadOnly(_)) => self.dialog = Some(Dialog::ReadOnly(read_only.to_string())),
            Err(changed @ SaveError::Changed(_)) => {
                self.dialog = Some(Dialog::Replace(path.into(), changed.to_string()))
            }
            Err(error) => return Err(error.to_string()),
        }
        Ok(())
    }

    fn use_image(&mut self, key: &str, path: &Path) -> Result<(), String> {
        let image = images::load(path).map_err(|problem| problem.message)?;
        if key == "mask" && image.mask().is_none() {
            return Err(format!("{} is wholly clear, so nothing can be born in it", path.display()));
        }
        let [path, folder] =
            [path, self.document.folder()].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.into()));
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        self.document.edit(|effect| {
            effect.images.insert(name.clone(), Arc::new(image));
            let emitter = &mut effect.emitters[self.emitter];
            match (key, &mut emitter.trail) {
                ("mask", _) => emitter.mask.0 = name,
                ("texture", Some(trail)) => trail.texture.0 = name,
                _ => emitter.sprite.0 = name,
            }
        });
        Ok(())
    }
}
