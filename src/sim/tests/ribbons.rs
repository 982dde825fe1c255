//! Trails and beams.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::aiming::aimed;
use super::playing;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::baked::{BakedEffect, RulesVersion};
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::sim::{EffectId, SimdLevel};
use crate::testing::effect;
use crate::workers::{Batch, Config, RibbonSegment, Simulation};
use crate::world::{Surface, Wall};

impl Simulation {
    fn each_segment<T>(&mut self, read: impl Fn(RibbonSegment<'_>) -> T) -> Vec<T> {
        let frame = self.frame().unwrap();
        let all: Vec<_> = frame.batches().flat_map(Batch::segments).map(read).collect();
        assert_eq!((all.len(), frame.batches().map(Batch::len).sum()), (frame.segments(), frame.live()));
        all
    }

    fn ends(&mut self) -> Vec<[Vec3; 2]> {
        self.each_segment(|segment| segment.ends().map(Vec3::from))
    }
}

#[test]
fn a_trail_starts_at_its_particle_and_follows_it_exactly() {
    let keys =
        "burst = 1\nlife = 0.5\noffset = [40, 0]\nspeed = 300\ngravity = [50, -900]\nnoise = {}\ntrail = { life = 9 }";
    let mut simulation = aimed(&effect(keys), Vec3::Y * 500.0, Aim::default());
    let mut path = vec![Vec3::new(40.0, 500.0, 0.0)];
    path.extend((0..20).map(|_| simulation.after(1).places()[0]));
    assert_eq!(simulation.ends(), path.array_windows().map(|&[tail, head]| [head, tail]).collect::<Vec<_>>());

    // Nor does a later one start where the last particle in its place ended.
    simulation.after(20).spawn(EffectId::numbered(0), [-900.0, 0.0, 0.0]).unwrap();
    assert_eq!(simulation.after(1).ends()[30..].iter().map(|ends| ends[1]).collect::<Vec<_>>(), [Vec3::X * -860.0]);
}

#[test]
fn a_trail_changes_nothing_of_its_particles_or_their_counts() {
    let keys = "rate = 300\nlife = [-0.2, 1]\nspeed = 200\nspread = 360\ngravity = [3, -500]\nradial = 20\nnoise = {}\nfloor = { y = -30 }\nmax_particles = 90";
    let (mut plain, mut trailed) = (playing(keys), playing(&format!("{keys}\ntrail = {{}}")));
    assert_eq!(plain.after(90).places(), trailed.after(90).places());
    assert!(trailed.counts().segments > 900);
    assert_eq!(plain.counts(), crate::sim::Counts { segments: 0, ..trailed.counts() });
}

#[test]
fn thousands_of_trails_are_never_joined() {
    // Each flies straight out from the origin, so a segment between two of them would not.
    let keys = "rate = 6000\nlife = [0.05, 1]\nspeed = [100, 400]\nspread = 360\ntrail = { life = 0.1 }";
    for threads in [1, 3, 16] {
        let mut simulation = Simulation::playing(&effect(keys), Config::default().threads(threads).capacity(60_000));
        let ends = simulation.after(70).ends();
        assert!(ends.len() > 15_000 && simulation.counts().refused == 0);
        assert!(
            ends.iter().all(|[head, tail]| head.distance(*tail) < 6.7 && head.normalize().cross(*tail).length() < 0.01)
        );
    }
}

#[test]
fn a_trail_outlives_its_particle_and_fades_by_its_own_curves() {
    let mut simulation = playing(
        "burst = 1\nlife = 0.1\nspeed = 60\ncolor = '#f00'\ntrail = { life = 1, width_curve = [1, 0], opacity = [1, 0.5] }",
    );
    let looks = simulation.after(36).each_segment(|segment| (segment.widths()[0], segment.colors()[0]));
    assert_eq!((looks.len(), simulation.counts().live, looks[5]), (6, 0, (5.0, [1.0, 0.0, 0.0, 0.75])));
    assert!(!simulation.after(29).frame().unwrap().report.idle && simulation.after(1).frame().unwrap().report.idle);
}

#[test]
fn triggered_particles_have_trails_that_walls_stop() {
    let keys = "burst = 1\nlife = 0.01\ncolor = '#0f0'\non_death = { emit = 'b', inherit_color = true }\n\
        [[emitter]]\nname = 'b'\nburst = 50\nspeed = 9000\ndirection = 0\nspread = 60\ntrail = {}";
    let (mut simulation, points) = (playing(keys), [Vec2::new(200.0, -900.0), Vec2::new(200.0, 900.0)].into());
    simulation
        .send(Command::Walls(
            WallGrid::bake(vec![Wall { mounting: Default::default(), points, surface: Surface::default() }])
                .map(Arc::new),
        ))
        .unwrap();
    let farthest = simulation.after(10).ends().as_flattened().iter().map(|end| end.x).fold(0.0, f32::max);
    assert!((195.9..=196.0).contains(&farthest), "{farthest}");
    assert_eq!(simulation.each_segment(|segment| segment.colors()[1]), [[0.0, 1.0, 0.0, 1.0]; 450]);
}

#[test]
fn trails_that_do_not_fit_lose_their_tails_and_never_keep_particles_out() {
    let keys = "burst = 100\nlife = 9\nspeed = 60\ntrail = { life = 9 }";
    let mut simulation = Simulation::playing(&effect(keys), Config::small().capacity(1100));
    let counts = simulation.after(25).counts();
    assert_eq!((counts.live, counts.segments, counts.refused, counts.refused_segments), (100, 1000, 1500, 1500));
    assert!(simulation.ends().iter().all(|ends| ends[1].y > 14.9));
    assert!(
        counts
            .refusals(1100)
            .eq(["1500 segments were cut from trails and beams; the capacity is 1100, which --max-particles raises"])
    );
    (0..10).for_each(|_| simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap());
    assert_eq!((simulation.after(1).counts().live, simulation.counts().segments), (1100, 0));
}

#[test]
fn an_edit_can_give_living_particles_a_trail_and_take_it_away() {
    let keys = "burst = 5\nlife = 9\nspeed = 60";
    let mut simulation = playing(keys);
    let mut edit = |more: &str, steps| {
        simulation.load(EffectId::numbered(0), BakedEffect::bake(effect(&format!("{keys}\n{more}")).into())).unwrap();
        simulation.after(steps).ends().iter().map(|ends| ends[1].y.round()).reduce(f32::min)
    };
    assert_eq!([edit("", 10), edit("trail = {}", 3), edit("", 3), edit("", 30)], [None, Some(10.0), Some(10.0), None]);
}

#[test]
fn a_bolt_joins_its_ends_within_its_jitter_and_strikes_anew() {
    let keys = "burst = 1\nlife = 9\noffset = [10, 0]\nspeed = 500\nbeam = { jitter = 15, segments = 30, forks = 2, rate = 10 }";
    let mut simulation = aimed(&effect(keys), Vec3::ZERO, Aim::default().scale(2.0).target([420.0, 0.0, 0.0]));
    let first = simulation.after(1).ends();
    let (bolt, forks) = first.split_at(30);
    assert_eq!((bolt[0][0], bolt[29][1], forks.len()), (Vec3::X * 20.0, Vec3::X * 420.0, 20));
    assert!(bolt.array_windows().all(|[a, b]| a[1] == b[0]));
    assert!((5.0..=30.0).contains(&bolt.iter().map(|ends| ends[0].y.abs()).fold(0.0, f32::max)));
    assert!(forks.chunks(10).all(|fork| bolt.iter().any(|ends| ends[0] == fork[0][0])));
    assert_eq!(
        simulation.each_segment(|segment| segment.widths()[1])[29..].iter().step_by(10).collect::<Vec<_>>(),
        [&8.0, &0.0, &0.0]
    );
    assert_eq!(simulation.after(5).ends(), first);
    assert_ne!(simulation.after(1).ends(), first);
}

#[test]
fn the_sample_has_one_result_which_is_the_released_one() {
    let text = include_str!("../../../tests/data/game.toml");
    let effect: Effect =
        crate::format::native::read(text, &mut |_| Ok(Effect::preset("coins").unwrap().images["coin.png"].clone()))
            .unwrap();
    // It has a floor's trigger, which has been corrected.
    for (edition, hash) in [(RulesVersion::Second, "0856c811ab79ba19"), (RulesVersion::Current, "a376f17f7f9f34d6")] {
        for ((name, simd), threads) in SimdLevel::available().into_iter().cycle().zip([1, 2, 7, 3, 32]) {
            let config = Config { simd, ..Config::small().threads(threads).capacity(6000) };
            let mut simulation = Simulation::playing_by(edition, &effect, config);
            simulation
                .after(30)
                .spawn_aimed(EffectId::numbered(0), [40.0, 0.0, 9.0], Aim::default().angle(33.0).scale(1.5))
                .unwrap();
            // A paused round, and other workers, on the way.
            simulation.after(20).set_threads(threads + 1).unwrap();
            let counts = simulation.after(0).after(40).counts();
            assert!(counts.segments > 1000 && counts.refused_segments > 0, "{counts:?}");
            assert_eq!(simulation.frame().unwrap().hashes().state.to_string(), hash, "{edition:?} at {name}");
        }
    }
}
