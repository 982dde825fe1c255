//! Where a move first meets a wall.
//!
//! A long move is taken in legs, each short enough for one block's list. Every leg starts at the very point where the
//! last one ended, so no rounding leaves a gap between them.

use glam::{Vec2, Vec4};

use super::capsule::{self, MARGIN, SUNK};
use super::grid::{OVERLAP, TILE, WallGrid};
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar};
use crate::math::pair::Pair;

const LONGEST_LEG: f32 = 2.0 * OVERLAP;
/// A leg that starts outside the stored tiles goes this share of the way to them.
const APPROACH: f32 = 0.9;
/// The square of a length must stay finite.
const MOST_SQUARE_LENGTH: f32 = 1e36;
/// The rounding of coordinates within a tile.
const LOCAL_ROUNDING: f32 = 1e-5;
/// A particle that still hits a wall after this many slides is in a corner, and stops.
const MOST_SLIDES: usize = 3;

/// The next part of a vector of moves.
pub(super) struct Leg<L: Lanes> {
    pub end: Pair<L>,
    /// The move comes among the tiles at all.
    pub may_hit: L::Mask,
    pub goes_on: L::Mask,
}

#[derive(Clone, Copy)]
pub(super) struct Hit<L: Lanes> {
    pub is_hit: L::Mask,
    /// Where the move stops.
    pub point: Pair<L>,
    /// It points away from the wall, at any length.
    pub outward: Pair<L>,
    /// How far inside the wall's skin the point already was.
    pub depth: L::Real,
    pub segment: L::Word,
}

impl WallGrid {
    #[inline(always)]
    pub(super) fn next_leg<L: Lanes>(&self, l: L, from: Pair<L>, to: Pair<L>) -> Leg<L> {
        // The outermost tiles are empty.
        let least = Pair::splat(l, self.corner + TILE);
        let greatest = Pair::splat(l, self.corner + (self.tiles_across - 1).as_vec2() * TILE);
        let spans_x = l.less(least.x, l.max(from.x, to.x)) & l.less(l.min(from.x, to.x), greatest.x);
        let spans_y = l.less(least.y, l.max(from.y, to.y)) & l.less(l.min(from.y, to.y), greatest.y);
        let step = to - from;
        let square_length = step.dot(step);
        let may_hit = spans_x & spans_y & l.less(square_length, l.real(MOST_SQUARE_LENGTH));
        let is_long = may_hit & l.less(l.real(LONGEST_LEG * LONGEST_LEG), square_length);
        if l.bits(is_long) == 0 {
            return Leg { end: to, may_hit, goes_on: is_long };
        }

        let outside = l.max(l.max(least.x - from.x, from.x - greatest.x), l.max(least.y - from.y, from.y - greatest.y));
        let share = l.max(outside * APPROACH, l.real(LONGEST_LEG)) / l.sqrt(square_length);
        let goes_on = is_long & l.less(share, l.real(1.0));
        Leg { end: Pair::select(l, goes_on, from + step.times(share), to), may_hit, goes_on }
    }

    /// The first hit of each `active` lane within one leg. Among the walls that a point already touches, the deepest is
    /// taken. On a straight chain that is the segment under the point, and not the round end of the next one.
    #[inline(always)]
    pub(super) fn first_hit<L: Lanes>(&self, l: L, from: Pair<L>, to: Pair<L>, active: L::Mask) -> Hit<L> {
        let zero = l.real(0.0);
        let step = to - from;
        let lists = self.lists_at(l, from + step.times(l.real(0.5)));
        let start = from - lists.tile_corner;
        let rounding = l.max(l.abs(from.x), l.abs(from.y)) * f32::EPSILON + LOCAL_ROUNDING;
        let starts = l.spill(lists.starts);

        // Hits are ranked by their time or, where that is zero, by their depth.
        let none = l.real(f32::MAX);
        let mut best_rank = none;
        let mut outward = Pair::new(zero, zero);
        let mut segment = zero;
        let mut frames = [Vec4::ZERO; MAX_WIDTH];
        let mut shapes = [Vec4::ZERO; MAX_WIDTH];
        for entry in 0.. {
            let has_entry = active & l.word_less(l.word(entry), lists.lengths);
            if l.bits(has_entry) == 0 {
                break;
            }
            for lane in 0..L::WIDTH {
                let capsule = self.capsule(starts[lane] + entry);
                frames[lane] = capsule.frame;
                shapes[lane] = capsule.shape;
            }
            let shape = l.transpose(&shapes);
            let touch = capsule::sweep(l, l.transpose(&frames), shape, start, step, rounding);
            let rank = l.select(l.less(zero, touch.time), touch.time, -touch.depth - MARGIN);
            let is_better = has_entry & touch.is_hit & l.less(rank, best_rank);
            best_rank = l.select(is_better, rank, best_rank);
            outward = Pair::select(l, is_better, touch.outward, outward);
            segment = l.select(is_better, shape[3], segment);
        }

        let has_travelled = l.less(zero, best_rank);
        Hit {
            is_hit: l.less(best_rank, none),
            point: Pair::select(l, has_travelled, from + step.times(best_rank), from),
            outward,
            depth: l.select(has_travelled, zero, -best_rank - MARGIN),
            segment: l.as_word(segment),
        }
    }

    /// The first hit of one whole move.
    fn trace(&self, from: Vec2, to: Vec2) -> Option<Hit<Scalar>> {
        let mut at = from.into();
        loop {
            let leg = self.next_leg(Scalar, at, to.into());
            let hit = self.first_hit(Scalar, at, leg.end, leg.may_hit);
            if hit.is_hit {
                return Some(hit);
            }
            if !leg.goes_on {
                return None;
            }
            at = leg.end;
        }
    }

    /// Where a move is stopped by a wall, if it is.
    pub fn stop(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        self.trace(from, to).map(|hit| hit.point.into())
    }

    /// `to`, or its mirror image in a wall that stands between the two.
    pub fn on_same_side(&self, from: Vec2, to: Vec2) -> Vec2 {
        let Some(hit) = self.trace(from, to) else { return to };
        let point = Vec2::from(hit.point);
        let mirrored = point + (to - point).reflect(Vec2::from(hit.outward).normalize_or_zero());
        self.stop(point, mirrored).unwrap_or(mirrored)
    }

    /// Moves a particle of matter, which never bounces. `grip` is the share of its sliding that a contact takes.
    pub fn slide(&self, from: Vec2, mut to: Vec2, velocity: &mut Vec2, grip: f32) -> Vec2 {
        let mut at = from;
        for _ in 0..MOST_SLIDES {
            let Some(hit) = self.trace(at, to) else { return to };
            let normal = Vec2::from(hit.outward).normalize_or_zero();
            at = hit.point.into();
            to = at + (to - at).reject_from_normalized(normal) * (1.0 - grip);
            // Lift the particle out of the skin, or rounding would slowly walk it through a thin wall. If it is deeper
            // than that, the solver eases it out.
            if (SUNK..MARGIN).contains(&hit.depth) {
                to += normal * hit.depth;
            }
            *velocity = (*velocity - normal * velocity.dot(normal).min(0.0)) * (1.0 - grip);
        }
        *velocity = Vec2::ZERO;
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{Surface, Wall};

    const RADIUS: f32 = 4.0;

    fn wall_from_the_origin_to(end: Vec2) -> WallGrid {
        let surface = Surface { thickness: 2.0 * RADIUS, ..Surface::default() };
        WallGrid::bake(vec![Wall::fixed([Vec2::ZERO, end].into(), surface)]).unwrap()
    }

    #[test]
    fn a_round_end_faces_away_from_its_centre() {
        let axis = Vec2::from_angle(0.6);
        let end = 40.0 * axis;
        let grid = wall_from_the_origin_to(end);
        for angle in [-1.2, -0.5, 0.3, 0.9] {
            let normal = Vec2::from_angle(angle).rotate(axis);
            let on_surface = end + RADIUS * normal;
            let approach = 3.0 * Vec2::from_angle(0.2).rotate(normal);
            let hit = grid.trace(on_surface + approach, on_surface - approach).unwrap();
            let found = Vec2::from(hit.outward).normalize();
            assert!(found.distance(normal) < 0.01, "{found} is not {normal}");
        }
    }

    #[test]
    fn a_sliding_particle_is_lifted_out_of_the_skin() {
        let grid = wall_from_the_origin_to(Vec2::X * 40.0);
        let resting = grid.stop(Vec2::new(10.0, 9.0), Vec2::new(10.0, 0.0)).unwrap();
        let sunk = resting - Vec2::Y * 2.0 * SUNK;
        let mut velocity = Vec2::new(60.0, -60.0);
        let reached = grid.slide(sunk, sunk + Vec2::new(1.0, -1.0), &mut velocity, 0.0);
        assert!(reached.distance(resting + Vec2::X) < 0.1 * SUNK, "{reached} is not beside {resting}");
        assert_eq!(velocity, Vec2::new(60.0, 0.0));
    }
}
