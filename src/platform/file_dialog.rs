//! Asks for a path with the system's own dialog, without holding up the window.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use winit::window::Window;

/// A dialog that cannot open gives the same answer as one that is cancelled, but no person is this quick.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

pub(crate) const NO_DIALOG: &str = if cfg!(target_os = "linux") {
    "No file dialog could open; it needs xdg-desktop-portal or zenity."
} else {
    "No file dialog could open."
};

/// The files that a dialog lists.
#[derive(Clone, Copy)]
pub(crate) struct FileFilter {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
}

pub(crate) const EFFECTS: FileFilter =
    FileFilter { name: "Effects and worlds", extensions: &["toml", "pex", "plist", "lap", "json"] };

pub(crate) struct DialogRequest<'a> {
    pub folder: &'a Path,
    pub kind: FileFilter,
    /// The name that a dialog for saving suggests. `None` asks for a file to open.
    pub new_name: Option<&'a str>,
}

pub(crate) enum DialogResult {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

/// The window that dialogs stay in front of, once there is one.
#[derive(Clone, Default)]
pub(crate) struct Parent(Weak<Window>);

impl Parent {
    pub fn of(window: &Arc<Window>) -> Self {
        Self(Arc::downgrade(window))
    }
}

pub(crate) struct FileDialog(Receiver<DialogResult>);

impl FileDialog {
    /// Call it on the main thread, as macOS asks.
    pub fn open(question: &DialogRequest<'_>, parent: &Parent) -> Self {
        // Not `canonicalize`, whose `\\?\` paths Windows's dialog shows as they are.
        let folder = std::path::absolute(question.folder).unwrap_or_default();
        let FileFilter { name, extensions } = question.kind;
        let mut dialog = rfd::AsyncFileDialog::new().set_directory(folder);
        if let Some(window) = parent.0.upgrade() {
            dialog = dialog.set_parent(&window);
        }
        Self(match question.new_name {
            Some(new_name) => await_on_thread(dialog.add_filter(name, extensions).set_file_name(new_name).save_file()),
            // The macOS dialog has no menu of filters, and reads `*` as an extension. So files that a filter hides
            // could never be chosen.
            None if cfg!(target_os = "macos") => await_on_thread(dialog.pick_file()),
            None => await_on_thread(dialog.add_filter(name, extensions).add_filter("All files", &["*"]).pick_file()),
        })
    }

    pub fn poll(&self) -> Option<DialogResult> {
        match self.0.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(DialogResult::NoDialog),
        }
    }
}

fn await_on_thread(choice: impl Future<Output = Option<rfd::FileHandle>> + Send + 'static) -> Receiver<DialogResult> {
    let (sender, receiver) = channel();
    let opened = Instant::now();
    // If the thread does not start, the sender is dropped, and `poll` answers `NoDialog`.
    let _ = std::thread::Builder::new().name("file dialog".into()).spawn(move || {
        sender.send(match pollster::block_on(choice) {
            Some(file) => DialogResult::Chosen(file.into()),
            None if opened.elapsed() < QUICKEST_CANCEL => DialogResult::NoDialog,
            None => DialogResult::Cancelled,
        })
    });
    receiver
}
