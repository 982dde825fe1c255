//! What the window says over the particles. Drawing it allocates nothing.
//!
//! Each part draws itself on a [`Canvas`] once a frame. Those that can be clicked keep their places until the next,
//! and say what is `at` a point.

mod figures;
pub(crate) mod meter;
pub(crate) mod notice;
pub(crate) mod picker;
pub(crate) mod strip;
mod style;
pub(crate) mod sweep;

use glam::Vec2;

pub(crate) use self::figures::{Bottleneck, Figures, Known, Status, millis};
use self::style::{ACCENT, DIM, LINE, PADDING, TEXT, panel};
use crate::gpu::canvas::{Canvas, Rect};

/// Says what to do, in the middle of the view.
pub(crate) fn hint(canvas: &mut Canvas, area: Vec2) {
    for (row, (text, color)) in
        [("Click anywhere", TEXT), ("drag to paint · H lists the keys", DIM)].into_iter().enumerate()
    {
        let at = Vec2::new((area.x - canvas.width_of(text)) / 2.0, area.y * 0.6 + row as f32 * LINE * 1.3);
        canvas.text(at, color, text);
    }
}

/// Lists the controls, in as many columns as the height asks for.
pub(crate) fn help(canvas: &mut Canvas, area: Vec2, controls: &[(&str, &str)]) {
    let widest =
        |part: fn(&(&str, &str)) -> usize| (controls.iter().map(part).max().unwrap_or(0) + 2) as f32 * canvas.cell().x;
    let (keys, meanings) = (widest(|control| control.0.len()), widest(|control| control.1.len()));
    let columns = controls.len().div_ceil((((area.y - 2.0 * PADDING) / LINE) as usize).max(1));
    let rows = controls.len().div_ceil(columns);
    let size = Vec2::new(columns as f32 * (keys + meanings) - 2.0 * canvas.cell().x, rows as f32 * LINE);
    let corner = ((area - size) / 2.0).max(Vec2::splat(PADDING));
    panel(canvas, Rect { corner, size });
    for (index, (key, meaning)) in controls.iter().enumerate() {
        let at = corner + Vec2::new((index / rows) as f32 * (keys + meanings), (index % rows) as f32 * LINE);
        canvas.text(at, ACCENT, key);
        canvas.text(at + Vec2::X * keys, TEXT, meaning);
    }
}

/// Asks what to do about work that an earlier sandbox left unsaved.
pub(crate) fn offer(canvas: &mut Canvas, area: Vec2, name: &str) {
    const ANSWERS: [(&str, &str); 3] =
        [("Enter", "restore them"), ("Esc", "ask next time"), ("Shift+Delete", "discard them")];
    let title = format_args!("{name:.40} has unsaved edits from an earlier run");
    let size = Vec2::new(canvas.width_of(title), 4.4 * LINE);
    let corner = (Vec2::new(0.5, 0.6) * area - size / 2.0).max(Vec2::splat(PADDING));
    panel(canvas, Rect { corner, size });
    canvas.text(corner, TEXT, title);
    for (row, (key, meaning)) in ANSWERS.into_iter().enumerate() {
        let pen = canvas.text(corner + Vec2::Y * (row as f32 + 1.4) * LINE, ACCENT, format_args!("{key:14}"));
        canvas.text(pen, TEXT, meaning);
    }
}

/// A quiet line, whose top right corner is at `end`.
pub(crate) fn caption(canvas: &mut Canvas, end: Vec2, text: &str) {
    let size = Vec2::new(canvas.width_of(text), canvas.cell().y);
    let corner = end + Vec2::new(-size.x - PADDING, PADDING / 2.0);
    panel(canvas, Rect { corner, size });
    canvas.text(corner, DIM, text);
}
