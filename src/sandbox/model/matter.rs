//! Copies the workers' matter into the world's document when needed, and clears matter that has fallen out of the
//! world.

use std::time::{Duration, Instant};

use glam::Vec2;

use super::Sandbox;
use crate::document::Revision;
use crate::sandbox::view::ViewSettings;
use crate::sandbox::world::document::Item;
use crate::sandbox::world::matter::{HeldMatter, MatterOrigin};
use crate::sim::command::Command;

/// The time between copies of moving matter for the recovery folder.
const BACKUP_INTERVAL: Duration = Duration::from_secs(2);
/// Each particle makes the interval this much longer, because a large copy costs more.
const BACKUP_INTERVAL_PER_PARTICLE: Duration = Duration::from_micros(10);
/// Matter is cleared at least this many pixels below both the world and the view. The height is rounded to a multiple
/// of this, so that few moves of the view need a command.
const CLEARING_GAP: f32 = 512.0;

/// What a copy is needed for.
#[derive(Clone, Copy)]
pub(crate) enum CopyPurpose {
    Undo,
    /// For a file, or for a world that is set aside.
    Saving,
}

/// A copy of the matter that was made for the recovery folder.
#[derive(Clone, Copy)]
struct Backup {
    time: Instant,
    step: u64,
    revision: Revision,
}

#[derive(Default)]
pub(crate) struct MatterWatch {
    last_backup: Option<Backup>,
    /// The world's lowest height, cached with the revision that it was computed for.
    lowest: Option<(Revision, Option<f32>)>,
    /// What the workers were last told to clear below.
    cleared_below: Option<f32>,
}

impl MatterWatch {
    pub fn follow_other_document(&mut self) {
        self.last_backup = None;
        self.lowest = None;
    }

    pub fn cleared_below(&self) -> Option<f32> {
        self.cleared_below
    }
}

/// Gives the document a new copy of the matter. Returns false if the caller must try again later, because the workers
/// have not yet received the document's own matter.
pub(crate) fn remember(purpose: CopyPurpose, sandbox: &mut Sandbox) -> bool {
    let Sandbox { library, world, player, .. } = sandbox;
    if player.is_previewing() || player.is_occupied() || !world.sender.has_sent_matter(&world.document) {
        return world.document.held_matter().is_ready();
    }
    let makes_matter = |item: &Item| matches!(item, Item::Place(place) if library.has_matter(place.effect));
    let may_have_matter = player.shown.counts.matter > 0
        || world.document.has_bodies()
        || world.document.content().matter.origin != MatterOrigin::Nothing
        || world.document.items().any(|(_, item)| makes_matter(item));
    let held = match purpose {
        _ if !may_have_matter => Ok(HeldMatter::Nothing),
        CopyPurpose::Undo => player.simulation.store_matter_copy().map(HeldMatter::MatterCopyId),
        CopyPurpose::Saving => player.simulation.copy_matter(None).map(HeldMatter::Copy),
    };
    let Ok(held) = held else { return false };
    world.sender.hold_matter(held, &mut world.document);
    true
}

/// Has a copy made for the recovery folder, if one is due.
pub(super) fn back_up(now: Instant, sandbox: &mut Sandbox) {
    let Sandbox { world, player, files, matter, .. } = sandbox;
    let document = &world.document;
    let is_awaited = matches!(document.held_matter(), HeldMatter::Copy(promised) if !promised.is_ready());
    let is_due = matter.last_backup.is_none_or(|Backup { time, step, revision }| {
        let interval = BACKUP_INTERVAL + BACKUP_INTERVAL_PER_PARTICLE * player.shown.counts.matter as u32;
        let has_moved_on = step != player.shown.step && (!player.is_moving() || now >= time + interval);
        revision != document.revision() || has_moved_on
    });
    let needs_backup = files.recovery.is_some() && is_due && !is_awaited && document.is_unsaved();
    if needs_backup && remember(CopyPurpose::Saving, sandbox) {
        let backup = Backup { time: now, step: sandbox.player.shown.step, revision: sandbox.world.document.revision() };
        sandbox.matter.last_backup = Some(backup);
    }
}

/// Tells the workers to clear matter below a height where nothing can catch it and the view does not reach.
pub(super) fn clear_what_has_fallen(sandbox: &mut Sandbox) {
    let Sandbox { world, player, view, matter, .. } = sandbox;
    if player.is_previewing() || (player.shown.counts.matter == 0 && matter.cleared_below.is_none()) {
        return;
    }
    let revision = world.document.revision();
    matter.lowest.take_if(|(known, _)| *known != revision);
    let (_, lowest) = *matter.lowest.get_or_insert_with(|| (revision, world.document.lowest_height()));
    let lowest = bottom_of(view).map(|bottom| lowest.map_or(bottom, |lowest| lowest.min(bottom)));
    let height = lowest.map(|lowest| ((lowest / CLEARING_GAP).floor() - 1.0) * CLEARING_GAP);
    if height != matter.cleared_below && player.simulation.send(Command::ClearBelow(height)).is_ok() {
        matter.cleared_below = height;
    }
}

/// The lowest height in view, unless the view looks past the plane of the walls.
fn bottom_of(view: &ViewSettings) -> Option<f32> {
    let mut lowest = f32::MAX;
    for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
        let pixel = corner * view.viewport.size.as_vec2();
        lowest = lowest.min(view.camera.to_plane(pixel, view.viewport)?.y);
    }
    Some(lowest)
}
