//! What the buttons, the wheel and a trackpad mean.

use winit::event::{MouseButton, MouseScrollDelta};
use winit::keyboard::ModifiersState;

use super::gesture::DragKind;

const ZOOM_PER_NOTCH: f32 = 1.15;
/// A trackpad scroll of this many logical pixels counts as one notch of the wheel.
const NOTCH: f32 = 40.0;

/// On macOS Ctrl+click is the right button, and Cmd does what Ctrl does elsewhere.
pub(crate) fn drag_for(button: MouseButton, modifiers: ModifiersState, is_macos: bool) -> Option<DragKind> {
    let shift = modifiers.shift_key();
    let control = modifiers.control_key();
    let force = if shift { DragKind::Repel } else { DragKind::Attract };
    match button {
        MouseButton::Left if is_macos && control => Some(force),
        MouseButton::Left | MouseButton::Middle if control || modifiers.super_key() => Some(DragKind::Orbit),
        MouseButton::Left if !shift => Some(DragKind::Paint),
        MouseButton::Left | MouseButton::Middle => Some(DragKind::Pan),
        MouseButton::Right => Some(force),
        _ => None,
    }
}

/// The factor to zoom by, on a display of this `scale`.
pub(crate) fn scroll_zoom(delta: MouseScrollDelta, scale: f32) -> f32 {
    ZOOM_PER_NOTCH.powf(match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / scale / NOTCH,
    })
}

/// The system may report a pinch of NaN.
pub(crate) fn pinch_zoom(delta: f64) -> f32 {
    if delta.is_finite() { (delta as f32).exp() } else { 1.0 }
}
