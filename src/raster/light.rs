//! High-range images of the whole picture, stored by tile. They keep what has been painted until the picture is
//! finished.

use std::io;

use bytemuck::Zeroable;

use super::tiles::{Canvas, ROW_STRIDE, TILE_HEIGHT, TILE_PIXELS, TILE_WIDTH, Tiles};
use crate::math::lanes::Lanes;
use crate::platform::pages::Pages;

/// A channel is stored as a 16-bit float without a sign: five bits of exponent and eleven of mantissa. Adding this
/// offset first makes zero exact, and gives even steps just above zero.
const FLOOR: f32 = 1.0 / 16_384.0;
const BRIGHTEST: f32 = 60_000.0;
const DROPPED_BITS: u32 = 12;

#[inline(always)]
fn encode<L: Lanes>(l: L, light: L::Real) -> L::Word {
    let raised = l.as_word(l.min(l.greater(light, l.real(0.0)), l.real(BRIGHTEST)) + FLOOR);
    l.wrapping_add(raised, (1u32 << (DROPPED_BITS - 1)).wrapping_sub(FLOOR.to_bits())) >> DROPPED_BITS
}

#[inline(always)]
fn decode<L: Lanes>(l: L, bits: L::Word) -> L::Real {
    l.as_real(l.wrapping_add(bits << DROPPED_BITS, FLOOR.to_bits())) - FLOOR
}

/// One tile's pixels, row by row.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct StoredTile {
    red_green: [u32; TILE_PIXELS],
    blue_cover: [u32; TILE_PIXELS],
}

impl StoredTile {
    /// Where a pixel of the picture is in its tile.
    #[inline(always)]
    pub fn index_of(x: usize, y: usize) -> usize {
        y % TILE_HEIGHT * TILE_WIDTH + x % TILE_WIDTH
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, l: L, at: usize, [red, green, blue, cover]: [L::Real; 4]) {
        l.store_words(encode(l, red) | encode(l, green) << 16, &mut self.red_green, at);
        l.store_words(encode(l, blue) | encode(l, cover) << 16, &mut self.blue_cover, at);
    }

    #[inline(always)]
    pub fn store_canvas<L: Lanes>(&mut self, l: L, canvas: &Canvas) {
        let [red, green, blue, cover] = &canvas.planes;
        for y in 0..TILE_HEIGHT {
            for x in (0..TILE_WIDTH).step_by(L::WIDTH) {
                let at = y * ROW_STRIDE + x;
                let light =
                    [l.load_reals(red, at), l.load_reals(green, at), l.load_reals(blue, at), l.load_reals(cover, at)];
                self.store(l, y * TILE_WIDTH + x, light);
            }
        }
    }

    #[inline(always)]
    pub fn load<L: Lanes>(&self, l: L, at: usize) -> [L::Real; 4] {
        let red_green = l.load_words(&self.red_green, at);
        let blue_cover = l.load_words(&self.blue_cover, at);
        [
            decode(l, red_green & 0xffff),
            decode(l, red_green >> 16),
            decode(l, blue_cover & 0xffff),
            decode(l, blue_cover >> 16),
        ]
    }
}

/// An image in tiles. An untouched tile holds garbage, and takes no memory until it is first written.
pub(super) struct TiledImage {
    pub tiles: Tiles,
    stored: Pages<StoredTile>,
    is_touched: Box<[bool]>,
}

/// One tile of an image, open for writing.
pub(super) struct TileSlot<'a> {
    pub index: usize,
    pub stored: &'a mut StoredTile,
    pub is_touched: &'a mut bool,
}

/// Consecutive tiles, which one worker claims at a time.
pub(super) struct TileBlock<'a> {
    first: usize,
    stored: &'a mut [StoredTile],
    is_touched: &'a mut [bool],
}

impl<'a> TileBlock<'a> {
    pub fn slots(self) -> impl Iterator<Item = TileSlot<'a>> {
        let tiles = (self.first..).zip(self.stored).zip(self.is_touched);
        tiles.map(|((index, stored), is_touched)| TileSlot { index, stored, is_touched })
    }
}

impl TiledImage {
    /// The most blocks that a phase has.
    const BLOCKS: usize = 512;

    pub fn new(tiles: Tiles) -> io::Result<Self> {
        Ok(Self { tiles, stored: Pages::new(tiles.count())?, is_touched: vec![false; tiles.count()].into() })
    }

    pub fn blocks(&mut self) -> impl Iterator<Item = TileBlock<'_>> {
        let length = self.tiles.count().div_ceil(Self::BLOCKS);
        let chunks = self.stored.chunks_mut(length).zip(self.is_touched.chunks_mut(length));
        (0..).step_by(length).zip(chunks).map(|(first, (stored, is_touched))| TileBlock { first, stored, is_touched })
    }

    #[inline(always)]
    pub fn tile(&self, index: usize) -> Option<&StoredTile> {
        self.is_touched[index].then(|| &self.stored[index])
    }

    /// The tiles that a row of pixels runs through.
    #[inline(always)]
    pub fn along_row(&self, y: usize) -> impl Iterator<Item = Option<&StoredTile>> {
        let first = y / TILE_HEIGHT * self.tiles.across;
        (first..first + self.tiles.across).map(|index| self.tile(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::Scalar;

    #[test]
    fn sixteen_bits_keep_zero_exactly_and_all_else_to_a_part_in_four_thousand() {
        assert_eq!(decode(Scalar, encode(Scalar, 0.0)), 0.0);
        for light in (-200..158).map(|power| 2f32.powf(power as f32 / 10.0)) {
            let bits = encode(Scalar, light);
            assert!(bits <= 0xffff && (decode(Scalar, bits) - light).abs() <= (light + FLOOR) / 4000.0, "{light}");
        }
        assert!((decode(Scalar, encode(Scalar, f32::INFINITY)) - BRIGHTEST).abs() < 16.0);
    }
}
