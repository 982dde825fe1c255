//! The panel of figures in the top left corner.

use std::fmt;

use glam::Vec2;

use super::meter::{HISTORY, Meter};
use super::style::{ACCENT, ALARM, COOL, DIM, Grouped, LINE, MARGIN, PADDING, TEXT, TRACK, panel};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect};
use crate::math::STEP_SECONDS;
use crate::sim::Counts;

const CHARACTERS: f32 = 26.0;
const GRAPH_HEIGHT: f32 = 26.0;
const BARS_HEIGHT: f32 = 14.0;
const GAP: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Asleep,
    Running,
    Slow(f32),
    Paused,
    Behind,
    WarmingUp,
    /// Every frame is a new step, and one side is holding the other back.
    Lockstep(Bottleneck),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bottleneck {
    Simulating,
    WorkersDrawing,
    /// The GPU, or presenting.
    Drawing,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Asleep => f.write_str("workers asleep"),
            Self::Running => f.write_str("in real time"),
            Self::Slow(speed) => write!(f, "slow motion, {speed}×"),
            Self::Paused => f.write_str("paused"),
            Self::Behind => f.write_str("the simulation is behind"),
            Self::WarmingUp => f.write_str("warming up"),
            Self::Lockstep(Bottleneck::Simulating) => f.write_str("limited by simulating"),
            Self::Lockstep(Bottleneck::WorkersDrawing) => f.write_str("limited by workers drawing"),
            Self::Lockstep(Bottleneck::Drawing) => f.write_str("limited by drawing"),
        }
    }
}

pub(crate) struct Figures<'a> {
    pub meter: &'a Meter,
    pub counts: Counts,
    pub workers: usize,
    /// Those that the last step had enough work for.
    pub workers_used: usize,
    pub status: Status,
}

impl Figures<'_> {
    /// Returns where it is.
    pub fn draw(&self, canvas: &mut Canvas) -> Rect {
        let width = CHARACTERS * canvas.cell().x;
        let mut pen = Vec2::new(MARGIN + PADDING, MARGIN + PADDING - 2.0);
        let content =
            Rect { corner: pen, size: Vec2::new(width, 9.0 * LINE + GRAPH_HEIGHT + BARS_HEIGHT + 2.0 * GAP - 2.0) };
        panel(canvas, content);
        let line = |canvas: &mut Canvas,
                    pen: &mut Vec2,
                    label: (Rgba, &dyn fmt::Display),
                    value: (Rgba, &dyn fmt::Display)| {
            canvas.text(*pen, label.0, label.1);
            canvas.text(*pen + Vec2::X * (width - canvas.width_of(value.1)), value.0, value.1);
            pen.y += LINE;
        };

        let fps = self.meter.frames.recent.per_second();
        line(
            canvas,
            &mut pen,
            (TEXT, &format_args!("{:.0} FPS", Known(fps))),
            (DIM, &format_args!("{:.1} ms", millis(fps))),
        );
        self.graph(canvas, Rect { corner: pen, size: Vec2::new(width, GRAPH_HEIGHT) });
        pen.y += GRAPH_HEIGHT + GAP;

        let rate = self.meter.steps.recent.per_second();
        line(canvas, &mut pen, (DIM, &"step"), (TEXT, &format_args!("{:.3} ms", millis(rate))));
        let sustainable = Known(rate.map(|rate| Grouped(rate as u64)));
        line(canvas, &mut pen, (DIM, &"could do"), (ACCENT, &format_args!("{sustainable} steps/s")));
        let [drawing, gpu] = [self.meter.drawing, self.meter.gpu].map(|rate| millis(rate.recent.per_second()));
        line(canvas, &mut pen, (DIM, &"workers draw"), (COOL, &format_args!("{drawing:.3} ms")));
        line(canvas, &mut pen, (DIM, &"GPU"), (TEXT, &format_args!("{gpu:.3} ms")));
        line(canvas, &mut pen, (DIM, &"live"), (TEXT, &Grouped(self.counts.live)));
        let refused = self.counts.refused;
        line(canvas, &mut pen, (DIM, &"refused"), (if refused > 0 { ALARM } else { TEXT }, &Grouped(refused)));
        if (1..self.workers).contains(&self.workers_used) {
            let in_use = format_args!("{} of {}", self.workers_used, self.workers);
            line(canvas, &mut pen, (DIM, &"workers (+ -)"), (TEXT, &in_use));
        } else {
            line(canvas, &mut pen, (DIM, &"workers (+ -)"), (TEXT, &self.workers));
        }
        self.bars(canvas, Rect { corner: pen, size: Vec2::new(width, BARS_HEIGHT) });
        pen.y += BARS_HEIGHT + GAP;

        let color = match self.status {
            Status::Behind => ALARM,
            Status::Asleep | Status::Running => DIM,
            _ => ACCENT,
        };
        canvas.text(pen, color, self.status);
        content.grown(Vec2::splat(PADDING))
    }

    fn graph(&self, canvas: &mut Canvas, area: Rect) {
        let history = &self.meter.history;
        let longest = history.iter().max().map_or(0.0, |time| time.as_secs_f32());
        let usual = self.meter.frames.recent.per_second().map_or(longest, |fps| 1.0 / fps as f32);
        let (top, width) = (longest.clamp(2.0 * usual, 4.0 * usual).max(1e-6), area.size.x / HISTORY as f32);
        canvas.fill(area, 2.0, TRACK);
        for (index, time) in history.iter().map(|time| time.as_secs_f32()).enumerate() {
            let height = (time / top).min(1.0) * area.size.y;
            let bar =
                Rect::new(area.corner.x + index as f32 * width, area.corner.y + area.size.y - height, width, height);
            canvas.fill(bar, 0.0, if time > 2.0 * usual { ALARM } else { COOL });
        }
    }

    /// Each worker's share of the time that a step may take: its simulating, with its drawing on top.
    fn bars(&self, canvas: &mut Canvas, area: Rect) {
        let allowed = match (self.status, self.meter.frames.recent.per_second()) {
            (Status::Lockstep(_), Some(fps)) => 1.0 / fps as f32,
            _ => STEP_SECONDS,
        };
        let pitch = area.size.x / self.workers as f32;
        let width = if pitch >= 5.0 { pitch - 2.0 } else { pitch };
        for (worker, busy) in self.meter.busy[..self.workers].iter().enumerate() {
            let left = area.corner.x + worker as f32 * pitch;
            canvas.fill(Rect::new(left, area.corner.y, width, area.size.y), 0.0, TRACK);
            if !matches!(self.status, Status::Asleep | Status::Paused) {
                for (time, color) in [(busy[0] + busy[1], COOL), (busy[0], ACCENT)] {
                    let height = (time / allowed * area.size.y).clamp(1.0, area.size.y);
                    canvas.fill(Rect::new(left, area.corner.y + area.size.y - height, width, height), 0.0, color);
                }
            }
        }
    }
}

/// A figure, or a dash until there is one.
pub(crate) struct Known<T>(pub Option<T>);

impl<T: fmt::Display> fmt::Display for Known<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(figure) => figure.fmt(f),
            None => f.write_str("-"),
        }
    }
}

pub(crate) fn millis(per_second: Option<f64>) -> Known<f64> {
    Known(per_second.map(|rate| 1e3 / rate))
}
