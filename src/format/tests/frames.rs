//! Flipbooks from folders, GIFs and atlases; and palette files.

use std::fs;

use fastrand::Rng;
use tempfile::TempDir;

use super::mangle;
use crate::effect::sprite::{FrameGrid, Image};
use crate::format::{images, palette, png_writer};
use crate::testing::soak;

fn dot(shade: u8) -> Vec<u8> {
    png_writer::encode_png(&Image::new(1, 1, vec![[shade; 4]])).unwrap()
}

#[test]
fn a_folders_frames_are_in_the_order_of_their_numbers_and_keep_their_grid_in_a_png() {
    let folder = TempDir::new().unwrap();
    assert!(images::load_sprite(folder.path()).unwrap_err().message.contains("has no PNG"));
    for (name, shade) in [("f10.png", 3), ("F2.PNG", 2), ("f1.png", 1), ("._f1.png", 9), ("Thumbs.db", 9)] {
        fs::write(folder.path().join(name), dot(shade)).unwrap();
    }
    let image = images::load_sprite(folder.path()).unwrap();
    assert_eq!(
        (image.grid, &image.pixels),
        (Some(FrameGrid::for_frames(3)), &[1, 2, 3, 0].map(|shade| [shade; 4]).into())
    );
    assert_eq!(images::decode(&png_writer::encode_png(&image).unwrap()).unwrap(), image);
    fs::write(folder.path().join("f3.png"), png_writer::encode_png(&image).unwrap()).unwrap();
    assert!(images::load_sprite(folder.path()).unwrap_err().message.contains("f1.png is 1x1, and f3.png is 2x2"));
}

#[test]
fn a_mangled_gif_or_atlas_is_refused_or_has_whole_frames() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("s.png"), dot(7)).unwrap();
    let atlas = r#"{ "frames": { "a": { "frame": { "x": 0, "y": 0, "w": 1, "h": 1 }, "sourceSize": { "w": 2, "h": 2 },
        "spriteSourceSize": { "x": 1, "y": 1 } } }, "animations": { "s": ["a", "a"] }, "meta": { "image": "s.png" } }"#;
    let mut gif = Vec::new();
    let mut encoder = gif::Encoder::new(&mut gif, 2, 2, &[0, 0, 0, 9, 9, 9]).unwrap();
    for index in [0, 1] {
        encoder.write_frame(&gif::Frame::from_indexed_pixels(2, 2, [index; 4], None)).unwrap();
    }
    drop(encoder);
    let path = folder.path().join("frames");
    for (bytes, last) in [(atlas.as_bytes(), [7; 4]), (&gif, [9, 9, 9, 255])] {
        let load = |bytes: &[u8]| fs::write(&path, bytes).map(|()| images::load_sprite(&path)).unwrap();
        let whole = load(bytes).unwrap();
        assert_eq!((whole.grid, whole.width, whole.pixels[7]), (Some(FrameGrid::for_frames(2)), 4, last));
        for image in (0..soak(200)).filter_map(|seed| load(&mangle(bytes, &mut Rng::with_seed(seed))).ok()) {
            assert!(image.grid.is_none_or(|grid| image.width % grid.columns + image.height % grid.rows == 0));
        }
    }
}

#[test]
fn a_palette_is_read_however_it_was_saved_and_a_fault_has_its_line() {
    let gimps = "GIMP Palette\nName: Two\nColumns: 2\n#Colors: 2\n#\n  0  16 255\tdeep blue\n255 0 0\n";
    for text in [gimps, "0010ff\nFF0000", "; two\n#0010FF \n\n#f00\n"] {
        let wide: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved = [text.into(), text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}")];
        for bytes in saved.map(String::into_bytes).into_iter().chain([wide]) {
            assert_eq!(palette::read(&bytes).unwrap(), [[0, 16, 255], [255, 0, 0]]);
        }
        for seed in 0..soak(200) {
            let read = palette::read(&mangle(text.as_bytes(), &mut Rng::with_seed(seed)));
            assert!(read.map_or_else(|problem| problem.line.is_some(), |colors| colors.len() < 12));
        }
    }
    for (text, line) in [(&gimps.replace("16", "256")[..], 6), ("0010ff\nred", 2)] {
        assert_eq!(palette::read(text.as_bytes()).unwrap_err().line, Some(line));
    }
}
