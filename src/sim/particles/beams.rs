//! Beams. Each step makes a bolt's segments anew, at places that are hashes of its identity and its strike.

use glam::Vec3;

use super::trails::{between, pack_heading};
use super::vector::{Packer, Parent, Particles, Segments, TINY};
use crate::effect::ribbon::Beam;
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, Scalar, set_bits};
use crate::math::random::Stream;
use crate::math::triple::{Triple, lane_of};
use crate::sim::column::{AGE_MASK, Extras, IS_FORK, LIFE_SHIFT};

/// A bolt strays sideways by a sum of octaves of value noise. Each octave has its number of cells along the bolt, and
/// its share of the jitter.
const OCTAVES: [(f32, f32); 2] = [(3.0, 0.5), (9.0, 0.3)];
/// The rest of the jitter, which each joint draws for itself.
const OWN_KINK: f32 = 0.2;
/// How far a joint may shift along the bolt, in segments.
const JOINT_SHIFT: f32 = 0.35;
/// Keeps a strike that is due exactly now from rounding down to the one before.
const STRIKE_ROUNDING: f32 = 1e-3;

/// Where a fork leaves the bolt, as a share of the bolt's length.
const FORK_START: Uniform = Uniform { least: 0.1, width: 0.6 };
/// The tangent of a fork's angle to the bolt.
const FORK_LEAN: Uniform = Uniform { least: 0.35, width: 0.6 };
/// How far a fork goes along the bolt, as a share of the bolt's length.
const FORK_LENGTH: Uniform = Uniform { least: 0.12, width: 0.2 };
/// A fork's jitter over the bolt's.
const FORK_JITTER: f32 = 0.5;

/// A range that a random number is drawn from.
struct Uniform {
    least: f32,
    width: f32,
}

impl Uniform {
    #[inline]
    fn at(&self, unit: f32) -> f32 {
        self.least + self.width * unit
    }
}

#[inline(always)]
pub(super) fn strike<L: Lanes>(
    l: L,
    beam: &Beam,
    particles: &Particles<L>,
    alive: L::Mask,
    extras: Extras,
    packer: &mut Packer<'_>,
) {
    let from = particles.position.spill(l);
    let to = particles.rare.target.spill(l);
    let parent = particles.as_parent(l);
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
    let steps_before = (parent.clock & AGE_MASK).saturating_sub(1);
    let strike = (steps_before as f32 * beam.rate * STEP_SECONDS + STRIKE_ROUNDING) as u32;
    let stream = Stream(parent.identity).branch(strike);
    let jitter = beam.jitter * f32::from_bits(parent.scale);
    let bolt = Zigzag { from, span: to - from, jitter, segments: beam.segments, stream };
    bolt.push(0, parent, extras, packer);
    for number in 0..beam.forks {
        let stream = stream.branch(number).branch(1);
        let start = FORK_START.at(stream.unit(0));
        let side = if stream.unit(1) < 0.5 { -1.0 } else { 1.0 };
        let lean = left_of(bolt.span) * (side * FORK_LEAN.at(stream.unit(2)));
        let fork = Zigzag {
            from: bolt.joint((start * beam.segments as f32) as u32),
            span: (bolt.span + lean) * FORK_LENGTH.at(stream.unit(3)),
            jitter: FORK_JITTER * jitter,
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
        if index == 0 {
            return self.from;
        }
        if index >= self.segments {
            return self.from + self.span;
        }
        let signed = |series: u32, index: u32| self.stream.unit(series << 16 | index) * 2.0 - 1.0;
        let along = (index as f32 + JOINT_SHIFT * signed(1, index)) / self.segments as f32;
        let mut stray = OWN_KINK * signed(2, index);
        for (series, (cells, share)) in (3..).zip(OCTAVES) {
            let cell = (along * cells) as u32;
            let part = (along * cells).fract();
            let kink = |cell| if cell == 0 || cell >= cells as u32 { 0.0 } else { signed(series, cell) };
            stray += share * (kink(cell) + (kink(cell + 1) - kink(cell)) * part);
        }
        let across = left_of(self.span) * (1.0 / (self.span.x * self.span.x + self.span.y * self.span.y + TINY).sqrt());
        self.from + self.span * along + across * (stray * self.jitter)
    }

    /// A segment's clock is its place along the whole, and its headings point back to the start.
    fn push(&self, flags: u32, parent: Parent<Scalar>, extras: Extras, packer: &mut Packer<'_>) {
        let joint = |index| Triple::splat(Scalar, self.joint(index));
        let mut head = joint(0);
        let mut tail = joint(1);
        let mut travelled = 0.0;
        let mut heading = pack_heading(Scalar, (head - tail).unit(Scalar));
        for index in 0..self.segments {
            let next = joint(index + 2);
            let chord = head - tail;
            let tail_heading = pack_heading(Scalar, between(Scalar, chord.unit(Scalar), (tail - next).unit(Scalar)));
            let headings = [heading | flags, tail_heading];
            let clock = self.segments << LIFE_SHIFT | index;
            packer.push_segments(
                Scalar,
                &Segments { ends: [head, tail], headings, travelled, clock, parent },
                true,
                extras,
            );
            head = tail;
            tail = next;
            heading = tail_heading;
            travelled -= chord.dot(chord).sqrt();
        }
    }
}
