//! How a game looks at its particles, and the quads that it gets.

use glam::Vec2;

use crate::draw::lens::Projection;
use crate::draw::mesh::{Mesh, Vertex};

/// From the world to the vertices' positions. The default leaves world units as they are, with y up, and shows all layers.
///
/// A view with a number that is not finite, or a size that is negative, shows nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct View {
    centre: Vec2,
    zoom: f32,
    screen: Vec2,
    is_y_down: bool,
    distance: f32,
    pixel_size: f32,
    pub(super) layers: u32,
}

impl Default for View {
    fn default() -> Self {
        Self {
            centre: Vec2::ZERO,
            zoom: 1.0,
            screen: Vec2::ZERO,
            is_y_down: false,
            distance: f32::INFINITY,
            pixel_size: 1.0,
            layers: u32::MAX,
        }
    }
}

impl View {
    /// The point of the world that comes to the origin, or to the middle of the screen.
    pub fn look_at(self, position: [f32; 2]) -> Self {
        Self { centre: position.into(), ..self }
    }

    /// The vertices' units to one of the world.
    pub fn zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    /// Positions count from the top left of a screen of this size, with y down. What is off it is left out.
    pub fn screen(self, size: [f32; 2]) -> Self {
        Self { screen: size.into(), is_y_down: true, ..self }
    }

    /// Positions have y down, for a game that moves its own camera.
    pub fn y_down(self) -> Self {
        Self { is_y_down: true, ..self }
    }

    /// The eye is so many world units in front of the plane z = 0. The sandbox's is 1,400 away. By default depth is ignored.
    pub fn perspective(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// The width of one of the screen's pixels in the vertices' units, if the game scales them. It picks the size of
    /// each sprite's texture, and keeps thin things from flickering.
    pub fn pixel_size(self, size: f32) -> Self {
        Self { pixel_size: size, ..self }
    }

    /// Shows only the layers whose bits are set. Layer `n` is `1 << n`.
    pub fn layers(self, bits: u32) -> Self {
        Self { layers: bits, ..self }
    }

    /// The lens, and the factors from its pixels to the vertices' units. `None` if the view is not valid.
    pub(super) fn projection(&self) -> Option<(Projection, Vec2)> {
        let scale = self.zoom / self.pixel_size;
        let size = self.screen / self.pixel_size;
        let is_finite = self.centre.is_finite() && size.is_finite() && scale.is_finite();
        let is_positive = scale > 0.0 && self.pixel_size > 0.0 && self.distance > 0.0 && size.min_element() >= 0.0;
        if !is_finite || !is_positive {
            return None;
        }
        let to_output = Vec2::new(1.0, if self.is_y_down { 1.0 } else { -1.0 }) * self.pixel_size;
        Some((Projection::looking_at(self.centre, self.distance, scale, size), to_output))
    }
}

/// The quads of one picture. Keep it from frame to frame, so that its memory is used again.
pub struct DrawList {
    pub(super) mesh: Mesh,
}

impl Default for DrawList {
    fn default() -> Self {
        Self { mesh: Mesh::new() }
    }
}

impl DrawList {
    /// Four to a quad. A host with 16-bit indices can cut them at any multiple of four.
    pub fn vertices(&self) -> &[Vertex] {
        self.mesh.vertices()
    }
}
