//! A message above the strip: news that fades, or a fault that stays until it is mended.

use std::fmt::{Display, Write};
use std::time::{Duration, Instant};

use glam::Vec2;

use super::style::{ALARM, LINE, MARGIN, PADDING, TEXT, panel, wrapped};
use crate::gpu::canvas::{Canvas, Rect};

const MOST_LINES: usize = 8;
const MOST_COLUMNS: f32 = 110.0;
/// News stays for a fixed time, plus a reading time for each byte up to a limit.
const SHORTEST_MILLIS: u64 = 2000;
const MILLIS_PER_BYTE: u64 = 50;
const MOST_TIMED_BYTES: usize = 200;

pub(crate) struct Notice {
    news: String,
    news_until: Instant,
    fault: String,
    has_changed: bool,
}

impl Notice {
    pub fn new() -> Self {
        Self { news: String::with_capacity(1024), news_until: Instant::now(), fault: String::new(), has_changed: false }
    }

    pub fn tell(&mut self, news: impl Display) {
        self.has_changed = true;
        self.news.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.news, "{news}");
        let reading_millis = MILLIS_PER_BYTE * self.news.len().min(MOST_TIMED_BYTES) as u64;
        self.news_until = Instant::now() + Duration::from_millis(SHORTEST_MILLIS + reading_millis);
    }

    /// News that also goes to standard error.
    pub fn warn(&mut self, news: impl Display) {
        log::warn!("{news}");
        self.tell(news);
    }

    /// Shows why something that the person asked for did not happen.
    pub fn report(&mut self, outcome: Result<(), impl Display>) {
        if let Err(error) = outcome {
            self.tell(error);
        }
    }

    pub fn set_fault(&mut self, fault: Option<&dyn Display>) {
        self.has_changed = true;
        self.fault = fault.map(ToString::to_string).unwrap_or_default();
    }

    /// Whether it has changed since this was last asked.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// How long the news has left.
    pub fn fades_in(&self, now: Instant) -> Option<Duration> {
        self.news_until.checked_duration_since(now)
    }

    /// Draws upwards from `bottom`.
    pub fn draw(&self, canvas: &mut Canvas, area: Vec2, mut bottom: f32, now: Instant) {
        let news = if now < self.news_until { &self.news[..] } else { "" };
        let columns = ((area.x - 2.0 * (MARGIN + PADDING)) / canvas.cell().x).min(MOST_COLUMNS) as usize;
        for (text, color) in [(&self.fault[..], ALARM), (news, TEXT)] {
            if text.is_empty() {
                continue;
            }
            let lines = wrapped(text, columns).take(MOST_LINES);
            let width = lines.clone().map(|line| canvas.width_of(line)).fold(0.0, f32::max);
            let height = lines.clone().count() as f32 * LINE - 3.0;
            let corner = Vec2::new((area.x - width) / 2.0, bottom - height - PADDING - 4.0);
            panel(canvas, Rect { corner, size: Vec2::new(width, height) });
            for (row, line) in lines.enumerate() {
                canvas.text(corner + Vec2::Y * (row as f32 * LINE), color, line);
            }
            bottom = corner.y - PADDING;
        }
    }
}
