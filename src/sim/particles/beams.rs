//! Beams. Each step makes a bolt's segments anew, at places that are hashes of its identity and its strike.

use glam::Vec3;

use super::trails::{between, pack_heading};
use super::vector::{Packer, Parent, Particles, Segments};
use crate::effect::ribbon::Beam;
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, Scalar, set_bits};
use crate::math::random::Stream;
use crate::math::triple::{Triple, lane_of};
use crate::sim::column::{Extras, IS_FORK};

/// Kinks along a bolt and their share of the jitter, from wide to fine. Each joint has the rest for a kink of its own.
const OCTAVES: [(f32, f32); 2] = [(3.0, 0.5), (9.0, 0.3)];
const OWN_KINK: f32 = 0.2;

#[inline(always)]
pub(super) fn strike<L: Lanes>(
    l: L,
    beam: &Beam,
    particles: &Particles<L>,
    alive: L::Mask,
    extras: Extras,
    packer: &mut Packer<'_>,
) {
    let (from, to, parent) = (particles.position.spill(l), particles.rare.target.spill(l), particles.as_parent(l));
    let words = [
        l.spill(parent.clock),
        l.spill(parent.identity),
        l.spill(parent.tint),
        l.spill(parent.scale),
        l.spill(parent.record),
    ];
    for lane in set_bits(l.bits(alive)) {
        let [clock, identity, tint, scale, record] = words.each_ref().map(|words| words[lane]);
        let ends = [lane_of(&from, lane), lane_of(&to, lane)];
        push_bolt(beam, ends, Parent { clock, identity, tint, scale, record }, extras, packer);
    }
}

#[inline(never)]
fn push_bolt(beam: &Beam, [from, to]: [Vec3; 2], parent: Parent<Scalar>, extras: Extras, packer: &mut Packer<'_>) {
    // The nudge keeps a strike that is due exactly now from rounding down.
    let strike = ((parent.clock & 0xffff).saturating_sub(1) as f32 * beam.rate * STEP_SECONDS + 1e-3) as u32;
    let (stream, jitter) = (Stream(parent.identity).branch(strike), beam.jitter * f32::from_bits(parent.scale));
    let bolt = Zigzag { from, span: to - from, jitter, segments: beam.segments, stream };
    bolt.push(0, parent, extras, packer);
    for stream in (0..beam.forks).map(|fork| stream.branch(fork).branch(1)) {
        let (start, side) = (0.1 + 0.6 * stream.unit(0), if stream.unit(1) < 0.5 { -1.0 } else { 1.0 });
        let lean = left_of(bolt.span) * (side * (0.35 + 0.6 * stream.unit(2)));
        let fork = Zigzag {
            from: bolt.joint((start * beam.segments as f32) as u32),
            span: (bolt.span + lean) * (0.12 + 0.2 * stream.unit(3)),
            jitter: 0.5 * jitter,
            segments: beam.segments_per_fork(),
            stream,
        };
        fork.push(IS_FORK, parent, extras, packer);
    }
}

fn left_of(vector: Vec3) -> Vec3 {
    Vec3::new(-vector.y, vector.x, 0.0)
}

struct Zigzag {
    from: Vec3,
    span: Vec3,
    jitter: f32,
    segments: u32,
    stream: Stream,
}

impl Zigzag {
    /// From 0 at the start to `segments` at the end, both of which are on the straight line.
    fn joint(&self, index: u32) -> Vec3 {
        if index == 0 || index >= self.segments {
            return if index == 0 { self.from } else { self.from + self.span };
        }
        let signed = |series: u32, index: u32| self.stream.unit(series << 16 | index) * 2.0 - 1.0;
        let along = (index as f32 + 0.35 * signed(1, index)) / self.segments as f32;
        let mut stray = OWN_KINK * signed(2, index);
        for (series, (cells, share)) in (3..).zip(OCTAVES) {
            let (cell, part) = ((along * cells) as u32, (along * cells).fract());
            let kink = |cell| if cell == 0 || cell >= cells as u32 { 0.0 } else { signed(series, cell) };
            stray += share * (kink(cell) + (kink(cell + 1) - kink(cell)) * part);
        }
        let across =
            left_of(self.span) * (1.0 / (self.span.x * self.span.x + self.span.y * self.span.y + 1e-20).sqrt());
        self.from + self.span * along + across * (stray * self.jitter)
    }

    /// A segment's clock is its place along the whole, and its headings point back to the start.
    fn push(&self, flags: u32, parent: Parent<Scalar>, extras: Extras, packer: &mut Packer<'_>) {
        let joint = |index| Triple::splat(Scalar, self.joint(index));
        let (mut head, mut tail, mut travelled) = (joint(0), joint(1), 0.0);
        let mut heading = pack_heading(Scalar, (head - tail).unit(Scalar));
        for index in 0..self.segments {
            let (next, chord) = (joint(index + 2), head - tail);
            let tail_heading = pack_heading(Scalar, between(Scalar, chord.unit(Scalar), (tail - next).unit(Scalar)));
            let (headings, clock) = ([heading | flags, tail_heading], self.segments << 16 | index);
            packer.push_segments(
                Scalar,
                &Segments { ends: [head, tail], headings, travelled, clock, parent },
                true,
                extras,
            );
            (head, tail, heading, travelled) = (tail, next, tail_heading, travelled - chord.dot(chord).sqrt());
        }
    }
}
