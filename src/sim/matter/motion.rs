//! A sub-step's third phase: the forces between neighbours, friction, and the move.

use std::ops::Range;

use super::material::{ADHESION, DRY_DRAG, GRIP, INVERSE_MASS, WALL_DRAG, WET_DRAG};
use super::neighbours::Neighbours;
use super::pressure::{
    PRESSURE_COLUMNS, Pressures, STIFFNESS, WALL_DENSITY, WALL_REACH, deep_compression, wall_closeness,
};
use super::state::{LENGTH, SPEED, Setting, State, key_of, vector};
use crate::effect::baked::Edition;
use crate::effect::matter::MAX_SPEED;
use crate::math::lanes::{Lanes, Scalar, set_bits};
use crate::math::pair::Pair;
use crate::sim::collide::grid::WallGrid;
use crate::sim::old_rules;

const FASTEST: f32 = MAX_SPEED / SPEED;
/// How fast a particle leaves a wall that was drawn over it, unless that would crowd it past this pressure.
const EASING: f32 = 0.02;
const MOST_EASED_PRESSURE: f32 = 0.15 * STIFFNESS;
/// A move that comes this near to a wall is swept exactly.
const MARGIN: f32 = 0.02;
/// Twins share a cell, so they are at most so many rows apart. One is moved this far from the other, away from any wall.
const TWIN_REACH: usize = 3;
const NUDGE: f32 = 0.002;
/// A second, for each unit of pressure in deep matter. Without it, a deep pool bobs for a long time.
const DEEP_DRAG: f32 = 450.0;
// So a wall that is out of reach cannot be met, and no particle crosses a whole row of cells.
const _: () = assert!(FASTEST + EASING + NUDGE + MARGIN < WALL_REACH);
/// The cosine of the steepest ground that counts as level, and how its hold grows from there.
const LEVEL: f32 = 0.85;
const GROUND_HOLD: f32 = 30.0;
/// Keeps a division by zero away, and velocities from the slow subnormal numbers.
const TINY: f32 = 1e-12;

/// What the neighbours add up to.
struct NeighbourSums<L: Lanes> {
    force: [L::Real; 2],
    viscosity: L::Real,
}

/// The columns that are written start at the `part`.
#[inline(always)]
pub(super) fn advance<L: Lanes>(
    l: L,
    state: State<&[u32]>,
    pressures: [&[u32]; PRESSURE_COLUMNS],
    count: usize,
    part: Range<usize>,
    setting: Setting<'_>,
    to: &mut State<&mut [u32]>,
) {
    let (pressures, mut neighbours) = (Pressures::of(pressures), Neighbours::from(state.key, count, part.start));
    let deep_pressure = deep_compression(setting) * STIFFNESS;
    for row in part.clone().step_by(L::WIDTH) {
        let sums = sum_neighbours(l, &state, &pressures, row, neighbours.of(l, row));
        let ([vx, vy], speed) = accelerate(l, &state, &pressures, row, &sums, deep_pressure);

        let (at, floor, tag) = (row - part.start, l.load_reals(state.floor, row), l.load_words(state.tag, row));
        let mut position = Pair::load(l, &[state.x, state.y], row) + Pair::new(vx, vy);
        if !setting.edition.has_old_solver() {
            let nudged = position + Pair::load(l, &pressures.normal, row).times(l.real(NUDGE));
            position = Pair::select(l, has_twin(l, &state, row), nudged, position);
        }
        let Pair { x, y } = position;
        let is_landed = l.less(y, floor);
        l.store_reals(x, to.x, at);
        l.store_reals(l.max(y, floor), to.y, at);
        l.store_reals(l.select(is_landed, vx - vx * GRIP.of(l, tag), vx), to.vx, at);
        l.store_reals(l.select(is_landed, l.real(0.0), vy), to.vy, at);
        if let Some(grid) = setting.walls {
            let may_meet = l.less(l.load_reals(pressures.gap, row), speed + MARGIN);
            for lane in set_bits(l.bits(may_meet & l.first(count - row))) {
                stop_at_walls(grid, setting.edition, &state, &pressures, row + lane, to, at + lane);
            }
        }
        l.store(key_of(l, l.load_reals(to.x, at), l.load_reals(to.y, at)), &mut to.key[at..at + L::WIDTH]);
    }
    let State { ax, ay, floor, tag, .. } = to;
    for (to, from) in [(ax, state.ax), (ay, state.ay), (floor, state.floor), (tag, state.tag)] {
        to[..part.len()].copy_from_slice(&from[part.clone()]);
    }
}

/// The lanes that lie at the very point of a later particle. No force could ever part the two, having no direction.
#[inline(always)]
fn has_twin<L: Lanes>(l: L, state: &State<&[u32]>, row: usize) -> L::Mask {
    let key = l.load_words(state.key, row);
    let x = l.load_words(state.x, row);
    let y = l.load_words(state.y, row);
    let mut has_twin = l.mask(false);
    for other in row + 1..=row + TWIN_REACH {
        let differences = (key ^ l.load_words(state.key, other))
            | (x ^ l.load_words(state.x, other))
            | (y ^ l.load_words(state.y, other));
        has_twin = has_twin | l.word_less(differences, l.word(1));
    }
    has_twin
}

#[inline(always)]
fn sum_neighbours<L: Lanes>(
    l: L,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
    row: usize,
    stretches: [Range<usize>; 3],
) -> NeighbourSums<L> {
    let (x, y) = (l.load_reals(state.x, row), l.load_reals(state.y, row));
    let (vx, vy) = (l.load_reals(state.vx, row), l.load_reals(state.vy, row));
    let (pressure, near) = (l.load_reals(pressures.pressure, row), l.load_reals(pressures.near, row));
    let (viscosity, zero, one) = (l.load_reals(pressures.viscosity, row), l.real(0.0), l.real(1.0));
    let (mut fx, mut fy, mut sum) = (zero, zero, zero);
    for others in stretches {
        let [xs, ys, vxs, vys, far_pressures, near_pressures, viscosities]: [&[f32]; 7] =
            [state.x, state.y, state.vx, state.vy, pressures.pressure, pressures.near, pressures.viscosity]
                .map(|column| bytemuck::cast_slice(&column[others.clone()]));
        for other in 0..others.len() {
            let (dx, dy) = (x - xs[other], y - ys[other]);
            let distance = l.sqrt(l.min(dx * dx + dy * dy + TINY, one));
            let closeness = one - distance;
            let push =
                (pressure + far_pressures[other] + (near + near_pressures[other]) * closeness) * (closeness / distance);
            let drag = l.min(viscosity, l.real(viscosities[other])) * closeness;
            fx = fx + (push * dx - drag * (vx - vxs[other]));
            fy = fy + (push * dy - drag * (vy - vys[other]));
            sum = sum + drag;
        }
    }
    NeighbourSums { force: [fx, fy], viscosity: sum }
}

/// The new velocity, and its length.
#[inline(always)]
fn accelerate<L: Lanes>(
    l: L,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
    row: usize,
    sums: &NeighbourSums<L>,
    deep_pressure: f32,
) -> ([L::Real; 2], L::Real) {
    let (tag, zero) = (l.load_words(state.tag, row), l.real(0.0));
    let (pressure, wall) = (l.load_reals(pressures.pressure, row), wall_closeness(l, l.load_reals(pressures.gap, row)));
    let (from_wall, inverse_mass) =
        ((l.max(pressure, zero) * WALL_DENSITY - ADHESION.of(l, tag)) * wall, INVERSE_MASS.of(l, tag));
    let (normal_x, normal_y) = (l.load_reals(pressures.normal[0], row), l.load_reals(pressures.normal[1], row));
    let own_x = (sums.force[0] + from_wall * normal_x) * inverse_mass;
    let own_y = (sums.force[1] + from_wall * normal_y) * inverse_mass;
    let (ax, ay) = (l.load_reals(state.ax, row), l.load_reals(state.ay, row));
    let (vx, vy) = (l.load_reals(state.vx, row) + own_x + ax, l.load_reals(state.vy, row) + own_y + ay);

    // Friction needs a load from above or support from below, and neighbours of its own kind; or else a wall.
    let weight = l.sqrt(ax * ax + ay * ay) + TINY;
    let load = l.clamp(pressure * 2.0 / weight, 0.0, 1.0);
    let support = l.max(-(own_x * ax + own_y * ay) * 2.0 / (weight * weight), zero);
    let alike = l.clamp(sums.viscosity / l.load_reals(pressures.viscosity, row) - 1.0, 0.0, 1.0);
    // Level ground holds harder, or the foot of a pile would creep.
    let levelness = -(normal_x * ax + normal_y * ay) / weight;
    let from_ground = l.min(wall * 4.0, l.real(1.0)) * (l.max(levelness - LEVEL, zero) * GROUND_HOLD + 1.0);
    let dry = l.max(l.clamp(load + support, 0.0, 1.0) * alike, from_ground) * DRY_DRAG.of(l, tag) * weight;
    let deep = l.max(pressure - deep_pressure, zero) * DEEP_DRAG;
    let wet = (load * WET_DRAG.of(l, tag) + deep) * (LENGTH / SPEED) + wall * WALL_DRAG.of(l, tag);

    let speed = l.sqrt(vx * vx + vy * vy) + TINY;
    let slowed = l.clamp(speed - dry - wet * speed, 0.0, FASTEST);
    let kept = slowed / speed;
    ([vx * kept + TINY - TINY, vy * kept + TINY - TINY], slowed)
}

/// Takes the move that `to` holds again, among the walls.
#[inline(never)]
fn stop_at_walls(
    grid: &WallGrid,
    edition: Edition,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
    row: usize,
    to: &mut State<&mut [u32]>,
    at: usize,
) {
    let (from, mut velocity) = (vector([state.x, state.y], row), vector([to.vx, to.vy], at));
    let mut step = vector([to.x, to.y], at) - from;
    let [gap, pressure, floor] =
        [pressures.gap, pressures.pressure, state.floor].map(|column| f32::from_bits(column[row]));
    if gap < 0.0 && pressure < MOST_EASED_PRESSURE {
        step += vector(pressures.normal, row) * EASING;
    }
    let grip = GRIP.of(Scalar, state.tag[row]);
    let end = if edition.has_old_walls() {
        old_rules::walls::slide(grid, from * LENGTH, step * LENGTH, &mut velocity, grip) / LENGTH
    } else {
        grid.slide(from * LENGTH, (from + step) * LENGTH, &mut velocity, grip) / LENGTH
    };
    // Lifting it back to the floor could put it in a wall.
    let end = if end.y < floor { from } else { end };
    (to.x[at], to.y[at], to.vx[at], to.vy[at]) =
        (end.x.to_bits(), end.y.to_bits(), velocity.x.to_bits(), velocity.y.to_bits());
}
