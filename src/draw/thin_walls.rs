//! Walls stop a particle's centre, but matter is drawn with a radius, so it would show beyond a thin wall. Near such a
//! wall it is drawn pushed back a little.

use glam::Vec2;

use crate::effect::matter::Matter;
use crate::math::lanes::{Lanes, set_bits};
use crate::math::pair::Pair;
use crate::sim::collide::grid::{OVERLAP, WallGrid};
use crate::sim::{point_at, set_point};

const LIQUID_RADIUS: f32 = 5.6;
const GRAIN_RADIUS: f32 = 3.4;

/// How far matter shows beyond the centres of its outermost particles.
pub(super) fn drawn_radius(matter: Matter) -> f32 {
    if matter.is_liquid() { LIQUID_RADIUS } else { GRAIN_RADIUS }
}

/// Pushes the first `count` `places` away from walls, and removes the part of their `velocities` that points into a
/// wall.
#[inline(always)]
pub(super) fn hold_within_walls<L: Lanes>(
    l: L,
    grid: &WallGrid,
    matter: Matter,
    count: usize,
    places: &mut [impl AsRef<[u32]> + AsMut<[u32]>; 2],
    velocities: &mut [impl AsRef<[u32]> + AsMut<[u32]>; 2],
) {
    let radius = drawn_radius(matter);
    let reach = radius - grid.least_thickness;
    for first in (0..count).step_by(L::WIDTH) {
        let is_near = l.first(count - first) & grid.near(l, Pair::load(l, places, first), l.real(reach * reach));
        for row in set_bits(l.bits(is_near)).map(|lane| first + lane) {
            let (place, velocity) = pushed_from_walls(grid, radius, point_at(places, row), point_at(velocities, row));
            set_point(places, row, place);
            set_point(velocities, row, velocity);
        }
    }
}

#[inline(never)]
fn pushed_from_walls(grid: &WallGrid, radius: f32, place: Vec2, mut velocity: Vec2) -> (Vec2, Vec2) {
    // Together, the grid's lists at these four corners hold every segment within the radius.
    let spread = (radius - OVERLAP).max(0.0);
    let corners = [[-spread, -spread], [spread, -spread], [-spread, spread], [spread, spread]];
    let mut shown = place;
    for (_, segment) in corners.into_iter().flat_map(|corner| grid.listed_at(place + Vec2::from(corner))) {
        let (outward, distance) = segment.offset_of(shown).normalize_and_length();
        let overhang = radius - (distance + segment.radius());
        if overhang > 0.0 {
            shown += outward * overhang;
            velocity -= outward * velocity.dot(outward).min(0.0);
        }
    }
    // The push must not take the particle through another wall.
    (grid.stop(place, shown).unwrap_or(shown), velocity)
}
