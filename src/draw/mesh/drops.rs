//! Liquids, as a disc for each drop over a larger and paler one. The pale discs show only at the surface, as a rim.

use glam::{Vec2, Vec3, Vec4};

use super::Scene;
use super::quads::{Corner, Quads};
use crate::draw::drops::Drops;
use crate::math::lanes::Scalar;
use crate::math::triple::Triple;

struct Disc {
    /// In world units.
    radius: f32,
    /// How far its colour goes towards white.
    paleness: f32,
}

const RIM: Disc = Disc { radius: 4.6, paleness: 0.4 };
const BODY: Disc = Disc { radius: 3.7, paleness: 0.0 };
/// In pixels.
const LEAST_RADIUS: f32 = 0.5;

/// The first of the `layers` takes the rims, and the second the bodies.
pub(super) fn push(scene: &Scene<'_>, drops: &Drops, count: usize, mut layers: [&mut Quads; 2]) {
    let lens = &scene.lens;
    for row in 0..count {
        let color = Vec4::from(drops.color.each_ref().map(|channel| channel[row]));
        let place = lens.project(Scalar, Triple::new(drops.position[0][row], drops.position[1][row], 0.0));
        if color.w == 0.0 || !place.is_seen {
            continue;
        }
        let axis = Vec2::new(drops.axis[0][row], -drops.axis[1][row]);
        let smear = drops.smear[row] * lens.scale;
        let centre = Vec2::from(lens.to_picture(Scalar, place.x, place.y)) - axis * smear;
        for (quads, Disc { radius, paleness }) in layers.iter_mut().zip([RIM, BODY]) {
            let radius = (radius * lens.scale).max(LEAST_RADIUS);
            if !lens.may_show(centre, radius + smear) {
                continue;
            }
            let cell = scene.atlas.disc().cell(2.0 * radius, 0);
            let along = axis * ((radius + smear) * cell.growth.x);
            let across = axis.perp() * (radius * cell.growth.y);
            let color = color.truncate().lerp(Vec3::splat(color.w), paleness).min(Vec3::ONE).extend(color.w);
            let corner =
                |uv: Vec2| Corner { at: centre + along * (2.0 * uv.x - 1.0) + across * (2.0 * uv.y - 1.0), uv, color };
            quads.push([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(corner), cell);
        }
    }
}
