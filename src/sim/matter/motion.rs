//! A sub-step's third phase: the forces between neighbours, friction, and the move.
//!
//! It integrates by semi-implicit Euler. The unit of time is one sub-step, so `v += a` and then `x += v`.

use std::ops::Range;

use super::neighbours::Neighbours;
use super::pressure::{
    IS_NEAR_BODY, IS_ON_BODY, PRESSURE_COLUMNS, Pressures, STIFFNESS, WALL_DENSITY, WALL_REACH, deep_compression,
    wall_closeness,
};
use super::state::{LENGTH, SPEED, SolverContext, State, key_of, vector};
use crate::effect::matter::MAX_SPEED;
use crate::math::lanes::{Lanes, MAX_WIDTH, set_bits};
use crate::math::pair::Pair;
use crate::sim::bodies::{BodySpace, Grain};
use crate::sim::collide::grid::WallGrid;
use crate::sim::collide::moves::{point_at, set_point};
use crate::sim::old_rules;
use crate::world::condition::Condition;

const FASTEST: f32 = MAX_SPEED / SPEED;
/// The speed at which a particle is moved out of a wall that was drawn over it.
const EASING: f32 = 0.02;
/// Above this pressure a particle stays in the wall, because there is no room for it outside.
const MOST_EASED_PRESSURE: f32 = 0.15 * STIFFNESS;
/// A move that comes this near to a wall is swept exactly.
const MARGIN: f32 = 0.02;
/// Twins are two particles at exactly one point. They share a cell, so they are at most this many rows apart.
const TWIN_REACH: usize = 3;
/// How far one twin is moved from the other, in the direction away from the nearest wall.
const NUDGE: f32 = 0.002;
/// Drag per second, for each unit of pressure in deep matter. Without it, a deep pool bobs for a long time.
const DEEP_DRAG: f32 = 450.0;
// No move can then meet a wall that was out of reach, or cross a whole row of cells.
const _: () = assert!(FASTEST + EASING + NUDGE + MARGIN < WALL_REACH);
/// The cosine of the steepest slope that counts as level ground.
const LEVEL: f32 = 0.85;
/// How fast a wall's friction grows as the cosine of its slope rises past [`LEVEL`].
const GROUND_HOLD: f32 = 30.0;
/// A wall's friction is at full strength from a closeness of one over this.
const WALL_CONTACT_GAIN: f32 = 4.0;
/// Friction between particles is at full strength once the pressure, or the support, is the weight over this.
const LOAD_GAIN: f32 = 2.0;
/// Prevents a division by zero. Adding and subtracting it flushes subnormal velocities, which are slow, to zero.
const TINY: f32 = 1e-12;

/// What the neighbours add up to.
struct NeighbourSums<L: Lanes> {
    force: [L::Real; 2],
    viscosity: L::Real,
}

/// The velocities after a sub-step's forces.
struct Accelerated<L: Lanes> {
    velocity: Pair<L>,
    speed: L::Real,
    /// The velocity without the pressure and the drag of the surface that the particles lie on.
    unhindered: Pair<L>,
}

/// Moves the rows in a `block`. Row 0 of `to` is the block's first row.
#[inline(always)]
pub(super) fn advance<L: Lanes>(
    l: L,
    state: State<&[u32]>,
    pressures: [&[u32]; PRESSURE_COLUMNS],
    count: usize,
    block: Range<usize>,
    context: SolverContext<'_>,
    to: &mut State<&mut [u32]>,
) {
    let pressures = Pressures::of(pressures);
    let mut neighbours = Neighbours::from(state.key, count, block.start);
    let deep_pressure = deep_compression(context) * STIFFNESS;
    for row in block.clone().step_by(L::WIDTH) {
        let sums = sum_neighbours(l, &state, &pressures, row, neighbours.of(l, row));
        let [grip, wall_drag, ..] = context.properties.of_contact.of(l, state.tag, row);
        let Accelerated { mut velocity, mut speed, unhindered } =
            accelerate(l, &state, &pressures, row, &sums, context, (deep_pressure, wall_drag));
        if let Some(bodies) = context.bodies {
            let is_near = l.has_bits(l.load_words(pressures.body, row), IS_NEAR_BODY) & l.first(count - row);
            if l.bits(is_near) != 0 {
                let mut velocities = [[[0; MAX_WIDTH]; 2]; 2];
                velocity.store(l, &mut velocities[0], 0);
                unhindered.store(l, &mut velocities[1], 0);
                meet_bodies(bodies, context, &state, &pressures, row, l.bits(is_near), &mut velocities);
                velocity = Pair::load(l, &velocities[0], 0);
                speed = l.select(is_near, l.real(FASTEST), speed);
            }
        }

        let at = row - block.start;
        let floor = l.load_reals(state.floor, row);
        let from = Pair::load(l, &[state.x, state.y], row);
        let mut position = from + velocity;
        if !context.edition.has_old_solver() {
            let nudged = position + Pair::load(l, &pressures.normal, row).times(l.real(NUDGE));
            position = Pair::select(l, has_twin(l, &state, row), nudged, position);
        }
        let mut moves = l.first(count - row);
        if context.has_heat {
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
        if let Some(grid) = context.walls {
            let may_meet = l.less(l.load_reals(pressures.gap, row), speed + MARGIN);
            for lane in set_bits(l.bits(may_meet & moves)) {
                stop_at_walls(grid, context, &state, &pressures, row + lane, to, at + lane);
            }
        }
        l.store(key_of(l, l.load_reals(to.x, at), l.load_reals(to.y, at)), &mut to.key[at..at + L::WIDTH]);
    }
    let State { ax, ay, floor, tag, .. } = to;
    for (to, from) in [(ax, state.ax), (ay, state.ay), (floor, state.floor), (tag, state.tag)] {
        to[..block.len()].copy_from_slice(&from[block.clone()]);
    }
}

/// The lanes that lie at exactly the same point as a later particle. The force between the two has no direction, so it
/// could never part them.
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

/// Pressure, near pressure and viscosity. With q the closeness, n the direction from j to i, and μ the viscosity:
///
/// `F = Σ (Pᵢ + Pⱼ + (Nᵢ + Nⱼ) q) q n − min(μᵢ, μⱼ) q (vᵢ − vⱼ)`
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
    let pressure = l.load_reals(pressures.pressure, row);
    let near = l.load_reals(pressures.near, row);
    let viscosity = l.load_reals(pressures.viscosity, row);
    let zero = l.real(0.0);
    let one = l.real(1.0);
    let (mut fx, mut fy) = (zero, zero);
    let mut total_drag = zero;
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
            total_drag = total_drag + drag;
        }
    }
    NeighbourSums { force: [fx, fy], viscosity: total_drag }
}

/// Adds the forces to the velocity, and then slows it by Coulomb friction and by linear drag:
///
/// `speed′ = clamp(speed − coulomb_friction − linear_drag · speed, 0, FASTEST)`
#[inline(always)]
fn accelerate<L: Lanes>(
    l: L,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
    row: usize,
    sums: &NeighbourSums<L>,
    context: SolverContext<'_>,
    (deep_pressure, wall_drag): (f32, L::Real),
) -> Accelerated<L> {
    let zero = l.real(0.0);
    let [inverse_mass, material_drag, friction, adhesion] = context.properties.of_motion.of(l, state.tag, row);
    let pressure = l.load_reals(pressures.pressure, row);
    let wall = wall_closeness(l, l.load_reals(pressures.gap, row));
    // A wall pushes with the particle's own pressure, and pulls by adhesion: `(max(P, 0) · WALL_DENSITY − adhesion) ·
    // w`.
    let from_wall = (l.max(pressure, zero) * WALL_DENSITY - adhesion) * wall;
    let (normal_x, normal_y) = (l.load_reals(pressures.normal[0], row), l.load_reals(pressures.normal[1], row));
    let own_x = (sums.force[0] + from_wall * normal_x) * inverse_mass;
    let own_y = (sums.force[1] + from_wall * normal_y) * inverse_mass;
    let (ax, ay) = (l.load_reals(state.ax, row), l.load_reals(state.ay, row));
    let (vx, vy) = (l.load_reals(state.vx, row) + own_x + ax, l.load_reals(state.vy, row) + own_y + ay);

    // Coulomb friction is `friction · weight · contact`. Between particles, the contact is from 0 to 1, and needs a
    // load from above or support from below.
    let weight = l.sqrt(ax * ax + ay * ay) + TINY;
    let load = l.clamp(pressure * LOAD_GAIN / weight, 0.0, 1.0);
    let support = l.max(-(own_x * ax + own_y * ay) * LOAD_GAIN / (weight * weight), zero);
    // It also needs neighbours that are as viscous as the particle, so sand in water has little friction. The
    // particle's own term in the sum is the 1 that is taken off.
    let alike = l.clamp(sums.viscosity / l.load_reals(pressures.viscosity, row) - 1.0, 0.0, 1.0);
    let particle_contact = l.clamp(load + support, 0.0, 1.0) * alike;
    // Level ground holds harder than a slope, or the foot of a pile would creep.
    let levelness = -(normal_x * ax + normal_y * ay) / weight;
    let touches_wall = l.min(wall * WALL_CONTACT_GAIN, l.real(1.0));
    let wall_contact = touches_wall * (l.max(levelness - LEVEL, zero) * GROUND_HOLD + 1.0);
    let coulomb_friction = l.max(particle_contact, wall_contact) * friction * weight;

    // Linear drag comes from the material under load, from depth, and from a wall close by. The first two are per second,
    // and `LENGTH / SPEED` is a sub-step in seconds.
    let deep = l.max(pressure - deep_pressure, zero) * DEEP_DRAG;
    let linear_drag = (load * material_drag + deep) * (LENGTH / SPEED) + wall * wall_drag;

    // On a body, friction and drag act on the velocity relative to its surface.
    let whole = Pair::<L>::new(vx, vy);
    let surface = if context.bodies.is_some() { Some(Pair::load(l, &pressures.surface_velocity, row)) } else { None };
    let sliding = if let Some(surface) = surface { whole - surface } else { whole };
    let speed = l.sqrt(sliding.dot(sliding)) + TINY;
    let slowed = l.clamp(speed - coulomb_friction - linear_drag * speed, 0.0, FASTEST);
    let kept = slowed / speed;
    let sliding = Pair::new(sliding.x * kept + TINY - TINY, sliding.y * kept + TINY - TINY);
    Accelerated {
        velocity: if let Some(surface) = surface { sliding + surface } else { sliding },
        speed: slowed,
        unhindered: whole - Pair::new(normal_x, normal_y).times(from_wall * inverse_mass),
    }
}

/// Keeps some `lanes` of the vector at `row` out of the bodies, by changing their `velocities`. The `unhindered`
/// velocities are only read.
#[inline(never)]
fn meet_bodies(
    bodies: &BodySpace,
    context: SolverContext<'_>,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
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
        let [grip, _, density, liquid] = context.properties.of_contact.at(tag).to_array();
        let velocity = point_at(velocities, lane) * SPEED;
        let is_on_body = pressures.body[row + lane] & IS_ON_BODY != 0;
        let from_body = if is_on_body { velocity - point_at(unhindered, lane) * SPEED } else { glam::Vec2::ZERO };
        let grain = Grain { at, velocity, from_body, density, grip, is_liquid: liquid > 0.0 };
        set_point(velocities, lane, bodies.stop_grain(grain) / SPEED);
    }
}

/// Repeats the move that `to` holds at row `at`, this time sliding along the walls.
#[inline(never)]
fn stop_at_walls(
    grid: &WallGrid,
    context: SolverContext<'_>,
    state: &State<&[u32]>,
    pressures: &Pressures<&[u32]>,
    row: usize,
    to: &mut State<&mut [u32]>,
    at: usize,
) {
    let from = vector([state.x, state.y], row);
    let mut velocity = vector([to.vx, to.vy], at);
    let mut step = vector([to.x, to.y], at) - from;
    let [gap, pressure, floor] =
        [pressures.gap, pressures.pressure, state.floor].map(|column| f32::from_bits(column[row]));
    let is_on_body = context.bodies.is_some() && pressures.body[row] & IS_ON_BODY != 0;
    let is_in_wall = gap < 0.0 && !is_on_body;
    if is_in_wall && pressure < MOST_EASED_PRESSURE {
        step += vector(pressures.normal, row) * EASING;
    }
    let grip = context.properties.of_contact.at(state.tag[row]).x;
    let end = if context.edition.has_old_walls() {
        old_rules::walls::slide(grid, from * LENGTH, step * LENGTH, &mut velocity, grip) / LENGTH
    } else {
        grid.slide(from * LENGTH, (from + step) * LENGTH, &mut velocity, grip) / LENGTH
    };
    // Lifting it back to the floor could put it in a wall.
    let end = if end.y < floor { from } else { end };
    to.x[at] = end.x.to_bits();
    to.y[at] = end.y.to_bits();
    to.vx[at] = velocity.x.to_bits();
    to.vy[at] = velocity.y.to_bits();
}
