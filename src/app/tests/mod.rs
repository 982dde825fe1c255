//! The sandbox without a window.

mod aiming;
mod devices;
#[cfg(feature = "editor")]
mod editing;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod frames;
mod input;
#[cfg(feature = "editor")]
mod recovery;
mod worlds;

use std::time::Instant;

use glam::{UVec2, Vec2};

use super::{Options, Show};
use crate::app::input::gesture::DragKind;
use crate::app::sandbox::Sandbox;
use crate::format::Source;
use crate::render::canvas::Canvas;
use crate::render::{Drawing, PointsOn};
use crate::sim::Config;
use crate::testing::eventually;

fn options(effects: Vec<Source>, config: Config) -> Options {
    Options {
        effects,
        y_axis: None,
        config,
        show: Show::Nothing,
        size: UVec2::new(1280, 720),
        vsync: false,
        hud: true,
        drawing: Drawing::Sprites,
        points_on: PointsOn::Auto,
        quality: None,
        frames: None,
        record: None,
        recovery_folder: None,
    }
}

fn sandbox(config: Config) -> Sandbox {
    Sandbox::new(&options(Vec::new(), config)).unwrap()
}

impl Sandbox {
    fn click(&mut self, x: f32, y: f32) {
        self.point_at(Vec2::new(x, y));
        self.press(DragKind::Paint);
        self.release();
    }

    /// Runs a frame, and returns what the HUD says.
    fn read_hud(&mut self) -> String {
        while let Some(loaded) = self.next_loaded() {
            self.accept(loaded);
        }
        let (now, mut canvas) = (Instant::now(), Canvas::new(1.0));
        self.update(now, |_| true).unwrap();
        self.hud.meter.count_frame(now);
        self.paint(&mut canvas, self.view.viewport.logical_size(), now);
        canvas.transcript
    }

    #[track_caller]
    fn wait_for_hud(&mut self, text: &str) {
        eventually(|| self.read_hud().contains(text));
    }

    /// Runs frames until the workers have dealt with every command.
    fn settle(&mut self) {
        eventually(|| {
            self.read_hud();
            self.is_settled()
        });
    }
}
