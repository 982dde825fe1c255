//! A world's document to and from its file, and its copy for the recovery folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{Base, Item, Items, Sort, WorldDocument, put};
use crate::document::SaveError;
use crate::document::recovery::Version;
use crate::effect::Origin;
use crate::format::guard::{Existing, Guard, WriteError};
use crate::format::native::world::Ancestors;
use crate::format::worlds::{self, Edited};
use crate::sandbox::files::library::Library;
use crate::sim::EffectId;
use crate::sim::command::{ItemId, Placement};
use crate::world::{Place, World};

impl Items {
    /// What `world` holds. Its items take the ids of those in their places in a version that it is `like`, so that
    /// effects go on running, and then new ones from `first_free` on.
    pub fn read(world: Arc<World>, effects: &BTreeMap<String, EffectId>, like: &Self, first_free: ItemId) -> Self {
        let placement = |place: &Place| Placement::of(place, effects[&place.effect]);
        let lists: [(Sort, Vec<Item>); 3] = [
            (Sort::Wall, world.walls.iter().cloned().map(Item::Wall).collect()),
            (Sort::Field, world.fields.iter().copied().map(Item::Field).collect()),
            (Sort::Place, world.places.iter().map(placement).map(Item::Place).collect()),
        ];
        let mut items = Self::empty();
        let mut ancestors = HashMap::new();
        let mut new_ids = (first_free.0..).map(ItemId);
        for (sort, list) in lists {
            for ((index, item), id) in list.into_iter().enumerate().zip(like.ids(sort).chain(&mut new_ids)) {
                put(&mut items.table, id, Some(item));
                ancestors.insert(id.0, (sort, index));
            }
        }
        items.origin = world.text.clone().map_or(Origin::Nothing, Origin::Native);
        let names = effects.iter().map(|(name, &id)| (id, name.clone())).collect();
        items.base = Arc::new(Base { world, ancestors, names });
        items
    }

    /// Leaves out the places of the effect with this `name`.
    pub fn remove_places_of(&mut self, name: &str) {
        for (&id, &(sort, index)) in &self.base.ancestors {
            if sort == Sort::Place && self.base.world.places[index].effect == name {
                self.table[id as usize] = None;
            }
        }
    }

    fn edited(&self, library: &Library) -> Edited {
        let mut world = World { about: self.base.world.about.clone(), ..World::default() };
        let mut sources = BTreeMap::new();
        let mut ancestors = Ancestors::default();
        for (ItemId(id), item) in self.iter() {
            let ancestor = self.base.ancestors.get(&id).filter(|old| old.0 == item.sort()).map(|old| old.1);
            match *item {
                Item::Wall(ref wall) => {
                    world.walls.push(wall.clone());
                    ancestors.walls.push(ancestor);
                }
                Item::Field(field) => {
                    world.fields.push(field);
                    ancestors.fields.push(ancestor);
                }
                Item::Place(placement @ Placement { effect, at, aim, every }) => {
                    let entry = &library.entries()[usize::from(effect.0)];
                    // An effect keeps the name that the file gave it.
                    let name = self.base.names.get(&effect).cloned().or_else(|| entry.source.rooted_name());
                    let name = name.unwrap_or_else(|| entry.source.to_string());
                    sources.insert(name.clone(), entry.source.clone());
                    world.effects.insert(name.clone(), entry.effect.clone());
                    // An edit may have left the effect needing a target since it was placed.
                    let target =
                        aim.target.or_else(|| library.target_of(&placement).filter(|_| entry.effect.lacks_target()));
                    world.places.push(Place { effect: name, at, angle: aim.angle, scale: aim.scale, target, every });
                    ancestors.places.push(ancestor);
                }
            }
        }
        Edited { world, sources, base: self.base.world.clone(), ancestors }
    }
}

impl WorldDocument {
    /// For the recovery folder.
    pub fn unsaved(&self, library: &Library) -> Option<Version> {
        if !self.is_unsaved() {
            return None;
        }
        let edited = self.content().edited(library);
        let file = self.own_path().map(Path::to_owned);
        let base = self.saved().origin.clone();
        Some(Box::new(move |writer, folder| writer.write_world(folder, &edited, file.as_deref(), &base)))
    }

    pub fn save_to(&mut self, path: &Path, existing: Existing, library: &Library) -> Result<(), SaveError> {
        if worlds::holds_other_work(path) {
            return Err(SaveError::OtherWork(path.into(), "not a world"));
        }
        self.save_with(path, existing, |document, existing| {
            let text = document.content().edited(library).save(path, &Guard { inputs: library.files(), existing })?;
            Ok(Items { origin: Origin::Native(text.into()), ..document.content().clone() })
        })
    }

    pub fn rescue(&self, library: &Library) -> Result<PathBuf, WriteError> {
        let edited = self.content().edited(library);
        self.rescue_with("world", |path| edited.save(path, &Guard::ONLY_NEW).map(drop))
    }
}
