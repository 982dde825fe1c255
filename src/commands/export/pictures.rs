//! A PNG for each frame.

use std::fs;
use std::path::PathBuf;

use super::frames::{FrameSpec, NextFrame};
use super::request::ExportRequest;
use super::sink::FrameSink;
use crate::commands::error::Error;
use crate::format::draft::Draft;
use crate::format::files::has_extension;
use crate::format::guard::{Guard, WriteError};
use crate::format::png_writer::write_png;

pub(super) struct Still {
    draft: Draft,
    name: String,
}

impl Still {
    pub fn new(request: &ExportRequest) -> Result<Self, Error> {
        Ok(Self {
            draft: Draft::create(&request.options.output, &request.guard)?,
            name: request.options.output.display().to_string(),
        })
    }
}

impl FrameSink for Still {
    fn write(self: Box<Self>, _: &FrameSpec, next: &mut NextFrame<'_>) -> Result<String, Error> {
        write_png(self.draft, &next()?)?.publish()?;
        Ok(self.name)
    }
}

/// `FOLDER/frame_0000.png` and on or, for a path `NAME.png`, `NAME_0000.png` and on.
pub(super) struct Numbered {
    stem: PathBuf,
    digits: usize,
    guard: Guard,
}

/// Enough digits that `count` frames sort by name.
pub(super) fn digits_for(count: u64) -> usize {
    (count - 1).to_string().len().max(4)
}

impl Numbered {
    pub fn new(request: &ExportRequest, count: u64, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let path = &request.options.output;
        let stem = if has_extension(path, &["png"]) && !path.is_dir() {
            path.with_extension("")
        } else {
            fs::create_dir_all(path).map_err(|error| WriteError::Io(path.clone(), error))?;
            path.join("frame")
        };
        let numbered = Self { stem, digits: digits_for(count), guard: request.guard.clone() };
        request.guard.check((0..count).map(|index| numbered.path(index)))?;
        // This draft is dropped at once. It shows that the folder can be written, before any frame is drawn.
        Draft::create(&numbered.path(0), &request.guard)?;
        if numbered.path(count).exists() {
            warnings
                .push(format!("{} and any after it are left from an earlier export", numbered.path(count).display()));
        }
        Ok(numbered)
    }

    fn path(&self, index: u64) -> PathBuf {
        let mut path = self.stem.clone().into_os_string();
        path.push(format!("_{index:0digits$}.png", digits = self.digits));
        path.into()
    }
}

impl FrameSink for Numbered {
    fn write(self: Box<Self>, frame_spec: &FrameSpec, next: &mut NextFrame<'_>) -> Result<String, Error> {
        for index in 0..frame_spec.count {
            let image = next()?;
            write_png(Draft::create_another(&self.path(index), &self.guard)?, &image)?.publish()?;
        }
        Ok(format!("{} and on", self.path(0).display()))
    }
}
