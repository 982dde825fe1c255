//! Takes in the new effects that the shares of a step have triggered.

use crate::sim::counts::Counts;
use crate::sim::limits::MAX_EVENTS;
use crate::sim::plan::{Output, TriggerEvent};

pub(in crate::sim) struct Intake<'a> {
    events: &'a mut Vec<TriggerEvent>,
    counts: &'a mut Counts,
    /// Births that were admitted, and then drew no life or found no room.
    pub unborn: u32,
}

impl<'a> Intake<'a> {
    pub(super) fn new(events: &'a mut Vec<TriggerEvent>, counts: &'a mut Counts) -> Self {
        Self { events, counts, unborn: 0 }
    }

    /// Outputs must come in the order of their shares, so that the same events are kept wherever the list was cut.
    pub fn take(&mut self, output: &Output) {
        let room = MAX_EVENTS - self.events.len();
        let (kept, turned_away) = output.events.split_at(output.events.len().min(room));
        self.events.extend_from_slice(kept);
        let refused = output.refused + turned_away.iter().map(|event| u64::from(event.burst_size)).sum::<u64>();
        self.counts.refused += refused;
        self.counts.refused_triggers += refused;
        self.unborn += output.unborn;
    }
}
