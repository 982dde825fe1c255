//! Curves over life, sampled so that a vector of particles can look them up.

use glam::Vec4;

use crate::math::lanes::{Lanes, MAX_WIDTH};

/// Samples of a curve over life. 120 intervals put halves to sixths, eighths and tenths on a sample.
pub(crate) const SAMPLES: usize = 121;
/// A table is padded to a power of two plus one, so that a bit mask can replace the bounds check on an index.
const LENGTH: usize = SAMPLES.next_power_of_two() + 1;

#[derive(Debug)]
pub(crate) struct SampledCurve<T>([T; LENGTH]);

impl<T> SampledCurve<T> {
    /// Samples a function of time from 0 to 1.
    pub fn of(value_at: impl Fn(f32) -> T) -> Self {
        Self(std::array::from_fn(|sample| value_at(sample.min(SAMPLES - 1) as f32 / (SAMPLES - 1) as f32)))
    }

    pub fn samples(&self) -> &[T] {
        &self.0[..SAMPLES]
    }
}

impl SampledCurve<Vec4> {
    #[inline(always)]
    pub fn at<L: Lanes>(&self, l: L, t: L::Real) -> [L::Real; 4] {
        let (samples, part) = locate(l, t);
        let mut rows = [Vec4::ZERO; MAX_WIDTH];
        let mut next_rows = [Vec4::ZERO; MAX_WIDTH];
        for (lane, sample) in each_sample(l, &samples).enumerate() {
            rows[lane] = self.0[sample];
            next_rows[lane] = self.0[sample + 1];
        }
        let mut values = l.transpose(&rows);
        for (value, next) in values.iter_mut().zip(l.transpose(&next_rows)) {
            *value = *value + (next - *value) * part;
        }
        values
    }
}

impl SampledCurve<f32> {
    #[inline(always)]
    pub fn at<L: Lanes>(&self, l: L, t: L::Real) -> L::Real {
        let (samples, part) = locate(l, t);
        let mut pairs = [[0.0; 2]; MAX_WIDTH];
        for (pair, sample) in pairs.iter_mut().zip(each_sample(l, &samples)) {
            pair.copy_from_slice(&self.0[sample..sample + 2]);
        }
        let words = bytemuck::cast_slice(&pairs);
        let (from, to) = l.unzip(l.load_words(words, 0), l.load_words(words, L::WIDTH));
        l.as_real(from) + (l.as_real(to) - l.as_real(from)) * part
    }
}

/// For each lane, the sample at or before `t`, and how far `t` is from it to the next.
#[inline(always)]
fn locate<L: Lanes>(l: L, t: L::Real) -> ([u32; MAX_WIDTH], L::Real) {
    let place = l.saturate(t) * (SAMPLES - 1) as f32;
    let sample = l.min(place, l.real((SAMPLES - 2) as f32));
    (l.spill(l.truncate(sample)), place - l.floor(sample))
}

#[inline(always)]
fn each_sample<L: Lanes>(_: L, samples: &[u32; MAX_WIDTH]) -> impl Iterator<Item = usize> {
    // `black_box` forces a read from memory. Without it the compiler picks the lanes out of a register, which is
    // slower.
    std::hint::black_box(samples)[..L::WIDTH].iter().map(|&sample| sample as usize % (LENGTH - 1))
}
