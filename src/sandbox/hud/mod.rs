//! What the window says over the particles. Drawing it allocates nothing.
//!
//! Each part draws itself on a [`Canvas`] once a frame. A part that can be clicked remembers its layout until the next
//! frame, so that it can say what is `at` a point.

// Each module uses only those in the groups above its own.
mod bottleneck;
pub(super) mod style;
mod tally;

pub(crate) mod chip;
mod graph;
pub(crate) mod notice;
pub(crate) mod picker;
mod trials;

pub(crate) mod meter;

mod diagnosis;

pub(crate) mod panel;

use glam::Vec2;

pub(crate) use self::bottleneck::Bottleneck;
pub(crate) use self::diagnosis::{Diagnosis, Status};
use self::style::{DIM, LINE, PADDING, panel, wrapped};
pub(crate) use self::style::{OrDash, millis};
use crate::gpu::canvas::{Canvas, Rect};

/// In characters.
const NARROWEST_CAPTION: f32 = 16.0;

/// Dim text in a box that hangs from `top`, wraps between `left` and `right`, and is aligned to the right.
pub(crate) fn caption(canvas: &mut Canvas, [left, right]: [f32; 2], top: f32, text: &str) {
    let lines = wrapped(text, ((right - left - 2.0 * PADDING) / canvas.cell().x).max(NARROWEST_CAPTION) as usize);
    let width = lines.clone().map(|line| canvas.width_of(line)).fold(0.0, f32::max);
    let size = Vec2::new(width, (lines.clone().count() - 1) as f32 * LINE + canvas.cell().y);
    let corner = Vec2::new(right - width - PADDING, top + PADDING / 2.0);
    panel(canvas, Rect { corner, size });
    for (row, line) in lines.enumerate() {
        canvas.text(corner + Vec2::Y * row as f32 * LINE, DIM, line);
    }
}
