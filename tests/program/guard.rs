//! No slip on the command line destroys a file.

use crate::Folder;

const EFFECT: &str = "[[emitter]]\nburst = 1\nsprite = 'a.png'";
const RECORDING: &str = include_str!("../data/recording-1.jsonl");
const PLIST: &str = include_str!("../data/spark.plist");

fn folder() -> Folder {
    let folder = Folder::new();
    image::RgbaImage::from_pixel(2, 2, [255; 4].into()).save(folder.path("a.png")).unwrap();
    folder.write("a.json", EFFECT).write("b.plist", PLIST).write("b.lap", PLIST).write("r.jsonl", RECORDING);
    folder
}

#[test]
fn nothing_that_sparkbox_reads_is_replaced_by_a_slip() {
    let folder = folder();
    std::fs::hard_link(folder.path("b.plist"), folder.path("linked.toml")).unwrap();
    let contents = || folder.names().iter().map(|name| folder.read(name)).collect::<Vec<_>>();
    let before = contents();
    for (command, message) in [
        ("check --json a.json b.plist", "a.json, which seems to be an effect"),
        ("check --json a.png b.plist", "seems to be an image"),
        ("check --json b.lap b.plist", "seems to be a Particle Designer"),
        ("bench --replay r.jsonl --json r.jsonl", "replace r.jsonl, which it reads"),
        ("bench --json x --csv ./x", "is named for two outputs"),
        ("export a.json -o a.png --as sheet --force", "replace a.png, which it reads"),
        ("export a.json -o a.png --as sheet --force", "replace a.json, which it reads"),
        ("a.json --record ./a.json --force", "which it reads as a.json"),
        ("a.json --record a.png --force", "replace a.png, which it reads"),
        ("convert b.plist -o linked.toml --force", "which it reads as b.plist"),
    ] {
        folder.run(command).fails(2, message);
        assert!(contents() == before, "{command}");
    }
}

#[test]
fn a_report_replaces_a_report_or_a_file_of_no_known_kind() {
    let folder = folder();
    folder.write("out.json", "notes");
    for effect in ["a.json", "b.plist"] {
        folder.run(&format!("check {effect} --json out.json")).succeeds();
        assert!(String::from_utf8(folder.read("out.json")).unwrap().contains(effect));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let mut command = std::process::Command::new("nohup");
    command.arg(crate::PROGRAM).args("export fire -o f --as frames --size 16x16 --seconds 5".split(' '));
    let mut program = command.current_dir(folder.path("")).stdout(std::process::Stdio::piped()).spawn().unwrap();
    crate::window::eventually("a start", || folder.path("f").exists().then_some(()));
    crate::signal(&program, "HUP");
    assert!(program.wait().unwrap().success() && folder.path("f/frame_0149.png").exists());
}

#[cfg(unix)]
#[test]
fn a_limit_on_the_size_of_files_gets_a_message_and_leaves_nothing() {
    let folder = Folder::new();
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", "ulimit -f 1; exec \"$0\" export fire -o a.png", crate::PROGRAM]);
    crate::Ran::of(&mut shell).fails(1, "cannot write a.png");
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn a_write_removes_the_drafts_of_killed_programs_and_no_others() {
    let folder = Folder::new();
    let mut killed = folder.command("export fire -o slow.gif --seconds 600").spawn().unwrap();
    while folder.names().is_empty() {
        assert!(killed.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    folder.write(".sparkbox-notes", "mine").run("convert fire -o a.toml").succeeds();
    assert_eq!(folder.names().len(), 3, "one that is being written stays");
    killed.kill().and_then(|()| killed.wait()).unwrap();
    folder.run("convert fire -o b.toml").succeeds();
    assert_eq!(folder.names(), [".sparkbox-notes", "a.toml", "b.toml"]);
}
