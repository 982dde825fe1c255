//! The keys of trails and beams. Both are ribbons: chains of segments, each of which holds its own two ends.

use glam::Vec3;

use super::parts::{Blend, FAR};
use super::schema::record;
use super::values::{Curve, Gradient, ImageName, Span};

record! {
    Trail {
        /// How long each part of it lasts.
        life: f32 = 0.3, Look, Seconds 0.001..=1000.0;
        /// Its full width. A range is drawn for each particle.
        width: Span = Span::fixed(10.0), Look, Pixels 0.0..=1e4;
        /// Multiplies the width, from the head to the tail.
        width_curve: Curve = Curve::constant(1.0), Look, Ratio 0.0..=100.0;
        /// Multiply the width by the particle's `size_curve`, as it was at each place.
        scale_with_size: bool = false, Look;
        /// The colour from the head to the tail. If left out, the particle's as it was at each place.
        color: Option<Gradient> = None, Look;
        /// Multiplies the alpha, from the head to the tail.
        opacity: Curve = Curve::constant(1.0), Look, Ratio 0.0..=1.0;
        /// Add light, or cover what is behind. The particle's if left out.
        blend: Option<Blend> = None, Look;
        /// Multiplies the light. The particle's if left out.
        brightness: Option<f32> = None, Look, Ratio 0.0..=1000.0;
        /// A sprite or an image file, with its right side at the head.
        texture: ImageName = ImageName("square".into()), Look;
        /// Repeat the texture at this length. It is stretched if left out.
        tile: Option<f32> = None, Look, Pixels 0.1..=FAR;
        /// The texture's widths a second towards the head, and its heights a second.
        scroll: Vec3 = Vec3::ZERO, Look, Hertz -100.0..=100.0;
    }
}

record! {
    Beam {
        /// The farthest that it strays from the straight line.
        jitter: f32 = 20.0, Look, Pixels 0.0..=FAR;
        /// The straight parts that it is made of.
        segments: u32 = 24, Look, Count 1.0..=256.0;
        /// Branches that leave it and thin out.
        forks: u32 = 0, Look, Count 0.0..=16.0;
        /// How often it takes a new shape. 0 keeps the first.
        rate: f32 = 20.0, Look, Hertz 0.0..=60.0;
        /// Multiplies the width, from the birthplace to the target.
        width_curve: Curve = Curve::constant(1.0), Look, Ratio 0.0..=100.0;
        /// Repeat the sprite at this length. It is stretched if left out.
        tile: Option<f32> = None, Look, Pixels 0.1..=FAR;
        /// The sprite's widths a second towards the birthplace, and its heights a second.
        scroll: Vec3 = Vec3::ZERO, Look, Hertz -100.0..=100.0;
    }
}

impl Beam {
    pub fn segments_per_fork(&self) -> u32 {
        self.segments.div_ceil(3)
    }

    pub fn segments_per_bolt(&self) -> u32 {
        self.segments + self.forks * self.segments_per_fork()
    }
}
