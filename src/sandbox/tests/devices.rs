//! Keyboards and trackpads other than the usual.

use winit::event::{MouseButton, MouseScrollDelta};
use winit::keyboard::{Key, KeyCode, ModifiersState};

use crate::sandbox::input::gesture::DragKind;
use crate::sandbox::input::keys::Action;
use crate::sandbox::input::mouse::{drag_for, pinch_zoom, scroll_zoom};

#[test]
fn every_layout_reaches_the_same_actions() {
    let action = |printed: &str, at: KeyCode, held| Action::of_key(&Key::Character(printed.into()), at.into(), held);
    for (layout, printed, at, meaning) in [
        ("Russian", "у", KeyCode::KeyE, Some(Action::Editor)),
        ("Russian", "ю", KeyCode::Period, Some(Action::SingleStep)),
        ("Greek", "Ψ", KeyCode::KeyC, Some(Action::Clear)),
        ("AZERTY", "&", KeyCode::Digit1, Some(Action::Select(0))),
        ("AZERTY", "-", KeyCode::Digit6, Some(Action::Select(5))),
        ("AZERTY", ")", KeyCode::Minus, Some(Action::Threads(-1))),
        ("German", "+", KeyCode::BracketRight, Some(Action::Threads(1))),
        ("Dvorak", "e", KeyCode::KeyD, Some(Action::Editor)),
        ("Dvorak", "j", KeyCode::KeyC, None),
    ] {
        assert_eq!(action(printed, at, ModifiersState::empty()), meaning, "{layout} {printed}");
    }
    assert_eq!(action(";", KeyCode::KeyQ, ModifiersState::CONTROL), Some(Action::Quit));
    assert_eq!(action("q", KeyCode::KeyA, ModifiersState::SUPER), Some(Action::Quit));
    assert_eq!(action("a", KeyCode::KeyQ, ModifiersState::CONTROL), None);
}

#[test]
fn a_trackpad_zooms_alike_at_any_scale_and_ctrl_click_is_the_right_button_on_macos() {
    let swipe = |pixels: f64, scale| scroll_zoom(MouseScrollDelta::PixelDelta((0.0, pixels).into()), scale);
    assert!(swipe(40.0, 1.0) == swipe(80.0, 2.0) && swipe(40.0, 1.0) > 1.0);
    assert!(pinch_zoom(0.1) > 1.1 && pinch_zoom(f64::NAN) == 1.0);
    let tools = [false, true].map(|is_macos| drag_for(MouseButton::Left, ModifiersState::CONTROL, is_macos));
    assert_eq!(tools, [Some(DragKind::Orbit), Some(DragKind::Attract)]);
}
