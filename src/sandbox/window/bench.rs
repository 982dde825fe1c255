//! A bare window for `bench --mode window`. The benchmark keeps its own loop and pumps the events.

use std::time::Duration;

use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::WindowId;

use super::display::{self, Display};
use crate::commands::bench::{BenchMode, Screen};
use crate::commands::error::Error;
use crate::gpu::Painters;
use crate::gpu::device::Gpu;
use crate::platform::interrupt::Interrupt;
use crate::sandbox::input::keys::is_key;

/// How long to wait for events while the window gives no frame.
const HIDDEN_POLL: Duration = Duration::from_millis(20);

struct Events {
    size: UVec2,
    painters: Painters,
    /// Set by the first `resumed`, and taken by `open`.
    opened: Option<Result<Display, Error>>,
    is_open: bool,
    closed: Interrupt,
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if !std::mem::replace(&mut self.is_open, true) {
            self.opened = Some(Display::open(event_loop, self.size, false, self.painters));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if is_key(&event, NamedKey::Escape) || event == WindowEvent::CloseRequested {
            self.closed.raise();
        }
    }
}

pub(crate) struct BenchWindow {
    frame: Option<wgpu::SurfaceTexture>,
    display: Display,
    events: Events,
    event_loop: EventLoop<()>,
}

impl BenchWindow {
    /// Closing the window raises `interrupt`.
    pub fn open(size: UVec2, painters: Painters, interrupt: &Interrupt) -> Result<Self, Error> {
        let mut event_loop = display::event_loop(EventLoop::builder())?;
        let mut events = Events { size, painters, opened: None, is_open: false, closed: interrupt.clone() };
        loop {
            event_loop.pump_app_events(Some(HIDDEN_POLL), &mut events);
            interrupt.check()?;
            if let Some(display) = events.opened.take() {
                return Ok(Self { frame: None, display: display?, events, event_loop });
            }
        }
    }
}

impl Screen for BenchWindow {
    fn mode(&self) -> BenchMode {
        BenchMode::Window
    }

    fn gpu(&self) -> &Gpu {
        &self.display.gpu
    }

    fn format(&self) -> wgpu::TextureFormat {
        self.display.format()
    }

    fn has_vsync(&self) -> bool {
        self.display.has_vsync()
    }

    fn acquire(&mut self) -> Result<wgpu::TextureView, Error> {
        let mut timeout = Duration::ZERO;
        loop {
            self.event_loop.pump_app_events(Some(timeout), &mut self.events);
            self.events.closed.check()?;
            if let Some(viewport) = self.display.viewport()
                && let Some(frame) = self.display.acquire(viewport.size)?
            {
                return Ok(self.frame.insert(frame).texture.create_view(&Default::default()));
            }
            timeout = HIDDEN_POLL;
        }
    }

    fn present(&mut self) {
        if let Some(frame) = self.frame.take() {
            self.display.present(frame);
        }
    }
}
