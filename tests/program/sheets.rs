//! How a sprite sheet is laid out.

use image::{GenericImage, GenericImageView, RgbaImage};
use serde_json::Value;

use crate::{Folder, Ran};

const FLAGS: &str = "--size 50x44 --frames 7 --seconds 1.4 --max-particles 20k --force";

/// The sheet's size, and its frames as a loader puts them together.
fn export(folder: &Folder, flags: &str) -> ((u32, u32), Vec<RgbaImage>) {
    folder.run(&format!("export slash -o a.png --as sheet {FLAGS} {flags}")).succeeds();
    let (sheet, atlas) = (folder.picture("a.png"), serde_json::from_slice::<Value>(&folder.read("a.json")).unwrap());
    let numbers = |rect: &Value| ["x", "y", "w", "h"].map(|key| rect[key].as_u64().unwrap_or(0) as u32);
    assert_eq!(numbers(&atlas["meta"]["size"])[2..], [sheet.width(), sheet.height()]);
    let frames = atlas["animations"]["a"].as_array().unwrap().iter().map(|name| {
        let entry = &atlas["frames"][name.as_str().unwrap()];
        let [[x, y, w, h], [left, top, width, height], [.., whole_w, whole_h]] =
            ["frame", "spriteSourceSize", "sourceSize"].map(|key| numbers(&entry[key]));
        assert_eq!(((w, h), &entry["trimmed"]), ((width, height), &Value::from((w, h) != (whole_w, whole_h))));
        let mut frame = RgbaImage::new(whole_w, whole_h);
        frame.copy_from(&*sheet.view(x, y, w, h), left, top).unwrap();
        frame
    });
    (sheet.dimensions(), frames.collect())
}

#[test]
fn every_layout_gives_back_the_same_frames_to_the_pixel() {
    let folder = Folder::new();
    let (size, frames) = export(&folder, "");
    assert!(size == (154, 136) && frames.len() == 7 && frames[0] != frames[1]);
    for (flags, size) in [
        ("--columns 7 --padding 0", (350, 44)),
        ("--columns 2 --padding 5", (105, 191)),
        ("--columns 5 --pot", (512, 128)),
    ] {
        let laid = export(&folder, flags);
        assert!(laid.0 == size && laid.1 == frames, "{flags}: {:?}", laid.0);
    }
    for flags in ["--trim", "--trim --padding 0", "--trim --columns 3 --padding 1", "--trim --pot"] {
        let ((width, height), trimmed) = export(&folder, flags);
        assert!(trimmed == frames && width * height < size.0 * size.1, "{flags}: {width}x{height}");
        assert!(!flags.contains("pot") || (width.is_power_of_two() && height.is_power_of_two()));
    }
}

#[test]
fn flags_that_cannot_be_met_are_named_before_any_drawing() {
    let folder = Folder::new();
    folder.write("broken.png", "not a picture");
    for (flags, status, message) in [
        ("--as gif --trim --columns 2", 2, "only a sheet has --columns and --trim"),
        ("--as apng --pot", 2, "only a sheet has --pot"),
        ("--frames 4", 2, "a still is one picture"),
        ("--as sheet --frames 4 --fps 9 --seconds 2", 2, "any two of --frames, --fps and --seconds"),
        ("--as sheet --frames 0", 2, "--frames"),
        ("--as sheet --padding -1", 2, "--padding"),
        ("--as sheet --columns 1 --frames 200 --size 99x99", 1, "200 frames of 99x99 in --columns 1"),
        ("--palette #123456,teal", 2, "--palette: `teal`"),
        ("--palette broken.png", 1, "--palette: "),
        ("--palette missing.png", 1, "missing.png"),
    ] {
        // With no adapter, any other message shows that drawing was never reached.
        Ran::of(folder.command(&format!("export fire -o a.png --drawn-by gpu {flags}")).env("WGPU_BACKEND", "noop"))
            .fails(status, message);
    }
    assert_eq!(folder.names(), ["broken.png"]);
}
