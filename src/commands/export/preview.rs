//! An export's frames as they will come out, kept in memory for the editor to play.

use glam::UVec2;

use super::animation;
use super::film::Film;
pub(crate) use super::film::Shots;
use super::layout::{Crop, Packing};
use super::options::{Alpha, Form, Options};
use super::request::ExportRequest;
use super::timing::FrameTimes;
use crate::commands::error::Error;
use crate::effect::sprite::Image;
use crate::gpu::DrawnBy;
use crate::platform::interrupt::Interrupt;

/// Larger frames are shown with every second pixel, or fewer; and frames past these pixels in all are not shown.
const LONGEST_SIDE: u32 = 512;
const MOST_PIXELS: usize = 1 << 24;

pub(crate) struct Preview {
    pub shots: Shots,
    pub frames: Vec<Image>,
    pub alpha: Alpha,
    pub sheet_size: Option<UVec2>,
    pub warnings: Vec<String>,
}

pub(crate) fn draw(request: &ExportRequest, interrupt: &Interrupt) -> Result<Preview, Error> {
    // The window has a device already, and some drivers crash if two threads open one at once.
    let options = Options { drawn_by: DrawnBy::Workers, ..request.options.clone() };
    let request = &ExportRequest { options, ..request.clone() };
    let (timing, options, mut warnings) = (FrameTimes::choose(request, interrupt)?, &request.options, Vec::new());
    if request.form == Form::Gif {
        animation::check_gif(request, timing.fps, &mut warnings)?;
    } else if request.form == Form::Apng {
        animation::check_apng(timing.fps, &mut warnings)?;
    }
    let mut film = Film::new(request, timing, interrupt, &mut warnings)?;
    let (shots, packing) = (film.shots, Packing::of(options));
    let is_grid = request.form == Form::Sheet && !options.trim;
    let mut sheet_size = is_grid.then(|| packing.grid(shots.count, shots.size)).transpose()?.map(|layout| layout.size);

    let stride = shots.size.max_element().div_ceil(LONGEST_SIDE) as usize;
    let size = shots.size.map(|side| side.div_ceil(stride as u32));
    let (most_frames, mut frames, mut sizes) = (MOST_PIXELS / size.element_product() as usize, Vec::new(), Vec::new());
    while film.drawn < shots.count && (options.trim || frames.len() < most_frames) {
        let mut frame = film.next_frame()?;
        sizes.extend(options.trim.then(|| Crop::of(&frame).size));
        if request.form == Form::Gif {
            frame = animation::as_in_gif(frame, request.background);
        }
        let rows = frame.pixels.chunks(frame.width as usize).step_by(stride);
        let pixels = rows.flat_map(|row| row.iter().step_by(stride).copied());
        frames.extend((frames.len() < most_frames).then(|| Image::new(size.x, size.y, pixels.collect())));
    }
    if options.trim {
        sheet_size = Some(packing.shelves(&sizes)?.size);
    }
    if frames.len() as u64 == shots.count {
        warnings.extend(film.warnings()?);
    } else {
        warnings.push(format!("only the first {} frames are played here", frames.len()));
    }
    Ok(Preview { shots, frames, alpha: options.alpha, sheet_size, warnings })
}
