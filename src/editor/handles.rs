//! The points of the view by which an emitter is dragged: where each one is, and what moving it does.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::effect::Effect;
use crate::effect::emitter::{Emitter, Shape};
use crate::effect::parts::FAR;
use crate::effect::values::Span;

/// How far along the launch the spread's handle is.
pub(super) const SPREAD_SHARE: f32 = 0.7;
/// Along the floor, from the origin.
const FLOOR_HANDLE: f32 = 160.0;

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
}

/// The length of an arrow for a speed or a pull. It grows as the root, so that one for none can be held and one for
/// a great deal stays in view.
#[derive(Clone, Copy)]
pub(super) struct Arrow {
    shortest: f32,
    gain: f32,
}

pub(super) const SPEED: Arrow = Arrow { shortest: 50.0, gain: 5.5 };
const PULL: Arrow = Arrow { shortest: 30.0, gain: 3.5 };

impl Arrow {
    pub fn length(self, value: f32) -> f32 {
        self.shortest + self.gain * value.abs().sqrt()
    }

    fn value(self, length: f32) -> f32 {
        ((length - self.shortest).max(0.0) / self.gain).powi(2)
    }
}

/// What a drag rounds lengths and angles to.
#[derive(Clone, Copy)]
pub(crate) struct Snap {
    length: f32,
    degrees: f32,
}

impl Snap {
    pub fn new(is_coarse: bool, zoom: f32) -> Self {
        let fine = if zoom > 3.0 { 0.1 } else { 1.0 };
        if is_coarse { Self { length: 10.0 * fine, degrees: 15.0 } } else { Self { length: fine, degrees: 1.0 } }
    }

    pub(super) fn length(self, length: f32) -> f32 {
        ((length / self.length).round() / self.length.recip()).clamp(-FAR, FAR) + 0.0
    }

    fn angle(self, degrees: f32) -> f32 {
        (degrees / self.degrees).round() * self.degrees + 0.0
    }

    /// It keeps the depth that `old` has.
    fn place(self, at: Vec2, old: Vec3) -> Vec3 {
        at.map(|length| self.length(length)).extend(old.z)
    }
}

pub(super) fn heading(degrees: f32) -> Vec3 {
    Vec2::from_angle(degrees.to_radians()).extend(0.0)
}

/// With its greatest at `most`, and the same proportions.
fn rescaled(span: Span, most: f32, snap: Snap) -> Span {
    let least = if span.max > 0.0 { snap.length(span.min * most / span.max) } else { most };
    Span::new(least.min(most), most)
}

/// The handles that an emitter has, with their places. Of two in one place, the first is the one that is taken.
pub(crate) fn of(effect: &Effect, emitter: &Emitter) -> Vec<(Handle, Vec3)> {
    let (centre, direction) = (emitter.offset, emitter.direction.at(0.5));
    let (launch, gravity) = (SPEED.length(emitter.speed.max), emitter.gravity());
    let mut handles = vec![(Handle::Offset, centre)];
    match emitter.shape {
        Shape::Point => {}
        Shape::Line | Shape::Box | Shape::Image => {
            handles.push((Handle::Extent, centre + extent_of(effect, emitter) / 2.0))
        }
        Shape::Cone => handles.push((Handle::Radius, centre + heading(direction - 90.0) * emitter.radius.max(14.0))),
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
    handles.extend(emitter.orbit.as_ref().map(|orbit| (Handle::Orbit, centre - Vec3::X * orbit.radius.max)));
    handles.extend(emitter.floor.as_ref().map(|floor| (Handle::Floor, Vec3::new(FLOOR_HANDLE, floor.y, 0.0))));
    handles.extend(
        emitter.bounds.iter().flat_map(|bounds| [(Handle::BoundsMin, bounds.min), (Handle::BoundsMax, bounds.max)]),
    );
    handles.extend(effect.about.target.map(|target| (Handle::Target, target)));
    handles
}

/// An image's is the one that its mask is laid over.
pub(super) fn extent_of(effect: &Effect, emitter: &Emitter) -> Vec3 {
    let mask = effect.images.get(&emitter.mask.0).and_then(|image| image.mask());
    mask.map_or(emitter.extent, |mask| mask.laid_over(emitter.extent).extend(0.0))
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
        }
    }

    /// Changes an emitter so that this handle of it is at `to`.
    pub fn drag(self, effect: &mut Effect, index: usize, to: Vec3, snap: Snap) -> Option<()> {
        let emitter = effect.emitters.get_mut(index)?;
        let arm = (to - emitter.offset).xy();
        let (reach, degrees) = (snap.length(arm.length()), arm.to_angle().to_degrees());
        match self {
            Self::Offset => emitter.offset = snap.place(to.xy(), emitter.offset),
            Self::Extent if emitter.shape == Shape::Line => emitter.extent = snap.place(2.0 * arm, emitter.extent),
            Self::Extent => {
                let keeps_shape = emitter.shape == Shape::Image && emitter.extent.y == 0.0;
                emitter.extent = snap.place(2.0 * arm.abs() * Vec2::new(1.0, f32::from(!keeps_shape)), emitter.extent);
            }
            Self::Radius => emitter.radius = reach.max(if emitter.shape == Shape::Cone { 0.0 } else { snap.length }),
            Self::Thickness => emitter.thickness = snap.length(2.0 * (arm.length() - emitter.radius).max(0.0)),
            Self::Launch => {
                let (half, middle) =
                    ((emitter.direction.max - emitter.direction.min) / 2.0, snap.angle(degrees).rem_euclid(360.0));
                emitter.direction = Span::new((middle - half).max(-FAR), (middle + half).min(FAR));
                emitter.speed = rescaled(emitter.speed, snap.length(SPEED.value(arm.length())), snap);
            }
            Self::Spread => {
                let off = ((degrees - emitter.direction.at(0.5) + 180.0).rem_euclid(360.0) - 180.0).abs();
                emitter.spread = rescaled(emitter.spread, snap.angle(2.0 * off).clamp(0.0, 360.0), snap);
            }
            Self::Gravity => {
                let pull = heading(snap.angle(degrees)).xy() * snap.length(PULL.value(arm.length()));
                let gravity = Snap { length: snap.length.min(1.0), ..snap }.place(pull, emitter.gravity());
                emitter.gravity = Some(gravity).filter(|&gravity| gravity != Vec3::ZERO || emitter.matter.is_some());
            }
            Self::Attractor(which) => emitter.attractors.get_mut(which).map(|it| it.at = snap.place(to.xy(), it.at))?,
            Self::AttractorRadius(which) => {
                emitter.attractors.get_mut(which).map(|it| it.radius = snap.length(to.distance(it.at)).max(1.0))?
            }
            Self::Vortex => emitter.vortex.as_mut().map(|it| it.at = snap.place(to.xy(), it.at))?,
            Self::VortexRadius => {
                emitter.vortex.as_mut().map(|it| it.radius = snap.length(to.distance(it.at)).max(1.0))?
            }
            Self::VortexAxis => emitter
                .vortex
                .as_mut()
                .map(|it| it.axis = ((to - it.at).normalize_or(Vec3::Z) * 100.0).round() / 100.0)?,
            Self::Orbit => emitter.orbit.as_mut().map(|it| it.radius = rescaled(it.radius, reach, snap))?,
            Self::Floor => emitter.floor.as_mut()?.y = snap.length(to.y),
            Self::BoundsMin => {
                emitter.bounds.as_mut().map(|it| it.min = snap.place(to.xy().min(it.max.xy() - snap.length), it.min))?
            }
            Self::BoundsMax => {
                emitter.bounds.as_mut().map(|it| it.max = snap.place(to.xy().max(it.min.xy() + snap.length), it.max))?
            }
            Self::Target => effect.about.target = Some(snap.place(to.xy(), effect.about.target?)),
        }
        Some(())
    }
}
