//! The pieces of trails and beams. Each is a strip between two ends, which painters lay out on the screen so that it
//! faces the eye. Neighbours have the same point and heading where they meet, and so get the same edge.

use std::ops::Range;

use bytemuck::Zeroable;

use super::source::{
    Attributes, Plane, age_and_life, ground_under, scrolled, store_color, store_triple, unpack_heading,
};
use super::starts::StartRecords;
use crate::effect::baked::{Kind, Role};
use crate::math::lanes::Lanes;
use crate::math::triple::Triple;
use crate::sim::{Column, Columns, IS_CORNER, IS_FORK, IS_OPEN, Run};

/// A fork's width where it leaves its bolt, as a share of the bolt's width.
pub(crate) const FORK_WIDTH: f32 = 0.6;
/// A beam whose width follows a curve is cut into about this many pieces.
const PIECES_PER_BEAM: u32 = 24;
/// The most pieces that one segment is cut into.
const MOST_PIECES: u32 = 6;

/// The heads, or the tails, of a chunk of pieces. A piece whose two ends are the same is not drawn.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Ends {
    pub position: [Plane; 3],
    /// The ribbon's tangent at this end, which points towards the head.
    pub heading: [Plane; 3],
    /// Display values, premultiplied.
    pub color: [Plane; 4],
    pub width: Plane,
    /// The place along the texture, from 0 to 1, and beyond where it repeats.
    pub along: Plane,
    /// How far the texture has scrolled across it, if it does.
    pub across: Plane,
    /// How far the end moves along its heading in a step. It is zero for all but the newest head.
    pub speed: Plane,
    /// In a game, the rotation of its start's hue, in degrees.
    pub hue: Plane,
}

pub(super) fn pieces_per_segment(run: &Run) -> usize {
    match &run.kind.emitter.beam {
        Some(beam) if run.is_ribbon && !beam.width_curve.is_one() => {
            PIECES_PER_BEAM.div_ceil(beam.segments).min(MOST_PIECES) as usize
        }
        _ => 1,
    }
}

/// The length at which a ribbon's texture repeats.
pub(super) fn tile_length(kind: &Kind) -> Option<f32> {
    let emitter = &kind.emitter;
    emitter.trail.as_ref().map(|trail| trail.tile).or(emitter.beam.as_ref().map(|beam| beam.tile)).flatten()
}

/// The columns of some segments, with each row repeated for each of its pieces.
#[derive(Zeroable)]
pub(super) struct Segments {
    columns: [Plane<u32>; Column::COUNT],
    /// Which of its segment's pieces each row is.
    piece: Plane,
    count: usize,
    /// Each row's own floor height, if the run has records and a floor.
    floors: Plane,
}

impl Segments {
    pub fn read(&mut self, columns: Columns<'_>, run: &Run, rows: Range<usize>) {
        let pieces = pieces_per_segment(run);
        self.count = rows.len() * pieces;
        for column in run.columns() {
            let words = columns.get(column, rows.start, rows.len());
            let copy = &mut self.columns[column as usize][..self.count];
            if pieces == 1 {
                copy.copy_from_slice(words);
            } else {
                for (repeats, &word) in copy.chunks_mut(pieces).zip(words) {
                    repeats.fill(word);
                }
            }
        }
        for (slot, piece) in self.piece[..self.count].iter_mut().zip((0..pieces).cycle()) {
            *slot = piece as f32;
        }
    }

    pub fn records(&self) -> &[u32] {
        &self.columns[Column::Record as usize][..self.count]
    }

    pub fn find_floors(&mut self, starts: &StartRecords<'_>, run: &Run) {
        starts.find_floors(run, &self.columns[Column::Record as usize][..self.count], &mut self.floors);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn words<L: Lanes>(&self, l: L, column: Column, at: usize) -> L::Word {
        l.load_words(&self.columns[column as usize], at)
    }

    #[inline(always)]
    fn point<L: Lanes>(&self, l: L, [x, y, z]: [Column; 3], has_depth: bool, at: usize) -> Triple<L> {
        let z = if has_depth { self.words(l, z, at) } else { l.word(0) };
        Triple::new(l.as_real(self.words(l, x, at)), l.as_real(self.words(l, y, at)), l.as_real(z))
    }
}

/// A vector of segments at the moment shown. Each pair is for the head and the tail.
struct Segment<L: Lanes> {
    ends: [Triple<L>; 2],
    headings: [Triple<L>; 2],
    /// In steps. For a beam these are places along it, and do not change with time.
    ages: [L::Real; 2],
    life: L::Real,
    /// The particle that made the segment, and that particle's age at each end.
    parent: Attributes<L>,
    parent_ages: [L::Real; 2],
    /// The length of the ribbon up to each end.
    travelled: [L::Real; 2],
    head_speed: L::Real,
    is_fork: L::Mask,
    /// An end is a corner where the particle hit something.
    is_corner: [L::Mask; 2],
}

#[inline(always)]
pub(super) fn list<L: Lanes>(l: L, run: &Run, segments: &Segments, lead: f32, out: &mut [Ends; 2]) {
    let pieces = l.real(pieces_per_segment(run) as f32);
    for at in (0..segments.count).step_by(L::WIDTH) {
        let segment = Segment::at_moment(l, run, segments, at, lead);
        // The oldest segment ends where the trail's life does, so that the tail moves smoothly.
        let [head_age, tail_age] = segment.ages;
        let is_expiring = l.less(segment.life, tail_age);
        let living = l.select(is_expiring, (segment.life - head_age) / (tail_age - head_age), l.real(1.0));
        let piece = l.load_reals(&segments.piece, at);
        for (end, out) in out.iter_mut().enumerate() {
            segment.store_end(l, run, (piece + end as f32) / pieces * l.saturate(living), out, at);
        }
        l.store_reals(segment.head_speed, &mut out[0].speed, at);
    }
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    fn at_moment(l: L, run: &Run, segments: &Segments, at: usize, lead: f32) -> Self {
        let is_beam = run.kind.role == Role::Beam;
        let zero = l.real(0.0);
        let mut head = segments.point(l, Column::POSITION, run.extras.depth, at);
        let tail = segments.point(l, Column::TAIL, run.extras.depth, at);
        let head_bits = segments.words(l, Column::Heading, at);
        let tail_bits = segments.words(l, Column::TailHeading, at);
        let headings = [unpack_heading(l, head_bits), unpack_heading(l, tail_bits)];
        let is_corner =
            [l.has_bits(head_bits, IS_CORNER) & l.mask(!is_beam), l.has_bits(tail_bits, IS_CORNER) & l.mask(!is_beam)];
        let (age, life) = age_and_life(l, segments.words(l, Column::Clock, at));
        let (parent_age, parent_life) = age_and_life(l, segments.words(l, Column::ParentClock, at));
        let length = l.sqrt((head - tail).dot(head - tail));
        let travelled = l.as_real(segments.words(l, Column::Travelled, at));

        // Between steps, the newest head moves on with its particle.
        let is_newest = l.has_bits(head_bits, IS_OPEN) & !is_corner[0] & l.less(age, l.real(1.0));
        let head_speed = l.select(is_newest, length, zero);
        let head_lead = l.select(is_newest, l.real(lead), zero);
        let ground = ground_under(l, run, &segments.floors, at, head.y);
        head = head + headings[0].times(head_speed * lead);
        head.y = l.greater(head.y, ground);

        Self {
            ends: [head, tail],
            headings,
            ages: if is_beam { [age, age + 1.0] } else { [age + lead - head_lead, age + lead + 1.0] },
            life,
            parent: Attributes {
                identity: segments.words(l, Column::Identity, at),
                tint: segments.words(l, Column::Tint, at),
                scale: if run.extras.aim { l.as_real(segments.words(l, Column::Scale, at)) } else { l.real(1.0) },
                age: parent_age,
                life: parent_life,
            },
            parent_ages: if is_beam { [parent_age + lead; 2] } else { [parent_age + head_lead, parent_age - 1.0] },
            travelled: [travelled + head_speed * lead, travelled - length],
            head_speed,
            is_fork: l.has_bits(head_bits, IS_FORK) & l.mask(is_beam),
            is_corner,
        }
    }

    /// Stores the end of a piece that is this `share` of the way from the head to the tail.
    #[inline(always)]
    fn store_end(&self, l: L, run: &Run, share: L::Real, out: &mut Ends, at: usize) {
        let one = l.real(1.0);
        let rest = one - share;
        let [head, tail] = self.ends;
        let chord = head - tail;
        let length = l.sqrt(chord.dot(chord));
        // A corner is sharp: the segments on its two sides run straight up to it, each with its own heading.
        let [head_is_corner, tail_is_corner] = self.is_corner;
        let straight = Triple::select(l, head_is_corner & tail_is_corner, chord.unit(l), self.headings[1]);
        let first = Triple::select(l, head_is_corner, straight, self.headings[0]);
        let second = Triple::select(l, tail_is_corner, first, self.headings[1]);
        // Where a path doubles back, a heading points against the chord. It is flipped, so that the ribbon does not
        // twist.
        let first = first.times(l.select(l.less(first.dot(chord), l.real(0.0)), -one, one));
        let second = second.times(l.select(l.less(second.dot(chord), l.real(0.0)), -one, one));
        let mut position = head.times(rest) + tail.times(share);
        if run.kind.role == Role::Trail {
            // A trail follows a cubic Hermite curve. This is the curve's offset from the chord.
            let bulge = (chord - first.times(length)).times(rest) - (chord - second.times(length)).times(share);
            position = position + bulge.times(l.select(head_is_corner | tail_is_corner, l.real(0.0), rest * share));
        }
        store_triple(l, position, &mut out.position, at);
        store_triple(l, first.times(rest) + second.times(share), &mut out.heading, at);

        let along_ribbon = l.saturate((self.ages[0] * rest + self.ages[1] * share) / self.life);
        let parent = Attributes { age: self.parent_ages[0] * rest + self.parent_ages[1] * share, ..self.parent };
        let mut color = parent.color(l, run);
        let mut width = parent.size(l, run) * l.select(self.is_fork, (one - along_ribbon) * FORK_WIDTH, one);
        if let Some((colors, widths)) = run.kind.appearance.along_ribbon.as_deref() {
            for (channel, factor) in color.iter_mut().zip(colors.at(l, along_ribbon)) {
                *channel = *channel * factor;
            }
            width = width * widths.at(l, along_ribbon);
        }
        store_color(l, run, color, &mut out.color, at);
        l.store_reals(width, &mut out.width, at);

        let mut along_texture = match tile_length(&run.kind) {
            Some(tile) => {
                let tile = parent.scale * tile;
                let at_head = self.travelled[0] / tile;
                at_head - l.floor(at_head) + (self.travelled[1] - self.travelled[0]) * share / tile
            }
            None => one - along_ribbon,
        };
        let scroll = run.kind.emitter.scroll;
        if scroll != glam::Vec3::ZERO {
            // The particle's age now, as if it were still alive.
            let now =
                if run.kind.role == Role::Beam { self.parent_ages[1] } else { self.parent_ages[1] + self.ages[1] };
            along_texture = along_texture - scrolled(l, scroll.x, now);
            l.store_reals(scrolled(l, scroll.y, now), &mut out.across, at);
        }
        l.store_reals(along_texture, &mut out.along, at);
    }
}
