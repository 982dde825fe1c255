//! One frame of the window: takes a round from the workers, draws it, and says when the next is needed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use super::display::Display;
use crate::commands::error::Error;
use crate::gpu::canvas::Canvas;
use crate::gpu::{Drawing, Picture, PointsOn, Quality, Renderer};
use crate::sandbox::editing::Panel;
use crate::sandbox::files::screenshot;
use crate::sandbox::model::Sandbox;
use crate::sandbox::options::WindowOptions;
use crate::sandbox::player::News;

/// How long the HUD may wait for a picture that the workers are making.
const HUD_PATIENCE: Duration = Duration::from_millis(100);
/// Between tries while the window gives no frames, and between frames during a sweep.
const SLOW_FRAME: Duration = Duration::from_millis(200);
const SKIPPED_FRAME_REST: Duration = Duration::from_millis(10);
const LONGEST_FRAME_SECONDS: f32 = 2.0;
/// What one frame changes, the next asks the workers to draw. So it takes two to be sure that all is still.
const STILL_FRAMES: u32 = 2;

/// When the next frame is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rest {
    None,
    /// Whatever happens meanwhile.
    Until(Instant),
    /// As soon as there is input, a round or a notice, and in any case at this time.
    UntilWoken(Option<Instant>),
}

/// What exists only once the window does.
pub(crate) struct Presenter {
    renderer: Renderer,
    canvas: Canvas,
    pub display: Display,
    pub is_occluded: bool,
    /// Those that count towards `--frames`.
    pub frames: u64,
    /// Frames in a row in which nothing happened.
    pub still_frames: u32,
    may_sleep: bool,
    last_drawn: Instant,
}

impl Presenter {
    pub fn open(event_loop: &ActiveEventLoop, options: &WindowOptions, sandbox: &mut Sandbox) -> Result<Self, Error> {
        let display = Display::open(event_loop, options.size, options.vsync)?;
        let quality = options.quality.unwrap_or(Quality::suited_to(&display.gpu));
        let renderer = Renderer::new(&display.gpu, options.config.capacity, display.format(), quality)?
            .with_points_on(options.points_on)
            .timed();
        if options.quality.is_none() && quality == Quality::Cheap {
            sandbox
                .hud
                .notice
                .warn("this is a software adapter, so bloom is off to keep the frame rate up; G turns it on");
        }
        if !options.vsync && display.has_vsync() {
            sandbox.hud.notice.warn("this surface offers only vsync, which limits the frame rate");
        }
        if options.drawing == Drawing::Points && renderer.points_on(&sandbox.picture(Instant::now())).is_none() {
            sandbox.hud.notice.warn("this adapter cannot draw points at this size, so it draws sprites");
        }
        sandbox.view.glow = quality == Quality::Full;
        let canvas = Canvas::new(display.window.scale_factor() as f32);
        if let Some(viewport) = display.viewport() {
            sandbox.view.resize(viewport);
        }
        let (may_sleep, last_drawn) = (options.frames.is_none(), Instant::now());
        Ok(Self { renderer, canvas, display, is_occluded: false, frames: 0, still_frames: 0, may_sleep, last_drawn })
    }

    /// Draws a frame if there is one to draw.
    pub fn redraw(
        &mut self,
        sandbox: &mut Sandbox,
        panel: &mut Panel,
        modifiers: ModifiersState,
    ) -> Result<Rest, Error> {
        let Self { renderer, canvas, display, .. } = self;
        if sandbox.player.playback.is_slow()
            && !sandbox.player.shown.idle
            && renderer.points_on(&sandbox.picture(Instant::now())) == Some(PointsOn::Workers)
        {
            renderer.ask_for_redraw();
        }
        let viewport = display.viewport().filter(|_| !self.is_occluded);
        viewport.into_iter().for_each(|viewport| sandbox.view.resize(viewport));
        if sandbox.may_need_rare_planes() {
            renderer.expect_rare_planes();
        }
        let wanted = drawable_picture(renderer, sandbox, Instant::now());
        renderer.prepare(&mut sandbox.player.simulation, &wanted)?;
        let Some(viewport) = viewport else {
            sandbox.hud.meter.skip_gap();
            sandbox.update(Instant::now(), |frame| renderer.take(frame))?;
            return Ok(Rest::Until(Instant::now() + SLOW_FRAME));
        };

        // Acquiring may wait for the display, so in real time it comes first and the newest step is
        // shown. Where only the workers make a picture new, there is nothing to acquire for until they have.
        let (lockstep, was_moving) = (sandbox.player.playback.counts_steps(), sandbox.player.is_moving());
        let follows_workers = lockstep || renderer.points_on(&wanted) == Some(PointsOn::Workers);
        let (mut news, mut is_new) = (News::Nothing, true);
        if follows_workers {
            news = sandbox.update(Instant::now(), |frame| renderer.take(frame))?;
            is_new = news == News::Step || (news == News::Picture && !lockstep);
            if !is_new && was_moving && self.last_drawn.elapsed() < HUD_PATIENCE {
                return Ok(Rest::UntilWoken(Some(self.last_drawn + HUD_PATIENCE)));
            }
        }
        let Some(frame) = display.acquire(viewport.size)? else {
            sandbox.hud.meter.skip_gap();
            return Ok(Rest::Until(Instant::now() + SKIPPED_FRAME_REST));
        };
        let now = Instant::now();
        if !follows_workers {
            news = sandbox.update(now, |frame| renderer.take(frame))?;
        }

        let picture = drawable_picture(renderer, sandbox, now);
        canvas.begin(viewport.scale);
        panel.paint_handles(canvas, sandbox);
        renderer.backdrop.clone_from(&sandbox.view.backdrop);
        sandbox.paint(canvas, panel.area(viewport), now);
        sandbox.hud.notice.take_change();
        panel.paint_button(canvas, sandbox);
        let target = frame.texture.create_view(&Default::default());
        renderer.draw(&target, &picture, Some(canvas));
        let panel_rest = panel.draw(&display.window, &display.gpu, &target, sandbox, modifiers);
        display.present(frame);
        self.last_drawn = now;
        let is_timed = !sandbox.player.is_sweeping();
        let meter = &mut sandbox.hud.meter;
        if is_new && is_timed {
            // The first frame compiles the shaders, so timing starts when it is done.
            meter.count_frame(Instant::now());
        } else if !was_moving {
            meter.skip_gap();
        }
        renderer.take_gpu_time().into_iter().for_each(|time| meter.count_gpu_time(time));
        self.frames += u64::from(is_new || !lockstep);
        Ok(self.rest(sandbox, news, panel_rest))
    }

    /// Time spent resting is no frame's, and is kept out of the figures.
    fn rest(&mut self, sandbox: &mut Sandbox, news: News, panel_rest: Option<Duration>) -> Rest {
        let is_still = news == News::Nothing && sandbox.is_settled() && !sandbox.player.is_moving();
        self.still_frames = if is_still { self.still_frames.saturating_add(1) } else { 0 };
        let rest = if sandbox.player.is_sweeping() {
            Rest::Until(Instant::now() + SLOW_FRAME)
        } else if self.may_sleep && self.still_frames >= STILL_FRAMES {
            let longest = sandbox.hud.notice.fades_in(self.last_drawn).into_iter().chain(panel_rest).min();
            Rest::UntilWoken(longest.and_then(|time| self.last_drawn.checked_add(time)))
        } else {
            return Rest::None;
        };
        sandbox.hud.meter.skip_gap();
        rest
    }

    pub fn save_screenshot(&mut self, sandbox: &Sandbox) -> Result<PathBuf, Error> {
        screenshot::save(&mut self.renderer, self.display.format(), &sandbox.picture(self.last_drawn))
    }
}

/// The sandbox's picture, as points if its sprites would hang the window.
fn drawable_picture(renderer: &Renderer, sandbox: &mut Sandbox, now: Instant) -> Picture {
    let mut picture = sandbox.picture(now);
    if renderer.would_stall(&picture, LONGEST_FRAME_SECONDS) {
        picture.drawing = Drawing::Points;
        sandbox.hud.notice.tell("These sprites would take seconds to draw, so they are shown as points");
    }
    picture
}
