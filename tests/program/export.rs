//! `export` and `convert`, with no display.

use image::{GenericImageView, RgbaImage};
use serde_json::Value;

use crate::{Folder, Ran};

const SMALL: &str = "--max-particles 20k --size 63x40";
const SPARK: &str = include_str!("../data/spark.plist");

impl Folder {
    pub fn picture(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }
}

#[test]
fn the_same_bytes_come_out_every_time_at_any_thread_count() {
    let folder = Folder::new();
    for form in ["still", "sheet", "gif", "apng"] {
        let files = [1, 1, 8].map(|threads| {
            folder
                .run(&format!("export explosion -o out.img --as {form} {SMALL} --fps 7 --force -t {threads}"))
                .succeeds();
            folder.read("out.img")
        });
        assert!(files[0].len() > 500 && files[0] == files[1] && files[0] == files[2], "{form}");
    }
}

#[test]
fn a_sheet_holds_the_frames_where_its_atlas_says_and_crops_nothing() {
    let folder = Folder::new();
    folder.write(
        "a.toml",
        "[[emitter]]\nburst = 50\nspeed = [50, 200]\ndirection = 20\nspread = 60\nsize = 30\nsprite = 'square'",
    );
    let flags = format!("{SMALL} --fps 14 --seconds 0.5 --no-glow");
    folder.run(&format!("export a.toml -o frames --as frames {flags}")).succeeds();
    folder.run(&format!("export a.toml -o a.png --as sheet {flags}")).succeeds();
    let (sheet, atlas) = (folder.picture("a.png"), serde_json::from_slice::<Value>(&folder.read("a.json")).unwrap());
    assert!(atlas["meta"]["image"] == "a.png" && atlas["meta"]["size"]["w"] == sheet.width());
    let names = atlas["animations"]["a"].as_array().unwrap();
    assert_eq!(names.len(), 7);
    let mut tallest = 0;
    for (index, name) in names.iter().enumerate() {
        let entry = &atlas["frames"][name.as_str().unwrap()];
        let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| entry["frame"][key].as_u64().unwrap() as u32);
        let frame = folder.picture(&format!("frames/frame_{index:04}.png"));
        assert!((w, h) == (63, 40) && sheet.view(x, y, w, h).to_image() == frame);
        assert!(frame.enumerate_pixels().all(|(x, y, pixel)| pixel[3] < 255 || (x % 62 != 0 && y % 39 != 0)));
        tallest = tallest.max(frame.rows().filter(|row| row.clone().any(|pixel| pixel[3] > 0)).count());
        let [x, y] =
            [("x", 63.0), ("y", 40.0)].map(|(key, side)| (entry["pivot"][key].as_f64().unwrap() * side) as u32);
        assert!(index > 0 || frame[(x, y)][3] == 255, "the effect starts at the pivot");
    }
    assert!(tallest >= 33, "the effect fills only {tallest} rows");
}

#[test]
fn a_gif_keeps_its_length_and_its_background() {
    let folder = Folder::new();
    folder
        .run(&format!("export classic -o a.gif --as gif {SMALL} --seconds 1 --background #123456 --no-glow"))
        .succeeds();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> =
        options.read_info(&folder.read("a.gif")[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (30, 100));
    assert!(frames.iter().all(|frame| frame.buffer[..4] == [0x12, 0x34, 0x56, 255]));
}

#[test]
fn a_loop_ends_where_it_began() {
    let folder = Folder::new();
    folder.write("spark.plist", SPARK);
    for effect in ["fire", "fountain", "portal", "spark.plist"] {
        let [first, a_loop_later] = ["0", "0.7"].map(|at| {
            let ran = folder.run(&format!(
                "export {effect} -o a.png --as sheet {SMALL} --loop --seconds 0.7 --fps 5 --at {at} --force"
            ));
            assert!(!ran.succeeds().stderr.contains("seam"), "{effect}");
            folder.picture("a.png")
        });
        assert!(
            first == a_loop_later && first.view(0, 0, 63, 40).to_image() != first.view(65, 0, 63, 40).to_image(),
            "{effect}"
        );
    }
    folder.run("export explosion -o b.gif --as gif --loop").fails(2, "endless effect");
}

#[test]
fn a_converted_import_plays_and_looks_the_same() {
    let folder = Folder::new();
    folder.write("spark.plist", SPARK).run("convert spark.plist -o native.toml --y-axis down").succeeds();
    assert_eq!(folder.names(), ["native-texture.png", "native.toml", "spark.plist"]);
    let report = folder.run("check spark.plist native.toml --y-axis down --json -").json();
    assert!(
        report["effects"][0]["state_hash"] == report["effects"][1]["state_hash"] && report["effects"][0]["live"] != 0
    );
    assert!(report["effects"][0]["mean_position"][1].as_f64().unwrap() < 0.0);
    folder.run("convert spark.plist -o native.toml").fails(1, "--force");
    for name in ["spark.plist", "native.toml"] {
        folder.run(&format!("export {name} -o {name}.png --as still {SMALL} --y-axis down")).succeeds();
    }
    assert_eq!(folder.read("spark.plist.png"), folder.read("native.toml.png"));
}

#[test]
fn an_export_needs_no_adapter_and_has_the_same_bytes_on_every_machine() {
    let folder = Folder::new();
    folder.write("a.toml", include_str!("../data/everything.toml"));
    let export = "export a.toml -o a.png --as sheet --frames 4 --seconds 1.5 --size 96x96";
    Ran::of(folder.command(export).env("WGPU_BACKEND", "noop")).succeeds();
    let reference = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/references/export.png");
    if std::env::var_os("SPARKBOX_BLESS").is_some() {
        std::fs::write(reference, folder.read("a.png")).unwrap();
    }
    assert!(image::open(folder.path("a.png")).unwrap() == image::open(reference).unwrap());
}

#[test]
fn what_cannot_be_written_fails_before_any_drawing() {
    let folder = Folder::new();
    folder.write("a.json", "mine").write("b_0002.png", "mine");
    // With no adapter, any other message shows that drawing was never reached.
    let export = |flags: &str| {
        Ran::of(folder.command(&format!("export fire --drawn-by gpu {flags}")).env("WGPU_BACKEND", "noop"))
    };
    export("-o a.png --as sheet").fails(1, "a.json already exists; pass --force");
    export("-o b.png --as frames").fails(1, "b_0002.png already exists");
    export("-o nowhere/a.gif --as gif").fails(1, "cannot write nowhere/a.gif");
    export("-o . --as still --force").fails(1, "cannot write .");
    export("-o new/ --as sheet").fails(1, "that is a folder");
    export("-o c.png --as sheet --size 4000x4000").fails(1, "too large");
    export("-o c.png --as still").fails(1, "no graphics adapter");
    assert_eq!((folder.names().len(), folder.read("a.json")), (2, b"mine".to_vec()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_or_ctrl_c_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    folder.write("a.gif", "old");
    let arguments =
        "export fire -o a.gif --as gif --seconds 9000 --view 0,100,200,300 --size 64x64 --max-particles 9k --force";
    // A limit on file size fails a write as a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 40; exec \"$0\" convert \"$@\"",
        crate::PROGRAM,
        "big.toml",
        "-o",
        "a.gif",
        "--force",
    ]);
    folder.write("big.toml", format!("[[emitter]]\nburst = 1\n#{}", "x".repeat(90_000)));
    Ran::of(limited.current_dir(folder.path(""))).fails(1, "cannot write");

    let mut program = folder.command(arguments).stderr(std::process::Stdio::null()).spawn().unwrap();
    let is_growing = |name: &String| name.starts_with('.') && std::fs::metadata(folder.path(name)).unwrap().len() > 0;
    crate::window::eventually("some frames", || folder.names().into_iter().find(is_growing));
    crate::interrupt(&program);
    assert_eq!(program.wait().unwrap().code(), Some(1));
    assert_eq!((folder.names(), folder.read("a.gif")), (vec!["a.gif".into(), "big.toml".into()], b"old".to_vec()));
}
