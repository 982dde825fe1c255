//! An import's image: embedded if it can be read, or else the named file beside the effect.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::{GzDecoder, ZlibDecoder};

use super::settings::Settings;
use crate::effect::sprite::Image;
use crate::format::image_source::ImageSource;
use crate::format::{Problem, files, images};

const GZIP_SIGNATURE: &[u8] = &[0x1f, 0x8b];
const ZLIB_SIGNATURE: &[u8] = &[0x78];

/// Finds the texture, and returns it with a name. Whatever goes wrong becomes a warning.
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
    let mut found = None;
    if let Some(name) = name {
        match source.texture(&name) {
            Ok(image) => found = Some((name, image)),
            Err(problem) => {
                let mut fault = problem.message.replacen("the image", "the texture", 1);
                if source.lacks_file(&name) {
                    fault += &format!(" (put {name} in the same folder as the effect)");
                }
                faults.push(fault);
            }
        }
    }
    if !faults.is_empty() {
        let instead = found.as_ref().map_or("a soft dot", |(name, _)| name);
        warnings.push(format!("{}; {instead} is used instead", faults.join(", and ")));
    }
    found
}

/// The file beside the effect that it names as its texture, spelt as it is on disk.
pub(super) fn name(settings: &mut Settings, source: &ImageSource<'_>) -> Option<String> {
    // Folders in the name refer to the author's machine. They are dropped, so that no other folder is read here.
    let name = settings.text("textureFileName")?.rsplit(['/', '\\', ':']).next()?;
    Some(source.spelling_of(name))
}

/// Decodes an embedded texture: base64, then perhaps gzip or zlib, then an image file.
fn embedded(text: &str) -> Result<Image, Problem> {
    // A data URL has a header that ends in a comma.
    let base64 = text.rsplit(',').next().unwrap_or(text);
    let digits: Vec<u8> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    let bytes = STANDARD_NO_PAD.decode(digits).map_err(|_| Problem::new("is damaged: it is not base64"))?;
    let packed: Box<dyn Read> = if bytes.starts_with(GZIP_SIGNATURE) {
        Box::new(GzDecoder::new(&bytes[..]))
    } else if bytes.starts_with(ZLIB_SIGNATURE) {
        Box::new(ZlibDecoder::new(&bytes[..]))
    } else {
        return images::decode(&bytes);
    };
    let mut file = Vec::new();
    packed
        .take(images::MAX_BYTES as u64 + 1)
        .read_to_end(&mut file)
        .map_err(|error| Problem::new(format!("is damaged: {error}")))?;
    if file.len() > images::MAX_BYTES { Err(files::too_large(images::MAX_BYTES)) } else { images::decode(&file) }
}
