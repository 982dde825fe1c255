//! Play, step and scrub the preview.

use egui::Ui;

use super::Request;
use crate::math::{STEP_SECONDS, steps_in};

const SECONDS_LIMITS: (f64, f64) = (0.5, 30.0);
const ENDLESS_SECONDS: f64 = 10.0;

/// Where the preview is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    pub step: u64,
    pub paused: bool,
    pub speed: f32,
}

pub(super) fn show(ui: &mut Ui, effect: &crate::effect::Effect, playhead: Playhead) -> Option<Request> {
    let seconds = if effect.is_endless() { ENDLESS_SECONDS } else { effect.memory_seconds() };
    let length = steps_in(seconds.clamp(SECONDS_LIMITS.0, SECONDS_LIMITS.1));
    let mut request = None;
    ui.horizontal(|ui| {
        for (label, hint, wish) in [
            ("<", "One step back", Request::Seek(playhead.step.saturating_sub(1))),
            (if playhead.paused { "Play" } else { "Pause" }, "Play or pause (Space)", Request::TogglePause),
            (">", "One step on (.)", Request::Seek(playhead.step + 1)),
            (&format!("{}×", playhead.speed), "Slow motion (S)", Request::NextSpeed),
        ] {
            if ui
                .add(egui::Button::new(label).min_size(egui::vec2(if label.len() > 1 { 46.0 } else { 22.0 }, 0.0)))
                .on_hover_text(hint)
                .clicked()
            {
                request = Some(wish);
            }
        }
        let mut step = playhead.step.min(length);
        ui.spacing_mut().slider_width = ui.available_width() - 56.0;
        if ui
            .add(egui::Slider::new(&mut step, 0..=length).show_value(false).trailing_fill(true).smart_aim(false))
            .changed()
        {
            request = Some(Request::Seek(step));
        }
        ui.label(format!("{:.2} s", playhead.step as f32 * STEP_SECONDS));
    });
    request
}
