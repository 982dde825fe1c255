//! Renders an effect to files, a frame at a time, with the renderer that the window uses.
//!
//! [`Options`] become a [`ExportRequest`], and [`run`] writes it. `timing` chooses the moments and `framing` the view; `film`
//! draws them, and one `sink` takes them in turn. A `clip` gives a sink the frames of a window's last seconds.

mod animation;
pub(crate) mod clip;
mod film;
mod framing;
mod layout;
pub(crate) mod options;
mod palette;
mod pictures;
mod pixels;
#[cfg(feature = "editor")]
pub(crate) mod preview;
mod reach;
mod request;
mod sheet;
mod sink;
pub(crate) mod sustain;
pub(crate) mod tables;
mod timing;

use self::film::Film;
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

/// `progress` hears the frames done and the total.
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
            Box::new(sheet::Sheet::new(request, timing.frames * request.options.turns().len() as u64, &mut warnings)?)
        }
        Form::Gif => Box::new(animation::Gif::new(request, timing.fps, &mut warnings)?),
        Form::Apng => Box::new(animation::Apng::new(request, timing.fps, &mut warnings)?),
    };

    let mut film = Film::new(request, timing, interrupt, &mut warnings)?;
    let shots = film.shots;
    let written = output.write(&shots, &mut || film.next_frame().inspect(|_| progress(film.drawn, shots.count)))?;
    warnings.extend(film.warnings()?);
    let count = if request.form == Form::Still { String::new() } else { format!("{} frames of ", shots.count) };
    Ok(Exported { summary: format!("wrote {written}: {count}{}x{}", shots.size.x, shots.size.y), warnings })
}
