//! The event loop: winit's events go to the sandbox, and its frames go to the display.
//!
//! Call [`run`]. At each redraw `presenter` draws one frame on the `display`, and says how long the loop may rest.

// Each module uses only those in the groups above its own.
pub(super) mod display;
mod wakeup;

mod bench;
mod presenter;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::WindowId;

pub(crate) use self::bench::BenchWindow;
use self::display::window_error;
use self::presenter::{NextFrame, Presenter};
use self::wakeup::Wakeup;
use super::controls::prompt::Question;
use super::editing::Panel;
use super::files::recorder::Recorder;
use super::input::keys::Action;
use super::input::mouse;
use super::model::{Sandbox, actions, loading};
use super::options::WindowOptions;
use super::world::tools::Tool;
use crate::commands::error::Error;
use crate::format::guard::Guard;
use crate::platform::interrupt::Interrupt;

/// Even while it draws nothing, the loop looks this often for Ctrl-C and for work done in the background.
const POLL: Duration = Duration::from_millis(100);

/// Runs the window until it is closed, and returns the line to print. `announce` gets a replay's result.
pub(crate) fn run(mut options: WindowOptions, interrupt: &Interrupt, announce: fn(&str)) -> Result<String, Error> {
    let wakeup = Arc::new(Wakeup::default());
    options.config.waker = wakeup.clone().into();
    let mut app = App::new(options, interrupt, announce)?;
    let event_loop = display::event_loop(EventLoop::builder())?;
    wakeup.connect(&event_loop);
    event_loop.run_app(&mut app).map_err(window_error)?;
    app.finish()
}

pub(crate) struct App {
    options: WindowOptions,
    pub sandbox: Sandbox,
    pub panel: Panel,
    pub presenter: Option<Presenter>,
    interrupt: Interrupt,
    announce: fn(&str),
    modifiers: ModifiersState,
    next_frame: NextFrame,
    /// The first failure, or else the line to print.
    ending: Option<Result<String, Error>>,
}

impl App {
    pub fn new(options: WindowOptions, interrupt: &Interrupt, announce: fn(&str)) -> Result<Self, Error> {
        let sandbox = Sandbox::new(&options)?;
        if let Some((path, existing)) = &options.record {
            Guard { inputs: sandbox.inputs(), existing: *existing }.check([path])?;
        }
        Ok(Self {
            panel: Panel::new(&sandbox),
            sandbox,
            options,
            presenter: None,
            interrupt: interrupt.clone(),
            announce,
            modifiers: ModifiersState::empty(),
            next_frame: NextFrame::Now,
            ending: None,
        })
    }

    pub fn finish(mut self) -> Result<String, Error> {
        self.ending.unwrap_or_else(|| self.sandbox.close())
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let Self { options, sandbox, .. } = self;
        self.presenter = Some(Presenter::open(event_loop, options, sandbox)?);
        // The recording starts only now, so that a window that fails to open leaves no file.
        if let Some((path, existing)) = &options.record {
            let guard = Guard { inputs: sandbox.inputs(), existing: *existing };
            sandbox.files.recorder =
                Some(Recorder::start(path, &guard, &options.config, &mut sandbox.player.simulation)?);
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<(), Error> {
        let Some(presenter) = &mut self.presenter else { return Ok(()) };
        self.next_frame = presenter.redraw(&mut self.sandbox, &mut self.panel, self.modifiers)?;
        self.keep_drawing_on_windows();
        Ok(())
    }

    /// While its title bar is dragged, Windows still sends redraws and wake-ups, but never comes to `about_to_wait`.
    fn keep_drawing_on_windows(&self) {
        if cfg!(windows)
            && self.next_frame == NextFrame::Now
            && let Some(presenter) = &self.presenter
        {
            presenter.display.window.request_redraw();
        }
    }

    /// Something has happened that may change the picture.
    fn wake(&mut self) {
        if let Some(presenter) = &mut self.presenter {
            presenter.still_frames = 0;
        }
        if matches!(self.next_frame, NextFrame::WhenWoken(_)) {
            self.next_frame = NextFrame::Now;
            self.keep_drawing_on_windows();
        }
    }

    fn act(&mut self, action: Action) {
        let Self { sandbox, panel, presenter, .. } = self;
        match (action, presenter) {
            (Action::Back, _) if sandbox.close_topmost() => {}
            (Action::Back, _) if sandbox.hand.tools.chosen != Tool::Spawn => {
                sandbox.release();
                sandbox.hand.tools.chosen = Tool::Spawn;
            }
            (Action::Back, _) if panel.is_open() => panel.go_back(sandbox),
            (Action::Back | Action::Quit, _) => panel.ask_to_quit(sandbox),
            (Action::Editor, _) => panel.toggle(sandbox),
            (Action::Confirm, _) if !sandbox.player.is_occupied() => match sandbox.question() {
                Some(Question::Conflict(_)) => loading::take_world_on_disk(sandbox),
                Some(Question::Offer(_)) => {
                    if !loading::restore_world(sandbox) {
                        panel.restore(sandbox);
                    }
                }
                Some(Question::Quitting) | None => {}
            },
            (Action::Screenshot, Some(presenter)) => match presenter.save_screenshot(sandbox) {
                Ok(path) => sandbox.hud.notice.tell(format_args!("Saved {}", path.display())),
                Err(error) => sandbox.hud.notice.warn(error),
            },
            _ => {
                if let Some(choice) = actions::act(action, sandbox) {
                    panel.choose(choice, sandbox);
                }
            }
        }
    }

    /// Whether the open editor has the only use for the key of this `action`.
    fn is_editors_key(&self, action: Action) -> bool {
        match action {
            // Digits that miss a field of the editor must not choose other effects.
            Action::Select(_) => self.panel.is_open() && self.sandbox.player.sweep().is_none(),
            // The editor has received these keys too, and applies them to its effect.
            Action::Open | Action::SaveWorld | Action::SaveWorldAs | Action::Undo | Action::Redo => {
                self.panel.is_open()
            }
            _ => false,
        }
    }

    fn action_of(&self, event: &WindowEvent) -> Option<Action> {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else { return None };
        if !event.state.is_pressed() {
            return None;
        }
        let action = Action::of_key(&event.logical_key, event.physical_key, self.modifiers)?;
        if event.repeat && !action.repeats() { None } else { Some(action) }
    }

    fn fail(&mut self, error: Error, event_loop: &ActiveEventLoop) {
        self.ending.get_or_insert(Err(error));
        event_loop.exit();
    }
}

/// Modifiers are ignored, because one may have been pressed while the key was held.
fn lets_go_of_rewind(event: &WindowEvent) -> bool {
    let WindowEvent::KeyboardInput { event, .. } = event else { return false };
    let action = Action::of_key(&event.logical_key, event.physical_key, ModifiersState::empty());
    !event.state.is_pressed() && action == Some(Action::Rewind)
}

impl ApplicationHandler for App {
    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.wake();
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.presenter.is_none()
            && let Err(error) = self.open(event_loop)
        {
            self.fail(error, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::RedrawRequested {
            if !event_loop.exiting()
                && let Err(error) = self.redraw()
            {
                self.fail(error, event_loop);
            }
            return;
        }
        self.wake();
        let action = self.action_of(&event);
        let Some(presenter) = &mut self.presenter else { return };
        let sandbox = &mut self.sandbox;
        presenter.has_input = true;
        if lets_go_of_rewind(&event) {
            sandbox.release_rewind();
        }
        if action != Some(Action::Quit) && self.panel.takes(&event, &presenter.display.window, sandbox) {
            return;
        }
        match event {
            WindowEvent::CloseRequested => self.act(Action::Quit),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                if let Some(viewport) = presenter.display.viewport() {
                    sandbox.view.resize(viewport);
                }
            }
            WindowEvent::Moved(_) => sandbox.view.display_fps = presenter.display.refresh_rate(),
            WindowEvent::Occluded(is_occluded) => presenter.is_occluded = is_occluded,
            WindowEvent::Focused(false) => sandbox.release(),
            WindowEvent::DroppedFile(path) => sandbox.files.reloader.open(path),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                sandbox.hand.is_shift_held = self.modifiers.shift_key();
                sandbox.follow_tool();
                self.panel.follow_pointer(sandbox);
            }
            WindowEvent::CursorMoved { position, .. } => {
                sandbox.point_at(Vec2::new(position.x as f32, position.y as f32));
                self.panel.follow_pointer(sandbox);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                match mouse::drag_for(button, self.modifiers, cfg!(target_os = "macos")) {
                    Some(kind) if state.is_pressed() => {
                        if let Some(action) = actions::press(kind, sandbox) {
                            self.act(action);
                        }
                    }
                    _ => sandbox.release(),
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                sandbox.zoom(mouse::scroll_zoom(delta, sandbox.view.viewport.scale))
            }
            WindowEvent::PinchGesture { delta, .. } => sandbox.zoom(mouse::pinch_zoom(delta)),
            _ => {
                if let Some(action) = action
                    && !self.is_editors_key(action)
                {
                    self.act(action);
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(verdict) = self.sandbox.player.replayed.take() {
            (self.announce)(&verdict);
        }
        while let Some(loaded) = loading::next_loaded(&mut self.sandbox) {
            self.panel.accept(loaded, &mut self.sandbox);
        }
        // Quitting goes on once the unsaved world that delayed it is saved or discarded.
        if self.sandbox.hud.asks_about_quitting && !self.sandbox.world.document.is_unsaved() {
            self.sandbox.hud.asks_about_quitting = false;
            self.panel.ask_to_quit(&mut self.sandbox);
        }
        let may_quit = self.panel.update(&mut self.sandbox);
        if self.sandbox.hud.notice.take_change() {
            self.wake();
        }
        let Some(presenter) = &self.presenter else { return };
        let now = Instant::now();
        let has_drawn_all_frames = self.options.frames.is_some_and(|most| presenter.frames >= most);
        if may_quit || self.interrupt.is_raised() || has_drawn_all_frames {
            return event_loop.exit();
        }
        let due = match self.next_frame {
            NextFrame::Now => now,
            NextFrame::At(due) | NextFrame::WhenWoken(Some(due)) => due,
            NextFrame::WhenWoken(None) => now + POLL,
        };
        if due <= now {
            presenter.display.window.request_redraw();
        }
        // A hidden window may get no redraws.
        event_loop.set_control_flow(ControlFlow::WaitUntil(if due > now { due.min(now + POLL) } else { now + POLL }));
    }

    /// When macOS ends the program, the loop never returns, so everything is finished here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.panel.close(&mut self.sandbox);
        let closed = self.sandbox.close();
        self.ending.get_or_insert(closed);
        // The surface must go before the connection to the window system does.
        self.presenter = None;
    }
}
