//! The event loop: winit's events go to the sandbox, and its frames go to the display.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::WindowId;

use super::Options;
use super::controls::Action;
use super::display::{self, Display, window_error};
use super::panel::Panel;
use super::pointer::Tool;
use super::sandbox::{News, Sandbox};
use super::screenshot;
use super::tape::Recorder;
use super::wakeup::Wakeup;
use crate::error::Error;
use crate::interrupt::Interrupt;
use crate::render::canvas::Canvas;
use crate::render::{Drawing, Picture, PointsOn, Quality, Renderer};

/// How long the HUD may wait for a picture that the workers are making.
const HUD_PATIENCE: Duration = Duration::from_millis(100);
/// Between tries while the window gives no frames, and between frames during a sweep.
const REST: Duration = Duration::from_millis(200);
const SKIPPED_FRAME_REST: Duration = Duration::from_millis(10);
const LONGEST_FRAME_SECONDS: f32 = 2.0;
const PIXELS_PER_NOTCH: f32 = 40.0;

/// Runs the window until it is closed, and returns the line to print. `announce` gets a replay's result.
pub(crate) fn run(mut options: Options, interrupt: &Interrupt, announce: fn(&str)) -> Result<String, Error> {
    let wakeup = Arc::new(Wakeup::default());
    options.config.waker = wakeup.clone().into();
    let mut app = App::new(options, interrupt, announce)?;
    let event_loop = display::event_loop(EventLoop::builder())?;
    wakeup.connect(&event_loop);
    event_loop.run_app(&mut app).map_err(window_error)?;
    app.finish()
}

/// What exists only once the window does.
pub(super) struct Stage {
    renderer: Renderer,
    canvas: Canvas,
    pub display: Display,
}

pub(super) struct App {
    options: Options,
    pub sandbox: Sandbox,
    pub panel: Panel,
    pub stage: Option<Stage>,
    interrupt: Interrupt,
    announce: fn(&str),
    modifiers: ModifiersState,
    is_occluded: bool,
    frames: u64,
    last_drawn: Instant,
    /// No redraw is asked for before this.
    resting_until: Instant,
    /// The rest is over as soon as the workers finish a round.
    awaits_picture: bool,
    failure: Option<Error>,
}

impl App {
    pub fn new(options: Options, interrupt: &Interrupt, announce: fn(&str)) -> Result<Self, Error> {
        let sandbox = Sandbox::new(&options)?;
        Ok(Self {
            panel: Panel::new(&sandbox),
            sandbox,
            options,
            stage: None,
            interrupt: interrupt.clone(),
            announce,
            modifiers: ModifiersState::empty(),
            is_occluded: false,
            frames: 0,
            last_drawn: Instant::now(),
            resting_until: Instant::now(),
            awaits_picture: false,
            failure: None,
        })
    }

    pub fn finish(self) -> Result<String, Error> {
        let closed = self.sandbox.close();
        self.failure.map_or(closed, Err)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let (options, notice) = (&self.options, &mut self.sandbox.notice);
        let display = Display::open(event_loop, options.size, options.vsync)?;
        let quality = options.quality.unwrap_or(Quality::suited_to(&display.gpu));
        let renderer = Renderer::new(&display.gpu, options.config.capacity, display.format(), quality)?
            .with_points_on(options.points_on)
            .timed();
        if options.quality.is_none() && quality == Quality::Cheap {
            notice.warn("this is a software adapter, so bloom is off to keep the frame rate up; G turns it on");
        }
        if !options.vsync && display.has_vsync() {
            notice.warn("this surface offers only vsync, which limits the frame rate");
        }
        if options.drawing == Drawing::Points && renderer.points_on(&self.sandbox.picture(Instant::now())).is_none() {
            self.sandbox.notice.warn("this adapter cannot draw points at this size, so it draws sprites");
        }
        self.sandbox.scenery.glow = quality == Quality::Full;
        let canvas = Canvas::new(display.window.scale_factor() as f32);
        if let Some(viewport) = display.viewport() {
            self.sandbox.scenery.resize(viewport);
        }
        // Only now, so that a window that fails to open leaves no file.
        if let Some((path, existing)) = &options.record {
            self.sandbox.recorder =
                Some(Recorder::start(path, *existing, &options.config, &mut self.sandbox.simulation)?);
        }
        self.stage = Some(Stage { renderer, canvas, display });
        Ok(())
    }

    /// Draws a frame if there is one to draw, and says how long to rest before the next.
    fn redraw(&mut self) -> Result<Duration, Error> {
        let (Some(Stage { renderer, canvas, display }), sandbox) = (&mut self.stage, &mut self.sandbox) else {
            return Ok(REST);
        };
        while let Some(loaded) = sandbox.next_loaded() {
            self.panel.accept(loaded, sandbox);
        }
        if sandbox.transport.is_slow()
            && !sandbox.shown.idle
            && renderer.points_on(&sandbox.picture(Instant::now())) == Some(PointsOn::Workers)
        {
            renderer.ask_for_redraw();
        }
        let viewport = display.viewport().filter(|_| !self.is_occluded);
        viewport.into_iter().for_each(|viewport| sandbox.scenery.resize(viewport));
        let wanted = drawable_picture(renderer, sandbox, Instant::now());
        renderer.prepare(&mut sandbox.simulation, &wanted)?;
        let Some(viewport) = viewport else {
            sandbox.meter.skip_gap();
            sandbox.update(Instant::now(), |frame| renderer.take(frame))?;
            return Ok(REST);
        };

        // Acquiring may wait for the display, so in real time it comes first and the newest step is
        // shown. Where only the workers make a picture new, there is nothing to acquire for until they have.
        let lockstep = sandbox.transport.counts_steps();
        let is_moving = !(sandbox.shown.idle || sandbox.shown.paused);
        let follows_workers = lockstep || renderer.points_on(&wanted) == Some(PointsOn::Workers);
        let mut is_new = true;
        if follows_workers {
            let news = sandbox.update(Instant::now(), |frame| renderer.take(frame))?;
            is_new = news == News::Step || (news == News::Picture && !lockstep);
            self.awaits_picture = !is_new && is_moving && self.last_drawn.elapsed() < HUD_PATIENCE;
            if self.awaits_picture {
                return Ok(HUD_PATIENCE);
            }
        }
        let Some(frame) = display.acquire(viewport.size)? else {
            sandbox.meter.skip_gap();
            return Ok(SKIPPED_FRAME_REST);
        };
        let now = Instant::now();
        if !follows_workers {
            sandbox.update(now, |frame| renderer.take(frame))?;
        }

        let picture = drawable_picture(renderer, sandbox, now);
        sandbox.paint(canvas, self.panel.area(viewport), now);
        self.panel.paint_button(canvas, sandbox);
        let target = frame.texture.create_view(&Default::default());
        renderer.draw(&target, &picture, Some(canvas));
        self.panel.draw(display, &target, sandbox, self.modifiers);
        display.present(frame);
        self.last_drawn = now;
        if sandbox.is_sweeping() {
            sandbox.meter.skip_gap();
            return Ok(REST);
        }
        if is_new {
            // The first frame compiles the shaders, so timing starts when it is done.
            sandbox.meter.count_frame(Instant::now());
        } else if !is_moving {
            sandbox.meter.skip_gap();
        }
        renderer.take_gpu_time().into_iter().for_each(|time| sandbox.meter.count_gpu_time(time));
        self.frames += u64::from(is_new || !lockstep);
        Ok(Duration::ZERO)
    }

    fn act(&mut self, action: Action) {
        let sandbox = &mut self.sandbox;
        match (action, &mut self.stage) {
            (Action::Quit, _) => self.panel.ask_to_quit(sandbox),
            (Action::Editor, _) => self.panel.toggle(sandbox),
            (Action::Screenshot, Some(stage)) => {
                match screenshot::save(&mut stage.renderer, stage.display.format(), &sandbox.picture(self.last_drawn)) {
                    Ok(path) => sandbox.notice.tell(format_args!("Saved {}", path.display())),
                    Err(error) => sandbox.notice.warn(error),
                }
            }
            _ => sandbox.act(action),
        }
    }

    fn tool_for(&self, button: MouseButton) -> Option<Tool> {
        let (shift, control) = (self.modifiers.shift_key(), self.modifiers.control_key() || self.modifiers.super_key());
        match button {
            MouseButton::Left | MouseButton::Middle if control => Some(Tool::Orbit),
            MouseButton::Left if !shift => Some(Tool::Paint),
            MouseButton::Left | MouseButton::Middle => Some(Tool::Pan),
            MouseButton::Right => Some(if shift { Tool::Repel } else { Tool::Attract }),
            _ => None,
        }
    }

    fn fail(&mut self, error: Error, event_loop: &ActiveEventLoop) {
        self.failure.get_or_insert(error);
        event_loop.exit();
    }
}

/// The sandbox's picture, as points if its sprites would hang the window.
fn drawable_picture(renderer: &Renderer, sandbox: &mut Sandbox, now: Instant) -> Picture {
    let mut picture = sandbox.picture(now);
    if renderer.would_stall(&picture, LONGEST_FRAME_SECONDS) {
        picture.drawing = Drawing::Points;
        sandbox.notice.tell("These sprites would take seconds to draw, so they are shown as points");
    }
    picture
}

impl ApplicationHandler for App {
    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if self.awaits_picture {
            self.resting_until = Instant::now();
        }
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(Err(error)) = self.stage.is_none().then(|| self.open(event_loop)) {
            self.fail(error, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.stage.as_ref().is_some_and(|stage| self.panel.takes(&event, &stage.display, &mut self.sandbox)) {
            return;
        }
        match event {
            WindowEvent::RedrawRequested if !event_loop.exiting() => match self.redraw() {
                Ok(rest) => self.resting_until = Instant::now() + rest,
                Err(error) => self.fail(error, event_loop),
            },
            WindowEvent::CloseRequested => self.act(Action::Quit),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                if let Some(viewport) = self.stage.as_ref().and_then(|stage| stage.display.viewport()) {
                    self.sandbox.scenery.resize(viewport);
                }
            }
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Focused(false) => self.sandbox.release(),
            WindowEvent::DroppedFile(path) => self.sandbox.reloader.open(path),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { position, .. } => {
                self.sandbox.point_at(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state, button, .. } => match self.tool_for(button) {
                Some(tool) if state.is_pressed() => self.sandbox.press(tool),
                _ => self.sandbox.release(),
            },
            WindowEvent::MouseWheel { delta, .. } => self.sandbox.scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                let action = Action::of_key(&event.logical_key, self.modifiers.shift_key());
                let is_shortcut = self.modifiers.control_key() || self.modifiers.super_key();
                if let Some(action) = action.filter(|action| !is_shortcut && (action.repeats() || !event.repeat)) {
                    self.act(action);
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.sandbox.replayed.take().inspect(|verdict| (self.announce)(verdict));
        let now = Instant::now();
        if self.panel.update(&mut self.sandbox)
            || self.interrupt.is_raised()
            || self.options.frames.is_some_and(|most| self.frames >= most)
        {
            event_loop.exit();
        } else if now < self.resting_until {
            event_loop.set_control_flow(ControlFlow::WaitUntil(self.resting_until));
        } else if let Some(stage) = &self.stage {
            // A hidden window may get no redraws, and Ctrl-C must still be noticed.
            event_loop.set_control_flow(ControlFlow::WaitUntil(now + REST));
            stage.display.window.request_redraw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.panel.close();
        // The surface must go before the connection to the window system does.
        self.stage = None;
    }
}
