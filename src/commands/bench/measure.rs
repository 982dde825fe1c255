//! One timed run: a fresh simulation that goes on from the warm-up, and a sample for every frame.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::frames::{Framing, Sample, TimedFrames};
use super::screen::Output;
use crate::commands::error::Error;
use crate::commands::headless::advance;
use crate::commands::scene::{STAGE, Workload};
use crate::draw::camera::Viewport;
use crate::draw::{Drawing, Picture};
use crate::format::recording::Ending;
use crate::gpu::{DrawnBy, Painters};
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;
use crate::sim::Hashes;
use crate::workers::{Config, MAX_WORKERS, Simulation, Snapshot};

pub(crate) struct Comparison {
    pub workload: Workload,
    /// A state to start from, in place of the workload's warm-up.
    pub copy: Option<Arc<Snapshot>>,
    /// How to show the run, in place of the workload's stage and look.
    pub picture: Option<Picture>,
    /// The population that was asked for, if one was.
    pub particles: Option<usize>,
    /// What a recording that is run to its end should end on.
    pub ending: Option<Ending>,
    pub threads: Vec<usize>,
    pub repeats: usize,
    /// Timed steps in each run. Left out, as many as fill `seconds` over all the runs.
    pub steps: Option<u64>,
    pub seconds: f64,
    pub most_steps: u64,
    pub size: UVec2,
    pub drawing: Drawing,
    pub painters: Painters,
    /// The seed and the SIMD level.
    pub config: Config,
    /// The rate of a display that the frames are meant for, though they do not wait for it here.
    pub display_fps: Option<f64>,
}

impl Comparison {
    /// As `sparkbox bench` makes it where no flag says otherwise.
    pub fn of(workload: Workload) -> Self {
        Self {
            workload,
            copy: None,
            picture: None,
            particles: None,
            ending: None,
            threads: default_threads(),
            repeats: 5,
            steps: None,
            seconds: 30.0,
            most_steps: u64::MAX,
            size: STAGE.as_uvec2(),
            drawing: Drawing::Points,
            painters: Painters::default().for_a_scene(),
            config: Config::default(),
            display_fps: None,
        }
    }

    fn framing(&self) -> Framing {
        let viewport = Viewport { size: self.size, scale: 1.0 };
        let of_workload = Picture { drawing: self.drawing, ..Picture::new(viewport, self.workload.effect.about.look) };
        Framing {
            picture: self.picture.unwrap_or(of_workload),
            stage: self.picture.is_none().then_some(self.workload.stage),
        }
    }
}

/// The powers of two up to the number of cores, and that number itself. On a small machine they still go up to four.
pub(crate) fn default_threads() -> Vec<usize> {
    let most = usable_cores().clamp(4, MAX_WORKERS);
    let mut counts: Vec<_> = (0..=most.ilog2()).map(|power| 1 << power).chain([most]).collect();
    counts.dedup();
    counts
}

#[derive(Clone, Debug)]
pub(super) struct TimedRun {
    pub samples: Vec<Sample>,
    pub hashes: Hashes,
    pub bytes_per_particle: f64,
    pub copy_ns_per_particle: f64,
    /// All of the run that was not timed.
    pub setup: Duration,
}

impl TimedRun {
    pub fn seconds(&self) -> f64 {
        self.samples.iter().map(|sample| sample.frame).sum::<Duration>().as_secs_f64()
    }

    pub fn fps(&self) -> f64 {
        self.samples.len() as f64 / self.seconds()
    }
}

pub(super) struct Runner<'a> {
    comparison: &'a Comparison,
    drawn: Option<TimedFrames>,
    /// The workload after its warm-up.
    warm: Arc<Snapshot>,
    interrupt: &'a Interrupt,
}

impl<'a> Runner<'a> {
    pub fn new(comparison: &'a Comparison, output: Output, interrupt: &'a Interrupt) -> Result<Self, Error> {
        let drawn = TimedFrames::new(output, comparison.framing(), comparison.workload.capacity, comparison.painters)?;
        let warm = match &comparison.copy {
            Some(copy) => copy.clone(),
            None => {
                let config = comparison.workload.config(comparison.config.clone());
                let mut simulation = Simulation::new(config.threads(usable_cores().min(MAX_WORKERS)))?;
                advance(&mut simulation, comparison.workload.warm_up, interrupt)?;
                simulation.snapshot(None)?
            }
        };
        Ok(Self { comparison, drawn, warm, interrupt })
    }

    /// How frames are drawn and by whom, if they are.
    pub fn way_to_draw(&self) -> Option<(Drawing, DrawnBy)> {
        self.drawn.as_ref().map(TimedFrames::way_to_draw)
    }

    pub fn run(&mut self, threads: usize, steps: u64) -> Result<TimedRun, Error> {
        let started = Instant::now();
        let Comparison { workload, config, .. } = self.comparison;
        // Without frames to draw, the samples come from the workers' reports.
        let (trace, reports) = sync_channel(if self.drawn.is_none() { steps as usize } else { 0 });
        let config = Config { threads, trace: Some(trace), is_profiled: true, ..workload.config(config.clone()) };
        let mut simulation = Simulation::new(config)?;
        // One untimed step allocates the memory that only some scenes need. The second restore undoes that step.
        for steps in [1, 0] {
            simulation.restore(&self.warm)?;
            advance(&mut simulation, steps, self.interrupt)?;
        }
        // Discard that step's report.
        while reports.try_recv().is_ok() {}

        let samples = match &mut self.drawn {
            Some(drawn) => drawn.show(&mut simulation, steps, self.interrupt)?,
            None => {
                let mut last = Instant::now();
                advance(&mut simulation, steps, self.interrupt)?;
                let mut samples = Vec::new();
                for report in reports.try_iter() {
                    samples.push(Sample::undrawn(report, report.finished - last));
                    last = report.finished;
                }
                samples
            }
        };
        let frame = simulation.frame()?;
        let hashes = frame.hashes();
        let live = frame.live();
        let bytes_per_particle = frame.bytes_per_particle();
        drop(frame);
        drop(simulation);

        let state_bytes = (live as f64 * bytes_per_particle) as usize;
        let copy_ns_per_particle = copy_time(state_bytes).as_nanos() as f64 / live.max(1) as f64;
        let setup = started.elapsed().saturating_sub(samples.iter().map(|sample: &Sample| sample.frame).sum());
        Ok(TimedRun { samples, hashes, bytes_per_particle, copy_ns_per_particle, setup })
    }
}

/// The mean time for one thread to copy so many bytes from side to side, as a step must.
fn copy_time(bytes: usize) -> Duration {
    const PASSES: u32 = 16;
    let mut from = vec![1u8; bytes];
    let mut to = vec![2u8; bytes];
    let started = Instant::now();
    for _ in 0..PASSES {
        to.copy_from_slice(black_box(&from));
        std::mem::swap(&mut from, black_box(&mut to));
    }
    started.elapsed() / PASSES
}
