//! Particles among walls. A chunk first takes its step as if there were none, and notes the moves that come near one.
//! Those are resolved together, and the kernel then reads where each has stopped.
//!
//! The test for nearness never misses a move, and one that meets no wall is left alone. So the test's own rounding
//! enters no state.

use std::ops::Range;

use bytemuck::Zeroable;

use super::context::Context;
use super::forces::Modifiers;
use super::travel::{Stopped, fly, own_velocity};
use super::vector::Particles;
use crate::effect::emitter::Collide;
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::level::{SimdLevel, with_lanes};
use crate::math::pair::Pair;
use crate::math::triple::Triple;
use crate::sim::collide::contact::Contacts;
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::moves::{IS_FATAL, IS_IMPACT, MoveRules, Moves, point_at, set_point};
use crate::sim::column::Column;
use crate::sim::old_rules;
use crate::sim::table::Columns;

/// A worker's memory for one chunk among walls.
#[derive(Zeroable)]
pub(in crate::sim) struct WallPass {
    moves: Moves,
    contacts: Contacts,
}

impl WallPass {
    /// Moves the vector at this `row` of the chunk as if there were no walls, and notes the lanes that come near one.
    #[inline(always)]
    pub(super) fn fly<L: Lanes, const FULL: bool>(
        &mut self,
        l: L,
        (context, grid): (&Context<'_>, &WallGrid),
        row: usize,
        mut particles: Particles<L>,
        present: L::Mask,
        step_fraction: Option<L::Real>,
    ) {
        let from = particles.position.xy();
        let before = own_velocity::<L, FULL>(context, &particles).xy();
        let modifiers = Modifiers::new::<FULL>(l, context, &particles);
        fly::<L, FULL, FULL>(l, context, &mut particles, &modifiers, step_fraction);

        let Particles { position, velocity, .. } = particles;
        let moves = &mut self.moves;
        from.store(l, &mut moves.from, row);
        position.xy().store(l, &mut moves.position, row);
        velocity.xy().store(l, &mut moves.velocity, row);
        Pair::<L>::new(position.z, velocity.z).store(l, &mut moves.depth, row);
        (velocity.xy() - before).store(l, &mut moves.gain, row);
        l.store_words(l.word(0), &mut moves.outcome, row);

        // The move that is tested against the walls ends no lower than the particle's floor.
        let mut to = position.xy();
        if let Some(floor) = &context.emitter.floor {
            let mut level = l.real(floor.y);
            if FULL && context.run.extras.record {
                level = context.height_of(l, floor, particles.rare.record);
                l.store_reals(level, &mut moves.floor, row);
            }
            to.y = l.select(l.less(from.y, level), to.y, l.max(to.y, level));
        }
        let rows = l.wrapping_add(l.lane_numbers(), row as u32);
        moves.near.push(l, present & grid.near_move(l, from, to), rows, from, to);
    }

    /// Stops the noted moves at the walls.
    pub(super) fn resolve(&mut self, simd: SimdLevel, context: &Context<'_>, grid: &WallGrid) {
        let emitter = context.emitter;
        let floor = emitter.floor.as_ref().map(|floor| floor.y);
        let rules = MoveRules {
            floor,
            has_own_floors: context.run.extras.record,
            dies_on_contact: emitter.collide == Collide::Die,
        };
        if context.run.kind.edition.has_old_walls() {
            old_rules::walls::resolve(grid, rules, &mut self.moves);
        } else {
            with_lanes!(simd, l => self.contacts.resolve(l, grid, rules, &mut self.moves));
        }
    }

    /// Where the vector from this `row` on set out, and what has become of it.
    #[inline(always)]
    pub(super) fn outcome<L: Lanes>(&self, l: L, row: usize) -> (Pair<L>, Stopped<L>) {
        let moves = &self.moves;
        let position = Pair::load(l, &moves.position, row);
        let velocity = Pair::load(l, &moves.velocity, row);
        let outcome = l.load_words(&moves.outcome, row);
        let stopped = Stopped {
            position: Triple::new(position.x, position.y, l.load_reals(&moves.depth[0], row)),
            velocity: Triple::new(velocity.x, velocity.y, l.load_reals(&moves.depth[1], row)),
            landed: l.has_bits(outcome, IS_IMPACT),
            is_killed: l.has_bits(outcome, IS_FATAL),
        };
        (Pair::load(l, &moves.from, row), stopped)
    }
}

/// The velocities to draw some rows with. Between steps a particle is moved along its velocity, and a streak reaches
/// `stretch` seconds back along it. So each velocity is reduced until neither of those enters a wall.
///
/// The x and the y go into `velocities`, which need one vector of padding after the rows.
pub(crate) fn drawn_velocities(
    level: SimdLevel,
    grid: &WallGrid,
    stretch: f32,
    from: Columns<'_>,
    rows: Range<usize>,
    mut velocities: [&mut [u32]; 2],
) {
    // Every window has a vector of room after its last particle.
    let words = |column| from.get(column, rows.start, rows.len() + MAX_WIDTH);
    for (to, column) in velocities.iter_mut().zip([Column::VelocityX, Column::VelocityY]) {
        to[..rows.len() + MAX_WIDTH].copy_from_slice(words(column));
    }
    let places = [words(Column::X), words(Column::Y)];
    for seconds in [STEP_SECONDS, -stretch] {
        if seconds != 0.0 {
            with_lanes!(level, l => slow(l, grid, seconds, places, rows.len(), &mut velocities));
        }
    }
}

#[inline(always)]
fn slow<L: Lanes>(
    l: L,
    grid: &WallGrid,
    seconds: f32,
    places: [&[u32]; 2],
    count: usize,
    velocities: &mut [&mut [u32]; 2],
) {
    for first in (0..count).step_by(L::WIDTH) {
        let from = Pair::load(l, &places, first);
        let to = from + Pair::load(l, velocities, first).times(l.real(seconds));
        for lane in set_bits(l.bits(l.first(count - first) & grid.near_move(l, from, to))) {
            let row = first + lane;
            let from = point_at(&places, row);
            if let Some(stop) = grid.stop(from, from + point_at(velocities, row) * seconds) {
                set_point(velocities, row, (stop - from) / seconds);
            }
        }
    }
}
