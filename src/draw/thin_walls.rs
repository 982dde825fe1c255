//! Matter is drawn larger than the point that walls stop, so it would show beyond a thin one. There it is drawn a little
//! further in than it is.

use glam::Vec2;

use crate::effect::matter::Matter;
use crate::math::lanes::{Lanes, set_bits};
use crate::math::pair::Pair;
use crate::sim::collide::grid::{OVERLAP, WallGrid};
use crate::sim::{point_at, set_point};

/// How far from its outermost particles matter shows.
pub(super) fn drawn_radius(matter: Matter) -> f32 {
    if matter.is_liquid() { 5.6 } else { 3.4 }
}

/// Changes the first `count` of the `places`, and the `velocities` that would take them back.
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
            let (place, velocity) = held(grid, radius, point_at(places, row), point_at(velocities, row));
            set_point(places, row, place);
            set_point(velocities, row, velocity);
        }
    }
}

#[inline(never)]
fn held(grid: &WallGrid, radius: f32, place: Vec2, mut velocity: Vec2) -> (Vec2, Vec2) {
    // The lists of these four points together have every segment within the radius.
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
    (grid.stop(place, shown).unwrap_or(shown), velocity)
}
