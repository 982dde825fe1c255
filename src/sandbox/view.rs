//! How the window looks at the particles: the camera, and the switches that change the picture.

use glam::Vec2;

use super::options::{Show, WindowOptions};
use crate::draw::Backdrop;
use crate::draw::camera::{Camera, Viewport};
use crate::draw::{Drawing, Picture, View};
use crate::effect::Look;
use crate::gpu::Painters;

pub(crate) struct ViewSettings {
    pub camera: Camera,
    pub viewport: Viewport,
    pub drawing: Drawing,
    pub painters: Painters,
    pub shows: View,
    pub glow: bool,
    pub backdrop: Option<Backdrop>,
    /// Takes the place of the selected effect's look.
    pub fixed_look: Option<Look>,
    /// What the editor takes of the width and the height, in logical pixels.
    margins: Vec2,
    /// What a scene fills.
    stage: Option<Vec2>,
}

impl ViewSettings {
    pub fn new(options: &WindowOptions) -> Self {
        let mut settings = Self {
            camera: Camera::default(),
            viewport: Viewport { size: options.size, scale: 1.0 },
            drawing: options.drawing,
            painters: options.painters,
            shows: View::Color,
            glow: options.glow,
            backdrop: None,
            margins: Vec2::ZERO,
            fixed_look: match &options.show {
                Show::Scene(workload) | Show::Replay(workload, _) => Some(workload.effect.about.look),
                Show::Nothing => None,
            },
            stage: if let Show::Scene(workload) = &options.show { Some(workload.stage) } else { None },
        };
        settings.reset_view();
        settings
    }

    fn home(&self) -> Camera {
        let mut camera =
            self.stage.map_or_else(Camera::default, |stage| Camera::framing(Vec2::ZERO, stage, self.viewport));
        camera.pan(self.margins / 2.0 * self.viewport.scale, Vec2::ZERO, self.viewport);
        camera
    }

    /// Keeps the middle of the view in the middle of what they leave.
    #[cfg(feature = "editor")]
    pub fn set_margins(&mut self, margins: Vec2) {
        let (untouched, moved) = (self.camera == self.home(), margins - std::mem::replace(&mut self.margins, margins));
        self.camera.pan(moved / 2.0 * self.viewport.scale, Vec2::ZERO, self.viewport);
        if untouched {
            self.reset_view();
        }
    }

    pub fn reset_view(&mut self) {
        self.camera = self.home();
    }

    pub fn resize(&mut self, viewport: Viewport) {
        let untouched = self.camera == self.home();
        self.viewport = viewport;
        if untouched {
            self.reset_view();
        }
    }

    /// Says how it now stands.
    pub fn toggle_glow(&mut self) -> &'static str {
        self.glow = !self.glow;
        if self.glow { "Bloom and tone mapping on" } else { "Bloom and tone mapping off" }
    }

    /// Moves on to the next view, and says what it shows.
    pub fn next_view(&mut self) -> &'static str {
        let (view, name) = match self.shows {
            View::Color => (View::Luminance, "Luminance only"),
            View::Luminance => (View::Overdraw, "Overdraw: blue 1 layer, green 4, yellow 16, red 64, white 256"),
            View::Overdraw => (View::Color, "Full colour"),
        };
        self.shows = view;
        name
    }

    pub fn picture(&self, look: Look, lead: f32) -> Picture {
        Picture {
            camera: self.camera,
            lead,
            is_live: true,
            drawing: if self.backdrop.is_some() { Drawing::Sprites } else { self.drawing },
            is_transparent: self.backdrop.is_some(),
            view: self.shows,
            dither: true,
            ..Picture::new(self.viewport, look.with_glow(self.glow))
        }
    }
}
