//! What games do with effects.

use glam::Vec2;

use super::{DOT, FRAME, ORIGIN, assert_near, preset, with};
use crate::effect::aim::Aim;
use crate::runtime::{EventKind, Handle, Play, Runtime, RuntimeError, View};
use crate::sim::MAX_RECORDS;
use crate::testing::effect;

#[test]
fn a_torch_leaves_no_gaps_and_burns_out_when_dropped() {
    for steps_a_frame in [1.0, 3.0] {
        let (mut runtime, fire) = with("rate = 600\nlife = 1\nspeed = 0\nsize = 4");
        let torch = runtime.play(fire, ORIGIN).unwrap();
        for frame in 1..=10 {
            runtime.move_to(torch, [frame as f32 * 50.0 * steps_a_frame, 0.0, 0.0]);
            runtime.update(FRAME * f64::from(steps_a_frame));
        }
        let mut places: Vec<_> = runtime.centres().iter().map(|centre| centre.x).collect();
        places.sort_by(f32::total_cmp);
        assert_eq!(places.len(), 100 * steps_a_frame as usize);
        assert!(places.windows(2).all(|pair| (pair[1] - pair[0] - 5.0).abs() < 0.01), "{places:?}");

        runtime.stop(torch);
        runtime.update(0.25);
        assert!(runtime.is_alive(torch) && runtime.live() == places.len());
        runtime.update(1.0);
        assert!(!runtime.is_alive(torch) && runtime.live() == 0);
        assert_near(&runtime.places_of(torch, EventKind::Ended), &[[500.0 * steps_a_frame, 0.0]]);
    }
}

#[test]
fn an_auras_particles_move_with_it_between_steps_too() {
    let play = |moves: bool| {
        let mut runtime = Runtime::new(10_000).unwrap();
        let aura = runtime.add(&preset("aura")).unwrap();
        let aura = runtime.play(aura, ORIGIN.seed(1).attached()).unwrap();
        let mut at = [0.0; 2];
        for frame in 1..=200 {
            if moves {
                at = [3.0 * frame as f32, 80.0 * (frame as f32 * 0.1).sin()];
            }
            runtime.move_to(aura, [at[0], at[1], 0.0]);
            runtime.update(1.0 / 144.0);
        }
        runtime.centres_in(View::default().look_at(at))
    };
    let still = play(false);
    let carried = play(true);
    assert!(still.len() > 50 && still.len() == carried.len(), "{} {}", still.len(), carried.len());
    let worst = still.iter().zip(&carried).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert!(worst < 0.5, "{worst}");
}

#[test]
fn a_missile_homes_on_a_moving_enemy_and_reports_the_hit() {
    let (mut runtime, missile) =
        with("burst = 1\nlife = 9\nspeed = 300\nseek = { speed = 400, turn = 720, radius = 10 }");
    assert_eq!(runtime.play(missile, ORIGIN), Err(RuntimeError::NoTarget));
    let aimed = ORIGIN.aim(Aim::default().target([500.0, 0.0, 0.0]));
    let [homing, dumb] = [(); 2].map(|()| runtime.play(missile, aimed).unwrap());
    let mut hits = Vec::new();
    for frame in 0..300 {
        let enemy = Vec2::new(500.0, -2.5 * frame as f32);
        runtime.set_target(homing, [enemy.x, enemy.y, 0.0]);
        runtime.update(FRAME);
        hits.extend(
            runtime.places_of(homing, EventKind::Arrived).iter().map(|hit| (hit.y < -100.0, hit.distance(enemy))),
        );
        hits.extend(
            runtime.places_of(dumb, EventKind::Arrived).iter().map(|hit| (true, hit.distance(Vec2::X * 500.0))),
        );
    }
    assert!(hits.len() == 2 && hits.iter().all(|&(has_followed, miss)| has_followed && miss <= 10.01), "{hits:?}");
    assert!(!runtime.is_alive(homing));
}

#[test]
fn rain_splashes_on_the_levels_walls_and_floor_at_any_height() {
    for height in [0.0, -5000.0, 40_000.0] {
        let mut runtime = Runtime::new(10_000).unwrap();
        let rain = runtime.add(&preset("rain")).unwrap();
        runtime.set_walls(&[[[-900.0, height - 100.0], [0.0, height - 100.0]]], 10.0).unwrap();
        let cloud = runtime.play(rain, Play::at([0.0, height, 0.0]).floor(height - 400.0)).unwrap();
        runtime.update(1.5);
        let impacts = runtime.places_of(cloud, EventKind::Impact);
        let at = |y: f32| impacts.iter().filter(move |impact| (impact.y - height - y).abs() < 3.0);
        assert!(at(-95.0).count() > 100 && at(-95.0).all(|impact| impact.x < 6.0), "{height}");
        assert!(at(-400.0).count() > 100 && at(-400.0).all(|impact| impact.x > -100.0), "{height}");
    }
}

#[test]
fn a_floor_goes_with_the_start_unless_it_is_given() {
    let (mut runtime, drop) = with(&format!("{DOT}gravity = [0, -900]\nfloor = {{ y = -50, bounce = 0 }}"));
    runtime.play(drop, Play::at([0.0, -3000.0, 0.0])).unwrap();
    runtime.play(drop, Play::at([9.0, 700.0, 0.0]).floor(20.0)).unwrap();
    runtime.update(3.0);
    assert_near(&runtime.centres(), &[[0.0, -3050.0], [9.0, 20.0]]);
}

#[test]
fn bad_walls_are_refused_and_the_old_ones_stay() {
    let (mut runtime, drop) = with(&format!("{DOT}gravity = [0, -900]"));
    runtime.set_walls(&[[[-50.0, -100.0], [50.0, -100.0]]], 0.0).unwrap();
    for (x, thickness, cause) in
        [(f32::NAN, 8.0, "within"), (2e5, 8.0, "within"), (9.0, -1.0, "thickness"), (9.0, f32::NAN, "thickness")]
    {
        assert!(runtime.set_walls(&[[[0.0; 2], [x, 0.0]]], thickness).unwrap_err().to_string().contains(cause));
    }
    runtime.play(drop, ORIGIN).unwrap();
    runtime.update(3.0);
    assert!(runtime.centres()[0].y > -100.1);
    runtime.set_walls(&[], 0.0).unwrap();
    runtime.update(1.0);
    assert!(runtime.centres()[0].y < -400.0);
}

#[test]
fn a_turned_start_launches_its_later_births_the_new_way() {
    let (mut runtime, jet) =
        with("burst = 1\ninterval = 1\nduration = 1.5\nlife = 9\nspeed = 60\ndirection = 0\nsize = 4");
    let jet = runtime.play(jet, ORIGIN).unwrap();
    runtime.update(0.5);
    runtime.turn_to(jet, 90.0);
    runtime.turn_to(jet, f32::NAN);
    runtime.update(1.5);
    assert_near(&runtime.centres(), &[[120.0, 0.0], [0.0, 60.0]]);
}

#[test]
fn a_pause_holds_the_picture_and_slow_motion_is_smooth() {
    let (mut runtime, dot) = with("burst = 1\nlife = 900\nspeed = 600\ndirection = 0\nsize = 4");
    runtime.play(dot, ORIGIN).unwrap();
    runtime.update(FRAME);
    for frame in 1..=25 {
        runtime.update(FRAME / 10.0);
        for pause in [0.0, -1.0, f64::NAN] {
            runtime.update(pause);
        }
        assert_near(&runtime.centres(), &[[10.0 + frame as f32, 0.0]]);
    }
    runtime.update(f64::INFINITY);
    assert!((runtime.centres()[0].x - 36_035.0).abs() < 1.0);
}

#[test]
fn the_frame_rate_does_not_change_the_run() {
    let hashes = [30u16, 60, 144, 1000].map(|rate| {
        let mut runtime = Runtime::new(10_000).unwrap();
        let sparks = runtime.add(&preset("fire")).unwrap();
        runtime.play(sparks, ORIGIN).unwrap();
        (0..2 * rate).for_each(|_| runtime.update(1.0 / f32::from(rate)));
        runtime.hash()
    });
    assert_eq!(hashes, [hashes[0]; 4]);
}

#[test]
fn a_kill_shows_at_once_and_spares_other_starts() {
    let mut runtime = Runtime::new(20_000).unwrap();
    let mut alone = Runtime::new(20_000).unwrap();
    let mut victims = Vec::new();
    for name in ["missile", "fire", "lightning", "water"] {
        let id = runtime.add(&preset(name)).unwrap();
        victims.push(runtime.play(id, Play::at([-3000.0, 0.0, 0.0])).unwrap());
        runtime.play(id, ORIGIN.seed(4)).unwrap();
        let id = alone.add(&preset(name)).unwrap();
        alone.play(id, ORIGIN.seed(4)).unwrap();
    }
    runtime.update(0.25);
    alone.update(0.25);
    victims.iter().for_each(|&victim| runtime.kill(victim));
    assert!(victims.iter().all(|&victim| !runtime.is_alive(victim)) && runtime.live() == alone.live());
    assert!(runtime.centres().iter().all(|centre| centre.x > -1500.0));
    runtime.update(FRAME);
    alone.update(FRAME);
    assert!(victims.iter().all(|&victim| runtime.places_of(victim, EventKind::Ended).len() == 1));
    assert_eq!((runtime.live(), runtime.centres().len()), (alone.live(), alone.centres().len()));
}

#[test]
fn a_stale_handle_does_nothing_to_the_start_that_has_its_place() {
    let (mut runtime, blink) = with("burst = 1\nlife = 0.01");
    let dot = runtime.add(&effect(DOT)).unwrap();
    let mut stale: Vec<_> = (0..2000).map(|_| runtime.play(blink, ORIGIN).unwrap()).collect();
    runtime.update(0.1);
    let fresh = runtime.play(dot, ORIGIN.attached()).unwrap();
    assert!(stale.iter().any(|handle| handle.record_id() == fresh.record_id()));
    stale.push(Handle::default());
    for handle in stale {
        assert!(!runtime.is_alive(handle));
        runtime.move_to(handle, [9.0; 3]);
        runtime.stop(handle);
        runtime.kill(handle);
    }
    runtime.move_to(fresh, [f32::NAN; 3]);
    runtime.update(0.1);
    assert_near(&runtime.centres(), &[[0.0, 0.0]]);
}

#[test]
fn options_and_counts_past_their_limits_are_errors() {
    let (mut runtime, dot) = with(DOT);
    for (play, error) in [
        (Play::at([f32::INFINITY; 3]), RuntimeError::NotFinite),
        (ORIGIN.hue(f32::NAN), RuntimeError::NotFinite),
        (ORIGIN.floor(f32::NAN), RuntimeError::NotFinite),
        (ORIGIN.layer(32), RuntimeError::Layer),
        (ORIGIN.aim(Aim::default().scale(0.0)), RuntimeError::Aim),
    ] {
        assert_eq!(runtime.play(dot, play), Err(error));
    }
    let started = std::iter::repeat_with(|| runtime.play(dot, ORIGIN.seed(1))).take_while(Result::is_ok).count();
    assert_eq!((started, runtime.play(dot, ORIGIN)), (MAX_RECORDS, Err(RuntimeError::TooManyStarts)));
    runtime.update(FRAME);
    assert!(runtime.live() == 10_000 && runtime.play(dot, ORIGIN).is_ok());
    assert_eq!(
        [0, (1 << 24) + 1].map(|capacity| Runtime::new(capacity).err()),
        [const { Some(RuntimeError::Capacity) }; 2]
    );
    let added = std::iter::repeat_with(|| runtime.add(&effect(DOT))).take_while(Result::is_ok).count();
    assert_eq!((added, runtime.add(&effect(DOT))), (255, Err(RuntimeError::TooManyEffects)));
}
