//! A world's materials and bodies: what is refused, and why.

use fastrand::Rng;

use super::generate::mangle;
use crate::effect::matter::Matter;
use crate::format::worlds::read;
use crate::format::{materials, native};
use crate::sim::tests::worlds::start;
use crate::workers::Config;

const SAMPLE: &str = include_str!("../../../tests/data/world-2-heat.toml");

fn material(name: &str, keys: &str) -> String {
    format!("[[material]]\nname = '{name}'\n{keys}\n")
}

#[test]
fn the_built_in_table_is_that_which_effects_name_and_reads_back_from_its_text() {
    let table = materials::built_in();
    for (matter, material) in Matter::ALL.iter().zip(&table.list) {
        assert_eq!(
            (matter.name(), matter.is_liquid()),
            (&material.keys.name[..], material.keys.form == crate::world::material::Form::Liquid)
        );
        assert!(matter.color() == material.keys.color || *matter == Matter::Lava, "{matter:?}");
    }
    let text = native::world::materials::to_text(table.list.iter().map(|material| &material.keys));
    let again = read(&text, None, None).unwrap().materials.unwrap();
    assert!(again.list.iter().map(|material| &material.keys).eq(table.list.iter().map(|material| &material.keys)));
}

#[test]
fn each_fault_is_named_with_its_line() {
    let many = |count| (0..count).map(|number| material(&format!("m{number}"), "")).collect::<String>();
    let balls = |count| "[[wall]]\npoints = [[0, 0]]\nmotion = 'free'\n".repeat(count);
    let flipping = |below: &str| material("a", "above = { temperature = 50, becomes = 'b' }") + &material("b", below);
    assert!(
        [many(24), balls(4096), flipping("below = { temperature = 49, becomes = 'a' }")]
            .iter()
            .all(|text| read(text, None, None).is_ok())
    );
    for (text, line, words) in [
        ("[[fill]]\nmaterial = 'watr'\npoints = [[0, 0], [9, 0], [0, 9]]".into(), 2, "did you mean `water`"),
        (material("a", "like = 'stoen'"), 3, "did you mean `stone`"),
        (material("a", "above = { temperature = 9, becomes = 'gas' }"), 3, "\"gas\" is no material"),
        (material("a", "above = { becomes = 'oil' }"), 3, "needs `temperature`"),
        (material("a", "above = { temperature = 9, effect = 'fire' }"), 3, "must end"),
        (material("a", "above = { temperature = 9, effect = 'staem' }"), 3, "did you mean `steam`"),
        (material("a", "above = { temperature = 9, becomes = 'a' }"), 3, "back for ever"),
        (material("a", "above = { temperature = 9 }\nbelow = { temperature = 9 }"), 4, "lower than"),
        (material("a", "burn = { lights = 100 }"), 3, "`goes_out` must be below"),
        (material("a", "density = 0"), 3, "from 0.1 to 20"),
        (material("a", "") + &material("A", ""), 5, "already called"),
        (material("", ""), 2, "from 1 to 32"),
        (flipping("below = { temperature = 50, becomes = 'a' }"), 6, "at 50 °C, b would change into a and back"),
        (flipping("below = { temperature = 70, latent_heat = 9, becomes = 'a' }"), 6, "back for ever"),
        (many(25), 74, "at most 32 materials"),
        (balls(4097), 3 * 4096 + 2, "at most 4096 bodies"),
        ("[[wall]]\npoints = [[0, 0]]\nmotion = 'loose'".into(), 3, "\"free\""),
        ("[[wall]]\npoints = [[0, 0]]\ndensty = 1".into(), 3, "did you mean `density`"),
    ] {
        let problem = read(&text, None, None).map(drop).unwrap_err();
        assert!(problem.message.contains(words) && problem.line == Some(line), "{words}: {problem:?}");
    }
    let idle = crate::world::advice::advice(
        &read("[[wall]]\npoints = [[0, 0]]\nmotion = 'free'\nspeed = 9", None, None).unwrap(),
    );
    assert_eq!(idle, ["wall 1: `speed` needs a `motion` of motor"]);
}

#[test]
fn the_sample_plays_on_as_it_did_and_keeps_its_materials_when_others_are_added() {
    let play = |text: &str| start(read(text, None, None).unwrap(), Config::small());
    assert_eq!(play(SAMPLE).after(60).hash(), 0x0d8f_462f_1df6_4325);
    let reordered = SAMPLE.replacen("[[material]]", &(material("new", "") + "[[material]]"), 1);
    let wax = play(SAMPLE).after(0).count_of("wax");
    assert!(wax > 0 && play(&reordered).after(0).count_of("wax") == wax);
    let renamed = SAMPLE.replace("'wax'", "'tallow'");
    assert!(read(&renamed, None, None).unwrap().warnings.iter().any(|line| line.contains("\"wax\" is no material")));
    assert_eq!(play(&renamed).after(0).counts().live, play(SAMPLE).after(0).counts().live);
}

#[test]
fn whatever_a_mangled_world_reads_as_stays_finite() {
    let (tables, _) = SAMPLE.split_once("[[matter]]").unwrap();
    let tables = tables.replace("laid = true", "");
    let mut played = 0;
    for seed in 0..crate::testing::soak(300) {
        let text = String::from_utf8_lossy(&mangle(tables.as_bytes(), &mut Rng::with_seed(seed))).into_owned();
        let Ok(world) = read(&text, None, None) else { continue };
        let mut simulation = start(world, Config::small().threads(1));
        assert!(simulation.after(4).places().iter().all(|at| at.is_finite()), "{text}");
        assert!(
            simulation.frame().unwrap().bodies().iter().all(|body| body.pose.to_array().iter().all(|x| x.is_finite())),
            "{text}"
        );
        played += 1;
    }
    assert!(played > 10);
}
