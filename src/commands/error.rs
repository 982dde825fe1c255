//! Why a command failed. Each message says what went wrong and, where it can, what to do.

use crate::format::LoadError;
use crate::format::guard::WriteError;
use crate::gpu::device::GpuError;
use crate::platform::interrupt::Interrupted;
use crate::workers::SimError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Sim(#[from] SimError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    /// The arguments make sense, but what they ask for cannot be made.
    #[error("{0}")]
    Impossible(String),
    /// The arguments do not go together.
    #[error("{0}")]
    Usage(String),
    #[error("cannot open a window: {0}")]
    Window(String),
    #[error("cannot write to standard output: {0}")]
    Output(std::io::Error),
    #[error("the hashes differ, so the runs did not do the same work; this is a bug in sparkbox")]
    HashesDiffer,
    #[error("the replay was not the run that was recorded, so the file has been changed or damaged")]
    OtherRun,
}

impl Error {
    /// Whether the arguments are at fault, and not the files or the machine.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Write(WriteError::Refused(refusal)) => !refusal.needs_only_force(),
            other => matches!(other, Self::Usage(_)),
        }
    }
}
