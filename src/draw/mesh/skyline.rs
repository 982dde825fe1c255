//! Skyline packing of rectangles into a texture that grows.

use glam::UVec2;

/// Rectangles start on columns of so many texels.
const COLUMN: u32 = 4;

/// How far down each column is filled.
#[derive(Default)]
pub(super) struct Skyline(Vec<u32>);

impl Skyline {
    /// Takes the highest place for a rectangle of this `size` in a `texture`, and returns its corner.
    pub fn take(&mut self, size: UVec2, texture: UVec2) -> Option<UVec2> {
        self.0.resize((texture.x / COLUMN) as usize, 0);
        let columns = size.x.div_ceil(COLUMN) as usize;
        let tops = self.0.windows(columns).map(|depths| depths.iter().copied().max().unwrap_or(0));
        let (first, top) = tops.enumerate().min_by_key(|&(_, top)| top)?;
        if top + size.y > texture.y {
            return None;
        }
        self.0[first..first + columns].fill(top + size.y);
        Some(UVec2::new(first as u32 * COLUMN, top))
    }
}
