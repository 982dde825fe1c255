//! Puts the whole light of each point on the one pixel under it. `shaders/points.wgsl` does the same on the GPU.

use super::light::StoredTile;
use super::point_bins::{Lists, Pool, Sums};
use super::tiles::{TILE_HEIGHT, TILE_PIXELS, TILE_WIDTH, Tiles};
use crate::draw::lens::{Projection, load_triple};
use crate::draw::points::Points;
use crate::draw::{Picture, Plane, View};
use crate::math::lanes::Lanes;

/// The scales of the 16-bit fixed-point sums. Bloom and tone mapping need light far above white, so with either of
/// them precision is traded for range.
const HIGH_RANGE_UNITS: f32 = 1024.0;
const PRECISE_UNITS: f32 = 4096.0;

/// The integer that stands for a light of 1 in the sums. The overdraw view only counts points.
pub(super) fn units_per_light(picture: &Picture) -> f32 {
    if picture.view == View::Overdraw {
        1.0
    } else if picture.look.bloom > 0.0 || picture.look.tone_map {
        HIGH_RANGE_UNITS
    } else {
        PRECISE_UNITS
    }
}

/// Turns chunks of points into records.
pub(super) struct Splatter<'a> {
    pub picture: &'a Picture,
    pub lens: &'a Projection,
    pub tiles: Tiles,
    pub pool: &'a Pool,
    pub lists: &'a mut Lists,
    /// The records' tiles, low words and high words.
    pub records: [Plane<u32>; 3],
}

impl Splatter<'_> {
    #[inline(always)]
    pub fn splat<L: Lanes>(&mut self, l: L, points: &Points, count: usize) {
        let lens = self.lens;
        let [tiles, lows, highs] = &mut self.records;
        let units_per_area = units_per_light(self.picture) * lens.scale * lens.scale;
        let counts_layers = self.picture.view == View::Overdraw;
        let mut made = 0;
        for at in (0..count).step_by(L::WIDTH) {
            let place = lens.project(l, load_triple(l, &points.position, at));
            let [x, y] = lens.to_picture(l, place.x, place.y);
            let is_across = !l.less(x, l.real(0.0)) & l.less(x, l.real(lens.size.x));
            let is_down = !l.less(y, l.real(0.0)) & l.less(y, l.real(lens.size.y));
            let keep = l.first(count - at) & place.is_seen & is_across & is_down;
            let (x, y) = (l.truncate(x), l.truncate(y));
            let tile_row = y >> TILE_HEIGHT.ilog2();
            let tile_column = x >> TILE_WIDTH.ilog2();
            let tile = l.add_words(l.wrapping_mul(tile_row, self.tiles.across as u32), tile_column);
            let pixel = (y & (TILE_HEIGHT as u32 - 1)) << TILE_WIDTH.ilog2() | x & (TILE_WIDTH as u32 - 1);

            let mut units = [l.word(1), l.word(0), l.word(0)];
            if !counts_layers {
                let gain = place.nearness * place.nearness * units_per_area;
                let rounding = l.to_real(l.load_words(&points.rounding, at) & 0xffff) * (1.0 / 65_536.0);
                for (units, light) in units.iter_mut().zip(&points.light) {
                    *units = l.truncate(l.min(l.load_reals(light, at) * gain + rounding, l.real(u16::MAX.into())));
                }
            }
            l.store_words(l.pack(tile, keep), tiles, made);
            l.store_words(l.pack(units[0] | units[1] << 16, keep), lows, made);
            l.store_words(l.pack(units[2] | pixel << 16, keep), highs, made);
            made += l.bits(keep).count_ones() as usize;
        }
        self.lists.extend(self.pool, [&tiles[..made], &lows[..made], &highs[..made]]);
    }
}

#[inline(always)]
pub(super) fn store_sums<L: Lanes>(l: L, sums: &Sums, light_per_unit: f32, tile: &mut StoredTile) {
    let words: &[u32] = bytemuck::cast_slice(sums);
    for at in (0..TILE_PIXELS).step_by(L::WIDTH) {
        let (low, high) = l.unzip(l.load_words(words, 2 * at), l.load_words(words, 2 * at + L::WIDTH));
        let red = l.to_real(low & 0xffff);
        let green = l.to_real(low >> 16);
        let blue = l.to_real(high & 0xffff);
        tile.store(l, at, [red * light_per_unit, green * light_per_unit, blue * light_per_unit, l.real(0.0)]);
    }
}
