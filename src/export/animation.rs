//! An animated GIF, with a palette for each frame.

use std::io;
use std::path::PathBuf;

use super::{Background, Frames, Output, Request, Shots};
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::error::Error;
use crate::format::draft::Draft;
use crate::format::guard::WriteError;

/// A GIF counts time in hundredths of a second, and browsers slow any frame shorter than two.
const TICKS_PER_SECOND: f64 = 100.0;
const SMOOTH_FPS: f64 = 50.0;
/// From 1, the best palette, to 30, the quickest.
const QUANTISER_SPEED: i32 = 5;

pub(super) struct Gif {
    draft: Draft,
    path: PathBuf,
    background: Background,
}

impl Gif {
    pub fn new(request: &Request, warnings: &mut Vec<String>) -> Result<Self, Error> {
        if request.fps > TICKS_PER_SECOND {
            return Err(Error::Impossible(format!("a GIF cannot show more than {TICKS_PER_SECOND} frames a second")));
        } else if request.fps > SMOOTH_FPS {
            warnings.push(format!("browsers play a GIF of over {SMOOTH_FPS} frames a second too slowly"));
        }
        if request.background() == Background::Transparent {
            warnings.push("a GIF's pixels are clear or solid, so soft edges are cut".into());
        }
        Ok(Self {
            draft: Draft::create(&request.path, &request.guard)?,
            path: request.path.clone(),
            background: request.background(),
        })
    }
}

impl Output for Gif {
    fn write(mut self: Box<Self>, shots: &Shots, next: &mut Frames<'_>) -> Result<String, Error> {
        let failed = |error| WriteError::Io(self.path.clone(), io::Error::other(error));
        let mut encoder =
            gif::Encoder::new(&mut self.draft, shots.size.x as u16, shots.size.y as u16, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        // Rounding each frame's start, not its length, keeps the whole length true.
        let start = |index: u64| (index as f64 * TICKS_PER_SECOND / shots.fps).round() as u64;
        for index in 0..shots.count {
            let delay = (start(index + 1) - start(index)) as u16;
            encoder.write_frame(&gif::Frame { delay, ..quantise(next()?, self.background) }).map_err(failed)?;
        }
        encoder.into_inner().map_err(failed)?;
        self.draft.finish()?.publish()?;
        Ok(self.path.display().to_string())
    }
}

fn quantise(mut image: Image, background: Background) -> gif::Frame<'static> {
    for pixel in image.pixels.iter_mut().filter(|pixel| pixel[3] < 128) {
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
