//! What a game's frame costs in the runtime.

use std::time::Instant;

use sparkbox::{DrawList, Effect, Play, Runtime, View};

/// Returns a way to time an update and its vertices, in nanoseconds for each particle.
pub fn frame_timer() -> impl FnMut() -> f64 {
    const FRAMES: u32 = 200;
    let mut runtime = Runtime::new(12_000).unwrap();
    let effect = runtime.add(&Effect::from_toml(include_str!("../data/game.toml")).unwrap()).unwrap();
    runtime.play(effect, Play::at([0.0; 3])).unwrap();
    runtime.update(3.0);
    let mut list = DrawList::default();
    move || {
        let started = Instant::now();
        for _ in 0..FRAMES {
            runtime.update(1.0 / 60.0);
            runtime.draw(&View::default(), &mut list);
        }
        assert!(list.vertices().len() > 39_000);
        started.elapsed().as_nanos() as f64 / f64::from(FRAMES) / runtime.live() as f64
    }
}
