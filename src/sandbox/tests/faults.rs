//! Faults that only code can cause, in a real window. winit allows one event loop in a process,
//! so each test runs itself again as a child on a private display.

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::WindowId;

use crate::commands::error::Error;
use crate::gpu::device::GpuError;
use crate::platform::interrupt::Interrupt;
use crate::sandbox::WindowOptions;
use crate::sandbox::window::{App, display};
use crate::testing::xvfb::Xvfb;
use crate::testing::{gpu, or_skip};
use crate::workers::{Config, SimError};

const CHILD: &str = "SPARKBOX_TEST_CHILD";

/// Calls `meddle` before each redraw, with its number.
struct Meddled<F>(App, F, u32);

impl<F: FnMut(&mut App, u32)> ApplicationHandler for Meddled<F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0.resumed(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if event == WindowEvent::RedrawRequested {
            self.2 += 1;
            self.1(&mut self.0, self.2);
        }
        self.0.window_event(event_loop, window, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.0.about_to_wait(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.0.exiting(event_loop);
    }
}

/// In the child, how the window ended. In the parent, nothing, once the child has passed.
pub(super) fn in_a_window(
    config: Config,
    frames: u64,
    meddle: impl FnMut(&mut App, u32),
) -> Option<Result<String, Error>> {
    if std::env::var_os(CHILD).is_none() {
        gpu()?;
        let desktop = or_skip(Xvfb::start("400x300"), "Xvfb")?;
        let mut child = desktop.command(std::env::current_exe().unwrap());
        let output = child.env(CHILD, "1").args(["--exact", std::thread::current().name().unwrap()]).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && printed.contains("1 passed"),
            "{printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        return None;
    }
    let options = WindowOptions {
        size: glam::UVec2::new(400, 300),
        frames: Some(frames),
        ..WindowOptions::new(Vec::new(), config)
    };
    let mut meddled = Meddled(App::new(options, &Interrupt::default(), |_| ()).unwrap(), meddle, 0);
    let mut builder = EventLoop::builder();
    builder.with_any_thread(true);
    display::event_loop(builder).unwrap().run_app(&mut meddled).unwrap();
    Some(meddled.0.finish())
}

#[test]
fn a_workers_panic_ends_the_window_with_a_message() {
    let config = Config::small().probed(|worker, step| assert_ne!((worker, step), (1, 3)));
    let click = |app: &mut App, _| app.sandbox.click(300.0, 100.0);
    let Some(ended) = in_a_window(config, 100_000, click) else { return };
    assert!(matches!(ended, Err(Error::Sim(SimError::WorkerFailed))), "{ended:?}");
}

#[test]
fn drawing_goes_on_after_a_lost_or_outdated_surface() {
    use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Timeout};
    let spoil = |app: &mut App, redraw| {
        let fault = [Lost, Outdated, Timeout, Occluded].into_iter().nth(redraw as usize % 5);
        assert!(fault.is_none_or(|fault| app.presenter.as_mut().unwrap().display.receive(fault).unwrap().is_none()));
    };
    let Some(ended) = in_a_window(Config::small(), 20, spoil) else { return };
    assert!(ended.unwrap().contains("mean FPS"));
}

#[test]
fn a_lost_device_ends_the_window_with_a_message() {
    let destroy = |app: &mut App, redraw| {
        app.sandbox.click(300.0, 100.0);
        if redraw == 5 {
            app.presenter.as_ref().unwrap().display.gpu.device.destroy();
        }
    };
    let Some(ended) = in_a_window(Config::small(), 100, destroy) else { return };
    assert!(matches!(ended, Err(Error::Gpu(GpuError::Lost(_)))), "{ended:?}");
}

#[test]
fn a_surface_that_cannot_be_configured_once_is_made_again() {
    let refuse = |app: &mut App, redraw| {
        if redraw % 4 == 2 {
            let display = &mut app.presenter.as_mut().unwrap().display;
            assert!(display.acquire(glam::UVec2::ZERO).unwrap().is_none());
        }
    };
    let Some(ended) = in_a_window(Config::small(), 20, refuse) else { return };
    assert!(ended.unwrap().contains("mean FPS"));
}
