//! The variants of an export, and an effect's own `[[export]]` tables.

use serde_json::Value;

use crate::Folder;

const DART: &str = "[look]\nbloom = 0\n[[emitter]]\nburst = 1\nlife = 0.5\nspeed = 60\ndirection = 0\nsprite = 'square'\n\
    blend = 'alpha'\ncolor = '#e04020'\nsize = 8\n";

fn sheet(folder: &Folder, flags: &str) -> (image::RgbaImage, Value) {
    folder.run(&format!("export dart.toml -o s.png --as sheet --force --max-particles 1k {flags}")).succeeds();
    (folder.picture("s.png"), serde_json::from_slice(&folder.read("s.json")).unwrap())
}

fn frame((picture, atlas): &(image::RgbaImage, Value), name: &str) -> image::RgbaImage {
    let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| atlas["frames"][name]["frame"][key].as_u64().unwrap() as u32);
    image::imageops::crop_imm(picture, x, y, w, h).to_image()
}

#[test]
fn a_variant_is_slower_mirrored_turned_or_extruded() {
    let folder = Folder::new();
    folder.write("dart.toml", DART);
    let view = "--view 10,0,80,80";
    let [plain, slow, mirrored] = ["", "--speed 0.5", "--mirror"].map(|flag| sheet(&folder, &format!("{view} {flag}")));
    let count = |atlas: &Value| atlas["animations"]["s"].as_array().unwrap().len();
    assert!((count(&slow.1) as i32 - 2 * count(&plain.1) as i32).abs() <= 1 && slow.1["meta"]["frameRate"] == 30.0);
    assert_eq!(frame(&slow, "s_0010.png"), frame(&plain, "s_0005.png"));
    assert_eq!(frame(&mirrored, "s_0005.png"), image::imageops::flip_horizontal(&frame(&plain, "s_0005.png")));
    assert_eq!([&plain, &mirrored].map(|sheet| &sheet.1["frames"]["s_0000.png"]["anchor"]["x"]), [0.375, 0.625]);

    let four = sheet(&folder, "--directions 4 --frames 3 --view 0,0,80,80");
    assert!(four.1["animations"].as_object().unwrap().keys().eq(["s_0", "s_180", "s_270", "s_90"]));
    let upwards = sheet(&folder, "--angle 90 --frames 3 --view 0,0,80,80");
    assert_eq!(frame(&four, "s_90_0002.png"), frame(&upwards, "s_0002.png"));

    let extruded = sheet(&folder, "--view 0,0,4,4 --frames 2 --columns 2 --padding 1 --extrude 2");
    assert_eq!((extruded.0.dimensions(), &extruded.1["frames"]["s_0001.png"]["frame"]["x"]), ((17, 8), &11.into()));
    assert!(extruded.0[(0, 0)] == extruded.0[(2, 2)] && extruded.0[(0, 0)][3] == 255 && extruded.0[(8, 0)][3] == 0);
    folder.run("export dart.toml -o a.gif --directions 4").fails(2, "only a sheet has --directions");
}

#[test]
fn tables_remake_their_own_outputs_and_nothing_else() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("fx")).unwrap();
    let tables = "[[export]]\noutput = 'out/a.png'\nas = 'sheet'\nframes = 4\nsize = [16, 8]\npalette = 'two.hex'\n\
        no_glow = true\n[[export]]\noutput = 'out/a.gif'\nhue = 90\n";
    folder.write("fx/a.toml", format!("{DART}{tables}")).write("fx/two.hex", "ff0000\n0000ff").write("fx/b.toml", DART);
    for _ in 0..2 {
        assert!(folder.run("export fx/a.toml fx/b.toml").succeeds().stderr.contains("b.toml has no [[export]]"));
    }
    folder.run("export fx/a.toml -o a.png --as sheet --frames 4 --size 16x8 --palette fx/two.hex --no-glow").succeeds();
    assert_eq!(folder.read("fx/out/a.png"), folder.read("a.png"));

    folder.write("fx/out/a.gif", "mine").run("export fx/a.toml").fails(1, "a.gif already exists");
    folder.run("export fx/a.toml --force").succeeds();
    folder.write("fx/b.toml", DART.replace("'square'", "'out/a.json'"));
    folder.run("export fx/b.toml fx/a.toml --force").fails(2, "which it reads");
    folder.run("export fx/a.toml --hue 3").fails(2, "say where to write");
    for (wrong, words) in
        [("frmes = 4", "line 15: `frmes`: unknown key; did you mean `frames`"), ("frames = 0", "from 1")]
    {
        folder.write("fx/a.toml", format!("{DART}{}", tables.replace("frames = 4", wrong)));
        folder.run("check fx/a.toml").fails(1, words);
    }
}

#[test]
fn an_export_comes_back_as_a_flipbook_from_its_atlas_its_folder_or_its_gif() {
    let folder = Folder::new();
    let flags = "--frames 5 --seconds 0.5 --view 16,0,64,64 --no-glow --background transparent";
    folder.write("dart.toml", DART);
    for output in ["s.png --as sheet --trim --extrude 1", "frames --as frames", "s.gif"] {
        folder.run(&format!("export dart.toml -o {output} {flags}")).succeeds();
    }
    for sprite in ["s.json", "frames", "s.gif"] {
        let keys = format!("burst = 1\nsprite = '{sprite}'\nflipbook = {{ frame = 3 }}\nsize = 64\nblend = 'alpha'");
        folder.write("again.toml", format!("[[emitter]]\n{keys}"));
        folder.run("export again.toml -o again.png --at 0.1 --view 0,0,64,64 --no-glow --force").succeeds();
        let [again, original] = ["again.png", "frames/frame_0003.png"].map(|name| folder.picture(name));
        assert!(
            (0..64).all(|x| again[(x, 32)].0.into_iter().zip(original[(x, 32)].0).all(|(a, b)| a.abs_diff(b) <= 3)),
            "{sprite}"
        );
    }
}

#[test]
fn the_sustained_part_of_a_laser_loops_and_a_few_strays_do_not_shrink_an_effect() {
    let folder = Folder::new();
    let looped =
        folder.run("export laser -o l --as frames --loop --seconds 1 --frames 6 --view 180,0,64,64").succeeds();
    assert!(!looped.stderr.contains("seam"), "{}", looped.stderr);
    assert!((0..6).all(|frame| folder.picture(&format!("l/frame_000{frame}.png"))[(32, 32)][3] > 250));
    assert!(!folder.run("export fireflies -o f.apng --loop --frames 2 --size 9x9").succeeds().stderr.contains("seam"));

    let ball = "[look]\nbloom = 0\n[[emitter]]\nburst = 1\nsize = 100\n[[emitter]]\nspeed = 900\nsize = 3\nburst = ";
    let heights = [3, 300].map(|sparks| {
        folder.write("dart.toml", format!("{ball}{sparks}"));
        let size = sheet(&folder, "--frames 4").1["frames"]["s_0000.png"]["sourceSize"].clone();
        size["h"].as_f64().unwrap() / size["w"].as_f64().unwrap()
    });
    assert!(heights[0] < 1.2 && heights[1] > 5.0, "{heights:?}");
}

#[test]
fn a_held_particle_keeps_the_colour_size_and_angle_of_its_moment() {
    let folder = Folder::new();
    let keys = "burst = 1\nlife = 4\nsprite = 'square'\nblend = 'alpha'\nsize = 10\nend_size = 30\nend_angle = 90\n\
                start_color = '#ff0000'\nend_color = '#0000ff'\ntumble = 20";
    folder.write("a.toml", format!("[[emitter]]\n{keys}"));
    folder.run("export a.toml -o l --as frames --loop --seconds 1 --frames 4 --view 0,0,40,40 --no-glow").succeeds();
    let [first, last] = [0, 3].map(|frame| folder.picture(&format!("l/frame_000{frame}.png")));
    assert!(first == last);
    let [red, _, blue, _] = first[(20, 20)].0;
    assert!(red > 100 && red.abs_diff(blue) <= 1, "{red}, {blue}");
    // A square of 20 that stands on its corner.
    assert!(first[(31, 20)][3] > 250 && first[(28, 28)][3] < 5);
}
