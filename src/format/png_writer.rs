//! Writes images as PNG files.

use std::io::{self, Write};

use super::content::EXPORT_NOTE;
use super::draft::{Draft, Finished};
use super::files;
use super::guard::WriteError;
use super::images::{GRID_NOTE, MAX_BYTES};
use crate::effect::sprite::Image;

/// For an 8-bit RGBA PNG, with any `note`.
pub(crate) fn png_encoder<W: Write>(
    sink: W,
    [width, height]: [u32; 2],
    note: Option<[&str; 2]>,
) -> io::Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(sink, width, height);
    encoder.set_color(png::ColorType::Rgba);
    if let Some([name, text]) = note {
        encoder.add_text_chunk(name.into(), text.into())?;
    }
    Ok(encoder)
}

/// It decodes as the same image, with its grid.
pub(crate) fn encode_png(image: &Image) -> io::Result<Vec<u8>> {
    let grid = image.grid.map(|grid| format!("{} {} {}", grid.columns, grid.rows, grid.frames));
    encode_with(image, grid.as_deref().map(|grid| [GRID_NOTE, grid]))
}

fn encode_with(image: &Image, note: Option<[&str; 2]>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = png_encoder(&mut bytes, [image.width, image.height], note)?.write_header()?;
    writer.write_image_data(image.pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

pub(crate) fn write_png(draft: Draft, image: &Image) -> Result<Finished, WriteError> {
    let bytes = encode_with(image, Some(EXPORT_NOTE)).map_err(|error| draft.error(error))?;
    draft.holding(&bytes)
}

/// For an image that is to be loaded again, unless the file would be too large for that.
pub(crate) fn write_sprite(draft: Draft, image: &Image) -> Result<Finished, WriteError> {
    let too_large = || io::Error::other(format!("as a PNG it {}", files::too_large(MAX_BYTES).message));
    let bytes = encode_png(image).and_then(|bytes| if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok(bytes) });
    let bytes = bytes.map_err(|error| draft.error(error))?;
    draft.holding(&bytes)
}
