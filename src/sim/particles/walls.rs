//! Finds the lanes that may be near a wall, and hands those to scalar code. The test never misses one, and the
//! scalar code leaves alone any that it need not have had, so the test's own rounding enters no state.

use std::ops::Range;

use glam::Vec2;

use super::vector::Particles;
use crate::effect::emitter::{Collide, Emitter};
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::level::{SimdLevel, with_lanes};
use crate::math::triple::Triple;
use crate::sim::collide::contact::Move;
use crate::sim::collide::grid::WallGrid;
use crate::sim::column::Column;
use crate::sim::table::Columns;

type SpilledPair = [[u32; MAX_WIDTH]; 2];

/// The lanes whose move from one point to another may meet a wall.
#[inline(always)]
fn near<L: Lanes>(l: L, grid: &WallGrid, from: [L::Real; 2], to: [L::Real; 2]) -> L::Mask {
    let (x, y) = ((to[0] - from[0]) * 0.5, (to[1] - from[1]) * 0.5);
    grid.near(l, [from[0] + x, from[1] + y], x * x + y * y)
}

#[inline(always)]
fn spill<L: Lanes>(l: L, x: L::Real, y: L::Real) -> SpilledPair {
    [l.spill(l.as_word(x)), l.spill(l.as_word(y))]
}

#[inline(always)]
fn vector([x, y]: &SpilledPair, lane: usize) -> Vec2 {
    Vec2::new(f32::from_bits(x[lane]), f32::from_bits(y[lane]))
}

/// A vector of particles laid out for scalar code.
struct Moves {
    from: SpilledPair,
    /// Where each ends up, and where the walls see it going: no further than its floor.
    position: SpilledPair,
    to: SpilledPair,
    velocity: SpilledPair,
    before: SpilledPair,
    /// 1 for an impact, and 1 for a death.
    outcome: SpilledPair,
}

/// Stops the particles that have just moved `from` somewhere at the walls. Returns those that hit one, and those
/// that die of it. `before` is the velocity before this step's forces.
#[inline(always)]
pub(super) fn collide<L: Lanes>(
    l: L,
    grid: &WallGrid,
    emitter: &Emitter,
    particles: &mut Particles<L>,
    present: L::Mask,
    from: Triple<L>,
    before: Triple<L>,
) -> (L::Mask, L::Mask) {
    let (position, velocity) = (&mut particles.position, &mut particles.velocity);
    let mut to_y = position.y;
    if let Some(floor) = &emitter.floor {
        to_y = l.select(l.less(from.y, l.real(floor.y)), to_y, l.max(to_y, l.real(floor.y)));
    }
    let lanes = l.bits(present & near(l, grid, [from.x, from.y], [position.x, to_y]));
    if lanes == 0 {
        return (l.mask(false), l.mask(false));
    }
    let mut moves = Moves {
        from: spill(l, from.x, from.y),
        position: spill(l, position.x, position.y),
        to: spill(l, position.x, to_y),
        velocity: spill(l, velocity.x, velocity.y),
        before: spill(l, before.x, before.y),
        outcome: [[0; _]; 2],
    };
    if !resolve(grid, emitter, lanes, &mut moves) {
        return (l.mask(false), l.mask(false));
    }
    (position.x, position.y) = (l.load_reals(&moves.position[0], 0), l.load_reals(&moves.position[1], 0));
    (velocity.x, velocity.y) = (l.load_reals(&moves.velocity[0], 0), l.load_reals(&moves.velocity[1], 0));
    let zero = l.word(0);
    (l.word_less(zero, l.load_words(&moves.outcome[0], 0)), l.word_less(zero, l.load_words(&moves.outcome[1], 0)))
}

/// Returns whether any lane met a wall.
#[inline(never)]
fn resolve(grid: &WallGrid, emitter: &Emitter, lanes: u32, moves: &mut Moves) -> bool {
    let mut has_met = false;
    for lane in set_bits(lanes) {
        let (from, to, velocity) = (vector(&moves.from, lane), vector(&moves.to, lane), vector(&moves.velocity, lane));
        let floor = emitter.floor.as_ref().map(|floor| floor.y).filter(|&floor| from.y >= floor).unwrap_or(f32::MIN);
        let (gain, dies) = (velocity - vector(&moves.before, lane), emitter.collide == Collide::Die);
        let Some(contact) = grid.collide(&Move { from, to, velocity, gain, floor, dies }) else { continue };
        for axis in 0..2 {
            moves.position[axis][lane] = contact.to[axis].to_bits();
            moves.velocity[axis][lane] = contact.velocity[axis].to_bits();
        }
        (moves.outcome[0][lane], moves.outcome[1][lane]) = (contact.is_impact.into(), contact.is_fatal.into());
        has_met = true;
    }
    has_met
}

/// Those of the `present` lanes that would meet a wall on a `step` from where they are.
#[inline(always)]
pub(super) fn would_hit<L: Lanes>(l: L, grid: &WallGrid, at: Triple<L>, step: Triple<L>, present: L::Mask) -> L::Mask {
    let lanes = l.bits(present & near(l, grid, [at.x, at.y], [at.x + step.x, at.y + step.y]));
    let (at, step, mut hits) = (spill(l, at.x, at.y), spill(l, step.x, step.y), [0; MAX_WIDTH]);
    for lane in set_bits(lanes) {
        hits[lane] = (grid.free_share(vector(&at, lane), vector(&step, lane)) < 1.0).into();
    }
    l.word_less(l.word(0), l.load_words(&hits, 0))
}

/// The velocities to draw some rows with. Between steps a particle is moved along its velocity, and a streak
/// reaches `stretch` seconds back along it; these are slowed so that neither enters a wall. `velocities` get
/// their x and y, and need a vector of room past them.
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
    let place = [words(Column::X), words(Column::Y)];
    for seconds in [STEP_SECONDS, -stretch].into_iter().filter(|&seconds| seconds != 0.0) {
        with_lanes!(level, l => slow(l, grid, seconds, place, rows.len(), &mut velocities));
    }
}

#[inline(always)]
fn slow<L: Lanes>(
    l: L,
    grid: &WallGrid,
    seconds: f32,
    [x, y]: [&[u32]; 2],
    count: usize,
    velocities: &mut [&mut [u32]; 2],
) {
    for first in (0..count).step_by(L::WIDTH) {
        let from = [l.load_reals(x, first), l.load_reals(y, first)];
        let to = [
            from[0] + l.load_reals(velocities[0], first) * seconds,
            from[1] + l.load_reals(velocities[1], first) * seconds,
        ];
        for row in set_bits(l.bits(l.first(count - first) & near(l, grid, from, to))).map(|lane| first + lane) {
            let [from, velocity] = [[x[row], y[row]], [velocities[0][row], velocities[1][row]]]
                .map(|bits| Vec2::from(bits.map(f32::from_bits)));
            let slowed = velocity * grid.free_share(from, velocity * seconds);
            (velocities[0][row], velocities[1][row]) = (slowed.x.to_bits(), slowed.y.to_bits());
        }
    }
}
