//! Reads a world's text.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use toml_edit::{Item, TableLike, Value};

use super::FORMAT_WITH_MATTER;
use super::blocks::{self, Cut};
use crate::effect::Effect;
use crate::effect::matter::{AREA, EXTENT, MAX_MATTER};
use crate::effect::schema::Record;
use crate::format::content::WORLD_LISTS;
use crate::format::matter::MatterDecoder;
use crate::format::native::read::{Location, Reader, key_span, tables};
use crate::format::native::values::real;
use crate::format::{Problem, files, materials, presets};
use crate::sim::MAX_LOADED_KINDS;
use crate::world::materials::Materials;
use crate::world::matter::{Fill, Filling, MAX_ALL_FILL_POINTS, MAX_FILL_POINTS, MAX_FILLS};
use crate::world::{
    DamagedBlock, ForceField, MAX_FIELDS, MAX_PLACED_EFFECTS, MAX_PLACES, MAX_SEGMENTS, Mounting, Place, Surface, Wall,
    WallBudget, World,
};

/// Apart from its saved matter.
const MAX_BYTES: usize = 32 << 20;
const MAX_BLOCKS: usize = 4096;
/// The window keeps the rest for its presets.
const MAX_EMITTERS: usize = MAX_LOADED_KINDS * 3 / 4;

/// Finds the effect that a place or a block names.
type EffectSource<'a> = dyn FnMut(&str) -> Result<Arc<Effect>, Problem> + 'a;

pub(crate) fn read(text: &str, effects: &mut EffectSource<'_>) -> Result<World, Problem> {
    let split = blocks::split(text);
    if split.rest.len() > MAX_BYTES {
        return Err(Problem::new(format!(
            "is larger than the limit of {} MiB, apart from its saved matter",
            MAX_BYTES >> 20
        )));
    }
    let reader = Reader { text: &split.in_place };
    let document = reader.parse(files::MAX_WORLD_BYTES, FORMAT_WITH_MATTER)?;
    let root = document.as_table();
    let mut world = World { text: Some(text.into()), ..World::default() };
    reader.record(root, &mut world.about, "", &[&["format"], &WORLD_LISTS[..]].concat())?;

    if world.about.target.is_some() {
        let problem = Problem::new("belongs in a [[place]], or at the top of an effect").about("target");
        return Err(reader.place(problem, key_span(root, "target")));
    }
    if let Some(key) = ["order", "warm_up"].into_iter().find(|key| root.contains_key(key)) {
        return Err(reader.place(Problem::new("belongs at the top of an effect").about(key), key_span(root, key)));
    }
    let mut budget = WallBudget::default();
    for (table, header) in reader.list(root, "wall", MAX_SEGMENTS, "points")? {
        let mut surface = Surface::default();
        let mut mounting = Mounting::default();
        reader.record(table, &mut surface, "", &with_points(&mounting))?;
        reader.record(table, &mut mounting, "", &with_points(&surface))?;
        let blame =
            |problem: Problem| reader.place(problem.about("points"), key_span(table, "points").or(header.clone()));
        let wall = Wall { points: reader.points(table.get("points")).map_err(blame)?, surface, mounting };
        budget.add(&wall).map_err(|message| blame(Problem::new(message)))?;
        world.walls.push(wall);
    }
    for (table, _) in reader.list(root, "field", MAX_FIELDS, "kind")? {
        reader.record(table, world.fields.push_mut(ForceField::default()), "", &[])?;
    }
    for (table, _) in reader.list(root, "place", MAX_PLACES, "effect")? {
        let place = world.places.push_mut(Place::default());
        reader.record(table, place, "", &[])?;
        let blame = |problem: Problem| reader.place(problem.about("effect"), key_span(table, "effect"));
        let known = world.effects.get(&place.effect).cloned();
        let effect = known.map_or_else(|| effects(&place.effect), Ok).map_err(blame)?;
        if let Some((_, key)) =
            effect.first_needing_target().filter(|_| place.target.is_none() && effect.lacks_target())
        {
            return Err(blame(Problem::new(format!(
                "has a `{key}` and no target of its own, so this place needs `target = [x, y]`"
            ))));
        }
        add_effect(&mut world.effects, &place.effect, effect).map_err(blame)?;
    }
    if ["material", "fill"].into_iter().any(|list| root.contains_key(list)) || !split.blocks.is_empty() {
        let built_in = materials::built_in();
        let known = built_in.list.iter().map(|material| material.keys.clone()).collect();
        world.materials = reader.materials(root, known, &mut presets::effect_named)?.map(Arc::new);
        let materials = world.materials.clone().unwrap_or(built_in);
        reader.fills(root, &materials, &mut world, effects)?;
        read_blocks(&split.blocks, &materials, &mut world, effects)?;
    }
    // A world that says nothing of its look takes its first effect's.
    let placed = world.places.iter().map(|place| &place.effect[..]);
    let of_fills = world.fills.iter().map(|fill| fill.material.carrier().name());
    let first = placed.chain(of_fills).chain(world.matter.iter().map(|block| &block.effect[..])).next();
    if let Some(first) = first.filter(|_| !root.contains_key("look")) {
        world.about.look = world.effects[first].about.look;
    }
    Ok(world)
}

/// The keys of a wall that one of its records leaves to the `other`.
fn with_points(other: &dyn Record) -> Vec<&'static str> {
    other.keys().iter().map(|key| key.name).chain(["points"]).collect()
}

/// It leaves the `effects` as they were if that would pass a limit.
fn add_effect(effects: &mut BTreeMap<String, Arc<Effect>>, name: &str, effect: Arc<Effect>) -> Result<(), Problem> {
    if effects.contains_key(name) {
        return Ok(());
    }
    let emitters: usize = effects.values().chain([&effect]).map(|effect| effect.kind_count()).sum();
    if effects.len() == MAX_PLACED_EFFECTS || emitters > MAX_EMITTERS {
        return Err(Problem::new(format!(
            "a world has at most {MAX_PLACED_EFFECTS} different effects, with {MAX_EMITTERS} emitters, trails and beams in all"
        )));
    }
    effects.insert(name.into(), effect);
    Ok(())
}

/// One that cannot be read is noted, and left out.
fn read_blocks(
    cuts: &[Cut],
    materials: &Materials,
    world: &mut World,
    effects: &mut EffectSource<'_>,
) -> Result<(), Problem> {
    if let Some(cut) = cuts.get(MAX_BLOCKS) {
        let problem = Problem::new(format!("a world has at most {MAX_BLOCKS} of these")).about("matter");
        return Err(Problem { line: Some(cut.line), ..problem });
    }
    let mut decoder = MatterDecoder::default();
    for (number, cut) in (1..).zip(cuts) {
        let mut effect = |name: &str| {
            let effect = world.effects.get(name).cloned().map_or_else(|| effects(name), Ok);
            let added = effect.and_then(|effect| add_effect(&mut world.effects, name, effect.clone()).map(|()| effect));
            added.map_err(|problem| problem.message)
        };
        match blocks::read(cut, materials, &mut decoder, &mut effect) {
            Ok((block, warning)) => {
                world.matter.push(block);
                world.warnings.extend(warning);
            }
            Err(reason) => world.damaged.push(DamagedBlock {
                line: cut.line,
                message: format!("[[matter]] number {number} cannot be read: {reason}"),
                text: cut.text[..].into(),
            }),
        }
    }
    Ok(())
}

impl Reader<'_> {
    fn fills(
        &self,
        root: &dyn TableLike,
        materials: &Materials,
        world: &mut World,
        effects: &mut EffectSource<'_>,
    ) -> Result<(), Problem> {
        let mut all_points = 0;
        let mut all_area = 0.0;
        for (table, header) in self.list(root, "fill", MAX_FILLS, "points")? {
            let blame =
                |problem: Problem| self.place(problem.about("points"), key_span(table, "points").or(header.clone()));
            let points = self.points(table.get("points")).map_err(blame)?;
            let mut filling = Filling::default();
            self.record(table, &mut filling, "", &["points"])?;
            if !table.contains_key("material") {
                return Err(self.place(Problem::new("needs `material`").about("fill"), header));
            }
            let unknown = |message| self.place(Problem::new(message).about("material"), key_span(table, "material"));
            let fill = Fill { points, material: materials.find(&filling.material).map_err(unknown)?, filling };
            all_points += fill.points.len();
            all_area += if fill.filling.laid { 0.0 } else { fill.area() };
            check_fill(&fill, all_points, all_area).map_err(|message| blame(Problem::new(message)))?;
            let preset = fill.material.carrier().name();
            if !world.effects.contains_key(preset) {
                add_effect(&mut world.effects, preset, effects(preset)?).map_err(blame)?;
            }
            world.fills.push(fill);
        }
        Ok(())
    }

    /// The tables of `[[name]]`, each of which must have the key `required`.
    pub(super) fn list<'a>(
        &self,
        root: &'a dyn TableLike,
        name: &str,
        most: usize,
        required: &str,
    ) -> Result<Vec<(&'a dyn TableLike, Location)>, Problem> {
        let refuse = |message: String, span| self.place(Problem::new(message).about(name), span);
        let found = root.get(name).map_or(Some(Vec::new()), tables);
        let found = found.ok_or_else(|| refuse(format!("must be [[{name}]] tables"), key_span(root, name)))?;
        if let Some((_, span)) = found.get(most) {
            return Err(refuse(format!("a world has at most {most} of these"), span.clone()));
        }
        match found.iter().find(|(table, _)| !table.contains_key(required)) {
            Some((_, span)) => Err(refuse(format!("needs `{required}`"), span.clone())),
            None => Ok(found),
        }
    }

    fn points(&self, item: Option<&Item>) -> Result<Arc<[Vec2]>, Problem> {
        let wrong = |span| self.place(Problem::new("must be a list of [x, y], such as [[-100, 0], [100, 20]]"), span);
        let point = |value: &Value| {
            let pair = value.as_array().filter(|pair| pair.len() == 2);
            let axis = |axis| Some(real(pair?.get(axis)?)? as f32);
            axis(0).zip(axis(1)).map(Vec2::from).ok_or_else(|| wrong(value.span()))
        };
        item.and_then(Item::as_array).ok_or_else(|| wrong(None))?.iter().map(point).collect()
    }
}

/// With it, the fills so far have so many points and so much area.
fn check_fill(fill: &Fill, all_points: usize, all_area: f32) -> Result<(), String> {
    if fill.points.len() < 3 {
        Err("a fill needs at least three, around the area to fill".into())
    } else if fill.points.len() > MAX_FILL_POINTS || all_points > MAX_ALL_FILL_POINTS {
        Err(format!("a fill has at most {MAX_FILL_POINTS}, and a world's fills {MAX_ALL_FILL_POINTS} in all"))
    } else if !fill.points.iter().all(|point| point.abs().cmple(Vec2::splat(EXTENT)).all()) {
        Err(format!("matter must be within {EXTENT} px of the origin"))
    } else if all_area / AREA > MAX_MATTER as f32 {
        Err(format!("the fills come to {:.0} particles, and there can be at most {MAX_MATTER}", all_area / AREA))
    } else {
        Ok(())
    }
}
