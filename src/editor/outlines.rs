//! Draws an emitter's shape and forces into the view, around the preview at the origin.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Stroke};
use glam::{Quat, Vec3};

use crate::effect::emitter::{Emitter, Shape};
use crate::render::camera::{Camera, Viewport};

const SHAPE: Color32 = Color32::from_rgba_premultiplied(70, 150, 190, 170);
const FORCE: Color32 = Color32::from_rgba_premultiplied(170, 120, 50, 150);
const LIMIT: Color32 = Color32::from_rgba_premultiplied(80, 140, 90, 150);
/// An arrow is as long as this much travel, or as this much falling.
const ARROW_SECONDS: f32 = 0.4;
const FLOOR_HALF_WIDTH: f32 = 1200.0;

pub(super) struct Pen<'a> {
    pub painter: &'a Painter,
    pub camera: Camera,
    pub viewport: Viewport,
}

impl Pen<'_> {
    fn place(&self, point: Vec3) -> Option<Pos2> {
        self.camera.to_pixel(point, self.viewport).map(|pixel| (pixel / self.viewport.scale).to_array().into())
    }

    fn line(&self, color: Color32, points: impl IntoIterator<Item = Vec3>) {
        self.painter.line(points.into_iter().filter_map(|point| self.place(point)).collect(), Stroke::new(1.0, color));
    }

    fn label(&self, color: Color32, at: Vec3, text: &str) {
        if let Some(at) = self.place(at) {
            self.painter.text(
                at + egui::vec2(4.0, -2.0),
                egui::Align2::LEFT_BOTTOM,
                text,
                egui::FontId::proportional(11.0),
                color.to_opaque(),
            );
        }
    }

    fn circle(&self, color: Color32, centre: Vec3, axis: Vec3, radius: f32) {
        let (across, up) = axis.normalize_or(Vec3::Z).any_orthonormal_pair();
        let angles = (0..=64).map(|slice| (slice as f32 * TAU / 64.0).sin_cos());
        self.line(color, angles.map(|(sin, cos)| centre + (across * cos + up * sin) * radius));
    }

    fn cuboid(&self, color: Color32, min: Vec3, max: Vec3) {
        let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y), (min.x, min.y)];
        [min.z, max.z].into_iter().for_each(|z| self.line(color, corners.map(|(x, y)| Vec3::new(x, y, z))));
        corners.into_iter().for_each(|(x, y)| self.line(color, [min.z, max.z].map(|z| Vec3::new(x, y, z))));
    }

    pub fn outline(&self, emitter: &Emitter) {
        self.shape(emitter);
        if emitter.gravity() != Vec3::ZERO {
            let tip = emitter.offset + emitter.gravity() * ARROW_SECONDS * ARROW_SECONDS;
            self.line(FORCE, [emitter.offset, tip]);
            self.label(FORCE, tip, "gravity");
        }
        for attractor in &emitter.attractors {
            [3.0, attractor.radius].into_iter().for_each(|radius| self.circle(FORCE, attractor.at, Vec3::Z, radius));
            self.label(FORCE, attractor.at, if attractor.strength < 0.0 { "repels" } else { "attracts" });
        }
        if let Some(vortex) = &emitter.vortex {
            self.circle(FORCE, vortex.at, vortex.axis, vortex.radius);
            self.line(FORCE, [vortex.at, vortex.at + vortex.axis.normalize_or_zero() * vortex.radius]);
            self.label(FORCE, vortex.at, "vortex");
        }
        if let Some(orbit) = &emitter.orbit {
            let axis = Quat::from_rotation_x(-orbit.tilt.to_radians()) * Vec3::Z;
            [orbit.radius.min, orbit.radius.max]
                .into_iter()
                .for_each(|radius| self.circle(FORCE, emitter.offset, axis, radius));
        }
        if let Some(floor) = &emitter.floor {
            self.line(LIMIT, (-8..=8).map(|part| Vec3::new(part as f32 / 8.0 * FLOOR_HALF_WIDTH, floor.y, 0.0)));
            self.label(LIMIT, Vec3::Y * floor.y, "floor");
        }
        if let Some(bounds) = &emitter.bounds {
            self.cuboid(LIMIT, bounds.min, bounds.max);
            self.label(LIMIT, bounds.min, "bounds");
        }
    }

    fn shape(&self, emitter: &Emitter) {
        let (centre, half, radius) = (emitter.offset, emitter.extent / 2.0, emitter.radius);
        let heading = |degrees: f32| Quat::from_rotation_z(degrees.to_radians()) * Vec3::X;
        let (direction, spread) =
            (emitter.direction.at(0.5), emitter.spread.max + emitter.direction.max - emitter.direction.min);
        match emitter.shape {
            Shape::Point => self.circle(SHAPE, centre, Vec3::Z, 3.0),
            Shape::Line => self.line(SHAPE, [centre - half, centre + half]),
            Shape::Box | Shape::Image => self.cuboid(SHAPE, centre - half, centre + half),
            Shape::Circle => self.circle(SHAPE, centre, Vec3::Z, radius),
            Shape::Ring => [-0.5, 0.5]
                .into_iter()
                .for_each(|side| self.circle(SHAPE, centre, Vec3::Z, (radius + side * emitter.thickness).max(0.0))),
            Shape::Sphere => Vec3::AXES.into_iter().for_each(|axis| self.circle(SHAPE, centre, axis, radius)),
            Shape::Cone => self.circle(SHAPE, centre, heading(direction), radius),
        }
        if !emitter.outward && emitter.speed.max != 0.0 {
            let reach = emitter.speed.max * ARROW_SECONDS;
            let arc = (0..=32)
                .map(|slice| centre + heading(direction + spread.min(360.0) * (slice as f32 / 32.0 - 0.5)) * reach);
            let apex = (spread < 360.0).then_some(centre);
            self.line(SHAPE, apex.into_iter().chain(arc).chain(apex));
        }
    }
}
