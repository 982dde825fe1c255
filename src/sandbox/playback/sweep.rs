//! A short thread comparison, run on a thread of its own so that the window stays alive.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;

use glam::{UVec2, Vec2};

use crate::commands::bench::{self, ComparisonReport, Output};
use crate::commands::error::Error;
use crate::commands::scene::{STAGE, Scene};
use crate::draw::Drawing;
use crate::gpu::canvas::Canvas;
use crate::gpu::{DrawnBy, Painters};
use crate::platform::interrupt::Interrupt;
use crate::sandbox::hud;
use crate::workers::{Config, SimError};

const REPEATS: usize = 2;
const SECONDS: f64 = 5.0;

pub(crate) struct Sweep {
    thread: Option<JoinHandle<Result<ComparisonReport, Error>>>,
    cancel: Interrupt,
    /// Relaxed: it is only shown.
    finished_runs: Arc<AtomicUsize>,
    runs: usize,
    result: Option<(String, ComparisonReport)>,
}

impl Sweep {
    pub fn start(scene: &Scene, painters: Painters) -> Result<Self, Error> {
        let sweep = bench::Comparison {
            workload: scene.workload(None),
            particles: None,
            ending: None,
            threads: bench::default_threads(),
            repeats: REPEATS,
            steps: None,
            seconds: SECONDS,
            size: UVec2::new(STAGE.x as u32, STAGE.y as u32),
            drawing: Drawing::Points,
            painters: painters.for_a_scene(),
            config: Config::default(),
        };
        let (cancel, finished_runs) = (Interrupt::default(), Arc::new(AtomicUsize::new(0)));
        let (runs, interrupt, counter) = (sweep.threads.len() * REPEATS, cancel.clone(), finished_runs.clone());
        let thread = std::thread::Builder::new().name("sweep".into()).spawn(move || {
            let output = match sweep.painters.points {
                // A device of its own, so that neither side's polling finishes the other's work.
                DrawnBy::Gpu => Output::offscreen(sweep.size, DrawnBy::Auto)?,
                DrawnBy::Workers | DrawnBy::Auto => Output::Memory,
            };
            bench::run(&sweep, output, &interrupt, || {
                counter.fetch_add(1, Ordering::Relaxed);
            })
        });
        Ok(Self { thread: Some(thread.map_err(SimError::Spawn)?), cancel, finished_runs, runs, result: None })
    }

    pub fn is_running(&self) -> bool {
        self.thread.is_some()
    }

    pub fn poll(&mut self) -> Result<(), Error> {
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            let report = thread.join().map_err(|_| SimError::WorkerFailed)??;
            if !report.hashes_agree() {
                return Err(Error::HashesDiffer);
            }
            self.result = Some((report.title(), report));
        }
        Ok(())
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Vec2) {
        match &self.result {
            Some((title, report)) => hud::sweep::results(canvas, area, title, report),
            None => {
                hud::sweep::progress(canvas, area, self.finished_runs.load(Ordering::Relaxed) as f32 / self.runs as f32)
            }
        }
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        self.cancel.raise();
        // A device must not still be drawing when the process ends. It stops within a frame.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
