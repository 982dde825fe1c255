//! Who has the simulation.

use super::playback::rewind::Rewind;
use super::playback::sweep::Sweep;
use crate::format::recording::Ending;
use crate::workers::Frame;

#[derive(Default)]
pub(crate) enum Mode {
    /// The person.
    #[default]
    Play,
    /// A recording, until it reaches its end. One that was cut short has no ending.
    Replay(Option<Ending>),
    /// The past, until the person lets go.
    Rewind(Box<Rewind>),
    /// Nobody: it waits while thread counts are compared, and then goes back to the other mode.
    Sweep(Box<Sweep>, Box<Self>),
}

impl Mode {
    /// Ends a replay if `frame` is its last, and says how it went.
    pub fn end_replay(&mut self, frame: &Frame<'_>) -> Option<String> {
        let (Self::Replay(ending), true) = (&*self, frame.report.script_over && frame.report.paused) else {
            return None;
        };
        let hashes = frame.hashes();
        let agreement = match ending {
            Some(ending) => ending.difference(hashes).unwrap_or_else(|| "as recorded".into()),
            None => "of a recording that was cut short".into(),
        };
        *self = Self::Play;
        Some(format!("state hash {} at step {}, {agreement}", hashes.state, frame.step()))
    }
}
