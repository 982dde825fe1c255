//! What the solver knows of a particle. Lengths are in kernel radii, and times in sub-steps.

use glam::Vec2;

use super::material::{MATERIAL_SLOTS, Properties};
use crate::effect::baked::RulesVersion;
use crate::effect::matter::{EXTENT, MAX_ACCELERATION};
use crate::math::STEPS_PER_SECOND;
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::sim::bodies::BodySpace;
use crate::sim::collide::grid::WallGrid;
use crate::sim::limits::SUB_STEPS;

/// The solver's unit of length, in px: the kernel's radius. Particles rest about half a length apart.
pub(super) const LENGTH: f32 = 8.0;
const SUB_STEPS_PER_SECOND: f32 = (SUB_STEPS * STEPS_PER_SECOND) as f32;
/// The unit of speed, in px/s.
pub(super) const SPEED: f32 = LENGTH * SUB_STEPS_PER_SECOND;
/// The unit of acceleration, in px/s².
const ACCELERATION: f32 = SPEED * SUB_STEPS_PER_SECOND;

/// A cell is one length high and a quarter of a length wide. Its key is `row << ROW_SHIFT | column`.
pub(super) const ROWS: usize = 4096;
pub(super) const COLUMNS_PER_LENGTH: u32 = 4;
pub(super) const COLUMNS: usize = ROWS * COLUMNS_PER_LENGTH as usize;
pub(super) const ROW_SHIFT: u32 = 16;
/// The difference between the keys of a cell and of the cell above it.
pub(super) const KEYS_PER_ROW: u32 = 1 << ROW_SHIFT;
// No particle gets from within the extent to the outermost cells in one step.
const _: () = assert!(EXTENT / LENGTH + 4.0 * SUB_STEPS as f32 <= (ROWS / 2) as f32);
/// The tables have this many rows after the last particle, and their key is [`BEYOND_ALL_KEYS`].
pub(super) const PADDING: usize = 2 * MAX_WIDTH;
pub(super) const BEYOND_ALL_KEYS: u32 = i32::MAX as u32;

/// What is the same for all matter during a step.
#[derive(Clone, Copy)]
pub(in crate::sim) struct SolverContext<'a> {
    pub walls: Option<&'a WallGrid>,
    pub edition: RulesVersion,
    pub properties: &'a Properties,
    pub has_heat: bool,
    /// The bodies, where they are in this sub-step.
    pub bodies: Option<&'a BodySpace>,
}

pub(in crate::sim) const STATE_COLUMNS: usize = 9;
const SLOT_BITS: u32 = MATERIAL_SLOTS.ilog2();

/// A `T` for each column.
#[derive(Clone, Copy)]
pub(super) struct State<T> {
    pub key: T,
    pub x: T,
    pub y: T,
    pub vx: T,
    pub vy: T,
    /// Gravity and the other external accelerations, which are constant for the whole step.
    pub ax: T,
    pub ay: T,
    /// The height that it cannot fall below.
    pub floor: T,
    /// Its index in the list in the high bits, and its material's slot in the low bits.
    pub tag: T,
}

impl<T> State<T> {
    #[inline(always)]
    pub fn of([key, x, y, vx, vy, ax, ay, floor, tag]: [T; STATE_COLUMNS]) -> Self {
        Self { key, x, y, vx, vy, ax, ay, floor, tag }
    }
}

/// The index in the list that a tag holds.
pub(super) fn index_of(tag: u32) -> usize {
    (tag >> SLOT_BITS) as usize
}

#[inline(always)]
pub(super) fn key_of<L: Lanes>(l: L, x: L::Real, y: L::Real) -> L::Word {
    let column = l.floor(x * COLUMNS_PER_LENGTH as f32) + (COLUMNS / 2) as f32;
    l.real_to_count(l.floor(y) + (ROWS / 2) as f32) << ROW_SHIFT | l.real_to_count(column)
}

#[inline(always)]
pub(super) fn vector([x, y]: [&[u32]; 2], row: usize) -> Vec2 {
    Vec2::new(f32::from_bits(x[row]), f32::from_bits(y[row]))
}

/// A vector of particles at the start of a step, in pixels and seconds.
pub(in crate::sim) struct SolverInput<L: Lanes> {
    pub position: [L::Real; 2],
    pub velocity: [L::Real; 2],
    pub acceleration: [L::Real; 2],
    pub floor: L::Real,
    pub condition: L::Word,
    /// The first lane's place among all of the matter.
    pub index: usize,
}

impl<L: Lanes> SolverInput<L> {
    /// Writes the first `count` lanes from `row` on.
    #[inline(always)]
    pub fn store(self, l: L, columns: &mut [&mut [u32]; STATE_COLUMNS], row: usize, count: usize) {
        let Self { position: [x, y], velocity: [vx, vy], acceleration: [ax, ay], floor, condition, index } = self;
        let limit = l.real(MAX_ACCELERATION);
        // One factor both limits the acceleration and converts it to the solver's unit.
        let kept = limit / l.max(l.sqrt(ax * ax + ay * ay), limit) * (1.0 / ACCELERATION);
        let (x, y) = (x * (1.0 / LENGTH), y * (1.0 / LENGTH));
        let per_speed = 1.0 / SPEED;
        let reals = [x, y, vx * per_speed, vy * per_speed, ax * kept, ay * kept, floor * (1.0 / LENGTH)];
        let [key, others @ .., tag] = columns;
        for (column, value) in others.iter_mut().zip(reals) {
            store_first(l, l.as_word(value), &mut column[row..row + count]);
        }
        store_first(l, key_of(l, x, y), &mut key[row..row + count]);
        let tags =
            l.wrapping_add(l.lane_numbers(), index as u32) << SLOT_BITS | condition & (MATERIAL_SLOTS as u32 - 1);
        store_first(l, tags, &mut tag[row..row + count]);
    }
}

/// Writes as many lanes as there are `words`.
#[inline(always)]
fn store_first<L: Lanes>(l: L, value: L::Word, words: &mut [u32]) {
    if words.len() == L::WIDTH { l.store(value, words) } else { words.copy_from_slice(&l.spill(value)[..words.len()]) }
}
