//! Water, goo and sand, against what anyone knows of them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::worlds::{start, world_of};
use crate::commands::scene::{DAM, Workload};
use crate::effect::Effect;
use crate::effect::advice::advice;
use crate::effect::baked::{BakeOptions, RulesVersion};
use crate::effect::matter::{AREA, EXTENT, MAX_MATTER, MAX_SPEED, Matter};
use crate::effect::parts::Attractor;
use crate::format::worlds;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::sim::{EffectId, SimdLevel};
use crate::testing::{Ledger, effect};
use crate::workers::{Config, Simulation};
use crate::world::playable::Playable;
use crate::world::{Surface, Wall};

/// Closed, and 200 px square inside.
const TANK: &str = "[[wall]]\npoints = [[-104, 104], [-104, -104], [104, -104], [104, 104], [-104, 104]]\n";
const GROUND: &str = "[[wall]]\npoints = [[-2000, -104], [2000, -104]]\n";

fn playing(tables: &str, keys: &str) -> Simulation {
    start(world_of(tables, keys), Config::small())
}

/// So many particles in a box that holds them.
fn block(matter: &str, [width, height]: [u32; 2], [x, y]: [i32; 2]) -> String {
    let count = width * height / AREA as u32;
    format!(
        "name = '{matter}'\nmatter = '{matter}'\nburst = {count}\nshape = 'box'\nextent = [{width}, {height}]\noffset = [{x}, {y}]\n"
    )
}

impl Simulation {
    fn rms_speed(&mut self) -> f32 {
        let squares = self.each(|particle| Vec3::from(particle.velocity()).length_squared());
        (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
    }

    fn top_near(&mut self, x: f32) -> f32 {
        self.places().iter().filter(|at| (at.x - x).abs() < 6.0).map(|at| at.y).fold(f32::MIN, f32::max)
    }

    fn mean_of(&mut self, emitter: &str) -> Vec2 {
        let places: Vec<_> = self
            .each(|particle| (particle.emitter() == emitter).then(|| particle.place().xy()))
            .into_iter()
            .flatten()
            .collect();
        places.iter().sum::<Vec2>() / places.len() as f32
    }

    #[track_caller]
    fn expect_in_tank(&mut self) {
        for (at, velocity) in self.each(|particle| (particle.place(), Vec3::from(particle.velocity()))) {
            assert!(at.abs().max_element() <= 100.0 && velocity.length() <= MAX_SPEED + 1.0, "{at} {velocity}");
        }
        assert_eq!(self.counts().died, 0);
    }

    fn set_walls(&mut self, walls: Vec<Wall>) {
        self.send(Command::Walls(WallGrid::bake(walls).map(Into::into))).unwrap();
    }
}

#[test]
fn water_finds_its_level_keeps_its_volume_and_comes_to_rest() {
    let mut simulation = playing(TANK, &block("water", [96, 192], [-50, 0]));
    assert_eq!(simulation.after(1500).counts().live, 96 * 192 / 16);
    for x in [-80.0, -30.0, 30.0, 80.0] {
        let depth = simulation.top_near(x) + 2.0 + 100.0;
        assert!((depth / (96.0 * 192.0 / 200.0) - 1.0).abs() < 0.05, "{depth} deep at {x}");
    }
    assert!(simulation.rms_speed() < 3.0, "{}", simulation.rms_speed());
    simulation.expect_in_tank();
}

#[test]
fn goo_sags_slower_than_water_and_clings_to_a_wall() {
    let width = |matter, steps| {
        playing(GROUND, &block(matter, [80, 80], [0, -58]))
            .after(steps)
            .places()
            .iter()
            .map(|at| 2.0 * at.x)
            .fold(0.0, f32::max)
    };
    let (soon, late, water) = (width("goo", 40), width("goo", 400), width("water", 40));
    assert!(90.0 < soon && soon + 20.0 < late && 2.0 * soon < water, "{soon} {late} {water}");

    let clinging = |matter| {
        let keys = block(matter, [32, 32], [0, 0]) + "speed = 300\ndirection = 0";
        playing("[[wall]]\npoints = [[30, -9000], [30, 500]]", &keys)
            .after(120)
            .places()
            .iter()
            .filter(|at| at.y > -200.0)
            .count()
    };
    assert!(clinging("goo") > 20 && clinging("water") == 0, "{}", clinging("goo"));
}

#[test]
fn poured_sand_piles_up_and_stays() {
    let mut simulation = playing(
        GROUND,
        "matter = 'sand'\nrate = 150\nduration = 8\nshape = 'line'\nextent = [16, 0]\nspeed = 150\ndirection = 270\noffset = [0, 30]",
    );
    let pile = simulation.after(660).places();
    for side in [-1.0, 1.0] {
        let slope = ((simulation.top_near(side * 40.0) - simulation.top_near(side * 130.0)) / 90.0).atan().to_degrees();
        assert!((25.0..45.0).contains(&slope), "{slope}°");
    }
    let moved = simulation.after(600).places().iter().zip(&pile).map(|(now, then)| now.distance(*then)).sum::<f32>();
    assert!(moved / (pile.len() as f32) < 0.5 && pile.len() > 1100, "{moved} px by {}", pile.len());
}

#[test]
fn sand_sinks_and_lifts_the_water_and_sparks_pass_through_both() {
    let (water, sand) = (block("water", [200, 80], [0, -60]), block("sand", [60, 60], [0, 40]));
    let spark = "name = 'spark'\nburst = 1\ndelay = 4\nlife = 9\noffset = [-90, -80]\nspeed = 30\ndirection = 0";
    let mut simulation = playing(TANK, &format!("{water}[[emitter]]\n{sand}[[emitter]]\n{spark}"));
    simulation.after(540);
    assert!(simulation.mean_of("sand").y + 15.0 < simulation.mean_of("water").y && simulation.top_near(-80.0) > -10.0);
    assert!(simulation.mean_of("spark").distance(Vec2::new(60.0, -80.0)) < 0.01);
}

#[test]
fn fields_and_the_pointer_stir_it_and_a_missing_wall_lets_it_out() {
    let pool = block("water", [200, 60], [0, -70]);
    let wind = format!("{TANK}[[field]]\nkind = 'wind'\nradius = 9000\nstrength = 500");
    assert!(playing(&wind, &pool).after(240).mean_of("water").x > 15.0);

    let mut simulation = playing(TANK, &pool);
    simulation
        .send(Command::Force(Some(Attractor { at: Vec3::new(0.0, 60.0, 35.0), strength: 2400.0, radius: 220.0 })))
        .unwrap();
    assert!(simulation.after(120).mean_of("water").y > 20.0 && simulation.places().iter().all(|at| at.z == 0.0));
    simulation.send(Command::Force(None)).unwrap();
    simulation.set_walls(Vec::new());
    assert!(simulation.after(90).mean_of("water").y < -500.0);
    while simulation.after(20).counts().live > 0 {
        assert!(simulation.places().iter().all(|at| at.abs().max_element() < EXTENT));
    }
    assert!(simulation.frame().unwrap().report.idle);
}

#[test]
fn nothing_leaks_from_a_thin_wedge_under_any_force() {
    let wedge = "[[wall]]\npoints = [[-60, 90], [3, -99], [60, 90], [-60, 90]]\nthickness = 0";
    for matter in Matter::NAMES {
        let keys = block(matter, [60, 60], [0, 50]) + "speed = 1e6\ndirection = 270\ngravity = [0, -1e6]";
        let mut simulation = playing(wedge, &keys);
        simulation.after(240).expect_in_tank();
        assert_eq!(simulation.counts().live, 225, "{matter}");
        let said = advice(&effect(&keys), 1.0).join("\n");
        assert!(said.contains("`gravity` of 1000000 px/s² is held to 2500") && said.contains("`speed`"), "{said}");
    }
    let mut deep = playing(TANK, &(block("water", [200, 180], [0, -10]) + "gravity = [0, -1e6]"));
    assert!(deep.after(600).rms_speed() < 10.0 && deep.top_near(0.0) > 60.0, "{}", deep.rms_speed());
}

#[test]
fn a_burst_at_one_point_makes_a_quiet_drop() {
    let mut simulation = super::playing("matter = 'water'\nburst = 5000\ngravity = [0, 0]");
    let farthest = simulation.after(30).places().iter().map(|at| at.length()).fold(0.0, f32::max);
    assert_eq!(simulation.counts().live, 5000);
    assert!(farthest < 190.0 && simulation.rms_speed() < 15.0, "{farthest} {}", simulation.rms_speed());
}

#[test]
fn births_wait_for_room_and_those_that_never_get_it_are_refused() {
    let mut full = playing(
        TANK,
        "matter = 'water'\nrate = 3000\nduration = 5\nshape = 'box'\nextent = [180, 20]\noffset = [0, 85]\nspeed = 200\ndirection = 270",
    );
    assert_eq!(full.after(299).counts().refused, 0);
    let counts = full.after(100).counts();
    assert!((2300..2750).contains(&counts.born) && counts.born + counts.refused_room == 15_000, "{counts:?}");
    assert!(counts.refusals(20_000).all(|cause| cause.contains("16 px² of room")) && full.rms_speed() < 30.0);
    full.expect_in_tank();

    let mut shut_in = playing(TANK, "matter = 'goo'\nburst = 9000");
    assert!(shut_in.after(60).counts().refused_room > 6000);
    shut_in.expect_in_tank();

    // All of the first ones wait for the wall to go.
    let mut late = playing(
        "[[wall]]\npoints = [[0, 0]]\nthickness = 90",
        "matter = 'sand'\nrate = 30\nduration = 4\nspeed = 200\nmax_particles = 500",
    );
    assert_eq!(late.after(120).counts().born, 0);
    late.set_walls(Vec::new());
    let counts = late.after(130).counts();
    assert_eq!((counts.born, counts.refused), (120, 0));
}

#[test]
fn walls_drawn_through_a_pool_or_closing_on_it_lose_none_of_it() {
    let tank = world_of(TANK, "burst = 1").walls.remove(0);
    let bar = |x: f32, thickness| Wall {
        mounting: Default::default(),
        points: [Vec2::new(x, -150.0), Vec2::new(x, 150.0)].into(),
        surface: Surface { thickness, ..Surface::default() },
    };
    let mut simulation = playing(TANK, &block("water", [200, 100], [0, -50]));
    simulation.after(60).set_walls(vec![tank.clone(), bar(0.0, 30.0)]);
    simulation.after(240).expect_in_tank();
    assert!(simulation.places().iter().all(|at| at.x.abs() >= 15.0));
    for thickness in 30..190 {
        simulation.after(1).set_walls(vec![tank.clone(), bar(0.0, thickness as f32)]);
    }
    simulation.after(120).expect_in_tank();
    simulation.set_walls(vec![tank]);
    assert!(simulation.after(900).rms_speed() < 15.0 && (simulation.top_near(0.0) + 2.0).abs() < 8.0);
    simulation.expect_in_tank();
}

#[test]
fn floors_drains_lives_and_triggers_work_on_matter() {
    let drop = block("water", [40, 40], [0, 0]);
    let mut floored = super::playing(&format!("{drop}floor = {{ y = -50 }}"));
    assert!(
        floored.after(120).places().iter().all(|at| (-50.0..-35.0).contains(&at.y)) && floored.counts().live == 100
    );

    let puff = "on_death = { emit = 'puff' }\n[[emitter]]\nname = 'puff'\nburst = 1\nlife = 9\ncollide = 'none'";
    for (tables, keys) in [
        (format!("{GROUND}absorb = true"), ""),
        (String::new(), "floor = { y = -50, kill = true }\n"),
        (GROUND.into(), "life = [0.5, 1]\n"),
    ] {
        let names =
            playing(&tables, &format!("{drop}{keys}{puff}")).after(150).each(|particle| particle.emitter() == "puff");
        assert_eq!(names, [true; 100], "{tables}{keys}");
    }
}

#[test]
fn matter_stays_for_longer_than_a_clock_can_count() {
    let config = Config::small().threads(1);
    let mut simulation = Simulation::playing(&effect("matter = 'sand'\nburst = 1\nfloor = { y = -9 }"), config);
    assert_eq!(simulation.after(66_000).counts().live, 1);
}

#[test]
fn the_capacity_and_the_limit_on_matter_refuse_and_count() {
    let counts =
        Simulation::playing(&effect("matter = 'goo'\nburst = 900"), Config::small().capacity(500)).after(2).counts();
    assert_eq!((counts.live, counts.refused, counts.refused_room), (500, 400, 0));
    let sea = effect(&format!("matter = 'water'\nburst = {}", MAX_MATTER + 70));
    let counts = Simulation::playing(&sea, Config::small().capacity(2 * MAX_MATTER)).after(2).counts();
    assert_eq!((counts.live, counts.refused, counts.refused_matter), (MAX_MATTER as u64, 70, 70));
    assert!(advice(&sea, 1.0)[0].contains("`burst`"));
}

#[test]
fn keys_that_mean_nothing_for_matter_are_errors_that_name_them() {
    let cases = [
        ("drag = 2\nstretch = 1\norbit = {}", "`drag`: means nothing for matter; remove `drag`, `orbit`, `stretch`"),
        ("shape = 'sphere'\nradius = 9", "`shape`: matter stays in the xy plane"),
        ("gravity = [0, 0, 5]", "`gravity`: matter stays in the xy plane"),
        ("opacity = [1, 0]", "`opacity`: changes over life, so matter needs a `life`"),
        ("floor = { bounce = 1 }", "`floor`: `bounce` and `friction` mean nothing"),
    ];
    for (keys, expected) in cases {
        let error = Effect::from_toml(&format!("[[emitter]]\nmatter = 'goo'\nburst = 1\n{keys}")).unwrap_err();
        assert!(error.to_string().contains(expected) && error.line() == Some(4), "{error}");
    }
}

fn mixture(config: Config) -> Config {
    mixture_by(RulesVersion::Current, config)
}

fn mixture_by(edition: RulesVersion, config: Config) -> Config {
    let mut effects = |_: &str| Ok(Effect::from_toml(include_str!("../../../tests/data/matter.toml")).unwrap().into());
    let tables =
        format!("{TANK}[[wall]]\npoints = [[-50, 0], [20, -30]]\n[[field]]\nkind = 'vortex'\n[[place]]\neffect = 'a'");
    let world = Playable::World(worlds::read_with(&tables, &mut effects).unwrap().into());
    Workload::of_playable("", &world, BakeOptions { period: None, edition }, config.capacity, [0, 20]).config(config)
}

#[test]
fn a_mixture_has_one_result_which_is_the_released_one() {
    let outcome = |config, meddle: &[usize]| {
        let mut simulation = Simulation::new(mixture(config)).unwrap();
        meddle.iter().for_each(|&threads| simulation.after(5).set_threads(threads).unwrap());
        let hashes = simulation.after(70 - 5 * meddle.len() as u64).frame().unwrap().hashes();
        (hashes, simulation.counts())
    };
    let reference = outcome(Config::small().threads(1), &[]);
    assert!(reference.1.matter > 700 && reference.1.died > 0 && reference.1.refused_room > 0, "{reference:?}");
    for threads in [2, 3, 8, 40] {
        assert_eq!(outcome(Config::small().threads(threads), &[]), reference, "{threads} threads");
    }
    for (name, simd) in SimdLevel::available() {
        assert_eq!(outcome(Config { simd, ..Config::small() }, &[]), reference, "{name}");
    }
    assert_eq!(outcome(Config::small(), &[5, 1, 17, 4]), reference);

    let mut warmed = Simulation::new(mixture(Config::small())).unwrap();
    warmed.after(33);
    let mut resumed = Simulation::new(mixture(Config::small().threads(3))).unwrap();
    resumed.restore(&warmed.snapshot(None).unwrap()).unwrap();
    assert_eq!(resumed.after(37).frame().unwrap().hashes(), reference.0);
    assert_eq!(reference.0.state.to_string(), "32bca52fdf1e7db9");
    let mut by_old_rules = Simulation::new(mixture_by(RulesVersion::Second, Config::small())).unwrap();
    assert_eq!(by_old_rules.after(70).hash(), 0xfc1a_0cd5_dcca_1668);
}

#[test]
fn matter_takes_its_memory_when_first_started_and_none_after() {
    let ledger = Ledger::open();
    let mut simulation = Simulation::new(Config::small().threads(3).counted_by(ledger)).unwrap();
    simulation.add(&Effect::from_toml(include_str!("../../../tests/data/matter.toml")).unwrap()).unwrap();
    simulation.after(3);
    let unstarted = ledger.bytes();
    simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
    simulation.after(1);
    let before = ledger.calls();
    for click in 0..40 {
        simulation.spawn(EffectId::numbered(0), [click as f32 * 50.0, 0.0, 0.0]).unwrap();
        simulation.set_threads(1 + click % 3).unwrap();
        simulation.after(2);
    }
    assert_eq!(ledger.calls() - before, 0);
    assert!(ledger.bytes() > unstarted + 1_000_000 && simulation.counts().matter > 5000);
}

#[test]
fn the_dam_has_its_population_at_any_size_and_keeps_sloshing() {
    let dam = |particles| Simulation::new(DAM.workload(Some(particles)).config(Config::small())).unwrap();
    for particles in [1, 300, 20_000, 150_000] {
        assert_eq!(dam(particles).after(2).counts().live, particles as u64);
    }
    let mut small = dam(1000);
    small.after(1800);
    assert!((0..10).map(|_| small.after(20).rms_speed()).sum::<f32>() > 10.0 * 20.0 && small.counts().live == 1000);
}
