//! Edits of matter, to and from a recording's entries.

use std::sync::Arc;

use glam::Vec2;

use super::entry::{Event, RunKeys};
use crate::effect::matter::Matter;
use crate::effect::parts::FAR;
use crate::format::matter::{MatterDecoder, encode, names_of, parts_named};
use crate::sim::EffectId;
use crate::sim::command::{Dab, ItemId, MatterCopy, MatterEdit, MatterRun, PromisedMatter};
use crate::world::matter::{MAX_FILL_POINTS, MAX_FILLS};

/// `None` for an edit that did nothing.
pub(super) fn event_of(edit: &MatterEdit) -> Option<Event> {
    let brush = |effect, dab: &Dab| Event::Brush { effect, ends: dab.ends.map(Into::into), radius: dab.radius };
    let keys = |run: &MatterRun| RunKeys {
        effect: run.effect.0,
        emitter: run.emitter,
        material: run.material.name().into(),
        count: run.rows.count(),
        parts: names_of(run.rows.parts),
        data: encode(&run.rows),
    };
    match edit {
        MatterEdit::Paint(effect, dab) => Some(brush(Some(effect.0), dab)),
        MatterEdit::Erase(dab) => Some(brush(None, dab)),
        MatterEdit::Replace(promised) => promised.get().map(|MatterCopy { runs, fills, played }| Event::Matter {
            runs: runs.iter().map(keys).collect(),
            fills: fills
                .iter()
                .map(|(effect, points)| (effect.0, points.iter().map(Vec2::to_array).collect()))
                .collect(),
            played: played.iter().map(|(id, steps)| (id.0, *steps)).collect(),
        }),
    }
}

fn is_near(point: &[f32; 2]) -> bool {
    point.iter().all(|axis| axis.abs() <= FAR)
}

pub(super) fn brush(effect: Option<u8>, ends: [[f32; 2]; 2], radius: f32) -> Result<MatterEdit, String> {
    if !ends.iter().all(is_near) || !(0.0..=Dab::LARGEST_RADIUS).contains(&radius) {
        return Err(format!(
            "a brush must be within {FAR} px of the origin, with a radius of at most {}",
            Dab::LARGEST_RADIUS
        ));
    }
    let dab = Dab { ends: ends.map(Into::into), radius };
    Ok(effect.map_or(MatterEdit::Erase(dab), |effect| MatterEdit::Paint(EffectId(effect), dab)))
}

pub(super) fn replacement(
    runs: Vec<RunKeys>,
    fills: Vec<(u8, Vec<[f32; 2]>)>,
    mut played: Vec<(u32, u32)>,
) -> Result<MatterEdit, String> {
    let is_polygon = |points: &[[f32; 2]]| (3..=MAX_FILL_POINTS).contains(&points.len()) && points.iter().all(is_near);
    if fills.len() > MAX_FILLS || !fills.iter().all(|(_, points)| is_polygon(points)) {
        return Err("its fills are past a world's limits".into());
    }
    let mut decoder = MatterDecoder::default();
    let run = |keys: RunKeys| {
        let material = Matter::ALL.iter().find(|material| material.name() == keys.material);
        let rows = decoder.decode(&keys.data, keys.count, parts_named(keys.parts.iter().map(String::as_str))?)?;
        Ok(MatterRun {
            effect: EffectId(keys.effect),
            emitter: keys.emitter,
            material: *material.ok_or("its material is unknown")?,
            rows: Arc::new(rows),
        })
    };
    played.sort_unstable();
    Ok(MatterEdit::Replace(PromisedMatter::ready(MatterCopy {
        runs: runs.into_iter().map(run).collect::<Result<_, String>>()?,
        fills: fills
            .into_iter()
            .map(|(id, points)| (EffectId(id), points.into_iter().map(Vec2::from).collect()))
            .collect(),
        played: played.into_iter().map(|(id, steps)| (ItemId(id), steps)).collect(),
    })))
}
