//! What a real desktop does to the window.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::Ran;
use crate::editor::{PANEL, PANEL_LEFT, open_editor};
use crate::sandbox::{MARKER, is_green, marks_the_cursor};
use crate::window::{Window, desktop, eventually};
use crate::xvfb::Xvfb;

fn wait_for_panel(window: &Window<'_>, is_open: bool) {
    eventually("the panel", || ((window.screen().pixel(PANEL_LEFT as u32 + 4, 250) == PANEL) == is_open).then_some(()));
}

/// Stands in for the system's file dialog.
fn set_dialog(desktop: &Xvfb, script: &str) {
    let path = desktop.folder().join("zenity");
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn edits_survive_a_kill_and_are_offered_at_the_next_start() {
    let Some(desktop) = desktop() else { return };
    let (window, state) = (open_editor(&desktop, 1.0), desktop.folder().join("state/sparkbox/unsaved"));
    crate::editor::find_offset(&window);
    window.xdotool("mousemove 675 135 sleep 0.3 mousedown 1 sleep 0.3 mousemove 755 135 sleep 0.3 mouseup 1");
    eventually("the edit on disk", || {
        let kept = fs::read_to_string(state.read_dir().ok()?.next()?.ok()?.path().join("work.json")).ok()?;
        kept.contains("offset = [20, 0]").then_some(())
    });
    drop(window);

    let window = Window::open(&desktop, "--size 900x500 --max-particles 1k", 1.0);
    window.wait_for_log("unsaved edits to marker were found", 1);
    window.xdotool("key Return");
    wait_for_panel(&window, true);
    window.xdotool("key ctrl+s");
    window.wait_for_log("Saved ", 1);
    window.quit_with("ctrl+q");
    let saved = fs::read_to_string(desktop.folder().join("marker.toml")).unwrap();
    assert_eq!((saved, state.read_dir().unwrap().count()), (format!("# mine\n{MARKER}offset = [20, 0]\n"), 0));
}

#[test]
fn escape_closes_one_thing_at_a_time() {
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    window.xdotool("key h key b key Escape key Escape key Escape");
    wait_for_panel(&window, false);
    marks_the_cursor(&window, 420, 120);
    window.quit();
}

#[test]
fn files_are_chosen_in_the_systems_dialog_or_else_typed() {
    let Some(desktop) = desktop() else { return };
    let window = open_editor(&desktop, 1.0);
    set_dialog(&desktop, "echo chosen.toml");
    window.xdotool("key ctrl+shift+s");
    window.wait_for_log("Saved chosen.toml", 1);

    set_dialog(&desktop, "exit 1");
    window.xdotool("sleep 0.3 key ctrl+shift+s");
    wait_for_panel(&window, false);
    window.xdotool("sleep 0.3 key x key Return");
    window.wait_for_log("Saved x.toml", 1);
    wait_for_panel(&window, true);

    set_dialog(&desktop, "echo marker.toml");
    window.xdotool("sleep 0.3 key e key ctrl+o");
    window.wait_for_log("loaded marker.toml", 2);
    window.quit();
}

#[test]
fn a_still_window_draws_nothing_until_input_or_a_reload() {
    let Some(desktop) = desktop() else { return };
    let path = desktop.folder().join("marker.toml");
    fs::write(&path, MARKER).unwrap();
    for drawing in ["sprites", "points"] {
        let window =
            Window::open(&desktop, &format!("marker.toml --size 600x400 --max-particles 1k --draw {drawing}"), 1.0);
        // The graph of frame times moves with every frame.
        let graph = || window.screen().find(250, 200, |[red, ..]| red > 60);
        let falls_still = || {
            let before = graph();
            std::thread::sleep(std::time::Duration::from_millis(600));
            (graph() == before).then_some(())
        };
        eventually("sleep while empty", falls_still);
        window.xdotool("key space mousemove 400 100 click 1 key period");
        let shows =
            |test: fn([u8; 3]) -> bool| (399..402).any(|x| (99..102).any(|y| test(window.screen().pixel(x, y))));
        eventually("the marker", || shows(is_green).then_some(()));
        eventually("sleep while paused", falls_still);
        fs::write(&path, MARKER.replace("#00ff00", "#ff0000")).unwrap();
        eventually("the new colour", || shows(|[red, ..]| red > 150).then_some(()));
        fs::write(&path, MARKER).unwrap();
        window.quit();
    }
}

#[test]
fn a_scene_can_be_recorded_and_says_when_it_needs_more_room() {
    let Some(desktop) = desktop() else { return };
    let run = |arguments: &str| Ran::of(desktop.command(crate::PROGRAM).args(arguments.split(' '))).succeeds();
    let recorded = run("--scene classic --particles 9k --max-particles 1k --size 99x99 --frames 20 --record r.jsonl");
    assert!(recorded.stderr.contains("the scene needs room for"), "{}", recorded.stderr);
    let replayed = run("bench --replay r.jsonl --mode sim -t 3 --repeats 1 --json -");
    assert!(!replayed.stderr.contains("NOT"), "{}", replayed.stderr);
    assert!(recorded.stdout.contains(replayed.json()["rows"][0]["state_hash"].as_str().unwrap()));
}
