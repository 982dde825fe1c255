//! Chooses a path, by typing or by clicking through folders. It needs no system dialog.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::{Key, ScrollArea, TextEdit, Ui};

use crate::format::files::{folder_of, has_extension};

const MOST_ENTRIES: usize = 2000;

pub(super) struct Browser {
    text: String,
    extensions: &'static [&'static str],
    /// A folder and its entries, folders first and with a separator after their names.
    listing: Option<(PathBuf, Vec<String>)>,
    has_been_shown: bool,
}

impl Browser {
    pub fn new(folder: &Path, name: &str, extensions: &'static [&'static str]) -> Self {
        let text = if folder == Path::new(".") { name.into() } else { folder.join(name).display().to_string() };
        Self { text, extensions, listing: None, has_been_shown: false }
    }

    pub fn path(&self) -> PathBuf {
        match self.text.trim().strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.text.trim().into(),
        }
    }

    pub fn set_extension(&mut self, extension: &str) {
        self.text = self.path().with_extension(extension).display().to_string();
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES).filter_map(|entry| {
            let (name, path) =
                (entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?, entry.path());
            let fits = has_extension(&path, self.extensions);
            if path.is_dir() { Some((false, format!("{name}{MAIN_SEPARATOR}"))) } else { fits.then_some((true, name)) }
        });
        let mut entries: Vec<_> = entries.chain([(false, format!("..{MAIN_SEPARATOR}"))]).collect();
        entries.sort();
        entries.into_iter().map(|entry| entry.1).collect()
    }

    /// Returns whether the person has pressed Enter or double-clicked a file.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let mut typed = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        if !std::mem::replace(&mut self.has_been_shown, true) {
            // The name is selected, so that typing replaces it.
            let end = self.text.chars().count();
            let start = end - self.text.chars().rev().take_while(|&c| !std::path::is_separator(c)).count();
            typed.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(
                egui::text::CCursor::new(start),
                egui::text::CCursor::new(end),
            )));
            typed.state.store(ui.ctx(), typed.response.id);
            typed.response.request_focus();
        }
        let mut chosen = typed.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));

        let path = self.path();
        let (folder, name) = if path.is_dir() { (&*path, None) } else { (folder_of(&path), path.file_name()) };
        let listing = self
            .listing
            .take()
            .filter(|listing| listing.0 == folder)
            .unwrap_or_else(|| (folder.into(), self.list(folder)));
        ui.weak(format!("In {}", std::path::absolute(folder).unwrap_or_default().display()));
        ScrollArea::vertical().max_height(160.0).min_scrolled_height(160.0).auto_shrink(false).show(ui, |ui| {
            for entry in &listing.1 {
                let response = ui.selectable_label(name.is_some_and(|name| name == &entry[..]), entry);
                if response.clicked() {
                    let target = folder.join(entry).canonicalize().unwrap_or_else(|_| folder.join(entry));
                    chosen |= response.double_clicked() && !target.is_dir();
                    self.text = if target.is_dir() { target.join(name.unwrap_or_default()) } else { target }
                        .display()
                        .to_string();
                }
            }
        });
        self.listing = Some(listing);
        chosen
    }
}
