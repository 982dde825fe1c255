//! Where frames are drawn.

use glam::UVec2;
use serde::Serialize;

use crate::commands::error::Error;
use crate::gpu::DrawnBy;
use crate::gpu::device::{Gpu, GpuError};
use crate::gpu::offscreen::{self, Offscreen};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BenchMode {
    /// The simulation alone
    Sim,
    /// Simulate and draw, without a window
    Offscreen,
    /// Simulate, draw and present
    Window,
}

/// Where a benchmark's frames go.
pub(crate) enum Output {
    /// They are not drawn.
    Nowhere,
    /// The workers paint them, and nothing shows them. It needs no adapter.
    Memory,
    Screen(Box<dyn Screen>),
}

impl Output {
    /// An offscreen target. If there is no adapter, the workers paint into memory, unless the GPU was asked for by
    /// name.
    pub fn offscreen(size: UVec2, drawn_by: DrawnBy) -> Result<Self, GpuError> {
        match Hidden::new(size) {
            Err(error @ (GpuError::NoAdapter | GpuError::Lacks { .. })) if drawn_by != DrawnBy::Gpu => {
                log::info!("the workers paint into memory, since {error}");
                Ok(Self::Memory)
            }
            hidden => Ok(Self::Screen(Box::new(hidden?))),
        }
    }

    pub(super) fn mode(&self) -> BenchMode {
        match self {
            Self::Nowhere => BenchMode::Sim,
            Self::Memory => BenchMode::Offscreen,
            Self::Screen(screen) => screen.mode(),
        }
    }

    pub(super) fn screen(&self) -> Option<&dyn Screen> {
        if let Self::Screen(screen) = self { Some(&**screen) } else { None }
    }
}

/// A target on a device.
pub(crate) trait Screen {
    fn mode(&self) -> BenchMode;
    fn gpu(&self) -> &Gpu;
    fn format(&self) -> wgpu::TextureFormat;
    /// Whether presenting waits for the display.
    fn has_vsync(&self) -> bool;
    fn acquire(&mut self) -> Result<wgpu::TextureView, Error>;
    fn present(&mut self);
}

/// A screen that nobody sees.
struct Hidden {
    gpu: Gpu,
    target: Offscreen,
}

impl Hidden {
    fn new(size: UVec2) -> Result<Self, GpuError> {
        let gpu = Gpu::headless()?;
        Ok(Self { target: Offscreen::new(&gpu, size, offscreen::FORMAT)?, gpu })
    }
}

impl Screen for Hidden {
    fn mode(&self) -> BenchMode {
        BenchMode::Offscreen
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
