//! The types that keys have, beyond numbers and text.

use glam::Vec3;

use super::color::{ColorSpace, Rgba};
use crate::math::lanes::Lanes;
use crate::math::random::{self, RandomPurpose};

/// The most stops in a curve or a gradient.
pub(crate) const MAX_STOPS: usize = 256;
/// The most colours in a palette.
pub(crate) const MAX_PALETTE: usize = 16;

/// The most points of a path, and the most frames that a flipbook deals.
pub(crate) const MAX_LISTED: usize = 256;

/// A number, or a range from which one is drawn uniformly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub min: f32,
    pub max: f32,
}

impl Span {
    pub const ZERO: Self = Self::fixed(0.0);
    pub const ONE: Self = Self::fixed(1.0);

    pub const fn new(min: f32, max: f32) -> Self {
        Self { min, max }
    }

    pub const fn fixed(value: f32) -> Self {
        Self::new(value, value)
    }

    pub fn is_fixed(self) -> bool {
        self.min == self.max
    }

    /// The value `unit` of the way from the least to the greatest.
    pub fn at(self, unit: f32) -> f32 {
        unit * (self.max - self.min) + self.min
    }

    /// The value that each identity draws. A fixed number costs no hash.
    #[inline(always)]
    pub fn draw<L: Lanes>(self, l: L, identity: L::Word, draw: RandomPurpose) -> L::Real {
        if self.is_fixed() {
            l.real(self.min)
        } else {
            random::unit(l, identity, draw) * (self.max - self.min) + self.min
        }
    }
}

/// Values at points of a particle's life, from 0 to 1, in order. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stops<T>(pub Vec<(f32, T)>, pub Segments);

/// How a curve gets from one stop to the next. A gradient always uses straight segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segments {
    Straight,
    Smooth,
}

pub(crate) type Curve = Stops<f32>;
pub(crate) type Gradient = Stops<Rgba>;

impl<T: Copy> Stops<T> {
    pub fn constant(value: T) -> Self {
        Self(vec![(0.0, value)], Segments::Straight)
    }

    /// Where stop `index` of `count` evenly spaced ones lies.
    pub fn even_position(index: usize, count: usize) -> f32 {
        index as f32 / (count.max(2) - 1) as f32
    }

    pub fn is_even(&self) -> bool {
        self.0.iter().enumerate().all(|(index, stop)| stop.0 == Self::even_position(index, self.0.len()))
    }

    /// The first stop that is later than `t`, or the number of stops.
    fn next_after(&self, t: f32) -> usize {
        self.0.partition_point(|stop| stop.0 <= t)
    }

    /// The stops on either side of `t`, and how far `t` is from the first to the second.
    pub fn around(&self, t: f32) -> (T, T, f32) {
        let next = self.next_after(t);
        let (from_time, from) = self.0[next.saturating_sub(1)];
        let (to_time, to) = self.0[next.min(self.0.len() - 1)];
        let part = if to_time > from_time { (t - from_time) / (to_time - from_time) } else { 0.0 };
        (from, to, part)
    }
}

impl Gradient {
    pub fn at(&self, t: f32, space: ColorSpace) -> glam::Vec4 {
        let (from, to, part) = self.around(t);
        space.mix(from, to, part)
    }
}

impl Default for Gradient {
    fn default() -> Self {
        Self::constant(Rgba::WHITE)
    }
}

impl Default for Curve {
    /// A straight line from 0 to 1.
    fn default() -> Self {
        Self(vec![(0.0, 0.0), (1.0, 1.0)], Segments::Straight)
    }
}

impl Curve {
    pub fn is_one(&self) -> bool {
        self.0.iter().all(|stop| stop.1 == 1.0)
    }

    pub fn at(&self, t: f32) -> f32 {
        let (from, to, part) = self.around(t);
        let straight = from + (to - from) * part;
        if self.1 == Segments::Straight || part == 0.0 {
            return straight;
        }
        // Cubic Hermite interpolation, written as the straight line plus a bulge.
        let next = self.next_after(t);
        let width = self.0[next].0 - self.0[next - 1].0;
        let [leaving, arriving] = [next - 1, next].map(|stop| self.slope_at(stop) * width - (to - from));
        let bulge = part * (1.0 - part) * (leaving * (1.0 - part) - arriving * part);
        (straight + bulge).clamp(from.min(to), from.max(to))
    }

    /// The harmonic mean of the slopes on either side, as in monotone cubic interpolation, so that a smooth curve never
    /// overshoots a stop. The slope is zero at the ends and at a peak.
    fn slope_at(&self, stop: usize) -> f32 {
        let Some([before, at, after]) = stop.checked_sub(1).and_then(|first| self.0[first..].first_chunk()) else {
            return 0.0;
        };
        let inverse_slope = |from: &(f32, f32), to: &(f32, f32)| (to.0 - from.0) / (to.1 - from.1);
        let left = inverse_slope(before, at);
        let right = inverse_slope(at, after);
        if left * right > 0.0 { 2.0 / (left + right) } else { 0.0 }
    }
}

/// Colours of which each particle takes one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Palette(pub Vec<Rgba>);

/// Red, green, blue and alpha, each drawn on its own and then clamped to `0..=1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Channels(pub [Span; 4]);

impl Default for Channels {
    fn default() -> Self {
        Self([Span::ONE; 4])
    }
}

/// The name of a built-in sprite, or the path of an image from the effect file's folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ImageName(pub String);

/// The name of an emitter of the same effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct EmitterName(pub String);

/// The points of a path. There are at least two.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Points(pub Vec<Vec3>);

/// The still frames that particles can show. Two numbers in rising order are a range to pick from at random. Particles
/// take the frames of any other list in turn. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frames(pub Vec<u32>);

impl Frames {
    pub fn as_range(&self) -> Option<[u32; 2]> {
        match self.0[..] {
            [only] => Some([only; 2]),
            [first, last] if first <= last => Some([first, last]),
            _ => None,
        }
    }
}

impl Default for Frames {
    fn default() -> Self {
        Self(vec![0])
    }
}
