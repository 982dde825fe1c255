//! Reads a world's text.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use toml_edit::{Item, TableLike, Value};

use super::FORMAT_WITH_MATTER;
use super::blocks::{self, BlockText};
use super::materials::{FindPreset, read_built_in, read_materials};
use crate::effect::Effect;
use crate::effect::matter::{AREA, EXTENT, MAX_MATTER};
use crate::effect::schema::Record;
use crate::format::content::WORLD_LISTS;
use crate::format::matter::MatterDecoder;
use crate::format::native::reader::{Reader, key_span};
use crate::format::native::values::real;
use crate::format::{Problem, files};
use crate::sim::MAX_LOADED_KINDS;
use crate::world::materials::Materials;
use crate::world::matter::{Fill, Filling, MAX_ALL_FILL_POINTS, MAX_FILL_POINTS, MAX_FILLS};
use crate::world::{
    DamagedBlock, ForceField, MAX_FIELDS, MAX_PLACED_EFFECTS, MAX_PLACES, MAX_SEGMENTS, Mounting, Place, Surface, Wall,
    WallBudget, World,
};

/// The limit on a world's text, without its saved matter.
const MAX_BYTES: usize = 32 << 20;
const MAX_BLOCKS: usize = 4096;
/// A world may use three quarters of the simulation's limit. The window keeps the rest for its presets.
const MAX_EMITTERS: usize = MAX_LOADED_KINDS * 3 / 4;

/// Finds the effect that a place or a block names.
pub(crate) type EffectSource<'a> = dyn FnMut(&str) -> Result<Arc<Effect>, Problem> + 'a;

pub(crate) fn read(text: &str, mut presets: FindPreset, effects: &mut EffectSource<'_>) -> Result<World, Problem> {
    let split = blocks::split(text);
    if split.rest.len() > MAX_BYTES {
        return Err(Problem::new(format!(
            "is larger than the limit of {} MiB, apart from its saved matter",
            MAX_BYTES >> 20
        )));
    }
    let reader = Reader { text: &split.rest_with_gaps };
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
    world.walls = read_walls(&reader, root)?;
    for (table, _) in reader.list(root, "field", MAX_FIELDS, "kind")? {
        reader.record(table, world.fields.push_mut(ForceField::default()), "", &[])?;
    }
    read_places(&reader, root, &mut world, effects)?;
    let uses_materials = root.contains_key("material") || root.contains_key("fill") || !split.blocks.is_empty();
    if uses_materials {
        let built_in = read_built_in(presets);
        let known = built_in.list.iter().map(|material| material.keys.clone()).collect();
        world.materials = read_materials(&reader, root, known, &mut presets)?.map(Arc::new);
        let materials = world.materials.clone().unwrap_or(built_in);
        read_fills(&reader, root, &materials, &mut world, effects)?;
        read_blocks(&split.blocks, &materials, &mut world, effects)?;
    }
    if !root.contains_key("look")
        && let Some(effect) = first_effect(&world)
    {
        world.about.look = effect.about.look;
    }
    Ok(world)
}

/// The effect of the first place, or else of the first fill, or else of the first block of saved matter.
fn first_effect(world: &World) -> Option<&Effect> {
    let of_places = world.places.iter().map(|place| place.effect.as_str());
    let of_fills = world.fills.iter().map(|fill| fill.material.carrier().name());
    let of_blocks = world.matter.iter().map(|block| block.effect.as_str());
    let name = of_places.chain(of_fills).chain(of_blocks).next()?;
    Some(&world.effects[name])
}

/// A wall's table fills two records. These are the keys that one record must skip: those of the `other`, and `points`.
fn with_points(other: &dyn Record) -> Vec<&'static str> {
    other.keys().iter().map(|key| key.name).chain(["points"]).collect()
}

/// Adds an effect that is new to the world. If that would pass a limit, it fails and changes nothing.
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

/// Reads the saved matter. A block that cannot be read is left out, and noted in [`World::damaged`].
fn read_blocks(
    texts: &[BlockText],
    materials: &Materials,
    world: &mut World,
    effects: &mut EffectSource<'_>,
) -> Result<(), Problem> {
    if let Some(source) = texts.get(MAX_BLOCKS) {
        let problem = Problem::new(format!("a world has at most {MAX_BLOCKS} of these")).about("matter");
        return Err(Problem { line: Some(source.line), ..problem });
    }
    let mut decoder = MatterDecoder::default();
    for (number, source) in (1..).zip(texts) {
        let mut effect = |name: &str| {
            let known = world.effects.get(name).cloned();
            let effect = known.map_or_else(|| effects(name), Ok).map_err(|problem| problem.message)?;
            add_effect(&mut world.effects, name, effect.clone()).map_err(|problem| problem.message)?;
            Ok(effect)
        };
        match blocks::read(source, materials, &mut decoder, &mut effect) {
            Ok((block, warning)) => {
                world.matter.push(block);
                world.warnings.extend(warning);
            }
            Err(reason) => world.damaged.push(DamagedBlock {
                line: source.line,
                message: format!("[[matter]] number {number} cannot be read: {reason}"),
                text: source.text[..].into(),
            }),
        }
    }
    Ok(())
}

fn read_walls(reader: &Reader<'_>, root: &dyn TableLike) -> Result<Vec<Wall>, Problem> {
    let mut walls = Vec::new();
    let mut budget = WallBudget::default();
    for (table, header) in reader.list(root, "wall", MAX_SEGMENTS, "points")? {
        let mut surface = Surface::default();
        let mut mounting = Mounting::default();
        reader.record(table, &mut surface, "", &with_points(&mounting))?;
        reader.record(table, &mut mounting, "", &with_points(&surface))?;
        let blame =
            |problem: Problem| reader.place(problem.about("points"), key_span(table, "points").or(header.clone()));
        let wall = Wall { points: read_points(reader, table.get("points")).map_err(blame)?, surface, mounting };
        budget.add(&wall).map_err(|message| blame(Problem::new(message)))?;
        walls.push(wall);
    }
    Ok(walls)
}

fn read_places(
    reader: &Reader<'_>,
    root: &dyn TableLike,
    world: &mut World,
    effects: &mut EffectSource<'_>,
) -> Result<(), Problem> {
    for (table, _) in reader.list(root, "place", MAX_PLACES, "effect")? {
        let place = world.places.push_mut(Place::default());
        reader.record(table, place, "", &[])?;
        let blame = |problem: Problem| reader.place(problem.about("effect"), key_span(table, "effect"));
        let known = world.effects.get(&place.effect).cloned();
        let effect = known.map_or_else(|| effects(&place.effect), Ok).map_err(blame)?;
        let has_no_target = place.target.is_none() && effect.lacks_target();
        if has_no_target && let Some((_, key)) = effect.first_needing_target() {
            return Err(blame(Problem::new(format!(
                "has a `{key}` and no target of its own, so this place needs `target = [x, y]`"
            ))));
        }
        add_effect(&mut world.effects, &place.effect, effect).map_err(blame)?;
    }
    Ok(())
}

fn read_fills(
    reader: &Reader<'_>,
    root: &dyn TableLike,
    materials: &Materials,
    world: &mut World,
    effects: &mut EffectSource<'_>,
) -> Result<(), Problem> {
    let mut all_points = 0;
    let mut all_area = 0.0;
    for (table, header) in reader.list(root, "fill", MAX_FILLS, "points")? {
        let blame =
            |problem: Problem| reader.place(problem.about("points"), key_span(table, "points").or(header.clone()));
        let points = read_points(reader, table.get("points")).map_err(blame)?;
        let mut filling = Filling::default();
        reader.record(table, &mut filling, "", &["points"])?;
        if !table.contains_key("material") {
            return Err(reader.place(Problem::new("needs `material`").about("fill"), header));
        }
        let unknown = |message| reader.place(Problem::new(message).about("material"), key_span(table, "material"));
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

fn read_points(reader: &Reader<'_>, item: Option<&Item>) -> Result<Arc<[Vec2]>, Problem> {
    let wrong = |span| reader.place(Problem::new("must be a list of [x, y], such as [[-100, 0], [100, 20]]"), span);
    let point = |value: &Value| {
        let pair = value.as_array().filter(|pair| pair.len() == 2);
        let axis = |axis| Some(real(pair?.get(axis)?)? as f32);
        axis(0).zip(axis(1)).map(Vec2::from).ok_or_else(|| wrong(value.span()))
    };
    item.and_then(Item::as_array).ok_or_else(|| wrong(None))?.iter().map(point).collect()
}

/// `all_points` and `all_area` are totals over the fills so far, including this one.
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
