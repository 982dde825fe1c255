//! The draw list as the GPU reads it: twelve planes of words, of which a plain sprite fills eight.
//! `shaders/list.wgsl` unpacks it.

use super::drops::Drops;
use super::list::Chunk;
use super::material::Material;
use super::points::Points;
use super::ribbons::Ends;
use super::source::Plane;
use super::sprites::Sprites;
use crate::math::lanes::Lanes;
use crate::math::level::with_lanes;
use crate::sim::SimdLevel;

/// The greatest half float, and the least that is not subnormal.
const HALF_MAX: f32 = 65_504.0;
const HALF_MIN: f32 = 1.0 / 16_384.0;
/// The difference between the exponent biases of a float and a half float, at the place of a float's exponent.
const BIAS_DIFFERENCE: u32 = (127 - 15) << 23;
/// A half float's mantissa is this many bits shorter than a float's.
const DROPPED_BITS: u32 = 13;
const HALF_SIGN: u32 = 0x8000;

/// Where a word holds two numbers, the first is in its low half. They are half floats unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackedPlane {
    X,
    Y,
    /// x and y, in pixels a step. A ribbon's end has its heading here, as three 10-bit parts.
    Velocity,
    /// Two 16-bit fractions from 0 to 1, but half floats for a drop. A point has its red, green and blue as floats, in
    /// this plane and the next two.
    RedGreen,
    BlueAlpha,
    /// The width and the height. A ribbon's end has its width and its speed here, and a drop its smear.
    Size,
    /// The material's number and the frame, as whole numbers. A point has its rounding in place of a frame.
    Material,
    /// Two signed 16-bit parts. A ribbon's end has its place along the texture here, as a float.
    Axis,
    Z,
    /// The velocity's z, and the streak.
    Streak,
    /// The erosion, and the ring's width. A ribbon's end has its scroll across here, as a float.
    Style,
    /// A sharp sprite's size of pixel, as a float. In the mixed layer, the second row of each item holds the paint
    /// order: the row of the item that is painted at this position.
    PixelSize,
}

impl PackedPlane {
    pub const COUNT: usize = Self::PixelSize as usize + 1;

    /// Whether rows of this material may fill the plane. Shaders read no other planes.
    pub fn is_used_by(self, material: &Material) -> bool {
        match self {
            Self::Z => material.has_depth,
            Self::Streak => material.has_depth || material.has_streaks,
            Self::Style => material.erodes || material.ring_softness.is_some() || material.scrolls.y,
            Self::PixelSize => material.has_pixel_size || material.is_mixed,
            _ => true,
        }
    }

    pub const ALL: [Self; Self::COUNT] = {
        use PackedPlane::*;
        [X, Y, Velocity, RedGreen, BlueAlpha, Size, Material, Axis, Z, Streak, Style, PixelSize]
    };
}

/// Packs chunks, a plane at a time.
pub(crate) struct Packer {
    simd: SimdLevel,
    words: [Plane<u32>; 2],
    interleaved: Plane<[u32; 2]>,
}

impl Packer {
    pub fn new(simd: SimdLevel) -> Self {
        Self { simd, words: [[0; _]; 2], interleaved: [[0; 2]; _] }
    }

    /// Hands `write` each plane of a `chunk` of `count` items, whose `material` has this `number`. A chunk of the mixed
    /// layer comes with its part of the `order`.
    pub fn pack(
        &mut self,
        (chunk, count): (Chunk<'_>, usize),
        (number, material): (usize, &Material),
        order: Option<&[u32]>,
        mut write: impl FnMut(PackedPlane, &[u32]),
    ) {
        let Self { simd, words, interleaved } = self;
        let has_pairs = order.is_some() || material.is_ribbon;
        for plane in PackedPlane::ALL.into_iter().filter(|plane| plane.is_used_by(material)) {
            let rows = match chunk {
                Chunk::Drops(drops) => [of_drops(drops, plane), None],
                Chunk::Sprites(sprites) if has_pairs => [of_sprites(sprites, plane), of_layers(sprites, plane)],
                Chunk::Sprites(sprites) => [of_sprites(sprites, plane), None],
                Chunk::Points(points) => [of_points(points, plane), None],
                Chunk::Ribbons(ends) => ends.each_ref().map(|ends| of_ends(ends, plane)),
            };
            let order = if plane == PackedPlane::PixelSize { order } else { None };
            if rows[0].is_none() && order.is_none() {
                continue;
            }
            for (encoding, words) in rows.into_iter().zip(words.iter_mut()) {
                if let Some(encoding) = encoding {
                    with_lanes!(*simd, l => encoding.pack(l, count, number as u32, words));
                }
            }
            if has_pairs {
                let pairs = words[0].iter().zip(order.unwrap_or(&words[1]));
                for (pair, (&first, &second)) in interleaved[..count].iter_mut().zip(pairs) {
                    *pair = [first, second];
                }
                write(plane, interleaved[..count].as_flattened());
            } else {
                write(plane, &words[0][..count]);
            }
        }
    }
}

/// How the words of a plane are made.
#[derive(Clone, Copy)]
enum Encoding<'a> {
    Float(&'a Plane),
    Halves(&'a Plane, &'a Plane),
    Unsigned(&'a Plane, &'a Plane),
    Signed(&'a [Plane; 2]),
    Heading(&'a [Plane; 3]),
    /// The material's number in the low half of each word, and the low 16 bits of this plane in the high half.
    Material(Option<&'a Plane<u32>>),
}

fn of_sprites(sprites: &Sprites, plane: PackedPlane) -> Option<Encoding<'_>> {
    let Sprites { position, velocity, color, size, axis, frame, streak, erosion, ring_width, pixel_size, .. } = sprites;
    Some(match plane {
        PackedPlane::X => Encoding::Float(&position[0]),
        PackedPlane::Y => Encoding::Float(&position[1]),
        PackedPlane::Z => Encoding::Float(&position[2]),
        PackedPlane::Velocity => Encoding::Halves(&velocity[0], &velocity[1]),
        PackedPlane::RedGreen => Encoding::Unsigned(&color[0], &color[1]),
        PackedPlane::BlueAlpha => Encoding::Unsigned(&color[2], &color[3]),
        PackedPlane::Size => Encoding::Halves(&size[0], &size[1]),
        PackedPlane::Material => Encoding::Material(Some(frame)),
        PackedPlane::Axis => Encoding::Signed(axis),
        PackedPlane::Streak => Encoding::Halves(&velocity[2], streak),
        PackedPlane::Style => Encoding::Halves(erosion, ring_width),
        PackedPlane::PixelSize => Encoding::Float(pixel_size),
    })
}

/// A sprite's second row, in the mixed layer.
fn of_layers(Sprites { scroll, matte_scroll, hinge, .. }: &Sprites, plane: PackedPlane) -> Option<Encoding<'_>> {
    match plane {
        PackedPlane::RedGreen => Some(Encoding::Unsigned(&scroll[0], &scroll[1])),
        PackedPlane::BlueAlpha => Some(Encoding::Unsigned(&matte_scroll[0], &matte_scroll[1])),
        PackedPlane::Axis => Some(Encoding::Signed(hinge)),
        _ => None,
    }
}

fn of_drops(Drops { position, velocity, color, axis, smear }: &Drops, plane: PackedPlane) -> Option<Encoding<'_>> {
    Some(match plane {
        PackedPlane::X => Encoding::Float(&position[0]),
        PackedPlane::Y => Encoding::Float(&position[1]),
        PackedPlane::Velocity => Encoding::Halves(&velocity[0], &velocity[1]),
        PackedPlane::RedGreen => Encoding::Halves(&color[0], &color[1]),
        PackedPlane::BlueAlpha => Encoding::Halves(&color[2], &color[3]),
        PackedPlane::Size => Encoding::Halves(smear, smear),
        PackedPlane::Material => Encoding::Material(None),
        PackedPlane::Axis => Encoding::Signed(axis),
        PackedPlane::Z | PackedPlane::Streak | PackedPlane::Style | PackedPlane::PixelSize => return None,
    })
}

fn of_points(Points { position, velocity, light, rounding }: &Points, plane: PackedPlane) -> Option<Encoding<'_>> {
    Some(match plane {
        PackedPlane::X => Encoding::Float(&position[0]),
        PackedPlane::Y => Encoding::Float(&position[1]),
        PackedPlane::Z => Encoding::Float(&position[2]),
        PackedPlane::Velocity => Encoding::Halves(&velocity[0], &velocity[1]),
        PackedPlane::RedGreen => Encoding::Float(&light[0]),
        PackedPlane::BlueAlpha => Encoding::Float(&light[1]),
        PackedPlane::Size => Encoding::Float(&light[2]),
        PackedPlane::Material => Encoding::Material(Some(rounding)),
        PackedPlane::Streak => Encoding::Halves(&velocity[2], &velocity[2]),
        PackedPlane::Axis | PackedPlane::Style | PackedPlane::PixelSize => return None,
    })
}

fn of_ends(
    Ends { position, heading, color, width, along, across, speed, hue: _ }: &Ends,
    plane: PackedPlane,
) -> Option<Encoding<'_>> {
    Some(match plane {
        PackedPlane::X => Encoding::Float(&position[0]),
        PackedPlane::Y => Encoding::Float(&position[1]),
        PackedPlane::Z => Encoding::Float(&position[2]),
        PackedPlane::Velocity => Encoding::Heading(heading),
        PackedPlane::RedGreen => Encoding::Unsigned(&color[0], &color[1]),
        PackedPlane::BlueAlpha => Encoding::Unsigned(&color[2], &color[3]),
        PackedPlane::Size => Encoding::Halves(width, speed),
        PackedPlane::Material => Encoding::Material(None),
        PackedPlane::Axis => Encoding::Float(along),
        PackedPlane::Style => Encoding::Float(across),
        PackedPlane::Streak | PackedPlane::PixelSize => return None,
    })
}

impl Encoding<'_> {
    #[inline(always)]
    fn pack<L: Lanes>(self, l: L, count: usize, material: u32, words: &mut Plane<u32>) {
        for at in (0..count).step_by(L::WIDTH) {
            let word = match self {
                Self::Float(plane) => l.as_word(l.load_reals(plane, at)),
                Self::Halves(low, high) => half(l, l.load_reals(low, at)) | half(l, l.load_reals(high, at)) << 16,
                Self::Unsigned(low, high) => {
                    unsigned(l, l.load_reals(low, at)) | unsigned(l, l.load_reals(high, at)) << 16
                }
                Self::Signed([low, high]) => {
                    signed(l, l.load_reals(low, at), 16) | signed(l, l.load_reals(high, at), 16) << 16
                }
                Self::Heading([x, y, z]) => {
                    signed(l, l.load_reals(x, at), 10)
                        | signed(l, l.load_reals(y, at), 10) << 10
                        | signed(l, l.load_reals(z, at), 10) << 20
                }
                Self::Material(Some(high)) => l.word(material) | l.load_words(high, at) << 16,
                Self::Material(None) => l.word(material),
            };
            l.store_words(word, words, at);
        }
    }
}

/// The bits of the nearest half float that is not subnormal.
#[inline(always)]
fn half<L: Lanes>(l: L, value: L::Real) -> L::Word {
    let size = l.min(l.abs(value), l.real(HALF_MAX));
    let rounding = 1u32 << (DROPPED_BITS - 1);
    // One addition moves the exponent to a half float's bias, and rounds the bits that are dropped.
    let bits = l.wrapping_add(l.as_word(size), rounding.wrapping_sub(BIAS_DIFFERENCE)) >> DROPPED_BITS;
    l.as_word(l.select(l.less(size, l.real(HALF_MIN)), l.real(0.0), l.as_real(bits)))
        | (l.as_word(value) >> 16) & HALF_SIGN
}

/// A number from 0 to 1, in 16 bits.
#[inline(always)]
fn unsigned<L: Lanes>(l: L, value: L::Real) -> L::Word {
    l.truncate(l.saturate(value) * f32::from(u16::MAX) + 0.5)
}

/// A number from -1 to 1 in this many `bits`. The middle of their range stands for zero.
#[inline(always)]
fn signed<L: Lanes>(l: L, value: L::Real, bits: u32) -> L::Word {
    let middle = (1 << (bits - 1)) as f32;
    l.truncate(l.clamp(value, -1.0, 1.0) * (middle - 1.0) + (middle + 0.5))
}
