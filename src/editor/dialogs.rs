//! The questions that the editor asks.

use std::path::PathBuf;

use egui::Ui;

use super::document::Document;
use super::path_box::{PathBox, PathOutcome};
use super::request::Departure;
use crate::platform::file_dialog::{self, FileFilter};

const WIDTH: f32 = 380.0;

/// The button that was pressed in a dialog.
#[derive(Clone, Copy)]
enum DialogResult {
    Confirm,
    Discard,
    Cancel,
}

pub(super) enum Dialog {
    Unsaved(Departure),
    Open(PathBox),
    SaveAs(PathBox),
    /// A file that saving would replace, and why that needs asking.
    Replace(PathBuf, String),
    /// Why the file cannot be written.
    ReadOnly(String),
    /// The person wants to quit during an export.
    Exporting,
    /// Chooses an image for the key with this name.
    Image(&'static str, PathBox),
    Backdrop(PathBox),
    Palette(PathBox),
    /// What went wrong, and the dialog to go back to.
    Fault(String, Option<Box<Self>>),
}

/// Shows a button with this label that confirms, then Discard if it is wanted, then Cancel.
fn buttons(ui: &mut Ui, confirm_label: &str, can_discard: bool) -> Option<DialogResult> {
    ui.add_space(6.0);
    let mut pressed = None;
    ui.horizontal(|ui| {
        if ui.button(confirm_label).clicked() {
            pressed = Some(DialogResult::Confirm);
        }
        if can_discard && ui.button("Discard").clicked() {
            pressed.get_or_insert(DialogResult::Discard);
        }
        if ui.button("Cancel").clicked() {
            pressed.get_or_insert(DialogResult::Cancel);
        }
    });
    pressed
}

pub(super) fn image_chooser(document: &Document) -> PathBox {
    let kind = FileFilter { name: "Images", extensions: &["png", "tif", "tiff", "jpg", "jpeg", "gif", "json"] };
    PathBox::new(document.folder(), None, kind).browsing()
}

pub(super) fn palette_chooser(document: &Document) -> PathBox {
    let kind = FileFilter { name: "Palettes", extensions: &["gpl", "hex", "png", "gif"] };
    PathBox::new(document.folder(), None, kind).browsing()
}

impl Dialog {
    pub fn open_file(document: &Document) -> Self {
        Self::Open(PathBox::new(document.folder(), None, file_dialog::EFFECTS).browsing())
    }

    pub fn save_as(document: &Document) -> Self {
        let name = format!("{}.toml", document.file_stem());
        let kind = FileFilter { name: "sparkbox effects", extensions: &["toml"] };
        Self::SaveAs(PathBox::new(document.folder(), Some(&name), kind).browsing())
    }

    fn show(&mut self, ui: &mut Ui, name: &str) -> Option<DialogResult> {
        let title = match self {
            Self::Unsaved(_) => "Unsaved edits",
            Self::Open(_) => "Open",
            Self::SaveAs(_) => "Save",
            Self::Replace(..) => "Replace",
            Self::ReadOnly(_) => "Save As",
            Self::Exporting => "An export is running",
            Self::Image(..) | Self::Backdrop(_) | Self::Palette(_) => "Use image",
            Self::Fault(..) => "That did not work",
        };
        ui.heading(title);
        let entered = match self {
            Self::Unsaved(_) => {
                ui.label(format!("{name} has edits that are not saved."));
                return buttons(ui, "Save", true);
            }
            Self::Exporting => {
                ui.label("sparkbox will quit when it is done.");
                return buttons(ui, "Stop it and quit", false);
            }
            Self::ReadOnly(reason) => {
                ui.label(format!("{reason}. Save under another name?"));
                false
            }
            Self::Fault(message, _) => {
                ui.label(&*message);
                return ui.button("OK").clicked().then_some(DialogResult::Confirm);
            }
            Self::Replace(_, reason) => {
                ui.label(format!("{reason}. Replace it?"));
                false
            }
            Self::Open(chooser)
            | Self::SaveAs(chooser)
            | Self::Image(_, chooser)
            | Self::Backdrop(chooser)
            | Self::Palette(chooser) => match chooser.show(ui) {
                Some(PathOutcome::Cancelled) => return Some(DialogResult::Cancel),
                outcome => outcome.is_some(),
            },
        };
        buttons(ui, title, false).or(entered.then_some(DialogResult::Confirm))
    }
}

/// An answer that the editor must act on.
pub(super) enum Reply {
    Confirm(Dialog),
    /// Give up the unsaved edits, and go on.
    Discard(Departure),
}

/// The dialog on show. One can lead to the next: from unsaved edits to Save As, and from there to Replace.
#[derive(Default)]
pub(super) struct Dialogs {
    pub current: Option<Dialog>,
    /// What to go on with once the edits are saved.
    after_saving: Option<Departure>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    /// The new dialog replaces any other.
    pub fn open(&mut self, dialog: Dialog) {
        self.current = Some(dialog);
    }

    /// Any other dialog comes back once the fault has been read.
    pub fn interrupt_with_fault(&mut self, message: String) {
        let interrupted = self.current.take().map(Box::new);
        self.open(Dialog::Fault(message, interrupted));
    }

    /// Returns whether the person was waiting for the export, in order to quit.
    pub fn close_wait_for_export(&mut self) -> bool {
        self.current.take_if(|dialog| matches!(dialog, Dialog::Exporting)).is_some()
    }

    /// The departure that was waiting for a save.
    pub fn take_departure(&mut self) -> Option<Departure> {
        self.after_saving.take()
    }

    pub fn show(&mut self, context: &egui::Context, effect_name: &str) -> Option<Reply> {
        let mut dialog = self.current.take()?;
        let id = egui::Id::unique("dialog").with(std::mem::discriminant(&dialog));
        let response = egui::Modal::new(id).show(context, |ui| {
            ui.set_width(WIDTH);
            dialog.show(ui, effect_name)
        });
        match (response.inner, dialog) {
            (None, dialog) if !response.should_close() => self.open(dialog),
            (_, Dialog::Fault(_, interrupted)) => self.current = interrupted.map(|dialog| *dialog),
            (Some(DialogResult::Discard), Dialog::Unsaved(departure)) => return Some(Reply::Discard(departure)),
            (Some(DialogResult::Confirm), dialog) => {
                if let Dialog::Unsaved(departure) = &dialog {
                    self.after_saving = Some(departure.clone());
                }
                return Some(Reply::Confirm(dialog));
            }
            _ => self.after_saving = None,
        }
        None
    }
}
