//! Counter-based random numbers. A particle's constants are hashes of its identity, so they cost
//! no memory and do not depend on which thread or lane asks.

use super::lanes::{Lanes, Scalar};

/// 2³² divided by the golden ratio. Its multiples are spread evenly over all 32-bit words (a Weyl sequence).
const STRIDE: u32 = 0x9e37_79b9;

/// What a random number is for. The numbers are part of every saved effect's result.
#[derive(Clone, Copy)]
#[rustfmt::skip]
pub(crate) enum RandomPurpose {
    Life = 1, Speed, Direction, Spread, Fan, Roll, ShapeU, ShapeV, ShapeW, ShapeDepth,
    Drag, Radial, Tangential, OrbitRadius, OrbitEndRadius, OrbitAngle, OrbitSpeed, OrbitArm,
    Inherit, Bounce, Path, Impact, Death, PathPhase, Burst, Rate, Delay, Duration,
    Size, EndSize, Angle, EndAngle, Spin, Tumble, Flicker, Frame, Palette,
    // Each colour takes four numbers, one a channel.
    StartColor = 40, EndColor = 44,
    StrayX = 48, StrayY, Arrive, SeekSpeed, Spiral,
}

/// An xorshift-multiply hash. It is a bijection, and every input bit affects every output bit.
#[inline(always)]
pub(crate) fn scramble<L: Lanes>(l: L, x: L::Word) -> L::Word {
    let x = l.wrapping_mul(x ^ (x >> 16), 0x7feb_352d);
    let x = l.wrapping_mul(x ^ (x >> 15), 0x846c_a68b);
    x ^ (x >> 16)
}

/// The `index`th word of the stream that `key` names.
#[inline(always)]
pub(crate) fn derive<L: Lanes>(l: L, key: L::Word, index: u32) -> L::Word {
    scramble(l, l.wrapping_add(key, index.wrapping_mul(STRIDE)))
}

/// A word as a uniform number in `0..1`.
#[inline(always)]
pub(crate) fn to_unit<L: Lanes>(l: L, bits: L::Word) -> L::Real {
    // The top 23 bits become the mantissa of a float in `1..2`.
    l.as_real((bits >> 9) | l.word(1f32.to_bits())) - 1.0
}

/// The uniform number in `0..1` that `identity` has for one purpose.
#[inline(always)]
pub(crate) fn unit<L: Lanes>(l: L, identity: L::Word, draw: RandomPurpose) -> L::Real {
    to_unit(l, derive(l, identity, draw as u32))
}

/// The name of one stream of random words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stream(pub u32);

impl Stream {
    pub fn from_seed(seed: u64) -> Self {
        Self((seed >> 32) as u32).branch(1).branch(seed as u32)
    }

    /// An independent stream under this one.
    #[inline(always)]
    pub fn branch(self, index: u32) -> Self {
        Self(scramble(Scalar, self.0 ^ derive(Scalar, STRIDE, index)))
    }

    /// The stream's `index`th number in `0..1`.
    pub fn unit(self, index: u32) -> f32 {
        to_unit(Scalar, derive(Scalar, self.0, index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_are_uniform_and_independent() {
        let mut cells = [[0u32; 8]; 8];
        for index in 0..64_000 {
            let identity = Stream::from_seed(0).branch(index).0;
            let [a, b] = [RandomPurpose::Life, RandomPurpose::Speed].map(|draw| unit(Scalar, identity, draw));
            cells[(a * 8.0) as usize][(b * 8.0) as usize] += 1;
        }
        assert!(cells.as_flattened().iter().all(|count| (870..1130).contains(count)), "{cells:?}");
    }
}
