//! The editor in the real window. Places are in logical pixels of a 900x500 window.

use std::fs;

use crate::sandbox::{MARKER, is_green, marks_the_cursor};
use crate::window::{Window, desktop, eventually};

pub const PANEL: [u8; 3] = [20, 22, 32];
const SELECTION: [u8; 3] = [128, 84, 20];
pub const PANEL_LEFT: f32 = 528.0;
/// Unticked, no handle covers the marker.
const HANDLES_BOX: (u32, u32) = (730, 18);

pub fn open_editor<'a>(desktop: &'a crate::xvfb::Xvfb, scale: f32) -> Window<'a> {
    fs::write(desktop.folder().join("marker.toml"), format!("# mine\n{MARKER}")).unwrap();
    let window = Window::open(desktop, "marker.toml --size 900x500 --max-particles 1k", scale);
    let at = |logical: f32| (logical * scale) as u32;
    window.click(at(860.0), at(24.0));
    eventually("the panel", || (window.screen().pixel(at(PANEL_LEFT + 4.0), at(250.0)) == PANEL).then_some(()));
    window
}

/// Brings the offset's row to the top, where its x is at (675, 135).
pub fn find_offset(window: &Window<'_>) {
    window.click(830, 111);
    window.xdotool("sleep 0.4 key o f f s e t sleep 0.4");
    window.click(700, 300);
    window.xdotool("sleep 0.4");
}

fn pause(window: &Window<'_>) {
    window.xdotool("key space sleep 0.5");
}

/// In two moves, each of which a frame sees.
fn drag(window: &Window<'_>, (x, y): (u32, u32), (to_x, to_y): (u32, u32)) {
    let (half_x, half_y) = ((x + to_x) / 2, (y + to_y) / 2);
    window.xdotool(&format!("mousemove {x} {y} sleep 0.4 mousedown 1 sleep 0.4 mousemove {half_x} {half_y} sleep 0.4"));
    window.xdotool(&format!("mousemove {to_x} {to_y} sleep 0.4 mouseup 1 sleep 0.4"));
}

/// Saves, and returns what has been added to the file.
fn save(window: &Window<'_>) -> String {
    let saves = window.log().matches("Saved marker.toml").count();
    window.xdotool("key ctrl+s");
    window.wait_for_log("Saved marker.toml", saves + 1);
    fs::read_to_string(window.folder().join("marker.toml")).unwrap().replace(&format!("# mine\n{MARKER}"), "")
}

#[test]
fn a_handle_is_dragged_in_one_step_of_undo_and_follows_the_camera() {
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    pause(&window);
    drag(&window, (264, 175), (327, 151));
    assert_eq!(save(&window), "offset = [63, 24]\n");
    window.xdotool("key ctrl+z");
    assert_eq!(save(&window), "");

    window.xdotool("mousemove 400 120 mousedown 2 sleep 0.4 mousemove 450 110 sleep 0.4 mouseup 2 sleep 0.4");
    window.xdotool("mousemove 314 165 sleep 0.4 mousedown 1 sleep 0.4 keydown shift mousemove 377 141 sleep 0.4");
    window.xdotool("mouseup 1 keyup shift sleep 0.4");
    assert_eq!(save(&window), "offset = [60, 20]\n");
    assert!(window.quit_with("ctrl+q").ends_with("peak particles 1\n"), "a handle's press spawns nothing");
}

#[test]
fn the_timeline_delays_an_emitter_and_scrubs_to_either_side_of_its_burst() {
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    window.click(HANDLES_BOX.0, HANDLES_BOX.1);
    // The lane has 340 pixels for 30 seconds.
    drag(&window, (158, 409), (226, 409));
    assert_eq!(save(&window), "delay = 6\n");
    for (x, is_born) in [(240, true), (210, false), (300, true)] {
        drag(&window, (x - 6, 391), (x, 391));
        eventually("the moment", || (is_green(window.screen().pixel(267, 178)) == is_born).then_some(()));
    }
    window.xdotool("key ctrl+z");
    assert_eq!(save(&window), "");
    window.quit_with("ctrl+q");
}

#[test]
fn a_value_is_changed_undone_redone_saved_and_reloaded() {
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    window.click(HANDLES_BOX.0, HANDLES_BOX.1);
    // The preview is in the middle of what the panel leaves.
    let marker_at =
        |x: u32| eventually("the marker's move", || is_green(window.screen().pixel(x + 3, 178)).then_some(()));
    marker_at(264);
    pause(&window);

    find_offset(&window);
    // One drag of the offset's x, in several moves, at a quarter of a pixel each.
    window.xdotool("mousemove 675 135 sleep 0.3 mousedown 1 sleep 0.3");
    let moved = |x: u32| !is_green(window.screen().pixel(264 + x, 178));
    for (pointer, gone) in [(755, 3), (835, 23)] {
        window.xdotool(&format!("mousemove {pointer} 135"));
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
    window.xdotool("mousemove 675 135 click 1");
    eventually("the text box", || {
        let screen = window.screen();
        (655..695).any(|x| screen.pixel(x, 135) == SELECTION).then_some(())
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
        window.click(at(HANDLES_BOX.0 as f32), at(HANDLES_BOX.1 as f32));
        eventually("the preview", || is_green(window.screen().pixel(at(267.0), at(178.0))).then_some(()));
        window.click(at(PANEL_LEFT + 3.0), at(250.0));
        window.click(at(880.0), at(400.0));
        window.xdotool(&format!("mousemove {} {} click 4 click 4", at(300.0), at(220.0)));
        marks_the_cursor(&window, at(420.0), at(120.0));
        assert!(window.quit_with("ctrl+q").ends_with("peak particles 2\n"));
    }
}

#[test]
fn escape_closes_a_large_curve_and_only_then_the_editor() {
    const GRAPH: [u8; 3] = [10; 3];
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    let shows_curve = || window.screen().pixel(60, 300) == GRAPH;
    let shows_panel = || window.screen().pixel(PANEL_LEFT as u32 + 4, 250) == PANEL;
    window.click(830, 111);
    window.xdotool("sleep 0.4 key s i z e sleep 0.4");
    window.click(700, 400);
    window.click(783, 183);
    eventually("the large curve", || shows_curve().then_some(()));

    window.xdotool("key Escape");
    eventually("the view", || (!shows_curve()).then_some(()));
    assert!(shows_panel());
    window.xdotool("sleep 0.4 key Escape");
    eventually("the sandbox", || (!shows_panel()).then_some(()));
    window.quit_with("ctrl+q");
}
