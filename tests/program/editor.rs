//! The editor in the real window. Places are in logical pixels of a 900x500 window.

use std::fs;

use crate::sandbox::{MARKER, is_green, marks_the_cursor};
use crate::window::{Window, desktop, eventually};

pub const PANEL: [u8; 3] = [20, 22, 32];
const SELECTION: [u8; 3] = [128, 84, 20];
pub const PANEL_LEFT: f32 = 528.0;

pub fn open_editor<'a>(desktop: &'a crate::xvfb::Xvfb, scale: f32) -> Window<'a> {
    fs::write(desktop.folder().join("marker.toml"), format!("# mine\n{MARKER}")).unwrap();
    let window = Window::open(desktop, "marker.toml --size 900x500 --max-particles 1k", scale);
    let at = |logical: f32| (logical * scale) as u32;
    window.click(at(860.0), at(24.0));
    eventually("the panel", || (window.screen().pixel(at(PANEL_LEFT + 4.0), at(250.0)) == PANEL).then_some(()));
    window
}

#[test]
fn a_value_is_changed_undone_redone_saved_and_reloaded() {
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    // The preview is in the middle of what the panel leaves.
    let marker_at =
        |x: u32| eventually("the marker's move", || is_green(window.screen().pixel(x + 3, 253)).then_some(()));
    let is_paused = || {
        window
            .screen()
            .find(230, 236, |[red, green, blue]| red > 200 && green > 150 && blue < 100)
            .iter()
            .any(|at| at.1 > 211)
    };
    marker_at(264);
    window.xdotool("key space");
    eventually("the pause", || is_paused().then_some(()));

    // One drag of the offset's x, in several moves, at a quarter of a pixel each.
    window.xdotool("mousemove 675 447 sleep 0.3 mousedown 1 sleep 0.3");
    let moved = |x: u32| !is_green(window.screen().pixel(264 + x, 253));
    for (pointer, gone) in [(755, 3), (835, 23)] {
        window.xdotool(&format!("mousemove {pointer} 447"));
        eventually("the drag", || (moved(gone) && !moved(gone + 20)).then_some(()));
    }
    window.xdotool("mouseup 1 sleep 0.2 key ctrl+z");
    marker_at(264);
    window.xdotool("key ctrl+shift+z");
    marker_at(304);
    window.xdotool("key ctrl+s");
    window.wait_for_log("Saved marker.toml", 1);
    let path = window.folder().join("marker.toml");
    let saved = fs::read_to_string(&path).unwrap();
    assert_eq!(saved, format!("# mine\n{MARKER}offset = [40, 0]\n"));

    fs::write(&path, saved.replace("[40, 0]", "[90, 0]")).unwrap();
    marker_at(354);

    // Saving takes in a number that is still being typed.
    window.xdotool("mousemove 675 447 click 1");
    eventually("the text box", || {
        let screen = window.screen();
        (655..695).any(|x| screen.pixel(x, 447) == SELECTION).then_some(())
    });
    window.xdotool("key 7 key 0 key ctrl+s");
    window.wait_for_log("Saved marker.toml", 2);
    assert_eq!(fs::read_to_string(&path).unwrap(), saved.replace("[40, 0]", "[70, 0]"));
    window.quit_with("ctrl+q");
}

#[test]
fn with_the_panel_open_clicks_land_at_the_cursor_and_none_through_it() {
    let Some(desktop) = desktop() else { return };
    for scale in [1.0, 1.5, 2.0] {
        let window = open_editor(&desktop, scale);
        let at = |logical: f32| (logical * scale) as u32;
        eventually("the preview", || is_green(window.screen().pixel(at(267.0), at(253.0))).then_some(()));
        window.click(at(PANEL_LEFT + 3.0), at(250.0));
        window.click(at(880.0), at(400.0));
        window.xdotool(&format!("mousemove {} {} click 4 click 4", at(300.0), at(220.0)));
        marks_the_cursor(&window, at(420.0), at(120.0));
        assert!(window.quit_with("ctrl+q").ends_with("peak particles 2\n"));
    }
}
