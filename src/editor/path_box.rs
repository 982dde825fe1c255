//! Chooses a path: in the system's dialog or, since that may not open, by typing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Key, TextEdit, Ui};

use crate::format::files::folder_of;
use crate::platform::file_dialog::{self, DialogRequest, DialogResult, FileDialog, FileFilter, Parent};

const POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PathOutcome {
    Entered,
    Picked,
    Cancelled,
}

pub(super) struct PathBox {
    text: String,
    /// What the dialog chose, which `text` may not be able to spell.
    picked: Option<PathBuf>,
    kind: FileFilter,
    is_for_saving: bool,
    dialog: Option<FileDialog>,
    wants_dialog: bool,
    has_no_dialog: bool,
    has_been_shown: bool,
}

/// Names the window that the editor's file dialogs belong to.
pub(crate) fn set_parent(context: &egui::Context, parent: Parent) {
    context.data_mut(|data| data.insert_temp(egui::Id::NULL, parent));
}

impl PathBox {
    /// A box for saving gets a `name` to suggest. A box for opening gets none.
    pub fn new(folder: &Path, name: Option<&str>, kind: FileFilter) -> Self {
        let folder = if folder == Path::new(".") { Path::new("") } else { folder };
        let text = folder.join(name.unwrap_or_default()).display().to_string();
        let is_for_saving = name.is_some();
        Self {
            text,
            picked: None,
            kind,
            is_for_saving,
            dialog: None,
            wants_dialog: false,
            has_no_dialog: false,
            has_been_shown: false,
        }
    }

    /// A box for saving that stands among other controls, so it does not take the keyboard focus.
    pub fn at(path: &Path, kind: FileFilter) -> Self {
        let mut chooser = Self { has_been_shown: true, ..Self::new(Path::new(""), Some(""), kind) };
        chooser.pick(path.strip_prefix(".").unwrap_or(path).into());
        chooser
    }

    /// Makes the box open the system's dialog as soon as it is shown.
    pub fn browsing(self) -> Self {
        Self { wants_dialog: true, ..self }
    }

    fn browse(&mut self, ui: &Ui) {
        let parent = ui.data(|data| data.get_temp(egui::Id::NULL)).unwrap_or_default();
        let path = self.path();
        let (folder, name) = if path.is_dir() { (&*path, None) } else { (folder_of(&path), path.file_name()) };
        let name = name.unwrap_or_default().to_string_lossy();
        let question = DialogRequest { folder, kind: self.kind, new_name: self.is_for_saving.then_some(&name) };
        self.dialog = Some(FileDialog::open(&question, &parent));
    }

    pub fn path(&self) -> PathBuf {
        self.picked.clone().unwrap_or_else(|| typed_path(&self.text))
    }

    pub fn set_extension(&mut self, extension: &str) {
        self.pick(self.path().with_extension(extension));
    }

    fn pick(&mut self, path: PathBuf) {
        self.text = path.display().to_string();
        self.picked = Some(path);
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<PathOutcome> {
        if std::mem::take(&mut self.wants_dialog) {
            self.browse(ui);
        }
        let mut typed = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        if !std::mem::replace(&mut self.has_been_shown, true) {
            // The name is selected, so that typing replaces it.
            let end = self.text.chars().count();
            let start = end - self.text.chars().rev().take_while(|&c| !std::path::is_separator(c)).count();
            let [start, end] = [start, end].map(egui::text::CCursor::new);
            typed.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
            typed.state.store(ui.ctx(), typed.response.id);
            typed.response.request_focus();
        }
        if typed.response.changed() {
            self.picked = None;
        }
        let entered = typed.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.horizontal(|ui| {
            if !self.has_no_dialog && self.dialog.is_none() && ui.button("Browse…").clicked() {
                self.browse(ui);
            }
            let folder = std::path::absolute(folder_of(&self.path())).unwrap_or_default();
            ui.add(egui::Label::new(egui::RichText::new(format!("In {}", folder.display())).weak()).truncate());
        });
        let answered = self.poll();
        if self.has_no_dialog {
            ui.colored_label(ui.visuals().hyperlink_color, format!("{} Type the path here.", file_dialog::NO_DIALOG));
        } else if self.dialog.is_some() {
            ui.label("Choose in the file dialog, or type the path here.");
            ui.ctx().request_repaint_after(POLL);
        }
        answered.or(entered.then_some(PathOutcome::Entered))
    }

    fn poll(&mut self) -> Option<PathOutcome> {
        let answer = self.dialog.as_ref()?.poll()?;
        self.dialog = None;
        match answer {
            DialogResult::Chosen(path) => {
                self.pick(path);
                Some(PathOutcome::Picked)
            }
            DialogResult::Cancelled => Some(PathOutcome::Cancelled),
            DialogResult::NoDialog => {
                self.has_no_dialog = true;
                None
            }
        }
    }
}

/// Expands `~/`, and removes the quotes that file managers put round a copied path.
pub(super) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim();
    let text = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
    if let Some(rest) = text.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    text.into()
}
