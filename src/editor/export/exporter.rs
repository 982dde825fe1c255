//! An export from its form to its end.

use std::path::PathBuf;
use std::time::Duration;

use egui::Ui;

use super::{ExportForm, Pressed, Running, recall};
use crate::commands::export::{Exported, Options, tables};
use crate::editor::dialogs::{Dialog, palette_chooser};
use crate::editor::document::Document;
use crate::effect::export_table::{ExportTable, MAX_EXPORTS, Setting};
use crate::effect::rules;

const PROGRESS_REFRESH: Duration = Duration::from_millis(100);

pub(in crate::editor) struct Exporter {
    /// While the form is open, it takes the place of the keys.
    pub form: Option<ExportForm>,
    /// The index of the export table that the form edits. A new form gets its table once it is changed.
    chosen: usize,
    /// The chosen table as the document had it when the form and the document last agreed.
    agreed_table: Option<ExportTable>,
    /// The form's flags at that time, written as a table.
    agreed_flags: ExportTable,
    old_settings: Option<PathBuf>,
    /// An export keeps running when the form or the editor is closed.
    running: Option<Running>,
}

impl Exporter {
    /// An effect with no tables starts from any settings that it has in the file `old_settings`.
    pub fn new(old_settings: Option<PathBuf>) -> Self {
        Self {
            form: None,
            chosen: 0,
            agreed_table: None,
            agreed_flags: ExportTable::default(),
            old_settings,
            running: None,
        }
    }

    pub fn toggle_form(&mut self, document: &Document) {
        if !self.close_form() {
            self.open_form(document, 0);
        }
    }

    fn open_form(&mut self, document: &Document, chosen: usize) {
        let table = document.effect().exports.get(chosen);
        let options = match table {
            Some(table) => tables::read(table, &document.folder().join("effect")).ok(),
            None => self.old_settings.as_deref().and_then(|file| recall(file, &document.source)),
        };
        let form = self.form.insert(ExportForm::new(document, options));
        self.chosen = chosen;
        self.agreed_table = table.cloned();
        self.agreed_flags = table_of(form, document);
    }

    /// Returns whether it was open.
    pub fn close_form(&mut self) -> bool {
        self.form.take().is_some()
    }

    /// Returns a dialog to open.
    pub fn show_form(&mut self, ui: &mut Ui, document: &mut Document) -> Option<Dialog> {
        // An undo or a change on disk may have changed the table.
        if document.effect().exports.get(self.chosen) != self.agreed_table.as_ref() {
            self.open_form(document, self.chosen.min(document.effect().exports.len().saturating_sub(1)));
        }
        ui.horizontal_wrapped(|ui| self.choose_table(ui, document));
        let can_export = !self.is_running() && rules::check(document.effect()).is_ok();
        let pressed = self.form.as_mut()?.show(ui, document, can_export);
        if !ui.ctx().text_edit_focused() || pressed.is_some() {
            let must_have_table = pressed == Some(Pressed::Export) && document.own_path().is_some();
            self.keep(document, must_have_table);
        }
        match pressed? {
            Pressed::Export => self.start(document).err().map(|message| Dialog::Fault(message, None)),
            Pressed::Back => {
                self.close_form();
                None
            }
            Pressed::ChoosePalette => Some(Dialog::Palette(palette_chooser(document))),
        }
    }

    /// Writes the keys that the form has changed to its table. An unchanged form makes a new table only if
    /// `must_have_table` is set.
    pub fn keep(&mut self, document: &mut Document, must_have_table: bool) {
        let Some(now) = self.form.as_ref().map(|form| table_of(form, document)) else { return };
        let before = &self.agreed_flags;
        let needs_new_table = must_have_table && self.agreed_table.is_none();
        if now == *before && !needs_new_table {
            return;
        }
        let mut table = self.agreed_table.clone().unwrap_or_else(|| before.clone());
        table.0.retain(|(key, _)| before.get(key) == now.get(key));
        table.0.extend(now.0.iter().filter(|(key, _)| before.get(key) != now.get(key)).cloned());
        document.edit(|effect| match effect.exports.get_mut(self.chosen) {
            Some(own) => *own = table.clone(),
            None => effect.exports.push(table.clone()),
        });
        self.agreed_table = Some(table);
        self.agreed_flags = now;
    }

    fn choose_table(&mut self, ui: &mut Ui, document: &mut Document) {
        let exports = document.effect().exports.clone();
        for (index, table) in exports.iter().enumerate() {
            let name = if let Some(Setting::Value(output)) = table.get("output") { output } else { "?" };
            let name = name.rsplit('/').next().unwrap_or(name);
            if ui.selectable_label(index == self.chosen, format!("{name:.20}")).clicked() {
                self.open_form(document, index);
            }
        }
        let (label, hint) = if exports.is_empty() {
            ("Keep in the effect", "`sparkbox export` then remakes it from the effect's file")
        } else {
            ("Add", "Another export that starts as this one")
        };
        if exports.len() < MAX_EXPORTS && ui.button(label).on_hover_text(hint).clicked() {
            self.add_table(document);
        } else if !exports.is_empty() && ui.button("Remove").clicked() {
            document.edit(|effect| {
                effect.exports.remove(self.chosen);
            });
        }
    }

    pub fn add_table(&mut self, document: &mut Document) {
        let count = document.effect().exports.len();
        if count > 0
            && let Some(form) = &self.form
        {
            let options = form.asked(document);
            let stem = options.output.file_stem().unwrap_or_default().to_string_lossy();
            let mut output = options.output.with_file_name(format!("{stem}-{}", count + 1));
            output.add_extension(options.output.extension().unwrap_or_default());
            self.form = Some(ExportForm::new(document, Some(Options { output, ..options })));
            self.chosen = count;
            self.agreed_table = None;
            self.agreed_flags = ExportTable::default();
        }
        self.keep(document, true);
    }

    /// Starts the export that the form describes.
    pub fn start(&mut self, document: &Document) -> Result<(), String> {
        if let Some(form) = &self.form {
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
}

/// The form's flags as a table. Permission to replace files is left out, because it must be given each time.
fn table_of(form: &ExportForm, document: &Document) -> ExportTable {
    tables::write(&Options { force: Default::default(), ..form.asked(document) }, document.folder())
}
