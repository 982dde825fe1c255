//! Palette files: GIMP's `.gpl`, a `.hex` with a colour on each line, or any image.

use std::path::Path;

use super::error::{LoadError, Problem, excerpt};
use super::{files, images, text};
use crate::effect::color::Rgba;

const GIMP_HEADER: &str = "GIMP Palette";
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Its colours, with any repeats. It goes by the file's content.
pub(crate) fn load(path: &Path) -> Result<Vec<[u8; 3]>, LoadError> {
    // Opening a pipe could wait for ever.
    let is_file = if path.is_file() { Ok(()) } else { Err(Problem::new(files::why_no_file(path))) };
    let bytes = is_file.and_then(|()| files::read_at_most(path, images::MAX_BYTES));
    bytes.and_then(|bytes| read(&bytes)).map_err(|problem| problem.in_file(path))
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<[u8; 3]>, Problem> {
    if bytes.contains(&0) && image::guess_format(bytes).is_ok() {
        let pixels = images::decode(bytes)?.pixels.into_iter();
        return Ok(pixels.filter(|pixel| pixel[3] > 0).map(|[red, green, blue, _]| [red, green, blue]).collect());
    } else if bytes.len() > MAX_TEXT_BYTES {
        return Err(files::too_large(MAX_TEXT_BYTES));
    }
    let text = text::decode(bytes, None).0.replace("\r\n", "\n");
    let is_gimps = text.trim_start().starts_with(GIMP_HEADER);
    let mut colors = Vec::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r']).map(str::trim)) {
        let color = if is_gimps { gimp_color(line) } else { hex_color(line) };
        let is_header =
            is_gimps && [GIMP_HEADER, "Name:", "Columns:", "Channels:"].iter().any(|word| line.starts_with(word));
        let is_remark = line.starts_with(';') || line.starts_with(if is_gimps { "#" } else { "# " });
        if color.is_none() && !(line.is_empty() || is_header || is_remark) {
            let wanted = if is_gimps { "red, green and blue from 0 to 255" } else { "a colour such as 1a2b3c" };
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
