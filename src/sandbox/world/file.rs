//! A world's document to and from its file, and its copy for the recovery folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{Base, Item, ItemKind, Items, WorldDocument, put};
use super::matter::MatterVersion;
use crate::document::SaveError;
use crate::document::recovery::Version;
use crate::effect::Origin;
use crate::format::guard::{Existing, Guard, WriteError};
use crate::format::native::world::Ancestors;
use crate::format::worlds::{self, Edited};
use crate::math::STEP_SECONDS;
use crate::sandbox::files::library::Library;
use crate::sim::EffectId;
use crate::sim::command::{ItemId, MatterCopy, Placement};
use crate::world::body::BodyShape;
use crate::world::matter::MatterBlock;
use crate::world::{Place, Wall, World};

/// The items of `world`. They reuse the ids of the version `like`, kind by kind and in order, so that placed
/// effects go on running. Any further items get new ids from `first_free` on.
pub(crate) fn read_items(
    world: Arc<World>,
    effects: &BTreeMap<String, EffectId>,
    like: &Items,
    first_free: ItemId,
) -> Items {
    let placement = |place: &Place| Placement::of(place, effects[&place.effect]);
    let lists: [(ItemKind, Vec<Item>); 3] = [
        (ItemKind::Wall, world.walls.iter().cloned().map(Item::Wall).collect()),
        (ItemKind::Field, world.fields.iter().copied().map(Item::Field).collect()),
        (ItemKind::Place, world.places.iter().map(placement).map(Item::Place).collect()),
    ];
    let mut items = Items::empty();
    let mut ancestors = HashMap::new();
    let mut place_ids = Vec::new();
    let mut new_ids = (first_free.0..).map(ItemId);
    for (kind, list) in lists {
        let ids = like.ids(kind).chain(&mut new_ids);
        for ((index, item), id) in list.into_iter().enumerate().zip(ids) {
            put(&mut items.table, id, Some(item));
            ancestors.insert(id.0, (kind, index));
            if kind == ItemKind::Place {
                place_ids.push(id);
            }
        }
    }
    let copy = MatterCopy::of_world(&world, |name| effects[name], place_ids.into_iter());
    items.matter = MatterVersion::read(copy, &like.matter);
    items.origin = world.text.clone().map_or(Origin::Nothing, Origin::Native);
    let names = effects.iter().map(|(name, &id)| (id, name.clone())).collect();
    items.base = Arc::new(Base { world, ancestors, names });
    items
}

/// The world in the form that is saved. The copy of its matter must be ready.
fn as_edited(items: &Items, library: &Library) -> Edited {
    let base = items.base.world.clone();
    let world = World {
        about: base.about.clone(),
        materials: base.materials.clone(),
        damaged: base.damaged.clone(),
        ..World::default()
    };
    let mut edited = Edited { world, sources: BTreeMap::new(), base, ancestors: Ancestors::default() };
    for (id, item) in items.iter() {
        let ancestor = match items.base.ancestors.get(&id.0) {
            Some(&(kind, index)) if kind == item.kind() => Some(index),
            _ => None,
        };
        match *item {
            Item::Wall(ref wall) => {
                edited.world.walls.push(posed(items, id, wall));
                edited.ancestors.walls.push(ancestor);
            }
            Item::Field(field) => {
                edited.world.fields.push(field);
                edited.ancestors.fields.push(ancestor);
            }
            Item::Place(placement) => {
                let place = place_of(items, id, placement, library, &mut edited);
                edited.world.places.push(place);
                edited.ancestors.places.push(ancestor);
            }
        }
    }
    add_matter(items, library, &mut edited);
    edited
}

/// The wall with the pose that the copy of the matter has for it, if it is a body.
fn posed(items: &Items, id: ItemId, wall: &Wall) -> Wall {
    if wall.is_body()
        && let Some(copy) = items.matter.held.copy()
        && let Ok(index) = copy.bodies.binary_search_by_key(&id, |(id, _)| *id)
    {
        let (_, pose) = copy.bodies[index];
        if pose != BodyShape::of_body(wall).first_pose() {
            return Wall { mounting: wall.mounting.posed(pose), ..wall.clone() };
        }
    }
    wall.clone()
}

/// Adds an effect to the `edited` world, and returns its name there. An effect keeps the name that the file gave
/// it.
fn name_of(items: &Items, effect: EffectId, library: &Library, edited: &mut Edited) -> String {
    let entry = &library.entries()[effect.index()];
    let name = items.base.names.get(&effect).cloned().or_else(|| entry.source.rooted_name());
    let name = name.unwrap_or_else(|| entry.source.to_string());
    edited.sources.insert(name.clone(), entry.source.clone());
    edited.world.effects.insert(name.clone(), entry.effect.clone());
    name
}

fn place_of(items: &Items, id: ItemId, placement: Placement, library: &Library, edited: &mut Edited) -> Place {
    let Placement { effect, at, aim, every } = placement;
    // An edit may have left the effect needing a target since it was placed.
    let lacks_target = library.entries()[effect.index()].effect.lacks_target();
    let target = if aim.target.is_none() && lacks_target { library.target_of(&placement) } else { aim.target };
    let played = items.matter.held.copy().and_then(|copy| copy.played.iter().find(|played| played.0 == id));
    // A thousandth of a second tells any two steps apart.
    let played = played.map(|&(_, steps)| (steps as f32 * STEP_SECONDS * 1000.0).round() / 1000.0);
    let effect = name_of(items, effect, library, edited);
    Place { effect, at, angle: aim.angle, scale: aim.scale, target, every, played }
}

fn add_matter(items: &Items, library: &Library, edited: &mut Edited) {
    let copy = items.matter.held.copy();
    edited.world.fills.clone_from(&items.base.world.fills);
    if copy.is_none_or(|copy| copy.fills.is_empty()) {
        for fill in &mut edited.world.fills {
            fill.filling.laid = true;
        }
    }
    let Some(copy) = copy else { return };
    for run in &copy.runs {
        // The effect may be a scene's, or have been edited since.
        let entry = library.entries().get(run.effect.index());
        let emitter = entry.and_then(|entry| entry.effect.emitters.get(run.emitter));
        let (effect, emitter) = if emitter.is_some_and(|emitter| emitter.material() == Some(run.material)) {
            (run.effect, run.emitter)
        } else {
            (library.preset_of(run.material), 0)
        };
        let effect = name_of(items, effect, library, edited);
        edited.world.matter.push(MatterBlock { effect, emitter, rows: run.rows.clone() });
    }
}

/// The unsaved work, in the form that the recovery folder writes.
pub(crate) fn unsaved(document: &WorldDocument, library: &Library) -> Option<Version> {
    if !document.is_unsaved() {
        return None;
    }
    let edited = as_edited(document.content(), library);
    let file = document.own_path().map(Path::to_owned);
    let base = document.saved().origin.clone();
    Some(Box::new(move |writer, folder| writer.write_world(folder, &edited, file.as_deref(), &base)))
}

pub(crate) fn save_to(
    document: &mut WorldDocument,
    path: &Path,
    existing: Existing,
    library: &Library,
) -> Result<(), SaveError> {
    if worlds::holds_other_work(path) {
        return Err(SaveError::OtherWork(path.into(), "not a world"));
    }
    document.save_with(path, existing, |document, existing| {
        let text = as_edited(document.content(), library).save(path, &Guard { inputs: library.files(), existing })?;
        Ok(Items { origin: Origin::Native(text.into()), ..document.content().clone() })
    })
}

pub(crate) fn rescue(document: &WorldDocument, library: &Library) -> Result<PathBuf, WriteError> {
    let edited = as_edited(document.content(), library);
    document.rescue_with("world", |path| {
        edited.save(path, &Guard::ONLY_NEW)?;
        Ok(())
    })
}
