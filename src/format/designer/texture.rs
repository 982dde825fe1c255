//! An import's image: embedded if it can be read, or else the named file beside the effect.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::{GzDecoder, ZlibDecoder};

use super::settings::Settings;
use crate::effect::sprite::Image;
use crate::format::image_source::ImageSource;
use crate::format::{Problem, files, images};

/// The image with a name for it. Whatever goes wrong becomes a warning.
pub(super) fn find(
    settings: &mut Settings,
    source: &mut ImageSource<'_>,
    warnings: &mut Vec<String>,
) -> Option<(String, Image)> {
    let name = name(settings, source);
    let mut faults = Vec::new();
    match settings.text("textureImageData").map(embedded) {
        Some(Ok(image)) => return Some(("embedded.png".into(), image)),
        Some(Err(problem)) => faults.push(format!("the embedded texture {}", problem.message)),
        None if name.is_none() => faults.push("the file names no texture".into()),
        None => {}
    }
    let found = name.and_then(|name| match source.texture(&name) {
        Ok(image) => Some((name, image)),
        Err(problem) => {
            let hint = if source.lacks_file(&name) {
                format!(" (put {name} in the same folder as the effect)")
            } else {
                String::new()
            };
            faults.push(problem.message.replacen("the image", "the texture", 1) + &hint);
            None
        }
    });
    if !faults.is_empty() {
        let instead = found.as_ref().map_or("a soft dot", |found| &found.0);
        warnings.push(format!("{}; {instead} is used instead", faults.join(", and ")));
    }
    found
}

/// The file beside the effect that it names as its texture, spelt as it is on disk.
pub(super) fn name(settings: &mut Settings, source: &ImageSource<'_>) -> Option<String> {
    // A folder in the name is the author's own, and must not lead anywhere here.
    let name = settings.text("textureFileName")?.rsplit(['/', '\\', ':']).next()?;
    Some(source.spelling_of(name))
}

/// base64, then perhaps gzip or zlib, then an image file.
fn embedded(text: &str) -> Result<Image, Problem> {
    let digits: Vec<u8> = text
        .rsplit(',')
        .next()
        .unwrap_or(text)
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=')
        .collect();
    let bytes = STANDARD_NO_PAD.decode(digits).map_err(|_| Problem::new("is damaged: it is not base64"))?;
    let packed: Box<dyn Read> = match bytes[..] {
        [0x1f, 0x8b, ..] => Box::new(GzDecoder::new(&bytes[..])),
        [0x78, ..] => Box::new(ZlibDecoder::new(&bytes[..])),
        _ => return images::decode(&bytes),
    };
    let mut file = Vec::new();
    packed
        .take(images::MAX_BYTES as u64 + 1)
        .read_to_end(&mut file)
        .map_err(|error| Problem::new(format!("is damaged: {error}")))?;
    if file.len() > images::MAX_BYTES { Err(files::too_large(images::MAX_BYTES)) } else { images::decode(&file) }
}
