//! Keeps the world's document in touch with the workers' matter, and clears what has fallen away.

use std::time::{Duration, Instant};

use glam::Vec2;

use super::Sandbox;
use crate::document::Revision;
use crate::sandbox::view::ViewSettings;
use crate::sandbox::world::document::Item;
use crate::sandbox::world::matter::{Held, MatterOrigin};
use crate::sim::command::Command;

/// Between copies of moving matter for the recovery folder, and what each particle adds to that.
const BACKUP_INTERVAL: Duration = Duration::from_secs(2);
const BACKUP_INTERVAL_PER_PARTICLE: Duration = Duration::from_micros(10);
/// Matter is cleared at least this far below all that there is and all that is in view, in pixels. The height is a
/// multiple of it, so that few moves of the view need a command.
const FALL: f32 = 512.0;

/// What a copy is needed for.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Undo,
    /// For a file, or for a world that is set aside.
    Keeping,
}

#[derive(Default)]
pub(crate) struct MatterWatch {
    /// When the recovery folder last got a copy, and the step and the revision that it had.
    backed_up: Option<(Instant, u64, Revision)>,
    /// The lowest that the world reaches, in a revision of it.
    lowest: Option<(Revision, Option<f32>)>,
    /// What the workers were last told to clear below.
    cleared_below: Option<f32>,
}

impl MatterWatch {
    pub fn follow_other_document(&mut self) {
        self.backed_up = None;
        self.lowest = None;
    }

    pub fn cleared_below(&self) -> Option<f32> {
        self.cleared_below
    }
}

/// Gives the document a new copy of the matter. Returns false if it must be asked again, since the workers are still to
/// get the document's own.
pub(crate) fn remember(need: Need, sandbox: &mut Sandbox) -> bool {
    let Sandbox { library, world, player, .. } = sandbox;
    if player.is_previewing() || player.is_occupied() || !world.sender.has_sent_matter(&world.document) {
        return world.document.held_matter().is_at_hand();
    }
    let makes_matter = |item: &Item| matches!(item, Item::Place(place) if library.has_matter(place.effect));
    let may_have_matter = player.shown.counts.matter > 0
        || world.document.has_bodies()
        || world.document.content().matter.origin != MatterOrigin::Nothing
        || world.document.items().any(|(_, item)| makes_matter(item));
    let held = match need {
        _ if !may_have_matter => Ok(Held::Nothing),
        Need::Undo => player.simulation.shelve_matter().map(Held::Shelved),
        Need::Keeping => player.simulation.copy_matter(None).map(Held::Copy),
    };
    held.map(|held| world.sender.hold_matter(held, &mut world.document)).is_ok()
}

/// Has a copy made for the recovery folder, if one is due.
pub(super) fn back_up(now: Instant, sandbox: &mut Sandbox) {
    let Sandbox { world, player, files, matter, .. } = sandbox;
    let document = &world.document;
    let is_awaited = matches!(document.held_matter(), Held::Copy(promised) if !promised.is_ready());
    let is_due = matter.backed_up.is_none_or(|(then, step, revision)| {
        let interval = BACKUP_INTERVAL + BACKUP_INTERVAL_PER_PARTICLE * player.shown.counts.matter as u32;
        let has_moved_on = step != player.shown.step && (!player.is_moving() || now >= then + interval);
        revision != document.revision() || has_moved_on
    });
    if files.recovery.is_some() && is_due && !is_awaited && document.is_unsaved() && remember(Need::Keeping, sandbox) {
        sandbox.matter.backed_up = Some((now, sandbox.player.shown.step, sandbox.world.document.revision()));
    }
}

/// Tells the workers below which height nothing is left to catch matter, and nobody is looking.
pub(super) fn clear_what_has_fallen(sandbox: &mut Sandbox) {
    let Sandbox { world, player, view, matter, .. } = sandbox;
    if player.is_previewing() || (player.shown.counts.matter == 0 && matter.cleared_below.is_none()) {
        return;
    }
    let revision = world.document.revision();
    matter.lowest.take_if(|(known, _)| *known != revision);
    let (_, lowest) = *matter.lowest.get_or_insert_with(|| (revision, world.document.lowest_height()));
    let lowest = bottom_of(view).map(|bottom| lowest.map_or(bottom, |lowest| lowest.min(bottom)));
    let height = lowest.map(|lowest| ((lowest / FALL).floor() - 1.0) * FALL);
    if height != matter.cleared_below && player.simulation.send(Command::ClearBelow(height)).is_ok() {
        matter.cleared_below = height;
    }
}

/// The lowest height in view, unless the view looks past the plane of the walls.
fn bottom_of(view: &ViewSettings) -> Option<f32> {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| corner * view.viewport.size.as_vec2());
    corners
        .into_iter()
        .try_fold(f32::MAX, |lowest, pixel| Some(lowest.min(view.camera.to_plane(pixel, view.viewport)?.y)))
}
