use std::process::Stdio;

use crate::{Folder, Ran, adapter};

#[test]
fn wrong_usage_says_what_is_allowed() {
    let folder = Folder::new();
    for (arguments, message) in [
        ("-t 0", "from 1 to 256"),
        ("-t abc", "from 1 to 256"),
        ("-t -3", "from 1 to 256"),
        ("-t 100000", "from 1 to 256"),
        ("--max-particles 0", "k is 1,000"),
        ("--size 800", "WIDTHxHEIGHT"),
        ("--scene milion", "did you mean `million`?"),
        ("--particles 5", "--scene"),
        ("bench -t 4-1", "1,2,4 or 1-8"),
        ("bench --scene storm --effect classic", "cannot be used with"),
        ("bench --json - --csv -", "only one"),
        ("check classic --seconds nan", "number of seconds"),
        ("check", "<EFFECT>"),
        ("chek fire", "did you mean `sparkbox check`"),
        ("export fire -o out", "--as"),
    ] {
        folder.run(arguments).fails(2, message);
    }
}

#[test]
fn what_the_machine_cannot_do_is_said_briefly() {
    let folder = Folder::new();
    #[cfg(target_os = "linux")]
    {
        folder.run("").fails(1, "there is no display");
        // An address space of 2 GB stands in for a small machine.
        let mut small = std::process::Command::new("sh");
        Ran::of(small.args(["-c", "ulimit -v 2000000; exec \"$0\" check classic --max-particles 40M", crate::PROGRAM]))
            .fails(1, "MB of memory, more than is free");
    }
    let no_adapter = |arguments| Ran::of(folder.command(arguments).env("WGPU_BACKEND", "noop"));
    no_adapter("bench --mode offscreen --drawn-by gpu").fails(1, "no graphics adapter");
    let in_memory =
        no_adapter("bench --mode offscreen --draw sprites --particles 2k --steps 2 --repeats 1 --json -").json();
    assert!(in_memory["mode"] == "offscreen" && in_memory["drawn_by"] == "workers");
    assert!(in_memory["rows"][0]["split_ms"]["draw"].as_f64().unwrap() > 0.0);
    if adapter().is_some() {
        folder.run("bench --size 32768x32768").fails(1, "smaller --size");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_thread_that_will_not_start_is_an_error() {
    // No system has room for stacks of this size.
    let mut command = Folder::new().command("check classic");
    Ran::of(command.current_dir("/").env("RUST_MIN_STACK", "900000000000000"))
        .fails(1, "would not start a worker thread");
}

#[test]
fn check_reports_counts_and_places() {
    let folder = Folder::new();
    folder.write("up.toml", "[[emitter]]\nburst = 10\nspeed = 60\nlife = 2");
    let report = folder.run("check up.toml classic --seconds 0.5 --max-particles 50 --json -").json();
    let [up, classic] = [0, 1].map(|index| &report["effects"][index]);
    assert_eq!((&report["format"], &up["source"]), (&1.into(), &"up.toml".into()));
    assert_eq!(["born", "died", "refused", "live", "peak"].map(|key| up[key].as_u64().unwrap()), [10, 0, 0, 10, 10]);
    assert!(["mean_position", "min", "max"].iter().all(|key| (up[key][1].as_f64().unwrap() - 30.0).abs() < 1e-3));
    assert!(classic["refused"] == 14 && classic["warnings"][0].as_str().unwrap().contains("refused"));

    let ended = &folder.run("check up.toml --json -").json()["effects"][0];
    assert!(ended["died"] == 10 && ended["seconds"] == 2.0 && ended["mean_position"].is_null());
}

#[test]
fn check_goes_on_past_a_bad_file_and_fails() {
    let ran = Folder::new().write("bad.toml", "[[emitter]]\nbrust = 1").run("check bad.toml clasic classic");
    assert!(ran.stdout.starts_with("classic: ") && ran.stderr.contains("did you mean `classic`?"));
    ran.fails(1, "bad.toml, line 2: `brust`");
}

#[test]
fn a_report_never_takes_the_place_of_an_effect() {
    let folder = Folder::new();
    folder.write("mine.toml", "mine").run("check fire --json mine.toml").fails(2, "would replace mine.toml");
    assert_eq!(folder.read("mine.toml"), b"mine");
}

#[test]
fn everything_listed_can_be_run() {
    let folder = Folder::new();
    let listed = folder.run("list").succeeds().stdout;
    for line in listed.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "preset" | "world", _, ..] => folder.run(&format!("check {name} --seconds 0.1")),
            [name, "scene", _, ..] => {
                folder.run(&format!("bench --mode sim --scene {name} --particles 1k --steps 1 --repeats 1"))
            }
            _ => panic!("{line}"),
        }
        .succeeds();
    }
    assert!(listed.contains("\nmillion "));
}

#[test]
fn help_and_version_work_and_a_closed_pipe_is_no_fault() {
    let folder = Folder::new();
    assert!(folder.run("--help").succeeds().stdout.contains("Examples:"));
    assert_eq!(folder.run("--version").succeeds().stdout.trim(), concat!("sparkbox ", env!("CARGO_PKG_VERSION")));
    for arguments in ["list", "--help", "check classic", "check classic --json -"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Ran::of(folder.command(arguments).stdout(Stdio::from(writer))).succeeds();
    }
    assert!(folder.names().is_empty());
}
