//! Matter pours only while the button is held, and its first pour brings a basin to hold it.

use glam::Vec2;

use super::state::Sandbox;
use crate::effect::parts::FAR;
use crate::sandbox::world::document::Item;
use crate::sim::command::{Command, ItemId, Placement};
use crate::workers::SimError;
use crate::world::{EXTENT, Surface, Wall};

/// The workers know a pour as a placed effect, under an id that no world has.
const POUR: ItemId = ItemId(u32::MAX);
/// So that the quickest click still makes a splash.
const FEWEST_STEPS: u64 = 10;
/// In logical pixels: what the strip takes of the view's height, and the basin's greatest half width and height.
const STRIP: f32 = 96.0;
const BASIN: Vec2 = Vec2::new(420.0, 320.0);

impl Sandbox {
    /// Whether the chosen effect would otherwise make matter for ever.
    pub(super) fn pours(&self) -> bool {
        self.library.current().effect.roots().any(|emitter| emitter.matter.is_some() && emitter.is_endless())
    }

    pub(super) fn start_pour(&mut self) -> Result<(), SimError> {
        let (camera, viewport) = (self.view.camera, self.view.viewport);
        let at = camera.to_plane(self.pointer, viewport).unwrap_or_default().clamp_length_max(FAR);
        let document = &mut self.world.document;
        if self.waiting.is_none()
            && !std::mem::replace(&mut self.pour.has_had_basin, true)
            && document.walls().next().is_none()
        {
            let half_view = viewport.logical_size() / 2.0 / camera.zoom;
            let (id, wall) = (document.new_id(), basin(at, camera.target.truncate(), half_view, 1.0 / camera.zoom));
            document.begin_gesture();
            document.set(id, Some(Item::Wall(wall)));
            self.hud.notice.tell("Here is a basin to pour into. X erases it, and Ctrl+Z takes it back");
        }
        let placement = Placement::new(self.library.current_id(), at.extend(0.0));
        self.simulation.send(Command::Place(POUR, None))?;
        self.simulation.send(Command::Place(POUR, Some(placement)))?;
        (self.pour.until, self.pour.is_held) = (Some(self.shown.step + FEWEST_STEPS), true);
        Ok(())
    }

    /// A full queue only puts it off to the next frame.
    pub(super) fn stop_pour_if_due(&mut self) {
        let is_due = !self.pour.is_held && self.pour.until.is_some_and(|until| self.shown.step >= until);
        if is_due {
            self.stop_pour();
        }
    }

    pub(super) fn stop_pour(&mut self) {
        if self.pour.until.is_some() && self.simulation.send(Command::Place(POUR, None)).is_ok() {
            self.pour.until = None;
        }
    }
}

/// A bowl with round corners at the bottom of the view, moved as far as it must be to lie under the `pour`.
fn basin(pour: Vec2, view_centre: Vec2, half_view: Vec2, pixel: f32) -> Wall {
    let size = (BASIN * pixel).min(half_view * Vec2::new(0.8, 0.9));
    let (radius, leeway) = (0.3 * size.min_element(), 0.7 * size.x);
    let bottom = (view_centre.y - half_view.y + STRIP * pixel).min(pour.y - 30.0);
    let middle = view_centre.x.clamp(pour.x - leeway, pour.x + leeway);
    let corner = (0..=6).map(|part| {
        Vec2::new(size.x - radius, radius) + radius * Vec2::from_angle((part as f32 * 15.0 - 90.0).to_radians())
    });
    let right = corner.chain([size]);
    let outline = right.clone().rev().map(|point| point * Vec2::new(-1.0, 1.0)).chain(right);
    let points = outline
        .map(|point| (point + Vec2::new(middle, bottom)).round().clamp(Vec2::splat(-EXTENT), Vec2::splat(EXTENT)));
    Wall {
        points: points.collect(),
        surface: Surface { thickness: (10.0 * pixel).round().clamp(8.0, 64.0), ..Surface::default() },
    }
}
