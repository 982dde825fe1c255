//! Where the handles of a sprite's size, angle and pivot are, and what dragging each does. The sprite lies at its
//! emitter's offset.

use glam::{Vec2, Vec3};

use super::snap::{Snap, rescaled};
use crate::effect::Effect;
use crate::effect::emitter::Emitter;
use crate::effect::parts::FAR;
use crate::effect::values::Span;

/// The size's handle is this far beyond the sprite's corner, so that the handles of a small sprite stay apart.
const CORNER_GAP: Vec2 = Vec2::splat(10.0);
/// The angle's handle is this far beyond the sprite's side.
const ANGLE_GAP: f32 = 36.0;
const LARGEST_SIZE: f32 = 1e4;
const FARTHEST_PIVOT: f32 = 100.0;

/// Height over width.
pub(super) fn aspect_of(effect: &Effect, emitter: &Emitter) -> f32 {
    let grid = effect.flipbook_of(emitter);
    let own = effect
        .images
        .get(&emitter.sprite.0)
        .map(|image| (image.height * grid.columns) as f32 / (image.width * grid.rows) as f32);
    emitter.aspect.or(own).unwrap_or(1.0)
}

fn size_of(emitter: &Emitter, aspect: f32) -> Vec2 {
    Vec2::new(1.0, aspect) * emitter.size.max.max(0.0)
}

fn turn_of(emitter: &Emitter) -> Vec2 {
    Vec2::from_angle(emitter.angle.at(0.5).to_radians())
}

fn in_view(emitter: &Emitter, from_pivot: Vec2) -> Vec3 {
    emitter.offset + turn_of(emitter).rotate(from_pivot).extend(0.0)
}

fn from_pivot(emitter: &Emitter, arm: Vec2) -> Vec2 {
    (turn_of(emitter) * Vec2::new(1.0, -1.0)).rotate(arm)
}

/// In widths and heights from the pivot: the corner that is farthest from it, and which way that is.
fn far_corner(emitter: &Emitter) -> (Vec2, Vec2) {
    let pivot = emitter.pivot.truncate();
    let side = pivot.map(|part| if part > 0.0 { -1.0 } else { 1.0 });
    (side * 0.5 - pivot, side)
}

pub(super) fn outline(emitter: &Emitter, aspect: f32) -> [Vec3; 5] {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]];
    corners.map(|corner| in_view(emitter, (Vec2::from(corner) - emitter.pivot.truncate()) * size_of(emitter, aspect)))
}

/// The places of the size, angle and pivot handles. The pivot's handle is the sprite's centre, and dragging it slides
/// the sprite over its particle.
pub(super) fn places(emitter: &Emitter, aspect: f32) -> [Vec3; 3] {
    let size = size_of(emitter, aspect);
    let (corner, side) = far_corner(emitter);
    let places = [
        corner * size + side * CORNER_GAP,
        Vec2::X * (corner.x.abs() * size.x + ANGLE_GAP),
        -emitter.pivot.truncate() * size,
    ];
    places.map(|place| in_view(emitter, place))
}

/// Here and in the next two functions, `arm` goes from the emitter's offset to the pointer.
pub(super) fn drag_size(emitter: &mut Emitter, aspect: f32, arm: Vec2, snap: Snap) {
    let (corner, side) = far_corner(emitter);
    let diagonal = corner * Vec2::new(1.0, aspect);
    let width = (from_pivot(emitter, arm) - side * CORNER_GAP).dot(diagonal) / diagonal.length_squared();
    let size = rescaled(emitter.size, snap.length(width).clamp(0.0, LARGEST_SIZE), snap);
    emitter.size = Span::new(size.min.max(-LARGEST_SIZE), size.max);
}

pub(super) fn drag_angle(emitter: &mut Emitter, arm: Vec2, snap: Snap) {
    let half = (emitter.angle.max - emitter.angle.min) / 2.0;
    let middle = snap.angle(arm.to_angle().to_degrees());
    emitter.angle = Span::new((middle - half).max(-FAR), (middle + half).min(FAR));
}

pub(super) fn drag_pivot(emitter: &mut Emitter, aspect: f32, arm: Vec2) {
    let pivot = -from_pivot(emitter, arm) / size_of(emitter, aspect).max(Vec2::ONE);
    let in_twentieths = |part: f32| ((part * 20.0).round() / 20.0).clamp(-FARTHEST_PIVOT, FARTHEST_PIVOT) + 0.0;
    emitter.pivot = pivot.map(in_twentieths).extend(0.0);
}
