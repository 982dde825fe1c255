//! Saved states, hashes and memory.

use super::{DOT, FRAME, ORIGIN, preset, with};
use crate::format::presets;
use crate::runtime::run::Run;
use crate::runtime::{DrawList, Handle, Play, Runtime, RuntimeError, State, View};
use crate::sim::{EffectId, SimdLevel};
use crate::testing::{Ledger, effect};
use crate::workers::{Config, Simulation};

#[test]
fn every_preset_has_the_sandboxs_hash_and_one_mesh_at_every_simd_level() {
    for preset in presets::ALL {
        let mut simulation =
            Simulation::playing(&preset.effect(), Config::default().threads(2).capacity(50_000).seed(7));
        let hashes = [12, 48].map(|steps| simulation.after(steps).hash());
        let mut meshes = Vec::new();
        for (level, simd) in SimdLevel::available() {
            let mut runtime = Runtime { run: Run::new(50_000, simd).unwrap(), ..Runtime::new(1).unwrap() };
            let id = runtime.add(&preset.effect()).unwrap();
            runtime.play(id, ORIGIN.seed(7).hue(40.0)).unwrap();
            runtime.update(0.205);
            assert_eq!(runtime.hash(), hashes[0], "{} at {level}", preset.name);
            meshes.push(runtime.vertices(View::default().perspective(1400.0)));
            runtime.update(0.8);
            assert_eq!(runtime.hash(), hashes[1], "{} at {level}", preset.name);
        }
        assert!(meshes.iter().all(|mesh| *mesh == meshes[0]), "{}", preset.name);
    }
}

/// A game with a little of everything, whose input depends only on the frame's number.
struct Game {
    runtime: Runtime,
    effects: [EffectId; 6],
    torch: Handle,
}

impl Game {
    fn new() -> Self {
        let mut runtime = Runtime::new(20_000).unwrap();
        let effects = ["fire", "missile", "tornado", "laser", "rain", "explosion"]
            .map(|name| runtime.add(&preset(name)).unwrap());
        runtime.set_walls(&[[[-300.0, -150.0], [300.0, -170.0]]], 8.0).unwrap();
        let torch = runtime.play(effects[0], ORIGIN.attached()).unwrap();
        Self { runtime, effects, torch }
    }

    fn frame(&mut self, number: usize) {
        let x = (number % 90) as f32 * 5.0;
        self.runtime.move_to(self.torch, [x, 0.0, 0.0]);
        if number.is_multiple_of(15) {
            let effect = self.effects[number / 15 % 6];
            let started = self.runtime.play(effect, Play::at([-x, 30.0, 0.0]).hue(120.0)).unwrap();
            if effect == self.effects[0] {
                self.runtime.kill(std::mem::replace(&mut self.torch, started));
            }
        }
        self.runtime.update(1.0 / 70.0);
    }

    fn future(&mut self, frames: std::ops::Range<usize>) -> impl PartialEq + std::fmt::Debug + use<> {
        let each_frame = |number| {
            self.frame(number);
            (self.runtime.hash(), self.runtime.events().to_vec())
        };
        frames.map(each_frame).collect::<Vec<_>>()
    }
}

#[test]
fn a_restored_state_has_the_same_picture_future_and_events() {
    let mut game = Game::new();
    let mut undisturbed = Game::new();
    assert_eq!(game.future(0..130), undisturbed.future(0..130));
    let mut state = State::default();
    game.runtime.save(&mut state);
    let torch = game.torch;
    let picture = game.runtime.vertices(View::default());
    let future = undisturbed.future(130..260);
    assert!(format!("{future:?}").contains("Arrived") && format!("{future:?}").contains("Impact"));
    for _ in 0..2 {
        assert_eq!(game.future(130..260), future);
        game.runtime.set_walls(&[], 0.0).unwrap();
        game.runtime.restore(&state).unwrap();
        game.torch = torch;
        assert!(game.runtime.vertices(View::default()) == picture);
    }
}

#[test]
fn one_wrong_prediction_changes_no_other_effect() {
    let mut runtime = Runtime::new(20_000).unwrap();
    let effects = ["explosion", "firework"].map(|name| runtime.add(&preset(name)).unwrap());
    let mut state = State::default();
    runtime.save(&mut state);
    let pictures = [false, true].map(|was_wrong| {
        runtime.restore(&state).unwrap();
        for effect in effects {
            if was_wrong {
                runtime.play(effect, Play::at([90.0, 0.0, 0.0]).layer(1)).unwrap();
            }
            runtime.play(effect, ORIGIN).unwrap();
            runtime.update(0.2);
        }
        runtime.vertices(View::default().layers(1))
    });
    assert!(pictures[0].len() > 400 && pictures[0] == pictures[1]);
}

#[test]
fn starts_without_a_seed_differ_and_those_with_one_do_not() {
    let (mut runtime, spark) = with("burst = 1\nlife = 9\nspeed = 99\nspread = 360\nsize = 4");
    for play in [ORIGIN, ORIGIN, ORIGIN.seed(5), ORIGIN.seed(5), ORIGIN.seed(6)] {
        runtime.play(spark, play).unwrap();
    }
    runtime.update(1.0);
    let places = runtime.centres();
    assert!(places[0] != places[1] && places[2] == places[3] && places[3] != places[4]);
}

#[test]
fn effects_that_were_added_or_reloaded_since_a_save_stay() {
    let (mut runtime, dot) = with(&format!("{DOT}color = '#f00'"));
    runtime.play(dot, ORIGIN).unwrap();
    runtime.update(FRAME);
    let mut state = State::default();
    runtime.save(&mut state);
    runtime.reload(dot, &effect(&format!("{DOT}color = '#00f'"))).unwrap();
    let water = runtime.add(&preset("water")).unwrap();
    runtime.restore(&state).unwrap();
    assert_eq!(runtime.vertices(View::default())[0].color, [0, 0, 255, 255]);
    runtime.play(water, ORIGIN).unwrap();
    runtime.update(0.5);
    assert!(runtime.live() > 20);
}

#[test]
fn another_runtimes_ids_and_states_are_errors() {
    let (mut runtime, dot) = with(DOT);
    let (other, foreign) = with(DOT);
    let of_simulation = Simulation::new(Config::small()).unwrap().add(&effect(DOT)).unwrap();
    for id in [foreign, of_simulation] {
        assert_eq!(runtime.play(id, ORIGIN), Err(RuntimeError::ForeignEffect));
        assert_eq!(runtime.reload(id, &effect(DOT)), Err(RuntimeError::ForeignEffect));
    }
    let handle = runtime.play(dot, ORIGIN).unwrap();
    let mut state = State::default();
    assert_eq!(runtime.restore(&state), Err(RuntimeError::ForeignState));
    other.save(&mut state);
    assert_eq!(runtime.restore(&state), Err(RuntimeError::ForeignState));
    runtime.save(&mut state);
    assert!(runtime.restore(&state).is_ok() && runtime.is_alive(handle));
}

#[test]
fn a_warm_game_allocates_nothing() {
    let ledger = Ledger::open();
    let mut game = Game::new();
    let [mut start, mut state] = [State::default(), State::default()];
    let mut list = DrawList::default();
    game.runtime.save(&mut start);
    let torch = game.torch;
    let calls = [(); 2].map(|()| {
        let before = ledger.calls();
        game.runtime.restore(&start).unwrap();
        game.torch = torch;
        for number in 0..200 {
            game.frame(number);
            game.runtime.save(&mut state);
            game.runtime.restore(&state).unwrap();
            game.runtime.draw(&View::default().screen([1280.0, 720.0]), &mut list);
        }
        ledger.calls() - before
    });
    assert!(calls[0] > 0 && calls[1] == 0, "{calls:?}");
}

#[test]
fn memory_follows_the_capacity() {
    let fire = preset("fire");
    let megabytes = [1000, 20_000, 200_000].map(|capacity| {
        let ledger = Ledger::open();
        let mut runtime = Runtime::new(capacity).unwrap();
        let fire = runtime.add(&fire).unwrap();
        runtime.play(fire, ORIGIN).unwrap();
        runtime.update(1.0);
        (ledger.bytes() as usize - runtime.atlas().pixels().len()) as f64 / 1e6
    });
    assert!(megabytes[0] < 4.0 && megabytes[1] < 14.0 && megabytes[2] > 5.0 * megabytes[1], "{megabytes:?}");
}
