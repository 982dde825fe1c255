//! Draws an emitter's shape, forces and handles into the view, around the preview at the origin.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::handles::{self, Handle, SPEED, SPREAD_SHARE};
use super::snap::heading;
use super::sprite_handles;
use crate::effect::Effect;
use crate::effect::color::Rgba;
use crate::effect::emitter::{Emitter, Shape};
use crate::effect::track::Track;
use crate::gpu::canvas::Rect;
use crate::pen::Pen;

const SHAPE: Rgba = Rgba([104, 200, 255, 255]);
const FORCE: Rgba = Rgba([255, 184, 84, 255]);
const LIMIT: Rgba = Rgba([130, 224, 144, 255]);
const SPRITE: Rgba = Rgba([236, 150, 240, 255]);
/// The colour of a handle that adds something.
const FAINT: Rgba = Rgba([70, 104, 132, 255]);
pub(super) const FRAME: Rgba = Rgba([240, 240, 250, 255]);
/// This is drawn under handles and labels, so that they show on a bright backdrop.
const SHADOW: Rgba = Rgba([8, 10, 18, 210]);
const FLOOR_HALF_WIDTH: f32 = 1200.0;
const CIRCLE_SEGMENTS: u32 = 64;
const ARC_SEGMENTS: u32 = 48;

fn color_of(handle: Handle) -> Rgba {
    use Handle::*;
    match handle {
        Offset | Extent | Radius | Thickness | Launch | Spread | PathPoint(_) => SHAPE,
        PathMiddle(_) => FAINT,
        Size | Angle | Pivot => SPRITE,
        Gravity | Attractor(_) | AttractorRadius(_) | Vortex | VortexRadius | VortexAxis | Orbit => FORCE,
        Floor | BoundsMin | BoundsMax | Target => LIMIT,
    }
}

/// Draws thin lines, and handles to drag.
pub(super) struct Outliner<'a> {
    pub pen: Pen<'a>,
}

impl Outliner<'_> {
    fn line(&mut self, Rgba([red, green, blue, _]): Rgba, points: impl IntoIterator<Item = Vec3>) {
        let places: Vec<_> = points.into_iter().filter_map(|point| self.pen.to_canvas(point)).collect();
        for &ends in places.array_windows() {
            self.pen.canvas.line(ends, 1.2, Rgba([red, green, blue, 170]));
        }
    }

    fn circle(&mut self, color: Rgba, centre: Vec3, axis: Vec3, radius: f32) {
        let (across, up) = axis.normalize_or(Vec3::Z).any_orthonormal_pair();
        let angles = (0..=CIRCLE_SEGMENTS).map(|slice| (slice as f32 * TAU / CIRCLE_SEGMENTS as f32).sin_cos());
        self.line(color, angles.map(|(sin, cos)| centre + (across * cos + up * sin) * radius));
    }

    pub fn cuboid(&mut self, color: Rgba, min: Vec3, max: Vec3) {
        let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y), (min.x, min.y)];
        self.line(color, corners.map(|(x, y)| Vec3::new(x, y, min.z)));
        if min.z != max.z {
            self.line(color, corners.map(|(x, y)| Vec3::new(x, y, max.z)));
            for (x, y) in corners {
                self.line(color, [min.z, max.z].map(|z| Vec3::new(x, y, z)));
            }
        }
    }

    /// A hot handle is under the pointer. It is drawn larger, with its name.
    pub fn handle(&mut self, color: Rgba, at: Vec3, name: &str, is_hot: bool) {
        if is_hot {
            self.pen.disc(at, 7.5, SHADOW);
            self.pen.disc(at, 6.0, Rgba::WHITE);
        } else {
            self.pen.disc(at, 6.0, SHADOW);
            self.pen.disc(at, 4.5, color);
        }
        if is_hot && let Some(at) = self.pen.to_canvas(at) {
            let label = Rect {
                corner: at + Vec2::new(13.0, -22.0),
                size: Vec2::new(self.pen.canvas.width_of(name), self.pen.canvas.cell().y),
            };
            self.pen.canvas.fill(label.grown(Vec2::new(4.0, 2.0)), 4.0, SHADOW);
            self.pen.canvas.text(label.corner, color, name);
        }
    }

    pub fn sprite(&mut self, effect: &Effect, emitter: &Emitter) {
        self.line(SPRITE, sprite_handles::outline(emitter, sprite_handles::aspect_of(effect, emitter)));
    }

    /// The `hot` handle is labelled with its name and its value.
    pub fn handles(&mut self, effect: &Effect, emitter: &Emitter, handles: &[(Handle, Vec3)], hot: Option<Handle>) {
        for &(handle, at) in handles.iter().rev() {
            if matches!(handle, Handle::Launch | Handle::Gravity | Handle::Angle | Handle::Pivot) {
                self.line(color_of(handle), [emitter.offset, at]);
            }
            self.handle(color_of(handle), at, "", false);
        }
        if let Some(&(handle, at)) = handles.iter().find(|(handle, _)| hot == Some(*handle)) {
            let label = format!("{} {}", handle.name(), handle.value(effect, emitter).unwrap_or_default());
            let color = if color_of(handle) == FAINT { SHAPE } else { color_of(handle) };
            self.handle(color, at, label.trim_end(), true);
        }
    }

    pub fn outline(&mut self, effect: &Effect, emitter: &Emitter) {
        self.shape(effect, emitter);
        for attractor in &emitter.attractors {
            self.circle(FORCE, attractor.at, Vec3::Z, attractor.radius);
        }
        if let Some(vortex) = &emitter.vortex {
            self.circle(FORCE, vortex.at, vortex.axis, vortex.radius);
            self.line(FORCE, [vortex.at, vortex.at + vortex.axis.normalize_or_zero() * vortex.radius]);
        }
        if let Some(orbit) = &emitter.orbit {
            let axis = Quat::from_rotation_x(-orbit.tilt.to_radians()) * Vec3::Z;
            for radius in [orbit.radius.min, orbit.radius.max] {
                self.circle(FORCE, emitter.offset, axis, radius);
            }
        }
        if let Some(floor) = &emitter.floor {
            self.line(LIMIT, (-8..=8).map(|part| Vec3::new(part as f32 / 8.0 * FLOOR_HALF_WIDTH, floor.y, 0.0)));
        }
        if let Some(bounds) = &emitter.bounds {
            self.cuboid(LIMIT, bounds.min, bounds.max);
        }
        if let Some(target) = effect.about.target
            && let Some(seek) = &emitter.seek
        {
            self.circle(LIMIT, target, Vec3::Z, seek.radius);
        }
    }

    fn shape(&mut self, effect: &Effect, emitter: &Emitter) {
        let centre = emitter.offset;
        let half = handles::extent_of(effect, emitter) / 2.0;
        let radius = emitter.radius;
        let direction = emitter.direction.at(0.5);
        let tilt = handles::tilt_of(emitter);
        if let Some(path) = &emitter.path {
            self.line(SHAPE, Track::of(path).points.into_iter().map(|point| centre + tilt * point));
        }
        match emitter.shape {
            Shape::Point | Shape::Path => {}
            Shape::Line => self.line(SHAPE, [centre - half, centre + half]),
            Shape::Box | Shape::Image | Shape::Pieces => self.cuboid(SHAPE, centre - half, centre + half),
            Shape::Circle => self.circle(SHAPE, centre, tilt * Vec3::Z, radius),
            Shape::Ring => {
                for side in [-0.5, 0.5] {
                    self.circle(SHAPE, centre, tilt * Vec3::Z, (radius + side * emitter.thickness).max(0.0));
                }
            }
            Shape::Sphere => {
                for axis in Vec3::AXES {
                    self.circle(SHAPE, centre, axis, radius);
                }
            }
            Shape::Cone => self.circle(SHAPE, centre, heading(direction), radius),
        }
        let spread = emitter.spread.max;
        let arc_radius = SPEED.length(emitter.speed.max) * SPREAD_SHARE;
        if spread > 0.0 && emitter.beam.is_none() {
            let arc = (0..=ARC_SEGMENTS).map(|slice| {
                centre + heading(direction + spread * (slice as f32 / ARC_SEGMENTS as f32 - 0.5)) * arc_radius
            });
            if spread < 360.0 {
                self.line(SHAPE, [centre].into_iter().chain(arc).chain([centre]));
            } else {
                self.line(SHAPE, arc);
            }
        }
    }
}
