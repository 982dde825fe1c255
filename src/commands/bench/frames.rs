//! Draws a run's steps in lockstep, and times each part of each frame.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};

use super::screen::{Output, Screen};
use crate::commands::error::Error;
use crate::commands::headless::{CpuPictures, FrameReceiver, advance};
use crate::draw::camera::Camera;
use crate::draw::{Drawing, Picture};
use crate::gpu::{DrawnBy, Painters, Renderer};
use crate::platform::interrupt::Interrupt;
use crate::workers::{Pace, Report, Simulation};

/// Frames that are drawn before the timing starts.
const WARM_UP_FRAMES: usize = 3;

/// The times of one frame, which shows one new step. `wait`, `upload`, `gpu` and `present` add up to `frame`. The
/// workers' round overlaps them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub report: Report,
    pub frame: Duration,
    /// Waiting for the workers.
    pub wait: Duration,
    pub upload: Duration,
    /// Recording commands and waiting for the GPU.
    pub gpu: Duration,
    pub present: Duration,
    /// The time of a recently finished frame, by the GPU's own timestamps.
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

/// The time since the last lap.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> Duration {
        let now = Instant::now();
        now - std::mem::replace(&mut self.0, now)
    }
}

/// A screen, with what draws on it.
struct OnScreen {
    screen: Box<dyn Screen>,
    renderer: Renderer,
    in_flight: Option<wgpu::SubmissionIndex>,
}

enum Destination {
    Memory(CpuPictures),
    Screen(Box<OnScreen>),
}

pub(super) struct Framing {
    pub picture: Picture,
    /// The part of the world to fit into a screen of any size, unless the picture has a camera of its own.
    pub stage: Option<Vec2>,
}

impl Framing {
    fn fit(&mut self, size: UVec2) {
        self.picture.viewport.size = size;
        if let Some(stage) = self.stage {
            self.picture.camera = Camera::framing(Vec2::ZERO, stage, self.picture.viewport);
        }
    }
}

pub(super) struct TimedFrames {
    destination: Destination,
    framing: Framing,
}

impl TimedFrames {
    /// `None` if the frames go nowhere.
    pub fn new(
        output: Output,
        mut framing: Framing,
        capacity: usize,
        painters: Painters,
    ) -> Result<Option<Self>, Error> {
        let size = framing.picture.viewport.size;
        framing.fit(size);
        let destination = match output {
            Output::Nowhere => return Ok(None),
            Output::Memory => Destination::Memory(CpuPictures::new(size, Duration::MAX)?),
            Output::Screen(screen) => {
                let renderer = Renderer::new(screen.gpu(), capacity, screen.format(), painters)?.timed();
                Destination::Screen(Box::new(OnScreen { screen, renderer, in_flight: None }))
            }
        };
        Ok(Some(Self { destination, framing }))
    }

    pub fn way_to_draw(&self) -> (Drawing, DrawnBy) {
        match &self.destination {
            Destination::Memory(_) => (self.framing.picture.drawing, DrawnBy::Workers),
            Destination::Screen(on_screen) => on_screen.renderer.way_to_draw(&self.framing.picture),
        }
    }

    fn taker(&mut self) -> &mut dyn FrameReceiver {
        match &mut self.destination {
            Destination::Memory(in_memory) => in_memory,
            Destination::Screen(on_screen) => &mut on_screen.renderer,
        }
    }

    /// Draws `steps` new steps, and leaves the simulation paused on the last.
    pub fn show(
        &mut self,
        simulation: &mut Simulation,
        steps: u64,
        interrupt: &Interrupt,
    ) -> Result<Vec<Sample>, Error> {
        let mut stopwatch = Stopwatch(Instant::now());
        let paused = simulation.frame()?.report;
        // These frames let the driver compile its shaders, and touch all lent memory, before the timing starts.
        for _ in 0..WARM_UP_FRAMES {
            let picture = self.framing.picture;
            self.taker().take_present(simulation, &picture)?;
            self.taker().take_present(simulation, &picture)?;
            self.present(&mut Sample::undrawn(paused, Duration::ZERO), true, &mut stopwatch)?;
        }

        let mut samples = Vec::with_capacity(steps as usize);
        let last = paused.step + steps;
        stopwatch.lap();
        simulation.set_pace(Pace::Lockstep(steps))?;
        for step in paused.step + 1..=last {
            interrupt.check()?;
            let mut sample = self.take_step(simulation, step, &mut stopwatch)?;
            self.present(&mut sample, step == last, &mut stopwatch)?;
            samples.push(Sample { frame: sample.wait + sample.upload + sample.gpu + sample.present, ..sample });
        }
        advance(simulation, 0, interrupt)?;
        Ok(samples)
    }

    fn take_step(
        &mut self,
        simulation: &mut Simulation,
        step: u64,
        stopwatch: &mut Stopwatch,
    ) -> Result<Sample, Error> {
        if let Destination::Screen(on_screen) = &mut self.destination {
            on_screen.renderer.wait_for_buffer()?;
        }
        let gpu = stopwatch.lap();
        let picture = self.framing.picture;
        self.taker().prepare(simulation, &picture)?;
        let preparing = stopwatch.lap();
        let mut wait = Duration::ZERO;
        loop {
            let mut frame = simulation.frame()?;
            if frame.step() == step {
                self.taker().take(&mut frame);
                return Ok(Sample { upload: preparing + stopwatch.lap(), gpu, ..Sample::undrawn(frame.report, wait) });
            }
            drop(frame);
            simulation.wait();
            wait += stopwatch.lap();
        }
    }

    /// Puts what was taken on the screen, if there is one, and adds the times to the `sample`.
    fn present(&mut self, sample: &mut Sample, is_last: bool, stopwatch: &mut Stopwatch) -> Result<(), Error> {
        let Destination::Screen(on_screen) = &mut self.destination else { return Ok(()) };
        let OnScreen { screen, renderer, in_flight } = &mut **on_screen;
        let target = screen.acquire()?;
        self.framing.fit(UVec2::new(target.texture().width(), target.texture().height()));
        sample.present += stopwatch.lap();
        let submitted = renderer.draw(&target, &self.framing.picture, None);
        sample.gpu += stopwatch.lap();
        screen.present();
        sample.present += stopwatch.lap();
        // One frame may be in flight, as in a game; the last is waited for too.
        let before = in_flight.replace(submitted.index);
        if is_last {
            renderer.gpu.wait(in_flight.take())?;
        } else if before.is_some() {
            renderer.gpu.wait(before)?;
        }
        sample.on_gpu = renderer.take_gpu_time();
        sample.gpu += stopwatch.lap();
        Ok(())
    }
}
