//! Copies what shaders read of the particles just packed into the draw stream.

use std::ops::Range;

use super::loan::LoanWindow;
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::level::{SimdLevel, with_lanes};
use crate::sim::{Column, Columns, Extras, Run};

/// Velocities converted at a time.
const BLOCK: usize = 1024;
/// The greatest half float, and the least that is not subnormal.
const HALF_MAX: f32 = 65_504.0;
const HALF_MIN: f32 = 1.0 / 16_384.0;

/// A part of what shaders read of a particle. Each is a plane of the draw stream, with the arena's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plane {
    X,
    Y,
    /// In pixels a step: x in the low half and y in the high, as half floats. Of a segment, its tail's x.
    Velocity,
    Clock,
    Identity,
    /// Only for a run with a tint.
    Tint,
    /// These two only for a run with depth.
    Z,
    VelocityZ,
    /// These two only for a run with an aim.
    Angle,
    Scale,
    /// The rest only for segments.
    TailY,
    ParentClock,
    Heading,
    TailHeading,
    Travelled,
}

impl Plane {
    /// A stream has only so many until some run needs more.
    pub const COMMON: usize = Self::VelocityZ as usize + 1;
    pub const COUNT: usize = Self::Travelled as usize + 1;

    /// The planes that a run with these columns writes.
    pub fn of(extras: Extras, is_ribbon: bool) -> impl Iterator<Item = Self> {
        use Plane::*;
        let groups: [(bool, &'static [Self]); _] = [
            (true, &[X, Y, Velocity, Clock, Identity]),
            (extras.tint, &[Tint]),
            (extras.depth, &[Z, VelocityZ]),
            (extras.aim && !is_ribbon, &[Angle]),
            (extras.aim, &[Scale]),
            (is_ribbon, &[TailY, ParentClock, Heading, TailHeading, Travelled]),
        ];
        groups.into_iter().filter(|(is_written, _)| *is_written).flat_map(|(_, planes)| planes).copied()
    }

    /// Whether a run with these columns writes only the common planes.
    pub fn are_common(run: &Run) -> bool {
        !run.extras.aim && !run.is_ribbon
    }
}

/// `x` and `y` are the velocities to draw the rows with.
pub(super) fn write(
    level: SimdLevel,
    run: &Run,
    from: Columns<'_>,
    [x, y]: [&[u32]; 2],
    rows: Range<usize>,
    to: &mut LoanWindow<'_>,
) {
    // Every window has a vector of room after its last particle.
    let words = |column| from.get(column, rows.start, rows.len() + MAX_WIDTH);
    for plane in Plane::of(run.extras, run.is_ribbon) {
        let column = match plane {
            Plane::X => Column::X,
            Plane::Y => Column::Y,
            Plane::Clock => Column::Clock,
            Plane::Identity => Column::Identity,
            Plane::Tint => Column::Tint,
            Plane::Z => Column::Z,
            Plane::Angle => Column::Angle,
            Plane::Scale => Column::Scale,
            Plane::TailY => Column::TailY,
            Plane::ParentClock => Column::ParentClock,
            Plane::Heading => Column::Heading,
            Plane::TailHeading => Column::TailHeading,
            Plane::Travelled => Column::Travelled,
            Plane::VelocityZ if run.is_ribbon => Column::TailZ,
            Plane::VelocityZ => Column::VelocityZ,
            Plane::Velocity if run.is_ribbon => Column::TailX,
            Plane::Velocity => {
                with_lanes!(level, l => write_velocities(l, [x, y], rows.clone(), to));
                continue;
            }
        };
        to.write(plane as usize, rows.start, &words(column)[..rows.len()]);
    }
}

#[inline(always)]
fn write_velocities<L: Lanes>(l: L, [x, y]: [&[u32]; 2], rows: Range<usize>, to: &mut LoanWindow<'_>) {
    let mut packed = [0; BLOCK];
    for (row, (x, y)) in rows.clone().step_by(BLOCK).zip(x.chunks(BLOCK).zip(y.chunks(BLOCK))) {
        let pairs = x.chunks_exact(L::WIDTH).zip(y.chunks_exact(L::WIDTH));
        for (packed, (x, y)) in packed.chunks_exact_mut(L::WIDTH).zip(pairs) {
            l.store(half_per_step(l, l.load(x)) | half_per_step(l, l.load(y)) << 16, packed);
        }
        to.write(Plane::Velocity as usize, row, &packed[..BLOCK.min(rows.end - row)]);
    }
}

/// The bits of a speed, as those of the nearest half float of pixels a step.
#[inline(always)]
fn half_per_step<L: Lanes>(l: L, speed: L::Word) -> L::Word {
    let size = l.min(l.as_real(speed & 0x7fff_ffff) * STEP_SECONDS, l.real(HALF_MAX));
    // Moves the exponent to a half float's bias, and rounds the 13 bits that go.
    let bits = l.wrapping_add(l.as_word(size), 0x1000u32.wrapping_sub((127 - 15) << 23)) >> 13;
    l.as_word(l.select(l.less(size, l.real(HALF_MIN)), l.real(0.0), l.as_real(bits))) | (speed >> 16) & 0x8000
}
