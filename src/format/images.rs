//! Image files, told apart by their content.

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder, ImageError};

use super::draft::{Draft, Finished};
use super::error::{BACKSLASH_HINT, Problem};
use super::files;
use super::guard::WriteError;
use crate::effect::sprite::Image;

pub(super) const MAX_BYTES: usize = 96 << 20;
const MAX_SIDE: u32 = 8192;

pub(crate) fn load(path: &Path) -> Result<Image, Problem> {
    // Opening a pipe could wait for ever.
    let bytes =
        if path.is_file() { files::read_at_most(path, MAX_BYTES) } else { Err(Problem::new(files::why_no_file(path))) };
    bytes.and_then(|bytes| decode(&bytes)).map_err(|problem| Problem {
        cause: Some(path.into()),
        ..Problem::new(format!("the image {} {}", path.display(), problem.message))
    })
}

/// The image that the effect at `effect` names. If it is missing, the message guesses why.
pub(super) fn load_named(effect: &Path, name: &str) -> Result<Image, Problem> {
    let path = files::beside(effect, name);
    load(&path).map_err(|mut problem| {
        let respelt = name.split(['/', '\\']).try_fold(PathBuf::new(), |found, part| {
            let folder = files::folder_of(effect).join(&found);
            Some(found.join(if folder.join(part).exists() {
                part.into()
            } else {
                files::spelt_in_any_case(&folder, part)?
            }))
        });
        if name.contains(char::is_control) {
            problem.message += &format!("; {BACKSLASH_HINT}");
        } else if let Some(respelt) = respelt.filter(|_| !path.exists()) {
            problem.message += &format!("; there is {}, and the case of letters matters here", respelt.display());
        }
        problem
    })
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, Problem> {
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or_else(|| Problem::new("is not a PNG, TIFF or JPEG file"))?;
    let mut reader = image::ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits.clone());
    let upright = reader.into_decoder().and_then(|mut decoder| {
        limits.reserve(decoder.total_bytes())?;
        // Cameras store the pixels as the sensor lay, with a note of which way is up.
        let orientation = decoder.orientation().unwrap_or(image::metadata::Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(image)
    });
    let image = upright.map_err(|error| match error {
        ImageError::Limits(_) => Problem::new(format!("is larger than the limit of {MAX_SIDE} pixels a side")),
        ImageError::Unsupported(_) => Problem::new(format!(
            "is an unsupported kind of {}, such as one with a palette or with grey and alpha; save it as RGBA",
            format!("{format:?}").to_uppercase()
        )),
        error => Problem::new(format!("is damaged: {error}")),
    })?;
    let image = image.into_rgba8();
    if image.is_empty() {
        return Err(Problem::new("has no pixels"));
    }
    Ok(Image::new(image.width(), image.height(), bytemuck::cast_slice(&image).to_vec()))
}

/// Starts an 8-bit RGBA PNG.
pub(crate) fn png_writer<W: Write>(sink: W, width: u32, height: u32) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(sink, width, height);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?)
}

pub(crate) fn encode_png(image: &Image) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = png_writer(&mut bytes, image.width, image.height)?;
    writer.write_image_data(image.pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

pub(crate) fn write_png(draft: Draft, image: &Image) -> Result<Finished, WriteError> {
    let bytes = encode_png(image).map_err(|error| draft.error(error))?;
    draft.holding(&bytes)
}

/// [`write_png`], unless the file would be too large to load.
pub(crate) fn write_sprite(draft: Draft, image: &Image) -> Result<Finished, WriteError> {
    let too_large = || io::Error::other(format!("as a PNG it {}", files::too_large(MAX_BYTES).message));
    let bytes = encode_png(image).and_then(|bytes| if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok(bytes) });
    let bytes = bytes.map_err(|error| draft.error(error))?;
    draft.holding(&bytes)
}
