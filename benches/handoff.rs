//! The hand-off beside two simpler designs. In each, one worker runs the `million` scene flat out
//! while a renderer copies the positions every millisecond. What is timed is the renderer's wait.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use criterion::Criterion;
use sparkbox::internal::{run_free, warm_scene};
use sparkbox::{Config, Frame, Simulation};

const PARTICLES: usize = 262_144;
const BETWEEN_FRAMES: Duration = Duration::from_millis(1);

trait Design {
    /// Uploads what there is, and returns the wait for it and the number of its step.
    fn draw(&mut self, gpu: &mut Vec<f32>) -> (Duration, u64);
}

fn scene() -> Simulation {
    warm_scene("million", PARTICLES, Config::default().threads(1))
}

fn upload(frame: &Frame<'_>, to: &mut Vec<f32>) {
    to.clear();
    for batch in frame.batches() {
        batch.positions().into_iter().chain(batch.velocities()).for_each(|column| to.extend_from_slice(column));
    }
}

struct Ours(Simulation);

impl Design for Ours {
    fn draw(&mut self, gpu: &mut Vec<f32>) -> (Duration, u64) {
        let asked = Instant::now();
        let frame = self.0.frame().unwrap();
        let wait = asked.elapsed();
        upload(&frame, gpu);
        (wait, frame.step())
    }
}

/// Runs a step over and over, until it is dropped.
struct Worker(Arc<AtomicBool>, Option<JoinHandle<()>>);

impl Worker {
    fn start(mut step: impl FnMut() + Send + 'static) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            while !stopped.load(Relaxed) {
                step();
            }
        });
        Self(stop, Some(thread))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
        self.1.take().unwrap().join().unwrap();
    }
}

/// The particles are locked for the whole of a step.
struct OneBuffer {
    particles: Arc<Mutex<Simulation>>,
    /// The worker stands back while the renderer wants the lock; std's mutex alone would starve it.
    wanted: Arc<AtomicBool>,
    _worker: Worker,
}

impl OneBuffer {
    fn start() -> Self {
        let (particles, wanted) = (Arc::new(Mutex::new(scene())), Arc::new(AtomicBool::new(false)));
        let (shared, polite) = (particles.clone(), wanted.clone());
        let worker = Worker::start(move || match polite.load(Relaxed) {
            true => thread::yield_now(),
            false => shared.lock().unwrap().advance(1).unwrap(),
        });
        Self { particles, wanted, _worker: worker }
    }
}

impl Design for OneBuffer {
    fn draw(&mut self, gpu: &mut Vec<f32>) -> (Duration, u64) {
        let asked = Instant::now();
        self.wanted.store(true, Relaxed);
        let mut particles = self.particles.lock().unwrap();
        self.wanted.store(false, Relaxed);
        let wait = asked.elapsed();
        let frame = particles.frame().unwrap();
        upload(&frame, gpu);
        (wait, frame.step())
    }
}

/// After a step the worker copies it into a second buffer, unless the renderer has that locked.
struct CopiedBuffer {
    copy: Arc<Mutex<Vec<f32>>>,
    step: Arc<AtomicU64>,
    _worker: Worker,
}

impl CopiedBuffer {
    fn start() -> Self {
        let mut particles = scene();
        let (copy, step) =
            (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicU64::new(particles.frame().unwrap().step())));
        let (shared, count) = (copy.clone(), step.clone());
        let worker = Worker::start(move || {
            particles.advance(1).unwrap();
            count.fetch_add(1, Relaxed);
            if let Ok(mut copy) = shared.try_lock() {
                upload(&particles.frame().unwrap(), &mut copy);
            }
        });
        Self { copy, step, _worker: worker }
    }
}

impl Design for CopiedBuffer {
    fn draw(&mut self, gpu: &mut Vec<f32>) -> (Duration, u64) {
        let asked = Instant::now();
        let copy = self.copy.lock().unwrap();
        let wait = asked.elapsed();
        gpu.clone_from(&copy);
        (wait, self.step.load(Relaxed))
    }
}

fn measure(criterion: &mut Criterion, name: &str, mut design: impl Design) -> Option<String> {
    let (mut gpu, mut waits) = (Vec::new(), Vec::new());
    let (mut steps, mut running) = (0, Duration::ZERO);
    let mut group = criterion.benchmark_group("hand-off");
    group.sampling_mode(criterion::SamplingMode::Flat).bench_function(name, |bencher| {
        bencher.iter_custom(|frames| {
            let (first, started, before) = (design.draw(&mut gpu).1, Instant::now(), waits.len());
            let mut last = first;
            for _ in 0..frames {
                thread::sleep(BETWEEN_FRAMES);
                let (wait, step) = design.draw(black_box(&mut gpu));
                waits.push(wait);
                last = step;
            }
            (steps, running) = (steps + last - first, running + started.elapsed());
            waits[before..].iter().sum()
        });
    });
    waits.sort();
    let (worst, p99) = (*waits.last()?, waits[waits.len() * 99 / 100]);
    Some(format!("{name:<24}{p99:>12.1?}{worst:>12.1?}{:>10.0}", steps as f64 / running.as_secs_f64()))
}

fn main() {
    let brief = Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(4));
    let mut criterion = brief.sample_size(20).configure_from_args();
    let mut ours = scene();
    run_free(&mut ours);
    let rows = [
        measure(&mut criterion, "sparkbox", Ours(ours)),
        measure(&mut criterion, "one buffer, a mutex", OneBuffer::start()),
        measure(&mut criterion, "two, try_lock and a copy", CopiedBuffer::start()),
    ];
    println!("\n{:<24}{:>12}{:>12}{:>10}", "design", "p99 wait", "worst wait", "steps/s");
    rows.into_iter().flatten().for_each(|row| println!("{row}"));
}
