//! A vector of particles in registers, and its way in from and out to memory.

use std::ops::Range;

use crate::math::lanes::Lanes;
use crate::math::triple::Triple;
use crate::sim::column::{AGE_MASK, Column, Extras, LIFE_SHIFT, NO_OWNER, NO_TINT};
use crate::sim::record::RecordId;
use crate::sim::table::{Columns, ColumnsMut};

/// Added to a divisor that may be zero.
pub(super) const TINY: f32 = 1e-20;

pub(super) struct Particles<L: Lanes> {
    pub position: Triple<L>,
    pub velocity: Triple<L>,
    pub clock: L::Word,
    pub identity: L::Word,
    pub anchor: Triple<L>,
    pub owner: L::Word,
    pub tint: L::Word,
    /// A kernel that neither loads nor stores these spends nothing on them.
    pub rare: Rare<L>,
}

/// The columns past the common ones.
pub(super) struct Rare<L: Lanes> {
    pub angle: L::Real,
    pub scale: L::Real,
    pub target: Triple<L>,
    pub drift: Triple<L>,
    /// Zero before the first move.
    pub heading: L::Word,
    pub travelled: L::Real,
    /// Zero before the first move, too.
    pub facing: L::Word,
    pub birth_number: L::Word,
    pub fan: L::Real,
    pub record: L::Word,
}

impl<L: Lanes> Rare<L> {
    #[inline(always)]
    pub fn new(l: L, drift: Triple<L>) -> Self {
        let zero = l.real(0.0);
        let target = Triple::splat(l, glam::Vec3::ZERO);
        let none = l.word(0);
        Self {
            angle: zero,
            scale: l.real(1.0),
            target,
            drift,
            heading: none,
            travelled: zero,
            facing: none,
            birth_number: none,
            fan: l.real(0.5),
            record: l.word(RecordId::NONE.0.into()),
        }
    }
}

/// A vector of the segments of trails or beams.
pub(super) struct Segments<L: Lanes> {
    /// The head, and then the tail.
    pub ends: [Triple<L>; 2],
    pub headings: [L::Word; 2],
    pub travelled: L::Real,
    pub clock: L::Word,
    pub parent: Parent<L>,
}

impl<L: Lanes> Segments<L> {
    #[inline(always)]
    pub fn load(l: L, from: Columns<'_>, row: usize, held: Extras) -> Self {
        Self {
            ends: [
                load_triple(l, from, Column::POSITION, row, held.depth),
                load_triple(l, from, Column::TAIL, row, held.depth),
            ],
            headings: [load(l, from, Column::Heading, row), load(l, from, Column::TailHeading, row)],
            travelled: l.as_real(load(l, from, Column::Travelled, row)),
            clock: load(l, from, Column::Clock, row),
            parent: Parent {
                clock: load(l, from, Column::ParentClock, row),
                identity: load(l, from, Column::Identity, row),
                tint: if held.tint { load(l, from, Column::Tint, row) } else { l.word(NO_TINT) },
                scale: if held.aim { load(l, from, Column::Scale, row) } else { l.word(1f32.to_bits()) },
                record: if held.record { load(l, from, Column::Record, row) } else { l.word(RecordId::NONE.0.into()) },
            },
        }
    }
}

/// What a segment keeps of its particle.
#[derive(Clone, Copy)]
pub(super) struct Parent<L: Lanes> {
    pub clock: L::Word,
    pub identity: L::Word,
    pub tint: L::Word,
    pub scale: L::Word,
    pub record: L::Word,
}

impl<L: Lanes> Particles<L> {
    /// `held` says which optional columns the rows have. A missing one, as after an edit, gets a default or is derived
    /// from the particle's present position or velocity.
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
            tint: if held.tint { load(l, from, Column::Tint, row) } else { l.word(NO_TINT) },
            rare: Rare::new(l, velocity),
        }
    }

    /// [`Particles::load`], with the rare columns too.
    #[inline(always)]
    pub fn load_all(l: L, from: Columns<'_>, row: usize, held: Extras, anchor_drifts: bool) -> Self {
        let mut particles = Self::load(l, from, row, held, anchor_drifts);
        let rare = &mut particles.rare;
        if held.aim {
            rare.angle = l.as_real(load(l, from, Column::Angle, row));
            rare.scale = l.as_real(load(l, from, Column::Scale, row));
        }
        if held.target {
            rare.target = load_triple(l, from, Column::TARGET, row, true);
        }
        if held.drift {
            rare.drift = load_triple(l, from, Column::DRIFT, row, true);
        }
        if held.trail {
            rare.heading = load(l, from, Column::Heading, row);
            rare.travelled = l.as_real(load(l, from, Column::Travelled, row));
        }
        if held.facing {
            rare.facing = load(l, from, Column::Facing, row);
        }
        if held.birth {
            rare.birth_number = load(l, from, Column::BirthNumber, row);
            rare.fan = l.as_real(load(l, from, Column::Fan, row));
        }
        if held.record {
            rare.record = load(l, from, Column::Record, row);
        }
        particles
    }

    #[inline(always)]
    pub fn as_parent(&self, l: L) -> Parent<L> {
        Parent {
            clock: self.clock,
            identity: self.identity,
            tint: self.tint,
            scale: l.as_word(self.rare.scale),
            record: self.rare.record,
        }
    }

    /// In steps.
    #[inline(always)]
    pub fn age(&self) -> L::Word {
        self.clock & AGE_MASK
    }

    /// In steps.
    #[inline(always)]
    pub fn life(&self) -> L::Word {
        self.clock >> LIFE_SHIFT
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
        self.window.as_rows()
    }

    /// Zeroes the depth of those of `rows` that are below `stale`.
    pub fn clear_depth(&mut self, rows: Range<usize>, stale: usize) {
        let count = rows.end.min(stale).saturating_sub(rows.start);
        for column in Column::DEPTH {
            self.window.get_mut(column, rows.start, count).fill(0);
        }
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

    /// [`Packer::push`], with the rare columns too.
    #[inline(always)]
    pub fn push_all<L: Lanes>(&mut self, l: L, particles: &Particles<L>, keep: L::Mask, extras: Extras) {
        let rare = &particles.rare;
        if extras.aim {
            self.put(l, Column::Angle, l.as_word(rare.angle), keep);
            self.put(l, Column::Scale, l.as_word(rare.scale), keep);
        }
        if extras.target {
            self.put_triple(l, Column::TARGET, rare.target, keep, true);
        }
        if extras.drift {
            self.put_triple(l, Column::DRIFT, rare.drift, keep, true);
        }
        if extras.trail {
            self.put(l, Column::Heading, rare.heading, keep);
            self.put(l, Column::Travelled, l.as_word(rare.travelled), keep);
        }
        if extras.facing {
            self.put(l, Column::Facing, rare.facing, keep);
        }
        if extras.birth {
            self.put(l, Column::BirthNumber, rare.birth_number, keep);
            self.put(l, Column::Fan, l.as_word(rare.fan), keep);
        }
        if extras.record {
            self.put(l, Column::Record, rare.record, keep);
        }
        self.push(l, particles, keep, extras);
    }

    /// Call it before the particles themselves are pushed.
    #[inline(always)]
    pub fn put_heat<L: Lanes>(&mut self, l: L, heat: [L::Word; 3], keep: L::Mask) {
        for (column, value) in Column::HEAT.into_iter().zip(heat) {
            self.put(l, column, value, keep);
        }
    }

    #[inline(always)]
    pub fn push_segments<L: Lanes>(&mut self, l: L, segments: &Segments<L>, keep: L::Mask, extras: Extras) {
        self.put_triple(l, Column::POSITION, segments.ends[0], keep, extras.depth);
        self.put_triple(l, Column::TAIL, segments.ends[1], keep, extras.depth);
        self.put(l, Column::Heading, segments.headings[0], keep);
        self.put(l, Column::TailHeading, segments.headings[1], keep);
        self.put(l, Column::Travelled, l.as_word(segments.travelled), keep);
        self.put(l, Column::Clock, segments.clock, keep);
        self.put(l, Column::ParentClock, segments.parent.clock, keep);
        self.put(l, Column::Identity, segments.parent.identity, keep);
        if extras.tint {
            self.put(l, Column::Tint, segments.parent.tint, keep);
        }
        if extras.aim {
            self.put(l, Column::Scale, segments.parent.scale, keep);
        }
        if extras.record {
            self.put(l, Column::Record, segments.parent.record, keep);
        }
        self.rows += l.bits(keep).count_ones() as usize;
    }

    /// One column of the particles that are pushed next.
    #[inline(always)]
    pub fn put<L: Lanes>(&mut self, l: L, column: Column, value: L::Word, keep: L::Mask) {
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
