//! The questions that the editor asks.

use std::path::PathBuf;

use egui::Ui;

use super::path_box::{PathBox, PathOutcome};
use super::request::Departure;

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
    /// For this key.
    Image(&'static str, PathBox),
    Backdrop(PathBox),
    Palette(PathBox),
    /// What went wrong, and the dialog to go back to.
    Fault(String, Option<Box<Self>>),
}

/// A row of buttons that ends in Cancel. Returns the one pressed; Cancel is `labels.len()`.
fn buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let pressed = ui
        .horizontal(|ui| labels.iter().chain(&["Cancel"]).map(|label| ui.button(*label).clicked()).collect::<Vec<_>>());
    pressed.inner.into_iter().position(|clicked| clicked)
}

impl Dialog {
    /// Returns the number of the answer, if there is one.
    pub fn show(&mut self, ui: &mut Ui, name: &str) -> Option<usize> {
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
                return buttons(ui, &["Save", "Discard"]);
            }
            Self::Exporting => {
                ui.label("sparkbox will quit when it is done.");
                return buttons(ui, &["Stop it and quit"]);
            }
            Self::ReadOnly(reason) => {
                ui.label(format!("{reason}. Save under another name?"));
                false
            }
            Self::Fault(message, _) => {
                ui.label(&*message);
                return ui.button("OK").clicked().then_some(0);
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
                Some(PathOutcome::Cancelled) => return Some(1),
                outcome => outcome.is_some(),
            },
        };
        buttons(ui, &[title]).or(entered.then_some(0))
    }
}
