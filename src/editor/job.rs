//! Slow work on a thread of its own.

use std::thread::JoinHandle;

use crate::commands::error::Error;
use crate::format::guard::WriteError;
use crate::platform::interrupt::Interrupt;

/// Dropping the job cancels the work, and waits for its thread.
pub(super) struct BackgroundJob<T> {
    thread: Option<JoinHandle<Result<T, Error>>>,
    pub cancel: Interrupt,
}

impl<T: Send + 'static> BackgroundJob<T> {
    pub fn start(work: impl FnOnce(&Interrupt) -> Result<T, Error> + Send + 'static) -> Result<Self, String> {
        let cancel = Interrupt::default();
        let interrupt = cancel.clone();
        let thread = std::thread::Builder::new().name("export".into()).spawn(move || work(&interrupt));
        Ok(Self { thread: Some(thread.map_err(|error| error.to_string())?), cancel })
    }

    /// The result, once the work has ended.
    pub fn outcome(&mut self) -> Option<Result<T, String>> {
        Some(match self.thread.take_if(|thread| thread.is_finished())?.join() {
            Ok(Err(Error::Write(WriteError::Refused(refusal)))) if refusal.needs_only_force() => {
                Err(format!("{}; tick Replace existing files", refusal.reasons()))
            }
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err("the export failed; this is a bug in sparkbox".into()),
        })
    }
}

impl<T> Drop for BackgroundJob<T> {
    fn drop(&mut self) {
        self.cancel.raise();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
