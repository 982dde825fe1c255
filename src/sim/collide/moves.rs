//! One step of a chunk of particles, laid out for the walls to change.

use bytemuck::Zeroable;
use glam::Vec2;

use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::pair::Pair;

/// Enough to fill batches with the few that are near a wall, and few enough to stay in the first-level cache.
pub(in crate::sim) const MOVE_ROWS: usize = 512;

/// The bits of one number for each row, and a vector of room.
pub(in crate::sim) type Plane = [u32; MOVE_ROWS + MAX_WIDTH];

/// The bits of an outcome. It hit a wall, rather than lay on one; and it dies of that.
pub(in crate::sim) const IS_IMPACT: u32 = 1 << 8;
pub(in crate::sim) const IS_FATAL: u32 = 1 << 9;
/// The bits below them count its contacts.
pub(super) const CONTACTS: u32 = 0xff;

#[derive(Zeroable)]
#[repr(align(64))]
pub(in crate::sim) struct Moves {
    pub from: [Plane; 2],
    /// These two start as they would be without walls.
    pub position: [Plane; 2],
    pub velocity: [Plane; 2],
    /// The z of those two, which walls leave alone.
    pub depth: [Plane; 2],
    /// What this step's forces added to the velocity.
    pub gain: [Plane; 2],
    pub outcome: Plane,
    /// Only where the [`Mover`] says so.
    pub floor: Plane,
    /// The moves that may meet a wall.
    pub near: Paths,
}

/// A dense list of moves, or of what is left of them.
#[derive(Zeroable)]
pub(in crate::sim) struct Paths {
    /// In the [`Moves`].
    pub row: Plane,
    pub from: [Plane; 2],
    pub to: [Plane; 2],
    pub count: usize,
}

impl Paths {
    #[inline(always)]
    pub fn push<L: Lanes>(&mut self, l: L, keep: L::Mask, row: L::Word, from: Pair<L>, to: Pair<L>) {
        l.store_words(l.pack(row, keep), &mut self.row, self.count);
        packed(l, from, keep).store(l, &mut self.from, self.count);
        packed(l, to, keep).store(l, &mut self.to, self.count);
        self.count += l.bits(keep).count_ones() as usize;
    }
}

#[inline(always)]
pub(super) fn packed<L: Lanes>(l: L, pair: Pair<L>, keep: L::Mask) -> Pair<L> {
    Pair::new(l.as_real(l.pack(l.as_word(pair.x), keep)), l.as_real(l.pack(l.as_word(pair.y), keep)))
}

pub(crate) fn point_at([x, y]: &[impl AsRef<[u32]>; 2], row: usize) -> Vec2 {
    Vec2::new(f32::from_bits(x.as_ref()[row]), f32::from_bits(y.as_ref()[row]))
}

pub(crate) fn set_point([x, y]: &mut [impl AsMut<[u32]>; 2], row: usize, point: Vec2) {
    x.as_mut()[row] = point.x.to_bits();
    y.as_mut()[row] = point.y.to_bits();
}

/// What is the same for all moves of a run.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Mover {
    /// What starts above it does not slide below it.
    pub floor: Option<f32>,
    /// Each move has its own height for that.
    pub has_own_floors: bool,
    pub dies_on_contact: bool,
}
