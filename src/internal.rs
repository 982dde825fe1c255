//! Internal: for this package's own program and benchmarks. Any of it may change in any release.

use std::path::Path;
use std::time::{Duration, Instant};

pub use crate::cli::main;
use crate::commands::bench::Screen;
use crate::commands::headless::{CpuPictures, FrameReceiver};
use crate::commands::scene::{STAGE, Scene, Workload};
use crate::draw::camera::Viewport;
use crate::draw::{Drawing, Picture};
use crate::effect::Effect;
use crate::format::guard::{Existing, Guard};
use crate::format::worlds::Edited;
use crate::format::{Source, playable};
use crate::platform::interrupt::Interrupt;
use crate::sandbox::BenchWindow;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{Command, MatterCopy, MatterEdit, MatterRun, PromisedMatter};
use crate::sim::{EffectId, SimdLevel};
use crate::workers::{Config, History, Pace, Simulation};
use crate::world::matter::MatterBlock;
use crate::world::{Surface, Wall, World};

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

/// A world's file, about to take its first step.
pub fn open_world(path: &Path, config: Config) -> Simulation {
    let playable = playable::load(&Source::File(path.into()), None).expect("a world");
    let workload = Workload::of_playable("", &playable, Default::default(), config.capacity, [0]);
    Simulation::new(workload.config(config)).expect("room for the world")
}

/// Bakes a wall for each pair of ends, and gives them to a simulation.
pub fn set_walls(simulation: &mut Simulation, ends: &[[[f32; 2]; 2]]) {
    let walls = ends.iter().map(|ends| Wall::fixed(ends.map(Into::into).into(), Surface::default()));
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

/// Returns a way to find the FPS of a scene that the workers draw, over two seconds of steps, with or without a history.
pub fn scene_fps(name: &str, particles: usize, keeps_history: bool) -> impl FnMut() -> f64 + use<> {
    const STEPS: u64 = 120;
    let mut simulation = warm_scene(name, particles, Config::default().threads(2));
    let mut history = keeps_history.then(|| History::start(&mut simulation));
    let scene = Scene::named(name).expect("a scene's name");
    let size = STAGE.as_uvec2();
    let drawing = if scene.has_matter() { Drawing::Sprites } else { Drawing::Points };
    let picture = Picture { drawing, ..Picture::new(Viewport { size, scale: 1.0 }, scene.effect().about.look) };
    let mut pictures = CpuPictures::new(size, Duration::MAX).expect("room for a picture");
    move || {
        let started = Instant::now();
        for _ in 0..STEPS {
            let frame = simulation.frame().expect("a frame");
            let (step, bytes) = (frame.step(), frame.state_bytes());
            drop(frame);
            pictures.prepare(&mut simulation, &picture).expect("room for a picture");
            // As in a running window, the copy is made on the way to a step, and brings no round of its own.
            simulation.set_pace(Pace::Lockstep(1)).expect("an empty queue");
            if let Some(history) = &mut history {
                history.collect(&mut simulation);
                history.extend(&mut simulation, step, bytes).expect("room for a copy");
            }
            simulation.wait_until_paused(|| false).expect("a step");
            pictures.take(&mut simulation.frame().expect("a frame"));
        }
        STEPS as f64 / started.elapsed().as_secs_f64()
    }
}

/// Saves a simulation's matter as a world of water.
pub fn save_matter(simulation: &mut Simulation, path: &Path) {
    let promised = simulation.copy_matter(None).expect("an empty queue");
    simulation.wait_for_answers().expect("a copy");
    let block = |run: &MatterRun| MatterBlock { effect: "water".into(), emitter: 0, rows: run.rows.clone() };
    let world = World {
        matter: promised.get().expect("a copy").runs.iter().map(block).collect(),
        effects: [("water".into(), Effect::preset("water").expect("a preset").into())].into(),
        ..World::default()
    };
    let guard = Guard { inputs: Vec::new(), existing: Existing::Replace };
    Edited::unchanged(world.into(), None).save(path, &guard).expect("a file that can be written");
}

/// Reads a world, and returns once a simulation holds its matter in place of its own.
pub fn open_matter(simulation: &mut Simulation, path: &Path) {
    let playable = playable::load(&Source::File(path.into()), None).expect("a world");
    let copy = MatterCopy::of_world(playable.world().expect("a world"), |_| EffectId::numbered(0), std::iter::empty());
    simulation.send(Command::Matter(MatterEdit::Replace(PromisedMatter::ready(copy)))).expect("an empty queue");
    simulation.wait_for_answers().expect("a round");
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
pub fn frames_to_show_edits(effect: &Path, edits: u32, is_paused: bool) -> Vec<u32> {
    crate::sandbox::frames_to_show(effect, edits, is_paused).expect("an effect and an adapter")
}
