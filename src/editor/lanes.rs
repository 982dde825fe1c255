//! The part of the timeline that runs along time: the ruler, and each emitter's bars and grips.

use egui::{Align2, Color32, CursorIcon, FontId, Rangef, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use super::schedule::{self, Grip};
use crate::effect::emitter::Emitter;
use crate::math::{STEP_SECONDS, steps_in};

pub(super) const ROW_HEIGHT: f32 = 18.0;
pub(super) const GRIP_RADIUS: f32 = 7.0;
const MOST_BURSTS_SHOWN: usize = 300;
pub(super) const PLAYHEAD: Color32 = Color32::from_rgb(110, 190, 255);
/// The ruler takes the shortest of these intervals, in seconds, that keeps its ticks `LEAST_TICK_GAP` pixels apart.
const TICK_INTERVALS: [f32; 7] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0];
const LONGEST_TICK_INTERVAL: f32 = 10.0;
const LEAST_TICK_GAP: f32 = 48.0;
/// What a drag rounds times to, in seconds. Shift makes it coarse.
const FINE_NOTCH: f32 = 0.01;
const COARSE_NOTCH: f32 = 0.1;

#[derive(Default)]
pub(crate) struct TimeLanes {
    /// The steps between which the preview goes round.
    pub range: Option<[u64; 2]>,
    /// The seconds shown, which hold still during a drag.
    pub(super) length: f32,
    /// A grip that is being dragged, with its emitter as it was.
    held: Option<(Grip, Emitter)>,
    /// The end of the loop that is being dragged, as an index into `range`.
    held_end: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub across: Rangef,
    pub length: f32,
}

impl Axis {
    fn x(self, seconds: f32) -> f32 {
        egui::lerp(self.across, (seconds / self.length).min(1.0))
    }

    fn seconds(self, pixels: f32) -> f32 {
        pixels / self.across.span() * self.length
    }

    fn step_at(self, x: f32) -> u64 {
        steps_in(self.seconds(self.across.clamp(x) - self.across.min).into())
    }

    pub fn x_of_step(self, step: u64) -> f32 {
        self.x(step as f32 * STEP_SECONDS)
    }
}

fn press_origin(ui: &Ui) -> Option<egui::Pos2> {
    ui.input(|input| input.pointer.press_origin())
}

impl TimeLanes {
    /// Dragging an end of the loop moves that end. A press anywhere else scrubs, and returns the step to seek.
    pub(super) fn ruler(&mut self, ui: &mut Ui, axis: Axis) -> Option<u64> {
        let (strip, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let rect = Rect::from_x_y_ranges(axis.across.expand(GRIP_RADIUS), strip.y_range());
        let response =
            ui.interact(rect, ui.scope_id().with("ruler"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
        // A press that ends within its frame, as a touchpad's tap may, starts no drag.
        let is_tap = ui.input(|input| input.pointer.primary_pressed() && input.pointer.primary_released());
        let mut sought = if is_tap { response.hover_pos().map(|at| axis.step_at(at.x)) } else { None };
        if response.drag_started()
            && let Some(origin) = press_origin(ui)
        {
            let is_near = |&step: &u64| (axis.x_of_step(step) - origin.x).abs() <= GRIP_RADIUS;
            self.held_end = self.range.and_then(|range| range.iter().rposition(is_near));
        }
        let has_moved = response.drag_started() || response.drag_delta().x != 0.0;
        if has_moved && let Some(at) = response.interact_pointer_pos() {
            match (&mut self.range, self.held_end, axis.step_at(at.x)) {
                (Some([start, end]), Some(0), step) => *start = step.min(*end - 1),
                (Some([start, end]), Some(_), step) => *end = step.max(*start + 1),
                (.., step) => sought = Some(step),
            }
        }
        self.paint_ruler(ui, axis, strip);
        sought
    }

    fn paint_ruler(&self, ui: &Ui, axis: Axis, strip: Rect) {
        let painter = ui.painter();
        painter.rect_filled(Rect::from_x_y_ranges(axis.across, strip.y_range()), 2.0, ui.visuals().extreme_bg_color);
        if let Some([start, end]) = self.range.map(|range| range.map(|step| axis.x_of_step(step))) {
            painter.rect_filled(
                Rect::from_x_y_ranges(start..=end, strip.y_range()),
                2.0,
                PLAYHEAD.gamma_multiply(0.25),
            );
            for x in [start, end] {
                painter.vline(x, strip.y_range(), Stroke::new(4.0, Color32::WHITE));
            }
        }
        let shortest_tick = axis.seconds(LEAST_TICK_GAP);
        let tick = TICK_INTERVALS.into_iter().find(|&tick| tick >= shortest_tick).unwrap_or(LONGEST_TICK_INTERVAL);
        for seconds in (0..).map(|count| count as f32 * tick).take_while(|&seconds| seconds < axis.length - tick / 2.0)
        {
            let x = axis.x(seconds);
            let text = (seconds * 100.0).round() / 100.0;
            painter.vline(x, strip.center().y..=strip.bottom(), Stroke::new(1.0, Color32::GRAY));
            painter.text(
                pos2(x + 4.0, strip.center().y),
                Align2::LEFT_CENTER,
                text,
                FontId::proportional(10.0),
                Color32::GRAY,
            );
        }
    }

    pub(super) fn drag(&mut self, ui: &Ui, response: Response, axis: Axis, emitter: &mut Emitter) {
        let grip_at = |emitter: &Emitter, x: f32| {
            let distances = schedule::grips(emitter, axis.length).map(|(grip, time)| (grip, (axis.x(time) - x).abs()));
            distances
                .filter(|near| near.1 <= GRIP_RADIUS)
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(Grip::Delay, |near| near.0)
        };
        let origin = press_origin(ui);
        let pointer = response.interact_pointer_pos();
        if response.drag_started()
            && let Some(origin) = origin
        {
            self.held = Some((grip_at(emitter, origin.x), emitter.clone()));
        }
        if response.dragged()
            && let Some((grip, before)) = &self.held
            && let Some(origin) = origin
            && let Some(at) = pointer
        {
            emitter.clone_from(before);
            let notch = if ui.input(|input| input.modifiers.shift) { COARSE_NOTCH } else { FINE_NOTCH };
            grip.drag(emitter, axis.seconds(at.x - origin.x), axis.length, notch);
        } else if response.double_clicked()
            && emitter.burst.is_some()
            && let Some(at) = pointer
        {
            emitter.interval = Some(0.0);
            Grip::Interval.drag(emitter, axis.seconds(at.x - axis.x(emitter.delay.min)), axis.length, FINE_NOTCH);
        } else if let Some(at) = response.hover_pos() {
            let grip = grip_at(emitter, at.x);
            let cursor = if grip == Grip::Delay { CursorIcon::Grab } else { CursorIcon::ResizeHorizontal };
            response.on_hover_cursor(cursor).on_hover_text_at_pointer(grip.hint());
        }
    }
}

/// Draws a bar while the emitter emits, a thinner bar while its particles last, and a dot for each burst.
pub(super) fn paint_times(ui: &Ui, axis: Axis, down: Rangef, emitter: &Emitter, color: Color32) {
    let painter = ui.painter();
    let [start, stop, end] = schedule::times(emitter);
    let bar = |from, to, inset| Rect::from_x_y_ranges(axis.x(from)..=axis.x(to), down.shrink(inset));
    painter.rect_filled(bar(start, end, 7.0), 2.0, color.gamma_multiply(0.4));
    painter.rect_filled(
        bar(start, stop, 4.0),
        2.0,
        color.gamma_multiply(if emitter.rate.is_some() { 0.9 } else { 0.4 }),
    );
    let bursts = match (emitter.burst, emitter.interval) {
        (None, _) => 0,
        (Some(_), None) => 1,
        (Some(_), Some(_)) => MOST_BURSTS_SHOWN,
    };
    for count in 0..bursts {
        let time = start + emitter.interval.unwrap_or(0.0) * count as f32;
        let is_shown = time <= axis.length && (time < stop || time == start);
        if !is_shown {
            break;
        }
        painter.circle(pos2(axis.x(time), down.center()), 5.0, color, Stroke::new(1.0, Color32::BLACK));
    }
    for (grip, time) in schedule::grips(emitter, axis.length) {
        if matches!(grip, Grip::Duration | Grip::Life) {
            painter.vline(axis.x(time), down.shrink(3.0), Stroke::new(2.0, Color32::from_gray(220)));
        }
    }
}
