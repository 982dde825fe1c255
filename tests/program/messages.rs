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
