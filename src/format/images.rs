//! Reads image files, told apart by their content.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder, ImageError};

use super::error::{BACKSLASH_HINT, Problem};
use super::files;
use super::frames::{self, MAX_SIDE};
use crate::effect::sprite::{FrameGrid, Image};

pub(super) const MAX_BYTES: usize = 96 << 20;
const FORMATS: &str = if cfg!(sparkbox_runtime) { "PNG or GIF" } else { "PNG, TIFF, JPEG or GIF" };
/// The name of the note in which a PNG keeps its columns, its rows and its number of frames.
pub(super) const GRID_NOTE: &str = "sparkbox frames";

pub(crate) fn load(path: &Path) -> Result<Image, Problem> {
    load_with(path, decode)
}

/// [`load`], or else the frames of a folder or of an atlas.
pub(crate) fn load_sprite(path: &Path) -> Result<Image, Problem> {
    if path.is_dir() {
        return frames::of_folder(path, load).map_err(|problem| blamed(problem, "the folder", path));
    }
    load_with(path, |bytes| if frames::is_atlas(bytes) { frames::of_atlas(bytes, path, load) } else { decode(bytes) })
}

fn load_with(path: &Path, decode: impl FnOnce(&[u8]) -> Result<Image, Problem>) -> Result<Image, Problem> {
    let bytes = files::read_ordinary_file(path, MAX_BYTES);
    bytes.and_then(|bytes| decode(&bytes)).map_err(|problem| blamed(problem, "the image", path))
}

/// Puts the file's path into the message, and records the file as the cause.
pub(super) fn blamed(problem: Problem, what: &str, path: &Path) -> Problem {
    let message = format!("{what} {} {}", path.display(), problem.message);
    Problem { cause: problem.cause.or(Some(path.into())), ..Problem::new(message) }
}

/// The image that the effect at `effect` names. If it is missing, the message guesses why.
pub(super) fn load_named(effect: &Path, name: &str) -> Result<Image, Problem> {
    let path = files::beside(effect, name);
    load_sprite(&path).map_err(|mut problem| {
        if name.contains(char::is_control) {
            problem.message += &format!("; {BACKSLASH_HINT}");
        } else if !path.exists()
            && let Some(respelt) = spelling_on_disk(files::folder_of(effect), name)
        {
            problem.message += &format!("; there is {}, and the case of letters matters here", respelt.display());
        }
        problem
    })
}

/// The path under `root` that matches `name` when the case of letters is ignored.
fn spelling_on_disk(root: &Path, name: &str) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for part in name.split(['/', '\\']) {
        let folder = root.join(&found);
        if folder.join(part).exists() {
            found.push(part);
        } else {
            found.push(files::spelt_in_any_case(&folder, part)?);
        }
    }
    Some(found)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, Problem> {
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or_else(|| Problem::new(format!("is not a {FORMATS} file")))?;
    if format == image::ImageFormat::Gif {
        return frames::of_gif(bytes);
    }
    let mut reader = image::ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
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
    let mut image = Image::new(image.width(), image.height(), bytemuck::cast_slice(&image).to_vec());
    image.grid = noted_grid(bytes);
    Ok(image)
}

fn noted_grid(png: &[u8]) -> Option<FrameGrid> {
    let reader = png::Decoder::new(Cursor::new(png)).read_info().ok()?;
    let note = reader.info().uncompressed_latin1_text.iter().find(|note| note.keyword == GRID_NOTE)?;
    let numbers: Vec<u32> = note.text.split(' ').map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let count = *numbers.last()?;
    if !(1..=frames::MAX_FRAMES).contains(&count) {
        return None;
    }
    let grid = FrameGrid::for_frames(count);
    (numbers == [grid.columns, grid.rows, grid.frames]).then_some(grid)
}
