//! One step of a chunk of particles, laid out for the walls to change.

use bytemuck::Zeroable;
use glam::Vec2;

use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::pair::Pair;

/// Enough to fill batches with the few that are near a wall, and few enough to stay in the first-level cache.
pub(in crate::sim) const MOVE_ROWS: usize = 512;

/// The bits of one number for each row, and one vector of padding.
pub(in crate::sim) type MoveColumn = [u32; MOVE_ROWS + MAX_WIDTH];

/// A bit of an outcome: the particle hit a wall, rather than lay on one.
pub(in crate::sim) const IS_IMPACT: u32 = 1 << 8;
/// A bit of an outcome: the particle dies of the contact.
pub(in crate::sim) const IS_FATAL: u32 = 1 << 9;
/// The low bits of an outcome count the particle's contacts.
pub(super) const CONTACTS: u32 = 0xff;

#[derive(Zeroable)]
#[repr(align(64))]
pub(in crate::sim) struct Moves {
    pub from: [MoveColumn; 2],
    /// The position and the velocity start as they would be without walls.
    pub position: [MoveColumn; 2],
    pub velocity: [MoveColumn; 2],
    /// The z of the position and of the velocity, which walls leave alone.
    pub depth: [MoveColumn; 2],
    /// What this step's forces added to the velocity.
    pub gain: [MoveColumn; 2],
    pub outcome: MoveColumn,
    /// Each move's floor. Written only with [`MoveRules::has_own_floors`].
    pub floor: MoveColumn,
    /// The moves that may meet a wall.
    pub near: Paths,
}

/// A dense list of moves, or of what is left of them.
#[derive(Zeroable)]
pub(in crate::sim) struct Paths {
    /// Each path's row in the [`Moves`].
    pub row: MoveColumn,
    pub from: [MoveColumn; 2],
    pub to: [MoveColumn; 2],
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
pub(in crate::sim) struct MoveRules {
    /// A particle that starts above this height does not slide below it.
    pub floor: Option<f32>,
    /// The height comes from [`Moves::floor`] instead.
    pub has_own_floors: bool,
    pub dies_on_contact: bool,
}
