//! Where the handles of a placed effect are.

use glam::{Vec2, Vec3};

use crate::sandbox::files::library::Library;
use crate::sim::command::Placement;

/// From a placed effect's mark to the handle of its angle, in logical pixels.
const ARM: f32 = 46.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AimHandle {
    Angle,
    Target,
}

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
