//! A sub-step's second phase: each particle's density, and the pressure that follows from it.
//!
//! The model is weakly compressible SPH, with the kernels of double density relaxation. Distances are in kernel radii,
//! and the *closeness* of two particles at a distance r is `q = max(1 − r, 0)`.
//!
//! ```text
//! density      ρ = Σ q² + WALL_DENSITY · w²       w is the closeness of the nearest wall
//! compression  c = clamp(ρ / REST_DENSITY − 1, −cohesion, 1)
//! pressure     P = STIFFNESS · (c − DEEP_SOFTENING · max(c − DEEP_COMPRESSION, 0))
//! ```
//!
//! The near pressure is a constant of the material, so no near density is summed.

use std::ops::Range;

use glam::Vec2;

use super::neighbours::Neighbours;
use super::state::{LENGTH, SPEED, SolverContext, State, vector};
use crate::math::lanes::{Lanes, set_bits};
use crate::math::pair::Pair;
use crate::sim::bodies::BodySpace;
use crate::sim::collide::grid::{OVERLAP, WallGrid};
use crate::sim::collide::moves::set_point;

/// The density of a hexagonal lattice in which each particle fills its area at rest.
const REST_DENSITY: f32 = 2.3135;
/// Pressure for each unit of compression. There is little margin: at 0.47, water is unstable and seems to boil.
pub(super) const STIFFNESS: f32 = 0.4;
/// Past this compression, a particle has so many neighbours that the full stiffness would be unstable.
const DEEP_COMPRESSION: f32 = 0.1;
/// The share of the stiffness that is lost past [`DEEP_COMPRESSION`].
const DEEP_SOFTENING: f32 = 0.5;
/// Above this multiple of the rest density all forces are scaled back, so that a crowd stays stable.
const CROWDED_DENSITY: f32 = 1.25;
/// Compression adds artificial viscosity up to this limit, which damps sound waves.
const MOST_DAMPING: f32 = 0.08;
/// A wall adds the density of the matter that would be behind it. Otherwise the layer that lies on the wall vibrates.
pub(super) const WALL_DENSITY: f32 = 1.7;
/// The distance at which matter begins to feel a wall.
pub(super) const WALL_REACH: f32 = OVERLAP / LENGTH;

pub(super) const PRESSURE_COLUMNS: usize = 10;
/// A bit of [`Pressures::body`]: a body is within reach.
pub(super) const IS_NEAR_BODY: u32 = 1;
/// A bit of [`Pressures::body`]: the body is nearer than any wall.
pub(super) const IS_ON_BODY: u32 = 2;

/// A `T` for each column.
#[derive(Clone, Copy)]
pub(super) struct Pressures<T> {
    pub pressure: T,
    pub near: T,
    pub viscosity: T,
    /// The distance to the nearest wall, body or floor, up to [`WALL_REACH`].
    pub gap: T,
    /// The direction away from that surface.
    pub normal: [T; 2],
    /// Written only if there are bodies.
    pub body: T,
    /// The velocity of the surface that a particle is on. Written only if there are bodies.
    pub surface_velocity: [T; 2],
    /// The factor by which crowding has reduced the particle's forces. Written only if there is heat.
    pub scale: T,
}

impl<T> Pressures<T> {
    #[inline(always)]
    pub fn of([pressure, near, viscosity, gap, x, y, body, vx, vy, scale]: [T; PRESSURE_COLUMNS]) -> Self {
        Self { pressure, near, viscosity, gap, normal: [x, y], body, surface_velocity: [vx, vy], scale }
    }
}

/// Finds the pressures of the rows in a `block`. Row 0 of `to` is the block's first row.
#[inline(always)]
pub(super) fn find<L: Lanes>(
    l: L,
    state: State<&[u32]>,
    count: usize,
    block: Range<usize>,
    context: SolverContext<'_>,
    to: [&mut [u32]; PRESSURE_COLUMNS],
) {
    let mut to = Pressures::of(to);
    let mut neighbours = Neighbours::from(state.key, count, block.start);
    let one = l.real(1.0);
    let deep = deep_compression(context);
    for row in block.clone().step_by(L::WIDTH) {
        let (x, y) = (l.load_reals(state.x, row), l.load_reals(state.y, row));
        let at = row - block.start;
        let mut density = l.real(0.0);
        for others in neighbours.of(l, row) {
            for (&other_x, &other_y) in state.x[others.clone()].iter().zip(&state.y[others]) {
                let (dx, dy) = (x - f32::from_bits(other_x), y - f32::from_bits(other_y));
                let closeness = one - l.sqrt(l.min(dx * dx + dy * dy, one));
                density = density + closeness * closeness;
            }
        }

        // The nearest surface is the floor, unless a wall or a body is found to be nearer.
        l.store_reals(l.min(y - l.load_reals(state.floor, row), l.real(WALL_REACH)), to.gap, at);
        l.store_reals(l.real(0.0), to.normal[0], at);
        l.store_reals(one, to.normal[1], at);
        if let Some(grid) = context.walls {
            let near = grid.near(l, Pair::new(x * LENGTH, y * LENGTH), l.real(OVERLAP * OVERLAP));
            for lane in set_bits(l.bits(near & l.first(count - row))) {
                find_wall(grid, vector([state.x, state.y], row + lane), &mut to, at + lane);
            }
        }
        if let Some(bodies) = context.bodies {
            l.store_words(l.word(0), to.body, at);
            Pair::splat(l, Vec2::ZERO).store(l, &mut to.surface_velocity, at);
            for lane in set_bits(l.bits(bodies.near(l, Pair::new(x * LENGTH, y * LENGTH)) & l.first(count - row))) {
                find_body(bodies, vector([state.x, state.y], row + lane), &mut to, at + lane);
            }
        }
        let wall = wall_closeness(l, l.load_reals(to.gap, at));
        let relative_density = (density + wall * wall * WALL_DENSITY) * (1.0 / REST_DENSITY);

        let [viscosity, cohesion, near, lightness] = context.properties.of_pressure.of(l, state.tag, row);
        let scale = l.real(CROWDED_DENSITY) / l.max(relative_density, l.real(CROWDED_DENSITY));
        let compression = l.min(l.max(relative_density - 1.0, -cohesion), one);
        let pressure = (compression - l.max(compression - deep, l.real(0.0)) * DEEP_SOFTENING) * STIFFNESS;
        // Artificial viscosity, which grows with the pressure.
        let viscosity = l.max(viscosity, l.min(pressure, l.real(MOST_DAMPING)));
        l.store_reals(pressure * scale * lightness, to.pressure, at);
        l.store_reals(near * scale * scale * scale * lightness, to.near, at);
        l.store_reals(viscosity * scale * lightness, to.viscosity, at);
        if context.has_heat {
            l.store_reals(scale, to.scale, at);
        }
    }
}

/// The compression from which matter counts as deep.
pub(super) fn deep_compression(context: SolverContext<'_>) -> f32 {
    if context.edition.has_old_solver() { f32::MAX } else { DEEP_COMPRESSION }
}

/// Rises from 0 at [`WALL_REACH`] to that same value at the surface, and no further inside the wall.
#[inline(always)]
pub(super) fn wall_closeness<L: Lanes>(l: L, gap: L::Real) -> L::Real {
    l.min(l.real(WALL_REACH) - gap, l.real(WALL_REACH))
}

#[inline(never)]
fn find_wall(grid: &WallGrid, position: Vec2, to: &mut Pressures<&mut [u32]>, row: usize) {
    for (_, segment) in grid.listed_at(position * LENGTH) {
        let offset = segment.offset_of(position * LENGTH);
        let distance = offset.length();
        let gap = (distance - segment.radius()) / LENGTH;
        if gap < f32::from_bits(to.gap[row]) {
            let normal = if distance > 0.0 { offset / distance } else { Vec2::Y };
            to.gap[row] = gap.to_bits();
            to.normal[0][row] = normal.x.to_bits();
            to.normal[1][row] = normal.y.to_bits();
        }
    }
}

#[inline(never)]
fn find_body(bodies: &BodySpace, position: Vec2, to: &mut Pressures<&mut [u32]>, row: usize) {
    let Some(touch) = bodies.nearest_to_matter(position * LENGTH) else { return };
    to.body[row] = IS_NEAR_BODY;
    if touch.gap / LENGTH < f32::from_bits(to.gap[row]) {
        to.body[row] |= IS_ON_BODY;
        to.gap[row] = (touch.gap / LENGTH).to_bits();
        set_point(&mut to.normal, row, touch.normal);
        set_point(&mut to.surface_velocity, row, touch.velocity / SPEED);
    }
}
