//! The sandbox without a window.

mod aiming;
mod bodies;
mod comparing;
mod devices;
mod documents;
#[cfg(feature = "editor")]
mod editing;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod frames;
mod input;
mod layout;
mod matter;
mod past;
#[cfg(feature = "editor")]
mod recovery;
mod worlds;

use std::fs;
use std::path::Path;
use std::time::Instant;

use glam::Vec2;

use super::WindowOptions;
use crate::gpu::canvas::Canvas;
use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::{Choice, Sandbox, actions, loading};
use crate::testing::eventually;
use crate::workers::Config;

fn sandbox(config: Config) -> Sandbox {
    Sandbox::new(&WindowOptions::new(Vec::new(), config)).unwrap()
}

/// Saves as many text editors do, by putting a new file in the old one's place.
fn save_by_renaming(path: &Path, text: &str) {
    let draft = path.with_extension("toml~");
    fs::write(&draft, text).unwrap();
    // Wine refuses to replace a file while the sandbox is reading it.
    eventually(|| fs::rename(&draft, path).is_ok());
}

/// With no editor to ask about unsaved edits, every choice of an effect is granted.
impl Sandbox {
    fn grant(&mut self, choice: Option<Choice>) {
        if let Some(Choice(index)) = choice {
            self.library.select(index);
        }
    }

    fn act(&mut self, action: Action) {
        let choice = actions::act(action, self);
        self.grant(choice);
    }

    fn press(&mut self, kind: DragKind) {
        if let Some(action) = actions::press(kind, self) {
            self.act(action);
        }
    }

    fn click(&mut self, x: f32, y: f32) {
        self.point_at(Vec2::new(x, y));
        self.press(DragKind::Paint);
        self.release();
    }

    /// Runs a frame, and returns what the HUD says.
    fn read_hud(&mut self) -> String {
        while let Some(loaded) = loading::next_loaded(self) {
            let choice = loading::accept(loaded, self);
            self.grant(choice);
        }
        let (now, mut canvas) = (Instant::now(), Canvas::new(1.0));
        self.update(now, |_| true).unwrap();
        self.hud.meter.count_frame(now);
        canvas.begin(1.0);
        self.paint(&mut canvas, self.view.viewport.logical_size(), now);
        canvas.transcript
    }

    #[track_caller]
    fn wait_for_hud(&mut self, text: &str) {
        eventually(|| self.read_hud().contains(text));
    }

    /// Takes so many steps of a paused sandbox, with a frame after each.
    fn play(&mut self, steps: u64) {
        for _ in 0..steps {
            self.settle();
            self.player.simulation.after(1);
        }
        self.settle();
    }

    fn hash(&mut self) -> u64 {
        self.settle();
        self.player.simulation.hash()
    }

    /// Runs frames until the workers have dealt with every command, and taken any single steps.
    fn settle(&mut self) {
        eventually(|| {
            self.read_hud();
            self.is_settled() && !(self.player.playback.is_paused() && self.player.is_moving())
        });
    }
}
