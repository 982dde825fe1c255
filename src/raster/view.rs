//! How points are to be shown.

use glam::Mat4;

use crate::effect::{BlendSpace, Look};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Quality {
    Full,
    /// For adapters that draw on the CPU: bloom and tone mapping start off, and are coarser when on
    Cheap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Color,
    Luminance,
    /// How many quads cover each pixel.
    Overdraw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PointView {
    /// World to clip space, with w = 1 where a world unit is `scale` pixels.
    pub projection: Mat4,
    pub scale: f32,
    pub look: Look,
    pub view: View,
    pub quality: Quality,
    pub dither: bool,
    /// The pixels' bytes are blue, green, red and alpha.
    pub is_bgra: bool,
}

impl PointView {
    pub fn blooms(&self) -> bool {
        self.look.bloom > 0.0 && self.view != View::Overdraw
    }

    pub(super) fn blends_light(&self) -> bool {
        self.look.space == BlendSpace::Linear
    }

    /// The fixed point of the 16-bit sums. Bloom and tone mapping see light far above white, so they
    /// trade precision for range.
    pub(super) fn units_per_light(&self) -> f32 {
        if self.look.bloom > 0.0 || self.look.tone_map { 1024.0 } else { 4096.0 }
    }
}
