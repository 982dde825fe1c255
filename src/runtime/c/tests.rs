//! The header against the code, and the functions as C calls them.

use std::mem::offset_of;
use std::process::Command;
use std::ptr::{null, null_mut};

use super::arguments::{ATTACHED, HAS_FLOOR, HAS_SEED, HAS_TARGET, Y_DOWN};
use super::*;
use crate::runtime::EventKind;
use crate::testing::or_skip;

const HEADER: &str = include_str!("sparkbox.h");

fn in_c(rust: &str) -> String {
    if let Some(inner) = rust.strip_prefix("*const ") {
        return format!("{} const *", in_c(inner));
    } else if let Some(inner) = rust.strip_prefix("*mut ") {
        return format!("{} *", in_c(inner));
    }
    let name = match rust {
        "u32" | "Handle" => "uint32_t",
        "u64" => "uint64_t",
        "usize" => "size_t",
        "f32" => "float",
        "f64" => "double",
        "bool" => "bool",
        "c_char" => "char",
        "File" => "sbx_file",
        "PlayOptions" => "sbx_play_options",
        "ViewOptions" => "sbx_view",
        "Event" => "sbx_event",
        "Vertex" => "sbx_vertex",
        "Image" => "sbx_image",
        "State" => "sbx_state",
        other => panic!("{other} has no name in C"),
    };
    name.into()
}

/// C that compiles only if a struct of the header has the size, the offsets and the types of Rust's.
macro_rules! layout {
    ($rust:ident: $($field:ident $type:literal),*) => {{
        let name = in_c(stringify!($rust));
        let mut checks = format!("_Static_assert(sizeof({name}) == {}, \"{name}\");\n", size_of::<$rust>());
        $(
            let (field, offset) = (stringify!($field), offset_of!($rust, $field));
            checks += &format!("_Static_assert(offsetof({name}, {field}) == {offset}, \"{field}\");\n");
            checks += &format!("_Static_assert(_Generic((({name} *)0)->{field}, {}: 1), \"{field}\");\n", $type);
        )*
        checks
    }};
}

#[test]
fn the_header_has_the_codes_functions_structs_and_numbers() {
    let mut program = HEADER.to_string();
    for (name, types) in SIGNATURES {
        let types: String = types.iter().map(|rust| format!(", {}", in_c(rust))).collect();
        program += &format!("const char *(*is_{name})(sbx_runtime *{types}) = {name};\n");
    }
    let _: unsafe extern "C" fn(u32, *mut *mut Instance) -> Message = sbx_new;
    program += "const char *(*is_new)(uint32_t, sbx_runtime **) = sbx_new;\n";
    program += "void (*is_free)(sbx_runtime *) = sbx_free;\nvoid (*is_free_state)(sbx_state *) = sbx_free_state;\n";
    let declared = HEADER.lines().filter(|line| line.starts_with("sbx_error sbx_") || line.starts_with("void sbx_"));
    assert_eq!(declared.count(), SIGNATURES.len() + 3);

    program += &layout!(File: name "const char *", bytes "const void *", size "size_t");
    program += &layout!(PlayOptions: at "float *", angle "float", scale "float", target "float *", hue "float", floor "float",
        layer "uint32_t", flags "uint32_t", seed "uint64_t");
    program += &layout!(ViewOptions: look_at "float *", zoom "float", screen "float *", perspective "float",
        pixel_size "float", hidden_layers "uint32_t", flags "uint32_t");
    program += &layout!(Vertex: position "float *", uv "float *", color "uint8_t *");
    program += &layout!(Image: pixels "const uint8_t *", width "uint32_t", height "uint32_t", revision "uint32_t");
    program += &layout!(Event: handle "uint32_t", kind "uint32_t", position "float *");
    for (name, value) in [
        ("HAS_TARGET", HAS_TARGET),
        ("HAS_FLOOR", HAS_FLOOR),
        ("HAS_SEED", HAS_SEED),
        ("ATTACHED", ATTACHED),
        ("Y_DOWN", Y_DOWN),
        ("ARRIVED", EventKind::Arrived as u32),
        ("IMPACT", EventKind::Impact as u32),
        ("ENDED", EventKind::Ended as u32),
    ] {
        program += &format!("_Static_assert(SBX_{name} == {value}, \"{name}\");\n");
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("check.c");
    std::fs::write(&path, program).unwrap();
    let compiled =
        Command::new("cc").args(["-std=c11", "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only"]).arg(&path).output();
    let Some(compiled) = or_skip(compiled.ok().filter(|_| cfg!(unix)), "a C compiler") else { return };
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
}

fn said(message: Message) -> String {
    // SAFETY: the functions return null or text.
    unsafe { text(message, "") }.unwrap_or_default()
}

fn file(name: &'static CStr, bytes: &'static [u8]) -> File {
    File { name: name.as_ptr(), bytes: bytes.as_ptr(), size: bytes.len() }
}

fn new_runtime() -> *mut Instance {
    let mut runtime = null_mut();
    // SAFETY: the pointer is to a local.
    assert_eq!(said(unsafe { sbx_new(5000, &raw mut runtime) }), "");
    runtime
}

#[test]
fn a_game_in_c_gets_what_one_in_rust_does() {
    let files = [
        file(c"missile.toml", include_bytes!("../../../assets/effects/missile.toml")),
        file(c"missile.png", include_bytes!("../../../assets/effects/missile.png")),
    ];
    let flags = HAS_TARGET | HAS_FLOOR | HAS_SEED | ATTACHED;
    let options = PlayOptions {
        at: [1.0, 2.0, 3.0],
        angle: 30.0,
        scale: 2.0,
        target: [90.0; 3],
        hue: 70.0,
        floor: -9.0,
        layer: 2,
        flags,
        seed: 5,
    };
    let view = ViewOptions {
        look_at: [5.0, 6.0],
        zoom: 0.5,
        screen: [900.0, 800.0],
        perspective: 700.0,
        pixel_size: 2.0,
        hidden_layers: 1,
        flags: 0,
    };
    let walls = [[[-400.0, 150.0], [400.0, 150.0]]];

    let mut rust = Runtime::new(5000).unwrap();
    let id = rust.add(&crate::Effect::preset("missile").unwrap()).unwrap();
    rust.set_walls(&walls, 6.0).unwrap();
    let aim = crate::Aim::default().angle(30.0).scale(2.0).target([90.0; 3]);
    let shot = rust
        .play(id, crate::Play::at([1.0, 2.0, 3.0]).aim(aim).hue(70.0).floor(-9.0).layer(2).seed(5).attached())
        .unwrap();
    rust.update(0.2);
    rust.move_to(shot, [7.0, 8.0, 9.0]);
    rust.turn_to(shot, 50.0);
    rust.set_target(shot, [300.0, 10.0, 0.0]);
    rust.update(1.5);
    let mut list = DrawList::default();
    rust.draw(
        &crate::View::default().look_at([5.0, 6.0]).zoom(0.5).screen([900.0, 800.0]).perspective(700.0).pixel_size(2.0),
        &mut list,
    );
    assert!(!list.vertices().is_empty() && !rust.events().is_empty());

    let runtime = new_runtime();
    let (mut effect, mut handle, mut count, mut hash, mut is_alive) = (0, Handle::default(), 0, 0, false);
    let (mut vertices, mut events, mut state) = (null(), null(), null_mut());
    let mut atlas = Image { pixels: null(), width: 0, height: 0, revision: 0 };
    let ok = |message| assert_eq!(said(message), "");
    // SAFETY: every pointer is to a local, or has come from the call before.
    unsafe {
        ok(sbx_add(runtime, files.as_ptr(), 2, &raw mut effect));
        ok(sbx_reload(runtime, effect, files.as_ptr(), 2));
        ok(sbx_set_walls(runtime, walls.as_ptr().cast(), 1, 6.0));
        ok(sbx_play(runtime, effect, &raw const options, &raw mut handle));
        ok(sbx_update(runtime, 0.2));
        ok(sbx_move_to(runtime, handle, 7.0, 8.0, 9.0));
        ok(sbx_turn_to(runtime, handle, 50.0));
        ok(sbx_set_target(runtime, handle, 300.0, 10.0, 0.0));
        ok(sbx_save(runtime, &raw mut state));
        ok(sbx_kill(runtime, handle));
        ok(sbx_is_alive(runtime, handle, &raw mut is_alive));
        assert!(!is_alive);
        ok(sbx_restore(runtime, state));
        ok(sbx_update(runtime, 1.5));
        ok(sbx_hash(runtime, &raw mut hash));
        ok(sbx_live(runtime, &raw mut count));
        assert_eq!((hash, count), (rust.hash(), rust.live()));
        ok(sbx_events(runtime, &raw mut events, &raw mut count));
        assert_eq!(slice(events, count, "").unwrap(), rust.events());
        ok(sbx_draw(runtime, &raw const view, &raw mut vertices, &raw mut count));
        assert_eq!(slice(vertices, count, "").unwrap().len(), list.vertices().len());
        assert_eq!(((*vertices).position, (*vertices).color), (list.vertices()[0].position, list.vertices()[0].color));
        ok(sbx_atlas(runtime, &raw mut atlas));
        assert!(
            slice(atlas.pixels, (atlas.width * atlas.height * 4) as usize, "").unwrap()
                == (*runtime).runtime.atlas().pixels()
        );

        ok(sbx_add_preset(runtime, c"fire".as_ptr(), &raw mut effect));
        ok(sbx_play(runtime, effect, &PlayOptions::default(), &raw mut handle));
        for (has_stopped, seconds) in [(false, 9.0), (true, 9.0)] {
            ok(sbx_update(runtime, seconds));
            ok(sbx_is_alive(runtime, handle, &raw mut is_alive));
            assert_eq!(is_alive, !has_stopped);
            ok(sbx_stop(runtime, handle));
        }
        sbx_free_state(state);
        sbx_free(runtime);
    }
}

#[test]
fn null_and_wrong_arguments_get_a_message_that_names_them() {
    let [runtime, other] = [new_runtime(), new_runtime()];
    let (mut effect, mut foreign, mut count, mut made, mut vertices) = (0, 0, 0, runtime, null());
    let plain = PlayOptions::default();
    let fails = |message, cause: &str| assert!(said(message).contains(cause), "{} lacks {cause}", said(message));
    // SAFETY: every pointer is to a local, null, or refused for its alignment or its count before it is read.
    unsafe {
        assert_eq!(said(sbx_new(0, &raw mut made)), RuntimeError::Capacity.to_string());
        assert!(made.is_null() && NO_MEMORY.to_str() == Ok(&RuntimeError::Memory.to_string()));
        fails(sbx_new(9, null_mut()), "`runtime` is null");
        fails(sbx_update(null_mut(), 0.1), "`runtime` is null");
        fails(sbx_update(runtime, f64::NAN), "`seconds`");
        fails(sbx_add(runtime, null(), 1, &raw mut effect), "`files` is null");
        fails(sbx_add(runtime, null(), 0, &raw mut effect), "the effect's own");
        fails(sbx_add(runtime, &File { name: null(), ..file(c"", b"") }, 1, &raw mut effect), "`name`");
        fails(sbx_add(runtime, &File { bytes: null(), ..file(c"", b"x") }, 1, &raw mut effect), "`bytes`");
        fails(sbx_add(runtime, &File { size: usize::MAX, ..file(c"", b"x") }, 1, &raw mut effect), "more than memory");
        fails(sbx_add(runtime, &file(c"a.toml", b"[[emitter]]\nbrust = 1"), 1, &raw mut effect), "a.toml, line 2");
        fails(sbx_add_preset(runtime, c"fier".as_ptr(), &raw mut effect), "fire");
        fails(sbx_add_preset(runtime, c"fire".as_ptr(), null_mut()), "`effect`");
        assert!(sbx_add_preset(runtime, c"fire".as_ptr(), &raw mut effect).is_null() && effect as u8 == 0);
        assert!(sbx_add_preset(other, c"fire".as_ptr(), &raw mut foreign).is_null());
        for wrong in [0, foreign, effect + 1] {
            fails(sbx_play(runtime, wrong, &raw const plain, null_mut()), "not added to this runtime");
        }
        fails(sbx_play(runtime, effect, null(), null_mut()), "`options`");
        fails(sbx_play(runtime, effect, &PlayOptions { flags: 16, ..plain }, null_mut()), "`flags`");
        fails(sbx_play(runtime, effect, &PlayOptions { scale: -1.0, ..plain }, null_mut()), "scale");
        fails(sbx_move_to(runtime, Handle(9), f32::NAN, 0.0, 0.0), "`position`");
        fails(sbx_set_walls(runtime, runtime.cast::<f32>().byte_add(1), 1, 8.0), "`segments`");
        fails(
            sbx_draw(runtime, &ViewOptions { zoom: -1.0, ..Default::default() }, &raw mut vertices, &raw mut count),
            "zoom",
        );
        fails(sbx_draw(runtime, &ViewOptions::default(), &raw mut vertices, null_mut()), "`count`");
        fails(sbx_save(runtime, null_mut()), "`state`");
        fails(sbx_restore(runtime, null()), "`state`");
        assert!(sbx_update(runtime, 1.0).is_null() && sbx_live(runtime, &raw mut count).is_null() && count == 0);

        fails(call(runtime, |_| panic!("a fault")), "can only be freed");
        fails(sbx_update(runtime, 1.0), "can only be freed");
        sbx_free_state(null_mut());
        [runtime, other, null_mut()].into_iter().for_each(|runtime| sbx_free(runtime));
    }
}

#[test]
fn a_view_has_y_down_only_with_its_flag() {
    let [plain, flagged] = [0, Y_DOWN].map(|flags| ViewOptions { flags, ..Default::default() }.to_view().unwrap());
    assert!(flagged == plain.y_down() && flagged != plain);
}
