use std::fs;
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use tempfile::TempDir;

use super::generate::mangle;
use crate::commands::scene::Workload;
use crate::effect::baked::{BakeOptions, RulesVersion};
use crate::effect::sprite::Image;
use crate::format::guard::{Existing, Guard};
use crate::format::native::world::Ancestors;
use crate::format::png_writer::encode_png;
use crate::format::worlds::to_text;
use crate::format::worlds::{Edited, read};
use crate::format::{Source, presets};
use crate::testing::soak;
use crate::workers::{Config, Simulation};
use crate::world::playable::Playable;
use crate::world::{ForceField, Place, Wall, World};

const SAMPLE: &str = include_str!("../../../tests/data/world-1.toml");

fn hash(world: World, steps: u64) -> u64 {
    hash_by(RulesVersion::Current, world, steps)
}

fn hash_by(edition: RulesVersion, world: World, steps: u64) -> u64 {
    let options = BakeOptions { period: None, edition };
    let workload = Workload::of_playable("", &Playable::World(world.into()), options, 9000, [0]);
    Simulation::new(workload.config(Config::small())).unwrap().after(steps).hash()
}

fn load(path: &Path) -> Result<World, String> {
    crate::format::playable::load(&Source::File(path.into()), None)
        .map(|read| read.world().unwrap().clone())
        .map_err(|error| error.to_string())
}

#[test]
fn the_sample_keeps_its_hash() {
    // Contacts with walls have been corrected since it was first saved.
    assert_eq!(hash_by(RulesVersion::Second, read(SAMPLE, None, None).unwrap(), 120), 0x16e0_57c1_750f_07c0);
    assert_eq!(hash(read(SAMPLE, None, None).unwrap(), 120), 2_759_772_239_205_977_181);
}

#[test]
fn an_unchanged_world_is_written_byte_for_byte_and_a_fresh_one_reads_back() {
    let crlf = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    for text in presets::WORLDS.iter().map(|preset| preset.text).chain([SAMPLE, &crlf]) {
        let world = read(text, None, None).unwrap();
        assert_eq!(to_text(&world, &world, &Ancestors::own(&world)), text);
        let fresh = read(&to_text(&world, &World::default(), &Ancestors::own(&world)), None, None).unwrap();
        assert_eq!((fresh.walls, fresh.fields, fresh.places), (world.walls, world.fields, world.places));
    }
}

#[test]
fn an_edit_keeps_the_comments_of_all_that_stays() {
    let base = read(SAMPLE, None, None).unwrap();
    let (mut world, mut ancestors) = (base.clone(), Ancestors::own(&base));
    (world.walls[1], ancestors.walls[1]) =
        (Wall { mounting: Default::default(), points: [Vec2::X; 9].into(), surface: Default::default() }, None);
    world.fields = vec![ForceField { radius: 9.0, ..world.fields[0] }, ForceField::default()];
    ancestors.fields.push(None);
    let text = to_text(&world, &base, &ancestors);
    let comments: Vec<_> = text.lines().filter_map(|line| Some(line.split_once("# ")?.1)).collect();
    assert_eq!(comments[1..], ["The ramp.", "a chain", "a gust", "Two comments: this one stands apart."], "{text}");
    assert_eq!(World { text: base.text, ..read(&text, None, None).unwrap() }, world);
}

#[test]
fn removing_a_table_takes_only_the_comment_above_it() {
    let text = "# licence\n[[wall]]\npoints = [[0, 0]]\n# end of a\n\n# of b\n[[field]]\nkind = 'wind'\n\n\
                # apart\n\n# of c\n[[wall]]\npoints = [[1, 1]]\n";
    let base = read(text, None, None).unwrap();
    let saved = |walls: &[usize], fields: &[usize]| {
        let mut world = base.clone();
        world.walls = walls.iter().map(|&index| base.walls[index].clone()).collect();
        world.fields = fields.iter().map(|&index| base.fields[index]).collect();
        let [walls, fields] = [walls, fields].map(|kept| kept.iter().copied().map(Some).collect());
        to_text(&world, &base, &Ancestors { walls, fields, places: Vec::new() })
    };
    assert_eq!(saved(&[1], &[0]), text.replace("[[wall]]\npoints = [[0, 0]]\n", ""));
    assert_eq!(saved(&[0, 1], &[]), text.replace("# of b\n[[field]]\nkind = 'wind'\n\n", ""));
    assert_eq!(saved(&[0], &[0]), text.replace("# of c\n[[wall]]\npoints = [[1, 1]]\n", ""));
}

#[test]
fn a_saved_world_takes_its_effects_along_and_its_folder_can_move() {
    let [home, away] = [(); 2].map(|()| TempDir::new().unwrap());
    fs::create_dir(home.path().join("fx")).unwrap();
    fs::write(home.path().join("fx/a.plist"), include_str!("../../../tests/data/spark.plist")).unwrap();
    let path = home.path().join("w.toml");
    fs::write(&path, SAMPLE.replace("classic", "fx/a.plist")).unwrap();
    let world = load(&path).unwrap();
    let edited = Edited::unchanged(Arc::new(world.clone()), Some(&path));
    edited.save(&home.path().join("copy.toml"), &Guard::ONLY_NEW).unwrap();
    assert_eq!(fs::read(home.path().join("copy.toml")).unwrap(), fs::read(&path).unwrap());

    fs::create_dir(away.path().join("old")).unwrap();
    edited.save(&away.path().join("old/w.toml"), &Guard::ONLY_NEW).unwrap();
    drop(home);
    fs::rename(away.path().join("old"), away.path().join("new")).unwrap();
    assert_eq!(hash(load(&away.path().join("new/w.toml")).unwrap(), 60), hash(world, 60));
}

#[test]
fn copies_of_effects_take_no_name_that_is_in_use_and_are_made_once() {
    let [home, away] = [(); 2].map(|()| TempDir::new().unwrap());
    for (folder, shade) in [("a", 10), ("b", 200)] {
        let folder = home.path().join(folder);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("fx.toml"), "[[emitter]]\nburst = 1\nsprite = 'p.png'").unwrap();
        fs::write(folder.join("p.png"), encode_png(&Image::new(1, 1, vec![[shade; 4]])).unwrap()).unwrap();
    }
    let path = home.path().join("w.toml");
    fs::write(&path, "[[place]]\neffect = 'a/fx.toml'\n[[place]]\neffect = 'b/fx.toml'").unwrap();
    let edited = Edited::unchanged(Arc::new(load(&path).unwrap()), Some(&path));
    let names = || {
        let mut names: Vec<_> = away.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names.join(" ".as_ref())
    };

    // A save that is refused leaves nothing behind.
    let to = away.path().join("fx-1.toml");
    fs::write(&to, "# mine").unwrap();
    fs::write(away.path().join("fx-2-texture.png"), "a stray file").unwrap();
    assert!(edited.save(&to, &Guard::ONLY_NEW).is_err());
    assert_eq!(names(), "fx-1.toml fx-2-texture.png");
    for _ in 0..3 {
        edited.save(&to, &Guard { inputs: Vec::new(), existing: Existing::Replace }).unwrap();
        assert_eq!(names(), "fx-1.toml fx-2-texture.png fx-3-texture.png fx-3.toml fx-4-texture.png fx-4.toml");
    }
    let saved = load(&to).unwrap();
    let shade = |place: &Place| saved.effects[&place.effect].images.values().next().unwrap().pixels[0][0];
    assert_eq!(saved.places.iter().map(shade).collect::<Vec<_>>(), [10, 200]);
    assert_eq!(fs::read(away.path().join("fx-2-texture.png")).unwrap(), b"a stray file");
}

#[test]
fn words_in_a_text_do_not_decide_what_a_file_is() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("w.toml");
    let rng = &mut fastrand::Rng::with_seed(8);
    let lines = ["emitters at the top", "[[emitter]]", "emitter = 3", "[[wall]]", "wall = []", "# a = 1", "a = 1", ""];
    for _ in 0..soak(60) {
        let quotes = ["\"\"\"", "'''"][rng.usize(..2)];
        let words: Vec<_> = (0..4).map(|_| lines[rng.usize(..lines.len())]).collect();
        let top = format!("# name = {quotes}\ndescription = {quotes}{}\n{quotes}\n", words.join("\n"));
        for (tables, is_world) in [("[[wall]]\npoints = [[0, 0]]", true), ("[[emitter]]\nburst = 1", false)] {
            let text = format!("{top}{tables}").replace('\n', ["\n", "\r\n"][rng.usize(..2)]);
            fs::write(&path, &text).unwrap();
            assert_eq!(
                crate::format::playable::load(&Source::File(path.clone()), None).unwrap().world().is_some(),
                is_world,
                "{text}"
            );
        }
    }
}

#[test]
fn matter_past_its_limits_in_a_world_gets_advice() {
    for (tables, expected) in [
        ("[[field]]\nkind = 'wind'\nstrength = 100000", "field 1: with gravity, its `strength` of 100000"),
        ("[[field]]\nkind = 'wind'\nstrength = 2000\ndirection = 270", "comes to 3000"),
        ("scale = 5", "`gravity` of 1000 px/s², at a scale of 5, is held to 2500"),
        ("at = [16100, 0]", "must be within 16000 px"),
    ] {
        let advice =
            crate::world::advice::advice(&read(&format!("[[place]]\neffect = 'water'\n{tables}"), None, None).unwrap());
        assert!(advice.iter().any(|note| note.contains(expected)), "{advice:?}");
    }
    let fine = "[[place]]\neffect = 'water'\nscale = 2\n[[field]]\nkind = 'wind'\nstrength = 3000\ndirection = 90";
    for text in presets::WORLDS.iter().map(|preset| preset.text).chain([fine]) {
        assert_eq!(crate::world::advice::advice(&read(text, None, None).unwrap()), [""; 0]);
    }
}

#[test]
fn a_bad_world_gets_the_line_and_the_cause() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("w.toml");
    fs::write(folder.path().join("other.toml"), SAMPLE).unwrap();
    let many = format!("[[wall]]\npoints = [{}]", "[0, 0],".repeat(250_002));
    for (text, message) in [
        ("[[wall]]\nbounce = 1", "line 1: `wall`: needs `points`"),
        ("[[wall]]\npoints = [\n[0, 0],\n[1]]", "line 4: `points`: must be a list of [x, y]"),
        ("[[wall]]\npoints = [[nan, 0]]", "line 2: `points`: a wall needs at least one point, and each must be within"),
        ("[[wall]]\npoints = [[0, 0]]\nbounse = 1", "line 3: `bounse`: unknown key; did you mean `bounce`?"),
        ("[[walls]]\npoints = [[0, 0]]", "did you mean `wall`?"),
        ("[[field]]\nkind = 'gale'", "line 2: `kind`: must be one of"),
        (
            "[[place]]\neffect = 'fier'",
            "line 2: `effect`: \"fier\" is neither a file nor a preset; did you mean `fire`?",
        ),
        ("[[place]]\neffect = './w.toml'", "line 2: `effect`: a world cannot place itself"),
        ("[[place]]\neffect = 'other.toml'", "is a world, and only an effect will do"),
        (&many, "at most 250000 segments"),
    ] {
        fs::write(&path, text).unwrap();
        let error = load(&path).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_world_may_place_768_emitters() {
    let mut effects = |name: &str| {
        let others = "\n[[emitter]]\nburst = 1".repeat(if name == "one" { 0 } else { 63 });
        Ok(crate::testing::effect(&format!("burst = 1{others}")).into())
    };
    let full: String = (0..12).map(|name| format!("[[place]]\neffect = '{name}'\n")).collect();
    let mut read = |text: &str| crate::format::worlds::read_with(text, &mut effects);
    assert_eq!(read(&full).unwrap().effects.len(), 12);
    assert!(read(&(full + "[[place]]\neffect = 'one'")).unwrap_err().message.contains("with 768 emitters"));
}

#[test]
fn mangled_worlds_are_refused_or_play_and_save() {
    let rng = &mut fastrand::Rng::with_seed(6);
    let accepted =
        (0..soak(2000)).filter_map(|_| read(&String::from_utf8(mangle(SAMPLE.as_bytes(), rng)).ok()?, None, None).ok());
    let played = accepted.step_by(4).map(|world| {
        let again = read(&to_text(&world, &world, &Ancestors::own(&world)), None, None).unwrap();
        assert_eq!(hash(again, 20), hash(world, 20));
    });
    assert!(played.count() > 5);
}
