//! Drives a simulation for commands that, unlike the window, may wait for it.

use std::time::Duration;

use glam::UVec2;

use crate::commands::error::Error;
use crate::draw::Picture;
use crate::effect::sprite::Image;
use crate::gpu::device::Gpu;
use crate::gpu::offscreen::{self, Offscreen};
use crate::gpu::{DrawnBy, Painters, Renderer};
use crate::platform::host::free_memory;
use crate::platform::interrupt::Interrupt;
use crate::raster::{PaintRequest, fill_within};
use crate::workers::{Frame, Pictures, SimError, Simulation};

/// The most memory that the workers' picture takes: its light, its walls, its glow, its four loans and the image.
const BYTES_PER_PIXEL: u64 = 48;

/// [`Simulation::advance`], but Ctrl-C ends the wait.
pub(crate) fn advance(simulation: &mut Simulation, steps: u64, interrupt: &Interrupt) -> Result<(), Error> {
    simulation.advance_unless(steps, || interrupt.is_raised())?;
    Ok(interrupt.check()?)
}

/// Takes what the workers draw.
pub(crate) trait FrameReceiver {
    /// Call it before each frame is opened.
    fn prepare(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<(), Error>;
    /// Returns whether the frame was drawn.
    fn take(&mut self, frame: &mut Frame<'_>) -> bool;

    /// Takes the present of a paused simulation, waiting while the workers draw it.
    fn take_present(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<(), Error> {
        loop {
            self.prepare(simulation, picture)?;
            let sent = simulation.commands_sent();
            let mut frame = simulation.frame()?;
            if frame.report.commands < sent {
                drop(frame);
                simulation.wait();
            } else if self.take(&mut frame) {
                return Ok(());
            }
        }
    }
}

impl FrameReceiver for Renderer {
    fn prepare(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<(), Error> {
        Ok(self.prepare(simulation, picture)?)
    }

    fn take(&mut self, frame: &mut Frame<'_>) -> bool {
        self.take(frame)
    }
}

/// The workers' pictures, with no adapter.
pub(crate) struct CpuPictures {
    pictures: Pictures,
    longest_frame: Duration,
}

impl CpuPictures {
    /// Refuses a `size` that the system would grant and then kill the program for touching.
    pub fn new(size: UVec2, longest_frame: Duration) -> Result<Self, SimError> {
        if free_memory().is_some_and(|free| size.as_u64vec2().element_product() * BYTES_PER_PIXEL > free) {
            return Err(SimError::Picture { width: size.x, height: size.y });
        }
        Ok(Self { pictures: Pictures::new(), longest_frame })
    }
}

impl FrameReceiver for CpuPictures {
    fn prepare(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<(), Error> {
        let most_fill = fill_within(self.longest_frame);
        let request = PaintRequest { picture: *picture, backdrop: None, is_bgra: false, most_fill };
        Ok(self.pictures.prepare(simulation, request)?)
    }

    fn take(&mut self, frame: &mut Frame<'_>) -> bool {
        self.pictures.take(frame)
    }
}

/// Makes images of a paused simulation, of one size.
pub(crate) enum ImageRenderer {
    Workers(CpuPictures),
    Gpu(Box<(Renderer, Offscreen)>),
}

impl ImageRenderer {
    /// A device is opened only for [`DrawnBy::Gpu`].
    pub fn new(drawn_by: DrawnBy, size: UVec2, capacity: usize, longest_frame: Duration) -> Result<Self, Error> {
        if drawn_by != DrawnBy::Gpu {
            return Ok(Self::Workers(CpuPictures::new(size, longest_frame)?));
        }
        let gpu = Gpu::headless()?;
        let target = Offscreen::new(&gpu, size, offscreen::FORMAT)?;
        let mut renderer = Renderer::new(&gpu, capacity, offscreen::FORMAT, Painters::new(drawn_by, drawn_by))?;
        renderer.longest_frame = longest_frame;
        Ok(Self::Gpu(Box::new((renderer, target))))
    }

    /// `None` if the picture's sprites would take much longer than the longest frame.
    pub fn render(&mut self, simulation: &mut Simulation, picture: &Picture) -> Result<Option<Image>, Error> {
        match self {
            Self::Workers(in_memory) => {
                in_memory.take_present(simulation, picture)?;
                let is_too_heavy = in_memory.pictures.painted().is_some_and(|painted| painted.was_too_heavy);
                Ok(if is_too_heavy { None } else { in_memory.pictures.image() })
            }
            Self::Gpu(on_gpu) => {
                let (renderer, target) = &mut **on_gpu;
                renderer.take_present(simulation, picture)?;
                if renderer.is_too_heavy(picture) {
                    return Ok(None);
                }
                renderer.draw(&target.view, picture, None);
                Ok(Some(target.read(&renderer.gpu)?))
            }
        }
    }
}
