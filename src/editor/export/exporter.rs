//! An export from its form to its end.

use std::path::PathBuf;
use std::time::Duration;

use egui::Ui;

use super::{ExportForm, ExportSettings, Pressed, Running};
use crate::commands::export::Exported;
use crate::editor::dialogs::{Dialog, image_chooser};
use crate::editor::document::Document;
use crate::effect::rules;
use crate::format::Source;

const PROGRESS_REFRESH: Duration = Duration::from_millis(100);

pub(in crate::editor) struct Exporter {
    /// While it is open, it takes the place of the keys.
    pub form: Option<ExportForm>,
    settings: ExportSettings,
    /// It goes on when the form or the editor is closed.
    running: Option<Running>,
}

impl Exporter {
    /// Settings are remembered between runs in `settings_file`.
    pub fn new(settings_file: Option<PathBuf>) -> Self {
        Self { form: None, settings: ExportSettings::new(settings_file), running: None }
    }

    pub fn toggle_form(&mut self, document: &Document) {
        if !self.close_form(document) {
            self.form = Some(ExportForm::new(document, self.settings.recall(&document.source)));
        }
    }

    /// Returns whether it was open.
    pub fn close_form(&mut self, document: &Document) -> bool {
        let Some(form) = self.form.take() else { return false };
        self.settings.keep(&document.source, &form.asked(document));
        true
    }

    /// Returns a dialog to open.
    pub fn show_form(&mut self, ui: &mut Ui, document: &Document) -> Option<Dialog> {
        let can_export = !self.is_running() && rules::check(document.effect()).is_ok();
        match self.form.as_mut()?.show(ui, document, can_export)? {
            Pressed::Export => self.start(document).err().map(|message| Dialog::Fault(message, None)),
            Pressed::Back => {
                self.close_form(document);
                None
            }
            Pressed::ChoosePalette => Some(Dialog::Palette(image_chooser(document))),
        }
    }

    /// Starts the export that the form describes.
    pub fn start(&mut self, document: &Document) -> Result<(), String> {
        if let Some(form) = &self.form {
            self.settings.keep(&document.source, &form.asked(document));
            self.running = Some(form.start(document)?);
        }
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn cancel(&mut self) {
        self.running = None;
    }

    pub fn show_progress(&mut self, ui: &mut Ui) {
        let Some(progress) = self.running.as_ref().map(Running::progress) else { return };
        ui.horizontal(|ui| {
            if ui.button("Cancel").clicked() {
                self.cancel();
            }
            ui.add(egui::ProgressBar::new(progress).text("Exporting"));
        });
        ui.ctx().request_repaint_after(PROGRESS_REFRESH);
    }

    /// How the export went, once it has ended.
    pub fn take_outcome(&mut self) -> Option<Result<Exported, String>> {
        let outcome = self.running.as_mut()?.job.outcome()?;
        self.running = None;
        Some(outcome)
    }

    /// An effect that is saved under a new name keeps its settings.
    pub fn copy_settings(&mut self, from: &Source, to: &Source) {
        if from != to
            && let Some(options) = self.settings.recall(from)
        {
            self.settings.keep(to, &options);
        }
    }
}
