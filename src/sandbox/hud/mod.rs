//! What the window says over the particles. Drawing it allocates nothing.
//!
//! Each part draws itself on a [`Canvas`] once a frame. A part that can be clicked remembers its layout until the next
//! frame, so that it can say what is `at` a point.

mod diagnosis;
mod graph;
pub(crate) mod meter;
pub(crate) mod notice;
pub(crate) mod panel;
pub(crate) mod picker;
pub(crate) mod strip;
mod style;
pub(crate) mod sweep;
mod trials;

use std::fmt::Display;

use glam::Vec2;

pub(crate) use self::diagnosis::{Bottleneck, Diagnosis, Status};
use self::style::{ACCENT, DIM, LINE, PADDING, TEXT, panel, wrapped};
pub(crate) use self::style::{OrDash, millis};
use crate::gpu::canvas::{Canvas, Rect};

/// In characters.
const NARROWEST_CAPTION: f32 = 16.0;
/// Hints and questions are centred at this share of the view's height, below the effect in the middle.
const PROMPT_HEIGHT: f32 = 0.6;
/// From a question's title to its first answer, in lines.
const TITLE_LINES: f32 = 1.4;

/// Says what to do, in the middle of the view.
pub(crate) fn hint(canvas: &mut Canvas, area: Vec2) {
    let lines = [
        ("Click anywhere", TEXT),
        ("L has more effects, and worlds to play in", DIM),
        ("B compares thread counts on your scene", DIM),
        ("E designs an effect for your game", DIM),
        ("H lists the keys", DIM),
    ];
    for (row, (text, color)) in lines.into_iter().enumerate() {
        let at = Vec2::new((area.x - canvas.width_of(text)) / 2.0, area.y * PROMPT_HEIGHT + row as f32 * LINE * 1.3);
        canvas.text(at, color, text);
    }
}

/// Lists the controls, in as many columns as the height asks for.
pub(crate) fn help(canvas: &mut Canvas, area: Vec2, controls: &[(&str, &str)]) {
    let widest =
        |part: fn(&(&str, &str)) -> usize| (controls.iter().map(part).max().unwrap_or(0) + 2) as f32 * canvas.cell().x;
    let keys_width = widest(|control| control.0.len());
    let column_width = keys_width + widest(|control| control.1.len());
    let most_rows = (((area.y - 2.0 * PADDING) / LINE) as usize).max(1);
    let columns = controls.len().div_ceil(most_rows);
    let rows = controls.len().div_ceil(columns);
    let size = Vec2::new(columns as f32 * column_width - 2.0 * canvas.cell().x, rows as f32 * LINE);
    let corner = ((area - size) / 2.0).max(Vec2::splat(PADDING));
    panel(canvas, Rect { corner, size });
    for (index, (key, meaning)) in controls.iter().enumerate() {
        let at = corner + Vec2::new((index / rows) as f32 * column_width, (index % rows) as f32 * LINE);
        canvas.text(at, ACCENT, key);
        canvas.text(at + Vec2::X * keys_width, TEXT, meaning);
    }
}

/// Asks something in the middle of the view. Each answer is a key and what it does.
pub(crate) fn question(canvas: &mut Canvas, area: Vec2, title: impl Display + Copy, answers: &[(&str, &str)]) {
    const KEY_COLUMNS: usize = 14;
    let longest_answer = answers.iter().map(|answer| KEY_COLUMNS + answer.1.len()).max().unwrap_or(0);
    let width = canvas.width_of(title).max(longest_answer as f32 * canvas.cell().x);
    let size = Vec2::new(width, (answers.len() as f32 + TITLE_LINES) * LINE);
    let corner = (Vec2::new(0.5, PROMPT_HEIGHT) * area - size / 2.0).max(Vec2::splat(PADDING));
    panel(canvas, Rect { corner, size });
    canvas.text(corner, TEXT, title);
    for (row, (key, meaning)) in answers.iter().enumerate() {
        let at = corner + Vec2::Y * (row as f32 + TITLE_LINES) * LINE;
        let pen = canvas.text(at, ACCENT, format_args!("{key:KEY_COLUMNS$}"));
        canvas.text(pen, TEXT, meaning);
    }
}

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
