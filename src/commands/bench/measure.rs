//! One timed run: a fresh simulation that goes on from the warm-up, and a sample for every frame.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};

use super::screen::Screen;
use crate::commands::error::Error;
use crate::commands::headless::{advance, take_present};
use crate::commands::scene::Workload;
use crate::format::recording::Ending;
use crate::gpu::camera::{Camera, Viewport};
use crate::gpu::{Drawing, Picture, PointsOn, Quality, Renderer};
use crate::platform::host::usable_cores;
use crate::platform::interrupt::Interrupt;
use crate::sim::Hashes;
use crate::workers::{Config, MAX_WORKERS, Pace, Report, Simulation, Snapshot};

pub(crate) struct Comparison {
    pub workload: Workload,
    /// The population that was asked for, if one was.
    pub particles: Option<usize>,
    /// What a recording that is run to its end should end on.
    pub ending: Option<Ending>,
    pub threads: Vec<usize>,
    pub repeats: usize,
    /// Timed steps in each run. Left out, as many as fill `seconds` over all the runs.
    pub steps: Option<u64>,
    pub seconds: f64,
    pub size: UVec2,
    pub drawing: Drawing,
    pub points_on: PointsOn,
    /// The seed and the SIMD level.
    pub config: Config,
}

/// One frame, which shows one new step. `wait` to `present` add up to `frame`; the workers' round overlaps them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub report: Report,
    pub frame: Duration,
    /// For the workers.
    pub wait: Duration,
    pub upload: Duration,
    /// Recording commands and waiting for the GPU.
    pub gpu: Duration,
    pub present: Duration,
    /// By the GPU's own timestamps, for a frame that it has lately finished.
    pub on_gpu: Option<Duration>,
}

impl Sample {
    /// A frame in which the main thread only waited.
    pub fn undrawn(report: Report, frame: Duration) -> Self {
        Self {
            report,
            frame,
            wait: frame,
            upload: Duration::ZERO,
            gpu: Duration::ZERO,
            present: Duration::ZERO,
            on_gpu: None,
        }
    }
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

pub(super) struct Runner<'a, 's> {
    comparison: &'a Comparison,
    drawn: Option<TimedRenderer<'s>>,
    /// The workload after its warm-up.
    warm: Arc<Snapshot>,
    interrupt: &'a Interrupt,
}

impl<'a, 's> Runner<'a, 's> {
    pub fn new(
        comparison: &'a Comparison,
        screen: Option<&'s mut dyn Screen>,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        let (workload, threads) = (&comparison.workload, usable_cores().min(MAX_WORKERS));
        let mut simulation = Simulation::new(workload.config(comparison.config.clone()).threads(threads))?;
        let drawn = screen.map(|screen| TimedRenderer::new(comparison, screen)).transpose()?;
        advance(&mut simulation, workload.warm_up, interrupt)?;
        Ok(Self { comparison, drawn, warm: simulation.snapshot(None)?, interrupt })
    }

    /// How frames are drawn, if they are, and who draws any points.
    pub fn drawing(&self) -> (Option<Drawing>, Option<PointsOn>) {
        let points_on = self.drawn.as_ref().and_then(|drawn| drawn.renderer.points_on(&drawn.picture));
        (self.drawn.as_ref().map(|_| if points_on.is_some() { Drawing::Points } else { Drawing::Sprites }), points_on)
    }

    pub fn run(&mut self, threads: usize, steps: u64) -> Result<TimedRun, Error> {
        let (started, Comparison { workload, config, .. }) = (Instant::now(), self.comparison);
        let (trace, reports) = sync_channel(if self.drawn.is_none() { steps as usize } else { 0 });
        let config = Config { threads, trace: Some(trace), is_profiled: true, ..workload.config(config.clone()) };
        let mut simulation = Simulation::new(config)?;
        // A first step takes the memory that only some scenes need, and is then undone.
        for steps in [1, 0] {
            simulation.restore(&self.warm)?;
            advance(&mut simulation, steps, self.interrupt)?;
        }
        reports.try_iter().for_each(drop);

        let samples = match &mut self.drawn {
            Some(drawn) => drawn.show(&mut simulation, steps, self.interrupt)?,
            None => {
                let mut last = Instant::now();
                advance(&mut simulation, steps, self.interrupt)?;
                let timed = reports.try_iter();
                timed
                    .map(|report| {
                        Sample::undrawn(report, report.finished - std::mem::replace(&mut last, report.finished))
                    })
                    .collect()
            }
        };
        let frame = simulation.frame()?;
        let (hashes, live, bytes_per_particle) = (frame.hashes(), frame.live(), frame.bytes_per_particle());
        drop(frame);
        drop(simulation);

        let copy_ns_per_particle =
            copy_time((live as f64 * bytes_per_particle) as usize).as_nanos() as f64 / live.max(1) as f64;
        let setup = started.elapsed().saturating_sub(samples.iter().map(|sample: &Sample| sample.frame).sum());
        Ok(TimedRun { samples, hashes, bytes_per_particle, copy_ns_per_particle, setup })
    }
}

/// The mean time for one thread to copy so many bytes from side to side, as a step must.
fn copy_time(bytes: usize) -> Duration {
    const PASSES: u32 = 16;
    let (mut from, mut to) = (vec![1u8; bytes], vec![2u8; bytes]);
    let started = Instant::now();
    for _ in 0..PASSES {
        to.copy_from_slice(black_box(&from));
        std::mem::swap(&mut from, black_box(&mut to));
    }
    started.elapsed() / PASSES
}

struct TimedRenderer<'s> {
    screen: &'s mut dyn Screen,
    renderer: Renderer,
    picture: Picture,
    /// The part of the world to show.
    extent: Vec2,
}

impl<'s> TimedRenderer<'s> {
    fn new(comparison: &Comparison, screen: &'s mut dyn Screen) -> Result<Self, Error> {
        let gpu = screen.gpu();
        let quality = Quality::suited_to(gpu);
        let renderer = Renderer::new(gpu, comparison.workload.capacity, screen.format(), quality)?
            .with_points_on(comparison.points_on)
            .timed();
        let look = comparison.workload.effect.about.look.with_glow(quality == Quality::Full);
        let picture = Picture {
            drawing: comparison.drawing,
            ..Picture::new(Viewport { size: comparison.size, scale: 1.0 }, look)
        };
        Ok(Self { screen, renderer, picture, extent: comparison.workload.stage })
    }

    /// The next target, which the picture is fitted to.
    fn acquire(&mut self) -> Result<wgpu::TextureView, Error> {
        let target = self.screen.acquire()?;
        self.picture.viewport.size = UVec2::new(target.texture().width(), target.texture().height());
        self.picture.camera = Camera::framing(Vec2::ZERO, self.extent, self.picture.viewport);
        Ok(target)
    }

    /// Draws `steps` new steps in lockstep, and leaves the simulation paused on the last.
    fn show(&mut self, simulation: &mut Simulation, steps: u64, interrupt: &Interrupt) -> Result<Vec<Sample>, Error> {
        // Drivers compile shaders, and each buffer of the ring is first touched, before the timing.
        for _ in 0..2 {
            let target = self.acquire()?;
            take_present(&mut self.renderer, simulation, &self.picture)?;
            take_present(&mut self.renderer, simulation, &self.picture)?;
            self.renderer.draw(&target, &self.picture, None);
            self.screen.present();
        }
        self.renderer.gpu.wait(None)?;

        let first = simulation.frame()?.step() + 1;
        let (mut samples, mut in_flight) = (Vec::with_capacity(steps as usize), None);
        let mut clock = Instant::now();
        let mut lap = || {
            let now = Instant::now();
            now - std::mem::replace(&mut clock, now)
        };
        simulation.set_pace(Pace::Lockstep(steps))?;
        for step in first..first + steps {
            interrupt.check()?;
            self.renderer.wait_for_buffer()?;
            let mut gpu = lap();
            self.renderer.prepare(simulation, &self.picture)?;
            let (mut upload, mut wait) = (lap(), Duration::ZERO);
            let report = loop {
                let mut frame = simulation.frame()?;
                if frame.step() == step {
                    self.renderer.take(&mut frame);
                    break frame.report;
                }
                drop(frame);
                simulation.wait();
                wait += lap();
            };
            self.renderer.flush();
            upload += lap();
            let target = self.acquire()?;
            let mut present = lap();
            let submission = self.renderer.draw(&target, &self.picture, None).submission;
            gpu += lap();
            self.screen.present();
            present += lap();
            // One frame may be in flight, as in a game; the last is waited for too.
            let before = in_flight.replace(submission);
            if step + 1 == first + steps {
                self.renderer.gpu.wait(None)?;
            } else if before.is_some() {
                self.renderer.gpu.wait(before)?;
            }
            let on_gpu = self.renderer.take_gpu_time();
            gpu += lap();
            samples.push(Sample { report, frame: wait + upload + gpu + present, wait, upload, gpu, present, on_gpu });
        }
        advance(simulation, 0, interrupt)?;
        Ok(samples)
    }
}
