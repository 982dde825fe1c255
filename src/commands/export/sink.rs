//! What every form of output does.

use super::film::{Frames, Shots};
use crate::commands::error::Error;

/// Making one checks its paths; nothing has a final name until it is whole.
pub(super) trait FrameSink {
    /// Returns the names of what was written.
    fn write(self: Box<Self>, shots: &Shots, next: &mut Frames<'_>) -> Result<String, Error>;
}
