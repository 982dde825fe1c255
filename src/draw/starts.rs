//! In a game, each start of an effect has a record. A record can hide its rows of the list, turn their hue, and move
//! them between steps.

use glam::Vec3;

use super::hue;
use super::source::Plane;
use crate::sim::{Record, RecordId, Run, SimdLevel, Stage};

#[derive(Clone, Copy)]
pub(crate) struct StartRecords<'a> {
    records: &'a [Record],
    /// A bit for each layer that is shown.
    layers: u32,
    /// Every start is shown, in its own hue, and none has been moved since the last step.
    changes_no_row: bool,
}

impl<'a> StartRecords<'a> {
    pub fn new(records: &'a [Record], layers: u32) -> Self {
        let starts = Self { records, layers, changes_no_row: false };
        let changes_nothing = |record: &Record| starts.shows(record) && record.hue == 0.0 && lag(record) == Vec3::ZERO;
        let mut in_use = records.iter().filter(|record| record.stage != Stage::Over);
        Self { changes_no_row: in_use.all(changes_nothing), ..starts }
    }

    fn of_word(&self, word: u32) -> &Record {
        &self.records[usize::from(RecordId::of_word(word).0)]
    }

    fn shows(&self, record: &Record) -> bool {
        record.is_alive() && self.layers >> record.layer & 1 == 1
    }

    /// Whether any row with one of these `records` is shown.
    pub(super) fn shows_any(&self, records: &[u32]) -> bool {
        self.changes_no_row || records.iter().any(|&word| self.shows(self.of_word(word)))
    }

    pub(super) fn find_floors(&self, run: &Run, records: &[u32], floors: &mut Plane) {
        if let Some(floor) = &run.kind.emitter.floor {
            for (height, &word) in floors.iter_mut().zip(records) {
                *height = self.of_word(word).floor_at(floor.y);
            }
        }
    }

    /// Applies the `records` to the rows of a `run`, and notes each row's hue. A hidden row becomes transparent.
    pub(super) fn apply(&self, simd: SimdLevel, run: &Run, records: &[u32], rows: Rows<'_>) {
        if self.changes_no_row {
            return;
        }
        let can_be_carried = run.kind.emitter.matter.is_none();
        for (row, &word) in records.iter().enumerate() {
            let record = self.of_word(word);
            let is_shown = self.shows(record);
            rows.hues[row] = if is_shown { record.hue } else { 0.0 };
            if !is_shown {
                for channel in rows.colors.iter_mut() {
                    channel[row] = 0.0;
                }
            } else if record.is_attached && can_be_carried {
                for (axis, lag) in rows.positions.iter_mut().zip(lag(record).to_array()) {
                    axis[row] += lag;
                }
            }
        }
        hue::turn_each(simd, rows.hues, records.len(), rows.colors);
    }
}

/// The parts of a chunk that records change.
pub(super) struct Rows<'a> {
    pub positions: &'a mut [Plane],
    pub colors: &'a mut [Plane; 4],
    pub hues: &'a mut Plane,
}

/// How far an attached start has been moved since the last step.
fn lag(record: &Record) -> Vec3 {
    if record.is_attached { record.destination - record.origin } else { Vec3::ZERO }
}
