//! A sub-step's second phase: each particle's density, and the pressure that comes of it.

use std::ops::Range;

use glam::Vec2;

use super::neighbours::Neighbours;
use super::state::{LENGTH, SPEED, Setting, State, vector};
use crate::math::lanes::{Lanes, set_bits};
use crate::math::pair::Pair;
use crate::sim::bodies::BodySpace;
use crate::sim::collide::grid::{OVERLAP, WallGrid};
use crate::sim::collide::moves::set_point;

/// That of a hexagonal lattice with the area that a particle fills.
const REST_DENSITY: f32 = 2.3135;
/// At 0.47, water boils.
pub(super) const STIFFNESS: f32 = 0.4;
/// Past this compression, matter has so many neighbours that it would boil at that stiffness. So it loses this share.
const DEEP: f32 = 0.1;
const DEEP_SOFTENING: f32 = 0.5;
/// Above this multiple of the rest density all forces are scaled back, so that a crowd stays stable.
const CROWDED: f32 = 1.25;
/// Compression adds viscosity up to this, which damps sound.
const MOST_DAMPING: f32 = 0.08;
/// A wall stands in for the matter that would be behind it. Without that, the layer on it buzzes.
pub(super) const WALL_DENSITY: f32 = 1.7;
pub(super) const WALL_REACH: f32 = OVERLAP / LENGTH;

pub(super) const PRESSURE_COLUMNS: usize = 10;
/// In the column of bodies: one is within reach; and it is nearer than any wall.
pub(super) const IS_NEAR_BODY: u32 = 1;
pub(super) const IS_ON_BODY: u32 = 2;

/// A `T` for each column.
#[derive(Clone, Copy)]
pub(super) struct Pressures<T> {
    pub pressure: T,
    pub near: T,
    pub viscosity: T,
    /// From the nearest wall, body or floor, up to [`WALL_REACH`]; and the way out of it.
    pub gap: T,
    pub normal: [T; 2],
    /// These are written only where there are bodies. The velocity is that of the surface that a particle is on.
    pub body: T,
    pub surface_velocity: [T; 2],
    /// Only where there is heat: how far a crowd has scaled its forces back.
    pub scale: T,
}

impl<T> Pressures<T> {
    #[inline(always)]
    pub fn of([pressure, near, viscosity, gap, x, y, body, vx, vy, scale]: [T; PRESSURE_COLUMNS]) -> Self {
        Self { pressure, near, viscosity, gap, normal: [x, y], body, surface_velocity: [vx, vy], scale }
    }
}

/// The columns that are written start at the `part`.
#[inline(always)]
pub(super) fn find<L: Lanes>(
    l: L,
    state: State<&[u32]>,
    count: usize,
    part: Range<usize>,
    setting: Setting<'_>,
    to: [&mut [u32]; PRESSURE_COLUMNS],
) {
    let (mut to, mut neighbours, one) =
        (Pressures::of(to), Neighbours::from(state.key, count, part.start), l.real(1.0));
    let deep = deep_compression(setting);
    for row in part.clone().step_by(L::WIDTH) {
        let (x, y, at) = (l.load_reals(state.x, row), l.load_reals(state.y, row), row - part.start);
        let mut density = l.real(0.0);
        for others in neighbours.of(l, row) {
            for (&other_x, &other_y) in state.x[others.clone()].iter().zip(&state.y[others]) {
                let (dx, dy) = (x - f32::from_bits(other_x), y - f32::from_bits(other_y));
                let closeness = one - l.sqrt(l.min(dx * dx + dy * dy, one));
                density = density + closeness * closeness;
            }
        }

        l.store_reals(l.min(y - l.load_reals(state.floor, row), l.real(WALL_REACH)), to.gap, at);
        l.store_reals(l.real(0.0), to.normal[0], at);
        l.store_reals(one, to.normal[1], at);
        if let Some(grid) = setting.walls {
            let near = grid.near(l, Pair::new(x * LENGTH, y * LENGTH), l.real(OVERLAP * OVERLAP));
            for lane in set_bits(l.bits(near & l.first(count - row))) {
                find_wall(grid, vector([state.x, state.y], row + lane), &mut to, at + lane);
            }
        }
        if let Some(bodies) = setting.bodies {
            l.store_words(l.word(0), to.body, at);
            Pair::splat(l, Vec2::ZERO).store(l, &mut to.surface_velocity, at);
            for lane in set_bits(l.bits(bodies.near(l, Pair::new(x * LENGTH, y * LENGTH)) & l.first(count - row))) {
                find_body(bodies, vector([state.x, state.y], row + lane), &mut to, at + lane);
            }
        }
        let wall = wall_closeness(l, l.load_reals(to.gap, at));
        let ratio = (density + wall * wall * WALL_DENSITY) * (1.0 / REST_DENSITY);

        let [viscosity, cohesion, near, lightness] = setting.properties.of_pressure.of(l, state.tag, row);
        let scale = l.real(CROWDED) / l.max(ratio, l.real(CROWDED));
        let compression = l.min(l.max(ratio - 1.0, -cohesion), one);
        let pressure = (compression - l.max(compression - deep, l.real(0.0)) * DEEP_SOFTENING) * STIFFNESS;
        let viscosity = l.max(viscosity, l.min(pressure, l.real(MOST_DAMPING)));
        l.store_reals(pressure * scale * lightness, to.pressure, at);
        l.store_reals(near * scale * scale * scale * lightness, to.near, at);
        l.store_reals(viscosity * scale * lightness, to.viscosity, at);
        if setting.has_heat {
            l.store_reals(scale, to.scale, at);
        }
    }
}

/// The compression from which matter counts as deep.
pub(super) fn deep_compression(setting: Setting<'_>) -> f32 {
    if setting.edition.has_old_solver() { f32::MAX } else { DEEP }
}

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
            (to.gap[row], to.normal[0][row], to.normal[1][row]) =
                (gap.to_bits(), normal.x.to_bits(), normal.y.to_bits());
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
