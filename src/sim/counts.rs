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
    /// The part of `refused` that is due to the limit on a step's triggers.
    pub refused_triggers: u64,
    /// The part that is due to the limit on running emitters.
    pub refused_starts: u64,
    /// The part that is due to the limit on matter.
    pub refused_matter: u64,
    /// The part that is matter which found no room to be born in.
    pub refused_room: u64,
    /// Segments that the capacity cut from trails and beams.
    pub refused_segments: u64,
    pub live: u64,
    /// The live particles that are matter.
    pub matter: u64,
    pub peak: u64,
    /// The live segments of trails and beams. They take capacity, but are not particles.
    pub segments: u64,
}

impl Counts {
    pub(super) fn refuse_triggers(&mut self, particles: u64) {
        self.refused += particles;
        self.refused_triggers += particles;
    }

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
        let cut = (self.refused_segments > 0).then(|| {
            let count = self.refused_segments;
            format!("{count} segments were cut from trails and beams; the capacity is {capacity}, which --max-particles raises")
        });
        let refused_for_capacity = self.refused
            - self.refused_triggers
            - self.refused_starts
            - self.refused_matter
            - self.refused_room
            - self.refused_segments;
        let causes = [
            (refused_for_capacity, format!("the capacity is {capacity}, which --max-particles raises")),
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
            .filter(|&(count, _)| count > 0)
            .map(|(count, cause)| format!("{count} particles were refused; {cause}"))
            .chain(cut)
    }
}
