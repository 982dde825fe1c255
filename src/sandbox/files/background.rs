//! Everything that reads or writes files, or shows a file dialog, while the window goes on drawing.

use std::path::{Path, PathBuf};

use super::clip::ClipWriter;
use super::library::Library;
use super::recorder::Recorder;
use super::reload::{Loaded, Reloader};
use crate::document::recovery::Recovery;
use crate::document::{Content, Document};
use crate::format::files::folder_of;
use crate::format::guard::Existing;
use crate::platform::file_dialog::{self, DialogRequest, DialogResult, FileDialog, FileFilter, Parent};
use crate::sandbox::hud::notice::Notice;
use crate::sandbox::options::WindowOptions;
use crate::workers::Simulation;
use crate::world::playable::Playable;

/// Why a file dialog was opened.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Open,
    SaveWorld,
}

/// A save of the world that waits for the workers' copy of its matter.
pub(crate) struct PendingSave {
    pub path: PathBuf,
    pub existing: Existing,
    pub remark: &'static str,
    pub has_asked: bool,
}

pub(crate) struct Files {
    pub reloader: Reloader,
    pub recorder: Option<Recorder>,
    pub recovery: Option<Recovery>,
    pub clip: Option<ClipWriter>,
    pub pending_save: Option<PendingSave>,
    /// Where the editor remembers its export settings.
    #[cfg(feature = "editor")]
    pub exports: Option<PathBuf>,
    pub parent: Parent,
    dialog: Option<(FileDialog, Purpose)>,
    /// The file whose fault the notice shows.
    broken: Option<PathBuf>,
}

impl Files {
    /// Watches the library's files.
    pub fn start(options: &WindowOptions, library: &Library) -> std::io::Result<Self> {
        let reloader = Reloader::start(options.y_axis, options.config.waker.clone())?;
        for entry in library.entries() {
            reloader.watch_source(&entry.source, Playable::Effect(entry.effect.clone()));
        }
        let state_folder = options.state_folder.as_ref();
        Ok(Self {
            reloader,
            recorder: None,
            clip: None,
            pending_save: None,
            recovery: state_folder.map(|folder| Recovery::start(folder.join("unsaved"))).transpose()?,
            #[cfg(feature = "editor")]
            exports: state_folder.map(|folder| folder.join("exports.json")),
            parent: Parent::default(),
            dialog: None,
            broken: None,
        })
    }

    pub fn ask_what_to_open(&mut self) {
        self.ask(&DialogRequest { folder: Path::new("."), kind: file_dialog::EFFECTS, new_name: None }, Purpose::Open);
    }

    /// The dialog starts at the world's `own` file, if it has one.
    pub fn ask_where_to_save(&mut self, own: Option<&Path>) {
        let path = own.unwrap_or(Path::new("world.toml"));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = FileFilter { name: "Worlds", extensions: &["toml"] };
        self.ask(&DialogRequest { folder: folder_of(path), kind, new_name: Some(&name) }, Purpose::SaveWorld);
    }

    fn ask(&mut self, question: &DialogRequest<'_>, purpose: Purpose) {
        if self.dialog.is_none() {
            self.dialog = Some((FileDialog::open(question, &self.parent), purpose));
        }
    }

    /// The dialog's answer, once it has closed.
    pub fn take_answer(&mut self) -> Option<(Purpose, DialogResult)> {
        let (dialog, purpose) = self.dialog.as_ref()?;
        let answered = (*purpose, dialog.poll()?);
        self.dialog = None;
        Some(answered)
    }

    /// Shows why a file could not be read, until it is mended or another is opened.
    pub fn track_fault(&mut self, Loaded { path, read, opened }: &Loaded, notice: &mut Notice) {
        if let Err(error) = read {
            log::error!("{error}");
            notice.set_fault(Some(error));
            self.broken = Some(path.clone());
        } else if self.broken.as_ref().is_some_and(|broken| *opened || broken == path) {
            notice.set_fault(None);
            self.broken = None;
        }
    }

    /// The name of the unsaved work on offer.
    pub fn offered(&self) -> Option<&str> {
        self.recovery.as_ref()?.offered()
    }

    pub fn discard_offer(&mut self) {
        if let Some(recovery) = self.recovery_with_offer() {
            recovery.discard_offer();
        }
    }

    pub fn put_off_offer(&mut self) {
        if let Some(recovery) = self.recovery_with_offer() {
            recovery.offer_next();
        }
    }

    pub fn adopt_offer<C: Content>(&mut self, document: &mut Document<C>) {
        if let Some(recovery) = &mut self.recovery {
            recovery.adopt_offer(document);
        }
    }

    fn recovery_with_offer(&mut self) -> Option<&mut Recovery> {
        self.recovery.as_mut().filter(|recovery| recovery.offered().is_some())
    }

    /// Tells the recorder which step is on show, and stops it if it has failed.
    pub fn update_recorder(&mut self, step: u64, simulation: &mut Simulation, notice: &mut Notice) {
        if let Some(recorder) = &mut self.recorder {
            recorder.reached(step);
        }
        if let Some(failed) = self.recorder.take_if(|recorder| recorder.has_failed())
            && let Err(error) = failed.finish(None, simulation)
        {
            notice.warn(format_args!("the recording has stopped: {error}"));
        }
    }

    /// Shows a notice once the clip has been written.
    pub fn poll_clip(&mut self, notice: &mut Notice) {
        if self.clip.as_ref().is_some_and(ClipWriter::is_finished) {
            self.finish_clip(notice);
        }
    }

    pub fn finish_clip(&mut self, notice: &mut Notice) {
        match self.clip.take().map(ClipWriter::finish) {
            Some(Ok(path)) => {
                log::info!("Saved {}", path.display());
                notice.tell(format_args!("Saved {}", std::path::absolute(&path).unwrap_or(path).display()));
            }
            Some(Err(error)) => notice.warn(format_args!("The clip is not saved: {error}")),
            None => {}
        }
    }

    /// Waits for unsaved work to reach the recovery folder, and returns whether it has.
    pub fn flush_recovery(&self) -> bool {
        self.recovery.as_ref().is_some_and(Recovery::flush)
    }

    /// Flushes the recovery folder and stops its thread. Returns whether the unsaved work is on disk.
    pub fn finish_recovery(&mut self) -> bool {
        self.recovery.take().is_some_and(Recovery::finish)
    }
}
