//! Renders an effect to files, a frame at a time, with the renderer that the window uses.

mod animation;
mod framing;
mod pictures;
mod sheet;
mod timing;

use crate::effect::aim::Aim;
use std::path::PathBuf;

use glam::UVec2;

pub(crate) use self::framing::Region;
use self::timing::{LONGEST_WARM_UP_SECONDS, Player, Timing};
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::error::Error;
use crate::format::guard::Guard;
use crate::headless::take_present;
use crate::interrupt::Interrupt;
use crate::render::camera::{Camera, Viewport};
use crate::render::gpu::Gpu;
use crate::render::offscreen::{self, Offscreen};
use crate::render::{Alpha, Picture, Quality, Renderer};
use crate::sim::Config;
use crate::world::playable::Playable;

const LONGEST_FRAME_SECONDS: f32 = 120.0;
/// Bounds wider than this are several screens.
const FAR_FLUNG: f32 = 3000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Form {
    /// One PNG
    Still,
    /// Numbered PNGs
    Frames,
    /// One PNG of all the frames, with a JSON atlas for Phaser and PixiJS
    Sheet,
    /// An animated GIF
    Gif,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Background {
    Transparent,
    Color(Rgba),
}

/// What is left out is chosen to suit the effect.
#[derive(Clone)]
pub(crate) struct Request {
    pub playable: Playable,
    pub path: PathBuf,
    pub form: Form,
    pub aim: Aim,
    pub size: Option<UVec2>,
    pub view: Option<Region>,
    pub fps: f64,
    pub seconds: Option<f64>,
    pub at: Option<f64>,
    pub looped: bool,
    pub background: Option<Background>,
    pub alpha: Alpha,
    pub config: Config,
    pub guard: Guard,
}

impl Request {
    pub fn new(playable: Playable, path: PathBuf, form: Form) -> Self {
        Self {
            playable,
            path,
            form,
            aim: Aim::default(),
            size: None,
            view: None,
            fps: 30.0,
            seconds: None,
            at: None,
            looped: false,
            background: None,
            alpha: Alpha::Straight,
            config: Config::default(),
            guard: Guard::ONLY_NEW,
        }
    }

    fn background(&self) -> Background {
        let usual = if self.form == Form::Gif {
            Background::Color(self.playable.about().look.background)
        } else {
            Background::Transparent
        };
        self.background.unwrap_or(usual)
    }
}

/// What the frames will be, known before the first is drawn.
struct Shots {
    count: u64,
    size: UVec2,
    fps: f64,
    region: Region,
}

/// Draws the next frame each time that it is called.
type Frames<'a> = dyn FnMut() -> Result<Image, Error> + 'a;

/// One form of output. Making one checks its paths; nothing has a final name until it is whole.
trait Output {
    /// Returns the names of what was written.
    fn write(self: Box<Self>, shots: &Shots, next: &mut Frames<'_>) -> Result<String, Error>;
}

pub(crate) struct Exported {
    pub summary: String,
    pub warnings: Vec<String>,
}

/// `progress` hears the frames done and the total.
pub(crate) fn run(
    request: &Request,
    interrupt: &Interrupt,
    mut progress: impl FnMut(u64, u64),
) -> Result<Exported, Error> {
    let mut warnings = Vec::new();
    let timing = Timing::choose(request, interrupt)?;
    let output: Box<dyn Output> = match request.form {
        Form::Still => Box::new(pictures::Still::new(request)?),
        Form::Frames => Box::new(pictures::Numbered::new(request, timing.frames, &mut warnings)?),
        Form::Sheet => Box::new(sheet::Sheet::new(request, timing.frames)?),
        Form::Gif => Box::new(animation::Gif::new(request, &mut warnings)?),
    };
    let gpu = Gpu::headless()?;
    request.size.map_or(Ok(()), |size| gpu.check_size(size))?;

    let region = framing::choose(request, &timing, interrupt, &mut warnings)?;
    let size = request.size.unwrap_or_else(|| region.natural_size(request.form));
    let viewport = Viewport { size, scale: 1.0 };
    let mut picture = Picture::new(viewport, request.playable.about().look);
    picture.camera = Camera::framing(region.centre, region.extent, viewport);
    if request.view.is_none() && region.extent.max_element() > FAR_FLUNG {
        let across = region.extent.max_element();
        warnings.push(format!("the particles spread over {across:.0} px, so they come out tiny; --view shows a part"));
    }
    match request.background() {
        Background::Color(color) => picture.look.background = color,
        Background::Transparent => picture.alpha = request.alpha,
    }

    let target = Offscreen::new(&gpu, size, offscreen::FORMAT)?;
    let mut renderer = Renderer::new(&gpu, request.config.capacity, offscreen::FORMAT, Quality::Full)?;
    let mut player = Player::new(request, timing.period, interrupt)?;
    let (mut drawn, mut first_hash) = (0, None);
    let region = Region { extent: size.as_vec2() / picture.camera.zoom, ..region };
    let written = output.write(&Shots { count: timing.frames, size, fps: timing.fps, region }, &mut || {
        let (frame, lead) = player.at(timing.moment(drawn))?;
        first_hash = first_hash.or_else(|| timing.period.map(|_| frame.state_hash()));
        drop(frame);
        take_present(&mut renderer, &mut player.simulation, &picture)?;
        if renderer.would_stall(&picture, LONGEST_FRAME_SECONDS) {
            return Err(Error::Impossible(
                "a frame would take minutes to draw; use fewer or smaller particles, or a smaller --size".into(),
            ));
        }
        renderer.draw(&target.view, &Picture { lead, ..picture }, None);
        drawn += 1;
        progress(drawn, timing.frames);
        Ok(target.read(&gpu)?)
    })?;

    let (last, _) = player.at(timing.moment(if timing.period.is_some() { drawn } else { drawn - 1 }))?;
    if first_hash.is_some_and(|first| first != last.state_hash()) {
        let cause: String = if request.playable.repeats() {
            "a placed effect with `every` is different each time".into()
        } else if request.playable.has_matter() {
            "matter never repeats exactly".into()
        } else if request.playable.has_cycle() {
            "emitters that trigger themselves do not repeat exactly".into()
        } else if request.playable.memory_seconds() > LONGEST_WARM_UP_SECONDS {
            format!("its lives and delays are longer than the {LONGEST_WARM_UP_SECONDS} s that it is given to settle")
        } else if last.report.counts.refused > 0 {
            "which particles are refused does not repeat".into()
        } else {
            "what a cap on a triggered emitter holds back does not repeat exactly".into()
        };
        warnings.push(format!("the loop may show a seam: {cause}"));
    }
    warnings.extend(last.report.counts.refusals(request.config.capacity));
    let count = if request.form == Form::Still { String::new() } else { format!("{} frames of ", timing.frames) };
    Ok(Exported { summary: format!("wrote {written}: {count}{}x{}", size.x, size.y), warnings })
}
