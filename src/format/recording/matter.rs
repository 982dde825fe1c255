//! Edits of matter, to and from a recording's entries.

use std::sync::Arc;

use glam::Vec2;

use super::entry::{Event, FillKeys, RunKeys};
use crate::effect::matter::{MAX_MATERIALS, MaterialId, Matter, TEMPERATURES};
use crate::effect::parts::FAR;
use crate::format::matter::{MatterDecoder, encode, names_of, parts_named};
use crate::sim::command::{
    BrushStroke, EffectId, ItemId, MatterCopy, MatterEdit, MatterRun, MatterSource, PromisedMatter,
};
use crate::world::body::BodyPose;
use crate::world::matter::{MAX_FILL_POINTS, MAX_FILLS};

/// `None` for an edit that did nothing.
pub(super) fn event_of(edit: &MatterEdit) -> Option<Event> {
    let brush = |matter_source: Option<&MatterSource>, dab: &BrushStroke| Event::Brush {
        effect: matter_source.map(|matter_source| matter_source.effect.byte()),
        material: matter_source.and_then(|matter_source| matter_source.material).map(|material| material.0),
        ends: dab.ends.map(Into::into),
        radius: dab.radius,
    };
    let run = |run: &MatterRun| RunKeys {
        effect: run.effect.byte(),
        emitter: run.emitter,
        material: run.material.name().into(),
        count: run.rows.count(),
        parts: names_of(run.rows.parts),
        data: encode(&run.rows),
    };
    let fill = |(matter_source, points): &(MatterSource, Arc<[Vec2]>)| FillKeys {
        effect: matter_source.effect.byte(),
        material: matter_source.material.unwrap_or_default().0,
        temperature: matter_source.temperature,
        points: points.iter().map(Vec2::to_array).collect(),
    };
    match edit {
        MatterEdit::Paint(matter_source, dab) => Some(brush(Some(matter_source), dab)),
        MatterEdit::Erase(dab) => Some(brush(None, dab)),
        MatterEdit::Replace(promised) => promised.get().map(|copy| Event::Matter {
            runs: copy.runs.iter().map(run).collect(),
            fills: copy.fills.iter().map(fill).collect(),
            played: copy.played.iter().map(|(id, steps)| (id.0, *steps)).collect(),
            bodies: copy.bodies.iter().map(|(id, pose)| (id.0, pose.to_array())).collect(),
        }),
    }
}

pub(super) fn are_in_range(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= FAR)
}

fn matter_source(effect: u8, material: Option<u8>, temperature: Option<f32>) -> Result<MatterSource, String> {
    let is_material = material.is_none_or(|material| usize::from(material) < MAX_MATERIALS);
    if !is_material || temperature.is_some_and(|temperature| !TEMPERATURES.contains(&temperature)) {
        return Err("its material or its temperature is past a world's limits".into());
    }
    Ok(MatterSource { effect: EffectId::of_byte(effect), material: material.map(MaterialId), temperature })
}

pub(super) fn brush(
    effect: Option<u8>,
    material: Option<u8>,
    ends: [[f32; 2]; 2],
    radius: f32,
) -> Result<MatterEdit, String> {
    if !are_in_range(ends.as_flattened()) || !(0.0..=BrushStroke::LARGEST_RADIUS).contains(&radius) {
        return Err(format!(
            "a brush must be within {FAR} px of the origin, with a radius of at most {}",
            BrushStroke::LARGEST_RADIUS
        ));
    }
    let dab = BrushStroke { ends: ends.map(Into::into), radius };
    match effect {
        Some(effect) => Ok(MatterEdit::Paint(matter_source(effect, material, None)?, dab)),
        None => Ok(MatterEdit::Erase(dab)),
    }
}

pub(super) fn replacement(
    runs: Vec<RunKeys>,
    fills: Vec<FillKeys>,
    mut played: Vec<(u32, u32)>,
    mut bodies: Vec<(u32, [f32; 6])>,
) -> Result<MatterEdit, String> {
    let is_polygon =
        |points: &[[f32; 2]]| (3..=MAX_FILL_POINTS).contains(&points.len()) && are_in_range(points.as_flattened());
    if fills.len() > MAX_FILLS || !fills.iter().all(|fill| is_polygon(&fill.points)) {
        return Err("its fills are past a world's limits".into());
    }
    if !bodies.iter().all(|(_, pose)| are_in_range(pose)) {
        return Err("its bodies are past a world's limits".into());
    }
    let mut decoder = MatterDecoder::default();
    let run = |keys: RunKeys| {
        let material = Matter::ALL.iter().find(|material| material.name() == keys.material);
        let rows = decoder.decode(&keys.data, keys.count, parts_named(keys.parts.iter().map(String::as_str))?)?;
        Ok(MatterRun {
            effect: EffectId::of_byte(keys.effect),
            emitter: keys.emitter,
            material: *material.ok_or("its material is unknown")?,
            rows: Arc::new(rows),
        })
    };
    let fill = |keys: FillKeys| {
        let points = keys.points.into_iter().map(Vec2::from).collect();
        Ok((matter_source(keys.effect, Some(keys.material), keys.temperature)?, points))
    };
    played.sort_unstable();
    bodies.sort_unstable_by_key(|(id, _)| *id);
    Ok(MatterEdit::Replace(PromisedMatter::ready(MatterCopy {
        runs: runs.into_iter().map(run).collect::<Result<_, String>>()?,
        fills: fills.into_iter().map(fill).collect::<Result<_, String>>()?,
        played: played.into_iter().map(|(id, steps)| (ItemId(id), steps)).collect(),
        bodies: bodies.into_iter().map(|(id, pose)| (ItemId(id), BodyPose::from_array(pose))).collect(),
    })))
}
