//! What is in an export's pixels: transparency, pixel art and palettes.

use std::collections::BTreeSet;

use image::RgbaImage;

use crate::Folder;

#[test]
fn over_black_a_transparent_export_of_every_preset_is_the_opaque_one() {
    let folder = Folder::new();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/effects")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let presets: Vec<_> = names.filter_map(|name| name.strip_suffix(".toml").map(String::from)).collect();
    assert!(presets.len() >= 25);
    for preset in presets {
        let export = |flags: &str| {
            folder
                .run(&format!("export {preset} -o a.png --size 96x96 --seconds 1 --max-particles 60k --force {flags}"))
                .succeeds();
            folder.picture("a.png")
        };
        let opaque = export("--background black");
        assert!(opaque.pixels().any(|pixel| pixel.0[..3].iter().any(|&channel| channel > 40)), "{preset}");
        for alpha in ["straight", "premultiplied"] {
            let clear = export(&format!("--alpha {alpha}"));
            assert!(clear.pixels().any(|pixel| pixel[3] < 255), "{preset}");
            for (clear, opaque) in clear.pixels().zip(opaque.pixels()) {
                let weight = if alpha == "straight" { f32::from(clear[3]) / 255.0 } else { 1.0 };
                let is_near = |channel| (f32::from(clear[channel]) * weight - f32::from(opaque[channel])).abs() <= 6.0;
                assert!((0..3).all(is_near), "{preset}, {alpha}: {clear:?} for {opaque:?}");
            }
        }
    }
}

type Pixel = (u32, u32, [u8; 4]);

/// The opaque pixels, from the top left of them, and where that is.
fn shape(frame: &RgbaImage) -> (Vec<Pixel>, (u32, u32)) {
    assert!(frame.pixels().all(|pixel| pixel[3] == 255 || pixel.0 == [0; 4]));
    let shown = || frame.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
    let (left, top) = (shown().map(|at| at.0).min().unwrap(), shown().map(|at| at.1).min().unwrap());
    (shown().map(|(x, y, pixel)| (x - left, y - top, pixel.0)).collect(), (left, top))
}

#[test]
fn pixel_art_moves_in_whole_pixels_and_keeps_its_shape() {
    let folder = Folder::new();
    for (sprite, size) in [("square", 5.3), ("disc", 8.6), ("glow", 17.0)] {
        let effect = format!(
            "[[emitter]]\nburst = 1\nlife = 9\nspeed = 13.7\ndirection = 31\nspread = 0\nsize = {size}\nsprite = '{sprite}'\ncolor = '#ffc040'"
        );
        let flags =
            "--as frames --frames 12 --seconds 1 --view 0,0,70,70 --size 50x50 --pixel-art --max-particles 1k --force";
        folder.write("a.toml", effect).run(&format!("export a.toml -o a.png {flags}")).succeeds();
        let (shapes, places): (BTreeSet<_>, BTreeSet<_>) =
            (0..12).map(|index| shape(&folder.picture(&format!("a_{index:04}.png")))).unzip();
        assert!(shapes.len() == 1 && places.len() > 6, "{sprite}: {} shapes in {} places", shapes.len(), places.len());
    }
}

#[test]
fn a_palette_from_a_list_or_an_image_is_all_that_is_used() {
    let folder = Folder::new();
    let colors = [[0x40, 0x10, 0x08, 255], [0xe0, 0x60, 0x10, 255], [0xff, 0xf0, 0xa0, 255], [0; 4]];
    RgbaImage::from_raw(2, 2, colors.concat()).unwrap().save(folder.path("three.png")).unwrap();
    for form in ["sheet --trim --pot", "gif --background transparent", "apng"] {
        let [listed, pictured] = ["#401008,E06010,#fff0a0", "three.png"].map(|palette| {
            let flags = "--size 48x48 --frames 4 --seconds 1 --loop --pixel-art --max-particles 20k --force";
            folder.run(&format!("export fire -o a.img --as {form} {flags} --palette {palette}")).succeeds();
            folder.read("a.img")
        });
        assert_eq!(listed, pictured, "{form}");
        if !form.starts_with("gif") {
            let used: BTreeSet<_> = folder.picture("a.img").pixels().map(|pixel| pixel.0).collect();
            assert!(used.len() >= 3 && used.is_subset(&colors.into()), "{form}: {used:?}");
        }
    }
    folder.run("export fire -o three.png --palette three.png --force").fails(2, "three.png, which it reads");
}

#[test]
fn an_animated_png_holds_the_frames_and_keeps_their_time() {
    let folder = Folder::new();
    let flags = "--size 40x30 --frames 5 --fps 12.5 --max-particles 20k";
    folder.run(&format!("export explosion -o a.apng {flags}")).succeeds();
    folder.run(&format!("export explosion -o a.png --as frames {flags}")).succeeds();
    let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read("a.apng"))).read_info().unwrap();
    assert_eq!(reader.info().animation_control.unwrap().num_frames, 5);
    for index in 0..5 {
        let mut pixels = vec![0; 40 * 30 * 4];
        reader.next_frame(&mut pixels).unwrap();
        let control = reader.info().frame_control.unwrap();
        assert_eq!(
            (f64::from(control.delay_num) / f64::from(control.delay_den), control.blend_op),
            (0.08, png::BlendOp::Source)
        );
        assert!(pixels == *folder.picture(&format!("a_{index:04}.png")), "frame {index}");
    }
}

#[test]
fn an_effect_blended_in_display_values_is_exact_over_a_light_background() {
    let (folder, ground) = (Folder::new(), [160.0, 192.0, 224.0]);
    let emitter = "[[emitter]]\nburst = 30\nspeed = [9, 60]\nspread = 360\nsize = 30\ncolor = '#a0502080'";
    folder.write(
        "a.toml",
        format!("[look]\nspace = 'display'\nbloom = 0\ntone_map = false\n{emitter}\nblend = 'alpha'\n{emitter}"),
    );
    let [clear, opaque] = ["--alpha premultiplied", "--background a0c0e0"].map(|flag| {
        folder
            .run(&format!("export a.toml -o a.png --at 0.5 --size 64x64 --max-particles 1k --force {flag}"))
            .succeeds();
        folder.picture("a.png")
    });
    assert!(clear.pixels().any(|pixel| pixel[3] > 100));
    for (clear, opaque) in clear.pixels().zip(opaque.pixels()) {
        let laid = |channel: usize| f32::from(clear[channel]) + ground[channel] * (1.0 - f32::from(clear[3]) / 255.0);
        let is_near = |channel| (laid(channel).min(255.0) - f32::from(opaque[channel])).abs() <= 2.0;
        assert!((0..3).all(is_near), "{clear:?} for {opaque:?}");
    }
}
