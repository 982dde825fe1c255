//! Puts the frames of a folder, a GIF or an atlas together as one image with a grid.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, ImageDecoder};
use serde::Deserialize;

use super::error::{Problem, excerpt};
use super::{files, text};
use crate::effect::color::unpremultiply;
use crate::effect::sprite::{FrameGrid, Image};

/// The longest side of an image in pixels. It also limits the grid of all frames.
pub(super) const MAX_SIDE: u32 = 8192;
pub(super) const MAX_FRAMES: u32 = 4096;
const FRAME_EXTENSIONS: &[&str] = &["png", "tif", "tiff", "jpg", "jpeg"];

/// Reads one image file.
type Load = fn(&Path) -> Result<Image, Problem>;

/// Refuses frames that would not fit, before they are read.
fn grid_for(count: usize, frame: UVec2) -> Result<FrameGrid, Problem> {
    if count == 0 || frame.min_element() == 0 {
        return Err(Problem::new("has no frames"));
    }
    if count <= MAX_FRAMES as usize {
        let grid = FrameGrid::for_frames(count as u32);
        if frame.saturating_mul(UVec2::new(grid.columns, grid.rows)).max_element() <= MAX_SIDE {
            return Ok(grid);
        }
    }
    Err(Problem::new(format!(
        "has too many frames of {}x{}: a flipbook has at most {MAX_FRAMES}, in a grid of {MAX_SIDE} pixels a side",
        frame.x, frame.y
    )))
}

fn blank(grid: FrameGrid, frame: UVec2) -> Image {
    let size = frame * UVec2::new(grid.columns, grid.rows);
    let image = Image::new(size.x, size.y, vec![[0; 4]; size.element_product() as usize]);
    if grid.frames > 1 { image.with_grid(grid) } else { image }
}

fn paste<'a>(sheet: &mut Image, corner: UVec2, rows: impl Iterator<Item = &'a [[u8; 4]]>) {
    for (line, row) in sheet.pixels.chunks_mut(sheet.width as usize).skip(corner.y as usize).zip(rows) {
        line[corner.x as usize..][..row.len()].copy_from_slice(row);
    }
}

/// A folder's images as frames, in the natural order of their names.
pub(super) fn of_folder(folder: &Path, load: Load) -> Result<Image, Problem> {
    let paths = folder.read_dir().map_err(files::unreadable)?.flatten().map(|entry| entry.path());
    let is_frame = |path: &PathBuf| files::has_extension(path, FRAME_EXTENSIONS) && !name_of(path).starts_with('.');
    let mut paths: Vec<_> = paths.filter(is_frame).take(MAX_FRAMES as usize + 1).collect();
    paths.sort_by_cached_key(|path| (natural_sort_key(&name_of(path)), path.clone()));
    let load = |path: &Path| {
        load(path).map_err(|problem| Problem { message: format!("has a bad frame: {}", problem.message), ..problem })
    };
    let first = load(paths.first().ok_or_else(|| Problem::new("has no PNG, TIFF or JPEG files for its frames"))?)?;
    let size = UVec2::new(first.width, first.height);
    let grid = grid_for(paths.len(), size)?;
    let mut sheet = blank(grid, size);
    for (number, path) in (0..).zip(&paths) {
        let frame = load(path)?;
        if UVec2::new(frame.width, frame.height) != size {
            let [name, first_name] = [path, &paths[0]].map(|path| name_of(path));
            return Err(Problem::new(format!(
                "has frames of two sizes: {first_name} is {}x{}, and {name} is {}x{}",
                size.x, size.y, frame.width, frame.height
            )));
        }
        paste(&mut sheet, grid.cell_of(number) * size, frame.pixels.chunks(size.x as usize));
    }
    sheet.frame_files = paths;
    Ok(sheet)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The name with each number padded with zeros, so that 2 comes before 10.
fn natural_sort_key(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    runs.map(|run| if run.starts_with(|letter: char| letter.is_ascii_digit()) { format!("{run:0>20}") } else { run })
        .collect()
}

pub(super) fn of_gif(bytes: &[u8]) -> Result<Image, Problem> {
    let damaged = |error| Problem::new(format!("is damaged: {error}"));
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    decoder.set_limits(image::Limits::default()).map_err(damaged)?;
    let size = UVec2::from(decoder.dimensions());
    let mut grid = grid_for(1, size)?;
    let mut frames = Vec::new();
    for frame in decoder.into_frames() {
        grid = grid_for(frames.len() + 1, size)?;
        frames.push(frame.map_err(damaged)?.into_buffer());
    }
    // This refuses a GIF with no frames.
    grid_for(frames.len(), size)?;
    let mut sheet = blank(grid, size);
    for (number, frame) in (0..).zip(&frames) {
        paste(&mut sheet, grid.cell_of(number) * size, frame.as_raw().as_chunks().0.chunks(size.x as usize));
    }
    Ok(sheet)
}

#[derive(Deserialize)]
struct Atlas {
    frames: BTreeMap<String, AtlasFrame>,
    animations: BTreeMap<String, Vec<String>>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AtlasFrame {
    frame: Rectangle,
    sprite_source_size: Rectangle,
    source_size: Rectangle,
    #[serde(default)]
    rotated: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Rectangle {
    x: u16,
    y: u16,
    w: u16,
    h: u16,
}

impl Rectangle {
    fn corner(self) -> UVec2 {
        UVec2::new(self.x.into(), self.y.into())
    }

    fn size(self) -> UVec2 {
        UVec2::new(self.w.into(), self.h.into())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: String,
    #[serde(default)]
    premultiplied_alpha: bool,
}

pub(super) fn is_atlas(bytes: &[u8]) -> bool {
    const HEADER_BYTES: usize = 256;
    text::decode(&bytes[..bytes.len().min(HEADER_BYTES)], None).0.trim_start().starts_with('{')
}

/// The first animation of a sheet that `export` has written, with trimmed frames made whole again.
pub(super) fn of_atlas(
    bytes: &[u8],
    path: &Path,
    load: impl FnOnce(&Path) -> Result<Image, Problem>,
) -> Result<Image, Problem> {
    let atlas: Atlas = serde_json::from_str(&text::decode(bytes, None).0)
        .map_err(|error| Problem::new(format!("is not an atlas of `sparkbox export --as sheet`: {error}")))?;
    let lacks = |name: &String| Problem::new(format!("lacks the frame {}", excerpt(name)));
    let names = atlas.animations.values().next().into_iter().flatten();
    let frames: Vec<_> =
        names.map(|name| atlas.frames.get(name).ok_or_else(|| lacks(name))).collect::<Result<_, _>>()?;
    let size = frames.first().map_or(UVec2::ZERO, |first| first.source_size.size());
    let grid = grid_for(frames.len(), size)?;

    let picture_path = files::beside(path, &atlas.meta.image);
    let picture = load(&picture_path)
        .map_err(|problem| Problem { message: format!("is an atlas, and {}", problem.message), ..problem })?;
    let mut sheet = blank(grid, size);
    for (number, AtlasFrame { frame, sprite_source_size: kept, rotated, .. }) in (0..).zip(frames) {
        let is_in_picture = (frame.corner() + frame.size()).cmple(UVec2::new(picture.width, picture.height)).all();
        let fits_its_cell = (kept.corner() + frame.size()).cmple(size).all();
        if *rotated || !is_in_picture || !fits_its_cell {
            return Err(Problem::new(format!(
                "has a frame, number {number}, that is turned or does not fit its picture"
            )));
        }
        let rows = picture.pixels.chunks(picture.width as usize).skip(frame.y.into()).take(frame.h.into());
        let rows = rows.map(|row| &row[frame.x.into()..][..frame.w.into()]);
        paste(&mut sheet, grid.cell_of(number) * size + kept.corner(), rows);
    }
    if atlas.meta.premultiplied_alpha {
        for pixel in &mut sheet.pixels {
            *pixel = unpremultiply(*pixel);
        }
    }
    sheet.frame_files = vec![picture_path];
    Ok(sheet)
}
