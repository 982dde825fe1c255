//! What of a world is under the pointer.

use glam::Vec2;

use super::document::{Item, WorldDocument};
use crate::draw::camera::Pointer;
use crate::effect::parts::FAR;
use crate::sim::Body;
use crate::sim::command::{ItemId, Placement};
use crate::world::polygon::nearest_on;
use crate::world::{ForceField, Wall};

/// In logical pixels: how near the pointer must be to a wall, and to a marker.
const WALL_PICK_DISTANCE: f32 = 6.0;
const MARKER_PICK_DISTANCE: f32 = 14.0;

pub(super) fn is_wall_within(wall: &Wall, distance: f32, point: Vec2) -> bool {
    wall.segments().any(|ends| point.distance(nearest_on(ends, point).0) <= distance + wall.surface.thickness / 2.0)
}

impl Pointer {
    pub(in crate::sandbox) fn on_plane(self) -> Option<Vec2> {
        self.camera.to_plane(self.pixel, self.viewport).map(|at| at.clamp(Vec2::splat(-FAR), Vec2::splat(FAR)))
    }

    /// World units to a logical pixel.
    pub(super) fn unit(self) -> f32 {
        1.0 / self.camera.zoom
    }

    pub(super) fn is_on(self, at: glam::Vec3) -> bool {
        let marker = self.camera.to_pixel(at, self.viewport);
        marker.is_some_and(|marker| marker.distance(self.pixel) <= MARKER_PICK_DISTANCE * self.viewport.scale)
    }

    /// The newest field or placed effect whose mark is under the pointer.
    pub(super) fn marker(self, document: &WorldDocument) -> Option<ItemId> {
        let marked = document.items().rfind(|(_, item)| match item {
            Item::Field(ForceField { at, .. }) | Item::Place(Placement { at, .. }) => self.is_on(*at),
            Item::Wall(_) => false,
        });
        marked.map(|(id, _)| id)
    }

    /// The newest of the `bodies` that is under the pointer.
    pub(super) fn body<'a>(self, document: &WorldDocument, bodies: &'a [Body]) -> Option<&'a Body> {
        let at = self.on_plane()?;
        let is_known = |body: &Body| matches!(document.get(body.id), Some(Item::Wall(wall)) if wall.is_body());
        bodies.iter().rfind(|body| {
            is_known(body) && body.shape.covers(body.pose.world_to_local(at), WALL_PICK_DISTANCE / 2.0 * self.unit())
        })
    }

    pub(super) fn fixed_wall(self, document: &WorldDocument) -> Option<(ItemId, &Wall)> {
        let at = self.on_plane()?;
        document
            .walls()
            .filter(|(_, wall)| !wall.is_body() && is_wall_within(wall, WALL_PICK_DISTANCE * self.unit(), at))
            .last()
    }
}
