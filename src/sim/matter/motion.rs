//! A sub-step's third phase: the forces between neighbours, friction, and the move.

use std::ops::Range;

use super::neighbours::Neighbours;
use super::pressure::{
    IS_NEAR_BODY, IS_ON_BODY, PRESSURE_COLUMNS, Pressures, STIFFNESS, WALL_DENSITY, WALL_REACH, deep_compression,
    wall_closeness,
};
use super::state::{LENGTH, SPEED, Setting, State, key_of, vector};
use crate::effect::matter::MAX_SPEED;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::pair::Pair;
use crate::sim::bodies::{BodySpace, Grain};
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::moves::{point_at, set_point};
use crate::sim::old_rules;
use crate::world::condition::Condition;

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

/// What a sub-step's forces come to.
struct Accelerated<L: Lanes> {
    velocity: Pair<L>,
    speed: L::Real,
    /// The velocity without the pressure and the drag of what the particles lie on.
    unhindered: Pair<L>,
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
        let [grip, wall_drag, ..] = setting.properties.of_contact.of(l, state.tag, row);
        let Accelerated { mut velocity, mut speed, unhindered } =
            accelerate(l, &state, &pressures, row, &sums, (setting, deep_pressure, wall_drag));
        if let Some(bodies) = setting.bodies {
            let is_near = l.has_bits(l.load_words(pressures.body, row), IS_NEAR_BODY) & l.first(count - row);
            if l.bits(is_near) != 0 {
                let mut velocities = [[[0; MAX_WIDTH]; 2]; 2];
                velocity.store(l, &mut velocities[0], 0);
                unhindered.store(l, &mut velocities[1], 0);
                meet_bodies(bodies, setting, (&state, &pressures), row, l.bits(is_near), &mut velocities);
                velocity = Pair::load(l, &velocities[0], 0);
                speed = l.select(is_near, l.real(FASTEST), speed);
            }
        }

        let (at, floor) = (row - part.start, l.load_reals(state.floor, row));
        let from = Pair::load(l, &[state.x, state.y], row);
        let mut position = from + velocity;
        if !setting.edition.has_old_solver() {
            let nudged = position + Pair::load(l, &pressures.normal, row).times(l.real(NUDGE));
            position = Pair::select(l, has_twin(l, &state, row), nudged, position);
        }
        let mut moves = l.first(count - row);
        if setting.has_heat {
            let is_set = l.has_bits(l.load_words(state.tag, row), Condition::IS_SET);
            position = Pair::select(l, is_set, from, position);
            velocity = Pair::select(l, is_set, Pair::splat(l, glam::Vec2::ZERO), velocity);
            moves = moves & !is_set;
        }
        let Pair { x: vx, y: vy } = velocity;
        let Pair { x, y } = position;
        let is_landed = l.less(y, floor);
        l.store_reals(x, to.x, at);
        l.store_reals(l.max(y, floor), to.y, at);
        l.store_reals(l.select(is_landed, vx - vx * grip, vx), to.vx, at);
        l.store_reals(l.select(is_landed, l.real(0.0), vy), to.vy, at);
        if let Some(grid) = setting.walls {
            let may_meet = l.less(l.load_reals(pressures.gap, row), speed + MARGIN);
            for lane in set_bits(l.bits(may_meet & moves)) {
                stop_at_walls(grid, setting, &state, &pressures, row + lane, to, at + lane);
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

#[inline(always)]
fn accelerate<L: Lanes>(
    l: L,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
    row: usize,
    sums: &NeighbourSums<L>,
    (setting, deep_pressure, wall_drag): (Setting<'_>, f32, L::Real),
) -> Accelerated<L> {
    let zero = l.real(0.0);
    let [inverse_mass, wet_drag, dry_drag, adhesion] = setting.properties.of_motion.of(l, state.tag, row);
    let (pressure, wall) = (l.load_reals(pressures.pressure, row), wall_closeness(l, l.load_reals(pressures.gap, row)));
    let from_wall = (l.max(pressure, zero) * WALL_DENSITY - adhesion) * wall;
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
    let dry = l.max(l.clamp(load + support, 0.0, 1.0) * alike, from_ground) * dry_drag * weight;
    let deep = l.max(pressure - deep_pressure, zero) * DEEP_DRAG;
    let wet = (load * wet_drag + deep) * (LENGTH / SPEED) + wall * wall_drag;

    // On a body, both drags act against its surface.
    let whole = Pair::<L>::new(vx, vy);
    let surface = if setting.bodies.is_some() { Some(Pair::load(l, &pressures.surface_velocity, row)) } else { None };
    let sliding = if let Some(surface) = surface { whole - surface } else { whole };
    let speed = l.sqrt(sliding.dot(sliding)) + TINY;
    let slowed = l.clamp(speed - dry - wet * speed, 0.0, FASTEST);
    let kept = slowed / speed;
    let sliding = Pair::new(sliding.x * kept + TINY - TINY, sliding.y * kept + TINY - TINY);
    Accelerated {
        velocity: if let Some(surface) = surface { sliding + surface } else { sliding },
        speed: slowed,
        unhindered: whole - Pair::new(normal_x, normal_y).times(from_wall * inverse_mass),
    }
}

/// For some `lanes` of the vector from this `row` on: changes the first of the `velocities`. The second are the unhindered.
#[inline(never)]
fn meet_bodies(
    bodies: &BodySpace,
    setting: Setting<'_>,
    (state, pressures): (&State<&[u32]>, &Pressures<&[u32]>),
    row: usize,
    lanes: u32,
    [velocities, unhindered]: &mut [[[u32; MAX_WIDTH]; 2]; 2],
) {
    for lane in set_bits(lanes) {
        let at = vector([state.x, state.y], row + lane) * LENGTH;
        let tag = state.tag[row + lane];
        if tag & Condition::IS_SET != 0 {
            bodies.stand_against(at);
            continue;
        }
        let [grip, _, density, liquid] = setting.properties.of_contact.at(tag).to_array();
        let velocity = point_at(velocities, lane) * SPEED;
        let is_on_body = pressures.body[row + lane] & IS_ON_BODY != 0;
        let from_body = if is_on_body { velocity - point_at(unhindered, lane) * SPEED } else { glam::Vec2::ZERO };
        set_point(
            velocities,
            lane,
            bodies.stop_grain(Grain { at, velocity, from_body, density, grip, is_liquid: liquid > 0.0 }) / SPEED,
        );
    }
}

/// Takes the move that `to` holds again, among the walls.
#[inline(never)]
fn stop_at_walls(
    grid: &WallGrid,
    setting: Setting<'_>,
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
    let is_on_body = setting.bodies.is_some() && pressures.body[row] & IS_ON_BODY != 0;
    if gap < 0.0 && !is_on_body && pressure < MOST_EASED_PRESSURE {
        step += vector(pressures.normal, row) * EASING;
    }
    let grip = setting.properties.of_contact.at(state.tag[row]).x;
    let end = if setting.edition.has_old_walls() {
        old_rules::walls::slide(grid, from * LENGTH, step * LENGTH, &mut velocity, grip) / LENGTH
    } else {
        grid.slide(from * LENGTH, (from + step) * LENGTH, &mut velocity, grip) / LENGTH
    };
    // Lifting it back to the floor could put it in a wall.
    let end = if end.y < floor { from } else { end };
    (to.x[at], to.y[at], to.vx[at], to.vy[at]) =
        (end.x.to_bits(), end.y.to_bits(), velocity.x.to_bits(), velocity.y.to_bits());
}
