//! How the window looks at the particles: the camera, and the switches that change the picture.

use glam::Vec2;

use super::options::{Show, WindowOptions};
use crate::draw::Backdrop;
use crate::draw::camera::{Camera, LEAST_ZOOM, Viewport};
use crate::draw::{Drawing, Picture, View};
use crate::effect::Look;
use crate::gpu::DrawnBy;

/// What the HUD's rows of buttons take of the top and the bottom, in logical pixels like all these sizes.
const HUD_ROWS: [f32; 2] = [70.0, 38.0];
/// In a window narrower than this, the tools may wrap and take `NARROW_HUD_ROWS`.
const WIDE_WINDOW: f32 = 1200.0;
const NARROW_HUD_ROWS: [f32; 2] = [102.0, 38.0];
/// The gap between a world and the HUD or the window's sides.
const EDGE: f32 = 6.0;
/// What the palette takes of the right.
const PALETTE: f32 = 94.0;

pub(crate) struct ViewSettings {
    pub camera: Camera,
    pub viewport: Viewport,
    pub drawing: Drawing,
    /// Who has drawn the last frame, and the rate that vsync holds frames to. The window sets both.
    pub drawn_by: DrawnBy,
    pub display_fps: Option<f64>,
    pub shows: View,
    pub glow: bool,
    pub backdrop: Option<Backdrop>,
    /// Takes the place of the selected effect's look.
    pub fixed_look: Option<Look>,
    /// What the editor takes of the width and the height, in logical pixels.
    margins: Vec2,
    /// The size of the area that a benchmark scene fills.
    stage: Option<Vec2>,
    /// The least and the greatest corner of the world.
    world: Option<(Vec2, Vec2)>,
    has_hud: bool,
}

impl ViewSettings {
    pub fn new(options: &WindowOptions) -> Self {
        let mut settings = Self {
            camera: Camera::default(),
            viewport: Viewport { size: options.size, scale: 1.0 },
            drawing: options.drawing,
            drawn_by: DrawnBy::Workers,
            display_fps: None,
            shows: View::Color,
            glow: options.glow,
            backdrop: None,
            margins: Vec2::ZERO,
            fixed_look: match &options.show {
                Show::Scene(workload) | Show::Replay(workload, _) => Some(workload.effect.about.look),
                Show::Nothing => None,
            },
            stage: if let Show::Scene(workload) = &options.show { Some(workload.stage) } else { None },
            world: None,
            has_hud: options.hud,
        };
        settings.reset_view();
        settings
    }

    fn home(&self) -> Camera {
        let mut camera = match (self.stage, self.world) {
            (Some(stage), _) => Camera::framing(Vec2::ZERO, stage, self.viewport),
            (None, Some(bounds)) if self.margins == Vec2::ZERO => self.showing(bounds),
            (None, _) => Camera::default(),
        };
        camera.pan(self.margins / 2.0 * self.viewport.scale, Vec2::ZERO, self.viewport);
        camera
    }

    /// The default camera, moved and zoomed out as little as it takes to show a world between the tools and the strip.
    fn showing(&self, (least, greatest): (Vec2, Vec2)) -> Camera {
        let window = self.viewport.logical_size();
        let rows = if window.x >= WIDE_WINDOW { HUD_ROWS } else { NARROW_HUD_ROWS };
        let [top, bottom] = if self.has_hud { rows } else { [0.0; 2] };
        let right = if self.has_hud { PALETTE } else { 0.0 };
        let free_least = Vec2::new(0.0, bottom) + EDGE - window / 2.0;
        let free_greatest = (window / 2.0 - Vec2::new(right, top) - EDGE).max(free_least + 1.0);
        let mut camera = Camera::default();
        camera.zoom = ((free_greatest - free_least) / (greatest - least)).min_element().clamp(LEAST_ZOOM, 1.0);
        let lowest_target = greatest - free_greatest / camera.zoom;
        camera.target = Vec2::ZERO.max(lowest_target).min(least - free_least / camera.zoom).extend(0.0);
        camera
    }

    /// Has the home view show a world with these `bounds`, and goes there unless the person has moved the view.
    pub fn fit_world(&mut self, bounds: Option<(Vec2, Vec2)>) {
        let untouched = self.camera == self.home();
        self.world = bounds;
        if untouched {
            self.reset_view();
        }
    }

    /// Keeps the middle of the view in the middle of the area that the margins leave.
    #[cfg(feature = "editor")]
    pub fn set_margins(&mut self, margins: Vec2) {
        let untouched = self.camera == self.home();
        let moved = margins - self.margins;
        self.margins = margins;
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

    /// Returns a message that names the new setting.
    pub fn toggle_glow(&mut self) -> &'static str {
        self.glow = !self.glow;
        if self.glow { "Bloom and tone mapping on" } else { "Bloom and tone mapping off" }
    }

    /// Moves on to the next view, and says what it shows.
    pub fn next_view(&mut self) -> &'static str {
        let (view, name) = match self.shows {
            View::Color => (View::Heat, "Heat: blue 0 °C, purple 20, pink 100, orange 400, white 1200"),
            View::Heat => (View::Luminance, "Luminance only"),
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
