//! One timed run: a fresh simulation, its warm-up, and a sample for every frame.

use std::hint::black_box;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};

use super::{Comparison, Mode};
use crate::error::Error;
use crate::headless::advance;
use crate::interrupt::Interrupt;
use crate::render::camera::{Camera, Viewport};
use crate::render::gpu::{Gpu, GpuError};
use crate::render::offscreen::{self, Offscreen};
use crate::render::{Drawing, Picture, Quality, Renderer};
use crate::scene::STAGE;
use crate::sim::command::{Command, Pace};
use crate::sim::report::{Report, StateHash};
use crate::sim::{Config, Simulation};

/// Where a benchmark's frames go.
pub(crate) trait Screen {
    fn mode(&self) -> Mode;
    fn gpu(&self) -> &Gpu;
    fn format(&self) -> wgpu::TextureFormat;
    /// Whether presenting waits for the display.
    fn has_vsync(&self) -> bool;
    fn acquire(&mut self) -> Result<wgpu::TextureView, Error>;
    fn present(&mut self);
}

/// A screen that nobody sees.
pub(crate) struct Hidden {
    gpu: Gpu,
    target: Offscreen,
}

impl Hidden {
    pub fn new(size: UVec2) -> Result<Self, GpuError> {
        let gpu = Gpu::headless()?;
        Ok(Self { target: Offscreen::new(&gpu, size, offscreen::FORMAT)?, gpu })
    }
}

impl Screen for Hidden {
    fn mode(&self) -> Mode {
        Mode::Offscreen
    }

    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn format(&self) -> wgpu::TextureFormat {
        offscreen::FORMAT
    }

    fn has_vsync(&self) -> bool {
        false
    }

    fn acquire(&mut self) -> Result<wgpu::TextureView, Error> {
        Ok(self.target.view.clone())
    }

    fn present(&mut self) {}
}

/// One frame, which shows one new step. Its last four parts add up to `frame`; the step overlaps them.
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
}

impl Sample {
    /// A frame in which the main thread only waited.
    pub fn undrawn(report: Report, frame: Duration) -> Self {
        Self { report, frame, wait: frame, upload: Duration::ZERO, gpu: Duration::ZERO, present: Duration::ZERO }
    }
}

#[derive(Clone, Debug)]
pub(super) struct TimedRun {
    pub samples: Vec<Sample>,
    pub hash: StateHash,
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

pub(super) struct Bench<'a, 's> {
    comparison: &'a Comparison,
    stage: Option<Stage<'s>>,
    interrupt: &'a Interrupt,
}

impl<'a, 's> Bench<'a, 's> {
    pub fn new(
        comparison: &'a Comparison,
        screen: Option<&'s mut dyn Screen>,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        comparison.workload.config(comparison.config.clone()).check_capacity()?;
        Ok(Self { comparison, stage: screen.map(|screen| Stage::new(comparison, screen)).transpose()?, interrupt })
    }

    pub fn drawing(&self) -> Option<Drawing> {
        self.stage.as_ref().map(|stage| stage.picture.drawing)
    }

    pub fn run(&mut self, threads: usize, steps: u64) -> Result<TimedRun, Error> {
        let (started, workload) = (Instant::now(), &self.comparison.workload);
        let (trace, reports) = sync_channel(if self.stage.is_none() { (workload.warm_up + steps) as usize } else { 0 });
        let config = Config { threads, trace: Some(trace), ..workload.config(self.comparison.config.clone()) };
        let mut simulation = Simulation::new(config)?;
        advance(&mut simulation, workload.warm_up, self.interrupt)?;

        let samples = match &mut self.stage {
            Some(stage) => stage.show(&mut simulation, steps, self.interrupt)?,
            None => {
                let mut last = Instant::now();
                advance(&mut simulation, steps, self.interrupt)?;
                let timed = reports.try_iter().skip(workload.warm_up as usize);
                timed
                    .map(|report| {
                        Sample::undrawn(report, report.finished - std::mem::replace(&mut last, report.finished))
                    })
                    .collect()
            }
        };
        let frame = simulation.frame()?;
        let (hash, live, bytes_per_particle) = (frame.state_hash(), frame.live(), frame.bytes_per_particle());
        drop(frame);
        drop(simulation);

        let copy_ns_per_particle =
            copy_time((live as f64 * bytes_per_particle) as usize).as_nanos() as f64 / live.max(1) as f64;
        let setup = started.elapsed().saturating_sub(samples.iter().map(|sample: &Sample| sample.frame).sum());
        Ok(TimedRun { samples, hash, bytes_per_particle, copy_ns_per_particle, setup })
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

struct Stage<'s> {
    screen: &'s mut dyn Screen,
    renderer: Renderer,
    picture: Picture,
}

impl<'s> Stage<'s> {
    fn new(comparison: &Comparison, screen: &'s mut dyn Screen) -> Result<Self, Error> {
        let gpu = screen.gpu();
        let quality = Quality::suited_to(gpu);
        let renderer = Renderer::new(gpu, comparison.workload.capacity, screen.format(), quality)?;
        let look = comparison.workload.effect.about.look.with_glow(quality == Quality::Full);
        let mut picture = Picture::new(Viewport { size: comparison.size, scale: 1.0 }, look);
        picture.drawing = Renderer::drawing_for(gpu, comparison.drawing, comparison.size);
        Ok(Self { screen, renderer, picture })
    }

    fn draw(&mut self, target: &wgpu::TextureView) -> wgpu::SubmissionIndex {
        self.picture.viewport.size = UVec2::new(target.texture().width(), target.texture().height());
        self.picture.camera = Camera::framing(Vec2::ZERO, STAGE, self.picture.viewport);
        self.renderer.draw(target, &self.picture, None).submission
    }

    /// Draws `steps` new steps in lockstep, and leaves the simulation paused on the last.
    fn show(&mut self, simulation: &mut Simulation, steps: u64, interrupt: &Interrupt) -> Result<Vec<Sample>, Error> {
        // Drivers compile shaders and touch memory at first use, which must not be timed.
        let mut in_flight = None;
        for _ in 0..2 {
            self.renderer.take(&simulation.frame()?)?;
            let target = self.screen.acquire()?;
            self.draw(&target);
            self.screen.present();
        }
        self.renderer.gpu.wait(None)?;

        let first = simulation.frame()?.step() + 1;
        let mut samples = Vec::with_capacity(steps as usize);
        let mut clock = Instant::now();
        let mut lap = || {
            let now = Instant::now();
            now - std::mem::replace(&mut clock, now)
        };
        simulation.send(Command::Pace(Pace::Lockstep(steps)))?;
        for step in first..first + steps {
            interrupt.check()?;
            self.renderer.make_ready()?;
            let mut gpu = lap();
            let (report, wait) = loop {
                let frame = simulation.frame()?;
                if frame.step() == step {
                    let wait = lap();
                    self.renderer.take(&frame)?;
                    break (frame.report, wait);
                }
                drop(frame);
                simulation.wait();
            };
            let upload = lap();
            let target = self.screen.acquire()?;
            let mut present = lap();
            let submission = self.draw(&target);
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
            gpu += lap();
            samples.push(Sample { report, frame: wait + upload + gpu + present, wait, upload, gpu, present });
        }
        advance(simulation, 0, interrupt)?;
        Ok(samples)
    }
}
