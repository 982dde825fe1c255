//! What the window is asked to do.

use std::path::PathBuf;

use glam::UVec2;

use crate::commands::scene::Workload;
use crate::draw::Drawing;
use crate::format::guard::Existing;
use crate::format::recording::Ending;
use crate::format::{Source, YAxis};
use crate::gpu::Painters;
use crate::workers::Config;

pub(crate) struct WindowOptions {
    pub effects: Vec<Source>,
    pub y_axis: Option<YAxis>,
    pub config: Config,
    pub show: Show,
    /// In logical pixels.
    pub size: UVec2,
    /// Whether the window shrinks to fit a small monitor.
    pub fits_monitor: bool,
    pub vsync: bool,
    pub hud: bool,
    pub drawing: Drawing,
    pub painters: Painters,
    /// Whether bloom and tone mapping start on.
    pub glow: bool,
    /// Quit after this many frames.
    pub frames: Option<u64>,
    pub record: Option<(PathBuf, Existing)>,
    /// Where unsaved work and export settings are kept, if anywhere.
    pub state_folder: Option<PathBuf>,
}

impl WindowOptions {
    pub const USUAL_SIZE: UVec2 = UVec2::new(1280, 720);

    /// An ordinary window that writes no files.
    #[cfg(any(test, feature = "editor"))]
    pub fn new(effects: Vec<Source>, config: Config) -> Self {
        Self {
            effects,
            y_axis: None,
            config,
            show: Show::Nothing,
            size: Self::USUAL_SIZE,
            fits_monitor: false,
            vsync: false,
            hud: true,
            drawing: Drawing::Sprites,
            painters: Painters::default(),
            glow: true,
            frames: None,
            record: None,
            state_folder: None,
        }
    }
}

/// What the window plays by itself.
pub(crate) enum Show {
    Nothing,
    /// Unpaced, with every frame a new step.
    Scene(Workload),
    /// In real time, with the hashes that it should end on.
    Replay(Workload, Option<Ending>),
}
