//! Matter pours only while the button is held, and its first pour brings a basin to hold it.

use glam::Vec2;

use super::gesture::GestureContext;
use crate::effect::Effect;
use crate::effect::parts::FAR;
use crate::sandbox::hud::notice::Notice;
use crate::sandbox::world::document::Item;
use crate::sim::command::{Command, ItemId, Placement};
use crate::workers::{SimError, Simulation};
use crate::world::{EXTENT, Surface, Wall};

/// The workers know a pour as a placed effect, under an id that no world has.
pub(crate) const POUR: ItemId = ItemId(u32::MAX);
/// A pour lasts at least this long, so that the quickest click still makes a splash.
const FEWEST_STEPS: u64 = 10;
/// What the strip takes of the view's height, in logical pixels.
const STRIP: f32 = 96.0;
/// The basin's greatest half width, and its greatest height, in logical pixels.
const BASIN: Vec2 = Vec2::new(420.0, 320.0);
/// The most that the basin takes of the view's half width and half height. It clears the palette in a window 800 wide.
const MOST_OF_VIEW: Vec2 = Vec2::new(0.72, 0.9);
/// The basin's bottom is at least this far below the pour, in world units.
const LEAST_DROP: f32 = 30.0;
/// Each round corner is a quarter circle of straight segments.
const CORNER_SEGMENTS: u32 = 6;
const DEGREES_PER_SEGMENT: f32 = 15.0;

/// Whether an effect would otherwise make matter for ever.
pub(super) fn is_poured(effect: &Effect) -> bool {
    effect.roots().any(|emitter| emitter.matter.is_some() && emitter.is_endless())
}

#[derive(Default)]
pub(crate) struct Pour {
    /// While it runs, the step from which it may stop.
    until: Option<u64>,
    is_held: bool,
    /// A basin that has been erased or undone does not come back before the world is cleared.
    has_had_basin: bool,
}

impl Pour {
    /// `step` is the one on show.
    pub(super) fn start(
        &mut self,
        pixel: Vec2,
        step: u64,
        context: &mut GestureContext<'_>,
        notice: &mut Notice,
    ) -> Result<(), SimError> {
        if let Some((document, _)) = &mut context.world {
            document.end_gesture();
        }
        self.bring_basin(pixel, context, notice);
        if let Some((document, _)) = &mut context.world {
            document.edit_matter();
        }
        let placement = Placement::new(context.library.current_id(), place_under(pixel, context).extend(0.0));
        context.simulation.send(Command::Place(POUR, None))?;
        context.simulation.send(Command::Place(POUR, Some(placement)))?;
        self.until = Some(step + FEWEST_STEPS);
        self.is_held = true;
        Ok(())
    }

    /// Puts a basin under a `pixel`, if this is the first matter in a world without walls.
    pub(super) fn bring_basin(&mut self, pixel: Vec2, context: &mut GestureContext<'_>, notice: &mut Notice) {
        let at = place_under(pixel, context);
        let camera = *context.camera;
        let Some((document, _)) = &mut context.world else { return };
        if !self.has_had_basin && document.walls().next().is_none() {
            let half_view = context.viewport.logical_size() / 2.0 / camera.zoom;
            document.add(Item::Wall(basin(at, camera.target.truncate(), half_view, 1.0 / camera.zoom)));
            notice.tell("Here is a basin to pour into. X erases it, and Ctrl+Z takes it back");
        }
        self.has_had_basin = true;
    }

    pub(super) fn let_go(&mut self) {
        self.is_held = false;
    }

    pub fn allow_another_basin(&mut self) {
        self.has_had_basin = false;
    }

    pub fn stop_if_due(&mut self, step: u64, simulation: &mut Simulation) {
        if !self.is_held && self.until.is_some_and(|until| step >= until) {
            self.stop(simulation);
        }
    }

    /// If the command queue is full, the pour stops in a later frame.
    pub fn stop(&mut self, simulation: &mut Simulation) {
        if self.until.is_some() && simulation.send(Command::Place(POUR, None)).is_ok() {
            self.until = None;
        }
    }
}

fn place_under(pixel: Vec2, context: &GestureContext<'_>) -> Vec2 {
    context.camera.to_plane(pixel, context.viewport).unwrap_or_default().clamp_length_max(FAR)
}

/// A bowl with round corners at the bottom of the view, moved as far as it must be to lie under the `pour`.
fn basin(pour: Vec2, view_centre: Vec2, half_view: Vec2, pixel: f32) -> Wall {
    let size = (BASIN * pixel).min(half_view * MOST_OF_VIEW);
    let radius = 0.3 * size.min_element();
    let most_off_centre = 0.7 * size.x;
    let bottom = (view_centre.y - half_view.y + STRIP * pixel).min(pour.y - LEAST_DROP);
    let middle = view_centre.x.clamp(pour.x - most_off_centre, pour.x + most_off_centre);
    let corner = (0..=CORNER_SEGMENTS).map(|part| {
        Vec2::new(size.x - radius, radius)
            + radius * Vec2::from_angle((part as f32 * DEGREES_PER_SEGMENT - 90.0).to_radians())
    });
    let right = corner.chain([size]);
    let outline = right.clone().rev().map(|point| point * Vec2::new(-1.0, 1.0)).chain(right);
    let points = outline
        .map(|point| (point + Vec2::new(middle, bottom)).round().clamp(Vec2::splat(-EXTENT), Vec2::splat(EXTENT)));
    Wall::fixed(points.collect(), Surface { thickness: (10.0 * pixel).round().clamp(8.0, 64.0), ..Surface::default() })
}
