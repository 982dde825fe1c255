//! A window with its surface, and every way in which a surface can fail to give a frame.

use std::panic;
use std::sync::Arc;

use glam::UVec2;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopBuilder};
use winit::window::Window;

use crate::commands::error::Error;
use crate::draw::camera::Viewport;
use crate::gpu::device::{Gpu, GpuError};
use crate::gpu::{DrawnBy, Painters};

const NO_DISPLAY: &str = "there is no display. Run it on a desktop, or run `sparkbox bench`, which needs none";
const NO_LIBRARY: &str = "a system library is missing. On Debian and Ubuntu: \
    apt-get install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";

/// A surface that cannot be configured so many times in a row is not just being resized.
const MOST_FAILURES: u32 = 50;
/// In logical pixels: what a window's frame and the desktop's bars may take of a monitor.
const DESKTOP_MARGINS: UVec2 = UVec2::new(40, 120);

/// The `wanted` size in logical pixels, or less if the monitor has no room for that.
pub(crate) fn fitted_size(event_loop: &ActiveEventLoop, wanted: UVec2) -> UVec2 {
    let Some(monitor) = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next()) else {
        return wanted;
    };
    let size = monitor.size().to_logical::<u32>(monitor.scale_factor());
    let room = UVec2::new(size.width, size.height).saturating_sub(DESKTOP_MARGINS);
    // Some systems report no size at all.
    if room.min_element() == 0 { wanted } else { wanted.min(room) }
}

/// Connects to the window system.
pub(crate) fn event_loop(mut builder: EventLoopBuilder<()>) -> Result<EventLoop<()>, Error> {
    // The default menu's Quit would end the process without a word about unsaved work. Cmd+Q then comes as a key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // winit panics when it cannot load xkbcommon.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| log::debug!("{panic}")));
    let built = panic::catch_unwind(panic::AssertUnwindSafe(|| builder.build()));
    panic::set_hook(hook);
    let reason = match built {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(error)) => {
            log::debug!("{error}");
            if error.to_string().to_lowercase().contains("librar") { NO_LIBRARY } else { NO_DISPLAY }
        }
        Err(_) => NO_LIBRARY,
    };
    Err(Error::Window(reason.into()))
}

pub(crate) fn window_error(error: impl ToString) -> Error {
    Error::Window(error.to_string())
}

pub(crate) struct Display {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// How many times in a row configuring the surface has failed.
    failures: u32,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    pub window: Arc<Window>,
}

impl Display {
    /// Opens a window of `size` logical pixels, in which these `painters` are to draw.
    pub fn open(event_loop: &ActiveEventLoop, size: UVec2, vsync: bool, painters: Painters) -> Result<Self, Error> {
        let attributes =
            Window::default_attributes().with_title("sparkbox").with_inner_size(LogicalSize::new(size.x, size.y));
        let window = Arc::new(event_loop.create_window(attributes).map_err(window_error)?);
        let handle = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
        // With no driver at all, creating the surface is the first thing to fail.
        let surface = instance.create_surface(window.clone()).map_err(|_| GpuError::NoAdapter)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        gpu.check_size(size)?;

        let offered = surface.get_capabilities(&gpu.adapter);
        let lacks = || GpuError::Lacks { adapter: gpu.to_string(), feature: "an 8-bit window surface" };
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(lacks)?;
        // The last pass encodes sRGB itself.
        let plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        config.format = offered.formats.into_iter().find(plain).ok_or_else(lacks)?;
        // The workers' pictures are copied straight to the screen, where it allows that.
        let Painters { sprites, points } = painters.on(&gpu);
        if sprites == DrawnBy::Workers || points == DrawnBy::Workers {
            config.usage |= offered.usages & wgpu::TextureUsages::COPY_DST;
        }
        config.present_mode = present_mode(&offered.present_modes, vsync);
        Ok(Self { surface, config, is_configured: false, failures: 0, gpu, instance, window })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    pub fn has_vsync(&self) -> bool {
        self.config.present_mode == PresentMode::Fifo
    }

    /// The frames a second that vsync allows, if it is on and the system says.
    pub fn refresh_rate(&self) -> Option<f64> {
        let millihertz = self.window.current_monitor()?.refresh_rate_millihertz()?;
        (self.has_vsync() && millihertz > 0).then(|| f64::from(millihertz) / 1000.0)
    }

    /// The part of the window that can be drawn, or `None` while it is minimised.
    pub fn viewport(&self) -> Option<Viewport> {
        let size = self.window.inner_size();
        let size = UVec2::new(size.width, size.height).min(UVec2::splat(self.gpu.largest_side()));
        (size.min_element() > 0).then(|| Viewport { size, scale: self.window.scale_factor() as f32 })
    }

    /// The next frame to draw, of this size, or `None` if this one must be skipped.
    pub fn acquire(&mut self, size: UVec2) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        if !self.is_configured || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size.into();
            if !self.configure()? {
                return Ok(None);
            }
        }
        self.gpu.check()?;
        self.receive(self.surface.get_current_texture())
    }

    /// Returns whether it worked. It can fail while a window is being resized, so the surface is then made again.
    fn configure(&mut self) -> Result<bool, Error> {
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        self.surface.configure(&self.gpu.device, &self.config);
        let failure = pollster::block_on(scope.pop());
        self.is_configured = failure.is_none();
        let Some(failure) = failure else {
            self.failures = 0;
            return Ok(true);
        };
        self.gpu.check()?;
        self.failures += 1;
        if self.failures == MOST_FAILURES {
            return Err(GpuError::Failed(failure.to_string()).into());
        }
        log::debug!("{failure}");
        self.receive(CurrentSurfaceTexture::Lost)?;
        Ok(false)
    }

    pub(crate) fn receive(&mut self, answer: CurrentSurfaceTexture) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        match answer {
            CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.is_configured = false,
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone()).map_err(window_error)?;
                self.is_configured = false;
            }
            CurrentSurfaceTexture::Validation => {
                self.gpu.wait(None)?;
                return Err(GpuError::Lost("the surface gave no frame".into()).into());
            }
        }
        Ok(None)
    }

    pub fn present(&self, frame: wgpu::SurfaceTexture) {
        // On Wayland this holds redraws to the display's rate, which is vsync by another name.
        if self.has_vsync() {
            self.window.pre_present_notify();
        }
        self.gpu.queue.present(frame);
    }
}

/// Fifo is always there, so asking for no vsync may still get it.
pub(crate) fn present_mode(offered: &[PresentMode], vsync: bool) -> PresentMode {
    if vsync {
        return PresentMode::Fifo;
    }
    let unpaced = [PresentMode::Immediate, PresentMode::Mailbox].into_iter().find(|mode| offered.contains(mode));
    unpaced.unwrap_or(PresentMode::Fifo)
}
