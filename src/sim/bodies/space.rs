//! The bodies' capsules where they are in one sub-step, in a grid that finds those near a point.

use glam::{IVec2, Vec2};

use super::rigid::RigidBody;
use crate::math::lanes::Lanes;
use crate::math::pair::Pair;
use crate::sim::limits::BODY_CAPACITY;
use crate::sim::plan::Body;
use crate::world::Surface;
use crate::world::polygon::nearest_on;
use crate::world::wall::{MAX_BODY_SEGMENTS, MAX_FOOTPRINT};

/// A cell's side, in pixels.
const CELL: f32 = 16.0;
/// The grid is a spatial hash: it wraps around after this many cells on each axis.
const CELLS_ACROSS: u32 = 256;
/// A cell lists every capsule whose surface is this near to it.
pub(super) const REACH: f32 = 5.0;
/// A long capsule is listed a piece at a time, since it misses most of the cells in its box.
const LONGEST_PIECE: f32 = 64.0;
/// Twice a world's limits, because the walls that the hand carries may be as many again.
pub(in crate::sim) const CAPSULE_ROOM: usize = 2 * MAX_BODY_SEGMENTS;
pub(in crate::sim) const FOOTPRINT_ROOM: f32 = 2.0 * MAX_FOOTPRINT;

#[derive(Clone, Copy)]
pub(super) struct PlacedCapsule {
    pub ends: [Vec2; 2],
    pub radius: f32,
    pub body: usize,
    pub surface: Surface,
    /// The capsule is an edge of a solid polygon, whose inside is to its left.
    pub bounds_a_solid: bool,
    pub is_last: bool,
    /// Its ends in its body's own coordinates.
    own_ends: [Vec2; 2],
}

#[derive(Clone, Copy)]
struct Entry {
    capsule: u32,
    cell: u32,
    /// The cell's next entry, counted from 1.
    next: u32,
}

/// All that particles need to know of the bodies.
pub(in crate::sim) struct BodySpace {
    /// After the bodies comes the ground, which fixed walls belong to.
    pub(super) rigids: Vec<RigidBody>,
    pub(super) capsules: Vec<PlacedCapsule>,
    /// Each cell's first entry, counted from 1.
    heads: Box<[u32]>,
    entries: Vec<Entry>,
}

fn cell_at(point: Vec2) -> IVec2 {
    (point * (1.0 / CELL)).floor().as_ivec2()
}

fn number_of(cell: IVec2) -> usize {
    let wrapped = cell.as_uvec2() % CELLS_ACROSS;
    (wrapped.y * CELLS_ACROSS + wrapped.x) as usize
}

fn cells_between(least: Vec2, greatest: Vec2) -> impl Iterator<Item = IVec2> {
    let (first, last) = (cell_at(least), cell_at(greatest));
    (first.y..last.y + 1).flat_map(move |y| (first.x..last.x + 1).map(move |x| IVec2::new(x, y)))
}

impl BodySpace {
    pub(super) fn new() -> Self {
        Self {
            rigids: Vec::with_capacity(BODY_CAPACITY + 1),
            capsules: Vec::with_capacity(CAPSULE_ROOM),
            heads: bytemuck::zeroed_slice_box((CELLS_ACROSS * CELLS_ACROSS) as usize),
            entries: Vec::with_capacity((FOOTPRINT_ROOM / (CELL * CELL)) as usize),
        }
    }

    pub(super) fn clear(&mut self) {
        self.rigids.clear();
        self.capsules.clear();
    }

    pub(super) fn add(&mut self, Body { shape, .. }: &Body, mut rigid: RigidBody) {
        rigid.capsules = self.capsules.len()..self.capsules.len() + shape.capsules.len();
        self.capsules.extend(shape.capsules.iter().map(|capsule| PlacedCapsule {
            ends: capsule.ends,
            radius: capsule.radius,
            body: self.rigids.len(),
            surface: shape.walls[capsule.wall].surface,
            bounds_a_solid: shape.is_solid_polygon(),
            is_last: capsule.is_last,
            own_ends: capsule.ends,
        }));
        self.rigids.push(rigid);
    }

    /// Puts each capsule where its body now has it.
    pub(super) fn place_capsules(&mut self) {
        for entry in self.entries.drain(..) {
            self.heads[entry.cell as usize] = 0;
        }
        for index in 0..self.capsules.len() {
            let capsule = &mut self.capsules[index];
            let rigid = &self.rigids[capsule.body];
            capsule.ends = capsule.own_ends.map(|end| rigid.position + rigid.turn.rotate(end));
            self.list(index);
        }
    }

    fn list(&mut self, index: usize) {
        let PlacedCapsule { ends: [start, end], radius, .. } = self.capsules[index];
        let reach = radius + REACH;
        let reach_of_middle = reach + CELL * std::f32::consts::FRAC_1_SQRT_2;
        let pieces = (start.distance(end) / LONGEST_PIECE) as u32 + 1;
        let stride = (end - start) / pieces as f32;
        for from in (0..pieces).map(|piece| start + stride * piece as f32) {
            for cell in cells_between(from.min(from + stride) - reach, from.max(from + stride) + reach) {
                let middle = (cell.as_vec2() + 0.5) * CELL;
                let is_near =
                    middle.distance_squared(nearest_on([start, end], middle).0) <= reach_of_middle * reach_of_middle;
                let head = &mut self.heads[number_of(cell)];
                let is_listed = *head > 0 && self.entries[*head as usize - 1].capsule == index as u32;
                if is_near && !is_listed {
                    self.entries.push(Entry { capsule: index as u32, cell: number_of(cell) as u32, next: *head });
                    *head = self.entries.len() as u32;
                }
            }
        }
    }

    fn listed_in(&self, cell: IVec2) -> impl Iterator<Item = usize> {
        let entry = |number: u32| self.entries.get((number as usize).wrapping_sub(1));
        std::iter::successors(entry(self.heads[number_of(cell)]), move |last| entry(last.next))
            .map(|entry| entry.capsule as usize)
    }

    /// The capsules within [`REACH`] of a point, and some others.
    #[inline]
    pub(super) fn listed_at(&self, point: Vec2) -> impl Iterator<Item = &PlacedCapsule> {
        self.listed_in(cell_at(point)).map(|index| &self.capsules[index])
    }

    /// The numbers of the capsules within `reach` of a point, and of some others. Some come more than once.
    pub(super) fn listed_around(&self, point: Vec2, reach: f32) -> impl Iterator<Item = usize> {
        let reach = (reach - REACH).max(0.0);
        cells_between(point - reach, point + reach).flat_map(|cell| self.listed_in(cell))
    }

    /// The lanes that may be within [`REACH`] of a body. It never misses one.
    #[inline(always)]
    pub fn near<L: Lanes>(&self, l: L, point: Pair<L>) -> L::Mask {
        // A whole number of wraps, which makes the cell of any point that can be near a body positive.
        const OFFSET: f32 = (CELLS_ACROSS << 12) as f32;
        let column = l.truncate(l.floor(point.x * (1.0 / CELL)) + OFFSET) & (CELLS_ACROSS - 1);
        let row = l.truncate(l.floor(point.y * (1.0 / CELL)) + OFFSET);
        l.has_bits(l.gather(&self.heads, row << CELLS_ACROSS.ilog2() | column), u32::MAX)
    }
}
