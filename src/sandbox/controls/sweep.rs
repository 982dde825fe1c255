//! A thread comparison in the window: its progress, its offers for a scene that is too light, and its bars.

use std::fmt::Display;
use std::time::Duration;

use glam::Vec2;

use super::buttons::Buttons;
use crate::commands::bench::ComparisonReport;
use crate::gpu::canvas::{Canvas, Rect};
use crate::sandbox::hud::chip::Chip;
use crate::sandbox::hud::style::{ACCENT, DIM, LINE, MARGIN, PADDING, TEXT, TRACK, opaque_panel, wrapped};
use crate::sandbox::input::keys::Action;

const WIDEST: f32 = 680.0;
const BAR: f32 = 12.0;
const GAP: f32 = 8.0;
const OFFER_KEYS: [char; 3] = ['1', '2', '3'];
/// In characters: the thread count on the left of a bar, and the figures on its right.
const LABEL_COLUMNS: f32 = 8.0;
const FIGURE_COLUMNS: f32 = 38.0;

/// Draws a panel in the middle of the view. Returns the rectangle for its content, and its width in characters. `lines`
/// gives the number of lines at that width.
fn centred(canvas: &mut Canvas, area: Vec2, lines: impl Fn(usize) -> usize) -> (Rect, usize) {
    let width = WIDEST.min(area.x - 2.0 * (MARGIN + PADDING));
    let characters = (width / canvas.cell().x) as usize;
    let size = Vec2::new(width, lines(characters) as f32 * LINE);
    let content = Rect { corner: ((area - size) / 2.0).max(Vec2::splat(PADDING)), size };
    opaque_panel(canvas, content);
    (content, characters)
}

pub(crate) struct SweepPanel {
    pub buttons: Buttons,
}

impl SweepPanel {
    pub fn new() -> Self {
        Self { buttons: Buttons::with_capacity(OFFER_KEYS.len()) }
    }

    pub fn draw_progress(&mut self, canvas: &mut Canvas, area: Vec2, done: f32, pointer: Vec2) {
        let (Rect { corner, size }, _) = centred(canvas, area, |_| 2);
        let chip = Chip { key: Some('B'), name: "Cancel" };
        let button = chip.size(canvas);
        let cancel = Rect { corner: corner + (size - button) * Vec2::new(1.0, 0.5), size: button };
        self.buttons.add(cancel, Action::Sweep);
        chip.draw(canvas, cancel, false, cancel.contains(pointer));

        canvas.text(corner, TEXT, "Comparing thread counts…");
        let width = size.x - button.x - PADDING;
        canvas.fill(Rect::new(corner.x, corner.y + LINE + 3.0, width, BAR), 3.0, TRACK);
        canvas.fill(Rect::new(corner.x, corner.y + LINE + 3.0, width * done, BAR), 3.0, ACCENT);
    }

    /// `frame` is one thread's time for a frame of the scene, unless that is empty.
    pub fn draw_offers<'a>(
        &mut self,
        canvas: &mut Canvas,
        area: Vec2,
        frame: Option<Duration>,
        offers: impl Iterator<Item = &'a str>,
        pointer: Vec2,
    ) {
        let (Rect { corner, .. }, _) = centred(canvas, area, |_| 4);
        canvas.text(corner, TEXT, "This scene is too light for threads to matter.");
        let reason: &dyn Display = match frame {
            Some(frame) => &format_args!("One thread makes a frame of it in {:.1} ms.", frame.as_secs_f64() * 1e3),
            None => &"It has no particles. Click to make some, or:",
        };
        canvas.text(corner + Vec2::Y * LINE, DIM, reason);
        let mut pen = corner + Vec2::Y * 2.4 * LINE;
        for (index, (name, key)) in offers.zip(OFFER_KEYS).enumerate() {
            let chip = Chip { key: Some(key), name };
            let rect = Rect { corner: pen, size: chip.size(canvas) };
            self.buttons.add(rect, Action::Select(index));
            chip.draw(canvas, rect, false, rect.contains(pointer));
            pen.x += rect.size.x + GAP;
        }
    }
}

pub(crate) fn results(canvas: &mut Canvas, area: Vec2, title: &str, report: &ComparisonReport) {
    let verdict = &report.verdict.text;
    let lines =
        |characters| 5 + wrapped(title, characters).count() + report.rows.len() + wrapped(verdict, characters).count();
    let (Rect { corner: mut pen, size }, characters) = centred(canvas, area, lines);
    for line in wrapped(title, characters) {
        canvas.text(pen, TEXT, line);
        pen.y += LINE;
    }
    pen.y += 0.5 * LINE;

    let left = pen.x + LABEL_COLUMNS * canvas.cell().x;
    let right = pen.x + size.x - FIGURE_COLUMNS * canvas.cell().x;
    canvas.text(pen, DIM, "threads");
    canvas.text(Vec2::new(right, pen.y), DIM, "     FPS   gain        step ms draw ms");
    let most = report.rows.iter().map(|row| row.fps).fold(1e-9, f64::max);
    for row in &report.rows {
        pen.y += LINE;
        canvas.text(pen, TEXT, format_args!("{:>7}", row.threads));
        canvas.fill(Rect::new(left, pen.y + 2.0, (row.fps / most) as f32 * (right - left).max(0.0), BAR), 2.0, ACCENT);
        let after = canvas.text(Vec2::new(right, pen.y), TEXT, format_args!("{:>8.1}{:>7.2}", row.fps, row.speedup));
        let after = canvas.text(after, DIM, format_args!(" ±{:<5.2}", row.speedup_margin.unwrap_or(0.0)));
        canvas.text(after, TEXT, format_args!("{:>8.2}{:>8.2}", row.step_ms, row.split_ms.draw));
    }
    pen.y += 1.6 * LINE;
    for line in wrapped(verdict, characters) {
        canvas.text(pen, TEXT, line);
        pen.y += LINE;
    }
    pen.y += 0.4 * LINE;
    canvas.text(pen, DIM, format_args!("Every run did the same work: state hash {}.", report.rows[0].state_hash));
    canvas.text(pen + Vec2::Y * LINE, DIM, "A click or Esc goes back to your scene.");
}
