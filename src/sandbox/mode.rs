//! What controls the simulation: the person, a replay, a rewind or a comparison of thread counts.

use super::playback::rewind::Rewind;
use super::playback::sweep::Sweep;
use crate::format::recording::Ending;
use crate::workers::Frame;

#[derive(Default)]
pub(crate) enum Mode {
    /// The person is playing.
    #[default]
    Play,
    /// A recording plays until it reaches its end. A recording that was cut short has no `Ending`.
    Replay(Option<Ending>),
    /// The past is shown until the person releases the key or the bar.
    Rewind(Box<Rewind>),
    /// The simulation waits while thread counts are compared. The second field is the mode to go back to.
    Sweep(Box<Sweep>, Box<Self>),
}

impl Mode {
    /// Ends a replay if `frame` is its last, and says how it went.
    pub fn end_replay(&mut self, frame: &Frame<'_>) -> Option<String> {
        let Self::Replay(ending) = &*self else { return None };
        let is_last_frame = frame.report.script_over && frame.report.paused;
        if !is_last_frame {
            return None;
        }
        let hashes = frame.hashes();
        let agreement = match ending {
            Some(ending) => ending.difference(hashes).unwrap_or_else(|| "as recorded".into()),
            None => "of a recording that was cut short".into(),
        };
        *self = Self::Play;
        Some(format!("state hash {} at step {}, {agreement}", hashes.state, frame.step()))
    }
}
