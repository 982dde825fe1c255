//! What heat, bodies and meeting matter cost. Each side is a world, timed over the same steps.

use std::time::Instant;

use sparkbox::internal::open_world;
use sparkbox::{Config, Simulation};

use crate::turns::compare;

const DAM: &str = include_str!("../../assets/scenes/dam.toml");
const STORM: &str = include_str!("../../assets/scenes/storm.toml");
const TANK: &str = "[[wall]]\npoints = [[-624, -344], [624, -344], [624, 344], [-624, 344], [-624, -344]]\n";
const PLACE: &str = "[[place]]\neffect = 'effect.toml'\n";

fn warm(tables: &str, effect: &str, steps: u64) -> Simulation {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("effect.toml"), effect).unwrap();
    std::fs::write(folder.path().join("world.toml"), tables).unwrap();
    let mut simulation = open_world(&folder.path().join("world.toml"), Config::default().threads(1).capacity(320_000));
    simulation.advance(steps).unwrap();
    simulation
}

fn step_ms(simulation: &mut Simulation) -> f64 {
    const STEPS: u64 = 15;
    simulation.advance(1).unwrap();
    let started = Instant::now();
    simulation.advance(STEPS).unwrap();
    started.elapsed().as_secs_f64() * 1e3 / STEPS as f64
}

fn ball([x, y]: [usize; 2], [left, bottom]: [f32; 2], pitch: f32, across: f32) -> String {
    let at = [left + (x as f32 + (y % 2) as f32 / 3.0) * pitch, bottom + y as f32 * pitch];
    format!("[[wall]]\npoints = [{at:?}]\nthickness = {across}\nmotion = 'free'\n")
}

fn over_plain_dam(tables: &str) -> String {
    let [mut with, mut plain] = [tables, ""].map(|tables| warm(&[TANK, PLACE, tables].concat(), DAM, 90));
    compare(21, "ms", || step_ms(&mut with), || step_ms(&mut plain))
}

/// A hot stone lies in the water, and boils some.
pub fn heat() -> String {
    over_plain_dam(
        "[[fill]]\nmaterial = 'stone'\ntemperature = 850\npoints = [[200, -340], [300, -340], [300, -310], [200, -310]]",
    )
}

pub fn balls() -> String {
    over_plain_dam(
        &(0..50).map(|index| ball([index % 10, index / 10], [110.0, -200.0], 48.0, 24.0)).collect::<String>(),
    )
}

/// Both heaps are ten deep.
pub fn marbles() -> String {
    let heap = |count: usize| {
        let right = (count / 10) as f32 * 14.0 + 10.0;
        let marbles: String =
            (0..count).map(|index| ball([index / 10, index % 10], [12.0, 12.0], 14.0, 12.0)).collect();
        warm(&format!("{marbles}[[wall]]\npoints = [[0, 300], [0, 0], [{right}, 0], [{right}, 300]]"), "", 60)
    };
    let (mut many, mut few) = (heap(1000), heap(100));
    compare(21, "µs", || step_ms(&mut many), || step_ms(&mut few) * 10.0)
}

/// The pool has no walls, so that the storm has none to meet.
pub fn storm_over_a_pool() -> String {
    let pool = "[[emitter]]\nmatter = 'water'\nburst = 5000\nshape = 'box'\nextent = [800, 100]\noffset = [0, -200]\ngravity = [0, 0]\n";
    let floating = STORM.replace("[[emitter]]", "[[emitter]]\nin_matter = 'float'");
    let [mut both, mut storm, mut pool] =
        [&format!("{floating}\n{pool}"), STORM, pool].map(|effect| warm(PLACE, effect, 300));
    compare(21, "ms", || step_ms(&mut both), || step_ms(&mut storm) + step_ms(&mut pool))
}
