//! The side panel in which an effect is designed. It edits a [`Document`] and knows nothing of the
//! simulation or the window: what it wants of them, it returns as [`Request`]s.

mod browser;
mod dialogs;
pub(crate) mod document;
mod emitters;
mod exporting;
mod fields;
mod outlines;
mod panel;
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
    /// After Save As the document has a new source. This is what the old one holds.
    Moved(Box<Effect>),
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

    /// Leaves now or, with unsaved edits, asks first.
    pub fn depart(&mut self, departure: Departure) {
        if self.document.is_dirty() {
            self.dialog = Some(Dialog::Unsaved(departure));
        } else {
            self.requests.push(Request::Leave(departure));
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }
}
