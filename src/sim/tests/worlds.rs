//! Walls and fields, against closed forms and exact counts.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::commands::scene::Workload;
use crate::effect::baked::BakeOptions;
use crate::format::worlds;
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::segment::Segment;
use crate::sim::command::{Command, ItemId, Placement};
use crate::sim::{EffectId, SimdLevel};
use crate::testing::{Ledger, effect};
use crate::workers::{Config, Simulation};
use crate::world::playable::Playable;
use crate::world::{Surface, Wall, World};

pub(crate) fn world_of(tables: &str, keys: &str) -> World {
    worlds::read_with(&format!("{tables}\n[[place]]\neffect = 'a'"), &mut |_| Ok(effect(keys).into())).unwrap()
}

pub(crate) fn start(world: World, config: Config) -> Simulation {
    let workload =
        Workload::of_playable("", &Playable::World(world.into()), BakeOptions::default(), config.capacity, [0]);
    Simulation::new(workload.config(config)).unwrap()
}

fn playing(tables: &str, keys: &str) -> Simulation {
    start(world_of(tables, keys), Config::small())
}

pub(super) fn only(simulation: &mut Simulation) -> (Vec2, Vec2) {
    simulation.each(|particle| (particle.place().xy(), Vec3::from(particle.velocity()).xy()))[0]
}

const GROUND: &str = "[[wall]]\npoints = [[-900, -104], [900, -104]]\n";

#[test]
fn a_bounce_keeps_its_shares_of_the_speed_and_stops_at_the_surface() {
    let keys = "burst = 1\nlife = 9\nspeed = 500\ndirection = -53.130102";
    let mut simulation = playing(&format!("{GROUND}bounce = 0.5\nfriction = 0.25"), keys);
    let (at, velocity) = only(simulation.after(15));
    assert!(at.distance(Vec2::new(75.0, -100.0)) < 0.05 && at.y >= -100.0, "{at}");
    assert!(velocity.distance(Vec2::new(225.0, 200.0)) < 0.01, "{velocity}");

    let mut sloped = playing(
        "[[wall]]\npoints = [[-90, 0], [90, -180]]\nbounce = 1\nfriction = 0",
        "burst = 1\nlife = 9\nspeed = 300\ndirection = -90",
    );
    assert!(only(sloped.after(30)).1.distance(Vec2::X * 300.0) < 0.01);
}

#[test]
fn collide_and_absorb_decide_who_dies_and_any_hit_is_an_impact() {
    for (absorb, collide, alive, splashes) in
        [(false, "bounce", 1, 1), (true, "bounce", 0, 1), (false, "die", 0, 1), (true, "none", 1, 0)]
    {
        let keys = format!(
            "burst = 1\nlife = 9\nspeed = 600\ndirection = -90\ncollide = '{collide}'\non_impact = {{ emit = 's' }}\n[[emitter]]\nname = 's'\nburst = 1\nlife = 9"
        );
        let mut simulation = playing(&format!("{GROUND}absorb = {absorb}"), &keys);
        let found = simulation.after(40).each(|particle| (particle.emitter() == "s", particle.place().y));
        assert_eq!(
            (found.iter().filter(|p| !p.0).count(), found.iter().filter(|p| p.0 && (p.1 + 100.0).abs() < 0.05).count()),
            (alive, splashes),
            "{collide}"
        );
    }
}

#[test]
fn fields_fall_evenly_to_nothing_at_their_radius() {
    for (keys, expected) in [
        ("kind = 'wind'\ndirection = 90\nradius = 200", Vec2::new(0.0, 10.0)),
        ("kind = 'attract'\nradius = 100", Vec2::new(4.0, 16.0 / 3.0)),
        ("kind = 'attract'\nradius = 100\nstrength = -400", Vec2::new(-2.0, -8.0 / 3.0)),
        ("kind = 'vortex'\nradius = 100", Vec2::new(16.0 / 3.0, -4.0)),
        ("kind = 'wind'\nradius = 49", Vec2::ZERO),
    ] {
        let velocity = only(playing(&format!("[[field]]\nat = [30, 40]\n{keys}"), "burst = 1").after(1)).1;
        assert!(velocity.distance(expected) < 1e-3, "{keys}: {velocity}");
    }
}

#[test]
fn nothing_leaves_a_closed_wall_at_any_speed_or_corner() {
    let star: Vec<_> = (0..=14).map(|n| Vec2::from_angle((n % 14) as f32 * 0.4488) * [300.0, 30.0][n % 2]).collect();
    let sliver = [Vec2::new(-20.0, 9.0), Vec2::new(-20.0, -9.0), Vec2::new(700.0, 0.0), Vec2::new(-20.0, 9.0)];
    for (outline, centre) in [(&star[..], Vec2::ZERO), (&sliver, Vec2::ZERO), (&star, Vec2::new(90_000.0, -70_000.0))] {
        for (thickness, bounce, friction) in [(0.0, 1.0, 0.0), (1.0, 0.0, 0.0), (8.0, 0.4, 0.1)] {
            let mut world =
                world_of("", "burst = 1500\nlife = 99\nspeed = [10, 20000]\nspread = 360\ngravity = [900, -3000]");
            let wall = Wall {
                mounting: Default::default(),
                points: outline.iter().map(|&point| point + centre).collect(),
                surface: Surface { thickness, bounce, friction, absorb: false },
            };
            (world.walls, world.places[0].at) = (vec![wall.clone()], centre.extend(0.0));
            let is_inside = |at: &&Vec3| {
                let crosses = |&[a, b]: &[Vec2; 2]| {
                    (a.y > at.y) != (b.y > at.y) && ((b - a).perp_dot(at.xy() - a) > 0.0) == (b.y > a.y)
                };
                let is_clear = |ends| Segment::new(ends, wall.surface).distance_to(at.xy()) > -0.02;
                wall.segments().filter(crosses).count() % 2 == 1 && wall.segments().all(is_clear)
            };
            let places = start(world, Config::small()).after(240).places();
            assert_eq!(places.iter().filter(is_inside).count(), 1500, "{centre}, thickness {thickness}");
        }
    }
}

#[test]
fn what_rests_on_a_slope_or_in_a_bowl_is_perfectly_still() {
    let bowl: Vec<_> = (0..=12).map(|n| (Vec2::from_angle(3.3416 + n as f32 * 0.2285) * 150.0).to_array()).collect();
    for wall in [
        "[[-900, -120], [900, 60]]\nfriction = 0.5".into(),
        "[[-40, 90], [0, -200], [40, 90]]".into(),
        format!("{bowl:?}"),
    ] {
        let keys = "burst = 200\nlife = 99\nspeed = [0, 60]\nspread = 360\ngravity = [0, -900]\non_impact = { emit = 's' }\n[[emitter]]\nname = 's'\nburst = 1\nlife = 0.01";
        let mut simulation = playing(&format!("[[wall]]\npoints = {wall}"), keys);
        let before = (simulation.after(900).places(), simulation.counts().born);
        assert!(before.0.len() == 200 && before.0.iter().all(|at| at.y > -200.0), "{wall}");
        for _ in 0..3 {
            assert!((simulation.after(1).places(), simulation.counts().born) == before, "{wall}");
        }
    }
}

#[test]
fn a_wall_that_stands_on_a_floor_lets_nothing_under_it() {
    let keys = "burst = 3000\nlife = 99\nspeed = [0, 9000]\nspread = 360\ngravity = [0, -900]\nfloor = { y = -50 }";
    let places =
        playing("[[wall]]\npoints = [[-200, -50], [0, 90], [60, -50]]\nthickness = 1", keys).after(200).places();
    assert!(places.len() == 3000 && places.iter().all(|at| at.y >= -50.0 && (-200.0..60.0).contains(&at.x)));
}

#[test]
fn a_wall_drawn_through_particles_speeds_none_up() {
    let mut simulation = playing("", "burst = 2000\nlife = 99\nshape = 'circle'\nradius = 40\nspeed = 5\nspread = 360");
    let walls =
        world_of("[[wall]]\npoints = [[-50, 0], [0, 9], [50, -20]]\nthickness = 30\nbounce = 1", "burst = 1").walls;
    simulation.after(2).send(Command::Walls(WallGrid::bake(walls).map(Into::into))).unwrap();
    for _ in 0..30 {
        let before = simulation.after(0).places();
        assert!(before.iter().zip(simulation.after(1).places()).all(|(from, to)| from.distance(to) < 1.0));
        assert!(simulation.each(|particle| Vec3::from(particle.velocity()).length()).iter().all(|&speed| speed < 5.01));
    }
}

#[test]
fn a_placed_effect_repeats_moves_only_its_later_births_and_stops() {
    let mut simulation = playing("", "rate = 60\nlife = 99");
    let place =
        |at, every| Command::Place(ItemId(0), Some(Placement { every, ..Placement::new(EffectId::numbered(0), at) }));
    simulation.after(3).send(place(Vec3::X, None)).unwrap();
    simulation.after(2).send(Command::Place(ItemId(0), None)).unwrap();
    assert_eq!(simulation.after(9).places(), [Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::X]);

    let mut repeating = playing("[[place]]\neffect = 'a'\nevery = 0.5", "burst = 1\nlife = 0.1");
    assert_eq!([30, 1, 29, 1].map(|steps| repeating.after(steps).counts().born), [2, 3, 3, 4]);
}

#[test]
fn every_world_has_one_hash_at_any_thread_count_and_simd_level_and_allocates_nothing() {
    for preset in crate::format::presets::WORLDS {
        let hash = |threads, simd| {
            start(preset.world(), Config { simd, ..Config::small().threads(threads) }).after(150).hash()
        };
        let expected = hash(1, SimdLevel::Scalar);
        assert!(
            SimdLevel::available()
                .into_iter()
                .zip([2, 3, 7].into_iter().cycle())
                .all(|((_, simd), threads)| hash(threads, simd) == expected)
        );

        let ledger = Ledger::open();
        let mut simulation = start(preset.world(), Config::small().counted_by(ledger));
        let before = (simulation.after(2).counts().born, ledger.calls());
        let counts = simulation.after(200).counts();
        assert!((counts.born > before.0 + 100 || counts.matter > 1000) && ledger.calls() == before.1);
    }
}

#[test]
fn walls_matter_and_trails_run_on_in_the_same_memory_while_the_workers_change() {
    let text = "wall = [{ points = [[-50, 0], [-40, -50], [40, -50], [50, 0]] }]\nfield = [{ kind = 'vortex' }]\n\
                place = [{ effect = 'water' }, { effect = 'sparks', every = 0.7 }]";
    let mut effects = |name: &str| {
        let sparks = "burst = 9\nspeed = 200\nspread = 360\ngravity = [0, -300]\ntrail = { life = 0.2 }";
        Ok(crate::testing::effect(if name == "water" { "matter = 'water'\nrate = 60\nlife = 2" } else { sparks })
            .into())
    };
    let (world, ledger) = (crate::format::worlds::read_with(text, &mut effects).unwrap(), Ledger::open());
    let mut simulation = start(world, Config::small().threads(3).counted_by(ledger));
    simulation.after(10);
    let (spells, before) = (crate::testing::soak(100), ledger.calls());
    for workers in [1, 2, 1, 3].into_iter().cycle().take(spells as usize) {
        simulation.set_threads(workers).unwrap();
        let counts = simulation.after(100).counts();
        assert!((90..=125).contains(&counts.matter) && counts.segments > 0 && counts.refused == 0, "{counts:?}");
    }
    assert_eq!(ledger.calls(), before);
}
