//! A sprite sheet, written a row of frames at a time, and its atlas in TexturePacker's hash layout.

use std::io::{self, Write};
use std::path::PathBuf;

use glam::UVec2;
use serde_json::{Value, json};

use super::pictures::digits_for;
use super::{Frames, Output, Request, Shots};
use crate::error::Error;
use crate::format::draft::Draft;
use crate::format::guard::WriteError;
use crate::format::images::png_writer;
use crate::render::Alpha;

/// The largest texture that desktop GPUs load.
const MAX_SIDE: u32 = 16_384;
/// Clear pixels between frames, so that filtering does not mix them.
const GAP: u32 = 2;

/// Where the frames go.
struct Layout {
    frame: UVec2,
    grid: UVec2,
}

impl Layout {
    /// The squarest that holds them.
    fn new(count: u64, frame: UVec2) -> Result<Self, Error> {
        let grids =
            (1..=count.min(MAX_SIDE.into())).map(|columns| UVec2::new(columns as u32, count.div_ceil(columns) as u32));
        let longest = |grid: &UVec2| (grid.as_u64vec2() * (frame + GAP).as_u64vec2()).max_element() - u64::from(GAP);
        let grid = grids.min_by_key(longest).filter(|grid| longest(grid) <= MAX_SIDE.into());
        grid.map(|grid| Self { frame, grid }).ok_or_else(|| {
            Error::Impossible(format!(
                "a sheet of {count} frames of {}x{} is too large for the limit of {MAX_SIDE} pixels a side; \
                 lower --size, --fps or --seconds, or use --as frames",
                frame.x, frame.y
            ))
        })
    }

    fn size(&self) -> UVec2 {
        self.grid * (self.frame + GAP) - GAP
    }

    fn corner(&self, index: u32) -> UVec2 {
        UVec2::new(index % self.grid.x, index / self.grid.x) * (self.frame + GAP)
    }
}

pub(super) struct Sheet {
    image: Draft,
    atlas: Draft,
    paths: [PathBuf; 2],
    premultiplied: bool,
}

impl Sheet {
    pub fn new(request: &Request, count: u64) -> Result<Self, Error> {
        request.size.map(|size| Layout::new(count, size)).transpose()?;
        let path = &request.path;
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(WriteError::Io(
                path.clone(),
                io::Error::other("that is a folder; name the sheet, as in boom.png"),
            )
            .into());
        }
        let is_named = path.extension().is_some_and(|extension| extension != "json");
        let paths = [if is_named { path.clone() } else { path.with_extension("png") }, path.with_extension("json")];
        request.guard.check(&paths)?;
        let (image, atlas) = (Draft::create(&paths[0], &request.guard)?, Draft::create(&paths[1], &request.guard)?);
        Ok(Self { image, atlas, paths, premultiplied: request.alpha == Alpha::Premultiplied })
    }

    fn atlas(&self, shots: &Shots, layout: &Layout) -> Value {
        let [name, file] = [self.paths[0].file_stem(), self.paths[0].file_name()]
            .map(|name| name.unwrap_or_default().to_string_lossy());
        let names: Vec<_> = (0..shots.count)
            .map(|index| format!("{name}_{index:0digits$}.png", digits = digits_for(shots.count)))
            .collect();
        let ([w, h], size) = (shots.size.to_array(), layout.size());
        // The effect's origin, as a share of the frame from its top left.
        let origin = (shots.region.centre / shots.region.extent).as_dvec2() * glam::DVec2::new(-1.0, 1.0) + 0.5;
        let origin = json!({ "x": (origin.x * 1e4).round() / 1e4, "y": (origin.y * 1e4).round() / 1e4 });
        let frame = |index: u32| {
            json!({
                "frame": { "x": layout.corner(index).x, "y": layout.corner(index).y, "w": w, "h": h },
                "rotated": false,
                "trimmed": false,
                "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h },
                "sourceSize": { "w": w, "h": h },
                "anchor": origin,
                "pivot": origin,
            })
        };
        json!({
            "frames": names.iter().cloned().zip((0..).map(frame)).collect::<serde_json::Map<_, _>>(),
            "animations": { name: names },
            "meta": {
                "app": "sparkbox",
                "version": "1.0",
                "image": file,
                "format": "RGBA8888",
                "size": { "w": size.x, "h": size.y },
                "scale": "1",
                "frameRate": shots.fps,
                "premultipliedAlpha": self.premultiplied,
            },
        })
    }
}

impl Output for Sheet {
    fn write(mut self: Box<Self>, shots: &Shots, next: &mut Frames<'_>) -> Result<String, Error> {
        let layout = Layout::new(shots.count, shots.size)?;
        let (size, atlas) = (layout.size(), self.atlas(shots, &layout));
        let failed = |error: io::Error| WriteError::Io(self.paths[0].clone(), error);
        let mut png = png_writer(&mut self.image, size.x, size.y).map_err(failed)?;
        let mut rows = png.stream_writer().map_err(|error| failed(error.into()))?;
        for first in (0..shots.count as u32).step_by(layout.grid.x as usize) {
            let height = (shots.size.y + GAP).min(size.y - layout.corner(first).y);
            let mut band = vec![[0u8; 4]; (size.x * height) as usize];
            for index in first..(first + layout.grid.x).min(shots.count as u32) {
                let left = layout.corner(index).x as usize;
                for (line, row) in band.chunks_mut(size.x as usize).zip(next()?.pixels.chunks(shots.size.x as usize)) {
                    line[left..][..row.len()].copy_from_slice(row);
                }
            }
            rows.write_all(band.as_flattened()).map_err(failed)?;
        }
        rows.finish().and_then(|()| png.finish()).map_err(|error| failed(error.into()))?;

        let (image, atlas) = (self.image.finish()?, self.atlas.holding(format!("{atlas:#}\n").as_bytes())?);
        image.publish().and_then(|()| atlas.publish())?;
        Ok(format!("{} and {}", self.paths[0].display(), self.paths[1].display()))
    }
}
