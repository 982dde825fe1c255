//! The FPS of the last ten seconds or so, with a scale, and a mark wherever the thread count changed.

use std::time::Duration;

use glam::Vec2;

use super::style::{ACCENT, ALARM, COOL, DIM, TRACK};
use super::tally::Tally;
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect};

const BARS: usize = 100;
const BAR_TIME: Duration = Duration::from_millis(100);
/// A bar shows as a stutter if one of its frames took so many times as long as their mean.
const STUTTER: u32 = 3;
/// The lowest top of the scale. It doubles until the bars fit.
const LEAST_TOP: f64 = 7.5;
const SCALE_COLUMNS: f32 = 4.5;
/// The top of the scale before any frame has been counted.
const EMPTY_TOP: f64 = 60.0;
/// Bars vary by a few per cent around the display's rate, and that must not double the scale.
const OVERSHOOT: f64 = 1.05;
const BAR_ALPHA: u8 = 130;

#[derive(Clone, Copy, Default)]
struct Bar {
    frames: Tally,
    longest: Duration,
    threads: usize,
}

/// The bars, oldest first.
pub(super) struct Graph([Bar; BARS]);

impl Graph {
    pub fn new() -> Self {
        Self([Bar::default(); BARS])
    }

    pub fn add(&mut self, frame: Duration, threads: usize) {
        if self.0[BARS - 1].frames.time >= BAR_TIME || self.0[BARS - 1].threads != threads {
            self.0.rotate_left(1);
            self.0[BARS - 1] = Bar { threads, ..Bar::default() };
        }
        let bar = &mut self.0[BARS - 1];
        bar.frames = bar.frames + Tally { count: 1, time: frame };
        bar.longest = bar.longest.max(frame);
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let fps = |bar: &Bar| bar.frames.per_second().unwrap_or(0.0);
        // The newest bar is still incomplete, so it has no say in the scale.
        let highest = self.0[..BARS - 1].iter().map(fps).fold(0.0, f64::max) / OVERSHOOT;
        let top =
            if highest > 0.0 { LEAST_TOP * (highest / LEAST_TOP).max(1.0).log2().ceil().exp2() } else { EMPTY_TOP };
        let cell = canvas.cell();
        let plot = Rect { size: area.size - Vec2::X * SCALE_COLUMNS * cell.x, ..area };
        let right = plot.corner.x + plot.size.x + cell.x / 2.0;
        let bottom = plot.corner.y + plot.size.y;
        canvas.text(Vec2::new(right, plot.corner.y - 2.0), DIM, top);
        canvas.text(Vec2::new(right, bottom - cell.y + 2.0), DIM, 0);
        canvas.fill(plot, 2.0, TRACK);

        let width = plot.size.x / BARS as f32;
        for (index, bar) in self.0.iter().enumerate() {
            let height = (fps(bar) / top).min(1.0) as f32 * plot.size.y;
            let has_stutter = bar.longest > bar.frames.mean() * STUTTER;
            let [red, green, blue, _] = if has_stutter { ALARM } else { COOL }.0;
            let left = plot.corner.x + index as f32 * width;
            canvas.fill(Rect::new(left, bottom - height, width, height), 0.0, Rgba([red, green, blue, BAR_ALPHA]));
        }
        // Marks are drawn from the right, and each gets its number only if that fits before the next mark.
        let mut free_from = plot.corner.x + plot.size.x;
        for index in (1..BARS).rev() {
            let (before, threads) = (self.0[index - 1].threads, self.0[index].threads);
            if before == 0 || before == threads {
                continue;
            }
            let left = plot.corner.x + index as f32 * width;
            canvas.fill(Rect::new(left, plot.corner.y, 1.0, plot.size.y), 0.0, ACCENT);
            if left + 2.0 + canvas.width_of(threads) <= free_from {
                canvas.text(Vec2::new(left + 2.0, bottom - cell.y), ACCENT, threads);
            }
            free_from = left;
        }
    }
}
