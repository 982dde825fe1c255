//! How the window looks at the particles: the camera, and the switches that change the picture.

use glam::Vec2;

use crate::effect::Look;
use crate::render::camera::{Camera, Viewport};
use crate::render::{Drawing, Picture, View};
use crate::scene::STAGE;

pub(super) struct Scenery {
    pub camera: Camera,
    pub viewport: Viewport,
    pub drawing: Drawing,
    pub view: View,
    pub glow: bool,
    /// A scene's look. It also means that the view is fitted to the scene's stage.
    scene: Option<Look>,
}

impl Scenery {
    pub fn new(viewport: Viewport, drawing: Drawing, scene: Option<Look>) -> Self {
        let mut scenery = Self { camera: Camera::default(), viewport, drawing, view: View::Color, glow: true, scene };
        scenery.reset_view();
        scenery
    }

    fn home(&self) -> Camera {
        self.scene.map_or_else(Camera::default, |_| Camera::framing(Vec2::ZERO, STAGE, self.viewport))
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

    /// Moves on to the next view, and says what it shows.
    pub fn next_view(&mut self) -> &'static str {
        let (view, name) = match self.view {
            View::Color => (View::Luminance, "Luminance only"),
            View::Luminance => (View::Overdraw, "Overdraw: blue 1 layer, green 4, yellow 16, red 64, white 256"),
            View::Overdraw => (View::Color, "Full colour"),
        };
        self.view = view;
        name
    }

    pub fn picture(&self, selected: Look, lead: f32) -> Picture {
        let look = self.scene.unwrap_or(selected).with_glow(self.glow);
        Picture {
            camera: self.camera,
            lead,
            drawing: self.drawing,
            view: self.view,
            dither: true,
            ..Picture::new(self.viewport, look)
        }
    }
}
