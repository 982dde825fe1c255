//! The sandbox window. [`sandbox::Sandbox`] is all of its behaviour, and needs no window;
//! `window` feeds it winit's events and gives it a surface.

mod bench_window;
mod controls;
mod display;
mod library;
#[cfg_attr(not(feature = "editor"), path = "no_panel.rs")]
mod panel;
mod pointer;
mod reload;
mod sandbox;
mod scenery;
mod screenshot;
#[cfg(feature = "editor")]
mod studio;
mod sweep;
mod tape;
#[cfg(test)]
mod tests;
mod transport;
mod wakeup;
mod window;

use std::path::PathBuf;

use glam::UVec2;

pub(crate) use self::bench_window::BenchWindow;
pub(crate) use self::window::run;
use crate::format::files::Existing;
use crate::format::{Source, YAxis};
use crate::render::{Drawing, PointsOn, Quality};
use crate::scene::Workload;
use crate::sim::Config;
use crate::sim::report::StateHash;

pub(crate) struct Options {
    pub effects: Vec<Source>,
    pub y_axis: Option<YAxis>,
    pub config: Config,
    pub show: Show,
    /// In logical pixels.
    pub size: UVec2,
    pub vsync: bool,
    pub hud: bool,
    pub drawing: Drawing,
    pub points_on: PointsOn,
    pub quality: Option<Quality>,
    /// Quit after this many frames.
    pub frames: Option<u64>,
    pub record: Option<(PathBuf, Existing)>,
}

/// What the window plays by itself.
pub(crate) enum Show {
    Nothing,
    /// Unpaced, with every frame a new step.
    Scene(Workload),
    /// In real time, with the hash that it should end on.
    Replay(Workload, Option<StateHash>),
}
