//! A sprite sheet, written a row of frames at a time, and its atlas in TexturePacker's hash layout.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::PathBuf;

use glam::UVec2;
use serde_json::{Value, json};

use super::frames::{FrameSpec, NextFrame};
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

const BYTES_PER_PIXEL: u64 = 4;

pub(super) struct Sheet {
    image: Draft,
    atlas: Draft,
    image_path: PathBuf,
    atlas_path: PathBuf,
    premultiplied: bool,
    packing: Packing,
    trims: bool,
    is_mirrored: bool,
    /// What the name of each animation ends in.
    suffixes: Vec<String>,
}

impl Sheet {
    pub fn new(request: &ExportRequest, count: u64, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let options = &request.options;
        let packing = Packing::of(options);
        // Refuse a sheet that is too large before drawing. A frame whose size is not known yet has at least one pixel.
        let known_size = if options.trim { None } else { options.size };
        packing.grid(count, known_size.unwrap_or(UVec2::ONE))?;
        if options.trim && request.background != Background::Transparent {
            warnings.push("--trim finds nothing to crop, since the background is not transparent".into());
        }
        let path = &options.output;
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            let error = io::Error::other("that is a folder; name the sheet, as in boom.png");
            return Err(WriteError::Io(path.clone(), error).into());
        }
        let paths: [PathBuf; 2] = request.first_outputs().try_into().expect("a sheet has a picture and an atlas");
        request.guard.check(&paths)?;
        let [image_path, atlas_path] = paths;
        let image = Draft::create(&image_path, &request.guard)?;
        let atlas = Draft::create(&atlas_path, &request.guard)?;
        Ok(Self {
            image,
            atlas,
            image_path,
            atlas_path,
            premultiplied: options.alpha == Alpha::Premultiplied,
            packing,
            trims: options.trim,
            is_mirrored: options.mirror,
            suffixes: match options.directions {
                Some(_) => options.direction_angles().map(|turn| format!("_{turn:.0}")).collect(),
                None => vec![String::new()],
            },
        })
    }

    /// A trimmed sheet cannot be laid out before its last frame is drawn, so they are all kept.
    fn crop_all(&self, crops: &mut [Crop], next: &mut NextFrame<'_>) -> Result<Vec<Image>, Error> {
        let count = crops.len();
        let mut pixels_left = MAX_SHEET_SIDE.pow(2);
        let mut cropped = Vec::new();
        for crop in crops {
            let frame = next()?;
            *crop = Crop::of(&frame);
            pixels_left = pixels_left
                .checked_sub(crop.size.element_product())
                .ok_or_else(|| self.packing.too_large(&format!("{count} trimmed frames")))?;
            cropped.push(crop.cut_from(&frame));
        }
        Ok(cropped)
    }

    fn atlas(&self, frame_spec: &FrameSpec, layout: &Layout, crops: &[Crop]) -> Value {
        let name = self.image_path.file_stem().unwrap_or_default().to_string_lossy();
        let file = self.image_path.file_name().unwrap_or_default().to_string_lossy();
        let count = frame_spec.count / self.suffixes.len() as u64;
        let animation = |suffix| {
            let frames =
                (0..count).map(|index| format!("{name}{suffix}_{index:0digits$}.png", digits = digits_for(count)));
            (format!("{name}{suffix}"), frames.collect::<Vec<_>>())
        };
        let animations: Vec<_> = self.suffixes.iter().map(animation).collect();
        let names = animations.iter().flat_map(|(_, frames)| frames.iter().cloned());
        // The effect's origin, as a share of the frame from its top left.
        let flip = glam::DVec2::new(if self.is_mirrored { 1.0 } else { -1.0 }, 1.0);
        let origin = (frame_spec.region.centre / frame_spec.region.extent).as_dvec2() * flip + 0.5;
        let to_four_decimals = |value: f64| (value * 1e4).round() / 1e4;
        let origin = json!({ "x": to_four_decimals(origin.x), "y": to_four_decimals(origin.y) });
        let frame = |(at, Crop { corner, size }): (&UVec2, &Crop)| {
            let at = at + self.packing.extrusion;
            json!({
                "frame": { "x": at.x, "y": at.y, "w": size.x, "h": size.y },
                "rotated": false,
                "trimmed": *size != frame_spec.size,
                "spriteSourceSize": { "x": corner.x, "y": corner.y, "w": size.x, "h": size.y },
                "sourceSize": { "w": frame_spec.size.x, "h": frame_spec.size.y },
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
                "size": { "w": layout.size.x, "h": layout.size.y },
                "scale": "1",
                "frameRate": frame_spec.fps,
                "premultipliedAlpha": self.premultiplied,
            },
        })
    }

    /// Streams the PNG, so that only one row of frames is in memory. `cropped` is empty unless the sheet is trimmed.
    fn write_image(
        &mut self,
        layout: &Layout,
        sizes: &[UVec2],
        cropped: &[Image],
        next: &mut NextFrame<'_>,
    ) -> Result<(), Error> {
        let Layout { size, corners } = layout;
        let extrusion = self.packing.extrusion;
        let failed = |error: io::Error| WriteError::Io(self.image_path.clone(), error);
        let encoder = png_encoder(&mut self.image, (*size).into(), Some(EXPORT_NOTE)).map_err(failed)?;
        let mut png = encoder.write_header().map_err(|error| failed(error.into()))?;
        let mut stream = png.stream_writer().map_err(|error| failed(error.into()))?;

        let width = size.x as usize;
        let blank = |lines: u32| io::repeat(0).take(BYTES_PER_PIXEL * u64::from(lines) * u64::from(size.x));
        let mut top_to_bottom = Vec::from_iter(0..sizes.len());
        top_to_bottom.sort_by_key(|&index| corners[index].y);
        let mut lines_written = 0;
        for row in top_to_bottom.chunk_by(|&a, &b| corners[a].y == corners[b].y) {
            let top = corners[row[0]].y;
            let height = row.iter().map(|&index| sizes[index].y).max().unwrap_or(0) + 2 * extrusion;
            let mut band = vec![[0u8; 4]; width * height as usize];
            for &index in row {
                let mut frame = match cropped.get(index) {
                    Some(frame) => Cow::Borrowed(frame),
                    // Whole frames are laid out in order, so each is drawn when its turn comes.
                    None => Cow::Owned(next()?),
                };
                if extrusion > 0 {
                    frame = Cow::Owned(extruded(&frame, extrusion));
                }
                for (line, pixels) in band.chunks_mut(width).zip(frame.pixels.chunks(frame.width as usize)) {
                    line[corners[index].x as usize..][..pixels.len()].copy_from_slice(pixels);
                }
            }
            io::copy(&mut blank(top - lines_written).chain(band.as_flattened()), &mut stream).map_err(failed)?;
            lines_written = top + height;
        }
        io::copy(&mut blank(size.y - lines_written), &mut stream).map_err(failed)?;
        stream.finish().map_err(|error| failed(error.into()))?;
        png.finish().map_err(|error| failed(error.into()))?;
        Ok(())
    }
}

impl FrameSink for Sheet {
    fn write(mut self: Box<Self>, frame_spec: &FrameSpec, next: &mut NextFrame<'_>) -> Result<String, Error> {
        let mut crops = vec![Crop { corner: UVec2::ZERO, size: frame_spec.size }; frame_spec.count as usize];
        let cropped = if self.trims { self.crop_all(&mut crops, next)? } else { Vec::new() };
        let sizes: Vec<_> = crops.iter().map(|crop| crop.size).collect();
        let layout = if self.trims {
            self.packing.shelves(&sizes)?
        } else {
            self.packing.grid(frame_spec.count, frame_spec.size)?
        };
        let json = self.atlas(frame_spec, &layout, &crops);
        self.write_image(&layout, &sizes, &cropped, next)?;

        // Both files are complete before either gets its final name.
        let image = self.image.finish()?;
        let atlas = self.atlas.finish_with(format!("{json:#}\n").as_bytes())?;
        image.publish()?;
        atlas.publish()?;
        let size = layout.size;
        Ok(format!("{} ({}x{}) and {}", self.image_path.display(), size.x, size.y, self.atlas_path.display()))
    }
}
