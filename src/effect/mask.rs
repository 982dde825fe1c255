//! Where in an image particles are born: a table of places that are all equally likely, so that a birth is one
//! look-up however large the image is.

use glam::{Vec2, Vec3};

use crate::math::random::Stream;

/// Enough places for each pixel that its share of the births follows its alpha, in a table that stays in the cache.
const SPANS_PER_PIXEL: usize = 16;
const MAX_SPANS: usize = 1 << 17;
/// In a larger image, so many pixels lie between two spans that it matters how each is chosen.
const MAX_SMALL_PIXELS: usize = 2048 * 2048;
const WIDEST_SMALL_SPAN: usize = 255;

/// Some pixels side by side, none of them clear. In a large image they reach as far as the next span.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PixelSpan {
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub color: [u8; 3],
}

#[derive(Debug)]
pub(crate) struct Mask {
    /// The image's size in pixels.
    pub size: Vec2,
    /// Never empty.
    pub spans: Box<[PixelSpan]>,
    /// The image is opaque everywhere but has several colours, so its author may have drawn the shape in colour.
    pub is_opaque_picture: bool,
}

impl Mask {
    /// Its size in the world, for an emitter's `extent`.
    pub fn world_size(&self, extent: Vec3) -> Vec2 {
        Vec2::new(extent.x, if extent.y == 0.0 { extent.x.abs() * self.size.y / self.size.x } else { extent.y })
    }

    /// `None` if the image is wholly clear.
    pub fn of(width: u32, pixels: &[[u8; 4]]) -> Option<Self> {
        if pixels.len() <= MAX_SMALL_PIXELS { Self::of_small(width, pixels) } else { Self::of_large(width, pixels) }
    }

    /// Cuts the total alpha into equal shares, and starts a span at the first pixel of each share.
    pub fn of_small(width: u32, pixels: &[[u8; 4]]) -> Option<Self> {
        let width = width as usize;
        let starts = cut_alpha(pixels, span_count(pixels), |_| 0.0);
        let spans = starts.iter().enumerate().map(|(number, &start)| {
            let row_end = (start / width + 1) * width;
            let end = starts.get(number + 1).map_or(pixels.len(), |&next| next).min(row_end);
            let least_alpha = pixels[start][3] / 2;
            let alike = pixels[start..end].iter().take(WIDEST_SMALL_SPAN).take_while(|pixel| pixel[3] > least_alpha);
            PixelSpan::new(start, alike.count().max(1), width, pixels[start])
        });
        Self::of_spans(spans.collect(), width, pixels)
    }

    /// Stratified sampling. Each span is the stretch of similar pixels around a random point of its share of the alpha,
    /// so the spans cannot alias with a pattern in the image.
    fn of_large(width: u32, pixels: &[[u8; 4]]) -> Option<Self> {
        let width = width as usize;
        let count = span_count(pixels);
        let starts = cut_alpha(pixels, count, |_| 0.0);
        let picks = cut_alpha(pixels, count, |number| Stream(0).unit(number as u32));
        let spans = picks.iter().enumerate().map(|(number, &pick)| {
            let row_start = pick / width * width;
            let share_end = starts.get(number + 1).map_or(pixels.len(), |&next| next);
            let before = &pixels[starts[number].max(row_start)..pick];
            let after = &pixels[pick..share_end.clamp(pick + 1, row_start + width)];
            // Alphas are alike within a factor of two.
            let is_alike = |pixel: &&[u8; 4]| pixel[3].leading_zeros() == pixels[pick][3].leading_zeros();
            let start = pick - before.iter().rev().take_while(is_alike).count();
            let end = pick + after.iter().take_while(is_alike).count();
            PixelSpan::new(start, end - start, width, pixels[pick])
        });
        Self::of_spans(spans.collect(), width, pixels)
    }

    fn of_spans(spans: Box<[PixelSpan]>, width: usize, pixels: &[[u8; 4]]) -> Option<Self> {
        let size = Vec2::new(width as f32, (pixels.len() / width) as f32);
        let is_opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
        let is_opaque_picture = is_opaque && pixels.iter().any(|&pixel| pixel != pixels[0]);
        (!spans.is_empty()).then_some(Self { size, spans, is_opaque_picture })
    }
}

impl PixelSpan {
    fn new(start: usize, length: usize, image_width: usize, [red, green, blue, _]: [u8; 4]) -> Self {
        let x = start % image_width;
        let y = start / image_width;
        Self { x: x as u16, y: y as u16, width: length as u16, color: [red, green, blue] }
    }
}

fn span_count(pixels: &[[u8; 4]]) -> u64 {
    (pixels.iter().filter(|pixel| pixel[3] > 0).count() * SPANS_PER_PIXEL).min(MAX_SPANS) as u64
}

/// Cuts the running sum of alpha into `count` equal shares, and returns a pixel of each: the one that is this `part` of
/// the way through it.
fn cut_alpha(pixels: &[[u8; 4]], count: u64, part: impl Fn(u64) -> f32) -> Vec<usize> {
    let total: u64 = pixels.iter().map(|pixel| u64::from(pixel[3])).sum();
    // The thresholds and the running sum are both multiplied by `count`, so that they stay whole numbers.
    let threshold = |number: u64| number * total + (f64::from(part(number)) * total as f64) as u64;
    let mut found = Vec::with_capacity(count as usize);
    let mut next = threshold(0);
    let mut sum = 0;
    for (index, pixel) in pixels.iter().enumerate() {
        sum += u64::from(pixel[3]) * count;
        while next < sum {
            found.push(index);
            next = threshold(found.len() as u64);
        }
    }
    found
}
