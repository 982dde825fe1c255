//! One frame of the window: takes a round from the workers, draws it, and says when the next is needed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use super::display::{Display, fitted_size};
use crate::commands::error::Error;
use crate::draw::{Drawing, Picture};
use crate::gpu::canvas::Canvas;
use crate::gpu::{DrawnBy, Renderer};
use crate::platform::file_dialog::Parent;
use crate::sandbox::editing::Panel;
use crate::sandbox::files::screenshot;
use crate::sandbox::model::Sandbox;
use crate::sandbox::options::WindowOptions;
use crate::sandbox::player::RoundUpdate;

/// How long the HUD may wait for a picture that the workers are making.
const PICTURE_TIMEOUT: Duration = Duration::from_millis(100);
/// The HUD waits less once it has input to answer.
const PICTURE_TIMEOUT_AFTER_INPUT: Duration = Duration::from_millis(33);
/// Between tries while the window gives no frames, and between frames during a sweep.
const SLOW_FRAME: Duration = Duration::from_millis(200);
const SKIPPED_FRAME_DELAY: Duration = Duration::from_millis(10);
const LONGEST_FRAME: Duration = Duration::from_secs(1);
/// A change in one frame is drawn by the workers for the next, so it takes two frames to be sure that all is still.
const STILL_FRAMES: u32 = 2;

/// When the next frame is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NextFrame {
    Now,
    /// At this time, whatever happens meanwhile.
    At(Instant),
    /// As soon as there is input, a round or a notice, and in any case at this time.
    WhenWoken(Option<Instant>),
}

/// What exists only once the window does.
pub(crate) struct Presenter {
    renderer: Renderer,
    canvas: Canvas,
    pub display: Display,
    pub is_occluded: bool,
    /// The frames that count towards `--frames`.
    pub frames: u64,
    /// Frames in a row in which nothing happened.
    pub still_frames: u32,
    /// Whether there has been input since the last frame.
    pub has_input: bool,
    may_sleep: bool,
    last_drawn: Instant,
}

impl Presenter {
    pub fn open(event_loop: &ActiveEventLoop, options: &WindowOptions, sandbox: &mut Sandbox) -> Result<Self, Error> {
        let size = if options.fits_monitor { fitted_size(event_loop, options.size) } else { options.size };
        let display = Display::open(event_loop, size, options.vsync, options.painters)?;
        sandbox.files.parent = Parent::of(&display.window);
        let mut renderer =
            Renderer::new(&display.gpu, options.config.capacity, display.format(), options.painters)?.timed();
        renderer.longest_frame = LONGEST_FRAME;
        if !options.vsync && display.has_vsync() {
            sandbox.hud.notice.warn("this surface offers only vsync, which limits the frame rate");
        }
        if renderer.way_to_draw(&sandbox.picture(Instant::now())).0 != options.drawing {
            sandbox.hud.notice.warn("this adapter cannot draw points at this size, so it draws sprites");
        }
        sandbox.view.display_fps = display.refresh_rate();
        let canvas = Canvas::new(display.window.scale_factor() as f32);
        if let Some(viewport) = display.viewport() {
            sandbox.view.resize(viewport);
        }
        Ok(Self {
            renderer,
            canvas,
            display,
            is_occluded: false,
            frames: 0,
            still_frames: 0,
            has_input: false,
            may_sleep: options.frames.is_none(),
            last_drawn: Instant::now(),
        })
    }

    /// Draws a frame if there is one to draw.
    pub fn redraw(
        &mut self,
        sandbox: &mut Sandbox,
        panel: &mut Panel,
        modifiers: ModifiersState,
    ) -> Result<NextFrame, Error> {
        let Self { renderer, canvas, display, .. } = self;
        let viewport = if self.is_occluded { None } else { display.viewport() };
        if let Some(viewport) = viewport {
            sandbox.view.resize(viewport);
        }
        renderer.backdrop.clone_from(&sandbox.view.backdrop);
        let wanted = drawable_picture(renderer, sandbox, Instant::now());
        renderer.prepare(&mut sandbox.player.simulation, &wanted)?;
        let Some(viewport) = viewport else {
            sandbox.hud.meter.skip_gap();
            sandbox.update(Instant::now(), |frame| renderer.take(frame))?;
            return Ok(NextFrame::At(Instant::now() + SLOW_FRAME));
        };

        // Acquiring a frame may wait for the display, so normally it comes first and the newest step is shown. But if
        // only the workers can make a new picture, they are asked first, and no frame is acquired until they have one.
        let lockstep = sandbox.player.playback.counts_steps();
        let was_moving = sandbox.player.is_moving();
        sandbox.view.drawn_by = renderer.way_to_draw(&wanted).1;
        let follows_workers = lockstep || sandbox.view.drawn_by == DrawnBy::Workers;
        let mut news = RoundUpdate::Nothing;
        let mut is_new = true;
        if follows_workers {
            news = sandbox.update(Instant::now(), |frame| renderer.take(frame))?;
            is_new = news == RoundUpdate::Step || (news == RoundUpdate::Picture && !lockstep);
            let timeout = if self.has_input { PICTURE_TIMEOUT_AFTER_INPUT } else { PICTURE_TIMEOUT };
            if !is_new && was_moving && self.last_drawn.elapsed() < timeout {
                return Ok(NextFrame::WhenWoken(Some(self.last_drawn + timeout)));
            }
        }
        let Some(frame) = display.acquire(viewport.size)? else {
            sandbox.hud.meter.skip_gap();
            return Ok(NextFrame::At(Instant::now() + SKIPPED_FRAME_DELAY));
        };
        let now = Instant::now();
        if !follows_workers {
            news = sandbox.update(now, |frame| renderer.take(frame))?;
        }

        let picture = drawable_picture(renderer, sandbox, now);
        canvas.begin(viewport.scale);
        panel.paint_handles(canvas, sandbox);
        sandbox.paint(canvas, panel.area(viewport), now);
        sandbox.hud.notice.take_change();
        panel.paint_button(canvas, sandbox);
        let target = frame.texture.create_view(&Default::default());
        renderer.draw(&target, &picture, Some(canvas));
        let panel_delay = panel.draw(&display.window, &display.gpu, &target, sandbox, modifiers);
        display.present(frame);
        self.last_drawn = now;
        self.has_input = false;
        let is_timed = !sandbox.player.is_sweeping() && sandbox.player.rewind().is_none();
        let meter = &mut sandbox.hud.meter;
        if is_new && is_timed {
            // The first frame compiles the shaders, so timing starts when it is done.
            meter.count_frame(Instant::now());
        } else if !was_moving {
            meter.skip_gap();
        }
        if let Some(time) = renderer.take_gpu_time() {
            meter.count_gpu_time(time);
        }
        if is_new || !lockstep {
            self.frames += 1;
        }
        Ok(self.next_frame(sandbox, news, panel_delay))
    }

    /// Decides when the next frame is needed. Idle time belongs to no frame, so it is kept out of the figures.
    fn next_frame(&mut self, sandbox: &mut Sandbox, news: RoundUpdate, panel_delay: Option<Duration>) -> NextFrame {
        let is_still = news == RoundUpdate::Nothing && sandbox.is_settled() && !sandbox.player.is_moving();
        self.still_frames = if is_still { self.still_frames.saturating_add(1) } else { 0 };
        let next_frame = if sandbox.player.is_sweeping() {
            NextFrame::At(Instant::now() + SLOW_FRAME)
        } else if self.may_sleep && self.still_frames >= STILL_FRAMES {
            let clip_progress = sandbox.files.clip.as_ref().map(|_| SLOW_FRAME);
            let longest =
                [sandbox.hud.notice.fades_in(self.last_drawn), panel_delay, clip_progress].into_iter().flatten().min();
            NextFrame::WhenWoken(longest.and_then(|time| self.last_drawn.checked_add(time)))
        } else {
            return NextFrame::Now;
        };
        sandbox.hud.meter.skip_gap();
        next_frame
    }

    pub fn save_screenshot(&mut self, sandbox: &Sandbox) -> Result<PathBuf, Error> {
        screenshot::save(&mut self.renderer, self.display.format(), &sandbox.picture(self.last_drawn))
    }
}

/// The sandbox's picture, as points if its sprites would hang the window.
fn drawable_picture(renderer: &Renderer, sandbox: &mut Sandbox, now: Instant) -> Picture {
    let mut picture = sandbox.picture(now);
    if renderer.is_too_heavy(&picture) {
        // The workers decide for themselves when they can go back to sprites.
        if renderer.way_to_draw(&picture).1 == DrawnBy::Gpu {
            picture.drawing = Drawing::Points;
        }
        sandbox.hud.notice.tell("These sprites would take seconds to draw, so they are shown as points");
    }
    picture
}
