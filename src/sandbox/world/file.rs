//! How the world in the window stands with its file.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::document::{Item, Sort, WorldDocument};
use crate::format::native::world::Ancestors;
use crate::format::worlds::{Edited, source_of};
use crate::sandbox::files::library::Library;
use crate::sim::EffectId;
use crate::sim::command::{ItemId, Placement};
use crate::world::{Place, World};

#[derive(Default)]
pub(crate) struct WorldFile {
    /// Where Ctrl+S writes. A new or a built-in world has none.
    pub path: Option<PathBuf>,
    /// The document's depth once the file was opened. Undoing past it goes back to some other world.
    pub opened_at: usize,
    /// What was last read, and for each item that came of it, its place in its list there.
    pub base: Arc<World>,
    ancestors: HashMap<u32, usize>,
    /// The document's revision when it was last read or written.
    pub saved: Option<u64>,
}

impl WorldFile {
    /// Merely clicking effects into an empty world is not work to be kept.
    pub fn is_unsaved(&self, document: &WorldDocument) -> bool {
        let is_built = || document.items().any(|(_, item)| item.sort() != Sort::Place);
        self.saved != Some(document.revision) && (self.path.is_some() || is_built())
    }

    /// Makes the document hold `world`. Items that are there already keep their ids, so that effects go on running.
    pub fn read(&mut self, world: Arc<World>, effects: &BTreeMap<&String, EffectId>, document: &mut WorldDocument) {
        let placement = |place: &Place| Placement::of(place, effects[&place.effect]);
        let lists: [(Sort, Vec<Item>); 3] = [
            (Sort::Wall, world.walls.iter().cloned().map(Item::Wall).collect()),
            (Sort::Field, world.fields.iter().copied().map(Item::Field).collect()),
            (Sort::Place, world.places.iter().map(placement).map(Item::Place).collect()),
        ];
        self.ancestors.clear();
        for (sort, items) in lists {
            let mut ids = document.ids(sort).collect::<Vec<_>>().into_iter();
            for (index, item) in items.into_iter().enumerate() {
                let id = ids.next().unwrap_or_else(|| document.new_id());
                document.set(id, Some(item));
                self.ancestors.insert(id.0, index);
            }
            ids.for_each(|id| document.set(id, None));
        }
        (self.base, self.saved) = (world, Some(document.revision));
    }

    pub fn edited(&self, document: &WorldDocument, library: &Library) -> Edited {
        let world = World { about: self.base.about.clone(), ..World::default() };
        let mut edited =
            Edited { world, sources: BTreeMap::new(), base: self.base.clone(), ancestors: Ancestors::default() };
        // An effect keeps the name that the file gave it.
        let found = |name: &String| Some((library.find(&source_of(name, self.path.as_deref()))?, name.clone()));
        let names: HashMap<_, _> = self.base.effects.keys().filter_map(found).collect();
        let Edited { world, sources, ancestors, .. } = &mut edited;
        for (ItemId(id), item) in document.items() {
            let ancestor = self.ancestors.get(&id).copied();
            match *item {
                Item::Wall(ref wall) => (world.walls.push(wall.clone()), ancestors.walls.push(ancestor)),
                Item::Field(field) => (world.fields.push(field), ancestors.fields.push(ancestor)),
                Item::Place(placement @ Placement { effect, at, aim, every }) => {
                    let (index, entry) = (usize::from(effect.0), &library.entries()[usize::from(effect.0)]);
                    let name = names.get(&index).cloned().or_else(|| entry.source.rooted_name());
                    let name = name.unwrap_or_else(|| entry.source.to_string());
                    sources.insert(name.clone(), entry.source.clone());
                    world.effects.insert(name.clone(), entry.effect.clone());
                    // An edit may have left the effect needing a target since it was placed.
                    let target =
                        aim.target.or_else(|| library.target_of(&placement).filter(|_| entry.effect.lacks_target()));
                    let place = Place { effect: name, at, angle: aim.angle, scale: aim.scale, target, every };
                    (world.places.push(place), ancestors.places.push(ancestor))
                }
            };
        }
        edited
    }
}
