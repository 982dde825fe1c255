//! The world that is open, and the worlds that it has replaced. Each keeps its own file, history and unsaved work, so
//! opening a world loses nothing, and undo goes back to the one before.

use std::collections::BTreeMap;
use std::path::Path;

use super::document::WorldDocument;
use super::file;
use super::sender::WorldSender;
use crate::document::recovery::Recovery;
use crate::format::worlds;
use crate::sandbox::files::library::Library;
use crate::sandbox::files::reload::Reloader;
use crate::sim::EffectId;
use crate::workers::{SimError, Simulation};
use crate::world::World;
use crate::world::playable::Playable;

/// Undo goes back through at most so many saved worlds.
const MOST_EARLIER: usize = 32;

/// What an undo or a redo has done.
#[derive(PartialEq)]
pub(crate) enum UndoOutcome {
    Nowhere,
    WithinWorld,
    ToOtherWorld,
}

pub(crate) struct WorldEditing {
    pub document: WorldDocument,
    pub sender: WorldSender,
    /// The worlds that undo and redo lead to. In each list, the nearest is last.
    earlier: Vec<WorldDocument>,
    later: Vec<WorldDocument>,
}

impl WorldEditing {
    /// The workers have this world already.
    pub fn start(document: WorldDocument) -> std::io::Result<Self> {
        Ok(Self { sender: WorldSender::start(&document)?, document, earlier: Vec::new(), later: Vec::new() })
    }

    pub fn is_sent(&self) -> bool {
        self.sender.is_done(&self.document)
    }

    pub fn documents(&mut self) -> impl Iterator<Item = &mut WorldDocument> {
        self.earlier.iter_mut().chain([&mut self.document]).chain(&mut self.later)
    }

    /// Gives unsaved work to the recovery folder, and takes saved work out.
    pub fn keep(&mut self, recovery: &mut Recovery, library: &Library) {
        for document in self.documents() {
            if document.held_matter().is_ready() || !document.is_unsaved() {
                recovery.keep(document, |document| file::unsaved(document, library));
            }
        }
    }

    /// Call [`WorldEditing::keep`] first. The worlds that redo led to are closed, and their unsaved work stays on offer
    /// in the recovery folder. Without that folder, undo can still reach the unsaved ones.
    pub fn open(&mut self, document: WorldDocument, recovery: Option<&Recovery>) {
        let oldest = self.earlier.len().saturating_sub(MOST_EARLIER);
        let closed: Vec<_> = self.earlier.drain(..oldest).chain(self.later.drain(..)).collect();
        for document in closed {
            match recovery {
                Some(recovery) => recovery.release(document),
                None if document.is_unsaved() => self.earlier.insert(0, document),
                None => {}
            }
        }
        self.earlier.push(std::mem::replace(&mut self.document, document));
        self.sender.follow_other_document();
    }

    /// The world on the command line has none before it.
    pub fn forget_earlier(&mut self) {
        self.earlier.clear();
    }

    pub fn undo(&mut self) -> UndoOutcome {
        if self.document.undo() { UndoOutcome::WithinWorld } else { self.go_back() }
    }

    pub fn redo(&mut self) -> UndoOutcome {
        if self.document.redo() { UndoOutcome::WithinWorld } else { self.go_forward() }
    }

    fn go_back(&mut self) -> UndoOutcome {
        let Some(earlier) = self.earlier.pop() else { return UndoOutcome::Nowhere };
        self.later.push(std::mem::replace(&mut self.document, earlier));
        self.sender.follow_other_document();
        UndoOutcome::ToOtherWorld
    }

    fn go_forward(&mut self) -> UndoOutcome {
        let Some(later) = self.later.pop() else { return UndoOutcome::Nowhere };
        self.earlier.push(std::mem::replace(&mut self.document, later));
        self.sender.follow_other_document();
        UndoOutcome::ToOtherWorld
    }

    /// Goes to the nearest world with unsaved work, if this one has none.
    pub fn go_to_unsaved(&mut self) -> UndoOutcome {
        let mut outcome = UndoOutcome::Nowhere;
        while !self.document.is_unsaved() {
            if self.earlier.iter().any(WorldDocument::is_unsaved) {
                outcome = self.go_back();
            } else if self.later.iter().any(WorldDocument::is_unsaved) {
                outcome = self.go_forward();
            } else {
                break;
            }
        }
        outcome
    }
}

/// Adds to the library those effects of the world at `path` that it lacks. Returns the id of each of the world's.
pub(crate) fn add_effects(
    world: &World,
    path: Option<&Path>,
    library: &mut Library,
    reloader: &Reloader,
    simulation: &mut Simulation,
) -> Result<BTreeMap<String, EffectId>, SimError> {
    let mut ids = BTreeMap::new();
    for (name, effect) in &world.effects {
        let source = worlds::source_of(name, path);
        let index = match library.find(&source) {
            Some(index) => index,
            None => {
                reloader.watch_source(&source, Playable::Effect(effect.clone()));
                library.put(source, effect.clone(), simulation)?
            }
        };
        ids.insert(name.clone(), EffectId::numbered(index as u16));
    }
    Ok(ids)
}
