//! One set of operations over a single number or a SIMD register, so that physics is written once.
//!
//! Everything generic over [`Lanes`] must be `#[inline(always)]`: code gets the wide instructions
//! only when it is inlined into the function that `fearless_simd` dispatches to.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use bytemuck::Pod;
use fearless_simd::prelude::*;
use glam::Vec4;

/// The most lanes that any instruction set has.
pub(crate) const MAX_WIDTH: usize = if IS_WASM { 4 } else { 16 };
/// Wasm's own minimum and maximum handle NaN exactly, which costs eight instructions on x86. So on wasm they are
/// written as a comparison and a select, which cost one.
const IS_WASM: bool = cfg!(target_family = "wasm");

const LANE_NUMBERS: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A way to compute on `WIDTH` particles at once.
pub(crate) trait Lanes: Copy {
    const WIDTH: usize;

    type Real: Copy
        + Add<Output = Self::Real>
        + Sub<Output = Self::Real>
        + Mul<Output = Self::Real>
        + Div<Output = Self::Real>
        + Neg<Output = Self::Real>
        + Add<f32, Output = Self::Real>
        + Sub<f32, Output = Self::Real>
        + Mul<f32, Output = Self::Real>;
    type Word: Copy
        + BitXor<Output = Self::Word>
        + BitOr<Output = Self::Word>
        + BitAnd<u32, Output = Self::Word>
        + Shl<u32, Output = Self::Word>
        + Shr<u32, Output = Self::Word>;
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    fn real(self, value: f32) -> Self::Real;
    fn word(self, value: u32) -> Self::Word;
    fn mask(self, value: bool) -> Self::Mask;
    /// Reads exactly `WIDTH` words.
    fn load(self, words: &[u32]) -> Self::Word;
    /// Writes exactly `WIDTH` words.
    fn store(self, value: Self::Word, words: &mut [u32]);
    fn as_real(self, bits: Self::Word) -> Self::Real;
    fn as_word(self, value: Self::Real) -> Self::Word;
    fn wrapping_add(self, a: Self::Word, b: u32) -> Self::Word;
    fn wrapping_mul(self, a: Self::Word, b: u32) -> Self::Word;
    fn sqrt(self, value: Self::Real) -> Self::Real;
    fn floor(self, value: Self::Real) -> Self::Real;
    fn less(self, a: Self::Real, b: Self::Real) -> Self::Mask;
    fn word_less(self, a: Self::Word, b: Self::Word) -> Self::Mask;
    fn select(self, mask: Self::Mask, yes: Self::Real, no: Self::Real) -> Self::Real;
    /// Bit `n` is set if lane `n` of the mask is true.
    fn bits(self, mask: Self::Mask) -> u32;
    /// Moves the kept lanes to the front, in order. The other lanes are unspecified.
    fn pack(self, value: Self::Word, keep: Self::Mask) -> Self::Word;
    /// `min` and `saturate` use the processor's own instructions. Levels may differ on NaN and in the sign of a zero, so
    /// the results must not enter a particle's state as they are.
    fn min(self, a: Self::Real, b: Self::Real) -> Self::Real;
    fn saturate(self, value: Self::Real) -> Self::Real;
    /// Rounds a number in `0..2³¹` down. For any other number the result is unspecified.
    fn truncate(self, value: Self::Real) -> Self::Word;
    /// The even words and the odd words of two vectors laid end to end.
    fn unzip(self, a: Self::Word, b: Self::Word) -> (Self::Word, Self::Word);
    /// Undoes [`Lanes::unzip`].
    fn zip(self, even: Self::Word, odd: Self::Word) -> (Self::Word, Self::Word);
    /// `add_words` and `mul_words` wrap on overflow.
    fn add_words(self, a: Self::Word, b: Self::Word) -> Self::Word;
    fn mul_words(self, a: Self::Word, b: Self::Word) -> Self::Word;
    /// Converts a word below 2³¹.
    fn to_real(self, word: Self::Word) -> Self::Real;
    /// The processor's own maximum, with the caveat of [`Lanes::min`].
    fn greater(self, a: Self::Real, b: Self::Real) -> Self::Real;
    /// Looks up each lane's index in a table whose length is a power of two. Indices wrap around.
    fn gather(self, table: &[u32], indices: Self::Word) -> Self::Word;

    #[inline(always)]
    fn abs(self, value: Self::Real) -> Self::Real {
        self.as_real(self.as_word(value) & !SIGN_BIT)
    }

    #[inline(always)]
    fn lerp(self, from: Self::Real, to: Self::Real, part: Self::Real) -> Self::Real {
        from + (to - from) * part
    }

    #[inline(always)]
    fn select_words(self, mask: Self::Mask, yes: Self::Word, no: Self::Word) -> Self::Word {
        self.as_word(self.select(mask, self.as_real(yes), self.as_real(no)))
    }

    /// The lanes in which a word has any of these `bits`.
    #[inline(always)]
    fn has_bits(self, word: Self::Word, bits: u32) -> Self::Mask {
        self.word_less(self.word(0), word & bits)
    }

    /// A mask of the first `count` lanes.
    #[inline(always)]
    fn first(self, count: usize) -> Self::Mask {
        self.word_less(self.lane_numbers(), self.word(count as u32))
    }

    #[inline(always)]
    fn lane_numbers(self) -> Self::Word {
        self.load(&LANE_NUMBERS[..Self::WIDTH])
    }

    /// Unlike [`Lanes::saturate`], it is the same to the bit at every level. `most` must not be zero.
    #[inline(always)]
    fn clamp(self, value: Self::Real, least: f32, most: f32) -> Self::Real {
        self.min(self.max(value, self.real(least)), self.real(most))
    }

    /// Unlike [`Lanes::greater`], this maximum is the same to the bit at every level.
    #[inline(always)]
    fn max(self, a: Self::Real, b: Self::Real) -> Self::Real {
        self.select(self.less(a, b), b, a)
    }

    /// Reads `WIDTH` words from `row` on.
    #[inline(always)]
    fn load_words(self, column: &[u32], row: usize) -> Self::Word {
        self.load(&column[row..row + Self::WIDTH])
    }

    #[inline(always)]
    fn store_reals(self, value: Self::Real, column: &mut [impl Pod], row: usize) {
        self.store(self.as_word(value), bytemuck::cast_slice_mut(&mut column[row..row + Self::WIDTH]));
    }

    #[inline(always)]
    fn store_words(self, value: Self::Word, column: &mut [u32], row: usize) {
        self.store(value, &mut column[row..row + Self::WIDTH]);
    }

    /// Reads `WIDTH` numbers from `row` on.
    #[inline(always)]
    fn load_reals(self, column: &[impl Pod], row: usize) -> Self::Real {
        self.as_real(self.load(bytemuck::cast_slice(&column[row..row + Self::WIDTH])))
    }

    /// Turns a row of four numbers for each lane into four vectors.
    #[inline(always)]
    fn transpose(self, rows: &[Vec4; MAX_WIDTH]) -> [Self::Real; 4] {
        let words: &[u32] = bytemuck::cast_slice(rows);
        let width = Self::WIDTH;
        let (xz_first, yw_first) = self.unzip(self.load(&words[..width]), self.load(&words[width..2 * width]));
        let (xz_last, yw_last) =
            self.unzip(self.load(&words[2 * width..3 * width]), self.load(&words[3 * width..4 * width]));
        let (x, z) = self.unzip(xz_first, xz_last);
        let (y, w) = self.unzip(yw_first, yw_last);
        [self.as_real(x), self.as_real(y), self.as_real(z), self.as_real(w)]
    }

    /// The opposite of [`Lanes::transpose`]: stores a row of four words for each lane.
    #[inline(always)]
    fn store_rows(self, [x, y, z, w]: [Self::Real; 4], rows: &mut [[u32; 4]; MAX_WIDTH]) {
        let words = rows.as_flattened_mut();
        let (xz_first, xz_last) = self.zip(self.as_word(x), self.as_word(z));
        let (yw_first, yw_last) = self.zip(self.as_word(y), self.as_word(w));
        let (first, second) = self.zip(xz_first, yw_first);
        let (third, fourth) = self.zip(xz_last, yw_last);
        self.store_words(first, words, 0);
        self.store_words(second, words, Self::WIDTH);
        self.store_words(third, words, 2 * Self::WIDTH);
        self.store_words(fourth, words, 3 * Self::WIDTH);
    }

    /// Converts a word below 2²³.
    #[inline(always)]
    fn count_to_real(self, count: Self::Word) -> Self::Real {
        self.as_real(count | self.word(TWO_TO_23.to_bits())) - TWO_TO_23
    }

    /// Converts a whole number in `0..2²³`.
    #[inline(always)]
    fn real_to_count(self, whole: Self::Real) -> Self::Word {
        self.as_word(whole + TWO_TO_23) & MANTISSA_BITS
    }

    /// Stores the lanes in an array, so that they can be read one at a time.
    #[inline(always)]
    fn spill(self, value: Self::Word) -> [u32; MAX_WIDTH] {
        let mut words = [0; MAX_WIDTH];
        self.store(value, &mut words[..Self::WIDTH]);
        words
    }
}

/// At this size a float's mantissa holds exactly its integer part.
const TWO_TO_23: f32 = 8_388_608.0;
const SIGN_BIT: u32 = 0x8000_0000;
const MANTISSA_BITS: u32 = 0x7f_ffff;

/// Implements methods of [`Lanes`] from one line each, all inlined.
macro_rules! inlined {
    ($($name:ident($($argument:tt)*) $(-> $result:ty)? $body:block)*) => {
        $(#[inline(always)] fn $name($($argument)*) $(-> $result)? $body)*
    };
}

/// Plain `f32` and `u32`, one particle at a time: the reference that every SIMD level must match.
#[derive(Clone, Copy)]
pub(crate) struct Scalar;

impl Lanes for Scalar {
    const WIDTH: usize = 1;
    type Real = f32;
    type Word = u32;
    type Mask = bool;

    inlined! {
        real(self, value: f32) -> f32 { value }
        word(self, value: u32) -> u32 { value }
        mask(self, value: bool) -> bool { value }
        load(self, words: &[u32]) -> u32 { words[0] }
        store(self, value: u32, words: &mut [u32]) { words[0] = value }
        as_real(self, bits: u32) -> f32 { f32::from_bits(bits) }
        as_word(self, value: f32) -> u32 { value.to_bits() }
        wrapping_add(self, a: u32, b: u32) -> u32 { a.wrapping_add(b) }
        wrapping_mul(self, a: u32, b: u32) -> u32 { a.wrapping_mul(b) }
        sqrt(self, value: f32) -> f32 { value.sqrt() }
        floor(self, value: f32) -> f32 { value.floor() }
        less(self, a: f32, b: f32) -> bool { a < b }
        word_less(self, a: u32, b: u32) -> bool { a < b }
        select(self, mask: bool, yes: f32, no: f32) -> f32 { if mask { yes } else { no } }
        bits(self, mask: bool) -> u32 { u32::from(mask) }
        pack(self, value: u32, _keep: bool) -> u32 { value }
        min(self, a: f32, b: f32) -> f32 { a.min(b) }
        saturate(self, value: f32) -> f32 { value.clamp(0.0, 1.0) }
        truncate(self, value: f32) -> u32 { value as u32 }
        unzip(self, a: u32, b: u32) -> (u32, u32) { (a, b) }
        zip(self, even: u32, odd: u32) -> (u32, u32) { (even, odd) }
        add_words(self, a: u32, b: u32) -> u32 { a.wrapping_add(b) }
        mul_words(self, a: u32, b: u32) -> u32 { a.wrapping_mul(b) }
        to_real(self, word: u32) -> f32 { word as i32 as f32 }
        greater(self, a: f32, b: f32) -> f32 { a.max(b) }
        gather(self, table: &[u32], index: u32) -> u32 { table[index as usize & (table.len() - 1)] }
    }
}

/// The native vectors of the instruction set `S`.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S>(pub S);

impl<S: Simd> Lanes for Wide<S> {
    const WIDTH: usize = S::f32s::LEN;
    type Real = S::f32s;
    type Word = S::u32s;
    type Mask = S::mask32s;

    inlined! {
        real(self, value: f32) -> S::f32s { S::f32s::splat(self.0, value) }
        word(self, value: u32) -> S::u32s { S::u32s::splat(self.0, value) }
        mask(self, value: bool) -> S::mask32s { S::mask32s::splat(self.0, value) }
        load(self, words: &[u32]) -> S::u32s { S::u32s::from_slice(self.0, words) }
        store(self, value: S::u32s, words: &mut [u32]) { value.store_slice(words) }
        as_real(self, bits: S::u32s) -> S::f32s { bits.bitcast() }
        as_word(self, value: S::f32s) -> S::u32s { value.bitcast() }
        wrapping_add(self, a: S::u32s, b: u32) -> S::u32s { a + b }
        wrapping_mul(self, a: S::u32s, b: u32) -> S::u32s { a * b }
        sqrt(self, value: S::f32s) -> S::f32s { value.sqrt() }
        floor(self, value: S::f32s) -> S::f32s { value.floor() }
        less(self, a: S::f32s, b: S::f32s) -> S::mask32s { a.simd_lt(b) }
        word_less(self, a: S::u32s, b: S::u32s) -> S::mask32s { a.simd_lt(b) }
        select(self, mask: S::mask32s, yes: S::f32s, no: S::f32s) -> S::f32s { mask.select(yes, no) }
        bits(self, mask: S::mask32s) -> u32 { mask.to_bitmask() as u32 }
        pack(self, value: S::u32s, keep: S::mask32s) -> S::u32s { value.compress(keep) }
        min(self, a: S::f32s, b: S::f32s) -> S::f32s { if IS_WASM { a.simd_lt(b).select(a, b) } else { a.min(b) } }
        saturate(self, value: S::f32s) -> S::f32s { self.min(self.greater(value, self.real(0.0)), self.real(1.0)) }
        truncate(self, value: S::f32s) -> S::u32s { value.to_int::<S::i32s>().bitcast() }
        unzip(self, a: S::u32s, b: S::u32s) -> (S::u32s, S::u32s) { a.deinterleave(b) }
        zip(self, even: S::u32s, odd: S::u32s) -> (S::u32s, S::u32s) { even.interleave(odd) }
        add_words(self, a: S::u32s, b: S::u32s) -> S::u32s { a + b }
        mul_words(self, a: S::u32s, b: S::u32s) -> S::u32s { a * b }
        to_real(self, word: S::u32s) -> S::f32s { word.bitcast::<S::i32s>().to_float() }
        greater(self, a: S::f32s, b: S::f32s) -> S::f32s { if IS_WASM { b.simd_lt(a).select(a, b) } else { a.max(b) } }
        gather(self, table: &[u32], indices: S::u32s) -> S::u32s {
            // Plain loads: a gather instruction is no faster on most processors, and far slower on some.
            let last = table.len().checked_sub(1).expect("a table has words");
            let indices = self.spill(indices & last as u32);
            let indices = std::hint::black_box(&indices);
            let mut words = [0; MAX_WIDTH];
            for lane in 0..Self::WIDTH {
                words[lane] = table[indices[lane] as usize];
            }
            self.load_words(&words, 0)
        }
    }
}

/// The numbers of the lanes that are set in a result of [`Lanes::bits`], lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
