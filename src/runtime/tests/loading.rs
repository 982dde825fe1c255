//! Effects from bytes, and reloading them.

use std::path::Path;

use super::{DOT, FRAME, ORIGIN, with};
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::sprite::Image;
use crate::format::png_writer::encode_png;
use crate::format::presets;
use crate::format::tests::generate::mangle;
use crate::runtime::{Runtime, View};
use crate::testing::{effect, soak};

fn from_folder(folder: &Path, bytes: &[u8]) -> Effect {
    Effect::from_bytes(bytes, |name| std::fs::read(folder.join(name)).ok()).unwrap()
}

fn png(shade: u8, side: u32) -> Vec<u8> {
    encode_png(&Image::new(side, side, vec![[shade, 0, 0, 255]; (side * side) as usize])).unwrap()
}

#[test]
fn bytes_give_what_their_files_give() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for preset in presets::ALL {
        assert!(
            from_folder(&root.join("assets/effects"), preset.text.as_bytes()) == preset.effect(),
            "{}",
            preset.name
        );
    }
    for name in ["spark.plist", "spark-binary.plist"] {
        let path = root.join("tests/data").join(name);
        let loaded = Effect::load(&path).unwrap();
        let given = from_folder(&root.join("tests/data"), &std::fs::read(&path).unwrap());
        assert!(given.emitters == loaded.emitters && given.images == loaded.images, "{name}");
    }
    let text = format!("[[emitter]]\r\n{DOT}");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Effect::from_bytes(&utf16, |_| None).unwrap().emitters, effect(DOT).emitters);
}

#[test]
fn an_atlas_asks_for_its_picture_beside_it() {
    let frame = r#"{"frame":{"x":0,"y":0,"w":2,"h":2},"spriteSourceSize":{},"sourceSize":{"w":2,"h":2}}"#;
    let atlas = format!(r#"{{"frames":{{"a":{frame}}},"animations":{{"x":["a"]}},"meta":{{"image":"x.png"}}}}"#);
    let find = |name: &str| match name {
        "art/x.json" => Some(atlas.clone().into_bytes()),
        "art/x.png" => Some(png(77, 4)),
        _ => None,
    };
    let effect = Effect::from_bytes(b"[[emitter]]\nburst = 1\nsprite = 'art\\x.json'", find).unwrap();
    assert_eq!(effect.images.values().next().unwrap().pixels, [[77, 0, 0, 255]; 4]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let message =
        |text: &[u8]| Effect::from_bytes(text, |name| (name == "bad.png").then(|| vec![1; 9])).unwrap_err().to_string();
    assert!(
        message(b"[[emitter]]\nburst = 1\nsprite = 'Cargo.png'")
            .contains("line 3: `sprite`: the image Cargo.png was not given")
    );
    assert!(message(b"[[emitter]]\nburst = 1\nsprite = 'bad.png'").contains("bad.png is not a PNG"));
    assert!(message(b"[[wall]]\npoints = [[0, 0]]").contains("is a world"));
    assert!(message(&png(1, 1)).contains("is an image") && message(b"").contains("is empty"));
    assert!(message(&vec![b' '; (32 << 20) + 1]).contains("32 MiB"));
}

#[test]
fn a_reload_shows_while_paused_and_keeps_the_particles() {
    let (mut runtime, dot) = with(&format!("{DOT}color = '#f00'"));
    let handle = runtime.play(dot, ORIGIN).unwrap();
    runtime.update(FRAME);
    runtime.reload(dot, &effect(&format!("{DOT}color = '#0f0'"))).unwrap();
    assert_eq!(runtime.vertices(View::default())[0].color, [0, 255, 0, 255]);
    runtime.reload(dot, &effect("name = 'other'\nburst = 5")).unwrap();
    runtime.update(1.0);
    assert!(runtime.is_alive(handle) && runtime.centres().len() == 1);
}

#[test]
fn reloading_images_again_and_again_does_not_grow_the_atlas() {
    let (mut runtime, dot) = with(DOT);
    runtime.play(dot, ORIGIN.hue(180.0)).unwrap();
    let mut revision = 0;
    for shade in 1..40 {
        let text = b"[[emitter]]\nburst = 1\nlife = 9\nsprite = 'a.png'";
        runtime.reload(dot, &Effect::from_bytes(text, |_| Some(png(shade, 128))).unwrap()).unwrap();
        runtime.update(FRAME);
        assert!(runtime.atlas().revision() > revision && runtime.centres().len() == 1);
        revision = runtime.atlas().revision();
    }
    assert!(runtime.atlas().width() * runtime.atlas().height() <= 1024 * 1024);
}

#[test]
fn mangled_bytes_are_refused_or_play_and_draw() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/effects");
    let rng = &mut fastrand::Rng::with_seed(27);
    let mut played = 0;
    for round in 0..soak(200) {
        let bytes = mangle(rng.choice(presets::ALL).unwrap().text.as_bytes(), rng);
        let find = |name: &str| {
            let image = std::fs::read(folder.join(name)).ok()?;
            Some(if round % 4 == 0 { mangle(&image, rng) } else { image })
        };
        let Ok(effect) = Effect::from_bytes(&bytes, find) else { continue };
        let mut runtime = Runtime::new(300).unwrap();
        let id = runtime.add(&effect).unwrap();
        runtime.play(id, ORIGIN.hue(round as f32).aim(Aim::default().target([90.0; 3]))).unwrap();
        runtime.update(0.31);
        let vertices = runtime.vertices(View::default().perspective(1400.0));
        let numbers = vertices.iter().flat_map(|vertex| [vertex.position, vertex.uv]).flatten();
        assert!(numbers.into_iter().all(f32::is_finite), "{}", String::from_utf8_lossy(&bytes));
        played += 1;
    }
    assert!(played > 10, "{played}");
}
