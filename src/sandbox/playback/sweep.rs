//! Compares thread counts on a copy of what is on the screen, on a thread of its own so that the window stays alive.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::commands::bench::{self, Comparison, ComparisonReport, Output};
use crate::commands::error::Error;
use crate::commands::scene::{self, Workload};
use crate::draw::{Drawing, Picture};
use crate::gpu::{DrawnBy, Painters};
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;
use crate::workers::{SimError, Simulation, Snapshot, Ticket};

const REPEATS: usize = 6;
const SECONDS: f64 = 8.0;
/// Each run stays under a second, so that most effects look much as they did at its start.
const MOST_STEPS: u64 = 50;
/// A scene whose frame is quicker than this on one thread is too light to compare, on any display.
const LIGHT_FRAME: Duration = Duration::from_millis(4);
/// Multiplying goes on by this factor until a frame takes one thread this long.
const GROWTH: usize = 4;
const HEAVY_FRAME: Duration = Duration::from_millis(14);

/// How the window shows its scene.
#[derive(Clone, Copy)]
pub(crate) struct SweepSettings {
    pub picture: Picture,
    pub drawn_by: DrawnBy,
    pub display_fps: Option<f64>,
    pub threads: usize,
    pub has_matter: bool,
}

/// What can be compared instead of a light scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Offer {
    Multiplied,
    Standard,
    Anyway,
}

pub(crate) enum Outcome {
    /// With one thread's time for a frame, unless it is empty.
    TooLight {
        frame: Option<Duration>,
        offers: Vec<Offer>,
    },
    Compared {
        title: String,
        report: Box<ComparisonReport>,
    },
}

enum Stage {
    Copying(Ticket),
    Running(JoinHandle<Result<Outcome, Error>>),
    Over(Option<Outcome>),
}

pub(crate) struct Sweep {
    settings: SweepSettings,
    scene: Option<Arc<Snapshot>>,
    stage: Stage,
    cancel: Interrupt,
    /// Relaxed ordering is enough, because the value is only displayed.
    finished_runs: Arc<AtomicUsize>,
}

impl Sweep {
    /// The `simulation` must have been paused.
    pub fn start(settings: SweepSettings, simulation: &mut Simulation) -> Result<Self, SimError> {
        let stage = Stage::Copying(simulation.save(None)?);
        Ok(Self { settings, scene: None, stage, cancel: Interrupt::default(), finished_runs: Arc::default() })
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        if let Stage::Over(outcome) = &self.stage { outcome.as_ref() } else { None }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.finished_runs.load(Ordering::Relaxed) as f32 / (thread_counts(self.settings).len() * REPEATS) as f32
    }

    /// The copy of the scene that the sweep is waiting for. A caller that ends the sweep early must give this copy up.
    pub fn awaited(&self) -> Option<Ticket> {
        if let Stage::Copying(ticket) = self.stage { Some(ticket) } else { None }
    }

    pub fn poll(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if let Some(scene) = self.awaited().and_then(|ticket| simulation.take_saved(ticket)) {
            self.scene = Some(scene);
            return self.run(None);
        }
        if matches!(&self.stage, Stage::Running(thread) if thread.is_finished())
            && let Stage::Running(thread) = std::mem::replace(&mut self.stage, Stage::Over(None))
        {
            self.stage = Stage::Over(Some(thread.join().map_err(|_| SimError::WorkerFailed)??));
        }
        Ok(())
    }

    /// Takes up the offer with this index, if there is one.
    pub fn accept(&mut self, index: usize) -> Result<(), Error> {
        match self.outcome() {
            Some(Outcome::TooLight { offers, .. }) if index < offers.len() => self.run(Some(offers[index])),
            _ => Ok(()),
        }
    }

    fn run(&mut self, offer: Option<Offer>) -> Result<(), Error> {
        let Some(scene) = self.scene.clone() else { return Ok(()) };
        let job =
            Job { settings: self.settings, interrupt: self.cancel.clone(), finished_runs: self.finished_runs.clone() };
        let thread = std::thread::Builder::new().name("sweep".into()).spawn(move || job.run(scene, offer));
        self.stage = Stage::Running(thread.map_err(SimError::Spawn)?);
        Ok(())
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        self.cancel.raise();
        // A device must not still be drawing when the process ends. It stops within a frame.
        if let Stage::Running(thread) = std::mem::replace(&mut self.stage, Stage::Over(None)) {
            let _ = thread.join();
        }
    }
}

/// The benchmark's usual thread counts, and the window's own.
fn thread_counts(settings: SweepSettings) -> Vec<usize> {
    let mut counts = bench::default_threads();
    if let Err(place) = counts.binary_search(&settings.threads) {
        counts.insert(place, settings.threads);
    }
    counts
}

/// The sweep's thread.
struct Job {
    settings: SweepSettings,
    interrupt: Interrupt,
    finished_runs: Arc<AtomicUsize>,
}

impl Job {
    fn run(&self, scene: Arc<Snapshot>, offer: Option<Offer>) -> Result<Outcome, Error> {
        let comparison = match offer {
            None if scene.particles() == 0 => {
                return Ok(Outcome::TooLight { frame: None, offers: vec![Offer::Standard] });
            }
            None | Some(Offer::Anyway) => self.of_scene("your scene", scene.clone()),
            Some(Offer::Multiplied) => self.multiplied(&scene)?,
            Some(Offer::Standard) => self.standard(),
        };
        if offer.is_none() {
            let frame = self.frame_on_one_thread(&comparison)?;
            if frame < LIGHT_FRAME {
                let mut offers = vec![Offer::Standard, Offer::Anyway];
                if scene.most_copies() > 1 {
                    offers.insert(0, Offer::Multiplied);
                }
                return Ok(Outcome::TooLight { frame: Some(frame), offers });
            }
        }
        let report = bench::run(&comparison, output_for(&comparison)?, &self.interrupt, || {
            self.finished_runs.fetch_add(1, Ordering::Relaxed);
        })?;
        if !report.hashes_agree() {
            return Err(Error::HashesDiffer);
        }
        log::info!("{}", bench::as_tables(&report, false));
        Ok(Outcome::Compared { title: report.title(), report: Box::new(report) })
    }

    fn frame_on_one_thread(&self, comparison: &Comparison) -> Result<Duration, Error> {
        bench::frame_on_one_thread(comparison, output_for(comparison)?, &self.interrupt)
    }

    fn comparison(&self, workload: Workload) -> Comparison {
        Comparison {
            threads: thread_counts(self.settings),
            repeats: REPEATS,
            seconds: SECONDS,
            size: self.settings.picture.viewport.size,
            ..Comparison::of(workload)
        }
    }

    fn of_scene(&self, name: &str, scene: Arc<Snapshot>) -> Comparison {
        let SweepSettings { picture, drawn_by, display_fps, .. } = self.settings;
        let workload = Workload::of_effect(name, Default::default(), scene.capacity, []);
        Comparison {
            copy: Some(scene),
            picture: Some(Picture { is_live: false, lead: 0.0, ..picture }),
            most_steps: MOST_STEPS,
            drawing: picture.drawing,
            painters: Painters::new(drawn_by, drawn_by),
            display_fps,
            ..self.comparison(workload)
        }
    }

    fn multiplied(&self, scene: &Snapshot) -> Result<Comparison, Error> {
        let most = scene.most_copies();
        let mut copies = 1;
        loop {
            copies = (copies * GROWTH).min(most);
            let heavier =
                scene.multiplied(copies).ok_or_else(|| Error::Impossible("there is no memory for that".into()))?;
            let comparison = self.of_scene(&format!("your scene {copies} times over"), Arc::new(heavier));
            if copies == most || self.frame_on_one_thread(&comparison)? >= HEAVY_FRAME {
                return Ok(comparison);
            }
        }
    }

    fn standard(&self) -> Comparison {
        if self.settings.has_matter {
            let painters = Painters::new(self.settings.drawn_by, self.settings.drawn_by);
            return Comparison { drawing: Drawing::Sprites, painters, ..self.comparison(scene::DAM.workload(None)) };
        }
        self.comparison(scene::DEFAULT.workload(scene::DEFAULT.population_for(usable_cores().min(2))))
    }
}

fn output_for(comparison: &Comparison) -> Result<Output, Error> {
    match comparison.painters.of(comparison.drawing) {
        // The sweep gets its own device, so that its polling and the window's do not finish each other's work.
        DrawnBy::Gpu => Ok(Output::offscreen(comparison.size, DrawnBy::Auto)?),
        DrawnBy::Workers | DrawnBy::Auto => Ok(Output::Memory),
    }
}
