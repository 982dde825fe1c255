//! Between steps: brings emitters and particles into line with their records, and counts what each record has left.

use glam::Vec3;

use super::StoredRunSlice;
use super::catalog::{Catalog, KindEntry};
use super::emitters::Emitters;
use crate::math::random::Stream;
use crate::sim::buffer::ParticleBuffer;
use crate::sim::column::Column;
use crate::sim::counts::Counts;
use crate::sim::plan::{Start, TriggerEvent};
use crate::sim::record::{Record, RecordId, Records, Stage};
use crate::sim::table::{Columns, ColumnsMut};

/// Rows that are counted at once, if they have one record.
const CENSUS_ROWS: usize = 16;

/// The parts of a planner that records act on.
pub(crate) struct Steering<'a> {
    pub(super) records: &'a mut Records,
    pub(super) catalog: &'a mut Catalog,
    pub(super) emitters: &'a mut Emitters,
    pub(super) stored: &'a mut Vec<StoredRunSlice>,
    pub(super) events: &'a mut Vec<TriggerEvent>,
    pub(super) counts: &'a mut Counts,
}

impl Steering<'_> {
    /// Starts a record's effect in the next step, with random numbers of its own. `None` if there is no room for the
    /// record.
    pub fn start(&mut self, record: Record, stream: Stream) -> Option<RecordId> {
        let id = self.records.insert(record)?;
        self.counts.refuse_starts(self.emitters.start_recorded(id, &record, stream, self.catalog));
        Some(id)
    }

    /// Call it before each step, with the `present` rows. Records reach their destinations in `steps_left`, including this one.
    pub fn follow_records(&mut self, present: &mut ParticleBuffer, steps_left: u32) {
        let mut changes_rows = false;
        self.records.for_each_in_use(|record| {
            let rest = record.destination - record.origin;
            record.travel = rest / steps_left as f32;
            record.origin = if steps_left == 1 { record.destination } else { record.origin + record.travel };
            changes_rows |= record.stage == Stage::Killed || record.is_retargeted || record.carry() != Vec3::ZERO;
        });
        self.emitters.follow(self.records, self.catalog);
        self.update_triggers();
        if changes_rows {
            self.remove_killed(present);
            self.update_rows(present);
            self.records.for_each_in_use(|record| record.is_retargeted = false);
        }
    }

    fn update_triggers(&mut self) {
        let Self { events, records, .. } = self;
        events.retain_mut(|event| {
            let record = &records[event.pose.record];
            event.pose.from += record.carry();
            event.pose.target = record.aim.target.unwrap_or(event.pose.target + record.carry());
            // A stopped start has no more births. But deposits and changes of material are not births, so they still
            // happen.
            let is_birth = matches!(event.start, Start::Trigger(_));
            record.stage == Stage::Playing || (record.stage == Stage::Stopped && !is_birth)
        });
    }

    fn remove_killed(&mut self, present: &mut ParticleBuffer) {
        if self.records.in_use().all(Record::is_alive) {
            return;
        }
        let mut columns = present.arena.write();
        for piece in self.stored.iter_mut() {
            let mut kept = 0;
            for row in piece.rows() {
                let word = |column| columns.as_rows().get(column, row, 1)[0];
                if self.records[RecordId::of_word(word(Column::Record))].is_alive() {
                    copy_row(&mut columns, piece, row, piece.row + kept);
                    kept += 1;
                } else if piece.extras.owner {
                    self.emitters.count_out(word(Column::Owner));
                }
            }
            let removed = (piece.len - kept) as u64;
            piece.len = kept;
            if !piece.is_ribbon {
                self.counts.live -= removed;
                self.counts.died += removed;
            }
            if self.catalog.material(piece.kind).is_some() {
                self.counts.matter -= removed;
            }
        }
        self.stored.retain(|piece| piece.len > 0);
    }

    /// Moves the particles of attached starts, and gives those of retargeted ones their target. Matter lies in the
    /// world, and stays.
    fn update_rows(&mut self, present: &mut ParticleBuffer) {
        for piece in self.stored.iter_mut() {
            let entry = &mut self.catalog[piece.kind];
            if entry.kind.emitter.matter.is_some() {
                continue;
            }
            if !piece.extras.depth && leaves_plane(piece, present.arena.read(), self.records) {
                present.add_depth(piece.rows(), piece.is_ribbon);
                piece.extras.depth = true;
                entry.extras.depth = true;
            }
            update_piece(piece, entry, present.arena.write(), self.records);
        }
    }

    /// Call it after each step, with the rows that it made. It tells `ended` of each record that has nothing left.
    pub fn take_census(&mut self, present: Columns<'_>, ended: impl FnMut(RecordId, &Record)) {
        let records = &mut *self.records;
        records.for_each_in_use(|record| {
            record.particles = 0;
            record.has_future = false;
        });
        for piece in self.stored.iter() {
            let mut count = |word: u32, rows: usize| {
                let record = &mut records[RecordId::of_word(word)];
                if piece.is_ribbon {
                    record.has_future = true;
                } else {
                    record.particles += rows as u32;
                }
            };
            for words in present.get(Column::Record, piece.row, piece.len).chunks(CENSUS_ROWS) {
                let differences = words.iter().fold(0, |bits, word| bits | (word ^ words[0]));
                if differences == 0 {
                    count(words[0], words.len());
                } else {
                    for &word in words {
                        count(word, 1);
                    }
                }
            }
        }
        let triggered = self.events.iter().map(|event| event.pose.record);
        for id in triggered.chain(self.emitters.running_records()) {
            records[id].has_future = true;
        }
        records.free_ended(ended);
    }
}

fn copy_row(columns: &mut ColumnsMut<'_>, piece: &StoredRunSlice, from: usize, to: usize) {
    if from != to {
        for column in piece.extras.columns(piece.is_ribbon) {
            columns.get_mut(column, to, 1)[0] = columns.as_rows().get(column, from, 1)[0];
        }
    }
}

fn leaves_plane(piece: &StoredRunSlice, columns: Columns<'_>, records: &Records) -> bool {
    columns.get(Column::Record, piece.row, piece.len).iter().any(|&word| {
        let record = &records[RecordId::of_word(word)];
        let seeks_depth = piece.extras.target && record.aim.target.is_some_and(|target| target.z != 0.0);
        record.carry().z != 0.0 || seeks_depth
    })
}

fn update_piece(piece: &StoredRunSlice, entry: &KindEntry, mut columns: ColumnsMut<'_>, records: &Records) {
    let points = [
        (Column::POSITION, true),
        (Column::TAIL, piece.is_ribbon),
        (Column::ANCHOR, piece.extras.anchor && !entry.anchor_drifts),
        (Column::TARGET, piece.extras.target),
    ];
    let mut first = piece.row;
    while first < piece.rows().end {
        let words = columns.as_rows().get(Column::Record, first, piece.rows().end - first);
        let count = words.iter().take_while(|&&word| word == words[0]).count();
        let record = &records[RecordId::of_word(words[0])];
        let carry = record.carry();
        for (point, _) in points.into_iter().filter(|(_, is_held)| *is_held) {
            let fixed = if point == Column::TARGET { record.aim.target } else { None };
            for (axis, column) in point.into_iter().enumerate() {
                let values: &mut [f32] = bytemuck::cast_slice_mut(columns.get_mut(column, first, count));
                if let Some(target) = fixed {
                    values.fill(target[axis]);
                } else if carry[axis] != 0.0 {
                    for value in values {
                        *value += carry[axis];
                    }
                }
            }
        }
        first += count;
    }
}
