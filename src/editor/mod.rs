//! The side panel in which an effect is designed. It edits a [`Document`] and knows nothing of the
//! simulation or the window: what it wants of them, it returns as [`Request`]s.

mod dialogs;
pub(crate) mod document;
mod emitters;
mod exporting;
mod fields;
mod outlines;
mod panel;
mod path_box;
mod sprites;
mod stops;
#[cfg(test)]
mod tests;
mod timeline;

use std::path::PathBuf;

use self::dialogs::Dialog;
use self::document::Document;
use self::exporting::Job;
use self::sprites::Thumbnails;
pub(crate) use self::timeline::Playhead;
use crate::effect::Effect;
use crate::effect::schema::Group;
use crate::format::Source;

/// In logical pixels.
pub(crate) const WIDTH: f32 = 372.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Close,
    /// Any unsaved edits have been saved or given up.
    Leave(Departure),
    /// After Save As the document has a new source, and `left` is what the old one holds.
    Saved {
        left: Box<Effect>,
    },
    /// To this many steps into the preview.
    Seek(u64),
    TogglePause,
    NextSpeed,
    Tell(String),
}

/// Something that would lose unsaved edits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Departure {
    Quit,
    Select(Source),
    Open(PathBuf),
    New,
    /// To the work that an earlier run left unsaved.
    Restore,
}

pub(crate) struct Editor {
    pub document: Document,
    emitter: usize,
    shows_outlines: bool,
    /// `None` is the effect's own keys.
    tab: Option<Group>,
    dialog: Option<Dialog>,
    /// What to go on with once the edits are saved.
    after_saving: Option<Departure>,
    frames_until_save: Option<u8>,
    export: Option<Job>,
    thumbnails: Thumbnails,
    requests: Vec<Request>,
}

impl Editor {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            emitter: 0,
            shows_outlines: true,
            tab: Some(Group::Emit),
            dialog: None,
            after_saving: None,
            frames_until_save: None,
            export: None,
            thumbnails: Thumbnails::default(),
            requests: Vec::new(),
        }
    }

    pub fn edit(&mut self, document: Document) {
        (self.document, self.emitter) = (document, 0);
    }

    /// Leaves now or, with something to lose, asks first.
    pub fn depart(&mut self, departure: Departure) {
        if departure == Departure::Quit && self.export.is_some() {
            self.dialog = Some(Dialog::Exporting);
        } else if self.document.is_dirty() {
            self.dialog = Some(Dialog::Unsaved(departure));
        } else {
            self.requests.push(Request::Leave(departure));
        }
    }

    /// Sees whether an export has ended, which it does whether or not the panel `is_shown`.
    pub fn poll_export(&mut self, is_shown: bool) {
        let Some(outcome) = self.export.as_mut().and_then(Job::outcome) else { return };
        self.export = None;
        let is_quitting = self.dialog.take_if(|dialog| matches!(dialog, Dialog::Exporting)).is_some();
        match outcome {
            Err(message) if is_shown => self.dialog = Some(Dialog::Fault(message, self.dialog.take().map(Box::new))),
            Err(message) => self.requests.push(Request::Tell(format!("The export failed: {message}"))),
            Ok(summary) => {
                self.requests.push(Request::Tell(summary));
                if is_quitting {
                    self.depart(Departure::Quit);
                }
            }
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }
}
