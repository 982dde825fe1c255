//! The panel under the view: play, scrub and loop the preview, and a row for each emitter.

use egui::{
    Align, Align2, Button, Color32, CursorIcon, FontId, Layout, Rangef, Rect, Response, ScrollArea, Sense, Stroke, Ui,
    pos2, vec2,
};

use super::dialogs::Dialog;
use super::schedule::{self, Grip};
use super::{Editor, Request, controls};
use crate::effect::Effect;
use crate::effect::color::Rgba;
use crate::effect::emitter::Emitter;
use crate::math::{STEP_SECONDS, steps_in};
use crate::render::backdrop::Backdrop;

const NAMES_WIDTH: f32 = 150.0;
const ROW_HEIGHT: f32 = 18.0;
/// Left free at the right, for the rows' scroll bar.
const GUTTER: f32 = 22.0;
const GRIP_REACH: f32 = 7.0;
const MOST_BURSTS_SHOWN: usize = 300;
const CLICKED: Color32 = Color32::from_rgb(226, 150, 56);
const TRIGGERED: Color32 = Color32::from_rgb(150, 130, 240);
const PLAYHEAD: Color32 = Color32::from_rgb(110, 190, 255);

/// Where the preview is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    pub step: u64,
    pub paused: bool,
    pub speed: f32,
    /// Through the life of the chosen emitter's oldest particle.
    pub progress: Option<f32>,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// The steps between which the preview goes round.
    pub range: Option<[u64; 2]>,
    /// The seconds shown, which hold still during a drag.
    length: f32,
    /// A grip that is being dragged, with its emitter as it was.
    held: Option<(Grip, Emitter)>,
    held_end: Option<usize>,
}

#[derive(Clone, Copy)]
struct Axis {
    across: Rangef,
    length: f32,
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

    fn x_of_step(self, step: u64) -> f32 {
        self.x(step as f32 * STEP_SECONDS)
    }
}

fn press_origin(ui: &Ui) -> Option<egui::Pos2> {
    ui.input(|input| input.pointer.press_origin())
}

impl Editor {
    pub(super) fn timeline(&mut self, ui: &mut Ui, effect: &mut Effect, playhead: Playhead) {
        if self.timeline.length == 0.0 || !ui.input(|input| input.pointer.any_down()) {
            self.timeline.length = schedule::length(effect);
        }
        ui.add_space(4.0);
        ui.horizontal(|ui| self.transport(ui, playhead));
        let whole = ui.available_rect_before_wrap();
        let across =
            Rangef::new(whole.left() + NAMES_WIDTH, (whole.right() - GUTTER).max(whole.left() + NAMES_WIDTH + 1.0));
        let axis = Axis { across, length: self.timeline.length };
        ui.spacing_mut().item_spacing.y = 1.0;
        self.ruler(ui, axis);
        ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            effect.emitters.len(),
            |ui, rows| {
                for index in rows {
                    ui.push_id(index, |ui| self.row(ui, axis, effect, index));
                }
            },
        );
        ui.painter().vline(axis.x_of_step(playhead.step), whole.y_range(), Stroke::new(1.5, PLAYHEAD));
    }

    fn transport(&mut self, ui: &mut Ui, playhead: Playhead) {
        for (label, hint, wish) in [
            ("<", "One step back", Request::Seek(playhead.step.saturating_sub(1))),
            (if playhead.paused { "Play" } else { "Pause" }, "Play or pause (Space)", Request::TogglePause),
            (">", "One step on (.)", Request::Seek(playhead.step + 1)),
            (&format!("{}×", playhead.speed), "Slow motion (S)", Request::NextSpeed),
        ] {
            let button = Button::new(label).min_size(vec2(if label.len() > 1 { 46.0 } else { 22.0 }, 0.0));
            self.requests.extend(ui.add(button).on_hover_text(hint).clicked().then_some(wish));
        }
        let range = &mut self.timeline.range;
        if ui
            .selectable_label(range.is_some(), "Loop")
            .on_hover_text("Play only a part; drag its ends on the ruler")
            .clicked()
        {
            *range = range.is_none().then(|| [0, steps_in(f64::from(self.timeline.length) / 2.0)]);
        }
        ui.label(format!("{:.2} s", playhead.step as f32 * STEP_SECONDS));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.backdrop_menu(ui));
    }

    fn backdrop_menu(&mut self, ui: &mut Ui) {
        if let Some(Backdrop::Color(color)) = &mut self.backdrop {
            controls::color(ui, color);
        }
        let menu = ui.menu_button("Backdrop…", |ui| {
            let colour = Some(Backdrop::Color(Rgba([176, 196, 214, 255])));
            for (backdrop, name) in
                [(None, "The effect's own"), (colour, "A colour"), (Some(Backdrop::Checkerboard), "A checkerboard")]
            {
                ui.selectable_value(&mut self.backdrop, backdrop, name);
            }
            if ui.button("A screenshot…").clicked() {
                self.dialog = Some(Dialog::Backdrop(self.image_chooser()));
            }
        });
        menu.response
            .on_hover_text("Shows the effect as a transparent export would look over something. It is not exported");
    }

    /// A press on an end of the loop drags that, and one anywhere else scrubs.
    fn ruler(&mut self, ui: &mut Ui, axis: Axis) {
        let (strip, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let rect = Rect::from_x_y_ranges(axis.across.expand(GRIP_REACH), strip.y_range());
        let response =
            ui.interact(rect, ui.scope_id().with("ruler"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
        let timeline = &mut self.timeline;
        if let Some(origin) = press_origin(ui).filter(|_| response.drag_started()) {
            let is_near = |&step: &u64| (axis.x_of_step(step) - origin.x).abs() <= GRIP_REACH;
            timeline.held_end = timeline.range.and_then(|range| range.iter().rposition(is_near));
        }
        if let Some(at) =
            response.interact_pointer_pos().filter(|_| response.drag_started() || response.drag_delta().x != 0.0)
        {
            match (&mut timeline.range, timeline.held_end, axis.step_at(at.x)) {
                (Some([start, end]), Some(0), step) => *start = step.min(*end - 1),
                (Some([start, end]), Some(_), step) => *end = step.max(*start + 1),
                (.., step) => self.requests.push(Request::Seek(step)),
            }
        }

        let painter = ui.painter();
        painter.rect_filled(Rect::from_x_y_ranges(axis.across, strip.y_range()), 2.0, ui.visuals().extreme_bg_color);
        if let Some([start, end]) = timeline.range.map(|range| range.map(|step| axis.x_of_step(step))) {
            painter.rect_filled(
                Rect::from_x_y_ranges(start..=end, strip.y_range()),
                2.0,
                PLAYHEAD.gamma_multiply(0.25),
            );
            for x in [start, end] {
                painter.vline(x, strip.y_range(), Stroke::new(4.0, Color32::WHITE));
            }
        }
        let tick =
            [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0].into_iter().find(|&tick| tick >= axis.seconds(48.0)).unwrap_or(10.0);
        for seconds in (0..).map(|count| count as f32 * tick).take_while(|&seconds| seconds < axis.length - tick / 2.0)
        {
            let (x, text) = (axis.x(seconds), (seconds * 100.0).round() / 100.0);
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

    fn row(&mut self, ui: &mut Ui, axis: Axis, effect: &mut Effect, index: usize) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let (is_chosen, is_clicked) = (index == self.emitter, effect.starts_at_once(index));
        let (emitter, part) = (&mut effect.emitters[index], |from: f32, to: f32| {
            Rect::from_x_y_ranges(rect.left() + from..=rect.left() + to, rect.y_range())
        });
        ui.painter().rect_filled(
            rect,
            2.0,
            if is_chosen { Color32::from_rgb(52, 46, 44) } else { Color32::from_rgb(26, 28, 40) },
        );

        let is_solo = is_chosen && self.is_solo;
        if toggle(ui, part(0.0, 18.0), "S", is_solo).on_hover_text("Solo: show only this emitter").clicked() {
            (self.emitter, self.is_solo) = (index, !is_solo);
        }
        emitter.muted ^= toggle(ui, part(19.0, 37.0), "M", emitter.muted).on_hover_text("Mute: emit nothing").clicked();
        let name = if emitter.name.is_empty() { format!("#{}", index + 1) } else { emitter.name.clone() };
        let color =
            if emitter.muted { Color32::from_gray(110) } else { Color32::from_gray(if is_chosen { 255 } else { 205 }) };
        let (label, text) = (part(42.0, NAMES_WIDTH - GRIP_REACH), if is_clicked { name } else { format!("» {name}") });
        ui.painter().with_clip_rect(label).text(
            label.left_center(),
            Align2::LEFT_CENTER,
            text,
            FontId::proportional(12.0),
            color,
        );
        let mut label = ui.interact(label, ui.scope_id().with("name"), Sense::CLICK);
        if !is_clicked {
            label = label.on_hover_text("A trigger starts it, and its times count from then");
        }

        let lane = Rect::from_x_y_ranges(axis.across.expand(GRIP_REACH), rect.y_range());
        let response = ui.interact(lane, ui.scope_id().with("lane"), Sense::CLICK | Sense::DRAG);
        if label.clicked() || response.is_pointer_button_down_on() || response.clicked() {
            self.emitter = index;
        }
        self.timeline.drag(ui, response, axis, emitter);
        let color = if is_clicked { CLICKED } else { TRIGGERED };
        paint_times(ui, axis, rect.y_range(), emitter, color.gamma_multiply(if emitter.muted { 0.3 } else { 1.0 }));
    }
}

impl Timeline {
    fn drag(&mut self, ui: &Ui, response: Response, axis: Axis, emitter: &mut Emitter) {
        let grip_at = |emitter: &Emitter, x: f32| {
            let distances = schedule::grips(emitter, axis.length).map(|(grip, time)| (grip, (axis.x(time) - x).abs()));
            distances
                .filter(|near| near.1 <= GRIP_REACH)
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(Grip::Delay, |near| near.0)
        };
        let (origin, pointer) = (press_origin(ui), response.interact_pointer_pos());
        if let Some(origin) = origin.filter(|_| response.drag_started()) {
            self.held = Some((grip_at(emitter, origin.x), emitter.clone()));
        }
        if let (Some((grip, before)), Some(origin), Some(at), true) = (&self.held, origin, pointer, response.dragged())
        {
            emitter.clone_from(before);
            let notch = if ui.input(|input| input.modifiers.shift) { 0.1 } else { 0.01 };
            grip.drag(emitter, axis.seconds(at.x - origin.x), axis.length, notch);
        } else if let Some(at) = pointer.filter(|_| response.double_clicked() && emitter.burst.is_some()) {
            emitter.interval = Some(0.0);
            Grip::Interval.drag(emitter, axis.seconds(at.x - axis.x(emitter.delay.min)), axis.length, 0.01);
        } else if let Some(at) = response.hover_pos() {
            let grip = grip_at(emitter, at.x);
            let cursor = if grip == Grip::Delay { CursorIcon::Grab } else { CursorIcon::ResizeHorizontal };
            response.on_hover_cursor(cursor).on_hover_text_at_pointer(grip.hint());
        }
    }
}

fn toggle(ui: &Ui, rect: Rect, letter: &str, is_on: bool) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(letter), Sense::CLICK);
    let visuals = ui.style().interact_selectable(&response, is_on);
    ui.painter().rect_filled(rect.shrink(1.0), 3.0, visuals.weak_bg_fill);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, letter, FontId::proportional(10.0), visuals.text_color());
    response
}

/// A bar while it emits, a thin one while its particles last, and a dot for each burst.
fn paint_times(ui: &Ui, axis: Axis, down: Rangef, emitter: &Emitter, color: Color32) {
    let (painter, [start, stop, end]) = (ui.painter(), schedule::times(emitter));
    let bar = |from, to, inset| Rect::from_x_y_ranges(axis.x(from)..=axis.x(to), down.shrink(inset));
    painter.rect_filled(bar(start, end, 7.0), 2.0, color.gamma_multiply(0.4));
    painter.rect_filled(
        bar(start, stop, 4.0),
        2.0,
        color.gamma_multiply(if emitter.rate.is_some() { 0.9 } else { 0.4 }),
    );
    let bursts = (0..MOST_BURSTS_SHOWN).map_while(|count| {
        emitter.interval.or((count == 0).then_some(0.0)).map(|interval| start + interval * count as f32)
    });
    for time in
        bursts.take_while(|&time| emitter.burst.is_some() && time <= axis.length && (time < stop || time == start))
    {
        painter.circle(pos2(axis.x(time), down.center()), 5.0, color, Stroke::new(1.0, Color32::BLACK));
    }
    for (_, time) in schedule::grips(emitter, axis.length).filter(|grip| matches!(grip.0, Grip::Duration | Grip::Life))
    {
        painter.vline(axis.x(time), down.shrink(3.0), Stroke::new(2.0, Color32::from_gray(220)));
    }
}
