//! How files come into the sandbox: chosen, dropped, changed on disk, or left unsaved.

use std::path::Path;

use super::state::{Purpose, Sandbox};
use crate::format::Source;
use crate::platform::file_dialog::{self, Answer, FileDialog, Question};
use crate::sandbox::files::recovery::Recovery;
use crate::sandbox::files::reload::Loaded;
use crate::world::playable::Playable;

impl Sandbox {
    pub(super) fn ask_for_file(&mut self) {
        let question = Question { folder: Path::new("."), kind: file_dialog::EFFECTS, new_name: None };
        self.files.dialog.get_or_insert_with(|| (FileDialog::open(&question), Purpose::Open));
    }

    /// The next file that was opened or has changed.
    pub fn next_loaded(&mut self) -> Option<Loaded> {
        if let Some(fault) = self.files.recovery.as_ref().and_then(Recovery::poll_fault) {
            self.hud.notice.warn(format_args!("a crash would lose your unsaved edits: {fault}"));
        }
        if let Some((answer, purpose)) =
            self.files.dialog.as_ref().and_then(|(dialog, purpose)| Some((dialog.poll()?, *purpose)))
        {
            self.files.dialog = None;
            match answer {
                answer if matches!(purpose, Purpose::SaveWorld) => self.save_world_as(answer),
                Answer::Chosen(path) => self.files.reloader.open(path),
                Answer::Cancelled => {}
                Answer::NoDialog => self.hud.notice.warn(format_args!(
                    "{} Drop a file on the window, or name it on the command line.",
                    file_dialog::NO_DIALOG
                )),
            }
        }
        if self.is_occupied() { None } else { self.files.reloader.poll() }
    }

    /// Says how reading a file went.
    pub fn announce(&mut self, Loaded { path, read, opened }: &Loaded) {
        match read {
            Ok(playable) => {
                if self.files.broken.take_if(|broken| *opened || broken == path).is_some() {
                    self.hud.notice.set_fault(None);
                }
                if let Playable::Effect(effect) = playable {
                    self.hud.introduce(&Source::File(path.clone()), effect);
                }
            }
            Err(error) => {
                log::error!("{error}");
                self.hud.notice.set_fault(Some(error));
                self.files.broken = Some(path.clone());
            }
        }
    }

    /// Takes in a file that was opened or has changed.
    pub fn accept(&mut self, loaded: Loaded) {
        self.announce(&loaded);
        let (source, effect) = match (Source::File(loaded.path), loaded.read) {
            (source, Ok(Playable::Effect(effect))) => (source, effect),
            (source, Ok(Playable::World(world))) => {
                let outcome =
                    if loaded.opened { self.open_world(&source, world) } else { self.reread_world(&source, world) };
                return self.report(outcome);
            }
            (_, Err(_)) => return,
        };
        let is_new = self.library.find(&source).is_none();
        match self.library.put(source.clone(), effect, &mut self.simulation) {
            Ok(index) if loaded.opened || is_new => self.library.choose(index),
            Ok(_) => {}
            Err(error) => self.hud.notice.warn(format_args!("{source}: {error}")),
        }
    }

    /// The name of the unsaved work on offer.
    pub fn offered(&self) -> Option<&str> {
        self.files.recovery.as_ref()?.offered()
    }

    pub(super) fn discard_offer(&mut self) {
        self.files
            .recovery
            .iter_mut()
            .filter(|recovery| recovery.offered().is_some())
            .for_each(Recovery::discard_offer);
    }

    /// Returns whether there was one.
    pub(super) fn put_off_offer(&mut self) -> bool {
        self.files.recovery.as_mut().filter(|recovery| recovery.offered().is_some()).map(Recovery::offer_next).is_some()
    }
}
