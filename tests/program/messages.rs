//! Counts that are right, and messages that name the true cause.

use crate::Folder;

#[test]
fn brief_emitters_make_what_is_due_and_rounding_gets_a_warning() {
    let folder = Folder::new();
    for (keys, born, warning) in [
        ("rate = 1000\nduration = 0.005", 5, ""),
        ("burst = 10\ninterval = 0.005\nduration = 1", 2000, ""),
        ("rate = 1000\nduration = 0.025", 33, "33 births instead of 25"),
        ("rate = 1000\nduration = 0.51", 516, ""),
        ("burst = 3\nlife = 0.02", 3, "never drawn"),
        ("burst = 70000\non_death = { emit = 'b' }\n[[emitter]]\nname = 'b'\nburst = 1", 135_536, "65536 triggers"),
    ] {
        let report = folder.write("a.toml", format!("[[emitter]]\n{keys}")).run("check a.toml --json -").json();
        let (effect, warnings) = (&report["effects"][0], report["effects"][0]["warnings"].to_string());
        assert!(effect["born"] == born && warnings.contains(warning), "{effect}");
        assert_eq!(warning.is_empty(), warnings == "[]", "{warnings}");
    }
}

#[test]
fn a_foreign_file_is_called_what_it_seems_to_be() {
    let folder = Folder::new();
    let strayed = format!("oops{}", include_str!("../data/spark.plist"));
    for (content, message) in [
        (
            r#"{"lifetime": {"min": 1}, "frequency": 0.1, "maxParticles": 9}"#,
            "a PixiJS particle emitter. sparkbox reads",
        ),
        ("Smoke\n- Delay -\nactive: false\n", "a libGDX particle effect"),
        ("[gd_scene format=3]\n", "a Godot scene"),
        ("SKFE\0\0\0\0", "an Effekseer effect"),
        (&strayed, "has `oops` before its first <"),
        ("", "is empty"),
        (include_str!("../data/recording-1.jsonl"), "play it with --replay"),
    ] {
        folder.write("a.pex", content).run("check a.pex").fails(1, message);
    }
}

#[test]
fn a_missing_image_gets_a_hint_and_no_control_character() {
    let folder = Folder::new();
    let ran = folder.write("a.toml", "[[emitter]]\nburst = 1\nsprite = \"art\\bark.png\"").run("check a.toml");
    assert!(!ran.stderr.contains('\u{8}'));
    ran.fails(1, "write / between folders");
    if cfg!(target_os = "linux") {
        folder.write("Bark.png", "").write("a.toml", "[[emitter]]\nburst = 1\nsprite = 'bark.png'");
        folder.run("check a.toml").fails(1, "there is Bark.png");
    }
}

#[test]
fn a_count_or_a_loop_that_cannot_be_had_says_why() {
    let folder = Folder::new();
    folder
        .write("a.toml", "[[emitter]]\nburst = 9000")
        .write("long.toml", "[[emitter]]\nrate = 1\nlife = 400\nspeed = 1");
    let ran = folder.run("bench --effect a.toml --particles 100 --mode sim -t 1 --steps 3 --repeats 1").succeeds();
    assert!(ran.stderr.contains("100 particles were asked for"), "{}", ran.stderr);
    let ran = folder.run("export long.toml -o a.gif --loop --size 8x8 --seconds 0.1 --max-particles 1k").succeeds();
    assert!(ran.stderr.contains("its lives and delays are longer"), "{}", ran.stderr);
}

#[test]
fn a_message_names_the_true_cause() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("art.png")).unwrap();
    for (keys, cause) in [
        ("rate\u{a0}= 5", "has a special space, U+00A0"),
        ("rate = 5\u{a0}", "has a special space, U+00A0"),
        ("rate =\u{200b}5", "has a special space, U+200B"),
        ("name = 'a\u{a0}b' 7", "not valid TOML: unexpected"),
        ("rate = 5\nsprite = 'art.png'", "the folder art.png has no PNG"),
    ] {
        let ran = folder.write("a.toml", format!("[[emitter]]\n{keys}")).run("check a.toml");
        assert!(!ran.stderr.contains("quote"), "{}", ran.stderr);
        ran.fails(1, cause);
    }
    folder.run("export fire -o a.png --as sheet --frames 1000 --seconds 0.1").fails(2, "0.01 to 1000 frames a second");
}

#[test]
fn check_warns_of_an_opaque_mask_and_of_matter_past_its_limits() {
    let folder = Folder::new();
    image::RgbImage::from_fn(8, 8, |x, _| [if x < 4 { 0 } else { 255 }; 3].into()).save(folder.path("m.png")).unwrap();
    let tower = "matter = 'water'\nburst = 9000\nshape = 'box'\nextent = [60, 2400]\ngravity = [0, -2500]";
    for (keys, flags, warning) in [
        ("burst = 1\nshape = 'image'\nmask = 'm.png'", "", "is opaque everywhere"),
        ("matter = 'water'\nburst = 1", "--scale 5", "at a scale of 5"),
        ("matter = 'water'\nburst = 1\noffset = [16100, 0]", "", "its matter starts at"),
        (tower, "", "may not come to rest"),
    ] {
        let report =
            folder.write("a.toml", format!("[[emitter]]\n{keys}")).run(&format!("check a.toml --seconds 0.05 {flags}"));
        assert!(report.stderr.contains(warning), "{}", report.stderr);
    }
}

#[test]
fn bench_fails_on_a_replay_that_is_not_the_recorded_run() {
    let folder = Folder::new();
    let recording = include_str!("../data/recording-2-faults.jsonl");
    let replay = "bench --replay r.jsonl --mode sim -t 1 --repeats 1";
    folder.write("r.jsonl", recording).run(replay).succeeds();
    folder
        .write("r.jsonl", recording.replace("\"seed\":3", "\"seed\":4"))
        .run(replay)
        .fails(1, "not the run that was recorded");
}

#[cfg(unix)]
#[test]
fn a_chart_is_well_formed_whatever_its_file_is_called() {
    let folder = Folder::new();
    folder.write("a\u{1}<b>.toml", "[[emitter]]\nrate = 100");
    let flags = "--mode sim -t 1 --steps 2 --repeats 1 --particles 100 --plot -";
    let chart = folder.run(&format!("bench --effect a\u{1}<b>.toml {flags}")).succeeds().stdout;
    assert!(chart.contains("a\\u{1}&lt;b&gt;.toml") && !chart.contains('\u{1}'), "{chart}");
}

#[test]
fn an_apngs_delays_are_whole_milliseconds_that_add_up() {
    let folder = Folder::new();
    let ran = folder.run("export fire -o a.apng --fps 60 --seconds 1 --size 8x8").succeeds();
    let bytes = folder.read("a.apng");
    let controls = bytes.windows(28).filter(|chunk| chunk.starts_with(b"fcTL"));
    let delays: Vec<_> =
        controls.map(|chunk| [24, 26].map(|at| u16::from_be_bytes([chunk[at], chunk[at + 1]]))).collect();
    assert!(delays.len() == 60 && delays.iter().all(|delay| delay[1] == 1000) && !ran.stderr.contains("browsers"));
    assert_eq!(delays.iter().map(|delay| delay[0]).sum::<u16>(), 1000);
    let fast = folder.run("export fire -o b.apng --fps 100 --seconds 0.1 --size 8x8").succeeds();
    assert!(fast.stderr.contains("browsers play an APNG"));
}
