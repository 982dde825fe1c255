//! The HUD's colours, spacing and ways of writing.

use std::fmt;

use glam::Vec2;

use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect, columns_of};

/// Opaque enough that text stays legible over pure white.
pub(super) const PANEL: Rgba = Rgba([14, 16, 26, 228]);
pub(crate) const HOVERED: Rgba = Rgba([52, 58, 82, 240]);
const RIM: Rgba = Rgba([150, 165, 210, 46]);
pub(crate) const TRACK: Rgba = Rgba([255, 255, 255, 22]);
pub(crate) const TEXT: Rgba = Rgba([236, 239, 247, 255]);
pub(crate) const DIM: Rgba = Rgba([158, 166, 188, 255]);
pub(crate) const ACCENT: Rgba = Rgba([255, 184, 84, 255]);
pub(crate) const COOL: Rgba = Rgba([96, 178, 255, 255]);
pub(super) const ALARM: Rgba = Rgba([255, 122, 112, 255]);

pub(crate) const LINE: f32 = 18.0;
pub(crate) const PADDING: f32 = 10.0;
pub(crate) const MARGIN: f32 = 10.0;
pub(crate) const RADIUS: f32 = 6.0;

/// Draws the background for some content, with padding around it.
pub(crate) fn panel(canvas: &mut Canvas, content: Rect) {
    outlined(canvas, content.grown(Vec2::new(PADDING, PADDING - 2.0)), PANEL);
}

/// Two layers of [`panel`], so that almost nothing shows through.
pub(crate) fn opaque_panel(canvas: &mut Canvas, content: Rect) {
    panel(canvas, content);
    panel(canvas, content);
}

/// A box with a faint rim, which shows on a background of its own colour too.
pub(super) fn outlined(canvas: &mut Canvas, rect: Rect, color: Rgba) {
    canvas.fill(rect, RADIUS, RIM);
    canvas.fill(rect.grown(Vec2::NEG_ONE), RADIUS - 1.0, color);
}

/// A whole number with commas.
pub(super) struct Grouped(pub u64);

impl fmt::Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => write!(f, "{}", self.0),
            _ => write!(f, "{},{:03}", Self(self.0 / 1000), self.0 % 1000),
        }
    }
}

/// Breaks text into lines of at most `width` columns, between words where it can.
pub(crate) fn wrapped(text: &str, width: usize) -> impl Iterator<Item = &str> + Clone {
    text.lines().flat_map(move |mut rest| {
        std::iter::from_fn(move || {
            let mut columns = 0;
            let overflows = |&(at, character): &(usize, char)| {
                columns += columns_of(character) as usize;
                columns > width && at > 0
            };
            let end = match rest.char_indices().find(overflows) {
                Some((limit, _)) => rest[..limit].rfind(' ').filter(|&space| space > 0).unwrap_or(limit),
                None => rest.len(),
            };
            let (line, after) = rest.split_at(end);
            rest = after.trim_start();
            (!line.is_empty()).then_some(line)
        })
    })
}

/// A figure, or a dash until there is one.
pub(crate) struct OrDash<T>(pub Option<T>);

impl<T: fmt::Display> fmt::Display for OrDash<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(figure) => figure.fmt(f),
            None => write!(f, "{:>1$}", "-", f.width().unwrap_or(0)),
        }
    }
}

pub(crate) fn millis(per_second: Option<f64>) -> OrDash<f64> {
    OrDash(per_second.map(|rate| 1e3 / rate))
}

/// A number and what it counts, as in "1 thread" and "2 threads".
pub(super) struct Counted(pub u64, pub &'static str);

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", Grouped(self.0), self.1, if self.0 == 1 { "" } else { "s" })
    }
}
