//! The real window, under Xvfb.

use std::fs;

use crate::Ran;
use crate::window::{Window, desktop, eventually};

/// One still green dot that nothing else on the screen resembles.
pub const MARKER: &str = "[look]\nbloom = 0\ntone_map = false\n\n[[emitter]]\nname = 'dot'\nburst = 1\nlife = 999\n\
                          sprite = 'disc'\nsize = 12\ncolor = '#00ff00'\n";

pub fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > 150 && red < 40 && blue < 40
}

/// Clicks, and checks that the marker's centre comes within a pixel of the cursor.
pub fn marks_the_cursor(window: &Window<'_>, x: u32, y: u32) {
    window.click(x, y);
    eventually("a marker at the cursor", || {
        let lit = window.screen().find(x + 60, y + 60, is_green);
        let near: Vec<_> = lit.iter().filter(|at| at.0 + 60 > x && at.1 + 60 > y).collect();
        let mean =
            |part: fn(&(u32, u32)) -> u32| near.iter().map(|at| part(at) as f32 + 0.5).sum::<f32>() / near.len() as f32;
        ((mean(|at| at.0) - x as f32).hypot(mean(|at| at.1) - y as f32) <= 1.0).then_some(())
    });
}

#[test]
fn a_click_lights_the_cursor_and_escape_prints_one_line() {
    let Some(desktop) = desktop() else { return };
    let window = Window::open(&desktop, "-t 3 --size 640x480 --max-particles 50k", 1.0);
    // Paused and stepped, so that a slow machine cannot miss the burst.
    window.xdotool("key space");
    window.click(450, 150);
    window.xdotool("key period key plus key plus key minus");
    eventually("light at the cursor", || (window.screen().pixel(450, 150)[0] > 200).then_some(()));
    let log = window.quit();
    let line = log.lines().last().unwrap();
    assert!(line.starts_with("threads 4, mean FPS ") && line.ends_with("steps/s), peak particles 64"), "{line}");
    assert!(line.contains(", 1% low ") && line.contains(", mean step "), "{line}");
}

#[test]
fn effects_start_at_the_cursor_at_any_scale_size_and_zoom() {
    let Some(desktop) = desktop() else { return };
    fs::write(desktop.folder().join("marker.toml"), MARKER).unwrap();
    for scale in [1.0, 1.5, 2.0] {
        let window = Window::open(&desktop, "marker.toml --size 500x400 --max-particles 1k", scale);
        let at = |logical: f32| (logical * scale) as u32;
        marks_the_cursor(&window, at(351.0), at(173.0));
        window.xdotool(&format!("key c windowsize --sync ID {} {}", at(701.0), at(455.0)));
        eventually("the new size", || (window.screen().pixel(at(695.0), at(300.0)) != [0; 3]).then_some(()));
        window.xdotool("mousemove 300 200 click --repeat 3 --delay 1 4");
        marks_the_cursor(&window, at(610.0), at(211.0));
        window.xdotool("key c key Left key Up key Up");
        marks_the_cursor(&window, at(333.0), at(90.0));
        window.quit();
    }
}

#[test]
fn it_survives_any_size_a_storm_of_resizes_and_being_hidden() {
    let Some(desktop) = desktop() else { return };
    fs::write(desktop.folder().join("marker.toml"), MARKER).unwrap();
    let window = Window::open(&desktop, "marker.toml --size 1x1 --max-particles 1k", 1.0);
    window.xdotool("key h");
    let storm: String =
        (0..150).map(|n| format!("windowsize ID {} {} sleep 0.003 ", 1 + n * 37 % 700, 1 + n * 91 % 500)).collect();
    window.xdotool(&storm);
    window.xdotool(
        "windowsize ID 17000 40 sleep 0.4 windowsize ID 1 1 sleep 0.2 windowunmap ID sleep 0.3 windowmap --sync ID",
    );
    window.xdotool("windowsize --sync ID 600 400 windowfocus --sync ID key h");
    eventually("the last size", || (window.screen().pixel(595, 200) != [0; 3]).then_some(()));
    marks_the_cursor(&window, 450, 120);
    window.quit();
}

#[test]
fn thousands_of_clicks_all_count() {
    let Some(desktop) = desktop() else { return };
    fs::write(desktop.folder().join("marker.toml"), MARKER).unwrap();
    let window = Window::open(&desktop, "marker.toml --size 600x400 --max-particles 9k", 1.0);
    window.xdotool("mousemove 300 100 click --repeat 3000 --delay 0 1");
    marks_the_cursor(&window, 500, 200);
    assert!(window.quit().contains("peak particles 3001"));
}

#[test]
fn a_scene_counts_new_steps_and_names_the_limit() {
    let Some(desktop) = desktop() else { return };
    for drawing in ["sprites", "points"] {
        let arguments = format!("--scene million --particles 4k -t 2 --size 320x200 --frames 12 --draw {drawing}");
        let line = Ran::of(desktop.command(crate::PROGRAM).args(arguments.split(' '))).succeeds().stdout;
        assert!(line.lines().count() == 1 && line.contains("steps/s") && line.contains(", limited by "), "{line}");
    }
    let bench = "bench --mode window --particles 2k --steps 3 --repeats 1 -t 1,2 --size 200x100 --json -";
    let report = Ran::of(desktop.command(crate::PROGRAM).args(bench.split(' '))).json();
    assert!(report["mode"] == "window" && report["rows"][0]["split_ms"]["present"].as_f64().unwrap() > 0.0);
}

#[test]
fn with_only_vsync_on_offer_the_report_says_so() {
    let Some(desktop) = desktop() else { return };
    let bench = "bench --mode window --particles 2k --steps 3 --repeats 1 -t 1 --size 200x100 --json -";
    let ran = Ran::of(desktop.command(crate::PROGRAM).args(bench.split(' ')).env("WGPU_BACKEND", "gl"));
    if crate::skip::or_skip((!ran.stderr.contains("no graphics adapter")).then_some(()), "a GL driver").is_some() {
        assert!(ran.stderr.contains("only vsync, which limited"), "{}", ran.stderr);
        assert_eq!(ran.json()["machine"]["vsync"], true);
    }
}

#[test]
fn a_window_without_an_adapter_or_a_library_says_what_to_install() {
    let Some(desktop) = desktop() else { return };
    Ran::of(desktop.command(crate::PROGRAM).env("WGPU_BACKEND", "noop")).fails(1, "mesa-vulkan-drivers");
    // A library that is found first and lacks the functions. One that could not be loaded would be passed over for the real
    // one, wherever the build knew its full path.
    let mapped = fs::read_to_string("/proc/self/maps").unwrap();
    let impostor = mapped.split_whitespace().find(|word| word.contains("/libgcc_s.so")).unwrap();
    for library in ["libxkbcommon-x11.so", "libXcursor.so"] {
        let folder = tempfile::TempDir::new().unwrap();
        for version in ["", ".0", ".1"] {
            fs::copy(impostor, folder.path().join(format!("{library}{version}"))).unwrap();
        }
        Ran::of(desktop.command(crate::PROGRAM).args(["--frames", "1"]).env("LD_LIBRARY_PATH", folder.path()))
            .fails(1, "apt-get install libxkbcommon");
    }
}

#[test]
fn ctrl_c_ends_the_window_as_escape_does() {
    let Some(desktop) = desktop() else { return };
    let window = Window::open(&desktop, "--size 200x200 --max-particles 1k", 1.0);
    crate::interrupt(&window.program);
    assert!(window.ended().contains("mean FPS"));
}

#[test]
fn a_saved_file_changes_the_particles_that_are_alive() {
    let Some(desktop) = desktop() else { return };
    let path = desktop.folder().join("marker.toml");
    fs::write(&path, MARKER).unwrap();
    let window = Window::open(&desktop, "marker.toml --size 600x400 --max-particles 1k", 1.0);
    marks_the_cursor(&window, 400, 100);
    fs::write(&path, MARKER.replace("size = 12", "size = big")).unwrap();
    window.wait_for_log("marker.toml, line 10", 1);
    assert!(is_green(window.screen().pixel(400, 100)));
    fs::write(&path, MARKER.replace("#00ff00", "#ff0000")).unwrap();
    eventually("the new colour", || (window.screen().pixel(400, 100)[0] > 200).then_some(()));
    window.quit();
}

#[test]
fn what_was_recorded_replays_to_the_same_hash_at_any_thread_count() {
    let Some(desktop) = desktop() else { return };
    let path = desktop.folder().join("marker.toml");
    fs::write(&path, MARKER).unwrap();
    let window =
        Window::open(&desktop, "marker.toml --size 600x400 --max-particles 9k --seed 5 -t 2 --record run.jsonl", 1.0);
    marks_the_cursor(&window, 400, 100);
    window.xdotool("key 4 mousemove 300 200 mousedown 1 sleep 0.1 mousemove 500 220 sleep 0.1 mouseup 1 key plus mousedown 3 sleep 0.1");
    fs::write(&path, format!("{MARKER}gravity = [9, 0]")).unwrap();
    window.wait_for_log("loaded marker.toml", 2);
    window.xdotool("key p mouseup 3");
    let log = window.quit();
    let ending = log.rsplit_once(", ").unwrap().1.trim();
    assert!(ending.starts_with("state hash "), "{log}");
    assert_eq!(image::image_dimensions(desktop.folder().join("sparkbox-1.png")).unwrap(), (600, 400));

    fs::remove_file(path).unwrap();
    let run = |arguments: &str| Ran::of(desktop.command(crate::PROGRAM).args(arguments.split(' ')));
    let report = run("bench --replay run.jsonl --mode sim -t 1,7 --repeats 1 --json -").json();
    assert!(ending.contains(report["rows"][1]["state_hash"].as_str().unwrap()));
    run("--record run.jsonl").fails(1, "already exists");
    let window = Window::open(&desktop, "--replay run.jsonl --size 300x200 -t 5", 1.0);
    window.click(280, 20);
    window.wait_for_log(&format!("{ending}, as recorded"), 1);
    window.quit();
}

#[test]
fn a_crowd_of_screen_sized_particles_hangs_neither_the_window_nor_an_export() {
    let Some(desktop) = desktop() else { return };
    let giants = "[[emitter]]\nburst = 300000\nlife = 999\nsize = 9000\nshape = 'circle'\nradius = 9";
    fs::write(desktop.folder().join("giants.toml"), giants).unwrap();
    let window = Window::open(&desktop, "giants.toml --size 600x400", 1.0);
    window.click(400, 100);
    eventually("points", || (window.screen().pixel(400, 100)[0] > 200).then_some(()));
    window.quit();
    let export = "export giants.toml -o a.png --as still --at 1 --size 4000x4000";
    Ran::of(desktop.command(crate::PROGRAM).args(export.split(' '))).fails(1, "minutes to draw");
}

#[test]
fn escape_puts_a_tool_down_before_it_quits() {
    let Some(desktop) = desktop() else { return };
    let window = Window::open(&desktop, "--size 400x300 --max-particles 1k", 1.0);
    window.xdotool("key w key Escape key p");
    eventually("a screenshot", || window.folder().join("sparkbox-1.png").exists().then_some(()));
    assert!(window.quit().contains("mean FPS"));
}

#[test]
fn the_default_window_fits_a_small_monitor() {
    let Some(desktop) = desktop() else { return };
    // The screen is then 1000 by 650 logical pixels.
    let window = Window::open(&desktop, "--max-particles 1k", 2.0);
    window.xdotool("key p");
    let screenshot = window.folder().join("sparkbox-1.png");
    assert_eq!(eventually("a screenshot", || image::image_dimensions(&screenshot).ok()), (1920, 1060));
}
