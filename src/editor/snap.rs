//! Rounds what a drag sets.

use glam::{Vec2, Vec3};

use crate::effect::parts::FAR;
use crate::effect::values::Span;

/// Above this zoom, lengths are rounded to tenths.
const CLOSE_ZOOM: f32 = 3.0;

/// What a drag rounds lengths and angles to.
#[derive(Clone, Copy)]
pub(crate) struct Snap {
    pub(super) length: f32,
    pub(super) degrees: f32,
}

impl Snap {
    pub fn new(is_coarse: bool, zoom: f32) -> Self {
        let fine = if zoom > CLOSE_ZOOM { 0.1 } else { 1.0 };
        if is_coarse { Self { length: 10.0 * fine, degrees: 15.0 } } else { Self { length: fine, degrees: 1.0 } }
    }

    pub(super) fn length(self, length: f32) -> f32 {
        // Adding zero turns -0 into 0, here and below, so that no file gets a "-0".
        ((length / self.length).round() / self.length.recip()).clamp(-FAR, FAR) + 0.0
    }

    pub(super) fn angle(self, degrees: f32) -> f32 {
        (degrees / self.degrees).round() * self.degrees + 0.0
    }

    /// Rounds a point in the plane, and keeps the z of `old`.
    pub(super) fn place(self, at: Vec2, old: Vec3) -> Vec3 {
        at.map(|length| self.length(length)).extend(old.z)
    }
}

pub(super) fn heading(degrees: f32) -> Vec3 {
    Vec2::from_angle(degrees.to_radians()).extend(0.0)
}

/// Scales a span so that its maximum is `most`.
pub(super) fn rescaled(span: Span, most: f32, snap: Snap) -> Span {
    let least = if span.max > 0.0 { snap.length(span.min * most / span.max) } else { most };
    Span::new(least.min(most), most)
}
