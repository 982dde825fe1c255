//! Shows where fields reach and where effects stand.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::document::{Item, WorldDocument};
use super::group::Group;
use super::handles::{self, AimHandle};
use crate::effect::color::Rgba;
use crate::pen::Pen;
use crate::sandbox::files::library::Library;
use crate::world::{FieldKind, ForceField};

const FIELD: [u8; 3] = [120, 190, 255];
const EFFECT: [u8; 3] = [255, 196, 110];
const DARK: [u8; 3] = [20, 16, 10];
const BRUSH: [u8; 3] = [236, 239, 247];
/// The canvas has room for this many dots. A crowded world gets fewer dots for each item.
const MOST_DOTS: usize = 5000;
/// Past this many, an item gets only its mark.
const MOST_DOTS_WITH_DETAIL: usize = MOST_DOTS * 3 / 5;
const LINE_DOTS: usize = 24;
const ARM_DOTS: usize = 10;
const ANGLE_DOTS: usize = 7;
/// From a handle to its value, in logical pixels.
const LABEL_OFFSET: Vec2 = Vec2::new(9.0, -20.0);
const RIM_DOTS: usize = 64;
const ARROWS: usize = 4;
const ARROW_DOTS: usize = 5;

/// Draws everything as dots.
struct Markers<'a> {
    pen: Pen<'a>,
    /// Markers are fainter while no tool can act on them.
    opacity: f32,
}

impl Markers<'_> {
    fn dot(&mut self, at: Vec3, size: f32, [red, green, blue]: [u8; 3], opacity: f32) {
        let alpha = (255.0 * opacity * self.opacity) as u8;
        self.pen.disc(at, size / 2.0, Rgba([red, green, blue, alpha]));
    }

    fn line(&mut self, [from, to]: [Vec3; 2], dots: usize, color: [u8; 3]) {
        for dot in 1..dots {
            self.dot(from.lerp(to, dot as f32 / dots as f32), 2.5, color, 0.7);
        }
    }

    /// Draws a handle at the end of a dotted line.
    fn handle(&mut self, handle: AimHandle, ends: [Vec3; 2]) {
        match handle {
            AimHandle::Angle => {
                self.line(ends, ANGLE_DOTS, EFFECT);
                self.dot(ends[1], 10.0, EFFECT, 0.9);
            }
            AimHandle::Target => {
                self.line(ends, LINE_DOTS, EFFECT);
                // Three discs make a bullseye.
                self.dot(ends[1], 18.0, EFFECT, 0.9);
                self.dot(ends[1], 14.0, DARK, 1.0);
                self.dot(ends[1], 5.0, EFFECT, 1.0);
            }
        }
    }

    fn strength(&mut self, field: &ForceField, handle: Vec3) {
        self.line([field.at, handle], ARM_DOTS, FIELD);
        self.dot(handle, 10.0, FIELD, 0.9);
        if let Some(place) = self.pen.to_canvas(handle) {
            let [red, green, blue] = FIELD;
            self.pen.canvas.text(
                place + LABEL_OFFSET,
                Rgba([red, green, blue, 220]),
                format_args!("{:.0}", field.strength.abs()),
            );
        }
    }

    fn rim_and_arrows(&mut self, field: &ForceField) {
        let at = |offset: Vec2| field.at.with_z(0.0) + (offset * field.radius).extend(0.0);
        let round =
            |count: usize| (0..count).map(move |index| Vec2::from_angle(TAU * (index as f32 + 0.5) / count as f32));
        for outward in round(RIM_DOTS) {
            self.dot(at(outward), 2.0, FIELD, 0.5);
        }
        // Rows of dots that grow the way the field pushes.
        for outward in round(ARROWS) {
            let push = match field.kind {
                FieldKind::Wind => Vec2::from_angle(field.direction.to_radians()),
                FieldKind::Attract => -outward,
                FieldKind::Vortex => outward.perp(),
            };
            for part in (0..ARROW_DOTS).map(|dot| dot as f32 / (ARROW_DOTS - 1) as f32) {
                let offset = outward * 0.45 + push * field.strength.signum() * (part - 0.5) * 0.22;
                self.dot(at(offset), 2.0 + 3.0 * part, FIELD, 0.2 + 0.35 * part);
            }
        }
    }
}

/// Shows an aim that is being dragged between two pixels.
pub(crate) fn draw_aim(pen: Pen<'_>, pixels: [Vec2; 2]) {
    let ends = pixels.map(|pixel| pen.camera.to_world(pixel, pen.viewport));
    let mut markers = Markers { pen, opacity: 1.0 };
    markers.dot(ends[0], 8.0, EFFECT, 0.9);
    markers.handle(AimHandle::Target, ends);
}

/// The handle that turns a `group` of walls about its centre.
pub(crate) fn draw_turning(pen: Pen<'_>, group: &Group) {
    let ends = [group.centre, group.handle(pen.camera.zoom)].map(|end| end.extend(0.0));
    let mut markers = Markers { pen, opacity: 1.0 };
    markers.dot(ends[0], 6.0, EFFECT, 0.9);
    markers.handle(AimHandle::Target, ends);
}

/// Outlines a brush of this `radius` in logical pixels, around a `pixel`.
pub(crate) fn draw_brush(pen: Pen<'_>, pixel: Vec2, radius: f32) {
    let Some(centre) = pen.camera.to_plane(pixel, pen.viewport) else { return };
    let world_radius = radius / pen.camera.zoom;
    let dots = radius as usize + 8;
    let mut markers = Markers { pen, opacity: 1.0 };
    for outward in (0..dots).map(|dot| Vec2::from_angle(TAU * dot as f32 / dots as f32)) {
        markers.dot((centre + outward * world_radius).extend(0.0), 2.0, BRUSH, 0.8);
    }
}

/// Draws the marks of fields and placed effects. Their handles are drawn only if a `library` is given.
pub(crate) fn draw(pen: Pen<'_>, document: &WorldDocument, is_faint: bool, library: Option<&Library>) {
    let zoom = pen.camera.zoom;
    let mut markers = Markers { pen, opacity: if is_faint { 0.5 } else { 1.0 } };
    let mut dots = 0;
    for (_, item) in document.items().rev() {
        let (at, color) = match item {
            Item::Field(field) => (field.at, FIELD),
            Item::Place(placement) => (placement.at, EFFECT),
            Item::Wall(_) => continue,
        };
        let has_detail = dots < MOST_DOTS_WITH_DETAIL;
        if has_detail && let Item::Field(field) = item {
            markers.rim_and_arrows(field);
            dots += RIM_DOTS + ARROWS * ARROW_DOTS;
            if library.is_some() {
                markers.strength(field, handles::of_strength(field, zoom));
                dots += LINE_DOTS;
            }
        }
        if has_detail
            && let Item::Place(placement) = item
            && let Some(library) = library
        {
            for (handle, end) in handles::of(placement, library, zoom) {
                markers.handle(handle, [at, end]);
                dots += LINE_DOTS;
            }
        }
        if dots < MOST_DOTS {
            markers.dot(at, 16.0, color, 0.22);
            markers.dot(at, 6.0, color, 0.9);
            dots += 2;
        }
    }
}
