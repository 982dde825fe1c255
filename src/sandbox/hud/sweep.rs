//! A thread comparison in the window: its progress, then its bars.

use glam::Vec2;

use super::style::{ACCENT, COOL, DIM, LINE, MARGIN, PADDING, TEXT, TRACK, panel, wrapped};
use crate::commands::bench::{ComparisonReport, Row};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect};

const WIDEST: f32 = 680.0;
const BAR: f32 = 12.0;

/// A heading, a colour, the decimals to show, and a row's figure.
type Bars = (&'static str, Rgba, usize, fn(&Row) -> f64);

const COLUMNS: [Bars; 3] = [
    ("frames a second", TEXT, 0, |row| row.fps),
    ("steps a second", ACCENT, 0, |row| 1e3 / row.step_ms),
    ("workers draw, ms", COOL, 2, |row| row.split_ms.draw),
];

/// Draws the panel and returns the place of its content.
fn centred(canvas: &mut Canvas, area: Vec2, lines: impl Fn(usize) -> usize) -> (Rect, usize) {
    let width = WIDEST.min(area.x - 2.0 * (MARGIN + PADDING));
    let characters = (width / canvas.cell().x) as usize;
    let size = Vec2::new(width, lines(characters) as f32 * LINE);
    let content = Rect { corner: ((area - size) / 2.0).max(Vec2::splat(PADDING)), size };
    panel(canvas, content);
    (content, characters)
}

pub(crate) fn progress(canvas: &mut Canvas, area: Vec2, done: f32) {
    let (Rect { corner, size }, _) = centred(canvas, area, |_| 2);
    canvas.text(corner, TEXT, "Comparing thread counts…  B cancels");
    canvas.fill(Rect::new(corner.x, corner.y + LINE + 3.0, size.x, BAR), 3.0, TRACK);
    canvas.fill(Rect::new(corner.x, corner.y + LINE + 3.0, size.x * done, BAR), 3.0, ACCENT);
}

pub(crate) fn results(canvas: &mut Canvas, area: Vec2, title: &str, report: &ComparisonReport) {
    let verdict = &report.verdict.text;
    let lines = |characters| 5 + report.rows.len() + wrapped(verdict, characters).count();
    let (Rect { corner: mut pen, size }, characters) = centred(canvas, area, lines);
    canvas.text(pen, TEXT, format_args!("{title:.characters$}"));
    pen.y += 1.5 * LINE;

    let (labels, figures) = (8.0 * canvas.cell().x, 8.0 * canvas.cell().x);
    let width = (size.x - labels) / COLUMNS.len() as f32;
    canvas.text(pen, DIM, "threads");
    for (column, (heading, color, digits, figure)) in COLUMNS.into_iter().enumerate() {
        let most = report.rows.iter().map(figure).fold(1e-9, f64::max);
        let left = pen.x + labels + column as f32 * width;
        canvas.text(Vec2::new(left, pen.y), color, heading);
        for (row, value) in report.rows.iter().map(figure).enumerate() {
            let (y, length) = (pen.y + (row + 1) as f32 * LINE, (value / most) as f32 * (width - figures));
            canvas.fill(Rect::new(left, y + 2.0, length, BAR), 2.0, color);
            canvas.text(Vec2::new(left + length + 6.0, y), TEXT, format_args!("{value:.digits$}"));
        }
    }
    for row in &report.rows {
        pen.y += LINE;
        canvas.text(pen, TEXT, format_args!("{:>7}", row.threads));
    }
    pen.y += 1.7 * LINE;
    for line in wrapped(verdict, characters) {
        canvas.text(pen, TEXT, line);
        pen.y += LINE;
    }
    canvas.text(pen + Vec2::Y * 0.4 * LINE, DIM, "B goes back to the sandbox");
}
