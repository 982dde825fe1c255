//! Writes images as PNG files.

use std::io::{self, Write};

use super::content::EXPORT_NOTE;
use super::draft::{Draft, Finished};
use super::files;
use super::guard::WriteError;
use super::images::{GRID_NOTE, MAX_BYTES};
use crate::effect::sprite::Image;

/// An encoder for an 8-bit RGBA PNG. A `note` is the keyword and the text of a text chunk.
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

/// Encodes an image with a note of its grid, so that it decodes as the same image.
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
    draft.finish_with(&bytes)
}

/// Writes an image that is to be loaded again. It fails if the file would be too large to load.
pub(crate) fn write_sprite(draft: Draft, image: &Image) -> Result<Finished, WriteError> {
    let bytes = encode_png(image).map_err(|error| draft.error(error))?;
    if bytes.len() > MAX_BYTES {
        let reason = format!("as a PNG it {}", files::too_large(MAX_BYTES).message);
        return Err(draft.error(io::Error::other(reason)));
    }
    draft.finish_with(&bytes)
}
