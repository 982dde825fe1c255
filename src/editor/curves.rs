//! The curve editor: a small graph in the panel, which opens large in a window of its own.

use egui::{Align2, Color32, DragValue, FontId, Pos2, Rect, Stroke, Ui, vec2};

use super::stops::{self, HANDLE, hundredths};
use super::{controls, easing};
use crate::effect::schema::Key;
use crate::effect::values::{Curve, Segments};

const SMALL_HEIGHT: f32 = 54.0;
const LARGE: egui::Vec2 = vec2(460.0, 260.0);
/// A smooth curve is drawn as so many straight lines.
const LINES: usize = 96;

/// What the panel remembers of one curve.
#[derive(Clone, Copy, Default)]
struct CurveView {
    /// The top of the axis. It grows to hold the stops, and otherwise changes only when the person says so.
    top: f32,
    /// The index of the chosen stop.
    chosen: usize,
    is_large: bool,
}

/// A constant is only a number, until it is given a shape.
pub(super) fn show(ui: &mut Ui, key: &Key, curve: &mut Curve, moment: Option<f32>) {
    let id = ui.scope_id().with("curve");
    let mut view: CurveView = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    if view.top == 0.0 || highest(curve) > view.top {
        view.top = fitting_top(curve, key);
    }
    ui.vertical(|ui| {
        if curve.0.len() > 1 {
            graph(ui, curve, &mut view, SMALL_HEIGHT, moment);
        }
        ui.horizontal(|ui| {
            chosen_stop(ui, key, curve, &mut view);
            ui.toggle_value(&mut view.is_large, "⛶").on_hover_text("Open it large");
        });
    });
    let mut is_open = view.is_large && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    // There it covers the least of the preview.
    let corner = ui.ctx().content_rect().left_bottom();
    let window = egui::Window::new(key.name.replace('_', " "))
        .id(id.with("large"))
        .pivot(egui::Align2::LEFT_BOTTOM)
        .default_pos(corner);
    window.collapsible(false).resizable(false).open(&mut is_open).show(ui.ctx(), |ui| {
        ui.set_width(LARGE.x);
        graph(ui, curve, &mut view, LARGE.y, moment);
        ui.horizontal(|ui| {
            chosen_stop(ui, key, curve, &mut view);
            large_controls(ui, key, curve, &mut view);
        });
    });
    view.is_large = is_open;
    ui.data_mut(|data| data.insert_temp(id, view));
}

fn highest(curve: &Curve) -> f32 {
    curve.0.iter().map(|stop| stop.1).fold(0.0, f32::max)
}

/// A top for the axis that leaves room to drag higher.
fn fitting_top(curve: &Curve, key: &Key) -> f32 {
    (highest(curve).max(1.0) * 1.5).ceil().min(*key.limits.end())
}

fn chosen_stop(ui: &mut Ui, key: &Key, curve: &mut Curve, view: &mut CurveView) {
    view.chosen = view.chosen.min(curve.0.len() - 1);
    controls::drag(ui, key, &mut curve.0[view.chosen].1);
    stops::time_of(ui, curve, view.chosen);
    ui.menu_button("Shape…", |ui| {
        for (name, shape) in easing::SHAPES {
            let sample = easing::curve(shape, &Curve::constant(1.0));
            if stops::entry(ui, name, |ui, rect| paint(ui, rect, &sample, 1.0)) {
                *curve = easing::curve(shape, curve);
            }
        }
    });
}

fn large_controls(ui: &mut Ui, key: &Key, curve: &mut Curve, view: &mut CurveView) {
    let mut is_smooth = curve.1 == Segments::Smooth;
    if ui.add_enabled(curve.0.len() > 1, egui::Checkbox::new(&mut is_smooth, "Smooth")).changed() {
        curve.1 = if is_smooth { Segments::Smooth } else { Segments::Straight };
    }
    ui.label("Up to");
    ui.add(DragValue::new(&mut view.top).range(highest(curve).max(0.01)..=*key.limits.end()).speed(0.02));
    if ui.button("Fit").clicked() {
        view.top = fitting_top(curve, key);
    }
}

fn graph(ui: &mut Ui, curve: &mut Curve, view: &mut CurveView, height: f32, moment: Option<f32>) {
    let (rect, response) = stops::allocate(ui, height);
    let rect = rect.shrink2(vec2(0.0, HANDLE));
    let top = view.top;
    let place = |&(time, value): &(f32, f32)| rect.lerp_inside(vec2(time, 1.0 - value / top));
    let value_at = |at: Pos2| hundredths(((rect.bottom() - at.y) / rect.height()).clamp(0.0, 1.0) * top).min(top);
    let (chosen, dragged) = stops::handle(ui, rect, &response, curve, place, |_, _, at| value_at(at));
    if let Some(at) = dragged {
        curve.0[chosen].1 = value_at(at);
    }
    if response.interact_pointer_pos().is_some() {
        view.chosen = chosen;
    }

    let painter = ui.painter();
    painter.rect_filled(rect.expand(HANDLE), 3.0, ui.visuals().extreme_bg_color);
    if height > SMALL_HEIGHT {
        for quarter in [0.25, 0.5, 0.75] {
            let at = rect.lerp_inside(vec2(quarter, quarter));
            painter.vline(at.x, rect.y_range(), Stroke::new(1.0, Color32::from_gray(32)));
            painter.hline(rect.x_range(), at.y, Stroke::new(1.0, Color32::from_gray(32)));
        }
    }
    if top >= 1.0 {
        painter.hline(rect.x_range(), place(&(0.0, 1.0)).y, Stroke::new(1.0, Color32::from_gray(56)));
    }
    painter.text(rect.right_top(), Align2::RIGHT_TOP, hundredths(top), FontId::proportional(10.0), Color32::GRAY);
    stops::mark(ui, rect, moment);
    paint(ui, rect, curve, top);
    for (index, stop) in curve.0.iter().enumerate() {
        painter.circle_filled(place(stop), if index == view.chosen { HANDLE } else { HANDLE - 2.0 }, Color32::WHITE);
    }
}

fn paint(ui: &Ui, rect: Rect, curve: &Curve, top: f32) {
    let lines = if curve.1 == Segments::Smooth { LINES } else { 1 };
    let samples = (0..=lines).map(|line| line as f32 / lines as f32).map(|time| (time, curve.at(time)));
    let mut points: Vec<_> = curve.0.iter().copied().chain(samples).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup();
    let line = points.into_iter().map(|(time, value)| rect.lerp_inside(vec2(time, 1.0 - value / top))).collect();
    ui.painter().line(line, Stroke::new(1.5, ui.visuals().hyperlink_color));
}
