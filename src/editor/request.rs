//! What the editor asks of the sandbox around it, and what it is told of the preview.

use std::path::PathBuf;
use std::sync::Arc;

use crate::draw::camera::{Camera, Viewport};
use crate::effect::Effect;
use crate::format::Source;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Close,
    /// Any unsaved edits have been saved or given up.
    Leave(Departure),
    /// After Save As the document has a new source, and `left` is what the old one holds.
    Saved {
        left: Box<Effect>,
    },
    /// Go to this step of the preview.
    Seek(u64),
    TogglePause,
    NextSpeed,
    /// Show the pictures of the presets.
    Picker,
    Tell(String),
}

/// Something that would lose unsaved edits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Departure {
    Quit,
    Select(Source),
    Open(PathBuf),
    New,
    /// Open the work that an earlier run left unsaved.
    Restore,
}

/// Where the preview is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    pub step: u64,
    pub paused: bool,
    pub speed: f32,
    /// How far the chosen emitter's oldest particle is through its life, from 0 to 1.
    pub progress: Option<f32>,
}

/// What the preview plays, which may be one emitter alone or the last valid version, and how it is looked at.
pub(crate) struct PreviewScene {
    pub effect: Arc<Effect>,
    pub camera: Camera,
    pub viewport: Viewport,
}
