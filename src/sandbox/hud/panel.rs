//! The panel in the top left corner: the frame rate and what limits it, and the buttons for threads, rewinding and
//! clips.

use std::fmt::{Display, Write};

use glam::Vec2;

use super::chip::Chip;
use super::diagnosis::{Diagnosis, Status};
use super::style::{ACCENT, ALARM, COOL, Counted, DIM, Grouped, LINE, MARGIN, OrDash, PADDING, TEXT, TRACK};
use super::style::{millis, panel, wrapped};
use crate::effect::color::Rgba;
use crate::gpu::canvas::{Canvas, Rect};
use crate::math::STEP_SECONDS;
use crate::sim::Counts;

const COLUMNS: usize = 30;
const SENTENCE_LINES: usize = 3;
const MOST_TABLE_ROWS: usize = 8;
const DETAIL_LINES: usize = 5;
/// In logical pixels.
const GRAPH_HEIGHT: f32 = 32.0;
const BARS_HEIGHT: f32 = 14.0;
const BUTTON_HEIGHT: f32 = 24.0;
const GAP: f32 = 5.0;
const HEADLINE_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Control {
    Threads(isize),
    Compare,
    Details,
    Rewind,
    Bar,
    Clip,
}

pub(crate) struct Figures<'a> {
    pub diagnosis: Diagnosis<'a>,
    pub counts: Counts,
    /// How much of the past is kept, as a share of the rewind bar.
    pub kept: f32,
    /// How far back the picture is, as a share of the rewind bar.
    pub rewound: f32,
    pub clip_percent: Option<u64>,
}

/// The panel remembers where its controls were last drawn.
pub(crate) struct Panel {
    pub rect: Rect,
    pub shows_details: bool,
    controls: Vec<(Rect, Control)>,
    sentence: String,
}

impl Panel {
    pub fn new() -> Self {
        let controls = Vec::with_capacity(8);
        Self { rect: Rect::default(), shows_details: false, controls, sentence: String::with_capacity(256) }
    }

    pub fn hide(&mut self) {
        self.rect = Rect::default();
        self.controls.clear();
    }

    pub fn control_at(&self, point: Vec2) -> Option<Control> {
        self.controls.iter().find(|(rect, _)| rect.contains(point)).map(|(_, control)| *control)
    }

    pub fn place_of(&self, control: Control) -> Option<Rect> {
        self.controls.iter().find(|(_, known)| *known == control).map(|(rect, _)| *rect)
    }

    /// How far along the rewind bar a point is, from 0 at its left end to 1 at its right.
    pub fn share_of_bar(&self, point: Vec2) -> f32 {
        self.place_of(Control::Bar).map_or(1.0, |bar| (point.x - bar.corner.x) / bar.size.x)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, figures: &Figures<'_>, pointer: Option<Vec2>) {
        let Diagnosis { meter, status, .. } = figures.diagnosis;
        let table_rows = meter.trials.rows().count().min(MOST_TABLE_ROWS);
        let mut height =
            (HEADLINE_LINES + SENTENCE_LINES) as f32 * LINE + GRAPH_HEIGHT + 2.0 * BUTTON_HEIGHT + 3.0 * GAP;
        if table_rows > 0 {
            height += (1 + table_rows) as f32 * LINE + GAP;
        }
        if self.shows_details {
            height += DETAIL_LINES as f32 * LINE + BARS_HEIGHT + 2.0 * GAP;
        }
        let corner = Vec2::new(MARGIN + PADDING, MARGIN + PADDING - 2.0);
        let content = Rect { corner, size: Vec2::new(COLUMNS as f32 * canvas.cell().x, height) };
        panel(canvas, content);
        self.rect = content.grown(Vec2::splat(PADDING));
        self.controls.clear();
        self.sentence.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.sentence, "{}", figures.diagnosis);

        let mut rows =
            Rows { canvas, pen: corner, width: content.size.x, pointer, tip: None, controls: &mut self.controls };
        rows.headline(figures);
        let color = match status {
            Status::Behind => ALARM,
            Status::Asleep | Status::Running => DIM,
            _ => ACCENT,
        };
        let place = rows.next(SENTENCE_LINES as f32 * LINE + GAP, "");
        for (row, line) in wrapped(&self.sentence, COLUMNS).take(SENTENCE_LINES).enumerate() {
            rows.canvas.text(place.corner + Vec2::Y * row as f32 * LINE, color, line);
        }
        let place = rows.next(
            GRAPH_HEIGHT,
            "The FPS of the last seconds. A numbered line is a change of the thread count, and red is a stutter",
        );
        meter.graph.draw(rows.canvas, place);
        rows.buttons(figures, self.shows_details);
        if table_rows > 0 {
            rows.table(figures.diagnosis);
        }
        if self.shows_details {
            rows.details(figures);
        }
        if let Some(tip) = rows.tip {
            explain(canvas, self.rect, tip);
        }
    }
}

/// Puts a `tip` under the panel.
fn explain(canvas: &mut Canvas, above: Rect, tip: &str) {
    let lines = wrapped(tip, COLUMNS);
    let corner = above.corner + Vec2::new(PADDING, above.size.y + PADDING);
    let size = Vec2::new(above.size.x - 2.0 * PADDING, lines.clone().count() as f32 * LINE - 3.0);
    panel(canvas, Rect { corner, size });
    for (row, line) in lines.enumerate() {
        canvas.text(corner + Vec2::Y * row as f32 * LINE, TEXT, line);
    }
}

/// Lays the panel's rows out from the top down.
struct Rows<'a> {
    canvas: &'a mut Canvas,
    pen: Vec2,
    width: f32,
    pointer: Option<Vec2>,
    /// The tooltip of the part under the pointer.
    tip: Option<&'static str>,
    controls: &'a mut Vec<(Rect, Control)>,
}

impl Rows<'_> {
    fn is_under_pointer(&mut self, rect: Rect, tip: &'static str) -> bool {
        let is_under = self.pointer.is_some_and(|pointer| rect.contains(pointer));
        if is_under && !tip.is_empty() {
            self.tip = Some(tip);
        }
        is_under
    }

    fn next(&mut self, height: f32, tip: &'static str) -> Rect {
        let rect = Rect { corner: self.pen, size: Vec2::new(self.width, height) };
        self.pen.y += height;
        self.is_under_pointer(rect, tip);
        rect
    }

    fn line(&mut self, left: (Rgba, impl Display), right: (Rgba, impl Display + Copy), tip: &'static str) -> Rect {
        let rect = self.next(LINE, tip);
        self.canvas.text(rect.corner, left.0, left.1);
        self.canvas.text(rect.corner + Vec2::X * (self.width - self.canvas.width_of(right.1)), right.0, right.1);
        rect
    }

    fn button(&mut self, rect: Rect, chip: Chip<'_>, control: Control, is_chosen: bool, tip: &'static str) {
        let is_hovered = self.is_under_pointer(rect, tip);
        chip.draw(self.canvas, rect, is_chosen, is_hovered);
        self.controls.push((rect, control));
    }

    fn headline(&mut self, Figures { diagnosis, counts, .. }: &Figures<'_>) {
        let fps = diagnosis.meter.frames.recent.per_second();
        let first =
            self.line((ACCENT, format_args!("{:.0} FPS", OrDash(fps))), (DIM, ""), "The frames shown each second");
        let threads = Counted(diagnosis.threads as u64, "thread");
        let cores = Counted(diagnosis.cores as u64, "core");
        let tip = "The threads that simulate, and the cores that this machine has for them";
        self.line((TEXT, format_args!("{threads} of {cores}")), (DIM, ""), tip);
        for (place, name, change, tip) in [(2.0, "-", -1, "One thread fewer"), (1.0, "+", 1, "One thread more")] {
            let corner = first.corner + Vec2::new(self.width + GAP - place * (BUTTON_HEIGHT + GAP), 0.0);
            let rect = Rect { corner, size: Vec2::new(BUTTON_HEIGHT, LINE) };
            self.button(rect, Chip { key: None, name }, Control::Threads(change), false, tip);
        }
        let particles = (TEXT, Counted(counts.live, "particle"));
        if counts.refused > 0 {
            let tip =
                "The particles alive. Some have been refused, for want of capacity or of room; Details says how many";
            self.line(particles, (ALARM, "full"), tip);
        } else {
            self.line(particles, (DIM, ""), "The particles alive");
        }
    }

    fn buttons(&mut self, figures: &Figures<'_>, shows_details: bool) {
        let half = Vec2::new((self.width - GAP) / 2.0, BUTTON_HEIGHT);
        self.pen.y += GAP;
        let row = self.next(BUTTON_HEIGHT, "").corner;
        let tip = "Runs this very scene at several thread counts, and then gives it back as it is";
        self.button(
            Rect { corner: row, size: half },
            Chip { key: Some('B'), name: "Compare" },
            Control::Compare,
            false,
            tip,
        );
        let rect = Rect { corner: row + Vec2::X * (half.x + GAP), size: half };
        self.button(rect, Chip { key: Some('I'), name: "Details" }, Control::Details, shows_details, "More figures");

        self.pen.y += GAP;
        let row = self.next(BUTTON_HEIGHT, "").corner;
        let rewind = Chip { key: Some('Z'), name: "Back" };
        let size = Vec2::new(rewind.size(self.canvas).x - GAP, BUTTON_HEIGHT);
        let is_rewinding = matches!(figures.diagnosis.status, Status::Rewinding(_));
        self.button(
            Rect { corner: row, size },
            rewind,
            Control::Rewind,
            is_rewinding,
            "Hold to rewind, and let go to play on from there",
        );
        let clip = Rect { corner: row + Vec2::X * (self.width - size.x), size };
        let tip = "Saves the last ten seconds as a GIF or, with Shift, as an APNG";
        if let Some(percent) = figures.clip_percent {
            self.canvas.fill(clip, 4.0, TRACK);
            self.canvas.fill(Rect { size: size * Vec2::new(percent as f32 / 100.0, 1.0), ..clip }, 4.0, TRACK);
            self.canvas.text(clip.corner + Vec2::new(PADDING, 4.0), ACCENT, format_args!("{percent:>3}%"));
            self.is_under_pointer(clip, "A clip is being saved");
        } else {
            self.button(clip, Chip { key: Some('K'), name: "Clip" }, Control::Clip, false, tip);
        }
        let bar = Rect::new(row.x + size.x + 2.0 * GAP, row.y, self.width - 2.0 * size.x - 4.0 * GAP, BUTTON_HEIGHT);
        self.rewind_bar(bar, figures);
    }

    fn rewind_bar(&mut self, bar: Rect, figures: &Figures<'_>) {
        self.is_under_pointer(bar, "The last ten seconds. Drag to go back, and let go to play on from there");
        self.controls.push((bar, Control::Bar));
        let middle = bar.corner.y + bar.size.y / 2.0;
        let at = |share_back: f32| bar.corner.x + bar.size.x * (1.0 - share_back.min(1.0));
        self.canvas.fill(Rect::new(bar.corner.x, middle - 2.0, bar.size.x, 4.0), 2.0, TRACK);
        self.canvas.fill(Rect::new(at(figures.kept), middle - 2.0, at(0.0) - at(figures.kept), 4.0), 2.0, COOL);
        self.canvas.fill(Rect::new(at(figures.rewound) - 3.0, middle - 7.0, 6.0, 14.0), 3.0, TEXT);
    }

    /// The table of thread counts that were tried. If it is too long, it shows the rows around the present count.
    fn table(&mut self, Diagnosis { meter, threads, .. }: Diagnosis<'_>) {
        const TIP: &str = "What each thread count gave while you last had it. The gain is over the first row, if the scene was much the same. Compare does this on equal work";
        self.pen.y += GAP;
        self.line((DIM, "threads   FPS   gain   step ms"), (DIM, ""), TIP);
        let rows = meter.trials.rows();
        let through_present = rows.clone().take_while(|(known, _)| known.threads <= threads).count();
        for (known, gain) in rows.skip(through_present.saturating_sub(MOST_TABLE_ROWS)).take(MOST_TABLE_ROWS) {
            let color = if known.threads == threads { ACCENT } else { TEXT };
            let row = format_args!("{:>7}{:>6.0}{gain:>7.2}{:>10.2}", known.threads, known.fps(), known.step_ms());
            self.line((color, row), (DIM, ""), TIP);
        }
    }

    fn details(&mut self, Figures { diagnosis, counts, .. }: &Figures<'_>) {
        let meter = diagnosis.meter;
        let times = [
            (
                "step",
                meter.steps,
                ACCENT,
                "The time to move all particles on by a sixtieth of a second. Real time allows 16.7 ms",
            ),
            (
                "drawing",
                meter.drawing,
                COOL,
                "The threads' time on a picture, or on the list that the GPU draws it from",
            ),
            ("GPU", meter.gpu, TEXT, "The graphics card's own time for a frame, where it says"),
        ];
        self.pen.y += GAP;
        for (name, rate, color, tip) in times {
            self.line((DIM, name), (color, format_args!("{:.3} ms", millis(rate.recent.per_second()))), tip);
        }
        let tip = "Particles that the capacity turned away, and matter that found no room";
        self.line((DIM, "refused"), (if counts.refused > 0 { ALARM } else { TEXT }, &Grouped(counts.refused)), tip);
        let in_use = format_args!("{} of {}", diagnosis.threads_used, diagnosis.threads);
        self.line(
            (DIM, "threads at work"),
            (TEXT, in_use),
            "A light step calls in only the threads that it has work for",
        );
        self.pen.y += GAP;
        let place = self
            .next(BARS_HEIGHT, "A bar for each thread: its share of 16.7 ms spent simulating, with its drawing on top");
        draw_loads(self.canvas, place, *diagnosis);
    }
}

fn draw_loads(canvas: &mut Canvas, area: Rect, Diagnosis { meter, status, threads, .. }: Diagnosis<'_>) {
    let pitch = area.size.x / threads as f32;
    let width = if pitch >= 5.0 { pitch - 2.0 } else { pitch };
    for (thread, [simulating, drawing]) in meter.busy[..threads].iter().enumerate() {
        let left = area.corner.x + thread as f32 * pitch;
        canvas.fill(Rect::new(left, area.corner.y, width, area.size.y), 0.0, TRACK);
        if !matches!(status, Status::Asleep | Status::Paused) {
            for (time, color) in [(simulating + drawing, COOL), (*simulating, ACCENT)] {
                let height = (time / STEP_SECONDS * area.size.y).clamp(1.0, area.size.y);
                canvas.fill(Rect::new(left, area.corner.y + area.size.y - height, width, height), 0.0, color);
            }
        }
    }
}
