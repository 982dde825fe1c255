//! An animation of a run's last seconds, as a window shows them.

use std::path::Path;
use std::time::Duration;

use glam::{UVec2, Vec2};

use super::animation::{Apng, Gif};
use super::frames::FrameSpec;
use super::options::{Background, Form, Region};
use super::sink::FrameSink;
use crate::commands::error::Error;
use crate::commands::headless::ImageRenderer;
use crate::draw::Picture;
use crate::draw::camera::Viewport;
use crate::format::guard::Guard;
use crate::gpu::DrawnBy;
use crate::math::STEPS_PER_SECOND;
use crate::platform::host::usable_cores;
use crate::workers::{Config, HistoryCopy, REWIND_STEPS, Simulation};

/// In pixels. It keeps a GIF within what most sites take.
const LONGEST_SIDE: f32 = 640.0;
const STEPS_PER_FRAME: u64 = 2;
const LONGEST_FRAME: Duration = Duration::from_secs(10);
/// A clip uses one thread for so many cores, and leaves the rest to the window.
const CORES_PER_THREAD: usize = 4;

pub(crate) struct Clip {
    pub past: HistoryCopy,
    pub last_step: u64,
    pub picture: Picture,
    /// A GIF or an APNG.
    pub form: Form,
}

/// `progress` is called with the number of frames done and the total.
pub(crate) fn write(clip: &Clip, path: &Path, mut progress: impl FnMut(u64, u64)) -> Result<(), Error> {
    let Clip { past, last_step, picture, form } = clip;
    let sink: Box<dyn FrameSink> = if *form == Form::Gif {
        Box::new(Gif::create(path, &Guard::ONLY_NEW, Background::Color(picture.look.background))?)
    } else {
        Box::new(Apng::create(path, &Guard::ONLY_NEW)?)
    };
    let logical_size = picture.viewport.logical_size();
    let scale = (LONGEST_SIDE / logical_size.max_element()).min(1.0);
    let size = (logical_size * scale).round().as_uvec2().max(UVec2::ONE);
    let picture = Picture { viewport: Viewport { size, scale }, lead: 0.0, is_live: false, dither: false, ..*picture };
    let count = (last_step - past.first_step()).min(REWIND_STEPS).div_ceil(STEPS_PER_FRAME).max(1);
    let fps = f64::from(STEPS_PER_SECOND) / STEPS_PER_FRAME as f64;
    let frame_spec = FrameSpec { count, size, fps, region: Region { centre: Vec2::ZERO, extent: logical_size } };

    let config = Config::default().threads(usable_cores().div_ceil(CORES_PER_THREAD)).capacity(past.capacity());
    let mut simulation = Simulation::new(config)?;
    let mut image_renderer = ImageRenderer::new(DrawnBy::Workers, size, past.capacity(), LONGEST_FRAME)?;
    past.visit(last_step - (count - 1) * STEPS_PER_FRAME, *last_step, &mut simulation)?;
    simulation.wait_until_paused(|| false)?;
    let mut drawn = 0;
    let mut next_frame = || {
        simulation.advance(if drawn == 0 { 0 } else { STEPS_PER_FRAME })?;
        let image = image_renderer.render(&mut simulation, &picture)?;
        drawn += 1;
        progress(drawn, count);
        image.ok_or_else(|| Error::Impossible("its sprites would take too long to draw".into()))
    };
    sink.write(&frame_spec, &mut next_frame)?;
    Ok(())
}
