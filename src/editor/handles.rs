//! The points of the view by which an emitter is dragged: where each one is, and what moving it does.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::snap::{Snap, heading, rescaled};
use super::sprite_handles;
use crate::effect::Effect;
use crate::effect::emitter::{Emitter, Shape};
use crate::effect::parts::FAR;
use crate::effect::values::{MAX_LISTED, Span};

/// How far along the launch the spread's handle is.
pub(super) const SPREAD_SHARE: f32 = 0.7;
/// The x of the floor's handle.
const FLOOR_HANDLE: f32 = 160.0;
/// A cone's radius handle stays this far from the centre, so that it does not hide the offset's handle.
const NEAREST_CONE_HANDLE: f32 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    Offset,
    Extent,
    Radius,
    Thickness,
    Launch,
    Spread,
    Gravity,
    Attractor(usize),
    AttractorRadius(usize),
    Vortex,
    VortexRadius,
    VortexAxis,
    Orbit,
    Floor,
    BoundsMin,
    BoundsMax,
    Target,
    /// A point of the path.
    PathPoint(usize),
    /// The middle of the line that leads to this point. Dragging it adds a point.
    PathMiddle(usize),
    /// `Size`, `Angle` and `Pivot` belong to the sprite.
    Size,
    Angle,
    Pivot,
}

/// Maps a speed or a pull to the length of its arrow. The length is proportional but clamped, so that the arrow for
/// zero can be grabbed and the arrow for a large value stays in view.
#[derive(Clone, Copy)]
pub(super) struct Arrow {
    pixels_per_unit: f32,
    shortest: f32,
}

pub(super) const SPEED: Arrow = Arrow { pixels_per_unit: 0.5, shortest: 50.0 };
const PULL: Arrow = Arrow { pixels_per_unit: 0.2, shortest: 30.0 };
const LONGEST_ARROW: f32 = 220.0;

impl Arrow {
    pub fn length(self, value: f32) -> f32 {
        (value.abs() * self.pixels_per_unit).clamp(self.shortest, LONGEST_ARROW)
    }

    /// What a `value` becomes when its arrow is dragged to a `length`. Twice the length always means twice the value.
    fn dragged(self, value: f32, length: f32) -> f32 {
        if value > 0.0 {
            value * length / self.length(value)
        } else if length > self.shortest {
            length / self.pixels_per_unit
        } else {
            0.0
        }
    }
}

/// The handles that an emitter has, with their places. If two are in one place, a click takes the first.
pub(crate) fn of(effect: &Effect, emitter: &Emitter) -> Vec<(Handle, Vec3)> {
    let centre = emitter.offset;
    let direction = emitter.direction.at(0.5);
    let launch = SPEED.length(emitter.speed.max);
    let gravity = emitter.gravity();
    let mut handles = vec![(Handle::Offset, centre)];
    match emitter.shape {
        Shape::Point | Shape::Path => {}
        Shape::Line | Shape::Box | Shape::Image | Shape::Pieces => {
            handles.push((Handle::Extent, centre + extent_of(effect, emitter) / 2.0))
        }
        Shape::Cone => {
            handles.push((Handle::Radius, centre + heading(direction - 90.0) * emitter.radius.max(NEAREST_CONE_HANDLE)))
        }
        Shape::Circle | Shape::Ring | Shape::Sphere => {
            handles.push((Handle::Radius, centre + Vec3::X * emitter.radius))
        }
    }
    if emitter.shape == Shape::Ring {
        handles.push((Handle::Thickness, centre + heading(-45.0) * (emitter.radius + emitter.thickness / 2.0)));
    }
    if emitter.beam.is_none() {
        handles.push((Handle::Launch, centre + heading(direction) * launch));
        handles.push((Handle::Spread, centre + heading(direction + emitter.spread.max / 2.0) * launch * SPREAD_SHARE));
        handles.push((Handle::Gravity, centre + gravity.normalize_or(Vec3::NEG_Y) * PULL.length(gravity.length())));
    }
    for (index, attractor) in emitter.attractors.iter().enumerate() {
        handles.insert(0, (Handle::Attractor(index), attractor.at));
        handles.push((Handle::AttractorRadius(index), attractor.at + heading(30.0) * attractor.radius));
    }
    if let Some(vortex) = &emitter.vortex {
        let axis = vortex.axis.normalize_or(Vec3::Z);
        handles.insert(0, (Handle::Vortex, vortex.at));
        handles.push((Handle::VortexRadius, vortex.at + Vec3::Y.cross(axis).normalize_or(Vec3::X) * -vortex.radius));
        handles.push((Handle::VortexAxis, vortex.at + axis * vortex.radius));
    }
    if let Some(orbit) = &emitter.orbit {
        handles.push((Handle::Orbit, centre - Vec3::X * orbit.radius.max));
    }
    if let Some(floor) = &emitter.floor {
        handles.push((Handle::Floor, Vec3::new(FLOOR_HANDLE, floor.y, 0.0)));
    }
    if let Some(bounds) = &emitter.bounds {
        handles.push((Handle::BoundsMin, bounds.min));
        handles.push((Handle::BoundsMax, bounds.max));
    }
    if let Some(target) = effect.about.target {
        handles.push((Handle::Target, target));
    }
    if let Some(points) = emitter.path.as_ref().map(|path| &path.points.0) {
        let on_path = |point: Vec3| centre + tilt_of(emitter) * point;
        // The points come first, or the offset's handle would always hide a point at the centre.
        handles
            .splice(0..0, points.iter().enumerate().map(|(index, &point)| (Handle::PathPoint(index), on_path(point))));
        if points.len() < MAX_LISTED {
            for (index, [from, to]) in (1..).zip(points.array_windows()) {
                handles.push((Handle::PathMiddle(index), on_path(from.midpoint(*to))));
            }
        }
    }
    handles
}

pub(super) fn tilt_of(emitter: &Emitter) -> Quat {
    Quat::from_rotation_x(-emitter.tilt.to_radians())
}

/// The point of the path, before its tilt, that is seen at `arm` from the centre. It keeps the depth that `old` has.
fn path_point(emitter: &Emitter, arm: Vec2, old: Vec3, snap: Snap) -> Vec3 {
    let (sin, cos) = emitter.tilt.to_radians().sin_cos();
    snap.place(Vec2::new(arm.x, (arm.y - old.z * sin) / cos.max(0.1)), old)
}

/// The handles of an emitter's sprite, as it looks at birth.
pub(super) fn of_sprite(effect: &Effect, emitter: &Emitter) -> Vec<(Handle, Vec3)> {
    if emitter.matter.is_some() || emitter.beam.is_some() || emitter.shape == Shape::Pieces {
        return Vec::new();
    }
    let places = sprite_handles::places(emitter, sprite_handles::aspect_of(effect, emitter));
    [Handle::Size, Handle::Angle, Handle::Pivot].into_iter().zip(places).collect()
}

/// The emitter's extent. For an image, a height of zero means the height that keeps its aspect ratio.
pub(super) fn extent_of(effect: &Effect, emitter: &Emitter) -> Vec3 {
    let name = match emitter.shape {
        Shape::Image => &emitter.mask.0,
        Shape::Pieces => &emitter.sprite.0,
        _ => return emitter.extent,
    };
    let aspect = effect.images.get(name).map_or(1.0, |image| image.height as f32 / image.width as f32);
    let Vec3 { x, y, .. } = emitter.extent;
    Vec3::new(x, if y == 0.0 { x.abs() * aspect } else { y }, 0.0)
}

impl Handle {
    pub fn name(self) -> &'static str {
        match self {
            Self::Offset => "offset",
            Self::Extent => "extent",
            Self::Radius | Self::AttractorRadius(_) | Self::VortexRadius => "radius",
            Self::Thickness => "thickness",
            Self::Launch => "launch",
            Self::Spread => "spread",
            Self::Gravity => "gravity",
            Self::Attractor(_) => "attractor",
            Self::Vortex => "vortex",
            Self::VortexAxis => "axis",
            Self::Orbit => "orbit",
            Self::Floor => "floor",
            Self::BoundsMin | Self::BoundsMax => "bounds",
            Self::Target => "target",
            Self::PathPoint(_) => "point",
            Self::PathMiddle(_) => "new point",
            Self::Size => "size",
            Self::Angle => "angle",
            Self::Pivot => "pivot",
        }
    }

    /// The current value of the keys that this handle sets, as text.
    pub fn value(self, effect: &Effect, emitter: &Emitter) -> Option<String> {
        let point = |at: Vec3| format!("{}, {}", at.x, at.y);
        let range =
            |span: Span| if span.is_fixed() { span.min.to_string() } else { format!("{} to {}", span.min, span.max) };
        Some(match self {
            Self::Offset => point(emitter.offset),
            Self::Extent => point(emitter.extent),
            Self::Radius => emitter.radius.to_string(),
            Self::Thickness => emitter.thickness.to_string(),
            Self::Launch => format!("{} px/s at {}°", range(emitter.speed), range(emitter.direction)),
            Self::Spread => format!("{}°", range(emitter.spread)),
            Self::Gravity => point(emitter.gravity()),
            Self::Attractor(which) => point(emitter.attractors.get(which)?.at),
            Self::AttractorRadius(which) => emitter.attractors.get(which)?.radius.to_string(),
            Self::Vortex => point(emitter.vortex.as_ref()?.at),
            Self::VortexRadius => emitter.vortex.as_ref()?.radius.to_string(),
            Self::VortexAxis => emitter.vortex.as_ref()?.axis.to_string(),
            Self::Orbit => range(emitter.orbit.as_ref()?.radius),
            Self::Floor => emitter.floor.as_ref()?.y.to_string(),
            Self::BoundsMin => point(emitter.bounds.as_ref()?.min),
            Self::BoundsMax => point(emitter.bounds.as_ref()?.max),
            Self::Target => point(effect.about.target?),
            Self::PathPoint(which) => point(*emitter.path.as_ref()?.points.0.get(which)?),
            Self::PathMiddle(_) => return None,
            Self::Size => range(emitter.size),
            Self::Angle => format!("{}°", range(emitter.angle)),
            Self::Pivot => point(emitter.pivot),
        })
    }

    /// Changes an emitter so that this handle of it is at `to`.
    pub fn drag(self, effect: &mut Effect, index: usize, to: Vec3, snap: Snap) -> Option<()> {
        let aspect = sprite_handles::aspect_of(effect, effect.emitters.get(index)?);
        let emitter = &mut effect.emitters[index];
        let arm = (to - emitter.offset).xy();
        let distance = snap.length(arm.length());
        let degrees = arm.to_angle().to_degrees();
        match self {
            Self::Offset => emitter.offset = snap.place(to.xy(), emitter.offset),
            Self::Extent if emitter.shape == Shape::Line => emitter.extent = snap.place(2.0 * arm, emitter.extent),
            Self::Extent => {
                let keeps_shape = emitter.shape != Shape::Box && emitter.extent.y == 0.0;
                emitter.extent = snap.place(2.0 * arm.abs() * Vec2::new(1.0, f32::from(!keeps_shape)), emitter.extent);
            }
            Self::Radius => emitter.radius = distance.max(if emitter.shape == Shape::Cone { 0.0 } else { snap.length }),
            Self::Thickness => emitter.thickness = snap.length(2.0 * (arm.length() - emitter.radius).max(0.0)),
            Self::Launch => {
                let half = (emitter.direction.max - emitter.direction.min) / 2.0;
                let middle = snap.angle(degrees).rem_euclid(360.0);
                emitter.direction = Span::new((middle - half).max(-FAR), (middle + half).min(FAR));
                emitter.speed =
                    rescaled(emitter.speed, snap.length(SPEED.dragged(emitter.speed.max, arm.length())), snap);
            }
            Self::Spread => {
                let off = ((degrees - emitter.direction.at(0.5) + 180.0).rem_euclid(360.0) - 180.0).abs();
                emitter.spread = rescaled(emitter.spread, snap.angle(2.0 * off).clamp(0.0, 360.0), snap);
            }
            Self::Gravity => {
                let strength = PULL.dragged(emitter.gravity().length(), arm.length());
                let pull = heading(snap.angle(degrees)).xy() * snap.length(strength);
                let gravity = Snap { length: snap.length.min(1.0), ..snap }.place(pull, emitter.gravity());
                // Matter falls unless the key says otherwise, so for matter a zero must be written out.
                let needs_key = gravity != Vec3::ZERO || emitter.matter.is_some();
                emitter.gravity = needs_key.then_some(gravity);
            }
            Self::Attractor(which) => {
                let attractor = emitter.attractors.get_mut(which)?;
                attractor.at = snap.place(to.xy(), attractor.at);
            }
            Self::AttractorRadius(which) => {
                let attractor = emitter.attractors.get_mut(which)?;
                attractor.radius = snap.length(to.distance(attractor.at)).max(1.0);
            }
            Self::Vortex => {
                let vortex = emitter.vortex.as_mut()?;
                vortex.at = snap.place(to.xy(), vortex.at);
            }
            Self::VortexRadius => {
                let vortex = emitter.vortex.as_mut()?;
                vortex.radius = snap.length(to.distance(vortex.at)).max(1.0);
            }
            Self::VortexAxis => {
                let vortex = emitter.vortex.as_mut()?;
                vortex.axis = ((to - vortex.at).normalize_or(Vec3::Z) * 100.0).round() / 100.0;
            }
            Self::Orbit => {
                let orbit = emitter.orbit.as_mut()?;
                orbit.radius = rescaled(orbit.radius, distance, snap);
            }
            Self::Floor => emitter.floor.as_mut()?.y = snap.length(to.y),
            Self::BoundsMin => {
                let bounds = emitter.bounds.as_mut()?;
                bounds.min = snap.place(to.xy().min(bounds.max.xy() - snap.length), bounds.min);
            }
            Self::BoundsMax => {
                let bounds = emitter.bounds.as_mut()?;
                bounds.max = snap.place(to.xy().max(bounds.min.xy() + snap.length), bounds.max);
            }
            Self::PathPoint(which) => {
                let moved = path_point(emitter, arm, *emitter.path.as_ref()?.points.0.get(which)?, snap);
                let points = &mut emitter.path.as_mut()?.points.0;
                let last = points.len() - 1;
                // A closed path stays closed.
                let is_closed = last > 1 && points[0] == points[last];
                if is_closed && (which == 0 || which == last) {
                    points[last - which] = moved;
                }
                points[which] = moved;
            }
            Self::PathMiddle(which) => {
                let added = path_point(emitter, arm, *emitter.path.as_ref()?.points.0.get(which)?, snap);
                emitter.path.as_mut()?.points.0.insert(which, added);
            }
            Self::Size => sprite_handles::drag_size(emitter, aspect, arm, snap),
            Self::Angle => sprite_handles::drag_angle(emitter, arm, snap),
            Self::Pivot => sprite_handles::drag_pivot(emitter, aspect, arm),
            Self::Target => effect.about.target = Some(snap.place(to.xy(), effect.about.target?)),
        }
        Some(())
    }
}
