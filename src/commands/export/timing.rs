//! Which moments of the effect become frames.

use glam::Vec2;

use super::options::{Form, MAX_FRAMES};
use super::request::{ENDLESS_SECONDS, ExportRequest};
use crate::commands::error::Error;
use crate::commands::headless::advance;
use crate::commands::scene::Workload;
use crate::effect::baked;
use crate::math::transform::transformed;
use crate::math::{STEPS_PER_SECOND, steps_in};
use crate::platform::interrupt::Interrupt;
use crate::workers::{Batch, Frame, Simulation};

const STEP_RATE: f64 = STEPS_PER_SECOND as f64;
const LONGEST_SURVEY_SECONDS: f64 = 10.0;
pub(super) const LONGEST_WARM_UP_SECONDS: f64 = 300.0;
/// In pixels. A moment whose particles spread wider than this has to be shown small.
const COMFORTABLE_WIDTH: f32 = 1000.0;
const USUAL_FPS: f64 = 30.0;
/// About this many particles stand for the rest when moments are compared.
const SURVEYED: usize = 512;
/// A moment that should be a whole step may have been rounded to just under it.
const ROUNDING_TOLERANCE: f64 = 1e-6;

/// Times are in steps, and need not be whole.
pub(super) struct FrameTimes {
    start: f64,
    interval: f64,
    /// The number of frames in each direction.
    pub frames: u64,
    pub fps: f64,
    /// The length of a loop.
    pub period: Option<u32>,
}

impl FrameTimes {
    pub fn choose(request: &ExportRequest, interrupt: &Interrupt) -> Result<Self, Error> {
        let options = &request.options;
        let endless = request.playable.is_endless();
        if options.looped && (!endless || request.form == Form::Still) {
            return Err(Error::Usage(
                "--loop needs an animation of an endless effect, or of one that keeps emitting or holds still for a while".into(),
            ));
        }
        let at = options.at.map(|at| at * STEP_RATE);
        let fps = options.fps.unwrap_or(USUAL_FPS);
        if request.form == Form::Still {
            let start = match at {
                Some(at) => at,
                None => survey(request, interrupt)?.fullest as f64,
            };
            return Ok(Self { start, interval: 0.0, frames: 1, fps, period: None });
        }

        // Before its first step an effect is blank.
        let start = at.unwrap_or(1.0);
        let steps_per_second = STEP_RATE * options.speed();
        let seconds = match options.given_seconds() {
            Some(seconds) => seconds,
            None if let Some(recording) = &request.recording => {
                (recording.steps as f64 - start + 1.0).max(1.0) / steps_per_second
            }
            None if endless => ENDLESS_SECONDS / options.speed(),
            None => (survey(request, interrupt)?.end as f64 - start).max(1.0) / steps_per_second,
        };
        let frames = options.frames.unwrap_or(((seconds * fps).round() as u64).max(1));
        if frames > MAX_FRAMES || seconds == 0.0 {
            return Err(Error::Usage(format!("--seconds and --fps must make from 1 to {MAX_FRAMES} frames")));
        }
        let fps = if options.fps.is_none() && options.frames.is_some() { frames as f64 / seconds } else { fps };
        if !options.looped {
            return Ok(Self { start, interval: steps_per_second / fps, frames, fps, period: None });
        }
        let period = steps_in(seconds * options.speed()).max(1);
        // A loop starts only once the effect has reached its steady state.
        let warm_up = steps_in(request.playable.longest_chain_seconds().min(LONGEST_WARM_UP_SECONDS)) + 2;
        let start = warm_up as f64 + at.unwrap_or(0.0);
        Ok(Self { start, interval: period as f64 / frames as f64, frames, fps, period: Some(period as u32) })
    }

    pub fn moment(&self, frame: u64) -> f64 {
        self.start + self.interval * frame as f64
    }
}

struct Survey {
    /// The step at which most is to be seen.
    fullest: u64,
    end: u64,
}

/// Plays the effect once, to find its fullest step and its end.
fn survey(request: &ExportRequest, interrupt: &Interrupt) -> Result<Survey, Error> {
    let mut player = Playthrough::new(request, None, 0.0, interrupt)?;
    let mut survey = Survey { fullest: 1, end: 0 };
    let mut most = 0.0;
    let last_step = request.recording.as_ref().map_or(steps_in(LONGEST_SURVEY_SECONDS), |recording| recording.steps);
    while survey.end < last_step {
        survey.end += 1;
        let (frame, _) = player.at(survey.end as f64)?;
        let fullness = fullness(&frame);
        if fullness > most {
            most = fullness;
            survey.fullest = survey.end;
        }
        if frame.report.idle {
            break;
        }
    }
    Ok(survey)
}

/// A score for how much a frame shows, from a sample of its particles and segments.
fn fullness(frame: &Frame<'_>) -> f32 {
    let stride = (frame.live() + frame.segments()).div_ceil(SURVEYED).max(1);
    let particles =
        frame.batches().flat_map(Batch::particles).filter(|particle| particle.run.kind.is_drawn_as_sprites());
    let particles = particles.step_by(stride).map(|particle| (particle.color(), particle.place(), particle.size()));
    let segments = frame.batches().flat_map(Batch::segments).step_by(stride);
    let segments = segments.map(|segment| (segment.colors()[0], segment.ends()[0].into(), segment.widths()[0]));
    let mut light = 0.0;
    let mut least = Vec2::MAX;
    let mut greatest = Vec2::MIN;
    for ([red, green, blue, alpha], place, size) in particles.chain(segments) {
        light += stride as f32 * size * alpha * red.max(green).max(blue);
        least = least.min(place.truncate());
        greatest = greatest.max(place.truncate());
    }
    // Light that has spread out scores more than the same light in one spot, until it has to be shown small.
    let across = 1.0 + (greatest - least).max(Vec2::ZERO).length();
    let shrinking = (COMFORTABLE_WIDTH / across).min(1.0);
    light * across.sqrt() * (shrinking * shrinking)
}

/// Plays the effect once at the origin, forwards only.
pub(super) struct Playthrough<'a> {
    pub simulation: Simulation,
    step: u64,
    interrupt: &'a Interrupt,
}

impl<'a> Playthrough<'a> {
    /// Its aim is turned by a further `turn`, in degrees.
    pub fn new(
        request: &ExportRequest,
        period: Option<u32>,
        turn: f32,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Error> {
        let mut aim = request.options.aiming.aim();
        aim.angle += turn;
        aim.target = aim.target.map(|target| transformed(target, turn / 360.0, 1.0));
        let options = baked::BakeOptions { period, ..Default::default() };
        let config = request.options.pool.config();
        let mut workload = match &request.recording {
            Some(recording) => Workload::of_recording("export", recording),
            None => Workload::of_playable("export", &request.playable, options, config.capacity, [0]).aimed(aim),
        };
        // `--at` and `--seconds` may look past a recording's end.
        workload.script.pause_at = None;
        let config = workload.config(config);
        Ok(Self { simulation: Simulation::new(config)?, step: 0, interrupt })
    }

    /// The last step at or before `moment`, and how far past it the moment is.
    pub fn at(&mut self, moment: f64) -> Result<(Frame<'_>, f32), Error> {
        let step = (moment + ROUNDING_TOLERANCE) as u64;
        let steps_to_take = step - self.step;
        self.step = step;
        advance(&mut self.simulation, steps_to_take, self.interrupt)?;
        Ok((self.simulation.frame()?, (moment - step as f64).max(0.0) as f32))
    }
}
