//! Where the handles of a placed effect and of a field are.

use glam::{Vec2, Vec3};

use crate::sandbox::files::library::Library;
use crate::sim::command::Placement;
use crate::world::{FieldKind, ForceField};

/// From a placed effect's mark to the handle of its angle, in logical pixels.
const ARM: f32 = 46.0;
/// The handle of a field's strength is at least this many logical pixels from its mark.
const SHORTEST_STRENGTH_ARM: f32 = 30.0;
/// Each further logical pixel adds this much strength, in px/s².
const STRENGTH_PER_PIXEL: f32 = 25.0;
const STRONGEST: f32 = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AimHandle {
    Angle,
    Target,
}

/// The handles of a placed effect, with their places. The target comes first, if there is one.
pub(crate) fn of(
    placement: &Placement,
    library: &Library,
    zoom: f32,
) -> impl Iterator<Item = (AimHandle, Vec3)> + use<> {
    let degrees = placement.aim.angle + library.launch_direction_of(placement);
    let arm = Vec2::from_angle(degrees.to_radians()) * ARM / zoom;
    let target = library.target_of(placement).map(|target| (AimHandle::Target, target));
    target.into_iter().chain([(AimHandle::Angle, placement.at + arm.extend(0.0))])
}

pub(crate) fn of_strength(field: &ForceField, zoom: f32) -> Vec3 {
    let degrees = if field.kind == FieldKind::Wind { field.direction } else { 0.0 };
    let length = SHORTEST_STRENGTH_ARM + field.strength.abs().min(STRONGEST) / STRENGTH_PER_PIXEL;
    field.at + (Vec2::from_angle(degrees.to_radians()) * length / zoom).extend(0.0)
}

/// The strength of a field whose handle is `length` logical pixels from its mark.
pub(crate) fn strength_at(length: f32) -> f32 {
    ((length - SHORTEST_STRENGTH_ARM).round() * STRENGTH_PER_PIXEL).clamp(STRENGTH_PER_PIXEL, STRONGEST)
}
