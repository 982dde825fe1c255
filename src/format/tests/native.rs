use std::fs;

use tempfile::TempDir;

use super::generate::{mangle, random_effect};
use crate::effect::Effect;
use crate::effect::sprite::Image;
use crate::format::native::write::to_text;
use crate::format::png_writer::encode_png;
use crate::testing::{effect, soak};

const EVERYTHING: &str = include_str!("../../../tests/data/everything.toml");

fn load(bytes: impl AsRef<[u8]>) -> Result<Effect, String> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("étincelle 火花.toml");
    fs::write(&path, bytes).unwrap();
    Effect::load(&path).map(content).map_err(|error| error.to_string())
}

fn content(effect: Effect) -> Effect {
    Effect { origin: Default::default(), ..effect }
}

#[test]
fn errors_name_the_file_the_line_the_key_and_what_is_allowed() {
    let cases = [
        ("burst = 1\nlfie = 2", "line 3: `lfie`: unknown key; did you mean `life`?"),
        ("burst = 1\nSpeed = 2", "did you mean `speed`?"),
        ("burst = 1\n\nspeed = nan", "line 4: `speed`: must be a number from -1000000 to 1000000 px/s"),
        ("burst = 1\ngravity = [0, -inf]", "line 3: `gravity`: must be [x, y] or [x, y, z]"),
        ("burst = 1\nlife = [-2, 0]", "line 3: `life`: is never positive"),
        ("burst = 1\nlife = [2, 1]", "with the smaller first, not [2, 1]"),
        ("burst = -1", "line 2: `burst`: must be a number from 0"),
        ("life = 2", "line 1: `burst`: an emitter needs `burst` or `rate`"),
        (
            "name = 'shell'\nburst = 1\non_death = { emit = 'shel' }",
            "line 4: `on_death`: no emitter is called \"shel\"; did you mean `shell`?",
        ),
        ("burst = 1\n[emitter.floor]\ny = 0\nbonce = 1", "line 5: `floor.bonce`: unknown key; did you mean `bounce`?"),
        ("burst = 1\nfloor = -200", "`floor`: must be a table such as { y = …"),
        ("burst = 1\nblend = 'screen'", "`blend`: must be one of \"add\", \"alpha\", not 'screen'"),
        ("burst = 1\ncolor = '#12345'", "line 3: `color`: must be a colour"),
        ("burst = 1\nopacity = [[1, 0], [0, 1]]", "with times rising"),
        ("burst = 1\nmax_particles = 2.5", "must be a whole number"),
        ("burst = 1\nsprite = 'smok'", "did you mean `smoke`?"),
        ("burst = 1\nsprite = 'gone.png'", "gone.png is missing"),
        ("burst = 1\nlook = {}", "belongs at the top of the file"),
        (
            "name = 'a'\nburst = 1\n[[emitter]]\nname = 'a'\nburst = 1",
            "line 5: `name`: another emitter is already called",
        ),
        ("burst = 1\nburst = 2", "line 3: not valid TOML"),
        ("burst = 1\nlife = 0,5", "in `life = 0,5`"),
    ];
    for (keys, expected) in cases {
        let message = load(format!("[[emitter]]\n{keys}")).unwrap_err();
        assert!(message.contains("étincelle 火花.toml") && message.contains(expected), "{message}");
    }
    assert!(
        load("format = 2\nnew_key = 1").unwrap_err().contains("line 1: `format`: this file is format 2, from a newer")
    );
    assert!(load("").unwrap_err().contains("at least one [[emitter]]"));
    assert!(load(b"name = 'a'\n# caf\xe9").unwrap_err().contains("line 2: is not UTF-8"));
}

#[test]
fn files_load_however_they_were_saved() {
    let plain = load(EVERYTHING).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{EVERYTHING}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"))).unwrap(), plain);
    assert_eq!(load(utf16).unwrap(), plain);
    assert_eq!(
        effect("burst = 2.0\nlife = 1\ncolor = '#F80'").emitters,
        effect("burst = 2\nlife = 1.0\ncolor = '#ff8800ff'").emitters
    );
    assert_eq!(load("[[emitter]]\nburst = 1").unwrap().name(), "étincelle 火花");
}

#[test]
fn limits_refuse_what_is_too_large() {
    assert!(load("#".repeat((1 << 20) + 1)).unwrap_err().contains("limit of 1 MiB"));
    assert!(
        load("[[emitter]]\nburst = 1\n".repeat(257))
            .unwrap_err()
            .contains("line 513: `emitter`: an effect has at most 256")
    );
    assert!(load(format!("name = {}", "[".repeat(100_000))).unwrap_err().contains("not valid TOML"));
    assert!(
        load(format!("[[emitter]]\nburst = 1\nattractors = [{}]", "{},".repeat(17)))
            .unwrap_err()
            .contains("at most 16")
    );
}

#[test]
fn a_damaged_or_oversized_image_is_named() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.toml");
    fs::write(&path, "[[emitter]]\nburst = 1\nsprite = 'a.png'").unwrap();
    let png = |width| encode_png(&Image::new(width, 1, vec![[9; 4]; width as usize])).unwrap();
    let with = |bytes: &[u8]| {
        fs::write(folder.path().join("a.png"), bytes).unwrap();
        Effect::load(&path).map_err(|error| error.to_string())
    };
    assert_eq!(with(&png(3)).unwrap().images["a.png"].pixels, [[9; 4]; 3]);
    for (bytes, fault) in
        [(&png(3)[..50], "a.png is damaged"), (b"hello", "a.png is not a PNG"), (&png(8193), "a.png is larger")]
    {
        let message = with(bytes).unwrap_err();
        assert!(message.contains("line 3: `sprite`") && message.contains(fault), "{message}");
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    for effect in (0..300).map(random_effect).chain([load(EVERYTHING).unwrap()]) {
        let text = to_text(&effect);
        assert_eq!(
            Effect::from_toml(&text).map(content).unwrap_or_else(|error| panic!("{error}\n{text}")),
            effect,
            "{text}"
        );
    }
}

#[test]
fn mangled_files_are_read_or_refused() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let samples =
        [EVERYTHING, include_str!("../../../tests/data/game.toml"), include_str!("../../../tests/data/matter.toml")];
    let mangled = samples.into_iter().cycle().take(soak(4000) as usize).map(|sample| mangle(sample.as_bytes(), rng));
    let read = mangled.filter_map(|bytes| Effect::from_toml(&String::from_utf8_lossy(&bytes)).ok());
    let valid = read.inspect(|effect| {
        assert_eq!(Effect::from_toml(&to_text(effect)).unwrap().emitters.len(), effect.emitters.len())
    });
    assert!((soak(100)..soak(3500)).contains(&(valid.count() as u64)));
}
