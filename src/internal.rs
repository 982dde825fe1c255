//! Internal: for this package's own program and benchmarks. Any of it may change in any release.

use std::time::{Duration, Instant};

pub use crate::cli::main;
use crate::commands::bench::Screen;
use crate::commands::scene::Scene;
use crate::platform::interrupt::Interrupt;
use crate::sandbox::BenchWindow;
use crate::sim::SimdLevel;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::workers::{Config, Pace, Simulation};
use crate::world::{Surface, Wall};

/// A one-thread configuration for each SIMD level that the processor has: scalar first, the best last.
pub fn simd_levels() -> Vec<(&'static str, Config)> {
    SimdLevel::available()
        .into_iter()
        .map(|(name, simd)| (name, Config { simd, ..Config::default().threads(1) }))
        .collect()
}

/// A scene at its steady population.
pub fn warm_scene(name: &str, particles: usize, config: Config) -> Simulation {
    let workload = Scene::named(name).expect("a scene's name").workload(Some(particles));
    let mut simulation = Simulation::new(workload.config(config)).expect("room for the scene");
    simulation.advance(workload.warm_up).expect("a warm-up");
    simulation
}

/// Bakes a wall for each pair of ends, and gives them to a simulation.
pub fn set_walls(simulation: &mut Simulation, ends: &[[[f32; 2]; 2]]) {
    let walls = ends.iter().map(|ends| Wall { points: ends.map(Into::into).into(), surface: Surface::default() });
    simulation.send(Command::Walls(WallGrid::bake(walls.collect()).map(Into::into))).expect("room in the queue");
}

/// Returns a way to time the workers' copy of a paused simulation's state, and the bytes that its particles take.
pub fn state_copier(mut simulation: Simulation) -> (impl FnMut() -> Duration, usize) {
    let frame = simulation.frame().expect("a frame");
    let bytes = (frame.bytes_per_particle() * frame.live() as f64) as usize;
    drop(frame);
    let mut spare = None;
    let copy = move || {
        // A copy comes back with the next round, which is no part of it.
        let started = Instant::now();
        simulation.advance(0).expect("a round");
        let round = started.elapsed();
        spare = Some(simulation.snapshot(spare.take()).expect("room for a copy"));
        started.elapsed().saturating_sub(2 * round)
    };
    (copy, bytes)
}

/// Lets the workers step as fast as they can.
pub fn run_free(simulation: &mut Simulation) {
    simulation.set_pace(Pace::Steps(u64::MAX)).expect("an empty queue");
}

/// Opens a 1280x720 window, and returns a way to find its FPS when it is only cleared.
pub fn cleared_window() -> Option<impl FnMut(Duration) -> f64> {
    let mut window = BenchWindow::open(glam::UVec2::new(1280, 720), Default::default(), &Interrupt::default()).ok()?;
    Some(move |time| {
        let (started, mut frames) = (Instant::now(), 0.0);
        while started.elapsed() < time {
            let target = window.acquire().expect("a frame");
            let mut encoder = window.gpu().device.create_command_encoder(&Default::default());
            drop(crate::gpu::begin_pass(&mut encoder, &target, wgpu::LoadOp::Clear(wgpu::Color::BLUE)));
            window.gpu().queue.submit([encoder.finish()]);
            window.present();
            frames += 1.0;
        }
        frames / started.elapsed().as_secs_f64()
    })
}

/// For each of so many edits to an effect file, the frames until it is seen.
#[cfg(feature = "editor")]
pub fn frames_to_show_edits(effect: &std::path::Path, edits: u32, is_paused: bool) -> Vec<u32> {
    crate::sandbox::frames_to_show(effect, edits, is_paused).expect("an effect and an adapter")
}
