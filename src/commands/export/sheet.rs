//! A sprite sheet, written a row of frames at a time, and its atlas in TexturePacker's hash layout.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::PathBuf;

use glam::UVec2;
use serde_json::{Value, json};

use super::film::{Frames, Shots};
use super::layout::{Crop, Layout, Packing, extruded};
use super::options::{Alpha, Background, MAX_SHEET_SIDE};
use super::pictures::digits_for;
use super::request::ExportRequest;
use super::sink::FrameSink;
use crate::commands::error::Error;
use crate::effect::sprite::Image;
use crate::format::EXPORT_NOTE;
use crate::format::draft::Draft;
use crate::format::guard::WriteError;
use crate::format::png_writer::png_encoder;

pub(super) struct Sheet {
    image: Draft,
    atlas: Draft,
    paths: [PathBuf; 2],
    premultiplied: bool,
    packing: Packing,
    trims: bool,
    is_mirrored: bool,
    /// What the name of each animation ends in.
    suffixes: Vec<String>,
}

impl Sheet {
    pub fn new(request: &ExportRequest, count: u64, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let (options, packing) = (&request.options, Packing::of(&request.options));
        // Nothing is known yet of a frame that will be trimmed, or sized to suit the effect, but that it has a pixel.
        packing.grid(count, options.size.filter(|_| !options.trim).unwrap_or(UVec2::ONE))?;
        if options.trim && request.background != Background::Transparent {
            warnings.push("--trim finds nothing to crop, since the background is not transparent".into());
        }
        let path = &options.output;
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(WriteError::Io(
                path.clone(),
                io::Error::other("that is a folder; name the sheet, as in boom.png"),
            )
            .into());
        }
        let paths: [PathBuf; 2] = request.first_outputs().try_into().expect("a sheet has a picture and an atlas");
        request.guard.check(&paths)?;
        let (image, atlas) = (Draft::create(&paths[0], &request.guard)?, Draft::create(&paths[1], &request.guard)?);
        Ok(Self {
            image,
            atlas,
            paths,
            premultiplied: options.alpha == Alpha::Premultiplied,
            packing,
            trims: options.trim,
            is_mirrored: options.mirror,
            suffixes: match options.directions {
                Some(_) => options.turns().map(|turn| format!("_{turn:.0}")).collect(),
                None => vec![String::new()],
            },
        })
    }

    /// A trimmed sheet cannot be laid out before its last frame is drawn, so they are all kept.
    fn crop_all(&self, crops: &mut [Crop], next: &mut Frames<'_>) -> Result<Vec<Image>, Error> {
        let (mut room, count) = (MAX_SHEET_SIDE.pow(2), crops.len());
        let cropped = crops.iter_mut().map(|crop| {
            let frame = next()?;
            *crop = Crop::of(&frame);
            room = room
                .checked_sub(crop.size.element_product())
                .ok_or_else(|| self.packing.too_large(&format!("{count} trimmed frames")))?;
            Ok(crop.cut_from(&frame))
        });
        cropped.collect()
    }

    fn atlas(&self, shots: &Shots, layout: &Layout, crops: &[Crop]) -> Value {
        let [name, file] = [self.paths[0].file_stem(), self.paths[0].file_name()]
            .map(|name| name.unwrap_or_default().to_string_lossy());
        let count = shots.count / self.suffixes.len() as u64;
        let animation = |suffix| {
            let frames =
                (0..count).map(|index| format!("{name}{suffix}_{index:0digits$}.png", digits = digits_for(count)));
            (format!("{name}{suffix}"), frames.collect::<Vec<_>>())
        };
        let animations: Vec<_> = self.suffixes.iter().map(animation).collect();
        let names = animations.iter().flat_map(|(_, frames)| frames.iter().cloned());
        let ([w, h], size) = (shots.size.to_array(), layout.size);
        // The effect's origin, as a share of the frame from its top left.
        let flip = glam::DVec2::new(if self.is_mirrored { 1.0 } else { -1.0 }, 1.0);
        let origin = (shots.region.centre / shots.region.extent).as_dvec2() * flip + 0.5;
        let origin = json!({ "x": (origin.x * 1e4).round() / 1e4, "y": (origin.y * 1e4).round() / 1e4 });
        let frame = |(at, Crop { corner, size }): (&UVec2, &Crop)| {
            let at = at + self.packing.extrusion;
            json!({
                "frame": { "x": at.x, "y": at.y, "w": size.x, "h": size.y },
                "rotated": false,
                "trimmed": *size != shots.size,
                "spriteSourceSize": { "x": corner.x, "y": corner.y, "w": size.x, "h": size.y },
                "sourceSize": { "w": w, "h": h },
                "anchor": origin,
                "pivot": origin,
            })
        };
        json!({
            "frames": names.zip(layout.corners.iter().zip(crops).map(frame)).collect::<serde_json::Map<_, _>>(),
            "animations": animations.iter().cloned().collect::<std::collections::BTreeMap<_, _>>(),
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

impl FrameSink for Sheet {
    fn write(mut self: Box<Self>, shots: &Shots, next: &mut Frames<'_>) -> Result<String, Error> {
        let mut crops = vec![Crop { corner: UVec2::ZERO, size: shots.size }; shots.count as usize];
        let cropped = if self.trims { self.crop_all(&mut crops, next)? } else { Vec::new() };
        let sizes: Vec<_> = crops.iter().map(|crop| crop.size).collect();
        let layout =
            if self.trims { self.packing.shelves(&sizes)? } else { self.packing.grid(shots.count, shots.size)? };
        let (size, atlas) = (layout.size, self.atlas(shots, &layout, &crops));

        let failed = |error: io::Error| WriteError::Io(self.paths[0].clone(), error);
        let encoder = png_encoder(&mut self.image, size.into(), Some(EXPORT_NOTE)).map_err(failed)?;
        let mut png = encoder.write_header().map_err(|error| failed(error.into()))?;
        let mut rows = png.stream_writer().map_err(|error| failed(error.into()))?;
        let (mut order, width, mut written) = (Vec::from_iter(0..crops.len()), size.x as usize, 0);
        let blank = |lines: u32| io::repeat(0).take(4 * u64::from(lines) * u64::from(size.x));
        order.sort_by_key(|&index| layout.corners[index].y);
        for row in order.chunk_by(|&a, &b| layout.corners[a].y == layout.corners[b].y) {
            let top = layout.corners[row[0]].y;
            let height = row.iter().map(|&index| sizes[index].y).max().unwrap_or(0) + 2 * self.packing.extrusion;
            let mut band = vec![[0u8; 4]; width * height as usize];
            for &index in row {
                // Whole frames are in order, so each is drawn when its turn comes.
                let mut frame =
                    cropped.get(index).map_or_else(|| next().map(Cow::Owned), |frame| Ok(Cow::Borrowed(frame)))?;
                if self.packing.extrusion > 0 {
                    frame = Cow::Owned(extruded(&frame, self.packing.extrusion));
                }
                for (line, pixels) in band.chunks_mut(width).zip(frame.pixels.chunks(frame.width as usize)) {
                    line[layout.corners[index].x as usize..][..pixels.len()].copy_from_slice(pixels);
                }
            }
            io::copy(&mut blank(top - written).chain(band.as_flattened()), &mut rows).map_err(failed)?;
            written = top + height;
        }
        io::copy(&mut blank(size.y - written), &mut rows).map_err(failed)?;
        rows.finish().and_then(|()| png.finish()).map_err(|error| failed(error.into()))?;

        let (image, atlas) = (self.image.finish()?, self.atlas.holding(format!("{atlas:#}\n").as_bytes())?);
        image.publish().and_then(|()| atlas.publish())?;
        Ok(format!("{} ({}x{}) and {}", self.paths[0].display(), size.x, size.y, self.paths[1].display()))
    }
}
