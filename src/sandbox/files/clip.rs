//! Saves the last ten seconds as an animation, on a thread of its own.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

use crate::commands::error::Error;
use crate::commands::export::Form;
use crate::commands::export::clip::{self, Clip};
use crate::draw::Picture;
use crate::format::files;
use crate::workers::{HistoryCopy, SimError};

pub(crate) struct ClipWriter {
    thread: JoinHandle<Result<PathBuf, Error>>,
    /// Relaxed ordering is enough, because the value is only displayed.
    percent: Arc<AtomicU64>,
}

impl ClipWriter {
    /// Writes the first `sparkbox-N.gif` or `.apng` that the current folder lacks, up to the `last_step`.
    pub fn start(past: HistoryCopy, last_step: u64, picture: Picture, form: Form) -> Result<Self, Error> {
        let extension = if form == Form::Gif { "gif" } else { "apng" };
        let path = files::first_unused(|number| format!("sparkbox-{number}.{extension}").into());
        let percent = Arc::new(AtomicU64::new(0));
        let shared_percent = percent.clone();
        let thread = std::thread::Builder::new().name("clip".into()).spawn(move || {
            let progress = |done, total| shared_percent.store(100 * done / total, Ordering::Relaxed);
            clip::write(&Clip { past, last_step, picture, form }, &path, progress).map(|()| path)
        });
        Ok(Self { thread: thread.map_err(SimError::Spawn)?, percent })
    }

    pub fn percent(&self) -> u64 {
        self.percent.load(Ordering::Relaxed)
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until the clip is written, and returns its path.
    pub fn finish(self) -> Result<PathBuf, Error> {
        self.thread.join().map_err(|_| SimError::WorkerFailed)?
    }
}
