//! Renders an effect to files, a frame at a time, with the renderer that the window uses.
//!
//! [`Options`] become an [`ExportRequest`], and [`run`] writes it. `timing` chooses the moments and `framing` the view.
//! `frames` draws the frames, and one `sink` takes them in turn. A `clip` gives a sink the frames of a window's last
//! seconds.

// Each module uses only those in the groups above its own.
mod bounds;
pub(crate) mod options;
mod palette;
pub(crate) mod sustain;

mod layout;
mod request;
pub(crate) mod tables;

mod pixels;
mod timing;

mod framing;

mod frames;

mod sink;

mod animation;
mod pictures;

pub(crate) mod clip;
#[cfg(feature = "editor")]
pub(crate) mod preview;
mod sheet;

use self::frames::FrameRenderer;
pub(crate) use self::options::{Form, Options};
pub(crate) use self::request::ExportRequest;
use self::sink::FrameSink;
use self::timing::FrameTimes;
use crate::commands::error::Error;
use crate::platform::interrupt::Interrupt;

pub(crate) struct Exported {
    pub summary: String,
    pub warnings: Vec<String>,
}

/// `progress` is called with the number of frames done and the total.
pub(crate) fn run(
    request: &ExportRequest,
    interrupt: &Interrupt,
    mut progress: impl FnMut(u64, u64),
) -> Result<Exported, Error> {
    let mut warnings = Vec::new();
    let timing = FrameTimes::choose(request, interrupt)?;
    let output: Box<dyn FrameSink> = match request.form {
        Form::Still => Box::new(pictures::Still::new(request)?),
        Form::Frames => Box::new(pictures::Numbered::new(request, timing.frames, &mut warnings)?),
        Form::Sheet => {
            let count = timing.frames * request.options.direction_angles().len() as u64;
            Box::new(sheet::Sheet::new(request, count, &mut warnings)?)
        }
        Form::Gif => Box::new(animation::Gif::new(request, timing.fps, &mut warnings)?),
        Form::Apng => Box::new(animation::Apng::new(request, timing.fps, &mut warnings)?),
    };

    let mut renderer = FrameRenderer::new(request, timing, interrupt, &mut warnings)?;
    let frame_spec = renderer.frame_spec;
    let written = output.write(&frame_spec, &mut || {
        let frame = renderer.next_frame()?;
        progress(renderer.drawn, frame_spec.count);
        Ok(frame)
    })?;
    warnings.extend(renderer.warnings()?);
    let count = if request.form == Form::Still { String::new() } else { format!("{} frames of ", frame_spec.count) };
    Ok(Exported { summary: format!("wrote {written}: {count}{}x{}", frame_spec.size.x, frame_spec.size.y), warnings })
}
