//! Worlds, on the command line and in the real window.

use crate::Folder;

const SAMPLE: &str = include_str!("../data/world-1.toml");

#[test]
fn a_world_works_wherever_an_effect_does() {
    let folder = Folder::new();
    folder.write("w.toml", SAMPLE).run("convert w.toml -o copy.toml").succeeds();
    assert_eq!(folder.read("copy.toml"), SAMPLE.as_bytes());
    folder.run("check fire --json w.toml").fails(2, "seems to be a world");
    folder.run("bench --effect w.toml --particles 2k --mode sim -t 1,3 --steps 9 --repeats 1").succeeds();
    folder.run("export w.toml -o w.png --at 1 --view 100,-20,64,64 --size 64x64 --max-particles 9k").succeeds();
    let picture = image::load_from_memory(&folder.read("w.png")).unwrap().into_rgba8();
    assert!(
        (0..64).all(|x| picture[(x, 32)] == picture[(0, 32)] && picture[(x, 32)][3] == 255)
            && picture[(9, 60)][3] < 255
    );
}

#[test]
fn the_csv_lists_the_living_and_a_name_stays_text() {
    let folder = Folder::new();
    folder.write("a.toml", "[[emitter]]\nname = '=1,\"x\"'\nburst = 2\nlife = 9\noffset = [3, 4]");
    let csv = folder.run("check a.toml --seconds 1 --csv -").succeeds().stdout;
    assert_eq!(csv, format!("emitter,x,y,z,vx,vy,vz,age\n{0}{0}", "\"'=1,\"\"x\"\"\",3,4,0,0,0,0,1\n"));
    // A report may replace an earlier one, though its first word is that of an effect.
    (0..2).for_each(|_| drop(folder.run("check a.toml --seconds 1 --csv own.csv").succeeds()));
    folder.run("check a.toml fire --csv a.csv").fails(2, "name only one");
}

#[cfg(target_os = "linux")]
#[test]
fn a_world_built_by_hand_is_saved_and_its_recording_replays() {
    use crate::Ran;
    use crate::window::{Window, desktop, eventually};

    let Some(desktop) = desktop() else { return };
    // A file dialog that cannot open.
    std::os::unix::fs::symlink("/bin/false", desktop.folder().join("zenity")).unwrap();
    let window = Window::open(&desktop, "snow --size 900x500 --max-particles 9k --record r.jsonl", 1.0);
    let drag = |from: &str, to: &str| {
        window.xdotool(&format!("mousemove {from} mousedown 1 sleep 0.1 mousemove {to} sleep 0.1 mouseup 1"))
    };
    let has_wall = |y, wanted| {
        eventually("the wall", || ((window.screen().pixel(400, y) == [14, 88, 82]) == wanted).then_some(()))
    };
    window.click(450, 200);
    window.xdotool("key w");
    drag("300 300", "600 300");
    has_wall(300, true);
    window.xdotool("key f");
    drag("350 200", "450 200");
    window.xdotool("key m");
    drag("500 300", "500 350");
    has_wall(350, true);
    // The second takes the eraser that removes a whole wall.
    window.xdotool("key x key x");
    window.click(320, 350);
    has_wall(350, false);
    window.xdotool("key ctrl+z");
    has_wall(350, true);
    window.xdotool("key ctrl+s");
    window.wait_for_log("Saved world-1.toml", 1);
    // The first Esc puts the eraser down.
    window.xdotool("key Escape");
    let log = window.quit();
    let expected = "format = 1\n\n[[wall]]\npoints = [[-150, -100], [150, -100]]\nbounce = 0.8\n\n[[field]]\nkind = \"wind\"\nat = [-100, 50]\n\
                    radius = 100\nstrength = 1200\n\n[[place]]\neffect = \"snow\"\nat = [0, 50]\n";
    assert_eq!(std::fs::read_to_string(desktop.folder().join("world-1.toml")).unwrap(), expected);

    let bench = "bench --replay r.jsonl --mode sim -t 3 --repeats 1 --json -";
    let replayed = Ran::of(desktop.command(crate::PROGRAM).args(bench.split(' ')));
    assert!(!replayed.stderr.contains("NOT"), "{}", replayed.stderr);
    assert!(log.contains(replayed.json()["rows"][0]["state_hash"].as_str().unwrap()));
}

#[test]
fn saved_matter_is_converted_exactly_and_damage_to_it_is_named() {
    let folder = Folder::new();
    let sample = include_str!("../data/world-2.toml");
    folder.write("w.toml", sample).run("convert w.toml -o copy.toml").succeeds();
    assert_eq!(folder.read("copy.toml"), sample.as_bytes());
    folder.write("cut.toml", &sample[..sample.len() - 200]);
    let checked = folder.run("check cut.toml --seconds 0.1");
    assert!(checked.stdout.contains("still going"), "{}", checked.stdout);
    checked.fails(1, "[[matter]] number 3 cannot be read");
    folder.run("export cut.toml -o a.png").fails(1, "[[matter]] number 3 cannot be read");
}

#[test]
fn export_shows_a_recording_from_start_to_end_and_says_when_nothing_happens() {
    let folder = Folder::new();
    let recording = include_str!("../data/recording-3.jsonl");
    let end: serde_json::Value = serde_json::from_str(recording.lines().last().unwrap()).unwrap();
    let frames = (end["step"].as_f64().unwrap() / 10.0).round();
    let whole = folder.write("r.jsonl", recording).run("export r.jsonl -o r.gif --fps 6 --size 96x54").succeeds();
    assert!(
        whole.stdout.contains(&format!(" {frames} frames")) && whole.stderr.is_empty(),
        "{}{}",
        whole.stdout,
        whole.stderr
    );
    assert!(
        folder.run("export r.jsonl -o s.gif --at 1 --seconds 0.1 --size 96x54").succeeds().stdout.contains(" 3 frames")
    );
    folder.run("export r.jsonl -o t.gif --seed 3").fails(2, "as it was recorded");

    let cup = "[[wall]]\npoints = [[-50, 50], [-50, 0], [50, 0], [50, 50]]\n";
    let pool = "[[fill]]\nmaterial = 'sand'\npoints = [[-40, 10], [40, 10], [0, 40]]\n";
    let is_dull = |text: &str, at| {
        let ran = folder
            .write("w.toml", text)
            .run(&format!("export w.toml -o w.gif --force --at {at} --seconds 0.2 --size 32x32"));
        ran.succeeds().stderr.contains("nothing happens in this world")
    };
    assert!(is_dull(cup, 0) && !is_dull(&[cup, pool].concat(), 0) && is_dull(&[cup, pool].concat(), 9));
    let ball = "[[wall]]\npoints = [[0, 30]]\nmotion = 'free'\n";
    assert!(!is_dull(&[cup, ball].concat(), 0) && is_dull(&[cup, ball].concat(), 9));
    assert!(!is_dull(&[cup, "motion = 'motor'"].concat(), 0));
}
