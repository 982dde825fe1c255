//! Where the handles of a placed effect are.

use glam::{Vec2, Vec3};

use crate::sim::command::Placement;

/// From a placed effect's mark to the handle of its angle, in logical pixels.
const ARM: f32 = 46.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AimHandle {
    Angle,
    Target,
}

/// Finds a placed effect's target, if it needs one.
pub(crate) type TargetFinder<'a> = &'a dyn Fn(&Placement) -> Option<Vec3>;

pub(crate) fn of(
    placement: &Placement,
    targets: TargetFinder<'_>,
    zoom: f32,
) -> impl Iterator<Item = (AimHandle, Vec3)> + use<> {
    let arm = Vec2::from_angle(placement.aim.angle.to_radians()) * ARM / zoom;
    let target = targets(placement).map(|target| (AimHandle::Target, target));
    target.into_iter().chain([(AimHandle::Angle, placement.at + arm.extend(0.0))])
}
