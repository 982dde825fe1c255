//! The panels in which an effect is designed. They edit a [`Document`] and know nothing of the simulation or the
//! window: what they want of those, they return as [`Request`]s.
//!
//! Each frame, [`Editor::show`] runs the `panel` at the side and the `timeline`, and [`Editor::paint_view`] draws the
//! handles, which the window's pointer takes with [`Editor::grab`].

mod answers;
mod clip;
mod controls;
mod dialogs;
pub(crate) mod document;
mod drag;
mod easing;
mod emitter_bar;
mod emitters;
mod export;
mod fields;
mod handles;
mod job;
mod keys;
mod lanes;
mod outlines;
mod panel;
mod path_box;
mod request;
mod schedule;
mod sprites;
mod stops;
#[cfg(test)]
mod tests;
mod timeline;
mod view;

use std::path::PathBuf;

use glam::Vec2;

use self::clip::Clip;
use self::dialogs::Dialog;
use self::document::Document;
use self::drag::Drag;
use self::export::{ExportForm, ExportSettings, Running};
use self::lanes::Timeline;
pub(crate) use self::request::{Departure, Playhead, Request};
use self::sprites::Thumbnails;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::schema::Group;
use crate::gpu::backdrop::Backdrop;
use crate::math::steps_in;

/// Of the side panel, in logical pixels.
const WIDTH: f32 = 372.0;

/// What the side panel and the timeline take of the width and the height of a window of this logical size.
pub(crate) fn margins(window: Vec2) -> Vec2 {
    Vec2::new(WIDTH, (window.y * 0.3).round().clamp(80.0, 172.0))
}

pub(crate) struct Editor {
    pub document: Document,
    pub emitter: usize,
    /// Only the chosen emitter is seen.
    pub is_solo: bool,
    pub backdrop: Option<Backdrop>,
    pub timeline: Timeline,
    shows_handles: bool,
    drag: Option<Drag>,
    /// The keys shown are those that match this, if it is not empty.
    query: String,
    clip: Option<Clip>,
    /// `None` is the effect's own keys.
    tab: Option<Group>,
    dialog: Option<Dialog>,
    /// What to go on with once the edits are saved.
    after_saving: Option<Departure>,
    frames_until_save: Option<u8>,
    export_form: Option<ExportForm>,
    exports: ExportSettings,
    export: Option<Running>,
    thumbnails: Thumbnails,
    requests: Vec<Request>,
}

impl Editor {
    /// Export settings are remembered between runs in `exports_file`.
    pub fn new(document: Document, exports_file: Option<PathBuf>) -> Self {
        Self {
            document,
            emitter: 0,
            is_solo: false,
            backdrop: None,
            timeline: Timeline::default(),
            shows_handles: true,
            drag: None,
            query: String::new(),
            clip: None,
            export_form: None,
            exports: ExportSettings::new(exports_file),
            tab: Some(Group::Emit),
            dialog: None,
            after_saving: None,
            frames_until_save: None,
            export: None,
            thumbnails: Thumbnails::default(),
            requests: Vec::new(),
        }
    }

    pub fn open(&mut self, document: Document) {
        self.close_export_form();
        (self.document, self.emitter, self.is_solo, self.drag) = (document, 0, false, None);
        self.timeline = Timeline::default();
    }

    /// What the preview is to play instead of the document's effect.
    pub fn soloed(&self, effect: &Effect) -> Option<Effect> {
        self.is_solo.then(|| emitters::solo(effect, self.emitter))
    }

    /// Whether the effect ends, and this step is past the end of its timeline.
    pub fn is_past_timeline(&self, step: u64) -> bool {
        let effect = self.document.effect();
        !effect.is_endless() && step > steps_in(schedule::length(effect).into())
    }

    /// How the preview is to be started: as the export that is being set up will be.
    pub fn aim(&self) -> Aim {
        self.export_form.as_ref().map(|form| form.options.aiming.aim()).unwrap_or_default()
    }

    /// Returns whether it was open.
    pub fn close_export_form(&mut self) -> bool {
        let form = self.export_form.take();
        form.inspect(|form| self.exports.keep(&self.document.source, &form.asked(&self.document))).is_some()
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
        let Some(outcome) = self.export.as_mut().and_then(|running| running.job.outcome()) else { return };
        self.export = None;
        let is_quitting = self.dialog.take_if(|dialog| matches!(dialog, Dialog::Exporting)).is_some();
        match outcome {
            Err(message) if is_shown => self.dialog = Some(Dialog::Fault(message, self.dialog.take().map(Box::new))),
            Err(message) => self.requests.push(Request::Tell(format!("The export failed: {message}"))),
            Ok(exported) => {
                self.requests.push(Request::Tell(format!("{}\n{}", exported.summary, exported.warnings.join("\n"))));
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
