//! Ordinary particles and blasts against matter and bodies; and one hash for all of it.

use super::bodies::{TANK, ball, pool};
use super::heat::slab;
use super::playing;
use super::worlds::start;
use crate::format::presets;
use crate::format::worlds;
use crate::sim::SimdLevel;
use crate::testing::{Ledger, effect};
use crate::workers::{Config, Simulation};

/// Places of "a" are of an effect with these `keys`.
fn among(tables: &str, keys: &str, config: Config) -> Simulation {
    let mut find = |name: &str| Ok(presets::find(name).map_or_else(|| effect(keys), |preset| preset.effect()).into());
    start(worlds::read_with(tables, &mut find).unwrap(), config)
}

fn dropped_on(tables: &str, keys: &str) -> Simulation {
    let keys = format!("burst = 40\nlife = 99\nshape = 'line'\nextent = [200, 0]\ngravity = [0, -600]\n{keys}");
    among(&format!("{tables}[[place]]\neffect = 'a'\nat = [0, 60]"), &keys, Config::small())
}

impl Simulation {
    fn ordinary_heights(&mut self) -> Vec<f32> {
        self.each(|particle| particle.speck().is_none().then(|| particle.place().y)).into_iter().flatten().collect()
    }
}

#[test]
fn particles_pass_die_bounce_or_float_and_a_touch_fires_their_trigger() {
    let trigger = "on_impact = { emit = 'mark' }\ncollide = 'none'\n[[emitter]]\nname = 'mark'\nburst = 1\nlife = 0.05";
    let outcome = |choice: &str| {
        let mut simulation = dropped_on(&pool("water"), &format!("in_matter = '{choice}'\n{trigger}"));
        let counts = simulation.after(240).counts();
        let mut heights = simulation.ordinary_heights();
        heights.sort_by(f32::total_cmp);
        (counts.born - counts.matter - 40, heights.len(), heights.get(8).copied().unwrap_or_default())
    };
    assert!(matches!(outcome("pass"), (0, 40, ..-1000.0)));
    assert!(matches!(outcome("die"), (40, 0, _)));
    for choice in ["bounce", "float"] {
        let (marks, alive, height) = outcome(choice);
        assert!(marks >= 30 && alive >= 40 && (-50.0..-20.0).contains(&height), "{choice}: {marks} {alive} {height}");
    }
}

#[test]
fn drops_stay_as_matter_on_a_wall_a_floor_or_a_pool_but_not_on_a_floor_that_kills() {
    assert_eq!(dropped_on(TANK, "becomes = 'water'").after(120).count_of("water"), 40);
    let mut on_floor = dropped_on("", "becomes = 'sand'\nfloor = { y = -100 }");
    assert_eq!((on_floor.after(180).count_of("sand"), on_floor.counts().live), (40, 40));
    assert!(on_floor.places().iter().all(|at| (-100.0..-85.0).contains(&at.y)));
    assert_eq!(dropped_on("", "becomes = 'sand'\nfloor = { y = -100, kill = true }").after(120).counts().live, 0);
    let oil = dropped_on(&pool("water"), "becomes = 'oil'").after(120).count_of("oil");
    assert!((34..=40).contains(&oil), "{oil}");
}

#[test]
fn hot_particles_light_oil_and_cold_ones_freeze_water() {
    let burning = |heat| dropped_on(&pool("oil"), &format!("in_matter = 'die'\nheat = {heat}")).after(60).burning();
    assert!(burning(0) == 0 && burning(900) > 40);
    assert!(dropped_on(&pool("water"), "in_matter = 'float'\nheat = -100").after(120).count_of("ice") > 20);
}

#[test]
fn the_fire_preset_dies_under_water_and_lights_wood() {
    let fire = "[[place]]\neffect = 'fire'\nat = [0, -140]\nscale = 0.5\n";
    let flames = |tables: &str| {
        among(&format!("{tables}{fire}"), "", Config::small())
            .after(90)
            .each(|particle| particle.emitter() == "tongues")
            .iter()
            .filter(|&&is| is)
            .count()
    };
    assert!(flames(TANK) > 12 && flames(&pool("water")) < 2);
    assert!(
        among(&format!("{TANK}{}{fire}", slab("wood", [-150, -100, 150, -84])), "", Config::small())
            .after(120)
            .burning()
            > 10
    );
}

#[test]
fn a_blast_kicks_once_by_its_formula_and_spares_its_own_particles() {
    let blast = "[[emitter]]\nburst = 1\nlife = 9\ndelay = 0.05\nblast = { speed = 900, radius = 80 }";
    let speeds = playing(&format!(
        "burst = 1\nlife = 9\noffset = [20, 0]\n[[emitter]]\nburst = 1\nlife = 9\noffset = [0, 81]\n{blast}"
    ))
    .after(30)
    .each(|particle| particle.velocity());
    assert!((speeds[0][0] - 675.0).abs() < 0.01 && speeds[1..] == [[0.0; 3]; 2], "{speeds:?}");

    let bodies = [ball(40.0, 0.0, 5.0, ""), ball(-40.0, 0.0, 5.0, "density = 4")].concat();
    let keys = "burst = 1\nblast = { speed = 900, radius = 80 }";
    let kicked = among(&format!("{bodies}[[place]]\neffect = 'a'"), keys, Config::small()).after(1).bodies();
    assert!((kicked[0].velocity[0] - 450.0).abs() < 0.01 && (kicked[1].velocity[0] + 225.0).abs() < 0.01, "{kicked:?}");

    for material in ["water", "sand"] {
        let mut simulation =
            among(&format!("{}[[place]]\neffect = 'a'\nat = [0, -70]", pool(material)), keys, Config::small());
        assert!(simulation.after(15).places().iter().filter(|at| at.y > -10.0).count() > 30, "{material}");
    }
}

#[test]
fn particles_bounce_off_a_body_and_push_it() {
    let plank =
        "[[wall]]\npoints = [[-150, -50], [150, -50]]\nmotion = 'pinned'\n[[place]]\neffect = 'a'\nat = [100, 60]";
    let mut simulation =
        among(plank, "burst = 200\nlife = 9\nspeed = 900\ndirection = 270\nspread = 10", Config::small());
    assert!(simulation.after(20).ordinary_heights().iter().all(|&height| height > -50.0));
    assert!(simulation.bodies()[0].spin < -10.0, "{:?}", simulation.bodies());
}

fn everything(config: Config) -> Simulation {
    let wheel = "[[wall]]\npoints = [[60, -40], [140, -40]]\nmotion = 'motor'\n";
    let places = "[[place]]\neffect = 'a'\nat = [0, 60]\nevery = 0.5\n[[place]]\neffect = 'explosion'\nat = [-40, -60]\nevery = 1\n";
    let solids = [
        slab("wood", [-150, 0, -60, 14]),
        slab("lava", [-110, 20, -20, 60]),
        slab("ice", [20, -150, 50, 0]),
        slab("oil", [60, 0, 140, 30]),
    ];
    let tables = [
        wheel,
        &ball(0.0, 90.0, 14.0, ""),
        &ball(4.0, 130.0, 9.0, "density = 3"),
        &solids.concat(),
        &pool("water"),
        places,
    ]
    .concat();
    let drops = |keys| format!("burst = 60\nlife = 2\nspeed = 300\nspread = 360\ngravity = [0, -500]\n{keys}\n");
    let emitters =
        ["in_matter = 'float'\ntrail = {}", "in_matter = 'bounce'\nheat = 200", "becomes = 'goo'"].map(drops);
    among(&tables, &emitters.join("[[emitter]]\n"), config)
}

#[test]
fn all_of_it_has_one_hash_at_any_thread_count_and_simd_level_and_from_a_copy() {
    let mut reference = everything(Config::small().threads(1));
    let halfway = reference.after(50).snapshot(None).unwrap();
    let expected = reference.after(50).frame().unwrap().hashes();
    assert!(reference.materials().len() >= 7 && reference.burning() > 0, "{:?}", reference.materials());
    for (threads, (name, simd)) in (2..).zip(SimdLevel::available()) {
        let config = Config { simd, ..Config::small().threads(threads) };
        assert_eq!(everything(config).after(100).frame().unwrap().hashes(), expected, "{name}");
    }
    reference.restore(&halfway).unwrap();
    assert_eq!(reference.after(0).after(50).frame().unwrap().hashes(), expected);
}

#[test]
fn none_of_it_allocates_in_a_step() {
    let ledger = Ledger::open();
    let mut simulation = everything(Config::small().counted_by(ledger));
    simulation.after(10);
    let calls = ledger.calls();
    simulation.after(120);
    assert_eq!(ledger.calls(), calls);
}
