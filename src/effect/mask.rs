//! Where in an image particles are born: a table of places that are all equally likely, so that a birth is one
//! look-up however large the image is.

use glam::{Vec2, Vec3};

/// Enough places for each pixel that its share of the births follows its alpha, in a table that stays in the cache.
const SPANS_PER_PIXEL: usize = 16;
const MOST_SPANS: usize = 1 << 17;

/// Some pixels side by side, none of them clear. In a large image they reach as far as the next span.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PixelSpan {
    pub x: u16,
    pub y: u16,
    pub width: u8,
    pub color: [u8; 3],
}

#[derive(Debug)]
pub(crate) struct Mask {
    /// The image's, in pixels.
    pub size: Vec2,
    /// Never empty.
    pub spans: Box<[PixelSpan]>,
}

impl Mask {
    /// Its size in the world, for an emitter's `extent`.
    pub fn laid_over(&self, extent: Vec3) -> Vec2 {
        Vec2::new(extent.x, if extent.y == 0.0 { extent.x.abs() * self.size.y / self.size.x } else { extent.y })
    }

    /// `None` if the image is wholly clear.
    pub fn of(width: u32, pixels: &[[u8; 4]]) -> Option<Self> {
        let (width, total) = (width as usize, pixels.iter().map(|pixel| u64::from(pixel[3])).sum::<u64>());
        let count = (pixels.iter().filter(|pixel| pixel[3] > 0).count() * SPANS_PER_PIXEL).min(MOST_SPANS) as u64;
        // A span starts wherever the running sum of alpha passes another `count`th of the total.
        let (mut starts, mut sum) = (Vec::with_capacity(count as usize), 0);
        for (index, pixel) in pixels.iter().enumerate() {
            sum += u64::from(pixel[3]);
            while starts.len() as u64 * total < sum * count {
                starts.push(index);
            }
        }

        let span = |(number, &start): (usize, &usize)| {
            let (x, y, [red, green, blue, alpha]) = (start % width, start / width, pixels[start]);
            let end = starts.get(number + 1).map_or(pixels.len(), |&next| next).min((y + 1) * width);
            let alike = pixels[start..end].iter().take(u8::MAX.into()).take_while(|pixel| pixel[3] > alpha / 2);
            PixelSpan { x: x as u16, y: y as u16, width: alike.count().max(1) as u8, color: [red, green, blue] }
        };
        let spans: Box<[_]> = starts.iter().enumerate().map(span).collect();
        (count > 0).then(|| Self { size: Vec2::new(width as f32, (pixels.len() / width) as f32), spans })
    }
}
