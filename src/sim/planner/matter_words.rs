//! A run's matter as one list of words, which can be put anywhere without allocating.
//!
//! The list has the number of placed effects that make matter, with the id and the age of each; the number of bodies,
//! with the id and the pose of each; and then each kind, as a header and the words of its [`MatterRows`].

use std::sync::Arc;

use super::Planner;
use crate::effect::matter::Matter;
use crate::sim::column::{Column, Extras};
use crate::sim::command::{EffectId, ItemId, MatterCopy, MatterRun};
use crate::sim::table::Columns;
use crate::world::body::BodyPose;
use crate::world::matter::{MatterRows, Part, Parts};

/// The effect, the emitter, the material, the parts and the count.
const HEADER_WORDS: usize = 5;
const BODY_WORDS: usize = 7;
/// In place of an emitter that an edit has removed.
const NO_EMITTER: u32 = u32::MAX;

/// The columns of [`MatterRows`] with these parts, in order.
pub(super) fn saved_columns(parts: Parts) -> impl Iterator<Item = Column> {
    use Column::*;
    let of_part = |part| -> &'static [Column] {
        match part {
            Part::Birthplace => &Column::ANCHOR,
            Part::Tint => &[Tint],
            Part::Aim => &[Angle, Scale],
            Part::Target => &Column::TARGET,
            Part::Heat => &Column::HEAT,
        }
    };
    [X, Y, VelocityX, VelocityY, Clock, Identity].into_iter().chain(parts.iter().flat_map(of_part).copied())
}

fn parts_of(extras: Extras) -> Parts {
    let is_held = |part: &Part| match part {
        Part::Birthplace => extras.anchor,
        Part::Tint => extras.tint,
        Part::Aim => extras.aim,
        Part::Target => extras.target,
        Part::Heat => extras.heat,
    };
    Part::ALL.into_iter().filter(is_held).collect()
}

/// The matter among some `rows`, which the `planner` describes.
#[derive(Clone, Copy)]
pub(crate) struct MatterWords<'a> {
    pub planner: &'a Planner,
    pub rows: Columns<'a>,
}

impl MatterWords<'_> {
    /// Gives `take` the list, a stretch at a time.
    pub fn write(self, mut take: impl FnMut(&[u32])) {
        let Planner { catalog, stored, world, bodies, .. } = self.planner;
        let places = world.places.iter().filter(|(_, (place, _))| catalog.first_matter_of(place.effect).is_some());
        take(&[places.clone().count() as u32]);
        for (id, (_, steps)) in places {
            take(&[id.0, u32::try_from(*steps).unwrap_or(u32::MAX)]);
        }
        let bodies = bodies.list.iter().filter(|body| body.id != ItemId::CARRIED);
        take(&[bodies.clone().count() as u32]);
        for body in bodies {
            take(&[body.id.0]);
            take(&body.pose.to_array().map(f32::to_bits));
        }
        for pieces in stored.chunk_by(|a, b| a.kind == b.kind) {
            let Some(material) = catalog.material(pieces[0].kind) else { continue };
            let entry = &catalog[pieces[0].kind];
            let emitter = if entry.retired { NO_EMITTER } else { entry.kind.index as u32 };
            let parts = parts_of(pieces[0].extras);
            let count = pieces.iter().map(|piece| piece.len as u32).sum();
            take(&[entry.effect.number.into(), emitter, material as u32, parts.0, count]);
            for column in saved_columns(parts) {
                for piece in pieces {
                    take(self.rows.get(column, piece.row, piece.len));
                }
            }
        }
    }

    pub fn count(self) -> usize {
        let mut count = 0;
        self.write(|words| count += words.len());
        count
    }

    pub fn to_copy(self) -> MatterCopy {
        let mut list = Vec::with_capacity(self.count());
        self.write(|words| list.extend_from_slice(words));
        Self::read(&list)
    }

    /// `list` is one that [`MatterWords::write`] gave.
    pub fn read(list: &[u32]) -> MatterCopy {
        let (played, rest) = list[1..].split_at(2 * list[0] as usize);
        let played = played.as_chunks().0.iter().map(|&[id, steps]| (ItemId(id), steps)).collect();
        let (bodies, mut rest) = rest[1..].split_at(BODY_WORDS * rest[0] as usize);
        let body = |&[id, pose @ ..]: &[u32; BODY_WORDS]| (ItemId(id), BodyPose::from_array(pose.map(f32::from_bits)));
        let bodies = bodies.as_chunks().0.iter().map(body).collect();
        let mut runs = Vec::new();
        while let Some((&[effect, emitter, material, parts, count], after)) = rest.split_first_chunk::<HEADER_WORDS>() {
            let parts = Parts(parts);
            let (words, after) = after.split_at(count as usize * parts.columns());
            runs.push(MatterRun {
                effect: EffectId::numbered(effect as u16),
                emitter: emitter as usize,
                material: Matter::ALL[material as usize],
                rows: Arc::new(MatterRows { parts, words: words.to_vec() }),
            });
            rest = after;
        }
        runs.sort_by_key(|run| (run.effect, run.emitter));
        MatterCopy { runs, fills: Vec::new(), played, bodies }
    }
}
