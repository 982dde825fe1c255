//! All that the sandbox knows.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::Vec2;

use crate::effect::Effect;
use crate::platform::file_dialog::FileDialog;
use crate::sandbox::files::library::Library;
use crate::sandbox::files::recorder::Recorder;
use crate::sandbox::files::recovery::Recovery;
use crate::sandbox::files::reload::Reloader;
use crate::sandbox::hud_state::Hud;
use crate::sandbox::input::gesture::Gesture;
use crate::sandbox::mode::Mode;
use crate::sandbox::playback::Playback;
use crate::sandbox::view::ViewSettings;
use crate::sandbox::world::document::{Checkpoint, WorldDocument};
use crate::sandbox::world::file::WorldFile;
use crate::sandbox::world::sender::WorldSender;
use crate::sandbox::world::tools::{Tool, ToolUse, Tools};
use crate::workers::{Config, Report, Simulation};

pub(crate) struct Sandbox {
    /// The one that is shown: the sandbox's own, or the editor's preview.
    pub simulation: Simulation,
    pub(super) waiting: Option<Waiting>,
    pub(super) config: Config,
    pub(super) mode: Mode,
    pub playback: Playback,
    /// The round on the GPU, and its number.
    pub shown: Report,
    pub(super) shown_round: Option<u64>,
    pub(super) last_update: Instant,
    pub library: Library,
    pub world: WorldEditing,
    pub files: Files,
    pub view: ViewSettings,
    pub hud: Hud,
    /// In pixels.
    pub(super) pointer: Vec2,
    pub(super) gesture: Option<Gesture>,
    pub(super) pour: Pour,
    /// The result of a replay, for the window to print.
    pub replayed: Option<String>,
}

/// What reads and writes files in the background.
pub(crate) struct Files {
    pub reloader: Reloader,
    pub recorder: Option<Recorder>,
    pub recovery: Option<Recovery>,
    #[cfg(feature = "editor")]
    pub exports: Option<PathBuf>,
    pub(super) dialog: Option<(FileDialog, Purpose)>,
    /// The file whose fault the notice shows.
    pub(super) broken: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Open,
    SaveWorld,
}

pub(crate) struct WorldEditing {
    pub document: WorldDocument,
    pub file: WorldFile,
    pub(super) sender: WorldSender,
    pub tools: Tools,
    pub(super) in_use: Option<ToolUse>,
    pub is_shift_held: bool,
    /// The revision that the recovery folder has, if it has one.
    pub(super) kept: Option<u64>,
}

impl WorldEditing {
    pub(super) fn new(document: WorldDocument) -> std::io::Result<Self> {
        let mut file = WorldFile::default();
        file.saved = Some(document.revision);
        let (sender, tools) = (WorldSender::start()?, Tools { chosen: Tool::Spawn, wall: 0, field: 0 });
        Ok(Self { document, file, sender, tools, in_use: None, is_shift_held: false, kept: None })
    }

    pub(super) fn is_sent(&self) -> bool {
        self.sender.is_done(&self.document)
    }
}

#[derive(Default)]
pub(super) struct Pour {
    /// While it runs, the step from which it may stop.
    pub until: Option<u64>,
    pub is_held: bool,
    /// A basin that has been erased or undone does not come back before the world is cleared.
    pub has_had_basin: bool,
}

/// The sandbox's simulation, with what it was last told.
pub(super) struct Waiting {
    pub simulation: Simulation,
    pub playback: Playback,
    pub shown: Report,
    pub effects: Vec<Arc<Effect>>,
    pub world: Checkpoint,
}
