//! A thread comparison in the window: its progress, then its bars.

use glam::Vec2;

use super::style::{ACCENT, COOL, DIM, Grouped, LINE, MARGIN, PADDING, TEXT, TRACK, panel, wrapped};
use crate::bench::Report;
use crate::render::canvas::{Canvas, Rect};

const WIDEST: f32 = 600.0;
const BAR: f32 = 12.0;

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

pub(crate) fn results(canvas: &mut Canvas, area: Vec2, title: &str, report: &Report) {
    let verdict = &report.verdict.text;
    let lines = |characters| 5 + report.rows.len() + wrapped(verdict, characters).count();
    let (Rect { corner: mut pen, size }, characters) = centred(canvas, area, lines);
    canvas.text(pen, TEXT, format_args!("{title:.characters$}"));
    pen.y += 1.5 * LINE;

    let (labels, figures) = (8.0 * canvas.cell().x, 8.0 * canvas.cell().x);
    let half = (size.x - labels) / 2.0;
    canvas.text(pen, DIM, "threads");
    for (column, (heading, color)) in [("frames a second", COOL), ("steps a second", ACCENT)].into_iter().enumerate() {
        let rates = report.rows.iter().map(|row| if column == 0 { row.fps } else { 1e3 / row.step_ms });
        let best = rates.clone().fold(0.0, f64::max);
        let left = pen.x + labels + column as f32 * half;
        canvas.text(Vec2::new(left, pen.y), color, heading);
        for (row, rate) in rates.enumerate() {
            let (y, length) = (pen.y + (row + 1) as f32 * LINE, (rate / best) as f32 * (half - figures));
            canvas.fill(Rect::new(left, y + 2.0, length, BAR), 2.0, color);
            canvas.text(Vec2::new(left + length + 6.0, y), TEXT, Grouped(rate.round() as u64));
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
