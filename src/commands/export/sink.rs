//! What every form of output does.

use super::frames::{FrameSpec, NextFrame};
use crate::commands::error::Error;

/// A sink checks its paths when it is made. A file gets its final name only once it is complete.
pub(super) trait FrameSink {
    /// Returns the names of what was written.
    fn write(self: Box<Self>, frame_spec: &FrameSpec, next: &mut NextFrame<'_>) -> Result<String, Error>;
}
