//! Takes in the new effects that the shares of a step have triggered.

use crate::sim::counts::Counts;
use crate::sim::limits::{MAX_CHANGES, MAX_EVENTS};
use crate::sim::plan::{Output, TriggerEvent};

pub(in crate::sim) struct Intake<'a> {
    events: &'a mut Vec<TriggerEvent>,
    /// They come after all triggers.
    changes: &'a mut Vec<TriggerEvent>,
    counts: &'a mut Counts,
    unborn: u32,
}

impl<'a> Intake<'a> {
    pub(super) fn new(
        events: &'a mut Vec<TriggerEvent>,
        changes: &'a mut Vec<TriggerEvent>,
        counts: &'a mut Counts,
    ) -> Self {
        Self { events, changes, counts, unborn: 0 }
    }

    /// Outputs must come in the order of their shares, so that the same events are kept wherever the list was cut.
    pub fn take(&mut self, output: &Output) {
        let refused = output.refused
            + append(self.events, &output.events, MAX_EVENTS)
            + append(self.changes, &output.changes, MAX_CHANGES);
        self.counts.refuse_triggers(refused);
        self.unborn += output.unborn;
    }

    /// Returns how many births were admitted, and then drew no life or found no room.
    pub fn close(self) -> u32 {
        let refused = append(self.events, self.changes, MAX_EVENTS);
        self.counts.refuse_triggers(refused);
        self.changes.clear();
        self.unborn
    }
}

/// Appends `events` until the `list` has `most`. Returns how many particles the remaining events would have started.
fn append(list: &mut Vec<TriggerEvent>, events: &[TriggerEvent], most: usize) -> u64 {
    let (kept, turned_away) = events.split_at(events.len().min(most - list.len()));
    list.extend_from_slice(kept);
    turned_away.iter().map(|event| u64::from(event.burst_size)).sum()
}
