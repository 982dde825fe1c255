//! An export's frames as they will come out, kept in memory for the editor to play.

use glam::UVec2;

use super::animation;
use super::frames::FrameRenderer;
pub(crate) use super::frames::FrameSpec;
use super::layout::{Crop, Packing};
use super::options::{Alpha, Form, Options};
use super::request::ExportRequest;
use super::timing::FrameTimes;
use crate::commands::error::Error;
use crate::effect::sprite::Image;
use crate::gpu::DrawnBy;
use crate::platform::interrupt::Interrupt;

/// Larger frames are shown with every second pixel, or fewer.
const LONGEST_SIDE: u32 = 512;
/// Later frames are not shown once the preview has this many pixels in all.
const MOST_PIXELS: usize = 1 << 24;

pub(crate) struct Preview {
    pub frame_spec: FrameSpec,
    pub frames: Vec<Image>,
    pub alpha: Alpha,
    pub sheet_size: Option<UVec2>,
    pub warnings: Vec<String>,
}

pub(crate) fn draw(request: &ExportRequest, interrupt: &Interrupt) -> Result<Preview, Error> {
    // The window has a device already, and some drivers crash if two threads open one at once.
    let options = Options { drawn_by: DrawnBy::Workers, ..request.options.clone() };
    let request = &ExportRequest { options, ..request.clone() };
    let options = &request.options;
    let timing = FrameTimes::choose(request, interrupt)?;
    let mut warnings = Vec::new();
    if request.form == Form::Gif {
        animation::check_gif(request, timing.fps, &mut warnings)?;
    } else if request.form == Form::Apng {
        animation::check_apng(timing.fps, &mut warnings)?;
    }
    let mut renderer = FrameRenderer::new(request, timing, interrupt, &mut warnings)?;
    let frame_spec = renderer.frame_spec;
    let packing = Packing::of(options);
    let mut sheet_size = None;
    if request.form == Form::Sheet && !options.trim {
        sheet_size = Some(packing.grid(frame_spec.count, frame_spec.size)?.size);
    }

    let stride = frame_spec.size.max_element().div_ceil(LONGEST_SIDE) as usize;
    let size = frame_spec.size.map(|side| side.div_ceil(stride as u32));
    let most_frames = MOST_PIXELS / size.element_product() as usize;
    let mut frames = Vec::new();
    let mut trimmed_sizes = Vec::new();
    // The size of a trimmed sheet depends on every frame, even on those that are not shown.
    while renderer.drawn < frame_spec.count && (options.trim || frames.len() < most_frames) {
        let mut frame = renderer.next_frame()?;
        if options.trim {
            trimmed_sizes.push(Crop::of(&frame).size);
        }
        if request.form == Form::Gif {
            frame = animation::as_in_gif(frame, request.background);
        }
        if frames.len() < most_frames {
            let rows = frame.pixels.chunks(frame.width as usize).step_by(stride);
            let pixels = rows.flat_map(|row| row.iter().step_by(stride).copied());
            frames.push(Image::new(size.x, size.y, pixels.collect()));
        }
    }
    if options.trim {
        sheet_size = Some(packing.shelves(&trimmed_sizes)?.size);
    }
    if frames.len() as u64 == frame_spec.count {
        warnings.extend(renderer.warnings()?);
    } else {
        warnings.push(format!("only the first {} frames are played here", frames.len()));
    }
    Ok(Preview { frame_spec, frames, alpha: options.alpha, sheet_size, warnings })
}
