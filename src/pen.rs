//! Draws on the canvas at points of the world. The editor's outlines and the sandbox's markers are drawn with it.

use glam::{Vec2, Vec3};

use crate::draw::camera::{Camera, Viewport};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect};

pub(crate) struct Pen<'a> {
    pub canvas: &'a mut Canvas,
    pub camera: Camera,
    pub viewport: Viewport,
}

impl Pen<'_> {
    /// Where a point is on the canvas, in logical pixels. `None` if the point is behind the camera.
    pub fn to_canvas(&self, point: Vec3) -> Option<Vec2> {
        self.camera.to_pixel(point, self.viewport).map(|pixel| pixel / self.viewport.scale)
    }

    /// The `radius` is in logical pixels, so the disc keeps its size at any zoom.
    pub fn disc(&mut self, centre: Vec3, radius: f32, color: Rgba) {
        if let Some(centre) = self.to_canvas(centre) {
            self.canvas.fill(Rect { corner: centre - radius, size: Vec2::splat(2.0 * radius) }, radius, color);
        }
    }
}
