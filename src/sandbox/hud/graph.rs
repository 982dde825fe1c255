//! The FPS of the last ten seconds or so, with a scale, and a mark wherever the thread count changed.

use std::time::Duration;

use glam::Vec2;

use super::meter::Tally;
use super::style::{ACCENT, ALARM, COOL, DIM, TRACK};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect};

const BARS: usize = 100;
const BAR_TIME: Duration = Duration::from_millis(100);
/// A bar shows as a stutter if one of its frames took so many times as long as their mean.
const STUTTER: u32 = 3;
/// The lowest top of the scale. It doubles until the bars fit.
const LEAST_TOP: f64 = 7.5;
const SCALE_COLUMNS: f32 = 4.5;

#[derive(Clone, Copy, Default)]
struct Bar {
    frames: Tally,
    longest: Duration,
    threads: usize,
}

/// Oldest first.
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
        // The newest bar is not whole yet, and the rest wander by a few per cent around the display's rate.
        let highest = self.0[..BARS - 1].iter().map(fps).fold(0.0, f64::max) / 1.05;
        let top = if highest > 0.0 { LEAST_TOP * (highest / LEAST_TOP).max(1.0).log2().ceil().exp2() } else { 60.0 };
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
            let [red, green, blue, _] = if bar.longest > bar.frames.mean() * STUTTER { ALARM } else { COOL }.0;
            let left = plot.corner.x + index as f32 * width;
            canvas.fill(Rect::new(left, bottom - height, width, height), 0.0, Rgba([red, green, blue, 130]));
        }
        let mut free_from = plot.corner.x + plot.size.x;
        for index in (1..BARS).rev().filter(|&index| ![0, self.0[index].threads].contains(&self.0[index - 1].threads)) {
            let left = plot.corner.x + index as f32 * width;
            canvas.fill(Rect::new(left, plot.corner.y, 1.0, plot.size.y), 0.0, ACCENT);
            if left + 2.0 + canvas.width_of(self.0[index].threads) <= free_from {
                canvas.text(Vec2::new(left + 2.0, bottom - cell.y), ACCENT, self.0[index].threads);
            }
            free_from = left;
        }
    }
}
