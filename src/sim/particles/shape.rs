//! Where in its emitter's shape a particle is born, and which way it is launched.

use glam::Vec3;

use crate::effect::baked::Kind;
use crate::effect::emitter::{Distribution, Emitter, Shape};
use crate::effect::mask::Mask;
use crate::effect::track::Track;
use crate::math::approx::{TURNS_PER_DEGREE, cos_sin, sin};
use crate::math::lanes::{Lanes, MAX_WIDTH, Scalar};
use crate::math::random::{self, RandomPurpose};
use crate::math::triple::Triple;

/// 2³² over the golden ratio. Its multiples are a low-discrepancy sequence: they fill the range of a word evenly.
const GOLDEN: u32 = 0x9e37_79b9;
/// 2³² over the plastic number, which gives a second such sequence that is unrelated to the first.
const PLASTIC: u32 = 0xc13f_a9a9;
/// A float in `1..2` that is shifted left by this many bits has its fraction in the top bits of the word.
const SIGN_AND_EXPONENT_BITS: u32 = 9;

/// The numbers from 0 to 1 that place a birth in the shape and in the fan.
pub(super) struct Samples<L: Lanes> {
    u: L::Real,
    v: L::Real,
    w: L::Real,
    pub fan: L::Real,
    /// The angle around a cone's axis, in turns. `None` if it is random.
    roll: Option<L::Real>,
}

impl<L: Lanes> Samples<L> {
    #[inline(always)]
    pub fn random(l: L, emitter: &Emitter, identity: L::Word) -> Self {
        let fan = random::unit(l, identity, RandomPurpose::Fan);
        if emitter.shape == Shape::Point {
            return Self { u: fan, v: fan, w: fan, fan, roll: None };
        }
        Self {
            u: random::unit(l, identity, RandomPurpose::ShapeU),
            v: random::unit(l, identity, RandomPurpose::ShapeV),
            w: random::unit(l, identity, RandomPurpose::ShapeW),
            fan,
            roll: None,
        }
    }

    /// Replaces the random samples with even ones, for births with these `numbers` in `bursts` of these sizes. The
    /// pieces of an image always get even places, even if their fan is random.
    #[inline(always)]
    pub fn space_evenly(&mut self, l: L, kind: &Kind, numbers: &[u32], bursts: &[u32]) {
        let lanes = even_samples(kind, numbers, bursts);
        let is_even = kind.emitter.distribute == Distribution::Even;
        if is_even || kind.shards.is_some() {
            self.u = l.load_reals(&lanes[0], 0);
            self.v = l.load_reals(&lanes[1], 0);
            self.w = l.load_reals(&lanes[2], 0);
        }
        if is_even {
            self.fan = l.load_reals(&lanes[3], 0);
            self.roll = Some(self.v);
        }
    }
}

/// Each lane's u, v, w and fan.
#[inline(never)]
fn even_samples(kind: &Kind, numbers: &[u32], bursts: &[u32]) -> [[f32; MAX_WIDTH]; 4] {
    let emitter = &kind.emitter;
    let mut lanes = [[0.0; MAX_WIDTH]; 4];
    for (lane, (&number, &count)) in numbers.iter().zip(bursts).enumerate() {
        let index = if count == 0 { number } else { number % count };
        let [golden, plastic] = [GOLDEN, PLASTIC].map(|step| random::to_unit(Scalar, index.wrapping_mul(step)));
        // Three ways to space the births: `open` includes both ends, `closed` goes round a loop, and `centred` takes
        // the middles of equal parts. A stream has no count, so it uses the low-discrepancy sequences.
        let (open, closed, centred) = match count {
            0 => (golden, golden, plastic),
            1 => (0.5, 0.0, 0.5),
            _ => (index as f32 / (count - 1) as f32, index as f32 / count as f32, (index as f32 + 0.5) / count as f32),
        };
        let [u, v, w] = match emitter.shape {
            Shape::Path if kind.track.as_ref().is_some_and(Track::is_closed) => [closed; 3],
            Shape::Point | Shape::Line | Shape::Path => [open; 3],
            Shape::Ring => [0.5, closed, 0.5],
            Shape::Box if count > 0 => in_grid(index, count, emitter.extent, plastic),
            Shape::Sphere => [centred, golden, plastic],
            Shape::Box | Shape::Circle | Shape::Cone | Shape::Image => [centred, golden, centred],
            Shape::Pieces => [index as f32; 3],
        };
        let fan = match emitter.shape {
            Shape::Cone if !emitter.outward => centred,
            _ if emitter.spread.min == 360.0 => (closed + 0.5).fract(),
            _ => open,
        };
        for (lanes, sample) in lanes.iter_mut().zip([u, v, w, fan]) {
            lanes[lane] = sample;
        }
    }
    lanes
}

/// The middle of a cell of the squarest grid over a box, in reading order.
fn in_grid(index: u32, count: u32, extent: Vec3, depth: f32) -> [f32; 3] {
    let squarest = (count as f32 * (extent.x / extent.y).abs()).sqrt().round();
    let columns = (squarest as u32).clamp(1, count);
    let across = ((index % columns) as f32 + 0.5) / columns as f32;
    let down = ((index / columns) as f32 + 0.5) / count.div_ceil(columns) as f32;
    [across, 1.0 - down, depth]
}

/// A point of the shape, from its centre. With `mask_color`, its colour joins the `tint`.
#[inline(always)]
pub(super) fn point_in<L: Lanes, const FULL: bool>(
    l: L,
    kind: &Kind,
    identity: L::Word,
    samples: &Samples<L>,
    tint: &mut L::Word,
) -> Triple<L> {
    let emitter = &kind.emitter;
    if !FULL {
        return point_in_plain_shape(l, emitter, identity, samples);
    }
    let mut point = if let Some(mask) = &kind.mask {
        point_in_mask(l, emitter, mask, identity, samples, tint)
    } else if let Some(shards) = &kind.shards {
        let size = shards.world_size(emitter.extent);
        each_lane(l, samples.u, &|shard| (shards.centres[shard as usize % shards.centres.len()] * size).extend(0.0))
    } else if let Some(track) = &kind.track
        && emitter.shape == Shape::Path
        && kind.follow.is_none()
    {
        each_lane(l, samples.u, &|share| track.at(share))
    } else {
        point_in_plain_shape(l, emitter, identity, samples)
    };
    if emitter.tilt != 0.0 {
        point = tilted(point, emitter.tilt);
    }
    if let Some(start) = on_path(l, kind, l.real(0.0)) {
        point = point + start;
    }
    point
}

/// Where particles that follow their path are on it, so far through their lives.
#[inline(always)]
pub(super) fn on_path<L: Lanes>(l: L, kind: &Kind, progress: L::Real) -> Option<Triple<L>> {
    let share = kind.follow.as_ref()?.at(l, progress);
    let track = kind.track.as_ref()?;
    let point = each_lane(l, share, &|share| track.at(share));
    Some(if kind.emitter.tilt == 0.0 { point } else { tilted(point, kind.emitter.tilt) })
}

#[inline(always)]
fn each_lane<L: Lanes>(l: L, value: L::Real, point_for: &dyn Fn(f32) -> Vec3) -> Triple<L> {
    let mut points = [[0.0f32; MAX_WIDTH]; 3];
    for (lane, &bits) in l.spill(l.as_word(value))[..L::WIDTH].iter().enumerate() {
        let point = point_for(f32::from_bits(bits));
        [points[0][lane], points[1][lane], points[2][lane]] = point.to_array();
    }
    Triple::new(l.load_reals(&points[0], 0), l.load_reals(&points[1], 0), l.load_reals(&points[2], 0))
}

/// Turns a point about the x axis, so that what is above it goes away from the viewer.
#[inline(always)]
fn tilted<L: Lanes>(point: Triple<L>, degrees: f32) -> Triple<L> {
    let (cos, sin) = cos_sin(Scalar, degrees * TURNS_PER_DEGREE);
    Triple::new(point.x, point.y * cos + point.z * sin, point.z * cos - point.y * sin)
}

/// Uniform over the shape's length, area or volume, by inverse transform sampling. In a disc, the radius goes as `√u`.
#[inline(always)]
fn point_in_plain_shape<L: Lanes>(l: L, emitter: &Emitter, identity: L::Word, samples: &Samples<L>) -> Triple<L> {
    let Samples { u, v, w, .. } = *samples;
    let extent = emitter.extent;
    let radius = emitter.radius;
    match emitter.shape {
        Shape::Point | Shape::Path | Shape::Pieces => Triple::splat(l, Vec3::ZERO),
        Shape::Line => Triple::splat(l, extent).times(u - 0.5),
        Shape::Box | Shape::Image => Triple::new((u - 0.5) * extent.x, (v - 0.5) * extent.y, (w - 0.5) * extent.z),
        Shape::Circle => around(l, v, l.sqrt(u) * radius),
        Shape::Ring => {
            let (inner, outer) = ((radius - emitter.thickness / 2.0).max(0.0), radius + emitter.thickness / 2.0);
            around(l, v, l.sqrt(u * (outer * outer - inner * inner) + inner * inner))
        }
        Shape::Sphere => {
            // A ball needs a radius that goes as a cube root. The greater of a uniform number and the square root of
            // another has that distribution.
            let distance = l.max(l.sqrt(w), random::unit(l, identity, RandomPurpose::ShapeDepth)) * radius;
            let z = u * 2.0 - 1.0;
            Triple { z, ..around(l, v, l.sqrt(l.real(1.0) - z * z)) }.times(distance)
        }
        Shape::Cone => {
            let base = around(l, v, l.sqrt(u) * radius);
            turned(l, direction(l, emitter, identity), Triple::new(l.real(0.0), base.x, base.y))
        }
    }
}

#[inline(always)]
fn point_in_mask<L: Lanes>(
    l: L,
    emitter: &Emitter,
    mask: &Mask,
    identity: L::Word,
    samples: &Samples<L>,
    tint: &mut L::Word,
) -> Triple<L> {
    let picks = l.spill(match emitter.distribute {
        Distribution::Random => random::derive(l, identity, RandomPurpose::ShapeW as u32),
        Distribution::Even => l.as_word(samples.w + 1.0) << SIGN_AND_EXPONENT_BITS,
    });
    let mut tints = l.spill(*tint);
    let [mut x, mut y, mut width] = [[0.0f32; MAX_WIDTH]; 3];
    for lane in 0..L::WIDTH {
        let span = mask.spans[((u64::from(picks[lane]) * mask.spans.len() as u64) >> 32) as usize];
        x[lane] = span.x.into();
        y[lane] = span.y.into();
        width[lane] = span.width.into();
        if emitter.mask_color {
            let mut bytes = tints[lane].to_le_bytes();
            for (byte, own) in bytes.iter_mut().zip(span.color) {
                // The product of two colours, rounded to the nearest byte.
                *byte = ((u32::from(*byte) * u32::from(own) + 127) / 255) as u8;
            }
            tints[lane] = u32::from_le_bytes(bytes);
        }
    }
    *tint = l.load_words(&tints, 0);
    let pixel = mask.world_size(emitter.extent) / mask.size;
    let middle = mask.size / 2.0;
    let across = l.load_reals(&x, 0) + l.load_reals(&width, 0) * random::unit(l, identity, RandomPurpose::ShapeU);
    let down = l.load_reals(&y, 0) + random::unit(l, identity, RandomPurpose::ShapeV);
    Triple::new((across - middle.x) * pixel.x, (down - middle.y) * -pixel.y, l.real(0.0))
}

#[inline(always)]
fn around<L: Lanes>(l: L, turns: L::Real, radius: L::Real) -> Triple<L> {
    let (cos, sin) = cos_sin(l, turns);
    Triple::new(cos * radius, sin * radius, l.real(0.0))
}

#[inline(always)]
fn direction<L: Lanes>(l: L, emitter: &Emitter, identity: L::Word) -> L::Real {
    emitter.direction.draw(l, identity, RandomPurpose::Direction) * TURNS_PER_DEGREE
}

/// Turns a vector about the z axis.
#[inline(always)]
fn turned<L: Lanes>(l: L, turns: L::Real, vector: Triple<L>) -> Triple<L> {
    let (cos, sin) = cos_sin(l, turns);
    Triple::new(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos, vector.z)
}

/// The direction of launch, at length one.
#[inline(always)]
pub(super) fn heading<L: Lanes>(
    l: L,
    emitter: &Emitter,
    identity: L::Word,
    samples: &Samples<L>,
    in_shape: Triple<L>,
) -> Triple<L> {
    let spread = emitter.spread.draw(l, identity, RandomPurpose::Spread) * TURNS_PER_DEGREE;
    let fan = samples.fan;
    let one = l.real(1.0);
    if emitter.shape == Shape::Cone && !emitter.outward {
        // Uniform over the cap of a sphere, which means uniform in the height along the axis: `1 − fan · (1 −
        // cos(spread / 2))`.
        let along = one - fan * (one - sin(l, spread * 0.5 + 0.25));
        let roll = match samples.roll {
            Some(roll) => roll,
            None => random::unit(l, identity, RandomPurpose::Roll),
        };
        let across = around(l, roll, l.sqrt(l.max(one - along * along, l.real(0.0))));
        turned(l, direction(l, emitter, identity), Triple::new(along, across.x, across.y))
    } else if emitter.outward && emitter.shape != Shape::Point {
        turned(l, spread * (fan - 0.5), in_shape.unit(l))
    } else {
        around(l, direction(l, emitter, identity) + spread * (fan - 0.5), one)
    }
}
