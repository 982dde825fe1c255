//! Stops along a particle's life, dragged by hand: what curves and gradients share, and the gradient editor.

use egui::{Color32, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use super::controls::{self, to_egui};
use super::easing;
use super::lanes::PLAYHEAD;
use crate::effect::color::{ColorSpace, Rgba};
use crate::effect::values::{Gradient, MAX_STOPS, Segments, Stops};

const HINT: &str = "Click to add a stop, drag to move it, right-click to remove it.";
/// The radius of a stop's disc.
pub(super) const HANDLE: f32 = 5.0;
/// How near the pointer must be to a stop to take it.
const PICK_DISTANCE: f32 = 9.0;
const GRADIENT_SLICES: u32 = 64;

pub(super) fn hundredths(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}

pub(super) fn allocate(ui: &mut Ui, height: f32) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width() - 8.0, height), Sense::click_and_drag());
    (rect.shrink2(vec2(HANDLE, 0.0)), response.on_hover_text(HINT))
}

/// Lets the pointer add, choose, move and remove stops. Returns the chosen stop, and the pointer's position if it is
/// dragging that stop.
pub(super) fn handle<T: Copy>(
    ui: &Ui,
    rect: Rect,
    response: &Response,
    stops: &mut Stops<T>,
    place: impl Fn(&(f32, T)) -> Pos2,
    value_at: impl Fn(&Stops<T>, f32, Pos2) -> T,
) -> (usize, Option<Pos2>) {
    let mut chosen = ui.data(|data| data.get_temp(response.id)).unwrap_or(0).min(stops.0.len() - 1);
    let pointer = response.interact_pointer_pos();
    let time_at = |at: Pos2| hundredths(((at.x - rect.left()) / rect.width()).clamp(0.0, 1.0));
    let origin = if response.drag_started() { ui.input(|input| input.pointer.press_origin()) } else { pointer };
    let is_pressed = response.drag_started() || response.clicked() || response.secondary_clicked();
    if is_pressed && let Some(at) = origin {
        let distances = stops.0.iter().map(|stop| place(stop).distance(at)).enumerate();
        match distances.filter(|near| near.1 <= PICK_DISTANCE).min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, _)) if response.secondary_clicked() && stops.0.len() > 1 => {
                stops.0.remove(index);
            }
            Some((index, _)) => chosen = index,
            None if stops.0.len() < MAX_STOPS && !response.secondary_clicked() => {
                chosen = stops.0.partition_point(|stop| stop.0 <= time_at(at));
                stops.0.insert(chosen, (time_at(at), value_at(stops, time_at(at), at)));
            }
            None => {}
        }
    }
    chosen = chosen.min(stops.0.len() - 1);
    let dragged = if response.dragged() { pointer } else { None };
    if let Some(at) = dragged {
        let (least, most) = time_limits(stops, chosen);
        stops.0[chosen].0 = time_at(at).clamp(least, most);
    }
    if let [only] = &mut stops.0[..] {
        // A file gives a constant no time.
        only.0 = 0.0;
        stops.1 = Segments::Straight;
    }
    ui.data_mut(|data| data.insert_temp(response.id, chosen));
    (chosen, dragged)
}

/// A stop cannot pass its neighbours, or leave the range from 0 to 1.
fn time_limits<T>(stops: &Stops<T>, index: usize) -> (f32, f32) {
    let least = index.checked_sub(1).map_or(0.0, |before| stops.0[before].0);
    let most = stops.0.get(index + 1).map_or(1.0, |after| after.0);
    (least, most)
}

/// Shows a control for the chosen stop's time. A constant has no time.
pub(super) fn time_of<T>(ui: &mut Ui, stops: &mut Stops<T>, chosen: usize) {
    if stops.0.len() <= 1 {
        return;
    }
    let (least, most) = time_limits(stops, chosen);
    let mut percent = stops.0[chosen].0 * 100.0;
    let widget = egui::DragValue::new(&mut percent).speed(0.3).max_decimals(1).suffix("%").update_while_editing(false);
    let is_edited = ui.add(widget).on_hover_text("The time of the chosen stop").changed();
    if is_edited && percent.is_finite() {
        stops.0[chosen].0 = (percent / 100.0).clamp(least, most);
    }
}

/// Draws the playhead at a `moment` from 0 to 1.
pub(super) fn mark(ui: &Ui, rect: Rect, moment: Option<f32>) {
    if let Some(moment) = moment {
        let x = rect.lerp_inside(vec2(moment.clamp(0.0, 1.0), 0.0)).x;
        for (width, color) in [(3.0, Color32::from_black_alpha(160)), (1.0, PLAYHEAD)] {
            ui.painter().vline(x, rect.y_range().expand(2.0), Stroke::new(width, color));
        }
    }
}

/// An entry of a menu, with room for a picture that `paint` fills.
pub(super) fn entry(ui: &mut Ui, name: &str, paint: impl FnOnce(&Ui, Rect)) -> bool {
    let button = ui.add(egui::Button::new((egui::Atom::grow(), name)).min_size(vec2(160.0, 22.0)));
    paint(ui, Rect::from_min_size(button.rect.min + vec2(4.0, 3.0), vec2(52.0, 16.0)));
    button.clicked()
}

fn paint_gradient(ui: &Ui, rect: Rect, gradient: &Gradient, space: ColorSpace) {
    ui.painter().rect_filled(rect, 0.0, Color32::BLACK);
    let mut mesh = egui::Mesh::default();
    for slice in 0..=GRADIENT_SLICES {
        let time = slice as f32 / GRADIENT_SLICES as f32;
        let color = to_egui(Rgba::from_unit(gradient.at(time, space)));
        for y in [0.0, 1.0] {
            mesh.colored_vertex(rect.lerp_inside(vec2(time, y)), color);
        }
        if slice > 0 {
            mesh.add_triangle(2 * slice - 2, 2 * slice - 1, 2 * slice);
            mesh.add_triangle(2 * slice - 1, 2 * slice, 2 * slice + 1);
        }
    }
    ui.painter().add(mesh);
}

pub(super) fn gradient(ui: &mut Ui, gradient: &mut Gradient, space: ColorSpace, moment: Option<f32>) {
    ui.vertical(|ui| {
        let (rect, response) = allocate(ui, 20.0);
        let place = |stop: &(f32, Rgba)| pos2(rect.lerp_inside(vec2(stop.0, 0.0)).x, rect.center().y);
        let (chosen, _) =
            handle(ui, rect, &response, gradient, place, |gradient, time, _| Rgba::from_unit(gradient.at(time, space)));
        paint_gradient(ui, rect, gradient, space);
        mark(ui, rect, moment);
        for (index, stop) in gradient.0.iter().enumerate() {
            let radius = if index == chosen { HANDLE + 2.0 } else { HANDLE };
            ui.painter().circle(place(stop), radius + 1.0, Color32::WHITE, Stroke::new(1.5, Color32::BLACK));
            ui.painter().circle_filled(place(stop), radius - 1.5, to_egui(stop.1).to_opaque());
        }

        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.x = 22.0;
            controls::color_and_hex(ui, &mut gradient.0[chosen].1);
            time_of(ui, gradient, chosen);
            ui.menu_button("Shape…", |ui| {
                let eased = easing::SHAPES.map(|(name, shape)| (name, easing::gradient(shape, gradient, space)));
                let listed = easing::GRADIENTS.map(|(name, colors)| (name, easing::listed(colors)));
                for (name, shaped) in listed.into_iter().chain(eased) {
                    if entry(ui, name, |ui, rect| paint_gradient(ui, rect, &shaped, space)) {
                        *gradient = shaped;
                    }
                }
            });
        });
    });
}
