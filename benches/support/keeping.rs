//! The ratios that have to do with keeping a run's past and its matter.

use std::cell::RefCell;
use std::time::Instant;

use sparkbox::internal::{open_matter, save_matter, scene_fps, warm_scene};
use sparkbox::{Config, Simulation};

use crate::turns::compare;

/// The turns last longer than a history, so its memory is first touched and then used again.
pub fn with_history(scene: &str, particles: usize) -> String {
    compare(9, "FPS", scene_fps(scene, particles, true), scene_fps(scene, particles, false))
}

/// `dam` on one worker.
pub fn saving_and_opening(particles: usize) -> String {
    let simulation = &RefCell::new(warm_scene("dam", particles, Config::default().threads(1)));
    let path = std::env::temp_dir().join("sparkbox-matter.toml");
    let milliseconds = |work: &dyn Fn(&mut Simulation)| {
        let started = Instant::now();
        work(&mut simulation.borrow_mut());
        started.elapsed().as_secs_f64() * 1e3
    };
    let step = || milliseconds(&|simulation| simulation.advance(1).unwrap());
    let saving = compare(7, "ms", || milliseconds(&|simulation| save_matter(simulation, &path)), step);
    let opening = compare(7, "ms", || milliseconds(&|simulation| open_matter(simulation, &path)), step);
    let live = simulation.borrow_mut().frame().unwrap().live();
    let bytes = path.metadata().unwrap().len() as f64 / live as f64;
    format!("saving {saving}; opening {opening}; {bytes:.1} bytes for each of {live}")
}
