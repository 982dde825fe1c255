//! Reads a world's text.

use std::sync::Arc;

use glam::Vec2;
use toml_edit::{Item, TableLike, Value};

use crate::effect::Effect;
use crate::format::Problem;
use crate::format::content::WORLD_LISTS;
use crate::format::native::read::{Location, Reader, key_span, tables};
use crate::format::native::values::real;
use crate::sim::MAX_KINDS;
use crate::world::{
    ForceField, MAX_FIELDS, MAX_PLACED_EFFECTS, MAX_PLACES, MAX_SEGMENTS, Place, Surface, Wall, WallBudget, World,
};

pub(crate) const MAX_BYTES: usize = 32 << 20;
/// The window keeps the rest for its presets.
const MAX_EMITTERS: usize = MAX_KINDS * 3 / 4;

/// `effects` finds the effect that a place names.
pub(crate) fn read(
    text: &str,
    effects: &mut dyn FnMut(&str) -> Result<Arc<Effect>, Problem>,
) -> Result<World, Problem> {
    let reader = Reader { text };
    let document = reader.parse(MAX_BYTES)?;
    let root = document.as_table();
    let mut world = World { text: Some(text.into()), ..World::default() };
    reader.record(root, &mut world.about, "", &[&["format"], &WORLD_LISTS[..]].concat())?;

    if world.about.target.is_some() {
        let problem = Problem::new("belongs in a [[place]], or at the top of an effect").about("target");
        return Err(reader.place(problem, key_span(root, "target")));
    }
    let mut budget = WallBudget::default();
    for (table, header) in reader.list(root, "wall", MAX_SEGMENTS, "points")? {
        let mut surface = Surface::default();
        reader.record(table, &mut surface, "", &["points"])?;
        let blame =
            |problem: Problem| reader.place(problem.about("points"), key_span(table, "points").or(header.clone()));
        let wall = Wall { points: reader.points(table.get("points")).map_err(blame)?, surface };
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
        } else if world.effects.insert(place.effect.clone(), effect).is_some() {
            continue;
        }
        let emitters: usize = world.effects.values().map(|effect| effect.kind_count()).sum();
        if world.effects.len() > MAX_PLACED_EFFECTS || emitters > MAX_EMITTERS {
            let message = format!(
                "a world has at most {MAX_PLACED_EFFECTS} different effects, with {MAX_EMITTERS} emitters, trails and beams in all"
            );
            return Err(blame(Problem::new(message)));
        }
    }
    // A world that says nothing of its look takes its first effect's.
    if let Some(first) = world.places.first().filter(|_| !root.contains_key("look")) {
        world.about.look = world.effects[&first.effect].about.look;
    }
    Ok(world)
}

impl Reader<'_> {
    /// The tables of `[[name]]`, each of which must have the key `required`.
    fn list<'a>(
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
