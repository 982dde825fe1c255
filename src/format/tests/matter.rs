//! Worlds that hold matter.

use std::sync::Arc;

use super::generate::mangle;
use crate::format::content::Content;
use crate::format::native::world::Ancestors;
use crate::format::worlds::read;
use crate::format::worlds::to_text;
use crate::sim::tests::worlds::start;
use crate::testing::soak;
use crate::workers::Config;
use crate::world::World;

/// Saved from the window, with a fill, a placed burst and three blocks. It must go on playing to its hash.
const SAMPLE: &str = include_str!("../../../tests/data/world-2.toml");
const SAMPLE_HASH: u64 = 0x5567_3509_812d_a89d;

fn world(text: &str) -> World {
    read(text, None, None).unwrap_or_else(|problem| panic!("{problem:?}"))
}

fn hash(text: &str) -> u64 {
    start(world(text), Config::small()).after(30).hash()
}

fn rewritten(edit: impl FnOnce(&mut World)) -> String {
    let base = world(SAMPLE);
    let mut edited = base.clone();
    edit(&mut edited);
    to_text(&edited, &base, &Ancestors::own(&base))
}

#[test]
fn the_sample_plays_to_its_hash_however_an_editor_has_saved_it() {
    assert_eq!(hash(SAMPLE), SAMPLE_HASH);
    let variants = [
        SAMPLE.replace('\n', "\r\n"),
        format!("\u{feff}{SAMPLE}"),
        SAMPLE.replace('\n', " \n    "),
        SAMPLE.replace("[[matter]]", "[[ matter ]]").replace("\ndata", "\n\n# mine\ndata"),
        SAMPLE.trim_end().into(),
        format!("{SAMPLE}\n[[wall]]\npoints = [[900, 900]]\n"),
        rewritten(|world| world.walls[0].surface.bounce = 0.9),
    ];
    for text in variants {
        assert_eq!((hash(&text), Content::of(text.as_bytes())), (SAMPLE_HASH, Content::World), "{text}");
    }
    assert_eq!(rewritten(|_| {}), SAMPLE);
}

#[test]
fn saving_again_and_again_adds_nothing_and_keeps_what_was_written_around_the_matter() {
    let mut text = format!("{SAMPLE}\n# My post.\n[[wall]]\npoints = [[900, 900]]\n");
    let mut lengths = Vec::new();
    for _ in 0..4 {
        let base = world(&text);
        let mut edited = base.clone();
        edited.matter.reverse();
        text = to_text(&edited, &base, &Ancestors::own(&base));
        lengths.push(text.len());
    }
    assert!(lengths.iter().all(|&length| length == lengths[0]) && text.contains("# My post.\n[[wall]]"), "{text}");
}

#[test]
fn a_damaged_block_is_named_and_kept_and_the_rest_opens() {
    let whole = world(SAMPLE);
    let data = SAMPLE.rfind("data = '''\n").unwrap() + 60;
    let count = format!("count = {}", whole.matter[2].rows.count());
    let with_rows =
        |edit: fn(&mut Vec<u32>)| rewritten(|world| edit(&mut Arc::make_mut(&mut world.matter[2].rows).words));
    let cases = [
        (SAMPLE[..data].into(), "cut short"),
        (format!("{}AAAA{}", &SAMPLE[..data], &SAMPLE[data + 4..]), "damaged"),
        (format!("{}\n[{}", &SAMPLE[..data], &SAMPLE[data..]), "damaged"),
        (format!("{}é'''{}", &SAMPLE[..data], &SAMPLE[data..]), "damaged"),
        (SAMPLE.replace(&count, "count = 5"), "not of 5 particles"),
        (SAMPLE.replace(&count, "count = 9000000000"), "more than the limit of 1048576"),
        (SAMPLE.replace(&count, "cuont = 5"), "did you mean `count`"),
        (with_rows(|words| words[0] = f32::NAN.to_bits()), "position"),
        (
            with_rows(|words| {
                let third = words.len() / 3;
                words[..third].fill(0)
            }),
            "within 8 px",
        ),
    ];
    for (text, reason) in cases {
        let found = world(&text);
        let [damaged] = &found.damaged[..] else { panic!("{reason}: {:?}", found.damaged) };
        assert!(damaged.message.contains("[[matter]] number 3") && damaged.message.contains(reason), "{damaged:?}");
        assert!(text.lines().nth(damaged.line - 1).unwrap().starts_with("[[matter]]"));
        assert_eq!((&found.walls, &found.matter[..]), (&whole.walls, &whole.matter[..2]));
        let emptied = to_text(&World { matter: Vec::new(), ..found.clone() }, &found, &Ancestors::own(&found));
        assert_eq!(world(&emptied).damaged[0].text.trim_end(), damaged.text.trim_end());
    }
}

#[test]
fn matter_whose_effect_is_gone_opens_as_its_material() {
    let found = world(&SAMPLE.replace("effect = \"sandcastle\"\ncount", "effect = \"gone.toml\"\ncount"));
    assert!(
        found.damaged.is_empty() && found.warnings[0].contains("plain sand") && found.warnings[0].contains("gone.toml")
    );
    assert_eq!(found.matter.len(), 3);
}

#[test]
fn a_wrong_fill_is_refused_by_line_and_a_right_one_makes_format_2() {
    let fill = |keys: &str| read(&format!("name = 'x'\n[[fill]]\n{keys}"), None, None);
    let square = |side| format!("material = 'goo'\npoints = [[0, 0], [{side}, 0], [{side}, {side}], [0, {side}]]");
    let cases = [
        ("points = [[0, 0], [9, 0], [9, 9]]".into(), "needs `material`"),
        (square(9).replace("goo", "gooo"), "did you mean `goo`"),
        ("material = 'goo'\npoints = [[0, 0], [9, 0]]".into(), "at least three"),
        (square(5000), "at most 1048576"),
        (square(20_000), "within 16000 px"),
    ];
    for (keys, reason) in cases {
        let problem = fill(&keys).unwrap_err();
        assert!(problem.message.contains(reason) && problem.line >= Some(2), "{problem:?}");
    }
    let right = fill(&square(9)).unwrap();
    assert!(to_text(&right, &right, &Ancestors::own(&right)).contains("format = 2"));
}

#[test]
fn a_mangled_world_is_refused_or_plays_and_can_be_saved() {
    let rng = &mut fastrand::Rng::with_seed(24);
    for _ in 0..soak(300) {
        let text = String::from_utf8_lossy(&mangle(SAMPLE.as_bytes(), rng)).into_owned();
        let Ok(found) = read(&text, None, None) else { continue };
        let mut edited = found.clone();
        edited.matter.reverse();
        let again = world(&to_text(&edited, &found, &Ancestors::own(&found)));
        assert_eq!(again.walls, found.walls, "{text}");
        assert_eq!(again.matter[..edited.matter.len()], edited.matter, "{text}");
        let counts = start(found, Config::small().threads(1)).after(1).counts();
        assert_eq!(counts.born, counts.live + counts.died);
    }
}

#[test]
fn bytes_that_are_no_text_cost_only_their_block() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("w.toml");
    for byte in [0, 0xff] {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        bytes[SAMPLE.len() - 20] = byte;
        std::fs::write(&path, bytes).unwrap();
        let opened = crate::format::playable::load(&crate::format::Source::File(path.clone()), None).unwrap();
        assert_eq!(opened.world().unwrap().damaged.len(), 1);
    }
}
