//! Animations: a GIF, with a palette for each frame, and a PNG.

use std::io;
use std::path::{Path, PathBuf};

use super::frames::{FrameSpec, NextFrame};
use super::options::Background;
use super::request::ExportRequest;
use super::sink::FrameSink;
use crate::commands::error::Error;
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::format::EXPORT_NOTE;
use crate::format::draft::Draft;
use crate::format::guard::{Guard, WriteError};
use crate::format::png_writer::png_encoder;

/// A GIF counts time in hundredths of a second, and browsers slow any frame shorter than two.
const GIF_TICKS_PER_SECOND: f64 = 100.0;
const SMOOTH_GIF_FPS: f64 = 50.0;
const SLOWEST_FPS: f64 = 0.01;
/// An APNG may count in any fraction of a second, but Chromium cuts each delay to whole milliseconds, and plays one of ten
/// or fewer as a hundred.
const APNG_TICKS_PER_SECOND: f64 = 1000.0;
const SMOOTH_APNG_FPS: f64 = 90.0;
/// For rates at which milliseconds are too coarse.
const FINEST_TICKS_PER_SECOND: f64 = 60_000.0;
/// From 1, the best palette, to 30, the quickest.
const QUANTISER_SPEED: i32 = 5;
/// A GIF's pixels are clear or solid. Those with less alpha than this are clear.
const LEAST_SOLID_ALPHA: u8 = 128;

pub(super) struct Gif {
    draft: Draft,
    path: PathBuf,
    background: Background,
}

pub(super) fn check_gif(request: &ExportRequest, fps: f64, warnings: &mut Vec<String>) -> Result<(), Error> {
    check_rate("a GIF", fps, GIF_TICKS_PER_SECOND)?;
    if fps > SMOOTH_GIF_FPS {
        warnings.push(format!("browsers play a GIF of over {SMOOTH_GIF_FPS} frames a second too slowly"));
    }
    if request.background == Background::Transparent && !request.options.pixel_art {
        warnings.push("a GIF's pixels are clear or solid, so soft edges are cut".into());
    }
    Ok(())
}

pub(super) fn check_apng(fps: f64, warnings: &mut Vec<String>) -> Result<(), Error> {
    if fps > SMOOTH_APNG_FPS {
        warnings.push(format!("browsers play an APNG of over {SMOOTH_APNG_FPS} frames a second too slowly"));
    }
    check_rate("an APNG", fps, FINEST_TICKS_PER_SECOND)
}

/// `--frames` can make any rate, and a frame's length is a 16-bit number.
fn check_rate(form: &str, fps: f64, most: f64) -> Result<(), Error> {
    if (SLOWEST_FPS..=most).contains(&fps) {
        return Ok(());
    }
    let limit = if fps > most { format!("more than {most}") } else { format!("fewer than {SLOWEST_FPS}") };
    Err(Error::Impossible(format!("{form} cannot show {limit} frames a second; change --fps, --frames or --seconds")))
}

/// A frame's length in ticks. Each frame's start is rounded, and not its length, so rounding errors do not add up.
fn ticks_of(frame: u64, fps: f64, ticks_per_second: f64) -> u16 {
    let start = |frame: u64| (frame as f64 * ticks_per_second / fps).round() as u64;
    (start(frame + 1) - start(frame)) as u16
}

impl Gif {
    pub fn new(request: &ExportRequest, fps: f64, warnings: &mut Vec<String>) -> Result<Self, Error> {
        check_gif(request, fps, warnings)?;
        Self::create(&request.options.output, &request.guard, request.background)
    }

    pub fn create(path: &Path, guard: &Guard, background: Background) -> Result<Self, Error> {
        Ok(Self { draft: Draft::create(path, guard)?, path: path.into(), background })
    }
}

impl FrameSink for Gif {
    fn write(mut self: Box<Self>, frame_spec: &FrameSpec, next: &mut NextFrame<'_>) -> Result<String, Error> {
        let failed = |error| WriteError::Io(self.path.clone(), io::Error::other(error));
        let mut encoder = gif::Encoder::new(&mut self.draft, frame_spec.size.x as u16, frame_spec.size.y as u16, &[])
            .map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        let note = EXPORT_NOTE.join(": ");
        encoder.write_raw_extension(gif::Extension::Comment.into(), &[note.as_bytes()]).map_err(failed)?;
        for index in 0..frame_spec.count {
            let delay = ticks_of(index, frame_spec.fps, GIF_TICKS_PER_SECOND);
            encoder.write_frame(&gif::Frame { delay, ..quantise(next()?, self.background) }).map_err(failed)?;
        }
        encoder.into_inner().map_err(failed)?;
        self.draft.finish()?.publish()?;
        Ok(self.path.display().to_string())
    }
}

fn quantise(mut image: Image, background: Background) -> gif::Frame<'static> {
    for pixel in image.pixels.iter_mut().filter(|pixel| pixel[3] < LEAST_SOLID_ALPHA) {
        *pixel = [0; 4];
    }
    let (width, height) = (image.width as u16, image.height as u16);
    let mut frame = gif::Frame::from_rgba_speed(width, height, image.pixels.as_flattened_mut(), QUANTISER_SPEED);
    match (background, &mut frame.palette) {
        (Background::Color(Rgba(color)), Some(palette)) => {
            // The quantiser's version of the background differs from frame to frame, which flickers.
            if let Some(index) = image.pixels.iter().position(|&pixel| pixel == color) {
                palette[3 * usize::from(frame.buffer[index])..][..3].copy_from_slice(&color[..3]);
            }
        }
        _ => frame.dispose = gif::DisposalMethod::Background,
    }
    frame
}

#[cfg(feature = "editor")]
pub(super) fn as_in_gif(image: Image, background: Background) -> Image {
    let (width, height) = (image.width, image.height);
    let frame = quantise(image, background);
    let (colors, _) = frame.palette.as_deref().unwrap_or_default().as_chunks();
    let pixel = |&index: &u8| {
        let [red, green, blue] = colors[usize::from(index)];
        if frame.transparent == Some(index) { [0; 4] } else { [red, green, blue, u8::MAX] }
    };
    Image::new(width, height, frame.buffer.iter().map(pixel).collect())
}

pub(super) struct Apng {
    draft: Draft,
    path: PathBuf,
}

impl Apng {
    pub fn new(request: &ExportRequest, fps: f64, warnings: &mut Vec<String>) -> Result<Self, Error> {
        check_apng(fps, warnings)?;
        Self::create(&request.options.output, &request.guard)
    }

    pub fn create(path: &Path, guard: &Guard) -> Result<Self, Error> {
        Ok(Self { draft: Draft::create(path, guard)?, path: path.into() })
    }
}

impl FrameSink for Apng {
    fn write(mut self: Box<Self>, frame_spec: &FrameSpec, next: &mut NextFrame<'_>) -> Result<String, Error> {
        let failed = |error| WriteError::Io(self.path.clone(), io::Error::from(error));
        let encoder = png_encoder(&mut self.draft, frame_spec.size.into(), Some(EXPORT_NOTE));
        let mut encoder = encoder.map_err(|error| WriteError::Io(self.path.clone(), error))?;
        encoder.set_animated(frame_spec.count as u32, 0).map_err(failed)?;
        let mut writer = encoder.write_header().map_err(failed)?;
        let ticks = if frame_spec.fps > APNG_TICKS_PER_SECOND {
            FINEST_TICKS_PER_SECOND
        } else if APNG_TICKS_PER_SECOND / frame_spec.fps < f64::from(u16::MAX) {
            APNG_TICKS_PER_SECOND
        } else {
            GIF_TICKS_PER_SECOND
        };
        for index in 0..frame_spec.count {
            writer.set_frame_delay(ticks_of(index, frame_spec.fps, ticks), ticks as u16).map_err(failed)?;
            writer.write_image_data(next()?.pixels.as_flattened()).map_err(failed)?;
        }
        writer.finish().map_err(failed)?;
        self.draft.finish()?.publish()?;
        Ok(self.path.display().to_string())
    }
}
