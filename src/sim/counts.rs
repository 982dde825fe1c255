//! How many particles were born, died and were refused, and why.

use super::limits::MAX_EVENTS;
use crate::effect::matter::{AREA, EXTENT, MAX_MATTER};

/// Particles, since the last restart. Always `born == died + live`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub born: u64,
    pub died: u64,
    /// Turned away by the capacity or a queue, not by an effect's own caps.
    pub refused: u64,
    /// Those of them that the limit on a step's triggers turned away, and the limit on running emitters.
    pub refused_triggers: u64,
    pub refused_starts: u64,
    /// Those that the limit on matter turned away, and those that found no room to be born in.
    pub refused_matter: u64,
    pub refused_room: u64,
    /// Segments that the capacity cut from trails and beams.
    pub refused_segments: u64,
    pub live: u64,
    /// The matter among them.
    pub matter: u64,
    pub peak: u64,
    /// Those of trails and beams that are alive. They take capacity, but are not particles.
    pub segments: u64,
}

impl Counts {
    pub(super) fn refuse_starts(&mut self, particles: u64) {
        self.refused += particles;
        self.refused_starts += particles;
    }

    pub(super) fn refuse_for_room(&mut self, particles: u64) {
        self.refused += particles;
        self.refused_room += particles;
    }

    /// A sentence for each reason for which particles were refused.
    pub fn refusals(&self, capacity: usize) -> impl Iterator<Item = String> {
        let cut = Some(self.refused_segments).filter(|&count| count > 0).map(|count| {
            format!("{count} segments were cut from trails and beams; the capacity is {capacity}, which --max-particles raises")
        });
        let causes = [
            (
                self.refused
                    - self.refused_triggers
                    - self.refused_starts
                    - self.refused_matter
                    - self.refused_room
                    - self.refused_segments,
                format!("the capacity is {capacity}, which --max-particles raises"),
            ),
            (
                self.refused_triggers,
                format!("a step takes at most {MAX_EVENTS} triggers, so spread the lives or lower the chance"),
            ),
            (
                self.refused_starts,
                "too many emitters were running at once, a limit that grows with --max-particles".into(),
            ),
            (self.refused_matter, format!("there can be at most {MAX_MATTER} particles of matter")),
            (
                self.refused_room,
                format!(
                    "matter needs {AREA} px² of room for each, within {EXTENT} px of the origin, so give it a larger shape, more speed or more time"
                ),
            ),
        ];
        causes
            .into_iter()
            .filter(|cause| cause.0 > 0)
            .map(|(count, cause)| format!("{count} particles were refused; {cause}"))
            .chain(cut)
    }
}
