//! Palette files: GIMP's `.gpl`, a `.hex` with a colour on each line, or any image.

use std::path::Path;

use super::error::{LoadError, Problem, excerpt};
use super::{content, files, images, text};
use crate::effect::color::Rgba;

const GIMP_HEADER: &str = "GIMP Palette";
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Reads a palette's colours, with any repeats. The file's content decides its format.
pub(crate) fn load(path: &Path) -> Result<Vec<[u8; 3]>, LoadError> {
    let colors = files::read_ordinary_file(path, images::MAX_BYTES).and_then(|bytes| read(&bytes));
    colors.map_err(|problem| problem.in_file(path))
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<[u8; 3]>, Problem> {
    if content::is_image(bytes) {
        let pixels = images::decode(bytes)?.pixels.into_iter();
        return Ok(pixels.filter(|pixel| pixel[3] > 0).map(|[red, green, blue, _]| [red, green, blue]).collect());
    } else if bytes.len() > MAX_TEXT_BYTES {
        return Err(files::too_large(MAX_TEXT_BYTES));
    }
    let text = text::decode(bytes, None).0.replace("\r\n", "\n");
    let is_gimp = text.trim_start().starts_with(GIMP_HEADER);
    let mut colors = Vec::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r']).map(str::trim)) {
        let color = if is_gimp { gimp_color(line) } else { hex_color(line) };
        let is_header =
            is_gimp && [GIMP_HEADER, "Name:", "Columns:", "Channels:"].iter().any(|word| line.starts_with(word));
        let is_comment = line.starts_with(';') || line.starts_with(if is_gimp { "#" } else { "# " });
        let needs_color = !(line.is_empty() || is_header || is_comment);
        if needs_color && color.is_none() {
            let wanted = if is_gimp { "red, green and blue from 0 to 255" } else { "a colour such as 1a2b3c" };
            let message = format!("`{}` is not {wanted}; a palette is a .gpl or .hex file, or an image", excerpt(line));
            return Err(Problem { line: Some(number), ..Problem::new(message) });
        }
        colors.extend(color);
    }
    Ok(colors)
}

/// A name may follow the numbers.
fn gimp_color(line: &str) -> Option<[u8; 3]> {
    let mut numbers = line.split_whitespace().map(|word| word.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}

fn hex_color(line: &str) -> Option<[u8; 3]> {
    let Rgba([red, green, blue, alpha]) = Rgba::parse(line)?;
    (alpha == u8::MAX).then_some([red, green, blue])
}
