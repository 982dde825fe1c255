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

/// Where a word holds two numbers, the first is in its low half. They are half floats unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackedPlane {
    X,
    Y,
    /// x and y, in pixels a step. Of a ribbon's end, its heading as three 10-bit parts.
    Velocity,
    /// Each from 0 to 1 in 16 bits; of a drop, half floats. A point has its red, green and blue in these three, as floats.
    RedGreen,
    BlueAlpha,
    /// The width and the height. Of a ribbon's end, its width and its speed; of a drop, its smear.
    Size,
    /// The material's number and the frame, as whole numbers. A point has its rounding in place of a frame.
    Material,
    /// Two signed 16-bit parts. Of a ribbon's end, its place along the texture, as a float.
    Axis,
    Z,
    /// The velocity's z, and the streak.
    Streak,
    /// The erosion, and the ring's width. Of a ribbon's end, its scroll across, as a float.
    Style,
    /// In an item's second row of the mixed layer: the row of the item that is painted in its place.
    Grain,
}

impl PackedPlane {
    pub const COUNT: usize = Self::Grain as usize + 1;

    /// Whether rows of this material may fill it. Shaders read no others.
    pub fn is_used_by(self, material: &Material) -> bool {
        match self {
            Self::Z => material.has_depth,
            Self::Streak => material.has_depth || material.has_streaks,
            Self::Style => material.erodes || material.ring_softness.is_some() || material.scrolls.y,
            Self::Grain => material.has_grain || material.is_mixed,
            _ => true,
        }
    }

    pub const ALL: [Self; Self::COUNT] = {
        use PackedPlane::*;
        [X, Y, Velocity, RedGreen, BlueAlpha, Size, Material, Axis, Z, Streak, Style, Grain]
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
                Chunk::Sprites(sprites) => {
                    [of_sprites(sprites, plane), of_layers(sprites, plane).filter(|_| has_pairs)]
                }
                Chunk::Points(points) => [of_points(points, plane), None],
                Chunk::Ribbons(ends) => ends.each_ref().map(|ends| of_ends(ends, plane)),
            };
            let order = order.filter(|_| plane == PackedPlane::Grain);
            if rows[0].is_none() && order.is_none() {
                continue;
            }
            for (contents, words) in rows.into_iter().zip(words.iter_mut()) {
                if let Some(contents) = contents {
                    with_lanes!(*simd, l => contents.pack(l, count, number as u32, words));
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
enum Contents<'a> {
    Float(&'a Plane),
    Halves(&'a Plane, &'a Plane),
    Unsigned(&'a Plane, &'a Plane),
    Signed(&'a [Plane; 2]),
    Heading(&'a [Plane; 3]),
    /// The material's number, under the low 16 bits of these.
    Material(Option<&'a Plane<u32>>),
}

fn of_sprites(sprites: &Sprites, plane: PackedPlane) -> Option<Contents<'_>> {
    let Sprites { position, velocity, color, size, axis, frame, streak, erosion, ring_width, grain, .. } = sprites;
    Some(match plane {
        PackedPlane::X => Contents::Float(&position[0]),
        PackedPlane::Y => Contents::Float(&position[1]),
        PackedPlane::Z => Contents::Float(&position[2]),
        PackedPlane::Velocity => Contents::Halves(&velocity[0], &velocity[1]),
        PackedPlane::RedGreen => Contents::Unsigned(&color[0], &color[1]),
        PackedPlane::BlueAlpha => Contents::Unsigned(&color[2], &color[3]),
        PackedPlane::Size => Contents::Halves(&size[0], &size[1]),
        PackedPlane::Material => Contents::Material(Some(frame)),
        PackedPlane::Axis => Contents::Signed(axis),
        PackedPlane::Streak => Contents::Halves(&velocity[2], streak),
        PackedPlane::Style => Contents::Halves(erosion, ring_width),
        PackedPlane::Grain => Contents::Float(grain),
    })
}

/// A sprite's second row, in the mixed layer.
fn of_layers(Sprites { scroll, matte_scroll, hinge, .. }: &Sprites, plane: PackedPlane) -> Option<Contents<'_>> {
    match plane {
        PackedPlane::RedGreen => Some(Contents::Unsigned(&scroll[0], &scroll[1])),
        PackedPlane::BlueAlpha => Some(Contents::Unsigned(&matte_scroll[0], &matte_scroll[1])),
        PackedPlane::Axis => Some(Contents::Signed(hinge)),
        _ => None,
    }
}

fn of_drops(Drops { position, velocity, color, axis, smear }: &Drops, plane: PackedPlane) -> Option<Contents<'_>> {
    Some(match plane {
        PackedPlane::X => Contents::Float(&position[0]),
        PackedPlane::Y => Contents::Float(&position[1]),
        PackedPlane::Velocity => Contents::Halves(&velocity[0], &velocity[1]),
        PackedPlane::RedGreen => Contents::Halves(&color[0], &color[1]),
        PackedPlane::BlueAlpha => Contents::Halves(&color[2], &color[3]),
        PackedPlane::Size => Contents::Halves(smear, smear),
        PackedPlane::Material => Contents::Material(None),
        PackedPlane::Axis => Contents::Signed(axis),
        PackedPlane::Z | PackedPlane::Streak | PackedPlane::Style | PackedPlane::Grain => return None,
    })
}

fn of_points(Points { position, velocity, light, rounding }: &Points, plane: PackedPlane) -> Option<Contents<'_>> {
    Some(match plane {
        PackedPlane::X => Contents::Float(&position[0]),
        PackedPlane::Y => Contents::Float(&position[1]),
        PackedPlane::Z => Contents::Float(&position[2]),
        PackedPlane::Velocity => Contents::Halves(&velocity[0], &velocity[1]),
        PackedPlane::RedGreen => Contents::Float(&light[0]),
        PackedPlane::BlueAlpha => Contents::Float(&light[1]),
        PackedPlane::Size => Contents::Float(&light[2]),
        PackedPlane::Material => Contents::Material(Some(rounding)),
        PackedPlane::Streak => Contents::Halves(&velocity[2], &velocity[2]),
        PackedPlane::Axis | PackedPlane::Style | PackedPlane::Grain => return None,
    })
}

fn of_ends(
    Ends { position, heading, color, width, along, across, speed, hue: _ }: &Ends,
    plane: PackedPlane,
) -> Option<Contents<'_>> {
    Some(match plane {
        PackedPlane::X => Contents::Float(&position[0]),
        PackedPlane::Y => Contents::Float(&position[1]),
        PackedPlane::Z => Contents::Float(&position[2]),
        PackedPlane::Velocity => Contents::Heading(heading),
        PackedPlane::RedGreen => Contents::Unsigned(&color[0], &color[1]),
        PackedPlane::BlueAlpha => Contents::Unsigned(&color[2], &color[3]),
        PackedPlane::Size => Contents::Halves(width, speed),
        PackedPlane::Material => Contents::Material(None),
        PackedPlane::Axis => Contents::Float(along),
        PackedPlane::Style => Contents::Float(across),
        PackedPlane::Streak | PackedPlane::Grain => return None,
    })
}

impl Contents<'_> {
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
    // Moves the exponent to a half float's bias, and rounds the 13 bits that go.
    let bits = l.wrapping_add(l.as_word(size), 0x1000u32.wrapping_sub((127 - 15) << 23)) >> 13;
    l.as_word(l.select(l.less(size, l.real(HALF_MIN)), l.real(0.0), l.as_real(bits)))
        | (l.as_word(value) >> 16) & 0x8000
}

/// A number from 0 to 1, in 16 bits.
#[inline(always)]
fn unsigned<L: Lanes>(l: L, value: L::Real) -> L::Word {
    l.truncate(l.saturate(value) * f32::from(u16::MAX) + 0.5)
}

/// A number from -1 to 1, in so many `bits`, of which the middle value is zero.
#[inline(always)]
fn signed<L: Lanes>(l: L, value: L::Real, bits: u32) -> L::Word {
    let middle = (1 << (bits - 1)) as f32;
    l.truncate(l.clamp(value, -1.0, 1.0) * (middle - 1.0) + (middle + 0.5))
}
