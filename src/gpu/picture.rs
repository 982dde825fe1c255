//! How a frame is to be shown.

use super::camera::{Camera, Viewport};
use super::device::Gpu;
use crate::effect::{BlendSpace, Look};
pub(crate) use crate::raster::{Quality, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Drawing {
    /// A textured quad for each particle
    Sprites,
    /// A pixel for each particle: much faster for millions of tiny ones
    Points,
}

/// Who draws points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PointsOn {
    /// The workers on a software adapter, or else the GPU
    Auto,
    /// The GPU, in a compute shader
    Gpu,
    /// The simulation's workers, a band of the picture each
    Workers,
}

impl Quality {
    pub fn suited_to(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::Cheap } else { Self::Full }
    }

    pub(super) fn wgsl(self) -> &'static str {
        if self == Self::Cheap { "const CHEAP = true;" } else { "const CHEAP = false;" }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Picture {
    pub viewport: Viewport,
    pub camera: Camera,
    pub look: Look,
    /// Steps from the state that was taken to the moment to show. The workers' points keep their own time.
    pub lead: f32,
    pub drawing: Drawing,
    pub view: View,
    /// Premultiplied, and without the look's background.
    pub is_transparent: bool,
    /// Towards the edges. Over a game's scene, a halo that reached them would show as a box.
    pub fades_bloom: bool,
    /// Good on a screen, and bad for the size of a file.
    pub dither: bool,
    /// Every sprite is sharp and keeps to whole pixels.
    pub is_pixel_art: bool,
}

impl Picture {
    pub fn new(viewport: Viewport, look: Look) -> Self {
        let camera = Camera::default();
        Self {
            viewport,
            camera,
            look,
            lead: 0.0,
            drawing: Drawing::Sprites,
            view: View::Color,
            is_transparent: false,
            fades_bloom: false,
            dither: false,
            is_pixel_art: false,
        }
    }

    /// Pixels to a world unit, in the focal plane.
    pub(super) fn scale(&self) -> f32 {
        self.viewport.scale * self.camera.zoom
    }

    /// Whether the particles, clipped and over the background, are all that there is to it.
    pub(super) fn needs_no_finish(&self) -> bool {
        self.look == self.look.with_glow(false) && self.view == View::Color && !self.is_transparent
    }

    pub(super) fn blends_light(&self) -> bool {
        self.look.space == BlendSpace::Linear
    }
}
