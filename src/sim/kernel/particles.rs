//! A vector of particles in registers, and its way in from and out to memory.

use std::ops::Range;

use crate::math::lanes::Lanes;
use crate::math::triple::Triple;
use crate::sim::column::{Column, Extras, NO_OWNER};
use crate::sim::exchange::arena::{Columns, ColumnsMut};

pub(super) struct Particles<L: Lanes> {
    pub position: Triple<L>,
    pub velocity: Triple<L>,
    pub clock: L::Word,
    pub identity: L::Word,
    pub anchor: Triple<L>,
    pub owner: L::Word,
    pub tint: L::Word,
}

impl<L: Lanes> Particles<L> {
    /// Optional columns that are not `held`, as after an edit, start from the particle's present.
    #[inline(always)]
    pub fn load(l: L, from: Columns<'_>, row: usize, held: Extras, anchor_drifts: bool) -> Self {
        let position = load_triple(l, from, Column::POSITION, row, held.depth);
        let velocity = load_triple(l, from, Column::VELOCITY, row, held.depth);
        let anchor = match (held.anchor, anchor_drifts) {
            (true, _) => load_triple(l, from, Column::ANCHOR, row, true),
            (false, true) => velocity,
            (false, false) => position,
        };
        Self {
            position,
            velocity,
            clock: load(l, from, Column::Clock, row),
            identity: load(l, from, Column::Identity, row),
            anchor,
            owner: if held.owner { load(l, from, Column::Owner, row) } else { l.word(NO_OWNER) },
            tint: if held.tint { load(l, from, Column::Tint, row) } else { l.word(u32::MAX) },
        }
    }

    /// In steps.
    #[inline(always)]
    pub fn age(&self) -> L::Word {
        self.clock & 0xffff
    }

    /// In steps.
    #[inline(always)]
    pub fn life(&self) -> L::Word {
        self.clock >> 16
    }
}

#[inline(always)]
fn load<L: Lanes>(l: L, from: Columns<'_>, column: Column, row: usize) -> L::Word {
    l.load(from.get(column, row, L::WIDTH))
}

#[inline(always)]
fn load_triple<L: Lanes>(l: L, from: Columns<'_>, [x, y, z]: [Column; 3], row: usize, has_z: bool) -> Triple<L> {
    let z = if has_z { load(l, from, z, row) } else { l.word(0) };
    Triple::new(l.as_real(load(l, from, x, row)), l.as_real(load(l, from, y, row)), l.as_real(z))
}

/// Appends particles to a worker's active buffer, leaving no gaps.
pub(super) struct Packer<'a> {
    window: ColumnsMut<'a>,
    rows: usize,
}

impl<'a> Packer<'a> {
    pub fn new(window: ColumnsMut<'a>) -> Self {
        Self { window, rows: 0 }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> Columns<'_> {
        self.window.as_columns()
    }

    /// Zeroes the depth of those of `rows` that are below `stale`.
    pub fn clear_depth(&mut self, rows: Range<usize>, stale: usize) {
        let count = rows.end.min(stale).saturating_sub(rows.start);
        Column::DEPTH.into_iter().for_each(|column| self.window.get_mut(column, rows.start, count).fill(0));
    }

    /// Stores whole vectors; the next call overwrites the lanes that were not kept.
    #[inline(always)]
    pub fn push<L: Lanes>(&mut self, l: L, particles: &Particles<L>, keep: L::Mask, extras: Extras) {
        self.put_triple(l, Column::POSITION, particles.position, keep, extras.depth);
        self.put_triple(l, Column::VELOCITY, particles.velocity, keep, extras.depth);
        self.put(l, Column::Clock, particles.clock, keep);
        self.put(l, Column::Identity, particles.identity, keep);
        if extras.anchor {
            self.put_triple(l, Column::ANCHOR, particles.anchor, keep, true);
        }
        if extras.owner {
            self.put(l, Column::Owner, particles.owner, keep);
        }
        if extras.tint {
            self.put(l, Column::Tint, particles.tint, keep);
        }
        self.rows += l.bits(keep).count_ones() as usize;
    }

    #[inline(always)]
    fn put<L: Lanes>(&mut self, l: L, column: Column, value: L::Word, keep: L::Mask) {
        l.store(l.pack(value, keep), self.window.get_mut(column, self.rows, L::WIDTH));
    }

    #[inline(always)]
    fn put_triple<L: Lanes>(&mut self, l: L, [x, y, z]: [Column; 3], value: Triple<L>, keep: L::Mask, has_z: bool) {
        self.put(l, x, l.as_word(value.x), keep);
        self.put(l, y, l.as_word(value.y), keep);
        if has_z {
            self.put(l, z, l.as_word(value.z), keep);
        }
    }
}
